/* sim.h: a PTX interpreter that runs a warp at a time and tracks where each value came from.
 * It judges nothing: it announces what happens, and stops where it cannot go on. Blocks run one
 * after another until one waits, and from then on take turns. */
#ifndef WARPLINGS_ENGINE_SIM_SIM_H
#define WARPLINGS_ENGINE_SIM_SIM_H

#include "base/buffer.h"
#include "base/text.h"
#include "engine/plan/shape.h"
#include "engine/sim/event.h"

enum {
    SIM_MOST_CALL_DEPTH = 128,
    SIM_MOST_PRINTED_BYTES = 4096,
    SIM_FIRST_ALLOWANCE = 1 << 29,
    SIM_MOST_BUFFERS = 1 << 22, /* in a device's whole life */
    SIM_MULTIPROCESSORS = 132   /* an H100's, for how many blocks can be resident */
};

#define SIM_NO_LIMIT (UINT64_C(1) << 62) /* an allowance */

#define SIM_MOST_BUFFER_BYTES UINT32_MAX

/* A program on the host that shares memory with the device. Its addresses are all below
 * SIM_HOST_END, and the device's own are then all above. */
#define SIM_HOST_END (UINT64_C(1) << 48)
struct sim_host {
    const void *self;
    /* The device's address for one of the host's, or the same if it has none. Any thread may ask.
     */
    uint64_t (*translate)(const void *self, uint64_t address);
};

struct sim_options {
    const struct sim_host *host; /* or NULL */
    bool optimized; /* an optimizer may read unset values and widen shared loads, so allow both */
    struct string_list combines; /* mangled functions of two floats whose call is one combine */
};

/* A PTX module and those of its kernels that have been loaded. Load them all before the first
 * sim_new; from then on, devices on several threads may share it. */
struct sim_module;
/* A kernel and all that it calls, ready to run. */
struct sim_kernel;

enum status sim_module_load(struct arena *arena, const struct ptx_module *ptx,
                            const struct sim_options *options, struct sim_module **out,
                            struct error *err);
/* A kernel that is past our limits leaves the module as it was. */
enum status sim_kernel_load(struct arena *arena, struct sim_module *module, const char *entry,
                            const struct sim_kernel **out, struct error *err);
const struct ptx_module *sim_kernel_module(const struct sim_kernel *kernel);
const struct ptx_function *sim_kernel_function(const struct sim_kernel *kernel);
uint64_t sim_kernel_shared_bytes(const struct sim_kernel *kernel); /* static */
bool sim_kernel_has_dynamic_shared(const struct sim_kernel *kernel);
/* Whether the kernel, or anything that it may call, names this variable of the PTX module. */
bool sim_kernel_reaches(const struct sim_kernel *kernel, uint32_t variable);
bool sim_kernel_uses_grid(const struct sim_kernel *kernel); /* it can reach `this_grid` */
/* How many blocks the device holds at once. */
uint32_t sim_resident_blocks(const struct sim_kernel *kernel, const struct launch_shape *shape);

/* One device. Its buffers and its __device__ and __constant__ variables are shared by all the
 * module's kernels, and last from launch to launch. A variable takes no room until it is needed. */
struct sim;

struct sim *sim_new(const struct sim_module *module);
void sim_free(struct sim *sim);

/* The caller fills in an input's bytes. Its numbers join the graph in the order of their addresses;
 * with no element type, each word is one. An input too large for the graph goes untracked. */
enum sim_contents {
    SIM_INPUT,           /* each number is an input element */
    SIM_UNTRACKED_INPUT, /* the same, but nothing is derived from it, which is quicker */
    SIM_UNWRITTEN,
    SIM_ZEROED,
    SIM_OVERWRITTEN, /* with ordinary values, which the caller fills in */
};

/* Makes a buffer and gives its region's number, or 0 past the limits above. `element` may be NULL.
 * A number is never given out twice, so a stale pointer cannot reach a later buffer. */
uint32_t sim_allocate(struct sim *sim, uint64_t bytes, const struct value_type *element,
                      enum sim_contents contents);
/* A buffer, with nothing unwritten, whose bytes are the caller's. They must reach to a multiple of
 * 16, and last until it is released. */
uint32_t sim_allocate_in(struct sim *sim, uint64_t bytes, void *data);
/* A read-only input of floats that takes no memory: each is computed when it is loaded. If it is
 * tracked, each load makes a NODE_LATE_INPUT. It has no data or tags to ask for. */
struct sim_formula {
    const void *self;
    float (*element)(const void *self, uint64_t index);
    bool tracked;
};
uint32_t sim_allocate_formula(struct sim *sim, uint64_t count, const struct sim_formula *formula);
/* A later access stops with STOP_OUT_OF_BOUNDS, and a region that is `released`. */
void sim_release(struct sim *sim, uint32_t buffer);
/* Sets the name that messages use, which is not copied, and whether a write is a fault. */
void sim_label(struct sim *sim, uint32_t region, const char *name, bool read_only);
/* Says what a buffer holds, once that is known. */
void sim_set_element(struct sim *sim, uint32_t buffer, const struct value_type *element);
/* Sets the dimensions that messages index a buffer by. */
void sim_shape(struct sim *sim, uint32_t region, const uint64_t inner[2]);
/* The region of a __device__ or __constant__ variable, for use as a buffer. It is 0 for any other
 * variable, and for one that is too large. */
uint32_t sim_variable_buffer(struct sim *sim, uint32_t variable, const struct value_type *element);
/* Starts some bytes of a buffer afresh, as a copy from the host or a memset does. */
void sim_set_contents(struct sim *sim, uint32_t buffer, uint64_t offset, uint64_t bytes,
                      enum sim_contents contents);
/* Copies bytes together with what is known of them. The two runs may overlap. */
void sim_copy(struct sim *sim, uint32_t to, uint64_t to_offset, uint32_t from, uint64_t from_offset,
              uint64_t bytes);
/* The offset of the first byte from `start` on that is unwritten or undefined, or else `end`. */
uint64_t sim_find_unset(const struct sim *sim, uint32_t buffer, uint64_t start, uint64_t end);

void *sim_buffer_data(const struct sim *sim, uint32_t buffer); /* it stays put until released */
/* TAG_UNWRITTEN if none of these bytes was ever written. Otherwise the first undefined tag among
 * them, or failing that the first that is input-derived. */
tag_t sim_buffer_tag(const struct sim *sim, uint32_t buffer, uint64_t offset, unsigned bytes);
unsigned sim_buffer_grain(const struct sim *sim, uint32_t buffer); /* bytes that share a tag */

/* Is told about ten times a second, on the thread that began the launch. False abandons it. */
struct sim_progress {
    void *self;
    bool (*tell)(void *self, uint64_t blocks_done);
};

struct sim_launch {
    const struct sim_kernel *kernel;
    struct launch_shape shape; /* of 1 to MOST_THREADS threads a block */
    /* As cuLaunchKernel takes them: each points at as many bytes as the kernel declares. A pointer
     * to a buffer is its region's address, here or anywhere in memory. */
    const void *const *parameters;
    bool backward; /* run blocks and warps from last to first */
    /* Each thread runs by itself until it has to wait, in that same direction: an order that a GPU
     * may take, and that makes the most of a race within a warp. */
    bool lanes_apart;
    /* Blocks take turns from the start, and each yields after every atomic on global memory. */
    bool interleaved;
    bool zeroed_shared;          /* shared memory starts as zeros, and not as unwritten */
    const uint32_t *only_blocks; /* if not NULL, only these run, as if the rest had yet to start */
    size_t only_block_count;
    uint32_t first_block; /* those before it have run already */
    bool cooperative;     /* all its blocks are resident, and `grid.sync()` works */
    bool one_by_one;      /* no block starts until the one before has ended */
    /* Nobody will study the graph, so it keeps only the origins of unset values in global memory.
     * Past 2^18 of those, one read stands for all that are made at its site. */
    bool frugal;
    struct sim_progress progress;
};

enum stop_kind {
    STOP_FINISHED,
    STOP_OUT_OF_BOUNDS, /* `region` is NULL if the address is near none */
    STOP_MISALIGNED,
    STOP_READ_ONLY,
    STOP_UNDEFINED_BRANCH, /* `tag` decides a branch ... */
    STOP_UNDEFINED_ADDRESS,
    STOP_UNDEFINED_PRINTED, /* only with a host, where printing is a program's output */
    STOP_OUTSIDE_MASK,      /* a lane is missing from the `mask` that it passed, made from `tag` */
    STOP_DEADLOCK,          /* `standstill` holds lanes that wait for lanes which never come */
    STOP_ASSERTION,         /* `text` is its condition */
    STOP_TRAP,
    STOP_BAD_BARRIER,      /* its number or thread count is not allowed */
    STOP_UNFILLED_BARRIER, /* fewer threads came than it counts on */
    STOP_COPY_IN_FLIGHT,   /* the access meets a `copy` that nobody has waited for */
    STOP_ENDLESS,          /* it is proved that it would never end */
    STOP_TOO_LONG,         /* the allowance is used up, with no such proof */
    STOP_TOO_DEEP,
    STOP_GRID_TOO_LARGE, /* for a cooperative launch */
    STOP_ABANDONED,
    STOP_UNSUPPORTED, /* `text` says what we cannot run */
};

/* A loop that has been proved never to end by itself. */
struct endless_loop {
    uint32_t header; /* its site, or PTX_NONE */
    bool polls;      /* it reads memory that another block might change ... */
    bool polls_grid; /* ... and that is the barrier of `grid.sync()` */
};

struct sim_stop {
    enum stop_kind kind;
    struct place at; /* its lanes are those at fault */
    const struct region *region;
    enum access_kind access;
    uint64_t address;
    unsigned bytes;
    tag_t tag;
    uint32_t mask;
    const char *text;
    struct standstill standstill;
    struct endless_loop loop;
    uint32_t blocks_started, blocks_ended; /* by a STOP_ENDLESS that polls */
    struct {
        uint32_t number, expected, arrived;
        uint32_t others_expect; /* 0 if it is the first there */
    } barrier;
    struct {
        struct place at;
        bool is_committed, is_handed_on;
    } copy;
};

/* Lets the launches from now on spend this much between them, in place of SIM_FIRST_ALLOWANCE. */
void sim_allow(struct sim *sim, uint64_t work);
uint64_t sim_spent(const struct sim *sim); /* sim_work, and more for what the graph holds */

/* Runs one launch. The result lasts until the next. */
const struct sim_stop *sim_run(struct sim *sim, const struct sim_launch *launch,
                               const struct listener *listeners, size_t listener_count);
const struct sim_stop *sim_last_stop(const struct sim *sim);
/* The first wait of that launch that no block which had started could end, or NULL. */
const struct sim_stop *sim_first_wait(const struct sim *sim);

const struct graph *sim_graph(const struct sim *sim);
const struct region *sim_region(const struct sim *sim, uint32_t number);
/* The kernel that is running, or that ran last. */
const struct ptx_function *sim_running_function(const struct sim *sim);
/* Where that kernel has one of the module's variables; for a local one, an empty region. */
const struct region *sim_variable_region(const struct sim *sim, uint32_t variable);
uint32_t sim_barriers_passed(const struct sim *sim); /* by the running block */
bool sim_data_steered(const struct sim *sim); /* input-derived data chose a branch or an address */
bool sim_keeps_state(const struct sim *sim);  /* it has written to a __device__ variable */
/* What printf printed: with no host, up to SIM_MOST_PRINTED_BYTES. */
const struct buffer *sim_printed(const struct sim *sim, bool *cut);
void sim_clear_printed(struct sim *sim);

/* What a register or some bytes hold. The tag is TAG_UNWRITTEN if nothing was ever put there. */
struct sim_peeked {
    uint64_t bits;
    tag_t tag;
};

/* These two are about the function that a step is in. */
struct sim_peeked sim_peek_register(const struct step_event *step, uint32_t index, uint32_t lane);
uint32_t sim_local_region(const struct step_event *step, uint32_t variable);
/* Up to 4 bytes of one word, as a thread of the running block sees them. */
struct sim_peeked sim_peek_memory(const struct sim *sim, const struct region *region,
                                  uint32_t thread, uint64_t offset, unsigned bytes);
/* The region that an address is in or near, or 0. */
uint32_t sim_region_at(const struct sim *sim, uint64_t address);

struct site_record {
    uint64_t runs;     /* by a warp */
    uint64_t last_lap; /* for a loop's header: sim_work when a back edge last led here */
    bool took_data;    /* an operand was input-derived */
};

struct site {
    const struct ptx_function *function;
    const struct ptx_insn *insn;
    uint32_t caller; /* the site of the call that led here, or PTX_NONE in the kernel itself */
    const struct site_record *record;
};

/* Sites are numbered across all the kernels that the device has run, and so are their records. */
uint32_t sim_site_count(const struct sim *sim);
struct site sim_site(const struct sim *sim, uint32_t site);
bool sim_site_mentions(const struct sim *sim, uint32_t site, const char *text); /* in its PTX */
uint64_t sim_work(const struct sim *sim); /* warp instructions so far, costly ones weighted */

#endif

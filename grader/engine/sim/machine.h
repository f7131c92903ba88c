/* machine.h: the interpreter's state, and how its files call one another. Private to this folder.
 */
#ifndef WARPLINGS_ENGINE_SIM_MACHINE_H
#define WARPLINGS_ENGINE_SIM_MACHINE_H

#include <assert.h>

#include "base/say.h"
#include "engine/sim/module.h"
#include "engine/sim/rows.h"
#include "engine/sim/storage.h"

/* What a function of NVIDIA's headers does about asynchronous copies. */
enum library_role {
    ROLE_NONE,
    ROLE_COPIES,
    ROLE_COPIES_AND_HANDS_ON,
    ROLE_COMMITS,
    ROLE_WAITS,
    ROLE_HANDS_ON,
    ROLE_AWAITS_BARRIER,
};

/* A function as reached by one chain of calls. Each lane uses only its own column of a register, so
 * lanes in different frames can share rows, and a frame and a pc are all of a lane's position. */
struct frame {
    const struct ptx_function *function;
    const struct decoded *code;
    struct frame *caller, *first_callee, *next_callee;
    uint32_t call_pc; /* in the caller */
    uint32_t depth;
    uint32_t first_site, first_register, first_region, first_local_byte;
    bool is_operator; /* one of the options' combines */
    enum library_role role;
    enum library_role copying; /* the role of a copying function that it is or is within */
    uint32_t groups_left;      /* by ROLE_WAITS */
    struct site_record *records;
};

/* Where parted lanes wait for one another, inside the joins around it. */
struct join {
    uint32_t site, depth;
    struct join *outer, *first_inner, *next_inner;
};

enum strand_state {
    STRAND_READY,
    STRAND_PAUSED, /* it has looped for long, and others get a turn */
    STRAND_AT_JOIN,
    STRAND_AT_EXCHANGE,
    STRAND_AT_BARRIER,
};

/* Lanes of one warp that run together. */
struct strand {
    struct frame *frame;
    struct join *join;
    uint32_t pc, lanes;
    enum strand_state state;
};

/* Bit i is about lane i. A lane's tag is valid only while its `tagged` bit is set. */
struct register_state {
    uint32_t written, tagged;
};

struct registers {
    uint64_t (*values)[WARP_SIZE];
    tag_t (*tags)[WARP_SIZE];
    struct register_state *states;
};

/* What each lane brought to a shuffle, a vote or a barrier's reduction. */
struct offers {
    uint64_t values[WARP_SIZE];
    tag_t tags[WARP_SIZE];
    uint32_t masks[WARP_SIZE];
    uint32_t from_activemask;
};

struct warp {
    struct block *block;
    uint32_t index, lanes, alive;
    struct strand strands[WARP_SIZE];
    size_t strand_count;
    bool polled; /* since its last pause it has read memory that another thread may be changing */
    struct registers registers;
    size_t register_capacity;
    char *register_memory; /* that holds their values */
    struct offers offers;
    uint64_t thread_index[3][WARP_SIZE];
    uint32_t last_step[WARP_SIZE]; /* of each thread's previous combine */
    uint32_t barriers_passed;
    uint32_t commits[WARP_SIZE]; /* of each thread's asynchronous copies */
    struct copy *copies;         /* in flight */
    size_t copy_count, copy_capacity;
};

/* A barrier with a thread count, since it last opened. */
struct part_barrier {
    uint32_t expected, arrived; /* threads */
    uint32_t waiting;           /* a bit for each warp */
    uint32_t passed;            /* the most barriers that any who came had passed */
};

/* A block that has run for long, and hashes of a state that it may come back to. */
struct watch {
    uint64_t block_start, next_proof, last_global_poll; /* in work */
    bool polled_grid;                                   /* that poll was of the grid's barrier */
    unsigned rounds_left;
    uint64_t work, positions, memory;
    bool has_memory;
    uint64_t *rows, *runs; /* by register row; by site */
    size_t row_count, site_count;
};

/* All that belongs to one resident block. The interpreter finds it only through a warp. */
struct block {
    uint32_t number, threads, warp_count, barriers_passed;
    uint64_t rows[PTX_NCTAID_Z + 1 - PTX_NTID_X]
                 [WARP_SIZE]; /* its size, its index, the grid's size */
    struct warp *warps[MOST_WARPS];
    struct storage storages[FIRST_GLOBAL_STORAGE];
    size_t local_width;                /* each thread's bytes in the local storage */
    struct waiter *waiters;            /* room for one a thread */
    bool has_part_barriers, has_voted; /* at any barrier so far */
    struct part_barrier barriers[BARRIER_COUNT];
    uint32_t counted_warps;   /* those that wait at one of them */
    unsigned char *in_flight; /* for each byte of shared memory; NULL before the first copy */
    bool copies_handed_on;
    struct watch watch;

    /* For taking turns with other blocks. */
    uint32_t slot, idle_turns;
    uint64_t left_at, changes_seen; /* the work and the launch's `changes` when it last yielded */
    bool is_stuck;                  /* it cannot go on until there is another of those ... */
    struct sim_stop wait;           /* ... as this proves */
};

/* What a device has learned of a kernel by running it. */
struct kernel_state {
    bool is_placed;      /* its variables have their regions */
    struct frame *frame; /* the kernel's own, and so the root of its calls */
    struct join outermost;
    bool uses_atomic_results; /* of those on global memory */
    size_t local_bytes;       /* that a thread needs for any of its frames so far */
};

/* The launch that is running, or that ran last. */
struct launch {
    const struct sim_kernel *kernel;
    struct kernel_state *state;
    struct launch_shape shape;
    const void *const *parameters;
    bool backward, lanes_apart, interleaved, zeroed_shared;
    const uint32_t *only_blocks;
    size_t only_block_count;
    bool one_by_one, frugal;
    bool stored_tag; /* in global memory, since no block was resident */
    struct sim_progress progress;
    uint64_t next_progress, progress_work; /* when it is next told, and how often */
    uint64_t workspace; /* the address that a cooperative launch gives its blocks, or 0 */
    uint32_t first_block, blocks_ended;
    size_t kept_nodes; /* a frugal launch drops those after these when a block ends */
    bool takes_turns;  /* a block that polls global memory yields to the others */
    uint64_t changes;  /* to global memory, since they began to */
    struct sim_stop first_wait;
    const struct listener *listeners, *listeners_end;
    bool is_stepped;     /* one of them has on_step */
    uint64_t checkpoint; /* the work at which endless.c next has a look */
    struct sim_stop stop;
};

/* The memory of a buffer, or of a __device__ or __constant__ variable. */
struct allocation {
    struct storage storage;
    const struct region *region; /* NULL while it is vacant */
};

/* What a worker's device leaves to crew.c, which only `run` is built with. */
struct access;
struct worker_hooks {
    bool (*puts_off)(const struct access *access); /* an atomic on global memory, or else false */
    /* These may stop the launch, for another try. */
    void (*note_unset_register)(struct sim *sim);
    bool (*want_byte_tags)(struct sim *sim, struct storage *storage); /* true if it may have them */
};

struct sim {
    struct arena *arena;
    const struct sim_module *module;
    struct region **regions; /* those of the module that nothing has needed are region 0 */
    size_t region_count, buffer_count, local_count;
    struct allocation *allocations; /* by a region's storage, less FIRST_GLOBAL_STORAGE */
    size_t allocation_count, first_vacant;
    struct kernel_state *kernels;
    uint32_t kernel_count;
    struct frame **frames; /* of all kernels, by rising first_site */
    size_t frame_count;
    uint32_t site_count;
    struct graph graph;
    uint64_t work, allowance;
    bool data_steered, keeps_state;
    struct buffer printed;
    bool printed_cut;

    struct launch launch;
    struct block **slots; /* each is taken over by one block after another, launch after launch */
    size_t slot_count;
    struct block *block;              /* the running one */
    struct worker *worker;            /* of a crew, if this device is one's */
    const struct worker_hooks *hooks; /* then */
    uint32_t *stand_ins;              /* a hash table of nodes, for when a frugal graph is full */
    struct journal *journal;          /* NULL unless this launch may be taken back */
    uint32_t workspace;               /* the region of the grid's barrier, or 0 */
};

/* One instruction being run. */
struct turn {
    struct sim *sim;
    struct warp *warp;
    struct frame *frame;
    struct registers registers; /* the frame's */
    const struct ptx_insn *insn;
    const struct decoded *decoded;
    uint32_t pc, lanes;
};

/* The strand that is running. Another of its warp may take over at a join. */
struct runner {
    struct strand *strand;
    unsigned laps; /* since it began to */
};

#define ANNOUNCE(sim, hook, ...)                                                                   \
    for (const struct listener *listener = (sim)->launch.listeners,                                \
                               *listeners_end = (sim)->launch.listeners_end;                       \
         listener != listeners_end; listener++)                                                    \
        if (listener->hook)                                                                        \
    listener->hook(listener->self, __VA_ARGS__)

static inline struct registers frame_registers(const struct warp *warp, const struct frame *frame)
{
    const struct registers *all = &warp->registers;
    uint32_t first = frame->first_register;
    return (struct registers){all->values + first, all->tags + first, all->states + first};
}

static inline struct turn strand_turn(struct sim *sim, struct warp *warp,
                                      const struct strand *strand)
{
    struct frame *frame = strand->frame;
    return (struct turn){.sim = sim,
                         .warp = warp,
                         .frame = frame,
                         .registers = frame_registers(warp, frame),
                         .insn = &frame->function->insns[strand->pc],
                         .decoded = &frame->code[strand->pc],
                         .pc = strand->pc,
                         .lanes = strand->lanes};
}

static inline void turn_move(struct turn *turn, uint32_t pc)
{
    turn->pc = pc;
    turn->insn = &turn->frame->function->insns[pc];
    turn->decoded = &turn->frame->code[pc];
}

static inline struct place turn_place(const struct turn *turn, uint32_t lanes)
{
    return (struct place){turn->frame->first_site + turn->pc, turn->warp->block->number,
                          turn->warp->index, lanes};
}

/* Where a strand's join is in its frame, or else no instruction. */
static inline uint32_t strand_join_pc(const struct strand *strand)
{
    return strand->join->site - strand->frame->first_site;
}

static inline bool stopped(const struct sim *sim)
{
    return sim->launch.stop.kind != STOP_FINISHED;
}

static inline struct allocation *region_allocation(const struct sim *sim,
                                                   const struct region *region)
{
    return &sim->allocations[region->storage - FIRST_GLOBAL_STORAGE];
}

/* device.c */
uint32_t device_add_region(struct sim *sim, const struct region *region);
/* Gives their regions to the variables that a kernel reaches, other than its locals. */
void device_place_variables(struct sim *sim, const struct sim_kernel *kernel);

/* block.c */
/* Fits a block's warps and memory to the launch. It keeps the room that earlier ones needed. */
void block_prepare(struct block *block, const struct launch *launch);
void block_free(struct block *block);
void block_begin(struct sim *sim, struct block *block, uint32_t number);
/* Runs it until it ends, yields or stops the launch. True if it has ended. */
bool block_run(struct sim *sim, struct block *block);

/* launch.c */
/* Makes it the device's launch. False if it is refused. */
bool launch_begin(struct sim *sim, const struct sim_launch *launch,
                  const struct listener *listeners, size_t listener_count);
void launch_run_blocks(struct sim *sim);
void launch_tell_progress(struct sim *sim); /* if that is due; it may stop the launch */
/* Ends the launch, and gives the stop for the caller to fill in further. */
struct sim_stop *machine_stop(const struct turn *turn, enum stop_kind kind, uint32_t lanes);
/* `what` is a noun phrase, as in "the simulator cannot run ...". */
void machine_unsupported(const struct turn *turn, const char *what);

/* barrier.c */
void barrier_arrive(const struct turn *turn, struct strand *strand);
/* Counts in the warps that have come to a barrier with a thread count. False if none has. */
bool barriers_count_arrivals(struct sim *sim, struct block *block);
/* When no thread can run: opens the whole block's barrier, or stops at a deadlock. */
void barrier_open(struct sim *sim, struct block *block);

/* async.c */
enum library_role async_library_role(const char *name, uint32_t *groups_left);
void async_call(const struct turn *turn, const struct frame *callee);
void async_begin_copy(const struct turn *turn, const struct access_event *event);
/* False if a shared access meets a copy in flight, which stops the launch. */
bool async_allows(const struct turn *turn, const struct access_event *event);
void async_commit(const struct turn *turn);
void async_wait(const struct turn *turn, uint32_t groups_left);
void async_hand_on(const struct turn *turn);
void async_await_barrier(struct sim *sim, struct block *block);
void async_forget(struct block *block);

/* endless.c. The last two may stop the launch. */
void endless_begin_block(struct sim *sim, struct block *block);
void endless_resume_block(struct sim *sim, struct block *block);
void endless_begin_watch(struct block *block);
void endless_forget(struct block *block);
void endless_checkpoint(const struct turn *turn, const struct strand *strand);
void endless_watch(struct sim *sim, struct block *block); /* between rounds, while any are left */

/* endless_thread.c: the header's site of a loop that the strand's first thread can never leave, or
 * PTX_NONE if about `budget` instructions prove nothing. */
uint32_t endless_loop_of_thread(struct sim *sim, struct warp *warp, const struct strand *strand,
                                uint64_t budget);

/* call.c */
extern const char frame_too_large[];
struct frame *frame_of_kernel(struct sim *sim); /* a new one; NULL if it is too large */
/* Gives the lanes fresh registers and locals. The warp's registers may move. */
void frame_enter(struct sim *sim, struct warp *warp, const struct frame *frame, uint32_t lanes);
/* These two move the strand. */
void execute_call(const struct turn *turn, struct strand *strand);
void execute_return(const struct turn *turn, struct strand *strand);
void execute_load_param(const struct turn *turn);
void execute_store_param(const struct turn *turn);

/* execute.c */
void strand_add(struct warp *warp, const struct strand *strand);
/* Leaves only `lanes` in the strand; the rest become a strand like it, which is returned. */
struct strand *strand_split(struct warp *warp, struct strand *strand, uint32_t lanes);
/* As strand_split, but the two will meet again at instruction `join_pc` (PTX_NONE: on return). */
struct strand *strand_diverge(struct sim *sim, struct warp *warp, struct strand *strand,
                              uint32_t lanes, uint32_t join_pc);
void strands_merge(struct warp *warp);
/* Sends on the lanes that wait at the innermost join. False if none wait at any. */
bool strands_leave_join(struct warp *warp);
/* For a back edge that is taken. It may pause the strand. */
void runner_note_lap(struct runner *runner, const struct turn *turn);
/* Runs a strand until it waits, pauses or ends. */
void execute_strand(struct sim *sim, struct warp *warp, struct strand *strand);

/* quick.c and quick_access.c. The first two do not suit a launch that is stepped. */
/* Runs on as far as the quick paths go, or until the strand waits. True if it leaves the turn at a
 * branch that has been counted, with the lanes that take it. */
VECTORIZED bool quick_run(struct turn *turn, struct runner *runner);
/* For an instruction with access_bytes. False, with nothing done, if it does not apply. */
VECTORIZED bool quick_access(const struct turn *turn);
VECTORIZED bool quick_shuffle(const struct turn *turn); /* likewise */

/* access.c */
void execute_access(const struct turn *turn);
void execute_test_space(const struct turn *turn);
/* Finishes a cvta to or from shared memory, whose destination holds its operand. */
void access_convert_shared(const struct turn *turn);
/* Copies out what one lane sees at an address. False if it is no valid one. */
bool access_peek(const struct turn *turn, uint32_t lane, uint64_t address, void *out, size_t bytes);
tag_t access_peek_tag(const struct turn *turn, uint32_t lane, uint64_t address); /* of that byte */

/* builtin.c: printf and assert, which PTX only declares. */
void execute_builtin(const struct turn *turn, const struct ptx_function *callee);
void builtin_trim_printed(struct sim *sim);

/* exchange.c: shuffles, votes and __syncwarp. */
void exchange_arrive(const struct turn *turn, struct strand *strand);
/* Finishes every exchange that has all its lanes. False if there is none. */
bool exchange_finish(struct sim *sim, struct warp *warp);

#endif

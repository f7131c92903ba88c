/* runtime.h: the state behind a running program's CUDA calls. Private to this folder.
 *
 * Each call is carried out in full before it returns, so results never depend on timing. What a GPU
 * would still have outstanding is kept on the side, and a mistake is any access that conflicts with
 * outstanding work which nothing orders before it. */
#ifndef WARPLINGS_ENGINE_RUNTIME_RUNTIME_H
#define WARPLINGS_ENGINE_RUNTIME_RUNTIME_H

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/say.h"
#include "engine/runtime/build.h"
#include "engine/runtime/spans.h"

/* CUDA's own numbers. */
enum cuda_error {
    CUDA_OK = 0,
    CUDA_INVALID_VALUE = 1,
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_INVALID_PITCH = 12,
    CUDA_INVALID_SYMBOL = 13,
    CUDA_INVALID_DIRECTION = 21,
    CUDA_INVALID_FUNCTION = 98,
    CUDA_INVALID_DEVICE = 101,
    CUDA_INVALID_HANDLE = 400,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_ASSERTION = 710,
    CUDA_ALREADY_REGISTERED = 712,
    CUDA_NOT_REGISTERED = 713,
    CUDA_MISALIGNED_ADDRESS = 716,
    CUDA_LAUNCH_FAILURE = 719,
    CUDA_COOPERATIVE_TOO_LARGE = 720,
};

/* Memory that CUDA knows of: an allocation or a variable. */
struct area {
    enum area_kind kind;
    uint32_t region;
    uint64_t address, bytes; /* as the program sees it */
    uint64_t device_address; /* the same, unless the host can use it too */
    uint64_t shadow;         /* of a variable: the host's address that stands for it */
    struct host_site *made_at, *freed_at;
    bool was_reset;       /* cudaDeviceReset freed it */
    bool is_mapped;       /* a mirror that kernels may be using */
    bool is_marked_unset; /* managed memory that the host had not filled by some launch */
    bool was_overrun;     /* by the host, which has been told */
    /* Copies and memsets into it, and the first of them if that began at its start. */
    unsigned fill_count;
    uint64_t filled_bytes;
    struct host_site *filled_at;
    struct host_site *emptied_at; /* a copy from it, when nothing had written to it */
    uint64_t set_bytes; /* of managed memory: the host may have written to so many at its start */
    uint64_t pitch;
    uint64_t unpadded_bytes; /* of a pitched one: its size, had its rows no padding */
    bool is_copied_by_rows;
    /* A variable's shadow is watched until the host uses it. */
    bool is_shadow_watched;
    struct host_site *shadow_set_at;            /* until the variable itself is set */
    uint64_t refused_bytes;                     /* of the last copy that it was too small for */
    struct touched *touched[ACCESS_ATOMIC + 1]; /* by the running launch, or NULL */
};

struct areas {
    struct area **items; /* by rising address */
    size_t count, capacity;
};

struct kernel {
    const struct ptx_function *function;
    const struct sim_kernel *code; /* NULL if it is past the simulator's limits, ... */
    const char *refusal;           /* ... and this says how */
    uint64_t stub;                 /* the host's function that stands for it */
    uint64_t most_dynamic_shared;
    bool has_race; /* or a wrong barrier or shuffle, which explains any that follow */
    bool has_global_race;
    size_t report_place; /* in the report's kernels, from 1; 0 until it is launched */
};

/* For each stream, by its slot, the last of its steps that is known to have come before. */
struct clock {
    uint64_t *steps;
    size_t count;
};

/* One launch, copy or other step of a stream. */
struct stream_step {
    size_t slot;
    uint64_t number; /* rising across all streams */
    struct host_site *site;
    const char *kernel; /* its name; NULL if it is no launch */
};

/* A step's use of some bytes, until the host has waited for it. */
struct outstanding {
    struct stream_step step;
    struct area *area;
    enum access_kind kind;
    struct spans spans;               /* offsets */
    const char *name;                 /* the area's at that time, or NULL */
    bool was_reported, host_was_told; /* as a race with another stream; with the host */
};

struct stream {
    uint64_t handle; /* 0 once it is destroyed */
    uint64_t thread; /* whose own default stream it is, or 0 */
    bool is_blocking;
    uint64_t priority;
    struct clock clock;
    struct outstanding *uses; /* the oldest first */
    size_t use_count;
    size_t raced_slot; /* from 1: the stream that its outstanding work is known to race with */
    struct stream_step last_launch;
};

struct event {
    bool exists, is_recorded, is_timed;
    struct clock clock;
    uint64_t time;
    struct stream_step follows; /* its stream's last launch before it */
};

/* A pointer among a launch's arguments. */
struct passed_pointer {
    const char *name;
    uint64_t value;
};

/* How rows of an area reach the host. With pitches of 0, it is all one row. */
struct delivery_route {
    struct area *area;
    uint64_t offset, from_pitch;
    uint64_t address, to_pitch;
};

/* Host memory that a copy or a kernel has left with values that nobody set. */
struct unset_delivery;

/* A pointer that has been found at fault, so that its later uses are the same mistake. */
struct blame {
    enum finding_cause cause;
    uint64_t address;
};

/* A call that failed. How grave that is depends on whether the program noticed, and how it ends. */
struct failed_call {
    size_t finding;
    enum cuda_error error;
    bool is_launch, was_noticed;
};

enum {
    MOST_WATCHED_AREAS = 256
};

struct runtime {
    const struct program_request *request;
    struct program_report *report;
    struct arena *arena;
    struct places *places;
    int memory; /* the program's, as a file */
    struct host_variable *host_variables;
    size_t host_variable_count;
    bool knows_host_variables, has_told_crash;
    struct blame *blames;
    size_t blame_count;

    const struct stand_in_call *call; /* the one being answered */
    struct host_site *site;           /* where it was made */
    struct stand_in_reply reply;
    bool has_waited; /* so it gives the program what kernels have printed */

    const struct ptx_module *const *modules, *ptx; /* each file's, and all joined */
    size_t module_count;
    uint32_t heap_variable; /* that of assets/heap.ptx; one past the last if there is none */
    struct sim_host host;
    struct sim *sim;
    struct kernel *kernels;
    size_t kernel_count;
    struct sim_launch launch;   /* the latest */
    struct arena *launch_arena; /* what that points to */
    struct launched_kernel *running;
    struct passed_pointer *pointers;
    size_t pointer_count;
    struct host_site *printed_at; /* the launch whose output the host has yet to get */
    enum cuda_error fault;        /* it turns sticky when the host next waits */
    enum cuda_error sticky_error;
    bool lost_work; /* a launch or a copy failed, so unset values are no news */
    struct failed_call *failures;
    size_t failure_count;
    struct finding repeated; /* room for one that is not kept */

    struct areas on_device,
        on_host; /* by device_address; those that the host can use, by address */
    struct areas variables, mirrors;
    uint64_t card_bytes, used_bytes;
    int window_file;
    char *window;
    uint64_t program_window, window_cursor;
    struct area *lately_freed[MOST_WATCHED_AREAS], *pristine[MOST_WATCHED_AREAS];
    size_t freed_count;

    struct stream *streams; /* the legacy default stream is the first */
    size_t stream_count;
    struct event *events;
    size_t event_count;
    uint64_t step_count, handle_count, time; /* the last in nanoseconds */
    struct clock host_clock;
    struct host_site **unawaited; /* calls whose missing wait has been reported */
    size_t unawaited_count;
    size_t callback_slot;      /* from 1, while a callback runs */
    bool has_free_streams;     /* or may yet: ones that the default stream does not wait for */
    bool wants_next_footprint; /* to see whether a launch heeds a pitch */

    struct unset_delivery **deliveries;
    size_t delivery_count;
    double next_progress;
};

static inline bool is_all_zeros(const char *data, uint64_t bytes)
{
    return !bytes || (!data[0] && memcmp(data, data + 1, bytes - 1) == 0);
}

static inline struct blame blame_freed(const struct area *area)
{
    return (struct blame){CAUSE_FREED_BUFFER, area->device_address};
}

/* It is used as if it were the device's. */
static inline struct blame blame_host_pointer(uint64_t address)
{
    return (struct blame){CAUSE_WRONG_DIRECTION, address};
}

static inline bool host_can_use(const struct area *area)
{
    return area->address < FIRST_DEVICE_ADDRESS;
}

/* The host and the simulator each have a copy of it. */
static inline bool area_is_mirrored(const struct area *area)
{
    return area->kind == AREA_REGISTERED || area->kind == AREA_MANAGED_VARIABLE;
}

/* calls.c */
void runtime_answer(struct runtime *rt);
bool runtime_read(const struct runtime *rt, uint64_t address, void *out, uint64_t bytes);
bool runtime_write(const struct runtime *rt, uint64_t address, const void *data, uint64_t bytes);
const char *runtime_read_name(const struct runtime *rt); /* of what the call registers */
/* Adds a finding at the call's line. If it has been made there before, what is returned is not
 * kept. */
struct finding *runtime_report(struct runtime *rt, enum finding_code code, enum finding_cause cause,
                               const char *message) NEVER_NULL;
struct finding *runtime_keep(struct runtime *rt, const struct finding *finding) NEVER_NULL;
/* Likewise, for a call that fails although the program may be right to try it. */
struct finding *runtime_fail(struct runtime *rt, enum finding_code code, enum cuda_error error,
                             const char *message) NEVER_NULL;
/* Like runtime_report, but only the first finding of a kind about a pointer is kept. */
struct finding *runtime_blame(struct runtime *rt, struct blame blame, enum finding_code code,
                              enum finding_cause cause, const char *message) NEVER_NULL;
bool runtime_has_blamed(const struct runtime *rt, struct blame blame);
bool runtime_add_blame(struct runtime *rt, struct blame blame); /* false if it is no news */
void runtime_relate(struct runtime *rt, struct finding *finding, struct host_site *site,
                    const char *what_happens);
void runtime_note(struct runtime *rt, const char *sentence);
void runtime_settle_failures(struct runtime *rt);

/* areas.c */
enum status areas_begin(struct runtime *rt, struct error *err);
void areas_end(struct runtime *rt);
struct area *area_at(const struct runtime *rt, uint64_t address); /* or near it; perhaps freed */
/* The unused addresses on each side of it, which catch an index that is out of bounds. */
uint64_t area_margin(const struct area *area);
uint64_t area_offset(const struct area *area, uint64_t address);
struct area *area_of_shadow(const struct runtime *rt, uint64_t address);
uint64_t areas_translate(const void *self, uint64_t address);
/* A note on the line that allocated it, or if it is freed on the line that did that. */
void area_relate(struct runtime *rt, struct finding *finding, const struct area *area);
const char *area_advise_on_freed(struct runtime *rt, const struct area *area,
                                 const char *otherwise);
void areas_reset(struct runtime *rt);
void do_allocate(struct runtime *rt);
void do_free(struct runtime *rt);
void do_host_free(struct runtime *rt);
void do_register_variable(struct runtime *rt);
void do_register_host(struct runtime *rt);
void do_unregister_host(struct runtime *rt);
void do_describe_pointer(struct runtime *rt);
void do_advise(struct runtime *rt);
void do_find_symbol(struct runtime *rt);

/* copies.c */
void do_copy(struct runtime *rt);
void do_set(struct runtime *rt);

/* streams.c */
void streams_begin(struct runtime *rt);
void streams_end(struct runtime *rt);
void streams_reset(struct runtime *rt);
/* Puts the call into its stream. False, with a failure, if there is no such stream. */
bool stream_take_step(struct runtime *rt, struct stream_step *out);
/* Checks a use against what is outstanding, and adds it to that. It takes the spans. */
void stream_use(struct runtime *rt, const struct stream_step *step, struct area *area,
                enum access_kind kind, struct spans spans);
const char *stream_name_element(struct runtime *rt, const struct area *area, uint64_t offset);
const char *stream_name_used(struct runtime *rt, const struct outstanding *use, uint64_t offset);
const char *stream_tell_use(struct runtime *rt, const struct outstanding *use, const char *element);
bool host_comes_after(const struct runtime *rt, const struct stream_step *step);
void host_await_stream(struct runtime *rt, size_t slot);
void do_await_device(struct runtime *rt);
void do_create_stream(struct runtime *rt);
void do_destroy_stream(struct runtime *rt);
void do_describe_stream(struct runtime *rt);
void do_await_stream(struct runtime *rt);
void do_create_event(struct runtime *rt);
void do_destroy_event(struct runtime *rt);
void do_record_event(struct runtime *rt);
void do_await_event(struct runtime *rt);
void do_stream_await_event(struct runtime *rt);
void do_time_events(struct runtime *rt);
void do_begin_callback(struct runtime *rt);
void do_end_callback(struct runtime *rt);

/* launches.c */
enum status kernels_load(struct runtime *rt, struct error *err);
/* The last of the names that a mangled one starts with. */
const char *kernel_plain_name(struct arena *arena, const char *mangled);
void do_register_kernel(struct runtime *rt);
void do_describe_kernel(struct runtime *rt);
void do_allow_shared(struct runtime *rt);
void do_launch(struct runtime *rt);

/* kernel_findings.c */
struct source_line kernel_line(const struct runtime *rt, uint16_t file, unsigned line);
struct source_line kernel_start(const struct kernel *kernel);
/* Keeps one finding for each mistake of the launch that has just ended. */
void kernel_findings_keep(struct runtime *rt, struct kernel *kernel,
                          const struct finding_list *findings);
void kernel_check_pitch(struct runtime *rt, struct area *area, const struct spans *used);
void kernel_check_fill(struct runtime *rt, const struct area *area, const struct spans *read);
/* Gives a finding its files, and tells what the host has to do with it. False if it is no news. */
bool kernel_finding_complete(struct runtime *rt, struct finding *finding);

/* touches.c: which bytes a launch uses. */
struct touches;
struct touches *touches_begin(struct runtime *rt, struct listener *listener);
/* Makes them the step's, and gives the host what was written to its memory. */
void touches_end(struct touches *touches, const struct stream_step *step);

/* host_variables.c */
/* The most bytes that the host's buffer can have from here on, or 0 if there is no telling. */
uint64_t host_room(struct runtime *rt, const struct copy_end *end);

/* host_access.c */
void host_list_watches(const struct runtime *rt, struct spans watches[2]); /* reads, writes */
void do_host_access(struct runtime *rt);
/* Whether the host has assigned to a variable's shadow, which a launch may mean to read. */
bool host_has_set_shadow(const struct runtime *rt);
void host_check_shadow(struct runtime *rt, struct area *area, enum access_kind kind);
void do_crash(struct runtime *rt);

/* unset.c */
void unset_keep_pristine(struct runtime *rt, struct area *area);
void unset_host_wrote(struct runtime *rt, uint64_t start, uint64_t end);
void unset_before_launch(struct runtime *rt);
void unset_kernel_wrote(struct runtime *rt, struct area *area, const struct spans *written);
void unset_deliver(struct runtime *rt, const struct delivery_route *route,
                   const struct spans *spans);
/* Warns of results that were made from unset values, in an area that the program is done with. */
void unset_check_leftover(struct runtime *rt, const struct area *area);
void unset_suspect_short_copy(struct runtime *rt, const struct delivery_route *route,
                              uint64_t bytes, uint64_t room);
/* Whether a size is one that learners often give in place of the area's. */
bool is_size_slip(const struct runtime *rt, const struct area *area, uint64_t bytes);
const char *advise_on_size_slip(struct runtime *rt, const struct area *area, uint64_t bytes);
/* `how` is of enum host_access. */
void unset_host_read(struct runtime *rt, uint64_t start, uint64_t end, unsigned how);
void unset_list_watches(const struct runtime *rt, struct spans watches[2]);
void unset_end(struct runtime *rt);

#endif

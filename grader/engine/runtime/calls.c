/* calls.c: hands each of the program's calls to the code that answers it, and keeps the findings.
 */
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "engine/runtime/runtime.h"

enum {
    LONGEST_NAME = 1 << 20
};

/* The kernel copies a page at a time, so a large transfer is shared among the cores. */
enum {
    TRANSFER_PIECE_BYTES = 2 << 20
};

struct transfer {
    int memory;
    uint64_t address, bytes;
    char *data;
    bool writes, failed;
};

static void transfer_piece(void *self, size_t piece)
{
    struct transfer *job = self;
    uint64_t done = (uint64_t)piece * TRANSFER_PIECE_BYTES;
    uint64_t end =
        job->bytes - done < TRANSFER_PIECE_BYTES ? job->bytes : done + TRANSFER_PIECE_BYTES;
    while (done < end) {
        off_t at = (off_t)(job->address + done);
        ssize_t step = job->writes ? pwrite(job->memory, job->data + done, end - done, at)
                                   : pread(job->memory, job->data + done, end - done, at);
        if (step <= 0) {
            __atomic_store_n(&job->failed, true, __ATOMIC_RELAXED);
            return;
        }
        done += (uint64_t)step;
    }
}

static bool transfer(const struct runtime *rt, uint64_t address, char *data, uint64_t bytes,
                     bool writes)
{
    struct transfer job = {rt->memory, address, bytes, data, writes, false};
    size_t pieces = align_up(bytes, TRANSFER_PIECE_BYTES) / TRANSFER_PIECE_BYTES;
    parallel_for(pieces, pieces == 1, transfer_piece, &job);
    return !job.failed;
}

bool runtime_read(const struct runtime *rt, uint64_t address, void *out, uint64_t bytes)
{
    return transfer(rt, address, out, bytes, false);
}

bool runtime_write(const struct runtime *rt, uint64_t address, const void *data, uint64_t bytes)
{
    return transfer(rt, address, (char *)data, bytes, true);
}

const char *runtime_read_name(const struct runtime *rt)
{
    uint64_t length = rt->call->bytes < LONGEST_NAME ? rt->call->bytes : 0;
    char *name = arena_alloc(rt->arena, length + 1, 1);
    runtime_read(rt, rt->call->other, name, length);
    return name;
}

static struct finding *find_same(const struct runtime *rt, const struct finding *finding)
{
    const struct finding_list *all = &rt->report->findings;
    for (struct finding *old = all->items; old != all->items + all->count; old++) {
        if (old->code == finding->code && old->line == finding->line &&
            (old->cause == finding->cause || old->severity == finding->severity) &&
            text_equal(old->file, finding->file))
            return old;
        /* One missing allocation trips each copy and launch that follows. */
        if (old->cause == CAUSE_NULL_POINTER && finding->cause == CAUSE_NULL_POINTER)
            return old;
    }
    return NULL;
}

struct finding *runtime_keep(struct runtime *rt, const struct finding *finding)
{
    struct finding *old = find_same(rt, finding);
    if (!old)
        return finding_copy(rt->arena, &rt->report->findings, finding);
    if (finding->severity < old->severity && old->code == FINDING_FAILED_CALL &&
        old->cause == CAUSE_NULL_POINTER) {
        old->severity = finding->severity; /* the allocation that failed is the place to mend */
    } else if (finding->severity < old->severity) {
        *old = *finding_copy(rt->arena, &(struct finding_list){0}, finding);
        return old;
    }
    rt->repeated = *finding;
    return &rt->repeated;
}

static struct finding *report(struct runtime *rt, struct finding finding)
{
    places_put(rt->places, &finding, places_line(rt->places, rt->site));
    return runtime_keep(rt, &finding);
}

struct finding *runtime_report(struct runtime *rt, enum finding_code code, enum finding_cause cause,
                               const char *message)
{
    return report(rt, (struct finding){code, SEVERITY_ERROR, cause, .message = message});
}

bool runtime_has_blamed(const struct runtime *rt, struct blame blame)
{
    for (size_t i = 0; i < rt->blame_count; i++)
        if (rt->blames[i].cause == blame.cause && rt->blames[i].address == blame.address)
            return true;
    return false;
}

bool runtime_add_blame(struct runtime *rt, struct blame blame)
{
    enum {
        MOST_BLAMES = 1024 /* any more come from a loop, whose line is reported once anyway */
    };
    if (runtime_has_blamed(rt, blame))
        return false;
    if (rt->blame_count < MOST_BLAMES)
        *ARENA_PUSH(rt->arena, rt->blames, rt->blame_count) = blame;
    return true;
}

struct finding *runtime_blame(struct runtime *rt, struct blame blame, enum finding_code code,
                              enum finding_cause cause, const char *message)
{
    return runtime_add_blame(rt, blame) ? runtime_report(rt, code, cause, message) : &rt->repeated;
}

struct finding *runtime_fail(struct runtime *rt, enum finding_code code, enum cuda_error error,
                             const char *message)
{
    size_t known = rt->report->findings.count;
    struct finding *finding =
        report(rt, (struct finding){code, SEVERITY_WARNING, .message = message});
    rt->reply.error = error;
    if (rt->report->findings.count > known)
        *ARENA_PUSH(rt->arena, rt->failures, rt->failure_count) =
            (struct failed_call){known, error, .is_launch = rt->call->operation == DO_LAUNCH};
    return finding;
}

void runtime_settle_failures(struct runtime *rt)
{
    bool went_wrong = rt->report->end != PROGRAM_EXITED || rt->report->exit_status ||
                      finding_first_error(&rt->report->findings);
    for (const struct failed_call *failure = rt->failures;
         failure != rt->failures + rt->failure_count; failure++) {
        struct finding *finding = &rt->report->findings.items[failure->finding];
        bool is_unchecked_launch = failure->is_launch && !failure->was_noticed;
        if (is_unchecked_launch || (went_wrong && (failure->is_launch || failure->was_noticed ||
                                                   finding->code == FINDING_UNSUPPORTED)))
            finding->severity = SEVERITY_ERROR;
        if (is_unchecked_launch)
            finding_add_detail(
                rt->arena, finding,
                say_text("The program never finds out: a launch returns nothing, and "
                         "only cudaGetLastError() after it tells that it failed."));
    }
}

void runtime_relate(struct runtime *rt, struct finding *finding, struct host_site *site,
                    const char *what_happens)
{
    struct source_line at = site ? places_line(rt->places, site) : (struct source_line){0};
    if (at.file)
        places_relate(rt->places, finding, at, what_happens);
}

void runtime_note(struct runtime *rt, const char *sentence)
{
    struct string_list *notes = &rt->report->notes;
    if (!string_list_has(notes, sentence))
        *ARENA_PUSH(rt->arena, notes->items, notes->count) = sentence;
}

static void do_notice_error(struct runtime *rt)
{
    for (size_t i = 0; i < rt->failure_count; i++)
        rt->failures[i].was_noticed |= rt->failures[i].error == rt->call->flags;
}

static void do_choose_device(struct runtime *rt)
{
    if (rt->call->handle)
        runtime_fail(rt, FINDING_FAILED_CALL, CUDA_INVALID_DEVICE,
                     say(rt->arena, "%1$s fails: there is no device %2$d, only device 0",
                         rt->call->name, (int)rt->call->handle));
}

static void note_card(struct runtime *rt)
{
    runtime_note(rt, say_text("The device's properties are the simulator's, not a real card's."));
}

static void do_describe_device(struct runtime *rt)
{
    do_choose_device(rt);
    note_card(rt);
    rt->reply.values[0] = rt->card_bytes;
}

static void do_count_memory(struct runtime *rt)
{
    note_card(rt);
    rt->reply.values[0] = rt->card_bytes - rt->used_bytes;
    rt->reply.values[1] = rt->card_bytes;
}

static void do_reset_device(struct runtime *rt)
{
    do_await_device(rt);
    areas_reset(rt);
    streams_reset(rt);
    rt->reply.error = CUDA_OK;
}

static const struct answer {
    void (*give)(struct runtime *rt);
    bool outlives_device; /* a sticky error does not make it fail */
} answers[OPERATION_COUNT] = {
    [DO_REGISTER_KERNEL] = {do_register_kernel, true},
    [DO_REGISTER_VARIABLE] = {do_register_variable, true},
    [DO_ALLOCATE] = {do_allocate, false},
    [DO_FREE] = {do_free, false},
    [DO_REGISTER_HOST] = {do_register_host, false},
    [DO_UNREGISTER_HOST] = {do_unregister_host, false},
    [DO_DESCRIBE_POINTER] = {do_describe_pointer, false},
    [DO_ADVISE] = {do_advise, false},
    [DO_FIND_SYMBOL] = {do_find_symbol, false},
    [DO_COUNT_MEMORY] = {do_count_memory, false},
    [DO_COPY] = {do_copy, false},
    [DO_SET] = {do_set, false},
    [DO_LAUNCH] = {do_launch, false},
    [DO_DESCRIBE_KERNEL] = {do_describe_kernel, false},
    [DO_ALLOW_SHARED] = {do_allow_shared, false},
    [DO_CREATE_STREAM] = {do_create_stream, false},
    [DO_DESTROY_STREAM] = {do_destroy_stream, false},
    [DO_DESCRIBE_STREAM] = {do_describe_stream, false},
    [DO_AWAIT_STREAM] = {do_await_stream, false},
    [DO_CREATE_EVENT] = {do_create_event, false},
    [DO_DESTROY_EVENT] = {do_destroy_event, false},
    [DO_RECORD_EVENT] = {do_record_event, false},
    [DO_AWAIT_EVENT] = {do_await_event, false},
    [DO_STREAM_AWAIT_EVENT] = {do_stream_await_event, false},
    [DO_TIME_EVENTS] = {do_time_events, false},
    [DO_BEGIN_CALLBACK] = {do_begin_callback, false},
    [DO_END_CALLBACK] = {do_end_callback, true},
    [DO_AWAIT_DEVICE] = {do_await_device, false},
    [DO_RESET_DEVICE] = {do_reset_device, true},
    [DO_CHOOSE_DEVICE] = {do_choose_device, true},
    [DO_DESCRIBE_DEVICE] = {do_describe_device, true},
    [DO_NOTICE_ERROR] = {do_notice_error, true},
    [DO_HOST_ACCESS] = {do_host_access, true},
    [DO_HOST_FREE] = {do_host_free, true},
    [DO_CRASH] = {do_crash, true},
};

void runtime_answer(struct runtime *rt)
{
    const struct stand_in_call *call = rt->call;
    const struct answer *answer = &answers[call->operation < OPERATION_COUNT ? call->operation : 0];
    rt->reply = (struct stand_in_reply){0};
    rt->has_waited = false;
    rt->site =
        places_site(rt->places, call->trail, call->depth < MOST_TRAIL ? call->depth : MOST_TRAIL);
    if (rt->sticky_error && !answer->outlives_device)
        rt->reply.error = rt->sticky_error;
    else if (answer->give)
        answer->give(rt);
    rt->reply.sticky_error = rt->sticky_error;
}

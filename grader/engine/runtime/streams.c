/* streams.c: streams and events, and the order that they give to work. Each stream has a vector
 * clock. The legacy default stream and the blocking ones wait for one another; any other order
 * comes from an event, or from the host having waited. All the host's threads count as one. */
#include <string.h>

#include "engine/runtime/runtime.h"

enum {
    /* Handles are unlike what a variable that was never set is likely to hold. */
    FIRST_STREAM = 0x57ea0000,
    FIRST_EVENT = 0x7e7e0000,
    NON_BLOCKING = 1,   /* cudaStreamNonBlocking */
    DISABLE_TIMING = 2, /* cudaEventDisableTiming */
    MOST_USES = 4096,   /* that one stream keeps */
    STEP_NANOSECONDS = 2000,
};

static uint64_t clock_at(const struct clock *clock, size_t slot)
{
    return slot < clock->count ? clock->steps[slot] : 0;
}

static void clock_raise(struct clock *clock, size_t slot, uint64_t step)
{
    if (step <= clock_at(clock, slot))
        return;
    if (slot >= clock->count) {
        clock->steps = memory_resize(clock->steps, slot + 1, sizeof *clock->steps);
        memset(clock->steps + clock->count, 0, (slot + 1 - clock->count) * sizeof *clock->steps);
        clock->count = slot + 1;
    }
    clock->steps[slot] = step;
}

static void clock_join(struct clock *clock, const struct clock *other)
{
    for (size_t slot = other->count; slot-- > 0;)
        clock_raise(clock, slot, other->steps[slot]);
}

static void clock_free(struct clock *clock)
{
    free(clock->steps);
    *clock = (struct clock){0};
}

static void drop_uses(struct runtime *rt, struct stream *stream, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        rt->reply.rewatch |= host_can_use(stream->uses[i].area);
        spans_free(&stream->uses[i].spans);
    }
    stream->use_count -= count;
    if (count)
        memmove(&stream->uses[first], &stream->uses[first + count],
                (stream->use_count - first) * sizeof *stream->uses);
}

/* A destroyed stream's slot is taken again once the host has waited for all its work. */
static struct stream *add_stream(struct runtime *rt, uint64_t handle, bool is_blocking)
{
    size_t slot = 0;
    while (slot < rt->stream_count &&
           (rt->streams[slot].handle ||
            clock_at(&rt->host_clock, slot) < clock_at(&rt->streams[slot].clock, slot)))
        slot++;
    if (slot == rt->stream_count)
        ARENA_PUSH(rt->arena, rt->streams, rt->stream_count)->handle = 0;
    struct stream *stream = &rt->streams[slot];
    *stream = (struct stream){handle, .is_blocking = is_blocking,
                              .clock.steps = stream->clock.steps, .uses = stream->uses};
    return stream;
}

void streams_begin(struct runtime *rt)
{
    add_stream(rt, STREAM_LEGACY, true);
}

void streams_end(struct runtime *rt)
{
    for (size_t i = 0; i < rt->stream_count; i++) {
        drop_uses(rt, &rt->streams[i], 0, rt->streams[i].use_count);
        free(rt->streams[i].uses);
        clock_free(&rt->streams[i].clock);
    }
    for (size_t i = 0; i < rt->event_count; i++)
        clock_free(&rt->events[i].clock);
    clock_free(&rt->host_clock);
}

void streams_reset(struct runtime *rt)
{
    for (size_t i = 1; i < rt->stream_count; i++)
        rt->streams[i].handle = 0;
    for (size_t i = 0; i < rt->event_count; i++)
        rt->events[i].exists = false;
}

static struct stream *find_stream(struct runtime *rt)
{
    const struct stand_in_call *call = rt->call;
    uint64_t handle = call->stream ? call->stream : STREAM_LEGACY;
    uint64_t thread = handle == STREAM_PER_THREAD ? call->thread : 0;
    for (size_t i = 0; i < rt->stream_count; i++)
        if (rt->streams[i].handle == handle && rt->streams[i].thread == thread)
            return &rt->streams[i];
    if (thread) {
        struct stream *own = add_stream(rt, handle, true);
        own->thread = thread;
        return own;
    }
    bool is_launch = call->operation == DO_LAUNCH;
    const char *message = is_launch
                              ? say_text("the launch fails: its stream does not exist")
                              : say(rt->arena, "%s fails: its stream does not exist", call->name);
    bool loses_work = call->operation == DO_COPY || call->operation == DO_SET;
    struct finding *finding =
        loses_work ? runtime_report(rt, FINDING_FAILED_CALL, CAUSE_NONE, message)
                   : runtime_fail(rt, is_launch ? FINDING_LAUNCH : FINDING_FAILED_CALL,
                                  CUDA_INVALID_HANDLE, message);
    finding->advice = say_text("Create a stream with cudaStreamCreate before its first use, and "
                               "destroy it only after its last.");
    rt->reply.error = CUDA_INVALID_HANDLE;
    rt->lost_work |= loses_work || is_launch;
    return NULL;
}

bool stream_take_step(struct runtime *rt, struct stream_step *out)
{
    struct stream *stream = find_stream(rt);
    if (!stream)
        return false;
    size_t slot = (size_t)(stream - rt->streams);
    for (size_t i = 1; !slot && i < rt->stream_count; i++)
        if (rt->streams[i].is_blocking)
            clock_join(&stream->clock, &rt->streams[i].clock);
    if (slot && stream->is_blocking)
        clock_join(&stream->clock, &rt->streams[0].clock);
    clock_raise(&stream->clock, slot, ++rt->step_count);
    rt->time += STEP_NANOSECONDS;
    *out = (struct stream_step){slot, rt->step_count, rt->site, NULL};
    return true;
}

static const char *name_at(struct runtime *rt, const struct region *region, uint64_t offset)
{
    const struct analysis_context context = {.arena = rt->arena, .sim = rt->sim};
    return region->name ? name_element(&context, region, (int64_t)offset, 1)
                        : say(rt->arena, "byte %" PRIu64 " of the buffer", offset);
}

const char *stream_name_element(struct runtime *rt, const struct area *area, uint64_t offset)
{
    return name_at(rt, sim_region(rt->sim, area->region), offset);
}

const char *stream_name_used(struct runtime *rt, const struct outstanding *use, uint64_t offset)
{
    struct region region = *sim_region(rt->sim, use->area->region);
    region.name = use->name ? use->name : region.name;
    return name_at(rt, &region, offset);
}

const char *stream_tell_use(struct runtime *rt, const struct outstanding *use, const char *element)
{
    if (use->step.kernel && use->kind == ACCESS_LOAD)
        return say(rt->arena, "this launch of `%1$s` reads %2$s", use->step.kernel, element);
    if (use->step.kernel)
        return say(rt->arena, "this launch of `%1$s` writes %2$s", use->step.kernel, element);
    return use->kind == ACCESS_LOAD ? say(rt->arena, "this call reads %s", element)
                                    : say(rt->arena, "this call writes %s", element);
}

static void report_conflict(struct runtime *rt, const struct outstanding *use,
                            struct outstanding *earlier, uint64_t offset)
{
    const char *element = stream_name_element(rt, use->area, offset);
    struct finding *finding = runtime_report(
        rt, FINDING_RACE, CAUSE_UNORDERED_STREAMS,
        earlier->kind == ACCESS_LOAD
            ? say(rt->arena, "this may write %s before work in another stream has read it", element)
        : use->kind == ACCESS_LOAD
            ? say(rt->arena, "this may read %s before work in another stream has written it",
                  element)
            : say(rt->arena, "this may write %s while work in another stream does", element));
    runtime_relate(rt, finding, earlier->step.site,
                   stream_tell_use(rt, earlier, stream_name_used(rt, earlier, offset)));
    finding->detail =
        use->step.slot && earlier->step.slot
            ? say_text(
                  "Work in one stream runs in order, but two streams do not wait for each other.")
            : say_text("A stream made with cudaStreamNonBlocking and the default stream do not "
                       "wait for each other.");
    finding->advice = say_text("Put both in one stream. Or record an event after the first, and "
                               "have the second's stream wait for it with cudaStreamWaitEvent.");
    earlier->was_reported = true;
}

static void check_use(struct runtime *rt, const struct outstanding *use)
{
    const struct clock *clock = &rt->streams[use->step.slot].clock;
    for (size_t slot = 0; slot < rt->stream_count; slot++) {
        struct stream *other = &rt->streams[slot];
        for (size_t i = other->use_count;
             i-- > 0 && other->uses[i].step.number > clock_at(clock, slot);) {
            struct outstanding *earlier = &other->uses[i];
            uint64_t offset;
            if (earlier->area != use->area ||
                (earlier->kind == use->kind && use->kind != ACCESS_STORE) ||
                !spans_meet(&earlier->spans, &use->spans, &offset))
                continue;
            /* What follows a step that is out of order is so too, for the same mistake. */
            if (!earlier->was_reported && rt->streams[use->step.slot].raced_slot != slot + 1)
                report_conflict(rt, use, earlier, offset);
            rt->streams[use->step.slot].raced_slot = slot + 1;
            rt->lost_work = true;
            return;
        }
    }
}

void stream_use(struct runtime *rt, const struct stream_step *step, struct area *area,
                enum access_kind kind, struct spans spans)
{
    enum {
        MOST_COMPARED = 32
    };
    struct outstanding use = {*step, area, kind, .spans = spans,
                              .name = sim_region(rt->sim, area->region)->name};
    struct stream *stream = &rt->streams[step->slot];
    check_use(rt, &use);
    /* A loop's earlier round ends before this one does, so this one stands for both. */
    for (size_t i = stream->use_count; i-- > 0 && stream->use_count - i <= MOST_COMPARED;) {
        const struct outstanding *old = &stream->uses[i];
        if (old->area == area && old->kind == kind && spans_equal(&old->spans, &spans)) {
            drop_uses(rt, stream, i, 1);
            break;
        }
    }
    if (stream->use_count == MOST_USES) {
        drop_uses(rt, stream, 0, MOST_USES / 2);
        rt->report->is_partly_checked = true;
        runtime_note(rt, say_text("A stream had thousands of steps that the host had not waited "
                                  "for. Later work was checked against only the newest of them."));
    }
    stream->uses = memory_resize(stream->uses, stream->use_count + 1, sizeof *stream->uses);
    stream->uses[stream->use_count++] = use;
    rt->reply.rewatch |= host_can_use(area);
}

bool host_comes_after(const struct runtime *rt, const struct stream_step *step)
{
    return rt->callback_slot &&
           clock_at(&rt->streams[rt->callback_slot - 1].clock, step->slot) >= step->number;
}

static void host_await(struct runtime *rt, const struct clock *clock)
{
    clock_join(&rt->host_clock, clock);
    for (size_t slot = 0; slot < rt->stream_count; slot++) {
        struct stream *stream = &rt->streams[slot];
        size_t done = 0;
        while (done < stream->use_count &&
               stream->uses[done].step.number <= clock_at(&rt->host_clock, slot))
            done++;
        drop_uses(rt, stream, 0, done);
        stream->raced_slot = stream->use_count ? stream->raced_slot : 0;
    }
    rt->has_waited = true;
    rt->reply.error = rt->sticky_error = rt->fault;
}

void host_await_stream(struct runtime *rt, size_t slot)
{
    host_await(rt, &rt->streams[slot].clock);
}

void do_await_device(struct runtime *rt)
{
    for (size_t slot = 0; slot < rt->stream_count; slot++)
        clock_raise(&rt->host_clock, slot, clock_at(&rt->streams[slot].clock, slot));
    host_await(rt, &(struct clock){0});
}

void do_create_stream(struct runtime *rt)
{
    bool is_blocking = !(rt->call->flags & NON_BLOCKING);
    struct stream *stream = add_stream(rt, FIRST_STREAM + ++rt->handle_count, is_blocking);
    stream->priority = (int64_t)rt->call->other < 0 ? UINT64_MAX : 0;
    rt->reply.values[0] = stream->handle;
}

void do_destroy_stream(struct runtime *rt)
{
    struct stream *stream = find_stream(rt);
    if (stream && stream->handle > STREAM_PER_THREAD)
        stream->handle = 0;
    else if (stream)
        runtime_fail(rt, FINDING_FAILED_CALL, CUDA_INVALID_HANDLE,
                     say_text("cudaStreamDestroy fails: it is given the default stream"));
}

void do_describe_stream(struct runtime *rt)
{
    const struct stream *stream = find_stream(rt);
    rt->reply.values[0] = stream && !stream->is_blocking ? NON_BLOCKING : 0;
    rt->reply.values[1] = stream ? stream->priority : 0;
}

void do_await_stream(struct runtime *rt)
{
    struct stream_step step;
    if (stream_take_step(rt, &step))
        host_await_stream(rt, step.slot);
}

void do_begin_callback(struct runtime *rt)
{
    struct stream_step step;
    if (!stream_take_step(rt, &step))
        return;
    rt->callback_slot = step.slot + 1;
    rt->reply.values[0] = rt->fault;
    rt->reply.rewatch = rt->has_waited = true;
}

void do_end_callback(struct runtime *rt)
{
    rt->callback_slot = 0;
    rt->reply.rewatch = true;
}

void do_create_event(struct runtime *rt)
{
    rt->reply.values[0] = FIRST_EVENT + rt->event_count;
    *ARENA_PUSH(rt->arena, rt->events, rt->event_count) =
        (struct event){.exists = true, .is_timed = !(rt->call->flags & DISABLE_TIMING)};
}

static struct event *find_event(struct runtime *rt, uint64_t handle)
{
    if (handle - FIRST_EVENT < rt->event_count && rt->events[handle - FIRST_EVENT].exists)
        return &rt->events[handle - FIRST_EVENT];
    runtime_fail(rt, FINDING_FAILED_CALL, CUDA_INVALID_HANDLE,
                 say(rt->arena, "%s fails: its event does not exist", rt->call->name))
        ->advice = say_text("Create an event with cudaEventCreate before its first use, and "
                            "destroy it only after its last.");
    return NULL;
}

void do_destroy_event(struct runtime *rt)
{
    struct event *event = find_event(rt, rt->call->handle);
    if (!event)
        return;
    event->exists = false;
    clock_free(&event->clock);
}

void do_record_event(struct runtime *rt)
{
    struct event *event = find_event(rt, rt->call->handle);
    struct stream_step step;
    if (!event || !stream_take_step(rt, &step))
        return;
    clock_free(&event->clock);
    clock_join(&event->clock, &rt->streams[step.slot].clock);
    event->is_recorded = true;
    event->time = rt->time;
    event->follows = rt->streams[step.slot].last_launch;
}

void do_await_event(struct runtime *rt)
{
    const struct event *event = find_event(rt, rt->call->handle);
    if (event)
        host_await(rt, &event->clock);
}

void do_stream_await_event(struct runtime *rt)
{
    const struct event *event = find_event(rt, rt->call->handle);
    struct stream_step step;
    if (event && stream_take_step(rt, &step))
        clock_join(&rt->streams[step.slot].clock, &event->clock);
}

void do_time_events(struct runtime *rt)
{
    const struct event *start = find_event(rt, rt->call->handle);
    const struct event *end = start ? find_event(rt, rt->call->other) : NULL;
    if (!end)
        return;
    if (!start->is_recorded || !end->is_recorded || !start->is_timed || !end->is_timed) {
        runtime_fail(rt, FINDING_FAILED_CALL, CUDA_INVALID_HANDLE,
                     say_text("cudaEventElapsedTime fails: an event has not been recorded, or "
                              "was made with cudaEventDisableTiming"));
        return;
    }
    runtime_note(rt, say_text("Event times are made up from the simulator's count of work. They "
                              "say nothing about a GPU's speed."));
    rt->reply.values[0] = end->time - start->time;
    if (end->follows.number <= clock_at(&rt->host_clock, end->follows.slot))
        return;
    struct finding *finding =
        runtime_report(rt, FINDING_UNSYNCHRONIZED, CAUSE_EARLY_TIMING,
                       say_text("this asks for an event's time with no wait for the event"));
    runtime_relate(rt, finding, end->follows.site, say_text("this launch may still be running"));
    finding->detail = say_text("The call then fails with cudaErrorNotReady, and gives no time.");
    finding->advice = say_text("Call cudaEventSynchronize on the later event first.");
}

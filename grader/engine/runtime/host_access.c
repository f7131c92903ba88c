/* host_access.c: mistakes in the host's own reads and writes. The program announces those that use
 * a device address, or that meet one of the spans listed here. */
#include <string.h>

#include "engine/runtime/runtime.h"

static void watch(struct spans *list, const struct outstanding *use)
{
    enum {
        MOST_SPANS = 1 << 14 /* of one use; the first accesses of a loop are enough to show it */
    };
    for (size_t i = 0; i < use->spans.count && i < MOST_SPANS; i++)
        spans_add(list, use->area->address + use->spans.items[i].start,
                  use->area->address + use->spans.items[i].end);
}

static bool is_watched(const struct runtime *rt, const struct outstanding *use)
{
    return host_can_use(use->area) && !use->area->freed_at && !use->host_was_told &&
           !host_comes_after(rt, &use->step);
}

static void watch_margins(const struct runtime *rt, struct spans watches[2])
{
    enum {
        MOST_AREAS = 64 /* or a list of managed nodes would take quadratic time to build */
    };
    for (size_t i = 0; i < rt->on_host.count && i < MOST_AREAS; i++) {
        const struct area *area = rt->on_host.items[i];
        uint64_t margin = area_margin(area), end = area->address + area->bytes;
        for (size_t how = 0; how < 2 && !area->freed_at && !area->was_overrun; how++) {
            spans_add(&watches[how], area->address - margin, area->address);
            spans_add(&watches[how], end, end + margin);
        }
    }
}

void host_list_watches(const struct runtime *rt, struct spans watches[2])
{
    for (const struct stream *stream = rt->streams; stream != rt->streams + rt->stream_count;
         stream++) {
        for (size_t i = 0; i < stream->use_count; i++) {
            const struct outstanding *use = &stream->uses[i];
            if (!is_watched(rt, use))
                continue;
            watch(&watches[HOST_WRITES], use);
            if (use->kind != ACCESS_LOAD)
                watch(&watches[HOST_READS], use);
        }
    }
    for (size_t i = 0; i < MOST_WATCHED_AREAS; i++) {
        const struct area *area = rt->lately_freed[i];
        for (size_t how = 0; how < 2 && area && area_at(rt, area->address) == area; how++)
            spans_add(&watches[how], area->address, area->address + area->bytes);
    }
    for (size_t i = 0; i < rt->variables.count; i++) {
        const struct area *area = rt->variables.items[i];
        for (size_t how = 0; how < 2 && area->is_shadow_watched; how++)
            spans_add(&watches[how], area->shadow, area->shadow + area->bytes);
    }
    watch_margins(rt, watches);
    unset_list_watches(rt, watches);
    spans_sort(&watches[HOST_READS]);
    spans_sort(&watches[HOST_WRITES]);
}

static const char device_pointer_detail[] = SAY_LATER(
    "That memory is on the GPU, where only kernels can reach it. The program crashes here.");

static void report_device_pointer(struct runtime *rt, const struct area *area, bool writes)
{
    struct finding *finding =
        runtime_report(rt, FINDING_DEVICE_POINTER, CAUSE_NONE,
                       writes ? say_text("the host writes through a pointer to device memory")
                              : say_text("the host reads through a pointer to device memory"));
    area_relate(rt, finding, area);
    finding->detail = say_text(device_pointer_detail);
    finding->advice = writes ? say_text("Set the values in host memory, and then copy them over "
                                        "with cudaMemcpy and cudaMemcpyHostToDevice.")
                             : say_text("Copy the values to host memory first, with cudaMemcpy and "
                                        "cudaMemcpyDeviceToHost, and read them there.");
    rt->has_told_crash = true;
}

static const char shadow_detail[] =
    SAY_LATER("In host code, the name of a __device__ or __constant__ variable stands for a "
              "separate one, which no kernel uses.");

/* A library may have written to it unseen. */
static bool is_shadow_blank(const struct runtime *rt, const struct area *area)
{
    char held[1 << 12];
    for (uint64_t at = 0, size; at < area->bytes; at += size) {
        size = area->bytes - at < sizeof held ? area->bytes - at : sizeof held;
        if (!runtime_read(rt, area->shadow + at, held, size) || !is_all_zeros(held, size))
            return false;
    }
    return true;
}

/* A program may keep a value of its own there, so writing is no mistake by itself. */
static void use_shadow(struct runtime *rt, struct area *area, bool writes)
{
    area->is_shadow_watched = false;
    rt->reply.rewatch = true;
    if (writes) {
        area->shadow_set_at = area->fill_count ? NULL : rt->site;
        return;
    }
    if (!is_shadow_blank(rt, area))
        return;
    struct finding *finding = runtime_report(
        rt, FINDING_DEVICE_POINTER, CAUSE_NONE,
        say_text("the host reads a variable that is on the device, and gets only zeros"));
    area_relate(rt, finding, area);
    finding->detail = say_text(shadow_detail);
    finding->advice =
        say_text("Fetch its value with cudaMemcpyFromSymbol, or declare it `__managed__`.");
}

bool host_has_set_shadow(const struct runtime *rt)
{
    for (size_t i = 0; i < rt->variables.count; i++)
        if (rt->variables.items[i]->shadow_set_at)
            return true;
    return false;
}

/* A kernel that only adds to a counter which the host has "cleared" is right by luck. */
void host_check_shadow(struct runtime *rt, struct area *area, enum access_kind kind)
{
    struct host_site *site = area->shadow_set_at;
    area->shadow_set_at = NULL;
    if (!site || kind == ACCESS_STORE || is_shadow_blank(rt, area))
        return;
    struct finding finding = {
        FINDING_DEVICE_POINTER, SEVERITY_ERROR,
        .message = say_text("the host writes to a variable that is on the device, where nothing "
                            "changes"),
        .detail = say_text(shadow_detail),
        .advice = say_text("Set it with cudaMemcpyToSymbol, or declare it `__managed__`.")};
    places_put(rt->places, &finding, places_line(rt->places, site));
    runtime_relate(rt, &finding, rt->site, say_text("this launch reads it"));
    runtime_keep(rt, &finding);
}

static void report_freed(struct runtime *rt, const struct area *area, bool writes)
{
    struct finding *finding =
        runtime_blame(rt, blame_freed(area), FINDING_FREED, CAUSE_FREED_BUFFER,
                      writes ? say_text("the host writes to memory that has been freed")
                             : say_text("the host reads memory that has been freed"));
    area_relate(rt, finding, area);
    finding->advice =
        area_advise_on_freed(rt, area, say_text("Free a buffer only after its last use."));
    for (size_t i = 0; i < MOST_WATCHED_AREAS; i++)
        if (rt->lately_freed[i] == area)
            rt->lately_freed[i] = NULL;
}

static bool overruns(const struct area *area, uint64_t start, uint64_t end)
{
    return area_margin(area) && !area->was_overrun &&
           (start < area->address || end > area->address + area->bytes);
}

static void report_overrun(struct runtime *rt, struct area *area, uint64_t start, bool writes)
{
    area->was_overrun = rt->reply.rewatch = true;
    const char *message = start < area->address
                              ? (writes ? say_text("the host writes before the start of a buffer")
                                        : say_text("the host reads before the start of a buffer"))
                              : (writes ? say_text("the host writes past the end of a buffer")
                                        : say_text("the host reads past the end of a buffer"));
    struct finding *finding = runtime_report(rt, FINDING_OUT_OF_BOUNDS, CAUSE_NONE, message);
    area_relate(rt, finding, area);
    finding->advice = say_text("Check this line's index, and the allocation's size. That is in "
                               "bytes: the number of elements times the size of one.");
}

static const char *tell_early(struct runtime *rt, const struct outstanding *use, bool writes,
                              const char *element)
{
    struct arena *arena = rt->arena;
    if (!writes)
        return use->step.kernel
                   ? say(arena, "the host reads %s with no wait for the kernel that writes it",
                         element)
                   : say(arena, "the host reads %s with no wait for the copy that writes it",
                         element);
    return use->step.kernel
               ? say(arena, "the host writes %s with no wait for the kernel that uses it", element)
               : say(arena, "the host writes %s with no wait for the copy that uses it", element);
}

static void report_early(struct runtime *rt, const struct outstanding *use, bool writes,
                         uint64_t offset)
{
    const char *element = stream_name_used(rt, use, offset);
    struct finding *finding = runtime_report(
        rt, FINDING_UNSYNCHRONIZED, use->step.kernel ? CAUSE_KERNEL_RUNNING : CAUSE_COPY_RUNNING,
        tell_early(rt, use, writes, element));
    runtime_relate(rt, finding, use->step.site, stream_tell_use(rt, use, element));
    finding->detail =
        say_text("That line only asks for the work, and the host goes straight on. On "
                 "a GPU, the work may not even have begun by now.");
    finding->advice = use->step.slot
                          ? say_text("First wait for that stream, with cudaStreamSynchronize.")
                          : say_text("Call cudaDeviceSynchronize() first.");
}

/* One missing wait is one mistake, however much the host then reads. */
static void excuse_the_rest(struct runtime *rt, struct stream *stream)
{
    for (size_t i = 0; i < stream->use_count; i++) {
        stream->uses[i].host_was_told = true;
        *ARENA_PUSH(rt->arena, rt->unawaited, rt->unawaited_count) = stream->uses[i].step.site;
    }
}

static bool was_reported_unawaited(const struct runtime *rt, const struct host_site *site)
{
    for (size_t i = 0; i < rt->unawaited_count; i++)
        if (rt->unawaited[i] == site)
            return true;
    return false;
}

static void check_outstanding(struct runtime *rt, uint64_t start, uint64_t end, bool writes)
{
    for (struct stream *stream = rt->streams; stream != rt->streams + rt->stream_count; stream++) {
        for (size_t i = stream->use_count; i-- > 0;) {
            struct outstanding *use = &stream->uses[i];
            uint64_t base = use->area->address, from = start > base ? start - base : 0;
            if (!is_watched(rt, use) || (!writes && use->kind == ACCESS_LOAD) || end <= base)
                continue;
            const struct span *met = spans_find(&use->spans, from, end - base);
            if (!met)
                continue;
            use->host_was_told = rt->reply.rewatch = true;
            if (was_reported_unawaited(rt, use->step.site))
                continue;
            report_early(rt, use, writes, met->start > from ? met->start : from);
            excuse_the_rest(rt, stream);
        }
    }
}

void do_host_access(struct runtime *rt)
{
    uint64_t start = rt->call->address, end = start + rt->call->bytes;
    bool writes = rt->call->flags & HOST_WRITES;
    struct area *area = area_at(rt, start);
    struct area *variable = area ? NULL : area_of_shadow(rt, start);
    if (variable && variable->is_shadow_watched) {
        use_shadow(rt, variable, writes);
    } else if (area && area->freed_at) {
        report_freed(rt, area, writes);
        rt->reply.rewatch = true;
        rt->has_told_crash |= start >= FIRST_DEVICE_ADDRESS;
    } else if (area && start >= FIRST_DEVICE_ADDRESS) {
        report_device_pointer(rt, area, writes);
    } else if (start < FIRST_DEVICE_ADDRESS) {
        if (area && overruns(area, start, end))
            report_overrun(rt, area, start, writes);
        check_outstanding(rt, start, end, writes);
        if (writes)
            unset_host_wrote(rt, start, end);
        else
            unset_host_read(rt, start, end, rt->call->flags);
    }
}

/* A library's own accesses are not announced, so only the crash tells of them. */
static const struct area *area_behind_crash(const struct runtime *rt)
{
    enum {
        MOST_REGISTERS = 32
    };
    uint64_t values[1 + MOST_REGISTERS] = {rt->call->address};
    if (rt->call->bytes <= MOST_REGISTERS * sizeof *values)
        runtime_read(rt, rt->call->other, values + 1, rt->call->bytes);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const struct area *area = values[i] >= FIRST_DEVICE_ADDRESS ? area_at(rt, values[i]) : NULL;
        if (area && area_offset(area, values[i]) < area->bytes)
            return area;
    }
    return NULL;
}

static void report_library_crash(struct runtime *rt, const struct area *area)
{
    struct finding *finding =
        runtime_report(rt, FINDING_DEVICE_POINTER, CAUSE_NONE,
                       say_text("a function of the host is given a pointer to device memory"));
    area_relate(rt, finding, area);
    finding->detail = say_text(device_pointer_detail);
    finding->advice =
        say_text("Give it host memory, and move the values between the two with cudaMemcpy.");
}

void do_crash(struct runtime *rt)
{
    enum {
        NULL_PAGE = 4096
    };
    int number = (int)rt->call->flags;
    uint64_t address = rt->call->address;
    const struct area *area = number == SIGSEGV ? area_behind_crash(rt) : NULL;
    /* After any other error, a failed assertion or a throw is only the program noticing it. And
     * where work was lost, any crash may come of the values that are missing. */
    bool follows =
        rt->lost_work || (number == SIGABRT && finding_first_error(&rt->report->findings));
    bool was_told = rt->has_told_crash;
    rt->has_told_crash = true;
    if (area && !was_told)
        report_library_crash(rt, area);
    if (area || was_told || follows)
        return;
    struct finding *finding =
        runtime_report(rt, FINDING_CRASH, CAUSE_NONE,
                       number == SIGABRT  ? say_text("the host code aborts")
                       : number == SIGFPE ? say_text("the host code divides an integer by zero")
                       : number == SIGSEGV && address && address < NULL_PAGE
                           ? say_text("the host code uses a null pointer")
                           : say(rt->arena, "the host code crashes, with signal %1$d (%2$s)",
                                 number, strsignal(number)));
    if (number == SIGSEGV)
        finding->advice = say_text("Check the pointers and indices on this line. The host cannot "
                                   "use a pointer from cudaMalloc, and an array of millions of "
                                   "elements does not fit on its stack.");
}

/* unset.c: values that nobody set, on their way to the host. A program may copy back more than it
 * has computed, so such values are only watched where they arrive: the mistake is to read them. */
#include <string.h>

#include "engine/analysis/declaration.h"
#include "engine/analysis/undefined.h"
#include "engine/runtime/runtime.h"

enum {
    MOST_DELIVERIES = 64,
    MOST_SPANS = 1 << 12,
    MOST_HARMLESS_READS = 64,
    SAMPLE_BYTES = 8,
};

enum delivered {
    DELIVERED_UNWRITTEN,
    DELIVERED_UNDEFINED, /* a kernel made it from something unset */
    DELIVERED_TOO_LITTLE,
    DELIVERED_NOTHING, /* managed memory, as it was allocated */
};

struct unset_delivery {
    enum delivered kind;
    struct spans spans; /* of the host's addresses */
    const struct area *area;
    struct host_site *site;
    struct delivery_route route;
    struct finding finding; /* the error, if a kernel's read is behind it */
    unsigned harmless_reads;
    unsigned char filler; /* for DELIVERED_UNWRITTEN: what each of its bytes holds */
    bool is_likely;       /* for DELIVERED_TOO_LITTLE: the size is a well-known slip */
    bool has_shrunk;      /* for DELIVERED_NOTHING: a kernel has written some of it */
    /* For DELIVERED_TOO_LITTLE: the copy's size, and the code that last read its last byte. */
    uint64_t bytes;
    struct host_site *reader;
};

static void drop(struct runtime *rt, size_t index)
{
    spans_free(&rt->deliveries[index]->spans);
    free(rt->deliveries[index]);
    memmove(&rt->deliveries[index], &rt->deliveries[index + 1],
            (--rt->delivery_count - index) * sizeof(struct unset_delivery *));
    rt->reply.rewatch = true;
}

static struct unset_delivery *add_delivery(struct runtime *rt, struct unset_delivery delivery)
{
    if (!rt->deliveries)
        rt->deliveries = ARENA_ARRAY(rt->arena, struct unset_delivery *, MOST_DELIVERIES);
    if (rt->delivery_count == MOST_DELIVERIES)
        drop(rt, 0);
    struct unset_delivery *kept = memory_zeroed(1, sizeof *kept);
    *kept = delivery;
    kept->site = rt->site;
    rt->reply.rewatch = true;
    return rt->deliveries[rt->delivery_count++] = kept;
}

void unset_end(struct runtime *rt)
{
    while (rt->delivery_count)
        drop(rt, rt->delivery_count - 1);
}

/* ---- Managed memory counts as set up to the last byte that the host has written. */

void unset_keep_pristine(struct runtime *rt, struct area *area)
{
    if (rt->delivery_count < MOST_DELIVERIES / 2) /* the rest is for what copies bring */
        add_delivery(rt, (struct unset_delivery){DELIVERED_NOTHING,
                                                 spans_of_rows(area->address, 0, area->bytes, 1),
                                                 .area = area});
    for (size_t i = 0; i < MOST_WATCHED_AREAS; i++) {
        if (!rt->pristine[i]) {
            rt->pristine[i] = area;
            rt->reply.rewatch = true;
            return;
        }
    }
}

/* Bytes and what is known of them are set together, so the bytes are put back. */
static void set_state(struct runtime *rt, const struct area *area, struct span span,
                      enum sim_contents contents)
{
    char held[1 << 14], *data = sim_buffer_data(rt->sim, area->region);
    for (uint64_t at = span.start, size; at < span.end; at += size) {
        size = span.end - at < sizeof held ? span.end - at : sizeof held;
        memcpy(held, data + at, size);
        sim_set_contents(rt->sim, area->region, at, size, contents);
        memcpy(data + at, held, size);
    }
}

/* The host's code is watched, but a library that it calls may have written too. Once the rest has
 * been marked, only its start is looked at, to keep a launch quick. */
static bool was_written_unseen(const struct runtime *rt, const struct area *area)
{
    enum {
        LOOKED_AT_BYTES = 64
    };
    const char *data = sim_buffer_data(rt->sim, area->region);
    if (!area->is_marked_unset)
        return !is_all_zeros(data + area->set_bytes, area->bytes - area->set_bytes);
    for (uint64_t at = area->set_bytes; at < area->bytes && at < area->set_bytes + LOOKED_AT_BYTES;
         at++)
        if (data[at] && sim_buffer_tag(rt->sim, area->region, at, 1) == TAG_UNWRITTEN)
            return true;
    return false;
}

void unset_before_launch(struct runtime *rt)
{
    for (size_t i = 0; i < MOST_WATCHED_AREAS; i++) {
        struct area *area = rt->pristine[i];
        if (area && was_written_unseen(rt, area)) {
            unset_host_wrote(rt, area->address, area->address + area->bytes);
        } else if (area && !area->is_marked_unset) {
            area->is_marked_unset = true;
            set_state(rt, area, (struct span){area->set_bytes, area->bytes}, SIM_UNWRITTEN);
        }
    }
}

static void forget_deliveries(struct runtime *rt, uint64_t start, uint64_t end)
{
    for (size_t i = rt->delivery_count; i-- > 0;)
        if (spans_find(&rt->deliveries[i]->spans, start, end))
            drop(rt, i);
}

static void keep_unwritten(struct runtime *rt, const struct area *area, const struct spans *written)
{
    for (size_t i = rt->delivery_count; i-- > 0;) {
        struct unset_delivery *delivery = rt->deliveries[i];
        if (delivery->kind != DELIVERED_NOTHING || delivery->area != area ||
            !spans_remove(&delivery->spans, written, area->address))
            continue;
        delivery->has_shrunk = rt->reply.rewatch = true;
        if (delivery->spans.count > MOST_SPANS)
            delivery->spans.count = MOST_SPANS;
        if (!delivery->spans.count)
            drop(rt, i);
    }
}

/* Each write that is announced stands for a share of the rest too, so a loop announces few. */
static uint64_t set_after_write(const struct area *area, uint64_t end)
{
    enum {
        SHARE = 4,
        WORD_BYTES = 4,
        STEP_BYTES = 16
    };
    end = align_up(end, WORD_BYTES);
    return end < area->bytes ? end + (area->bytes - end) / SHARE / STEP_BYTES * STEP_BYTES
                             : area->bytes;
}

void unset_host_wrote(struct runtime *rt, uint64_t start, uint64_t end)
{
    forget_deliveries(rt, start, end);
    for (size_t i = 0; i < MOST_WATCHED_AREAS; i++) {
        struct area *area = rt->pristine[i];
        if (!area || end <= area->address + area->set_bytes || start >= area->address + area->bytes)
            continue;
        struct span set = {area->set_bytes, set_after_write(area, end - area->address)};
        if (area->is_marked_unset && !area->freed_at)
            set_state(rt, area, set, SIM_ZEROED);
        area->set_bytes = set.end;
        rt->pristine[i] = set.end < area->bytes ? area : NULL;
        rt->reply.rewatch = true;
    }
}

/* ---- Deliveries */

static bool is_padding(const struct value_type *type, uint64_t offset, uint64_t bytes)
{
    if (!type || !type->bytes || !type->field_count)
        return false;
    uint64_t start = offset % type->bytes;
    for (size_t i = 0; i < type->field_count; i++)
        if (type->fields[i].offset < start + bytes &&
            type->fields[i].offset + number_bytes(type->fields[i].number) > start)
            return false;
    return start + bytes <= type->bytes;
}

/* Otherwise what is unset may be a struct's padding, or a member that the program has no use for.
 */
static bool holds_plain_numbers(const struct runtime *rt, const struct area *area)
{
    const struct value_type *type = sim_region(rt->sim, area->region)->element;
    return type && type->field_count == 1;
}

/* Whether these unset bytes must include a number that means something. */
static bool spans_element(const struct runtime *rt, const struct area *area, struct span span)
{
    const struct value_type *type = sim_region(rt->sim, area->region)->element;
    return holds_plain_numbers(rt, area) || (type && span.end - span.start >= type->bytes);
}

static uint64_t host_address(const struct delivery_route *route, uint64_t offset)
{
    uint64_t place = offset - route->offset, pitch = route->from_pitch;
    return route->address + (pitch ? place / pitch * route->to_pitch + place % pitch : place);
}

/* What is unset among some bytes of an area. */
struct survey {
    struct spans spans[DELIVERED_UNDEFINED + 1]; /* at the host */
    uint64_t first[DELIVERED_UNDEFINED + 1];     /* offsets in the area */
    uint64_t unwritten_bytes, bytes;
};

static void survey_span(const struct runtime *rt, const struct delivery_route *route,
                        struct span span, struct survey *survey)
{
    uint32_t region = route->area->region;
    const struct value_type *type = sim_region(rt->sim, region)->element;
    unsigned grain = sim_buffer_grain(rt->sim, region);
    survey->bytes += span.end - span.start;
    for (uint64_t at = span.start, size;
         (at = sim_find_unset(rt->sim, region, at, span.end)) < span.end; at += size) {
        size = grain - at % grain < span.end - at ? grain - at % grain : span.end - at;
        bool is_unwritten = sim_buffer_tag(rt->sim, region, at, 1) == TAG_UNWRITTEN;
        struct spans *spans =
            &survey->spans[is_unwritten ? DELIVERED_UNWRITTEN : DELIVERED_UNDEFINED];
        survey->unwritten_bytes += is_unwritten ? size : 0;
        if (is_padding(type, at, size) || spans->count == MOST_SPANS)
            continue;
        if (!spans->count)
            survey->first[spans - survey->spans] = at;
        spans_add(spans, host_address(route, at), host_address(route, at) + size);
    }
}

/* False if there is nothing new to say. */
static bool explain_undefined(struct runtime *rt, const struct area *area, uint64_t offset,
                              struct finding *out)
{
    struct sim_launch origin = rt->launch;
    struct analysis_context context = {
        .arena = rt->launch_arena, .sim = rt->sim, .launch = &origin};
    undefined_report_output(&context, area->region, offset);
    const struct graph *graph = sim_graph(rt->sim);
    unsigned launch = context.findings.items->threads->moment.launch;
    if (launch + 1 == graph->pass_count) {
        declaration_explain(&context, context.findings.items);
    } else { /* a thread is named by the shape of its own launch */
        origin.shape = graph->passes[launch].shape;
        undefined_report_output(&context, area->region, offset);
    }
    *out = *finding_copy(rt->arena, &(struct finding_list){0},
                         &context.findings.items[context.findings.count - 1]);
    return kernel_finding_complete(rt, out);
}

static void deliver_undefined(struct runtime *rt, const struct area *area, struct survey *survey)
{
    struct spans *spans = &survey->spans[DELIVERED_UNDEFINED];
    struct finding finding;
    if (!spans->count ||
        !explain_undefined(rt, area, survey->first[DELIVERED_UNDEFINED], &finding)) {
        spans_free(spans);
        return;
    }
    add_delivery(rt,
                 (struct unset_delivery){DELIVERED_UNDEFINED, *spans, area, .finding = finding});
    finding.severity = SEVERITY_WARNING;
    if (spans_element(rt, area, *spans->items))
        runtime_keep(rt, &finding);
}

void unset_check_leftover(struct runtime *rt, const struct area *area)
{
    if (area->kind != AREA_DEVICE || area->freed_at || rt->lost_work ||
        !holds_plain_numbers(rt, area) || finding_first_error(&rt->report->findings))
        return;
    uint64_t first = sim_find_unset(rt->sim, area->region, 0, area->bytes);
    struct finding finding;
    if (first == area->bytes || sim_buffer_tag(rt->sim, area->region, first, 1) == TAG_UNWRITTEN ||
        !explain_undefined(rt, area, first, &finding))
        return;
    finding.severity = SEVERITY_WARNING;
    runtime_keep(rt, &finding);
}

static const char advice_on_unwritten[] =
    SAY_LATER("Check that this is the buffer that the kernel writes, and that its "
              "launch has a thread for every element: round the number of blocks "
              "up, as in `(n + threads - 1) / threads`.");

static struct finding describe_unwritten(struct runtime *rt, const struct area *area,
                                         struct host_site *copy, const char *message)
{
    struct finding finding = {FINDING_UNINITIALIZED, SEVERITY_ERROR, CAUSE_UNSET_COPIED,
                              .message = message};
    places_put(rt->places, &finding, places_line(rt->places, copy));
    area_relate(rt, &finding, area);
    finding.advice = say_text(advice_on_unwritten);
    return finding;
}

void unset_deliver(struct runtime *rt, const struct delivery_route *route,
                   const struct spans *spans)
{
    struct survey survey = {0};
    for (size_t i = 0; i < spans->count && !rt->lost_work; i++)
        survey_span(rt, route, spans->items[i], &survey);
    if (survey.spans[DELIVERED_UNWRITTEN].count && survey.unwritten_bytes == survey.bytes) {
        struct finding finding =
            describe_unwritten(rt, route->area, rt->site,
                               say_text("this copies device memory that nothing has written"));
        finding.severity = SEVERITY_WARNING;
        runtime_keep(rt, &finding);
        route->area->emptied_at = rt->site;
    }
    const unsigned char *data = sim_buffer_data(rt->sim, route->area->region);
    if (survey.spans[DELIVERED_UNWRITTEN].count)
        add_delivery(rt, (struct unset_delivery){
                             DELIVERED_UNWRITTEN, survey.spans[DELIVERED_UNWRITTEN], route->area,
                             .route = *route, .filler = data[survey.first[DELIVERED_UNWRITTEN]]});
    deliver_undefined(rt, route->area, &survey);
}

/* The host may overwrite these unseen, so from here on a kernel takes them as set. */
void unset_kernel_wrote(struct runtime *rt, struct area *area, const struct spans *written)
{
    keep_unwritten(rt, area, written);
    for (size_t i = 0; i < written->count && rt->delivery_count; i++)
        forget_deliveries(rt, area->address + written->items[i].start,
                          area->address + written->items[i].end);
    unset_deliver(rt, &(struct delivery_route){area, .address = area->address}, written);
    for (const struct span *span = written->items; span != written->items + written->count; span++)
        if (sim_find_unset(rt->sim, area->region, span->start, span->end) < span->end)
            set_state(rt, area, *span, SIM_ZEROED);
}

static bool is_size_of_handle(const struct value_type *type, uint64_t bytes)
{
    const uint64_t vector_bytes = 3 * sizeof(void *);
    return (bytes == sizeof(void *) || bytes == vector_bytes) && type->bytes < bytes;
}

/* The number of elements; `sizeof` a pointer or a std::vector; as many floats as there are doubles;
 * or one row of a square. */
bool is_size_slip(const struct runtime *rt, const struct area *area, uint64_t bytes)
{
    const struct value_type *type = sim_region(rt->sim, area->region)->element;
    if (!type || !type->bytes || bytes >= area->bytes)
        return false;
    return bytes * type->bytes == area->bytes || is_size_of_handle(type, bytes) ||
           (holds_plain_numbers(rt, area) && type->bytes == sizeof(double) &&
            2 * bytes == area->bytes) ||
           bytes / type->bytes * bytes == area->bytes;
}

const char *advise_on_size_slip(struct runtime *rt, const struct area *area, uint64_t bytes)
{
    const struct value_type *type = sim_region(rt->sim, area->region)->element;
    const char *advice = say(rt->arena,
                             "The size is in bytes: the number of elements times the size of one. "
                             "The whole buffer is `%1$" PRIu64 " * sizeof(%2$s)`.",
                             area->bytes / type->bytes, type->name);
    return is_size_of_handle(type, bytes) && bytes * type->bytes != area->bytes
               ? text_sentences(
                     rt->arena, advice,
                     say_text(
                         "`sizeof` a pointer or a std::vector is not the size of its elements."))
               : advice;
}

/* Whether the host's buffer has what the device's does just past a copy, so that nothing is missed.
 */
static bool is_rest_alike(const struct runtime *rt, const struct delivery_route *route,
                          uint64_t bytes)
{
    char held[SAMPLE_BYTES];
    size_t size =
        route->area->bytes - bytes < sizeof held ? route->area->bytes - bytes : sizeof held;
    return runtime_read(rt, route->address + bytes, held, size) &&
           !memcmp(held, (char *)sim_buffer_data(rt->sim, route->area->region) + bytes, size);
}

/* It is a mistake only if one loop then reads both the last byte that came and the next. */
void unset_suspect_short_copy(struct runtime *rt, const struct delivery_route *route,
                              uint64_t bytes, uint64_t room)
{
    const struct area *area = route->area;
    const struct value_type *type = sim_region(rt->sim, area->region)->element;
    if (rt->lost_work || !type || !type->bytes || bytes >= area->bytes || (room && room <= bytes) ||
        sim_buffer_tag(rt->sim, area->region, bytes, 1) == TAG_UNWRITTEN)
        return;
    bool is_glaring =
        bytes * type->bytes == area->bytes || (bytes == sizeof(void *) && type->bytes < bytes);
    if (!is_glaring && (room != area->bytes || is_rest_alike(rt, route, bytes)))
        return;
    /* If the rest was made from unset values, the same size may have cut the input short. */
    struct finding cause = {0};
    if (sim_find_unset(rt->sim, area->region, bytes, bytes + 1) == bytes &&
        (!is_size_slip(rt, area, bytes) || !explain_undefined(rt, area, bytes, &cause) ||
         cause.cause != CAUSE_TOO_FEW_BYTES))
        return;
    add_delivery(rt, (struct unset_delivery){DELIVERED_TOO_LITTLE,
                                             spans_of_rows(route->address + bytes - 1, 0, 2, 1),
                                             area, .finding = cause, .bytes = bytes,
                                             .is_likely = is_size_slip(rt, area, bytes)});
}

static void report_short_copy(struct runtime *rt, const struct unset_delivery *delivery)
{
    if (delivery->finding.message) {
        runtime_keep(rt, &delivery->finding);
        return;
    }
    struct finding finding = {
        FINDING_COPY, delivery->is_likely ? SEVERITY_ERROR : SEVERITY_WARNING, CAUSE_TOO_FEW_BYTES,
        .message =
            say(rt->arena, "this copies only %1$" PRIu64 " of the buffer's %2$" PRIu64 " bytes",
                delivery->bytes, delivery->area->bytes),
        .advice = advise_on_size_slip(rt, delivery->area, delivery->bytes)};
    places_put(rt->places, &finding, places_line(rt->places, delivery->site));
    runtime_relate(rt, &finding, rt->site, say_text("the host reads on past what was copied"));
    runtime_keep(rt, &finding);
}

static void report_unwritten(struct runtime *rt, const struct unset_delivery *delivery,
                             uint64_t address)
{
    const struct delivery_route *route = &delivery->route;
    uint64_t offset = host_address(&(struct delivery_route){NULL, route->address, route->to_pitch,
                                                            route->offset, route->from_pitch},
                                   address);
    struct finding finding =
        describe_unwritten(rt, delivery->area, delivery->site,
                           say(rt->arena, "this copies %s, which nothing has written",
                               stream_name_element(rt, delivery->area, offset)));
    runtime_relate(rt, &finding, rt->site, say_text("the host then reads it here"));
    runtime_keep(rt, &finding);
}

/* Stack that has been used again since holds something else. */
static bool is_still_unwritten(const struct runtime *rt, const struct unset_delivery *delivery,
                               uint64_t start, uint64_t end)
{
    unsigned char sample[SAMPLE_BYTES];
    size_t size = end - start < sizeof sample ? end - start : sizeof sample;
    return runtime_read(rt, start, sample, size) && sample[0] == delivery->filler &&
           !memcmp(sample, sample + 1, size - 1);
}

/* A library may have written there unseen, but hardly zeros alone. */
static bool is_as_allocated(const struct runtime *rt, const struct unset_delivery *delivery)
{
    const struct area *area = delivery->area;
    for (size_t i = 0; i < delivery->spans.count; i++) {
        struct span span = delivery->spans.items[i];
        const char *data =
            (char *)sim_buffer_data(rt->sim, area->region) + (span.start - area->address);
        if (!is_all_zeros(data, span.end - span.start))
            return false;
    }
    return true;
}

/* Before any kernel has written there, it may be a zero that `std::cin` has just read. */
static void report_never_set(struct runtime *rt, const struct unset_delivery *delivery,
                             uint64_t address)
{
    const struct area *area = delivery->area;
    const char *element = stream_name_element(rt, area, address - area->address);
    struct finding finding = {FINDING_UNINITIALIZED, SEVERITY_ERROR, .cause = CAUSE_UNSET_GLOBAL};
    if (delivery->has_shrunk) {
        finding.message = say(rt->arena, "the host reads %s, which nothing has written", element);
        finding.advice = say_text(advice_on_unwritten);
    } else {
        finding.severity = SEVERITY_WARNING;
        finding.message =
            say(rt->arena, "the host reads %s, which neither your code nor a kernel has written",
                element);
        finding.advice = say_text(
            "Unless a library has set it, set it first: cudaMallocManaged does not promise zeros.");
    }
    places_put(rt->places, &finding, places_line(rt->places, rt->site));
    area_relate(rt, &finding, area);
    runtime_keep(rt, &finding);
}

/* True if the delivery needs no more watching. */
static bool judge_read(struct runtime *rt, struct unset_delivery *delivery, uint64_t start,
                       uint64_t end, unsigned how)
{
    const struct span *met = spans_find(&delivery->spans, start, end);
    if (!met)
        return false;
    struct span common = {met->start > start ? met->start : start, met->end < end ? met->end : end};
    bool in_bulk = how & HOST_IN_BULK, has_element = spans_element(rt, delivery->area, common);
    if (how & HOST_USES_ALL && has_element) {
        start = common.start;
        end = common.end;
        in_bulk = false;
    }
    bool is_within = met->start <= start && end <= met->end;
    const struct value_type *type = sim_region(rt->sim, delivery->area->region)->element;
    if (delivery->kind == DELIVERED_TOO_LITTLE && !in_bulk) {
        bool is_one_use = how & HOST_USES_ALL || end - start <= type->bytes;
        if (end < met->end) {
            delivery->reader = rt->site;
        } else {
            if (delivery->reader == rt->site || (start <= met->start && is_one_use))
                report_short_copy(rt, delivery);
            return true;
        }
    } else if (delivery->kind == DELIVERED_UNDEFINED && (is_within || has_element)) {
        runtime_keep(rt, &delivery->finding);
        return true;
    } else if (delivery->kind == DELIVERED_UNWRITTEN && is_within) {
        if (is_still_unwritten(rt, delivery, start, end))
            report_unwritten(rt, delivery, start);
        return true;
    } else if (delivery->kind == DELIVERED_NOTHING && is_within && !in_bulk) {
        if (!rt->lost_work && is_as_allocated(rt, delivery))
            report_never_set(rt, delivery, start);
        return true;
    }
    return ++delivery->harmless_reads == MOST_HARMLESS_READS;
}

void unset_host_read(struct runtime *rt, uint64_t start, uint64_t end, unsigned how)
{
    for (size_t i = rt->delivery_count; i-- > 0;)
        if (judge_read(rt, rt->deliveries[i], start, end, how))
            drop(rt, i);
}

void unset_list_watches(const struct runtime *rt, struct spans watches[2])
{
    for (size_t i = 0; i < rt->delivery_count; i++) {
        const struct spans *spans = &rt->deliveries[i]->spans;
        for (size_t how = 0; how < 2; how++)
            for (size_t k = 0; k < spans->count; k++)
                spans_add(&watches[how], spans->items[k].start, spans->items[k].end);
    }
    for (size_t i = 0; i < MOST_WATCHED_AREAS; i++)
        if (rt->pristine[i])
            spans_add(&watches[HOST_WRITES], rt->pristine[i]->address + rt->pristine[i]->set_bytes,
                      rt->pristine[i]->address + rt->pristine[i]->bytes);
}

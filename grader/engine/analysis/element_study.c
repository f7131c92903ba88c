#include "engine/analysis/element_study.h"

#include <stdlib.h>

#include "engine/analysis/result_picture.h"

enum {
    MOST_LISTED = 4 /* inputs, by name */
};

struct input_number study_input(const struct element_study *s, tag_t tag)
{
    const struct compared_run *run = &s->runs->own;
    uint64_t number = tag - 1;
    for (size_t i = 0;; i++) {
        const struct plan_buffer *buffer = &run->plan->buffers[i];
        size_t fields = buffer->type->field_count;
        uint64_t count = buffer_is_input(buffer) && run->regions[i] ? buffer->count * fields : 0;
        if (number < count)
            return (struct input_number){i, number / fields,
                                         &buffer->type->fields[number % fields]};
        number -= count;
    }
}

static const char *name_number(const struct element_study *s, const char *name, size_t buffer,
                               uint64_t index, const struct type_field *field)
{
    return arena_printf(
        s->arena, "%s%s",
        element_name(s->arena, name, s->runs->own.plan->buffers[buffer].inner, (int64_t)index),
        field->path);
}

const char *study_name_input(const struct element_study *s, tag_t tag)
{
    struct input_number input = study_input(s, tag);
    const char *array = s->runs->names[input.buffer];
    const char *name = name_number(s, array, input.buffer, input.index, input.field);
    return text_equal(array, s->finding->variable) ? say(s->arena, "the old %s", name) : name;
}

const char *study_name_cell(const struct element_study *s, uint64_t index)
{
    return name_number(s, name_region(sim_region(s->sim, s->runs->own.regions[s->buffer])),
                       s->buffer, index, s->field);
}

static uint64_t offset_of(const struct element_study *s, uint64_t index)
{
    return index * s->result->type->bytes + s->field->offset;
}

const char *study_got(const struct element_study *s, uint64_t index)
{
    return (const char *)sim_buffer_data(s->sim, s->runs->own.regions[s->buffer]) +
           index * s->result->type->bytes;
}

const char *study_expected(const struct element_study *s, uint64_t index)
{
    return (const char *)s->runs->expected[s->buffer] + index * s->result->type->bytes;
}

long double study_number(const struct element_study *s, const char *element)
{
    return number_read(s->field->number, element + s->field->offset);
}

bool study_fits_at(const struct element_study *s, uint64_t index, uint64_t place)
{
    return !type_differing_field(s->result->type, study_got(s, index), study_expected(s, place),
                                 s->result->tolerance);
}

struct origin study_trace(const struct element_study *s, const struct compared_run *run,
                          uint64_t index)
{
    return origin_trace(run->evidence->context->sim, run->regions[s->buffer], offset_of(s, index),
                        number_bytes(s->field->number));
}

const struct logged_access *study_last_store(const struct element_study *s,
                                             const struct compared_run *run, uint64_t index)
{
    const struct evidence *evidence = run->evidence;
    return evidence->log->incomplete
               ? NULL
               : access_log_last_store_to(
                     evidence->log, sim_region(evidence->context->sim, run->regions[s->buffer]),
                     (uint32_t)offset_of(s, index));
}

const struct logged_access *study_find_load(const struct element_study *s,
                                            const struct compared_run *run, tag_t tag,
                                            const struct logged_access *like, bool by_thread)
{
    struct input_number input = study_input(s, tag);
    const struct region *region =
        sim_region(run->evidence->context->sim, run->regions[input.buffer]);
    uint64_t offset =
        input.index * run->plan->buffers[input.buffer].type->bytes + input.field->offset;
    const struct logged_access *load = NULL;
    do
        load = access_log_load(run->evidence->log, region, (uint32_t)offset, load);
    while (load && like &&
           (load->pass != like->pass || load->block != like->block ||
            (by_thread && load->thread != like->thread)));
    return load;
}

tag_t study_first_surplus(const struct element_study *s, const struct origin *has,
                          const struct origin *lacks, tag_t near)
{
    const struct compared_run *other = lacks == &s->own ? &s->runs->own : &s->runs->reference;
    const struct compared_run *having = lacks == &s->own ? &s->runs->reference : &s->runs->own;
    bool steered = sim_data_steered(other->evidence->context->sim);
    bool both_steered = steered && sim_data_steered(having->evidence->context->sim);
    const struct logged_access *store = study_last_store(s, other, s->index);
    unsigned looked_at = 0;
    for (tag_t tag = 1; tag <= has->graph->early_count && looked_at < STUDY_MOST_TRIES; tag++) {
        if (!has->ways[tag] || lacks->ways[tag] ||
            (near && study_input(s, tag).buffer != study_input(s, near).buffer))
            continue;
        if (!steered || (store && !study_find_load(s, other, tag, store, both_steered)))
            return tag;
        looked_at++;
    }
    return 0;
}

bool study_is_comparable(const struct element_study *s)
{
    unsigned tried = 0, same = 0;
    for (uint64_t i = 0; i < s->count && tried < STUDY_MOST_CELLS; i++) {
        if (!study_fits_at(s, i, i))
            continue;
        struct origin own = study_trace(s, &s->runs->own, i),
                      needed = study_trace(s, &s->runs->reference, i);
        tried++;
        same += origins_have_same_inputs(&own, &needed);
        origin_free(&own);
        origin_free(&needed);
    }
    return tried < STUDY_MOST_CELLS || same > 0;
}

const char *study_list_inputs(const struct element_study *s, const struct origin *origin,
                              const struct origin *except)
{
    const char *list = NULL;
    size_t count = 0;
    tag_t last = 0;
    for (tag_t tag = 1; tag <= origin->graph->early_count; tag++) {
        if (!origin->ways[tag] || (except && except->ways[tag]))
            continue;
        last = tag;
        if (++count <= MOST_LISTED)
            list = list ? say(s->arena, "%1$s, %2$s", list, study_name_input(s, tag))
                        : study_name_input(s, tag);
    }
    if (count > MOST_LISTED + 1)
        return say(s->arena, "%1$s, ..., %2$s", list, study_name_input(s, last));
    return count > MOST_LISTED ? say(s->arena, "%1$s, %2$s", list, study_name_input(s, last))
                               : list;
}

const struct logged_access *study_load_of(const struct element_study *s, tag_t tag, bool *direct)
{
    const struct node *use = origin_first_use(&s->own, tag);
    const struct access_log *log = s->runs->own.evidence->log;
    struct logged_access user = s->store ? *s->store : (struct logged_access){0};
    if (use) {
        user.pass = graph_pass(s->own.graph, use);
        unsigned threads = shape_block_threads(&s->own.graph->passes[user.pass].shape);
        user.block = use->thread / threads;
        user.thread = use->thread % threads;
    }
    const struct logged_access *load = study_find_load(s, &s->runs->own, tag, &user, true);
    *direct = load && !log->incomplete;
    for (size_t i = 0; i < log->count; i++)
        *direct &= !log->prints[i].is_store || log->prints[i].tag != tag ||
                   log->prints[i].region->space != PTX_SHARED;
    return load ? load : study_find_load(s, &s->runs->own, tag, &user, false);
}

/* Of an input that is too large to show whole: the first numbers that the element has or needs. */
static void show_involved(const struct element_study *s, struct buffer *out, size_t buffer)
{
    enum {
        USED = 1,
        NEEDED = 2
    };
    unsigned shown = 0;
    for (int kind = USED; kind <= (USED | NEEDED); kind++) {
        unsigned most = kind == (USED | NEEDED) ? MOST_LISTED : shown + MOST_LISTED - 1;
        for (tag_t tag = 1; tag <= s->own.graph->early_count && shown < most; tag++) {
            int its_kind = (s->own.ways[tag] ? USED : 0) | (s->needed.ways[tag] ? NEEDED : 0);
            if (its_kind != kind || study_input(s, tag).buffer != buffer)
                continue;
            struct input_number input = study_input(s, tag);
            const struct plan_buffer *from = &s->runs->own.plan->buffers[buffer];
            const char *number = (const char *)from->fill.values + input.index * from->type->bytes +
                                 input.field->offset;
            buffer_printf(out, "%s = %s\n",
                          name_number(s, s->runs->names[buffer], buffer, input.index, input.field),
                          number_text(s->arena, input.field->number,
                                      number_read(input.field->number, number)));
            shown++;
        }
    }
}

const char *study_show_inputs(const struct element_study *s)
{
    const struct plan *plan = s->runs->own.plan;
    struct buffer out = {0};
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const struct plan_buffer *buffer = &plan->buffers[i];
        if (buffer_is_input(buffer) && s->runs->names[i] &&
            !result_show_values(s->arena, &out, s->runs->names[i], buffer, buffer->fill.values,
                                buffer->count) &&
            s->own.ways && s->own.graph->early_count == s->needed.graph->early_count)
            show_involved(s, &out, i);
    }
    const char *values = buffer_finish(&out, s->arena);
    return *values ? arena_printf(s->arena, "%s\n%s", say_text("The input:"), values) : NULL;
}

static bool is_operand(const struct graph *graph, tag_t tag)
{
    for (const struct node *node = graph->nodes; node != graph->nodes + graph->node_count; node++)
        for (unsigned k = 0; k < node_operand_count(node); k++)
            if (tags_same_value(k ? node->b : node->a, tag))
                return true;
    return false;
}

const struct logged_access *study_dead_end(const struct element_study *s, tag_t input)
{
    const struct graph *graph = s->own.graph;
    const struct compared_run *run = &s->runs->own;
    const struct access_log *log = run->evidence->log;
    bool *holds = memory_zeroed(graph_size(graph), sizeof *holds);
    const struct logged_access *last = NULL;
    holds[input] = true;
    for (const struct node *node = graph->nodes; node != graph->nodes + graph->node_count; node++)
        for (unsigned k = 0; k < node_operand_count(node); k++)
            holds[graph_number(graph, node)] |= holds[(k ? node->b : node->a) & TAG_NODE];
    bool arrived = false;
    for (const struct logged_access *at = log->prints; at != log->prints + log->count; at++) {
        if (!at->is_store || !holds[at->tag])
            continue;
        last = at;
        arrived |= s->store && at->region == s->store->region && at->offset == s->store->offset;
    }
    free(holds);
    if (!last || arrived || log->incomplete || last->region->space != PTX_GLOBAL)
        return NULL;
    for (size_t i = 0; i < run->plan->buffer_count; i++)
        if (run->plan->buffers[i].is_result && sim_region(s->sim, run->regions[i]) == last->region)
            return NULL;
    const struct logged_access *load = access_log_load(log, last->region, last->offset, last);
    if (!load)
        return last;
    bool was_replaced = access_log_last_store_to(log, last->region, last->offset) != last;
    return was_replaced || is_operand(graph, last->tag) ? NULL : load;
}

const struct logged_access *study_only_loader(const struct element_study *s, tag_t tag)
{
    const struct compared_run *run = &s->runs->own;
    const struct access_log *log = run->evidence->log;
    const struct region *region = sim_region(s->sim, run->regions[study_input(s, tag).buffer]);
    const struct logged_access *first = NULL;
    for (const struct logged_access *at = log->prints; at != log->prints + log->count; at++) {
        if (at->is_store || at->region != region)
            continue;
        if (first && site_line(s->sim, at->site) != site_line(s->sim, first->site))
            return NULL;
        first = first ? first : at;
    }
    return first;
}

/* Sets `loaded`, by tag, for the first number of each input element that a run loads from. */
static void mark_loads(const struct compared_run *run, bool *loaded, bool value)
{
    const struct access_log *log = run->evidence->log;
    uint64_t first = 1;
    for (size_t i = 0; i < run->plan->buffer_count; i++) {
        const struct plan_buffer *buffer = &run->plan->buffers[i];
        if (!buffer_is_input(buffer) || !run->regions[i])
            continue;
        const struct region *region = sim_region(run->evidence->context->sim, run->regions[i]);
        for (size_t k = 0; k < log->count && !buffer->symbol; k++)
            if (log->prints[k].region == region && !log->prints[k].is_store)
                loaded[first + log->prints[k].offset / buffer->type->bytes *
                                   buffer->type->field_count] = value;
        first += buffer->count * buffer->type->field_count;
    }
}

tag_t study_first_unread(const struct element_study *s)
{
    tag_t count = s->own.graph->early_count, tag = 1;
    if (s->runs->own.evidence->log->incomplete || count != s->needed.graph->early_count)
        return 0;
    bool *unread = memory_zeroed(count + 1, sizeof *unread);
    mark_loads(&s->runs->reference, unread, true);
    mark_loads(&s->runs->own, unread, false);
    while (tag <= count && !unread[tag])
        tag++;
    free(unread);
    return tag <= count ? tag : 0;
}

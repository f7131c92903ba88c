#include "engine/analysis/difference.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "engine/analysis/element_study.h"
#include "engine/analysis/result_picture.h"

static void retell(const struct element_study *s, enum finding_cause cause, const char *message,
                   const char *advice)
{
    s->finding->cause = cause;
    s->finding->message = message;
    s->finding->advice = advice;
}

static void add_detail(const struct element_study *s, const char *sentence)
{
    finding_add_detail(s->arena, s->finding, sentence);
}

static void relate(const struct element_study *s, uint32_t site, const char *clause)
{
    s->finding->related_line = site_line(s->sim, site);
    s->finding->related = clause;
}

static void blame(const struct element_study *s, uint32_t site, unsigned pass)
{
    struct finding *finding = s->finding;
    finding->site = site;
    finding->line = site_line(s->sim, site);
    finding->column = site_source(s->sim, site)->column;
    finding->thread_count = 0;
    if (finding->related_line == finding->line) {
        finding->related_line = 0;
        finding->related = NULL;
    }
    if (s->runs->own.plan->launches[pass].note)
        add_detail(s, s->runs->own.plan->launches[pass].note);
}

static void blame_access(const struct element_study *s, const struct logged_access *access)
{
    blame(s, access->site, access->pass);
    involve_access(s->context, s->finding, access);
}

static void blame_node(const struct element_study *s, const struct node *node)
{
    blame(s, node->site, graph_pass(s->own.graph, node));
    involve_node(s->context, s->finding, THREAD_COMPUTES, node);
}

static bool is_same_thread(const struct element_study *s, const struct logged_access *own,
                           const struct logged_access *reference)
{
    const struct launch_shape *a = own ? &s->runs->own.plan->launches[own->pass].shape : NULL;
    return own && reference && own->pass == reference->pass && own->block == reference->block &&
           own->thread == reference->thread &&
           !memcmp(a->block, s->runs->reference.plan->launches[own->pass].shape.block,
                   sizeof a->block);
}

static bool tell_not_finite(const struct element_study *s)
{
    if (isfinite(study_number(s, study_got(s, s->index))) ||
        !isfinite(study_number(s, study_expected(s, s->index))))
        return false;
    const struct node *node = origin_first_not_finite(&s->own);
    const char *advice =
        say_text("Look for a division by zero, `expf` of a large number, the root or logarithm of "
                 "a negative one, and an infinity that is subtracted from itself or multiplied by "
                 "zero.");
    bool is_taken_in = node && node->kind == NODE_FOREIGN && !isfinite(node->constant);
    if (!node || is_taken_in) {
        retell(s, CAUSE_NOT_FINITE, say(s->arena, "%s is spoiled by a NaN or an infinity", s->name),
               advice);
        if (node)
            relate(s, node->site, say_text("this line takes it in"));
        return true;
    }
    retell(s, CAUSE_NOT_FINITE,
           isnan(node->value)
               ? say(s->arena, "a NaN first arises on line %1$u, and spoils %2$s",
                     site_line(s->sim, node->site), s->name)
               : say(s->arena, "an infinity first arises on line %1$u, and spoils %2$s",
                     site_line(s->sim, node->site), s->name),
           advice);
    blame_node(s, node);
    return true;
}

/* The element whose value and inputs this one has, or `count`. */
static uint64_t find_rightful_place(const struct element_study *s)
{
    unsigned tried = 0;
    for (uint64_t i = 0; i < s->count && s->own.input_count && tried < STUDY_MOST_CELLS; i++) {
        if (!study_fits_at(s, s->index, i))
            continue;
        struct origin needed = study_trace(s, &s->runs->reference, i);
        bool same = origins_have_same_inputs(&s->own, &needed);
        origin_free(&needed);
        if (same)
            return i;
        tried++;
    }
    return s->count;
}

/* Either the store's index is wrong or those of all the loads are. If the reference's same thread
 * writes one of the two elements, that tells which. */
static bool tell_misplaced(const struct element_study *s)
{
    uint64_t place = find_rightful_place(s);
    if (place == s->count || !s->store)
        return false;
    if (is_same_thread(s, s->store, study_last_store(s, &s->runs->reference, s->index))) {
        add_detail(s, say(s->arena, "That value belongs in %s.", study_name_cell(s, place)));
        return false;
    }
    retell(s, CAUSE_MISPLACED_RESULT,
           say(s->arena, "%1$s holds the value that belongs in %2$s", s->name,
               study_name_cell(s, place)),
           say_text("Compare the index that the thread stores at with the indices that it loads "
                    "from: they must describe the same element."));
    if (is_same_thread(s, s->store, study_last_store(s, &s->runs->reference, place)))
        blame_access(s, s->store);
    return true;
}

/* By way of shared memory, a load is at fault only if the right input never got to the block, or
 * if the reference's same thread loads that where this one does not. */
static bool should_have_loaded(const struct element_study *s, const struct logged_access *load,
                               tag_t right)
{
    const struct compared_run *own = &s->runs->own;
    return !own->evidence->log->incomplete &&
           (!study_find_load(s, own, right, load, false) ||
            (!study_find_load(s, own, right, load, true) &&
             is_same_thread(s, load, study_find_load(s, &s->runs->reference, right, load, true))));
}

/* `instead` is what should have been loaded, or 0. */
static void point_at_load(const struct element_study *s, tag_t tag, tag_t instead)
{
    bool direct;
    const struct logged_access *load = study_load_of(s, tag, &direct);
    const struct node *use = origin_first_use(&s->own, tag);
    if (load && instead && (direct || should_have_loaded(s, load, instead)))
        blame_access(s, load);
    else if (load)
        relate(s, load->site, say(s->arena, "this line loads %s", study_name_input(s, tag)));
    else if (use)
        relate(s, use->site, say(s->arena, "this line uses %s", study_name_input(s, tag)));
}

static void tell_wrong_input(const struct element_study *s, tag_t extra, tag_t missing)
{
    tag_t partner = origin_partner(&s->own, extra, 0);
    tag_t meant = partner ? origin_partner(&s->needed, partner, 0) : 0;
    if (meant && study_input(s, meant).buffer == study_input(s, extra).buffer)
        missing = meant;
    retell(s, CAUSE_WRONG_INPUT,
           say(s->arena, "%1$s used %2$s, where it needs %3$s", s->name, study_name_input(s, extra),
               study_name_input(s, missing)),
           say_text("Work out by hand, for this element, each index on the way from that input, "
                    "and the variables in it."));
    point_at_load(s, extra, missing);
}

static void tell_unread(const struct element_study *s, tag_t unread)
{
    add_detail(s, say(s->arena, "No thread reads %s.", study_name_input(s, unread)));
    const struct logged_access *load = study_only_loader(s, unread);
    if (!load)
        return;
    add_detail(s,
               say(s->arena, "Only line %u reads from that array.", site_line(s->sim, load->site)));
    blame(s, load->site, load->pass);
}

static void tell_dead_end(const struct element_study *s, tag_t missing)
{
    const struct logged_access *last = study_dead_end(s, missing);
    if (!last)
        return;
    const char *name = study_name_input(s, missing);
    const char *place =
        name_element(s->context, last->region, last->offset, number_bytes(s->field->number));
    if (last->is_store) {
        relate(s, last->site,
               say(s->arena, "%1$s gets as far as %2$s, which no thread then reads", name, place));
        return;
    }
    add_detail(s, say(s->arena,
                      "%1$s gets as far as %2$s. Line %3$u reads that, but nothing comes of it.",
                      name, place, site_line(s->sim, last->site)));
    blame_access(s, last);
}

static void tell_missing_input(const struct element_study *s, tag_t missing)
{
    const char *name = study_name_input(s, missing);
    const struct region *region =
        sim_region(s->sim, s->runs->own.regions[study_input(s, missing).buffer]);
    retell(s, CAUSE_MISSING_INPUT, say(s->arena, "%1$s leaves out %2$s", s->name, name),
           say_text("Follow that input toward the result: check where each loop starts and stops, "
                    "each condition, and any `=` that should be `+=`."));
    const struct logged_access *load = study_find_load(s, &s->runs->own, missing, NULL, false);
    if (!load && region->space == PTX_GLOBAL && !s->runs->own.evidence->log->incomplete)
        tell_unread(s, missing);
    tell_dead_end(s, missing);
}

static bool is_its_own_old_value(const struct element_study *s, const struct origin *origin)
{
    if (!origin->result || origin->result > origin->graph->early_count)
        return false;
    struct input_number input = study_input(s, origin->result);
    return input.buffer == s->buffer && input.index == s->index && input.field == s->field;
}

static bool tell_overwriting(const struct element_study *s)
{
    if (is_its_own_old_value(s, &s->needed) && s->store &&
        !study_last_store(s, &s->runs->reference, s->index))
        retell(s, CAUSE_WRONG_ELEMENT,
               say(s->arena, "%s is overwritten, but should keep its value", s->name),
               say_text("Check the condition around that store, and its index."));
    else if (is_its_own_old_value(s, &s->own) && !s->store &&
             !s->runs->own.evidence->log->incomplete)
        retell(
            s, CAUSE_WRONG_ELEMENT,
            say(s->arena, "%s is never written, and keeps its old value", s->name),
            say_text("Check the condition around the store that is meant for it, and its index."));
    else
        return false;
    return true;
}

static bool tell_other_inputs(const struct element_study *s)
{
    tag_t extra = study_first_surplus(s, &s->own, &s->needed, 0);
    tag_t missing = extra ? study_first_surplus(s, &s->needed, &s->own, extra) : 0;
    missing = missing ? missing : study_first_surplus(s, &s->needed, &s->own, 0);
    if (!extra && !missing)
        return false;
    if (extra)
        add_detail(s, say(s->arena, "Used but not needed: %s.",
                          study_list_inputs(s, &s->own, &s->needed)));
    if (missing)
        add_detail(s, say(s->arena, "Needed but not used: %s.",
                          study_list_inputs(s, &s->needed, &s->own)));
    if (extra && missing) {
        tell_wrong_input(s, extra, missing);
    } else if (missing) {
        tell_missing_input(s, missing);
    } else {
        retell(s, CAUSE_EXTRA_INPUT,
               say(s->arena, "%1$s takes in %2$s, which does not belong in it", s->name,
                   study_name_input(s, extra)),
               say_text("Check the loop's bounds, the condition and the index that let that input "
                        "in."));
        point_at_load(s, extra, 0);
    }
    return true;
}

/* Blames a shuffle that handed a lane its own value, which the lane then added to itself. */
static void tell_own_value_shuffled(const struct element_study *s)
{
    for (const struct node *node = NULL; (node = origin_next(&s->own, node));) {
        if (node->kind != NODE_ADD || !tags_same_value(node->a, node->b) ||
            !((node->a | node->b) & TAG_SHUFFLED))
            continue;
        add_detail(s,
                   say(s->arena,
                       "On this line %s combines a value with itself. A shuffle hands a lane its "
                       "own value back when the offset is 0 or 32, or points outside the warp.",
                       name_node_thread(s->context, node)));
        s->finding->advice = say_text("Let every lane call the shuffle, but use its result only in "
                                      "the lanes that have a partner.");
        blame_node(s, node);
        return;
    }
}

static bool tell_repeated_input(const struct element_study *s)
{
    if (!s->own.is_plain_sum || !s->needed.is_plain_sum)
        return false;
    for (tag_t tag = 1; tag <= s->own.graph->early_count; tag++) {
        unsigned times = s->own.ways[tag];
        if (s->needed.ways[tag] != 1 || times < 2 || times == UINT8_MAX)
            continue;
        retell(s, CAUSE_REPEATED_INPUT,
               say_count(s->arena, times, "%1$s counts %2$s %3$u time, where once is right",
                         "%1$s counts %2$s %3$u times, where once is right", s->name,
                         study_name_input(s, tag), times),
               say_text("Look for two trips of a loop, or two partial results, that overlap."));
        tell_own_value_shuffled(s);
        return true;
    }
    return false;
}

static bool tell_mismatched_inputs(const struct element_study *s)
{
    unsigned tried = 0;
    for (const struct node *node = NULL;
         (node = origin_next(&s->own, node)) && tried < STUDY_MOST_TRIES;) {
        if (!origin_is_pairing(&s->own, node) || !s->own.is_plain_sum || !s->needed.is_plain_sum)
            continue;
        tag_t a = node->a & TAG_NODE, b = node->b & TAG_NODE;
        tag_t meant = origin_partner(&s->needed, a, b);
        tried++;
        if (!meant || meant == b)
            continue;
        retell(s, CAUSE_MISMATCHED_INPUTS,
               say(s->arena, "%1$s pairs %2$s with %3$s, where it needs %4$s", s->name,
                   study_name_input(s, a), study_name_input(s, b), study_name_input(s, meant)),
               say_text("Work out by hand the indices of both operands, for one trip of the "
                        "loop."));
        relate(s, node->site, say_text("this line combines them"));
        return true;
    }
    return false;
}

static bool rounds_to(const struct compared_run *run, const struct origin *origin,
                      enum ptx_type type)
{
    for (const struct node *node = NULL; (node = origin_next(origin, node));)
        if (node->kind == NODE_ROUNDING &&
            sim_site(run->evidence->context->sim, node->site).insn->type == type)
            return true;
    return false;
}

/* A conversion that the reference does without, and that is large enough to explain the error. */
static bool tell_rounding(const struct element_study *s)
{
    const long double most_growth = 64;
    long double wanted = study_number(s, study_expected(s, s->index));
    long double error = fabsl(study_number(s, study_got(s, s->index)) - wanted);
    unsigned tried = 0;
    for (const struct node *node = NULL;
         (node = origin_next(&s->own, node)) && tried < STUDY_MOST_TRIES;) {
        if (node->kind != NODE_ROUNDING)
            continue;
        tried++;
        const struct ptx_insn *insn = sim_site(s->sim, node->site).insn;
        enum ptx_type type = insn->type;
        if (type == insn->source_type) /* floorf, or a clamp within expf: no digits are lost */
            continue;
        long double loss = fmaxl(fabsl(node->constant - node->value), fabsl(node->value) * 0x1p-24);
        if (error > most_growth * loss || rounds_to(&s->runs->reference, &s->needed, type))
            continue;
        retell(s, CAUSE_LOST_PRECISION,
               node->constant == node->value
                   ? say(s->arena, "a value is rounded to a float on its way to %s", s->name)
                   : say(s->arena, "%1$s is rounded to %2$s on its way to %3$s",
                         number_text(s->arena, NUMBER_FLOAT, node->constant),
                         number_text(s->arena, NUMBER_FLOAT, node->value), s->name),
               say_text(
                   "Keep that value in a type that holds all its digits: check the casts here, and "
                   "how the variables on this line are declared."));
        blame_node(s, node);
        return true;
    }
    return false;
}

static void tell_wrong_arithmetic(const struct element_study *s)
{
    const struct node *first = origin_next(&s->own, NULL);
    bool on_one_line = true;
    if (!first)
        return;
    for (const struct node *node = first; node; node = origin_next(&s->own, node)) {
        if (node->kind == NODE_JOIN) /* it holds inputs that may have only been carried along */
            return;
        on_one_line &= site_line(s->sim, node->site) == site_line(s->sim, first->site);
    }
    retell(s, CAUSE_WRONG_OPERATION,
           say(s->arena, "%s is made from the right inputs, but in the wrong way", s->name),
           say_text("Redo the arithmetic by hand: check each operator, each constant and starting "
                    "value, and each type."));
    add_detail(s, say(s->arena, "It is made from %s.", study_list_inputs(s, &s->own, NULL)));
    if (on_one_line)
        relate(s, first->site, say_text("this line does all the arithmetic on them"));
}

static void tell_difference(struct element_study *s)
{
    struct finding *finding = s->finding;
    finding->line = finding->column = 0;
    finding->detail = NULL;
    finding->advice = say_text("Work that element out by hand, and follow the thread that "
                               "computes it.");
    if (s->store)
        relate(s, s->store->site, say(s->arena, "this line last wrote %s", s->name));
    else if (!s->own.result && !s->runs->own.evidence->log->incomplete)
        add_detail(s, say(s->arena, "No thread writes %s.", s->name));
    if (tell_not_finite(s) || s->own.graph->early_count != s->needed.graph->early_count ||
        !study_is_comparable(s))
        return;
    if (!origins_have_same_inputs(&s->own, &s->needed)) {
        if (!tell_overwriting(s) && !tell_misplaced(s))
            tell_other_inputs(s);
    } else if (s->own.input_count && !tell_repeated_input(s) && !tell_mismatched_inputs(s) &&
               !tell_rounding(s)) {
        tell_wrong_arithmetic(s);
    }
}

/* This also sees an input that only chooses an address, as a histogram's does. */
static void tell_unread_input(const struct element_study *s)
{
    tag_t unread = study_first_unread(s);
    if (!unread)
        return;
    tell_unread(s, unread);
    s->finding->advice = say_text("Check that the threads cover the whole input between them, "
                                  "however many of them there are.");
}

/* A counter that the reference puts back to zero is one that the next launch relies on. */
static void tell_stale_scratch(const struct element_study *s)
{
    const struct compared_run *own = &s->runs->own, *reference = &s->runs->reference;
    for (size_t i = 0; i < own->plan->buffer_count && own->plan->launch_count > 1; i++) {
        const struct plan_buffer *buffer = &own->plan->buffers[i];
        if (buffer->is_result || buffer->fill.kind != FILL_ZEROS || buffer->count != 1 ||
            reference->plan->buffers[i].count != 1 || !own->regions[i] || !reference->regions[i])
            continue;
        const struct sim *sim = reference->evidence->context->sim;
        const void *zero = arena_alloc(s->arena, 1, buffer->type->bytes);
        const char *left = sim_buffer_data(s->sim, own->regions[i]);
        if (!memcmp(left, zero, buffer->type->bytes) ||
            memcmp(sim_buffer_data(sim, reference->regions[i]), zero, buffer->type->bytes) != 0 ||
            !access_log_last_store_to(reference->evidence->log,
                                      sim_region(sim, reference->regions[i]), 0))
            continue;
        add_detail(s, say(s->arena, "`%1$s` starts at 0 and ends at %2$s, but should end at 0.",
                          s->runs->names[i], output_spell_element(s->arena, buffer->type, left)));
        s->finding->advice = say(
            s->arena, "Nothing clears `%s` between launches, so have each launch leave it at 0.",
            s->runs->names[i]);
    }
}

static void study_element(struct element_study *s)
{
    struct finding *finding = s->finding;
    const char *got = study_got(s, s->index), *wanted = study_expected(s, s->index);
    s->name = study_name_cell(s, s->index);
    s->own = study_trace(s, &s->runs->own, s->index);
    s->needed = study_trace(s, &s->runs->reference, s->index);
    s->store = study_last_store(s, &s->runs->own, s->index);
    const char *plain = finding->message;
    tell_difference(s);
    if (finding->message == plain)
        tell_unread_input(s);
    const char *cause = finding->detail;
    finding->detail = NULL;
    if (finding->message != plain)
        add_detail(s, say(s->arena, "%1$s is %2$s, but should be %3$s.", s->name,
                          number_text(s->arena, s->field->number, study_number(s, got)),
                          number_text(s->arena, s->field->number, study_number(s, wanted))));
    if (cause)
        add_detail(s, cause);
    if (s->count > 1)
        add_detail(s, say_count(s->arena, finding->map.wrong,
                                "%1$" PRIu64 " element of %2$" PRIu64 " is wrong.",
                                "%1$" PRIu64 " elements of %2$" PRIu64 " are wrong.",
                                finding->map.wrong, s->count));
}

void difference_explain(const struct comparison_of_runs *runs, struct finding *finding)
{
    struct analysis_context *context = runs->own.evidence->context;
    const struct plan *plan = runs->own.plan;
    struct element_study s = {runs, context, context->arena, context->sim, .finding = finding};
    while (s.buffer < plan->buffer_count && runs->own.regions[s.buffer] != finding->region)
        s.buffer++;
    if (s.buffer == plan->buffer_count || !runs->expected[s.buffer])
        return;
    s.result = &plan->buffers[s.buffer];
    s.count = plan_judged_count(plan, s.buffer, runs->expected);
    s.index = (uint64_t)finding->index;
    if (!s.result->in_any_order) {
        finding->map = result_map(context, finding->region, s.result, runs->expected[s.buffer],
                                  s.count, s.index);
        s.field = type_differing_field(s.result->type, study_got(&s, s.index),
                                       study_expected(&s, s.index), s.result->tolerance);
    }
    if (s.field && finding->code == FINDING_WRONG_RESULT) {
        study_element(&s);
    } else if (finding->code == FINDING_WRONG_RESULT) {
        finding->related_line = finding->line;
        finding->related = finding->line ? say_text("this line wrote such a value") : NULL;
        finding->line = finding->column = 0;
    }
    tell_stale_scratch(&s);
    finding->figure = study_show_inputs(&s);
    origin_free(&s.own);
    origin_free(&s.needed);
}

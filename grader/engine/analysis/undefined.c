#include "engine/analysis/undefined.h"

#include <stdlib.h>

#include "engine/analysis/dependence.h"
#include "engine/analysis/shuffle.h"

static const struct node *find_origin(const struct graph *graph, tag_t tag)
{
    const struct node *node = graph_node(graph, tag);
    while (node_operand_count(node))
        node = graph_node(graph, node->a & TAG_UNDEFINED ? node->a : node->b);
    return node;
}

/* What comes of an undefined value, which is what makes it a mistake. */
struct fate {
    enum {
        FATE_BRANCH,
        FATE_INDEX,
        FATE_PRINTED,
        FATE_OUTPUT
    } kind;
    unsigned line;       /* of the branch or the access */
    const char *element; /* of the output */
};

static const char *tell_fate(struct arena *arena, const struct fate *fate)
{
    if (fate->kind == FATE_BRANCH)
        return say(arena, "That value then decides a branch on line %u.", fate->line);
    if (fate->kind == FATE_INDEX)
        return say(arena, "That value is used as an index on line %u.", fate->line);
    if (fate->kind == FATE_PRINTED)
        return say(arena, "That value is then printed on line %u.", fate->line);
    return say(arena, "That value then ends up in %s.", fate->element);
}

static const char *tell_local_fate(struct arena *arena, const struct fate *fate)
{
    if (fate->kind == FATE_BRANCH)
        return say(arena, "This value then decides a branch on line %u.", fate->line);
    if (fate->kind == FATE_INDEX)
        return say(arena, "This value is used as an index on line %u.", fate->line);
    if (fate->kind == FATE_PRINTED)
        return tell_fate(arena, fate);
    return say(arena, "This value then ends up in %s.", fate->element);
}

static const char *tell_lane_fate(struct arena *arena, const struct fate *fate)
{
    if (fate->kind == FATE_BRANCH)
        return say(
            arena,
            "What arrives from such a lane is undefined, and it decides a branch on line %u.",
            fate->line);
    if (fate->kind == FATE_INDEX)
        return say(
            arena,
            "What arrives from such a lane is undefined, and it is used as an index on line %u.",
            fate->line);
    if (fate->kind == FATE_PRINTED)
        return say(arena,
                   "What arrives from such a lane is undefined, and it is printed on line %u.",
                   fate->line);
    return say(arena, "What arrives from such a lane is undefined, and it ends up in %s.",
               fate->element);
}

static struct finding *report_call(struct analysis_context *context, const struct node *node,
                                   uint32_t call)
{
    struct finding *finding = context_report(
        context, FINDING_UNINITIALIZED, SEVERITY_ERROR, call,
        say(context->arena, "the function that %s calls here returns without a value",
            name_node_thread(context, node)));
    finding->cause = CAUSE_UNSET_BY_CALL;
    involve_node(context, finding, THREAD_READS, node);
    finding->detail = say_text("What the call gives is then undefined.");
    finding->advice = say_text("Make every path through that function end in `return`, with "
                               "something that has been given a value.");
    return finding;
}

static struct finding *report_register(struct analysis_context *context, const struct node *node)
{
    uint32_t call = site_unset_by_call(context->sim, node->site, node->a);
    if (call != PTX_NONE)
        return report_call(context, node, call);
    const char **names = sim_site(context->sim, node->site).function->register_names;
    const char *name = names ? names[node->a] : NULL, *thread = name_node_thread(context, node);
    struct finding *finding = context_report(
        context, FINDING_UNINITIALIZED, SEVERITY_ERROR, node->site,
        name ? say(context->arena, "%1$s uses `%2$s` before giving it a value", thread, name)
             : say(context->arena, "%s uses a variable before giving it a value", thread));
    finding->cause = CAUSE_UNSET_VARIABLE;
    finding->variable = name;
    involve_node(context, finding, THREAD_READS, node);
    finding->detail =
        say_text("A local variable does not start at zero: it holds whatever was there before.");
    finding->advice = say_text("Give it a starting value where you declare it, so that it has one "
                               "on every path through the code.");
    if (name && node->round)
        finding->advice = say(
            context->arena,
            "Give `%s` a starting value where you declare it. If it is meant to bring a value from "
            "another thread, declare it `__shared__`: as it is, each thread has its own.",
            name);
    return finding;
}

static void advise_on_shared(struct analysis_context *context, struct finding *finding)
{
    const struct finding *left =
        finding_find(&context->findings, FINDING_BARRIER, SEVERITY_WARNING);
    finding->cause = CAUSE_UNSET_SHARED;
    finding->detail =
        say_text("Shared memory does not start at zero: it holds whatever was there before.");
    finding->advice =
        say_text("Make sure that every slot that gets read has been written, even by a thread that "
                 "has no element of its own; or do not read those slots.");
    if (!left)
        return;
    finding->related_line = left->line;
    finding->related = left->message;
    finding->advice = say_text("A thread that returns early leaves its slot unwritten. Let it "
                               "write the slot all the same, or do not read that slot.");
}

static struct finding *report_memory(struct analysis_context *context, const struct node *node)
{
    const struct region *region = sim_region(context->sim, node->a);
    const struct ptx_insn *insn = sim_site(context->sim, node->site).insn;
    unsigned bytes = ptx_type_bytes(insn->type);
    struct finding *finding = context_report(
        context, FINDING_UNINITIALIZED, SEVERITY_ERROR, node->site,
        say(context->arena, "%1$s reads %2$s, which nothing has written",
            name_node_thread(context, node), name_element(context, region, node->b, bytes)));
    involve_node(context, finding, insn->op == PTX_ATOM ? THREAD_UPDATES : THREAD_READS, node);
    involve_element(context, finding, region, node->b, bytes);
    if (region->space == PTX_SHARED) {
        advise_on_shared(context, finding);
        if (insn->op == PTX_ATOM)
            finding->advice = say_text(
                "An atomic builds on what is there. First have the block store a starting value "
                "in every element, and wait at a barrier.");
    } else if (region->space == PTX_LOCAL) {
        finding->cause = CAUSE_UNSET_LOCAL;
        finding->detail = say_text("Local variables do not start at zero.");
        finding->advice =
            say_text("Give every element a starting value, on every path through the code.");
    } else {
        finding->cause = CAUSE_UNSET_GLOBAL;
        finding->detail =
            say(context->arena,
                "%s is not zeroed before the launch, and `+=` or an atomic reads what was there.",
                quote_region(context, region));
        finding->advice = say_text("Store into it with a plain `=` before anything reads it, or "
                                   "have it filled before the launch.");
        if (context->pass && graph_pass(sim_graph(context->sim), node)) {
            finding->detail = say_text("No earlier launch has written that element either.");
            finding->advice =
                say_text("If an earlier launch is meant to fill it, check the condition around "
                         "that launch's store, and its index. Otherwise store into it with a plain "
                         "`=` before anything reads it.");
        }
    }
    return finding;
}

static void report(struct analysis_context *context, tag_t tag, const struct fate *fate)
{
    struct arena *arena = context->arena;
    const struct node *node = find_origin(sim_graph(context->sim), tag);
    if (node->kind == NODE_ABSENT_LANE) {
        finding_add_detail(arena, shuffle_report_absent_lane(context, node),
                           tell_lane_fate(arena, fate));
        return;
    }
    struct finding *finding = node->kind == NODE_UNSET_REGISTER ? report_register(context, node)
                                                                : report_memory(context, node);
    finding_add_detail(arena, finding,
                       finding->cause == CAUSE_UNSET_LOCAL ? tell_local_fate(arena, fate)
                                                           : tell_fate(arena, fate));
}

void undefined_report_steering(struct analysis_context *context, const struct sim_stop *stop)
{
    struct fate fate = {.kind = stop->kind == STOP_UNDEFINED_BRANCH    ? FATE_BRANCH
                                : stop->kind == STOP_UNDEFINED_PRINTED ? FATE_PRINTED
                                                                       : FATE_INDEX,
                        .line = site_line(context->sim, stop->at.site)};
    report(context, stop->tag, &fate);
}

void undefined_report_output(struct analysis_context *context, uint32_t buffer, uint64_t offset)
{
    const char *element =
        name_element(context, sim_region(context->sim, buffer), (int64_t)offset, 1);
    report(context, sim_buffer_tag(context->sim, buffer, offset, 1),
           &(struct fate){.kind = FATE_OUTPUT, .element = element});
}

/* The kernel's last line, which is where a missing store would have gone. */
static unsigned last_line(const struct analysis_context *context)
{
    const struct ptx_function *kernel = sim_running_function(context->sim);
    return kernel->insns[kernel->insn_count - 1].line;
}

/* The elements of an output that lack some field. */
struct gaps {
    uint32_t *elements;
    size_t count;
    const char *first_field; /* of the first of them, if it has others that are written */
    bool any_written;
};

static const char others_are_written[] = SAY_LATER(
    "Other elements are written, so look at the store's index, the condition around it and "
    "any `return` before it: does it work in every block?");

/* A store is there, but it leaves these elements out. */
static void advise_on_store(struct analysis_context *context, const struct gaps *gaps,
                            struct finding *finding)
{
    if (!sim_site(context->sim, finding->site).record->runs) {
        unsigned line = site_line(context->sim, site_kept_away_by(context->sim, finding->site));
        finding->related_line = line ? line : finding->line;
        finding->related = line && line != finding->line
                               ? say_text("no thread gets from here to that store")
                               : say_text("no thread meets the condition for this store");
    }
    if (gaps->first_field)
        finding->advice =
            say_text("Other parts of that element are written. Give every part a value.");
    else if (gaps->any_written)
        finding->advice = say_text(others_are_written);
    else
        finding->advice = say_text("Check that some thread meets the condition around this store, "
                                   "and that it does not return before it gets here.");
}

/* With no store, the blame goes to a line that looks as if it were meant for one. */
static void advise_on_no_store(struct analysis_context *context, const struct dependences *all,
                               const struct region *region, struct finding *finding)
{
    uint32_t moved = dependences_find_repointing(all, region);
    uint32_t read = dependences_find_access(all, region, false);
    const char *name = name_region(region);
    finding->site = moved != PTX_NONE ? moved : read;
    finding->line =
        finding->site == PTX_NONE ? last_line(context) : site_line(context->sim, finding->site);
    if (moved == PTX_NONE && read != PTX_NONE)
        finding->advice = say(context->arena,
                              "This line only reads `%1$s`. To store, put the element on the left, "
                              "as in `%1$s[...] = ...`.",
                              name);
    else
        finding->advice = say(context->arena,
                              "Store into an element, as in `%1$s[...] = ...` (assigning to `%1$s` "
                              "itself only moves the pointer).",
                              name);
}

static void report_unwritten(struct analysis_context *context, const struct region *region,
                             const struct gaps *gaps)
{
    const char *name = name_region(region);
    unsigned size = buffer_element(region)->bytes;
    struct dependences *all = dependences_new(context);
    uint32_t store = dependences_find_access(all, region, true);
    struct finding *finding = context_report(
        context, FINDING_NO_OUTPUT, SEVERITY_ERROR, store,
        say(context->arena, "the kernel ends without writing %s",
            gaps->first_field ? arena_printf(context->arena, "%s[%u]%s", name, gaps->elements[0],
                                             gaps->first_field)
                              : name_cells(context, region, gaps->elements, gaps->count)));
    finding->cause = gaps->any_written ? CAUSE_PARTLY_WRITTEN : CAUSE_NOTHING_WRITTEN;
    involve_element(context, finding, region, (int64_t)gaps->elements[0] * size, size);
    if (store != PTX_NONE) {
        advise_on_store(context, gaps, finding);
    } else if (gaps->any_written) { /* through a pointer that was kept in memory */
        finding->line = last_line(context);
        finding->advice = say_text(others_are_written);
    } else {
        advise_on_no_store(context, all, region, finding);
    }
    dependences_free(all);
}

/* Reports an undefined value in one element, or else notes what it lacks. Only its fields count,
 * not the padding between them. False if it has reported. */
static bool check_element(struct analysis_context *context, uint32_t buffer, uint32_t index,
                          struct gaps *gaps)
{
    const struct region *region = sim_region(context->sim, buffer);
    const struct value_type *type = buffer_element(region);
    const char *unwritten = NULL;
    bool written = false;
    for (size_t i = 0; i < type->field_count; i++) {
        const struct type_field *field = &type->fields[i];
        tag_t tag =
            sim_buffer_tag(context->sim, buffer, (uint64_t)index * type->bytes + field->offset,
                           number_bytes(field->number));
        if (tag == TAG_UNWRITTEN) {
            unwritten = unwritten ? unwritten : field->path;
        } else if (tag & TAG_UNDEFINED) {
            const char *element = arena_printf(
                context->arena, "%s%s",
                element_name(context->arena, name_region(region), region->inner, index),
                field->path);
            report(context, tag, &(struct fate){.kind = FATE_OUTPUT, .element = element});
            return false;
        } else {
            written = true;
        }
    }
    if (unwritten && written && !gaps->count)
        gaps->first_field = unwritten;
    if (unwritten)
        gaps->elements[gaps->count++] = index;
    gaps->any_written |= written;
    return true;
}

void undefined_check_output(struct analysis_context *context, uint32_t buffer,
                            enum coverage coverage, uint64_t count)
{
    const struct region *region = sim_region(context->sim, buffer);
    struct gaps gaps = {.elements = memory_zeroed(count, sizeof *gaps.elements)};
    bool defined = true;
    for (uint32_t i = 0; i < count && defined; i++)
        defined = check_element(context, buffer, i, &gaps);
    if (defined && gaps.count &&
        (coverage == COVER_ALL || (coverage == COVER_SOME && !gaps.any_written)))
        report_unwritten(context, region, &gaps);
    free(gaps.elements);
}

bool undefined_warn_of_idle_store(struct analysis_context *context, uint32_t buffer)
{
    const struct region *region = sim_region(context->sim, buffer);
    struct dependences *all = dependences_new(context);
    uint32_t store = dependences_find_access(all, region, true);
    dependences_free(all);
    if (store == PTX_NONE || sim_site(context->sim, store).record->runs || region->read_only)
        return false;
    struct finding *finding = context_report(
        context, FINDING_NO_OUTPUT, SEVERITY_WARNING, store,
        say(context->arena, "the kernel ends without writing %s", quote_region(context, region)));
    finding->cause = CAUSE_NOTHING_WRITTEN;
    finding->variable = region->name ? arena_strdup(context->arena, region->name) : NULL;
    finding->detail = say_text("With these arguments, the launch changes nothing.");
    advise_on_store(context, &(struct gaps){0}, finding);
    return true;
}

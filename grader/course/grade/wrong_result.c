#include "course/grade/wrong_result.h"

#include <string.h>

#include "course/part.h"
#include "engine/analysis/difference.h"
#include "engine/run/repair.h"
#include "engine/run/simulate.h"

enum {
    MOST_CASE_WORK = 20000000 /* a case that takes more is neither followed nor tried */
};

struct explaining {
    struct arena *arena; /* its own */
    const struct simulator_check *check;
    const struct part_verdict *verdict;
    struct finding *finding;
    struct plan own_plan, reference_plan; /* of the failed case */
    struct comparison_of_runs runs;
    bool is_compared, has_candidates;
    bool *is_supplied; /* by line */
    size_t line_count;
};

/* False if it cannot be planned, or is too large. */
static bool prepare_case(const struct explaining *e, const struct test_case *test,
                         struct repair_case *out, struct plan *reference)
{
    const struct simulator_check *check = e->check;
    struct case_plan own;
    struct error err;
    if (verdict_plan_case(e->arena, e->verdict, test, check->request->seed, &own, reference,
                          &err) != STATUS_OK)
        return false;
    *reference = simulate_fixed_inputs(e->arena, check->reference, reference);
    struct simulation job = {.runnable = check->reference,
                             .build = BUILD_OPTIMIZED,
                             .plan = reference,
                             .allowance = MOST_CASE_WORK,
                             .keep_results = true};
    struct outcome outcome = simulate(e->arena, &job);
    *out = (struct repair_case){simulate_fixed_inputs(e->arena, check->student, &own.plan),
                                outcome.results, outcome.spent};
    return !finding_first_error(&outcome.findings);
}

/* Runs a plan to its end whatever it leaves unwritten, and shows `look` the machine. */
static void run_and_look(struct explaining *e, const struct runnable *runnable, struct plan *plan,
                         size_t (*look)(const void *, const struct evidence *, const uint32_t *,
                                        bool))
{
    struct plan lenient = *plan;
    lenient.buffers = ARENA_ARRAY(e->arena, struct plan_buffer, plan->buffer_count);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        lenient.buffers[i] = plan->buffers[i];
        lenient.buffers[i].coverage = COVER_SCRATCH;
    }
    struct judge judge = {.self = &e, .judge = look};
    simulate(e->arena, &(struct simulation){runnable, BUILD_DEBUG, &lenient, &judge,
                                            .allowance = MOST_CASE_WORK, .keep_log = true});
}

static size_t look_at_reference(const void *self, const struct evidence *evidence,
                                const uint32_t *regions, bool as_written)
{
    struct explaining *e = *(struct explaining *const *)self;
    e->runs.reference = (struct compared_run){evidence, regions, &e->reference_plan};
    if (as_written && !e->is_compared)
        difference_explain(&e->runs, e->finding);
    e->is_compared = true;
    return 0;
}

/* The reference runs from here, so that both machines are there to compare. */
static size_t look_at_own(const void *self, const struct evidence *evidence,
                          const uint32_t *regions, bool as_written)
{
    struct explaining *e = *(struct explaining *const *)self;
    e->runs.own = (struct compared_run){evidence, regions, &e->own_plan};
    if (as_written && !e->is_compared)
        run_and_look(e, e->check->reference, &e->reference_plan, look_at_reference);
    return 0;
}

/* What the first launch that is given each buffer calls it; NULL if none is. */
static const char *const *first_names(const struct explaining *e)
{
    const struct plan *plan = &e->own_plan;
    const char **names = ARENA_ARRAY(e->arena, const char *, plan->buffer_count);
    for (size_t i = plan->launch_count; i-- > 0;) {
        const struct plan_launch *launch = &plan->launches[i];
        const struct runnable_kernel *kernel = runnable_kernel(e->check->student, launch->kernel);
        for (size_t k = 0; k < launch->use_count; k++) {
            const struct plan_use *use = &launch->uses[k];
            const char *symbol = plan->buffers[use->buffer].symbol;
            names[use->buffer] = symbol ? symbol : plan_use_name(use, &kernel->parameters);
        }
    }
    return names;
}

static void move_to_line(struct finding *finding, struct repair_place place)
{
    unsigned line = place.line;
    if (line != finding->line && finding->line &&
        (finding->code == FINDING_WRONG_RESULT || !finding->related)) {
        finding->related_line = finding->line;
        finding->related = finding->code == FINDING_NO_OUTPUT
                               ? say_text("this is the store")
                               : say_text("the mistake shows on this line");
    }
    if (line != finding->line)
        finding->column = place.column;
    if (line == finding->related_line) {
        finding->related_line = 0;
        finding->related = NULL;
    }
    finding->line = line;
}

/* One that the note is about. Failing that, a loop's bounds often only make up for the slip. */
static const struct repair_place *likeliest(struct repair_lines lines, unsigned related_line)
{
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].line == related_line)
            return &lines.items[i];
    for (size_t i = 0; i < lines.count; i++)
        if (!lines.items[i].heads_loop)
            return &lines.items[i];
    return lines.items;
}

/* Of several lines that each can be mended, one is singled out only if the runs point at it too. */
static void blame_lines(struct explaining *e, struct repair_lines lines)
{
    struct finding *finding = e->finding;
    const struct repair_place *place = lines.count == 1 ? lines.items : NULL;
    const char *list = NULL;
    e->has_candidates = lines.count > 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *number = arena_printf(e->arena, "%u", lines.items[i].line);
        list = text_listed(e->arena, list, number);
        if (lines.items[i].line == finding->line && finding->code == FINDING_WRONG_RESULT &&
            finding->cause != CAUSE_NOT_FINITE)
            place = &lines.items[i];
    }
    if (place) {
        move_to_line(finding, *place);
        finding->is_proven = true;
        finding->advice =
            say(e->arena,
                "A small change to line %u alone makes the results right. Work that line out by "
                "hand for this element.",
                place->line);
    } else if (list) {
        if (finding->code == FINDING_WRONG_RESULT && finding->cause != CAUSE_NOT_FINITE)
            move_to_line(finding, *likeliest(lines, finding->related_line));
        finding->advice = say(e->arena,
                              "A small change to any one of these lines makes the results right: "
                              "%s. Work them out by hand for this element.",
                              list);
    }
}

/* In every language at once, since a file may have been begun in any of them. */
static const char *all_skeletons(struct arena *arena, const struct lesson *lesson)
{
    const char *texts = "";
    for (const struct language *language = all_languages; language->code; language++) {
        struct bytes bytes;
        struct error err;
        if (lesson_skeleton(arena, lesson, language, &bytes, &err) == STATUS_OK)
            texts = arena_printf(
                arena, "%s%s", texts,
                source_from_bytes(arena, lesson->skeleton, bytes.data, bytes.size)->text);
    }
    return texts;
}

/* A line is the skeleton's if the lines on both sides of it are too. */
static void find_supplied_lines(struct explaining *e)
{
    const struct check_request *request = e->check->request;
    const char *skeletons = all_skeletons(e->arena, request->lesson);
    *ARENA_PUSH(e->arena, e->is_supplied, e->line_count) = false; /* there is no line 0 */
    const char *before = request->source->text;
    for (const char *line = before; *line; before = line, line = text_next_line(line)) {
        const char *end = text_next_line(text_next_line(line));
        *ARENA_PUSH(e->arena, e->is_supplied, e->line_count) =
            memmem(skeletons, strlen(skeletons), before, (size_t)(end - before)) != NULL;
    }
}

static bool is_supplied(const struct explaining *e, unsigned line)
{
    return line < e->line_count && e->is_supplied[line];
}

static void explain(struct explaining *e, const struct test_case *failed)
{
    struct case_list others = cases_small(e->arena, e->verdict->part);
    struct repair_case *cases = ARENA_ARRAY(e->arena, struct repair_case, others.count + 1);
    if (!prepare_case(e, failed, cases, &e->reference_plan))
        return;
    e->own_plan = cases->plan;
    e->runs.names = first_names(e);
    e->runs.expected = cases->expected;
    if (e->finding->code != FINDING_UNINITIALIZED)
        run_and_look(e, e->check->student, &e->own_plan, look_at_own);
    size_t count = 1;
    for (size_t i = 0; i < others.count; i++)
        if (!text_equal(others.items[i].label, failed->label))
            count += prepare_case(e, &others.items[i], &cases[count], &(struct plan){0});
    struct repair_request request = {
        e->check->student, e->check->reference->ptx[BUILD_DEBUG], cases, count, e->is_supplied,
        e->line_count};
    if (is_supplied(e, e->finding->line) && e->finding->code == FINDING_WRONG_RESULT)
        move_to_line(e->finding, (struct repair_place){0});
    blame_lines(e, repair_find_lines(e->arena, &request));
    if (!e->finding->line && !e->has_candidates)
        finding_add_detail(
            e->arena, e->finding,
            say_text(
                "No line can be named, as none of the small changes that were tried mends it."));
}

void wrong_result_explain(const struct simulator_check *check, struct part_verdict *verdict,
                          const struct test_case *failed)
{
    const struct finding *error = finding_first_error(&verdict->findings);
    if (!error)
        return;
    struct finding told = *error;
    struct explaining e = {
        .arena = arena_new(), .check = check, .verdict = verdict, .finding = &told};
    find_supplied_lines(&e);
    if (told.cause == CAUSE_WRONG_ELEMENT || told.cause == CAUSE_PARTLY_WRITTEN ||
        (told.cause == CAUSE_NOTHING_WRITTEN && told.site != PTX_NONE) ||
        (told.cause == CAUSE_UNSET_GLOBAL && told.threads[0].moment.launch))
        explain(&e, failed);
    else if (is_supplied(&e, told.line))
        finding_add_detail(
            e.arena, &told,
            say_text("This line is as the skeleton has it, so look first at your own code: which "
                     "threads does it bring here, and with what values?"));
    verdict->findings.items[error - verdict->findings.items] =
        *finding_copy(check->arena, &(struct finding_list){0}, &told);
    arena_free(e.arena);
}

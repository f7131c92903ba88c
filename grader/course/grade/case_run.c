#include "course/grade/case_run.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "course/grade/steps.h"

/* Enough for a second block of the largest size. */
enum {
    FIRST_WAVE_ELEMENTS = 1100
};
/* Following every combine of a serial kernel beyond this would take most of a gigabyte. */
enum {
    MOST_SERIAL_ELEMENTS = 1 << 15
};

/* Allowances of work. Each run starts with a few times what a right kernel needs. Those that need
 * more then take turns at a reserve, which bounds the whole check. */
enum {
    WORK_PER_RUN = 2000000,
    WORK_PER_ELEMENT = 200,
    TIMES_THE_REFERENCE = 4,
    RESERVE_PER_CHECK = 2000000000,
    MOST_PER_RUN = 400000000 /* which bounds the memory */
};

struct task {
    struct case_run *run;
    enum build_kind build;
};

struct wave {
    struct case_runs *runs;
    struct task *tasks;
    size_t count;
    bool too_many_steps;
    uint64_t reserve;
    atomic_size_t first_hang; /* hangs are slow to judge, so the tasks after one are dropped */
};

static size_t judge_case(const void *self, const struct evidence *evidence, const uint32_t *regions,
                         bool as_written)
{
    const struct case_plan *planned = self;
    const struct part_kind *kind = planned->part->kind;
    size_t named = kind->judge ? kind->judge(planned, evidence, regions, as_written) : 0;
    if (as_written && !finding_first_error(&evidence->context->findings) &&
        planned->has_step_budget && lineage_steps(evidence->lineage) > planned->step_budget)
        steps_report(evidence->context, evidence->lineage, planned->step_budget,
                     planned->thread_share);
    return named;
}

struct judge case_judge(const struct case_plan *planned, const void *const *expected)
{
    return (struct judge){expected, planned, judge_case, planned->part->kind->advise};
}

uint64_t case_allowance(const struct case_plan *planned, const struct outcome *reference)
{
    return WORK_PER_RUN + (planned->part->expects_reference ? TIMES_THE_REFERENCE * reference->spent
                                                            : WORK_PER_ELEMENT * planned->test.n);
}

/* With an allowance of 0, it gets the one that it starts with. */
static const struct outcome *run_case(const struct wave *wave, struct task task, uint64_t allowance)
{
    struct case_run *run = task.run;
    enum build_kind build = task.build;
    arena_free(run->arenas[build]); /* it may have begun before */
    struct arena *arena = run->arenas[build] = arena_new();
    const struct part *part = run->planned.part;
    struct simulation job = {.runnable = wave->runs->reference,
                             .build = BUILD_OPTIMIZED,
                             .plan = &run->reference_plan,
                             .keep_results = true};
    struct outcome reference =
        part->expects_reference ? simulate(arena, &job) : (struct outcome){0};
    run->reference_errors[build] = finding_first_error(&reference.findings);
    if (!allowance)
        allowance = case_allowance(&run->planned, &reference);

    /* The second build takes the opposite order, except where its examples will be shown. */
    struct judge judge = case_judge(&run->planned, reference.results);
    job = (struct simulation){.runnable = wave->runs->student,
                              .build = build,
                              .plan = &run->planned.plan,
                              .judge = &judge,
                              .allowance = allowance,
                              .backward = build == BUILD_OPTIMIZED && !run->is_cost_case,
                              .count_costs = run->is_cost_case,
                              .uses = build == BUILD_OPTIMIZED ? wave->runs->uses : NULL};
    run->outcomes[build] = simulate(arena, &job);
    return &run->outcomes[build];
}

static void run_task(void *context, size_t index)
{
    struct wave *wave = context;
    if (index > wave->first_hang)
        return;
    const struct outcome *outcome = run_case(wave, wave->tasks[index], 0);
    size_t first = wave->first_hang;
    while (finding_find(&outcome->findings, FINDING_HANG, SEVERITY_ERROR) && index < first &&
           !atomic_compare_exchange_weak(&wave->first_hang, &first, index))
        continue;
}

static struct outcome *outcome_of(struct task task)
{
    return &task.run->outcomes[task.build];
}

/* Notes what a task showed. False if that is a mistake other than too many steps. */
static bool note_result(struct wave *wave, struct task task)
{
    const struct finding *error = finding_first_error(&outcome_of(task)->findings);
    wave->too_many_steps |= error && error->code == FINDING_STEPS;
    return !error || error->code == FINDING_STEPS || outcome_ran_out(outcome_of(task));
}

static void draw_on_reserve(struct wave *wave, struct task task)
{
    if (wave->reserve <= outcome_of(task)->spent)
        return;
    const struct outcome *outcome =
        run_case(wave, task, wave->reserve < MOST_PER_RUN ? wave->reserve : MOST_PER_RUN);
    bool is_used_up = outcome_ran_out(outcome) || outcome->spent > wave->reserve;
    wave->reserve = is_used_up ? 0 : wave->reserve - outcome->spent;
}

static bool is_wrong_when_optimized(const struct case_run *run)
{
    return run->ran[BUILD_OPTIMIZED] && finding_find(&run->outcomes[BUILD_OPTIMIZED].findings,
                                                     FINDING_WRONG_RESULT, SEVERITY_ERROR);
}

/* False if a case showed an error other than too many steps. Once there is any mistake to report,
 * a run that ran out is not worth more time, unless rules hang on it or it would explain a wrong
 * result, as only the debug build can. */
static bool run_wave(struct wave *wave)
{
    wave->first_hang = SIZE_MAX;
    parallel_for(wave->count, wave->runs->threads, run_task, wave);
    size_t count = wave->first_hang < wave->count ? wave->first_hang + 1 : wave->count;
    bool right = true, judged = true, explained = false;
    for (size_t i = 0; i < count; i++) {
        wave->tasks[i].run->ran[wave->tasks[i].build] = true;
        bool is_right = note_result(wave, wave->tasks[i]);
        right &= is_right;
        explained |= !is_right && wave->tasks[i].build == BUILD_DEBUG;
    }
    for (size_t i = 0; i < count; i++) {
        struct task task = wave->tasks[i];
        bool is_wanted = right ? !wave->too_many_steps || task.run->is_cost_case
                               : !explained && is_wrong_when_optimized(task.run);
        if (outcome_ran_out(outcome_of(task)) && is_wanted) {
            draw_on_reserve(wave, task);
            bool is_right = note_result(wave, task);
            right &= is_right;
            explained |= !is_right && task.build == BUILD_DEBUG;
        }
        judged &= !outcome_ran_out(outcome_of(task));
    }
    wave->count = 0;
    return right && (judged || wave->too_many_steps);
}

static bool is_in_first_wave(const struct case_run *run)
{
    return run->planned.test.n <= FIRST_WAVE_ELEMENTS;
}

/* The optimized build still checks such a case's result. */
static bool is_too_costly(const struct wave *wave, const struct case_run *run, unsigned build)
{
    return wave->too_many_steps && build == BUILD_DEBUG && !run->is_cost_case &&
           run->planned.test.n > MOST_SERIAL_ELEMENTS;
}

void case_runs_run(struct case_runs *runs)
{
    struct case_run *first = runs->items, *end = first + runs->count;
    struct wave wave = {.runs = runs,
                        .reserve = RESERVE_PER_CHECK / runs->part_count,
                        .tasks =
                            memory_zeroed(SIMULATED_BUILDS * runs->count, sizeof(struct task))};
    for (struct case_run *run = first; run < end; run++)
        if (is_in_first_wave(run))
            wave.tasks[wave.count++] = (struct task){run, BUILD_DEBUG};
    if (run_wave(&wave)) {
        /* The largest case takes about as long as all the rest, so it starts first. */
        for (unsigned build = 0; build < SIMULATED_BUILDS; build++) {
            for (size_t i = 0; i < runs->count; i++) {
                struct case_run *run = i ? first + i - 1 : end - 1;
                if (!run->ran[build] && !is_too_costly(&wave, run, build))
                    wave.tasks[wave.count++] = (struct task){run, build};
            }
        }
        run_wave(&wave);
    }
    free(wave.tasks);
}

void case_runs_free(struct case_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        for (unsigned build = 0; build < SIMULATED_BUILDS; build++)
            arena_free(runs->items[i].arenas[build]);
}

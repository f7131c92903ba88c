#include "grade/trials.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/parallel.h"

/* Enough for a second block of the largest size. */
enum {
    FIRST_ROUND_ELEMENTS = 1100
};
/* Following every combine of a serial kernel beyond this would take most of a gigabyte. */
enum {
    MOST_SERIAL_ELEMENTS = 1 << 15
};

struct task {
    struct trial *trial;
    enum build_kind build;
};

struct round {
    struct trials *trials;
    struct task *tasks;
    size_t count;
    bool too_many_steps;
    atomic_size_t first_hang; /* hangs are slow to judge, so the tasks after one are dropped */
};

static void run_task(void *context, size_t index)
{
    struct round *round = context;
    if (index > round->first_hang)
        return;
    struct trial *trial = round->tasks[index].trial;
    enum build_kind build = round->tasks[index].build;
    struct arena *arena = trial->arenas[build] = arena_new();
    struct simulation job = {.kernel = trial->reference,
                             .build = BUILD_OPTIMIZED,
                             .plan = &trial->plan,
                             .seed = round->trials->seed,
                             .any_result = true,
                             .keep_outputs = true};
    struct outcome reference = trial->reference ? simulate(arena, &job) : (struct outcome){0};
    trial->reference_errors[build] = finding_first_error(&reference.findings);

    /* The second build takes the opposite order, except where its examples will be shown. */
    job = (struct simulation){.kernel = trial->kernel,
                              .build = build,
                              .plan = &trial->plan,
                              .seed = job.seed,
                              .backward = build == BUILD_OPTIMIZED && !trial->is_cost_case,
                              .expected = reference.outputs,
                              .count_costs = trial->is_cost_case,
                              .uses = build == BUILD_OPTIMIZED ? round->trials->uses : NULL};
    trial->outcomes[build] = simulate(arena, &job);
    size_t first = round->first_hang;
    while (finding_find(&trial->outcomes[build].findings, FINDING_HANG, SEVERITY_ERROR) &&
           index < first && !atomic_compare_exchange_weak(&round->first_hang, &first, index))
        continue;
}

/* False if a case showed an error other than too many steps. */
static bool run_round(struct round *round)
{
    round->first_hang = SIZE_MAX;
    parallel_for(round->count, round->trials->threads, run_task, round);
    bool right = true;
    for (size_t i = 0; i < round->count && i <= round->first_hang; i++) {
        struct task task = round->tasks[i];
        const struct finding *error =
            finding_first_error(&task.trial->outcomes[task.build].findings);
        task.trial->ran[task.build] = true;
        round->too_many_steps |= error && error->code == FINDING_STEPS;
        right &= !error || error->code == FINDING_STEPS;
    }
    round->count = 0;
    return right;
}

static bool is_in_first_round(const struct trial *trial)
{
    return trial->plan.test.n <= FIRST_ROUND_ELEMENTS;
}

/* The optimized build still checks such a case's result. */
static bool is_too_costly(const struct round *round, const struct trial *trial, unsigned build)
{
    return round->too_many_steps && build == BUILD_DEBUG && !trial->is_cost_case &&
           trial->plan.test.n > MOST_SERIAL_ELEMENTS;
}

/* A kernel with too many steps may be cut off on a large case, and is forgiven that. The runs that
 * were dropped after it still decide its correctness and its rules, so the cheap ones are made up.
 */
static void make_up_dropped(struct round *round)
{
    struct trial *first = round->trials->items, *end = first + round->trials->count;
    for (unsigned build = 0; build < SIMULATED_BUILDS; build++) {
        for (struct trial *trial = first; trial < end; trial++) {
            if (trial->ran[build] || !(is_in_first_round(trial) || trial->is_cost_case))
                continue;
            arena_free(trial->arenas[build]); /* it may have begun before it was dropped */
            trial->arenas[build] = NULL;
            round->tasks[round->count++] = (struct task){trial, build};
        }
    }
    run_round(round);
}

void trials_run(struct trials *trials)
{
    struct trial *first = trials->items, *end = first + trials->count;
    struct round round = {.trials = trials,
                          .tasks =
                              memory_zeroed(SIMULATED_BUILDS * trials->count, sizeof(struct task))};
    for (struct trial *trial = first; trial < end; trial++)
        if (is_in_first_round(trial))
            round.tasks[round.count++] = (struct task){trial, BUILD_DEBUG};
    if (run_round(&round)) {
        /* The largest case takes about as long as all the rest, so it starts first. */
        for (unsigned build = 0; build < SIMULATED_BUILDS; build++) {
            for (size_t i = 0; i < trials->count; i++) {
                struct trial *trial = i ? first + i - 1 : end - 1;
                if (!trial->ran[build] && !is_too_costly(&round, trial, build))
                    round.tasks[round.count++] = (struct task){trial, build};
            }
        }
        if (!run_round(&round) && round.too_many_steps)
            make_up_dropped(&round);
    }
    free(round.tasks);
}

void trials_free(struct trials *trials)
{
    for (size_t i = 0; i < trials->count; i++)
        for (unsigned build = 0; build < SIMULATED_BUILDS; build++)
            arena_free(trials->items[i].arenas[build]);
}

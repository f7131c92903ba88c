#include "engine/run/simulate.h"

#include <string.h>

#include "base/say.h"
#include "engine/run/plan_run.h"

enum {
    ALLOWANCE_FOR_WAITING = 4000000,
    RECORDING_ALLOWANCE = 30000000
};

/* Runs the set-up launches on a device of their own. Its results are the buffers that they wrote.
 */
static struct outcome set_up(struct arena *arena, const struct simulation *simulation)
{
    const struct plan *whole = simulation->plan;
    if (!whole->setup_count)
        return (struct outcome){.finished = true};
    struct plan plan = *whole;
    plan.launches = whole->setup;
    plan.launch_count = whole->setup_count;
    plan.buffers = ARENA_ARRAY(arena, struct plan_buffer, plan.buffer_count);
    for (size_t i = 0; i < plan.buffer_count; i++) {
        plan.buffers[i] = whole->buffers[i];
        plan.buffers[i].is_result = plan.buffers[i].is_prepared;
        plan.buffers[i].symbol = NULL; /* here it is an argument */
    }
    struct simulation job = {simulation->runnable->setup, BUILD_OPTIMIZED, &plan,
                             .keep_results = true, .keep_contents = true};
    struct outcome outcome = run_plan(arena, (struct run){.job = &job});
    for (size_t i = 0; i < plan.buffer_count; i++)
        if (!outcome.contents[i].written.end)
            outcome.results[i] = NULL;
    for (size_t i = 0; i < outcome.findings.count; i++)
        outcome.findings.items[i].message =
            say(arena, "in the set-up, %s", outcome.findings.items[i].message);
    return outcome;
}

struct plan simulate_fixed_inputs(struct arena *arena, const struct runnable *runnable,
                                  const struct plan *plan)
{
    const void **prepared =
        set_up(arena, &(struct simulation){.runnable = runnable, .plan = plan}).results;
    struct plan fixed = *plan;
    fixed.setup_count = 0;
    fixed.buffers = ARENA_ARRAY(arena, struct plan_buffer, plan->buffer_count);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        struct plan_buffer *buffer = &fixed.buffers[i];
        const void *values = prepared ? prepared[i] : NULL;
        *buffer = plan->buffers[i];
        if (!values && buffer_is_input(buffer)) {
            void *made = arena_alloc(arena, buffer->count, buffer->type->bytes);
            plan_fill(plan, i, made, buffer->count);
            values = made;
        }
        if (values)
            buffer->fill = (struct fill){.kind = FILL_VALUES, .values = values};
    }
    return fixed;
}

static struct outcome run_and_explain(struct arena *arena, struct run run)
{
    struct outcome outcome = run_plan(arena, run);
    run.explaining = finding_find(&outcome.findings, FINDING_WRONG_RESULT, SEVERITY_ERROR) != NULL;
    if (!run.explaining)
        return outcome;
    struct outcome explained = run_plan(arena, run);
    explained.spent += outcome.spent;
    return outcome_ran_out(&explained) ? outcome : explained;
}

static bool stopped_for(const struct outcome *outcome, enum finding_cause cause)
{
    const struct finding *error = finding_first_error(&outcome->findings);
    return error && error->cause == cause;
}

bool outcome_ran_out(const struct outcome *outcome)
{
    return stopped_for(outcome, CAUSE_TOO_MUCH_WORK);
}

/* GPUs start blocks in rising order, so a wait for an earlier one lasts only in our reversal. */
static bool waits_for_earlier_block(const struct simulation *job, const struct outcome *outcome)
{
    return job->backward && stopped_for(outcome, CAUSE_ENDLESS_WAIT);
}

/* A handover between blocks may be sound in one order only, so it is tried in both. */
static void try_backward(struct arena *arena, struct run run, struct outcome *outcome)
{
    struct simulation job = *run.job;
    job.backward = !job.backward;
    job.allowance = 2 * outcome->spent + ALLOWANCE_FOR_WAITING;
    run.job = &job;
    struct outcome other = run_plan(arena, run);
    outcome->spent += other.spent;
    if (finding_first_error(&other.findings) && !outcome_ran_out(&other) &&
        !waits_for_earlier_block(&job, &other))
        outcome->findings = other.findings;
}

static const struct finding *find_same_value_writes(const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->findings.count; i++)
        if (outcome->findings.items[i].cause == CAUSE_SAME_VALUE_WRITES)
            return &outcome->findings.items[i];
    return NULL;
}

/* Lets other blocks come between a block's atomic and its second look at that word. */
static void try_interleaved(struct arena *arena, struct run run, struct outcome *outcome)
{
    struct simulation job = *run.job;
    job.allowance = 2 * outcome->spent + ALLOWANCE_FOR_WAITING;
    run.job = &job;
    run.interleaved = true;
    struct outcome other = run_and_explain(arena, run);
    outcome->spent += other.spent;
    const struct finding *seen = finding_first_error(&other.findings);
    if (!seen && !find_same_value_writes(outcome))
        seen = find_same_value_writes(&other);
    if (seen && seen->code != FINDING_UNSUPPORTED && seen->code != FINDING_STEPS)
        reread_blame(arena, outcome->reread, seen, &outcome->findings);
}

static bool is_plan_buffer(const struct plan *plan, const struct ptx_variable *variable)
{
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (text_equal(plan->buffers[i].symbol, variable->symbol))
            return true;
    return false;
}

/* Finds the variable, if any, whose value from an earlier launch is all that causes the error. */
static bool try_renewing(struct arena *arena, struct run run, struct outcome *outcome)
{
    enum {
        MOST_TRIED = 4
    };
    const struct ptx_module *ptx = run.job->runnable->ptx[run.job->build];
    const struct sim_kernel *kernel =
        runnable_kernel(run.job->runnable, run.job->plan->launches->kernel)->builds[run.job->build];
    struct finding *errors = outcome->findings.items;
    run.unexplained = errors + (finding_first_error(&outcome->findings) - errors);
    for (uint32_t i = 0, tried = 0; i < ptx->variable_count && tried < MOST_TRIED; i++) {
        run.renewed = &ptx->variables[i];
        if (run.renewed->space != PTX_GLOBAL || !run.renewed->name ||
            !sim_kernel_reaches(kernel, i) || is_plan_buffer(run.job->plan, run.renewed))
            continue;
        tried++;
        run_plan(arena, run);
        if (run.unexplained->cause == CAUSE_KEPT_VALUE)
            return true;
    }
    return false;
}

static void try_twice(struct arena *arena, struct run run, struct outcome *outcome)
{
    run.twice = true;
    struct outcome other = run_and_explain(arena, run);
    outcome->spent += other.spent;
    if (!finding_first_error(&other.findings))
        return;
    outcome->findings = other.findings;
    if (try_renewing(arena, run, outcome))
        return;
    for (size_t i = 0; i < other.findings.count; i++)
        if (other.findings.items[i].severity == SEVERITY_ERROR)
            finding_add_detail(
                arena, &other.findings.items[i],
                say(arena, "This happens when the kernel is launched a second time: a "
                           "__device__ variable keeps its value from one launch to the next."));
}

struct outcome simulate(struct arena *arena, const struct simulation *simulation)
{
    struct outcome setup = set_up(arena, simulation);
    if (!setup.finished)
        return setup;
    struct run run = {.job = simulation, .prepared = setup.results};
    struct outcome outcome = run_and_explain(arena, run);
    if (waits_for_earlier_block(simulation, &outcome)) {
        struct simulation forward = *simulation;
        forward.backward = false;
        outcome = run_and_explain(arena, (struct run){.job = &forward, .prepared = setup.results});
    }
    if (simulation->build != BUILD_DEBUG)
        return outcome;
    const struct finding *error = finding_first_error(&outcome.findings);
    if (error && error->moment.launch && outcome.keeps_state && simulation->judge)
        try_renewing(arena, run, &outcome);
    if (outcome.fenced && !finding_first_error(&outcome.findings))
        try_backward(arena, run, &outcome);
    if (outcome.reread && !finding_first_error(&outcome.findings))
        try_interleaved(arena, run, &outcome);
    if (outcome.keeps_state && simulation->plan->must_repeat && simulation->judge &&
        !finding_first_error(&outcome.findings))
        try_twice(arena, run, &outcome);
    return outcome;
}

struct outcome simulate_watched(struct arena *arena, const struct simulation *simulation,
                                struct watched_run *watched)
{
    struct outcome setup = set_up(arena, simulation);
    if (!setup.finished)
        return setup;
    return run_plan(arena, (struct run){.job = simulation,
                                        .twice = watched->twice,
                                        .watched = watched,
                                        .zeroed = watched->zeroed,
                                        .prepared = setup.results});
}

struct recording simulate_and_record(struct arena *arena, const struct runnable *runnable,
                                     const struct plan *plan)
{
    struct recording recording = {.block = shape_block_threads(&plan->launches->shape)};
    struct simulation job = {
        .runnable = runnable, .plan = plan, .allowance = RECORDING_ALLOWANCE, .count_costs = true};
    struct run run = {
        .job = &job, .recording = &recording, .prepared = set_up(arena, &job).results};
    job.build = BUILD_DEBUG;
    recording.finished = run_plan(arena, run).finished;
    job.build = BUILD_OPTIMIZED;
    run_plan(arena, run);
    return recording;
}

static bool miscounts(const struct recording *recording)
{
    for (size_t i = 0; i < recording->element_count; i++)
        if (recording->nodes[i].uses != 1)
            return true;
    return false;
}

const struct recording *simulate_unlucky_order(struct arena *arena, const struct runnable *runnable,
                                               const struct plan *plan)
{
    static const struct recorded_order orders[] = {{.backward = false},
                                                   {.backward = true},
                                                   {.lanes_apart = true},
                                                   {.lanes_apart = true, .backward = true}};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        struct recording recording = {.order = orders[i],
                                      .block = shape_block_threads(&plan->launches->shape)};
        struct simulation job = {.runnable = runnable,
                                 .build = BUILD_DEBUG,
                                 .plan = plan,
                                 .backward = orders[i].backward,
                                 .lanes_apart = orders[i].lanes_apart};
        recording.finished =
            run_plan(arena, (struct run){.job = &job, .recording = &recording, .zeroed = true})
                .finished;
        if (recording.finished && recording.result >= 0 && miscounts(&recording))
            return memcpy(ARENA_NEW(arena, struct recording), &recording, sizeof recording);
    }
    return NULL;
}

#include "engine/run/plan_run.h"

#include <string.h>

#include "engine/analysis/declaration.h"
#include "engine/analysis/safety.h"
#include "engine/analysis/tree_record.h"
#include "engine/analysis/undefined.h"
#include "engine/gpu/probe.h"
#include "engine/run/placement.h"

/* The first takes some seconds, and a naive product of 256 x 256 matrices needs most of it. */
enum {
    USUAL_ALLOWANCE = 1200000000,
    ALLOWANCE_PER_THREAD = 64
};

static struct placement placement_of(const struct run *run)
{
    return (struct placement){run->sim, run->job->runnable, run->job->build, run->plan,
                              run->regions};
}

static const struct sim_launch *make_launch(struct run *run, const struct plan_launch *planned)
{
    struct placement placement = placement_of(run);
    struct sim_launch *launch = ARENA_NEW(run->context.arena, struct sim_launch);
    *launch = place_launch(run->context.arena, &placement, planned);
    launch->backward = run->job->backward;
    launch->lanes_apart = run->job->lanes_apart;
    launch->interleaved = run->interleaved;
    launch->zeroed_shared = run->zeroed;
    return launch;
}

static bool has_error(const struct run *run)
{
    return finding_first_error(&run->context.findings) != NULL;
}

static bool is_last_launch(const struct run *run)
{
    return run->context.pass + 1 == run->plan->launch_count;
}

/* Traces back from the outputs of the latest launch, and after the last from every result. */
static void trace_outputs(struct run *run, struct lineage *lineage)
{
    const struct plan *plan = run->plan;
    const struct plan_launch *launch = &plan->launches[run->context.pass];
    lineage_begin(lineage, &run->context);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        bool is_output = is_last_launch(run) && plan->buffers[i].is_result;
        for (size_t k = 0; k < launch->use_count; k++)
            is_output |= launch->uses[k].buffer == i && !launch->uses[k].read_only &&
                         !(is_last_launch(run) && plan->buffers[i].coverage == COVER_SCRATCH);
        if (is_output && run->regions[i])
            lineage_add_results(lineage, &run->context, run->regions[i]);
    }
    lineage_trace(lineage, &run->context);
}

static void finish_costs(struct run *run, struct cost_counter *counter)
{
    struct lineage lineage = {0};
    if (run->as_written && (is_last_launch(run) || !run->plan->costs_all_launches))
        trace_outputs(run, &lineage);
    else if (run->as_written) /* the last launch's lineage will take this one in */
        lineage_begin(&lineage, &run->context);
    struct costs costs = cost_counter_finish(counter, run->as_written ? &lineage : NULL);
    if (run->context.pass)
        costs_add_launch(run->context.arena, &run->outcome.costs, &costs);
    else
        run->outcome.costs = costs;
    run->outcome.has_costs = true;
    lineage_free(&lineage);
}

static const void **buffer_data(const struct run *run)
{
    const void **data = ARENA_ARRAY(run->context.arena, const void *, run->plan->buffer_count);
    for (size_t i = 0; i < run->plan->buffer_count; i++)
        data[i] = run->regions[i] ? sim_buffer_data(run->sim, run->regions[i]) : NULL;
    return data;
}

static void check_output(struct run *run, size_t index)
{
    const struct plan_buffer *buffer = &run->plan->buffers[index];
    if (has_error(run) || !run->regions[index] || buffer->coverage == COVER_SCRATCH)
        return;
    uint64_t count =
        buffer->has_length ? plan_judged_count(run->plan, index, buffer_data(run)) : buffer->count;
    bool lenient = buffer->coverage == COVER_ALL && !run->job->judge;
    undefined_check_output(&run->context, run->regions[index],
                           lenient ? COVER_SOME : buffer->coverage, count);
}

/* A result that depends on a length comes after that length. */
static void check_outputs(struct run *run, const struct plan_launch *launch)
{
    const struct plan *plan = run->plan;
    for (size_t i = 0; i < launch->use_count; i++)
        if (!launch->uses[i].read_only && !plan->buffers[launch->uses[i].buffer].is_result)
            check_output(run, launch->uses[i].buffer);
    for (int with_length = 0; with_length <= 1 && is_last_launch(run); with_length++)
        for (size_t i = 0; i < plan->buffer_count; i++)
            if (plan->buffers[i].is_result && plan->buffers[i].has_length == with_length)
                check_output(run, i);
}

static uint32_t renewed_region(const struct run *run)
{
    const struct ptx_module *ptx = run->job->runnable->ptx[run->job->build];
    return sim_variable_buffer(run->sim, (uint32_t)(run->renewed - ptx->variables),
                               run->renewed->element);
}

static void renew_variable(const struct run *run)
{
    uint32_t region = renewed_region(run);
    if (!region)
        return;
    sim_set_contents(run->sim, region, 0, run->renewed->bytes, SIM_ZEROED);
    if (run->renewed->initial)
        memcpy(sim_buffer_data(run->sim, region), run->renewed->initial, run->renewed->bytes);
}

/* False if the launch did not run to its end. */
static bool run_launch(struct run *run, const struct plan_launch *launch)
{
    struct analysis_context *context = &run->context;
    context->launch = make_launch(run, launch);
    if (run->renewed)
        renew_variable(run);
    struct listener listeners[MOST_EXTRA_LISTENERS];
    size_t count = 0;
    struct cost_counter *counter = NULL;
    if (run->job->count_costs && (context->pass == 0 || run->plan->costs_all_launches)) {
        counter = cost_counter_new(context, run->as_written, context->pass ? NULL : run->recording);
        listeners[count++] = cost_counter_listener(counter);
    }
    if (!run->log.incomplete)
        listeners[count++] = access_log_listener(&run->log);
    if (run->as_written)
        listeners[count++] = rereads_listener(&run->rereads);
    if (run->job->keep_contents)
        listeners[count++] = contents_listener(&run->watch);
    if (run->watched)
        listeners[count++] = run->watched->listener;
    if (!safety_run(context, run->sim, run->as_written, listeners, count))
        return false;
    if (counter)
        finish_costs(run, counter);
    if (run->as_written)
        check_outputs(run, launch);
    return true;
}

static uint64_t allowance_of(const struct simulation *job)
{
    uint64_t threads = 0;
    for (size_t i = 0; i < job->plan->launch_count; i++) {
        const struct launch_shape *shape = &job->plan->launches[i].shape;
        threads += shape_blocks(shape) * shape_block_threads(shape);
    }
    return job->allowance ? job->allowance : USUAL_ALLOWANCE + ALLOWANCE_PER_THREAD * threads;
}

/* An unset value may be read some launches before anything comes of it. */
static const struct plan_launch *launch_of(const struct run *run, const struct finding *finding)
{
    bool was_read = finding->code == FINDING_UNINITIALIZED && finding->thread_count;
    return &run->plan
                ->launches[was_read ? finding->threads[0].moment.launch % run->plan->launch_count
                                    : run->context.pass];
}

/* A recording goes on past an error, since a picture of what went wrong is what it is for. */
static bool run_launches(struct run *run)
{
    struct analysis_context *context = &run->context;
    const struct judge *judge = run->job->judge;
    sim_allow(run->sim, allowance_of(run->job));
    for (context->pass = 0;; context->pass++) {
        const struct plan_launch *launch = &run->plan->launches[context->pass];
        size_t known = context->findings.count;
        bool finished = run_launch(run, launch);
        for (size_t i = known; i < context->findings.count; i++) {
            struct finding *finding = &context->findings.items[i];
            declaration_explain(context, finding);
            if (judge && judge->advise)
                judge->advise(context, finding);
            const char *note = launch_of(run, finding)->note;
            if (note)
                finding_add_detail(context->arena, finding, note);
        }
        if (!finished || context->pass + 1 == run->plan->launch_count)
            return finished;
        if (has_error(run) && !run->recording && !run->watched)
            return false;
    }
}

static void judge_results(struct run *run, const struct lineage *lineage)
{
    const struct plan *plan = run->plan;
    const struct judge *judge = run->job->judge;
    struct evidence evidence = {&run->context, lineage, &run->log};
    for (int with_length = 0; with_length <= 1 && judge->expected; with_length++)
        for (size_t i = 0; i < plan->buffer_count && !has_error(run); i++)
            if (plan->buffers[i].is_result && plan->buffers[i].has_length == with_length &&
                run->regions[i])
                output_judge(&evidence, run->regions[i], &plan->buffers[i], judge->expected[i],
                             plan_judged_count(plan, i, judge->expected));
    if (judge->judge && !has_error(run))
        run->outcome.named_elements =
            judge->judge(judge->self, &evidence, run->regions, run->as_written);
}

static void record_tree(struct run *run, const struct lineage *lineage)
{
    tree_record(&run->context, lineage, run->recording);
    struct recorded_node *element = run->recording->nodes;
    const struct recorded_node *end = element + run->recording->element_count;
    for (size_t i = 0; i < run->plan->buffer_count; i++) {
        const struct plan_buffer *buffer = &run->plan->buffers[i];
        const struct value_type *type = buffer->type;
        if (!(buffer_is_input(buffer) || (run->prepared && run->prepared[i])) || !run->regions[i])
            continue;
        const char *data = sim_buffer_data(run->sim, run->regions[i]);
        for (uint64_t k = 0; k < buffer->count * type->field_count && element != end; k++) {
            const struct type_field *field = &type->fields[k % type->field_count];
            element++->value = (double)number_read(
                field->number, data + k / type->field_count * type->bytes + field->offset);
        }
    }
}

static void study_results(struct run *run)
{
    bool judged = run->outcome.finished && !has_error(run) && run->job->judge;
    bool recorded = run->recording && run->as_written;
    if (!judged && !recorded)
        return;
    struct lineage lineage;
    trace_outputs(run, &lineage);
    run->outcome.steps = lineage_steps(&lineage);
    run->outcome.chain = lineage.chain;
    if (judged)
        judge_results(run, &lineage);
    if (recorded)
        record_tree(run, &lineage);
    lineage_free(&lineage);
}

static void study_sites(struct run *run)
{
    const struct ptx_module *ptx = run->job->runnable->ptx[run->job->build];
    for (uint32_t i = 0; i < sim_site_count(run->sim); i++) {
        struct site site = sim_site(run->sim, i);
        if (!site.record->runs)
            continue;
        run->outcome.fenced |= site.insn->op == PTX_FENCE || site.insn->flags & PTX_RELEASE;
        if (run->job->uses)
            __atomic_fetch_or(
                &run->job->uses[site.function - ptx->functions][site.insn - site.function->insns],
                INSN_RAN | (site.record->took_data ? INSN_TOOK_DATA : 0), __ATOMIC_RELAXED);
    }
}

static void keep_results(struct run *run)
{
    struct arena *arena = run->context.arena;
    const struct plan *plan = run->plan;
    run->outcome.results = ARENA_ARRAY(arena, const void *, plan->buffer_count);
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].is_result && run->regions[i])
            run->outcome.results[i] = arena_copy(arena, sim_buffer_data(run->sim, run->regions[i]),
                                                 buffer_bytes(&plan->buffers[i]));
}

static void fill_outcome(struct run *run)
{
    struct arena *arena = run->context.arena;
    struct outcome *outcome = &run->outcome;
    study_results(run);
    study_sites(run);
    if (run->job->keep_results)
        keep_results(run);
    if (run->job->keep_contents)
        outcome->contents = contents_finish(arena, &run->watch);
    const struct buffer *printed = sim_printed(run->sim, &outcome->printed_cut);
    if (printed->size)
        outcome->printed = text_safe(arena, printed->data, printed->size);
    outcome->spent = sim_spent(run->sim);
    outcome->data_steered = sim_data_steered(run->sim);
    outcome->keeps_state = sim_keeps_state(run->sim);
    outcome->reread = run->rereads.first;
    outcome->findings = run->context.findings;
}

struct outcome run_plan(struct arena *arena, struct run run)
{
    run.plan = run.job->plan;
    run.explaining |= run.job->keep_log;
    run.as_written = run.job->build == BUILD_DEBUG;
    run.sim = sim_new(run.job->runnable->modules[run.job->build]);
    run.context = (struct analysis_context){.arena = arena, .sim = run.sim};
    run.log = (struct access_log){.context = &run.context, .incomplete = !run.explaining};
    run.rereads = (struct rereads){.context = &run.context};
    run.regions = ARENA_ARRAY(arena, uint32_t, run.plan->buffer_count);
    struct placement placement = placement_of(&run);
    for (size_t i = 0; i < run.plan->buffer_count; i++)
        place_buffer(&placement, i, run.prepared ? run.prepared[i] : NULL,
                     run.explaining || run.as_written || run.job->uses, run.zeroed);
    if (run.job->keep_contents)
        run.watch = contents_watch(arena, run.sim, run.plan, run.regions);
    if (run.watched) {
        run.watched->sim = run.sim;
        run.watched->regions = run.regions;
    }
    if (run.twice)
        run_launches(&run);
    run.outcome.finished = run_launches(&run);
    fill_outcome(&run);
    if (run.unexplained && !has_error(&run))
        declaration_blame_kept_value(&run.context, sim_region(run.sim, renewed_region(&run)),
                                     run.unexplained);
    access_log_free(&run.log);
    if (!run.watched)
        sim_free(run.sim);
    return run.outcome;
}

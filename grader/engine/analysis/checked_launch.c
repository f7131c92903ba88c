/* checked_launch.c: has a crew run the launch under the quick screen, and calls in the exact
 * analyses only where that finds something.
 *
 * A block that is objected to is rehearsed by itself under the exact analyses, and the next try no
 * longer objects to what they reported. If they report nothing, or blocks depend on one another,
 * the launch runs on one core. There the exact race check is at first given only the buffers that
 * are written, and everything only if the screen objects to shared memory. Either way the findings
 * and the results are those of running the blocks in order, so the number of cores changes nothing.
 */
#include "engine/analysis/checked_launch.h"

#include "base/parallel.h"
#include "engine/analysis/barrier.h"
#include "engine/analysis/declaration.h"
#include "engine/analysis/race.h"
#include "engine/analysis/safety.h"
#include "engine/analysis/screen.h"
#include "engine/analysis/shuffle.h"

enum {
    FEWEST_CREW_THREADS = 65 /* below this, setting a worker up takes longer than the exact check */
};

struct checking {
    struct sim *sim;
    struct sim_launch launch;
    struct analysis_context context;
    struct safety safety;
    struct screening *screening;
    struct listener footprint;
};

struct worker_checks {
    struct analysis_context context;
    size_t known_findings;
    struct screen *screen;
};

static void tell_footprint(void *self, const struct access_event *event)
{
    const struct listener *footprint = self;
    if (event->region->space != PTX_SHARED)
        footprint->on_access(footprint->self, event);
}

static struct listener footprint_listener(struct checking *checking)
{
    if (!checking->footprint.on_access)
        return (struct listener){0};
    return (struct listener){&checking->footprint, .on_access = tell_footprint,
                             .on_constant_access = tell_footprint};
}

static enum crew_verdict review_worker(void *self)
{
    const struct worker_checks *checks = self;
    enum crew_verdict verdict = screen_verdict(checks->screen);
    bool has_found = checks->context.findings.count > checks->known_findings;
    return has_found && verdict == CREW_FINISHED ? CREW_OBJECTION : verdict;
}

static void dismiss_worker(void *self)
{
    struct worker_checks *checks = self;
    screen_free(checks->screen);
    arena_free(checks->context.arena);
}

static struct inspector hire_worker(void *self, const struct sim *worker)
{
    struct checking *checking = self;
    const struct finding_list *known = &checking->context.findings;
    struct arena *arena = arena_new();
    struct worker_checks *checks = ARENA_NEW(arena, struct worker_checks);
    *checks = (struct worker_checks){{.arena = arena, .sim = worker, .launch = &checking->launch},
                                     known->count,
                                     screen_new(checking->screening)};
    for (size_t i = 0; i < known->count; i++)
        finding_copy(arena, &checks->context.findings, &known->items[i]);
    struct barriers *barriers = barriers_new(&checks->context);
    barriers_follow(barriers, checking->safety.barriers);
    return (struct inspector){checks,
                              {screen_listener(checks->screen), barriers_listener(barriers),
                               shuffle_listener(&checks->context), footprint_listener(checking)},
                              checking->footprint.on_access ? 4 : 3,
                              review_worker,
                              dismiss_worker};
}

static enum screen_tolerance tolerance_of(const struct finding_list *known)
{
    enum screen_tolerance tolerance = TOLERATE_NOTHING;
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].cause == CAUSE_SAME_VALUE_WRITES)
            tolerance = TOLERATE_SAME_VALUE;
    return finding_find(known, FINDING_RACE, SEVERITY_ERROR) ? TOLERATE_RACES : tolerance;
}

/* Whether the exact analyses find something new in a block that they see to its end. */
static bool rehearse(struct checking *checking, uint32_t block)
{
    struct sim_launch alone = checking->launch;
    size_t known = checking->context.findings.count;
    alone.only_blocks = &block;
    alone.only_block_count = 1;
    enum stop_kind stop = sim_rehearse(checking->sim, &alone, checking->safety.listeners,
                                       checking->safety.listener_count);
    return stop == STOP_FINISHED && checking->context.findings.count > known;
}

/* Gives the launch's stop, or NULL if it has yet to run. A block that stops the launch runs last,
 * under the exact analyses, so that the device is left as it stopped. */
static const struct sim_stop *run_with_crew(struct checking *checking, unsigned cores)
{
    static const struct sim_stop abandoned = {.kind = STOP_ABANDONED};
    uint32_t blocks = context_grid_blocks(&checking->context);
    struct crew_job job = {&checking->launch, blocks, cores, .self = checking, hire_worker};
    for (;;) {
        screening_begin_try(checking->screening, tolerance_of(&checking->context.findings));
        struct crew_outcome outcome = sim_run_crew(checking->sim, &job);
        if (outcome.verdict == CREW_FINISHED)
            break;
        if (outcome.verdict == CREW_ABANDONED)
            return &abandoned;
        job.retries += outcome.verdict == CREW_RETRY;
        if (outcome.verdict == CREW_STOPPED)
            job.block_count = outcome.block;
        if (outcome.verdict == CREW_IN_ORDER || !job.block_count)
            return NULL;
        if (outcome.verdict == CREW_OBJECTION &&
            (blocks == 1 || !rehearse(checking, outcome.block)))
            return sim_last_stop(checking->sim)->kind == STOP_ABANDONED ? &abandoned : NULL;
    }
    if (job.block_count == blocks)
        return sim_last_stop(checking->sim);
    checking->launch.first_block = job.block_count;
    return sim_run(checking->sim, &checking->launch, checking->safety.listeners,
                   checking->safety.listener_count);
}

/* Ends a try, and gives its stop. One that was taken back leaves no findings. */
static const struct sim_stop *end_try(struct checking *checking, const struct sim_stop *stop)
{
    if (!stop)
        checking->context.race_gaps = 0;
    safety_end(&checking->safety, stop);
    if (!stop)
        checking->context.findings = (struct finding_list){0};
    return stop;
}

static const struct sim_stop *try_crew(struct checking *checking, unsigned cores)
{
    struct listener footprint = footprint_listener(checking);
    safety_begin(&checking->safety, &checking->context, true, &footprint, 1);
    return end_try(checking, run_with_crew(checking, cores ? cores : parallel_cores()));
}

enum buffer_use {
    BUFFER_UNTOUCHED,
    BUFFER_ONLY_READ, /* and the exact check has not heard of that */
    BUFFER_WRITTEN
};

/* Divides a launch's accesses between the screen and the exact race check. */
struct sorter {
    struct screen *screen;
    struct listener screened, exact;
    enum buffer_use *buffers; /* by storage */
    enum crew_verdict verdict;
};

static void sort_access(void *self, const struct access_event *event)
{
    struct sorter *sorter = self;
    bool is_exact = event->insn->flags & PTX_STRONG; /* it may be part of a handover */
    if (event->region->space == PTX_SHARED) {
        sorter->screened.on_access(sorter->screen, event);
    } else {
        enum buffer_use *use = &sorter->buffers[event->region->storage];
        if (event->kind != ACCESS_LOAD && *use == BUFFER_ONLY_READ && !sorter->verdict)
            sorter->verdict = CREW_RETRY;
        if (event->kind != ACCESS_LOAD)
            *use = BUFFER_WRITTEN;
        is_exact |= *use == BUFFER_WRITTEN;
        if (!is_exact)
            *use = BUFFER_ONLY_READ;
    }
    if (is_exact)
        sorter->exact.on_access(sorter->exact.self, event);
}

/* The screen knows one block at a time. */
static void refuse_switch(void *self, uint32_t slot, uint32_t block)
{
    (void)slot, (void)block;
    ((struct sorter *)self)->verdict = CREW_IN_ORDER;
}

static enum crew_verdict review_sorter(void *self)
{
    const struct sorter *sorter = self;
    return sorter->verdict ? sorter->verdict : screen_verdict(sorter->screen);
}

/* Where many buffers are written, those not seen yet are taken to be so too, and cost no try each.
 */
static void foresee_writes(enum buffer_use *buffers, size_t count)
{
    size_t written = 0;
    for (size_t i = 0; i < count; i++)
        written += buffers[i] == BUFFER_WRITTEN;
    for (size_t i = 0; i < count && written >= MANY_BUFFERS; i++)
        if (buffers[i] == BUFFER_UNTOUCHED)
            buffers[i] = BUFFER_WRITTEN;
}

static const struct sim_stop *try_sorting(struct checking *checking)
{
    struct safety *safety = &checking->safety;
    size_t count = sim_storage_limit(checking->sim);
    enum buffer_use *buffers = ARENA_ARRAY(checking->context.arena, enum buffer_use, count);
    const struct sim_stop *stop = NULL;
    for (enum crew_verdict verdict = CREW_RETRY; verdict == CREW_RETRY;) {
        foresee_writes(buffers, count);
        screening_begin_try(checking->screening, TOLERATE_NOTHING);
        struct sorter sorter = {.screen = screen_new(checking->screening), .buffers = buffers};
        sorter.screened = screen_listener(sorter.screen);
        struct listener own[] = {footprint_listener(checking),
                                 {&sorter, .on_access = sort_access, .on_copy_done = sort_access,
                                  .on_switch = refuse_switch},
                                 sorter.screened};
        own[2].on_access = own[2].on_copy_done = NULL;
        own[2].on_fence = NULL;
        safety_begin(safety, &checking->context, true, own, COUNT_OF(own));
        sorter.exact = races_listener(safety->races);
        for (size_t i = 0; i < safety->listener_count; i++)
            if (safety->listeners[i].self == safety->races)
                safety->listeners[i].on_access = safety->listeners[i].on_copy_done = NULL;
        stop = end_try(checking, sim_attempt(checking->sim, &checking->launch, safety->listeners,
                                             safety->listener_count, review_sorter, &sorter));
        verdict = review_sorter(&sorter);
        screen_free(sorter.screen);
    }
    return stop;
}

static const struct sim_stop *run_in_order(struct checking *checking, struct costs *costs)
{
    struct analysis_context *context = &checking->context;
    struct listener listeners[MOST_EXTRA_LISTENERS] = {footprint_listener(checking)};
    struct cost_counter *memory = NULL, *barriers = NULL;
    size_t count = 1;
    if (costs) {
        memory = cost_counter_new(context, false, NULL);
        barriers = cost_counter_new(context, true, NULL);
        listeners[count++] = cost_counter_listener(memory);
        listeners[count++] = cost_counter_listener(barriers);
    }
    if (safety_run(context, checking->sim, true, listeners, count) && costs) {
        struct lineage none;
        lineage_begin(&none, context);
        *costs = cost_counter_finish(barriers, &none);
        lineage_free(&none);
        struct costs of_memory = cost_counter_finish(memory, NULL);
        costs_merge(context->arena, costs, &of_memory);
    }
    return sim_last_stop(checking->sim);
}

/* A program's launch is never replayed, and a rehearsal's ticks are not those of a run in order. */
static void forget_ticks(struct finding *finding)
{
    finding->moment.tick = 0;
    for (size_t i = 0; i < finding->thread_count; i++)
        finding->threads[i].moment.tick = 0;
}

struct launch_report checked_launch(struct arena *arena, struct sim *sim,
                                    const struct launch_request *request)
{
    struct checking checking = {
        .sim = sim, .launch = request->launch, .footprint = request->footprint};
    checking.launch.frugal = true;
    checking.context =
        (struct analysis_context){.arena = arena, .sim = sim, .launch = &checking.launch};
    const struct launch_shape *shape = &request->launch.shape;
    struct launch_report report = {0};
    const struct sim_stop *stop = NULL;
    if (!request->count_costs && !request->launch.cooperative &&
        shape_blocks(shape) * shape_block_threads(shape) >= FEWEST_CREW_THREADS) {
        checking.screening = screening_new(sim);
        stop = try_crew(&checking, request->cores);
        if (!stop)
            stop = try_sorting(&checking);
        screening_free(checking.screening);
    }
    if (!stop)
        stop = run_in_order(&checking, request->count_costs ? &report.costs : NULL);
    report.stop = stop->kind;
    report.findings = checking.context.findings;
    report.race_gaps = checking.context.race_gaps;
    for (size_t i = 0; i < report.findings.count; i++) {
        declaration_explain(&checking.context, &report.findings.items[i]);
        forget_ticks(&report.findings.items[i]);
    }
    return report;
}

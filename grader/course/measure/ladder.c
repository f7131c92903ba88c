#include "course/measure/ladder.h"

#include <math.h>

#include "base/say.h"
#include "course/measure/experiments.h"
#include "course/reduce/reduce.h"

enum {
    LADDER_ELEMENTS = 1 << 28
};

static const double LADDER_SECONDS = 1.5, LADDER_DEADLINE_SECONDS = 10;
static const double EXPERIMENT_TOLERANCE = 1e-3; /* their operators round */

struct entrant {
    struct rung rung;
    const struct part *part;
    struct gpu_build **build; /* where it will be; NULL for the rival */
};

struct ladder {
    struct arena *arena;
    const struct ladder_request *request;
    struct gpu gpu;
    struct entrant *entrants;
    size_t count;
};

static bool is_on_ladder(const struct part *part)
{
    return part_scales(part) && part->cost_case.only_adds;
}

static void enter(struct ladder *ladder, struct rung rung, const struct part *part,
                  struct gpu_build **build)
{
    rung.kernel = part->kernel;
    rung.block = part_usual_block(part);
    *ARENA_PUSH(ladder->arena, ladder->entrants, ladder->count) =
        (struct entrant){rung, part, build};
}

/* Starts one build for the entrants from `first` on that name it. */
static enum status start_build(struct ladder *ladder, size_t first, struct gpu_build **build,
                               const struct source *source, const struct lesson *lesson,
                               struct error *err)
{
    struct kernel_requests kernels = {0};
    for (size_t i = first; i < ladder->count; i++) {
        if (ladder->entrants[i].build == build)
            request_part(ladder->arena, &kernels, ladder->entrants[i].part);
    }
    if (!kernels.count)
        return STATUS_OK;
    struct code code;
    enum status status = lesson_code(ladder->arena, lesson, source, kernels, &code, err);
    return status == STATUS_OK ? gpu_build_start(&ladder->gpu, &code, build, err) : status;
}

static bool has_passed(const struct verdict *verdict, const struct part *part)
{
    for (size_t i = 0; i < verdict->part_count; i++) {
        if (verdict->parts[i].part == part)
            return verdict->parts[i].status == PART_PASSED;
    }
    return false;
}

static enum status enter_lesson(struct ladder *ladder, size_t index, struct error *err)
{
    const struct ladder_request *request = ladder->request;
    const struct lesson *lesson = request->lessons[index];
    struct check_request check = {
        .lesson = lesson,
        .source = request->sources[index],
        .device = DEVICE_CPU,
        .seed = request->seed,
        .activity = request->activity,
    };
    struct verdict verdict = {0};
    enum status status =
        check.source ? grade_check(ladder->arena, &check, &verdict, err) : STATUS_OK;
    struct gpu_build **builds = ARENA_ARRAY(ladder->arena, struct gpu_build *, 2);
    size_t first = ladder->count;
    for (size_t i = 0; i < lesson->part_count && status == STATUS_OK; i++) {
        const struct part *part = &lesson->parts[i];
        enum rung_owner owner = has_passed(&verdict, part) ? RUNG_STUDENT : RUNG_REFERENCE;
        if (is_on_ladder(part))
            enter(ladder, (struct rung){.owner = owner, .lesson = lesson}, part, &builds[owner]);
    }
    if (status == STATUS_OK)
        status = start_build(ladder, first, &builds[RUNG_STUDENT], check.source, lesson, err);
    if (status == STATUS_OK)
        status = start_build(ladder, first, &builds[RUNG_REFERENCE], NULL, lesson, err);
    return status;
}

static enum status enter_experiment(struct ladder *ladder, const struct lesson *lesson,
                                    const struct part *model, const struct experiment *experiment,
                                    struct error *err)
{
    struct arena *arena = ladder->arena;
    const struct source *source = experiment->source;
    /* A copy, since its address tells the files apart. */
    const char *caption =
        arena_strdup(arena, translation_text(&lesson->translation, experiment->caption));
    struct gpu_build **build = ARENA_NEW(arena, struct gpu_build *);
    struct string_list names = source_kernel_names(arena, source);
    size_t first = ladder->count;
    for (size_t i = 0; i < names.count; i++) {
        struct part *part = ARENA_NEW(arena, struct part);
        *part = *model;
        part->kernel = names.items[i];
        part->template_kind = TEMPLATE_NONE;
        enter(ladder, (struct rung){RUNG_EXPERIMENT, lesson, .caption = caption}, part, build);
    }
    return start_build(ladder, first, build, source, lesson, err);
}

static enum status enter_experiments(struct ladder *ladder, const struct lesson *lesson,
                                     struct error *err)
{
    size_t model = 0;
    while (model < lesson->part_count && !is_on_ladder(&lesson->parts[model]))
        model++;
    if (model == lesson->part_count)
        return STATUS_OK;
    struct experiments experiments;
    enum status status = experiments_load(ladder->arena, lesson, &experiments, err);
    for (size_t i = 0; i < experiments.count && status == STATUS_OK; i++)
        status =
            enter_experiment(ladder, lesson, &lesson->parts[model], &experiments.items[i], err);
    return status;
}

static enum status enter_all(struct ladder *ladder, struct error *err)
{
    const struct ladder_request *request = ladder->request;
    enum status status = STATUS_OK;
    for (size_t i = 0; i < request->lesson_count && status == STATUS_OK; i++)
        status = enter_lesson(ladder, i, err);
    if (status == STATUS_OK && !ladder->count)
        return error_set(err, STATUS_BAD_INPUT, "no lesson of this course has a sum to time");
    if (request->rival)
        enter(ladder, (struct rung){.owner = RUNG_RIVAL},
              reduce_plain_part(ladder->arena, request->rival_name), NULL);
    for (size_t i = 0; request->experiments && i < request->lesson_count && status == STATUS_OK;
         i++)
        status = enter_experiments(ladder, request->lessons[i], err);

    activity_tell(&request->activity, say_text("compiling for the GPU"));
    for (size_t i = 0; i < ladder->count && status == STATUS_OK; i++) {
        if (ladder->entrants[i].build)
            status = gpu_build_finish(&ladder->gpu, *ladder->entrants[i].build, err);
    }
    return status;
}

static enum status make_timed_kernel(struct ladder *ladder, const struct entrant *entrant,
                                     uint64_t n, struct timed_kernel *out, struct error *err)
{
    const struct part *part = entrant->part;
    unsigned block = entrant->rung.block;
    /* The rival does it all in one call, which is what a plan of one block asks for. */
    struct test_case test = entrant->build
                                ? part->kind->sized_case(ladder->arena, part, n, block)
                                : reduce_case(ladder->arena, part, n, block, 1, REDUCE_SUM);
    enum status status = timed_kernel_make(ladder->arena, entrant->build ? *entrant->build : NULL,
                                           part, &test, ladder->request->seed, out, err);
    out->unjudged = entrant->rung.owner == RUNG_EXPERIMENT;
    return status;
}

static enum status fill_table(const struct ladder *ladder, const struct benchmark *benchmark,
                              struct ladder_table *table, struct error *err)
{
    table->runs = benchmark->runs;
    table->rungs = ARENA_ARRAY(ladder->arena, struct rung, ladder->count);
    table->rung_count = ladder->count;
    for (size_t i = 0, first = 0; i < ladder->count; i++) {
        struct rung *rung = &table->rungs[i];
        *rung = ladder->entrants[i].rung;
        if (rung->caption != table->rungs[first].caption)
            first = i;
        const struct timed_kernel *own = &benchmark->kernels[i], *base = &benchmark->kernels[first];
        rung->speed = benchmark_speed(&ladder->gpu, own);
        rung->speed_up = own->median_us > 0 ? base->median_us / own->median_us : 0;
        if (!(fabsf(own->result - base->result) <=
              EXPERIMENT_TOLERANCE * fmaxf(1, fabsf(base->result))))
            return error_set(err, STATUS_BAD_INPUT,
                             "the experiments of %s disagree: %s gives %g, and %s gives %g",
                             rung->lesson->name, table->rungs[first].kernel, base->result,
                             rung->kernel, own->result);
    }
    return STATUS_OK;
}

static enum status measure(struct ladder *ladder, uint64_t size, struct ladder_table *table,
                           struct error *err)
{
    struct benchmark benchmark = {
        .kernels = ARENA_ARRAY(ladder->arena, struct timed_kernel, ladder->count),
        .count = ladder->count,
        .seconds = LADDER_SECONDS,
        .deadline = LADDER_DEADLINE_SECONDS,
    };
    *table = (struct ladder_table){.card = ladder->gpu.card};
    enum status status = gpu_choose_size(&ladder->gpu, size, LADDER_ELEMENTS, &table->n, err);
    for (size_t i = 0; i < ladder->count && status == STATUS_OK; i++)
        status =
            make_timed_kernel(ladder, &ladder->entrants[i], table->n, &benchmark.kernels[i], err);
    activity_tell(&ladder->request->activity, say_text("timing every kernel"));
    if (status == STATUS_OK)
        status = benchmark_run_all_right(&ladder->gpu, &benchmark, err);
    return status == STATUS_OK ? fill_table(ladder, &benchmark, table, err) : status;
}

enum status grade_ladder(struct arena *arena, const struct ladder_request *request,
                         const uint64_t *sizes, size_t size_count, struct ladder_table *out,
                         struct error *err)
{
    struct ladder ladder = {.arena = arena, .request = request};
    enum status status = gpu_require(&ladder.gpu, arena, request->rival, err);
    if (status == STATUS_OK)
        status = enter_all(&ladder, err);
    for (size_t i = 0; i < size_count && status == STATUS_OK; i++)
        status = measure(&ladder, sizes[i], &out[i], err);
    gpu_end(&ladder.gpu);
    return status;
}

/* bench_fast.c: times the references of the electives `one-launch` and `softmax` beside CUB and a
 * copy, on their manifests' large cases and by the grader's own method. Every run's result is
 * checked: a sum against the reference's, and a softmax against exact_softmax.cu. It fails if an
 * H100 misses a target. Usage: bench_fast COURSE */
#include <stdio.h>
#include <string.h>

#include "course/measure/subject.h"
#include "fast_rivals.h"

enum {
    MOST_ENTRANTS = 8,
    MOST_QUEUED_ELEMENTS = 1 << 20, /* beyond that, an atomic a thread takes up all the time */
    REPEATS = 1000,
};

static const double SECONDS = 1.5, DEADLINE_SECONDS = 10;

/* The least speeds on an H100, with CUB or a copy at 1, by the elements of the input. */
static const struct target {
    const char *kernel;
    uint64_t elements;
    double speed;
} targets[] = {
    {"atomic_sum", 1 << 20, 1.35},       {"atomic_sum", 1 << 24, 1.1},
    {"atomic_sum", 1 << 28, 1.02},       {"last_block_sum", 1 << 20, 1.08},
    {"register_softmax", 1 << 24, 0.85}, {"register_softmax", 1 << 25, 0.85},
    {"register_softmax", 1 << 26, 0.85},
};

static bool is_h100, any_missed;

/* A lesson whose reference is ready to run. */
struct contest {
    struct arena *arena;
    struct gpu *gpu;
    const struct lesson *lesson;
    const struct part **parts; /* fitted to the reference */
    struct gpu_build *build;
};

static enum status build(const struct contest *contest, const struct code *code,
                         struct gpu_build **out, struct error *err)
{
    enum status status = gpu_build_start(contest->gpu, code, out, err);
    return status == STATUS_OK ? gpu_build_finish(contest->gpu, *out, err) : status;
}

static enum status open_contest(struct contest *contest, const struct course *course,
                                const char *name, struct error *err)
{
    struct arena *arena = contest->arena;
    enum status status = course_lesson(arena, course, name, &contest->lesson, err);
    if (status != STATUS_OK)
        return status;
    const struct lesson *lesson = contest->lesson;
    struct kernel_requests kernels = {0};
    for (size_t i = 0; i < lesson->part_count; i++)
        request_part(arena, &kernels, &lesson->parts[i]);
    struct code *code = ARENA_NEW(arena, struct code);
    struct runnable *runnable = ARENA_NEW(arena, struct runnable);
    status = lesson_code(arena, lesson, NULL, kernels, code, err);
    if (status == STATUS_OK)
        status = runnable_load(arena, code, runnable, err);
    contest->parts = ARENA_ARRAY(arena, const struct part *, lesson->part_count);
    for (size_t i = 0; i < lesson->part_count && status == STATUS_OK; i++)
        status = part_must_fit(arena, &lesson->parts[i], runnable, &contest->parts[i], err);
    return status == STATUS_OK ? build(contest, code, &contest->build, err) : status;
}

/* The same buffers, for a rival that takes the first two of the plan's first launch. */
static struct timed_kernel rival_of(struct arena *arena, const struct plan *model, enum rival rival,
                                    const char *name)
{
    const struct plan_launch *first = model->launches;
    struct plan *plan = ARENA_NEW(arena, struct plan);
    *plan = *model;
    plan->launches = NULL;
    plan->launch_count = plan->setup_count = 0; /* the first entrant's set-up makes the input */
    struct plan_launch *launch =
        plan_add_launch(arena, plan, (struct kernel_name){.name = name}, first->shape);
    launch_pass_buffer(arena, launch, first->uses[RIVAL_IN].buffer, "in", true);
    launch_pass_buffer(arena, launch, first->uses[RIVAL_OUT].buffer, "out", false);
    launch_pass_number(arena, launch, NUMBER_UNSIGNED,
                       model->buffers[first->uses[RIVAL_IN].buffer].count);
    launch_pass_number(arena, launch, NUMBER_UNSIGNED, rival);
    launch_pass_number(arena, launch, NUMBER_UNSIGNED, first->shape.grid[0]);
    launch_pass_number(arena, launch, NUMBER_UNSIGNED, first->shape.block[0]);
    return (struct timed_kernel){.plan = plan, .unjudged = rival == RIVAL_COPY};
}

static void print_row(const struct timed_kernel *entrant, double rival_us)
{
    const struct plan *plan = entrant->plan;
    const char *name = plan->launches->kernel.name;
    uint64_t elements = plan->buffers[plan->launches->uses[RIVAL_IN].buffer].count;
    double speed = rival_us / entrant->median_us;
    printf("  %-24s %9.2f us %7.3fx", name, entrant->median_us, speed);
    for (const struct target *target = targets; target < targets + COUNT_OF(targets); target++)
        if (text_equal(target->kernel, name) && target->elements == elements) {
            bool missed = is_h100 && speed < target->speed;
            printf("   an H100's target is %.2fx%s", target->speed, missed ? ": MISSED" : "");
            any_missed |= missed;
        }
    putchar('\n');
}

/* The last entrant is the one to beat. */
static enum status race(struct gpu *gpu, struct timed_kernel *entrants, size_t count,
                        struct gpu_reference answers, struct error *err)
{
    struct benchmark benchmark = {.kernels = entrants,
                                  .count = count,
                                  .reference = answers,
                                  .seconds = SECONDS,
                                  .deadline = DEADLINE_SECONDS};
    enum status status = benchmark_run_all_right(gpu, &benchmark, err);
    if (status != STATUS_OK)
        return status;
    printf("\n%s (%u runs)\n", entrants->plan->name, benchmark.runs);
    for (size_t i = 0; i < count; i++)
        print_row(&entrants[i], entrants[count - 1].median_us);
    return STATUS_OK;
}

static enum status race_sum(const struct contest *contest, const struct part *part,
                            const struct test_case *test, struct error *err)
{
    struct arena *arena = contest->arena;
    struct timed_kernel entrants[MOST_ENTRANTS];
    enum status status = timed_kernel_make(arena, contest->build, part, test, 1, entrants, err);
    const struct plan *plan = entrants->plan;
    if (status != STATUS_OK || plan->launch_count > 1) /* that case only tests the ticket */
        return status;
    size_t count = 1;
    if (plan->buffers[plan->launches->uses[RIVAL_OUT].buffer].fill.kind == FILL_ZEROS) {
        entrants[count++] = rival_of(arena, plan, RIVAL_ZERO_AND_ATOMIC_SUM, "after a cudaMemset");
        if (test->n <= MOST_QUEUED_ELEMENTS)
            entrants[count++] = rival_of(arena, plan, RIVAL_ATOMIC_A_THREAD, "an atomic a thread");
    }
    entrants[count++] = rival_of(arena, plan, RIVAL_CUB_SUM, "CUB");
    return race(contest->gpu, entrants, count, (struct gpu_reference){contest->build, plan}, err);
}

static enum status race_sums(const struct contest *contest, struct error *err)
{
    enum status status = STATUS_OK;
    for (size_t i = 0; i < contest->lesson->part_count; i++) {
        struct case_list cases = cases_large(contest->arena, contest->parts[i], PLAN_MOST_ELEMENTS);
        for (size_t k = 0; k < cases.count && status == STATUS_OK; k++)
            status = race_sum(contest, contest->parts[i], &cases.items[k], err);
    }
    return status;
}

static enum status race_softmax(const struct contest *contest, struct gpu_build *exact,
                                const char *label, struct error *err)
{
    struct timed_kernel entrants[MOST_ENTRANTS];
    size_t count = 0;
    for (; count < contest->lesson->part_count && count < MOST_ENTRANTS - 1; count++) {
        struct test_case test;
        enum status status = case_parse(contest->arena, contest->parts[count], label, &test, err);
        if (status == STATUS_OK)
            status = timed_kernel_make(contest->arena, contest->build, contest->parts[count], &test,
                                       1, &entrants[count], err);
        if (status != STATUS_OK)
            return status;
    }
    if (!count)
        return STATUS_OK;
    struct plan answers = *entrants->plan;
    struct plan_launch launch = *answers.launches;
    launch.kernel.name = "exact_softmax";
    launch.shape.block[0] = 1;
    answers.launches = &launch;
    entrants[count++] = rival_of(contest->arena, entrants->plan, RIVAL_COPY, "a copy");
    return race(contest->gpu, entrants, count, (struct gpu_reference){exact, &answers}, err);
}

static enum status race_softmaxes(const struct contest *contest, const struct course *course,
                                  struct error *err)
{
    struct arena *arena = contest->arena;
    struct kernel_requests kernels = {0};
    *ARENA_PUSH(arena, kernels.items, kernels.count) =
        (struct kernel_request){.name = "exact_softmax"};
    const struct source *source = NULL;
    struct code code;
    struct gpu_build *exact = NULL;
    enum status status = source_load(
        arena, path_join(arena, course->root, "tests/bench/exact_softmax.cu"), &source, err);
    if (status == STATUS_OK)
        status = lesson_code(arena, contest->lesson, source, kernels, &code, err);
    if (status == STATUS_OK)
        status = build(contest, &code, &exact, err);
    struct case_list cases = cases_large(arena, contest->parts[0], PLAN_MOST_ELEMENTS);
    for (size_t i = 0; i < cases.count && status == STATUS_OK; i++)
        status = race_softmax(contest, exact, cases.items[i].label, err);
    return status;
}

static enum status print_repeats(struct error *err)
{
    struct distinct_sums distinct;
    const char *failure = count_distinct_sums(REPEATS, &distinct);
    if (failure)
        return error_set(err, STATUS_UNAVAILABLE, "%s", failure);
    printf("\nDifferent results in %d sums of the same 2^20 floats from 0 to 1\n", REPEATS);
    printf("  %-24s %9u\n  %-24s %9u\n", "atomic_sum", distinct.atomic, "last_block_sum",
           distinct.last_block);
    return STATUS_OK;
}

static enum status run(struct arena *arena, const char *root, struct error *err)
{
    struct course course;
    enum status status = course_open(arena, root, &course, err);
    if (status != STATUS_OK)
        return status;
    struct gpu gpu = {0};
    struct contest sums = {.arena = arena, .gpu = &gpu}, rows = sums;
    status = gpu_require(&gpu, arena, fast_rival, err);
    if (status == STATUS_OK)
        status = open_contest(&sums, &course, "one-launch", err);
    if (status == STATUS_OK)
        status = open_contest(&rows, &course, "softmax", err);
    if (status == STATUS_OK) {
        is_h100 = strstr(gpu.card.name, "H100") != NULL;
        printf("%s. Medians from a cold cache, and speeds with the last of each group at 1.\n",
               gpu.card.name);
        status = race_sums(&sums, err);
    }
    if (status == STATUS_OK)
        status = race_softmaxes(&rows, &course, err);
    gpu_end(&gpu);
    /* Last, since a worker cannot be forked from a process that has used CUDA. */
    return status == STATUS_OK ? print_repeats(err) : status;
}

int main(int argc, char **argv)
{
    struct arena *arena = arena_new();
    struct error err;
    enum status status = run(arena, argc > 1 ? argv[1] : NULL, &err);
    if (status != STATUS_OK)
        fprintf(stderr, "bench_fast: %s\n", err.message);
    arena_free(arena);
    return status != STATUS_OK || any_missed;
}

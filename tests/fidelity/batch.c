#include "fidelity/batch.h"

#include <string.h>

#include "fidelity/generator.h"
#include "support/support.h"

enum {
    MOST_BATCH_SECONDS = 120
};

void batch_start(struct batch *batch, unsigned number, unsigned gpu_arch)
{
    struct arena *arena = batch->arena = arena_new();
    struct buffer text = {0};
    struct kernel_requests *requests = ARENA_NEW(arena, struct kernel_requests);
    buffer_puts(&text, generator_prelude);
    for (unsigned i = 0; i < BATCH_KERNELS; i++) {
        batch->jobs[i] = generate_kernel(arena, &text, number * BATCH_KERNELS + i);
        *ARENA_PUSH(arena, requests->items, requests->count) =
            (struct kernel_request){batch->jobs[i].entry, NULL, GENERATED_PARAMETERS};
    }
    batch->source = buffer_finish(&text, arena);
    const struct source *source =
        source_from_bytes(arena, "generated.cu", batch->source, strlen(batch->source));
    /* A batch is many times a student's file, so a student's time limit does not suit it. */
    struct compile_options options = {.builds = 1 << BUILD_DEBUG | 1 << BUILD_OPTIMIZED,
                                      .gpu_arch = gpu_arch,
                                      .seconds = MOST_BATCH_SECONDS};
    if (gpu_arch)
        options.builds |= 1 << BUILD_CUBIN;
    struct error err;
    assert_ok(compile_start(arena, source, requests, &options, &batch->compiling, &err), &err);
}

void batch_finish(struct batch *batch)
{
    struct error err;
    assert_ok(compile_finish(batch->compiling, &batch->program, &err), &err);
    for (unsigned i = 0; i < BATCH_KERNELS; i++)
        if (!batch->program.kernels[i].entry)
            test_fail("%s: %s", batch->jobs[i].entry,
                      batch->program.kernels[i].findings.items[0].message);
}

struct answer batch_answer(struct arena *arena, const struct job *job)
{
    return answer_digest(arena, arena_strdup(arena, job->entry), job->out, job->out_bytes);
}

static void check_build(struct batch *batch, enum build_kind build, const struct answers *expected)
{
    for (struct job *job = batch->jobs; job < batch->jobs + BATCH_KERNELS; job++)
        memset(job->out, 0, job->out_bytes);
    run_in_simulator(batch->program.builds[build].data, build == BUILD_OPTIMIZED, batch->jobs,
                     BATCH_KERNELS);
    for (struct job *job = batch->jobs; job < batch->jobs + BATCH_KERNELS; job++)
        if (*batch_answer(batch->arena, job).words != *answers_find(expected, job->entry)->words)
            test_fail("the %s build of %s differs from the GPU. The source:\n%s",
                      build == BUILD_DEBUG ? "-G" : "optimized", job->entry, batch->source);
}

void batch_check(struct batch *batch, const struct answers *expected)
{
    check_build(batch, BUILD_DEBUG, expected);
    check_build(batch, BUILD_OPTIMIZED, expected);
    arena_free(batch->arena);
}

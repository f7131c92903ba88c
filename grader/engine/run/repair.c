#include "engine/run/repair.h"

#include "engine/gpu/probe.h"
#include "engine/run/repair_search.h"
#include "engine/run/simulate.h"

enum {
    SEARCH_WORK = 80000000,
    WORK_PER_TRIAL = 5000,
    WORK_PER_LOADED_INSN = 10,
    TIMES_THE_REFERENCE = 12,
    TIMES_WHEN_STRICT = 16,    /* on top of that, for following every value */
    MOST_STRICT_WORK = 100000, /* a larger case is judged by its results alone */
    MOST_INSNS = 20000,
};

static bool has_right_results(const struct repair_case *test, const void *const *results,
                              struct arena *arena)
{
    for (size_t i = 0; i < test->plan.buffer_count; i++) {
        const struct plan_buffer *buffer = &test->plan.buffers[i];
        const void *got = results[i], *wanted = test->expected[i];
        if (!got || !wanted)
            continue;
        uint64_t count = plan_judged_count(&test->plan, i, test->expected);
        if (buffer->in_any_order) {
            got = type_sorted(arena, buffer->type, got, count);
            wanted = type_sorted(arena, buffer->type, wanted, count);
        }
        if (type_first_mismatch(buffer->type, got, wanted, count, buffer->tolerance) < count)
            return false;
    }
    return true;
}

/* The changed module stands in for one build. As the optimized one, it runs with no checks of races
 * or unset values, which is several times quicker. */
static bool load(const struct repair_search *s, struct arena *arena, enum build_kind build,
                 struct runnable *runnable)
{
    struct sim_options options = {.optimized = build == BUILD_OPTIMIZED,
                                  .combines = s->runnable->code.combines};
    struct error err;
    size_t count = s->runnable->program.kernel_count;
    *runnable = *s->runnable;
    runnable->ptx[build] = &s->module;
    runnable->kernels = ARENA_ARRAY(arena, struct runnable_kernel, count);
    enum status status =
        sim_module_load(arena, &s->module, &options, &runnable->modules[build], &err);
    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        struct runnable_kernel *kernel = &runnable->kernels[i];
        *kernel = s->runnable->kernels[i];
        if (kernel->builds[BUILD_DEBUG])
            status = sim_kernel_load(arena, runnable->modules[build], kernel->compiled->entry,
                                     &kernel->builds[build], &err);
    }
    return status == STATUS_OK;
}

static bool passes(struct repair_search *s, const struct repair_case *test, enum build_kind build,
                   uint8_t **uses)
{
    struct arena *arena = arena_new();
    struct runnable runnable;
    uint64_t allowance = WORK_PER_TRIAL + TIMES_THE_REFERENCE * test->work;
    bool passed = load(s, arena, build, &runnable);
    if (passed) {
        struct simulation job = {.runnable = &runnable,
                                 .build = build,
                                 .plan = &test->plan,
                                 .judge = build == BUILD_DEBUG ? &(struct judge){0} : NULL,
                                 .allowance =
                                     allowance * (build == BUILD_DEBUG ? TIMES_WHEN_STRICT : 1),
                                 .keep_results = true,
                                 .uses = uses};
        struct outcome outcome = simulate(arena, &job);
        passed = !finding_first_error(&outcome.findings) &&
                 has_right_results(test, outcome.results, arena);
        s->spent += outcome.spent;
    }
    s->spent += WORK_PER_TRIAL + WORK_PER_LOADED_INSN * s->insn_count;
    arena_free(arena);
    return passed;
}

bool repair_is_settled(const struct repair_search *s)
{
    for (size_t i = 0; i < s->lines.count; i++)
        if (s->lines.items[i].line == s->insn->line)
            return true;
    return s->spent > SEARCH_WORK;
}

static bool heads_loop(const struct ptx_function *function, unsigned line)
{
    for (size_t i = 0; i < function->loop_count; i++)
        if (function->loops[i].line == line)
            return true;
    return false;
}

void repair_try(struct repair_search *s, struct ptx_function changed)
{
    struct ptx_function *slot =
        &s->module.functions[s->function - s->runnable->ptx[BUILD_DEBUG]->functions];
    bool right = true;
    *slot = changed;
    for (size_t i = 0; i < s->case_count && right; i++)
        right = passes(s, &s->cases[i], BUILD_OPTIMIZED, NULL);
    for (size_t i = 0; i < s->case_count && right; i++)
        if (i == 0 || s->cases[i].work <= MOST_STRICT_WORK)
            right = passes(s, &s->cases[i], BUILD_DEBUG, NULL);
    *slot = *s->function;
    if (!right)
        return;
    struct repair_place *at = ARENA_PUSH(s->arena, s->lines.items, s->lines.count);
    for (; at > s->lines.items && at[-1].line > s->insn->line; at--)
        *at = at[-1];
    *at = (struct repair_place){s->insn->line, s->insn->column,
                                heads_loop(s->function, s->insn->line)};
}

/* False if the kernel fails none. */
static bool put_failing_case_first(struct repair_search *s)
{
    struct repair_case *quickest = NULL;
    for (struct repair_case *test = s->cases; test < s->cases + s->case_count; test++)
        if ((!quickest || test->work < quickest->work) && !passes(s, test, BUILD_DEBUG, NULL))
            quickest = test;
    if (!quickest)
        return false;
    struct repair_case first = *s->cases;
    *s->cases = *quickest;
    *quickest = first;
    return true;
}

/* One more trip of a loop often makes up for a slip that comes after it. */
static bool needs_second_opinion(const struct repair_search *s, size_t next_kind)
{
    size_t loop_lines = 0;
    for (size_t i = 0; i < s->lines.count; i++)
        loop_lines += s->lines.items[i].heads_loop;
    return loop_lines == s->lines.count && next_kind < REPAIR_QUICK_KINDS;
}

static bool may_change(const struct repair_request *request, const struct ptx_insn *insn)
{
    return insn->line && !(insn->flags & PTX_LIBRARY) &&
           !(insn->line < request->line_count && request->is_supplied[insn->line]);
}

struct repair_lines repair_find_lines(struct arena *arena, const struct repair_request *request)
{
    const struct ptx_module *written = request->runnable->ptx[BUILD_DEBUG];
    struct repair_search s = {arena,          request->runnable,   request->reference,
                              request->cases, request->case_count, .module = *written};
    uint8_t **uses = ARENA_ARRAY(arena, uint8_t *, written->function_count);
    s.module.functions = ARENA_ARRAY(arena, struct ptx_function, written->function_count);
    for (size_t i = 0; i < written->function_count; i++) {
        s.module.functions[i] = written->functions[i];
        s.insn_count += written->functions[i].insn_count;
        uses[i] = ARENA_ARRAY(arena, uint8_t, written->functions[i].insn_count);
    }
    if (s.insn_count > MOST_INSNS || !put_failing_case_first(&s))
        return s.lines;
    passes(&s, s.cases, BUILD_DEBUG, uses);
    for (size_t kind = 0; kind < REPAIR_KIND_COUNT; kind++) {
        if (s.lines.count && !needs_second_opinion(&s, kind))
            break;
        for (size_t i = 0; i < written->function_count; i++) {
            s.function = &written->functions[i];
            s.registers = repair_study_registers(arena, s.function);
            for (s.pc = 0; s.pc < s.function->insn_count; s.pc++) {
                s.insn = &s.function->insns[s.pc];
                if (uses[i][s.pc] & INSN_RAN && may_change(request, s.insn) &&
                    !repair_is_settled(&s))
                    repair_change(&s, kind);
            }
        }
    }
    return s.lines;
}

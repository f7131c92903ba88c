#include "engine/analysis/safety.h"

#include "engine/analysis/barrier.h"
#include "engine/analysis/bounds.h"
#include "engine/analysis/halt.h"
#include "engine/analysis/race.h"
#include "engine/analysis/shuffle.h"
#include "engine/analysis/split_update.h"
#include "engine/analysis/undefined.h"
#include "engine/analysis/unsupported.h"

static void report_stop(struct analysis_context *context, const struct sim_stop *stop,
                        struct barriers *barriers)
{
    static void (*const reporters[])(struct analysis_context *, const struct sim_stop *) = {
        [STOP_OUT_OF_BOUNDS] = bounds_report_outside,
        [STOP_MISALIGNED] = bounds_report_misaligned,
        [STOP_READ_ONLY] = bounds_report_read_only,
        [STOP_UNDEFINED_BRANCH] = undefined_report_steering,
        [STOP_UNDEFINED_ADDRESS] = undefined_report_steering,
        [STOP_UNDEFINED_PRINTED] = undefined_report_steering,
        [STOP_OUTSIDE_MASK] = shuffle_report_outside_mask,
        [STOP_ASSERTION] = halt_report_abort,
        [STOP_TRAP] = halt_report_abort,
        [STOP_ENDLESS] = halt_report_endless,
        [STOP_TOO_DEEP] = halt_report_too_deep,
        [STOP_GRID_TOO_LARGE] = halt_report_grid_too_large,
        [STOP_UNSUPPORTED] = unsupported_report,
        [STOP_TOO_LONG] = halt_report_too_long,
        [STOP_BAD_BARRIER] = halt_report_part_barrier,
        [STOP_UNFILLED_BARRIER] = halt_report_part_barrier,
        [STOP_COPY_IN_FLIGHT] = halt_report_copy_in_flight,
    };
    if (stop->kind != STOP_DEADLOCK)
        reporters[stop->kind](context, stop);
    else if (!barriers_explain_deadlock(barriers, &stop->standstill))
        shuffle_report_deadlock(context, &stop->standstill);
}

static void on_block(void *self, uint32_t block)
{
    ((struct analysis_context *)self)->block = block;
}

static void on_switch(void *self, uint32_t slot, uint32_t block)
{
    (void)slot;
    on_block(self, block);
}

void safety_begin(struct safety *safety, struct analysis_context *context, bool as_written,
                  const struct listener *extra, size_t extra_count)
{
    context->optimized = !as_written;
    bool checks_races =
        as_written || module_has_split_update(sim_kernel_module(context->launch->kernel));
    *safety = (struct safety){.context = context,
                              .barriers = barriers_new(context),
                              .races = checks_races ? races_new(context) : NULL};
    struct listener *next = safety->listeners;
    for (size_t i = 0; i < extra_count; i++)
        *next++ = extra[i];
    *next++ = (struct listener){.self = context, .on_block = on_block, .on_switch = on_switch};
    if (as_written) {
        *next++ = barriers_listener(safety->barriers);
        *next++ = races_listener(safety->races);
        *next++ = shuffle_listener(context);
    } else if (checks_races) {
        *next++ = races_listener(safety->races);
    }
    safety->listener_count = (size_t)(next - safety->listeners);
}

void safety_end(struct safety *safety, const struct sim_stop *stop)
{
    struct analysis_context *context = safety->context;
    if (safety->races)
        races_finish(safety->races);
    if (!stop || stop->kind == STOP_ABANDONED)
        return;
    const struct sim_stop *wait = sim_first_wait(context->sim);
    if (stop->kind != STOP_FINISHED)
        report_stop(context, stop, safety->barriers);
    else if (wait && !context->optimized && !context->launch->backward)
        halt_warn_of_wait(context, wait);
}

bool safety_run(struct analysis_context *context, struct sim *sim, bool as_written,
                const struct listener *extra, size_t extra_count)
{
    struct safety safety;
    safety_begin(&safety, context, as_written, extra, extra_count);
    const struct sim_stop *stop =
        sim_run(sim, context->launch, safety.listeners, safety.listener_count);
    safety_end(&safety, stop);
    return stop->kind == STOP_FINISHED;
}

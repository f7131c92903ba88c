/* safety.h: runs one launch under every analysis that does not depend on what it should compute. */
#ifndef WARPLINGS_ENGINE_ANALYSIS_SAFETY_H
#define WARPLINGS_ENGINE_ANALYSIS_SAFETY_H

#include "engine/analysis/context.h"

enum {
    MOST_EXTRA_LISTENERS = 5,
    SAFETY_LISTENERS = 4
};

/* Runs context->launch and adds to its findings. True if it ran to its end. An optimizer's
 * races and barriers are its own, so they are judged only if `as_written`; but see split_update.h.
 */
bool safety_run(struct analysis_context *context, struct sim *sim, bool as_written,
                const struct listener *extra, size_t extra_count);

/* The same in two steps, for a caller that runs the launch in parts. */
struct safety {
    struct analysis_context *context;
    struct barriers *barriers;
    struct races *races;
    struct listener listeners[MOST_EXTRA_LISTENERS + SAFETY_LISTENERS];
    size_t listener_count;
};

void safety_begin(struct safety *safety, struct analysis_context *context, bool as_written,
                  const struct listener *extra, size_t extra_count);
void safety_end(struct safety *safety, const struct sim_stop *stop); /* NULL if it was taken back */

#endif

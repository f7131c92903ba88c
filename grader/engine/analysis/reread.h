/* reread.h: finds a block that changes a word of global memory with an atomic, and then reads it
 * again. While blocks run one after another, it always sees just what it left; on a GPU it need
 * not. That is no mistake in itself, so it takes a run in another order to make it a finding. */
#ifndef WARPLINGS_ENGINE_ANALYSIS_REREAD_H
#define WARPLINGS_ENGINE_ANALYSIS_REREAD_H

#include "engine/analysis/context.h"

/* Start from zeros and the first. */
struct rereads {
    const struct analysis_context *context;
    struct finding *first; /* NULL if there is none; it is not among the context's findings */
    struct {
        uint64_t address; /* 0 if the running block has made none */
        uint32_t site;
    } update; /* the latest */
};

struct listener rereads_listener(struct rereads *rereads);

/* Adds `reread` to a list as the cause of `seen`, which shows only when blocks are interleaved. */
void reread_blame(struct arena *arena, const struct finding *reread, const struct finding *seen,
                  struct finding_list *out);

#endif

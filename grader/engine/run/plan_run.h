/* plan_run.h: one time through a plan, under the analyses. Which such runs a simulation needs is
 * for simulate.c to decide. Private to this folder. */
#ifndef WARPLINGS_ENGINE_RUN_PLAN_RUN_H
#define WARPLINGS_ENGINE_RUN_PLAN_RUN_H

#include "engine/analysis/reread.h"
#include "engine/run/simulate.h"

/* One time through a simulation's plan, or with `twice` two, on a device of its own. */
struct run {
    const struct simulation *job;
    bool twice;
    bool interleaved; /* as in struct sim_launch */
    bool explaining;  /* a wrong result's cause takes a log, and origins in either build */
    struct recording *recording;
    struct watched_run *watched;
    bool zeroed; /* nothing starts as unwritten but a thread's own variables */
    /* A variable that starts each launch afresh, and the error to blame on it if that helps. */
    const struct ptx_variable *renewed;
    struct finding *unexplained;
    const void *const *prepared; /* by buffer: what the set-up launches left, or NULL */

    const struct plan *plan;
    bool as_written;
    struct sim *sim;
    struct analysis_context context;
    struct access_log log;
    struct rereads rereads;
    struct contents_watch watch;
    uint32_t *regions; /* by buffer; 0 for a variable that this build lacks */
    struct outcome outcome;
};

/* `run` has the fields before `plan` set. */
struct outcome run_plan(struct arena *arena, struct run run);

#endif

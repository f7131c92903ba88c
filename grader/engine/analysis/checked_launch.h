/* checked_launch.h: one launch on a device that lives as long as a program, with all that is said
 * of it. No input is followed, so nothing is kept from launch to launch but memory. */
#ifndef WARPLINGS_ENGINE_ANALYSIS_CHECKED_LAUNCH_H
#define WARPLINGS_ENGINE_ANALYSIS_CHECKED_LAUNCH_H

#include "engine/analysis/costs.h"

struct launch_request {
    struct sim_launch launch;
    bool count_costs; /* this keeps the launch on one core */
    unsigned cores;   /* 0 for all; the report is the same with any number */
    /* If its on_access is set, that hears of every global or constant access, on any thread and
     * perhaps more than once. It may use only an event's region, kind, bytes, lanes and addresses.
     */
    struct listener footprint;
};

struct launch_report {
    enum stop_kind stop; /* STOP_FINISHED if it ran to its end, as it does after a race */
    struct finding_list findings;
    /* How often the race check had to forget what came before, to stay within its memory. Unless
     * this is 0, a race may have been missed, and a note among the findings says so. */
    unsigned race_gaps;
    struct costs costs; /* if they were asked for, and it finished */
};

/* All that the report points to is in `arena`. */
struct launch_report checked_launch(struct arena *arena, struct sim *sim,
                                    const struct launch_request *request);

#endif

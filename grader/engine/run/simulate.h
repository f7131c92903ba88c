/* simulate.h: runs one plan on one build in the simulator, and judges that run alone. */
#ifndef WARPLINGS_ENGINE_RUN_SIMULATE_H
#define WARPLINGS_ENGINE_RUN_SIMULATE_H

#include "engine/analysis/costs.h"
#include "engine/analysis/output.h"
#include "engine/run/contents.h"
#include "engine/run/runnable.h"

/* What is known of what a plan should compute. Any field may be NULL. */
struct judge {
    const void *const *expected; /* by buffer: each result's right contents */
    const void *self;
    /* Is shown a run that ended with no error, and the region of each buffer. It gives how many
     * elements its finding names. */
    size_t (*judge)(const void *self, const struct evidence *evidence, const uint32_t *regions,
                    bool as_written);
    /* Is shown each finding of a launch while the machine is still as it stopped. */
    void (*advise)(struct analysis_context *context, struct finding *finding);
};

struct simulation {
    const struct runnable *runnable; /* the plan's kernels are in it, and have no errors */
    enum build_kind build;
    const struct plan *plan;
    const struct judge *judge;  /* with none, any result will do, and so will part of one */
    bool backward, lanes_apart; /* as in struct sim_launch */
    bool count_costs;           /* of the launches that the plan names */
    uint64_t allowance; /* of work for each time through the plan; 0 for what its size suggests */
    bool keep_results, keep_contents;
    bool keep_log;  /* for the judge, even if nothing is known to be wrong */
    uint8_t **uses; /* [function][instruction]: bits of enum insn_use to add to, or NULL; threads
                       may share it */
};

struct outcome {
    struct finding_list findings; /* in the order found */
    size_t named_elements;        /* by a wrong-result finding */
    bool finished;                /* every launch ran to its end */
    uint64_t spent;               /* work, in all the times through the plan that it took */
    uint64_t steps, chain;
    bool data_steered;
    bool fenced;                  /* it ran a fence, so blocks may hand data to one another */
    bool keeps_state;             /* in a __device__ variable */
    const struct finding *reread; /* as in reread.h, or NULL */
    bool has_costs;
    struct costs costs;
    const void **results;                   /* by buffer, if kept */
    const struct buffer_contents *contents; /* likewise */
    const char *printed;
    bool printed_cut;
};

/* Whether it was stopped for want of allowance alone. */
bool outcome_ran_out(const struct outcome *outcome);

/* Runs on any thread, given an arena of its own. */
struct outcome simulate(struct arena *arena, const struct simulation *simulation);

/* The same plan with its set-up done: every input is a list of values. The set-up must be sound. */
struct plan simulate_fixed_inputs(struct arena *arena, const struct runnable *runnable,
                                  const struct plan *plan);

/* For a debugger: one time through the plan, which goes on past an error for as long as it can. */
struct watched_run {
    struct listener listener;
    bool zeroed; /* shared and global memory that would start unwritten starts as zeros */
    bool twice;  /* the launches are then made again */
    /* These are set before the first launch. The caller frees the device, if there is one. */
    struct sim *sim;
    const uint32_t *regions; /* by buffer; 0 for a variable that this build lacks */
};

struct outcome simulate_watched(struct arena *arena, const struct simulation *simulation,
                                struct watched_run *watched);

/* Runs a small plan on both builds and keeps what pictures are drawn from. A kernel that stops
 * early gives what it did until then. */
struct recording simulate_and_record(struct arena *arena, const struct runnable *runnable,
                                     const struct plan *plan);

/* For a plan with a race: the tree of the first order tried in which some input element does not
 * count exactly once. What is read before it is written counts as zero. NULL if there is none. */
const struct recording *simulate_unlucky_order(struct arena *arena, const struct runnable *runnable,
                                               const struct plan *plan);

#endif

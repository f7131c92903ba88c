/* repair.h: finds the line behind a wrong result by experiment. It makes small changes to the -G
 * build, one line at a time, and runs each: a line is to blame if a change to it alone makes every
 * case right. The change itself is never shown, and nothing is compiled.
 * Blind spots: two mistakes at once, a missing statement, and an expression that is far off. */
#ifndef WARPLINGS_ENGINE_RUN_REPAIR_H
#define WARPLINGS_ENGINE_RUN_REPAIR_H

#include "engine/run/runnable.h"

struct repair_case {
    struct plan plan;
    const void *const *expected; /* by buffer */
    uint64_t work;               /* that the reference's optimized build spends on it */
};

struct repair_lines {
    struct repair_place {
        unsigned line, column;
        bool heads_loop;
    } * items; /* by rising line */
    size_t count;
};

struct repair_request {
    const struct runnable *runnable;
    const struct ptx_module *reference; /* only numbers are taken from it */
    struct repair_case *cases;          /* they get reordered */
    size_t case_count;
    const bool *is_supplied; /* by line: the student did not write it, so it is left alone */
    size_t line_count;
};

/* The lines that the simplest kind of change that works can be made to. The search is
 * deterministic, and its work is bounded. */
struct repair_lines repair_find_lines(struct arena *arena, const struct repair_request *request);

#endif

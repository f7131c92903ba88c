/* cases.h: the sizes that a part is tried at. They do not depend on the seed. */
#ifndef WARPLINGS_COURSE_CASES_H
#define WARPLINGS_COURSE_CASES_H

#include "course/course.h"

enum {
    CASE_MOST_SIMULATED = 1 << 17 /* threads in a launch, or elements in a buffer */
};

/* The cases to simulate, smallest first (by n, then block size). The cost case is among them. */
struct case_list cases_small(struct arena *arena, const struct part *part);

/* The cases that only a GPU runs, none above `most_elements`, smallest first. */
struct case_list cases_large(struct arena *arena, const struct part *part, uint64_t most_elements);

/* One case of a reduction. A `grid` of 0 means the part's own choice. */
struct test_case case_of_reduction(struct arena *arena, const struct part *part, uint64_t n,
                                   unsigned block, unsigned grid, enum reduce_op op);

/* The same case of a reduction, on other values than the usual ones. */
struct test_case case_with_data(struct arena *arena, struct test_case usual, enum data_kind kind);

/* A reduction's cost case. Where `n` or `grid` is 0, it is a few full blocks. */
struct test_case case_for_costs(struct arena *arena, const struct part *part, uint64_t n,
                                unsigned block, unsigned grid);

/* Whether a right kernel must cope with this case; if not, the error says why. */
enum status case_suits_part(struct arena *arena, const struct part *part,
                            const struct test_case *test, struct error *err);

/* One case of a launch part, from a value for each of its `size_names`, in order. */
enum status case_of_launch(struct arena *arena, const struct part *part, const uint64_t *sizes,
                           struct test_case *out, struct error *err);

/* Reads a label back, or any other sizes written that way. */
enum status case_parse(struct arena *arena, const struct part *part, const char *label,
                       struct test_case *out, struct error *err);

#endif

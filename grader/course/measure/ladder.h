/* ladder.h: every reduction of a course, timed side by side on one input. */
#ifndef WARPLINGS_COURSE_MEASURE_LADDER_H
#define WARPLINGS_COURSE_MEASURE_LADDER_H

#include "course/measure/subject.h"

struct ladder_request {
    const struct lesson **lessons;
    const struct source **sources; /* the student's for each lesson, or NULL for the reference */
    size_t lesson_count;
    bool experiments;
    const char *rival_name; /* a library's sum to add as the last row, or NULL */
    foreign_launch rival;
    uint64_t seed;
    struct activity activity;
};

enum rung_owner {
    RUNG_STUDENT,
    RUNG_REFERENCE, /* stands in wherever the student's kernel does not pass */
    RUNG_EXPERIMENT,
    RUNG_RIVAL,
};

struct rung {
    enum rung_owner owner;
    const struct lesson *lesson; /* NULL for the rival */
    const char *kernel;
    const char *caption; /* of an experiment's file, the same pointer for all its kernels */
    unsigned block;
    struct speed speed;
    double speed_up; /* over the first rung, or the first of its file */
};

struct ladder_table {
    struct card_info card;
    uint64_t n;
    unsigned runs;
    struct rung *rungs; /* the parts in order, then the rival, then the experiments */
    size_t rung_count;
};

/* Fills one table for each size. A size of 0 means 2^28, or less if memory is short. */
enum status grade_ladder(struct arena *arena, const struct ladder_request *request,
                         const uint64_t *sizes, size_t size_count, struct ladder_table *out,
                         struct error *err);

#endif

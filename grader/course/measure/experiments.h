/* experiments.h: a lesson may add experiments to the ladder. Each file experiments/NAME.cu in its
 * folder holds kernels that compute one and the same thing, are launched as the lesson's first part
 * of any n is, and are compared with each other. Its first line, a comment, is their caption. */
#ifndef WARPLINGS_COURSE_MEASURE_EXPERIMENTS_H
#define WARPLINGS_COURSE_MEASURE_EXPERIMENTS_H

#include "course/course.h"
#include "engine/source/source.h"

struct experiment {
    const struct source *source;
    const char *caption; /* in English */
};

struct experiments {
    struct experiment *items;
    size_t count;
};

enum status experiments_load(struct arena *arena, const struct lesson *lesson,
                             struct experiments *out, struct error *err);

#endif

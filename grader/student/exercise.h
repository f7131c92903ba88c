/* exercise.h: the student's working copies. Nothing here ever overwrites work without a backup. */
#ifndef WARPLINGS_STUDENT_EXERCISE_H
#define WARPLINGS_STUDENT_EXERCISE_H

#include "course/course.h"
#include "engine/source/merge.h"

/* Makes the working copy from the skeleton, in the lesson's language, if there is none. */
enum status exercise_ensure(struct arena *arena, const struct lesson *lesson, struct error *err);

/* Ensures it and loads it. */
enum status exercise_load(struct arena *arena, const struct lesson *lesson,
                          const struct source **out, struct error *err);

/* If `work` is still a skeleton, but not the one in the lesson's language, makes it that one. */
bool exercise_translate(struct arena *arena, const struct lesson *lesson, struct bytes *work);
/* Whether that is so of the working copy. */
bool exercise_awaits_translation(struct arena *arena, const struct lesson *lesson);

/* The skeleton in the lesson's language, if the working copy's comments are not; else NULL. */
const char *exercise_missed_translation(struct arena *arena, const struct lesson *lesson);

/* Puts the skeleton back. `*backup` is where the work went, or NULL if there was none to keep. */
enum status exercise_reset(struct arena *arena, const struct course *course,
                           const struct lesson *lesson, const char **backup, struct error *err);

struct exercise_change {
    const char *path;
    const char *backup; /* of the file as it was; NULL if it has not been rewritten */
    bool stuck;         /* it cannot be taken apart as it is, so the next update tries again */
    struct merged merged;
};

/* Brings the working copy up to date with the skeleton, as merge.h describes, and keeps that
 * skeleton in .warplings/skeletons/ to tell later what the student has left untouched. The file's
 * comments stay in the language that they are in. */
enum status exercise_follow_skeleton(struct arena *arena, const struct course *course,
                                     const struct lesson *lesson, struct exercise_change *out,
                                     struct error *err);

#endif

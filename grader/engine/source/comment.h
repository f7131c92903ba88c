/* comment.h: the // comments of CUDA source, a paragraph at a time. */
#ifndef WARPLINGS_ENGINE_SOURCE_COMMENT_H
#define WARPLINGS_ENGINE_SOURCE_COMMENT_H

#include "base/text.h"

struct comment {
    const char *line, *mark, *end; /* where its first line starts, its first //, and its last end */
    const char *text; /* one line, but an indented line, as in a table, stays a line of its own */
};

/* Moves `out` on to the paragraph after its `end`, which begins as `code`. */
bool comment_next(struct arena *arena, const char *code, struct comment *out);
bool comment_stands_alone(const struct comment *comment);

struct string_list comments_list(struct arena *arena, const char *code);

/* The lines that hold code, without their comments. `mark` starts one: "//" or "#". */
const char *comments_removed(struct arena *arena, const char *code, const char *mark);

/* `code`, with each paragraph that `earlier` had too as it stands in the translation of that. */
const char *comments_carried(struct arena *arena, const char *code, const char *earlier,
                             const char *translated);

#endif

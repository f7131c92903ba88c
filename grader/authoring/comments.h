/* comments.h: translates the comments of CUDA source. */
#ifndef WARPLINGS_AUTHORING_COMMENTS_H
#define WARPLINGS_AUTHORING_COMMENTS_H

#include "authoring/po.h"
#include "engine/source/comment.h"

/* `code` with the paragraphs that `po` translates replaced, and wrapped. */
const char *comments_translated(struct arena *arena, const char *code, const struct po *po);

#endif

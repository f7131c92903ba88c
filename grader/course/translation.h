/* translation.h: what `warplings translate` leaves beside a lesson, and a student's commands read.
 * All of it is filed under the English or its hash, so what has been edited since is not found. */
#ifndef WARPLINGS_COURSE_TRANSLATION_H
#define WARPLINGS_COURSE_TRANSLATION_H

#include "base/hash.h"
#include "base/language.h"
#include "base/text.h"

struct phrase {
    const char *key, *text;
};

struct phrases {
    struct phrase *items;
    size_t count;
};

/* NULL if there is none. */
const char *phrases_find(const struct phrases *phrases, const char *key);
/* The first text for a key stays. */
void phrases_add(struct arena *arena, struct phrases *phrases, const char *key, const char *text);

struct translation {
    const char *page;        /* the hash of the English page that was translated, or NULL */
    struct phrases headings; /* of that page */
    struct phrases texts;    /* of the manifest, the figures and the experiments */
    struct phrases code;     /* whole files with translated comments, by the hash of the English */
};

/* A lesson has two for each language, since a handout must lack the second. */
#define TRANSLATION_OF_LESSON "lesson.json"
#define TRANSLATION_OF_ANSWERS "reference.json"

/* "README.ru.md" for "README.md"; in English, the path itself. */
const char *translation_path(struct arena *arena, const char *path,
                             const struct language *language);

/* Of a text file, whatever its encoding and line ends. Empty if it cannot be read. */
struct hash translation_hash(const char *path);

/* A file that is missing, damaged or of a later format gives an empty one. */
struct translation translation_load(struct arena *arena, const char *folder, const char *name,
                                    const struct language *language);
struct translation translation_parse(struct arena *arena, const char *json);
const char *translation_json(struct arena *arena, const struct translation *translation);

/* The path of the translated page if it is up to date, else `english`. */
const char *translation_page(struct arena *arena, const struct translation *translation,
                             const char *english, const struct language *language);
/* The translation, else `english`, which may be NULL. */
const char *translation_text(const struct translation *translation, const char *english);
/* The file at `path` with translated comments, or NULL. */
const char *translation_code(const struct translation *translation, const char *path);

#endif

/* places.h: the user's own files among all that a program is made of, and lines in them. */
#ifndef WARPLINGS_ENGINE_RUNTIME_PLACES_H
#define WARPLINGS_ENGINE_RUNTIME_PLACES_H

#include "base/finding.h"
#include "base/text.h"

struct source_line {
    uint16_t file; /* from 1; 0 if it is none of the user's */
    unsigned line;
};

/* A chain of calls in the host's code. There is one of these for each that occurs. */
struct host_site;

struct places {
    struct arena *arena;
    const char *toolkit, *scratch; /* folders whose headers are not the user's */
    int image;                     /* a descriptor of the linked program */
    struct own_file {
        const char *real, *shown, *text;
    } * files;
    size_t file_count;
    void *sites; /* a tree */
};

/* The first to be asked for is the program's main file. Paths are shown as they first came. */
uint16_t places_file(struct places *places, const char *path);
const char *places_path(const struct places *places, uint16_t file);
const char *places_text(struct places *places, struct source_line at); /* or NULL */

struct host_site *places_site(struct places *places, const uint64_t *trail, size_t depth);
/* The innermost of its calls that is in the user's files. The first time, this runs addr2line. */
struct source_line places_line(struct places *places, struct host_site *site);
bool places_is_in_destructor(struct places *places, struct host_site *site);

void places_put(struct places *places, struct finding *finding, struct source_line at);
void places_relate(struct places *places, struct finding *finding, struct source_line at,
                   const char *what_happens);

void places_free(struct places *places);

#endif

/* memory.h: allocation. An arena frees all that it handed out at once; it is not thread-safe.
 * Nothing here returns NULL: exhaustion goes to the handler that the command line installs.
 * Check a size that comes from the user against a limit before asking for it. */
#ifndef WARPLINGS_BASE_MEMORY_H
#define WARPLINGS_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define NEVER_NULL __attribute__((returns_nonnull))

/* The next multiple of `alignment`; an alignment of 0 asks for nothing. */
static inline uint64_t align_up(uint64_t offset, uint64_t alignment)
{
    return alignment ? (offset + alignment - 1) / alignment * alignment : offset;
}

/* `handler` must not return. Without one, exhaustion aborts. */
void memory_on_exhaustion(void (*handler)(void));

/* calloc and realloc, for large or short-lived blocks. Release them with free. */
void *memory_zeroed(size_t count, size_t size) NEVER_NULL;
void *memory_resize(void *block, size_t count, size_t size) NEVER_NULL;

struct arena;

struct arena *arena_new(void) NEVER_NULL;
void arena_free(struct arena *arena); /* accepts NULL */

void *arena_alloc(struct arena *arena, size_t count, size_t size) NEVER_NULL; /* zeroed */
char *arena_strdup(struct arena *arena, const char *text) NEVER_NULL;
char *arena_copy(struct arena *arena, const void *bytes, size_t size) NEVER_NULL; /* adds a NUL */
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3) NEVER_NULL;
char *arena_vprintf(struct arena *arena, const char *format, va_list args) NEVER_NULL;

#define ARENA_NEW(arena, type) ((type *)arena_alloc((arena), 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

/* Appends a zeroed item to an array that began as NULL and only ever grew this way, and points to
 * it. Earlier items may move. */
#define ARENA_PUSH(arena, items, count)                                                            \
    ((items) = arena_make_room((arena), (items), (count), sizeof(__typeof__(*(items)))),           \
     &(items)[(count)++])

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t size) NEVER_NULL;

#endif

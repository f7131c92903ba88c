#include "sim/store.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    WORD_SHIFT = 2
};

static void allocate(struct store *store, size_t size, unsigned shift)
{
    size = align_up(size, WIDEST_ACCESS);
    *store = (struct store){.bytes = memory_zeroed(size, 1),
                            .tags = memory_zeroed(size >> shift, sizeof(tag_t)),
                            .size = size,
                            .shift = shift};
}

void store_init(struct store *store, size_t size)
{
    allocate(store, size, WORD_SHIFT);
}

void store_free(struct store *store)
{
    free(store->bytes);
    free(store->tags);
}

void store_tag_bytes(struct store *store)
{
    if (store->shift == 0)
        return;
    tag_t *tags = memory_zeroed(store->size, sizeof *tags);
    for (size_t i = 0; i < store->size; i++)
        tags[i] = store->tags[i >> WORD_SHIFT];
    free(store->tags);
    store->tags = tags;
    store->shift = 0;
}

void store_forget(struct store *store, size_t start, size_t size)
{
    memset(store->bytes + start, 0xff, size);
    memset(store->tags + (start >> store->shift), 0xff, (size >> store->shift) * sizeof(tag_t));
}

void store_widen(struct store *store, size_t rows, size_t old_width, size_t new_width)
{
    struct store old = *store;
    unsigned shift = old.shift;
    allocate(store, rows * new_width, shift);
    for (size_t row = 0; row < rows; row++) {
        memcpy(store->bytes + row * new_width, old.bytes + row * old_width, old_width);
        memcpy(store->tags + (row * new_width >> shift), old.tags + (row * old_width >> shift),
               (old_width >> shift) * sizeof(tag_t));
    }
    store_free(&old);
}

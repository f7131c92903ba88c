/* touches.c: which bytes of which areas a launch reads and writes. Its blocks run on several
 * threads, so each byte has a bit that any of them may set. */
#include <pthread.h>

#include "engine/runtime/runtime.h"

enum {
    WORD_BITS = 64
};

/* An area's bytes that a launch uses in one way. */
struct touched {
    uint64_t low, high; /* the words that have any bit */
    uint64_t bits[];
};

struct touches {
    struct runtime *rt;
    pthread_mutex_t lock;
    struct area **areas; /* one entry for each of their sets of bits */
    size_t count;
};

static struct touched *touched_of(struct touches *touches, struct area *area, enum access_kind kind)
{
    struct touched *touched = __atomic_load_n(&area->touched[kind], __ATOMIC_ACQUIRE);
    if (touched)
        return touched;
    pthread_mutex_lock(&touches->lock);
    touched = area->touched[kind];
    if (!touched) {
        touched =
            memory_zeroed(1, sizeof *touched + (area->bytes / WORD_BITS + 1) * sizeof(uint64_t));
        touched->low = UINT64_MAX;
        touches->areas = memory_resize(touches->areas, touches->count + 1, sizeof(struct area *));
        touches->areas[touches->count++] = area;
        __atomic_store_n(&area->touched[kind], touched, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&touches->lock);
    return touched;
}

static void mark(struct touched *touched, uint64_t word, uint64_t bits)
{
    if ((__atomic_load_n(&touched->bits[word], __ATOMIC_RELAXED) & bits) == bits ||
        __atomic_fetch_or(&touched->bits[word], bits, __ATOMIC_RELAXED))
        return;
    uint64_t low = __atomic_load_n(&touched->low, __ATOMIC_RELAXED);
    uint64_t high = __atomic_load_n(&touched->high, __ATOMIC_RELAXED);
    while (word < low && !__atomic_compare_exchange_n(&touched->low, &low, word, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    while (word > high && !__atomic_compare_exchange_n(&touched->high, &high, word, true,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* An access is aligned to its size, of at most 16 bytes, so its bits lie in one word. */
static void on_access(void *self, const struct access_event *event)
{
    struct touches *touches = self;
    struct area *area = area_at(touches->rt, event->region->address);
    if (!area)
        return;
    struct touched *touched = touched_of(touches, area, event->kind);
    uint64_t word = 0, bits = 0, ones = (UINT64_C(1) << event->bytes) - 1;
    FOR_LANES (lane, event->at.lanes) {
        uint64_t offset = event->addresses[lane] - area->device_address;
        if (offset / WORD_BITS != word) {
            mark(touched, word, bits);
            word = offset / WORD_BITS;
            bits = 0;
        }
        bits |= ones << offset % WORD_BITS;
    }
    mark(touched, word, bits);
}

struct touches *touches_begin(struct runtime *rt, struct listener *listener)
{
    struct touches *touches = memory_zeroed(1, sizeof *touches);
    *touches = (struct touches){rt, .lock = PTHREAD_MUTEX_INITIALIZER};
    *listener = (struct listener){touches, .on_access = on_access};
    return touches;
}

static struct spans take_spans(struct area *area, enum access_kind kind)
{
    struct touched *touched = area->touched[kind];
    struct spans spans = {0};
    for (uint64_t word = touched->low; word <= touched->high; word++) {
        for (uint64_t bits = touched->bits[word]; bits;) {
            uint64_t carried = bits + (bits & -bits); /* its lowest run of ones becomes zeros */
            spans_add(&spans, word * WORD_BITS + (uint64_t)__builtin_ctzll(bits),
                      word * WORD_BITS +
                          (carried ? (uint64_t)__builtin_ctzll(carried) : WORD_BITS));
            bits &= carried;
        }
    }
    free(touched);
    area->touched[kind] = NULL;
    return spans;
}

static void give_to_host(struct runtime *rt, struct area *area, const struct spans *written)
{
    const char *data = sim_buffer_data(rt->sim, area->region);
    for (size_t i = 0; i < written->count && area_is_mirrored(area); i++)
        runtime_write(rt, area->address + written->items[i].start, data + written->items[i].start,
                      written->items[i].end - written->items[i].start);
    unset_kernel_wrote(rt, area, written);
}

static int compare_areas(const void *first, const void *second)
{
    const struct area *const *a = first, *const *b = second;
    return ((*a)->region > (*b)->region) - ((*a)->region < (*b)->region);
}

void touches_end(struct touches *touches, const struct stream_step *step)
{
    if (touches->count)
        qsort(touches->areas, touches->count, sizeof(struct area *), compare_areas);
    for (size_t i = 0; i < touches->count; i++) {
        struct area *area = touches->areas[i];
        for (enum access_kind kind = ACCESS_LOAD; kind <= ACCESS_ATOMIC; kind++) {
            if (!area->touched[kind])
                continue;
            struct spans spans = take_spans(area, kind);
            host_check_shadow(touches->rt, area, kind);
            kernel_check_pitch(touches->rt, area, &spans);
            if (kind == ACCESS_LOAD)
                kernel_check_fill(touches->rt, area, &spans);
            if (kind != ACCESS_LOAD && host_can_use(area))
                give_to_host(touches->rt, area, &spans);
            stream_use(touches->rt, step, area, kind, spans);
        }
    }
    free(touches->areas);
    free(touches);
}

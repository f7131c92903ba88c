/* event.h: what the interpreter announces. An event lives only for the call, and a listener changes
 * no machine state. */
#ifndef WARPLINGS_ENGINE_SIM_EVENT_H
#define WARPLINGS_ENGINE_SIM_EVENT_H

#include "engine/plan/type.h"
#include "engine/sim/alu.h"
#include "engine/sim/graph.h"

enum {
    MOST_THREADS = 1024,
    MOST_WARPS = MOST_THREADS / WARP_SIZE,
    BARRIER_COUNT = 16 /* that a block can tell apart */
};

#define ALL_LANES 0xffffffffu

/* NOLINTBEGIN(bugprone-macro-parentheses): `lane` is the name of a variable that it declares. */
#define FOR_LANES(lane, mask)                                                                      \
    for (uint32_t lane##_rest = (mask), lane = 0;                                                  \
         lane##_rest && (lane = (uint32_t)__builtin_ctz(lane##_rest), true);                       \
         lane##_rest &= lane##_rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint32_t first_lane(uint32_t lanes)
{
    return (uint32_t)__builtin_ctz(lanes);
}

static inline uint32_t lane_count(uint32_t lanes)
{
    return (uint32_t)__builtin_popcount(lanes);
}

/* One instruction, run by some lanes of one warp. A site is an instruction together with the calls
 * that led to it, so two calls of one helper are two sites. */
struct place {
    uint32_t site, block, warp, lanes;
};

/* A variable or a buffer. Regions lie far apart, so an access cannot stray from one to the next. */
struct region {
    const char *name;                    /* NULL if unknown */
    const struct ptx_variable *variable; /* NULL for a buffer */
    const struct value_type *element;    /* NULL if unknown */
    uint64_t inner[2];                   /* a buffer's dimensions after the outermost, or 0 */
    const struct sim_kernel *owner;      /* of a shared or local variable: no other can use it */
    enum ptx_space space;
    bool read_only, released;
    bool is_grid_barrier; /* the word that `grid.sync()` counts blocks in */
    uint64_t address, bytes;
    uint32_t storage; /* regions with the same storage share memory, ... */
    uint64_t start;   /* ... this one from this byte */
};

enum access_kind {
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_ATOMIC,
};

/* A shared or global access. Lanes in different regions give one event for each region. */
struct access_event {
    struct place at;
    const struct ptx_insn *insn;
    const struct region *region;
    const uint8_t *storage; /* of a global region: its bytes, as they were before this access */
    enum access_kind kind;
    bool continues;                /* the event before was of the same instruction */
    unsigned element_bytes, bytes; /* of each of a vector's elements, and of all */
    const uint64_t *addresses;     /* by lane */
    bool is_run; /* the lanes are known to be neighbors, each `bytes` past the one before */
    const uint64_t *values[PTX_MOST_DESTINATIONS]; /* what a store stores, by element and lane */
    const tag_t *tags[PTX_MOST_DESTINATIONS];      /* NULL where all are 0 */
};

struct combine_event {
    struct place at;
    uint32_t combining; /* the lanes whose two operands were input-derived */
    bool shuffled;      /* one of those came out of a shuffle */
    uint32_t step;      /* the latest reached */
};

/* A shuffle, vote, match, redux or __syncwarp, for lanes that met with the same mask. */
struct exchange_event {
    struct place at;
    const struct ptx_insn *insn;
    uint32_t mask;
    uint32_t exited; /* the lanes in the mask that have left the kernel */
    bool mask_is_activemask;
    const uint64_t *clamps; /* a shuffle's operand c, by lane */
};

struct waiter {
    struct place at;
    bool at_barrier;
    const uint32_t *masks; /* otherwise: the mask that each lane passed */
};

/* Every thread of a block waits or has exited. */
struct standstill {
    const struct waiter *waiters;
    size_t waiter_count;
    uint32_t exited[MOST_WARPS];
};

/* A whole warp has come to a barrier with a thread count. */
struct part_barrier_event {
    struct place at;
    uint32_t number;
    uint32_t waiting; /* a bit for each warp that waits there, rather than only arrives */
    bool opens;       /* it was the last, and those warps go on */
};

/* Some lanes are about to run an instruction, or to skip it if its guard is false. */
struct step_event {
    struct place at;
    const struct turn *turn; /* for sim_peek_register */
};

/* Any hook may be NULL. */
struct listener {
    void *self;
    void (*on_block)(void *self, uint32_t block); /* it begins */
    /* Another of the resident blocks goes on, or is about to begin. Each has a slot, numbered from
     * 0, which a later block may take over. Until this is called, the slot is 0. */
    void (*on_switch)(void *self, uint32_t slot, uint32_t block);
    void (*on_access)(void *self, const struct access_event *event);
    void (*on_combine)(void *self, const struct combine_event *event);
    void (*on_exchange)(void *self, const struct exchange_event *event);
    void (*on_fence)(void *self, const struct place *at, bool block_scope);
    void (*on_lap)(void *self, const struct place *at);    /* of a loop that holds a barrier */
    void (*on_return)(void *self, const struct place *at); /* an early one, or `exit` */
    void (*on_barrier)(void *self, const struct standstill *event); /* it opens */
    void (*on_part_barrier)(void *self, const struct part_barrier_event *event);
    /* The store of an asynchronous copy, announced again when its thread has waited for it. */
    void (*on_copy_done)(void *self, const struct access_event *event);
    void (*on_constant_access)(void *self, const struct access_event *event);
    /* For a debugger. A launch that nobody listens to in this way pays nothing for them. */
    void (*on_step)(void *self, const struct step_event *event);
    void (*on_local_access)(void *self, const struct access_event *event); /* only with on_step */
};

#endif

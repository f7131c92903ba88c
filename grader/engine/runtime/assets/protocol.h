/* protocol.h: what a program's stand-in for the CUDA runtime asks of the simulator's process, over
 * a socket, and the card that both describe. That process reads and writes the program's memory
 * itself.
 */
#ifndef WARPLINGS_ENGINE_RUNTIME_PROTOCOL_H
#define WARPLINGS_ENGINE_RUNTIME_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

/* It holds "SOCKET WINDOW ARCH": two descriptors, and 75 for sm_75. */
#define STAND_IN_VARIABLE "WARPLINGS_STAND_IN"

/* Managed and pinned memory lies in a file of this size, which both processes map. */
#define WINDOW_BYTES (UINT64_C(1) << 36)
#define FIRST_DEVICE_ADDRESS (UINT64_C(1) << 48)

enum {
    MOST_TRAIL = 48,
    STREAM_LEGACY = 1,
    STREAM_PER_THREAD = 2,
};

enum operation {
    DO_BEGIN,             /* handle: the process */
    DO_REGISTER_KERNEL,   /* handle: the module; address: its host stub; other, bytes: its name */
    DO_REGISTER_VARIABLE, /* likewise; flags: it is managed, and `address` is the host's copy */
    DO_ALLOCATE, /* flags: an enum area_kind; address: for the answer; if it is pitched, rows, and
                    other: unpadded bytes */
    DO_FREE,     /* likewise */
    DO_REGISTER_HOST,
    DO_UNREGISTER_HOST,
    DO_DESCRIBE_POINTER, /* gives an enum area_kind, or 0; flags: a kernel will be given it */
    DO_ADVISE,
    DO_FIND_SYMBOL, /* gives the address and size */
    DO_COUNT_MEMORY,
    DO_COPY,
    DO_SET,
    DO_LAUNCH,          /* flags: this CUDA's error for a grid or block that no card takes */
    DO_DESCRIBE_KERNEL, /* gives the most threads, and static and most dynamic shared bytes */
    DO_ALLOW_SHARED,
    DO_CREATE_STREAM,
    DO_DESTROY_STREAM,
    DO_DESCRIBE_STREAM,
    DO_AWAIT_STREAM,
    DO_CREATE_EVENT,
    DO_DESTROY_EVENT,
    DO_RECORD_EVENT,
    DO_AWAIT_EVENT,
    DO_STREAM_AWAIT_EVENT,
    DO_TIME_EVENTS, /* gives nanoseconds from `handle` to `other` */
    DO_BEGIN_CALLBACK,
    DO_END_CALLBACK,
    DO_AWAIT_DEVICE,
    DO_RESET_DEVICE,
    DO_CHOOSE_DEVICE,
    DO_DESCRIBE_DEVICE, /* gives its memory */
    DO_NOTICE_ERROR,    /* flags: the program has looked at this error code */
    DO_HOST_ACCESS,     /* flags: enum host_access */
    DO_HOST_FREE,
    DO_CRASH, /* flags: the signal; other, bytes: the registers, if the address is in one of them */
    OPERATION_COUNT,
};

enum area_kind {
    AREA_DEVICE = 1,
    AREA_VARIABLE,
    AREA_MANAGED,
    AREA_PINNED,
    AREA_REGISTERED,
    AREA_MANAGED_VARIABLE,
};

enum host_access {
    HOST_READS = 0,
    HOST_WRITES = 1,
    HOST_IN_BULK = 2,  /* as memcpy does, perhaps with no interest in some of the bytes */
    HOST_USES_ALL = 4, /* of such bytes, as fwrite does */
};

/* One end of a copy. */
struct copy_end {
    uint64_t address, pitch;
    uint64_t room;        /* to the end of its heap block or stack frame; 0 if it is in neither */
    uint64_t frame, code; /* on the stack: the top of that frame, and where its call returns to */
    bool is_freed;        /* a block of the heap began there */
};

struct stand_in_call {
    uint32_t operation, flags;
    char name[48]; /* of the function that the program called */
    uint64_t thread;
    uint64_t address, bytes, handle, other, stream;
    uint64_t window;          /* where the program has mapped it, or 0 */
    struct copy_end to, from; /* of `rows` rows of `bytes`; `flags` is the direction or the value */
    uint64_t rows;
    uint32_t grid[3], block[3]; /* `address` is the kernel, and `other` its arguments */
    bool is_async, is_cooperative;
    bool is_const; /* of a variable, whose shadow then has its values */
    uint32_t depth;
    uint64_t trail[MOST_TRAIL]; /* an address in each call that led here, the innermost first */
};

struct span {
    uint64_t start, end;
};

/* What kernels printed follows it. If `rewatch`, so do the rising spans of memory whose reading,
 * and then whose writing, the program must announce. */
struct stand_in_reply {
    uint32_t error, sticky_error;
    uint64_t values[3];
    uint64_t printed_bytes, watch_counts[2];
    bool rewatch, must_end;
};

enum {
    CARD_MULTIPROCESSORS = 40,
    CARD_BLOCK_THREADS = 1024,
    CARD_BLOCK_DEPTH = 64,
    CARD_GRID_HEIGHT = 65535,
    CARD_SHARED_BYTES = 48 << 10, /* unless a kernel asks for more */
    CARD_CONSTANT_BYTES = 64 << 10,
    CARD_PITCH_ALIGNMENT = 512,
};

/* What one multiprocessor holds at once. */
struct multiprocessor {
    unsigned threads, blocks, shared_bytes;
};

static inline struct multiprocessor multiprocessor_of(unsigned arch)
{
    if (arch < 80)
        return (struct multiprocessor){1024, 16, 64 << 10};
    if (arch == 80)
        return (struct multiprocessor){2048, 32, 163 << 10};
    if (arch == 90 || arch == 100)
        return (struct multiprocessor){2048, 32, 227 << 10};
    return (struct multiprocessor){1536, 16, 99 << 10};
}

static inline unsigned resident_blocks(unsigned arch, unsigned threads, uint64_t shared_bytes)
{
    struct multiprocessor room = multiprocessor_of(arch);
    unsigned blocks = threads ? room.threads / ((threads + 31) / 32 * 32) : 0;
    if (shared_bytes && room.shared_bytes / shared_bytes < blocks)
        blocks = (unsigned)(room.shared_bytes / shared_bytes);
    return blocks < room.blocks ? blocks : room.blocks;
}

#endif

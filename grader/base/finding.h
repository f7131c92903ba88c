/* finding.h: one thing that the grader has to say about a kernel. Any part of it may produce one.
 * Its texts are raw: a report makes them safe for its medium and wraps them. */
#ifndef WARPLINGS_BASE_FINDING_H
#define WARPLINGS_BASE_FINDING_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define FINDING_CODES(X)                                                                           \
    X(COMPILE, "compile")                                                                          \
    X(SIGNATURE, "signature")                                                                      \
    X(LAUNCH, "launch")                                                                            \
    X(RACE, "race")                                                                                \
    X(BARRIER, "barrier")                                                                          \
    X(SHUFFLE, "shuffle")                                                                          \
    X(OUT_OF_BOUNDS, "out-of-bounds")                                                              \
    X(MISALIGNED, "misaligned")                                                                    \
    X(UNINITIALIZED, "uninitialized")                                                              \
    X(INPUT_MODIFIED, "input-modified")                                                            \
    X(NO_OUTPUT, "no-output")                                                                      \
    X(ASSERTION, "assertion")                                                                      \
    X(HANG, "hang")                                                                                \
    X(WRONG_RESULT, "wrong-result")                                                                \
    X(STEPS, "steps")                                                                              \
    X(COALESCING, "coalescing")                                                                    \
    X(DIVERGENCE, "divergence")                                                                    \
    X(BANK_CONFLICTS, "bank-conflicts")                                                            \
    X(BARRIER_COUNT, "barrier-count")                                                              \
    X(LOOP_LEFT, "loop-left")                                                                      \
    X(NARROW_LOADS, "narrow-loads")                                                                \
    X(RULE, "rule") /* a lesson's rule that goes by a name of its own */                           \
    X(UNSUPPORTED, "unsupported")                                                                  \
    X(HOST_POINTER, "host-pointer") /* these are mistakes of a whole program's host code */        \
    X(DEVICE_POINTER, "device-pointer")                                                            \
    X(COPY, "copy")                                                                                \
    X(FREED, "freed")                                                                              \
    X(UNSYNCHRONIZED, "unsynchronized")                                                            \
    X(FAILED_CALL, "failed-call")                                                                  \
    X(CRASH, "crash")

enum finding_code {
#define X(id, name) FINDING_##id,
    FINDING_CODES(X)
#undef X
    FINDING_CODE_COUNT
};

/* The situation, where a code covers several. docs/findings.md describes each. */
#define FINDING_CAUSES(X)                                                                          \
    X(NOT_SHARED, "not-shared")                                                                    \
    X(ONE_FOR_ALL_BLOCKS, "one-for-all-blocks")                                                    \
    X(TWO_EXTERN_ARRAYS, "two-extern-arrays")                                                      \
    X(WIDE_ELEMENTS, "wide-elements")                                                              \
    X(SHORT_ROWS, "short-rows")                                                                    \
    X(KEPT_VALUE, "kept-value")                                                                    \
    X(MISSING_RETURN, "missing-return")                                                            \
    X(IDLE_STATEMENT, "idle-statement")                                                            \
    X(NULL_POINTER, "null-pointer")                                                                \
    X(WILD_ADDRESS, "wild-address")                                                                \
    X(FREED_BUFFER, "freed-buffer")                                                                \
    X(NEGATIVE_INDEX, "negative-index")                                                            \
    X(PAST_BUFFER, "past-buffer")                                                                  \
    X(STORE_PAST_BUFFER, "store-past-buffer")                                                      \
    X(BLOCK_INDEX_IN_SHARED, "block-index-in-shared")                                              \
    X(INDEX_FROM_DATA, "index-from-data")                                                          \
    X(PAST_VARIABLE, "past-variable")                                                              \
    X(WIDE_PAST_END, "wide-past-end")                                                              \
    X(UNSET_VARIABLE, "unset-variable")                                                            \
    X(UNSET_BY_CALL, "unset-by-call")                                                              \
    X(UNSET_SHARED, "unset-shared")                                                                \
    X(UNSET_LOCAL, "unset-local")                                                                  \
    X(UNSET_GLOBAL, "unset-global")                                                                \
    X(NOTHING_WRITTEN, "nothing-written")                                                          \
    X(PARTLY_WRITTEN, "partly-written")                                                            \
    X(SAME_VALUE_WRITES, "same-value-writes")                                                      \
    X(WRITES_ACROSS_BLOCKS, "writes-across-blocks")                                                \
    X(WRITES_ON_ONE_LINE, "writes-on-one-line")                                                    \
    X(WRITES_ON_TWO_LINES, "writes-on-two-lines")                                                  \
    X(READ_WRITE_ACROSS_BLOCKS, "read-write-across-blocks")                                        \
    X(READ_WRITE_ON_ONE_LINE, "read-write-on-one-line")                                            \
    X(LOOP_WITHOUT_BARRIER, "loop-without-barrier")                                                \
    X(READ_BEFORE_WRITE, "read-before-write")                                                      \
    X(WRITE_BEFORE_READ, "write-before-read")                                                      \
    X(VOLATILE_WARP, "volatile-warp")                                                              \
    X(EARLY_REFILL, "early-refill")                                                                \
    X(LOST_UPDATE, "lost-update")                                                                  \
    X(SPLIT_UPDATE, "split-update")                                                                \
    X(REREAD_COUNTER, "reread-counter")                                                            \
    X(SYNCWARP_ACROSS_WARPS, "syncwarp-across-warps")                                              \
    X(MISSING_RELEASE, "missing-release")                                                          \
    X(MISSING_ACQUIRE, "missing-acquire")                                                          \
    X(SKIPPED_BARRIER, "skipped-barrier")                                                          \
    X(DIFFERENT_BARRIERS, "different-barriers")                                                    \
    X(EXIT_BEFORE_BARRIER, "exit-before-barrier")                                                  \
    X(EXIT_BEFORE_SYNCWARP, "exit-before-syncwarp")                                                \
    X(SHUFFLE_WIDTH, "shuffle-width")                                                              \
    X(ACTIVE_MASK, "active-mask")                                                                  \
    X(OUTSIDE_MASK, "outside-mask")                                                                \
    X(LANE_NEVER_ARRIVES, "lane-never-arrives")                                                    \
    X(ABSENT_LANE, "absent-lane")                                                                  \
    X(ENDLESS_LOOP, "endless-loop")                                                                \
    X(ENDLESS_WAIT, "endless-wait")                                                                \
    X(WAITS_FOR_LATER_BLOCK, "waits-for-later-block")                                              \
    X(NOT_COOPERATIVE, "not-cooperative")                                                          \
    X(GRID_TOO_LARGE, "grid-too-large")                                                            \
    X(SKIPPED_GRID_BARRIER, "skipped-grid-barrier")                                                \
    X(PARTLY_CHECKED, "partly-checked")                                                            \
    X(ENDLESS_KERNEL, "endless-kernel")                                                            \
    X(TOO_MUCH_WORK, "too-much-work")                                                              \
    X(BARRIER_THREAD_COUNT, "barrier-thread-count")                                                \
    X(COPY_IN_FLIGHT, "copy-in-flight")                                                            \
    X(DEEP_RECURSION, "deep-recursion")                                                            \
    X(FAILED_ASSERTION, "failed-assertion")                                                        \
    X(TRAP, "trap")                                                                                \
    X(WRONG_DIRECTION, "wrong-direction")                                                          \
    X(TOO_MANY_BYTES, "too-many-bytes")                                                            \
    X(TOO_FEW_BYTES, "too-few-bytes")                                                              \
    X(SHORT_PITCH, "short-pitch")                                                                  \
    X(NO_SYMBOL, "no-symbol")                                                                      \
    X(FREED_TWICE, "freed-twice")                                                                  \
    X(WRONG_FREE, "wrong-free")                                                                    \
    X(UNSET_COPIED, "unset-copied")                                                                \
    X(KERNEL_RUNNING, "kernel-running")                                                            \
    X(COPY_RUNNING, "copy-running")                                                                \
    X(EARLY_TIMING, "early-timing")                                                                \
    X(LOST_OUTPUT, "lost-output")                                                                  \
    X(UNORDERED_STREAMS, "unordered-streams")                                                      \
    X(WRONG_ELEMENT, "wrong-element")                                                              \
    X(WRONG_INPUT, "wrong-input")                                                                  \
    X(MISSING_INPUT, "missing-input")                                                              \
    X(EXTRA_INPUT, "extra-input")                                                                  \
    X(REPEATED_INPUT, "repeated-input")                                                            \
    X(MISMATCHED_INPUTS, "mismatched-inputs")                                                      \
    X(MISPLACED_RESULT, "misplaced-result")                                                        \
    X(NOT_FINITE, "not-finite")                                                                    \
    X(UNREAD_ELEMENTS, "unread-elements")                                                          \
    X(RELOADED_ELEMENTS, "reloaded-elements")                                                      \
    X(WRONG_VALUE_STORED, "wrong-value-stored")                                                    \
    X(LOST_ELEMENTS, "lost-elements")                                                              \
    X(REPEATED_ELEMENTS, "repeated-elements")                                                      \
    X(MIXED_UP_ELEMENTS, "mixed-up-elements")                                                      \
    X(LOST_PRECISION, "lost-precision")                                                            \
    X(FOREIGN_VALUE, "foreign-value")                                                              \
    X(WRONG_OPERATION, "wrong-operation")                                                          \
    X(TESTED_VALUE, "tested-value")                                                                \
    X(LONG_CHAIN, "long-chain")                                                                    \
    X(ATOMIC_CHAIN, "atomic-chain")                                                                \
    X(MANY_ROUNDS, "many-rounds")

enum finding_cause {
    CAUSE_NONE, /* the code says all that is known */
#define X(id, name) CAUSE_##id,
    FINDING_CAUSES(X)
#undef X
    FINDING_CAUSE_COUNT
};

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_NOTE,
};

/* A point in a simulated run. The simulator is deterministic, so a replay passes it again. */
struct finding_moment {
    uint64_t tick;     /* the device's count of work once it had happened; 0: there is no moment */
    unsigned launch;   /* of the device's, from 0 */
    uint32_t block;    /* the running one, counted with x fastest */
    uint32_t barriers; /* that this block had passed */
    bool optimized;    /* it was a run of the optimized build */
    bool backward;     /* blocks and warps ran from last to first */
};

enum thread_action {
    THREAD_RUNS, /* nothing more exact applies */
    THREAD_READS,
    THREAD_WRITES,
    THREAD_UPDATES, /* atomically */
    THREAD_COMPUTES,
    THREAD_EXCHANGES, /* it calls a shuffle, a vote or __syncwarp */
    THREAD_WAITS,     /* at a barrier */
    THREAD_SKIPS,     /* it does not take part where the other thread expects it to */
    THREAD_EXITS,
};

struct finding_thread {
    unsigned block[3], thread[3]; /* blockIdx and threadIdx */
    enum thread_action action;
    unsigned line; /* where it does that */
    struct finding_moment moment;
};

enum {
    FINDING_MOST_THREADS = 2
};

enum cell_state {
    CELL_RIGHT = '.',
    CELL_WRONG = 'x',
    CELL_UNWRITTEN = '?',
};

/* The elements of a result around its first wrong one. Both texts have a line for each row. */
struct cell_map {
    const char *labels;    /* the name of the row's first element */
    const char *rows;      /* an enum cell_state for each element; NULL if there is no map */
    uint64_t wrong, total; /* in the whole result */
};

/* Any text but `message` may be NULL, and any number 0, where it does not apply. */
struct finding {
    enum finding_code code;
    enum severity severity;
    enum finding_cause cause;
    const char *rule;      /* the manifest's name for the broken rule */
    const char *file;      /* NULL for the checked file itself */
    const char *line_text; /* what `line` holds, if it is in another file */
    unsigned line, column;
    unsigned end_line, end_column; /* just past the last character that is meant */
    const char *message;           /* one clause, with no period at the end */
    unsigned related_line;         /* the other end of the story, such as a race's second access */
    const char *related_file, *related_line_text; /* as `file` and `line_text` */
    const char *related;                          /* what happens on that line, as a clause */
    const char *values, *related_values;          /* on those lines: "thread 0 has stride = 32" */
    const char *detail;     /* the concrete instance and the reason, in sentences */
    const char *figure;     /* preformatted lines of at most 76 columns */
    const char *advice;     /* the one next step */
    const char *section;    /* the lesson's heading that covers it */
    uint64_t n;             /* the smallest failing case */
    unsigned block;         /* its threads a block */
    const char *case_label; /* the same, as `--case` takes it: "n=64,block=64" */
    const char *replay;     /* the command that runs only this case */
    bool in_hidden_case;
    bool tells_of_larger_case; /* than the one named; `detail` says which */
    bool is_proven;            /* a change to `line` alone was found that makes the results right */
    struct cell_map map;
    const char *debug; /* the command that opens the debugger on it */

    /* The thread on `line` comes first. Where many do the same, one stands for them. */
    struct finding_thread threads[FINDING_MOST_THREADS];
    size_t thread_count;
    const char *variable; /* its bare name, as in "in" */
    bool has_index;
    int64_t index; /* of the element, counted through all dimensions; it may lie outside */
    struct finding_moment moment; /* when the run showed the mistake */
    /* The simulator's numbers for the instruction and the memory, which last as long as it does. */
    uint32_t site, region;
};

struct finding_list {
    struct finding *items;
    size_t count;
};

const char *finding_code_name(enum finding_code code);
bool finding_code_from_name(const char *name, enum finding_code *code);
/* What reports print in brackets: the rule's name if there is one, else the code's. */
const char *finding_name(const struct finding *finding);
const char *finding_cause_name(enum finding_cause cause); /* NULL for CAUSE_NONE */
const char *severity_name(enum severity severity);
const char *thread_action_name(enum thread_action action);

/* Appends a finding for the caller to fill in further. It moves when the list next grows.
 * The format is looked up as say.h describes. */
struct finding *finding_add(struct arena *arena, struct finding_list *list, enum finding_code code,
                            enum severity severity, unsigned line, const char *format, ...)
    PRINTF_LIKE(6, 7) NEVER_NULL;
/* Appends a copy of `finding` whose texts live in `arena`. */
struct finding *finding_copy(struct arena *arena, struct finding_list *list,
                             const struct finding *finding) NEVER_NULL;
const struct finding *finding_find(const struct finding_list *list, enum finding_code code,
                                   enum severity severity);
/* Whether it has a moment in a run of the code as written, which is what the debugger runs. */
static inline bool finding_can_be_shown(const struct finding *finding)
{
    return finding->moment.tick && !finding->moment.optimized;
}

/* Adds a sentence to a finding's detail. */
void finding_add_detail(struct arena *arena, struct finding *finding, const char *sentence);
const struct finding *finding_first_error(const struct finding_list *list);

#endif

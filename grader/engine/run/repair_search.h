/* repair_search.h: what the two files of the search for a repair share. */
#ifndef WARPLINGS_ENGINE_RUN_REPAIR_SEARCH_H
#define WARPLINGS_ENGINE_RUN_REPAIR_SEARCH_H

#include "engine/run/repair.h"

enum {
    REPAIR_KIND_COUNT = 6,
    REPAIR_QUICK_KINDS = 3, /* the first ones */
};

/* What the code shows of a register. */
struct register_facts {
    uint32_t first_set; /* the instruction */
    unsigned line, bytes;
    bool is_real, is_parameter;
    bool is_shared_array; /* it holds the start of one */
    bool is_used;
    bool is_variable; /* it has a name, or outlives its line */
    bool is_kept;     /* it is copied to a variable */
};

struct repair_search {
    struct arena *arena;
    const struct runnable *runnable;
    const struct ptx_module *reference;
    struct repair_case *cases; /* the quickest that the kernel fails comes first */
    size_t case_count;
    uint64_t spent;
    struct repair_lines lines;

    struct ptx_module module; /* a copy, in which one function at a time is changed */
    size_t insn_count;        /* in all of it */
    const struct ptx_function *function;
    const struct register_facts *registers; /* the function's */
    uint32_t pc;
    const struct ptx_insn *insn;
    bool on_reals; /* the kind of change at hand is made to those, or else to integers */
};

/* Whether the line at hand is known to have a repair, or the work is used up. */
bool repair_is_settled(const struct repair_search *s);
/* Runs the cases with `changed` in place of the function at hand. */
void repair_try(struct repair_search *s, struct ptx_function changed);

/* By register. */
const struct register_facts *repair_study_registers(struct arena *arena,
                                                    const struct ptx_function *function);
/* Tries every change of one kind on the instruction at hand. */
void repair_change(struct repair_search *s, size_t kind);

#endif

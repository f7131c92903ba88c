/* repair_changes.c: the changes that are tried on an instruction. Each undoes a common slip. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "engine/run/repair_search.h"

enum {
    MOST_VARIABLES = 48,
    MOST_BORROWED = 12,
    MOST_MENTIONS = 4,
    MOST_CALLS_TO_BUILTIN = 3,
    SPARE_REGISTERS = 1,
};

static void shift(uint32_t *position, uint32_t after, uint32_t by)
{
    if (*position != PTX_NONE && *position > after)
        *position += by;
}

/* Puts these in place of the instruction at hand. */
static void try_insns(struct repair_search *s, const struct ptx_insn *insns, uint32_t count)
{
    if (repair_is_settled(s))
        return;
    struct arena *arena = arena_new();
    const struct ptx_function *from = s->function;
    struct ptx_function to = *from;
    to.insn_count += count - 1;
    to.insns = ARENA_ARRAY(arena, struct ptx_insn, to.insn_count);
    to.loops = ARENA_ARRAY(arena, struct ptx_loop, to.loop_count);
    to.register_count += SPARE_REGISTERS;
    to.register_names = NULL;
    memcpy(to.insns, from->insns, s->pc * sizeof *insns);
    memcpy(to.insns + s->pc, insns, count * sizeof *insns);
    memcpy(to.insns + s->pc + count, s->insn + 1, (from->insn_count - s->pc - 1) * sizeof *insns);
    for (size_t i = 0; i < to.insn_count; i++) {
        if (to.insns[i].op != PTX_BRA)
            continue;
        shift(&to.insns[i].target, s->pc, count - 1);
        shift(&to.insns[i].join, s->pc, count - 1);
    }
    for (size_t i = 0; i < to.loop_count; i++) {
        to.loops[i] = from->loops[i];
        shift(&to.loops[i].header, s->pc, count - 1);
    }
    repair_try(s, to);
    arena_free(arena);
}

static void try_insn(struct repair_search *s, struct ptx_insn insn)
{
    try_insns(s, &insn, 1);
}

static void try_operand(struct repair_search *s, unsigned k, struct ptx_operand operand)
{
    struct ptx_insn insn = *s->insn;
    const struct ptx_operand *old = &insn.sources[k];
    if (old->kind == operand.kind && old->index == operand.index && old->value == operand.value)
        return;
    insn.sources[k] = operand;
    try_insn(s, insn);
}

static struct ptx_operand in_register(uint32_t index, unsigned bytes)
{
    return (struct ptx_operand){.kind = PTX_REGISTER, .index = index, .narrow = bytes <= 4};
}

static struct ptx_operand special(enum ptx_special which)
{
    return (struct ptx_operand){.kind = PTX_SPECIAL, .index = which};
}

static struct ptx_operand immediate(enum ptx_type type, double value)
{
    struct ptx_operand operand = {.kind = PTX_IMMEDIATE};
    if (ptx_type_is_float(type))
        number_write(type == PTX_F32 ? NUMBER_FLOAT : NUMBER_DOUBLE, &operand.value, value);
    else
        operand.value = (uint64_t)(int64_t)value & UINT64_MAX >> (64 - 8 * ptx_type_bytes(type));
    return operand;
}

static double value_of(enum ptx_type type, const struct ptx_operand *operand)
{
    if (ptx_type_is_float(type))
        return (double)number_read(type == PTX_F32 ? NUMBER_FLOAT : NUMBER_DOUBLE, &operand->value);
    return ptx_type_bytes(type) == 2 ? (int16_t)operand->value : (int32_t)operand->value;
}

/* An instruction of ours, at the place of the one at hand. */
static struct ptx_insn make(const struct repair_search *s, enum ptx_op op, enum ptx_type type,
                            struct ptx_operand to, struct ptx_operand a, struct ptx_operand b)
{
    bool is_real = ptx_type_is_float(type);
    return (struct ptx_insn){.op = (uint8_t)op,
                             .type = (uint8_t)type,
                             .mode = op == PTX_MUL && !is_real ? PTX_MODE_LO : PTX_MODE_NONE,
                             .rounding = op == PTX_DIV && is_real ? PTX_RN : PTX_ROUND_DEFAULT,
                             .destination_count = 1,
                             .source_count = b.kind == PTX_ABSENT ? 1 : 2,
                             .guard = s->insn->guard,
                             .destinations = {to},
                             .sources = {a, b},
                             .loop = s->insn->loop,
                             .line = s->insn->line};
}

/* The type in which to compute with source `k`, or PTX_UNTYPED if it is no number of the user's. */
static enum ptx_type operand_type(const struct repair_search *s, unsigned k)
{
    const struct ptx_insn *insn = s->insn;
    const struct ptx_operand *operand = &insn->sources[k];
    enum ptx_class class = ptx_op_class(insn->op);
    bool is_stored = (insn->op == PTX_ST || insn->op == PTX_ST_PARAM || insn->op == PTX_ATOM) && k;
    if ((class >= PTX_CLASS_MEMORY && !is_stored) || insn->op == PTX_CVTA ||
        operand->kind == PTX_VARIABLE || operand->kind == PTX_FUNCTION)
        return PTX_UNTYPED;
    enum ptx_type type = insn->op == PTX_CVT ? insn->source_type : insn->type;
    unsigned bytes = (insn->op == PTX_SHL || insn->op == PTX_SHR) && k ? 4 : ptx_type_bytes(type);
    bool is_real = ptx_type_is_float(type);
    if (operand->kind == PTX_REGISTER) {
        bytes = s->registers[operand->index].bytes;
        is_real |= s->registers[operand->index].is_real;
    }
    if (bytes < (is_real ? 4u : 2u) || type == PTX_PRED || type == PTX_F16X2)
        return PTX_UNTYPED;
    if (is_real)
        return bytes == 4 ? PTX_F32 : PTX_F64;
    return bytes == 2 ? PTX_S16 : bytes == 4 ? PTX_S32 : PTX_S64;
}

/* The compiler also makes copies where paths meet, and gives them the line that came before. */
static bool is_copy(const struct ptx_insn *insn)
{
    return insn->op == PTX_MOV && insn->sources[0].kind == PTX_REGISTER;
}

/* Uses `a OP b` in place of source `k`. */
static void try_value(struct repair_search *s, unsigned k, enum ptx_op op, struct ptx_operand a,
                      struct ptx_operand b)
{
    enum ptx_type type = operand_type(s, k);
    struct ptx_operand spare = in_register(s->function->register_count, ptx_type_bytes(type));
    struct ptx_insn insns[] = {make(s, op, type, spare, a, b), *s->insn};
    insns[1].sources[k] = spare;
    try_insns(s, insns, COUNT_OF(insns));
}

/* The nearest variables of a type that have been set by now. */
static size_t list_variables(const struct repair_search *s, enum ptx_type type,
                             struct ptx_operand out[MOST_VARIABLES])
{
    static const enum ptx_special built_in[] = {PTX_TID_X, PTX_TID_Y, PTX_NTID_X, PTX_CTAID_X,
                                                PTX_NCTAID_X};
    size_t count = 0;
    for (; type == PTX_S32 && count < COUNT_OF(built_in); count++)
        out[count] = special(built_in[count]);
    for (uint32_t pc = s->pc; pc-- > 0 && count < MOST_VARIABLES;) {
        const struct ptx_operand *set = s->function->insns[pc].destinations;
        const struct register_facts *facts =
            set->kind == PTX_REGISTER ? &s->registers[set->index] : NULL;
        if (facts && facts->first_set == pc && facts->is_variable &&
            facts->bytes == ptx_type_bytes(type) && facts->is_real == ptx_type_is_float(type))
            out[count++] = in_register(set->index, facts->bytes);
    }
    return count;
}

static void change_comparison(struct repair_search *s)
{
    struct ptx_insn insn = *s->insn;
    for (insn.compare = PTX_EQ; insn.compare <= PTX_GE; insn.compare++)
        if (insn.compare != s->insn->compare)
            try_insn(s, insn);
}

static void change_operator(struct repair_search *s)
{
    static const enum ptx_op kin[][6] = {{PTX_ADD, PTX_SUB, PTX_MUL, PTX_DIV, PTX_MIN, PTX_MAX},
                                         {PTX_DIV, PTX_REM},
                                         {PTX_AND, PTX_OR, PTX_XOR},
                                         {PTX_SHL, PTX_SHR}};
    const struct ptx_insn *insn = s->insn;
    const struct ptx_operand *in = insn->sources, none = {0};
    static_assert(PTX_MOV == 0, "a row of `kin` ends with zeros");
    for (size_t row = 0; row < COUNT_OF(kin); row++) {
        bool is_in_row = false;
        for (size_t i = 0; i < COUNT_OF(*kin) && kin[row][i]; i++)
            is_in_row |= kin[row][i] == insn->op;
        for (size_t i = 0; i < COUNT_OF(*kin) && kin[row][i] && is_in_row; i++)
            if (kin[row][i] != insn->op)
                try_insn(s, make(s, kin[row][i], insn->type, *insn->destinations, in[0], in[1]));
    }
    for (unsigned k = 0; k < 2; k++)
        try_insn(s, make(s, PTX_MOV, insn->type, *insn->destinations, in[k], none));
    if (insn->op == PTX_SUB || insn->op == PTX_DIV)
        try_insn(s, make(s, insn->op, insn->type, *insn->destinations, in[1], in[0]));
}

static void change_number(struct repair_search *s, unsigned k, enum ptx_type type)
{
    double old = value_of(type, &s->insn->sources[k]);
    double others[] = {old + 1, old - 1, 0, 1, -old, 2 * old, old / 2, -INFINITY, INFINITY};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        bool is_new = ptx_type_is_float(type) || isfinite(others[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= others[earlier] != others[i];
        if (is_new)
            try_operand(s, k, immediate(type, others[i]));
    }
}

/* The numbers that the reference has, as the one at hand may be a typing mistake for any. */
static void borrow_number(struct repair_search *s, unsigned k, enum ptx_type type)
{
    uint64_t tried[MOST_BORROWED];
    size_t count = 0;
    for (size_t f = 0; f < s->reference->function_count; f++) {
        const struct ptx_function *function = &s->reference->functions[f];
        for (size_t i = 0; i < function->insn_count * PTX_MOST_SOURCES; i++) {
            const struct ptx_insn *insn = &function->insns[i / PTX_MOST_SOURCES];
            const struct ptx_operand *operand = &insn->sources[i % PTX_MOST_SOURCES];
            bool is_new = operand->kind == PTX_IMMEDIATE && count < MOST_BORROWED &&
                          insn->op == s->insn->op && insn->type == s->insn->type;
            for (size_t earlier = 0; earlier < count; earlier++)
                is_new &= tried[earlier] != operand->value;
            if (!is_new)
                continue;
            tried[count++] = operand->value;
            try_operand(s, k, immediate(type, value_of(type, operand)));
        }
    }
}

/* Another member of a vector, or a neighboring element. */
static void change_offset(struct repair_search *s)
{
    struct ptx_operand address = s->insn->sources[0];
    for (int64_t by = -3; by <= 3 && address.kind == PTX_REGISTER && s->insn->sources[0].value;
         by++) {
        address.value = s->insn->sources[0].value + (uint64_t)by * ptx_type_bytes(s->insn->type);
        try_operand(s, 0, address);
    }
}

/* Another of the shared arrays that the function has named by now. */
static void change_array(struct repair_search *s, unsigned k)
{
    for (uint32_t i = 0; i < s->function->register_count; i++)
        if (s->registers[i].is_shared_array && s->registers[i].first_set < s->pc)
            try_operand(s, k, in_register(i, s->registers[i].bytes));
}

/* Whether a change within the function that the line at hand calls is one to that line alone. */
static bool is_only_caller(const struct repair_search *s)
{
    for (size_t i = 0; i < s->module.function_count; i++) {
        const struct ptx_function *function = &s->module.functions[i];
        for (size_t pc = 0; pc < function->insn_count; pc++) {
            const struct ptx_insn *other = &function->insns[pc];
            if (other->op == PTX_CALL && other->line && other->line != s->insn->line &&
                other->sources[0].kind == PTX_FUNCTION &&
                other->sources[0].index == s->insn->sources[0].index)
                return false;
        }
    }
    return true;
}

/* atomicAdd for another atomic, or a maximum and a minimum for each other. The -G build has each
 * some calls deep, in a function of its own. */
static void change_builtin(struct repair_search *s, const struct ptx_insn *call, unsigned depth)
{
    if (call->op != PTX_CALL || call->sources[0].kind != PTX_FUNCTION || !depth)
        return;
    struct ptx_function *callee = &s->module.functions[call->sources[0].index], written = *callee;
    for (size_t pc = 0; pc < written.insn_count && !written.insns[pc].line; pc++) {
        const struct ptx_insn *insn = &written.insns[pc];
        change_builtin(s, insn, depth - 1);
        bool is_extreme = insn->op == PTX_MIN || insn->op == PTX_MAX;
        bool is_other_atomic =
            insn->op == PTX_ATOM && insn->mode != PTX_MODE_ADD && insn->mode != PTX_MODE_CAS;
        if (!(is_extreme || is_other_atomic) || !is_only_caller(s))
            continue;
        struct arena *arena = arena_new();
        bool is_wide = ptx_type_bytes(insn->type) == 8;
        enum ptx_type types[] = {is_wide ? PTX_U64 : PTX_U32, is_wide ? PTX_F64 : PTX_F32};
        callee->insns = ARENA_ARRAY(arena, struct ptx_insn, written.insn_count);
        memcpy(callee->insns, written.insns, written.insn_count * sizeof *insn);
        if (is_extreme) {
            callee->insns[pc].op = insn->op == PTX_MIN ? PTX_MAX : PTX_MIN;
            try_insn(s, *s->insn);
        }
        for (size_t i = 0; is_other_atomic && i < COUNT_OF(types); i++) {
            callee->insns[pc].mode = PTX_MODE_ADD;
            callee->insns[pc].type = (uint8_t)types[i];
            try_insn(s, *s->insn);
        }
        *callee = written;
        arena_free(arena);
    }
}

/* `x = f(x)` for `f(x)`. */
static void keep_result(struct repair_search *s)
{
    const struct ptx_operand *result = s->insn->destinations;
    struct ptx_operand variables[MOST_VARIABLES];
    if (result->kind != PTX_REGISTER || s->registers[result->index].is_used ||
        s->registers[result->index].is_parameter)
        return;
    const struct register_facts *facts = &s->registers[result->index];
    enum ptx_type type = !facts->is_real ? PTX_S32 : facts->bytes == 8 ? PTX_F64 : PTX_F32;
    size_t count = facts->bytes == ptx_type_bytes(type) ? list_variables(s, type, variables) : 0;
    for (size_t i = 0; i < count; i++) {
        struct ptx_insn insn = *s->insn;
        insn.destinations[0] = variables[i];
        if (variables[i].kind == PTX_REGISTER)
            try_insn(s, insn);
    }
}

/* Another operator, atomic, number, array or built-in variable, an operator less, or a `=` more. */
static void change_token(struct repair_search *s)
{
    const struct ptx_insn *insn = s->insn;
    enum ptx_class class = ptx_op_class(insn->op);
    if (insn->op == PTX_SETP)
        change_comparison(s);
    if ((class == PTX_CLASS_ARITH || class == PTX_CLASS_BITS) && insn->source_count == 2 &&
        insn->destination_count == 1)
        change_operator(s);
    if (insn->op == PTX_LD || insn->op == PTX_ST)
        change_offset(s);
    if (insn->op == PTX_LD_PARAM)
        keep_result(s);
    change_builtin(s, insn, MOST_CALLS_TO_BUILTIN);
    for (unsigned k = 0; k < insn->source_count; k++) {
        const struct ptx_operand *operand = &insn->sources[k];
        if (operand->kind == PTX_IMMEDIATE && operand_type(s, k)) {
            change_number(s, k, operand_type(s, k));
            borrow_number(s, k, operand_type(s, k));
        }
        if (insn->op == PTX_ADD && operand->kind == PTX_REGISTER &&
            s->registers[operand->index].is_shared_array)
            change_array(s, k);
        for (unsigned i = 0; operand->kind == PTX_SPECIAL && i <= PTX_NCTAID_Z; i++)
            try_operand(s, k, special(i));
        for (uint32_t i = 0; operand->kind == PTX_VARIABLE && i < s->module.variable_count; i++)
            if (s->module.variables[i].space == PTX_SHARED &&
                s->module.variables[operand->index].space == PTX_SHARED)
                try_operand(s, k, (struct ptx_operand){.kind = PTX_VARIABLE, .index = i});
    }
}

/* Where a line uses an integer variable of another line. */
struct mention {
    uint32_t pc;
    unsigned k;
    uint32_t index; /* the register */
};

/* Those from the instruction at hand on. */
static size_t list_mentions(const struct repair_search *s, unsigned bytes,
                            struct mention out[MOST_MENTIONS])
{
    size_t count = 0;
    for (uint32_t pc = s->pc; pc < s->function->insn_count; pc++) {
        const struct ptx_insn *insn = &s->function->insns[pc];
        for (unsigned k = 0; insn->line == s->insn->line && k < insn->source_count; k++) {
            const struct ptx_operand *operand = &insn->sources[k];
            const struct register_facts *facts =
                operand->kind == PTX_REGISTER ? &s->registers[operand->index] : NULL;
            if (facts && facts->bytes == bytes && !facts->is_real && facts->line != insn->line &&
                !is_copy(insn) && count < MOST_MENTIONS)
                out[count++] = (struct mention){pc, k, operand->index};
        }
    }
    return count;
}

static void try_mentions(struct repair_search *s, const struct mention *mentions, size_t count)
{
    if (repair_is_settled(s))
        return;
    struct arena *arena = arena_new();
    struct ptx_function changed = *s->function;
    changed.insns = ARENA_ARRAY(arena, struct ptx_insn, changed.insn_count);
    memcpy(changed.insns, s->function->insns, changed.insn_count * sizeof *changed.insns);
    for (size_t i = 0; i < count; i++)
        changed.insns[mentions[i].pc].sources[mentions[i].k].index = mentions[i].index;
    repair_try(s, changed);
    arena_free(arena);
}

/* Rows for columns: an index trades places with a later one, and a size between them may change. */
static void trade_mentions(struct repair_search *s, unsigned bytes)
{
    struct mention all[MOST_MENTIONS];
    size_t count = list_mentions(s, bytes, all);
    for (size_t a = 0; a < count && all[a].pc == s->pc; a++) {
        for (size_t b = a + 1; b < count; b++) {
            struct mention traded[] = {all[a], all[b], {0}};
            traded[0].index = all[b].index;
            traded[1].index = all[a].index;
            if (all[a].index != all[b].index)
                try_mentions(s, traded, 2);
            for (size_t size = a + 1; size < b; size++) {
                traded[2] = all[size];
                for (uint32_t to = 0;
                     s->registers[all[size].index].is_parameter && to < s->function->register_count;
                     to++) {
                    traded[2].index = to;
                    if (s->registers[to].is_parameter && s->registers[to].bytes == bytes)
                        try_mentions(s, traded, 3);
                }
            }
        }
    }
}

/* Two indices, or two arrays. */
static void trade_places(struct repair_search *s)
{
    trade_mentions(s, sizeof(uint32_t));
    trade_mentions(s, sizeof(uint64_t));
}

static bool is_at_hand(const struct repair_search *s, enum ptx_type type)
{
    return type != PTX_UNTYPED && ptx_type_is_float(type) == s->on_reals;
}

/* `+=` for `=`. */
static void add_to_memory(struct repair_search *s)
{
    enum ptx_type type = operand_type(s, 1);
    struct ptx_operand spare = in_register(s->function->register_count, ptx_type_bytes(type));
    struct ptx_insn insns[] = {*s->insn, make(s, PTX_ADD, type, spare, spare, s->insn->sources[1]),
                               *s->insn};
    insns[0].op = PTX_LD;
    insns[0].source_count = insns[0].destination_count = 1;
    insns[0].destinations[0] = insns[2].sources[1] = spare;
    try_insns(s, insns, COUNT_OF(insns));
}

/* `blockIdx.x * blockDim.x + threadIdx.x` for `threadIdx.x`. */
static void add_block_start(struct repair_search *s)
{
    unsigned axis = s->insn->sources[0].index - PTX_TID_X;
    struct ptx_operand spare = in_register(s->function->register_count, 4);
    struct ptx_insn insns[] = {
        make(s, PTX_MUL, PTX_S32, spare, special(PTX_CTAID_X + axis), special(PTX_NTID_X + axis)),
        make(s, PTX_ADD, PTX_S32, *s->insn->destinations, spare, s->insn->sources[0])};
    try_insns(s, insns, COUNT_OF(insns));
}

/* `if (threadIdx.x == 0)` in front. */
static void leave_to_thread_zero(struct repair_search *s)
{
    struct ptx_operand spare = in_register(s->function->register_count, 1);
    struct ptx_insn insns[] = {
        make(s, PTX_SETP, PTX_S32, spare, special(PTX_TID_X), immediate(PTX_S32, 0)), *s->insn};
    insns[0].compare = PTX_EQ;
    insns[1].guard = spare;
    try_insns(s, insns, COUNT_OF(insns));
}

/* Another variable, one more or less, or a condition less. */
static void change_operand(struct repair_search *s)
{
    const struct ptx_insn *insn = s->insn;
    struct ptx_operand variables[MOST_VARIABLES];
    if (is_copy(insn))
        return;
    for (unsigned k = 0; k < insn->source_count; k++) {
        enum ptx_type type = operand_type(s, k);
        const struct ptx_operand *operand = &insn->sources[k];
        if (!is_at_hand(s, type))
            continue;
        bool is_name = operand->kind != PTX_REGISTER || insn->op == PTX_ST ||
                       insn->op == PTX_ST_PARAM || s->registers[operand->index].is_variable;
        size_t count = is_name ? list_variables(s, type, variables) : 0;
        for (size_t i = 0; i < count; i++)
            try_operand(s, k, variables[i]);
        if (is_name && operand->kind == PTX_REGISTER)
            try_operand(s, k, immediate(type, 1));
        for (size_t i = 0; type == PTX_S32 && operand->kind == PTX_IMMEDIATE && i < count; i++)
            try_value(s, k, PTX_SUB, variables[i], immediate(type, 1));
        if (s->on_reals || operand->kind == PTX_IMMEDIATE)
            continue;
        try_value(s, k, PTX_ADD, *operand, immediate(type, 1));
        try_value(s, k, PTX_SUB, *operand, immediate(type, 1));
    }
    if (insn->op == PTX_ST && insn->source_count == 2 && is_at_hand(s, operand_type(s, 1)))
        add_to_memory(s);
    if (s->on_reals)
        return;
    if (insn->op == PTX_ST || insn->op == PTX_ATOM || insn->op == PTX_CALL)
        leave_to_thread_zero(s);
    for (uint64_t truth = 0; truth <= 1 && insn->op == PTX_SETP; truth++)
        try_insn(s, make(s, PTX_MOV, PTX_PRED, *insn->destinations,
                         (struct ptx_operand){.kind = PTX_IMMEDIATE, .value = truth},
                         (struct ptx_operand){0}));
    if (insn->op == PTX_MOV && insn->sources[0].kind == PTX_SPECIAL &&
        insn->sources[0].index <= PTX_TID_Z)
        add_block_start(s);
}

/* `+=` for `=`, in a variable. */
static void add_to_variable(struct repair_search *s)
{
    const struct ptx_operand *to = s->insn->destinations;
    struct ptx_operand variables[MOST_VARIABLES];
    if (!s->insn->destination_count || to->kind != PTX_REGISTER || is_copy(s->insn))
        return;
    const struct register_facts *facts = &s->registers[to->index];
    enum ptx_type type = !facts->is_real ? PTX_S32 : facts->bytes == 8 ? PTX_F64 : PTX_F32;
    size_t count = is_at_hand(s, type) && facts->bytes == ptx_type_bytes(type) && facts->is_kept
                       ? list_variables(s, type, variables)
                       : 0;
    for (size_t i = 0; i < count; i++) {
        struct ptx_insn insns[] = {*s->insn, make(s, PTX_ADD, type, *to, *to, variables[i])};
        try_insns(s, insns, COUNT_OF(insns));
    }
}

/* A term or a factor that was left out. */
static void add_term(struct repair_search *s)
{
    static const enum ptx_op ops[] = {PTX_ADD, PTX_SUB, PTX_MUL};
    struct ptx_operand variables[MOST_VARIABLES];
    add_to_variable(s);
    for (unsigned k = 0; k < s->insn->source_count; k++) {
        enum ptx_type type = operand_type(s, k);
        const struct ptx_operand *operand = &s->insn->sources[k];
        if (!is_at_hand(s, type) || type == PTX_S64 || operand->kind == PTX_IMMEDIATE ||
            (is_copy(s->insn) && s->registers[operand->index].line != s->insn->line))
            continue;
        size_t count = list_variables(s, type, variables);
        for (size_t i = 0; i < count * COUNT_OF(ops); i++)
            try_value(s, k, ops[i % COUNT_OF(ops)], *operand, variables[i / COUNT_OF(ops)]);
    }
}

const struct register_facts *repair_study_registers(struct arena *arena,
                                                    const struct ptx_function *function)
{
    struct register_facts *all =
        ARENA_ARRAY(arena, struct register_facts, function->register_count);
    for (uint32_t pc = (uint32_t)function->insn_count; pc-- > 0;) {
        const struct ptx_insn *insn = &function->insns[pc];
        bool is_parameter =
            insn->op == PTX_LD_PARAM && function->param_count &&
            insn->sources[0].index <= function->params[function->param_count - 1].first_register;
        unsigned bytes = ptx_type_bytes(insn->op == PTX_SETP ? PTX_PRED : insn->type);
        if (bytes == 1 && insn->op != PTX_SETP && insn->type != PTX_PRED)
            bytes = 2; /* no register is narrower */
        for (unsigned d = 0; d < insn->destination_count; d++)
            if (insn->destinations[d].kind == PTX_REGISTER)
                all[insn->destinations[d].index] = (struct register_facts){
                    .first_set = pc,
                    .line = insn->line,
                    .bytes = insn->mode == PTX_MODE_WIDE ? 2 * bytes : bytes,
                    .is_real = ptx_type_is_float(insn->type) && insn->op != PTX_SETP,
                    .is_parameter = is_parameter,
                    .is_shared_array = insn->op == PTX_CVTA && insn->space == PTX_SHARED,
                    .is_variable = is_parameter};
    }
    for (size_t pc = 0; pc < function->insn_count; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        bool is_named = is_copy(insn) && function->register_names &&
                        function->register_names[insn->destinations[0].index];
        for (unsigned k = 0; k < insn->source_count; k++) {
            struct register_facts *facts =
                insn->sources[k].kind == PTX_REGISTER ? &all[insn->sources[k].index] : NULL;
            if (!facts)
                continue;
            facts->is_variable |= is_named || (facts->line != insn->line && !is_copy(insn));
            facts->is_used = true;
            facts->is_kept |= is_copy(insn);
        }
    }
    return all;
}

void repair_change(struct repair_search *s, size_t kind)
{
    /* The likeliest and the fewest come first. */
    static const struct {
        void (*change)(struct repair_search *s);
        bool on_reals;
    } kinds[] = {{change_token, false}, {trade_places, false},   {change_operand, true},
                 {add_term, true},      {change_operand, false}, {add_term, false}};
    static_assert(COUNT_OF(kinds) == REPAIR_KIND_COUNT, "each kind has a row");
    s->on_reals = kinds[kind].on_reals;
    kinds[kind].change(s);
}

#include "engine/analysis/split_update.h"

enum {
    MOST_STEPS_BACK = 32,
    MOST_INGREDIENTS = 16
};

static bool is_same_register(const struct ptx_operand *a, const struct ptx_operand *b)
{
    return a->kind == PTX_REGISTER && b->kind == PTX_REGISTER && a->index == b->index;
}

static bool reads_register(const struct ptx_insn *insn, const struct ptx_operand *operand)
{
    for (unsigned k = 0; k < insn->source_count; k++)
        if (is_same_register(&insn->sources[k], operand))
            return true;
    return false;
}

/* Starts just after `insn`, where a use usually is. */
static bool result_is_used(const struct ptx_function *function, const struct ptx_insn *insn)
{
    size_t start = (size_t)(insn - function->insns);
    for (size_t i = 1; i <= function->insn_count && insn->destination_count; i++)
        if (reads_register(&function->insns[(start + i) % function->insn_count],
                           insn->destinations))
            return true;
    return false;
}

/* As it was before any copy: an atomic takes a variable's address from a register. */
static struct ptx_operand address_of(const struct ptx_function *function,
                                     const struct ptx_insn *access)
{
    struct ptx_operand address = access->sources[0];
    for (const struct ptx_insn *insn = access;
         insn > function->insns && access - insn < MOST_STEPS_BACK;) {
        insn--;
        if (!is_same_register(&address, insn->destinations))
            continue;
        if (insn->op != PTX_MOV && insn->op != PTX_CVTA)
            break;
        uint64_t offset = address.value;
        address = insn->sources[0];
        address.value += offset;
    }
    return address;
}

static bool is_same_place(struct ptx_operand a, struct ptx_operand b)
{
    return a.kind == b.kind && a.index == b.index && a.value == b.value;
}

static bool has_same_address(const struct ptx_function *function, const struct ptx_insn *read,
                             const struct ptx_insn *write)
{
    return is_same_place(read->sources[0], write->sources[0]) ||
           is_same_place(address_of(function, read), address_of(function, write));
}

static bool is_exchange(const struct ptx_insn *insn)
{
    return insn->op == PTX_ATOM && insn->mode == PTX_MODE_EXCH;
}

static bool adds_two_registers(const struct ptx_insn *insn)
{
    return (insn->op == PTX_ADD || insn->op == PTX_FMA) && insn->sources[0].kind == PTX_REGISTER &&
           insn->sources[1].kind == PTX_REGISTER;
}

/* Follows the written value back to a read of its address, and gives that read or NULL. An exchange
 * as that read has taken the old value out, so that no other thread has it too. */
static const struct ptx_insn *find_own_read(const struct ptx_function *function,
                                            const struct ptx_insn *write, bool needs_sum)
{
    const struct ptx_operand *wanted[MOST_INGREDIENTS] = {&write->sources[write->source_count - 1]};
    size_t count = 1;
    for (const struct ptx_insn *insn = write;
         insn > function->insns && write - insn < MOST_STEPS_BACK;) {
        insn--;
        size_t i = 0;
        while (i < count && !is_same_register(wanted[i], insn->destinations))
            i++;
        if (i == count)
            continue;
        wanted[i] = wanted[--count];
        if (insn->op == PTX_LD || insn->op == PTX_ATOM) {
            if (has_same_address(function, insn, write))
                return is_exchange(insn) || needs_sum ? NULL : insn;
            continue;
        }
        needs_sum &= !adds_two_registers(insn);
        for (unsigned k = 0; k < insn->source_count && count < MOST_INGREDIENTS; k++)
            if (insn->sources[k].kind == PTX_REGISTER)
                wanted[count++] = &insn->sources[k];
    }
    return NULL;
}

/* The read with which a split update begins, or NULL if `insn` ends none. */
static const struct ptx_insn *find_first_half(const struct ptx_function *function,
                                              const struct ptx_insn *insn)
{
    /* Lock-free code lets a swap fail that another thread makes in its place, such as the step of a
     * queue's tail. So a swap counts only if it brings a term of its own. */
    bool swaps = insn->op == PTX_ATOM && insn->mode == PTX_MODE_CAS;
    if (!(insn->flags & PTX_STRONG) || !(insn->op == PTX_ST || is_exchange(insn) || swaps))
        return NULL;
    const struct ptx_insn *read = find_own_read(function, insn, swaps);
    return read && !result_is_used(function, insn) ? read : NULL;
}

/* The one instruction that sets a register, or NULL. */
static const struct ptx_insn *only_setter(const struct ptx_function *function,
                                          const struct ptx_operand *operand)
{
    const struct ptx_insn *setter = NULL;
    for (size_t i = 0; i < function->insn_count; i++) {
        for (unsigned k = 0; k < function->insns[i].destination_count; k++) {
            if (!is_same_register(&function->insns[i].destinations[k], operand))
                continue;
            if (setter)
                return NULL;
            setter = &function->insns[i];
        }
    }
    return setter && setter->guard.kind == PTX_ABSENT ? setter : NULL;
}

/* Whether a value is made from constants, the launch's shape and a kernel's parameters alone, in at
 * most `*steps` instructions. */
static bool is_same_for_all(const struct ptx_function *function, const struct ptx_operand *operand,
                            unsigned *steps)
{
    if (operand->kind == PTX_SPECIAL)
        return (operand->index >= PTX_NTID_X && operand->index <= PTX_NTID_Z) ||
               (operand->index >= PTX_NCTAID_X && operand->index <= PTX_NCTAID_Z);
    if (operand->kind == PTX_PARAM) {
        bool is_argument = false;
        for (size_t i = 0; i < function->param_count; i++)
            is_argument |= function->params[i].first_register == operand->index;
        return is_argument && function->is_kernel;
    }
    if (operand->kind != PTX_REGISTER)
        return operand->kind == PTX_IMMEDIATE;
    const struct ptx_insn *insn = *steps ? only_setter(function, operand) : NULL;
    if (!insn || (ptx_op_class(insn->op) >= PTX_CLASS_MEMORY && insn->op != PTX_LD_PARAM))
        return false;
    --*steps;
    for (unsigned k = 0; k < insn->source_count; k++)
        if (!is_same_for_all(function, &insn->sources[k], steps))
            return false;
    return true;
}

/* Whether all threads make the same change, and to make it twice is to make it once. That holds for
 * any chain of `&` and `|`, and for any of min and max. */
static bool is_idempotent(const struct ptx_function *function, const struct ptx_insn *read,
                          const struct ptx_insn *write)
{
    const struct ptx_operand *value = &write->sources[write->source_count - 1];
    const struct ptx_insn *clamp = NULL;
    bool has_bits = false;
    for (unsigned steps = MOST_STEPS_BACK; steps && !(clamp && has_bits);) {
        const struct ptx_insn *insn = only_setter(function, value);
        if (!insn || insn == read)
            return insn == read;
        steps--;
        value = &insn->sources[0];
        if (insn->op == PTX_MOV)
            continue;
        if (insn->op == PTX_AND || insn->op == PTX_OR)
            has_bits = true;
        else if ((insn->op == PTX_MIN || insn->op == PTX_MAX) &&
                 (!clamp || clamp->type == insn->type))
            clamp = insn;
        else
            return false;
        if (is_same_for_all(function, &insn->sources[0], &steps))
            value = &insn->sources[1];
        else if (!is_same_for_all(function, &insn->sources[1], &steps))
            return false;
    }
    return false;
}

/* Even an idempotent update can wipe out another one. */
static bool has_other_update(const struct ptx_function *function, const struct ptx_insn *write)
{
    for (const struct ptx_insn *insn = function->insns;
         insn < function->insns + function->insn_count; insn++) {
        bool only_reads = (insn->mode == PTX_MODE_ADD || insn->mode == PTX_MODE_OR) &&
                          insn->sources[1].kind == PTX_IMMEDIATE && !insn->sources[1].value;
        bool updates = (insn->op == PTX_ATOM && !is_exchange(insn) && !only_reads) ||
                       find_first_half(function, insn);
        if (updates && insn != write && has_same_address(function, insn, write))
            return true;
    }
    return false;
}

bool ends_split_update(const struct ptx_function *function, const struct ptx_insn *insn)
{
    const struct ptx_insn *read = find_first_half(function, insn);
    return read && (!is_idempotent(function, read, insn) || has_other_update(function, insn));
}

bool module_has_split_update(const struct ptx_module *module)
{
    for (const struct ptx_function *function = module->functions;
         function != module->functions + module->function_count; function++)
        for (size_t i = 0; i < function->insn_count; i++)
            if (ends_split_update(function, &function->insns[i]))
                return true;
    return false;
}

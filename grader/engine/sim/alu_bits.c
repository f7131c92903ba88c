/* alu_bits.c: logic, shifts and bit fields for one lane. */
#include "engine/sim/alu_lane.h"

static uint64_t and_bits(struct lane *lane)
{
    return extend(lane->a & lane->b, lane->type);
}

static uint64_t or_bits(struct lane *lane)
{
    return extend(lane->a | lane->b, lane->type);
}

static uint64_t xor_bits(struct lane *lane)
{
    return extend(lane->a ^ lane->b, lane->type);
}

static uint64_t not_bits(struct lane *lane)
{
    return extend(~lane->a, lane->type);
}

static uint64_t is_zero(struct lane *lane)
{
    return extend(lane->a, lane->type) == 0;
}

static uint64_t truth_table(struct lane *lane)
{
    uint64_t bits = 0;
    for (unsigned row = 0; row < 8; row++)
        if (lane->e >> row & 1)
            bits |= (row & 4 ? lane->a : ~lane->a) & (row & 2 ? lane->b : ~lane->b) &
                    (row & 1 ? lane->c : ~lane->c);
    return (uint32_t)bits;
}

static uint64_t shifted_left(uint64_t value, uint32_t count)
{
    return count < 64 ? value << count : 0;
}

static uint64_t shifted_right(uint64_t bits, enum ptx_type type, uint32_t count)
{
    uint64_t value = extend(bits, type);
    if (ptx_type_is_signed(type))
        return (uint64_t)((int64_t)value >> (count < 64 ? count : 63));
    return count < 64 ? value >> count : 0;
}

static uint64_t shift_left(struct lane *lane)
{
    return extend(shifted_left(lane->a, (uint32_t)lane->b), lane->type);
}

static uint64_t shift_right(struct lane *lane)
{
    return shifted_right(lane->a, lane->type, (uint32_t)lane->b);
}

static uint64_t b_above_a(const struct lane *lane)
{
    return lane->b << 32 | (uint32_t)lane->a;
}

static uint64_t funnel_shift(struct lane *lane)
{
    uint32_t count = (uint32_t)lane->c;
    if (!(lane->insn->flags & PTX_CLAMP))
        count &= 31;
    else if (count > 32)
        count = 32;
    return (uint32_t)(b_above_a(lane) >> (lane->insn->mode == PTX_MODE_LEFT ? 32 - count : count));
}

/* PTX says that only the low byte of a position or a length counts; the 64-bit forms read it all.
 */
static uint32_t field_size(const struct lane *lane, uint64_t operand)
{
    return type_bits(lane->type) == 64 ? (uint32_t)operand : (uint8_t)operand;
}

static uint64_t extract_field(struct lane *lane)
{
    uint32_t length = field_size(lane, lane->c);
    return extend_bits(shifted_right(lane->a, lane->type, field_size(lane, lane->b)),
                       length < 64 ? length : 64, ptx_type_is_signed(lane->type));
}

static uint64_t insert_field(struct lane *lane)
{
    uint32_t at = field_size(lane, lane->c);
    uint64_t field = shifted_left(low_bits(UINT64_MAX, field_size(lane, lane->e)), at);
    return extend((lane->b & ~field) | (shifted_left(lane->a, at) & field), lane->type);
}

static uint64_t make_mask(struct lane *lane)
{
    uint32_t kept = lane->insn->flags & PTX_CLAMP ? UINT32_MAX : 31;
    return (uint32_t)shifted_left(low_bits(UINT32_MAX, (uint32_t)lane->b & kept),
                                  (uint32_t)lane->a & kept);
}

/* Each nibble of c picks a byte; its top bit asks for that byte's sign instead. */
static uint64_t permute(struct lane *lane)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = lane->c >> (4 * i) & 15;
        uint64_t byte = b_above_a(lane) >> (8 * (selector & 7)) & 0xff;
        bytes |= (selector & 8 ? (byte >> 7) * 0xff : byte) << (8 * i);
    }
    return bytes;
}

static uint64_t reverse(struct lane *lane)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < type_bits(lane->type); i++)
        reversed = reversed << 1 | (lane->a >> i & 1);
    return reversed;
}

static unsigned bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static uint64_t find_highest(struct lane *lane)
{
    uint64_t value = extend(lane->a, lane->type);
    if (ptx_type_is_signed(lane->type) && (int64_t)value < 0)
        value = ~value;
    if (!value)
        return UINT32_MAX;
    unsigned length = bit_length(value);
    return lane->insn->flags & PTX_SHIFT_AMOUNT ? type_bits(lane->type) - length : length - 1;
}

static uint64_t leading_zeros(struct lane *lane)
{
    return type_bits(lane->type) - bit_length(extend(lane->a, lane->type));
}

static uint64_t population(struct lane *lane)
{
    return (uint64_t)__builtin_popcountll(extend(lane->a, lane->type));
}

static uint64_t find_nth(struct lane *lane)
{
    int64_t offset = (int32_t)lane->c;
    uint32_t at = (uint32_t)lane->b;
    if (offset == 0)
        return at < 32 && lane->a >> at & 1 ? at : UINT32_MAX;
    uint32_t step = offset > 0 ? 1 : UINT32_MAX;
    for (int64_t left = offset > 0 ? offset : -offset; at < 32; at += step)
        if (lane->a >> at & 1 && --left == 0)
            return at;
    return UINT32_MAX;
}

static uint64_t copy_sign(struct lane *lane)
{
    uint64_t magnitude = low_bits(UINT64_MAX, type_bits(lane->type) - 1);
    return extend((lane->a & ~magnitude) | (lane->b & magnitude), lane->type);
}

const struct lane_rule alu_bit_rules[PTX_OP_COUNT] = {
    [PTX_AND] = {T_PRED | T_BITS, and_bits},
    [PTX_OR] = {T_PRED | T_BITS, or_bits},
    [PTX_XOR] = {T_PRED | T_BITS, xor_bits},
    [PTX_NOT] = {T_PRED | T_BITS, not_bits},
    [PTX_CNOT] = {T_BITS, is_zero},
    [PTX_LOP3] = {T_B32, truth_table},
    [PTX_SHL] = {T_BITS, shift_left},
    [PTX_SHR] = {T_BITS | T_INT, shift_right},
    [PTX_SHF] = {T_B32, funnel_shift},
    [PTX_BFE] = {T_I32 | T_I64, extract_field},
    [PTX_BFI] = {T_B32 | T_B64, insert_field},
    [PTX_BMSK] = {T_B32, make_mask},
    [PTX_PRMT] = {T_B32, permute},
    [PTX_BREV] = {T_B32 | T_B64, reverse},
    [PTX_BFIND] = {T_I32 | T_I64, find_highest},
    [PTX_CLZ] = {T_B32 | T_B64, leading_zeros},
    [PTX_POPC] = {T_B32 | T_B64, population},
    [PTX_FNS] = {T_B32, find_nth},
    [PTX_COPYSIGN] = {T_REAL, copy_sign},
};

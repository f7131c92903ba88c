/* opcode.c: the modifiers and operands that each opcode takes. A modifier is never dropped unless
 * it is known not to change the result. Which types an opcode computes on is the simulator's to
 * say. */
#include "engine/ptx/opcode.h"

/* Kinds of modifier. */
enum {
    TYPE = 1 << 0,
    SOURCE_TYPE = 1 << 1,
    MODE = 1 << 2,
    COMPARE = 1 << 3,
    ROUNDING = 1 << 4,
    FLOAT_FLAG = 1 << 5,
    CARRY = 1 << 6,
    CLAMP = 1 << 7,
    SHIFT_AMOUNT = 1 << 8,
    SPACE = 1 << 9,
    PARAM = 1 << 10,
    VECTOR = 1 << 11,
    ORDER = 1 << 12,
    CACHE = 1 << 13,
    SYNC = 1 << 14,
    UNIFORM = 1 << 15,
    TO = 1 << 16,
    BARRIER = 1 << 17,
    WARP = 1 << 18,
    ALIGNED = 1 << 19,

    FLOAT = ROUNDING | FLOAT_FLAG,
    ACCESS = SPACE | PARAM | VECTOR | ORDER | CACHE,
    FLAGS = FLOAT_FLAG | CARRY | CLAMP | SHIFT_AMOUNT | ORDER | TO,
};

struct modifier {
    const char *word;
    unsigned kind, value;
};

/* clang-format off */
static const struct modifier modifiers[] = {
    {".b32", TYPE, PTX_B32}, {".u32", TYPE, PTX_U32}, {".s32", TYPE, PTX_S32},
    {".b64", TYPE, PTX_B64}, {".u64", TYPE, PTX_U64}, {".s64", TYPE, PTX_S64},
    {".f32", TYPE, PTX_F32}, {".f64", TYPE, PTX_F64}, {".pred", TYPE, PTX_PRED},
    {".b16", TYPE, PTX_B16}, {".u16", TYPE, PTX_U16}, {".s16", TYPE, PTX_S16},
    {".b8", TYPE, PTX_B8}, {".u8", TYPE, PTX_U8}, {".s8", TYPE, PTX_S8},
    {".f16", TYPE, PTX_F16}, {".f16x2", TYPE, PTX_F16X2},

    {".param", PARAM, 0}, {".param::entry", PARAM, 0}, {".param::func", PARAM, 0},
    {".global", SPACE, PTX_GLOBAL}, {".shared", SPACE, PTX_SHARED},
    {".shared::cta", SPACE, PTX_SHARED}, {".local", SPACE, PTX_LOCAL}, {".const", SPACE, PTX_CONST},
    {".v2", VECTOR, 2}, {".v4", VECTOR, 4},
    {".uni", UNIFORM, 0}, {".to", TO, PTX_FROM_GENERIC}, {".sync", SYNC, 0}, {".warp", WARP, 0},
    {".red", BARRIER, 0}, {".aligned", ALIGNED, 0}, {".cta", BARRIER, 0},

    {".eq", COMPARE, PTX_EQ}, {".ne", COMPARE, PTX_NE}, {".lt", COMPARE, PTX_LT},
    {".le", COMPARE, PTX_LE}, {".gt", COMPARE, PTX_GT}, {".ge", COMPARE, PTX_GE},
    {".lo", COMPARE, PTX_LT}, {".ls", COMPARE, PTX_LE}, {".hi", COMPARE, PTX_GT},
    {".hs", COMPARE, PTX_GE}, {".equ", COMPARE, PTX_EQU}, {".neu", COMPARE, PTX_NEU},
    {".ltu", COMPARE, PTX_LTU}, {".leu", COMPARE, PTX_LEU}, {".gtu", COMPARE, PTX_GTU},
    {".geu", COMPARE, PTX_GEU}, {".num", COMPARE, PTX_NUM}, {".nan", COMPARE, PTX_NAN},

    {".lo", MODE, PTX_MODE_LO}, {".hi", MODE, PTX_MODE_HI}, {".wide", MODE, PTX_MODE_WIDE},
    {".and", MODE, PTX_MODE_AND}, {".or", MODE, PTX_MODE_OR}, {".xor", MODE, PTX_MODE_XOR},
    {".add", MODE, PTX_MODE_ADD}, {".min", MODE, PTX_MODE_MIN}, {".max", MODE, PTX_MODE_MAX},
    {".inc", MODE, PTX_MODE_INC}, {".dec", MODE, PTX_MODE_DEC}, {".exch", MODE, PTX_MODE_EXCH},
    {".cas", MODE, PTX_MODE_CAS}, {".popc", MODE, PTX_MODE_POPC},
    {".arrive", MODE, PTX_MODE_ARRIVE},
    {".up", MODE, PTX_MODE_UP}, {".down", MODE, PTX_MODE_DOWN}, {".bfly", MODE, PTX_MODE_BFLY},
    {".idx", MODE, PTX_MODE_IDX}, {".all", MODE, PTX_MODE_ALL}, {".any", MODE, PTX_MODE_ANY},
    {".uni", MODE, PTX_MODE_UNI}, {".ballot", MODE, PTX_MODE_BALLOT},
    {".l", MODE, PTX_MODE_LEFT}, {".r", MODE, PTX_MODE_RIGHT},
    {".finite", MODE, PTX_MODE_FINITE}, {".infinite", MODE, PTX_MODE_INFINITE},
    {".number", MODE, PTX_MODE_NUMBER}, {".notanumber", MODE, PTX_MODE_NOTANUMBER},
    {".normal", MODE, PTX_MODE_NORMAL}, {".subnormal", MODE, PTX_MODE_SUBNORMAL},

    {".rn", ROUNDING, PTX_RN}, {".rz", ROUNDING, PTX_RZ}, {".rm", ROUNDING, PTX_RM},
    {".rp", ROUNDING, PTX_RP}, {".rni", ROUNDING, PTX_RNI}, {".rzi", ROUNDING, PTX_RZI},
    {".rmi", ROUNDING, PTX_RMI}, {".rpi", ROUNDING, PTX_RPI},
    {".approx", ROUNDING, PTX_APPROX}, {".full", ROUNDING, PTX_FULL},

    {".ftz", FLOAT_FLAG, PTX_FTZ}, {".sat", FLOAT_FLAG, PTX_SAT}, {".cc", CARRY, PTX_CARRY_OUT},
    {".clamp", CLAMP, PTX_CLAMP}, {".wrap", CLAMP, 0},
    {".shiftamt", SHIFT_AMOUNT, PTX_SHIFT_AMOUNT},

    {".volatile", ORDER, PTX_VOLATILE}, {".weak", ORDER, 0}, {".sc", ORDER, 0},
    {".relaxed", ORDER, PTX_STRONG}, {".acquire", ORDER, PTX_STRONG | PTX_ACQUIRE},
    {".release", ORDER, PTX_STRONG | PTX_RELEASE},
    {".acq_rel", ORDER, PTX_STRONG | PTX_ACQUIRE | PTX_RELEASE},
    {".cta", ORDER, PTX_BLOCK_SCOPE}, {".gpu", ORDER, 0}, {".gl", ORDER, 0}, {".sys", ORDER, 0},

    {".nc", CACHE, 0}, {".ca", CACHE, 0}, {".cg", CACHE, 0}, {".cs", CACHE, 0}, {".lu", CACHE, 0},
    {".cv", CACHE, 0}, {".wb", CACHE, 0}, {".wt", CACHE, 0},
    {".noftz", CACHE, 0}, /* no cache hint, but as idle: a half atomic has no other form */
};

#define MODES(first, last) ((2ull << PTX_MODE_##last) - (1ull << PTX_MODE_##first))

struct form {
    const char *operands;
    unsigned required, optional; /* kinds of modifier */
    uint64_t modes;              /* a bit for each that it allows */
};

static const struct form forms[PTX_OP_COUNT] = {
    [PTX_MOV]        = {"Vv",    TYPE, VECTOR, 0},
    [PTX_CVT]        = {"ds",    TYPE | SOURCE_TYPE, FLOAT, 0},
    [PTX_CVTA]       = {"dt",    TYPE | SPACE, TO | PARAM, 0},
    [PTX_SELP]       = {"dttp",  TYPE, 0, 0},
    [PTX_ADD]        = {"dtt",   TYPE, FLOAT | CARRY, 0},
    [PTX_SUB]        = {"dtt",   TYPE, FLOAT | CARRY, 0},
    [PTX_MUL]        = {"dtt",   TYPE, FLOAT | MODE, MODES(LO, WIDE)},
    [PTX_MAD]        = {"dttt",  TYPE, FLOAT | MODE | CARRY, MODES(LO, WIDE)},
    [PTX_FMA]        = {"dttt",  TYPE, FLOAT, 0},
    [PTX_DIV]        = {"dtt",   TYPE, FLOAT, 0},
    [PTX_REM]        = {"dtt",   TYPE, 0, 0},
    [PTX_NEG]        = {"dt",    TYPE, FLOAT_FLAG, 0},
    [PTX_ABS]        = {"dt",    TYPE, FLOAT_FLAG, 0},
    [PTX_MIN]        = {"dtt",   TYPE, FLOAT_FLAG, 0},
    [PTX_MAX]        = {"dtt",   TYPE, FLOAT_FLAG, 0},
    [PTX_ADDC]       = {"dtt",   TYPE, CARRY, 0},
    [PTX_SUBC]       = {"dtt",   TYPE, CARRY, 0},
    [PTX_MADC]       = {"dttt",  TYPE, MODE | CARRY, MODES(LO, HI)},
    [PTX_MUL24]      = {"dtt",   TYPE | MODE, 0, MODES(LO, HI)},
    [PTX_MAD24]      = {"dttt",  TYPE | MODE, FLOAT_FLAG, MODES(LO, HI)},
    [PTX_SAD]        = {"dttt",  TYPE, 0, 0},
    [PTX_DP4A]       = {"dtsu",  TYPE | SOURCE_TYPE, 0, 0},
    [PTX_DP2A]       = {"dtsu",  TYPE | SOURCE_TYPE | MODE, 0, MODES(LO, HI)},
    [PTX_RCP]        = {"dt",    TYPE, FLOAT, 0},
    [PTX_SQRT]       = {"dt",    TYPE, FLOAT, 0},
    [PTX_RSQRT]      = {"dt",    TYPE, FLOAT, 0},
    [PTX_SIN]        = {"dt",    TYPE, FLOAT, 0},
    [PTX_COS]        = {"dt",    TYPE, FLOAT, 0},
    [PTX_EX2]        = {"dt",    TYPE, FLOAT, 0},
    [PTX_LG2]        = {"dt",    TYPE, FLOAT, 0},
    [PTX_TANH]       = {"dt",    TYPE, FLOAT, 0},
    [PTX_COPYSIGN]   = {"dtt",   TYPE, 0, 0},
    [PTX_AND]        = {"dtt",   TYPE, 0, 0},
    [PTX_OR]         = {"dtt",   TYPE, 0, 0},
    [PTX_XOR]        = {"dtt",   TYPE, 0, 0},
    [PTX_NOT]        = {"dt",    TYPE, 0, 0},
    [PTX_CNOT]       = {"dt",    TYPE, 0, 0},
    [PTX_LOP3]       = {"dtttu", TYPE, 0, 0},
    [PTX_SHL]        = {"dtu",   TYPE, 0, 0},
    [PTX_SHR]        = {"dtu",   TYPE, 0, 0},
    [PTX_SHF]        = {"dttu",  TYPE | MODE | CLAMP, 0, MODES(LEFT, RIGHT)},
    [PTX_BFE]        = {"dtuu",  TYPE, 0, 0},
    [PTX_BFI]        = {"dttuu", TYPE, 0, 0},
    [PTX_BMSK]       = {"duu",   TYPE | CLAMP, 0, 0},
    [PTX_PRMT]       = {"dttt",  TYPE, 0, 0},
    [PTX_BREV]       = {"dt",    TYPE, 0, 0},
    [PTX_BFIND]      = {"dt",    TYPE, SHIFT_AMOUNT, 0},
    [PTX_CLZ]        = {"dt",    TYPE, 0, 0},
    [PTX_POPC]       = {"dt",    TYPE, 0, 0},
    [PTX_FNS]        = {"dtuu",  TYPE, 0, 0},
    [PTX_SETP]       = {"Dtt",   TYPE | COMPARE, FLOAT_FLAG | MODE, MODES(AND, XOR)},
    [PTX_SET]        = {"dss",   TYPE | SOURCE_TYPE | COMPARE, FLOAT_FLAG | MODE, MODES(AND, XOR)},
    [PTX_TESTP]      = {"dt",    TYPE | MODE, 0, MODES(FINITE, SUBNORMAL)},
    [PTX_ISSPACEP]   = {"dl",    SPACE, 0, 0},
    [PTX_LD]         = {"Va",    TYPE, ACCESS, 0},
    [PTX_ST]         = {"av",    TYPE, ACCESS, 0},
    [PTX_ATOM]       = {"dat",   TYPE | MODE, SPACE | ORDER | CACHE, MODES(AND, CAS)},
    [PTX_FENCE]      = {"",      ORDER, 0, 0},
    [PTX_SHFL]       = {"Dtuuu", TYPE | MODE | SYNC, 0, MODES(UP, IDX)},
    [PTX_VOTE]       = {"dpu",   TYPE | MODE | SYNC, 0, MODES(ALL, BALLOT)},
    [PTX_MATCH]      = {"Dtu",   TYPE | MODE | SYNC, 0, MODES(ALL, ANY)},
    [PTX_REDUX]      = {"dtu",   TYPE | MODE | SYNC, 0, MODES(AND, MAX)},
    [PTX_ACTIVEMASK] = {"d",     TYPE, 0, 0},
    [PTX_BAR]        = {"u",     0, SYNC | BARRIER | ALIGNED | WARP | TYPE | MODE,
                        MODES(AND, OR) | MODES(POPC, POPC) | MODES(ARRIVE, ARRIVE)},
    [PTX_BRA]        = {"",      0, UNIFORM, 0}, /* a label, and a call's lists, are no operands */
    [PTX_CALL]       = {"",      0, UNIFORM, 0},
    [PTX_RET]        = {"",      0, UNIFORM, 0},
    [PTX_EXIT]       = {"",      0, 0, 0},
    [PTX_TRAP]       = {"",      0, 0, 0},
};
/* clang-format on */

static const struct {
    const char *word;
    enum ptx_op op;
} mnemonics[] = {
#define OP(id, mnemonic, class) {mnemonic, PTX_##id},
#include "engine/ptx/ops.def"
#undef OP
    {"barrier", PTX_BAR},
    {"ldu", PTX_LD},
    {"membar", PTX_FENCE},
    {"red", PTX_ATOM},
};

static const struct modifier *find_modifier(struct ptx_token word, unsigned kinds)
{
    for (size_t i = 0; i < COUNT_OF(modifiers); i++)
        if ((modifiers[i].kind & kinds) && modifiers[i].word[1] == word.text[1] &&
            ptx_token_is(word, modifiers[i].word))
            return &modifiers[i];
    static const struct modifier cache_hint = {"", CACHE, 0};
    bool is_hint = strncmp(word.text, ".L1::", 5) == 0 || strncmp(word.text, ".L2::", 5) == 0;
    return is_hint && (kinds & CACHE) ? &cache_hint : NULL;
}

enum ptx_type opcode_type(struct ptx_token word)
{
    const struct modifier *modifier = find_modifier(word, TYPE);
    return modifier ? (enum ptx_type)modifier->value : PTX_UNTYPED;
}

static bool apply_modifier(const struct modifier *modifier, unsigned *seen, struct opcode *out)
{
    struct ptx_insn *insn = &out->insn;
    unsigned kind = modifier->kind == TYPE && (*seen & TYPE) ? SOURCE_TYPE : modifier->kind;
    uint8_t value = (uint8_t)modifier->value;
    if (kind == TYPE)
        insn->type = insn->source_type = value;
    else if (kind == SOURCE_TYPE)
        insn->source_type = value;
    else if (kind == MODE)
        insn->mode = value;
    else if (kind == COMPARE)
        insn->compare = value;
    else if (kind == ROUNDING)
        insn->rounding = value;
    else if (kind == SPACE)
        insn->space = value;
    else if (kind == VECTOR)
        out->elements = value;
    else if (kind & FLAGS)
        insn->flags |= modifier->value;
    bool is_repeat = *seen & kind & ~(unsigned)(FLAGS | CACHE | BARRIER);
    *seen |= kind;
    return !is_repeat;
}

/* The forms whose modifiers change their operands. */
static bool refine(struct ptx_token mnemonic, unsigned seen, struct opcode *out)
{
    struct ptx_insn *insn = &out->insn;
    if (insn->op == PTX_MAD && insn->mode == PTX_MODE_WIDE) {
        out->operands = "dttw";
    } else if ((insn->op == PTX_SETP || insn->op == PTX_SET) && insn->mode) {
        out->operands = insn->op == PTX_SETP ? "Dttp" : "dssp";
    } else if (insn->op == PTX_ATOM) {
        insn->flags |= PTX_STRONG;
        out->operands = insn->mode == PTX_MODE_CAS ? "datt" : "dat";
        out->operands += ptx_token_is(mnemonic, "red");
    } else if (insn->op == PTX_FENCE) {
        insn->flags &= PTX_BLOCK_SCOPE;
    } else if (insn->op == PTX_REDUX) {
        return insn->mode <= PTX_MODE_XOR ? insn->type == PTX_B32
                                          : insn->type == PTX_U32 || insn->type == PTX_S32;
    } else if (insn->op == PTX_BAR) {
        if (seen & WARP)
            insn->op = PTX_SYNCWARP;
        else if (ptx_token_is(mnemonic, "barrier") && !(seen & ALIGNED))
            insn->flags |= PTX_UNALIGNED;
        if (seen & SYNC)
            return !(seen & (MODE | TYPE));
        if (insn->mode == PTX_MODE_ARRIVE)
            return !(seen & (TYPE | WARP));
        out->operands = "du";
        return (seen & (MODE | TYPE | WARP)) == (MODE | TYPE);
    }
    return true;
}

bool opcode_parse(struct lexer *lexer, struct opcode *out)
{
    struct ptx_token mnemonic;
    if (!lexer_accept_kind(lexer, PTX_TOKEN_NAME, &mnemonic))
        return false;
    size_t row = 0;
    while (row < COUNT_OF(mnemonics) && !ptx_token_is(mnemonic, mnemonics[row].word))
        row++;
    if (row == COUNT_OF(mnemonics))
        return false;
    const struct form *form = &forms[mnemonics[row].op];
    *out = (struct opcode){{.op = (uint8_t)mnemonics[row].op}, form->operands, 1, false};

    unsigned allowed = form->required | form->optional;
    unsigned seen = 0;
    for (struct ptx_token word; lexer_accept_kind(lexer, PTX_TOKEN_DOTTED, &word);) {
        const struct modifier *modifier = find_modifier(word, allowed);
        if (!modifier || !apply_modifier(modifier, &seen, out))
            return false;
    }
    if (seen & PARAM) { /* once its address is taken, a parameter is a local variable */
        out->in_param_space = true;
        out->insn.space = PTX_LOCAL;
        seen |= SPACE;
    }
    if ((form->required & ~seen) || (seen & ~allowed) ||
        ((seen & MODE) && !(form->modes >> out->insn.mode & 1)))
        return false;
    return refine(mnemonic, seen, out);
}

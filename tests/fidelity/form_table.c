/* form_table.c: every instruction form that the simulator supports.
 *   (a|b)    a choice: the row stands for every combination of its choices
 *   $1       what the row's first choice is, and so on
 *   <f32     a register that holds an input, of a kind in values.c
 *   >f32     a register whose value is checked
 * forms.c sets up the other registers. The tolerances are those of the PTX ISA. */
#include "fidelity/forms.h"

#define BITS "b16|b32|b64"
#define SIGNED "s16|s32|s64"
#define INTS "u16|u32|u64|" SIGNED
#define ALL_INTS "u8|s8|" INTS
#define WORDS "u32|s32|u64|s64"
#define HALVES "f16|f16x2"
#define ROUNDED "rn|rz|rm|rp"
#define WHOLE "rni|rzi|rmi|rpi"
#define ORDERS "eq|ne|lt|le|gt|ge"
#define FLOAT_ORDERS ORDERS "|equ|neu|ltu|leu|gtu|geu|num|nan"
#define SPACES "global|shared|local"
#define SHUFFLES "up|down|bfly|idx"
/* A predicate that is seldom true. */
#define OTHER_WARPS_CELL                                                                           \
    "xor.b32 %t32, %thread, 32; mov.u64 %t64, cells; mad.wide.u32 %t64, %t32, 16, %t64; "          \
    "ld.shared.u32 >u32, [%t64]"
#define COPY_FROM "st.global.v2.b64 [%global], {<b64, <b64}; st.shared.v2.b64 [%shared], {-1, -1}; "
#define COPIED "ld.shared.v2.b64 {>b64, >b64}, [%shared]"
#define RARELY "setp.eq.u32 %p, <count, <count; "

/* clang-format off */
#define EXACT(pattern) {(pattern), 0, 0, 0}
const struct family families[] = {
    EXACT("mov.(pred|" BITS "|" INTS "|f32|f64) >$1, <$1"),
    EXACT("mov.b32 >b32, (0|-1|0x80000000|0f3F800000|WARP_SZ)"),
    EXACT("mov.u32 >u32, %(tid.x|tid.y|ntid.x|ntid.z|ctaid.x|nctaid.x|nctaid.y|laneid|dynamic_smem_size)"),
    EXACT("mov.u32 >u32, %lanemask_(eq|lt|le|gt|ge)"),
    EXACT("mov.b32 >b32, {<b16, <b16}"),
    EXACT("mov.b64 >b64, {<b32, <b32}"),
    EXACT("mov.b64 >b64, {<b16, <b16, <b16, <b16}"),
    EXACT("mov.b32 {>b16, >b16}, <b32"),
    EXACT("mov.b64 {>b32, >b32}, <b64"),
    EXACT("mov.b64 {_, >b32}, <b64"),
    EXACT("mov.b64 {>b16, >b16, >b16, >b16}, <b64"),
    EXACT("mov.b16 {%byte0, %byte1}, <b16; mov.b16 >b16, {%byte1, %byte0}"),
    EXACT("mov.b32 {%byte0, %byte1, %byte2, %byte3}, <b32; mov.b32 >b32, {%byte2, %byte0, %byte3, %byte1}"),
    EXACT("selp.(" BITS "|" INTS "|f32|f64) >$1, <$1, <$1, <pred"),

    EXACT("cvt.(" ALL_INTS ").(" ALL_INTS ") >$1, <$2"),
    EXACT("cvt.(u8|s8|u16|s16|u32|s32).(s8|u16|s32) >b64, <b64"),
    EXACT("cvt.sat.(u8|s8).(" INTS ") >$1, <$2"),
    EXACT("cvt.sat.(u16|s16).(" WORDS ") >$1, <$2"),
    EXACT("cvt.sat.(u32|s32).(u64|s64) >$1, <$2"),
    EXACT("cvt.sat.(u8|u16|u32|u64).s8 >$1, <s8"),
    EXACT("cvt.sat.u(16|32|64).s$1 >u$1, <s$1"),
    EXACT("cvt.sat.s(8|16|32|64).u$1 >s$1, <u$1"),
    EXACT("cvt.(" ROUNDED ").(f16|f32|f64).(" ALL_INTS ") >$2, <$3"),
    EXACT("cvt.rn.sat.(f16|f32|f64).s32 >$1, <s32"),
    EXACT("cvt.(" WHOLE ").(" ALL_INTS ").(f16|f32|f64) >$2, <$3"),
    EXACT("cvt.(" WHOLE ").ftz.(" WORDS ").f32 >$2, <f32"),
    EXACT("cvt.(" WHOLE ")(|.sat).(f16|f32|f64).$3 >$3, <$3"),
    EXACT("cvt.(" WHOLE ").ftz.f32.f32 >f32, <f32"),
    EXACT("cvt(|.sat).(f16|f32|f64).$2 >$2, <$2"),
    EXACT("cvt.ftz(|.sat).f32.(f16|f32) >f32, <$2"),
    EXACT("cvt(|.sat).(f32|f64).f16 >$2, <f16"),
    EXACT("cvt(|.ftz)(|.sat).f64.f32 >f64, <f32"),
    EXACT("cvt.(" ROUNDED ")(|.ftz)(|.sat).f16.f32 >f16, <f32"),
    EXACT("cvt.(" ROUNDED ")(|.ftz)(|.sat).f32.f64 >f32, <f64"),
    EXACT("cvt.(" ROUNDED ")(|.sat).f16.f64 >f16, <f64"),

    EXACT("(add|sub|div|rem|min|max).(" INTS ") >$2, <$2, <$2"),
    EXACT("(div|rem).(" WORDS ") >$2, <$2, (1|7|-4|1024)"),
    EXACT("(add|sub).sat.s32 >s32, <s32, <s32"),
    EXACT("(neg|abs).(" SIGNED ") >$2, <$2"),
    EXACT("mul.(lo|hi).(" INTS ") >$2, <$2, <$2"),
    EXACT("mad.(lo|hi).(" INTS ") >$2, <$2, <$2, <$2"),
    EXACT("mul.wide.(u16|s16) >b32, <$1, <$1"),
    EXACT("mul.wide.(u32|s32) >b64, <$1, <$1"),
    EXACT("mad.wide.(u16|s16) >b32, <$1, <$1, <b32"),
    EXACT("mad.wide.(u32|s32) >b64, <$1, <$1, <b64"),
    EXACT("(mad|mad24).hi.sat.s32 >s32, <s32, <s32, <s32"),
    EXACT("mul24.(lo|hi).(u32|s32) >$2, <$2, <$2"),
    EXACT("mad24.(lo|hi).(u32|s32) >$2, <$2, <$2, <$2"),
    EXACT("(dp4a|dp2a.lo|dp2a.hi).(u32|s32).(u32|s32) >b32, <b32, <b32, <b32"),
    EXACT("sad.(" INTS ") >$1, <$1, <$1, <$1"),
    EXACT("(add|sub).cc.(" WORDS ") >$2, <$2, <$2; $1c.cc.$2 >$2, <$2, <$2; $1c.$2 >$2, 0, 0"),
    EXACT("mad.(lo|hi).cc.(" WORDS ") >$2, <$2, <$2, <$2; addc.$2 >$2, 0, 0"),
    EXACT("add.cc.$2 >$2, <$2, -2; madc.(lo|hi).cc.(" WORDS ") >$2, <$2, <$2, <$2; madc.$1.$2 >$2, 3, 5, 7"),

    EXACT("(add|sub|mul)(|.rn|.rz|.rm|.rp)(|.ftz)(|.sat).f32 >f32, <f32, <f32"),
    EXACT("(add|sub|mul)(|.rn|.rz|.rm|.rp).f64 >f64, <f64, <f64"),
    EXACT("(add|sub|mul)(|.rn)(|.ftz)(|.sat).(" HALVES ") >$5, <$5, <$5"),
    EXACT("(fma|mad).(" ROUNDED ")(|.ftz)(|.sat).f32 >f32, <f32, <f32, <f32"),
    EXACT("(fma|mad).(" ROUNDED ").f64 >f64, <f64, <f64, <f64"),
    EXACT("fma.rn(|.ftz)(|.sat).(" HALVES ") >$3, <$3, <$3, <$3"),
    EXACT("div.(" ROUNDED ")(|.ftz).f32 >f32, <f32, <f32"),
    EXACT("div.(" ROUNDED ").f64 >f64, <f64, <f64"),
    EXACT("(rcp|sqrt).(" ROUNDED ")(|.ftz).f32 >f32, <f32"),
    EXACT("(rcp|sqrt).(" ROUNDED ").f64 >f64, <f64"),
    EXACT("(neg|abs)(|.ftz).(f32|" HALVES ") >$3, <$3"),
    EXACT("(neg|abs).f64 >f64, <f64"),
    EXACT("(min|max)(|.ftz).f32 >f32, <f32, <f32"),
    EXACT("(min|max).f64 >f64, <f64, <f64"),
    EXACT("copysign.(f32|f64) >$1, <$1, <$1"),
    EXACT("testp.(finite|infinite|number|notanumber|normal|subnormal).(f32|f64) >pred, <$2"),

    {"div.(approx|full)(|.ftz).f32 >f32, <f32, <f32", 2, 0, 0},
    {"rcp.approx(|.ftz).f32 >f32, <f32", 1, 0, 0},
    {"(sqrt|rsqrt|ex2).approx(|.ftz).f32 >f32, <f32", 2, 0, 0},
    {"lg2.approx(|.ftz).f32 >f32, <f32", 4, 0x1p-22, 0},
    {"(sin|cos).approx(|.ftz).f32 >f32, <angle", 0, 0x1.6p-21, 0},
    {"tanh.approx.f32 >f32, <f32", 1 << 13, 0, 0},
    {"(ex2|tanh).approx.f16 >f16, <f16", 2, 0, 0},
    {"(ex2|tanh).approx.f16x2 %t32, <f16x2; mov.b32 {>f16, >f16}, %t32", 2, 0, 0},
    {"rsqrt.approx.f64 >f64, <f64", 2, 0, 0},
    {"(rcp|rsqrt).approx.ftz.f64 >f64, <f64", UINT64_C(1) << 32, 0, 0},

    EXACT("(and|or|xor).(pred|" BITS ") >$2, <$2, <$2"),
    EXACT("not.(pred|" BITS ") >$1, <$1"),
    EXACT("cnot.(" BITS ") >$1, <$1"),
    EXACT("lop3.b32 >b32, <b32, <b32, <b32, (0|0x1a|0x80|0x96|0xca|0xe8|0xfe|0xff)"),
    EXACT("shl.(" BITS ") >$1, <$1, <count"),
    EXACT("shr.(" BITS "|" INTS ") >$1, <$1, <count"),
    EXACT("shf.(l|r).(clamp|wrap).b32 >b32, <b32, <b32, <count"),
    EXACT("bfe.(" WORDS ") >$1, <$1, <count, <count"),
    EXACT("bfi.(b32|b64) >$1, <$1, <$1, <count, <count"),
    EXACT("bmsk.(clamp|wrap).b32 >b32, <count, <count"),
    EXACT("prmt.b32 >b32, <b32, <b32, <b32"),
    EXACT("brev.(b32|b64) >$1, <$1"),
    EXACT("(clz|popc).(b32|b64) >u32, <$2"),
    EXACT("bfind(|.shiftamt).(" WORDS ") >u32, <$2"),
    EXACT("fns.b32 >b32, <b32, <lane, <offset"),

    EXACT("setp.(eq|ne).(" BITS ") >pred, <$2, <$2"),
    EXACT("setp.(" ORDERS ").(" INTS ") >pred, <$2, <$2"),
    EXACT("setp.(lo|ls|hi|hs).(u16|u32|u64) >pred, <$2, <$2"),
    EXACT("setp.(" FLOAT_ORDERS ").(f16|f32|f64) >pred, <$2, <$2"),
    EXACT("setp.(eq|lt|geu).ftz.(f16|f32) >pred, <$2, <$2"),
    EXACT("setp.(" FLOAT_ORDERS ").f16x2 >pred|>pred, <f16x2, <f16x2"),
    EXACT("setp.lt.(s32|f32) >pred|>pred, <$1, <$1"),
    EXACT("setp.le.(and|or|xor).(u32|f32|f16x2) >pred|>pred, <$2, <$2, (|!)<pred"),
    EXACT("set.(eq|ne).(u32|s32|f32|f16).(" BITS ") >$2, <$3, <$3"),
    EXACT("set.(lt|ge).(u32|s32|f32|f16).(" INTS "|f32|f64) >$2, <$3, <$3"),
    EXACT("set.(lt|neu)(|.ftz).(u16|s16|u32|s32|f16).f16 >$3, <f16, <f16"),
    EXACT("set.(lt|neu)(|.ftz).(u32|s32|f16x2).f16x2 >$3, <f16x2, <f16x2"),
    EXACT("set.gt.(and|or|xor).(u32|f32).f32 >$2, <f32, <f32, (|!)<pred"),

    EXACT("st.(" SPACES ").(b8|" BITS "|" ALL_INTS "|f32|f64) [%$1], <$2; ld.$1.$2 >$2, [%$1]"),
    EXACT("st.b64 [%any_(" SPACES ")], <b64; ld.(u8|s8|u16|s16|u32|s32) >(b32|b64), [%any_$1+4]"),
    EXACT("st.b64 [%any_(" SPACES ")], <b64; st.(u8|u16|u32) [%any_$1+4], <b64; ld.b64 >b64, [%any_$1]"),
    EXACT("st.(" SPACES ").v2.(u8|s16|f32|u64|f64) [%$1], {<$2, <$2}; ld.$1.v2.$2 {>$2, >$2}, [%$1]"),
    EXACT("st.(" SPACES ").v4.(s8|u16|u32|f32) [%$1], {<$2, <$2, <$2, <$2}; ld.$1.v4.$2 {>$2, >$2, >$2, >$2}, [%$1]"),
    EXACT("st.v2.b64 [%any_(" SPACES ")], {<b64, <b64}; ld.v4.b32 {>b32, >b32, >b32, >b32}, [%any_$1]"),
    EXACT("st.(volatile|relaxed.cta|release.gpu).(global|shared).u32 [%$2], <u32; ld.(volatile|acquire.sys).$2.u32 >u32, [%$2]"),
    EXACT("st.global.(wb|cg|cs|wt).u32 [%global], <u32; (membar.gl|fence.acq_rel.cta); ld.global.u32 >u32, [%global]"),
    EXACT("ld.global.(nc|ca|cg|cs|lu|cv).u32 >u32, [%input]; not.b32 >b32, <b32"),
    EXACT("ld.(const|global).(u8|s16|u32|u64) >$2, [$1_table+8]"),
    EXACT("cvta.(const|global).u64 %t64, $1_table; ld.u32 >u32, [%t64+4]"),
    EXACT("cvta.to.(" SPACES ").u64 %t64, %any_$1; st.$1.u32 [%t64], <u32; ld.$1.u32 >u32, [%$1]"),
    EXACT("isspacep.(" SPACES "|const) >pred, %any_(" SPACES ")"),

#define ATOMIC(operations, types, operands) \
    EXACT("st.$1.$3 [%$1], <$3; atom.(global|shared)." operations "." types " >$3, [%$1], " operands \
          "; ld.$1.$3 >$3, [%$1]")
    ATOMIC("(and|or|xor|exch)", "(b32|b64)", "<$3"),
    ATOMIC("(add)", "(u32|s32|u64|f32|f64)", "<$3"),
    ATOMIC("(min|max)", "(" WORDS ")", "<$3"),
    ATOMIC("(inc|dec)", "(u32)", "<$3"),
    ATOMIC("(cas)", "(" BITS ")", "<$3, <$3"),
    EXACT("st.b16 [%any_(global|shared)], <f16; atom.add.noftz.f16 >f16, [%any_$1], <f16; ld.b16 >f16, [%any_$1]"),
    EXACT("st.b32 [%any_(global|shared)], <f16x2; atom.add.noftz.f16x2 >f16x2, [%any_$1], <f16x2; ld.b32 >f16x2, [%any_$1]"),
    EXACT("st.$3 [%any_(global|shared)], <$3; red(|.relaxed.cta).add.(u32|f32|f64) [%any_$1], <$3; ld.$3 >$3, [%any_$1]"),

    EXACT("shfl.sync.(" SHUFFLES ").b32 >b32|>pred, <b32, <count, <clamp, -1"),
    EXACT("shfl.sync.(down|idx).b32 >b32, <b32, <lane, 0x181f, %tile"),
    EXACT("and.b32 %t32, <lane, 7; shfl.sync.bfly.b32 >b32, <b32, %t32, 0x181f, %tile"),
    EXACT("shfl.sync.up.b32 >b32, <b32, <lane, 0x1800, %tile"),
    EXACT("bfind.u32 %t32, %mask; @%member shfl.sync.idx.b32 >b32, <b32, %t32, 31, %mask"),
    EXACT(RARELY "vote.sync.(all|any|uni).pred >pred, (|!)%p, (-1|%tile)"),
    EXACT(RARELY "@%member vote.sync.(all|any|uni).pred >pred, (|!)%p, %mask"),
    EXACT("vote.sync.ballot.b32 >b32, (|!)<pred, (-1|%tile)"),
    EXACT("@%member vote.sync.ballot.b32 >b32, <pred, %mask"),
    EXACT("match.any.sync.b32 >b32, <lane, (-1|%tile)"),
    EXACT("@%member match.any.sync.(b32|b64) >b32, <$1, %mask"),
    EXACT(RARELY "selp.b(32|64) %t$1, -1, 7, %p; match.all.sync.b$1 >b32|>pred, %t$1, %tile"),
    EXACT("bar.warp.sync -1; activemask.b32 >b32"),
    EXACT("st.shared.u32 [%shared], <u32; (bar.warp.sync %tile|bar.sync 0|barrier.sync 1); xor.b64 %t64, %shared, 16; ld.shared.u32 >u32, [%t64]"),
    EXACT("(bar|barrier).red.popc.u32 >u32, 0, (|!)<pred"),
    EXACT(RARELY "(bar|barrier).red.(and|or).pred >pred, 0, (|!)%p"),
    EXACT("st.shared.u32 [%shared], <u32; (bar|barrier).sync 3, 64; " OTHER_WARPS_CELL),
    EXACT("st.shared.u32 [%shared], <u32; shr.u32 %t32, %thread, 5; bar.arrive %t32, 64; xor.b32 %t32, %t32, 1; bar.sync %t32, 64; " OTHER_WARPS_CELL),
    EXACT("shr.u32 %t32, %thread, 5; (bar|barrier).red.popc.u32 >u32, %t32, 32, (|!)<pred"),
    EXACT(RARELY "bar.red.(and|or).pred >pred, 2, 64, (|!)%p"),

#define SM_80(text) {.pattern = (text), .arch = 80}
    SM_80("redux.sync.(add|min|max).(u32|s32) >$2, <$2, (-1|%tile)"),
    SM_80("redux.sync.(and|or|xor).b32 >b32, <b32, (-1|%tile)"),
    SM_80("@%member redux.sync.(add|min|max).(u32|s32) >$2, <$2, %mask"),
    SM_80(COPY_FROM "cp.async.ca.shared.global(|.L2::128B) [%shared], [%global], (4|8|16)(|, 0|, 1|, 3|, 4); cp.async.wait_all; " COPIED),
    SM_80(COPY_FROM "rem.u32 %t32, %case, 17; cp.async.(ca|cg).shared.global [%shared], [%global], 16, %t32; cp.async.commit_group; cp.async.wait_group 0; " COPIED),
    SM_80(COPY_FROM "(|@%member )cp.async.ca.shared.global [%shared], [%global], 8, (|!)<pred; cp.async.commit_group; cp.async.commit_group; cp.async.wait_group 1; " COPIED "; mov.b32 %t32, %mask"),
    SM_80("mbarrier.init.shared.b64 [%shared], (1|2|3); mbarrier.arrive(|_drop).shared.b64 %t64, [%shared]; mbarrier.test_wait.shared.b64 >pred, [%shared], %t64; mbarrier.test_wait.parity.shared.b64 >pred, [%shared], (0|1)"),
    SM_80("mbarrier.init.b64 [%any_shared], 4; mbarrier.arrive(|_drop).noComplete.b64 %t64, [%any_shared], (1|3); mbarrier.pending_count.b64 >u32, %t64; mbarrier.arrive.b64 _, [%any_shared]; mbarrier.test_wait.b64 >pred, [%any_shared], %t64; mbarrier.inval.b64 [%any_shared]"),
    SM_80("mbarrier.init.shared.b64 [%shared], 2; mbarrier.arrive(|_drop).shared.b64 _, [%shared]; mbarrier.arrive.shared.b64 _, [%shared]; mbarrier.arrive.shared.b64 %t64, [%shared]; mbarrier.test_wait.shared.b64 >pred, [%shared], %t64"),
};
/* clang-format on */

const size_t family_count = COUNT_OF(families);

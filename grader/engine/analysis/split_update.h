/* split_update.h: finds an update that is atomic only in its halves, as in a.store(a.load() + x).
 * It reads a short stretch of one function. The -G build makes each atomic in a call of its own, so
 * this is the one race that is looked for in the optimized build.
 */
#ifndef WARPLINGS_ENGINE_ANALYSIS_SPLIT_UPDATE_H
#define WARPLINGS_ENGINE_ANALYSIS_SPLIT_UPDATE_H

#include "engine/ptx/ptx.h"

/* Whether an instruction atomically writes a value that is computed from an earlier read of that
 * address, and never learns whether another thread came between. An update such as `| 1`, which
 * comes out the same however often it is made, does not count. */
bool ends_split_update(const struct ptx_function *function, const struct ptx_insn *insn);
bool module_has_split_update(const struct ptx_module *module);

#endif

//===- Folding.h - Ops that LLVM folds to other bits than they compute ----===//

#ifndef DSPC_PASSES_SCHEDULE_FOLDING_H
#define DSPC_PASSES_SCHEDULE_FOLDING_H

#include "dialects/spec/Spec.h"

namespace dspc {

/// LLVM folds libm calls in higher precision. It folds `llvm.fmuladd` as fused
/// if all operands are constants and as unfused if both factors are, whatever
/// the target does. So a version must not change where that happens.
///
/// Hides the contents of the arrays of `version` if it has such an op. Returns
/// one that unrolling, by clang or by us, could fold all the same.
mlir::Operation *preventFolding(spec::VersionOp version);

} // namespace dspc

#endif

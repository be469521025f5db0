//===- Expand.h - Upstream's larger ops in terms of its smaller ones ------===//

#ifndef DSPC_SUPPORT_EXPAND_H
#define DSPC_SUPPORT_EXPAND_H

#include "mlir/IR/PatternMatch.h"

namespace dspc {

/// Applies `patterns` to the ops in `region` that `isChosen`, and to what comes
/// of them. Nothing else is touched, and nothing is folded.
void rewriteOnly(mlir::Region &region, mlir::RewritePatternSet &&patterns,
                 llvm::function_ref<bool(mlir::Operation *)> isChosen);

/// Writes out, as upstream's lowering does, `linalg` ops on buffers, the ops
/// that linearize an index, and the `math` ops that have no intrinsic or
/// function.
void expandStructuredOps(mlir::Region &region);

} // namespace dspc

#endif

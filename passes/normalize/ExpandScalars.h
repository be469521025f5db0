//===- ExpandScalars.h - Keep scalars from tying loops together -----------===//

#ifndef DSPC_PASSES_NORMALIZE_EXPANDSCALARS_H
#define DSPC_PASSES_NORMALIZE_EXPANDSCALARS_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace dspc {

/// Replaces `loop` by one that keeps its accumulators in the elements that they
/// are stored to, if it can.
void keepInMemory(mlir::affine::AffineForOp loop);

} // namespace dspc

#endif

//===- Prefetches.h - What the processor would not fetch in time ----------===//

#ifndef DSPC_PASSES_VECTORIZE_PREFETCHES_H
#define DSPC_PASSES_VECTORIZE_PREFETCHES_H

#include "passes/polyhedral/Linear.h"

namespace dspc {

/// For some accesses, the subscripts of what to fetch as they run.
using Prefetches = llvm::DenseMap<mlir::Operation *, AppliedMap>;

/// Those of `loop`, which runs `lanes` iterations at a time, and just once if
/// it `isStrip`.
Prefetches findPrefetches(mlir::affine::AffineForOp loop, unsigned lanes,
                          bool isStrip);

} // namespace dspc

#endif

//===- Ranges.h - Bounds from sets, and loops cut into tiles --------------===//

#ifndef DSPC_PASSES_NORMALIZE_RANGES_H
#define DSPC_PASSES_NORMALIZE_RANGES_H

#include "passes/polyhedral/Linear.h"

namespace dspc {

struct LoopRange {
  AppliedMap lower, upper;
};

/// Bounds for a loop in front of `at` that runs over exactly `values`, a set
/// with one dimension.
std::optional<LoopRange> findRange(Isl &isl, const isl::set &values,
                                   mlir::Operation *at);

/// Gives `loop` that range. With one lower bound it then counts from 0.
void setRange(mlir::affine::AffineForOp loop, const LoopRange &range);

/// Drops the bounds of `loop` that the others imply.
void simplifyBounds(mlir::affine::AffineForOp loop);

/// The elements that `stores` write in each iteration of `loop`; null unless
/// those are the same every time.
isl::set findAlwaysWritten(Isl &isl, llvm::ArrayRef<MemoryAccess> stores,
                           mlir::affine::AffineForOp loop);

/// Whether `loop` has one lower bound and a step of 1, and runs to its end.
bool isPlainLoop(mlir::affine::AffineForOp loop);

/// Puts such a loop inside a new one over its tiles, which is returned. `loop`
/// then counts from 0 in each tile.
mlir::affine::AffineForOp cutIntoTiles(mlir::affine::AffineForOp loop,
                                       int64_t size);

/// An empty loop behind `loop`, over its iterations from `last` on.
mlir::affine::AffineForOp createLastIteration(mlir::affine::AffineForOp loop,
                                              const AppliedMap &last);

/// A buffer in front of the nest that holds `user`.
mlir::Value createBuffer(mlir::Operation *user, mlir::MemRefType type,
                         llvm::StringRef name);

} // namespace dspc

#endif

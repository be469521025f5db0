//===- Slice.h - A loop with only a part of its work ----------------------===//

#ifndef DSPC_PASSES_NORMALIZE_SLICE_H
#define DSPC_PASSES_NORMALIZE_SLICE_H

#include "passes/polyhedral/Linear.h"

namespace dspc {

/// Whether `op` is modelled exactly, and has no effect but loads and stores.
bool canSlice(mlir::Operation *op);

/// In the order of the text, at any depth.
llvm::SmallVector<mlir::Operation *> storesIn(mlir::Block &block);

/// A copy in front of `loop` that does only `stores`, and hands on `next`.
mlir::affine::AffineForOp slice(mlir::affine::AffineForOp loop,
                                llvm::ArrayRef<mlir::Operation *> stores,
                                llvm::ArrayRef<mlir::Value> next);

/// Replaces `loop` by one without the carried values that nothing needs, in it
/// or in its inner loops.
void dropDeadValues(mlir::affine::AffineForOp loop);

/// Whether both compute the same from the same operands.
bool isSameOperation(mlir::Operation *lhs, mlir::Operation *rhs);

/// Whether both have the same results throughout `context`.
bool agree(Isl &isl, const AppliedMap &lhs, const AppliedMap &rhs,
           const isl::set &context);

} // namespace dspc

#endif

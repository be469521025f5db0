//===- RowSums.h - Integer sums that run along each lane's row ------------===//

#ifndef DSPC_PASSES_VECTORIZE_ROWSUMS_H
#define DSPC_PASSES_VECTORIZE_ROWSUMS_H

#include "passes/polyhedral/Linear.h"

namespace dspc {

/// If `loop` only adds up integers along rows that `lanes` iterations of
/// `counter` have to themselves, how many of its own iterations fill a vector.
/// Otherwise 0. There are `copies` of each sum.
unsigned findRowSumWidth(mlir::affine::AffineForOp loop, mlir::Value counter,
                         unsigned lanes, unsigned copies = 1);

/// Whether `loop` does nothing but add up integers.
bool isIntegerSum(mlir::affine::AffineForOp loop);

} // namespace dspc

#endif

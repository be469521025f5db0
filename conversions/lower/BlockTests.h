//===- BlockTests.h - Test blocks of one matrix for overlap ---------------===//

#ifndef DSPC_CONVERSIONS_LOWER_BLOCKTESTS_H
#define DSPC_CONVERSIONS_LOWER_BLOCKTESTS_H

#include "dialects/spec/Spec.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace dspc {

/// Whether `view` may leave regular gaps, in which another could lie.
bool isBlock(spec::ViewOp view);

struct PlacedView {
  spec::ViewOp view;
  /// Its lowest address, as an integer.
  mlir::Value begin;
};

/// Whether `isApart`, or else each of two blocks lies in the gaps of the other.
/// Their elements have `size` bytes. The answer only counts if neither wraps
/// around the address space.
mlir::Value orSideBySide(mlir::Value isApart, PlacedView lhs, PlacedView rhs,
                         uint64_t size, mlir::ImplicitLocOpBuilder &b);

} // namespace dspc

#endif

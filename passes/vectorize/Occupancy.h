//===- Occupancy.h - Run scalar code while few lanes have work ------------===//
//
// An inner loop under a test on data, or with an early exit, takes as long for
// one lane as for all. So the vector code counts the lanes that work. Once it
// has lost time, the next blocks run the loop as it was, until that loss is a
// small part.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_VECTORIZE_OCCUPANCY_H
#define DSPC_PASSES_VECTORIZE_OCCUPANCY_H

#include "passes/vectorize/Lanes.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace dspc {

class Occupancy {
public:
  /// For `lanes` iterations of `loop` at a time. Its variables come to stand at
  /// `b`.
  Occupancy(mlir::affine::AffineForOp loop, const Varying &varying,
            unsigned lanes, mlir::ImplicitLocOpBuilder &b);

  /// Whether the data decides how many lanes of `loop` run an inner loop.
  static bool varies(mlir::affine::AffineForOp loop, const Varying &varying);

  /// Makes the loop over all full blocks. `widen` writes the vector code for
  /// the block that starts at the value that it is given.
  void makeLoop(mlir::ImplicitLocOpBuilder &b,
                llvm::function_ref<void(mlir::Value, mlir::OpBuilder &)> widen);
  /// Counts one step of the copy of `inner`, in which the lanes `busy` work.
  void addStep(mlir::affine::AffineForOp inner, mlir::Value busy,
               mlir::ImplicitLocOpBuilder &b) const;

private:
  void settle(mlir::ImplicitLocOpBuilder &b) const;

  mlir::affine::AffineForOp loop;
  const Varying &varying;
  unsigned lanes;
  /// In steps of scalar code: the work of this block, and what the vectors have
  /// saved of late. Then the blocks that are to run as scalars.
  mlir::Value work, saved, pause;
};

} // namespace dspc

#endif

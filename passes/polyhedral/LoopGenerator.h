//===- LoopGenerator.h - An isl schedule as affine loops ------------------===//

#ifndef DSPC_PASSES_POLYHEDRAL_LOOPGENERATOR_H
#define DSPC_PASSES_POLYHEDRAL_LOOPGENERATOR_H

#include "passes/polyhedral/Linear.h"

namespace dspc {

struct LoopCallbacks {
  /// Creates one instance of a statement, given its counters.
  llvm::function_ref<void(mlir::OpBuilder &, const isl::id &,
                          const AppliedMap &)>
      statement;
  /// Sees each new loop, with the number of schedule dimensions and the marks
  /// around it, outermost first.
  llvm::function_ref<void(mlir::affine::AffineForOp, unsigned,
                          llvm::ArrayRef<isl::id>)>
      loop;
};

/// Inserts the loops of `schedule` before `position`, which is in specialized
/// code. If affine IR cannot say them, `isl` has failed.
void generateLoops(Isl &isl, const isl::schedule &schedule,
                   mlir::Operation *position, const LoopCallbacks &callbacks);

} // namespace dspc

#endif

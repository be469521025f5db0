//===- Checker.h - Prove that new loops do what the old ones did ----------===//

#ifndef DSPC_PASSES_SCHEDULE_CHECKER_H
#define DSPC_PASSES_SCHEDULE_CHECKER_H

#include "passes/polyhedral/IslExprs.h"

namespace dspc {

/// Some neighbouring ops of the old loops, and their places in the new ones.
struct Moved {
  llvm::ArrayRef<mlir::Operation *> ops;
  /// The first op of each copy. The old counters are given there, outermost
  /// first, by the `affine.apply` ops beside it.
  struct Copy {
    mlir::Operation *first = nullptr;
    llvm::SmallVector<mlir::Value> counters;
  };
  llvm::SmallVector<Copy, 1> copies;
};

/// What is wrong with the new loops in `block`, which still holds the old ones;
/// nothing if every iteration runs once, and conflicting ones in their old
/// order and on one thread. It reads only the IR, and trusts no plan and no
/// model.
std::optional<std::string> checkLoops(mlir::Block &block,
                                      llvm::ArrayRef<Moved> moved);

} // namespace dspc

#endif

//===- Cleanup.h - Remove what a rewrite left unused ----------------------===//

#ifndef DSPC_SUPPORT_CLEANUP_H
#define DSPC_SUPPORT_CLEANUP_H

#include "mlir/IR/Iterators.h"
#include "mlir/IR/Operation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace dspc {

/// Erases the ops inside `root` that have no effect and no use.
///
/// No stage runs upstream's canonicalizer instead: some of its rewrites, such
/// as merging an integer conversion with a narrowing, change how floats round.
inline void eraseDeadOps(mlir::Operation *root) {
  root->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
      [root](mlir::Operation *op) {
        if (op != root && mlir::isOpTriviallyDead(op))
          op->erase();
      });
}

} // namespace dspc

#endif

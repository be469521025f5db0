//===- Updates.h - Sums and extremes that may be taken in any order -------===//

#ifndef DSPC_PASSES_POLYHEDRAL_UPDATES_H
#define DSPC_PASSES_POLYHEDRAL_UPDATES_H

#include "passes/polyhedral/Linear.h"
#include "support/Combiners.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace dspc {

/// `a[i] = a[i] + x`, with an operation that is associative and commutative.
struct Update {
  Combiner kind;
  /// The load of the old value, which nothing else uses.
  mlir::Operation *load;
  /// The op that gives the new value.
  mlir::Operation *combiner;
};

/// The update that is the only store among `accesses`, if there is one. One of
/// floats needs the source's permission to reassociate.
std::optional<Update> findUpdate(llvm::ArrayRef<MemoryAccess> accesses);

} // namespace dspc

#endif

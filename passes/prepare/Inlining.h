//===- Inlining.h - Inline the calls that a step asks for -----------------===//

#ifndef DSPC_PASSES_PREPARE_INLINING_H
#define DSPC_PASSES_PREPARE_INLINING_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/InstrTypes.h"

namespace dspc {

llvm::SmallVector<llvm::CallBase *> callsIn(llvm::Function &function);

struct InlineMode {
  /// Whether the calls that come with a body are offered too.
  bool goesOn = true;
  /// Whether the caller takes on what its callees' attributes demand. A copy of
  /// a nest gets its parent's later.
  bool mergesAttributes = true;
};

/// Inlines those of `calls` that `wants` accepts, from the last to the first.
/// Which may be inlined at all, `mayInline` says.
void inlineCalls(llvm::SmallVector<llvm::CallBase *> calls,
                 llvm::function_ref<bool(llvm::CallBase &)> wants,
                 InlineMode mode = {});

} // namespace dspc

#endif

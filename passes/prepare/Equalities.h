//===- Equalities.h - What tests reveal about a value ---------------------===//

#ifndef DSPC_PASSES_PREPARE_EQUALITIES_H
#define DSPC_PASSES_PREPARE_EQUALITIES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace dspc {

/// For each use that only certain outcomes of tests lead to, another value that
/// it equals there.
using Equalities = llvm::DenseMap<const llvm::Use *, const llvm::Value *>;

/// Adds those of `function`. Loads from one address count as one value, and
/// small helpers as inlined, so there may be more than really hold.
void findEqualities(llvm::Function &function,
                    llvm::FunctionAnalysisManager &fam, Equalities &found);

} // namespace dspc

#endif

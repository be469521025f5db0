//===- Candidates.h - The constants that a variable is seen to take -------===//

#ifndef DSPC_PASSES_PREPARE_CANDIDATES_H
#define DSPC_PASSES_PREPARE_CANDIDATES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/Value.h"

namespace dspc {

/// The constants that call sites, phis, selects and stores anywhere in the
/// module give to `variable`, or that it is compared with; the most frequent
/// first. In a copy of a nest, the arguments stand for `inputs`.
llvm::SmallVector<int64_t>
findCandidates(llvm::Value *variable,
               llvm::ArrayRef<llvm::Value *> inputs = {});

} // namespace dspc

#endif

//===- Unrolling.h - The loops whose iterations clang may write out -------===//

#ifndef DSPC_PASSES_PREPARE_UNROLLING_H
#define DSPC_PASSES_PREPARE_UNROLLING_H

#include "passes/prepare/KnownValues.h"

namespace dspc {

/// Whether LLVM may give an iteration of `loop` code of its own, in which its
/// counter is a constant: by unrolling all of it, perhaps once it is in
/// vectors, or by peeling. `known` says which values may become constants.
/// The answer errs towards yes.
bool mayBeWrittenOut(const llvm::Loop &loop, llvm::FunctionAnalysisManager &fam,
                     const KnownValues &known);

} // namespace dspc

#endif

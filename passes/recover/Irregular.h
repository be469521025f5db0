//===- Irregular.h - Rewrites of loops that are not affine ----------------===//
//
// These work on the copy of a nest as LLVM IR, and need no guard: the copy
// keeps its loop for whatever the new code cannot do.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_RECOVER_IRREGULAR_H
#define DSPC_PASSES_RECOVER_IRREGULAR_H

#include "llvm/IR/PassManager.h"

namespace dspc {

/// If the loop of `copy` computes one sum in each iteration, at places that a
/// recurrence gives, lets it run several sums at once. Returns how many, or 0.
unsigned interleaveSums(llvm::Function &copy,
                        llvm::FunctionAnalysisManager &fam, bool mayUseVectors);

} // namespace dspc

#endif

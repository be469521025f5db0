//===- RunPasses.h - Run some of LLVM's passes on one function ------------===//

#ifndef DSPC_SUPPORT_RUNPASSES_H
#define DSPC_SUPPORT_RUNPASSES_H

#include "llvm/IR/PassManager.h"

namespace dspc {

/// Runs `passes` in order. A pass manager would let its callbacks skip them.
template <typename... Passes>
void runPasses(llvm::Function &function, llvm::FunctionAnalysisManager &fam,
               Passes... passes) {
  (fam.invalidate(function, passes.run(function, fam)), ...);
}

} // namespace dspc

#endif

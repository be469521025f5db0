//===- PlainLoops.h - Single loops that need no help ----------------------===//

#ifndef DSPC_PASSES_RECOVER_PLAINLOOPS_H
#define DSPC_PASSES_RECOVER_PLAINLOOPS_H

#include "llvm/IR/PassManager.h"

namespace dspc {

/// Whether the counted `copy` of a nest is one loop that is best left to LLVM.
/// Most loops are, and this spares them the way through MLIR.
bool isPlainLoop(llvm::Function &copy, llvm::FunctionAnalysisManager &fam);

} // namespace dspc

#endif

//===- Unroll.h - Give the scheduler several iterations to overlap --------===//

#ifndef DSPC_PASSES_RISCV_UNROLL_H
#define DSPC_PASSES_RISCV_UNROLL_H

#include "llvm/IR/PassManager.h"

namespace dspc::riscv {

/// Unrolls counted loops that are one small block. One iteration of those is
/// mostly waiting, and the jump back.
struct UnrollPass : llvm::PassInfoMixin<UnrollPass> {
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &fam);
};

} // namespace dspc::riscv

#endif

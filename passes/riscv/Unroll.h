//===- Unroll.h - Give the scheduler several iterations to overlap --------===//

#ifndef DSPC_PASSES_RISCV_UNROLL_H
#define DSPC_PASSES_RISCV_UNROLL_H

#include "machines/Target.h"
#include "support/Quota.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/PassManager.h"

namespace dspc::riscv {

/// Unrolls counted loops that are one small block. One iteration of those is
/// mostly waiting, and the jump back.
struct UnrollPass : llvm::PassInfoMixin<UnrollPass> {
  UnrollPass(const Target &core, Quota quota)
      : core(core), quota(std::move(quota)) {}

  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &fam);

  Target core;
  Quota quota;
  std::optional<llvm::StringMap<uint64_t>> writtenBounds;
};

} // namespace dspc::riscv

#endif

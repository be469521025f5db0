//===- Specialize.h - Clone functions on constant arguments ---------------===//
//
// `f(x, 5, 2)` becomes `f_5_2(x)`, where the clone has its constants folded and
// its loops bounded. docs/cloning.md says which calls are chosen.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_SPECIALIZE_SPECIALIZE_H
#define DSPC_PASSES_SPECIALIZE_SPECIALIZE_H

#include "machines/Target.h"
#include "support/Quota.h"

#include "llvm/IR/PassManager.h"

namespace dspc {

struct SpecializeOptions {
  /// The most operations of a function that is cloned.
  unsigned maxSize = 2000;
  /// The least percentage of a function's calls that must pass constants in
  /// the same positions.
  unsigned minShare = 50;
  /// Spend the budget on the clones that lower the worst-case time on this the
  /// most.
  std::optional<Target> worstCaseOn = {};
  Quota quota = {};
};

struct Clone {
  std::string name, origin;
  /// For each parameter of the origin the constant that it is bound to, or
  /// null.
  llvm::SmallVector<llvm::Constant *, 8> constants;
};

/// Clones functions of `module`, which has been through SROA, and cuts its long
/// chains of calls. Reports each decision as an LLVM remark of the pass "dspc".
/// Leaves nothing in `fam`.
std::vector<Clone> specializeFunctions(llvm::Module &module,
                                       llvm::FunctionAnalysisManager &fam,
                                       const SpecializeOptions &options);

/// `specializeFunctions` alone, for dspc-opt.
struct SpecializePass : llvm::PassInfoMixin<SpecializePass> {
  SpecializeOptions options;

  llvm::PreservedAnalyses run(llvm::Module &module,
                              llvm::ModuleAnalysisManager &mam);
};

} // namespace dspc

#endif

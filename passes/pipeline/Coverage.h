//===- Coverage.h - Collect a verdict on each loop of a module ------------===//

#ifndef DSPC_PASSES_PIPELINE_COVERAGE_H
#define DSPC_PASSES_PIPELINE_COVERAGE_H

#include "passes/pipeline/Verdicts.h"

#include "llvm/Analysis/LoopInfo.h"

#include <map>

namespace dspc {

class Coverage {
public:
  /// Unless it `isWanted`, this collects nothing.
  Coverage(llvm::Module &module, llvm::FunctionAnalysisManager &fam,
           bool isWanted);

  void add(llvm::ArrayRef<Verdict> some);
  void reject(const llvm::Loop &loop, const Reason &why);
  /// At least one for each loop.
  std::vector<Verdict> finish();

private:
  std::map<LoopPlace, Verdict> loops;
  std::vector<Verdict> verdicts;
};

} // namespace dspc

#endif

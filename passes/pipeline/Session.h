//===- Session.h - What the steps of one run of the pipeline share --------===//

#ifndef DSPC_PASSES_PIPELINE_SESSION_H
#define DSPC_PASSES_PIPELINE_SESSION_H

#include "passes/pipeline/Options.h"
#include "passes/profile/Hints.h"
#include "support/Remarks.h"
#include "support/SourceNames.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Analysis/LoopInfo.h"

#include <set>

namespace dspc {

class Session {
public:
  Session(llvm::FunctionAnalysisManager &fam, const PipelineOptions &options,
          const SourceNames &names)
      : fam(fam), options(options), names(names) {}

  /// Made on first use, since that costs more than most files need.
  mlir::MLIRContext &context();

  /// Runs the passes of `stage`. On failure, `problem` says why.
  mlir::LogicalResult run(Stage stage, mlir::ModuleOp module);
  /// What those passes have said since the last call.
  std::vector<Remark> takeRemarks() { return std::exchange(remarks, {}); }

  /// Makes an LLVM remark, unless `place` has had it.
  void say(bool isMissed, const std::string &text,
           const llvm::DILocation *place, const llvm::BasicBlock &block);
  void remarkLeft(const llvm::Loop &loop, const Reason &why);

  /// The reason that was given for the loop at `place`; empty if none was.
  llvm::StringRef whyLeft(const llvm::DILocation *place) const;

  llvm::FunctionAnalysisManager &fam;
  const PipelineOptions &options;
  const SourceNames &names;
  Hints hints;
  /// MLIR's last error.
  std::string problem;

private:
  std::optional<mlir::MLIRContext> lazyContext;
  std::vector<Remark> remarks;
  std::set<std::pair<const llvm::DILocation *, std::string>> said;
};

} // namespace dspc

#endif

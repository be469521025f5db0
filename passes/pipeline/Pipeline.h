//===- Pipeline.h - The whole of dspc, from module to module --------------===//

#ifndef DSPC_PASSES_PIPELINE_PIPELINE_H
#define DSPC_PASSES_PIPELINE_PIPELINE_H

#include "passes/pipeline/Options.h"
#include "support/SourceNames.h"
#include "support/Verdict.h"

#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace dspc {

/// On a function that LLVM's SLP vectorizer has to leave alone.
constexpr llvm::StringLiteral vectorizedAttrName = "dspc-vectorized";

/// Keeps LLVM from undoing the scheduler's work on a host's `function`.
void markTuned(llvm::Function &function);

struct Outcome {
  /// Whether LLVM's analyses of the module still hold.
  bool isUntouched = false;
  /// With `judges`: whether the polyhedral model holds each loop.
  std::vector<Verdict> verdicts = {};
  /// With `stop`: the module as MLIR. It is then fit for nothing else.
  std::string text = {};
};

/// Optimizes `module`, which has been through SROA, and reports each decision
/// as an LLVM remark of the pass "dspc".
llvm::Expected<Outcome> runPipeline(llvm::Module &module,
                                    llvm::FunctionAnalysisManager &fam,
                                    const PipelineOptions &options,
                                    const SourceNames &names);

} // namespace dspc

#endif

//===- Optimize.h - Run the pipeline on an LLVM module --------------------===//

#ifndef DSPC_PASSES_PIPELINE_OPTIMIZE_H
#define DSPC_PASSES_PIPELINE_OPTIMIZE_H

#include "passes/pipeline/Pipeline.h"
#include "support/SourceNames.h"
#include "support/Verdict.h"

#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace dspc {

/// On a function that LLVM's SLP vectorizer has to leave alone.
constexpr llvm::StringLiteral vectorizedAttrName = "dspc-vectorized";

/// Optimizes the loops of `module`, which has been through SROA, and reports
/// each decision as an LLVM remark of the pass "dspc".
void optimizeModule(llvm::Module &module, llvm::FunctionAnalysisManager &fam,
                    const PipelineOptions &options, const SourceNames &names);

/// Says of each loop in `module` whether the polyhedral model holds it. Leaves
/// `module` as it is, and reports no remark.
std::vector<Verdict> judgeLoops(llvm::Module &module,
                                llvm::FunctionAnalysisManager &fam,
                                const PipelineOptions &options,
                                const SourceNames &names);

/// Prints the whole module as MLIR, as it stands after `stage`.
llvm::Error emitStage(llvm::Module &module, llvm::FunctionAnalysisManager &fam,
                      const PipelineOptions &options, const SourceNames &names,
                      Stage stage, llvm::raw_ostream &os);

} // namespace dspc

#endif

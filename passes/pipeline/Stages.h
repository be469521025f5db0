//===- Stages.h - The MLIR passes of each stage ---------------------------===//

#ifndef DSPC_PASSES_PIPELINE_STAGES_H
#define DSPC_PASSES_PIPELINE_STAGES_H

#include "dialects/spec/Spec.h"
#include "passes/pipeline/Options.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace dspc {

/// Adds the passes that lead to `stage` from the one before.
void addStage(mlir::OpPassManager &passes, Stage stage,
              const PipelineOptions &options);

/// The part of `options` that those passes depend on.
spec::OptionsAttr describeOptions(const PipelineOptions &options,
                                  mlir::MLIRContext &context);

/// The reverse, or else an error at `module`.
mlir::FailureOr<PipelineOptions> optionsOf(mlir::Operation *module);

/// Registers the dialects that some stage uses, and their way to LLVM IR.
void registerDialects(mlir::DialectRegistry &registry);

} // namespace dspc

#endif

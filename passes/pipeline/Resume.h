//===- Resume.h - Enter the pipeline with a module of MLIR ----------------===//

#ifndef DSPC_PASSES_PIPELINE_RESUME_H
#define DSPC_PASSES_PIPELINE_RESUME_H

#include "passes/pipeline/Options.h"

#include "mlir/IR/BuiltinOps.h"

namespace dspc {

/// Registers every dialect that MLIR text may have.
void registerInputDialects(mlir::DialectRegistry &registry);

/// Registers our MLIR passes, among them `dspc-to-STAGE` for each stage.
void registerPasses();

/// Whether `module` has nothing of ours, and so has passed no stage.
bool isUpstream(mlir::ModuleOp module);

/// Takes `module` to the llvm dialect. One that is past some stage goes through
/// the rest; an upstream one is only lowered, to enter as LLVM IR.
mlir::LogicalResult finishStages(mlir::ModuleOp module);

} // namespace dspc

#endif

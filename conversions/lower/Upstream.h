//===- Upstream.h - Lower what no nest of C has ---------------------------===//

#ifndef DSPC_CONVERSIONS_LOWER_UPSTREAM_H
#define DSPC_CONVERSIONS_LOWER_UPSTREAM_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace dspc {

/// Whether `module` has any op that no nest of C has.
bool hasUpstreamOps(mlir::ModuleOp module);

/// Writes out those for which there is no direct conversion to the `llvm`
/// dialect. `run` runs passes on `module`. A tensor is an error.
mlir::LogicalResult expandUpstreamOps(
    mlir::ModuleOp module,
    llvm::function_ref<mlir::LogicalResult(mlir::OpPassManager &)> run);

} // namespace dspc

#endif

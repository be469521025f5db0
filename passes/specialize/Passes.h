//===- Passes.h - Clones and versions for constants -----------------------===//

#ifndef DSPC_PASSES_SPECIALIZE_PASSES_H
#define DSPC_PASSES_SPECIALIZE_PASSES_H

#include "passes/specialize/Specialize.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace dspc {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "passes/specialize/Passes.h.inc"
} // namespace dspc

#endif

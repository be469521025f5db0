//===- Passes.h - Undo what was optimized by hand -------------------------===//

#ifndef DSPC_PASSES_NORMALIZE_PASSES_H
#define DSPC_PASSES_NORMALIZE_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace dspc {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

#endif

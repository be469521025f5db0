//===- Passes.h - Pack, jam and vectorize affine loops --------------------===//

#ifndef DSPC_PASSES_VECTORIZE_PASSES_H
#define DSPC_PASSES_VECTORIZE_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace dspc {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "passes/vectorize/Passes.h.inc"
} // namespace dspc

#endif

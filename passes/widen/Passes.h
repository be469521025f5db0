//===- Passes.h - Bring loops into the polyhedral model -------------------===//

#ifndef DSPC_PASSES_WIDEN_PASSES_H
#define DSPC_PASSES_WIDEN_PASSES_H

#include "passes/polyhedral/Isl.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace dspc {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "passes/widen/Passes.h.inc"
} // namespace dspc

#endif

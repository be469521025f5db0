//===- Passes.h - Down to the llvm dialect --------------------------------===//

#ifndef DSPC_CONVERSIONS_LOWER_PASSES_H
#define DSPC_CONVERSIONS_LOWER_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace dspc {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "conversions/lower/Passes.h.inc"
} // namespace dspc

#endif

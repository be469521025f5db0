//===- Passes.h - Into structured IR --------------------------------------===//

#ifndef DSPC_CONVERSIONS_IMPORT_PASSES_H
#define DSPC_CONVERSIONS_IMPORT_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace dspc {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "conversions/import/Passes.h.inc"
} // namespace dspc

#endif

//===- Passes.h - Reorder and tile affine loops ---------------------------===//

#ifndef DSPC_PASSES_SCHEDULE_PASSES_H
#define DSPC_PASSES_SCHEDULE_PASSES_H

#include "passes/polyhedral/Isl.h"
#include "passes/schedule/Fault.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace dspc {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "passes/schedule/Passes.h.inc"
} // namespace dspc

#endif

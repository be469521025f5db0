//===- Passes.h - Map loops onto cores, banks and transfers ---------------===//

#ifndef DSPC_PASSES_MAP_PASSES_H
#define DSPC_PASSES_MAP_PASSES_H

#include "dialects/dsp/Dsp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/Pass.h"

namespace dspc {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "passes/map/Passes.h.inc"
} // namespace dspc

#endif

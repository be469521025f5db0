//===- Spec.h - Code that is specialized under run-time checks ------------===//

#ifndef DSPC_DIALECTS_SPEC_SPEC_H
#define DSPC_DIALECTS_SPEC_SPEC_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/spec/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/spec/Attrs.h.inc"

namespace dspc::spec {
class YieldOp;
} // namespace dspc::spec

#define GET_OP_CLASSES
#include "dialects/spec/Ops.h.inc"

namespace dspc::spec {

constexpr llvm::StringLiteral targetAttrName = "spec.target";
constexpr llvm::StringLiteral nestAttrName = "spec.nest";
constexpr llvm::StringLiteral aliveAttrName = "spec.alive";
constexpr llvm::StringLiteral borderAttrName = "spec.border";
constexpr llvm::StringLiteral lanesAttrName = "spec.lanes";
constexpr llvm::StringLiteral jamAttrName = "spec.jam";
constexpr llvm::StringLiteral packAttrName = "spec.pack";
constexpr llvm::StringLiteral threadsAttrName = "spec.threads";

constexpr unsigned defaultBufferBytes = 32 << 10;

/// The nearest target around `op`; one without vectors if there is none.
TargetAttr targetOf(mlir::Operation *op);

/// The width of a pointer, and so of `index`, around `op`.
unsigned indexBits(mlir::Operation *op);

/// Whether `op`, or an op inside it, may change memory that others can see.
bool mayWrite(mlir::Operation *op);

/// Every version in `root`, inner ones first.
llvm::SmallVector<VersionOp> versionsIn(mlir::Operation *root);

} // namespace dspc::spec

#endif

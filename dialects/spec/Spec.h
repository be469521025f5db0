//===- Spec.h - Code that is specialized under run-time checks ------------===//

#ifndef DSPC_DIALECTS_SPEC_SPEC_H
#define DSPC_DIALECTS_SPEC_SPEC_H

#include "machines/Target.h"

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
constexpr llvm::StringLiteral widerAttrName = "spec.wider";
constexpr llvm::StringLiteral optionsAttrName = "spec.options";
constexpr llvm::StringLiteral stageAttrName = "spec.stage";
constexpr llvm::StringLiteral cloneAttrName = "spec.clone";
constexpr llvm::StringLiteral declinedAttrName = "spec.declined";
constexpr llvm::StringLiteral easedAttrName = "spec.eased";
constexpr llvm::StringLiteral nestAttrName = "spec.nest";
constexpr llvm::StringLiteral errnoAttrName = "spec.finds_errno";
constexpr llvm::StringLiteral aliveAttrName = "spec.alive";
constexpr llvm::StringLiteral tripsAttrName = "spec.trips";
constexpr llvm::StringLiteral unrolledAttrName = "spec.unrolled";
constexpr llvm::StringLiteral borderAttrName = "spec.border";
constexpr llvm::StringLiteral lanesAttrName = "spec.lanes";
constexpr llvm::StringLiteral jamAttrName = "spec.jam";
constexpr llvm::StringLiteral packAttrName = "spec.pack";
constexpr llvm::StringLiteral threadsAttrName = "spec.threads";

constexpr unsigned defaultBufferBytes = 32 << 10;

/// What the `?` of a `spec.candidate` is stored as.
constexpr int64_t noConstant = INT64_MIN;

/// The nearest target around `op`; one without vectors if there is none.
TargetAttr targetOf(mlir::Operation *op);

/// The width of a pointer, and so of `index`, around `op`.
unsigned indexBits(mlir::Operation *op);

/// Whether `op`, or an op inside it, may change memory that others can see.
bool mayWrite(mlir::Operation *op);

/// Whether `root` is or holds a loop or an expectation that is in no version.
bool needsVersion(mlir::Operation &root);

/// The ops in `block`, of a `spec.nest` function, that a version stands for:
/// from the first load or loop to the last loop.
llvm::SmallVector<mlir::Operation *> nestIn(mlir::Block &block);

/// The place of the first loop among those ops.
mlir::Location locate(llvm::ArrayRef<mlir::Operation *> nest);

/// The results of `ops`, a run in one block, that are used behind them.
llvm::SmallVector<mlir::Value> usedAfter(llvm::ArrayRef<mlir::Operation *> ops);

/// Every version in `root`, inner ones first.
llvm::SmallVector<VersionOp> versionsIn(mlir::Operation *root);

/// Those that have neither a plan nor the scheduler's estimate.
llvm::SmallVector<VersionOp> unplannedVersionsIn(mlir::Operation *root);

} // namespace dspc::spec

#endif

//===- Calls.h - The kinds of call that loops can be rid of ---------------===//

#ifndef DSPC_SUPPORT_CALLS_H
#define DSPC_SUPPORT_CALLS_H

#include "mlir/IR/Builders.h"

namespace dspc {

/// Starts the name of each function that is pure, and only called for numbers
/// that programs hardly ever have.
constexpr llvm::StringLiteral rarePrefix = "dspc.rare.";

/// Whether `op` calls such a function, or is a `spec.may_access` that does.
bool isRareCall(mlir::Operation *op);

/// Whether `op` is an `scf.if` that does no more than lead to such calls.
bool isRareBranch(mlir::Operation *op);

/// `condition`, with a hint for LLVM that it hardly ever holds.
mlir::Value markRare(mlir::Value condition, mlir::OpBuilder &b);

/// Whether `op` is a call that sets `errno` and touches nothing else.
bool setsOnlyErrno(mlir::Operation *op);

/// Whether it is such a call of the library's square root.
bool isRootCall(mlir::Operation *op);

/// What a failed `assert` calls in a nest. It never returns, so it changes
/// nothing that the nest could see, but all earlier stores must have happened.
constexpr llvm::StringLiteral failedAssertName = "dspc.assert.fail";
bool isFailedAssert(mlir::Operation *op);

} // namespace dspc

#endif

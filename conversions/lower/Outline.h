//===- Outline.h - Make a function of a region ----------------------------===//

#ifndef DSPC_CONVERSIONS_LOWER_OUTLINE_H
#define DSPC_CONVERSIONS_LOWER_OUTLINE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace dspc {

/// Copies into `body` the constants that it takes from outside, and gives it an
/// argument for each other such value. Returns those values.
llvm::SmallVector<mlir::Value> isolate(mlir::Region &body, mlir::OpBuilder &b);

/// Moves `body` into a function that is never inlined. It stands after the one
/// around `origin`, and has that one's processor, and its name with `suffix`.
mlir::func::FuncOp createFunction(mlir::Region &body, mlir::TypeRange results,
                                  mlir::Operation *origin,
                                  llvm::StringRef suffix,
                                  mlir::SymbolTable &symbols);

} // namespace dspc

#endif

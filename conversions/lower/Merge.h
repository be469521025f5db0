//===- Merge.h - Join modules by the names of their symbols ---------------===//

#ifndef DSPC_CONVERSIONS_LOWER_MERGE_H
#define DSPC_CONVERSIONS_LOWER_MERGE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace dspc {

/// Moves the symbols of `from` into the module of `into`. A definition takes
/// the place of what has its name there. Returns the definitions.
llvm::SmallVector<mlir::Operation *> mergeSymbols(mlir::ModuleOp from,
                                                  mlir::SymbolTable &into);

} // namespace dspc

#endif

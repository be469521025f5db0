//===- Session.h - One MLIR context, and what it has reported -------------===//

#ifndef DSPC_PYTHON_NATIVE_SESSION_H
#define DSPC_PYTHON_NATIVE_SESSION_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/JSON.h"

namespace dspc::python {

struct Session {
  /// Parses and verifies `text`.
  explicit Session(llvm::StringRef text);

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  llvm::json::Array diagnostics;
  /// Null after an error.
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

/// Its file, line, column and spelling in the source, as far as known.
llvm::json::Value describe(mlir::Location location);

} // namespace dspc::python

#endif

//===- Bridge.h - Between LLVM IR and MLIR --------------------------------===//

#ifndef DSPC_CONVERSIONS_IMPORT_BRIDGE_H
#define DSPC_CONVERSIONS_IMPORT_BRIDGE_H

#include "support/SourceNames.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace dspc {

/// Carries one module at a time to MLIR and back.
///
/// Debug info stays behind, since translating it would duplicate the compile
/// unit. Ops get plain source locations, and on the way back each of those
/// becomes the DILocation that it came from.
class Bridge {
public:
  Bridge(mlir::MLIRContext &context, const SourceNames &names)
      : context(context), names(names) {}

  /// Returns null, after an error diagnostic, if MLIR cannot hold `module`.
  mlir::OwningOpRef<mlir::ModuleOp>
  toMlir(std::unique_ptr<llvm::Module> module);
  std::unique_ptr<llvm::Module> toLlvm(mlir::ModuleOp module,
                                       llvm::LLVMContext &llvmContext);

  /// Where `location` came from; null if not from the imported module.
  llvm::DILocation *originOf(mlir::Location location) const;

private:
  mlir::Location convert(llvm::DILocation *location);

  mlir::MLIRContext &context;
  const SourceNames &names;
  llvm::DenseMap<mlir::Location, llvm::DILocation *> origins;
};

/// Moves `functions` to `module`, and declares there what else they call.
void moveFunctions(llvm::ArrayRef<llvm::Function *> functions,
                   llvm::Module &module);

} // namespace dspc

#endif

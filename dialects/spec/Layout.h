//===- Layout.h - Sizes and offsets, as LLVM has them ---------------------===//
//
// MLIR's own data layout disagrees with LLVM's on `long double`, on vectors of
// booleans and on every structure that holds one. Addresses follow LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_DIALECTS_SPEC_LAYOUT_H
#define DSPC_DIALECTS_SPEC_LAYOUT_H

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/LLVMContext.h"

#include <map>

namespace dspc::spec {

class Layout {
public:
  /// The layout that the module around `op` will have as LLVM IR.
  static Layout &of(mlir::Operation *op);

  /// From one element of an array to the next, in bytes.
  int64_t sizeOf(mlir::Type type);
  uint64_t alignmentOf(mlir::Type type);
  int64_t offsetOf(mlir::LLVM::LLVMStructType type, unsigned field);
  /// Whether `sizeOf` can be asked of `type`.
  bool hasSize(mlir::Type type);

private:
  llvm::LLVMContext context;
  mlir::LLVM::TypeToLLVMIRTranslator types{context};
  llvm::DataLayout layout;
};

/// By the attributes of their modules.
struct Layouts : std::map<const void *, Layout> {};

} // namespace dspc::spec

#endif

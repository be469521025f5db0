//===- NestTranslator.h - From memrefs and indices to pointers and integers
//===//

#ifndef DSPC_CONVERSIONS_IMPORT_NESTTRANSLATOR_H
#define DSPC_CONVERSIONS_IMPORT_NESTTRANSLATOR_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace dspc {

/// Writes a `spec.nest` function that does what some ops of `scf`, `memref`,
/// `arith` and `math` do.
class NestTranslator {
public:
  /// Why `op`, which is in `nest`, cannot be translated; empty if it can.
  static std::string findObstacle(mlir::Operation *op, mlir::Region &nest);

  /// What the function needs from outside is computed at `caller`.
  NestTranslator(mlir::ImplicitLocOpBuilder &caller, unsigned indexBits);

  /// Returns the function, which is in no module yet. It takes `arguments`, and
  /// then a pointer for each value that `nest` yields.
  mlir::LLVM::LLVMFuncOp translate(mlir::Block &nest, llvm::StringRef name);

  mlir::Type convert(mlir::Type type) const {
    return type.isIndex() ? index : type;
  }

  llvm::SmallVector<mlir::Value> arguments;

private:
  struct Array {
    mlir::Value start;
    /// Null where the type has the stride.
    llvm::SmallVector<mlir::Value> strides;
  };

  mlir::Value pass(mlir::Value outside, mlir::Location name);
  void propose(mlir::Value argument, llvm::ArrayRef<int64_t> constants,
               bool isFactor);
  mlir::Value valueOf(mlir::Value value);
  const Array &arrayOf(mlir::Value memref);
  mlir::Value addressOf(mlir::Value memref, mlir::ValueRange subscripts);
  mlir::Value resize(mlir::Value value, mlir::Type type, bool isUnsigned);
  void translateLoop(mlir::Operation *op);
  void translateOp(mlir::Operation *op);

  mlir::ImplicitLocOpBuilder &caller;
  mlir::ImplicitLocOpBuilder b;
  mlir::Type index, pointer;
  mlir::Block *entry = nullptr;
  mlir::IRMapping copies;
  llvm::DenseMap<mlir::Value, Array> arrays;
};

} // namespace dspc

#endif

//===- Pointers.h - What is known of pointers without a test --------------===//

#ifndef DSPC_PASSES_WIDEN_POINTERS_H
#define DSPC_PASSES_WIDEN_POINTERS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace dspc {

/// One index of a `getelementptr`: `index` times `bytes`, or with no `index`
/// the constant `count` times `bytes`.
struct PointerStep {
  mlir::Value index;
  int64_t count, bytes;
  /// Whether it steps over arrays, and whether it picks a structure's field.
  bool isRow = false, isField = false;
};
std::optional<llvm::SmallVector<PointerStep>> stepsOf(mlir::LLVM::GEPOp op);
bool selectsField(mlir::LLVM::GEPOp op);

/// A pointer as an offset from one that is not computed by steps.
struct Place {
  mlir::Value root;
  /// In bytes, if that is a constant.
  std::optional<int64_t> offset = 0;
  bool isInField = false, isInBounds = true;
};
Place placeOf(mlir::Value pointer);
inline mlir::Value rootOf(mlir::Value pointer) { return placeOf(pointer).root; }

/// Whether both are the same computation on the same values, loads included.
bool isSameExpression(mlir::Value lhs, mlir::Value rhs);

/// The function whose argument `value` is, if it is one.
mlir::LLVM::LLVMFuncOp functionOfArgument(mlir::Value value);

/// How many bytes from `root` on can be read wherever it is defined.
uint64_t readableBytes(mlir::Value root);

// The following take an `llvm.load`, `llvm.store` or call.

/// What a load or store moves, and its size in an array.
mlir::Type accessedType(mlir::Operation *access);
int64_t accessedBytes(mlir::Operation *access);
mlir::Value addressOf(mlir::Operation *access);

bool isCall(mlir::Operation *op);
bool setsErrno(mlir::Operation *op);
bool mayBeErrno(mlir::Operation *access);
/// Whether `op` reads or writes, or else writes, memory other than `errno`.
bool touchesMemory(mlir::Operation *op);
bool writesMemory(mlir::Operation *op);

/// Whether C lets both touch one byte, of which one of them writes. `restrict`
/// and separate objects rule it out.
bool mayConflict(mlir::Operation *lhs, mlir::Operation *rhs);

/// Whether both access fields of structures of one type.
bool shareStructureType(mlir::Operation *one, mlir::Operation *other);

/// Whether C forbids either to read what the other has written. That does not
/// keep them apart: a store may give memory a new type once it has been read.
bool haveIncompatibleTypes(mlir::Operation *one, mlir::Operation *other);

} // namespace dspc

#endif

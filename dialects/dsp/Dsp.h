//===- Dsp.h - Cores with local banks and DMA -----------------------------===//

#ifndef DSPC_DIALECTS_DSP_DSP_H
#define DSPC_DIALECTS_DSP_DSP_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/dsp/Dialect.h.inc"
#include "dialects/dsp/Enums.h.inc"

namespace dspc::dsp {
struct CoreNumber : mlir::SideEffects::Resource::Base<CoreNumber> {
  llvm::StringRef getName() final { return "CoreNumber"; }
};
} // namespace dspc::dsp

#define GET_ATTRDEF_CLASSES
#include "dialects/dsp/Attrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/dsp/Types.h.inc"
#define GET_OP_CLASSES
#include "dialects/dsp/Ops.h.inc"

namespace dspc::dsp {

constexpr llvm::StringLiteral machineAttrName = "dsp.machine";
constexpr llvm::StringLiteral coresAttrName = "dsp.cores";
constexpr llvm::StringLiteral phaseAttrName = "dsp.phase";
constexpr llvm::StringLiteral blockAttrName = "dsp.block";
constexpr llvm::StringLiteral inPlaceAttrName = "dsp.in_place";

/// Of an element, or of all that a memref holds.
int64_t bytesOf(mlir::Type type);

/// The global that the descriptor `array` stands for, if it is known to.
GlobalOp globalOf(mlir::Value array);

/// The bytes of each piece of `array`; 0 if it is contiguous.
int64_t pieceBytesOf(mlir::Value array);

/// `type` in another memory space.
mlir::MemRefType inSpace(mlir::MemRefType type, mlir::Attribute space);

} // namespace dspc::dsp

#endif

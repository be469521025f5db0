//===- LlvmTypes.h - What each type becomes in the llvm dialect -----------===//

#ifndef DSPC_CONVERSIONS_LOWER_LLVMTYPES_H
#define DSPC_CONVERSIONS_LOWER_LLVMTYPES_H

#include "dialects/dsp/Dsp.h"
#include "dialects/spec/Spec.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace dspc {

/// An `index` and a token are as wide as a pointer, and one pointer reaches all
/// memories.
class LlvmTypes : public mlir::LLVMTypeConverter {
public:
  explicit LlvmTypes(mlir::ModuleOp module)
      : LLVMTypeConverter(module.getContext(), optionsFor(module)) {
    addConversion([this](dsp::TokenType) { return getIndexType(); });
    addTypeAttributeConversion([](mlir::BaseMemRefType, mlir::Attribute space) {
      return llvm::isa<dsp::DspDialect>(space.getDialect())
                 ? AttributeConversionResult(
                       mlir::Builder(space.getContext()).getI64IntegerAttr(0))
                 : AttributeConversionResult::na();
    });
  }

private:
  static mlir::LowerToLLVMOptions optionsFor(mlir::ModuleOp module) {
    mlir::LowerToLLVMOptions options(module.getContext());
    options.overrideIndexBitwidth(spec::indexBits(module));
    return options;
  }
};

} // namespace dspc

#endif

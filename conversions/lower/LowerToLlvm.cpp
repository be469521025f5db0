//===- LowerToLlvm.cpp - What remains, to the llvm dialect ----------------===//

#include "conversions/lower/LlvmTypes.h"
#include "conversions/lower/Passes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace dspc {
#define GEN_PASS_DEF_LOWERTOLLVMPASS
#include "conversions/lower/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

namespace {
struct LowerToLlvm : dspc::impl::LowerToLlvmPassBase<LowerToLlvm> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(flattenControlFlow(module)) || failed(convertOps(module)))
      return signalPassFailure();
    module->removeAttr(spec::targetAttrName);
    for (Operation &op : module.getOps())
      op.removeAttr(spec::targetAttrName);
  }

  static ConversionConfig withoutFolding() {
    ConversionConfig config;
    config.foldingMode = DialectConversionFoldingMode::Never;
    return config;
  }

  LogicalResult flattenControlFlow(ModuleOp module) {
    RewritePatternSet patterns(&getContext());
    populateSCFToControlFlowConversionPatterns(patterns);
    ConversionTarget target(getContext());
    target.addIllegalDialect<scf::SCFDialect>();
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    return applyPartialConversion(module, target, std::move(patterns),
                                  withoutFolding());
  }

  LogicalResult convertOps(ModuleOp module) {
    LlvmTypes types(module);
    RewritePatternSet patterns(&getContext());
    arith::populateArithToLLVMConversionPatterns(types, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
    populateFuncToLLVMConversionPatterns(types, patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);
    populateVectorToLLVMConversionPatterns(types, patterns);
    ub::populateUBToLLVMConversionPatterns(types, patterns);
    LLVMConversionTarget target(getContext());
    target.addLegalOp<ModuleOp>();
    if (failed(applyFullConversion(module, target, std::move(patterns),
                                   withoutFolding())))
      return failure();
    SmallVector<UnrealizedConversionCastOp> casts;
    module.walk([&](UnrealizedConversionCastOp op) { casts.push_back(op); });
    reconcileUnrealizedCasts(casts);
    return success();
  }
};
} // namespace

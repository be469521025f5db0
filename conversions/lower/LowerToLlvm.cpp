//===- LowerToLlvm.cpp - What remains, to the llvm dialect ----------------===//

#include "conversions/lower/LlvmTypes.h"
#include "conversions/lower/Passes.h"
#include "conversions/lower/Upstream.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace dspc {
#define GEN_PASS_DEF_LOWERTOLLVMPASS
#include "conversions/lower/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

static LogicalResult lowerErrno(spec::ErrnoOp op) {
  OpBuilder b(op);
  FailureOr<LLVM::LLVMFuncOp> find = LLVM::lookupOrCreateFn(
      b, op->getParentOfType<ModuleOp>(), "__errno_location", {}, op.getType());
  if (failed(find))
    return failure();
  op->replaceAllUsesWith(
      LLVM::CallOp::create(b, op.getLoc(), *find, ValueRange()));
  op.erase();
  return success();
}

namespace {
struct LowerToLlvm : dspc::impl::LowerToLlvmPassBase<LowerToLlvm> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (module.walk([](spec::ErrnoOp op) { return WalkResult(lowerErrno(op)); })
            .wasInterrupted())
      return signalPassFailure();
    hasUpstream = hasUpstreamOps(module);
    if ((hasUpstream && failed(expandUpstreamOps(module,
                                                 [&](OpPassManager &passes) {
                                                   return runPipeline(passes,
                                                                      module);
                                                 }))) ||
        failed(flattenControlFlow(module)) || failed(convertOps(module)))
      return signalPassFailure();
    for (StringRef name :
         {spec::targetAttrName, spec::optionsAttrName, spec::stageAttrName})
      module->removeAttr(name);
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
    target.addIllegalOp<scf::ExecuteRegionOp, scf::ForallOp, scf::ForOp,
                        scf::IfOp, scf::IndexSwitchOp, scf::ParallelOp,
                        scf::WhileOp>();
    if (hasUpstream) {
      populateAffineToStdConversionPatterns(patterns);
      populateAffineToVectorConversionPatterns(patterns);
      arith::populateCeilFloorDivExpandOpsPatterns(patterns);
      target.addIllegalDialect<affine::AffineDialect>();
      target.addIllegalOp<arith::CeilDivSIOp, arith::CeilDivUIOp,
                          arith::FloorDivSIOp>();
    }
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
    if (hasUpstream) {
      cf::populateAssertToLLVMConversionPattern(types, patterns);
      index::populateIndexToLLVMConversionPatterns(types, patterns);
      populateMathToLLVMConversionPatterns(
          types, patterns, /*approximateLog1p=*/false, /*benefit=*/2);
      populateMathToLibmConversionPatterns(patterns);
    }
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

  bool hasUpstream = false;
};
} // namespace

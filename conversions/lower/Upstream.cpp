//===- Upstream.cpp - Lower what no nest of C has -------------------------===//

#include "conversions/lower/Upstream.h"

#include "support/Expand.h"

#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace dspc;

static Operation *findOp(ModuleOp module,
                         function_ref<bool(Operation *)> test) {
  Operation *found = nullptr;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    found = test(op) ? op : nullptr;
    return WalkResult(failure(found != nullptr));
  });
  return found;
}

/// Whether it is more than a vector instruction or two.
static bool isCompoundVectorOp(Operation *op) {
  using namespace vector;
  return isa<ConstantMaskOp, ContractionOp, CreateMaskOp, ExtractStridedSliceOp,
             InsertStridedSliceOp, MaskOp, MultiDimReductionOp, OuterProductOp,
             ScanOp, ShapeCastOp, TransferReadOp, TransferWriteOp, TransposeOp>(
             op) ||
         (isa<BitCastOp, BroadcastOp, FMAOp, FromElementsOp, GatherOp>(op) &&
          cast<VectorType>(op->getResult(0).getType()).getRank() > 1);
}

static bool hasTensor(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>) ||
         (function &&
          llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<TensorType>));
}

bool dspc::hasUpstreamOps(ModuleOp module) {
  return findOp(module, [](Operation *op) {
    return isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp,
               cf::AssertOp>(op) ||
           isCompoundVectorOp(op) || hasTensor(op) ||
           llvm::is_contained({"affine", "index", "linalg", "math", "memref"},
                              op->getName().getDialectNamespace());
  });
}

static void expandVectors(Region &region) {
  using namespace vector;
  RewritePatternSet patterns(region.getContext());
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll());
  populateVectorTransferPermutationMapLoweringPatterns(patterns);
  populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
  populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  populateVectorMaskMaterializationPatterns(patterns,
                                            /*force32BitVectorIndices=*/false);
  populateVectorContractLoweringPatterns(patterns, VectorContractLowering::Dot);
  populateVectorMultiReductionLoweringPatterns(
      patterns, VectorMultiReductionLowering::InnerParallel);
  populateVectorTransposeLoweringPatterns(patterns,
                                          VectorTransposeLowering::EltWise);
  populateVectorBitCastLoweringPatterns(patterns);
  populateVectorBroadcastLoweringPatterns(patterns);
  populateVectorFromElementsUnrollPatterns(patterns);
  populateVectorGatherLoweringPatterns(patterns);
  populateVectorInsertExtractStridedSliceTransforms(patterns);
  populateVectorMaskOpLoweringPatterns(patterns);
  populateVectorRankReducingFMAPattern(patterns);
  populateVectorScanLoweringPatterns(patterns);
  populateVectorShapeCastLoweringPatterns(patterns);
  rewriteOnly(region, std::move(patterns), isCompoundVectorOp);
}

LogicalResult
dspc::expandUpstreamOps(ModuleOp module,
                        function_ref<LogicalResult(OpPassManager &)> run) {
  if (Operation *op = findOp(module, hasTensor))
    return emitError(op->getLoc(),
                     "tensors cannot be compiled; turn them into memrefs with "
                     "'dspc-opt --one-shot-bufferize="
                     "bufferize-function-boundaries'");
  expandStructuredOps(module.getBodyRegion());
  // Some patterns make ops without telling the driver, one rank at a time.
  constexpr unsigned maxRank = 8;
  for (unsigned round = 0;
       round < maxRank && findOp(module, isCompoundVectorOp); ++round)
    expandVectors(module.getBodyRegion());
  RewritePatternSet patterns(module.getContext());
  memref::populateExpandStridedMetadataPatterns(patterns);
  rewriteOnly(module.getBodyRegion(), std::move(patterns),
              llvm::IsaPred<memref::CollapseShapeOp, memref::ExpandShapeOp,
                            memref::SubViewOp>);
  if (!findOp(module, llvm::IsaPred<math::IPowIOp>))
    return success();
  OpPassManager passes(ModuleOp::getOperationName());
  passes.addPass(createConvertMathToFuncs({.minWidthOfFPowIExponent = 33}));
  return run(passes);
}

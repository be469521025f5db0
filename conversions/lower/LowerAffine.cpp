//===- LowerAffine.cpp - Affine loops to scf, with their early exits ------===//

#include "conversions/lower/Passes.h"
#include "dialects/spec/Spec.h"
#include "support/Calls.h"
#include "support/Markers.h"
#include "support/Subscripts.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/DialectConversion.h"

namespace dspc {
#define GEN_PASS_DEF_LOWERAFFINEPASS
#include "conversions/lower/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

static Value anyLane(ImplicitLocOpBuilder &b, Value flags) {
  return isa<VectorType>(flags.getType())
             ? vector::ReductionOp::create(b, vector::CombiningKind::OR, flags)
             : flags;
}

static void stopWhenIdle(affine::AffineForOp loop, unsigned flag) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Value end = lowerAffineUpperBound(loop, b);
  SmallVector<Value> inits = {lowerAffineLowerBound(loop, b)};
  llvm::append_range(inits, loop.getInits());
  auto lowered = scf::WhileOp::create(b, ValueRange(inits).getTypes(), inits);

  Block *test =
      b.createBlock(&lowered.getBefore(), {}, lowered.getResultTypes(),
                    SmallVector<Location>(inits.size(), b.getLoc()));
  Value inRange = arith::CmpIOp::create(b, arith::CmpIPredicate::slt,
                                        test->getArgument(0), end);
  scf::ConditionOp::create(
      b,
      arith::AndIOp::create(b, inRange,
                            anyLane(b, test->getArgument(flag + 1))),
      test->getArguments());

  lowered.getAfter().takeBody(loop.getRegion());
  Operation *yield = lowered.getAfterBody()->getTerminator();
  b.setInsertionPoint(yield);
  SmallVector<Value> next = {arith::AddIOp::create(
      b, lowered.getAfterArguments().front(),
      arith::ConstantIndexOp::create(b, loop.getStepAsInt()))};
  llvm::append_range(next, yield->getOperands());
  scf::YieldOp::create(b, next);
  yield->erase();
  loop->replaceAllUsesWith(lowered.getResults().drop_front());
  loop.erase();
}

/// Upstream's lowering would drop the attribute.
static void keepThreads(affine::AffineForOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Value begin = lowerAffineLowerBound(loop, b),
        end = lowerAffineUpperBound(loop, b);
  auto lowered = scf::ForOp::create(
      b, begin, end, arith::ConstantIndexOp::create(b, loop.getStepAsInt()));
  lowered->setAttr(spec::threadsAttrName, b.getUnitAttr());
  lowered.getRegion().takeBody(loop.getRegion());
  loop.erase();
}

/// The instruction gives the result, and the library sets `errno`.
static void lowerRoot(spec::SqrtOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value value = op.getValue();
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(value.getType()));
  Value isNegative =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, value, zero);
  op.replaceAllUsesWith(LLVM::SqrtOp::create(b, value).getResult());
  b.setInsertionPointToStart(
      scf::IfOp::create(b, markRare(anyLane(b, isNegative), b)).thenBlock());
  // LLVM would take the root of a literal ahead of the loop, and so raise an
  // exception that the source does not.
  if (isa<VectorType>(value.getType()))
    value = vector::ReductionOp::create(
        b, vector::CombiningKind::MINNUMF,
        arith::SelectOp::create(b, isNegative, value, zero));
  LLVM::CallOp::create(b, value.getType(), op.getCalleeAttr(), value)
      .setNoUnwind(true);
  op.erase();
}

static void lowerFence(spec::FenceOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  op->replaceAllUsesWith(LLVM::CallIntrinsicOp::create(
      b, op.getType(), b.getStringAttr(fenceIntrinsic), op.getValue()));
  op.erase();
}

/// Upstream writes `floordiv` as a division between two selects, which are
/// branches on a small core. For a power of two it is a shift.
static void shiftInstead(arith::SelectOp op) {
  auto division = op.getFalseValue().getDefiningOp<arith::DivSIOp>();
  auto dividend =
      division ? division.getLhs().getDefiningOp<arith::SelectOp>() : nullptr;
  auto sign = op.getCondition().getDefiningOp<arith::CmpIOp>();
  APInt divisor;
  if (!dividend || !sign || !op.getType().isIndex() ||
      sign.getPredicate() != arith::CmpIPredicate::slt ||
      !matchPattern(division.getRhs(), m_ConstantInt(&divisor)) ||
      !divisor.isPowerOf2() || dividend.getCondition() != sign ||
      dividend.getFalseValue() != sign.getLhs())
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  op.replaceAllUsesWith(arith::ShRSIOp::create(b, sign.getLhs(),
                                               arith::ConstantIndexOp::create(
                                                   b, divisor.logBase2()))
                            .getResult());
  op.erase();
}

namespace {
struct LowerAffine : dspc::impl::LowerAffinePassBase<LowerAffine> {
  void runOnOperation() override {
    renumberSubscripts(getOperation());
    getOperation().walk(lowerRoot);
    getOperation().walk(lowerFence);
    getOperation().walk([](affine::AffineForOp loop) {
      if (loop->hasAttr(reshapedAttrName))
        loop->setLoc(UnknownLoc::get(loop.getContext()));
      if (auto flag = loop->getAttrOfType<IntegerAttr>(spec::aliveAttrName))
        stopWhenIdle(loop, flag.getInt());
      else if (loop->hasAttr(spec::threadsAttrName))
        keepThreads(loop);
    });
    DenseSet<Operation *> given;
    getOperation().walk([&](arith::SelectOp op) { given.insert(op); });
    RewritePatternSet patterns(&getContext());
    populateAffineToStdConversionPatterns(patterns);
    ConversionTarget target(getContext());
    target.addLegalDialect<arith::ArithDialect, memref::MemRefDialect,
                           scf::SCFDialect>();
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      return signalPassFailure();
    getOperation().walk([&](arith::SelectOp op) {
      if (!given.contains(op))
        shiftInstead(op);
    });
  }
};
} // namespace

//===- HoistCalls.cpp - Make an unchanging math call once -----------------===//

#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Calls.h"
#include "support/Remarks.h"

namespace dspc {
#define GEN_PASS_DEF_HOISTCALLSPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static Operation *contentOf(spec::MayAccessOp op) {
  return &op.getBody().front().front();
}

/// Whether each run of the version runs `op`, in every iteration around it.
static bool isAlwaysRun(Operation *op, AffineForOp nest) {
  Isl isl;
  for (Operation *at = op->getParentOp(); nest->isAncestor(at);
       at = at->getParentOp()) {
    auto loop = dyn_cast<AffineForOp>(at);
    if (!loop || !isPlainLoop(loop))
      return false;
    AppliedSet isEntered =
        nonNegative(differences(upperBoundOf(loop), lowerBoundOf(loop), -1));
    if (!isl.domainOf(loop)
             .is_subset(isl.holds(isEntered.set, isEntered.operands))
             .is_true())
      return false;
  }
  return true;
}

/// Puts a copy of the last iteration of `loop` behind it.
static void peelLast(AffineForOp loop) {
  OpBuilder b(loop->getBlock(), std::next(loop->getIterator()));
  AppliedMap last =
      mapResults(upperBoundOf(loop), [](AffineExpr end) { return end - 1; });
  loop.setUpperBound(last.operands, last.map);
  IRMapping copies;
  auto counter =
      AffineApplyOp::create(b, loop.getLoc(), last.map, last.operands);
  copies.map(loop.getInductionVar(), counter.getResult());
  copies.map(loop.getRegionIterArgs(), loop.getResults());
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(loop->getUses()));
  for (Operation &op : loop.getBody()->without_terminator())
    b.clone(op, copies);
  for (OpOperand *use : uses)
    use->set(copies.lookupOrDefault(
        loop.getYieldedValues()[cast<OpResult>(use->get()).getResultNumber()]));
  inlineApply(counter);
}

static void hoistCalls(spec::VersionOp version) {
  Block &code = version.getCode();
  auto nests = code.getOps<AffineForOp>();
  if (!llvm::hasSingleElement(nests) || !isModelled(*nests.begin()))
    return;
  AffineForOp nest = *nests.begin();
  SmallVector<spec::MayAccessOp> fixed, others;
  bool isSeen = false;
  SetVector<Operation *> needed;
  std::function<bool(Value)> isFixed = [&](Value value) {
    Operation *source = value.getDefiningOp();
    if (nest.isDefinedOutsideOfLoop(value) || needed.contains(source))
      return true;
    return source && source->getNumRegions() == 0 &&
           isMemoryEffectFree(source) &&
           llvm::all_of(source->getOperands(), isFixed) &&
           needed.insert(source);
  };
  code.walk([&](spec::MayAccessOp op) {
    Operation *call = contentOf(op);
    if (op.getArrays().empty())
      return;
    // Whatever else touches `errno` is among the arrays of such a call.
    bool isElsewhere = llvm::all_of(op.getArrays(), [](Value array) {
      return array.getDefiningOp<spec::ElsewhereOp>();
    });
    if (!setsOnlyErrno(call) || !isElsewhere || !nest->isAncestor(op)) {
      isSeen |= isa<LLVM::CallOp>(call) ||
                llvm::any_of(op.getArrays(), [](Value array) {
                  return array.getDefiningOp<spec::ElsewhereOp>();
                });
      return;
    }
    size_t before = needed.size();
    if (llvm::all_of(call->getOperands(), isFixed) && isAlwaysRun(op, nest)) {
      needed.insert(op);
      fixed.push_back(op);
      return;
    }
    while (needed.size() > before)
      needed.pop_back();
    others.push_back(op);
  });
  bool isSingle = nest.getBody()->walk([](AffineForOp) {
    return WalkResult::interrupt();
  }) == WalkResult::advance();
  if (isSeen || fixed.empty() ||
      (!others.empty() &&
       (!isSingle || nest.getUpperBoundMap().getNumResults() != 1)))
    return;

  if (!others.empty())
    peelLast(nest);
  for (Operation *op : needed)
    op->moveBefore(nest);
  for (spec::MayAccessOp op : fixed) {
    Operation *call = contentOf(op);
    remarkDone(op, "hoisted " + quoted(call->getLoc(), "a call") + " out of " +
                       describeLoop(nest.getInductionVar()));
    call->moveBefore(op);
    op->replaceAllUsesWith(call);
    op.erase();
  }
  if (llvm::all_of(others, [](spec::MayAccessOp op) {
        return isRootCall(contentOf(op));
      }))
    for (spec::MayAccessOp op : others) {
      auto call = cast<LLVM::CallOp>(contentOf(op));
      OpBuilder b(op);
      op->replaceAllUsesWith(spec::SqrtOp::create(
          b, op.getLoc(), call.getOperand(0), call.getCalleeAttr()));
      op.erase();
    }
  version.setInformed(true);
  version->setAttr(spec::easedAttrName, UnitAttr::get(version.getContext()));
}

namespace {
struct HoistCalls : dspc::impl::HoistCallsPassBase<HoistCalls> {
  void runOnOperation() override {
    llvm::for_each(spec::unplannedVersionsIn(getOperation()), hoistCalls);
  }
};
} // namespace

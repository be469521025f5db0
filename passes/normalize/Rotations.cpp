//===- Rotations.cpp - Samples that rotate through variables --------------===//

#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/normalize/Slice.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"
#include "llvm/ADT/BitVector.h"

namespace dspc {
#define GEN_PASS_DEF_FOLLOWROTATIONSPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Turns the value that `loop` carries at `position` into loads, if it can.
static bool reload(AffineForOp loop, unsigned position) {
  Operation *first = loop.getInits()[position].getDefiningOp(),
            *next = loop.getYieldedValues()[position].getDefiningOp();
  SmallVector<Operation *> casts;
  while (isa_and_present<CastOpInterface>(next) && first &&
         isSameOperation(first, next) && next->getNumOperands() == 1) {
    casts.push_back(next);
    first = first->getOperand(0).getDefiningOp();
    next = next->getOperand(0).getDefiningOp();
  }
  if (!isa_and_present<AffineLoadOp>(first) ||
      !isa_and_present<AffineLoadOp>(next) ||
      first->getBlock() != loop->getBlock() || next->getParentOp() != loop)
    return false;
  MemoryAccess start(first), sample(next);
  if (start.array() != sample.array())
    return false;
  for (Operation *op = first; op != loop->getNextNode(); op = op->getNextNode())
    if (llvm::any_of(accessesIn(op), [&](const MemoryAccess &other) {
          return other.isStore() && other.array() == sample.array();
        }))
      return false;

  Value counter = loop.getInductionVar();
  auto before = [&](const AppliedMap &iteration) {
    return substitute(
        sample.subscripts(), counter,
        differences(iteration, constantMap(1, loop.getContext())));
  };
  Isl isl;
  isl::set context = isl.domainOf(loop);
  AppliedMap lower = lowerBoundOf(loop), upper = upperBoundOf(loop);
  if (!agree(isl, start.subscripts(), before(lower), context))
    return false;
  auto load = [&](OpBuilder b, const AppliedMap &iteration) {
    AppliedMap place = before(iteration);
    Value value = AffineLoadOp::create(b, next->getLoc(), sample.array(),
                                       place.map, place.operands);
    for (Operation *conversion : llvm::reverse(casts)) {
      Operation *copy = b.clone(*conversion);
      copy->setOperand(0, value);
      value = copy->getResult(0);
    }
    return value;
  };
  if (Value last = loop.getResult(position); !last.use_empty()) {
    AppliedSet runs = nonNegative(differences(upper, lower));
    if (upper.map.getNumResults() != 1 ||
        !context.is_subset(isl.holds(runs.set, runs.operands)).is_true())
      return false;
    last.replaceAllUsesWith(load(OpBuilder(loop->getNextNode()), upper));
  }
  loop.getRegionIterArgs()[position].replaceAllUsesWith(
      load(OpBuilder::atBlockBegin(loop.getBody()), plus(counter, 0)));
  return true;
}

static void follow(AffineForOp loop) {
  if (!isPlainLoop(loop) || !canSlice(loop))
    return;
  // Each variable is fed by one that has become a load before it.
  llvm::BitVector done(loop.getNumResults());
  for (bool goesOn = true; std::exchange(goesOn, false);)
    for (unsigned position : llvm::seq(done.size()))
      if (!done[position] && reload(loop, position)) {
        done.set(position);
        goesOn = true;
      }
  if (done.none())
    return;
  remarkDone(loop, "loaded the samples that rotate through " +
                       describeLoop(loop.getInductionVar()));
  dropDeadValues(loop);
}

namespace {
struct FollowRotations : dspc::impl::FollowRotationsPassBase<FollowRotations> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      version.getCode().walk([](AffineForOp loop) {
        if (loop.getNumResults() != 0)
          follow(loop);
      });
      eraseDeadOps(version);
    }
  }
};
} // namespace

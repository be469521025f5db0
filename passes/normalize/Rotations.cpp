//===- Rotations.cpp - Samples that rotate through variables --------------===//

#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/normalize/Slice.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Transforms/RegionUtils.h"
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

/// The load that `value` is known to be where `context` holds, behind at most
/// one conversion, and looking through branches.
static Operation *findSample(Isl &isl, Value value, const isl::set &context) {
  Operation *op = value.getDefiningOp();
  if (auto branch = dyn_cast_if_present<AffineIfOp>(op))
    for (Region *side : branch.getRegions())
      if (Operation *yield = side->front().getTerminator();
          context.is_subset(isl.domainOf(yield)).is_true())
        return findSample(
            isl, yield->getOperand(cast<OpResult>(value).getResultNumber()),
            context);
  bool isConverted = isa_and_present<CastOpInterface>(op) &&
                     op->getOperand(0).getDefiningOp<AffineLoadOp>();
  return isConverted || isa_and_present<AffineLoadOp>(op) ? op : nullptr;
}

/// The same for the samples that the leftover steps behind `loop` are handed.
static void reloadInRemainder(AffineForOp loop) {
  Isl isl(defaultRaisingBudget);
  for (Operation *op = loop->getNextNode();
       op && !isa<AffineForOp>(op) && !spec::mayWrite(op);
       op = op->getNextNode()) {
    auto branch = dyn_cast<AffineIfOp>(op);
    if (!branch || !canSlice(branch))
      continue;
    Block *body = branch.getThenBlock();
    SetVector<Value> used;
    getUsedValuesDefinedAbove(branch.getThenRegion(), used);
    for (Value value : used) {
      Operation *sample =
                    findSample(isl, value, isl.domainOf(body->getTerminator())),
                *load = !sample || isa<AffineLoadOp>(sample)
                            ? sample
                            : sample->getOperand(0).getDefiningOp();
      if (!load || !precedes(loop, load) || loop->isAncestor(load))
        continue;
      auto b = OpBuilder::atBlockBegin(body);
      auto [map, operands] = composed(MemoryAccess(load).subscripts());
      Operation *copy = AffineLoadOp::create(
          b, load->getLoc(), load->getOperand(0), map, operands);
      if (sample != load) {
        Value loaded = copy->getResult(0);
        copy = b.clone(*sample);
        copy->setOperand(0, loaded);
      }
      replaceAllUsesInRegionWith(value, copy->getResult(0),
                                 branch.getThenRegion());
    }
  }
}

static bool follow(AffineForOp loop) {
  if (!isPlainLoop(loop))
    return false;
  // Each variable is fed by one that has become a load before it.
  llvm::BitVector done(loop.getNumResults());
  for (bool goesOn = true; std::exchange(goesOn, false);)
    for (unsigned position : llvm::seq(done.size()))
      if (!done[position] && reload(loop, position)) {
        done.set(position);
        goesOn = true;
      }
  if (done.none())
    return false;
  remarkDone(loop, "loaded the samples that rotate through " +
                       describeLoop(loop.getInductionVar()));
  reloadInRemainder(loop);
  return true;
}

namespace {
struct FollowRotations : dspc::impl::FollowRotationsPassBase<FollowRotations> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      for (auto root :
           llvm::to_vector(version.getCode().getOps<AffineForOp>())) {
        if (!canSlice(root))
          continue;
        bool hasChanged = false;
        root.walk([&](AffineForOp loop) {
          hasChanged |= loop.getNumResults() != 0 && follow(loop);
        });
        if (hasChanged)
          dropDeadValues(root);
      }
      eraseDeadOps(version);
    }
  }
};
} // namespace

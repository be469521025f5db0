//===- Blockers.cpp - Why the loops of a nest stay as they are ------------===//

#include "passes/schedule/Blockers.h"

#include "passes/polyhedral/Dependences.h"
#include "passes/vectorize/Lanes.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Whether `loop` only adds floats to what it carries, in a fixed order.
static bool isOrderedSum(AffineForOp loop) {
  return llvm::equal(
      loop.getRegionIterArgs(), loop.getYieldedValues(),
      [](Value old, Value next) {
        Operation *step = next.getDefiningOp();
        return step && old.hasOneUse() && next.hasOneUse() &&
               !mayReassociate(step) &&
               (isa<LLVM::FMulAddOp>(step)
                    ? step->getOperand(2) == old
                    : isa<arith::AddFOp>(step) &&
                          llvm::is_contained(step->getOperands(), old));
      });
}

static std::string explainCarried(AffineForOp loop) {
  if (loop->hasAttr(spec::aliveAttrName))
    return "it may be left early; let it run to its bound";
  if (isOrderedSum(loop))
    return "it adds floats one after the other; -ffast-math lets clang reorder "
           "that sum, which changes its last bits";
  return "each iteration hands a value to the next";
}

static std::string explainAccess(const MemoryAccess &access, AffineForOp loop) {
  std::string name = quoted(access.operation()->getLoc(), "an array");
  for (const MemoryAccess &other : accessesIn(loop)) {
    auto vague = dyn_cast<spec::MayAccessOp>(other.operation());
    if (!vague || other.array() != access.array())
      continue;
    std::string own = quoted(vague.getLoc(), "an access");
    if (!vague.getReason())
      return quoted(vague.getLoc(), "a call") +
             " may set errno; pass -fno-math-errno";
    if (access.isExact() &&
        vague.getArrays().size() > (vague.getWrites() ? 1 : 0))
      return (Twine(own) + " may touch " + name +
              "; declare the pointers restrict")
          .str();
    return vague.getReason()->str();
  }
  return "its iterations depend on each other through " + name;
}

/// The rest of a sentence about `loop`; empty if nothing stops it.
static std::string explain(AffineForOp loop) {
  SmallVector<std::string> reasons;
  if (loop.getNumResults() != 0)
    reasons.push_back(explainCarried(loop));
  Isl isl(defaultRaisingBudget);
  for (const MemoryAccess &access : findCarriedAccesses(isl, loop))
    reasons.push_back(isl.failed() ? overBudget.str()
                                   : explainAccess(access, loop));
  bool isOrdered = !reasons.empty();
  llvm::append_range(reasons,
                     Varying({loop}, loop.getInductionVar()).obstacles());
  if (reasons.empty())
    return "";
  llvm::SetVector<StringRef> distinct(llvm::from_range, reasons);
  return (isOrdered ? " must keep its order, since "
                    : " cannot run in vectors, since ") +
         llvm::join(distinct, ". Also, ");
}

void dspc::remarkBlockers(spec::VersionOp version) {
  bool hasSaid = false, isOutermostFree = false;
  version.getCode().walk<WalkOrder::PreOrder>([&](AffineForOp loop) {
    bool isOutermost = loopsAround(loop).empty(),
         isInnermost =
             !loop.getBody()
                  ->walk([](AffineForOp) { return WalkResult::interrupt(); })
                  .wasInterrupted();
    // An inner sum is in no one's way.
    if ((isInnermost && !isOutermost && loop.getNumResults() != 0) ||
        !isModelled(loop))
      return;
    std::string why = explain(loop);
    isOutermostFree |= isOutermost && why.empty();
    hasSaid |= !why.empty();
    if (!why.empty())
      remarkMissed(loop,
                   leftToClang + describeLoop(loop.getInductionVar()) + why);
  });
  if (!hasSaid || isOutermostFree)
    remarkMissed(version,
                 leftToClang +
                     "no other order of its loops is estimated to be faster");
}

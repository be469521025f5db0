//===- Offsets.cpp - A pointer that a flag moves --------------------------===//
//
// if (backwards) p--; else p++;    =>    p += backwards ? -1 : 1;
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"

#include "passes/prepare/Recurrences.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Dominators.h"

#include <numeric>

using namespace llvm;
using namespace dspc;

namespace {
/// `base`, and then `chosen * unit + fixed` bytes. Without `chosen`, `unit` is
/// 0.
struct Place {
  Value *base, *chosen;
  int64_t unit, fixed;
};

class Merger {
public:
  Merger(Function &copy, FunctionAnalysisManager &fam)
      : layout(copy.getDataLayout()), loops(fam.getResult<LoopAnalysis>(copy)),
        dominators(fam.getResult<DominatorTreeAnalysis>(copy)),
        b(copy.getContext()) {}

  void merge(PHINode &phi);

private:
  Place placeOf(Value *pointer) const {
    APInt bytes(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
    Value *base = pointer->stripAndAccumulateConstantOffsets(
        layout, bytes, /*AllowNonInbounds=*/true);
    Place place = merged.lookup_or(base, Place{base, nullptr, 0, 0});
    place.fixed += bytes.getSExtValue();
    return place;
  }
  Value *whenFirst(PHINode &phi, bool &isInverted);

  const DataLayout &layout;
  const LoopInfo &loops;
  const DominatorTree &dominators;
  IRBuilder<> b;
  DenseMap<Value *, Place> merged;
};
} // namespace

/// A condition that holds exactly if `phi` takes its first value, or with
/// `isInverted` its second; null if there is none that is fixed in the nest.
Value *Merger::whenFirst(PHINode &phi, bool &isInverted) {
  BasicBlock *join = phi.getParent(),
             *fork = dominators.getNode(join)->getIDom()->getBlock();
  Instruction *test = fork->getTerminator();
  if (!isa<BranchInst>(test) || test->getNumSuccessors() < 2 ||
      !loopsBehind(test->getOperand(0), loops).empty())
    return nullptr;
  auto isBehind = [&](BasicBlock *side, unsigned position) {
    return dominators.dominates(BasicBlockEdge(fork, side),
                                phi.getOperandUse(position));
  };
  for (unsigned position : {0, 1}) {
    isInverted = position == 1;
    if (isBehind(test->getSuccessor(0), position) &&
        isBehind(test->getSuccessor(1), 1 - position))
      return test->getOperand(0);
  }
  return nullptr;
}

void Merger::merge(PHINode &phi) {
  if (!phi.getType()->isPointerTy() || phi.getNumIncomingValues() != 2)
    return;
  Place one = placeOf(phi.getIncomingValue(0)),
        other = placeOf(phi.getIncomingValue(1));
  if (one.base != other.base || !isInt<32>(one.fixed) ||
      !isInt<32>(other.fixed) ||
      (one.fixed == other.fixed && one.chosen == other.chosen))
    return;
  // Every choice is made at the fork, whether or not its join is reached.
  BasicBlock *fork = dominators.getNode(phi.getParent())->getIDom()->getBlock();
  b.SetInsertPoint(fork->getTerminator());
  for (Value *chosen : {one.chosen, other.chosen})
    if (chosen && !dominators.dominates(chosen, fork->getTerminator()))
      return;
  bool isInverted = false;
  Value *condition = whenFirst(phi, isInverted);
  if (!condition)
    return;
  // The unit shows that the pointer moves by whole elements.
  int64_t unit = std::gcd(std::gcd(one.unit, one.fixed),
                          std::gcd(other.unit, other.fixed));
  auto number = [&](int64_t bytes) {
    return ConstantInt::getSigned(layout.getIndexType(phi.getType()),
                                  bytes / unit);
  };
  auto unitsOf = [&](const Place &place) -> Value * {
    return place.chosen
               ? b.CreateAdd(b.CreateMul(place.chosen, number(place.unit)),
                             number(place.fixed))
               : number(place.fixed);
  };
  if (isInverted)
    std::swap(one, other);
  Value *first = unitsOf(one);
  Value *units = b.CreateSelect(condition, first, unitsOf(other));
  b.SetInsertPoint(phi.getParent()->getFirstInsertionPt());
  Value *moved = b.CreatePtrAdd(
      one.base, b.CreateMul(units, ConstantInt::get(units->getType(), unit)));
  merged[moved] = {one.base, units, unit, 0};
  phi.replaceAllUsesWith(moved);
  phi.eraseFromParent();
}

void dspc::mergeOffsets(Function &copy, FunctionAnalysisManager &fam) {
  Merger merger(copy, fam);
  const LoopInfo &loops = fam.getResult<LoopAnalysis>(copy);
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&copy))
    if (loops.getLoopFor(block) && !loops.isLoopHeader(block))
      for (PHINode &phi : make_early_inc_range(block->phis()))
        merger.merge(phi);
}

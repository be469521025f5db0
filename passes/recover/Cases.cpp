//===- Cases.cpp - A switch whose cases fall through ----------------------===//
//
//   switch (n) {                    if (n == 2)
//   case 2: s += *p++;       =>       s += p[0];
//   case 1: s += *p++;              if (n >= 1 && n <= 2)
//   }                                 s += p[n - 1];
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace dspc;

/// The blocks for the cases from the highest down, and then the default; none
/// unless the numbers have no gap and each block leads only to the next.
static SmallVector<BasicBlock *> findChain(SwitchInst &choice,
                                           int64_t &highest) {
  if (choice.getNumCases() < 2 ||
      choice.getCondition()->getType()->getIntegerBitWidth() > 64)
    return {};
  auto cases = map_to_vector(choice.cases(), [](SwitchInst::CaseHandle each) {
    return std::pair(each.getCaseValue()->getSExtValue(),
                     each.getCaseSuccessor());
  });
  sort(cases, [](auto lhs, auto rhs) { return lhs.first > rhs.first; });
  highest = cases.front().first;
  SmallVector<BasicBlock *> chain = to_vector(make_second_range(cases));
  // Where the cases cover all numbers, LLVM has made one of the default.
  KnownBits bits =
      computeKnownBits(choice.getCondition(), choice.getDataLayout());
  if (cases.back().first == 0 && bits.getMaxValue() == highest &&
      highest + 1 == std::ssize(cases))
    cases.pop_back();
  else
    chain.push_back(choice.getDefaultDest());
  if (cases.back().first < 1 ||
      (chain.back() != choice.getDefaultDest() &&
       is_contained(chain, choice.getDefaultDest())) ||
      highest - cases.back().first + 1 != std::ssize(cases))
    return {};
  for (auto [position, block] : enumerate(chain))
    if (!block->hasNPredecessors(position == 0 ? 1 : 2) ||
        (position != 0 && chain[position - 1]->getSingleSuccessor() != block))
      return {};
  return chain;
}

namespace {
/// `count` times `factor`, if there is one; in bytes for a pointer.
struct Step {
  Value *factor;
  int64_t count;
  bool operator==(const Step &) const = default;
};

/// What a variable is at the start of a case: `start`, and a `step` for each
/// case that has run before.
struct Walk {
  Value *start;
  Step step;
};
} // namespace

/// `value` as another and a step from that.
static std::pair<Value *, Step> splitStep(Value *value,
                                          const DataLayout &layout) {
  using namespace PatternMatch;
  Value *base = nullptr, *factor = nullptr;
  const APInt *number = nullptr;
  if (match(value, m_Add(m_Value(base), m_APInt(number))) &&
      number->isSignedIntN(32))
    return {base, {nullptr, number->getSExtValue()}};
  if (match(value, m_Add(m_Value(base), m_Value(factor))))
    return {base, {factor, 1}};
  if (!value->getType()->isPointerTy())
    return {value, {}};
  if (auto *move = dyn_cast<GetElementPtrInst>(value);
      move && move->getNumIndices() == 1 && !move->hasAllConstantIndices()) {
    match(move->getOperand(1), m_SExtOrSelf(m_Value(factor)));
    return {move->getPointerOperand(),
            {factor, static_cast<int64_t>(layout.getTypeAllocSize(
                         move->getSourceElementType()))}};
  }
  APInt bytes(layout.getIndexTypeSizeInBits(value->getType()), 0);
  base = value->stripAndAccumulateConstantOffsets(layout, bytes,
                                                  /*AllowNonInbounds=*/true);
  return {base, {nullptr, bytes.getSExtValue()}};
}

static void chainUp(SwitchInst &choice) {
  int64_t highest = 0;
  SmallVector<BasicBlock *> chain = findChain(choice, highest);
  if (chain.empty())
    return;
  BasicBlock *fork = choice.getParent();
  if (choice.getDefaultDest() != chain.back())
    choice.getDefaultDest()->removePredecessor(fork, /*KeepOneInputPHIs=*/true);
  const DataLayout &layout = fork->getDataLayout();
  Value *number = choice.getCondition();
  auto constant = [&](int64_t value) {
    return ConstantInt::getSigned(number->getType(), value);
  };
  IRBuilder<> b(&choice);
  int64_t lowest = highest - std::ssize(chain) + 2;
  Value *isInRange = b.CreateAnd(b.CreateICmpSGE(number, constant(lowest)),
                                 b.CreateICmpSLE(number, constant(highest)));
  Value *entered = b.CreateSelect(isInRange, number, constant(lowest - 1));

  // A walk is a formula of the number, whichever case came first.
  DenseMap<Value *, Walk> walks;
  SmallVector<std::pair<PHINode *, int64_t>> walkers;
  for (auto [position, block] : enumerate(drop_begin(chain)))
    for (PHINode &phi : block->phis()) {
      Value *start = phi.getIncomingValueForBlock(fork);
      auto [base, step] =
          splitStep(phi.getIncomingValueForBlock(chain[position]), layout);
      if (auto [origin, offset] = splitStep(start, layout);
          base == origin && !step.factor && !offset.factor) {
        base = start;
        step.count -= offset.count;
      }
      auto *factor = dyn_cast_if_present<Instruction>(step.factor);
      if ((factor && is_contained(chain, factor->getParent())) ||
          (position == 0 ? base != start
                         : walks.lookup(base).start != start ||
                               walks.lookup(base).step != step))
        continue;
      walks[&phi] = {start, step};
      walkers.emplace_back(&phi, highest - static_cast<int64_t>(position) - 1);
    }
  for (auto [phi, own] : walkers) {
    Walk walk = walks.lookup(phi);
    bool isPointer = phi->getType()->isPointerTy();
    Type *type =
        isPointer ? layout.getIndexType(phi->getType()) : phi->getType();
    Value *steps = b.CreateSub(
        phi->getParent() == chain.back() ? entered : number, constant(own));
    Value *distance = b.CreateMul(
        b.CreateSExtOrTrunc(steps, type),
        ConstantInt::getSigned(type, walk.step.count, /*ImplicitTrunc=*/true));
    if (walk.step.factor)
      distance =
          b.CreateMul(distance, b.CreateSExtOrTrunc(walk.step.factor, type));
    phi->replaceAllUsesWith(isPointer ? b.CreatePtrAdd(walk.start, distance)
                                      : b.CreateAdd(walk.start, distance));
    phi->eraseFromParent();
  }

  // Each test comes behind the phis of its case. Where it fails, no case has
  // run, so the phis before still have their first values.
  BasicBlock *test = fork;
  DenseMap<Value *, Value *> untouched;
  for (auto [position, block] : enumerate(drop_begin(chain))) {
    BasicBlock *body = position == 0
                           ? chain.front()
                           : test->splitBasicBlock(test->getFirstNonPHIIt());
    DenseMap<Value *, Value *> starts;
    for (PHINode &phi : block->phis()) {
      int edge = phi.getBasicBlockIndex(fork);
      Value *start = phi.getIncomingValue(edge);
      starts.try_emplace(start, &phi);
      phi.setIncomingBlock(edge, test);
      phi.setIncomingValue(edge, untouched.lookup_or(start, start));
    }
    b.SetInsertPoint(test->getTerminator());
    Value *reaches = b.CreateICmpSGE(
        number, constant(highest - static_cast<int64_t>(position)));
    b.CreateCondBr(b.CreateAnd(reaches, isInRange), body, block);
    test->back().eraseFromParent();
    test = block;
    untouched = std::move(starts);
  }
}

void dspc::chainCases(Function &copy, FunctionAnalysisManager &fam) {
  if (none_of(copy,
              [](BasicBlock &block) { return isa<SwitchInst>(block.back()); }))
    return;
  // Inlining and checks have left the cases in several blocks each.
  removeUnreachableBlocks(copy);
  for (BasicBlock &block : make_early_inc_range(copy))
    MergeBlockIntoPredecessor(&block);
  for (BasicBlock *block : to_vector(make_pointer_range(copy)))
    if (auto *choice = dyn_cast<SwitchInst>(block->getTerminator()))
      chainUp(*choice);
  fam.invalidate(copy, PreservedAnalyses::none());
}

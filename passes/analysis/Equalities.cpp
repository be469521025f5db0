//===- Equalities.cpp - What tests reveal about a value -------------------===//

#include "passes/analysis/Equalities.h"

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace dspc;

namespace {
/// Along `edge`, some value stands in the relation `predicate` to `other`.
struct Outcome {
  BasicBlockEdge edge;
  CmpInst::Predicate predicate;
  const Value *other;
};

class Tests {
public:
  Tests(Function &function, FunctionAnalysisManager &fam)
      : dominators(fam.getResult<DominatorTreeAnalysis>(function)),
        evolution(fam.getResult<ScalarEvolutionAnalysis>(function)) {
    for (BasicBlock &block : function) {
      Instruction *end = block.getTerminator();
      if (auto *choice = dyn_cast<SwitchInst>(end))
        for (auto &branch : choice->cases())
          outcomes[identify(choice->getCondition())].push_back(
              {{&block, branch.getCaseSuccessor()},
               CmpInst::ICMP_EQ,
               branch.getCaseValue()});
      if (isa<BranchInst>(end) && end->getNumSuccessors() == 2)
        for (unsigned side : {0, 1})
          note(end->getOperand(0), side == 0,
               {&block, end->getSuccessor(side)});
    }
  }

  /// What `use` is sure to equal; null if nothing.
  const Value *equalAt(const Use &use) {
    auto list = outcomes.find(identify(use));
    if (list == outcomes.end())
      return nullptr;
    SmallDenseMap<const Type *, ConstantRange> ranges;
    const Value *equal = nullptr;
    for (const auto &[edge, predicate, other] : list->second) {
      if (!dominators.dominates(edge, use))
        continue;
      if (predicate == CmpInst::ICMP_EQ || predicate == CmpInst::FCMP_OEQ)
        equal = isa_and_present<Constant>(equal) ? equal : other;
      const auto *number = dyn_cast<ConstantInt>(other);
      if (!number)
        continue;
      auto own =
          ConstantRange::makeExactICmpRegion(predicate, number->getValue());
      ConstantRange &range =
          ranges.try_emplace(number->getType(), own).first->second;
      range = range.intersectWith(own);
      if (const APInt *only = range.getSingleElement())
        return ConstantInt::get(number->getType(), *only);
    }
    return equal;
  }

private:
  /// A value, or the address that it is loaded from.
  using Identity = PointerUnion<const Value *, const SCEV *>;

  Identity identify(Value *value) {
    match(value, m_ZExtOrSExt(m_Value(value)));
    if (auto *load = dyn_cast<LoadInst>(value))
      return evolution.getSCEV(load->getPointerOperand());
    return value;
  }

  void note(Value *condition, bool isTrue, BasicBlockEdge edge,
            unsigned depth = 0) {
    constexpr unsigned maxDepth = 6;
    Value *lhs = nullptr, *rhs = nullptr;
    if (auto *test = dyn_cast<CmpInst>(condition)) {
      CmpInst::Predicate predicate =
          isTrue ? test->getPredicate() : test->getInversePredicate();
      for (unsigned side : {0, 1}) {
        Value *own = test->getOperand(side),
              *other = test->getOperand(1 - side);
        if (!isa<Constant>(own) &&
            (isa<Constant>(other) || CmpInst::isEquality(predicate)))
          outcomes[identify(own)].push_back({edge, predicate, other});
        predicate = CmpInst::getSwappedPredicate(predicate);
      }
    } else if (depth == maxDepth) {
      return;
    } else if (match(condition, m_Not(m_Value(lhs)))) {
      note(lhs, !isTrue, edge, depth + 1);
    } else if (isTrue
                   ? match(condition, m_LogicalAnd(m_Value(lhs), m_Value(rhs)))
                   : match(condition,
                           m_LogicalOr(m_Value(lhs), m_Value(rhs)))) {
      note(lhs, isTrue, edge, depth + 1);
      note(rhs, isTrue, edge, depth + 1);
    }
  }

  DominatorTree &dominators;
  ScalarEvolution &evolution;
  DenseMap<Identity, SmallVector<Outcome, 2>> outcomes;
};
} // namespace

void dspc::findEqualities(Function &function, FunctionAnalysisManager &fam,
                          Equalities &found) {
  Tests tests(function, fam);
  for (Instruction &at : instructions(function))
    if (!isa<CmpInst, PHINode>(at))
      for (const Use &use : at.operands())
        if (!isa<Constant>(use) && (use->getType()->isIntegerTy() ||
                                    use->getType()->isFloatingPointTy()))
          if (const Value *equal = tests.equalAt(use))
            found[&use] = equal;
}

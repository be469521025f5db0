//===- Equalities.cpp - What tests reveal about a value -------------------===//

#include "passes/prepare/Equalities.h"

#include "passes/prepare/Calls.h"

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

#include <variant>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace dspc;

namespace {
/// From where on something holds: along an edge, or behind an instruction.
using Start = std::variant<BasicBlockEdge, const Instruction *>;

/// From `start` on, some value stands in the relation `predicate` to `other`.
struct Outcome {
  Start start;
  CmpInst::Predicate predicate;
  const Value *other;
  /// Otherwise it is one side of an `||`.
  bool isSure;
};

/// Where a test is noted: its start, and the calls that lead to it from the
/// function, if it stands in a helper.
struct Site {
  Start start;
  SmallVector<const CallBase *, 2> calls = {};
  unsigned depth = 0;
  bool isSure = true;

  Site deeper(const CallBase *call = nullptr) const {
    Site next = {start, calls, depth + 1, isSure};
    if (call)
      next.calls.push_back(call);
    return next;
  }
};

class Tests {
public:
  Tests(Function &function, FunctionAnalysisManager &fam)
      : fam(fam), dominators(fam.getResult<DominatorTreeAnalysis>(function)),
        evolution(fam.getResult<ScalarEvolutionAnalysis>(function)) {
    for (BasicBlock &block : function) {
      for (BasicBlock *next : successors(&block))
        noteEdge({&block, next}, {BasicBlockEdge(&block, next)});
      for (Instruction &at : block)
        if (auto *call = dyn_cast<CallBase>(&at))
          noteCall(*call, {call});
    }
  }

  /// What `use` may be found to equal; null if nothing.
  const Value *equalAt(const Use &use) {
    auto list = outcomes.find(identify(use, {}));
    if (list == outcomes.end())
      return nullptr;
    SmallDenseMap<const Type *, ConstantRange> ranges;
    if (use->getType()->isIntegerTy())
      ranges.try_emplace(use->getType(),
                         computeConstantRange(use, /*ForSigned=*/false));
    const Value *equal = nullptr, *alternative = nullptr;
    bool isNarrowed = false;
    for (const auto &[start, predicate, other, isSure] : list->second) {
      bool isEquality =
          predicate == CmpInst::ICMP_EQ || predicate == CmpInst::FCMP_OEQ;
      bool isBehind = std::visit(
          [&](auto from) { return dominators.dominates(from, use); }, start);
      if (!isBehind || !isSure) {
        // In `if (k == 3 || k == -1) if (k > 0)`, one value is left.
        if (const auto *edge = std::get_if<BasicBlockEdge>(&start);
            edge && isEquality && isNonZero(other) &&
            dominators.dominates(edge->getEnd(), use))
          alternative = other;
        continue;
      }
      isNarrowed = true;
      if (isEquality)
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
    return equal || !isNarrowed ? equal : alternative;
  }

private:
  /// Through operators and helpers.
  static constexpr unsigned maxDepth = 8;
  /// Of a helper whose tests are read; clang inlines few that are larger.
  static constexpr unsigned maxHelperBlocks = 32;

  /// A value, or the address that it is loaded from.
  using Identity = PointerUnion<const Value *, const SCEV *>;

  static bool isNonZero(const Value *value) {
    return isa<Constant>(value) && !cast<Constant>(value)->isNullValue();
  }

  /// What a helper's parameter is given; drops the calls that it has left.
  static Value *given(Value *value, ArrayRef<const CallBase *> &calls) {
    for (;;) {
      match(value, m_ZExtOrSExt(m_Value(value)));
      auto *parameter = dyn_cast<Argument>(value);
      if (!parameter || calls.empty())
        return value;
      value = calls.consume_back()->getArgOperand(parameter->getArgNo());
    }
  }

  Identity identify(Value *value, ArrayRef<const CallBase *> calls) {
    value = given(value, calls);
    auto *load = dyn_cast<LoadInst>(value);
    if (!load)
      return value;
    Value *address = load->getPointerOperand();
    if (calls.empty())
      return evolution.getSCEV(address);
    int64_t offset = 0;
    address = given(GetPointerBaseWithConstantOffset(address, offset,
                                                     load->getDataLayout()),
                    calls);
    if (!calls.empty() && !isa<Constant>(address))
      return value;
    return evolution.getAddExpr(
        evolution.getSCEV(address),
        evolution.getConstant(
            evolution.getEffectiveSCEVType(address->getType()), offset,
            /*isSigned=*/true));
  }

  /// The `return` of the small helper that `call` runs, or null.
  static ReturnInst *returnOf(const CallBase &call) {
    Function *callee = definedCallee(call);
    if (!callee || callee->hasFnAttribute(Attribute::NoInline) ||
        !hasNItemsOrLess(*callee, maxHelperBlocks))
      return nullptr;
    for (BasicBlock &block : *callee)
      if (auto *end = dyn_cast<ReturnInst>(block.getTerminator()))
        return end;
    return nullptr;
  }

  void noteEdge(BasicBlockEdge edge, const Site &site) {
    auto *end = const_cast<Instruction *>(edge.getStart()->getTerminator());
    if (auto *choice = dyn_cast<SwitchInst>(end))
      for (auto &branch : choice->cases())
        if (branch.getCaseSuccessor() == edge.getEnd())
          noteRelation(choice->getCondition(), CmpInst::ICMP_EQ,
                       branch.getCaseValue(), site);
    if (isa<BranchInst>(end) && end->getNumSuccessors() == 2)
      noteTruth(end->getOperand(0), end->getSuccessor(0) == edge.getEnd(),
                site);
  }

  /// What holds once `call` has returned.
  void noteCall(CallBase &call, const Site &site) {
    if (isa<AssumeInst>(call))
      return noteTruth(call.getArgOperand(0), true, site);
    ReturnInst *end = site.calls.size() < 2 ? returnOf(call) : nullptr;
    if (!end)
      return;
    Site inside = site.deeper(&call);
    auto &tree = fam.getResult<DominatorTreeAnalysis>(*end->getFunction());
    for (DomTreeNode *node = tree.getNode(end->getParent()); node;
         node = node->getIDom()) {
      BasicBlock *block = node->getBlock();
      if (BasicBlock *before = block->getSinglePredecessor())
        noteEdge({before, block}, inside);
      for (Instruction &at : *block)
        if (auto *inner = dyn_cast<CallBase>(&at))
          noteCall(*inner, inside);
    }
  }

  void noteRelation(Value *value, CmpInst::Predicate predicate, Value *other,
                    const Site &site) {
    outcomes[identify(value, site.calls)].push_back(
        {site.start, predicate, other, site.isSure});
    if (site.depth >= maxDepth || !isa<ConstantInt>(other))
      return;
    if (CmpInst::isEquality(predicate) && !isNonZero(other))
      noteTruth(value, predicate == CmpInst::ICMP_NE, site.deeper());
    // LLVM solves `k - 3 == 0` for k. Which number it finds does not matter.
    Value *operand = nullptr;
    if (predicate == CmpInst::ICMP_EQ &&
        match(value, m_c_BinOp(m_Value(operand), m_ConstantInt())) &&
        is_contained({Instruction::Add, Instruction::Sub, Instruction::Xor,
                      Instruction::Mul, Instruction::Shl, Instruction::SDiv,
                      Instruction::UDiv},
                     cast<Instruction>(value)->getOpcode()))
      noteRelation(operand, predicate, ConstantInt::get(operand->getType(), 1),
                   site.deeper());
  }

  /// `condition` is an integer of any width, which is true unless it is 0.
  void noteTruth(Value *condition, bool isTrue, const Site &site) {
    if (site.depth >= maxDepth)
      return;
    Value *lhs = nullptr, *rhs = nullptr;
    auto *call = dyn_cast<CallBase>(condition);
    if (auto *test = dyn_cast<CmpInst>(condition)) {
      CmpInst::Predicate predicate =
          isTrue ? test->getPredicate() : test->getInversePredicate();
      for (unsigned side : {0, 1}) {
        Value *own = test->getOperand(side);
        ArrayRef<const CallBase *> calls = site.calls;
        Value *other = test->getOperand(1 - side);
        if (Value *actual = given(other, calls);
            isa<Argument>(other) && actual->getType() == other->getType())
          other = actual;
        if (!isa<Constant>(own) &&
            (isa<Constant>(other) || CmpInst::isEquality(predicate)))
          noteRelation(own, predicate, other, site);
        predicate = CmpInst::getSwappedPredicate(predicate);
      }
    } else if (match(condition, m_ZExtOrSExt(m_Value(lhs)))) {
      noteTruth(lhs, isTrue, site);
    } else if (condition->getType()->isIntegerTy(1) &&
               match(condition, m_Not(m_Value(lhs)))) {
      noteTruth(lhs, !isTrue, site.deeper());
    } else if (bool isAnd =
                   match(condition,
                         m_CombineOr(m_LogicalAnd(m_Value(lhs), m_Value(rhs)),
                                     m_And(m_Value(lhs), m_Value(rhs))));
               isAnd ||
               match(condition,
                     m_CombineOr(m_LogicalOr(m_Value(lhs), m_Value(rhs)),
                                 m_Or(m_Value(lhs), m_Value(rhs))))) {
      Site each = site.deeper();
      each.isSure &= isAnd == isTrue;
      noteTruth(lhs, isTrue, each);
      noteTruth(rhs, isTrue, each);
    } else if (ReturnInst *end = call ? returnOf(*call) : nullptr) {
      noteTruth(end->getReturnValue(), isTrue, site.deeper(call));
    } else if (ArrayRef<const CallBase *> calls = site.calls;
               isa<Argument>(condition) && !calls.empty()) {
      condition = given(condition, calls);
      noteTruth(condition, isTrue,
                {site.start, to_vector<2>(calls), site.depth + 1, site.isSure});
    }
  }

  FunctionAnalysisManager &fam;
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

//===- Reductions.cpp - Values that may be combined in any order ----------===//

#include "passes/map/find/Candidate.h"

#include "support/Combiners.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace dspc;
using Kind = std::optional<dsp::Access>;

/// In the order of `Combiner`.
static constexpr dsp::Access roles[] = {
    dsp::Access::Add,  dsp::Access::Mul,  dsp::Access::And,
    dsp::Access::Or,   dsp::Access::Xor,  dsp::Access::MinS,
    dsp::Access::MaxS, dsp::Access::MinU, dsp::Access::MaxU};

static std::optional<Combiner> combinerOf(Instruction &instruction, Value *&lhs,
                                          Value *&rhs) {
  using namespace PatternMatch;
  bool mayReassociate =
      isa<FPMathOperator>(instruction) && instruction.hasAllowReassoc();
  StringRef name = instruction.getOpcodeName();
  if (CmpPredicate test; isa<SelectInst>(instruction)) {
    if (!match(instruction.getOperand(0),
               m_ICmp(test, m_Value(lhs), m_Value(rhs))) ||
        !match(&instruction, m_c_Select(m_Specific(lhs), m_Specific(rhs))))
      return std::nullopt;
    return extremeOf(CmpInst::getPredicateName(test),
                     instruction.getOperand(1) == lhs);
  }
  if (match(&instruction, m_Intrinsic<Intrinsic::fmuladd>(
                              m_Value(), m_Value(rhs), m_Value(lhs))))
    name = "fadd";
  else if (isa<BinaryOperator, MinMaxIntrinsic>(instruction))
    lhs = instruction.getOperand(0), rhs = instruction.getOperand(1);
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&instruction))
    name = Intrinsic::getBaseName(extreme->getIntrinsicID());
  std::optional<Combining> combining = combiningOf(name, mayReassociate);
  return combining ? std::optional(combining->kind) : std::nullopt;
}

/// What `instruction` computes, and of which two values.
static Kind kindOf(Instruction &instruction, Value *&lhs, Value *&rhs) {
  std::optional<Combiner> combiner = combinerOf(instruction, lhs, rhs);
  return combiner ? Kind(roles[to_underlying(*combiner)]) : std::nullopt;
}

Kind map::findReduction(Instruction &start, Use &end, const Loop &loop,
                        SmallVectorImpl<Instruction *> &chain) {
  SetVector<Value *> reached;
  reached.insert(&start);
  for (size_t i = 0; i < reached.size(); ++i)
    for (Use &use : reached[i]->uses())
      if (&use != &end && loop.contains(cast<Instruction>(use.getUser())))
        reached.insert(use.getUser());
  auto isReached = [&](Value *value) { return reached.contains(value); };
  if (!isReached(end.get()))
    return std::nullopt;

  Kind kind;
  bool hasCasts = false;
  for (Value *value : drop_begin(reached)) {
    auto &step = cast<Instruction>(*value);
    Value *lhs = nullptr, *rhs = nullptr;
    if (Kind own = kindOf(step, lhs, rhs)) {
      bool commutes = step.isCommutative() || *own >= dsp::Access::MinS;
      bool isFused = isa<CallInst>(step) && *own == dsp::Access::Add;
      if ((kind && kind != own) || isReached(lhs) == isReached(rhs) ||
          (isReached(rhs) && (!commutes || isFused)) ||
          (isFused && isReached(step.getOperand(0))))
        return std::nullopt;
      kind = own;
    } else if (isa<ICmpInst>(step)) {
      // It may only decide the minimum or maximum of its own operands.
      if (!all_of(step.users(), [&](User *user) {
            return isa<SelectInst>(user) &&
                   kindOf(*cast<Instruction>(user), lhs, rhs);
          }))
        return std::nullopt;
    } else if (isa<SExtInst, ZExtInst, TruncInst>(step)) {
      hasCasts = true;
      if (step.getType()->getScalarSizeInBits() <
          start.getType()->getScalarSizeInBits())
        return std::nullopt;
    } else if (auto *choice = dyn_cast<SelectInst>(&step)) {
      if (isReached(choice->getCondition()) ||
          !isReached(choice->getTrueValue()) ||
          !isReached(choice->getFalseValue()))
        return std::nullopt;
    } else if (!isa<PHINode>(step) || step.getParent() == loop.getHeader() ||
               !all_of(step.operands(), isReached)) {
      return std::nullopt;
    }
  }
  // The low bits of a comparison's winner depend on the high ones.
  if (!kind || (hasCasts && *kind >= dsp::Access::MinS))
    return std::nullopt;
  for (Value *value : reached)
    chain.push_back(cast<Instruction>(value));
  return kind;
}

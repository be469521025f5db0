//===- Reductions.cpp - Values that may be combined in any order ----------===//

#include "passes/map/find/Candidate.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace dspc;
using Kind = std::optional<dsp::Access>;

/// What `instruction` computes, and of which two values.
static Kind kindOf(Instruction &instruction, Value *&lhs, Value *&rhs) {
  using namespace PatternMatch;
  using enum dsp::Access;
  auto left = m_Value(lhs), right = m_Value(rhs);
  if (isa<FPMathOperator>(instruction) && !instruction.hasAllowReassoc())
    return std::nullopt;
  if (match(&instruction,
            m_Intrinsic<Intrinsic::fmuladd>(m_Value(), right, left)))
    return Add;
  if (match(&instruction, m_SMin(left, right)))
    return MinS;
  if (match(&instruction, m_SMax(left, right)))
    return MaxS;
  if (match(&instruction, m_UMin(left, right)))
    return MinU;
  if (match(&instruction, m_UMax(left, right)))
    return MaxU;
  if (!match(&instruction, m_BinOp(left, right)))
    return std::nullopt;
  switch (instruction.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::FAdd:
  case Instruction::FSub:
    return Add;
  case Instruction::Mul:
  case Instruction::FMul:
    return Mul;
  case Instruction::And:
    return And;
  case Instruction::Or:
    return Or;
  case Instruction::Xor:
    return Xor;
  default:
    return std::nullopt;
  }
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

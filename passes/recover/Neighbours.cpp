//===- Neighbours.cpp - Put the sums of neighbouring elements in a vector -===//
//
// LLVM's SLP vectorizer misses them once several such groups share a loop.
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Neighbours.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

using Bundle = SmallVector<Value *, 4>;

static Bundle operandsOf(ArrayRef<Value *> users, unsigned position) {
  return map_to_vector<4>(users, [&](Value *user) {
    return cast<User>(user)->getOperand(position);
  });
}

static unsigned arityOf(const Value *op) {
  const auto *call = dyn_cast<IntrinsicInst>(op);
  if (call)
    return call->getIntrinsicID() == Intrinsic::fmuladd ? 3 : 0;
  const auto *binary = dyn_cast<BinaryOperator>(op);
  bool isPlain = binary && is_contained({Instruction::FAdd, Instruction::FSub,
                                         Instruction::FMul},
                                        binary->getOpcode());
  return isPlain ? 2 : isa<FPExtInst>(op) ? 1 : 0;
}

/// The steps from `loads` to the phis that take their results, which come last.
/// Each step has no other operands than the one before, those phis, and values
/// that all share.
static SmallVector<Bundle> findSteps(ArrayRef<Value *> loads) {
  BasicBlock *block = cast<Instruction>(loads.front())->getParent();
  SmallVector<Bundle> steps = {Bundle(loads)};
  while (!isa<PHINode>(steps.back().front())) {
    Bundle next;
    for (Value *value : steps.back()) {
      SmallVector<User *> users(value->users());
      erase_if(users, [&](User *user) {
        return cast<Instruction>(user)->getParent() != block;
      });
      if (users.size() != 1 ||
          (!isa<PHINode>(users.front()) &&
           (!value->hasOneUse() || arityOf(users.front()) == 0)) ||
          (!next.empty() &&
           (!cast<Instruction>(users.front())
                 ->isSameOperationAs(cast<Instruction>(next.front())) ||
            is_contained(next, users.front()))))
        return {};
      next.push_back(users.front());
    }
    steps.push_back(next);
  }
  for (size_t i = 1; i + 1 < steps.size(); ++i)
    for (unsigned position : seq(arityOf(steps[i].front())))
      if (Bundle operands = operandsOf(steps[i], position);
          operands != steps[i - 1] && operands != steps.back() &&
          !all_equal(operands))
        return {};
  return all_of(steps.back(), std::mem_fn(&Value::hasOneUse))
             ? steps
             : SmallVector<Bundle>();
}

void dspc::packNeighbours(ArrayRef<Value *> loads) {
  SmallVector<Bundle> steps = findSteps(loads);
  if (steps.size() < 3)
    return;
  auto *lowest = cast<LoadInst>(loads.front());
  BasicBlock *block = lowest->getParent(),
             *before = *find_if(predecessors(block), [&](BasicBlock *other) {
               return other != block;
             });
  auto wide = [&](const Value *value) {
    return FixedVectorType::get(value->getType(), loads.size());
  };
  Bundle phis = steps.pop_back_val();
  IRBuilder<> builder(before->getTerminator());
  Value *start = PoisonValue::get(wide(phis.front()));
  for (auto [lane, phi] : enumerate(phis))
    start = builder.CreateInsertElement(
        start, cast<PHINode>(phi)->getIncomingValueForBlock(before), lane);
  PHINode *sums = PHINode::Create(start->getType(), 2, "", block->begin());
  sums->addIncoming(start, before);

  builder.SetInsertPoint(block->getTerminator());
  Value *vector = builder.CreateAlignedLoad(
      wide(lowest), lowest->getPointerOperand(), lowest->getAlign());
  for (size_t i = 1; i < steps.size(); ++i) {
    auto *model = cast<Instruction>(steps[i].front());
    Bundle operands = map_to_vector<4>(
        seq(arityOf(model)), [&](unsigned position) -> Value * {
          Bundle each = operandsOf(steps[i], position);
          return each == steps[i - 1] ? vector
                 : each == phis
                     ? sums
                     : builder.CreateVectorSplat(loads.size(), each.front());
        });
    vector =
        operands.size() == 3
            ? builder.CreateIntrinsic(Intrinsic::fmuladd, wide(model), operands)
        : operands.size() == 2
            ? builder.CreateNAryOp(model->getOpcode(), operands)
            : builder.CreateFPExt(operands.front(), wide(model));
  }
  sums->addIncoming(vector, block);
  for (auto [lane, sum] : enumerate(steps.back()))
    sum->replaceUsesOutsideBlock(builder.CreateExtractElement(vector, lane),
                                 block);
}

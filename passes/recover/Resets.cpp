//===- Resets.cpp - Pointers that each iteration sets for the next --------===//
//
// p = first;                        expect(first == base);
//   for (i = 0; i < n; i++) {    =>   for (i = 0; i < n; i++)
//     use(p);                           use(base + i);
//     p = base + i + 1;
//   }
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace dspc;

static constexpr unsigned maxFormulaSize = 16;

/// Whether `value` is arithmetic on `counter` and on what `loop` does not
/// change.
static bool isFormula(Value *value, const Loop &loop, PHINode *counter,
                      unsigned &budget) {
  auto *step = dyn_cast<Instruction>(value);
  if (!step || step == counter || !loop.contains(step))
    return true;
  if (budget == 0)
    return false;
  --budget;
  return isa<BinaryOperator, CastInst, GetElementPtrInst>(step) &&
         isSafeToSpeculativelyExecute(step) &&
         all_of(step->operand_values(), [&](Value *operand) {
           return isFormula(operand, loop, counter, budget);
         });
}

/// Such a formula with `at` for the counter.
static Value *evaluate(Value *value, const Loop &loop, PHINode *counter,
                       Value *at, IRBuilder<> &builder) {
  auto *step = dyn_cast<Instruction>(value);
  if (!step || !loop.contains(step))
    return value;
  if (step == counter)
    return at;
  auto operands = map_to_vector(step->operand_values(), [&](Value *operand) {
    return evaluate(operand, loop, counter, at, builder);
  });
  Instruction *copy = builder.Insert(step->clone());
  for (auto [position, operand] : enumerate(operands))
    copy->setOperand(position, operand);
  // The source never computes it for the iteration before the first.
  copy->dropPoisonGeneratingAnnotations();
  return copy;
}

void dspc::followResets(BasicBlock *header, FunctionAnalysisManager &fam) {
  fam.invalidate(*header->getParent(), PreservedAnalyses::none());
  const Loop &loop =
      *fam.getResult<LoopAnalysis>(*header->getParent()).getLoopFor(header);
  PHINode *counter = &*header->phis().begin();
  BasicBlock *before = loop.getLoopPreheader(), *latch = loop.getLoopLatch();
  for (PHINode &phi : make_early_inc_range(header->phis())) {
    Value *start = phi.getIncomingValueForBlock(before),
          *next = phi.getIncomingValueForBlock(latch);
    unsigned budget = maxFormulaSize;
    // One that starts as null only holds a result.
    if (!phi.getType()->isPointerTy() || isa<ConstantData>(start) ||
        isa<ConstantData>(next) || !isFormula(next, loop, counter, budget))
      continue;
    IRBuilder<> builder(before->getTerminator());
    builder.SetCurrentDebugLocation(loop.getStartLoc());
    Value *implied =
        evaluate(next, loop, counter, builder.getInt64(-1), builder);
    expect(builder, builder.CreateICmpEQ(start, builder.CreateFreeze(implied)));

    // The header keeps nothing but the loop's test.
    auto *test = cast<BranchInst>(header->getTerminator());
    for (BasicBlock *block : test->successors()) {
      builder.SetInsertPoint(block->getFirstInsertionPt());
      Value *earlier = builder.CreateNSWSub(
          loop.contains(block)
              ? counter
              : cast<ICmpInst>(test->getCondition())->getOperand(1),
          builder.getInt64(1));
      Value *value = evaluate(next, loop, counter, earlier, builder);
      phi.replaceUsesWithIf(value, [&](Use &use) {
        return loop.contains(cast<Instruction>(use.getUser())) ==
               loop.contains(block);
      });
    }
    phi.eraseFromParent();
  }
}

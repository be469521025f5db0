//===- Swap.cpp - Try a nest with its inner loop outermost ----------------===//

#include "passes/map/find/Swap.h"

#include "passes/prepare/Outlining.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace dspc::map;

/// Whether `loop` is counted, and hands no value to what follows it.
static bool isClosed(const Loop &loop, ScalarEvolution &evolution) {
  return loop.isLoopSimplifyForm() && loop.getExitingBlock() &&
         loop.getExitBlock() &&
         isa<BranchInst>(loop.getExitingBlock()->getTerminator()) &&
         isa<BranchInst>(loop.getLoopLatch()->getTerminator()) &&
         evolution.hasLoopInvariantBackedgeTakenCount(&loop) &&
         all_of(loop.getExitBlock()->phis(), std::mem_fn(&PHINode::use_empty));
}

/// Whether all effects of `outer` are stores in the iterations of `inner`.
static bool isPerfect(const Loop &outer, const Loop &inner) {
  bool testsFirst = inner.getExitingBlock() != inner.getLoopLatch();
  if (testsFirst && inner.getExitingBlock() != inner.getHeader())
    return false;
  return outer.isSafeToClone() &&
         all_of(outer.blocks(), [&](BasicBlock *block) {
           bool isBody = inner.contains(block) &&
                         !(testsFirst && block == inner.getHeader());
           // The last call to set errno would be another one.
           return none_of(*block, [&](Instruction &at) {
             return at.mayHaveSideEffects() &&
                    !(isBody && isa<StoreInst, IntrinsicInst>(at));
           });
         });
}

/// The backedges of `inner`, and then the step of each of its phis; empty
/// unless all are known before `outer` starts.
static SmallVector<Value *> expandSteps(const Loop &outer, const Loop &inner,
                                        ScalarEvolution &evolution) {
  SmallVector<Formula> formulas = {evolution.getBackedgeTakenCount(&inner)};
  for (PHINode &phi : inner.getHeader()->phis()) {
    const auto *walk = evolution.isSCEVable(phi.getType())
                           ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi))
                           : nullptr;
    if (!walk || walk->getLoop() != &inner || !walk->isAffine())
      return {};
    formulas.push_back(walk->getOperand(1));
  }
  SCEVExpander expander(evolution, "swap");
  Instruction *before = outer.getLoopPreheader()->getTerminator();
  if (!all_of(formulas, [&](Formula formula) {
        return evolution.isLoopInvariant(formula, &outer) &&
               expander.isSafeToExpandAt(formula, before);
      }))
    return {};
  SmallVector<Value *> values;
  for (Formula formula : formulas)
    values.push_back(expander.expandCodeFor(formula, nullptr, before));
  return values;
}

/// Makes the copy of `inner` run just its iteration `counter`.
static void runOnce(const Loop &inner, ValueToValueMapTy &copies,
                    Value *counter, ArrayRef<Value *> steps) {
  auto copyOf = [&](BasicBlock *block) {
    return cast<BasicBlock>(copies[block]);
  };
  BasicBlock *header = copyOf(inner.getHeader()),
             *exit = copyOf(inner.getExitBlock());
  auto phis = to_vector(make_pointer_range(header->phis()));
  IRBuilder<> builder(header, header->getFirstNonPHIIt());
  for (auto [phi, step] : zip(phis, steps)) {
    Value *start =
        phi->getIncomingValueForBlock(copyOf(inner.getLoopPreheader()));
    Value *offset = builder.CreateMul(
        builder.CreateZExtOrTrunc(counter, step->getType()), step);
    phi->replaceAllUsesWith(phi->getType()->isPointerTy()
                                ? builder.CreatePtrAdd(start, offset)
                                : builder.CreateAdd(start, offset));
    phi->eraseFromParent();
  }
  for (PHINode &unused : make_early_inc_range(exit->phis()))
    unused.eraseFromParent();
  BasicBlock *latch = copyOf(inner.getLoopLatch());
  if (auto *test = cast<BranchInst>(header->getTerminator());
      inner.getExitingBlock() != inner.getLoopLatch())
    ReplaceInstWithInst(test, BranchInst::Create(test->getSuccessor(
                                  test->getSuccessor(0) == exit ? 1 : 0)));
  ReplaceInstWithInst(latch->getTerminator(), BranchInst::Create(exit));
}

std::optional<Swap> Swap::make(Loop &outer, ScalarEvolution &evolution) {
  if (outer.getSubLoops().size() != 1)
    return std::nullopt;
  const Loop &inner = *outer.getSubLoops().front();
  if (!isClosed(outer, evolution) || !isClosed(inner, evolution) ||
      !isPerfect(outer, inner))
    return std::nullopt;
  SmallVector<Value *> steps = expandSteps(outer, inner, evolution);
  if (steps.empty())
    return std::nullopt;

  BasicBlock *preheader = outer.getLoopPreheader(),
             *exit = outer.getExitBlock();
  for (PHINode &unused : make_early_inc_range(exit->phis()))
    unused.eraseFromParent();
  Function *function = preheader->getParent();
  auto addBlock = [&] {
    return BasicBlock::Create(function->getContext(), "swapped", function);
  };
  BasicBlock *before = addBlock(), *header = addBlock(), *body = addBlock(),
             *latch = addBlock(), *behind = addBlock();
  ValueToValueMapTy copies;
  copies[preheader] = body;
  copies[exit] = latch;
  SmallVector<BasicBlock *> blocks =
      copyBlocks(outer.getBlocks(), *function, copies);
  remapInstructionsInBlocks(blocks, copies);

  IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(inner.getStartLoc());
  builder.CreateBr(header);
  builder.SetInsertPoint(header);
  Type *type = steps.front()->getType();
  PHINode *counter = builder.CreatePHI(type, 2);
  Value *isOver = builder.CreateICmpEQ(counter, steps.front());
  auto jump = [&](BasicBlock *from, BasicBlock *to, bool tests) {
    builder.SetInsertPoint(from);
    return tests ? builder.CreateCondBr(isOver, behind, to)
                 : builder.CreateBr(to);
  };
  bool testsFirst = inner.getExitingBlock() != inner.getLoopLatch();
  jump(header, body, testsFirst);
  jump(body, cast<BasicBlock>(copies[outer.getHeader()]), false);
  builder.SetInsertPoint(latch);
  counter->addIncoming(ConstantInt::get(type, 0), before);
  counter->addIncoming(builder.CreateAdd(counter, ConstantInt::get(type, 1)),
                       latch);
  jump(latch, header, !testsFirst)
      ->setMetadata(LLVMContext::MD_loop, inner.getLoopID());
  jump(behind, exit, false);
  runOnce(inner, copies, counter, ArrayRef(steps).drop_front());

  Swap swap;
  swap.header = header;
  swap.original.assign(outer.block_begin(), outer.block_end());
  swap.choice =
      BranchInst::Create(before, outer.getHeader(), builder.getTrue());
  ReplaceInstWithInst(preheader->getTerminator(), swap.choice);
  return swap;
}

void Swap::undo() {
  ReplaceInstWithInst(choice, BranchInst::Create(choice->getSuccessor(1)));
  EliminateUnreachableBlocks(*header->getParent());
}

void Swap::keep(Outlined &outlined) {
  BasicBlock *fallback = choice->getSuccessor(1);
  fallback->replacePhiUsesWith(choice->getParent(),
                               outlined.choice->getParent());
  outlined.choice->setSuccessor(1, fallback);
  outlined.original = original;
  ReplaceInstWithInst(choice, BranchInst::Create(choice->getSuccessor(0)));
  EliminateUnreachableBlocks(*header->getParent());
}

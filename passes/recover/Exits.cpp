//===- Exits.cpp - Loops that can end before their count ------------------===//
//
//   for (i = 0; i < n; i++)            for (i = 0; i < n; i++)
//     if (a[i] == x)           =>        if (alive && a[i] == x)
//       goto found;                        alive = false, held = i;
//                                      if (!alive) goto found;
//
// Lowering makes such a loop stop again as soon as it is not alive.
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

bool dspc::splitExitTests(Loop &loop) {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  for (BasicBlock *block : exiting) {
    auto *test = cast<BranchInst>(block->getTerminator());
    bool staysIfTrue = loop.contains(test->getSuccessor(0));
    Value *first = nullptr, *second = nullptr;
    if (!(staysIfTrue ? match(test->getCondition(),
                              m_LogicalAnd(m_Value(first), m_Value(second)))
                      : match(test->getCondition(),
                              m_LogicalOr(m_Value(first), m_Value(second)))))
      continue;
    BasicBlock *exit = test->getSuccessor(staysIfTrue ? 1 : 0);
    BasicBlock *rest = block->splitBasicBlock(test);
    test->setCondition(second);
    block->getTerminator()->eraseFromParent();
    BranchInst::Create(staysIfTrue ? rest : exit, staysIfTrue ? exit : rest,
                       first, block)
        ->setDebugLoc(test->getDebugLoc());
    for (PHINode &phi : exit->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(rest), block);
    return true;
  }
  return false;
}

void dspc::foldEarlyExits(BasicBlock *header, BasicBlock *oldLatch,
                          ArrayRef<BasicBlock *> early) {
  auto *test = cast<BranchInst>(header->getTerminator());
  BasicBlock *body = test->getSuccessor(0), *done = test->getSuccessor(1);
  BasicBlock *preheader =
      *find_if(predecessors(header),
               [&](BasicBlock *block) { return block != oldLatch; });
  IRBuilder<> builder(header->getContext());
  auto newBlock = [&](const Twine &name) {
    builder.SetInsertPoint(BasicBlock::Create(header->getContext(), name,
                                              header->getParent(), done));
    builder.SetCurrentDebugLocation(test->getDebugLoc());
    return builder.GetInsertBlock();
  };
  auto addState = [&](Constant *initial) {
    auto *phi =
        PHINode::Create(initial->getType(), 2, "", header->getFirstNonPHIIt());
    phi->addIncoming(initial, preheader);
    phi->addIncoming(phi, oldLatch);
    return phi;
  };

  // What each early exit leaves in the loop's variables. Nothing reads the
  // others again, and so no step needs to wait for a choice of their value.
  PHINode *alive = addState(builder.getTrue());
  PHINode *taken = early.size() > 1 ? addState(builder.getInt32(0)) : nullptr;
  SmallVector<DenseMap<PHINode *, Value *>> changes(early.size());
  for (auto [number, exit] : enumerate(early)) {
    changes[number] = {{alive, builder.getFalse()},
                       {taken, builder.getInt32(number)}};
    for (PHINode &result : make_early_inc_range(exit->phis())) {
      PHINode *held = addState(Constant::getNullValue(result.getType()));
      changes[number][held] = result.getIncomingValue(0);
      result.replaceAllUsesWith(held);
      result.eraseFromParent();
    }
  }

  BasicBlock *latch = newBlock("latch");
  Instruction *backEdge = builder.CreateBr(header);
  backEdge->setMetadata(
      LLVMContext::MD_loop,
      oldLatch->getTerminator()->getMetadata(LLVMContext::MD_loop));
  oldLatch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  oldLatch->getTerminator()->replaceSuccessorWith(header, latch);
  header->replacePhiUsesWith(oldLatch, latch);
  BasicBlock *gate = newBlock("gate");
  builder.CreateCondBr(alive, body, latch);
  test->setSuccessor(0, gate);
  SmallVector<BasicBlock *> leaving;
  for (BasicBlock *exit : early) {
    BasicBlock *from = exit->getSinglePredecessor();
    leaving.push_back(newBlock("leave"));
    builder.CreateBr(latch);
    from->getTerminator()->replaceSuccessorWith(exit, leaving.back());
  }

  // The first phi is the counter, which goes on whatever happens.
  cast<Instruction>(header->phis().begin()->getIncomingValueForBlock(latch))
      ->moveBefore(backEdge->getIterator());
  for (PHINode &phi : drop_begin(header->phis())) {
    auto *next =
        PHINode::Create(phi.getType(), early.size() + 2, "", latch->begin());
    next->addIncoming(phi.getIncomingValueForBlock(latch), oldLatch);
    next->addIncoming(&phi, gate);
    for (auto [block, changed] : zip(leaving, changes))
      next->addIncoming(
          changed.lookup_or(&phi, PoisonValue::get(phi.getType())), block);
    phi.setIncomingValueForBlock(latch, next);
  }

  BasicBlock *choice = early.front();
  for (auto [number, exit] : drop_begin(enumerate(early))) {
    BasicBlock *otherwise = std::exchange(choice, newBlock("which"));
    builder.CreateCondBr(builder.CreateICmpEQ(taken, builder.getInt32(number)),
                         exit, otherwise);
  }
  test->setSuccessor(1, newBlock("after"));
  builder.CreateCondBr(alive, done, choice);
}

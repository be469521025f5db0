//===- Bypass.cpp - A way around loops whose work a call has done ---------===//

#include "passes/prepare/Bypass.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace dspc;

BranchInst *Bypasses::branchAhead(ArrayRef<BasicBlock *> loops,
                                  const DebugLoc &location) {
  BasicBlock *header = loops.front();
  LLVMContext &context = header->getContext();
  SmallSetVector<BasicBlock *, 2> entries;
  for (BasicBlock *block : predecessors(header))
    if (!is_contained(loops, block))
      entries.insert(block);
  BasicBlock *attempt =
      SplitBlockPredecessors(header, entries.getArrayRef(), ".try");
  auto *choice = BranchInst::Create(
      BasicBlock::Create(context, "nest.done", header->getParent(), header),
      header, ConstantInt::getFalse(context));
  choice->setDebugLoc(location);
  ReplaceInstWithInst(attempt->getTerminator(), choice);
  return choice;
}

void Bypasses::rejoin(BasicBlock *from, BasicBlock *exiting, BasicBlock *exit) {
  for (PHINode &phi : exit->phis())
    phi.addIncoming(phi.getIncomingValueForBlock(exiting), from);
}

void Bypasses::mergeResults() {
  for (const auto &[output, ways] : results) {
    SSAUpdater updater;
    updater.Initialize(output->getType(), "");
    updater.AddAvailableValue(output->getParent(), output);
    for (auto [done, result] : ways)
      updater.AddAvailableValue(done, result);
    for (Use &use : make_early_inc_range(output->uses()))
      if (auto *user = cast<Instruction>(use.getUser());
          isa<PHINode>(user) || user->getParent() != output->getParent())
        updater.RewriteUse(use);
  }
}

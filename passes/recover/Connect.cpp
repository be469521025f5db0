//===- Connect.cpp - Make a function call the copies of its nests ---------===//

#include "passes/prepare/Bypass.h"
#include "passes/prepare/Outlining.h"
#include "passes/recover/Steps.h"
#include "llvm/IR/Dominators.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace dspc;

/// Whether the source branches on `value` before `choice`, or right behind it.
static bool isTested(Value *value, BranchInst &choice,
                     const DominatorTree &dominators) {
  auto *source = dyn_cast<Instruction>(value);
  // A value that is never poison may still be that of a variable without one.
  return (source && programUndefinedIfPoison(source)) ||
         (!isGuaranteedNotToBePoison(value) &&
          isGuaranteedNotToBePoison(value, nullptr, &choice, &dominators)) ||
         any_of(choice.getSuccessor(1)->phis(), [&](PHINode &phi) {
           return phi.getIncomingValueForBlock(choice.getParent()) == value &&
                  programUndefinedIfPoison(&phi);
         });
}

/// Calls the copy, and returns the block that is reached if it has run.
static BasicBlock *insertCall(const Nest &nest, ArrayRef<Value *> slots) {
  BasicBlock *header = nest.blocks.front();
  BranchInst *choice =
      Bypasses::branchAhead(nest.blocks.getArrayRef(), nest.location);
  IRBuilder<> builder(choice);

  // A guard branches on values that the loops themselves might never look at.
  // Others get no freeze: LLVM would move it up into an earlier loop, whose
  // counter then loses its no-wrap flags.
  DominatorTree dominators(*header->getParent());
  SmallVector<Value *> arguments;
  for (Value *input : nest.inputs) {
    if (auto *phi = dyn_cast<PHINode>(input); phi && phi->getParent() == header)
      input = phi->getIncomingValueForBlock(choice->getParent());
    arguments.push_back(isGuaranteedNotToBeUndefOrPoison(input) ||
                                isTested(input, *choice, dominators)
                            ? input
                            : builder.CreateFreeze(input));
  }
  append_range(arguments, slots);
  choice->setCondition(builder.CreateCall(nest.copy, arguments));
  return choice->getSuccessor(0);
}

static void bypass(const Nest &nest, Bypasses &bypasses) {
  Function *parent = nest.blocks.front()->getParent();
  IRBuilder<> builder(&parent->getEntryBlock(),
                      parent->getEntryBlock().begin());
  builder.SetCurrentDebugLocation({});
  SmallVector<Value *> slots;
  for (Instruction *output : nest.outputs)
    slots.push_back(builder.CreateAlloca(output->getType()));
  if (nest.exits.size() > 1)
    slots.push_back(builder.CreateAlloca(builder.getInt32Ty()));

  BasicBlock *done = insertCall(nest, slots);
  builder.SetInsertPoint(done);
  builder.SetCurrentDebugLocation(nest.location);
  for (auto [output, slot] : zip(nest.outputs, slots))
    bypasses.provide(output, done, builder.CreateLoad(output->getType(), slot));
  SwitchInst *choice = builder.CreateSwitch(
      nest.exits.size() > 1
          ? builder.CreateLoad(builder.getInt32Ty(), slots.back())
          : static_cast<Value *>(builder.getInt32(0)),
      done);
  for (auto [number, edge] : enumerate(nest.exits)) {
    builder.SetInsertPoint(BasicBlock::Create(parent->getContext(), "nest.exit",
                                              parent, nest.blocks.front()));
    BasicBlock *target = edge.first->getTerminator()->getSuccessor(edge.second);
    builder.CreateBr(target);
    Bypasses::rejoin(builder.GetInsertBlock(), edge.first, target);
    if (number == 0)
      choice->setDefaultDest(builder.GetInsertBlock());
    else
      choice->addCase(builder.getInt32(number), builder.GetInsertBlock());
  }
}

/// Past a bypass, a variable no longer has a value of the nest.
static void dropStaleDebugValues(const Nest &nest) {
  for (BasicBlock *block : nest.blocks)
    for (Instruction &instruction : *block) {
      SmallVector<DbgVariableRecord *> records;
      findDbgValues(&instruction, records);
      for (DbgVariableRecord *record : records)
        if (!nest.blocks.contains(record->getParent()))
          record->setKillLocation();
    }
}

void dspc::connectNests(ArrayRef<Nest> nests) {
  // Calls come first, because one nest's output may be another's input.
  Bypasses bypasses;
  SmallVector<std::pair<CallInst *, Value *>> races;
  for (const Nest &nest : nests) {
    Value *race = prepareRace(nest);
    bypass(nest, bypasses);
    if (race)
      races.emplace_back(cast<CallInst>(nest.copy->user_back()), race);
  }
  bypasses.mergeResults();
  for_each(nests, dropStaleDebugValues);
  for (auto [call, race] : races)
    startRace(*call, race);
}

void dspc::adoptFunction(Function &function, const Nest &nest) {
  adoptFunction(function, *nest.blocks.front()->getParent(), nest.location);
}

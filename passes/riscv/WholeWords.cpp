//===- WholeWords.cpp - Atomics on parts of a word, by swapping the word --===//

#include "passes/riscv/WholeWords.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace dspc;

/// Makes the new value of the part from its old one.
using Update = function_ref<Value *(IRBuilderBase &, Value *)>;

/// Puts the loop in front of `atomic`, and returns the part's old value. The
/// first swap guesses the word, and so only serves to read it.
static Value *addLoop(Instruction &atomic, IntegerType *part,
                      AtomicOrdering ordering, Update update) {
  IRBuilder<> builder(&atomic);
  Value *address = atomic.getOperand(0);
  IntegerType *word = builder.getInt32Ty(),
              *index = builder.getIntPtrTy(atomic.getDataLayout());
  Value *offset = builder.CreateAnd(builder.CreatePtrToInt(address, index), 3);
  Value *start = builder.CreatePtrAdd(address, builder.CreateNeg(offset));
  Value *shift = builder.CreateShl(builder.CreateTrunc(offset, word), 3);

  BasicBlock *before = atomic.getParent(),
             *loop = before->splitBasicBlock(&atomic),
             *after = loop->splitBasicBlock(&atomic);
  loop->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(loop);
  PHINode *expected = builder.CreatePHI(word, 2);
  Value *old = builder.CreateTrunc(builder.CreateLShr(expected, shift), part);
  Value *change =
      builder.CreateZExt(builder.CreateXor(old, update(builder, old)), word);
  AtomicCmpXchgInst *swap = builder.CreateAtomicCmpXchg(
      start, expected,
      builder.CreateXor(expected, builder.CreateShl(change, shift)), Align(4),
      ordering, AtomicCmpXchgInst::getStrongestFailureOrdering(ordering));
  expected->addIncoming(builder.getInt32(0), before);
  expected->addIncoming(builder.CreateExtractValue(swap, 0), loop);
  builder.CreateCondBr(builder.CreateExtractValue(swap, 1), after, loop);
  return old;
}

/// Null unless `atomic` needs such a loop.
static IntegerType *partOf(Instruction &atomic) {
  using enum AtomicRMWInst::BinOp;
  auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  // These are one instruction on the word.
  if (update ? is_contained({And, Or, Xor}, update->getOperation())
             : !isa<AtomicCmpXchgInst>(atomic))
    return nullptr;
  auto *type = dyn_cast<IntegerType>(atomic.getOperand(1)->getType());
  Align alignment =
      update ? update->getAlign() : cast<AtomicCmpXchgInst>(atomic).getAlign();
  return type && type->getBitWidth() < 32 &&
                 8 * alignment.value() >= type->getBitWidth()
             ? type
             : nullptr;
}

static Value *replacementOf(Instruction &atomic) {
  if (auto *update = dyn_cast<AtomicRMWInst>(&atomic))
    return addLoop(atomic, partOf(atomic), update->getOrdering(),
                   [&](IRBuilderBase &builder, Value *old) {
                     return buildAtomicRMWValue(update->getOperation(), builder,
                                                old, update->getValOperand());
                   });
  auto &swap = cast<AtomicCmpXchgInst>(atomic);
  Value *matches = nullptr;
  Value *old = addLoop(
      atomic, partOf(atomic), swap.getMergedOrdering(),
      [&](IRBuilderBase &builder, Value *old) {
        matches = builder.CreateICmpEQ(old, swap.getCompareOperand());
        return builder.CreateSelect(matches, swap.getNewValOperand(), old);
      });
  IRBuilder<> builder(&atomic);
  return builder.CreateInsertValue(
      builder.CreateInsertValue(PoisonValue::get(swap.getType()), old, 0),
      matches, 1);
}

bool riscv::swapWholeWords(Module &module, const Machine &machine) {
  if (machine.pipeline.interlocks && machine.pipeline.delaySlots == 0)
    return false;
  SmallVector<Instruction *> atomics;
  for (Function &function : module)
    if (function.getFnAttribute("target-features")
            .getValueAsString()
            .contains("+zalrsc"))
      for (Instruction &instruction : instructions(function))
        if (partOf(instruction))
          atomics.push_back(&instruction);
  for (Instruction *atomic : atomics) {
    atomic->replaceAllUsesWith(replacementOf(*atomic));
    atomic->eraseFromParent();
  }
  return !atomics.empty();
}

//===- PlainLoops.cpp - Single loops that need no help --------------------===//

#include "passes/recover/PlainLoops.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

/// Whether LLVM may lack what a guard can establish: `instruction` is an
/// expectation, a candidate or a call, reads a pointer or an offset, or chooses
/// an index.
static bool needsGuard(const Instruction &instruction) {
  if (isa<LoadInst>(instruction))
    return instruction.getType()->isPointerTy() ||
           (instruction.getType()->isIntegerTy() &&
            isa<Argument>(
                instruction.getOperand(0)->stripInBoundsConstantOffsets()));
  if (isa<SelectInst>(instruction))
    return any_of(instruction.users(),
                  IsaPred<GetElementPtrInst, SExtInst, ZExtInst>);
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
}

/// Whether `instruction` compares data with a value that a loop carries.
static bool seeksExtreme(const Instruction &instruction) {
  auto isChosen = [](const Value *operand) {
    const auto *carried = dyn_cast<PHINode>(operand);
    return carried &&
           any_of(carried->incoming_values(), IsaPred<SelectInst, PHINode>);
  };
  return isa<CmpInst>(instruction) &&
         any_of(instruction.operand_values(), isChosen);
}

/// Whether `loop` stores floats, and does what
/// LLVM vectorizes poorly: it has accesses under a test, stores with gaps, or
/// reads an array beside the place that it writes.
static bool isAwkward(Loop &loop, FunctionAnalysisManager &fam) {
  Function &copy = *loop.getHeader()->getParent();
  SmallVector<Instruction *> accesses, stores;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &at : *block) {
      if (isa<LoadInst, StoreInst>(at))
        accesses.push_back(&at);
      if (isa<StoreInst>(at))
        stores.push_back(&at);
    }
  if (stores.empty() || !hasSingleElement(loop.getHeader()->phis()) ||
      !all_of(stores, [](Instruction *store) {
        return getLoadStoreType(store)->isFloatingPointTy();
      }))
    return false;
  auto &evolution = fam.getResult<ScalarEvolutionAnalysis>(copy);
  auto &dominators = fam.getResult<DominatorTreeAnalysis>(copy);
  // It takes narrow counters not to wrap, as the guard will.
  PredicatedScalarEvolution hopeful(evolution, loop);
  auto addressOf = [&](Instruction *access) {
    return evolution.getSCEV(getLoadStorePointerOperand(access));
  };
  return any_of(accesses, [&](Instruction *access) {
    const SCEVAddRecExpr *walk =
        isa<StoreInst>(access)
            ? hopeful.getAsAddRec(getLoadStorePointerOperand(access))
            : nullptr;
    const auto *step =
        walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution))
             : nullptr;
    uint64_t size =
        copy.getDataLayout().getTypeStoreSize(getLoadStoreType(access));
    if (!dominators.dominates(access->getParent(), loop.getLoopLatch()))
      return true;
    if (isa<StoreInst>(access))
      return step && step->getAPInt() == 2 * size && stores.size() <= 2;
    return any_of(stores, [&](Instruction *store) {
      return addressOf(store) != addressOf(access) &&
             evolution.getPointerBase(addressOf(store)) ==
                 evolution.getPointerBase(addressOf(access));
    });
  });
}

bool dspc::isPlainLoop(Function &copy, FunctionAnalysisManager &fam) {
  if (any_of(instructions(copy), [](const Instruction &at) {
        return needsGuard(at) || seeksExtreme(at);
      }))
    return false;
  // The copy is about to leave the module.
  scope_exit forget([&] { fam.clear(copy, copy.getName()); });
  auto loops = fam.getResult<LoopAnalysis>(copy).getLoopsInPreorder();
  return loops.size() == 1 && !isAwkward(*loops.front(), fam);
}

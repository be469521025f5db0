//===- SmallArrays.cpp - Local arrays that can be variables ---------------===//
//
// A few sums in an array tie all iterations to that array. As variables, each
// lane has its own.
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;
using namespace dspc;

/// More elements would not stay in registers.
static constexpr unsigned maxElements = 8, maxBodySize = 48;

static bool isStackMark(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                              call->getIntrinsicID());
}

static bool isFixed(const AllocaInst &local) {
  return isa<ConstantInt>(local.getArraySize());
}

bool dspc::servesFixedArrays(const Instruction &instruction) {
  const auto *local = dyn_cast<AllocaInst>(&instruction);
  if (!local && !isStackMark(instruction))
    return false;
  const Instruction *save = &instruction;
  if (local)
    save = local->getPrevNode();
  else if (instruction.getType()->isVoidTy())
    save = dyn_cast<Instruction>(instruction.getOperand(0));
  const auto *array = save && isStackMark(*save) && !save->getType()->isVoidTy()
                          ? dyn_cast<AllocaInst>(save->getNextNode())
                          : nullptr;
  return array && isFixed(*array) && save->hasOneUse() &&
         isStackMark(*cast<Instruction>(save->user_back()));
}

void dspc::hoistFixedArrays(Function &copy) {
  SmallVector<Instruction *> all = to_vector(make_filter_range(
      make_pointer_range(instructions(copy)),
      [](Instruction *each) { return servesFixedArrays(*each); }));
  for (Instruction *each : all) {
    if (auto *old = dyn_cast<AllocaInst>(each)) {
      IRBuilder<> builder(&copy.getEntryBlock(), copy.getEntryBlock().begin());
      AllocaInst *array = builder.CreateAlloca(ArrayType::get(
          old->getAllocatedType(),
          cast<ConstantInt>(old->getArraySize())->getZExtValue()));
      array->setAlignment(old->getAlign());
      old->replaceAllUsesWith(array);
    }
    each->dropAllReferences();
  }
  for (Instruction *each : all)
    each->eraseFromParent();
}

/// The short loops that index `local`; none if anything else keeps it in
/// memory.
static SmallSetVector<Loop *, 4> findIndexers(AllocaInst &local,
                                              const LoopInfo &loops,
                                              ScalarEvolution &evolution) {
  SmallSetVector<Loop *, 4> found;
  for (User *user : local.users()) {
    auto *step = dyn_cast<GetElementPtrInst>(user);
    if (!step) {
      if (!isa<LoadInst, MemSetInst>(user) &&
          getLoadStorePointerOperand(user) != &local)
        return {};
      continue;
    }
    if (!all_of(step->users(), [&](User *access) {
          return getLoadStorePointerOperand(access) == step;
        }))
      return {};
    if (step->hasAllConstantIndices())
      continue;
    Loop *loop = loops.getLoopFor(step->getParent());
    // The test at the top runs once more than the body.
    unsigned tests = loop ? evolution.getSmallConstantTripCount(loop) : 0;
    if (tests == 0 || tests > maxElements + 1 || !loop->isInnermost() ||
        loop->isOutermost() || !loop->isLoopSimplifyForm() ||
        !isa<SCEVConstant>(evolution.removePointerBase(
            evolution.getSCEVAtScope(step, loop->getParentLoop()))))
      return {};
    size_t size = 0;
    for (const BasicBlock *block : loop->blocks())
      size += block->size();
    if (size > maxBodySize)
      return {};
    found.insert(loop);
  }
  return found;
}

void dspc::splitSmallArrays(Function &copy, FunctionAnalysisManager &fam) {
  auto locals = to_vector(make_filter_range(
      make_pointer_range(copy.getEntryBlock()), IsaPred<AllocaInst>));
  if (locals.empty())
    return;
  runPasses(copy, fam, LoopSimplifyPass(), LCSSAPass());
  auto &loops = fam.getResult<LoopAnalysis>(copy);
  auto &evolution = fam.getResult<ScalarEvolutionAnalysis>(copy);
  SmallSetVector<Loop *, 4> all;
  for (Instruction *local : locals)
    all.insert_range(findIndexers(*cast<AllocaInst>(local), loops, evolution));
  for (Loop *loop : all) {
    UnrollLoopOptions options = {};
    options.Count = evolution.getSmallConstantTripCount(loop);
    UnrollLoop(loop, options, &loops, &evolution,
               &fam.getResult<DominatorTreeAnalysis>(copy),
               &fam.getResult<AssumptionAnalysis>(copy),
               &fam.getResult<TargetIRAnalysis>(copy), /*ORE=*/nullptr,
               /*PreserveLCSSA=*/true);
  }
  fam.invalidate(copy, PreservedAnalyses::none());
  runPasses(copy, fam, SROAPass(SROAOptions::ModifyCFG), EarlyCSEPass());
}

void dspc::dropUnreadArrays(Function &copy) {
  for (AllocaInst *local : to_vector(
           map_range(make_filter_range(make_pointer_range(copy.getEntryBlock()),
                                       IsaPred<AllocaInst>),
                     CastTo<AllocaInst>))) {
    if (!all_of(local->users(), IsaPred<MemSetInst>) ||
        any_of(local->users(),
               [](User *fill) { return cast<MemSetInst>(fill)->isVolatile(); }))
      continue;
    for (User *fill : make_early_inc_range(local->users()))
      cast<Instruction>(fill)->eraseFromParent();
    local->eraseFromParent();
  }
}

//===- Race.cpp - Let a nest time its two forms ---------------------------===//
//
// The entry of an optimized nest asks `dspc.race` whether to go on. Here that
// becomes a call of runtime/race.c, which also learns when the nest is left,
// whichever form has run.
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/Inlining.h"
#include "passes/recover/Steps.h"
#include "support/Markers.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace dspc;

static SmallVector<CallInst *> markersIn(Function &function) {
  SmallVector<CallInst *> calls;
  if (Function *marker = function.getParent()->getFunction(raceMarker))
    for (User *user : marker->users())
      if (cast<CallInst>(user)->getFunction() == &function)
        calls.push_back(cast<CallInst>(user));
  return calls;
}

/// A sanitizer would report the shared counters, and a pure function has none.
static bool mayKeepState(const Function &function) {
  return function.getMemoryEffects() == MemoryEffects::unknown() &&
         none_of(ArrayRef{Attribute::SanitizeAddress,
                          Attribute::SanitizeHWAddress,
                          Attribute::SanitizeMemory, Attribute::SanitizeThread},
                 [&](Attribute::AttrKind kind) {
                   return function.hasFnAttribute(kind);
                 });
}

Value *dspc::prepareRace(const Nest &nest) {
  Function &parent = *nest.blocks.front()->getParent();
  SmallVector<CallInst *> markers = markersIn(*nest.copy);
  IRBuilder<> builder(&parent.getEntryBlock(), parent.getEntryBlock().begin());
  if (markers.empty() || !mayKeepState(parent) ||
      !nest.copy->hasFnAttribute(Attribute::AlwaysInline)) {
    for (CallInst *marker : markers) {
      marker->replaceAllUsesWith(builder.getTrue());
      marker->eraseFromParent();
    }
    return nullptr;
  }
  builder.SetCurrentDebugLocation({});
  // As large as runtime/race.c's Race.
  Value *race = builder.CreateAlloca(ArrayType::get(builder.getPtrTy(), 2));
  FunctionCallee leave = parent.getParent()->getOrInsertFunction(
      raceLeaveName, builder.getVoidTy(), builder.getPtrTy());
  for (auto [block, number] : nest.exits) {
    builder.SetInsertPoint(
        SplitKnownCriticalEdge(block->getTerminator(), number)
            ->getTerminator());
    builder.SetCurrentDebugLocation(nest.location);
    builder.CreateCall(leave, race)->setDoesNotThrow();
  }
  return race;
}

void dspc::startRace(CallInst &call, Value *race) {
  Function &parent = *call.getFunction(), *copy = call.getCalledFunction();
  IRBuilder<> builder(&call);
  builder.CreateMemSet(
      race, builder.getInt8(0),
      *cast<AllocaInst>(race)->getAllocationSize(parent.getDataLayout()),
      MaybeAlign());
  inlineCalls({&call},
              [&](CallBase &each) { return each.getCalledFunction() == copy; },
              {.mergesAttributes = false});

  Type *word = builder.getInt64Ty();
  FunctionCallee enter = parent.getParent()->getOrInsertFunction(
      raceEnterName, builder.getInt1Ty(), builder.getPtrTy(), word, word, word);
  Value *identity = builder.getInt64(xxh3_64bits(copy->getName()));
  for (CallInst *marker : markersIn(parent)) {
    builder.SetInsertPoint(marker);
    CallInst *verdict = builder.CreateCall(
        enter, {race, builder.CreateAdd(marker->getArgOperand(0), identity),
                marker->getArgOperand(1), marker->getArgOperand(2)});
    verdict->setDoesNotThrow();
    marker->replaceAllUsesWith(verdict);
    marker->eraseFromParent();
  }
  copy->eraseFromParent();
}

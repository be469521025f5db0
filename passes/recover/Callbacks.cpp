//===- Callbacks.cpp - Call what a function pointer may point to ----------===//
//
// expect(f == relu || f == tanhf);
//   y = f(x);     =>    y = f == relu ? relu(x) : tanhf(x);
//
// The targets are the functions of that type whose address the module takes.
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/Calls.h"
#include "passes/prepare/Recurrences.h"
#include "passes/recover/Steps.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;
using namespace dspc;

static constexpr size_t maxTargets = 8, maxTried = 16;

/// Such a target might change the pointer, or what the sums read.
static bool storesElsewhere(const Function &function) {
  return any_of(instructions(function), [](const Instruction &at) {
    return isa<StoreInst>(at) &&
           !isa<AllocaInst>(getUnderlyingObject(at.getOperand(1)));
  });
}

SmallVector<Function *> dspc::possibleTargets(CallBase &call) {
  SmallVector<Function *> targets;
  if (call.isIndirectCall() && isa<CallInst>(call) &&
      !call.hasOperandBundles() && !call.getType()->isVoidTy())
    for (Function &function : *call.getModule())
      if (function.getFunctionType() == call.getFunctionType() &&
          function.getCallingConv() == call.getCallingConv() &&
          function.hasAddressTaken() && !storesElsewhere(function) &&
          targets.size() < maxTried)
        targets.push_back(&function);
  return targets;
}

bool dspc::resolveCallbacks(Function &copy,
                            function_ref<bool(CallBase &)> fits) {
  SmallVector<CallBase *> calls;
  for (Instruction &at : instructions(copy))
    if (auto *call = dyn_cast<CallBase>(&at); call && call->isIndirectCall())
      calls.push_back(call);
  if (calls.empty())
    return false;
  DominatorTree dominators(copy);
  LoopInfo loops(dominators);
  erase_if(calls, [&](CallBase *call) {
    return !loopsBehind(call->getCalledOperand(), loops).empty() ||
           any_of(call->args(), [&](Value *argument) {
             return argument->getType()->isFloatingPointTy() &&
                    loopsBehind(argument, loops).empty();
           });
  });
  bool hasChanged = false;
  for (CallBase *call : calls) {
    Value *pointer = call->getCalledOperand();
    SmallVector<Function *> targets =
        filter_to_vector(possibleTargets(*call), [&](Function *target) {
          call->setCalledOperand(target);
          return fits(*call);
        });
    call->setCalledOperand(pointer);
    if (targets.empty())
      continue;
    targets.truncate(std::min(targets.size(), maxTargets));
    IRBuilder<> builder(call);
    expect(builder,
           builder.CreateOr(map_to_vector(targets, [&](Function *target) {
             return builder.CreateICmpEQ(pointer, target);
           })));
    for (Function *target : drop_end(targets))
      promoteCallWithIfThenElse(*call, target);
    promoteCall(*call, targets.back());
    hasChanged = true;
  }
  return hasChanged;
}

//===- Inlining.cpp - Inline the calls that a step asks for ---------------===//

#include "passes/prepare/Inlining.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

SmallVector<CallBase *> dspc::callsIn(Function &function) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      calls.push_back(call);
  return calls;
}

void dspc::inlineCalls(SmallVector<CallBase *> calls,
                       function_ref<bool(CallBase &)> wants, InlineMode mode) {
  while (!calls.empty()) {
    CallBase &call = *calls.pop_back_val();
    // The callee's profile has to stay true for the calls that remain.
    InlineFunctionInfo info(nullptr, nullptr, nullptr, nullptr,
                            /*UpdateProfile=*/false);
    if (wants(call) &&
        InlineFunction(call, info, mode.mergesAttributes).isSuccess() &&
        mode.goesOn)
      append_range(calls, info.InlinedCallSites);
  }
}

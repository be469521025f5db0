//===- Expect.cpp - Conditions that a guard must establish ----------------===//
//
// They are calls of a function that does not exist. Unlike `llvm.assume`, no
// analysis takes them for facts, and so none can use one to prove itself.
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"
#include "support/Markers.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

CallInst *dspc::expect(IRBuilderBase &builder, Value *condition) {
  if (PatternMatch::match(condition, PatternMatch::m_One()))
    return nullptr;
  FunctionCallee marker =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          expectMarker, builder.getVoidTy(), builder.getInt1Ty());
  auto *function = cast<Function>(marker.getCallee());
  function->setOnlyAccessesInaccessibleMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return builder.CreateCall(marker, condition);
}

bool dspc::isExpectation(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == expectMarker;
}

void dspc::eraseUnusedMarkers(Module &module) {
  for (StringRef name : {expectMarker, candidateMarker, raceMarker})
    if (Function *marker = module.getFunction(name);
        marker && marker->use_empty())
      marker->eraseFromParent();
}

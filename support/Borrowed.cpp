//===- Borrowed.cpp - Functions of other files, for the time of a compile -===//

#include "support/Borrowed.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

static constexpr StringLiteral suffix = ".borrowed";

void dspc::borrow(Function &function) {
  Function *declared =
      Function::Create(function.getFunctionType(), GlobalValue::ExternalLinkage,
                       "", function.getParent());
  declared->takeName(&function);
  declared->setCallingConv(function.getCallingConv());
  declared->setVisibility(function.getVisibility());
  declared->setAttributes(
      function.getAttributes().removeFnAttributes(function.getContext()));
  function.replaceUsesWithIf(declared, [](Use &use) {
    auto *call = dyn_cast<CallBase>(use.getUser());
    return !call || !call->isCallee(&use);
  });
  function.setName(declared->getName() + suffix);
  function.setLinkage(GlobalValue::InternalLinkage);
}

bool dspc::isBorrowed(const Function &function) {
  return function.hasLocalLinkage() && function.getName().ends_with(suffix);
}

void dspc::returnBorrowed(Module &module) {
  SmallVector<GlobalValue *> unused;
  for (Function &function : make_early_inc_range(module)) {
    Function *declared =
        isBorrowed(function)
            ? module.getFunction(function.getName().drop_back(suffix.size()))
            : nullptr;
    if (!declared)
      continue;
    function.replaceAllUsesWith(declared);
    function.eraseFromParent();
    // Its member of an archive must still be linked, which may have a
    // constructor.
    if (declared->use_empty())
      unused.push_back(declared);
  }
  if (!unused.empty())
    appendToCompilerUsed(module, unused);
}

//===- SizedAtomics.cpp - Atomic loads and stores that name their size ----===//

#include "passes/riscv/SizedAtomics.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace dspc;

/// `call` takes a size, the variable, a place for its value, and an order.
static bool replace(CallInst &call, bool isLoad, unsigned registerBytes) {
  auto *size = call.arg_size() == 4
                   ? dyn_cast<ConstantInt>(call.getArgOperand(0))
                   : nullptr;
  if (!size || !size->getValue().isPowerOf2() ||
      size->getValue().ugt(registerBytes))
    return false;
  IRBuilder<> builder(&call);
  Type *type = builder.getIntNTy(8 * size->getZExtValue());
  Value *variable = call.getArgOperand(1), *value = call.getArgOperand(2);
  Align alignment(size->getZExtValue());
  if (isLoad) {
    LoadInst *load = builder.CreateAlignedLoad(type, variable, alignment);
    load->setAtomic(AtomicOrdering::SequentiallyConsistent);
    builder.CreateAlignedStore(load, value, Align());
  } else {
    builder
        .CreateAlignedStore(builder.CreateAlignedLoad(type, value, Align()),
                            variable, alignment)
        ->setAtomic(AtomicOrdering::SequentiallyConsistent);
  }
  call.eraseFromParent();
  return true;
}

bool riscv::sizeAtomicAccesses(Module &module, const Machine &machine) {
  if (machine.cores == 1)
    return false;
  bool changed = false;
  for (bool isLoad : {false, true})
    if (Function *general =
            module.getFunction(isLoad ? "__atomic_load" : "__atomic_store");
        general && general->isDeclaration())
      for (User *user : make_early_inc_range(general->users()))
        if (auto *call = dyn_cast<CallInst>(user);
            call && call->getCalledOperand() == general)
          changed |= replace(*call, isLoad, machine.xlen / 8);
  return changed;
}

//===- Candidates.cpp - The constants that a variable is seen to take -----===//

#include "passes/prepare/Candidates.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// A wrong or missing candidate only costs speed, so the search is short.
static constexpr size_t maxVisited = 48, maxSearched = 50000;

namespace {
struct Search {
  void add(Value *value) {
    auto *number = dyn_cast<ConstantInt>(value);
    if (number && number->getBitWidth() <= 64)
      ++counts[number->getSExtValue()];
    else if (!isa<Constant>(value) && work.size() < maxVisited)
      work.insert(value);
  }

  Value *inParent(Value *value) const {
    auto *argument = dyn_cast<Argument>(value);
    return argument && argument->getParent() == copy &&
                   argument->getArgNo() < inputs.size()
               ? inputs[argument->getArgNo()]
               : value;
  }

  /// A field is known by its type-based alias tag, a global by its address.
  void addStores(LoadInst &load) {
    if (auto *global =
            dyn_cast<GlobalVariable>(inParent(load.getPointerOperand()))) {
      if (global->hasInitializer())
        add(global->getInitializer());
      for (User *user : global->users())
        if (auto *store = dyn_cast<StoreInst>(user))
          add(store->getValueOperand());
      return;
    }
    MDNode *tag = load.getMetadata(LLVMContext::MD_tbaa);
    if (!tag || tag->getOperand(0) == tag->getOperand(1) ||
        !fields.insert(tag).second)
      return;
    for (Function &function : *load.getModule())
      for (Instruction &instruction : instructions(function)) {
        if (++searched > maxSearched)
          return;
        if (isa<StoreInst>(instruction) &&
            instruction.getMetadata(LLVMContext::MD_tbaa) == tag)
          add(instruction.getOperand(0));
      }
  }

  void visit(Value *value) {
    for (User *user : value->users()) {
      if (auto *compare = dyn_cast<ICmpInst>(user);
          compare && compare->isEquality() &&
          isa<Constant>(compare->getOperand(1)))
        add(compare->getOperand(1));
      if (auto *choice = dyn_cast<SwitchInst>(user))
        for (auto &branch : choice->cases())
          add(branch.getCaseValue());
    }
    if (auto *argument = dyn_cast<Argument>(value)) {
      add(inParent(argument));
      for (User *user : argument->getParent()->users())
        if (auto *call = dyn_cast<CallBase>(user);
            call && call->getCalledFunction() == argument->getParent())
          add(call->getArgOperand(argument->getArgNo()));
    } else if (auto *load = dyn_cast<LoadInst>(value)) {
      addStores(*load);
    } else if (isa<PHINode, SelectInst, SExtInst, ZExtInst, TruncInst,
                   FreezeInst>(value)) {
      for (Value *operand : drop_begin(cast<User>(value)->operand_values(),
                                       isa<SelectInst>(value) ? 1 : 0))
        add(operand);
    }
  }

  const Function *copy;
  ArrayRef<Value *> inputs;
  SmallSetVector<Value *, 16> work = {};
  SmallMapVector<int64_t, unsigned, 8> counts = {};
  SmallPtrSet<MDNode *, 4> fields = {};
  size_t searched = 0;
};
} // namespace

SmallVector<int64_t> dspc::findCandidates(Value *variable,
                                          ArrayRef<Value *> inputs) {
  auto *argument = dyn_cast<Argument>(variable);
  Search search = {argument ? argument->getParent()
                            : cast<Instruction>(variable)->getFunction(),
                   inputs};
  search.add(variable);
  for (size_t i = 0; i < search.work.size(); ++i)
    search.visit(search.work[i]);
  SmallVector<int64_t> values(search.counts.keys());
  llvm::sort(values, [&](int64_t lhs, int64_t rhs) {
    return std::pair(search.counts[rhs], lhs) <
           std::pair(search.counts[lhs], rhs);
  });
  return values;
}

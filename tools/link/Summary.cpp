//===- Summary.cpp - What a file keeps for a link with -flto --------------===//

#include "tools/link/Summary.h"

#include "passes/prepare/Calls.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace dspc;

static constexpr StringLiteral metadataName = "dspc.summary.1";
/// With the static functions that it needs, while variables are still in
/// memory.
static constexpr size_t maxOfferedSize = 4000;

static SmallVector<BasicBlock *> blocksInLoops(Function &function) {
  SmallVector<BasicBlock *> blocks;
  for (auto cycle = scc_begin(&function); !cycle.isAtEnd(); ++cycle)
    if (cycle.hasCycle())
      append_range(blocks, *cycle);
  return blocks;
}

static bool isOnlyRead(const Value &address) {
  return all_of(address.users(), [](const User *user) {
    return isa<LoadInst, MemTransferInst>(user) ||
           (isa<GEPOperator>(user) && isOnlyRead(*user));
  });
}

/// Whether a copy of `function`, and of the static things that it names, would
/// do the same in another file, and could be of use to a nest there.
static bool canBeBorrowed(Function &function) {
  if (function.isDeclaration() || !function.hasExternalLinkage() ||
      function.isVarArg() || isLeftAlone(function))
    return false;
  SmallSetVector<Constant *, 16> needed;
  needed.insert(&function);
  size_t size = 0;
  for (size_t i = 0; i < needed.size(); ++i) {
    auto *global = dyn_cast<GlobalValue>(needed[i]);
    if (global && global != &function && !global->hasLocalLinkage())
      continue;
    auto *table = dyn_cast<GlobalVariable>(needed[i]);
    auto *helper = dyn_cast<Function>(needed[i]);
    // Of a static variable, or of an address that may be compared, there must
    // be only one.
    if (++size > maxOfferedSize ||
        isa<GlobalAlias, GlobalIFunc, BlockAddress>(needed[i]) ||
        (table && (!table->isConstant() ||
                   (!table->hasGlobalUnnamedAddr() && !isOnlyRead(*table)))) ||
        (helper && helper != &function && helper->hasAddressTaken()))
      return false;
    if (!helper) {
      for (Value *part : needed[i]->operand_values())
        if (!isa<ConstantData>(part))
          needed.insert(cast<Constant>(part));
      continue;
    }
    for (Instruction &at : instructions(helper)) {
      if (auto *call = dyn_cast<CallBase>(&at);
          ++size > maxOfferedSize ||
          (call && (call->isInlineAsm() ||
                    call->getIntrinsicID() == Intrinsic::returnaddress)))
        return false;
      for (Value *operand : at.operand_values())
        if (isa<Constant>(operand) && !isa<ConstantData>(operand))
          needed.insert(cast<Constant>(operand));
    }
  }
  return true;
}

Summary Summary::of(Module &module) {
  Summary summary;
  SetVector<Function *> repeated, wanted;
  auto note = [&](Instruction &at) {
    if (auto *call = dyn_cast<CallBase>(&at); call && call->getCalledFunction())
      repeated.insert(call->getCalledFunction());
  };
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (canBeBorrowed(function))
      summary.offered.emplace_back(function.getName());
    for (BasicBlock *block : blocksInLoops(function))
      for_each(*block, note);
    for (Instruction &at : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&at);
          call && call->getCalledFunction() &&
          any_of(call->args(), IsaPred<ConstantInt>))
        wanted.insert(call->getCalledFunction());
  }
  for (size_t done = 0; done < repeated.size();)
    for_each(instructions(repeated[done++]), note);
  wanted.insert_range(repeated);
  for (Function *callee : wanted)
    if (callee->isDeclaration() && !callee->isIntrinsic() &&
        !callee->isVarArg())
      summary.wanted.emplace_back(callee->getName());
  return summary;
}

void Summary::write(Module &module) const {
  LLVMContext &context = module.getContext();
  for (ArrayRef<std::string> texts :
       {ArrayRef(offered), ArrayRef(wanted), ArrayRef(bitcode)})
    module.getOrInsertNamedMetadata(metadataName)
        ->addOperand(MDTuple::get(
            context, map_to_vector(texts, [&](StringRef text) -> Metadata * {
              return MDString::get(context, text);
            })));
}

Expected<Summary> Summary::read(MemoryBufferRef file) {
  LLVMContext context;
  Expected<std::vector<BitcodeModule>> modules = getBitcodeModuleList(file);
  if (!modules)
    return modules.takeError();
  Summary summary;
  if (modules->size() != 1)
    return summary;
  Expected<std::unique_ptr<Module>> module = modules->front().getLazyModule(
      context, /*ShouldLazyLoadMetadata=*/false, /*IsImporting=*/false);
  if (!module)
    return module.takeError();
  // A merge of several files has more, and is no longer what any of them says.
  NamedMDNode *lists = (*module)->getNamedMetadata(metadataName);
  if (!lists || lists->getNumOperands() != 3)
    return summary;
  std::vector<std::string> kept;
  for (auto [list, texts] :
       zip(lists->operands(),
           std::array{&summary.offered, &summary.wanted, &kept}))
    for (const MDOperand &operand : list->operands())
      if (auto *text = dyn_cast_if_present<MDString>(operand))
        texts->emplace_back(text->getString());
  if (kept.size() != 1)
    return Summary();
  summary.bitcode = std::move(kept.front());
  return summary;
}

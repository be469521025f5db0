//===- OptOut.cpp - What the user has asked dspc to leave alone -----------===//

#include "support/OptOut.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace dspc;

static constexpr StringLiteral alignProperty = "llvm.loop.align";

static bool lowerLoopMarks(Module &module) {
  // By the ID of each marked loop, its new one.
  DenseMap<MDNode *, MDNode *> marked;
  SmallSetVector<MDNode *, 2> carriers;
  for (Function &function : module)
    for (BasicBlock &block : function) {
      MDNode *id = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
      MDNode *carrier = id ? findOptionMDForLoopID(id, alignProperty) : nullptr;
      if (!carrier || carrier->getNumOperands() != 2 ||
          !mdconst::hasa<ConstantInt>(carrier->getOperand(1)) ||
          mdconst::extract<ConstantInt>(carrier->getOperand(1))
              ->getValue()
              .ult(1 << offCarrierShift))
        continue;
      carriers.insert(carrier);
      MDNode *&fresh = marked[id];
      bool isAligned = !mdconst::extract<ConstantInt>(carrier->getOperand(1))
                            ->equalsInt(1 << offCarrierShift);
      if (!fresh)
        fresh = makePostTransformationMetadata(
            id->getContext(), id,
            isAligned ? ArrayRef<StringRef>()
                      : ArrayRef<StringRef>(alignProperty),
            MDNode::get(id->getContext(),
                        MDString::get(id->getContext(), offLoopProperty)));
      block.getTerminator()->setMetadata(LLVMContext::MD_loop, fresh);
    }
  // In place, since the hints for after a transformation hold it too.
  for (MDNode *carrier : carriers) {
    auto *bytes = mdconst::extract<ConstantInt>(carrier->getOperand(1));
    carrier->replaceOperandWith(
        1, ConstantAsMetadata::get(ConstantInt::get(
               bytes->getType(), bytes->getZExtValue() >> offCarrierShift)));
  }
  return !carriers.empty();
}

/// The function that `entry` of llvm.global.annotations opts out, if any. An
/// entry is {value, text, file, line, arguments}.
static Function *optedOutFunction(Constant *entry) {
  StringRef text;
  if (entry->getNumOperands() < 2 ||
      !getConstantStringInfo(entry->getOperand(1), text) ||
      text != offAnnotation)
    return nullptr;
  return dyn_cast<Function>(entry->getOperand(0)->stripPointerCasts());
}

static bool lowerFunctionMarks(Module &module) {
  GlobalVariable *table = module.getNamedGlobal("llvm.global.annotations");
  auto *entries = table && table->hasInitializer()
                      ? dyn_cast<ConstantArray>(table->getInitializer())
                      : nullptr;
  if (!entries)
    return false;

  SmallVector<Constant *> kept;
  SetVector<GlobalObject *> released;
  for (Value *operand : entries->operand_values()) {
    auto *entry = cast<Constant>(operand);
    Function *function = optedOutFunction(entry);
    if (!function) {
      kept.push_back(entry);
      continue;
    }
    function->addFnAttr(offAttrName);
    for (Value *field : entry->operand_values())
      if (auto *global = dyn_cast<GlobalObject>(field->stripPointerCasts()))
        released.insert(global);
  }
  if (released.empty())
    return false;

  if (!kept.empty()) {
    auto *type = ArrayType::get(kept.front()->getType(), kept.size());
    table->replaceInitializer(ConstantArray::get(type, kept));
  } else {
    table->eraseFromParent();
  }
  for (GlobalObject *global : released) {
    // The old entries would still count as taking a function's address.
    global->removeDeadConstantUsers();
    if (isa<GlobalVariable>(global) && global->hasPrivateLinkage() &&
        global->use_empty())
      global->eraseFromParent();
  }
  return true;
}

bool dspc::lowerOptOuts(Module &module) {
  bool changed = lowerLoopMarks(module);
  return lowerFunctionMarks(module) || changed;
}

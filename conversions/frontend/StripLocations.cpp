//===- StripLocations.cpp - Undo location tracking ------------------------===//
//
// llvm::StripDebugInfo does not get back to clang's bytes: it leaves a module
// flag, registers a metadata kind, and always removes the compile unit.
//
//===----------------------------------------------------------------------===//

#include "conversions/frontend/StripLocations.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace dspc {

/// `node`, which is a loop's ID or one of its properties, without locations;
/// null for an ID that held nothing else. `done` keeps shared nodes shared.
static MDNode *withoutLocations(MDNode *node,
                                DenseMap<MDNode *, MDNode *> &done) {
  // Starting with the node itself ends the recursion at an ID's self-reference.
  if (auto [known, isNew] = done.try_emplace(node, node); !isNew)
    return known->second;

  SmallVector<Metadata *> kept;
  for (Metadata *operand : node->operands()) {
    auto *inner = dyn_cast_if_present<MDNode>(operand);
    if (!inner)
      kept.push_back(operand);
    else if (!isa<DILocation>(inner))
      if (MDNode *stripped = withoutLocations(inner, done))
        kept.push_back(stripped);
  }
  if (equal(kept, node->operands()))
    return node;

  MDNode *result = nullptr;
  if (node->getOperand(0) != node) {
    result = MDNode::get(node->getContext(), kept);
  } else if (kept.size() > 1) {
    result = MDNode::getDistinct(node->getContext(), kept);
    result->replaceOperandWith(0, result);
  }
  return done[node] = result;
}

static void eraseModuleFlag(Module &module, StringRef name) {
  NamedMDNode *flags = module.getModuleFlagsMetadata();
  if (!flags)
    return;
  SmallVector<MDNode *> all(flags->operands());
  flags->clearOperands();
  for (MDNode *flag : all)
    if (!flag->getOperand(1).equalsStr(name))
      flags->addOperand(flag);
}

void stripLocations(Module &module) {
  // This range skips the units that only track locations.
  NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu");
  if (!units || !module.debug_compile_units().empty())
    return;
  // For Windows clang always emits a unit, to record the compiler's version.
  if (!module.getTargetTriple().isOSWindows()) {
    units->eraseFromParent();
    eraseModuleFlag(module, "Debug Info Version");
  }

  DenseMap<MDNode *, MDNode *> done;
  for (Function &function : module) {
    function.setSubprogram(nullptr);
    for (Instruction &instruction : instructions(function)) {
      instruction.setDebugLoc(DebugLoc());
      instruction.dropDbgRecords();
      if (MDNode *loop = instruction.getMetadata(LLVMContext::MD_loop))
        instruction.setMetadata(LLVMContext::MD_loop,
                                withoutLocations(loop, done));
    }
  }
}

void stripLocalNames(Module &module) {
  for (Function &function : module) {
    for (Argument &argument : function.args())
      argument.setName("");
    for (BasicBlock &block : function) {
      block.setName("");
      for (Instruction &instruction : block)
        instruction.setName("");
    }
  }
  module.getContext().setDiscardValueNames(true);
}

} // namespace dspc

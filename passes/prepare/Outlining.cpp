//===- Outlining.cpp - Functions that are made from part of another -------===//

#include "passes/prepare/Outlining.h"
#include "llvm/IR/Module.h"

#include "support/Markers.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

void dspc::inheritAttributes(Function &function, const Function &parent) {
  static constexpr Attribute::AttrKind inherited[] = {
      Attribute::UWTable,
      Attribute::NoRedZone,
      Attribute::NullPointerIsValid,
      Attribute::SafeStack,
      Attribute::SanitizeAddress,
      Attribute::SanitizeHWAddress,
      Attribute::SanitizeMemory,
      Attribute::SanitizeMemTag,
      Attribute::SanitizeThread,
      Attribute::ShadowCallStack,
      Attribute::StackProtect,
      Attribute::StackProtectReq,
      Attribute::StackProtectStrong,
      Attribute::SpeculativeLoadHardening,
      Attribute::FnRetThunkExtern};
  for (Attribute attribute : parent.getAttributes().getFnAttrs()) {
    // These two describe how the parent itself is entered.
    bool keep = attribute.isStringAttribute()
                    ? !attribute.getKindAsString().starts_with("instrument-") &&
                          attribute.getKindAsString() != "interrupt"
                    : is_contained(inherited, attribute.getKindAsEnum());
    // It may be for a wider level than its parent.
    if (attribute.hasAttribute("target-features") &&
        function.hasFnAttribute("target-features"))
      continue;
    if (keep)
      function.addFnAttr(attribute);
  }
  if (parent.hasMetadata())
    function.setMetadata(dspc::fileMetadataName,
                         parent.getMetadata(dspc::fileMetadataName));
  function.setDoesNotThrow();
  function.setLinkage(GlobalValue::InternalLinkage);
  if (parent.hasSection())
    function.setSection(parent.getSection());
}

// LLVM's own numbers would depend on the copies that have come and gone.
std::string dspc::freeName(const Module &module, const Twine &name) {
  std::string result = name.str();
  for (unsigned number = 1; module.getNamedValue(result); ++number)
    result = (name + "." + Twine(number)).str();
  return result;
}

Function *dspc::createFunction(Function &parent, Type *result,
                               ArrayRef<Value *> inputs, unsigned slots,
                               ValueToValueMapTy &copies) {
  auto types = map_to_vector(inputs, std::mem_fn(&Value::getType));
  types.append(slots, PointerType::getUnqual(parent.getContext()));
  Function *function =
      Function::Create(FunctionType::get(result, types, false),
                       GlobalValue::InternalLinkage, "", parent.getParent());
  for (StringRef name : {"target-cpu", "target-features", "tune-cpu"})
    if (parent.hasFnAttribute(name))
      function->addFnAttr(parent.getFnAttribute(name));
  for (auto [input, parameter] : zip(inputs, function->args()))
    copies[input] = &parameter;
  return function;
}

SmallVector<BasicBlock *> dspc::copyBlocks(ArrayRef<BasicBlock *> blocks,
                                           Function &function,
                                           ValueToValueMapTy &copies) {
  return map_to_vector(blocks, [&](BasicBlock *block) {
    BasicBlock *copy = CloneBasicBlock(block, copies, "", &function);
    copies[block] = copy;
    return copy;
  });
}

void dspc::remapCopies(ArrayRef<BasicBlock *> blocks,
                       ValueToValueMapTy &copies) {
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block) {
      instruction.dropDbgRecords();
      instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      RemapInstruction(&instruction, copies,
                       RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    }
}

void dspc::adoptFunction(Function &function, const Function &parent,
                         const DebugLoc &start) {
  inheritAttributes(function, parent);

  DISubprogram *source = parent.getSubprogram();
  if (!source) {
    stripDebugInfo(function);
    return;
  }
  LLVMContext &context = function.getContext();
  unsigned line = start ? start.getLine() : source->getLine();
  auto *subprogram = DISubprogram::getDistinct(
      context, source->getFile(), function.getName(), "", source->getFile(),
      line,
      DISubroutineType::get(context, DINode::FlagZero, 0,
                            MDNode::get(context, {})),
      line, nullptr, 0, 0, DINode::FlagArtificial,
      DISubprogram::toSPFlags(true, true, true), source->getUnit());
  function.setSubprogram(subprogram);

  DenseMap<const MDNode *, MDNode *> cache;
  auto move = [&](const DebugLoc &location) -> DILocation * {
    if (!location)
      return DILocation::get(context, 0, 0, subprogram);
    return DebugLoc::replaceInlinedAtSubprogram(location, *subprogram, context,
                                                cache);
  };
  for (Instruction &instruction : instructions(function)) {
    instruction.setDebugLoc(move(instruction.getDebugLoc()));
    updateLoopMetadataDebugLocations(instruction, [&](Metadata *operand) {
      auto *location = dyn_cast_or_null<DILocation>(operand);
      return location ? move(location) : operand;
    });
  }
}

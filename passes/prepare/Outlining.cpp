//===- Outlining.cpp - Functions that are made from part of another -------===//

#include "passes/prepare/Outlining.h"

#include "support/Markers.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

static void inheritAttributes(Function &function, const Function &parent) {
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

//===- Connect.cpp - Make a function call the copies of its nests ---------===//

#include "passes/recover/Nest.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace dspc;

static BasicBlock *splitEdge(BasicBlock *from, BasicBlock *to,
                             const Twine &name, const DebugLoc &location) {
  auto *block = BasicBlock::Create(to->getContext(), name, to->getParent(), to);
  BranchInst::Create(to, block)->setDebugLoc(location);
  from->getTerminator()->replaceSuccessorWith(to, block);
  to->replacePhiUsesWith(from, block);
  return block;
}

namespace {
struct Bypass {
  /// Where the copy's results are read, and where both paths meet.
  BasicBlock *done, *join;
  SmallVector<Value *> results;
};
} // namespace

static Bypass insertCall(const Nest &nest) {
  auto outside = [&](BasicBlock *block) {
    return !nest.blocks.contains(block);
  };
  BasicBlock *header = nest.blocks.front();
  Function *parent = header->getParent();
  BasicBlock *attempt = splitEdge(*find_if(predecessors(header), outside),
                                  header, "nest.try", nest.location);
  Bypass bypass;
  bypass.join =
      splitEdge(nest.exiting, *find_if(successors(nest.exiting), outside),
                "nest.join", nest.location);
  bypass.done =
      BasicBlock::Create(parent->getContext(), "nest.done", parent, header);

  IRBuilder<> entry(&parent->getEntryBlock(), parent->getEntryBlock().begin());
  entry.SetCurrentDebugLocation({});
  attempt->getTerminator()->eraseFromParent();
  IRBuilder<> builder(attempt);
  builder.SetCurrentDebugLocation(nest.location);
  // A guard branches on values that the loops themselves might never look at.
  SmallVector<Value *> arguments;
  for (Value *input : nest.inputs)
    arguments.push_back(isGuaranteedNotToBeUndefOrPoison(input)
                            ? input
                            : builder.CreateFreeze(input));
  for (Instruction *output : nest.outputs)
    arguments.push_back(entry.CreateAlloca(output->getType()));
  builder.CreateCondBr(builder.CreateCall(nest.copy, arguments), bypass.done,
                       header);

  builder.SetInsertPoint(bypass.done);
  for (auto [output, slot] :
       zip(nest.outputs, drop_begin(arguments, nest.inputs.size())))
    bypass.results.push_back(builder.CreateLoad(output->getType(), slot));
  builder.CreateBr(bypass.join);
  return bypass;
}

static void mergeResults(const Nest &nest, const Bypass &bypass) {
  DenseMap<Instruction *, PHINode *> merged;
  for (auto [output, result] : zip(nest.outputs, bypass.results)) {
    auto *phi = PHINode::Create(output->getType(), 2, "", bypass.join->begin());
    output->replaceUsesWithIf(phi, [&](Use &use) {
      return !nest.blocks.contains(
          cast<Instruction>(use.getUser())->getParent());
    });
    phi->addIncoming(output, nest.exiting);
    phi->addIncoming(result, bypass.done);
    merged[output] = phi;
  }
  for (BasicBlock *block : nest.blocks)
    for (Instruction &instruction : *block) {
      SmallVector<DbgVariableRecord *> records;
      findDbgValues(&instruction, records);
      for (DbgVariableRecord *record : records) {
        if (nest.blocks.contains(record->getParent()))
          continue;
        if (PHINode *phi = merged.lookup(&instruction))
          record->replaceVariableLocationOp(&instruction, phi);
        else
          record->setKillLocation();
      }
    }
}

void dspc::connectNests(ArrayRef<Nest> nests) {
  // All calls come first, because one nest's output may be another's input.
  SmallVector<Bypass> bypasses = map_to_vector(nests, insertCall);
  for (auto [nest, bypass] : zip(nests, bypasses))
    mergeResults(nest, bypass);
}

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
  function.setDoesNotThrow();
  function.setLinkage(GlobalValue::InternalLinkage);
  if (parent.hasSection())
    function.setSection(parent.getSection());
}

void dspc::adoptFunction(Function &function, const Nest &nest) {
  const Function &parent = *nest.blocks.front()->getParent();
  inheritAttributes(function, parent);

  DISubprogram *source = parent.getSubprogram();
  if (!source) {
    stripDebugInfo(function);
    return;
  }
  LLVMContext &context = function.getContext();
  unsigned line = nest.location ? nest.location.getLine() : source->getLine();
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

//===- Facts.cpp - Flow facts and their markers in LLVM IR ----------------===//

#include "passes/analysis/Facts.h"
#include "passes/flow/Flow.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;

void flow::addMarker(const Twine &name, BasicBlock::iterator before) {
  IRBuilder<> builder(before->getParent(), before);
  CallInst *call = builder.CreateCall(InlineAsm::get(
      FunctionType::get(builder.getVoidTy(), false),
      (markerComment + name).str(), "", /*hasSideEffects=*/true));
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
}

static void addFactText(Module &module, StringRef text) {
  LLVMContext &context = module.getContext();
  module.getOrInsertNamedMetadata(factsMetadataName)
      ->addOperand(MDNode::get(context, MDString::get(context, text)));
}

void flow::addFact(Module &module, json::Object fact) {
  addFactText(module, formatv("{0}", json::Value(std::move(fact))).str());
}

bool flow::holdsMarker(const Loop &loop) {
  return any_of(loop.blocks(), [](const BasicBlock *block) {
    return any_of(
        *block, [](const Instruction &at) { return !markerName(at).empty(); });
  });
}

/// A function that a restriction counts gets a marker, which is still there
/// once it is inlined or its recursion is a loop.
static void markCountedFunctions(Module &module) {
  StringSet<> seen;
  for (const json::Object &fact : readFacts(module))
    for (const char *side : {"left", "right"}) {
      const json::Array *terms = fact.getArray(side);
      for (const json::Value &term : terms ? *terms : json::Array()) {
        StringRef name = *term.getAsObject()->getString("name");
        Function *function = module.getFunction(name);
        if (!function || function->isDeclaration() || !seen.insert(name).second)
          continue;
        flow::addMarker(
            name, function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        flow::addFact(module, json::Object{{"kind", "marker"}, {"name", name}});
      }
    }
}

bool flow::takeFacts(Module &module) {
  bool changed = false;
  for (Function &function : make_early_inc_range(module))
    if (StringRef name = function.getName().ltrim('\1');
        name.consume_front(markerPrefix)) {
      for (User *user : make_early_inc_range(function.users())) {
        addMarker(name, cast<Instruction>(user)->getIterator());
        cast<Instruction>(user)->eraseFromParent();
      }
      function.eraseFromParent();
      changed = true;
    }
  for (GlobalVariable &global : make_early_inc_range(module.globals()))
    if (StringRef fact = global.getName().ltrim('\1');
        fact.consume_front(factPrefix)) {
      addFactText(module, fact);
      global.eraseFromParent();
      changed = true;
    }
  if (changed)
    markCountedFunctions(module);
  return changed;
}

/// No access can be scheduled across a marker, so each goes as far up its block
/// as it is sure to be passed.
static void raiseMarkers(BasicBlock &block) {
  BasicBlock::iterator top = block.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &instruction :
       make_early_inc_range(make_range(top, block.end())))
    if (markerName(instruction).empty()) {
      if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
        top = std::next(instruction.getIterator());
    } else if (instruction.getIterator() == top) {
      ++top;
    } else {
      instruction.moveBefore(top);
    }
}

bool flow::emitFacts(Module &module) {
  NamedMDNode *all = module.getNamedMetadata(factsMetadataName);
  if (!all)
    return false;
  for (Function &function : module)
    for_each(function, raiseMarkers);
  std::string text = "\t.pushsection\t.dspc.facts,\"\",@progbits\n";
  for (const MDNode *node : all->operands()) {
    text += "\t.asciz\t\"";
    raw_string_ostream(text).write_escaped(
        cast<MDString>(node->getOperand(0))->getString());
    text += "\"\n";
  }
  module.appendModuleInlineAsm(text + "\t.popsection");
  all->eraseFromParent();
  return true;
}

//===- Facts.cpp - Flow facts and their markers in LLVM IR ----------------===//

#include "support/Facts.h"
#include "passes/flow/Flow.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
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
  // Each inlined copy of a loop with a pragma is then judged on its own.
  if (std::string text = name.str();
      text.starts_with("loop.") && text.ends_with(".entry"))
    call->setCannotMerge();
}

/// Holds the facts that say nothing of counts, and so change no code.
static constexpr StringLiteral linesMetadataName = "dspc.lines";

static void addText(Module &module, StringRef list, StringRef text) {
  LLVMContext &context = module.getContext();
  module.getOrInsertNamedMetadata(list)->addOperand(
      MDNode::get(context, MDString::get(context, text)));
}

static std::string textOf(json::Object fact) {
  return formatv("{0}", json::Value(std::move(fact)));
}

void flow::addFact(Module &module, json::Object fact) {
  addText(module, factsMetadataName, textOf(std::move(fact)));
}

/// Ties a pragma to the function that it stands in, while its name is unique.
static void noteHome(Module &module, StringRef text) {
  json::Value parsed = cantFail(json::parse(text));
  const json::Object &fact = *parsed.getAsObject();
  if (Function *home =
          module.getFunction(fact.getString("function").value_or("")))
    flow::addNote(*home, *fact.getString("home"));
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
  // In a whole program, some have got theirs in their own file.
  StringSet<> seen;
  for (const json::Object &fact : readFacts(module))
    if (fact.getString("kind") == "marker")
      seen.insert(*fact.getString("name"));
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
      addText(module, factsMetadataName, fact);
      noteHome(module, fact);
      global.eraseFromParent();
      changed = true;
    }
  markCountedFunctions(module);
  return changed || module.getNamedMetadata(factsMetadataName);
}

void flow::surveySource(Module &module) {
  std::map<StringRef, json::Array> byFile;
  SmallPtrSet<const MDNode *, 32> seen;
  for (Function &function : module) {
    if (!function.isDeclaration() && !function.hasLocalLinkage() &&
        !function.use_empty())
      addNote(function, "inlinable");
    for (BasicBlock &block : reverse(function)) {
      const Instruction *latch = block.getTerminator();
      const MDNode *loop = latch->getMetadata(LLVMContext::MD_loop);
      if (!loop || loop->getNumOperands() < 3 || !seen.insert(loop).second)
        continue;
      const auto *start = dyn_cast<DILocation>(loop->getOperand(1)),
                 *end = dyn_cast<DILocation>(loop->getOperand(2));
      // Only a `do` loop goes back by a test, which stands at its end.
      if (start && end)
        byFile[start->getFilename()].push_back(
            json::Array{start->getLine(), end->getLine(),
                        (latch->getNumSuccessors() > 1 && latch->getDebugLoc()
                             ? latch->getDebugLoc().get()
                             : start)
                            ->getLine()});
    }
  }
  for (auto &[file, loops] : byFile)
    addText(module, linesMetadataName,
            textOf(json::Object{{"kind", "loops"},
                                {"file", json::fixUTF8(file)},
                                {"lines", std::move(loops)}}));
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
  if (module.getNamedMetadata(factsMetadataName))
    for (Function &function : module)
      for_each(function, raiseMarkers);
  std::string text;
  for (StringRef list : {factsMetadataName, linesMetadataName})
    if (NamedMDNode *all = module.getNamedMetadata(list)) {
      for (const MDNode *node : all->operands()) {
        text += "\t.asciz\t\"";
        raw_string_ostream(text).write_escaped(
            cast<MDString>(node->getOperand(0))->getString());
        text += "\"\n";
      }
      all->eraseFromParent();
    }
  if (text.empty())
    return false;
  module.appendModuleInlineAsm("\t.pushsection\t.dspc.facts,\"\",@progbits\n" +
                               text + "\t.popsection");
  return true;
}

//===- Facts.cpp - Flow facts and their markers in LLVM IR ----------------===//

#include "passes/analysis/Facts.h"
#include "passes/analysis/LoopBounds.h"
#include "passes/flow/Flow.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace dspc;

/// A bound above this comes from the width of a type, and helps nobody.
static constexpr uint64_t maxProven = 1 << 26;

static void addMarker(const Twine &name, BasicBlock::iterator before) {
  IRBuilder<> builder(before->getParent(), before);
  CallInst *call = builder.CreateCall(InlineAsm::get(
      FunctionType::get(builder.getVoidTy(), false),
      (markerComment + name).str(), "", /*hasSideEffects=*/true));
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
}

static void addFact(Module &module, StringRef text) {
  LLVMContext &context = module.getContext();
  module.getOrInsertNamedMetadata(factsMetadataName)
      ->addOperand(MDNode::get(context, MDString::get(context, text)));
}

static void addFact(Module &module, json::Object fact) {
  addFact(module, formatv("{0}", json::Value(std::move(fact))).str());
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
        addMarker(name,
                  function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        addFact(module, json::Object{{"kind", "marker"}, {"name", name}});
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
      addFact(module, fact);
      global.eraseFromParent();
      changed = true;
    }
  if (changed)
    markCountedFunctions(module);
  return changed;
}

namespace {
struct Written {
  LoopBounds bounds;
  /// Its markers in one function, which nothing has inlined yet.
  SmallVector<Instruction *, 1> entries = {}, bodies = {};
  bool hasWarned = false;
};

struct Finding {
  bool isNeeded = true;
  /// If not empty, the bound is wrong.
  std::string objection = {};
};
} // namespace

static Finding examine(const Written &written, FunctionAnalysisManager &fam) {
  if (written.entries.size() != 1 || written.bodies.size() != 1)
    return {.isNeeded = !written.bodies.empty()};
  Instruction *entry = written.entries.front(), *body = written.bodies.front();
  Function &function = *body->getFunction();
  auto &dominators = fam.getResult<DominatorTreeAnalysis>(function);
  if (!dominators.dominates(entry, body))
    return {false, "a jump leads into the loop, past the pragma"};
  Loop *loop =
      fam.getResult<LoopAnalysis>(function).getLoopFor(body->getParent());
  // A `do ... while (0)` is no loop here.
  if (!loop || loop->contains(entry))
    return {};
  std::optional<LoopBounds> proven =
      boundVisits(*loop, *body->getParent(), fam);
  if (!proven)
    return {};
  if (proven->min > written.bounds.max || proven->max < written.bounds.min)
    return {false, formatv("the loop runs {0}{1} times",
                           proven->min == proven->max         ? ""
                           : proven->min > written.bounds.max ? "at least "
                                                              : "at most ",
                           proven->min > written.bounds.max ? proven->min
                                                            : proven->max)};
  return {.isNeeded = proven->max > written.bounds.max};
}

bool flow::checkWrittenBounds(Module &module, FunctionAnalysisManager &fam,
                              bool warns) {
  StringMap<Written> byName;
  for (const json::Object &fact : readFacts(module))
    if (std::optional<StringRef> entry = fact.getString("entry"))
      byName[entry->rsplit('.').first] = {
          {static_cast<uint64_t>(*fact.getInteger("min")),
           static_cast<uint64_t>(*fact.getInteger("max"))}};
  if (byName.empty())
    return false;
  for (Function &function : module) {
    SetVector<Written *> here;
    for (Instruction &instruction : instructions(function)) {
      auto [name, role] = markerName(instruction).rsplit('.');
      if (auto found = byName.find(name); found != byName.end()) {
        here.insert(&found->second);
        (role == "entry" ? found->second.entries : found->second.bodies)
            .push_back(&instruction);
      }
    }
    if (!here.empty())
      joinBackEdges(function, fam);
    for (Written *written : here) {
      Finding finding = examine(*written, fam);
      if (warns && !finding.objection.empty() &&
          !std::exchange(written->hasWarned, true))
        module.getContext().diagnose(DiagnosticInfoOptimizationFailure(
            function, written->entries.front()->getDebugLoc(),
            formatv("ignoring 'loopbound min {0} max {1}': {2}",
                    written->bounds.min, written->bounds.max, finding.objection)
                .str()));
      if (!finding.isNeeded)
        for (Instruction *marker :
             concat<Instruction *>(written->entries, written->bodies))
          marker->eraseFromParent();
      written->entries.clear();
      written->bodies.clear();
    }
  }
  return true;
}

/// A block that runs between any two entries of `loop`, and no more often than
/// the loop around it goes round.
static BasicBlock *findEntry(const Loop &loop, const LoopInfo &loops,
                             const DominatorTree &dominators) {
  DomTreeNode *node = dominators.getNode(loop.getHeader())->getIDom();
  while (loops.getLoopFor(node->getBlock()) != loop.getParentLoop())
    node = node->getIDom();
  return node->getBlock();
}

void flow::proveBounds(Module &module, FunctionAnalysisManager &fam) {
  for (Function &function : module) {
    if (function.isDeclaration() || function.hasOptNone())
      continue;
    auto &loops = fam.getResult<LoopAnalysis>(function);
    ReversePostOrderTraversal<const Function *> order(&function);
    if (loops.empty() ||
        containsIrreducibleCFG<const BasicBlock *>(order, loops) ||
        function.callsFunctionThatReturnsTwice())
      continue;
    for (auto [number, loop] : enumerate(loops.getLoopsInPreorder())) {
      std::optional<LoopBounds> bounds =
          boundVisits(*loop, *loop->getHeader(), fam);
      if (!bounds || bounds->max > maxProven)
        continue;
      std::string name = formatv(
          "count.{0:x-}",
          xxh3_64bits(formatv("{0} {1} {2} {3}", module.getSourceFileName(),
                              function.getName(), number, bounds->max)
                          .str()));
      BasicBlock *entry = findEntry(
          *loop, loops, fam.getResult<DominatorTreeAnalysis>(function));
      addMarker(name + ".entry", entry->getFirstNonPHIOrDbgOrAlloca());
      addMarker(name + ".body", loop->getHeader()->getFirstInsertionPt());
      const DILocation *start = loop->getStartLoc();
      addFact(module,
              json::Object{
                  {"kind", "loop"},
                  {"proven", true},
                  {"file", start ? json::fixUTF8(start->getFilename()) : ""},
                  {"line", start ? start->getLine() : 0},
                  {"entry", name + ".entry"},
                  {"body", name + ".body"},
                  {"min", 0},
                  {"max", bounds->max}});
    }
  }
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

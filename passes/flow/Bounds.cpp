//===- Bounds.cpp - Check written loop bounds, and prove others -----------===//

#include "passes/flow/Flow.h"
#include "passes/prepare/LoopBounds.h"
#include "support/Facts.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace dspc;

/// A bound above this comes from the width of a type, and helps nobody.
static constexpr uint64_t maxProven = 1 << 26;

/// `key` tells `loop` from the others of its function.
static void addProvenBound(const Loop &loop, const Twine &key, uint64_t max,
                           BasicBlock::iterator entry,
                           BasicBlock::iterator body) {
  Function &function = *loop.getHeader()->getParent();
  Module &module = *function.getParent();
  std::string name =
      formatv("count.{0:x-}",
              xxh3_64bits(formatv("{0} {1} {2} {3}", module.getSourceFileName(),
                                  function.getName(), key, max)
                              .str()));
  flow::addMarker(name + ".entry", entry);
  flow::addMarker(name + ".body", body);
  const DILocation *start = loop.getStartLoc();
  flow::addFact(
      module,
      json::Object{{"kind", "loop"},
                   {"proven", true},
                   {"file", start ? json::fixUTF8(start->getFilename()) : ""},
                   {"line", start ? start->getLine() : 0},
                   {"entry", name + ".entry"},
                   {"body", name + ".body"},
                   {"min", 0},
                   {"max", max}});
}

namespace {
struct Written {
  LoopBounds bounds;
  /// Whether the front end has added one to the pragma's maximum.
  bool isEndless = false;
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

/// Empty if `written` may be right.
static std::string findObjection(LoopBounds written, LoopBounds proven) {
  auto runs = [&](StringRef limit, uint64_t count) {
    return formatv("the loop runs {0}{1} time{2}",
                   proven.min == proven.max ? "" : limit, count,
                   count == 1 ? "" : "s")
        .str();
  };
  if (proven.min > written.max)
    return runs("at least ", proven.min);
  if (proven.max < written.min)
    return runs("at most ", proven.max);
  if (proven.reached > written.max)
    return runs("up to ", proven.reached);
  return {};
}

/// Says whether `written` has to stay; may put a proven bound in its place.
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
  std::string objection = findObjection(written.bounds, *proven);
  if (objection.empty() && proven->max > written.bounds.max)
    return {};
  // Only a constant count is sure to be found again in the optimized loop. Any
  // other is held by markers of its own.
  if ((!loop->getExitingBlock() || proven->min != proven->max) &&
      proven->max <= maxProven)
    addProvenBound(*loop, markerName(*entry), proven->max, entry->getIterator(),
                   body->getIterator());
  return {false, objection};
}

bool flow::checkWrittenBounds(Module &module, FunctionAnalysisManager &fam,
                              bool warns) {
  StringMap<Written> byName;
  for (const json::Object &fact : readFacts(module))
    if (std::optional<StringRef> entry = fact.getString("entry"))
      byName[entry->rsplit('.').first] = {
          {static_cast<uint64_t>(*fact.getInteger("min")),
           static_cast<uint64_t>(*fact.getInteger("max"))},
          fact.getBoolean("endless").value_or(false)};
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
                    written->bounds.min,
                    written->bounds.max - (written->isEndless ? 1 : 0),
                    finding.objection)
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

/// Behind `case 0`, LLVM starts a counter from the switch's operand instead of
/// 0, which hides the count. The back end makes that choice again.
static void restoreConstantStarts(Loop &loop, ScalarEvolution &evolution) {
  BasicBlock *before = loop.getLoopPredecessor();
  auto *choice =
      before ? dyn_cast<SwitchInst>(before->getTerminator()) : nullptr;
  ConstantInt *value =
      choice ? choice->findCaseDest(loop.getHeader()) : nullptr;
  if (!value)
    return;
  for (PHINode &phi : loop.getHeader()->phis())
    if (phi.getIncomingValueForBlock(before) == choice->getCondition())
      phi.setIncomingValueForBlock(before, value);
  evolution.forgetLoop(&loop);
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
      restoreConstantStarts(*loop,
                            fam.getResult<ScalarEvolutionAnalysis>(function));
      std::optional<LoopBounds> bounds =
          boundVisits(*loop, *loop->getHeader(), fam);
      if (!bounds || bounds->max > maxProven)
        continue;
      BasicBlock *entry = findEntry(
          *loop, loops, fam.getResult<DominatorTreeAnalysis>(function));
      addProvenBound(*loop, Twine(number), bounds->max,
                     entry->getFirstNonPHIOrDbgOrAlloca(),
                     loop->getHeader()->getFirstInsertionPt());
    }
  }
}

//===- Recover.cpp - Choose the nests of a function -----------------------===//

#include "passes/recover/Nest.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace dspc;

// Past these, only the inner loops of a nest are tried.
static constexpr unsigned maxNestLoops = 48;
static constexpr unsigned maxNestDepth = 8;
static constexpr unsigned maxNestSize = 4000;
/// The most neighbouring nests that are taken together, to be fused.
static constexpr unsigned maxNeighbours = 4;

static unsigned depthOf(const Loop &loop) {
  unsigned inner = 0;
  for (const Loop *child : loop)
    inner = std::max(inner, depthOf(*child));
  return inner + 1;
}

static Obstacle checkLoops(const Loop &outer) {
  SmallVector<const Loop *, 4> loops = outer.getLoopsInPreorder();
  if (any_of(loops, [](const Loop *loop) { return isOptedOut(*loop); }))
    return "a pragma turns dspc off for a loop in it";
  size_t size = 0;
  for (const BasicBlock *block : outer.blocks())
    size += block->size();
  if (loops.size() > maxNestLoops || depthOf(outer) > maxNestDepth ||
      size > maxNestSize)
    return ("it has more than " + Twine(maxNestLoops) + " loops, " +
            Twine(maxNestDepth) + " levels or " + Twine(maxNestSize) +
            " operations")
        .str();
  for (const Loop *loop : loops)
    if (!loop->getExitingBlock() || !loop->getExitBlock())
      return "it can be left in more than one place, or in none; a break, "
             "return or goto, or && in a loop's condition, does that";
  return std::nullopt;
}

/// The arrays of a perfect nest; none if it is not one.
static SmallPtrSet<const Value *, 8> arraysOfPerfectNest(const Loop &loop) {
  const Loop *inner = &loop;
  while (inner->getSubLoops().size() == 1)
    inner = inner->getSubLoops().front();
  SmallPtrSet<const Value *, 8> arrays;
  if (!inner->isInnermost())
    return arrays;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block) {
      if (instruction.mayWriteToMemory() && !inner->contains(block))
        return {};
      if (const Value *pointer = getLoadStorePointerOperand(&instruction))
        arrays.insert(getUnderlyingObject(pointer));
    }
  return arrays;
}

namespace {
class NestFinder {
public:
  NestFinder(Function &function, FunctionAnalysisManager &fam, Speller spell)
      : function(function), fam(fam), spell(spell),
        loops(fam.getResult<LoopAnalysis>(function)) {}

  std::vector<Nest> run() {
    for (Loop *loop : loops.getLoopsInPreorder()) {
      if (taken.contains(loop->getParentLoop()))
        taken.insert(loop);
      if (taken.contains(loop))
        continue;
      if (function.hasFnAttribute("dspc-off") || isOptedOut(*loop)) {
        report(*loop, "dspc is turned off for it");
        taken.insert(loop);
        continue;
      }
      SmallVector<Loop *> run = {loop};
      while (Loop *next = run.size() < maxNeighbours
                              ? fusibleSuccessor(*run.back())
                              : nullptr)
        run.push_back(next);
      if (run.size() > 1 && !take(run))
        continue;
      if (Obstacle obstacle = take(loop))
        report(*loop, *obstacle);
    }
    return std::move(nests);
  }

private:
  /// The loop that directly follows `loop`, if both are perfect nests of one
  /// depth with an array in common.
  Loop *fusibleSuccessor(const Loop &loop) {
    BasicBlock *next = loop.getExitBlock();
    if (next && next->getSinglePredecessor() &&
        none_of(*next, [](Instruction &i) { return i.mayHaveSideEffects(); }))
      next = next->getSingleSuccessor();
    Loop *other = next ? loops.getLoopFor(next) : nullptr;
    if (!other || other->getHeader() != next || taken.contains(other) ||
        other->getParentLoop() != loop.getParentLoop() ||
        depthOf(*other) != depthOf(loop))
      return nullptr;
    auto arrays = arraysOfPerfectNest(loop);
    bool share = any_of(arraysOfPerfectNest(*other), [&](const Value *array) {
      return arrays.contains(array);
    });
    return share ? other : nullptr;
  }

  Obstacle checkOriginal(const Nest &nest) {
    for (BasicBlock *block : nest.blocks)
      for (Instruction &instruction : *block) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (call && isSmallHelper(*call, function, fam))
          continue;
        if (Obstacle obstacle = findObstacle(instruction, spell))
          return obstacle;
        // The copy gets its own instance of a variable that lives inside it.
        if (call && call->isLifetimeStartOrEnd() &&
            any_of(call->getArgOperand(0)->users(), [&](User *user) {
              auto *use = dyn_cast<Instruction>(user);
              return !use || !nest.blocks.contains(use->getParent());
            }))
          return "a local array is used both inside and outside it";
      }
    return std::nullopt;
  }

  Obstacle checkCopy(Function &copy) {
    for (Instruction &instruction : instructions(copy))
      if (Obstacle obstacle = findObstacle(instruction, spell))
        return obstacle;
    const LoopInfo &copied = fam.getResult<LoopAnalysis>(copy);
    ReversePostOrderTraversal<const Function *> order(&copy);
    if (containsIrreducibleCFG<const BasicBlock *>(order, copied))
      return "a goto or a case label jumps into a loop";
    for (const Loop *loop : copied)
      if (Obstacle obstacle = checkLoops(*loop))
        return obstacle;
    return countLoops(copy, fam);
  }

  Obstacle take(ArrayRef<Loop *> run) {
    Nest nest;
    for (Loop *loop : run) {
      if (Obstacle obstacle = checkLoops(*loop))
        return obstacle;
      BasicBlock *entry = loop->getLoopPredecessor();
      if (!entry || !isa<BranchInst>(entry->getTerminator()) ||
          loop->getHeader()->hasAddressTaken())
        return "a goto or a case label jumps to its start";
      if (loop != run.front())
        nest.blocks.insert(entry);
      nest.blocks.insert_range(loop->blocks());
    }
    nest.exiting = run.back()->getExitingBlock();
    nest.location = run.front()->getStartLoc();
    if (Obstacle obstacle = checkOriginal(nest))
      return obstacle;

    copyNest(nest, fam);
    Obstacle obstacle = checkCopy(*nest.copy);
    fam.clear(*nest.copy, nest.copy->getName());
    if (obstacle) {
      nest.copy->eraseFromParent();
      return obstacle;
    }
    taken.insert_range(run);
    nests.push_back(std::move(nest));
    return std::nullopt;
  }

  void report(const Loop &loop, StringRef why) {
    function.getContext().diagnose(
        OptimizationRemarkMissed("dspc", "NotRecovered", loop.getStartLoc(),
                                 loop.getHeader())
        << "loop left to clang: " << why);
  }

  Function &function;
  FunctionAnalysisManager &fam;
  Speller spell;
  const LoopInfo &loops;
  SmallPtrSet<const Loop *, 16> taken;
  std::vector<Nest> nests;
};
} // namespace

std::vector<Nest> dspc::recoverNests(Function &function,
                                     FunctionAnalysisManager &fam,
                                     Speller spell) {
  if (function.isDeclaration() || function.hasAvailableExternallyLinkage() ||
      function.hasOptNone() || function.hasOptSize() ||
      function.hasFnAttribute(Attribute::StrictFP) ||
      function.hasFnAttribute(Attribute::NoImplicitFloat))
    return {};
  return NestFinder(function, fam, spell).run();
}

PreservedAnalyses RecoverPass::run(Module &module, ModuleAnalysisManager &mam) {
  FunctionAnalysisManager &fam =
      mam.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  std::vector<std::vector<Nest>> found;
  for (Function *function : to_vector(make_pointer_range(module)))
    found.push_back(
        recoverNests(*function, fam, [](const DILocation *) { return ""; }));
  for (const std::vector<Nest> &nests : found) {
    for (const Nest &nest : nests)
      adoptFunction(*nest.copy, nest);
    connectNests(nests);
  }
  return PreservedAnalyses::none();
}

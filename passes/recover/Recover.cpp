//===- Recover.cpp - Choose the nests of a function -----------------------===//

#include "passes/recover/Steps.h"

#include "passes/prepare/Calls.h"
#include "support/Markers.h"
#include "support/OptOut.h"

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
/// A copy has local arrays of its own, beside those of the original.
static constexpr uint64_t maxLocalBytes = 32 << 10;
static constexpr unsigned maxLookAhead = 3;
/// The most neighbouring nests that are taken together, to be fused.
static constexpr unsigned maxNeighbours = 4;

static unsigned depthOf(const Loop &loop) {
  unsigned inner = 0;
  for (const Loop *child : loop)
    inner = std::max(inner, depthOf(*child));
  return inner + 1;
}

static Reason jumpIntoLoop() {
  return {
      Blocker::ControlFlow,
      "a goto or a case label jumps into a loop; enter each loop at its top"};
}

static Obstacle checkLoops(const Loop &outer) {
  SmallVector<const Loop *, 4> loops = outer.getLoopsInPreorder();
  if (any_of(loops, [](const Loop *loop) { return isOptedOut(*loop); }))
    return Reason{Blocker::Unsupported,
                  "a pragma turns dspc off for a loop in it"};
  size_t size = 0;
  for (const BasicBlock *block : outer.blocks())
    size += block->size();
  if (loops.size() > maxNestLoops || depthOf(outer) > maxNestDepth ||
      size > maxNestSize)
    return Reason{Blocker::Unsupported,
                  ("it has more than " + Twine(maxNestLoops) + " loops, " +
                   Twine(maxNestDepth) + " levels or " + Twine(maxNestSize) +
                   " operations; split it")
                      .str()};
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
  NestFinder(Function &function, FunctionAnalysisManager &fam,
             const RecoverOptions &options)
      : function(function), fam(fam), options(options),
        loops(fam.getResult<LoopAnalysis>(function)) {}

  std::vector<Nest> run() {
    bool isOff = isTurnedOff(function) ||
                 function.hasFnAttribute(Attribute::StrictFP) ||
                 function.hasFnAttribute(Attribute::NoImplicitFloat);
    for (Loop *loop : loops.getLoopsInPreorder()) {
      if (taken.contains(loop->getParentLoop()) ||
          getBooleanLoopAttribute(loop, standbyMarker))
        taken.insert(loop);
      if (taken.contains(loop))
        continue;
      if (isOff || isInOptedOut(loop)) {
        options.reject(
            *loop,
            {Blocker::Unsupported,
             "dspc is turned off for it, by a pragma, an attribute or a flag"});
        continue;
      }
      SmallVector<Loop *> run = {loop};
      while (Loop *next = run.size() < maxNeighbours
                              ? fusibleSuccessor(*run.back())
                              : nullptr)
        run.push_back(next);
      if (run.size() > 1 && !take(run) && taken.contains(loop))
        continue;
      if (Obstacle obstacle = take(loop))
        options.reject(*loop, *obstacle);
    }
    return std::move(nests);
  }

private:
  static bool isInOptedOut(const Loop *loop) {
    return loop && (isOptedOut(*loop) || isInOptedOut(loop->getParentLoop()));
  }

  /// The loop that directly follows `loop`, if both are perfect nests of one
  /// depth with an array in common.
  Loop *fusibleSuccessor(const Loop &loop) {
    BasicBlock *next = loop.getExitBlock();
    if (next && next->getSinglePredecessor() &&
        none_of(*next, [](Instruction &i) { return i.mayHaveSideEffects(); }))
      next = next->getSingleSuccessor();
    Loop *other = next ? loops.getLoopFor(next) : nullptr;
    if (!other || other->getHeader() != next || !other->getLoopPredecessor() ||
        taken.contains(other) ||
        other->getParentLoop() != loop.getParentLoop() ||
        depthOf(*other) != depthOf(loop))
      return nullptr;
    auto arrays = arraysOfPerfectNest(loop);
    bool share = any_of(arraysOfPerfectNest(*other), [&](const Value *array) {
      return arrays.contains(array);
    });
    return share ? other : nullptr;
  }

  /// Looks ahead into helpers, which is cheaper than inlining them.
  Obstacle checkCall(CallBase &call, unsigned depth) {
    if (!options.rewrites.has(Rewrite::InlineHelpers) ||
        !isSmallHelper(call, function, fam))
      return findObstacle(call, options);
    if (depth < maxLookAhead)
      for (Instruction &instruction : instructions(call.getCalledFunction()))
        // What a helper calls through a parameter is known once it is inlined.
        if (auto *inner = dyn_cast<CallBase>(&instruction);
            inner && !isa<Argument>(inner->getCalledOperand()))
          if (Obstacle obstacle = checkCall(*inner, depth + 1))
            return obstacle;
    return std::nullopt;
  }

  Obstacle checkOriginal(const Nest &nest) {
    for (BasicBlock *block : nest.blocks)
      for (Instruction &instruction : *block) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (Obstacle obstacle =
                call ? checkCall(*call, 0) : findObstacle(instruction, options))
          return obstacle;
        auto *local =
            call && call->getIntrinsicID() == Intrinsic::lifetime_start
                ? dyn_cast<AllocaInst>(call->getArgOperand(0))
                : nullptr;
        if (local && !isPrivateTo(nest, *local))
          return Reason{Blocker::Aliasing,
                        "a local array is used on the way out of it; declare "
                        "the array before the loop"};
      }
    return std::nullopt;
  }

  Obstacle checkCopy(Function &copy) {
    for (Instruction &instruction : instructions(copy))
      if (Obstacle obstacle = findObstacle(instruction, options))
        return obstacle;
    if (localBytes(copy) > maxLocalBytes)
      return Reason{Blocker::Unsupported,
                    "its local arrays take more than " +
                        std::to_string(maxLocalBytes >> 10) +
                        " KiB; declare them before the loop"};
    const LoopInfo &copied = fam.getResult<LoopAnalysis>(copy);
    ReversePostOrderTraversal<const Function *> order(&copy);
    if (containsIrreducibleCFG<const BasicBlock *>(order, copied))
      return jumpIntoLoop();
    for (const Loop *loop : copied)
      if (Obstacle obstacle = checkLoops(*loop))
        return obstacle;
    return std::nullopt;
  }

  Obstacle delimit(ArrayRef<Loop *> run, Nest &nest) {
    for (Loop *loop : run) {
      if (Obstacle obstacle = checkLoops(*loop))
        return obstacle;
      BasicBlock *header = loop->getHeader();
      if (header->hasAddressTaken() ||
          any_of(predecessors(header), [](BasicBlock *block) {
            return !isa<BranchInst, SwitchInst>(block->getTerminator());
          }))
        return jumpIntoLoop();
      if (loop != run.front())
        nest.blocks.insert(loop->getLoopPredecessor());
      nest.blocks.insert_range(loop->blocks());
    }
    for (BasicBlock *block : nest.blocks)
      for (auto [number, next] : enumerate(successors(block)))
        if (!nest.blocks.contains(next))
          nest.exits.emplace_back(block, number);
    if (nest.exits.empty())
      return Reason{Blocker::ControlFlow,
                    "it never ends; give it a counter with a bound"};
    nest.location = run.front()->getStartLoc();
    if (Obstacle obstacle = checkOriginal(nest))
      return obstacle;
    for (Loop *loop : run)
      if (StringRef why = options.folding.whyFixed(*loop); !why.empty())
        return Reason{Blocker::Unsupported, why.str()};
    return std::nullopt;
  }

  void erase(Function &copy) {
    fam.clear(copy, copy.getName());
    copy.eraseFromParent();
  }

  /// Fills in the copies whose loops can be counted. Says why the general one's
  /// cannot.
  Obstacle makeCopies(Nest &nest) {
    Function *general = copyNest(nest, fam, options);
    if (Obstacle obstacle = checkCopy(*general)) {
      erase(*general);
      return obstacle;
    }
    SmallVector<NestCopy> all;
    if (options.rewrites.has(Rewrite::VersionConstants))
      all = versionConstants(nest, *general, fam, options);
    all.push_back({general});
    Obstacle obstacle;
    for (NestCopy &copy : all) {
      obstacle = countLoops(*copy.function, fam, options);
      fam.clear(*copy.function, copy.function->getName());
      if (obstacle)
        erase(*copy.function);
      else
        nest.copies.push_back(std::move(copy));
    }
    return obstacle;
  }

  Obstacle take(ArrayRef<Loop *> run) {
    Nest nest;
    if (Obstacle obstacle = delimit(run, nest))
      return obstacle;
    Obstacle uncounted = makeCopies(nest);
    if (nest.copies.empty())
      return uncounted;
    Trial trial = options.attempt(nest);
    if (!trial.tryInner) {
      taken.insert_range(run);
    } else if (run.size() > 1) {
      // Each of the neighbours gets an attempt of its own.
      for (const NestCopy &copy : std::exchange(nest.copies, {}))
        erase(*copy.function);
    }
    if (!nest.copies.empty())
      nests.push_back(std::move(nest));
    return trial.obstacle && uncounted ? uncounted : trial.obstacle;
  }

  Function &function;
  FunctionAnalysisManager &fam;
  const RecoverOptions &options;
  const LoopInfo &loops;
  SmallPtrSet<const Loop *, 16> taken;
  std::vector<Nest> nests;
};
} // namespace

std::vector<Nest> dspc::recoverNests(Function &function,
                                     FunctionAnalysisManager &fam,
                                     const RecoverOptions &options) {
  if (function.isDeclaration() || function.hasAvailableExternallyLinkage())
    return {};
  return NestFinder(function, fam, options).run();
}

PreservedAnalyses RecoverPass::run(Module &module, ModuleAnalysisManager &mam) {
  FunctionAnalysisManager &fam =
      mam.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  auto spell = [](const DILocation *) { return StringRef(); };
  auto attempt = [](Nest &) { return Trial(); };
  auto reject = [&](const Loop &loop, const Reason &why) {
    module.getContext().diagnose(
        OptimizationRemarkMissed("dspc", "NotRecovered", loop.getStartLoc(),
                                 loop.getHeader())
        << "loop left to clang: " << why.text);
  };
  Folding folding(module, fam);
  std::vector<std::vector<Nest>> found;
  for (Function *function : to_vector(make_pointer_range(module)))
    found.push_back(recoverNests(*function, fam,
                                 {rewrites, folding, spell, attempt, reject}));
  for (const std::vector<Nest> &nests : found) {
    for (const Nest &nest : nests)
      for (const NestCopy &copy : nest.copies)
        adoptFunction(*copy.function, nest);
    connectNests(nests);
  }
  eraseUnusedMarkers(module);
  return PreservedAnalyses::none();
}

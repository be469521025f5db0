//===- Recover.cpp - Choose the nests of a function -----------------------===//

#include "passes/recover/Steps.h"
#include "support/Borrowed.h"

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
/// The most that one remark names.
static constexpr unsigned maxObstacles = 4;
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

/// The loop that directly follows `loop`, if both are perfect nests of one
/// depth with an array in common.
static Loop *fusibleSuccessor(const Loop &loop, const LoopInfo &loops) {
  BasicBlock *next = loop.getExitBlock();
  if (next && next->getSinglePredecessor() &&
      none_of(*next, [](Instruction &i) { return i.mayHaveSideEffects(); }))
    next = next->getSingleSuccessor();
  Loop *other = next ? loops.getLoopFor(next) : nullptr;
  if (!other || other->getHeader() != next || !other->getLoopPredecessor() ||
      other->getParentLoop() != loop.getParentLoop() ||
      depthOf(*other) != depthOf(loop))
    return nullptr;
  auto arrays = arraysOfPerfectNest(loop);
  bool share = any_of(arraysOfPerfectNest(*other), [&](const Value *array) {
    return arrays.contains(array);
  });
  return share ? other : nullptr;
}

static bool isInside(const Loop *loop, function_ref<bool(const Loop &)> holds) {
  return loop && (holds(*loop) || isInside(loop->getParentLoop(), holds));
}

bool TakenLoops::hold(const LoopRun &run) const {
  return isInside(run.front(),
                  [&](const Loop &loop) { return loops.contains(&loop); });
}

std::vector<LoopRun> dspc::findRuns(Function &function,
                                    FunctionAnalysisManager &fam) {
  if (function.isDeclaration() || function.hasAvailableExternallyLinkage() ||
      isBorrowed(function) || function.hasFnAttribute(driverAttrName))
    return {};
  const LoopInfo &loops = fam.getResult<LoopAnalysis>(function);
  std::vector<LoopRun> runs;
  SmallPtrSet<const Loop *, 16> seen;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    if (isInside(loop, [](const Loop &around) {
          return getBooleanLoopAttribute(&around, standbyMarker);
        }))
      continue;
    seen.insert(loop);
    LoopRun run = {loop};
    while (Loop *next = run.size() < maxNeighbours
                            ? fusibleSuccessor(*run.back(), loops)
                            : nullptr) {
      if (seen.contains(next))
        break;
      run.push_back(next);
    }
    if (run.size() > 1)
      runs.push_back(std::move(run));
    runs.push_back({loop});
  }
  return runs;
}

static bool isComplexPart(const Instruction &at) {
  return !at.isVolatile() && !at.isAtomic() &&
         (isComplexType(at.getType()) ||
          any_of(at.operand_values(), [](const Value *operand) {
            return isComplexType(operand->getType());
          }));
}

void dspc::eraseCopy(Nest &nest, FunctionAnalysisManager &fam) {
  fam.clear(*nest.copy, nest.copy->getName());
  std::exchange(nest.copy, nullptr)->eraseFromParent();
}

namespace {
class Preparer {
public:
  Preparer(Function &function, FunctionAnalysisManager &fam,
           const RecoverOptions &options)
      : function(function), fam(fam), options(options) {}

  Obstacle run(const LoopRun &loops, Nest &nest) {
    if (isTurnedOff(function) || function.hasFnAttribute(Attribute::StrictFP) ||
        function.hasFnAttribute(Attribute::NoImplicitFloat) ||
        isInside(loops.front(), isOptedOut))
      return Reason{
          Blocker::Unsupported,
          "dspc is turned off for it, by a pragma, an attribute or a flag"};
    if (Obstacle obstacle = delimit(loops, nest))
      return obstacle;
    nest.copy = copyNest(nest, fam, options);
    Obstacle obstacle = checkCopy(*nest.copy);
    if (obstacle)
      eraseCopy(nest, fam);
    return obstacle;
  }

private:
  Obstacle checkOriginal(const Nest &nest) {
    auto isOutside = [&](Value *value) {
      auto *other = dyn_cast<Instruction>(value);
      return other && !nest.blocks.contains(other->getParent());
    };
    auto check = [&](Instruction &instruction) -> Obstacle {
      auto *call = dyn_cast<CallBase>(&instruction);
      if (!call && isComplexPart(instruction) &&
          options.rewrites.has(Rewrite::ExpandMathCalls))
        return std::nullopt;
      if (Obstacle obstacle =
              call ? findObstacleBehind(*call, function, fam, options)
                   : findObstacle(instruction, options))
        return obstacle;
      // The copy has such an array to itself.
      if (servesFixedArrays(instruction) &&
          (any_of(instruction.users(), isOutside) ||
           any_of(instruction.operand_values(), isOutside)))
        return Reason{Blocker::Unsupported,
                      "a variable-length array lasts beyond it; declare the "
                      "array before the loop"};
      auto *local = call && call->getIntrinsicID() == Intrinsic::lifetime_start
                        ? dyn_cast<AllocaInst>(call->getArgOperand(0))
                        : nullptr;
      if (local && !isPrivateTo(nest, *local))
        return Reason{Blocker::Aliasing,
                      "a local array is used on the way out of it; declare "
                      "the array before the loop"};
      return std::nullopt;
    };
    Obstacle all;
    unsigned count = 0;
    for (BasicBlock *block : nest.blocks)
      for (Instruction &instruction : *block) {
        Obstacle next = check(instruction);
        if (!next || (all && StringRef(all->text).contains(next->text)))
          continue;
        all = all ? Reason{all->blocker, all->text + ". Also, " + next->text}
                  : next;
        if (++count == maxObstacles)
          return all;
      }
    return all;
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

  Function &function;
  FunctionAnalysisManager &fam;
  const RecoverOptions &options;
};
} // namespace

Obstacle dspc::prepareNest(const LoopRun &run, Nest &nest,
                           FunctionAnalysisManager &fam,
                           const RecoverOptions &options) {
  return Preparer(*run.front()->getHeader()->getParent(), fam, options)
      .run(run, nest);
}

Obstacle dspc::recoverNest(Nest &nest, FunctionAnalysisManager &fam,
                           const RecoverOptions &options) {
  std::vector<Variable> variables;
  if (options.rewrites.has(Rewrite::VersionConstants))
    variables = proposeConstants(nest, fam, options);
  if (Obstacle obstacle = countLoops(nest, fam, options)) {
    eraseCopy(nest, fam);
    return obstacle;
  }
  markCandidates(nest, variables);
  fam.clear(*nest.copy, nest.copy->getName());
  return std::nullopt;
}

PreservedAnalyses RecoverPass::run(Module &module, ModuleAnalysisManager &mam) {
  FunctionAnalysisManager &fam =
      mam.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  auto spell = [](const DILocation *) { return StringRef(); };
  Folding folding(module, fam);
  RecoverOptions options = {rewrites, folding, spell};
  std::vector<Nest> nests;
  TakenLoops taken;
  for (Function *function : to_vector(make_pointer_range(module)))
    for (const LoopRun &run : findRuns(*function, fam)) {
      if (taken.hold(run))
        continue;
      Nest nest;
      Obstacle why = prepareNest(run, nest, fam, options);
      why = why ? why : recoverNest(nest, fam, options);
      if (!why) {
        taken.add(run);
        nests.push_back(std::move(nest));
      } else if (run.size() == 1) {
        module.getContext().diagnose(
            OptimizationRemarkMissed("dspc", "NotRecovered",
                                     run.front()->getStartLoc(),
                                     run.front()->getHeader())
            << leftToClang << why->text);
      }
    }
  for (const Nest &nest : nests)
    adoptFunction(*nest.copy, nest);
  connectNests(nests);
  eraseUnusedMarkers(module);
  return PreservedAnalyses::none();
}

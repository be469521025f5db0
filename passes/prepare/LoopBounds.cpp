//===- LoopBounds.cpp - How often the body of a loop runs -----------------===//
//
// Scalar evolution counts the trips to each exit as a formula in the counters
// of the loops around. Its own range for such a formula treats each counter as
// independent, which is loose for a triangle or a band. So the formula is
// evaluated at every iteration of the loops that it mentions.
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/LoopBounds.h"

#include "support/Markers.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;
using namespace dspc;

/// The most outer iterations that are visited for one loop.
static constexpr unsigned maxVisits = 8192;
/// Stands for any count from here up, which is one that only its type limits.
static constexpr uint64_t unbounded = (uint64_t(1) << 31) - 2;

namespace {
using Bounds = LoopBounds;

class Bounder {
public:
  /// Counts the iterations that get past the end of `test`; with none, all.
  Bounder(const Loop &loop, const BasicBlock *test, ScalarEvolution &evolution,
          const DominatorTree &dominators)
      : loop(loop), test(test), evolution(evolution), dominators(dominators) {
    for (const Loop *outer = &loop; outer; outer = outer->getParentLoop())
      nest.insert(nest.begin(), outer);
  }

  std::optional<Bounds> run();

private:
  bool visit(ArrayRef<const Loop *> loops, std::optional<bool> isSure);
  Bounds countVisits(const Loop &counted, const BasicBlock *block);
  Bounds evaluate(const SCEV *count);
  bool isSkipped();
  bool dependOn(ArrayRef<const Loop *> loops, const Loop &outer);

  const Loop &loop;
  const BasicBlock *test;
  ScalarEvolution &evolution;
  const DominatorTree &dominators;
  /// From the outermost loop to `loop`.
  SmallVector<const Loop *> nest;
  /// Where the outer loops stand.
  LoopToScevMapT iterations;
  std::optional<Bounds> overall;
  unsigned visits = 0;
};
} // namespace

static SmallVector<BasicBlock *> exitingBlocks(const Loop &loop) {
  SmallVector<BasicBlock *> blocks;
  loop.getExitingBlocks(blocks);
  return blocks;
}

/// The block that ends the condition of a `for` or `while`; the body follows.
static const BasicBlock *findTest(const Loop &loop) {
  // Clang gives that branch the loop's own location. In a macro all have it.
  Loop::LocRange range = loop.getLocRange();
  auto isAtStart = [&](const DebugLoc &at) {
    return at && at.getLine() == range.getStart().getLine() &&
           at.getCol() == range.getStart().getCol();
  };
  if (range && !isAtStart(range.getEnd())) {
    for (const BasicBlock *block : exitingBlocks(loop))
      if (isAtStart(block->getTerminator()->getDebugLoc()))
        return block;
    return nullptr;
  }
  const BasicBlock *header = loop.getHeader();
  bool onlyTests = none_of(*header, [](const Instruction &instruction) {
    return instruction.mayHaveSideEffects();
  });
  return onlyTests && loop.isLoopExiting(header) && !loop.isLoopLatch(header)
             ? header
             : nullptr;
}

Bounds Bounder::evaluate(const SCEV *count) {
  if (isa<SCEVCouldNotCompute>(count))
    return {0, unbounded};
  ConstantRange range = evolution.getUnsignedRange(
      SCEVLoopAddRecRewriter::rewrite(count, iterations, evolution));
  return {range.getUnsignedMin().getLimitedValue(unbounded),
          range.getUnsignedMax().getLimitedValue(unbounded)};
}

/// The trips before `p < end` fails at `exit`, where `end` is a constant way
/// ahead in the same array. Scalar evolution fears that it may have wrapped.
static std::optional<uint64_t> countWalk(const Loop &loop,
                                         const BasicBlock &exit,
                                         ScalarEvolution &evolution) {
  using namespace PatternMatch;
  Value *pointer = nullptr, *end = nullptr;
  BasicBlock *stay = nullptr, *leave = nullptr;
  if (&exit != loop.getHeader() ||
      !match(exit.getTerminator(),
             m_Br(m_SpecificICmp(CmpInst::ICMP_ULT, m_Value(pointer),
                                 m_Value(end)),
                  stay, leave)) ||
      !loop.contains(stay))
    return std::nullopt;
  const auto *limit = dyn_cast<GEPOperator>(end);
  const auto *walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(pointer));
  if (!limit || !limit->isInBounds() || !walk || walk->getLoop() != &loop ||
      !walk->hasNoUnsignedWrap() ||
      walk->getStart() != evolution.getSCEV(limit->getOperand(0)))
    return std::nullopt;
  std::optional<APInt> length = evolution.computeConstantDifference(
      evolution.getSCEV(end), walk->getStart());
  const auto *step = dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution));
  if (!length || length->isNegative() || !step ||
      !step->getAPInt().isStrictlyPositive())
    return std::nullopt;
  return std::min(unbounded, divideCeil(length->getZExtValue(),
                                        step->getAPInt().getZExtValue()));
}

/// How many iterations of `counted` get past the end of `block`; with no block,
/// how many start.
Bounds Bounder::countVisits(const Loop &counted, const BasicBlock *block) {
  Bounds result = {unbounded, unbounded};
  for (const BasicBlock *exit : exitingBlocks(counted)) {
    Bounds trips = evaluate(evolution.getExitCount(&counted, exit));
    for (auto kind :
         {ScalarEvolution::SymbolicMaximum, ScalarEvolution::ConstantMaximum})
      trips.max =
          std::min(trips.max,
                   evaluate(evolution.getExitCount(&counted, exit, kind)).max);
    if (std::optional<uint64_t> steps = countWalk(counted, *exit, evolution))
      trips = {*steps, *steps};
    uint64_t last = block && dominators.dominates(exit, block) ? 0 : 1;
    result.min = std::min(result.min, std::min(trips.min, trips.max) + last);
    result.max = std::min(result.max, trips.max + last);
  }
  return {result.min, result.max};
}

/// Whether the count of one of `loops` changes as `outer` goes round.
bool Bounder::dependOn(ArrayRef<const Loop *> loops, const Loop &outer) {
  return any_of(loops, [&](const Loop *inner) {
    const SCEV *count = evolution.getSymbolicMaxBackedgeTakenCount(inner);
    return !isa<SCEVCouldNotCompute>(count) &&
           SCEVExprContains(count, [&](const SCEV *part) {
             const auto *counter = dyn_cast<SCEVAddRecExpr>(part);
             return counter && counter->getLoop() == &outer;
           });
  });
}

/// Whether a test on the outer counters keeps `loop` from being entered where
/// they stand. Its count may then be any number.
bool Bounder::isSkipped() {
  auto valueOf = [&](Value *value) {
    return dyn_cast<SCEVConstant>(SCEVLoopAddRecRewriter::rewrite(
        evolution.getSCEV(value), iterations, evolution));
  };
  for (DomTreeNode *node = dominators.getNode(loop.getHeader())->getIDom();
       nest.front()->contains(node->getBlock()); node = node->getIDom()) {
    auto *branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
    auto *test = branch && branch->isConditional()
                     ? dyn_cast<ICmpInst>(branch->getCondition())
                     : nullptr;
    const SCEVConstant *left = test ? valueOf(test->getOperand(0)) : nullptr,
                       *right = left ? valueOf(test->getOperand(1)) : nullptr;
    if (!right)
      continue;
    bool holds = ICmpInst::compare(left->getAPInt(), right->getAPInt(),
                                   test->getPredicate());
    BasicBlockEdge untaken(node->getBlock(),
                           branch->getSuccessor(holds ? 1 : 0));
    if (untaken.isSingleEdge() &&
        dominators.dominates(untaken, loop.getHeader()))
      return true;
  }
  return false;
}

/// Adds to `overall` each entry of the last of `loops`, or gives up. `isSure`
/// says whether the iterations chosen so far enter the first of them.
bool Bounder::visit(ArrayRef<const Loop *> loops, std::optional<bool> isSure) {
  if (loops.size() == 1) {
    if (isSkipped())
      return true;
    Bounds here = countVisits(loop, test);
    Bounds before = overall.value_or(Bounds{here.min, here.max, 0});
    overall = {std::min(here.min, before.min), std::max(here.max, before.max),
               std::max(isSure.value_or(true) ? here.min : 0, before.reached)};
    overall->reached = std::max(overall->reached, overall->min);
    return true;
  }
  const Loop &outer = *loops.consume_front();
  const BasicBlock *inner = loops.front()->getHeader(),
                   *latch = outer.getLoopLatch();
  Bounds entries = countVisits(outer, inner);
  uint64_t trips = entries.max;
  auto enters = [&](uint64_t trip) {
    return isSure.value_or(true) && trip < entries.min && latch &&
           dominators.dominates(inner, latch);
  };
  if (!dependOn(loops, outer))
    return trips == 0 ||
           visit(loops, isSure ? std::optional(enters(0)) : std::nullopt);
  if (trips > maxVisits - visits)
    return false;
  visits += trips;
  Type *wide = Type::getInt64Ty(evolution.getContext());
  for (uint64_t trip = 0; trip < trips; ++trip) {
    iterations[&outer] = evolution.getConstant(wide, trip);
    if (!visit(loops, enters(trip)))
      return false;
  }
  return true;
}

std::optional<Bounds> Bounder::run() {
  Bounds loose = countVisits(loop, test);
  bool varies = any_of(drop_end(nest), [&](const Loop *outer) {
    return dependOn(&loop, *outer);
  });
  Bounds best =
      varies && visit(nest, std::nullopt) ? overall.value_or(loose) : loose;
  return best.max < unbounded ? std::optional(best) : std::nullopt;
}

static void record(Loop &loop, Bounds bounds) {
  LLVMContext &context = loop.getHeader()->getContext();
  auto number = [&](uint64_t value) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt64Ty(context), value));
  };
  MDNode *property =
      MDNode::get(context, {MDString::get(context, boundsMarker),
                            number(bounds.min), number(bounds.max)});
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(),
                                                {boundsMarker}, {property}));
}

std::optional<LoopBounds> dspc::boundVisits(const Loop &loop,
                                            const BasicBlock &block,
                                            FunctionAnalysisManager &fam) {
  Function &function = *loop.getHeader()->getParent();
  auto &dominators = fam.getResult<DominatorTreeAnalysis>(function);
  const BasicBlock *before =
      &block == loop.getHeader()
          ? nullptr
          : dominators.getNode(&block)->getIDom()->getBlock();
  return Bounder(loop, before, fam.getResult<ScalarEvolutionAnalysis>(function),
                 dominators)
      .run();
}

void dspc::joinBackEdges(Function &function, FunctionAnalysisManager &fam) {
  auto &loops = fam.getResult<LoopAnalysis>(function);
  auto &dominators = fam.getResult<DominatorTreeAnalysis>(function);
  auto &evolution = fam.getResult<ScalarEvolutionAnalysis>(function);
  for (Loop *loop : loops.getLoopsInPreorder())
    if (!loop->getLoopLatch())
      simplifyLoop(loop, &dominators, &loops, &evolution,
                   &fam.getResult<AssumptionAnalysis>(function), nullptr,
                   /*PreserveLCSSA=*/false);
}

void dspc::boundLoops(Function &function, FunctionAnalysisManager &fam) {
  joinBackEdges(function, fam);
  for (Loop *loop : fam.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (std::optional<Bounds> bounds =
            Bounder(*loop, findTest(*loop),
                    fam.getResult<ScalarEvolutionAnalysis>(function),
                    fam.getResult<DominatorTreeAnalysis>(function))
                .run())
      record(*loop, *bounds);
}

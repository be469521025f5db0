//===- Unrolling.cpp - The loops whose iterations clang may write out -----===//

#include "passes/prepare/Unrolling.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <cmath>

using namespace llvm;
using namespace dspc;

/// The most operations of a loop that LLVM unrolls in full, at -O3.
static constexpr double maxUnrolled = 300;
/// It accepts this much more where a few iterations then fold.
static constexpr double foldingBoost = 4, maxBoostedTrips = 10;
/// The step and the test of a loop that stays.
static constexpr double loopOverhead = 2;

/// The operations of `block` that are unlikely to go when it is unrolled.
static double workIn(const BasicBlock &block) {
  return static_cast<double>(count_if(block, [](const Instruction &at) {
    return isa<LoadInst, StoreInst>(at) || (isa<CallInst, BinaryOperator>(at) &&
                                            at.getType()->isFloatingPointTy());
  }));
}

namespace {
class Forecast {
public:
  Forecast(Function &function, FunctionAnalysisManager &fam,
           const KnownValues &known)
      : loops(fam.getResult<LoopAnalysis>(function)),
        evolution(fam.getResult<ScalarEvolutionAnalysis>(function)),
        known(known), lanes(std::max<uint64_t>(
                          fam.getResult<TargetIRAnalysis>(function)
                                  .getRegisterBitWidth(
                                      TargetTransformInfo::RGK_FixedWidthVector)
                                  .getFixedValue() /
                              32,
                          1)) {}

  bool mayBeWrittenOut(const Loop &loop) {
    double trips = fewestTrips(loop), flat = flatSize(loop);
    if (std::isfinite(trips) && hasUnrollTransformation(&loop) & TM_Enable)
      return true;
    if (flat <= maxUnrolled * foldingBoost && isPeelable(loop))
      return true;
    double steps = std::ceil(trips / static_cast<double>(lanes));
    return trips * rolledSize(loop) <= maxUnrolled ||
           steps * flat <=
               maxUnrolled * (steps <= maxBoostedTrips ? foldingBoost : 1);
  }

private:
  bool isKnown(const Value *value) const { return isWhole(known.of(value)); }

  static double rolledSize(const Loop &loop) {
    double size = 1 + loopOverhead * static_cast<double>(
                                         loop.getLoopsInPreorder().size() - 1);
    for (const BasicBlock *block : loop.blocks())
      size += workIn(*block);
    return size;
  }

  /// That of one iteration, once no loop is left inside it.
  double flatSize(const Loop &loop) {
    double size = 1;
    for (const BasicBlock *block : loop.blocks())
      size += loops.getLoopFor(block) == &loop ? workIn(*block) : 0;
    for (const Loop *inner : loop)
      size += fewestTrips(*inner) * flatSize(*inner);
    return size;
  }

  bool isCounter(Value *value, const Loop &loop) {
    const auto *walk = evolution.isSCEVable(value->getType())
                           ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(value))
                           : nullptr;
    return walk && walk->getLoop() == &loop;
  }

  /// LLVM peels the first iterations if that settles a test in the others.
  bool isPeelable(const Loop &loop) {
    auto isExit = [&](const User *user) {
      const BasicBlock *block = cast<Instruction>(user)->getParent();
      return isa<BranchInst>(user) && loop.isLoopExiting(block) &&
             (block == loop.getHeader() || loop.isLoopLatch(block));
    };
    return any_of(loop.blocks(), [&](BasicBlock *block) {
      return any_of(*block, [&](Instruction &at) {
        return isa<ICmpInst, MinMaxIntrinsic>(at) &&
               !all_of(at.users(), isExit) &&
               (isCounter(at.getOperand(0), loop) ||
                isCounter(at.getOperand(1), loop));
      });
    });
  }

  /// What `count` comes to with the least constants that its variables are seen
  /// to take; infinite if one of them is never a constant.
  double leastValue(const SCEV *count) {
    ValueToSCEVMapTy guesses;
    bool isOpen = SCEVExprContains(count, [&](const SCEV *part) {
      if (const auto *walk = dyn_cast<SCEVAddRecExpr>(part))
        return none_of(walk->getLoop()->getHeader()->phis(),
                       [&](const PHINode &phi) { return isKnown(&phi); });
      const auto *variable = dyn_cast<SCEVUnknown>(part);
      if (!variable)
        return false;
      // Two parameters may turn out to be the ends of one small array.
      if (part->getType()->isPointerTy())
        return !isa<Argument>(variable->getValue());
      if (!isKnown(variable->getValue()))
        return true;
      SmallVector<int64_t> values = known.candidatesOf(variable->getValue());
      erase_if(values, [&](int64_t value) {
        return value <= 0 ||
               !isIntN(part->getType()->getIntegerBitWidth(), value);
      });
      if (known.of(variable->getValue()) == Knowledge::Zero)
        values = {0};
      if (!values.empty())
        guesses[variable->getValue()] =
            evolution.getConstant(part->getType(), *min_element(values));
      return false;
    });
    if (isOpen)
      return INFINITY;
    const auto *number = dyn_cast<SCEVConstant>(
        SCEVParameterRewriter::rewrite(count, evolution, guesses));
    // A loop that is known only where it is empty shows nothing.
    if (number && number->isZero() && any_of(guesses, [](const auto &guess) {
          return guess.second->isZero();
        }))
      return INFINITY;
    return number ? std::max(number->getAPInt().roundToDouble(false), 1.0) : 1;
  }

  double fewestTrips(const Loop &loop) {
    double fewest = INFINITY;
    if (unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
        most != 0 && most <= maxBoostedTrips)
      fewest = 1;
    SmallVector<BasicBlock *> exiting;
    loop.getExitingBlocks(exiting);
    for (BasicBlock *block : exiting) {
      const SCEV *count = evolution.getExitCount(&loop, block);
      fewest = std::min(fewest, isa<SCEVCouldNotCompute>(count)
                                    ? guessTrips(loop, *block)
                                    : leastValue(count));
    }
    return fewest;
  }

  /// For an exit that can be counted only later, as when its bound is in
  /// memory or its step is a variable.
  double guessTrips(const Loop &loop, BasicBlock &exiting) {
    auto *test = dyn_cast<CmpInst>(exiting.getTerminator()->getOperand(0));
    if (!test)
      return INFINITY;
    for (unsigned side : {0, 1}) {
      Value *moving = test->getOperand(side),
            *bound = test->getOperand(1 - side);
      if (auto *step = dyn_cast<Instruction>(moving);
          isa_and_present<BinaryOperator, CastInst>(step))
        moving = step->getOperand(0);
      auto *phi = dyn_cast<PHINode>(moving);
      if (!phi || phi->getParent() != loop.getHeader() || !isKnown(bound) ||
          none_of(phi->incoming_values(),
                  [&](Value *from) { return isKnown(from); }))
        continue;
      const auto *walk = isCounter(phi, loop)
                             ? cast<SCEVAddRecExpr>(evolution.getSCEV(phi))
                             : nullptr;
      return walk && walk->getOperand(1)->isOne() && walk->getStart()->isZero()
                 ? leastValue(evolution.getSCEV(bound))
                 : 1;
    }
    return INFINITY;
  }

  const LoopInfo &loops;
  ScalarEvolution &evolution;
  const KnownValues &known;
  uint64_t lanes;
};
} // namespace

bool dspc::mayBeWrittenOut(const Loop &loop, FunctionAnalysisManager &fam,
                           const KnownValues &known) {
  return Forecast(*loop.getHeader()->getParent(), fam, known)
      .mayBeWrittenOut(loop);
}

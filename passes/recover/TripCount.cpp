//===- TripCount.cpp - How often a loop repeats, or why that is unknown ---===//

#include "passes/recover/Steps.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace dspc;

/// The blocks whose exit test runs in every iteration, in order.
static SmallVector<BasicBlock *> regularExits(const Loop &loop,
                                              FunctionAnalysisManager &fam) {
  Function &function = *loop.getHeader()->getParent();
  const LoopInfo &loops = fam.getResult<LoopAnalysis>(function);
  SmallVector<BasicBlock *> blocks;
  for (DomTreeNode *node =
           fam.getResult<DominatorTreeAnalysis>(function).getNode(
               loop.getLoopLatch());
       loop.contains(node->getBlock()); node = node->getIDom())
    if (loops.getLoopFor(node->getBlock()) == &loop &&
        loop.isLoopExiting(node->getBlock()))
      blocks.insert(blocks.begin(), node->getBlock());
  return blocks;
}

/// Sums and differences of a few numbers this wide are exact in 64 bits.
static constexpr unsigned exactBits = 60;

static bool isSignedWalk(const SCEV *moving) {
  const auto *walk = dyn_cast<SCEVAddRecExpr>(moving);
  return walk ? walk->hasNoSignedWrap() : isa<SCEVCastExpr>(moving);
}

/// Whether the source subtracts `step`. That is a guess, which a guard tests.
static bool looksNegative(const SCEV *step) {
  if (const auto *constant = dyn_cast<SCEVConstant>(step))
    return constant->getAPInt().isNegative();
  return isa<SCEVMulExpr, SCEVCastExpr>(step) &&
         looksNegative(step->operands().front());
}

namespace {
class CountFinder {
public:
  CountFinder(Loop &loop, ScalarEvolution &evolution)
      : loop(loop), evolution(evolution),
        before(loop.getLoopPreheader()->getTerminator()),
        expander(evolution, "count", /*PreserveLCSSA=*/false), builder(before) {
    expander.disableCanonicalMode();
    builder.SetCurrentDebugLocation(loop.getStartLoc());
  }

  Value *count(BasicBlock *exiting, bool mayAssume) {
    if (hasChecks && !meetsBound(exiting))
      return nullptr;
    SmallVector<const SCEVPredicate *> needs;
    const SCEV *formula =
        mayAssume ? evolution.getPredicatedExitCount(&loop, exiting, &needs)
                  : evolution.getExitCount(&loop, exiting);
    if (!canExpand(formula) || !all_of(needs, [&](const SCEVPredicate *need) {
          return canState(*need);
        }))
      return nullptr;
    Value *backEdges = widen(formula);
    for (const SCEVPredicate *need : needs)
      state(*need, backEdges);
    return backEdges;
  }

  /// For a test of a walk against a fixed bound that ScalarEvolution gives up
  /// on, as on most with a run-time step, or would count in addresses.
  Value *countByDistance(BasicBlock *exiting) {
    auto *branch = cast<BranchInst>(exiting->getTerminator());
    auto *test = dyn_cast<ICmpInst>(branch->getCondition());
    if (!test)
      return nullptr;
    CmpInst::Predicate stays = loop.contains(branch->getSuccessor(0))
                                   ? test->getPredicate()
                                   : test->getInversePredicate();
    const SCEV *moving = evolution.getSCEV(test->getOperand(0)),
               *bound = evolution.getSCEV(test->getOperand(1));
    if (evolution.isLoopInvariant(moving, &loop)) {
      std::swap(moving, bound);
      stays = CmpInst::getSwappedPredicate(stays);
    }
    // A narrow counter is compared as an int.
    bool isSigned = test->isEquality() ? isSignedWalk(moving)
                                       : CmpInst::isSigned(stays),
         isWalkSigned = isSigned;
    if (isa<SCEVZeroExtendExpr>(moving) ||
        (isSigned && isa<SCEVSignExtendExpr>(moving))) {
      isWalkSigned = isa<SCEVSignExtendExpr>(moving);
      moving = cast<SCEVCastExpr>(moving)->getOperand();
    }
    const auto *walk = dyn_cast<SCEVAddRecExpr>(moving);
    Type *type = moving->getType(), *wide = builder.getInt64Ty();
    if (!walk || walk->getLoop() != &loop || !walk->isAffine() ||
        !canExpand(bound) || !canExpand(walk->getStart()) ||
        !canExpand(walk->getOperand(1)) || stays == CmpInst::ICMP_EQ)
      return nullptr;
    // With no other way out, a pointer has to meet its bound exactly.
    bool mustMeet = type->isPointerTy() && loop.getExitingBlock() &&
                    isMustProgress(&loop) && !hasChecks;
    if (test->isEquality() && type->isPointerTy() && !mustMeet)
      return nullptr;
    bool rises = test->isEquality()
                     ? !looksNegative(walk->getOperand(1))
                     : ICmpInst::isLT(stays) || ICmpInst::isLE(stays);
    auto number = [&](const SCEV *formula, bool isSigned) {
      if (type->isPointerTy())
        return evolution.getNoopOrSignExtend(offsetFrom(walk, formula), wide);
      return isSigned ? evolution.getNoopOrSignExtend(formula, wide)
                      : evolution.getNoopOrZeroExtend(formula, wide);
    };
    const SCEV *start = number(walk->getStart(), isWalkSigned),
               *end = number(bound, isSigned);
    const SCEV *step = evolution.getNoopOrSignExtend(walk->getOperand(1), wide);
    Value *distance = expand(rises ? evolution.getMinusSCEV(end, start)
                                   : evolution.getMinusSCEV(start, end));
    Value *stride = expand(rises ? step : evolution.getNegativeSCEV(step));
    if (auto *fixed = dyn_cast<ConstantInt>(stride);
        fixed && fixed->getSExtValue() <= 0)
      return nullptr;

    expect(builder, builder.CreateICmpSGT(stride, builder.getInt64(0)));
    bool isWide =
        type->isIntegerTy() && bound->getType()->getIntegerBitWidth() > 32;
    if (isWide)
      for (Value *value : {expand(start), expand(end), stride})
        expectInRange(value, exactBits, isSigned);
    Value *slack = CmpInst::isNonStrictPredicate(stays)
                       ? stride
                       : builder.CreateSub(stride, builder.getInt64(1));
    Value *span = builder.CreateBinaryIntrinsic(
        Intrinsic::smax, builder.CreateAdd(distance, slack),
        builder.getInt64(0));
    // LLVM takes a divisor not to be 0, and would drop the expectation above.
    Value *backEdges = builder.CreateUDiv(
        span, builder.CreateBinaryIntrinsic(Intrinsic::smax, stride,
                                            builder.getInt64(1)));
    // A pointer stays in or next to its object, far from the ends of memory.
    if (type->isPointerTy())
      return backEdges;
    // An unsigned counter that misses 0 wraps around.
    bool isExact =
        test->isEquality() || (stays == CmpInst::ICMP_UGT && end->isZero());
    if (isExact)
      expect(builder, builder.CreateICmpEQ(builder.CreateMul(backEdges, stride),
                                           distance));
    Value *last = isExact ? expand(end)
                  : rises ? builder.CreateAdd(expand(end), slack)
                          : builder.CreateSub(expand(end), slack);
    if (type->getIntegerBitWidth() < 64 || (!rises && !isSigned))
      expectInRange(last, std::min(type->getIntegerBitWidth(), exactBits),
                    isWalkSigned, !rises, rises);
    return backEdges;
  }

private:
  /// Whether the test in `exiting` is sure to end the loop.
  bool meetsBound(BasicBlock *exiting) const {
    auto *branch = cast<BranchInst>(exiting->getTerminator());
    auto *test = dyn_cast<ICmpInst>(branch->getCondition());
    if (!test || CmpInst::isTrueWhenEqual(loop.contains(branch->getSuccessor(0))
                                              ? test->getPredicate()
                                              : test->getInversePredicate()))
      return false;
    return any_of(test->operand_values(), [&](Value *side) {
      const auto *walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(side));
      return walk && walk->getLoop() == &loop && walk->isAffine() &&
             (walk->getOperand(1)->isOne() ||
              walk->getOperand(1)->isAllOnesValue());
    });
  }

  /// A `do` loop that counts a short `n` down repeats `n - 1` times, or for 0
  /// all the way round. Only the first keeps the count a formula in `n`.
  Value *widen(const SCEV *formula) {
    Type *wide = builder.getInt64Ty();
    const auto *sum = dyn_cast<SCEVAddExpr>(formula);
    if (!sum || formula->getType()->getIntegerBitWidth() >= 32 ||
        sum->getNumOperands() != 2 || !sum->getOperand(0)->isAllOnesValue())
      return builder.CreateZExt(expand(formula), wide);
    Value *trips = builder.CreateZExt(expand(sum->getOperand(1)), wide);
    expect(builder, builder.CreateICmpSGT(trips, builder.getInt64(0)));
    return builder.CreateNSWSub(trips, builder.getInt64(1));
  }

  /// `pointer` in bytes from the base of `walk`. Two bases become one symbol,
  /// their distance, since an address is far larger than a guard lets a size
  /// be.
  const SCEV *offsetFrom(const SCEV *walk, const SCEV *pointer) {
    const SCEV *offset = evolution.removePointerBase(pointer),
               *base = evolution.getPointerBase(pointer),
               *origin = evolution.getPointerBase(walk);
    if (base == origin)
      return offset;
    auto address = [&](const SCEV *at) {
      return builder.CreatePtrToInt(expand(at), offset->getType());
    };
    Value *distance =
        builder.CreateFreeze(builder.CreateSub(address(base), address(origin)));
    return evolution.getAddExpr(offset, evolution.getUnknown(distance));
  }

  void expectInRange(Value *value, unsigned width, bool isSigned,
                     bool checkLow = true, bool checkHigh = true) {
    if (checkLow)
      expect(builder,
             builder.CreateICmpSGE(
                 value, builder.getInt64(isSigned ? minIntN(width) : 0)));
    if (checkHigh)
      expect(builder, builder.CreateICmpSLE(
                          value, builder.getInt64(isSigned ? maxIntN(width)
                                                           : maxUIntN(width))));
  }

  bool canExpand(const SCEV *formula) const {
    return !isa<SCEVCouldNotCompute>(formula) &&
           evolution.getTypeSizeInBits(formula->getType()) <= 64 &&
           evolution.isLoopInvariant(formula, &loop) &&
           expander.isSafeToExpandAt(formula, before);
  }

  Value *expand(const SCEV *formula) {
    return expander.expandCodeFor(formula, formula->getType(), before);
  }

  bool canState(const SCEVPredicate &need) const {
    if (const auto *compare = dyn_cast<SCEVComparePredicate>(&need))
      return canExpand(compare->getLHS()) && canExpand(compare->getRHS());
    const auto *wrap = dyn_cast<SCEVWrapPredicate>(&need);
    const SCEVAddRecExpr *walk = wrap ? wrap->getExpr() : nullptr;
    if (!walk || walk->getLoop() != &loop || !walk->isAffine() ||
        !walk->getType()->isIntegerTy() || !canExpand(walk->getStart()) ||
        !canExpand(walk->getOperand(1)))
      return false;
    const auto *step = dyn_cast<SCEVConstant>(walk->getOperand(1));
    return walk->getType()->getIntegerBitWidth() <= 32 ||
           (step && step->getAPInt().isSignedIntN(16));
  }

  /// LLVM's own checks use overflow intrinsics, which are not affine.
  void state(const SCEVPredicate &need, Value *backEdges) {
    if (const auto *compare = dyn_cast<SCEVComparePredicate>(&need)) {
      expect(builder, builder.CreateICmp(compare->getPredicate(),
                                         expand(compare->getLHS()),
                                         expand(compare->getRHS())));
      return;
    }
    const auto &wrap = cast<SCEVWrapPredicate>(need);
    unsigned width = wrap.getExpr()->getType()->getIntegerBitWidth();
    Value *step = builder.CreateSExt(expand(wrap.getExpr()->getOperand(1)),
                                     builder.getInt64Ty());
    for (bool isSigned : {false, true}) {
      if ((wrap.getFlags() & (isSigned ? SCEVWrapPredicate::IncrementNSSW
                                       : SCEVWrapPredicate::IncrementNUSW)) ==
          0)
        continue;
      Value *start = builder.CreateIntCast(expand(wrap.getExpr()->getStart()),
                                           builder.getInt64Ty(), isSigned);
      Value *last =
          builder.CreateAdd(start, builder.CreateMul(backEdges, step));
      if (width > 32) {
        if (cast<ConstantInt>(step)->isNegative())
          std::swap(start, last);
        expect(builder, builder.CreateICmp(isSigned ? CmpInst::ICMP_SLE
                                                    : CmpInst::ICMP_ULE,
                                           start, last));
        continue;
      }
      expectInRange(last, width, isSigned);
    }
  }

  Loop &loop;
  ScalarEvolution &evolution;
  /// A check may have been the only way out, so the loop need not end.
  bool hasChecks = any_of(loop.blocks(), [](const BasicBlock *block) {
    return any_of(*block, isCheck);
  });
  Instruction *before;
  SCEVExpander expander;
  IRBuilder<> builder;
};
} // namespace

std::optional<Count> dspc::findCount(Loop &loop, FunctionAnalysisManager &fam) {
  CountFinder finder(loop, fam.getResult<ScalarEvolutionAnalysis>(
                               *loop.getHeader()->getParent()));
  for (BasicBlock *exiting : regularExits(loop, fam))
    if (auto *test =
            dyn_cast<ICmpInst>(exiting->getTerminator()->getOperand(0));
        test && test->getOperand(0)->getType()->isPointerTy())
      if (Value *backEdges = finder.countByDistance(exiting))
        return Count{exiting, backEdges};
  for (bool mayAssume : {false, true})
    for (BasicBlock *exiting : regularExits(loop, fam))
      if (Value *backEdges = finder.count(exiting, mayAssume))
        return Count{exiting, backEdges};
  for (BasicBlock *exiting : regularExits(loop, fam))
    if (Value *backEdges = finder.countByDistance(exiting))
      return Count{exiting, backEdges};
  return std::nullopt;
}

/// The nearest load or call inside `loop` that `root` is computed from.
static Instruction *findSource(Instruction &root, const Loop &loop) {
  SmallSetVector<Instruction *, 16> seen;
  seen.insert(&root);
  for (size_t i = 0; i < seen.size(); ++i) {
    if (isa<LoadInst>(seen[i]) ||
        (isa<CallInst>(seen[i]) && !cast<CallInst>(seen[i])->getIntrinsicID()))
      return seen[i];
    for (Value *operand : seen[i]->operands())
      if (auto *source = dyn_cast<Instruction>(operand);
          source && loop.contains(source))
        seen.insert(source);
  }
  return nullptr;
}

Reason dspc::explainUncounted(const Loop &loop, FunctionAnalysisManager &fam,
                              Speller spell) {
  DebugLoc start = loop.getStartLoc();
  StringRef counter = spell(start);
  std::string name =
      "the loop" + (start ? " on line " + std::to_string(start.getLine()) : "");
  SmallVector<BasicBlock *> exits = regularExits(loop, fam);
  if (exits.empty())
    return {Blocker::ControlFlow,
            name + " has no exit test that every iteration passes; give it a "
                   "counter with a bound"};
  if (Instruction *source = findSource(*exits.front()->getTerminator(), loop)) {
    if (isa<CallInst>(source))
      return {Blocker::Call,
              name + " ends on the result of " +
                  quoted(*source, spell, "a call") +
                  "; if that does not change, call it once before the loop"};
    if (loop.hasLoopInvariantOperands(source))
      return {Blocker::Aliasing,
              name + " ends on " + quoted(*source, spell, "a value in memory") +
                  ", which it may write; keep that in a local variable"};
    return {Blocker::ControlFlow,
            name + " ends on the data in " + quoted(*source, spell, "memory") +
                "; add a counter with a bound to its condition"};
  }
  return {Blocker::Induction,
          (counter.empty() ? "the counter of " + name
                           : ("'" + counter + "' in " + name).str()) +
              " does not move towards a fixed bound by the same integer in "
              "every iteration; count with one that does"};
}

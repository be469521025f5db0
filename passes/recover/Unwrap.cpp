//===- Unwrap.cpp - Indices into circular buffers -------------------------===//
//
//   x = buffer[at];                     expect(0 <= start && start < n);
//   if (++at == n)           =>         ...
//     at = 0;                           x = buffer[(start + i) % n];
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace dspc;

/// Far enough from the ends of an int that nothing here overflows.
static constexpr int64_t maxIndex = 1 << 29;

namespace {
/// An index that goes round from `low` to `high` inclusive.
struct Ring {
  const SCEV *low, *high;
  int64_t step;
};
} // namespace

static bool reachesSubscript(Value &value, unsigned depth = 0) {
  return depth < 4 &&
         any_of(
             value.users(),
             [&](User *user) {
               return isa<GetElementPtrInst>(user) ||
                      (isa<CastInst, BinaryOperator, SelectInst>(user) &&
                       reachesSubscript(*user, depth + 1));
             });
}

static std::optional<Ring> matchRing(PHINode &phi, Loop &loop,
                                     ScalarEvolution &evolution) {
  Type *type = phi.getType();
  const SCEV *own = evolution.getSCEV(&phi), *zero = evolution.getZero(type),
             *one = evolution.getOne(type);
  auto offsetOf = [&](Value *value) -> std::optional<int64_t> {
    if (value->getType() != type)
      return std::nullopt;
    const auto *gap = dyn_cast<SCEVConstant>(
        evolution.getMinusSCEV(evolution.getSCEV(value), own));
    if (!gap || gap->getAPInt().abs().ugt(1024))
      return std::nullopt;
    return gap->getAPInt().getSExtValue();
  };
  auto invariant = [&](Value *value) {
    const SCEV *formula = evolution.getSCEV(value);
    return evolution.isLoopInvariant(formula, &loop) ? formula : nullptr;
  };

  Value *next = phi.getIncomingValueForBlock(loop.getLoopLatch());
  Value *moved = nullptr, *other = nullptr, *tested = nullptr, *limit = nullptr;
  const APInt *mask = nullptr;
  if (match(next, m_And(m_Value(moved), m_LowBitMask(mask))) && offsetOf(moved))
    return Ring{zero, evolution.getConstant(*mask), *offsetOf(moved)};
  if (match(next, m_IRem(m_Value(moved), m_Value(limit))) &&
      offsetOf(moved) > 0 && invariant(limit))
    return Ring{zero, evolution.getMinusSCEV(invariant(limit), one),
                *offsetOf(moved)};

  CmpPredicate predicate;
  if (!match(next, m_Select(m_ICmp(predicate, m_Value(tested), m_Value(limit)),
                            m_Value(other), m_Value(moved))))
    return std::nullopt;
  CmpInst::Predicate wraps = predicate;
  if (invariant(moved)) {
    std::swap(moved, other);
    wraps = CmpInst::getInversePredicate(wraps);
  }
  int64_t step = offsetOf(moved).value_or(0);
  if (std::abs(step) != 1 || !offsetOf(tested) || !invariant(limit) ||
      !invariant(other))
    return std::nullopt;
  bool isUnsigned = CmpInst::isUnsigned(wraps);
  wraps = ICmpInst::getSignedPredicate(wraps);
  int64_t beyond =
      wraps == (step > 0 ? CmpInst::ICMP_SGT : CmpInst::ICMP_SLT) ? step : 0;
  if (beyond == 0 && wraps != CmpInst::ICMP_EQ &&
      wraps != (step > 0 ? CmpInst::ICMP_SGE : CmpInst::ICMP_SLE))
    return std::nullopt;
  // Unsigned and signed agree as long as neither the tested value nor the limit
  // is negative. The guard sees only the last index, which must not hide that.
  if (isUnsigned && *offsetOf(tested) < std::max<int64_t>(beyond, 0))
    return std::nullopt;
  const SCEV *last = evolution.getAddExpr(
      invariant(limit),
      evolution.getConstant(type, beyond - *offsetOf(tested), true));
  return step > 0 ? Ring{invariant(other), last, step}
                  : Ring{last, invariant(other), step};
}

static void unwrap(PHINode &phi, const Ring &ring, Loop &loop,
                   ScalarEvolution &evolution) {
  Instruction *before = loop.getLoopPreheader()->getTerminator();
  SCEVExpander expander(evolution, "ring");
  if (!expander.isSafeToExpandAt(ring.low, before) ||
      !expander.isSafeToExpandAt(ring.high, before))
    return;
  IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(loop.getStartLoc());
  auto wide = [&](Value *value) {
    return builder.CreateSExt(value, builder.getInt64Ty());
  };
  Value *low = wide(expander.expandCodeFor(ring.low, phi.getType(), before));
  Value *high = wide(expander.expandCodeFor(ring.high, phi.getType(), before));
  Value *start = wide(phi.getIncomingValueForBlock(before->getParent()));
  Value *chain[] = {builder.getInt64(0), low, start, high,
                    builder.getInt64(maxIndex)};
  for (unsigned i : seq(4U))
    expect(builder, builder.CreateICmpSLE(chain[i], chain[i + 1]));
  Value *length = builder.CreateNSWAdd(builder.CreateNSWSub(high, low),
                                       builder.getInt64(1));
  Value *first = ring.step > 0 ? builder.CreateNSWSub(start, low)
                               : builder.CreateNSWSub(high, start);

  auto *distance =
      PHINode::Create(builder.getInt64Ty(), 2, "distance", phi.getIterator());
  distance->addIncoming(first, before->getParent());
  builder.SetInsertPoint(loop.getHeader(),
                         loop.getHeader()->getFirstInsertionPt());
  distance->addIncoming(
      builder.CreateNSWAdd(distance, builder.getInt64(std::abs(ring.step))),
      loop.getLoopLatch());
  Value *rest = builder.CreateURem(distance, length);
  Value *index = ring.step > 0 ? builder.CreateNSWAdd(low, rest)
                               : builder.CreateNSWSub(high, rest);
  evolution.forgetLoop(&loop);
  phi.replaceAllUsesWith(
      builder.CreateTrunc(index, phi.getType(), "", true, true));
  phi.eraseFromParent();
}

void dspc::unwrapCounters(Loop &loop, ScalarEvolution &evolution) {
  for (PHINode &phi : make_early_inc_range(loop.getHeader()->phis()))
    if ((phi.getType()->isIntegerTy(32) || phi.getType()->isIntegerTy(64)) &&
        reachesSubscript(phi) && isa<SCEVUnknown>(evolution.getSCEV(&phi)))
      if (std::optional<Ring> ring = matchRing(phi, loop, evolution))
        unwrap(phi, *ring, loop, evolution);
}

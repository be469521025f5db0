//===- Spans.cpp - What values an integer takes in one iteration of a loop ===//

#include "passes/map/find/Spans.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace dspc::map;
using std::nullopt;
using std::optional;

static constexpr unsigned maxDepth = 24, maxFormulaSize = 400;
/// A range wider than this says nothing about a subscript.
static constexpr unsigned maxRangeBits = 28;

optional<int64_t> dspc::map::constantOf(Formula formula) {
  const auto *constant = dyn_cast<SCEVConstant>(formula);
  return constant ? constant->getAPInt().trySExtValue() : nullopt;
}

Spans::Spans(const Loop &loop, Formula trips, ScalarEvolution &evolution,
             const DominatorTree &dominators)
    : loop(loop), evolution(evolution), dominators(dominators),
      wide(IntegerType::get(
          evolution.getContext(),
          2 * evolution.getDataLayout().getPointerSizeInBits())),
      trips(evolution.getNoopOrZeroExtend(trips, wide)) {}

Formula Spans::number(int64_t value) const {
  return evolution.getConstant(wide, value, /*isSigned=*/true);
}

Formula Spans::widen(Formula value) const {
  return evolution.getTruncateOrSignExtend(value, wide);
}

Formula Spans::add(Formula lhs, Formula rhs) const {
  return evolution.getAddExpr(lhs, rhs);
}

Formula Spans::subtract(Formula lhs, Formula rhs) const {
  return evolution.getMinusSCEV(lhs, rhs);
}

Formula Spans::multiply(Formula lhs, Formula rhs) const {
  return evolution.getMulExpr(lhs, rhs);
}

double Spans::estimate(Formula value, double guess) const {
  if (optional<int64_t> constant = constantOf(value))
    return static_cast<double>(*constant);
  return std::min(guess,
                  evolution.getSignedRangeMax(value).signedRoundToDouble());
}

bool Spans::proves(Formula lhs, Formula rhs) const {
  return evolution.isKnownNonNegative(subtract(rhs, lhs));
}

bool Spans::require(Formula lhs, Formula rhs) {
  return requireEither({lhs, rhs}, {number(1), number(0)});
}

bool Spans::requireEither(std::pair<Formula, Formula> one,
                          std::pair<Formula, Formula> other) {
  SmallVector<Formula, 2> open;
  for (auto [lhs, rhs] : {one, other}) {
    if (proves(lhs, rhs))
      return true;
    if (!proves(add(rhs, 1), lhs))
      open.push_back(subtract(rhs, lhs));
  }
  if (!open.empty() && !is_contained(conditions, open))
    conditions.push_back(open);
  return !open.empty();
}

Span Spans::between(Formula low, Formula high) const {
  return {{low, number(0)}, {high, number(0)}};
}

std::pair<Formula, Formula> Spans::sweep(Formula slope) const {
  Formula zero = number(0), last = multiply(slope, add(trips, -1));
  if (proves(zero, slope))
    return {zero, last};
  if (proves(slope, zero))
    return {last, zero};
  return {evolution.getSMinExpr(zero, last), evolution.getSMaxExpr(zero, last)};
}

Span Spans::withSlope(const Span &span, Formula slope) {
  if (span.low.slope == slope && span.high.slope == slope)
    return span;
  return {{add(span.low.start, sweep(subtract(span.low.slope, slope)).first),
           slope},
          {add(span.high.start, sweep(subtract(span.high.slope, slope)).second),
           slope}};
}

std::pair<Formula, Formula> Spans::hull(const Span &span) {
  Span flat = withSlope(span, number(0));
  return {flat.low.start, flat.high.start};
}

Span Spans::sum(const Span &lhs, const Span &rhs) const {
  Span result = {
      {add(lhs.low.start, rhs.low.start), add(lhs.low.slope, rhs.low.slope)},
      {add(lhs.high.start, rhs.high.start),
       add(lhs.high.slope, rhs.high.slope)}};
  if (!lhs.terms || !rhs.terms)
    return result;
  result.terms = lhs.terms;
  for (const Span::Term &term : *rhs.terms) {
    // Two terms of one loop move together, which their bounds do not know.
    if (is_contained(map_range(*lhs.terms, std::mem_fn(&Span::Term::loop)),
                     term.loop))
      return {result.low, result.high};
    result.terms->push_back(term);
  }
  return result;
}

optional<Span> Spans::scale(Span span, Formula factor) {
  if (proves(factor, number(-1)))
    std::swap(span.low, span.high);
  else if (!require(number(0), factor))
    return nullopt;
  for (Line *line : {&span.low, &span.high})
    *line = {multiply(line->start, factor), multiply(line->slope, factor)};
  if (span.terms)
    for (Span::Term &term : *span.terms)
      term.step = multiply(term.step, factor);
  return span;
}

namespace {
/// Replaces one maximum by one of its operands.
struct Chooser : SCEVRewriteVisitor<Chooser> {
  Chooser(ScalarEvolution &evolution, Formula from, Formula to)
      : SCEVRewriteVisitor(evolution), from(from), to(to) {}
  Formula visit(Formula part) {
    return part == from ? to : SCEVRewriteVisitor::visit(part);
  }
  Formula from, to;
};
} // namespace

/// `count` where it is not 0. A loop that may be empty has a maximum in its
/// count, one side of which is that case.
static Formula whenPositive(Formula count, ScalarEvolution &evolution) {
  Formula result = count;
  SCEVExprContains(count, [&](Formula part) {
    const auto *extreme = dyn_cast<SCEVMinMaxExpr>(part);
    for (unsigned side : seq(extreme && extreme->getNumOperands() == 2 ? 2 : 0))
      if (Chooser(evolution, part, extreme->getOperand(side))
              .visit(count)
              ->isZero())
        result = Chooser(evolution, part, extreme->getOperand(1 - side))
                     .visit(count);
    return result != count;
  });
  return result;
}

optional<Span> Spans::countOf(const Loop &inner, const BasicBlock *block) {
  Formula repeats = evolution.getSymbolicMaxBackedgeTakenCount(&inner);
  if (isa<SCEVCouldNotCompute>(repeats))
    return nullopt;
  // In the last round, only what precedes the test runs.
  const BasicBlock *exiting = inner.getExitingBlock();
  bool followsTest = exiting && inner.contains(block) &&
                     dominators.properlyDominates(exiting, block);
  Formula most = repeats;
  if (followsTest)
    repeats = whenPositive(repeats, evolution);
  optional<Span> count = repeats->getType()->getIntegerBitWidth() < 32 ||
                                 isa<SCEVConstant>(repeats)
                             ? ofExactly(repeats, /*isUnsigned=*/true, block)
                             : of(repeats, block);
  if (!count || !require(number(followsTest ? 1 : 0), hull(*count).second))
    return nullopt;
  if (!followsTest)
    for (Line *line : {&count->low, &count->high})
      line->start = add(line->start, 1);
  // A loop that also tests data may stop sooner, and the count of one that is
  // empty may look positive without its maximum.
  if (!exiting || !inner.contains(block) ||
      most != evolution.getBackedgeTakenCount(&inner) ||
      (most != repeats && evolution.isLoopInvariant(most, &loop) &&
       !require(number(1), evolution.getNoopOrZeroExtend(most, wide))))
    count->terms.reset();
  return count;
}

optional<Span> Spans::ofWalk(const SCEVAddRecExpr &walk,
                             const BasicBlock *block) {
  if (!walk.isAffine() || !evolution.isLoopInvariant(walk.getOperand(1), &loop))
    return nullopt;
  optional<Span> start = of(walk.getStart(), block);
  Formula step = widen(walk.getOperand(1));
  if (!start)
    return nullopt;
  if (walk.getLoop() == &loop) {
    start->low.slope = start->high.slope = step;
    return start;
  }
  optional<Span> count = countOf(*walk.getLoop(), block);
  if (!count)
    return nullopt;
  Span counter = {{number(0), number(0)},
                  {add(count->high.start, -1), count->high.slope}};
  if (count->terms && count->terms->empty() && count->high.slope->isZero())
    counter.terms = {{walk.getLoop(), number(1), count->high.start}};
  optional<Span> moved = scale(counter, step);
  return moved ? optional(sum(*start, *moved)) : nullopt;
}

optional<Span> Spans::ofExactly(Formula value, bool isUnsigned,
                                const BasicBlock *block) {
  unsigned width = value->getType()->getIntegerBitWidth();
  if (width >= wide->getBitWidth())
    return nullopt;
  if (evolution.isLoopInvariant(value, &loop))
    return of(isUnsigned ? evolution.getZeroExtendExpr(value, wide)
                         : widen(value),
              block);
  ConstantRange all = ConstantRange::getFull(width),
                range = isUnsigned ? all.zeroExtend(wide->getBitWidth())
                                   : all.signExtend(wide->getBitWidth());
  Formula least = evolution.getConstant(range.getSignedMin()),
          most = evolution.getConstant(range.getSignedMax());
  size_t before = conditions.size();
  if (optional<Span> span = of(value, block)) {
    auto [low, high] = hull(*span);
    // A narrow integer wraps on purpose.
    if (width < 32 ? proves(least, low) && proves(high, most)
                   : require(least, low) && require(high, most))
      return span;
  }
  conditions.resize(before);
  return width <= maxRangeBits ? optional(between(least, most)) : nullopt;
}

optional<Span> Spans::ofExtreme(const SCEVMinMaxExpr &extreme,
                                const BasicBlock *block) {
  bool isMax = isa<SCEVSMaxExpr, SCEVUMaxExpr>(extreme);
  SmallVector<Formula> lows, highs;
  for (Formula operand : extreme.operands()) {
    optional<Span> span =
        ofExactly(operand, isa<SCEVUMaxExpr, SCEVUMinExpr>(extreme), block);
    if (!span)
      return nullopt;
    auto [low, high] = hull(*span);
    lows.push_back(low);
    highs.push_back(high);
  }
  SCEVTypes kind = isMax ? scSMaxExpr : scSMinExpr;
  return between(evolution.getMinMaxExpr(kind, lows),
                 evolution.getMinMaxExpr(kind, highs));
}

optional<Span> Spans::ofQuotient(const SCEVUDivExpr &quotient,
                                 const BasicBlock *block) {
  optional<int64_t> divisor = constantOf(quotient.getRHS());
  optional<Span> span =
      divisor > 0 ? ofExactly(quotient.getLHS(), true, block) : nullopt;
  if (!span)
    return nullopt;
  auto divides = [&](Line line) {
    optional<int64_t> slope = constantOf(line.slope);
    return slope && *slope % *divisor == 0;
  };
  if (!divides(span->low) || !divides(span->high))
    span = withSlope(*span, number(0));
  auto divide = [&](Line line) {
    // The end lies below 0 while an inner loop is still empty.
    Formula start = evolution.getSMaxExpr(line.start, number(0));
    return Line{evolution.getUDivExpr(start, number(*divisor)),
                number(*constantOf(line.slope) / *divisor)};
  };
  return Span{divide(span->low), divide(span->high)};
}

optional<Span> Spans::evaluate(Formula value, const BasicBlock *block) {
  if (const auto *walk = dyn_cast<SCEVAddRecExpr>(value))
    return ofWalk(*walk, block);
  if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(value))
    return ofExactly(value->operands().front(), isa<SCEVZeroExtendExpr>(value),
                     block);
  if (isa<SCEVTruncateExpr>(value))
    return of(value->operands().front(), block);
  if (const auto *extreme = dyn_cast<SCEVMinMaxExpr>(value))
    return ofExtreme(*extreme, block);
  if (const auto *quotient = dyn_cast<SCEVUDivExpr>(value))
    return ofQuotient(*quotient, block);
  if (!isa<SCEVAddExpr, SCEVMulExpr>(value))
    return nullopt;

  // The operand that varies comes first, so that the others can scale it.
  SmallVector<Formula> operands(value->operands());
  std::stable_partition(operands.begin(), operands.end(), [&](Formula operand) {
    return !evolution.isLoopInvariant(operand, &loop);
  });
  optional<Span> result = of(operands.front(), block);
  for (Formula operand : drop_begin(operands)) {
    optional<Span> other = result ? of(operand, block) : nullopt;
    if (!other)
      return nullopt;
    if (isa<SCEVAddExpr>(value))
      result = sum(*result, *other);
    else if (evolution.isLoopInvariant(operand, &loop))
      result = scale(*result, other->low.start);
    else
      return nullopt;
  }
  return result;
}

optional<Span> Spans::of(Formula value, const BasicBlock *block) {
  if (!value->getType()->isIntegerTy() ||
      value->getType()->getIntegerBitWidth() > wide->getBitWidth() ||
      value->getExpressionSize() > maxFormulaSize || depth > maxDepth)
    return nullopt;
  if (evolution.isLoopInvariant(value, &loop)) {
    Span span = between(widen(value), widen(value));
    span.terms.emplace();
    return span;
  }
  SaveAndRestore deeper(depth, depth + 1);
  size_t before = conditions.size();
  optional<Span> span = evaluate(value, block);
  ConstantRange range = evolution.getSignedRange(value);
  if (range.isEmptySet() || range.getMinSignedBits() > maxRangeBits ||
      range.isFullSet() ||
      (span && (span->terms || !span->low.slope->isZero() ||
                !span->high.slope->isZero()))) {
    conditions.resize(span ? conditions.size() : before);
    return span;
  }
  // What holds for any data is better than what needs a guard.
  Formula least = number(range.getSignedMin().getSExtValue()),
          most = number(range.getSignedMax().getSExtValue());
  if (span && proves(least, span->low.start) && proves(span->high.start, most))
    return span;
  conditions.resize(before);
  return between(least, most);
}

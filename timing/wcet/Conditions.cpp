//===- Conditions.cpp - What a comparison says about values and loops -----===//

#include "timing/wcet/Conditions.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace dspc::wcet {

static bool areRelated(const Value &a, const Value &b) {
  return any_of(a.terms(),
                [&](const Term &term) { return b.factorOf(term.symbol); });
}

/// Whether `a - b`, read with a sign, is their true difference.
static bool areClose(Range::Bounds a, Range::Bounds b, unsigned bits) {
  Wide half = Wide(1) << (bits - 1);
  return a.min - b.max >= -half && a.max - b.min < half;
}

std::optional<bool> decide(Condition condition, const Value &a,
                           const Value &b) {
  auto [relation, isSigned] = condition;
  if (relation == Relation::Equal || relation == Relation::Unequal) {
    Range difference = areRelated(a, b) ? (a - b).range : a.range - b.range;
    if (!difference.contains(0))
      return relation == Relation::Unequal;
    if (difference.isConstant())
      return relation == Relation::Equal;
    return std::nullopt;
  }
  Range::Bounds x = a.range.bounds(isSigned), y = b.range.bounds(isSigned),
                difference = {x.min - y.max, x.max - y.min};
  if (difference.min < 0 && difference.max >= 0 && areRelated(a, b)) {
    Range exact = (a - b).range;
    if (areClose(x, y, a.bits()) || exact == Range::constant(a.bits(), 0))
      difference = exact.bounds(true);
  }
  if (difference.max < 0)
    return relation == Relation::Less;
  if (difference.min >= 0)
    return relation == Relation::AtLeast;
  return std::nullopt;
}

void Differences::remember(const Value &sum) {
  int64_t factor = sum.commonFactor();
  if (sum.terms().size() < 2 || std::abs(factor) != 1)
    return;
  uint64_t hash = sum.hashTerms(factor);
  Range range = rangeOf(sum).plus(-sum.offset).times(factor);
  erase_if(known, [&](const auto &entry) { return entry.first == hash; });
  if (known.size() == 4)
    known.erase(known.begin());
  known.emplace_back(hash, range);
}

Range Differences::rangeOf(const Value &value) const {
  if (known.empty() || value.terms().size() < 2)
    return value.range;
  int64_t factor = value.commonFactor();
  uint64_t wanted = value.hashTerms(factor);
  for (const auto &[hash, range] : known)
    if (hash == wanted)
      return value.range.meet(range.times(factor).plus(value.offset))
          .value_or(value.range);
  return value.range;
}

void Differences::join(const Differences &other) {
  decltype(known) common;
  for (const auto &[hash, range] : known)
    for (const auto &[otherHash, otherRange] : other.known)
      if (hash == otherHash)
        common.emplace_back(hash, range.join(otherRange));
  known = std::move(common);
}

bool assume(Condition condition, Value &a, Value &b,
            SmallVectorImpl<Term> &learned, Differences &differences) {
  auto narrow = [&](Value &value, std::optional<Range> range) {
    if (range && range->span < value.range.span) {
      if (auto term = value.solve(*range))
        learned.push_back(*term);
      value.range = *range;
      differences.remember(value);
    }
    return range.has_value();
  };
  unsigned bits = a.bits();
  std::optional<Value> difference;
  if (!a.terms().empty() && !b.terms().empty()) {
    difference = a - b;
    difference->range = differences.rangeOf(*difference);
  }

  if (condition.relation == Relation::Equal)
    return (!difference ||
            narrow(*difference,
                   difference->range.meet(Range::constant(bits, 0)))) &&
           narrow(a, a.range.meet(b.range)) && narrow(b, b.range.meet(a.range));
  if (condition.relation == Relation::Unequal)
    return (!difference || narrow(*difference, difference->range.without(0))) &&
           (b.range.span || narrow(a, a.range.without(b.range.first))) &&
           (a.range.span || narrow(b, b.range.without(a.range.first)));

  auto clip = [&](Value &value, Wide min, Wide max) {
    return min <= max &&
           narrow(value, value.range.meet(Range::between(bits, min, max)));
  };
  Range::Bounds x = a.range.bounds(condition.isSigned),
                y = b.range.bounds(condition.isSigned);
  bool isLess = condition.relation == Relation::Less;
  if (difference && areClose(x, y, bits) &&
      !clip(*difference, isLess ? x.min - y.max : 0,
            isLess ? -1 : x.max - y.min))
    return false;
  if (isLess)
    return clip(a, x.min, std::min(x.max, y.max - 1)) &&
           clip(b, std::max(y.min, x.min + 1), y.max);
  return clip(a, std::max(x.min, y.min), x.max) &&
         clip(b, y.min, std::min(y.max, x.max));
}

/// A greater count that is not exact comes from the width of a type.
static constexpr uint64_t maxVagueTrips = 1 << 24;

/// For a loop that ends when `gap`, which grows, is 0.
static std::optional<TripLimit> limitByHit(const Value &gap, Symbol counter,
                                           const Range &distance) {
  uint64_t step = gap.factorOf(counter);
  // The end has to stand still.
  if (gap.terms().back().symbol != counter)
    return std::nullopt;
  auto [min, max] = distance.bounds(/*isSigned=*/true);
  if (max < 0 || max / step > (distance.span ? maxVagueTrips : INT32_MAX) ||
      distance.isUnbounded())
    return std::nullopt;
  bool isSure = min >= 0 && min % step == 0 && distance.stride % step == 0;
  return TripLimit{static_cast<uint64_t>(max / step),
                   hash_combine(gap.hashTerms(), gap.offset) | 1,
                   isSure ? 0 : step};
}

SmallVector<TripLimit, 2>
limitTrips(Condition condition, const Value &a, const Value &b, Symbol counter,
           function_ref<Range(const Value &)> rangeOf) {
  Relation relation = condition.relation;
  if (relation == Relation::Equal || a.factorOf(counter) == b.factorOf(counter))
    return {};
  // This has to stay below 0, or to differ from it.
  Value gap = relation == Relation::AtLeast ? (b - a).plus(-1) : a - b;
  if (relation == Relation::Unequal && gap.factorOf(counter) < 0)
    gap = b - a;
  int64_t step = gap.factorOf(counter);
  if (step <= 0)
    return {};
  Range distance = -rangeOf(gap.without(counter));
  // The sides' own ranges may know low bits that their forms do not.
  unsigned known = std::min<unsigned>(
      {gap.range.knownLowBits(),
       static_cast<unsigned>(countr_zero<uint64_t>(step)), 30});
  distance =
      distance
          .meet(Range::all(a.bits()).times(1 << known).plus(-gap.range.first))
          .value_or(distance);
  SmallVector<TripLimit, 2> limits;
  if (relation != Relation::AtLeast)
    if (std::optional<TripLimit> hit = limitByHit(gap, counter, distance);
        hit && (relation == Relation::Unequal || !hit->mayOverrun))
      limits.push_back(*hit);
  if (relation == Relation::Unequal ||
      !areClose(a.range.bounds(condition.isSigned),
                b.range.bounds(condition.isSigned), a.bits()))
    return limits;

  auto [min, max] = distance.bounds(true);
  const Term &own = *find_if(
      gap.terms(), [&](const Term &term) { return term.symbol == counter; });
  Wide count = max <= 0 ? 0 : (max + step - 1) / step;
  bool mayWrap =
      (Wide(own.first) + own.span) * step - min >= Wide(1) << (a.bits() - 1);
  if (!mayWrap && (min == max || count <= maxVagueTrips))
    limits.push_back({static_cast<uint64_t>(count), 0});
  return limits;
}

} // namespace dspc::wcet

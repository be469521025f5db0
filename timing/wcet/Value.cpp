//===- Value.cpp - What is known of one register or word of memory --------===//

#include "timing/wcet/Value.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace dspc::wcet {

Symbol newSymbol() {
  static thread_local Symbol last = lastStackSymbol;
  return ++last;
}

static bool fitsFactor(Wide factor, unsigned bits) {
  Wide limit = Wide(1) << (bits - 2);
  return factor > -limit && factor < limit;
}

static Range rangeOf(const Term &term, unsigned bits) {
  Range range = term.symbolRange(bits);
  return term.factor == 1 ? range : range.times(term.factor);
}

/// A new term that, with what it adds to `offset`, covers `range`.
static Term termFor(const Range &range, uint64_t &offset) {
  if (range.stride == 1 || !fitsFactor(range.stride, range.bits))
    return {newSymbol(), 1, range.first, range.span};
  offset = (offset + range.first) & range.mask();
  return {newSymbol(), range.stride, 0, range.steps()};
}

Value Value::within(const Range &range) {
  if (range.isConstant())
    return constant(range.bits, range.first);
  Value value;
  value.range = range;
  value.termList[value.count++] = termFor(range, value.offset);
  return value;
}

Value Value::ofSymbol(Symbol symbol, const Range &range) {
  Value value;
  value.range = range;
  value.termList[value.count++] = {symbol, 1, range.first, range.span};
  return value;
}

int64_t Value::factorOf(Symbol symbol) const {
  for (const Term &term : terms())
    if (term.symbol == symbol)
      return term.factor;
  return 0;
}

Range Value::formRange(Symbol omitted) const {
  Range sum = Range::constant(bits(), offset);
  for (const Term &term : terms())
    if (term.symbol != omitted)
      sum = sum + rangeOf(term, bits());
  return sum;
}

static bool isAlike(const Term &a, const Term &b) {
  return a.symbol == b.symbol && a.factor == b.factor;
}

bool Value::hasSameForm(const Value &other) const {
  return offset == other.offset && equal(terms(), other.terms(), isAlike);
}

std::pair<Value, Value> Value::split(Symbol mark) const {
  Value older = constant(bits(), 0), newer = constant(bits(), offset);
  for (const Term &term : terms()) {
    Value &part = term.symbol < mark ? older : newer;
    part.termList[part.count++] = term;
  }
  older.range = older.formRange();
  newer.range = newer.formRange();
  if (auto narrower = newer.range.meet(range - older.range))
    newer.range = *narrower;
  return {older, newer};
}

uint64_t Value::hashTerms() const {
  uint64_t hash = 0;
  for (const Term &term : terms())
    hash = hash_combine(hash, term.symbol, term.factor);
  return hash;
}

static void setSymbolRange(Term &term, const Range &range) {
  term.first = range.first;
  term.span = range.span;
}

Value Value::combine(const Value &other, int sign) const {
  if (!other.count)
    return plus(sign * other.offset);
  Value sum;
  sum.range = sign > 0 ? range + other.range : range - other.range;
  sum.offset = (offset + sign * other.offset) & range.mask();
  std::array<Term, 2 * maxTerms> all;
  unsigned size = 0, next = 0;
  bool overlaps = false;
  for (Term term : other.terms()) {
    while (next < count && termList[next].symbol < term.symbol)
      all[size++] = termList[next++];
    int64_t factor = sign * term.factor;
    if (next < count && termList[next].symbol == term.symbol) {
      overlaps = true;
      if (termList[next].span < term.span)
        term = termList[next];
      factor += termList[next++].factor;
    }
    if (!fitsFactor(factor, bits()))
      return within(sum.range);
    term.factor = factor;
    if (factor)
      all[size++] = term;
  }
  while (next < count)
    all[size++] = termList[next++];

  // The oldest symbols are those of bases and loops, which others share.
  if (size > maxTerms) {
    Range rest = Range::constant(bits(), 0);
    while (size >= maxTerms)
      rest = rest + rangeOf(all[--size], bits());
    if (rest.isUnbounded())
      return within(sum.range);
    if (rest.isConstant())
      sum.offset = (sum.offset + rest.first) & range.mask();
    else
      all[size++] = termFor(rest, sum.offset);
  }
  sum.count = size;
  std::copy_n(all.begin(), size, sum.termList.begin());
  if (overlaps) {
    Range ofForm = sum.formRange();
    sum.range = ofForm.meet(sum.range).value_or(ofForm);
  }
  return sum;
}

Value Value::times(int64_t factor) const {
  if (!factor)
    return constant(bits(), 0);
  Value product = *this;
  product.range = range.times(factor);
  product.offset = offset * factor & range.mask();
  for (Term &term : MutableArrayRef(product.termList.data(), count)) {
    Wide scaled = Wide(term.factor) * factor;
    if (!fitsFactor(scaled, bits()))
      return within(product.range);
    term.factor = static_cast<int64_t>(scaled);
  }
  return product;
}

Value Value::shiftRight(unsigned amount, bool isSigned) const {
  Range shifted = range.shiftRight(Range::constant(bits(), amount), isSigned);
  Value quotient = *this;
  quotient.offset = SignExtend64(offset, bits()) >> amount & range.mask();
  for (Term &term : MutableArrayRef(quotient.termList.data(), count)) {
    if (countr_zero<uint64_t>(term.factor) < static_cast<int>(amount))
      return within(shifted);
    term.factor >>= amount;
  }
  // The form is right but for the bits that the shift fills in.
  quotient.range = quotient.formRange();
  if (quotient.range.isUnbounded())
    return within(shifted);
  quotient = quotient.wrap(bits() - amount, isSigned);
  quotient.range = quotient.range.meet(shifted).value_or(shifted);
  return quotient;
}

Value Value::wrap(unsigned width, bool isSigned) const {
  if (width >= bits())
    return *this;
  Range wrapped = range.truncate(width).extend(bits(), isSigned);
  // Unless it straddles a boundary, all of it moves by the same distance.
  uint64_t start = (range.first + (uint64_t(isSigned) << (width - 1))) &
                   maskTrailingOnes<uint64_t>(width);
  if (Wide(start) + range.span < Wide(1) << width)
    return plus(wrapped.first - range.first);
  return within(wrapped);
}

Value Value::join(const Value &other) const {
  if (!count && !other.count && offset == other.offset)
    return *this;
  Value both;
  both.range = range.join(other.range);
  Range rest = Range::constant(bits(), offset),
        otherRest = Range::constant(bits(), other.offset);
  for (Term term : terms()) {
    const Term *match =
        find_if(other.terms(), [&](const Term &t) { return isAlike(term, t); });
    if (match == other.terms().end()) {
      rest = rest + rangeOf(term, bits());
      continue;
    }
    setSymbolRange(term,
                   term.symbolRange(bits()).join(match->symbolRange(bits())));
    both.termList[both.count++] = term;
  }
  if (both.count) {
    for (const Term &term : other.terms())
      if (both.factorOf(term.symbol) != term.factor)
        otherRest = otherRest + rangeOf(term, bits());
    rest = rest.join(otherRest);
    if (rest.isConstant()) {
      both.offset = rest.first;
      return both;
    }
    if (both.count < maxTerms && !rest.isUnbounded()) {
      both.termList[both.count++] = termFor(rest, both.offset);
      return both;
    }
  }
  return within(both.range);
}

std::optional<Term> Value::solve(const Range &narrower) const {
  if (count != 1)
    return std::nullopt;
  Term term = termList[0];
  Range product = narrower.plus(-offset);
  if (term.factor < 0)
    product = -product;
  uint64_t factor = std::abs(term.factor);
  std::optional<Range> symbol;
  if (factor == 1) {
    symbol = term.symbolRange(bits()).meet(product);
  } else if (term.span <= range.mask() / factor) {
    Range steps = Range::between(bits(), 0, term.span * factor, factor);
    if (auto left = steps.meet(product.plus(-term.first * factor))) {
      auto [min, max] = left->bounds(false);
      symbol =
          Range::between(bits(), term.first + uint64_t(min) / factor,
                         Wide(term.first + uint64_t(min) / factor) +
                             uint64_t(max) / factor - uint64_t(min) / factor);
    }
  }
  if (!symbol || symbol->span >= term.span)
    return std::nullopt;
  setSymbolRange(term, *symbol);
  return term;
}

bool Value::learn(const Term &known) {
  for (Term &term : MutableArrayRef(termList.data(), count)) {
    if (term.symbol != known.symbol)
      continue;
    auto symbol = term.symbolRange(bits()).meet(known.symbolRange(bits()));
    if (!symbol)
      return false;
    setSymbolRange(term, *symbol);
    auto narrower = range.meet(formRange());
    if (!narrower)
      return false;
    range = *narrower;
  }
  return true;
}

void Value::settle(Symbol mark) {
  unsigned kept = 0;
  for (Term term : terms()) {
    if (term.symbol >= mark && !term.span)
      offset = (offset + term.first * term.factor) & range.mask();
    else
      termList[kept++] = term;
  }
  count = kept;
}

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

bool assume(Condition condition, Value &a, Value &b,
            SmallVectorImpl<Term> &learned) {
  auto narrow = [&](Value &value, std::optional<Range> range) {
    if (range && range->span < value.range.span) {
      if (auto term = value.solve(*range))
        learned.push_back(*term);
      value.range = *range;
    }
    return range.has_value();
  };
  unsigned bits = a.bits();
  std::optional<Value> difference;
  if (areRelated(a, b))
    difference = a - b;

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
static std::optional<TripLimit> limitByHit(const Value &gap, Symbol counter) {
  uint64_t step = gap.factorOf(counter);
  Range distance = -gap.formRange(counter);
  // The end has to stand still.
  if (gap.terms().back().symbol != counter || distance.first % step ||
      distance.stride % step ||
      distance.span > distance.mask() - distance.first)
    return std::nullopt;
  uint64_t count = (distance.first + distance.span) / step;
  if (count > (distance.span ? maxVagueTrips : INT32_MAX))
    return std::nullopt;
  return TripLimit{count, hash_combine(gap.hashTerms(), gap.offset) | 1};
}

SmallVector<TripLimit, 2> limitTrips(Condition condition, const Value &a,
                                     const Value &b, Symbol counter) {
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
  SmallVector<TripLimit, 2> limits;
  if (relation != Relation::AtLeast)
    if (std::optional<TripLimit> hit = limitByHit(gap, counter))
      limits.push_back(*hit);
  if (relation == Relation::Unequal ||
      !areClose(a.range.bounds(condition.isSigned),
                b.range.bounds(condition.isSigned), a.bits()))
    return limits;

  auto [min, max] = (-gap.formRange(counter)).bounds(true);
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

//===- Value.cpp - What is known of one register or word of memory --------===//

#include "timing/wcet/Value.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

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

int64_t Value::commonFactor() const {
  int64_t common = 0;
  for (const Term &term : terms())
    common = std::gcd(common, term.factor);
  return count && termList[0].factor < 0 ? -common : common;
}

Value Value::without(Symbol symbol) const {
  Value rest = constant(bits(), offset);
  for (const Term &term : terms())
    if (term.symbol != symbol)
      rest.termList[rest.count++] = term;
  rest.range = rest.formRange();
  return rest;
}

uint64_t Value::hashTerms(int64_t divisor) const {
  uint64_t hash = 0;
  for (const Term &term : terms())
    hash = hash_combine(hash, term.symbol, term.factor / divisor);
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
    // Room stays for what is added later, like a count and a counter.
    while (!rest.isConstant() && both.count + 3 >= maxTerms)
      rest = rest + rangeOf(both.termList[--both.count], bits());
    if (rest.isConstant()) {
      both.offset = rest.first;
      return both;
    }
    if (!rest.isUnbounded()) {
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

} // namespace dspc::wcet

//===- Quotients.cpp - Values that are nearly a fraction of another -------===//

#include "timing/wcet/Quotients.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <limits>

using namespace llvm;

namespace dspc::wcet {

using Real = long double;

/// Whole numbers, with room for the rounding of the slope.
std::pair<Real, Real> Quotients::Estimate::bounds() const {
  auto [min, max] = base.range.bounds(isSigned);
  Real least = INFINITY, most = -INFINITY;
  for (Real end : {Real(min), Real(max)}) {
    Real margin = (std::abs(end) + high - low) * 16 *
                  std::numeric_limits<Real>::epsilon();
    least = std::min(least, slope * end + low - margin);
    most = std::max(most, slope * end + high + margin);
  }
  return {std::ceil(least), std::floor(most)};
}

std::optional<Quotients::Estimate>
Quotients::estimate(const Value &value) const {
  std::optional<Estimate> sum;
  Value rest = value;
  for (const Term &term : value.terms()) {
    const auto &[symbol, one] = entries[term.symbol % entries.size()];
    if (symbol != term.symbol || std::abs(one.slope * term.factor) > 4 ||
        (sum &&
         (sum->isSigned != one.isSigned || !sum->base.hasSameForm(one.base))))
      continue;
    if (!sum)
      sum = Estimate{one.base, one.isSigned};
    auto [low, high] =
        std::minmax({one.low * term.factor, one.high * term.factor});
    sum->slope += one.slope * term.factor;
    sum->low += low;
    sum->high += high;
    rest = rest.without(term.symbol);
  }
  if (!sum)
    return std::nullopt;
  const Term &first = sum->base.terms()[0];
  if (int64_t copies = rest.factorOf(first.symbol) / first.factor;
      std::abs(copies) <= 4) {
    sum->slope += copies;
    rest = rest - sum->base.times(copies);
  }
  auto [min, max] = rest.formRange().bounds(/*isSigned=*/true);
  sum->low += Real(min);
  sum->high += Real(max);
  return sum;
}

void Quotients::note(const Value &result, const Value &operand, bool isSigned,
                     Real factor, Real loss) {
  if (result.terms().size() != 1 || operand.terms().empty() ||
      result.terms()[0].symbol <= operand.terms().back().symbol)
    return;
  Estimate own = {operand, isSigned, 1};
  auto [min, max] = Range::all(operand.bits()).bounds(isSigned);
  if (std::optional<Estimate> known = estimate(operand);
      known && known->bounds().first >= Real(min) &&
      known->bounds().second <= Real(max)) {
    own = *known;
  } else if (int64_t scale = operand.terms()[0].factor;
             operand.terms().size() == 1 && scale > 1 && !operand.offset) {
    // A small number's product needs no upper half.
    Value plain =
        Value::ofSymbol(operand.terms()[0].symbol,
                        operand.terms()[0].symbolRange(operand.bits()));
    if (auto [least, most] = plain.range.bounds(isSigned);
        least * scale >= min && most * scale <= max)
      own = {plain, isSigned, Real(scale)};
  }
  // The result is its offset plus a multiple of its symbol, without wrapping.
  const Term &term = result.terms()[0];
  Real offset = isSigned ? Real(SignExtend64(result.offset, result.bits()))
                         : Real(result.offset);
  if (auto [least, most] = result.range.bounds(isSigned);
      term.factor != 1 &&
      (Real(least) != offset || most - least != result.range.span))
    return;
  auto [low, high] = std::minmax({own.low * factor, own.high * factor});
  entries[term.symbol % entries.size()] = {
      term.symbol,
      {own.base, own.isSigned, own.slope * factor / term.factor,
       (low - loss - offset) / term.factor, (high - offset) / term.factor}};
}

void Quotients::noteLowBits(const Value &result, const Value &operand,
                            unsigned width) {
  if (result.terms().size() != 1 || operand.terms().empty() || result.offset)
    return;
  if (const Term &term = result.terms()[0];
      term.factor == 1 && term.symbol > operand.terms().back().symbol)
    lowBits[term.symbol % lowBits.size()] = {term.symbol, operand, width};
}

static Range withLowBits(const Range &range, uint64_t low, unsigned width) {
  return range
      .meet(Range::all(range.bits)
                .times(int64_t(1) << std::min(width, 30U))
                .plus(low))
      .value_or(range);
}

void Quotients::applyLowBits(const Value &tested,
                             MutableArrayRef<Value> values) const {
  if (!tested.isConstant() || tested.terms().size() != 1 ||
      tested.terms()[0].factor != 1)
    return;
  const auto &[symbol, operand, width] =
      lowBits[tested.terms()[0].symbol % lowBits.size()];
  if (symbol != tested.terms()[0].symbol)
    return;
  for (Value &value : values)
    if (value.plus(operand.offset - value.offset).hasSameForm(operand))
      value.range = withLowBits(value.range,
                                tested.range.first - tested.offset +
                                    value.offset - operand.offset,
                                width);
}

Range Quotients::rangeOf(Value value) const {
  // A number less its low bits has none.
  for (const Term &term : value.terms())
    if (const auto &[symbol, operand, width] =
            lowBits[term.symbol % lowBits.size()];
        symbol == term.symbol) {
      Range whole =
          (value.without(symbol) + operand.times(term.factor)).formRange();
      value.range =
          withLowBits(value.range, whole.first,
                      std::min(whole.knownLowBits(),
                               width + countr_zero<uint64_t>(term.factor)));
    }
  std::optional<Estimate> known =
      value.terms().size() > 1 ? estimate(value) : std::nullopt;
  if (!known)
    return value.range;
  auto [min, max] = known->bounds();
  if (min > max || max - min >= Real(value.range.span))
    return value.range;
  return value.range.meet(Range::between(value.bits(), Wide(min), Wide(max)))
      .value_or(value.range);
}

} // namespace dspc::wcet

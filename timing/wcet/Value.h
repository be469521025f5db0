//===- Value.h - What is known of one register or word of memory ----------===//
//
// A range says where a value lies. A linear form over symbols says how it
// relates to others: `end - p` is 400 even if nothing is known of `p`.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_WCET_VALUE_H
#define DSPC_TIMING_WCET_VALUE_H

#include "timing/wcet/Range.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <array>

namespace dspc::wcet {

/// Stands for one number that the analysis does not know. Later ones are
/// greater.
using Symbol = uint64_t;
Symbol newSymbol();
/// The oldest symbols stand for where each core's stack pointer starts.
constexpr Symbol lastStackSymbol = 127;

struct Term {
  Symbol symbol;
  int64_t factor;
  /// The symbol is one of `first` to `first + span`, as in a `Range`.
  uint64_t first, span;

  Range symbolRange(unsigned bits) const {
    return {first, span, span != 0, static_cast<uint8_t>(bits)};
  }
};

/// Equal to `offset` plus the sum of the terms, and within `range`.
class Value {
public:
  // Most have few terms, and they are copied all the time.
  // NOLINTNEXTLINE(modernize-use-equals-default): that would clear them all.
  Value() {}
  Value(const Value &other) { *this = other; }
  Value &operator=(const Value &other) {
    range = other.range;
    offset = other.offset;
    count = other.count;
    for (unsigned term = 0; term < count; ++term)
      termList[term] = other.termList[term];
    return *this;
  }
  static Value constant(unsigned bits, uint64_t number) {
    Value value;
    value.range = Range::constant(bits, number);
    value.offset = value.range.first;
    return value;
  }
  /// Has no relation to any other value.
  static Value within(const Range &range);
  static Value unknown(unsigned bits) { return within(Range::all(bits)); }
  static Value ofSymbol(Symbol symbol, const Range &range);

  Range range;
  uint64_t offset = 0;

  unsigned bits() const { return range.bits; }
  bool isConstant() const { return range.isConstant(); }
  /// By symbol.
  llvm::ArrayRef<Term> terms() const { return {termList.data(), count}; }
  int64_t factorOf(Symbol symbol) const;
  /// The range of the form, with `omitted` taken as 0.
  Range formRange(Symbol omitted = 0) const;
  bool hasSameForm(const Value &other) const;
  /// The terms before `mark`, and the rest.
  std::pair<Value, Value> split(Symbol mark) const;
  /// Equal for values with the same terms, once their factors are divided.
  uint64_t hashTerms(int64_t divisor = 1) const;
  /// What all factors share, with the sign of the first.
  int64_t commonFactor() const;
  Value without(Symbol symbol) const;

  Value plus(uint64_t number) const {
    Value sum = *this;
    sum.range = range.plus(number);
    sum.offset = (offset + number) & range.mask();
    return sum;
  }
  Value operator+(const Value &other) const { return combine(other, 1); }
  Value operator-(const Value &other) const { return combine(other, -1); }
  Value times(int64_t factor) const;
  Value shiftRight(unsigned amount, bool isSigned) const;
  /// Its low `width` bits, extended again.
  Value wrap(unsigned width, bool isSigned) const;
  Value join(const Value &other) const;

  /// What the value being within `narrower` says of its only symbol.
  std::optional<Term> solve(const Range &narrower) const;
  /// Takes in what is known of a symbol; false if that cannot be.
  bool learn(const Term &known);
  /// Drops the terms from `mark` on whose symbols are known by now.
  void settle(Symbol mark);

private:
  static constexpr unsigned maxTerms = 7;
  Value combine(const Value &other, int sign) const;

  uint8_t count = 0;
  std::array<Term, maxTerms> termList;
};

} // namespace dspc::wcet

#endif

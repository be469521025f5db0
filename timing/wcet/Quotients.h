//===- Quotients.h - Values that are nearly a fraction of another ---------===//
//
// Compilers turn `x % 10` into a product, shifts and a subtraction, and round
// counts down with a mask. Each step stays close to a fixed multiple of `x`, so
// what is left at the end is known to be small.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_WCET_QUOTIENTS_H
#define DSPC_TIMING_WCET_QUOTIENTS_H

#include "timing/wcet/Value.h"

#include <vector>

namespace dspc::wcet {

class Quotients {
public:
  /// `result` is new, and is `factor` times `operand`, less at most `loss`.
  /// Both are read with a sign, or both without.
  void note(const Value &result, const Value &operand, bool isSigned,
            long double factor, long double loss);
  /// The same for a `result` that is the low `width` bits of `operand`.
  void noteLowBits(const Value &result, const Value &operand, unsigned width);
  /// If `tested` is such a result, and known, narrows the copies of its
  /// operand.
  void applyLowBits(const Value &tested,
                    llvm::MutableArrayRef<Value> values) const;
  /// At most that of `value`.
  Range rangeOf(Value value) const;

private:
  /// A number that is `slope` times `base`, plus from `low` to `high`.
  struct Estimate {
    Value base;
    bool isSigned = false;
    long double slope = 0, low = 0, high = 0;

    std::pair<long double, long double> bounds() const;
  };
  struct Entry {
    Symbol symbol = 0;
    Estimate estimate;
  };

  struct LowBits {
    Symbol symbol = 0;
    Value operand;
    unsigned width = 0;
  };

  /// Of a number that differs from `value` by a multiple of 2^bits.
  std::optional<Estimate> estimate(const Value &value) const;

  /// The latest ones, by their symbols' low bits.
  std::vector<Entry> entries = std::vector<Entry>(1024);
  std::vector<LowBits> lowBits = std::vector<LowBits>(256);
};

} // namespace dspc::wcet

#endif

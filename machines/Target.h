//===- Target.h - What every cost model knows of a processor --------------===//

#ifndef DSPC_MACHINES_TARGET_H
#define DSPC_MACHINES_TARGET_H

#include "machines/Machine.h"

namespace dspc {

/// The kinds of operation that cost models tell apart.
enum class Work : std::uint8_t {
  /// Takes no instruction of its own.
  Free,
  /// Makes an integer wider or narrower.
  Resize,
  /// Computes an address, which an access may take in.
  Address,
  Alu,
  Select,
  Load,
  Store,
  Mul,
  DivByConstant,
  Div,
  Fp,
  FpDiv,
  /// Of code that is not known, or of arithmetic in software.
  Call
};

struct WorkCost {
  /// Cycles that it keeps the core or its units busy, and until its result.
  double busy, latency;
  /// Whether a vector of it takes as long as its lanes one by one.
  bool isScalar = false;
};

/// `#spec.target` holds the same, and its page says what the numbers mean.
struct Target {
  struct Core {
    unsigned registers, floatBits, alu, load, mul, div, fp, fpDiv, branch;
  };

  static Target of(const Machine &machine);

  /// Of arithmetic on floats, `floatBits` is their width.
  WorkCost costOf(Work work, unsigned floatBits = 0) const;

  unsigned vectorBits, registers, l1, l2, maskedBits;
  bool fma;
  /// Absent for a processor that runs out of order.
  std::optional<Core> core;
};

} // namespace dspc

#endif

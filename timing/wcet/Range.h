//===- Range.h - Strided intervals that may wrap around -------------------===//

#ifndef DSPC_TIMING_WCET_RANGE_H
#define DSPC_TIMING_WCET_RANGE_H

#include <cstdint>
#include <optional>

namespace dspc::wcet {

using Wide = __int128;

/// The numbers `first`, `first + stride`, ... `first + span`, modulo 2^bits.
/// So one range serves both readings, with and without a sign.
struct Range {
  uint64_t first = 0, span = 0;
  /// 0 for a single number.
  uint32_t stride = 0;
  uint8_t bits = 64;

  struct Bounds {
    Wide min, max;
  };

  static Range constant(unsigned bits, uint64_t value) {
    return {value & ~0ULL >> (64 - bits), 0, 0, static_cast<uint8_t>(bits)};
  }
  static Range all(unsigned bits) {
    return {0, ~0ULL >> (64 - bits), 1, static_cast<uint8_t>(bits)};
  }
  /// The stride must divide `max - min`, which may be too large to fit.
  static Range between(unsigned bits, Wide min, Wide max, uint64_t stride = 1);
  /// What a load of `size` bytes can give.
  static Range ofSize(unsigned bits, unsigned size, bool isSigned);

  uint64_t mask() const { return ~0ULL >> (64 - bits); }
  bool isConstant() const { return span == 0; }
  /// Whether it goes all the way round, so that only low bits are known.
  bool isUnbounded() const { return span > mask() - stride; }
  /// The count of numbers, less one.
  uint64_t steps() const { return span ? span / stride : 0; }
  uint64_t at(uint64_t step) const { return (first + step * stride) & mask(); }
  int64_t signedFirst() const {
    return static_cast<int64_t>(first << (64 - bits)) >> (64 - bits);
  }
  Bounds bounds(bool isSigned) const;
  /// How many low bits all its numbers share.
  unsigned knownLowBits() const;

  bool operator==(const Range &) const = default;
  bool contains(const Range &other) const;
  bool contains(uint64_t value) const {
    return contains(constant(bits, value));
  }
  Range join(const Range &other) const;
  /// Holds at least the common numbers; nothing only if there are none.
  std::optional<Range> meet(const Range &other) const;
  std::optional<Range> without(uint64_t value) const;
  /// A range around both, from a short list, so that iterations end.
  Range widen(const Range &next) const;

  Range operator+(const Range &other) const;
  Range operator-() const {
    return {(0 - first - span) & mask(), span, stride, bits};
  }
  Range operator-(const Range &other) const { return *this + -other; }
  Range plus(uint64_t value) const {
    return {(first + value) & mask(), span, stride, bits};
  }
  Range times(int64_t factor) const;
  Range operator*(const Range &other) const;
  Range operator&(const Range &other) const;
  Range operator|(const Range &other) const;
  Range operator^(const Range &other) const;
  Range shiftLeft(const Range &amount) const;
  Range shiftRight(const Range &amount, bool isSigned) const;
  /// As RISC-V defines them, also for a divisor of 0.
  Range quotient(const Range &divisor, bool isSigned) const;
  Range remainder(const Range &divisor, bool isSigned) const;
  Range upperProduct(const Range &other, bool isSigned,
                     bool otherIsSigned) const;

  Range truncate(unsigned toBits) const;
  Range extend(unsigned toBits, bool isSigned) const;
};

} // namespace dspc::wcet

#endif

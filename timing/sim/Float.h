//===- Float.h - RISC-V floating point, bit for bit -----------------------===//
//
// The host computes what it can compute exactly: round to nearest, away from
// overflow and underflow. The inexact flag then follows from the operation's
// residual, so the host's own flags and rounding mode are never touched. The
// rest goes through APFloat.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_SIM_FLOAT_H
#define DSPC_TIMING_SIM_FLOAT_H

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace dspc::sim {

/// Numbered as in an instruction's `rm` field.
enum class Rounding : uint8_t {
  NearestEven,
  TowardZero,
  Down,
  Up,
  NearestAway,
  Dynamic = 7
};

/// The bits of `fflags`.
enum FloatFlag : uint8_t {
  Inexact = 1,
  Underflow = 2,
  Overflow = 4,
  DivideByZero = 8,
  Invalid = 16
};

/// Operations on `T`, which is `float` or `double`, under one rounding mode.
/// They add their exceptions to `flags`.
template <typename T> class FloatUnit {
  using Limits = std::numeric_limits<T>;

public:
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static constexpr Bits signBit = Bits(1) << (sizeof(T) * 8 - 1),
                        quietBit = Bits(1) << (Limits::digits - 2),
                        canonicalNaN = ~signBit & ~(quietBit - 1);

  FloatUnit(Rounding mode, uint8_t &flags) : mode(mode), flags(flags) {}

  /// A register holds a `float` under 32 ones; anything else reads as NaN.
  static Bits unboxBits(uint64_t reg) {
    return sizeof(T) == 8 || reg >> 32 == UINT32_MAX ? reg : canonicalNaN;
  }
  static uint64_t boxBits(Bits bits) { return bits | ~uint64_t(~Bits(0)); }
  static T unbox(uint64_t reg) { return std::bit_cast<T>(unboxBits(reg)); }
  static uint64_t box(T value) { return boxBits(std::bit_cast<Bits>(value)); }

  T add(T a, T b) {
    T sum = a + b;
    if (!hostRounds() || !std::isfinite(sum)) [[unlikely]]
      return slowAdd(a, b);
    // Taking the larger operand from the sum is exact.
    if (!(flags & Inexact) && (sum - a != b || sum - b != a))
      flags |= Inexact;
    return sum;
  }

  T multiply(T a, T b) {
    T product = a * b;
    if (hostSuffices(product)) [[likely]] {
      if (!(flags & Inexact) && std::fma(a, b, -product) != 0)
        flags |= Inexact;
      return product;
    }
    return product == 0 && (a == 0 || b == 0) ? product : slowMultiply(a, b);
  }

  T divide(T a, T b) {
    T quotient = a / b;
    if (hostSuffices(quotient) && hostSuffices(a)) [[likely]] {
      if (!(flags & Inexact) && std::fma(quotient, b, -a) != 0)
        flags |= Inexact;
      return quotient;
    }
    return quotient == 0 && a == 0 ? quotient : slowDivide(a, b);
  }

  T squareRoot(T a) {
    if (!hostSuffices(a) || a < 0) [[unlikely]]
      return slowSquareRoot(a);
    T root = std::sqrt(a);
    if (!(flags & Inexact) && std::fma(root, root, -a) != 0)
      flags |= Inexact;
    return root;
  }

  T multiplyAdd(T a, T b, T c) {
    if (flags & Inexact)
      if (T result = std::fma(a, b, c); hostSuffices(result))
        return result;
    T product = a * b;
    bool exact = isOrdinary(product) ? std::fma(a, b, -product) == 0
                                     : product == 0 && (a == 0 || b == 0);
    return exact ? add(product, c) : slowMultiplyAdd(a, b, c);
  }

  /// From the other floating-point type.
  template <typename From> T convert(From a) {
    T result = static_cast<T>(a);
    if (result == a)
      return result;
    if (std::isnan(a))
      return nan(FloatUnit<From>::isSignaling(a));
    if (!hostSuffices(result))
      return slowConvert(a);
    flags |= Inexact;
    return result;
  }

  template <typename Int> T fromInteger(Int a) {
    bool negative = std::is_signed_v<Int> && static_cast<int64_t>(a) < 0;
    uint64_t magnitude = negative ? -static_cast<uint64_t>(a) : a;
    if (std::countl_zero(magnitude) + std::countr_zero(magnitude) <
        64 - Limits::digits) {
      if (!hostRounds())
        return slowFromInteger(magnitude, negative);
      flags |= Inexact;
    }
    return static_cast<T>(a);
  }

  template <typename Int> Int toInteger(T a) {
    using Range = std::numeric_limits<Int>;
    constexpr T beyond = T(Int(1) << (Range::digits - 1)) * 2;
    T whole = roundToIntegral(a);
    if (!(whole >= T(Range::min()) && whole < beyond)) {
      flags |= Invalid;
      return a < 0 ? Range::min() : Range::max();
    }
    if (whole != a)
      flags |= Inexact;
    return static_cast<Int>(whole);
  }

  bool equal(T a, T b) {
    if (isSignaling(a) || isSignaling(b))
      flags |= Invalid;
    return a == b;
  }

  bool less(T a, T b, bool orEqual) {
    if (std::isunordered(a, b))
      flags |= Invalid;
    return orEqual ? a <= b : a < b;
  }

  T minimumOrMaximum(T a, T b, bool maximum);

  /// The result of `fclass`.
  static unsigned classify(T a);

  static bool isSignaling(T a) {
    return std::isnan(a) && !(std::bit_cast<Bits>(a) & quietBit);
  }

private:
  bool hostRounds() const { return mode == Rounding::NearestEven; }

  /// Finite, and so far from underflow that a residual cannot round to zero.
  static bool isOrdinary(T a) {
    constexpr T least =
        Limits::min() / Limits::epsilon() / Limits::epsilon() * 16;
    return std::abs(a) >= least && std::abs(a) <= Limits::max();
  }

  /// Whether the host rounds right, and can tell which flags `a` raises. Once
  /// the inexact flag is up, no residual is needed.
  bool hostSuffices(T a) const {
    return hostRounds() && (flags & Inexact ? std::abs(a) > Limits::min() &&
                                                  std::abs(a) <= Limits::max()
                                            : isOrdinary(a));
  }

  T nan(bool invalid) {
    if (invalid)
      flags |= Invalid;
    return std::bit_cast<T>(canonicalNaN);
  }

  T roundToIntegral(T a) const;
  T slowAdd(T a, T b);
  T slowMultiply(T a, T b);
  T slowDivide(T a, T b);
  T slowSquareRoot(T a);
  T slowMultiplyAdd(T a, T b, T c);
  T slowConvert(double a);
  T slowFromInteger(uint64_t magnitude, bool negative);

  Rounding mode;
  uint8_t &flags;
};

} // namespace dspc::sim

#endif

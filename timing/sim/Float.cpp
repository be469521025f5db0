//===- Float.cpp - RISC-V floating point, bit for bit ---------------------===//
//
// APFloat's results are right, but its status is not RISC-V's: it reports no
// overflow when it rounds to the largest number, and no underflow when it
// rounds up to the smallest normal one. So each operation is done in quad
// precision, where nothing overflows, and rounded to odd. Narrowing that gives
// the same result as rounding once, and the flags follow from their definition.
//
//===----------------------------------------------------------------------===//

#include "timing/sim/Float.h"

#include "llvm/ADT/APFloat.h"

using namespace llvm;
using namespace dspc::sim;

static RoundingMode modeOf(Rounding mode) {
  constexpr RoundingMode modes[] = {
      APFloat::rmNearestTiesToEven, APFloat::rmTowardZero,
      APFloat::rmTowardNegative, APFloat::rmTowardPositive,
      APFloat::rmNearestTiesToAway};
  return modes[static_cast<unsigned>(mode)];
}

template <typename T> static APFloat widen(T value) {
  APFloat wide(value);
  bool lost;
  wide.convert(APFloat::IEEEquad(), APFloat::rmTowardZero, &lost);
  return wide;
}

/// Rounds `value`, which an operation truncated with `status`, to odd.
static void keepSticky(APFloat &value, APFloat::opStatus status) {
  if (status & APFloat::opInexact)
    value = APFloat(APFloat::IEEEquad(), value.bitcastToAPInt() | 1);
}

/// Rounds `wide`, which is no NaN, to `T`.
template <typename T>
static T narrow(const APFloat &wide, Rounding mode, uint8_t &flags) {
  using Limits = std::numeric_limits<T>;
  const fltSemantics &format =
      sizeof(T) == 4 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
  APFloat result = wide;
  bool lost;
  if (result.convert(format, modeOf(mode), &lost) != APFloat::opOK) {
    // The exponent after rounding, if its range had no bounds.
    int exponent = ilogb(wide);
    APFloat significand = scalbn(wide, -exponent, APFloat::rmTowardZero);
    significand.convert(format, modeOf(mode), &lost);
    exponent += ilogb(significand);
    flags |= Inexact | (exponent >= Limits::max_exponent ? Overflow : 0) |
             (exponent < Limits::min_exponent - 1 ? Underflow : 0);
  }
  return std::bit_cast<T>(static_cast<typename FloatUnit<T>::Bits>(
      result.bitcastToAPInt().getZExtValue()));
}

static APFloat sumOf(const APFloat &a, const APFloat &b, Rounding mode) {
  APFloat sum = a;
  keepSticky(sum, sum.add(b, APFloat::rmTowardZero));
  // The sign of an exact zero depends on the mode.
  if (sum.isZero()) {
    sum = a;
    sum.add(b, modeOf(mode));
  }
  return sum;
}

template <typename T> T FloatUnit<T>::slowAdd(T a, T b) {
  if (std::isunordered(a, b))
    return nan(isSignaling(a) || isSignaling(b));
  APFloat sum = sumOf(widen(a), widen(b), mode);
  return sum.isNaN() ? nan(true) : narrow<T>(sum, mode, flags);
}

template <typename T> T FloatUnit<T>::slowMultiply(T a, T b) {
  if (std::isunordered(a, b))
    return nan(isSignaling(a) || isSignaling(b));
  // Quad precision holds the whole product.
  APFloat product = widen(a) * widen(b);
  return product.isNaN() ? nan(true) : narrow<T>(product, mode, flags);
}

template <typename T> T FloatUnit<T>::slowMultiplyAdd(T a, T b, T c) {
  if (std::isunordered(a, b))
    return nan(isSignaling(a) || isSignaling(b) || isSignaling(c));
  APFloat product = widen(a) * widen(b);
  // Zero times infinity is invalid even if the addend is a quiet NaN.
  if (product.isNaN() || std::isnan(c))
    return nan(product.isNaN() || isSignaling(c));
  APFloat sum = sumOf(product, widen(c), mode);
  return sum.isNaN() ? nan(true) : narrow<T>(sum, mode, flags);
}

template <typename T> T FloatUnit<T>::slowDivide(T a, T b) {
  if (std::isunordered(a, b))
    return nan(isSignaling(a) || isSignaling(b));
  APFloat quotient = widen(a);
  APFloat::opStatus status = quotient.divide(widen(b), APFloat::rmTowardZero);
  if (quotient.isNaN())
    return nan(true);
  if (status & APFloat::opDivByZero)
    flags |= DivideByZero;
  keepSticky(quotient, status);
  return narrow<T>(quotient, mode, flags);
}

template <typename T> T FloatUnit<T>::slowSquareRoot(T a) {
  if (std::isnan(a) || a < 0)
    return nan(a < 0 || isSignaling(a));
  // APFloat has no square root. The true one lies within half a unit of the
  // host's, so any point on the same side of it rounds alike.
  APFloat root = widen(std::sqrt(a));
  APFloat::cmpResult side = (root * root).compare(widen(a));
  if (side != APFloat::cmpEqual)
    root.next(/*nextDown=*/side == APFloat::cmpGreaterThan);
  return narrow<T>(root, mode, flags);
}

template <typename T> T FloatUnit<T>::slowConvert(double a) {
  return narrow<T>(widen(a), mode, flags);
}

template <typename T>
T FloatUnit<T>::slowFromInteger(uint64_t magnitude, bool negative) {
  APFloat wide(APFloat::IEEEquad(), magnitude);
  return narrow<T>(negative ? -wide : wide, mode, flags);
}

template <typename T> T FloatUnit<T>::roundToIntegral(T a) const {
  switch (mode) {
  case Rounding::TowardZero:
    return std::trunc(a);
  case Rounding::Down:
    return std::floor(a);
  case Rounding::Up:
    return std::ceil(a);
  case Rounding::NearestAway:
    return std::round(a);
  default:
    return std::rint(a);
  }
}

template <typename T> T FloatUnit<T>::minimumOrMaximum(T a, T b, bool maximum) {
  if (isSignaling(a) || isSignaling(b))
    flags |= Invalid;
  if (std::isnan(a))
    return std::isnan(b) ? nan(false) : b;
  if (std::isnan(b))
    return a;
  bool aIsLess = a == b ? std::signbit(a) : a < b;
  return aIsLess == maximum ? b : a;
}

template <typename T> unsigned FloatUnit<T>::classify(T a) {
  if (std::isnan(a))
    return isSignaling(a) ? 1 << 8 : 1 << 9;
  // The classes lie in the order of their values, around the two zeros.
  unsigned distance = a == 0 ? 0 : std::isinf(a) ? 3 : std::isnormal(a) ? 2 : 1;
  return std::signbit(a) ? 1 << (3 - distance) : 1 << (4 + distance);
}

template class dspc::sim::FloatUnit<float>;
template class dspc::sim::FloatUnit<double>;

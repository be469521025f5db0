//===- Range.cpp - Strided intervals that may wrap around -----------------===//

#include "timing/wcet/Range.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace dspc::wcet {

static uint64_t lowestBit(uint64_t value) { return value & -value; }
static uint64_t lowMask(unsigned count) {
  return llvm::maskTrailingOnes<uint64_t>(std::min(count, 64U));
}
static Wide magnitude(Wide value) { return value < 0 ? -value : value; }

static uint64_t commonStride(uint64_t a, uint64_t b) {
  return a == 1 || b == 1 ? 1 : std::gcd(a, b);
}

/// All numbers with the same `count` low bits as `value`.
static Range withLowBits(unsigned bits, uint64_t value, unsigned count) {
  if (count >= bits)
    return Range::constant(bits, value);
  uint32_t stride = 1U << std::min(count, 31U);
  return {value & (stride - 1), lowMask(bits) - (stride - 1), stride,
          static_cast<uint8_t>(bits)};
}

Range Range::between(unsigned bits, Wide min, Wide max, uint64_t stride) {
  if (min == max)
    return constant(bits, min);
  if (max - min > lowMask(bits))
    return withLowBits(bits, min, std::countr_zero(stride));
  if (stride > UINT32_MAX)
    stride = std::min<uint64_t>(lowestBit(stride), 1U << 31);
  return {static_cast<uint64_t>(min) & lowMask(bits),
          static_cast<uint64_t>(max - min), static_cast<uint32_t>(stride),
          static_cast<uint8_t>(bits)};
}

Range Range::ofSize(unsigned bits, unsigned size, bool isSigned) {
  return all(8 * size).extend(bits, isSigned);
}

Range::Bounds Range::bounds(bool isSigned) const {
  uint64_t bias = isSigned ? 1ULL << (bits - 1) : 0;
  uint64_t start = (first + bias) & mask();
  if (span <= mask() - start)
    return {Wide(start) - bias, Wide(start) + span - bias};
  uint64_t low = lowestBit(stride) - 1;
  return {Wide(start & low) - bias,
          Wide((mask() & ~low) | (start & low)) - bias};
}

unsigned Range::knownLowBits() const {
  return span ? std::countr_zero(stride) : bits;
}

/// The stride that is left between its bounds, where it may have wrapped.
static uint64_t strideWithin(const Range &range, Range::Bounds bounds) {
  bool isWhole =
      bounds.max - bounds.min == range.span &&
      (static_cast<uint64_t>(bounds.min) & range.mask()) == range.first;
  return isWhole ? range.stride : lowestBit(range.stride);
}

bool Range::contains(const Range &other) const {
  uint64_t distance = (other.first - first) & mask();
  if (!span)
    return !distance && !other.span;
  if (stride != 1 && (distance % stride || other.stride % stride))
    return false;
  return Wide(distance) + other.span <= span ||
         (isUnbounded() && std::has_single_bit(stride));
}

Range Range::join(const Range &other) const {
  if (*this == other)
    return *this;
  auto from = [](const Range &a, const Range &b) {
    uint64_t distance = (b.first - a.first) & a.mask();
    return std::pair(std::max<Wide>(a.span, Wide(distance) + b.span), distance);
  };
  auto own = from(*this, other), theirs = from(other, *this);
  bool startsHere = own.first <= theirs.first;
  auto [length, distance] = startsHere ? own : theirs;
  Wide start = startsHere ? first : other.first;
  return between(bits, start, start + length,
                 commonStride(commonStride(stride, other.stride), distance));
}

std::optional<Range> Range::meet(const Range &other) const {
  if (!span)
    return other.contains(*this) ? std::optional(*this) : std::nullopt;
  if (!other.span || other.stride > stride)
    return other.meet(*this);
  std::optional<Range> result;
  auto addPiece = [&](uint64_t from, uint64_t to) {
    to = std::min(to, span);
    if (from > to)
      return;
    if (stride != 1) {
      from += (stride - from % stride) % stride;
      to -= to % stride;
      if (from > to)
        return;
    }
    Range piece = between(bits, Wide(first) + from, Wide(first) + to, stride);
    result = result ? result->join(piece) : piece;
  };
  uint64_t start = (other.first - first) & mask();
  bool wraps = other.span > mask() - start;
  addPiece(start, wraps ? mask() : start + other.span);
  if (wraps)
    addPiece(0, (start + other.span) & mask());
  return result;
}

std::optional<Range> Range::without(uint64_t value) const {
  value &= mask();
  if (!span)
    return first == value ? std::nullopt : std::optional(*this);
  if (isUnbounded() && std::has_single_bit(stride) && contains(value))
    return between(bits, Wide(value) + stride, Wide(value) + span, stride);
  if (value == first)
    return between(bits, Wide(first) + stride, Wide(first) + span, stride);
  if (value == ((first + span) & mask()))
    return between(bits, first, Wide(first) + span - stride, stride);
  return *this;
}

Range Range::widen(const Range &next) const {
  Range both = join(next);
  unsigned known = both.knownLowBits();
  Range widest = withLowBits(bits, both.first, known);
  auto [min, max] = both.bounds(/*isSigned=*/true);
  for (unsigned width : {8U, 16U, bits - 1U}) {
    Wide limit = Wide(1) << width;
    if (min >= -limit && max < limit)
      return *widest.meet(between(bits, min < 0 ? -limit : 0, limit - 1));
  }
  return widest;
}

Range Range::operator+(const Range &other) const {
  if (!other.span)
    return plus(other.first);
  if (!span)
    return other.plus(first);
  Wide start = Wide(first) + other.first;
  return between(bits, start, start + span + other.span,
                 commonStride(stride, other.stride));
}

Range Range::times(int64_t factor) const {
  uint64_t size = magnitude(factor), start = first * size;
  auto length = static_cast<unsigned __int128>(span) * size;
  Range result =
      length > mask()
          ? withLowBits(bits, start, knownLowBits() + std::countr_zero(size))
          : between(bits, start, start + Wide(length), stride * size);
  return factor < 0 ? -result : result;
}

/// The least and the greatest of `op` on the corners.
template <typename Op>
static Range::Bounds corners(Range::Bounds a, Range::Bounds b, Op op) {
  auto [min, max] = std::minmax(
      {op(a.min, b.min), op(a.min, b.max), op(a.max, b.min), op(a.max, b.max)});
  return {min, max};
}

Range Range::operator*(const Range &other) const {
  if (!other.span)
    return times(other.signedFirst());
  if (!span)
    return other.times(signedFirst());
  auto [min, max] = corners(bounds(true), other.bounds(true),
                            [](Wide a, Wide b) { return a * b; });
  unsigned known = std::min(knownLowBits(), other.knownLowBits());
  Range low = withLowBits(bits, first * other.first, known);
  return low.meet(between(bits, min, max)).value_or(low);
}

/// How many low bits are surely 0.
static unsigned lowZeros(const Range &range) {
  return std::min<unsigned>(range.knownLowBits(),
                            std::countr_zero(range.first));
}

/// All ones up to the highest bit that either may have.
static Wide bitCeiling(const Range &a, const Range &b) {
  return lowMask(std::bit_width(
      static_cast<uint64_t>(a.bounds(false).max | b.bounds(false).max)));
}

/// Whether it holds only two numbers, like a condition turned into a mask.
static bool isPair(const Range &range) {
  return range.span && range.span == range.stride;
}

Range Range::operator&(const Range &other) const {
  if (!span)
    return other.span ? other & *this : constant(bits, first & other.first);
  for (auto [pair, rest] : {std::pair(this, &other), std::pair(&other, this)})
    if (isPair(*pair))
      return (*rest & constant(bits, pair->first))
          .join(*rest & constant(bits, pair->at(1)));
  auto [min, max] = bounds(false);
  unsigned known = std::max({std::min(knownLowBits(), other.knownLowBits()),
                             lowZeros(*this), lowZeros(other)});
  Range low = withLowBits(bits, first & other.first, known);
  if (other.span)
    return low.meet(between(bits, 0, std::min(max, other.bounds(false).max)))
        .value_or(low);
  if (!(other.first & ~lowMask(knownLowBits())))
    return constant(bits, first & other.first);

  // A mask of adjacent ones cuts off high bits and rounds down.
  unsigned zeros = std::countr_zero(other.first),
           width = std::bit_width(other.first);
  if ((other.first | lowMask(zeros)) != lowMask(width))
    return low.meet(between(bits, 0, std::min<Wide>(max, other.first)))
        .value_or(low);
  Range cut = truncate(width);
  if (zeros && cut.knownLowBits() >= zeros)
    cut = cut.plus(-(first & lowMask(zeros)));
  else if (zeros)
    cut =
        between(width, cut.first & ~lowMask(zeros),
                (Wide(cut.first) + cut.span) >> zeros << zeros, 1ULL << zeros);
  return cut.extend(bits, false);
}

Range Range::operator|(const Range &other) const {
  if (!span && !other.span)
    return constant(bits, first | other.first);
  Bounds a = bounds(false), b = other.bounds(false);
  if (a.max <= lowMask(lowZeros(other)) || b.max <= lowMask(lowZeros(*this)))
    return *this + other;
  Range low = withLowBits(bits, first | other.first,
                          std::min(knownLowBits(), other.knownLowBits()));
  return low
      .meet(between(bits, std::max(a.min, b.min),
                    std::min(bitCeiling(*this, other), a.max + b.max)))
      .value_or(low);
}

Range Range::operator^(const Range &other) const {
  if (!span)
    return other.span ? other ^ *this : constant(bits, first ^ other.first);
  if (!other.span && other.first == 0)
    return *this;
  if (!other.span && other.first == mask())
    return (-*this).plus(-1);
  Range low = withLowBits(bits, first ^ other.first,
                          std::min(knownLowBits(), other.knownLowBits()));
  Bounds a = bounds(true), b = other.bounds(true);
  Wide top = lowMask(std::bit_width(
      static_cast<uint64_t>(std::max({a.max, b.max, -1 - a.min, -1 - b.min}))));
  return low.meet(between(bits, a.min < 0 || b.min < 0 ? -1 - top : 0, top))
      .value_or(low);
}

Range Range::shiftLeft(const Range &amount) const {
  auto [least, most] = (amount & constant(amount.bits, bits - 1)).bounds(false);
  Range shifted = times(static_cast<int64_t>(1ULL << least));
  if (least == most)
    return shifted;
  Range low = withLowBits(bits, 0, lowZeros(shifted));
  auto [min, max] = corners(bounds(true), {least, most},
                            [](Wide a, Wide b) { return a * (Wide(1) << b); });
  return low.meet(between(bits, min, max)).value_or(low);
}

Range Range::shiftRight(const Range &amount, bool isSigned) const {
  Bounds by = (amount & constant(amount.bits, bits - 1)).bounds(false),
         own = bounds(isSigned);
  auto [min, max] = corners(own, by, [](Wide a, Wide b) { return a >> b; });
  uint64_t step = strideWithin(*this, own);
  bool keepsStride = by.min == by.max && !(step & lowMask(by.min));
  return between(bits, min, max, keepsStride ? step >> by.min : 1);
}

Range Range::quotient(const Range &divisor, bool isSigned) const {
  Bounds a = bounds(isSigned), b = divisor.bounds(isSigned);
  if (b.min > 0 || b.max < 0) {
    auto [min, max] = corners(a, b, [](Wide x, Wide y) { return x / y; });
    return between(bits, min, max);
  }
  Wide size = std::max(magnitude(a.min), magnitude(a.max));
  return between(bits, a.min < 0 || b.min < 0 ? -size - 1 : -1, size);
}

Range Range::remainder(const Range &divisor, bool isSigned) const {
  Bounds a = bounds(isSigned), b = divisor.bounds(isSigned);
  Wide min = std::min<Wide>(a.min, 0), max = std::max<Wide>(a.max, 0);
  if (b.min <= 0 && b.max >= 0)
    return between(bits, min, max);
  if (b.min == b.max && a.min / b.min == a.max / b.min)
    return between(bits, a.min % b.min, a.max % b.min);
  Wide size = std::max(magnitude(b.min), magnitude(b.max)) - 1;
  return between(bits, std::max(min, -size), std::min(max, size));
}

Range Range::upperProduct(const Range &other, bool isSigned,
                          bool otherIsSigned) const {
  auto [min, max] = corners(
      bounds(isSigned), other.bounds(otherIsSigned), [&](Wide a, Wide b) {
        // Two factors of 64 bits without signs need all 128.
        auto product = static_cast<unsigned __int128>(a) * b;
        return isSigned ? Wide(product) >> bits : Wide(product >> bits);
      });
  return between(bits, min, max);
}

Range Range::truncate(unsigned toBits) const {
  return between(toBits, first, Wide(first) + span, stride);
}

Range Range::extend(unsigned toBits, bool isSigned) const {
  if (toBits == bits)
    return *this;
  Bounds own = bounds(isSigned);
  return between(toBits, own.min, own.max, strideWithin(*this, own));
}

} // namespace dspc::wcet

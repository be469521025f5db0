//===- FloatOps.h - What each floating-point instruction computes ---------===//

#ifndef DSPC_TIMING_SIM_FLOATOPS_H
#define DSPC_TIMING_SIM_FLOATOPS_H

#include "timing/isa/Instruction.h"
#include "timing/sim/Float.h"

#include "llvm/ADT/STLForwardCompat.h"

namespace dspc::sim {

/// The form of `single` that works on `T`.
template <typename T> constexpr isa::Op formFor(isa::Op single) {
  using llvm::to_underlying;
  constexpr int toDouble =
      to_underlying(isa::Op::FmaddD) - to_underlying(isa::Op::FmaddS);
  static_assert(to_underlying(isa::Op::FcvtSLu) + toDouble ==
                to_underlying(isa::Op::FcvtDLu));
  return static_cast<isa::Op>(to_underlying(single) +
                              (sizeof(T) == 8 ? toDouble : 0));
}

/// The result of an instruction of F (`T` is `float`) or of D, other than a
/// load or store, from the contents of its source registers. `Word` is an
/// integer register.
template <typename T, typename Word>
[[gnu::always_inline]] inline uint64_t
computeFloat(isa::Op op, uint64_t first, uint64_t second, uint64_t third,
             Rounding mode, uint8_t &flags) {
  using isa::Op;
  using Unit = FloatUnit<T>;
  using Single = FloatUnit<float>;
  Unit unit(mode, flags);
  T a = Unit::unbox(first), b = Unit::unbox(second);
  auto withSignOf = [&](typename Unit::Bits sign) {
    return Unit::boxBits((Unit::unboxBits(first) & ~Unit::signBit) |
                         (sign & Unit::signBit));
  };
  switch (op) {
  case formFor<T>(Op::FmaddS):
    return Unit::box(unit.multiplyAdd(a, b, Unit::unbox(third)));
  case formFor<T>(Op::FmsubS):
    return Unit::box(unit.multiplyAdd(a, b, -Unit::unbox(third)));
  case formFor<T>(Op::FnmsubS):
    return Unit::box(unit.multiplyAdd(-a, b, Unit::unbox(third)));
  case formFor<T>(Op::FnmaddS):
    return Unit::box(unit.multiplyAdd(-a, b, -Unit::unbox(third)));
  case formFor<T>(Op::FaddS):
    return Unit::box(unit.add(a, b));
  case formFor<T>(Op::FsubS):
    return Unit::box(unit.add(a, -b));
  case formFor<T>(Op::FmulS):
    return Unit::box(unit.multiply(a, b));
  case formFor<T>(Op::FdivS):
    return Unit::box(unit.divide(a, b));
  case formFor<T>(Op::FsqrtS):
    return Unit::box(unit.squareRoot(a));
  case formFor<T>(Op::FsgnjS):
    return withSignOf(Unit::unboxBits(second));
  case formFor<T>(Op::FsgnjnS):
    return withSignOf(~Unit::unboxBits(second));
  case formFor<T>(Op::FsgnjxS):
    return withSignOf(Unit::unboxBits(first) ^ Unit::unboxBits(second));
  case formFor<T>(Op::FminS):
    return Unit::box(unit.minimumOrMaximum(a, b, /*maximum=*/false));
  case formFor<T>(Op::FmaxS):
    return Unit::box(unit.minimumOrMaximum(a, b, /*maximum=*/true));
  case formFor<T>(Op::FeqS):
    return unit.equal(a, b);
  case formFor<T>(Op::FltS):
    return unit.less(a, b, /*orEqual=*/false);
  case formFor<T>(Op::FleS):
    return unit.less(a, b, /*orEqual=*/true);
  case formFor<T>(Op::FclassS):
    return Unit::classify(a);
  case formFor<T>(Op::FcvtWS):
    return Word(unit.template toInteger<int32_t>(a));
  case formFor<T>(Op::FcvtWuS):
    return Word(int32_t(unit.template toInteger<uint32_t>(a)));
  case formFor<T>(Op::FcvtLS):
    return unit.template toInteger<int64_t>(a);
  case formFor<T>(Op::FcvtLuS):
    return unit.template toInteger<uint64_t>(a);
  case formFor<T>(Op::FcvtSW):
    return Unit::box(unit.fromInteger(int32_t(first)));
  case formFor<T>(Op::FcvtSWu):
    return Unit::box(unit.fromInteger(uint32_t(first)));
  case formFor<T>(Op::FcvtSL):
    return Unit::box(unit.fromInteger(int64_t(first)));
  case formFor<T>(Op::FcvtSLu):
    return Unit::box(unit.fromInteger(first));
  case sizeof(T) == 4 ? Op::FmvXW:
    Op::FmvXD : return Word(std::make_signed_t<typename Unit::Bits>(first));
  case sizeof(T) == 4 ? Op::FmvWX:
    Op::FmvDX : return Unit::boxBits(first);
  case Op::FcvtSD:
    return Single::box(Single(mode, flags).convert(a));
  case Op::FcvtDS:
    return Unit::box(unit.convert(Single::unbox(first)));
  default:
    llvm_unreachable("not a floating-point operation");
  }
}

} // namespace dspc::sim

#endif

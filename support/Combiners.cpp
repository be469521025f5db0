//===- Combiners.cpp - The operations whose order is free, in either IR ---===//

#include "support/Combiners.h"

using namespace llvm;
using namespace dspc;

namespace {
struct Row {
  StringLiteral inLlvm, inArith;
  Combiner kind;
  bool isFloat = false, commutes = true;
};
} // namespace

static constexpr Row rows[] = {
    {"add", "arith.addi", Combiner::Add},
    {"sub", "arith.subi", Combiner::Add, false, false},
    {"fadd", "arith.addf", Combiner::Add, true},
    {"fsub", "arith.subf", Combiner::Add, true, false},
    {"mul", "arith.muli", Combiner::Mul},
    {"fmul", "arith.mulf", Combiner::Mul, true},
    {"and", "arith.andi", Combiner::And},
    {"or", "arith.ori", Combiner::Or},
    {"xor", "arith.xori", Combiner::Xor},
    {"llvm.smin", "arith.minsi", Combiner::MinS},
    {"llvm.smax", "arith.maxsi", Combiner::MaxS},
    {"llvm.umin", "arith.minui", Combiner::MinU},
    {"llvm.umax", "arith.maxui", Combiner::MaxU}};

std::optional<Combining> dspc::combiningOf(StringRef name,
                                           bool mayReassociate) {
  for (const Row &row : rows)
    if ((name == row.inLlvm || name == row.inArith) &&
        (mayReassociate || !row.isFloat))
      return Combining{row.kind, row.commutes};
  return std::nullopt;
}

std::optional<Combiner> dspc::extremeOf(StringRef predicate, bool picksLeft) {
  if (predicate.size() != 3)
    return std::nullopt;
  bool isMinimum = (predicate[1] == 'l') == picksLeft;
  if (predicate[0] == 's')
    return isMinimum ? Combiner::MinS : Combiner::MaxS;
  return isMinimum ? Combiner::MinU : Combiner::MaxU;
}

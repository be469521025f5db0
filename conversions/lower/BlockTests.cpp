//===- BlockTests.cpp - Test blocks of one matrix for overlap -------------===//
//
// The longest step of either block is taken for the length of a row. Modulo
// that, each block is one run of columns, and the two runs must not meet.
//
//===----------------------------------------------------------------------===//

#include "conversions/lower/BlockTests.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace dspc;
using Predicate = arith::CmpIPredicate;

bool dspc::isBlock(spec::ViewOp view) {
  return !view.hasTable() && (view.getType().getRank() > 1 ||
                              !view.getType().isLastDimUnitStride());
}

namespace {
/// In bytes. A dimension with one subscript has a step of 0.
struct Dimension {
  Value step, span;
};
} // namespace

static SmallVector<Dimension> dimensionsOf(spec::ViewOp view, Value size,
                                           ImplicitLocOpBuilder &b) {
  Type type = size.getType();
  Value zero = arith::ConstantIntOp::create(b, type, 0);
  auto cast = [&](Value index) {
    return b.createOrFold<arith::IndexCastOp>(type, index);
  };
  SmallVector<Dimension> dimensions;
  for (auto [first, last, stride] :
       llvm::zip_equal(view.getFirst(), view.getLast(), view.getStrides())) {
    Value length = b.createOrFold<arith::SubIOp>(cast(last), cast(first));
    Value step = b.createOrFold<arith::MulIOp>(cast(stride), size);
    step = b.createOrFold<arith::MaxSIOp>(
        step, b.createOrFold<arith::SubIOp>(zero, step));
    step = arith::SelectOp::create(
        b, arith::CmpIOp::create(b, Predicate::sgt, length, zero), step, zero);
    dimensions.push_back({step, arith::MulIOp::create(b, step, length)});
  }
  return dimensions;
}

Value dspc::orSideBySide(Value isApart, PlacedView lhs, PlacedView rhs,
                         uint64_t size, ImplicitLocOpBuilder &b) {
  auto branch =
      scf::IfOp::create(b, isApart.getType(), isApart, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, isApart);
  b.setInsertionPointToEnd(branch.elseBlock());

  Value bytes = arith::ConstantIntOp::create(b, lhs.begin.getType(),
                                             static_cast<int64_t>(size));
  SmallVector<Dimension> left = dimensionsOf(lhs.view, bytes, b),
                         right = dimensionsOf(rhs.view, bytes, b);
  Value pitch = bytes;
  for (const Dimension &dimension : llvm::concat<Dimension>(left, right))
    pitch = arith::MaxUIOp::create(b, pitch, dimension.step);
  auto widthOf = [&](ArrayRef<Dimension> dimensions) {
    Value width = bytes;
    for (auto [step, span] : dimensions)
      width = arith::SelectOp::create(
          b, arith::CmpIOp::create(b, Predicate::eq, step, pitch), width,
          arith::AddIOp::create(b, width, span));
    return width;
  };
  Value isRising =
      arith::CmpIOp::create(b, Predicate::ule, lhs.begin, rhs.begin);
  auto ordered = [&](Value one, Value other) {
    return std::pair<Value, Value>{
        arith::SelectOp::create(b, isRising, one, other),
        arith::SelectOp::create(b, isRising, other, one)};
  };
  Value leftWidth = widthOf(left);
  auto [lowWidth, highWidth] = ordered(leftWidth, widthOf(right));
  auto [low, high] = ordered(lhs.begin, rhs.begin);
  Value column =
      arith::RemUIOp::create(b, arith::SubIOp::create(b, high, low), pitch);
  Value startsBehind =
      arith::CmpIOp::create(b, Predicate::ule, lowWidth, column);
  Value endsInRow = arith::CmpIOp::create(
      b, Predicate::ule, highWidth, arith::SubIOp::create(b, pitch, column));
  scf::YieldOp::create(
      b, arith::AndIOp::create(b, startsBehind, endsInRow).getResult());
  return branch.getResult(0);
}

//===- RowSums.cpp - Integer sums that run along each lane's row ----------===//
//
// Where each lane would walk along a row of its own, a sum of integers need not
// be transposed step by step. Each row is added up in a vector, in any order,
// and one tree of shuffles then puts the totals side by side.
//
//===----------------------------------------------------------------------===//

#include "passes/vectorize/RowSums.h"

#include "passes/vectorize/Vectorizer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static constexpr int64_t minTrips = 8;
static constexpr size_t maxBodySize = 24;

bool dspc::isIntegerSum(AffineForOp loop) {
  Block *body = loop.getBody();
  return loop.getNumResults() != 0 && loop.getStepAsInt() == 1 &&
         llvm::all_of(
             llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues()),
             [](auto pair) {
               auto [carried, next] = pair;
               auto sum = next.template getDefiningOp<arith::AddIOp>();
               return sum && next.hasOneUse() && carried.hasOneUse() &&
                      *carried.user_begin() == sum;
             }) &&
         llvm::all_of(body->without_terminator(), [](Operation &op) {
           return op.getNumRegions() == 0 &&
                  (isa<AffineLoadOp>(op) || isMemoryEffectFree(&op));
         });
}

unsigned dspc::findRowSumWidth(AffineForOp loop, Value counter, unsigned lanes,
                               unsigned copies) {
  spec::TargetAttr target = spec::targetOf(loop);
  Value along = loop.getInductionVar();
  if (!isIntegerSum(loop) || lanes < 4 ||
      2 * lanes * copies * loop.getNumResults() > target.getRegisters() ||
      plainTrips(loop).value_or(minTrips) < minTrips ||
      !llvm::hasNItemsOrLess(*loop.getBody(), maxBodySize))
    return 0;
  unsigned bits = 16;
  bool crosses = false;
  for (const MemoryAccess &access : accessesIn(loop)) {
    if (access.dependsOn(along) && !isContiguous(access, along))
      return 0;
    bits = std::max(bits, bitsOf(access.type().getElementType()));
    crosses |= crossesLanes(access, counter, along);
  }
  unsigned width = target.getVectorBits() / bits;
  if (std::optional<int64_t> trips = plainTrips(loop))
    width = std::min<unsigned>(width, llvm::bit_floor<uint64_t>(*trips));
  return crosses && width >= 4 && !Varying({loop}, along).obstacle() ? width
                                                                     : 0;
}

/// Adds each two neighbours of `lhs` and then `rhs`, which may be null.
static Value addNeighbours(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  int64_t size =
      cast<VectorType>(lhs.getType()).getNumElements() / (rhs ? 1 : 2);
  auto every = [&](int64_t parity) -> Value {
    return vector::ShuffleOp::create(
        b, lhs, rhs ? rhs : lhs,
        llvm::map_to_vector(llvm::seq(size),
                            [&](int64_t at) { return 2 * at + parity; }));
  };
  Value even = every(0);
  return arith::AddIOp::create(b, even, every(1));
}

/// The sum of each of `rows`, side by side.
static Value addUpEach(ImplicitLocOpBuilder &b, SmallVector<Value> rows) {
  for (int64_t parts =
           cast<VectorType>(rows.front().getType()).getNumElements();
       parts > 1; parts /= 2) {
    SmallVector<Value> halved;
    for (size_t i = 0; i < rows.size(); i += 2)
      halved.push_back(
          addNeighbours(b, rows[i], rows.size() > 1 ? rows[i + 1] : Value()));
    rows = halved;
  }
  return join(b, rows);
}

SmallVector<Value> Vectorizer::widenTerms(Value counted) {
  mapCounter();
  SmallVector<Value> terms;
  for (Operation &op : loop.getBody()->without_terminator())
    if (!llvm::is_contained(loop.getYieldedValues(), op.getResult(0)))
      widen(&op);
  for (auto [carried, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    Operation *sum = next.getDefiningOp();
    Value term = sum->getOperand(sum->getOperand(0) == carried ? 1 : 0),
          vector = vectorOf(term);
    auto product = term.getDefiningOp<arith::MulIOp>();
    auto orZero = [&](Value value) -> Value {
      return arith::SelectOp::create(b, counted, value,
                                     splat(getElementTypeOrSelf(value), 0));
    };
    if (counted && product && term.getType().isInteger(32) &&
        llvm::all_of(product.getOperands(), fitsSignedHalf)) {
      // That keeps the product one of 16-bit numbers.
      Value half = arith::TruncIOp::create(b, wide(b.getI16Type()),
                                           vectorOf(product.getLhs()));
      half = arith::ExtSIOp::create(b, vector.getType(), orZero(half));
      vector = arith::MulIOp::create(b, half, vectorOf(product.getRhs()));
    } else if (counted) {
      vector = orZero(vector);
    }
    terms.push_back(vector);
  }
  return terms;
}

void Vectorizer::sumAlongRows(AffineForOp inner, int64_t width) {
  spec::TargetAttr target = spec::targetOf(inner);
  Varying along({inner}, inner.getInductionVar());
  AppliedMap lower = scalar(lowerBoundOf(inner)),
             upper = scalar(upperBoundOf(inner));
  Value start = AffineMaxOp::create(b, lower.map, lower.operands),
        end = AffineMinOp::create(b, upper.map, upper.operands);
  Value step = arith::ConstantIndexOp::create(b, width),
        last = arith::SubIOp::create(b, end, step);
  bool isWhole =
      inner.hasConstantBounds() && plainTrips(inner).value_or(1) % width == 0;
  bool hasMasks = along.suitsMasks(target);
  auto types = llvm::map_to_vector(
      inner.getResultTypes(), [&](Type type) -> Type { return wide(type); });

  // Without masks the last vector moves back, for which the row must be long
  // enough.
  OpBuilder::InsertionGuard restore(b);
  scf::IfOp isLong;
  if (!isWhole && !hasMasks) {
    isLong = scf::IfOp::create(
        b, types,
        arith::CmpIOp::create(b, arith::CmpIPredicate::sle, start, last),
        /*withElseRegion=*/true);
    b.setInsertionPointToEnd(isLong.elseBlock());
    keepStructure(inner);
    scf::YieldOp::create(
        b, llvm::map_to_vector(inner.getResults(),
                               [&](Value result) { return vectorOf(result); }));
    b.setInsertionPointToEnd(isLong.thenBlock());
  }

  SmallVector<Value> zeros;
  for (int64_t lane = 0; lane < lanes; ++lane)
    for (Type type : inner.getResultTypes()) {
      int64_t parts =
          std::min<int64_t>(width / 2, target.getVectorBits() / bitsOf(type));
      zeros.push_back(arith::ConstantOp::create(
          b, b.getZeroAttr(VectorType::get({parts}, type))));
    }
  auto runs = scf::ForOp::create(b, start, end, step, zeros);
  markFinished(runs);
  b.setInsertionPointToEnd(runs.getBody());
  Value at = runs.getInductionVar(), counted;
  Value from = isLong ? arith::MinSIOp::create(b, at, last) : at;
  SetVector<Value> used;
  getUsedValuesDefinedAbove(inner.getRegion(), used);
  SmallVector<Value> partials;
  for (int64_t lane = 0; lane < lanes; ++lane) {
    Vectorizer row(inner, along, width, from, prefetches, b);
    row.copies = copies;
    for (Value value : used)
      if (varying.contains(value))
        row.copies.map(
            value,
            vector::ExtractOp::create(b, vectorOf(value), lane).getResult());
    AppliedMap own = plus(first, lane);
    row.copies.map(counter,
                   AffineApplyOp::create(b, own.map, own.operands).getResult());
    if (isLong && !counted)
      counted = arith::XOrIOp::create(
          b, row.lanesBelow(arith::SubIOp::create(b, at, from)),
          row.splat(b.getI1Type(), 1));
    else if (!isWhole && !counted)
      counted = row.lanesBelow(
          arith::MinSIOp::create(b, arith::SubIOp::create(b, end, at), step));
    row.mask = isLong ? Value() : counted;
    for (Value term : row.widenTerms(counted)) {
      Value partial = runs.getRegionIterArg(partials.size());
      while (term.getType() != partial.getType())
        term = addNeighbours(b, term, {});
      partials.push_back(arith::AddIOp::create(b, partial, term));
    }
  }
  scf::YieldOp::create(b, partials);

  b.setInsertionPointAfter(runs);
  SmallVector<Value> sums;
  for (auto [position, init] : llvm::enumerate(inner.getInits())) {
    auto rows =
        llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) -> Value {
          return runs.getResult(lane * inner.getNumResults() + position);
        });
    Value total = addUpEach(b, rows);
    sums.push_back(arith::AddIOp::create(b, total, vectorOf(init)));
  }
  if (isLong)
    scf::YieldOp::create(b, sums);
  copies.map(inner.getResults(),
             isLong ? ValueRange(isLong.getResults()) : ValueRange(sums));
}

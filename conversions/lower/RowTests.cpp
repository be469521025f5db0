//===- RowTests.cpp - Overlap tests on tables of rows or offsets ----------===//
//
// Rows that were allocated one after the other lie in rising or falling order,
// and two such tables are compared in one merging pass. Others are compared
// pair by pair, if that costs little beside one pass over their elements.
//
//===----------------------------------------------------------------------===//

#include "conversions/lower/RowTests.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace dspc;
using Predicate = arith::CmpIPredicate;

/// Unrolled for each test, these loops would outweigh the nest.
static void keepShort(scf::ForOp loop) {
  Builder b(loop);
  MLIRContext *context = b.getContext();
  auto unroll = LLVM::LoopUnrollAttr::get(context, b.getBoolAttr(true), {}, {},
                                          {}, {}, {}, {});
  auto interleave =
      LLVM::LoopInterleaveAttr::get(context, b.getI32IntegerAttr(1));
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, interleave, unroll, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}, {}, {}));
}

namespace {
struct Span {
  Value begin, end;
};

struct Tester {
  Value number(int64_t value) {
    return arith::ConstantIntOp::create(b, type, value);
  }
  Value add(Value lhs, Value rhs) { return arith::AddIOp::create(b, lhs, rhs); }
  Value sub(Value lhs, Value rhs) { return arith::SubIOp::create(b, lhs, rhs); }
  Value both(Value lhs, Value rhs) {
    return arith::AndIOp::create(b, lhs, rhs);
  }
  Value either(Value lhs, Value rhs) {
    return arith::OrIOp::create(b, lhs, rhs);
  }
  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return arith::CmpIOp::create(b, predicate, lhs, rhs);
  }
  Value select(Value condition, Value then, Value otherwise) {
    return arith::SelectOp::create(b, condition, then, otherwise);
  }
  Value isBelow(const Span &lhs, const Span &rhs) {
    return compare(Predicate::ule, lhs.end, rhs.begin);
  }
  Value isApart(const Span &lhs, const Span &rhs) {
    return either(isBelow(lhs, rhs), isBelow(rhs, lhs));
  }

  Span row(const Rows &rows, Value index) {
    Type pointer = rows.table.getType();
    Value slot =
        LLVM::GEPOp::create(b, pointer, pointer, rows.table, ValueRange(index));
    Value start =
        LLVM::FreezeOp::create(b, LLVM::LoadOp::create(b, type, slot));
    return {add(start, rows.low), add(start, rows.high)};
  }

  /// Whether `holds` for each number from `from` up to `to`.
  Value forAll(Value from, Value to, function_ref<Value(Value)> holds) {
    auto loop = scf::ForOp::create(
        b, from, to, number(1),
        ValueRange(arith::ConstantIntOp::create(b, 1, 1).getResult()));
    keepShort(loop);
    OpBuilder::InsertionGuard restore(b);
    b.setInsertionPointToStart(loop.getBody());
    scf::YieldOp::create(
        b, both(loop.getRegionIterArg(0), holds(loop.getInductionVar())));
    return loop.getResult(0);
  }

  Value choose(Value condition, function_ref<Value()> then,
               function_ref<Value()> otherwise) {
    auto branch =
        scf::IfOp::create(b, b.getI1Type(), condition, /*withElseRegion=*/true);
    OpBuilder::InsertionGuard restore(b);
    b.setInsertionPointToEnd(branch.thenBlock());
    scf::YieldOp::create(b, then());
    b.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(b, otherwise());
    return branch.getResult(0);
  }

  Value rises(const Rows &rows) {
    return compare(Predicate::ule, row(rows, number(0)).begin,
                   row(rows, sub(rows.count, number(1))).begin);
  }

  /// Row `index` from the lowest address on, if the table is in order.
  Span sortedRow(const Rows &rows, Value index) {
    Value last = sub(rows.count, number(1));
    return row(rows, select(rises(rows), index, sub(last, index)));
  }

  /// It reads the table forwards in either case, which LLVM can vectorize.
  Value isSorted(const Rows &rows) {
    return forAll(number(1), rows.count, [&](Value i) {
      Span earlier = row(rows, sub(i, number(1))), later = row(rows, i);
      return select(rises(rows), isBelow(earlier, later),
                    isBelow(later, earlier));
    });
  }

  /// For two tables in order. Most lie one behind the other.
  Value areApart(const Rows &lhs, const Rows &rhs) {
    auto whole = [&](const Rows &rows) -> Span {
      return {sortedRow(rows, number(0)).begin,
              sortedRow(rows, sub(rows.count, number(1))).end};
    };
    Value hasRows = both(compare(Predicate::sgt, lhs.count, number(0)),
                         compare(Predicate::sgt, rhs.count, number(0)));
    Value isClear = choose(
        hasRows, [&] { return isApart(whole(lhs), whole(rhs)); },
        [&] { return hasRows; });
    return choose(
        isClear, [&] { return isClear; }, [&] { return merge(lhs, rhs); });
  }

  /// Each step passes the lower of two rows, so there are no more steps than
  /// rows.
  Value merge(const Rows &lhs, const Rows &rhs) {
    Value yes = arith::ConstantIntOp::create(b, 1, 1), one = number(1),
          zero = number(0);
    auto loop = scf::ForOp::create(b, one, add(lhs.count, rhs.count), one,
                                   ValueRange{yes, zero, zero});
    OpBuilder::InsertionGuard restore(b);
    b.setInsertionPointToStart(loop.getBody());
    Value i = loop.getRegionIterArg(1), j = loop.getRegionIterArg(2);
    Span left = sortedRow(lhs, i), right = sortedRow(rhs, j);
    Value leftEnds = compare(Predicate::eq, add(i, one), lhs.count),
          rightEnds = compare(Predicate::eq, add(j, one), rhs.count);
    Value passLeft = both(either(isBelow(left, right), rightEnds),
                          arith::XOrIOp::create(b, leftEnds, yes));
    scf::YieldOp::create(
        b, ValueRange{both(loop.getRegionIterArg(0), isApart(left, right)),
                      select(passLeft, add(i, one), i),
                      select(passLeft, j, add(j, one))});
    return loop.getResult(0);
  }

  Value comparePairs(const Rows &lhs, const Rows *rhs) {
    const Rows &other = rhs ? *rhs : lhs;
    Value isCheap = compare(Predicate::sle, other.count,
                            add(sub(lhs.high, lhs.low), number(16)));
    return both(
        isCheap,
        forAll(number(0), select(isCheap, lhs.count, number(0)), [&](Value i) {
          Span own = row(lhs, i);
          return forAll(number(0), rhs ? rhs->count : i,
                        [&](Value j) { return isApart(own, row(other, j)); });
        }));
  }

  ImplicitLocOpBuilder &b;
  Type type;
};
} // namespace

Value dspc::testRowsApart(ImplicitLocOpBuilder &b, const Rows &lhs,
                          const Rows *rhs) {
  Tester tester = {b, lhs.count.getType()};
  Value inOrder = tester.isSorted(lhs);
  return tester.choose(
      rhs ? tester.both(inOrder, tester.isSorted(*rhs)) : inOrder,
      [&] { return rhs ? tester.areApart(lhs, *rhs) : inOrder; },
      [&] { return tester.comparePairs(lhs, rhs); });
}

Value dspc::testRowsOutside(ImplicitLocOpBuilder &b, const Rows &rows,
                            Value begin, Value end) {
  Tester tester = {b, rows.count.getType()};
  // The count may itself lie in that range, and then be too high. So no row
  // is read behind the first that overlaps.
  Type type = tester.type;
  auto walk = scf::WhileOp::create(
      b, type, tester.number(0),
      [&](OpBuilder &, Location, ValueRange at) {
        Value goesOn = tester.choose(
            tester.compare(Predicate::slt, at[0], rows.count),
            [&] {
              return tester.isApart(tester.row(rows, at[0]), {begin, end});
            },
            [&]() -> Value { return arith::ConstantIntOp::create(b, 0, 1); });
        scf::ConditionOp::create(b, goesOn, at);
      },
      [&](OpBuilder &, Location, ValueRange at) {
        scf::YieldOp::create(b, tester.add(at[0], tester.number(1)));
      });
  return tester.compare(Predicate::sge, walk.getResult(0), rows.count);
}

Value dspc::entryToIndex(ImplicitLocOpBuilder &b, Value bits, Type entry) {
  if (entry.isUnsignedInteger())
    return arith::IndexCastUIOp::create(b, b.getIndexType(), bits);
  return arith::IndexCastOp::create(b, b.getIndexType(), bits);
}

std::pair<Value, Value> dspc::findExtremes(ImplicitLocOpBuilder &b, Value table,
                                           IntegerType entry, Value first,
                                           Value last, Type address) {
  Tester tester = {b, address};
  Type bits = b.getIntegerType(entry.getWidth());
  // The nest may step over entries that were never set.
  auto read = [&](Value position) -> Value {
    return LLVM::FreezeOp::create(
        b,
        LLVM::LoadOp::create(b, bits,
                             LLVM::GEPOp::create(b, table.getType(), bits,
                                                 table, ValueRange(position))));
  };
  Value from = arith::IndexCastOp::create(b, address, first),
        start = read(from),
        to = tester.add(arith::IndexCastOp::create(b, address, last),
                        tester.number(1));
  auto loop = scf::ForOp::create(b, from, to, tester.number(1),
                                 ValueRange{start, start});
  keepShort(loop);
  b.setInsertionPointToStart(loop.getBody());
  Value now = read(loop.getInductionVar()), least = loop.getRegionIterArg(0),
        most = loop.getRegionIterArg(1);
  Predicate below = entry.isUnsigned() ? Predicate::ult : Predicate::slt;
  least = tester.select(tester.compare(below, now, least), now, least);
  most = tester.select(tester.compare(below, most, now), now, most);
  scf::YieldOp::create(b, ValueRange{least, most});
  b.setInsertionPointAfter(loop);
  return {entryToIndex(b, loop.getResult(0), entry),
          entryToIndex(b, loop.getResult(1), entry)};
}

//===- RowTests.h - Overlap tests on tables of rows or offsets ------------===//

#ifndef DSPC_CONVERSIONS_LOWER_ROWTESTS_H
#define DSPC_CONVERSIONS_LOWER_ROWTESTS_H

#include "mlir/IR/Builders.h"

namespace dspc {

/// `count` pointers from `table` on, and the bytes from `low` up to `high` past
/// each. The numbers are as wide as a pointer.
struct Rows {
  mlir::Value table, count, low, high;
};

/// Tests that no row of `lhs` meets one of `rhs`; without `rhs`, another of
/// `lhs`. It may say no where the rows are many, short and in no order.
mlir::Value testRowsApart(mlir::ImplicitLocOpBuilder &b, const Rows &lhs,
                          const Rows *rhs);

/// Tests that no row meets the addresses from `begin` up to `end`.
mlir::Value testRowsOutside(mlir::ImplicitLocOpBuilder &b, const Rows &rows,
                            mlir::Value begin, mlir::Value end);

/// `bits`, loaded from a table of offsets of the type `entry`, as an index.
mlir::Value entryToIndex(mlir::ImplicitLocOpBuilder &b, mlir::Value bits,
                         mlir::Type entry);

/// The least and the greatest entry of `table` from the index `first` to
/// `last`, as indices. `address` is as wide as a pointer.
std::pair<mlir::Value, mlir::Value>
findExtremes(mlir::ImplicitLocOpBuilder &b, mlir::Value table,
             mlir::IntegerType entry, mlir::Value first, mlir::Value last,
             mlir::Type address);

} // namespace dspc

#endif

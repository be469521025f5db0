//===- Shapes.h - Arrays and subscripts from byte offsets -----------------===//

#ifndef DSPC_PASSES_WIDEN_SHAPES_H
#define DSPC_PASSES_WIDEN_SHAPES_H

#include "passes/widen/Formulas.h"

namespace dspc {

/// Groups the loads and stores of a nest into arrays, finds the dimensions of
/// each, and puts their views and overlap tests in the guard.
class Shapes {
public:
  Shapes(Isl &isl, Guard &guard, Formulas &formulas)
      : isl(isl), guard(guard), formulas(formulas) {}

  /// Whether `address` moves by whole elements.
  static bool fits(mlir::Operation *access, const Address &address);
  void add(mlir::Operation *access, Address address);
  /// Settles the subscripts. Drops, and returns, the accesses that touch the
  /// same memory with different types.
  llvm::SmallVector<mlir::Operation *> recover();
  /// The pairs of arrays that the guard would have to test.
  size_t countOverlapTests();
  void createViews();
  /// After that, tests each array that has an access which `mayBeIt`.
  void
  requireApartFromErrno(llvm::function_ref<bool(mlir::Operation *)> mayBeIt);

  /// The subscripts that hold if `condition` does and no earlier case's.
  struct Case {
    isl::set condition;
    llvm::SmallVector<isl::pw_aff> subscripts;
  };
  struct Element {
    mlir::Value view;
    llvm::SmallVector<Case, 1> cases;
  };
  bool contains(mlir::Operation *access) const {
    return elements.contains(access);
  }
  const Element &elementOf(mlir::Operation *access) const {
    return elements.at(access);
  }
  /// Whether the guard would find that `writer` overwrites a hoisted count or
  /// pointer before it reads more of a table by that than the source does.
  bool canTestWriterFirst(mlir::Operation *writer) const;
  bool isWritten(mlir::Operation *access) const;
  bool shareArray(mlir::Operation *lhs, mlir::Operation *rhs) const;

  /// The distance in elements between neighbours: `scale` times `factors`.
  struct Stride {
    llvm::SmallVector<unsigned, 2> factors;
    int64_t scale;
    bool operator==(const Stride &) const = default;
  };

  struct Access {
    mlir::Operation *op;
    /// In elements.
    Terms offset;
    isl::set domain;
    isl::pw_aff row;
  };

private:
  struct Array {
    mlir::Value base;
    mlir::Type element;
    /// Bytes from `base` to the grid that the elements lie on.
    int64_t skew;
    /// Whether `base` is a table of row pointers.
    bool hasRows;
    /// If set, the first stride is that of its entries.
    std::optional<Offsets> offsets;
    llvm::SmallVector<Access, 0> accesses = {};
    llvm::SmallVector<Stride> strides = {};
    llvm::SmallVector<isl::set> ranges = {};
    bool isWritten = false, isKnownDistinct = false;
  };

  void regroupProducts(Array &array);
  void moveWholeRows(const Array &array, Access &access);
  void assignSubscripts(Array &array);
  std::optional<isl::set> whenDistinct(const Array &array);
  void splitCases(const Access &access, llvm::ArrayRef<isl::pw_aff> subscripts);

  // Overlaps.cpp
  static bool areInterleaved(const Array &lhs, const Array &rhs);
  static bool mayOverlap(const Array &lhs, const Array &rhs);
  llvm::SmallVector<mlir::Operation *> dropClashes();
  mlir::Value createView(const Array &array);
  /// Whether `isApart`, or else the two are different channels of one stream.
  mlir::Value orOtherChannel(mlir::Value isApart, const Array &lhs,
                             const Array &rhs);

  Isl &isl;
  Guard &guard;
  Formulas &formulas;
  llvm::SmallVector<Array, 0> arrays;
  llvm::DenseMap<mlir::Operation *, Element> elements;
};

} // namespace dspc

#endif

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

  /// Fails if the address does not move by whole elements.
  mlir::LogicalResult add(mlir::Operation *access, Address address);
  /// Settles the subscripts of all accesses.
  void recover();
  void createViews();

  struct Element {
    mlir::Value view;
    llvm::SmallVector<isl::pw_aff> subscripts;
  };
  const Element &elementOf(mlir::Operation *access) const {
    return elements.at(access);
  }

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
  };

private:
  struct Array {
    mlir::Value base;
    mlir::Type element;
    /// Bytes from `base` to the grid that the elements lie on.
    int64_t skew;
    llvm::SmallVector<Access, 0> accesses = {};
    llvm::SmallVector<Stride> strides = {};
    llvm::SmallVector<isl::set> ranges = {};
    bool isWritten = false, isKnownDistinct = false;
  };

  void regroupProducts(Array &array);
  void moveWholeRows(const Array &array, Access &access);
  void assignSubscripts(Array &array);
  std::optional<isl::set> whenDistinct(const Array &array);
  mlir::Value createView(const Array &array);

  Isl &isl;
  Guard &guard;
  Formulas &formulas;
  llvm::SmallVector<Array, 0> arrays;
  llvm::DenseMap<mlir::Operation *, Element> elements;
};

} // namespace dspc

#endif

//===- Accesses.h - How each load, store and call is modelled -------------===//

#ifndef DSPC_PASSES_WIDEN_ACCESSES_H
#define DSPC_PASSES_WIDEN_ACCESSES_H

#include "passes/widen/Passes.h"
#include "passes/widen/Shapes.h"
#include "support/Verdict.h"

namespace dspc {

/// Sorts the accesses of a nest into exact ones, and those that may touch any
/// element of some arrays.
class Accesses {
public:
  Accesses(Isl &isl, Guard &guard, Formulas &formulas,
           const RaiseToAffinePassOptions &options)
      : isl(isl), guard(guard), formulas(formulas),
        shapes(isl, guard, formulas), options(options) {}

  /// Says why if `ops` cannot be modelled.
  std::optional<Reason> model(llvm::ArrayRef<mlir::Operation *> ops);
  /// Puts the views and their tests in the guard.
  void finishGuard();

  /// Null for an op that is not exact.
  const Shapes::Element *elementOf(mlir::Operation *op) const;
  /// Creates what stands for such an op, around `copy`.
  mlir::Operation *approximate(mlir::Operation *op, mlir::Operation *copy,
                               mlir::OpBuilder &b);

private:
  struct Inexact {
    /// Empty for a call that touches no more than `errno`.
    std::string why;
    /// Whether it stays inside the range of a view.
    bool isBounded = false;
  };

  std::optional<Address> classify(mlir::Operation *op, bool mayApproximate);
  bool isSmallRange(const Address &address);
  /// Whether the nest does enough for each entry of a table of offsets that the
  /// guard may read them all.
  bool repaysScan(const Address &address);
  std::optional<Reason>
  checkAssumedUnwritten(llvm::ArrayRef<mlir::Operation *> ops);
  /// Whether two ops may conflict once the guard has passed.
  bool mayMeet(mlir::Operation *lhs, mlir::Operation *rhs) const;

  Isl &isl;
  Guard &guard;
  Formulas &formulas;
  Shapes shapes;
  const RaiseToAffinePassOptions &options;
  llvm::SmallVector<mlir::Operation *> all;
  llvm::MapVector<mlir::Operation *, Inexact> inexact;
  /// What those with a table of offsets are if their array is written.
  llvm::MapVector<mlir::Operation *, Inexact> tabled;
  /// Loads that the model takes to give the same value every time.
  llvm::SetVector<mlir::Operation *> unwritten;
  mlir::Value elsewhere;
  /// Whether the guard shows that no view holds `errno`.
  bool testsErrno = false;
};

} // namespace dspc

#endif

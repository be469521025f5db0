//===- Linear.h - Reading and rewriting affine subscripts -----------------===//

#ifndef DSPC_PASSES_POLYHEDRAL_LINEAR_H
#define DSPC_PASSES_POLYHEDRAL_LINEAR_H

#include "dialects/spec/Spec.h"
#include "passes/polyhedral/IslExprs.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace dspc {

/// An `affine.load` or `affine.store`, or one array of a `spec.may_access`.
class MemoryAccess {
public:
  explicit MemoryAccess(mlir::Operation *op)
      : op(op), memory(op->getOperand(isStore() ? 1 : 0)) {}
  MemoryAccess(spec::MayAccessOp op, mlir::Value array)
      : op(op), memory(array) {}

  /// If not, it may touch any element, and has no subscripts.
  bool isExact() const { return !mlir::isa<spec::MayAccessOp>(op); }
  mlir::Operation *operation() const { return op; }
  bool isStore() const {
    return isExact() ? mlir::isa<mlir::affine::AffineStoreOp>(op)
                     : mlir::cast<spec::MayAccessOp>(op).getWrites();
  }
  mlir::Value array() const { return memory; }
  mlir::MemRefType type() const {
    return mlir::cast<mlir::MemRefType>(array().getType());
  }
  AppliedMap subscripts() const;

  /// Whether both are written with the same array and subscripts.
  bool isSameElement(const MemoryAccess &other) const;
  /// Whether a subscript differs from that of `other` by a constant, so that
  /// the two miss each other wherever the counters are the same.
  bool plainlyMisses(const MemoryAccess &other) const;
  /// Whether it touches what `earlier` touched `distance` iterations of
  /// `counter` before.
  bool follows(const MemoryAccess &earlier, mlir::Value counter,
               int64_t distance) const;
  /// How far it lies after `other` in one row of one array, if that is a
  /// constant.
  std::optional<int64_t> gapInRow(const MemoryAccess &other) const;
  bool dependsOn(mlir::Value counter) const;
  /// Whether one subscript follows both counters, as a sliding window's does.
  bool slides(mlir::Value counter, mlir::Value other) const;
  /// How many elements it moves when `counter` grows by one, if that is a
  /// constant.
  std::optional<int64_t> strideAlong(mlir::Value counter) const;

private:
  mlir::Operation *op;
  mlir::Value memory;
};

/// The accesses in `root`, in order.
llvm::SmallVector<MemoryAccess> accessesIn(mlir::Operation *root);

/// The loops in `block` that have the attribute `name`, inner ones first.
llvm::SmallVector<mlir::affine::AffineForOp> loopsWith(mlir::Block &block,
                                                       llvm::StringRef name);

/// Whether `lhs` starts before `rhs` in the text of their function.
bool precedes(mlir::Operation *lhs, mlir::Operation *rhs);

/// The left-hand sides of a condition's constraints.
AppliedMap constraintsOf(mlir::affine::AffineIfOp branch);
AppliedMap lowerBoundOf(mlir::affine::AffineForOp loop);
AppliedMap upperBoundOf(mlir::affine::AffineForOp loop);
bool boundsDependOn(mlir::affine::AffineForOp loop, mlir::Value counter);

/// The most iterations of `loop`, if a lower and an upper bound show it by
/// themselves.
std::optional<int64_t> plainTrips(mlir::affine::AffineForOp loop);

/// How far `lhs` lies after `rhs` in each dimension, where that is a constant.
llvm::SmallVector<std::optional<int64_t>> gapsBetween(const AppliedMap &lhs,
                                                      const AppliedMap &rhs);

/// What result `position` gains when `value` grows by one, if that is constant.
std::optional<int64_t> coefficientOf(const AppliedMap &map, unsigned position,
                                     mlir::Value value);

/// `map` with the one result of `replacement` in place of `value`.
AppliedMap substitute(const AppliedMap &map, mlir::Value value,
                      const AppliedMap &replacement);

/// Rewrites the affine maps and sets inside `root` that take `value`.
void rewriteMapsIn(mlir::Operation *root, mlir::Value value,
                   llvm::function_ref<AppliedMap(const AppliedMap &)> rewrite);

/// Substitutes in all of those. Other uses of `value` get an `affine.apply`.
void substituteIn(mlir::Operation *root, mlir::Value value,
                  const AppliedMap &replacement);

/// Moves the map of `apply` into its users, and erases it.
void inlineApply(mlir::affine::AffineApplyOp apply);

/// `map` over just the counters and symbols that it depends on.
AppliedMap composed(const AppliedMap &map);

/// Each result of `lhs` minus the one of `rhs` at the same position.
AppliedMap subtract(const AppliedMap &lhs, const AppliedMap &rhs);

AppliedMap constantMap(int64_t number, mlir::MLIRContext *context);

/// `value + offset`.
AppliedMap plus(mlir::Value value, int64_t offset);

/// Applies `combine` to the results of `lhs` and `rhs` over shared operands.
AppliedMap combineMaps(
    const AppliedMap &lhs, const AppliedMap &rhs,
    llvm::function_ref<llvm::SmallVector<mlir::AffineExpr>(
        llvm::ArrayRef<mlir::AffineExpr>, llvm::ArrayRef<mlir::AffineExpr>)>
        combine);

/// `map` with `change` applied to each of its results.
AppliedMap
mapResults(const AppliedMap &map,
           llvm::function_ref<mlir::AffineExpr(mlir::AffineExpr)> change);

/// The results of `lhs`, then all those of `rhs`.
AppliedMap listOf(const AppliedMap &lhs, const AppliedMap &rhs);

/// The results of `lhs`, then those of `rhs` that are new.
AppliedMap concatenate(const AppliedMap &lhs, const AppliedMap &rhs);

/// Each result of `lhs` minus each of `rhs`, plus `offset`.
AppliedMap differences(const AppliedMap &lhs, const AppliedMap &rhs,
                       int64_t offset = 0);

/// The condition that no result of `map` is negative.
AppliedSet nonNegative(const AppliedMap &map);

} // namespace dspc

#endif

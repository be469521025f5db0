//===- Variance.h - Which surrounding loops a value changes with ----------===//

#ifndef DSPC_PASSES_SCHEDULE_VARIANCE_H
#define DSPC_PASSES_SCHEDULE_VARIANCE_H

#include "passes/schedule/Cost.h"

namespace dspc {

struct Variance {
  bool lanes = false, rows = false, innermost = false;

  void merge(const Variance &other) {
    lanes |= other.lanes;
    rows |= other.rows;
    innermost |= other.innermost;
  }
};

inline bool isCarried(mlir::Value value) {
  auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
  return argument && argument.getArgNumber() > 0 &&
         llvm::isa<mlir::affine::AffineForOp>(
             argument.getOwner()->getParentOp());
}

class Variances {
public:
  explicit Variances(const Surroundings &around) : around(around) {}

  /// Takes the ops of some straight-line work in their order.
  Variance visit(mlir::Operation *op) {
    Variance variance;
    for (mlir::Value operand : op->getOperands())
      variance.merge(of(operand));
    for (mlir::Value result : op->getResults())
      known[result] = variance;
    return variance;
  }

  Variance of(const MemoryAccess &access) const {
    auto follows = [&](mlir::Value counter) {
      return counter && access.dependsOn(counter);
    };
    return {follows(around.vector), follows(around.jammed),
            follows(around.innermost)};
  }

  Variance of(mlir::Value value) {
    if (mlir::affine::isAffineForInductionVar(value))
      return {value == around.vector, value == around.jammed,
              value == around.innermost};
    if (auto found = known.find(value); found != known.end())
      return found->second;
    mlir::Operation *op = value.getDefiningOp();
    if (isCarried(value) || (op && op->getNumRegions() != 0))
      return {true, true, true};
    Variance result;
    if (op && !llvm::isa<spec::VersionOp>(op->getParentOp()) &&
        op->getParentOfType<mlir::affine::AffineForOp>())
      for (mlir::Value operand : op->getOperands())
        result.merge(of(operand));
    return known[value] = result;
  }

private:
  const Surroundings &around;
  llvm::DenseMap<mlir::Value, Variance> known;
};

} // namespace dspc

#endif

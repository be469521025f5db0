//===- SizeTest.h - Send small problems to the original loop --------------===//

#ifndef DSPC_PASSES_SCHEDULE_SIZETEST_H
#define DSPC_PASSES_SCHEDULE_SIZETEST_H

#include "passes/schedule/Cost.h"

namespace dspc {

/// From what size on a plan gains.
struct Payoff {
  /// Of the original.
  double cycles;
  /// Of the hottest work, without the loops that only repeat it.
  double points = 1;
};

/// The counters that the work around `op` touches new data along.
llvm::SmallVector<mlir::Value> dataCounters(mlir::Operation *op);

/// Adds requirements to the guard that the loops of `plan` are long enough to
/// repay their set-up. `before` is the cost of the loops as they stand. Fails,
/// and adds nothing, if they never are.
mlir::LogicalResult requireSize(const Model &model, const Plan &plan,
                                const Cost &before, const Payoff &payoff);

} // namespace dspc

#endif

//===- SizeTest.h - Send small problems to the original loop --------------===//

#ifndef DSPC_PASSES_SCHEDULE_SIZETEST_H
#define DSPC_PASSES_SCHEDULE_SIZETEST_H

#include "passes/schedule/Payoff.h"

namespace dspc {

/// Adds requirements to the guard that the loops of `plan` are long enough to
/// repay their set-up. `before` is the cost of the loops as they stand. Fails,
/// and adds nothing, if they never are. With `races`, timing has the last word.
mlir::LogicalResult requireSize(const Model &model, const Plan &plan,
                                const Cost &before, const Payoff &payoff,
                                bool races);

} // namespace dspc

#endif

//===- LaneOrder.h - Run iterations that depend on each other in lanes ----===//

#ifndef DSPC_PASSES_VECTORIZE_LANEORDER_H
#define DSPC_PASSES_VECTORIZE_LANEORDER_H

#include "passes/polyhedral/Dependences.h"

namespace dspc {

/// Vector code runs each op for all lanes before the next. That is right if
/// every dependence leads forward in the text, even from lane to lane.
struct LaneOrder {
  /// The ops of the body in such an order.
  llvm::SmallVector<mlir::Operation *> ops;
  bool isTextOrder = true;
  /// Whether one iteration reads what an earlier one wrote.
  bool hasFlow = false;
};

/// Nothing if `loop` is not an innermost one without results, or has a cycle.
std::optional<LaneOrder> findLaneOrder(mlir::affine::AffineForOp loop);

} // namespace dspc

#endif

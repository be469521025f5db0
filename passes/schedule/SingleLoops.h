//===- SingleLoops.h - Lanes for a loop that LLVM vectorizes poorly -------===//

#ifndef DSPC_PASSES_SCHEDULE_SINGLELOOPS_H
#define DSPC_PASSES_SCHEDULE_SINGLELOOPS_H

#include "passes/polyhedral/Model.h"

namespace dspc {

/// The one loop of `model`, if it can run in lanes and has stores under a test,
/// stores with gaps, or statements that depend on each other. Otherwise null.
mlir::affine::AffineForOp findAwkwardLoop(const Model &model);

/// Asks for the lanes of such a loop, and puts its body in their order.
void requestLanesFor(mlir::affine::AffineForOp loop);

} // namespace dspc

#endif

//===- Widener.h - A loop's body for several iterations at once -----------===//

#ifndef DSPC_PASSES_SCHEDULE_WIDENER_H
#define DSPC_PASSES_SCHEDULE_WIDENER_H

#include "passes/schedule/Lanes.h"

namespace dspc {

/// Creates at `b` the body of `loop` for `lanes` iterations from `first` on, of
/// which only the first `active` exist, if that is given. What is not `varying`
/// stays scalar.
void widenBody(mlir::affine::AffineForOp loop, const Varying &varying,
               unsigned lanes, mlir::Value first, mlir::Value active,
               mlir::OpBuilder &b);

} // namespace dspc

#endif

//===- Threads.h - What may run on another thread -------------------------===//

#ifndef DSPC_PASSES_SCHEDULE_THREADS_H
#define DSPC_PASSES_SCHEDULE_THREADS_H

#include "mlir/IR/Operation.h"

namespace dspc {

/// Whether `root` may use `errno` or other state that each thread has its own
/// of.
bool usesThreadState(mlir::Operation *root);

} // namespace dspc

#endif

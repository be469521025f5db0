//===- Threads.h - Choose the loops that threads share --------------------===//

#ifndef DSPC_PASSES_SCHEDULE_THREADS_H
#define DSPC_PASSES_SCHEDULE_THREADS_H

#include "passes/schedule/Cost.h"

namespace dspc {

/// Marks the outermost parallel loops of `plan` that are long enough and use no
/// state that each thread has its own of. Returns whether there is one.
bool shareAmongThreads(Plan &plan, const Group &group, const Extents &extents);

} // namespace dspc

#endif

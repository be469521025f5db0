//===- Blockers.h - Why the loops of a nest stay as they are --------------===//

#ifndef DSPC_PASSES_SCHEDULE_BLOCKERS_H
#define DSPC_PASSES_SCHEDULE_BLOCKERS_H

#include "dialects/spec/Spec.h"

namespace dspc {

/// Says for each loop, except inner sums, all that keeps its iterations from
/// running side by side.
void remarkBlockers(spec::VersionOp version);

} // namespace dspc

#endif

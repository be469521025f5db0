//===- Targets.h - Where a jump or a call may go --------------------------===//

#ifndef DSPC_TIMING_WCET_TARGETS_H
#define DSPC_TIMING_WCET_TARGETS_H

#include "timing/wcet/Memory.h"
#include "timing/wcet/Routine.h"

namespace dspc::wcet {

using Targets = llvm::SmallVector<isa::BlockId>;

/// For the last instruction of `block`, which goes to `address`.
std::optional<Targets> findTargets(const Subject &subject, const Memory &memory,
                                   const Routine &routine,
                                   const Routine::Block &block,
                                   const Value &address);

} // namespace dspc::wcet

#endif

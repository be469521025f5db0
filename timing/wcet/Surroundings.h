//===- Surroundings.h - What the rest of the program means for a call -----===//

#ifndef DSPC_TIMING_WCET_SURROUNDINGS_H
#define DSPC_TIMING_WCET_SURROUNDINGS_H

#include "timing/wcet/Subject.h"
#include "timing/wcet/Wcet.h"

namespace dspc::wcet {

/// Whether the program runs code on stacks of its own, as an RTOS does.
bool switchesStacks(const Subject &subject);

/// Why other cores or a transfer may be at work when `entry` is called. They
/// would take the bus and the banks for a time that the call does not show.
std::optional<Problem> findDisturbance(const Subject &subject,
                                       isa::BlockId entry);

} // namespace dspc::wcet

#endif

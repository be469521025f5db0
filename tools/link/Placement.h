//===- Placement.h - Choose what lies in the banks ------------------------===//

#ifndef DSPC_TOOLS_LINK_PLACEMENT_H
#define DSPC_TOOLS_LINK_PLACEMENT_H

#include "tools/link/Inputs.h"
#include "tools/link/LinkJob.h"
#include "tools/link/LinkerScript.h"

namespace dspc {

/// Fails if what the objects take of the banks overlaps, or is not there.
llvm::Error checkTakenRanges(const Machine &machine, const LinkInputs &inputs);

/// Moves stacks that may outgrow the banks to external memory.
void placeStacks(const LinkJob &job, const LinkInputs &inputs, Layout &layout);

/// Fills what is left of core 0's banks with data. The sections get names of
/// our own in `inputs`, so that no name of the user's is read as a script.
llvm::Error placeData(const LinkJob &job, LinkInputs &inputs, Layout &layout);

/// Says how much of each memory the program needs, and how much there is.
std::string describeDemand(const Machine &machine, const LinkInputs &inputs,
                           const Layout &layout);

} // namespace dspc

#endif

//===- TextPasses.h - dspc-opt's passes on assembly and machine IR --------===//

#ifndef DSPC_TOOLS_TEXTPASSES_H
#define DSPC_TOOLS_TEXTPASSES_H

#include "passes/riscv/DelayScheduling.h"

namespace dspc {

/// Returns the assembly in the file `input`, padded as a whole program or as an
/// object on its own.
llvm::Expected<std::string> padFile(llvm::StringRef input,
                                    const Machine &machine, bool isWhole);

/// Returns the machine IR in the file `input`, whose registers are allocated,
/// in the order for the machine's latencies.
llvm::Expected<std::string>
scheduleFile(llvm::StringRef input, const Machine &machine, unsigned verbosity);

} // namespace dspc

#endif

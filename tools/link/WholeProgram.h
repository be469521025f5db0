//===- WholeProgram.h - Merge the objects' bitcode, and compile it once ---===//

#ifndef DSPC_TOOLS_LINK_WHOLEPROGRAM_H
#define DSPC_TOOLS_LINK_WHOLEPROGRAM_H

#include "tools/link/Inputs.h"
#include "tools/link/LinkJob.h"

namespace dspc {

/// Replaces the objects in `inputs` that have bitcode by one. Returns the count
/// of cores that it is built for, which the objects may have asked for.
/// `output` is the program's name.
llvm::Expected<unsigned> compileWholeProgram(const LinkJob &job,
                                             LinkInputs &inputs,
                                             llvm::StringRef output);

} // namespace dspc

#endif

//===- Extension.h - dspc's passes in clang's pipeline --------------------===//

#ifndef DSPC_TOOLS_DRIVER_EXTENSION_H
#define DSPC_TOOLS_DRIVER_EXTENSION_H

#include "tools/driver/Flags.h"

#include "clang/Frontend/CompilerInstance.h"

namespace dspc {

/// Runs `compiler`, which must not have started, with all that `flags` add to
/// it. Returns whether it succeeded.
bool runExtended(clang::CompilerInstance &compiler, const Flags &flags);

} // namespace dspc

#endif

//===- Compile.h - The -cc1 job: one input to one output ------------------===//

#ifndef DSPC_TOOLS_DRIVER_COMPILE_H
#define DSPC_TOOLS_DRIVER_COMPILE_H

#include "tools/driver/Flags.h"

#include "llvm/ADT/ArrayRef.h"

namespace dspc {

/// Does what `clang args...` does, with dspc's pipeline inside clang's, and
/// returns the exit status. `args` starts with `-cc1`.
int compile(llvm::ArrayRef<const char *> args, const Flags &flags);

/// Runs `clang args...`, for the modes that exist only in its executable and
/// not in its libraries, and returns the exit status.
int runInstalledClang(llvm::ArrayRef<const char *> args);

} // namespace dspc

#endif

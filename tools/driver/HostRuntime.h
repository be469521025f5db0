//===- HostRuntime.h - Give a module the code that its nests call ---------===//

#ifndef DSPC_TOOLS_DRIVER_HOSTRUNTIME_H
#define DSPC_TOOLS_DRIVER_HOSTRUNTIME_H

#include "clang/Basic/TargetOptions.h"
#include "llvm/IR/Module.h"

namespace dspc {

/// Makes level.c, race.c and verify.c of runtime/ internal parts of `module`,
/// each if it is called. The last is compiled for `target`.
llvm::Error linkRuntimes(llvm::Module &module,
                         const clang::TargetOptions &target);

} // namespace dspc

#endif

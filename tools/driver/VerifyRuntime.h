//===- VerifyRuntime.h - Give a module the code that verifies its nests ---===//

#ifndef DSPC_TOOLS_DRIVER_VERIFYRUNTIME_H
#define DSPC_TOOLS_DRIVER_VERIFYRUNTIME_H

#include "clang/Basic/TargetOptions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace dspc {

/// If `module` calls runtime/verify.c, compiles that for `target` and makes it
/// a private part of `module`. So the object still needs only the C library.
llvm::Error linkVerifyRuntime(llvm::Module &module,
                              const clang::TargetOptions &target);

} // namespace dspc

#endif

//===- Driver.h - From a command line to jobs -----------------------------===//

#ifndef DSPC_TOOLS_DRIVER_DRIVER_H
#define DSPC_TOOLS_DRIVER_DRIVER_H

#include "llvm/ADT/ArrayRef.h"

namespace dspc {

/// Does what the command line `argv` asks for and returns the exit status.
int runDriver(llvm::ArrayRef<const char *> argv);

} // namespace dspc

#endif

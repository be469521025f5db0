//===- Prerequisites.h - Name the package behind a missing file -----------===//

#ifndef DSPC_TOOLS_DRIVER_PREREQUISITES_H
#define DSPC_TOOLS_DRIVER_PREREQUISITES_H

#include "llvm/Support/raw_ostream.h"

namespace dspc {

/// For a command that has failed: prints a note on each package that it may
/// have needed and that is not installed. Asking only then lets a command that
/// needs less, such as a freestanding compile, do with less.
void noteMissingPackages(bool isBareMetal, llvm::raw_ostream &os);

} // namespace dspc

#endif

//===- Dependency.h - Tell build tools about the machine file -------------===//

#ifndef DSPC_TOOLS_DRIVER_DEPENDENCY_H
#define DSPC_TOOLS_DRIVER_DEPENDENCY_H

#include "machines/Machine.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace dspc {

/// Makes the file of `machine`, if it has one, an input of the compile in the
/// eyes of make, Ninja and ccache.
void dependOnMachineFile(clang::CompilerInstance &compiler,
                         const Machine &machine);

} // namespace dspc

#endif

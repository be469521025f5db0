//===- Dependency.h - Tell build tools about further inputs ---------------===//

#ifndef DSPC_TOOLS_DRIVER_DEPENDENCY_H
#define DSPC_TOOLS_DRIVER_DEPENDENCY_H

#include "tools/driver/Flags.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace dspc {

/// Makes the machine file and the profile inputs of the compile in the eyes of
/// make, Ninja and ccache.
void dependOnFiles(clang::CompilerInstance &compiler, const Flags &flags);

} // namespace dspc

#endif

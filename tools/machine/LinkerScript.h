//===- LinkerScript.h - Where a program lies in a machine's memory --------===//

#ifndef DSPC_TOOLS_MACHINE_LINKERSCRIPT_H
#define DSPC_TOOLS_MACHINE_LINKERSCRIPT_H

#include "machines/Machine.h"

namespace dspc {

/// It defines the symbols that runtime/start.c and picolibc use.
std::string linkerScript(const Machine &machine);

} // namespace dspc

#endif

//===- Link.h - From objects to a program that is safe on a machine -------===//

#ifndef DSPC_TOOLS_LINK_LINK_H
#define DSPC_TOOLS_LINK_LINK_H

#include "tools/link/LinkJob.h"

namespace dspc {

/// Stands first among the arguments of the job that links for a machine.
constexpr llvm::StringLiteral linkJobFlag = "-cc1link";

/// Maps the whole program, links it with the runtime and the libraries, places
/// its data and pads it all. `args` holds any
/// of -nostartfiles and -nodefaultlibs, then the path of ld.lld and its
/// arguments.
llvm::Error linkForMachine(llvm::ArrayRef<const char *> args,
                           const Flags &flags, Compiler compile);

} // namespace dspc

#endif

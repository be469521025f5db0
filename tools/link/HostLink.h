//===- HostLink.h - A link with -flto on the host -------------------------===//

#ifndef DSPC_TOOLS_LINK_HOSTLINK_H
#define DSPC_TOOLS_LINK_HOSTLINK_H

#include "tools/driver/Flags.h"

namespace dspc {

/// Stands first among the arguments of the job that does this.
constexpr llvm::StringLiteral hostLinkFlag = "-cc1hostlink";

/// Compiles each input again whose loops call functions of the others, and runs
/// the linker with the results. `args` holds its path and its arguments.
/// Returns its status.
llvm::Expected<int> linkForHost(llvm::ArrayRef<const char *> args,
                                const Flags &flags);

} // namespace dspc

#endif

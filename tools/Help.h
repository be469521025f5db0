//===- Help.h - What --help and --version print ---------------------------===//

#ifndef DSPC_TOOLS_HELP_H
#define DSPC_TOOLS_HELP_H

#include "llvm/ADT/StringRef.h"

namespace dspc {

/// Leaves the options that exist so far to `--help-hidden`. Linking LLVM brings
/// hundreds, so a tool calls this before it makes its own.
void hideInheritedOptions();

/// Ends `--help` with the commands in `example`, and gives `--version` dspc's
/// own version.
void describeTool(llvm::StringLiteral name, llvm::StringLiteral example);

} // namespace dspc

#endif

//===- ProfileText.h - A profile for people to read -----------------------===//

#ifndef DSPC_TOOLS_REPORT_PROFILETEXT_H
#define DSPC_TOOLS_REPORT_PROFILETEXT_H

#include "llvm/Support/Error.h"

namespace dspc {

/// Prints the nests of the profile at `path` that have run, hottest first.
llvm::Error printProfile(llvm::StringRef path, llvm::raw_ostream &os);

} // namespace dspc

#endif

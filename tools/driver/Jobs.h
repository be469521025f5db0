//===- Jobs.h - Take over the jobs that clang has planned -----------------===//

#ifndef DSPC_TOOLS_DRIVER_JOBS_H
#define DSPC_TOOLS_DRIVER_JOBS_H

#include "tools/driver/Flags.h"

#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"

namespace dspc {

using Arguments = llvm::SmallVector<const char *>;

/// Makes dspc run the -cc1 jobs, and for a machine the others, with its flags.
llvm::Error adoptJobs(clang::driver::Compilation &compilation,
                      const Flags &flags, const llvm::opt::ArgList &given);

/// Runs the jobs, and returns the status of the first one that fails. If none
/// does, writes the reports on all inputs; an error is about those.
llvm::Expected<int> runJobs(clang::driver::Driver &clangDriver,
                            clang::driver::Compilation &compilation,
                            const Flags &flags);

} // namespace dspc

#endif

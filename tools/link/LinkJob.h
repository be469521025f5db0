//===- LinkJob.h - What the steps of one link share -----------------------===//

#ifndef DSPC_TOOLS_LINK_LINKJOB_H
#define DSPC_TOOLS_LINK_LINKJOB_H

#include "tools/driver/Flags.h"
#include "tools/link/InputObject.h"

namespace dspc {

/// Runs dspc on a command line, and returns its status.
using Compiler = llvm::function_ref<int(llvm::ArrayRef<std::string>)>;

struct LinkJob {
  /// Of a temporary file.
  std::string path(const llvm::Twine &name) const;
  /// Reads the temporary object `file`, for errors to call it `name`.
  llvm::Expected<InputObject> read(const llvm::Twine &file,
                                   llvm::StringRef name) const;
  /// Prints `message` if -Rpass-missed asks for dspc's remarks.
  void remarkMissed(const llvm::Twine &message) const;

  const Flags &flags;
  Compiler compile;
  llvm::StringRef folder;
};

} // namespace dspc

#endif

//===- Output.h - Files that appear whole or not at all -------------------===//

#ifndef DSPC_TOOLS_OUTPUT_H
#define DSPC_TOOLS_OUTPUT_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

namespace dspc {

/// A file that gets its name at `keep`; a link to it stays. `-`, a device, a
/// pipe or an open file such as /dev/stdout is written directly.
class Output {
public:
  Output() = default;
  Output(const Output &) = delete;
  ~Output();

  llvm::Error open(llvm::StringRef name);
  /// Null unless it is open.
  llvm::raw_ostream *stream() const { return os.get(); }
  llvm::Error keep();

private:
  /// As the user gave it, and with links followed.
  std::string path, target;
  std::optional<llvm::sys::fs::TempFile> temporary;
  std::unique_ptr<llvm::raw_fd_ostream> os;
};

/// Unlike `llvm::writeToOutput`, these return an error if the disk is full.
llvm::Error writeFile(llvm::StringRef path,
                      llvm::function_ref<void(llvm::raw_ostream &)> print);
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);
/// In place, and so only for files that a failed run discards.
llvm::Error appendToFile(llvm::StringRef path,
                         llvm::function_ref<void(llvm::raw_ostream &)> print);

} // namespace dspc

#endif

//===- Confinement.h - Which of the host's files a program may change -----===//

#ifndef DSPC_TIMING_SIM_CONFINEMENT_H
#define DSPC_TIMING_SIM_CONFINEMENT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace dspc::sim {

/// Allows what lies below the working folder, the temporary one, and `others`.
class Confinement {
public:
  explicit Confinement(llvm::ArrayRef<std::string> others);

  /// These give the path to use for `name`, or nothing if it is not allowed. A
  /// write goes through a link at the end of the name; a rename or a removal
  /// changes the link itself.
  std::optional<std::string> fileToWrite(llvm::StringRef name);
  std::optional<std::string> entryToChange(llvm::StringRef name);

  /// The first few names that were not allowed.
  llvm::ArrayRef<std::string> refused() const { return refusals; }

private:
  std::optional<std::string> admit(llvm::StringRef name,
                                   const std::filesystem::path &resolved);

  std::vector<std::filesystem::path> folders;
  std::vector<std::string> refusals;
};

} // namespace dspc::sim

#endif

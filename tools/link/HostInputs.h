//===- HostInputs.h - The files of a link on the host ---------------------===//

#ifndef DSPC_TOOLS_LINK_HOSTINPUTS_H
#define DSPC_TOOLS_LINK_HOSTINPUTS_H

#include "tools/link/Summary.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"

#include <deque>
#include <map>

namespace dspc {

/// An object, or a member of an archive, that has a summary.
struct HostUnit {
  std::string name;
  Summary summary;
  /// The position of its file among the arguments, and its own in an archive.
  size_t argument;
  std::optional<size_t> member;
  /// The path of the object to link instead, if any.
  std::string replacement = {};
};

/// Whatever cannot be read here is left for the linker to complain about.
class HostInputs {
public:
  explicit HostInputs(llvm::ArrayRef<const char *> args);

  /// The unit that offers the function `name`, if calls are sure to reach it.
  const HostUnit *lenderOf(llvm::StringRef name) const;

  /// The arguments with each replacement, for which archives go to `folder`.
  llvm::Expected<std::vector<std::string>>
  withReplacements(llvm::StringRef folder) const;

  std::deque<HostUnit> units;

private:
  void addLibrary(llvm::StringRef name, size_t argument);
  void addScript(llvm::StringRef text);
  void addFile(llvm::StringRef path, size_t argument, bool mayReplace);
  void addObject(llvm::MemoryBufferRef bytes, llvm::StringRef name,
                 size_t argument, std::optional<size_t> member,
                 bool mayReplace);

  std::vector<std::string> args, folders;
  bool isShared = false;
  /// Null for a name that several inputs define, or that an option redirects.
  llvm::StringMap<const HostUnit *> definers;
  /// The first argument that names each file, and the file of each argument.
  std::map<llvm::sys::fs::UniqueID, size_t> firstUses;
  std::map<size_t, std::pair<size_t, std::string>> files;
};

} // namespace dspc

#endif

//===- Inputs.h - The objects that a link takes in ------------------------===//
//
// Merging bitcode, placing data and padding all have to see every object before
// the linker does. So archives are searched here.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TOOLS_LINK_INPUTS_H
#define DSPC_TOOLS_LINK_INPUTS_H

#include "tools/link/InputObject.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Object/Archive.h"

#include <deque>

namespace dspc {

class LinkInputs {
public:
  /// Sorts the arguments of ld.lld, and takes what is needed from the archives.
  llvm::Error gather(llvm::ArrayRef<std::string> args);
  /// Puts `object` at `position`, and takes what it needs from the archives.
  llvm::Error insert(size_t position, InputObject object);
  /// Takes what defines `name`, if nothing does yet and an archive has it.
  llvm::Error takeIfOffered(llvm::StringRef name);
  /// Whether an object needs `name`, and nothing defines it.
  bool lacks(llvm::StringRef name) const {
    return missing.contains(name) && !defined.contains(name);
  }

  std::vector<InputObject> objects;
  /// The linker's arguments that name archives and objects taken on demand.
  std::vector<std::string> libraryArgs;
  /// The rest of its arguments.
  std::vector<std::string> options;
  std::string entry = "_start";
  /// The other symbols that options ask for.
  std::vector<std::string> requested;
  /// The symbols that `--wrap` and `--defsym` give another meaning.
  llvm::StringSet<> redirected;
  /// Options or a script may redirect symbols, or move code apart.
  bool isRearranged = false;
  /// The addresses that `--section-start` gives.
  llvm::StringMap<uint64_t> sectionStarts;
  /// A script among the inputs may name further objects.
  bool mayLackObjects = false;
  /// Options ask for symbols by a pattern, or for all.
  bool exportsAll = false;

private:
  /// An archive, or an object that is only linked if it is needed.
  struct Library {
    std::unique_ptr<llvm::MemoryBuffer> file;
    std::unique_ptr<llvm::object::Archive> archive = nullptr;
    llvm::StringSet<> offers = {};
  };

  llvm::Error take(llvm::StringRef option, llvm::StringRef value,
                   llvm::ArrayRef<std::string> spelling);
  llvm::Error addLibrary(llvm::StringRef name);
  llvm::Error addFile(llvm::StringRef path);
  llvm::Error addMembers(Library &library);
  llvm::Error addMember(const Library &library,
                        const llvm::object::Archive::Child &member,
                        InputObject::Origin origin);
  llvm::Error addObject(llvm::MemoryBufferRef bytes,
                        InputObject::Origin origin);
  void noteSymbols(const InputObject &object);
  llvm::Error extractWanted();
  llvm::Error extract(llvm::StringRef name);

  std::vector<std::string> folders;
  std::deque<Library> libraries;
  std::deque<std::string> wanted = {"_start"};
  llvm::StringSet<> defined, missing, wrapped;
  bool takesAll = false, isLazy = false;
};

/// Whether the arguments of ld.lld name a script that lays out the sections.
bool hasLinkerScript(llvm::ArrayRef<std::string> args);

/// The file that they make it write.
llvm::StringRef linkerOutput(llvm::ArrayRef<std::string> args);

} // namespace dspc

#endif

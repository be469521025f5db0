//===- SourceNames.h - How the source spells its loops and accesses -------===//

#ifndef DSPC_CONVERSIONS_SOURCENAMES_H
#define DSPC_CONVERSIONS_SOURCENAMES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"

#include <map>
#include <string>
#include <tuple>

namespace dspc {

/// Source text for remarks, found by the location that clang gives to the IR:
/// a loop's counter (`j`), or the expression that a load, store or call comes
/// from (`a[i * n + k]`, `im->width`, `printf`).
class SourceNames {
public:
  void add(llvm::StringRef file, unsigned line, unsigned column,
           llvm::StringRef text) {
    names.try_emplace(key(file, line, column), text);
  }

  /// Returns the empty string where nothing is known.
  llvm::StringRef lookup(const llvm::DILocation *at) const {
    if (!at)
      return {};
    auto it =
        names.find(key(at->getFilename(), at->getLine(), at->getColumn()));
    return it == names.end() ? llvm::StringRef() : it->second;
  }

private:
  using Key = std::tuple<unsigned, unsigned, std::string>;

  // Debug info rewrites directories, so only the last component is compared.
  static Key key(llvm::StringRef file, unsigned line, unsigned column) {
    return {line, column, llvm::sys::path::filename(file).str()};
  }

  std::map<Key, std::string> names;
};

} // namespace dspc

#endif

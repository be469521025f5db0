//===- Fingerprints.h - Tell whether a function is still the same ---------===//

#ifndef DSPC_PASSES_PROFILE_FINGERPRINTS_H
#define DSPC_PASSES_PROFILE_FINGERPRINTS_H

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/PassManager.h"

#include <map>

namespace dspc {

/// A hash for each function with loops, taken before anything is inlined or
/// cloned. It stays the same if the function only moves in its file.
class Fingerprints {
public:
  struct Print {
    std::string file, function;
    int64_t start;
    std::string hash;
  };

  Fingerprints() = default;
  Fingerprints(llvm::Module &module, llvm::FunctionAnalysisManager &fam);

  /// That of the function whose source holds `place`; null if there is none.
  const Print *around(const llvm::DILocation *place) const;
  auto all() const { return llvm::make_second_range(prints); }

private:
  std::map<std::pair<std::string, unsigned>, Print> prints;
};

/// How a profile knows `value`: by a variable's name, or by the place where it
/// is computed. Sets `place` to that, or to null.
llvm::StringRef identify(const llvm::Value &value,
                         const llvm::DILocation *&place);

} // namespace dspc

#endif

//===- Hints.h - What profiles advise for the loops of a module -----------===//

#ifndef DSPC_PASSES_PROFILE_HINTS_H
#define DSPC_PASSES_PROFILE_HINTS_H

#include "passes/profile/Fingerprints.h"
#include "passes/profile/Profile.h"

#include "llvm/Analysis/LoopInfo.h"

namespace dspc {

/// They only steer choices between forms that give the same results.
class Hints {
public:
  /// Takes what `records`, of the profile at `path`, say of the functions that
  /// have `prints`. It warns of those that have changed since.
  void learn(llvm::ArrayRef<Record> records, llvm::StringRef path,
             const Fingerprints &prints, llvm::LLVMContext &context);
  /// Takes the counts that clang's own profile has left on `module`.
  void learn(llvm::Module &module, llvm::FunctionAnalysisManager &fam);

  /// Why no attempt at `loop` is worth while; empty if one is.
  llvm::StringRef whyLeft(const llvm::Loop &loop) const;
  /// The usual trip count of the loop that starts at `start`, or 0.
  int64_t tripsAt(const llvm::DILocation *start) const;
  /// The values that `variable`, of the nest at `start`, often has. There is no
  /// list if it was not watched.
  std::optional<llvm::SmallVector<int64_t>>
  valuesOf(const llvm::Value &variable, const llvm::DILocation *start) const;

private:
  /// The source function, the lines from its start, the column, and the name
  /// of a variable that has no place.
  using Key = std::tuple<std::string, int64_t, int64_t, std::string>;
  static Key keyOf(const llvm::DILocation *place);

  struct Observed {
    /// Over all copies of the loop.
    bool isHot = false, mayGain = false;
    const char *whyNot = nullptr;
    double trips = 0, weight = -1;
  };
  void add(const Record &record, double hottest);

  std::map<Key, Observed> loops;
  std::map<Key, Record::Parameter> parameters;
};

} // namespace dspc

#endif

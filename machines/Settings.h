//===- Settings.h - The keys and values of a machine file -----------------===//

#ifndef DSPC_MACHINES_SETTINGS_H
#define DSPC_MACHINES_SETTINGS_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace llvm {
class SourceMgr;
namespace yaml {
class Node;
} // namespace yaml
} // namespace llvm

namespace dspc {

/// A YAML file as values under dotted keys, such as `external.base`. It keeps
/// the first problem, and after one its answers are only placeholders.
class Settings {
public:
  /// Any key that is not in `known`, or on the way to one, is a problem.
  Settings(llvm::StringRef name, llvm::StringRef text,
           llvm::ArrayRef<llvm::StringLiteral> known);

  bool has(llvm::StringRef key) const { return entries.contains(key); }
  /// In lower case. A missing key is a problem.
  std::string word(llvm::StringRef key);
  /// A missing key is a problem unless there is a `fallback`.
  uint64_t number(llvm::StringRef key, uint64_t min, uint64_t max,
                  std::optional<uint64_t> fallback = std::nullopt);
  double fraction(llvm::StringRef key, double min, double max);
  bool flag(llvm::StringRef key, bool fallback);

  /// Notes a problem at the line of `key`, or of the group that lacks it.
  void reject(llvm::StringRef key, const llvm::Twine &why);
  bool failed() const { return !problem.empty(); }
  llvm::Error takeError() const;

private:
  void read(llvm::yaml::Node *node, const std::string &group,
            llvm::SourceMgr &sources);
  void reject(unsigned line, const llvm::Twine &why);

  struct Entry {
    std::string value;
    unsigned line;
  };
  llvm::StringRef name;
  llvm::ArrayRef<llvm::StringLiteral> known;
  llvm::StringMap<Entry> entries;
  std::string problem;
};

} // namespace dspc

#endif

//===- Journal.h - What the jobs leave for --report -----------------------===//

#ifndef DSPC_TOOLS_REPORT_JOURNAL_H
#define DSPC_TOOLS_REPORT_JOURNAL_H

#include "tools/report/ScopReport.h"

namespace clang {
class SourceManager;
} // namespace clang

namespace dspc {

/// dspc's remarks, and the text of the files that they and the loops are in.
struct Journal {
  struct Remark {
    std::string file;
    unsigned line = 0;
    bool isMissed = false;
    std::string text;

    bool operator==(const Remark &) const = default;
  };

  /// Collects the remarks made in `context`, whether or not they are printed.
  void listenTo(llvm::LLVMContext &context);

  /// Keeps the main file, and each other that has a remark or one of `loops`.
  void addSources(const clang::SourceManager &files, const ScopReport &loops);

  /// Jobs may be processes of their own, so each adds a line to one file.
  llvm::Error appendTo(llvm::StringRef path) const;
  llvm::Error read(llvm::StringRef path);

  std::vector<Remark> remarks;
  std::map<std::string, std::string> sources;
};

} // namespace dspc

#endif

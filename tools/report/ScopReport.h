//===- ScopReport.h - The file that --scop-report writes ------------------===//

#ifndef DSPC_TOOLS_REPORT_SCOPREPORT_H
#define DSPC_TOOLS_REPORT_SCOPREPORT_H

#include "passes/pipeline/Verdicts.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <tuple>

namespace dspc {

/// A loop of the source, with what dspc and Polly make of it.
struct ReportEntry {
  Verdict verdict;
  /// Whether it lies in one of Polly's SCoPs.
  bool polly = false;
};

/// As the report spells it.
llvm::StringRef nameOf(Status status);

/// One entry for each source loop, however many copies of it are added.
class ScopReport {
public:
  /// Of the verdicts on one loop, the first of the best is kept.
  void add(ReportEntry entry);

  /// Whether there is an entry for the loop that `verdict` is about.
  bool has(const Verdict &verdict) const;

  /// In the order of their places.
  std::vector<ReportEntry> loops() const;

  /// Adds the loops in `json`, which `write` has written.
  llvm::Error read(llvm::StringRef json);

  /// Replaces the file at `path` in one step; "-" is standard output.
  llvm::Error write(llvm::StringRef path) const;

private:
  std::multimap<LoopPlace, ReportEntry> entries;
};

} // namespace dspc

#endif

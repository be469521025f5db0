//===- PollyLoops.h - Ask Polly which loops it can model ------------------===//

#ifndef DSPC_TOOLS_REPORT_POLLYLOOPS_H
#define DSPC_TOOLS_REPORT_POLLYLOOPS_H

#include "tools/report/ScopReport.h"

namespace llvm {
class Module;
} // namespace llvm

namespace dspc {

struct PollyLoop {
  /// Of its verdict, only the place and the function are filled in.
  ReportEntry entry;
  /// Such a loop has no keyword, so its place is only a guess.
  bool isMadeOfGotos = false;
};

/// Lists the loops of `module`, as clang's front end has made it, with Polly's
/// answer on each.
llvm::Expected<std::vector<PollyLoop>> askPolly(const llvm::Module &module);

/// LLVM sees no loop where a cycle has two entries, so nothing judges it. This
/// adds a verdict on each loop of `module` that counts only if it has no other.
void rejectTangledLoops(const llvm::Module &module,
                        std::vector<Verdict> &verdicts);

/// Puts Polly's answers beside dspc's. A loop without a verdict is rejected
/// with the reason `whyUnjudged`.
ScopReport compareWithPolly(llvm::ArrayRef<Verdict> verdicts,
                            llvm::ArrayRef<PollyLoop> loops,
                            llvm::StringRef whyUnjudged);

} // namespace dspc

#endif

//===- Verdicts.h - The place of a verdict in the source ------------------===//

#ifndef DSPC_PASSES_PIPELINE_VERDICTS_H
#define DSPC_PASSES_PIPELINE_VERDICTS_H

#include "support/Verdict.h"

#include "llvm/IR/DebugInfoMetadata.h"

#include <tuple>

namespace dspc {

/// File, line and column: the same for all copies of one source loop.
using LoopPlace = std::tuple<std::string, unsigned, unsigned>;

inline LoopPlace placeOf(const Verdict &verdict) {
  return {verdict.file, verdict.line, verdict.column};
}

/// A rejection, without reasons yet, of the loop that starts at `start`.
/// `function` is for where debug info names none.
inline Verdict verdictAt(const llvm::DILocation *start,
                         llvm::StringRef function = "") {
  if (!start)
    return {"", 0, 0, function.str(), Status::Rejected, false, {}};
  llvm::StringRef own = start->getScope()->getSubprogram()->getName();
  return {start->getFilename().str(),
          start->getLine(),
          start->getColumn(),
          (own.empty() ? function : own).str(),
          Status::Rejected,
          false,
          {}};
}

} // namespace dspc

#endif

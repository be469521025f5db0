//===- Remarks.h - Decisions, in the source's own words -------------------===//

#ifndef DSPC_SUPPORT_REMARKS_H
#define DSPC_SUPPORT_REMARKS_H

#include "support/Verdict.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Value.h"

#include <string>

namespace dspc {

/// Reports a transformation; clang shows it under -Rpass=dspc.
void remarkDone(mlir::Location location, const llvm::Twine &message);

/// Reports why one was not made; clang shows it under -Rpass-missed=dspc.
void remarkMissed(mlir::Location location, const llvm::Twine &message);

/// Reports, as missed, why a nest is outside the polyhedral model.
void remarkRejected(mlir::Location location, const Reason &reason);

bool isMissedRemark(mlir::Diagnostic &remark);
/// What `remarkRejected` was given, if it made `remark`.
std::optional<Reason> rejectionIn(mlir::Diagnostic &remark);

/// How the source spells what stands at `location`; empty if that is unknown.
llvm::StringRef spellingOf(mlir::Location location);

/// That spelling in quotes, or else `otherwise`.
std::string quoted(mlir::Location location, const llvm::Twine &otherwise);

/// "loop 'i'", or "the loop on line 12".
std::string describeLoop(mlir::Value counter);

} // namespace dspc

#endif

//===- Remarks.h - Decisions, in the source's own words -------------------===//

#ifndef DSPC_SUPPORT_REMARKS_H
#define DSPC_SUPPORT_REMARKS_H

#include "support/Verdict.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Value.h"

#include <functional>
#include <string>

namespace dspc {

/// What a pass has said through MLIR's remark engine, in the category "dspc".
struct Remark {
  mlir::Location location;
  bool isMissed;
  /// Without the words that `message` puts in front of a rejection.
  std::string text;
  /// Set if the nest is outside the polyhedral model.
  std::optional<Blocker> blocker = {};
  /// The constants of the version that it is about; empty for general code.
  std::string when = {};

  std::string message() const;
};

/// Reports a transformation of `op`, or of what is at `place` inside it. Clang
/// shows it under -Rpass=dspc.
void remarkDone(mlir::Operation *op, const llvm::Twine &message,
                std::optional<mlir::Location> place = {});

/// Reports why one was not made; clang shows it under -Rpass-missed=dspc.
void remarkMissed(mlir::Operation *op, const llvm::Twine &message);

/// Reports, as missed, why a nest is outside the polyhedral model.
void remarkRejected(mlir::Operation *op, const Reason &reason);

/// Has `listener` get all remarks of `context`. Those that no engine asks for
/// become diagnostics.
void listenToRemarks(mlir::MLIRContext &context,
                     std::function<void(Remark)> listener);

/// How the source spells what stands at `location`; empty if that is unknown.
llvm::StringRef spellingOf(mlir::Location location);

/// That spelling in quotes, or else `otherwise`.
std::string quoted(mlir::Location location, const llvm::Twine &otherwise);

/// "loop 'i'", or "the loop on line 12".
std::string describeLoop(mlir::Value counter);

} // namespace dspc

#endif

//===- FlowPragmas.h - TACLeBench's pragmas for flow facts ----------------===//

#ifndef DSPC_CONVERSIONS_FRONTEND_FLOWPRAGMAS_H
#define DSPC_CONVERSIONS_FRONTEND_FLOWPRAGMAS_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/Support/JSON.h"

#include <deque>
#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
class Preprocessor;
} // namespace clang

namespace dspc {

struct FlowPragma {
  enum Kind : std::uint8_t { LoopBound, Marker, Restriction, EntryPoint };
  Kind kind;
  clang::SourceLocation at;
  /// What it says, with its file and line.
  llvm::json::Object fact;
};

/// In source order.
using FlowPragmas = std::deque<FlowPragma>;

/// Makes `preprocessor` add `loopbound`, `marker`, `flowrestriction` and
/// `entrypoint` to `pragmas` as it meets them.
void readFlowPragmas(clang::Preprocessor &preprocessor,
                     const std::shared_ptr<FlowPragmas> &pragmas);

/// Turns those pragmas into markers and facts; see support/Facts.h.
std::unique_ptr<clang::ASTConsumer>
createFlowConsumer(clang::CompilerInstance &compiler);

} // namespace dspc

#endif

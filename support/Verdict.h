//===- Verdict.h - What became of a source loop, and why ------------------===//

#ifndef DSPC_SUPPORT_VERDICT_H
#define DSPC_SUPPORT_VERDICT_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace dspc {

/// The kinds of thing that keep a loop out of the polyhedral model.
enum class Blocker : std::uint8_t {
  NonAffine,
  Aliasing,
  Call,
  Induction,
  ControlFlow,
  /// Volatile, atomic or vector code, a limit of size, or the user's wish.
  Unsupported
};

/// As reports spell them.
constexpr llvm::StringLiteral blockerNames[] = {"non-affine",   "aliasing",
                                                "call",         "induction",
                                                "control-flow", "unsupported"};

struct Reason {
  Blocker blocker;
  /// Names the expression as the source spells it, and what would help.
  std::string text;
};

/// What starts the message of every remark on a nest that stays as it is.
constexpr llvm::StringLiteral leftToClang = "loop left to clang: ";
/// The start of the reason for a nest on which isl has given up.
constexpr llvm::StringLiteral overBudget =
    "its analysis needs more than the budget";

/// The better status is the smaller.
enum class Status : std::uint8_t { Exact, Approximated, Rejected };

/// On one copy of a loop: inlining and cloning make several.
struct Verdict {
  std::string file;
  unsigned line = 0, column = 0;
  /// The function that the source has the loop in.
  std::string function;
  Status status = Status::Rejected;
  /// Whether its affine form stands behind a run-time check.
  bool versioned = false;
  /// Why it is not exact.
  std::vector<Reason> reasons;
};

} // namespace dspc

#endif

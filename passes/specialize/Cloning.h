//===- Cloning.h - The parts of function specialization -------------------===//

#ifndef DSPC_PASSES_SPECIALIZE_CLONING_H
#define DSPC_PASSES_SPECIALIZE_CLONING_H

#include "passes/analysis/Quota.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

#include <optional>
#include <string>

namespace llvm {
class Loop;
} // namespace llvm

namespace dspc {

/// For each parameter of a function the constant that it is bound to, or null.
using Binding = llvm::SmallVector<llvm::Constant *, 8>;

// Calls.cpp: what can be cloned, and what clang does with a call.

/// The function that `value` calls, if it is a call and the body is here.
llvm::Function *definedCallee(const llvm::Value &value);

llvm::SmallVector<llvm::Function *> calleesFirst(llvm::Module &module);

/// Whether the source asks that `function` stay as it is, or stay small.
bool isLeftAlone(const llvm::Function &function);

/// Why a clone of `function` could behave differently, if it could.
std::optional<std::string> whyNotClonable(const llvm::Function &function);

/// Whether `call` is one that may go to a clone instead.
bool isRedirectable(llvm::CallBase &call, llvm::FunctionAnalysisManager &fam);

enum class Inlining : std::uint8_t { Likely, Possible, Unlikely };

/// Whether `call` will be inlined. Clang decides later, on simpler code, so
/// `Possible` covers a wide margin.
Inlining forecastInlining(llvm::CallBase &call,
                          llvm::FunctionAnalysisManager &fam);

/// Whether clang inlines `call` at any size, since that removes the callee.
bool isOnlyCall(const llvm::CallBase &call);

/// The static functions that clang merges into `function`, directly or not,
/// because nothing else calls them. It may stop once they have `enough`
/// operations.
llvm::SmallSetVector<llvm::Function *, 4>
findPrivateCallees(llvm::Function &function, int64_t enough = INT64_MAX);

/// The operations of `function` and of what may be inlined into it.
int64_t sizeAfterInlining(llvm::Function &function,
                          llvm::FunctionAnalysisManager &fam);

/// Cloning makes calls the only ones to their callees, and clang inlines those
/// at any size. This prevents it for `call` unless it was due anyway.
void keepOutOfLine(llvm::CallBase &call, llvm::FunctionAnalysisManager &fam);

// Chains.cpp

/// Keeps enough calls out of line that clang inlines no long chain whole.
/// `order` is that of `calleesFirst`.
void cutLongChains(llvm::Module &module, llvm::ArrayRef<llvm::Function *> order,
                   llvm::FunctionAnalysisManager &fam, const Quota &quota);

// Decisions.cpp

/// Finds the parameters for which a constant would settle a branch, a trip
/// count, a stride or a divisor.
class Decisions {
public:
  explicit Decisions(llvm::FunctionAnalysisManager &fam) : fam(fam) {}

  /// Whether a constant for argument `index` of `call` settles something that
  /// inlining would not.
  bool needsClone(llvm::CallBase &call, unsigned index);

private:
  enum class Reach : std::uint8_t { Nothing, OwnBody, OutOfLineCallee };

  Reach reachOf(llvm::Argument &parameter);
  Reach reachThrough(llvm::CallBase &call, unsigned index);

  llvm::FunctionAnalysisManager &fam;
  llvm::DenseMap<const llvm::Argument *, Reach> known;
};

// Folding.cpp

/// An operation that LLVM may round differently at compile time.
struct Exposure {
  /// The function called; empty for a contracted multiply-add.
  std::string operation;
  llvm::DebugLoc location;
};

using ExposureMap = llvm::DenseMap<const llvm::Function *, Exposure>;

/// For each function, an operation that LLVM could fold if it were cloned.
struct Exposures {
  ExposureMap byAnyClone;
  /// In a caller, and only if the clone's result is a constant.
  ExposureMap byResult;
};

Exposures findExposures(llvm::Module &module,
                        llvm::FunctionAnalysisManager &fam);

/// Whether LLVM may hand the result of `clone` to its callers as a constant.
bool mayReturnConstant(const llvm::Function &clone);

// Clone.cpp

/// How C would write `constant` as an argument for `parameter`.
std::string spellConstant(const llvm::Constant &constant,
                          const llvm::Argument &parameter);

/// Adds a simplified copy of `function` to its module.
llvm::Function *makeClone(llvm::Function &function, const Binding &binding,
                          llvm::FunctionAnalysisManager &fam);

/// Whether `call` passes the constants of `binding`.
bool matches(const llvm::CallBase &call, const Binding &binding);

/// Replaces `call` by one to `clone`, which was made with `binding`.
void redirectCall(llvm::CallBase &call, llvm::Function &clone,
                  const Binding &binding);

// WorstCase.cpp

/// Estimates, in operations. The functions that others call must not change
/// while it lives.
class WorstCases {
public:
  WorstCases(const llvm::Module &module, llvm::FunctionAnalysisManager &fam);

  double estimate(llvm::Function &function, unsigned depth = 0);
  /// How often `instruction` may run in one call of its function.
  double runsOf(const llvm::Instruction &instruction);

private:
  double tripsOf(const llvm::Loop &loop);
  double costOf(const llvm::BasicBlock &block, unsigned depth);

  llvm::FunctionAnalysisManager &fam;
  llvm::StringMap<uint64_t> written;
  llvm::DenseMap<const llvm::Function *, double> callees;
};

} // namespace dspc

#endif

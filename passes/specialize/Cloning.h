//===- Cloning.h - The parts of function specialization -------------------===//

#ifndef DSPC_PASSES_SPECIALIZE_CLONING_H
#define DSPC_PASSES_SPECIALIZE_CLONING_H

#include "machines/Target.h"
#include "passes/prepare/Calls.h"
#include "support/Quota.h"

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

// Clone.cpp

/// How C would write `constant` as an argument for `parameter`.
std::string spellConstant(const llvm::Constant &constant,
                          const llvm::Argument &parameter);

/// Adds a simplified copy of `function` to its module.
llvm::Function *makeClone(llvm::Function &function, const Binding &binding,
                          llvm::StringRef suffix,
                          llvm::FunctionAnalysisManager &fam);

/// Whether `call` passes the constants of `binding`.
bool matches(const llvm::CallBase &call, const Binding &binding);

/// Replaces `call` by one to `clone`, which was made with `binding`.
void redirectCall(llvm::CallBase &call, llvm::Function &clone,
                  const Binding &binding);

// WorstCase.cpp

/// Estimates, in cycles. The functions that others call must not change
/// while it lives.
class WorstCases {
public:
  WorstCases(const llvm::Module &module, llvm::FunctionAnalysisManager &fam,
             const Target &target);

  double estimate(llvm::Function &function, unsigned depth = 0);
  /// How often `instruction` may run in one call of its function.
  double runsOf(const llvm::Instruction &instruction);

private:
  double tripsOf(const llvm::Loop &loop);
  double costOf(const llvm::BasicBlock &block, unsigned depth);

  llvm::FunctionAnalysisManager &fam;
  const Target &target;
  llvm::StringMap<uint64_t> written;
  llvm::DenseMap<const llvm::Function *, double> callees;
};

} // namespace dspc

#endif

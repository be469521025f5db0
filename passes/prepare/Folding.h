//===- Folding.h - Results that depend on how LLVM compiles them ----------===//
//
// LLVM folds `llvm.fmuladd` as fused if all operands are constants and as
// unfused if only the factors are, whatever the processor would do. It folds
// `sinf` in double precision, and rewrites `pow` when one operand is a
// constant. So one rule holds for every rewrite:
//
// - An operation that clang may fold is *exposed*. Whether it does is not
//   known, so the code around it and on the way to it stays as it is.
// - Any other must be computed at run time. Where a rewrite could show LLVM its
//   operands, they are put behind a fence.
//
// x87 arithmetic, and a sum that a pragma lets clang reorder, are always
// exposed.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_PREPARE_FOLDING_H
#define DSPC_PASSES_PREPARE_FOLDING_H

#include "passes/prepare/KnownValues.h"
#include "support/Quota.h"

#include <optional>
#include <string>

namespace llvm {
class TargetLibraryInfo;
} // namespace llvm

namespace dspc {

/// Whether LLVM may fold `instruction` to another result than it computes.
bool mayFoldInexactly(const llvm::Instruction &instruction,
                      const llvm::TargetLibraryInfo &library);

/// What is exposed in a module as it stands. Each answer is a reason for the
/// user, or empty if nothing is in the way.
class Folding {
public:
  Folding(llvm::Module &module, llvm::FunctionAnalysisManager &fam);

  /// Why `function` must not get constants that clang does not give it.
  llvm::StringRef whyNotCloned(const llvm::Function &function) const;
  /// Why its callers must not learn its result or what it stores.
  llvm::StringRef whyResultMatters(const llvm::Function &function) const;
  /// Why its size must not change, on which clang's inliner decides.
  llvm::StringRef whySizeMatters(const llvm::Function &function) const;
  /// Why `loop` must not be rewritten.
  llvm::StringRef whyFixed(const llvm::Loop &loop) const;
  /// Whether clang may fold something in `function` or its callees, even where
  /// it knows none of its floating-point arguments.
  bool foldsByItself(const llvm::Function &function) const;
  /// Whether it may know one of those of `call`.
  bool knowsFloatArgument(const llvm::CallBase &call) const;
  bool isAnyExposed() const { return !inFunction.empty(); }

  /// Keeps LLVM from folding anything in `copy`, which is that of a nest that
  /// is not fixed, and takes `inputs`. Needs the module's values unchanged.
  void protect(llvm::Function &copy,
               llvm::ArrayRef<llvm::Value *> inputs) const;

  /// Keeps what is not exposed from being folded once the files of a whole
  /// program see each other.
  void protectProgram(llvm::Module &program) const;

  /// On AArch64 and RISC-V, clang's vectorizer splits a contracted sum into a
  /// product and an addition, while its scalar code is fused. This makes each
  /// contraction that is not exposed a fused one there.
  void fuseContractions(llvm::Module &module, const Quota &quota) const;

private:
  /// Null stands for whatever a function pointer may turn out to be.
  using Reasons = llvm::DenseMap<const llvm::Function *, llvm::StringRef>;

  void findExposed(llvm::Function &function);
  void spreadOverCalls(llvm::Module &module);
  /// Follows what is exposed back to where its constants come from: loads,
  /// choices, and the parameters of functions whose inlining is in doubt.
  void findConstantSources(llvm::Module &module);
  /// `reader` may get a constant from an earlier store, for what is exposed.
  void noteReader(const llvm::Instruction &reader, llvm::StringRef why);
  /// `choice` may give it one in a copy of the loop around.
  void noteChoice(const llvm::Instruction &choice, llvm::StringRef why);
  llvm::StringRef findReason(const llvm::Loop &loop) const;

  llvm::FunctionAnalysisManager &fam;
  /// Absent if nothing in the module could be folded inexactly.
  std::optional<KnownValues> known;
  llvm::BumpPtrAllocator texts;
  llvm::DenseMap<const llvm::Instruction *, llvm::StringRef> exposed;
  /// For each function, an exposed operation that it holds, or may call.
  Reasons inFunction, inCallees;
  /// One whose folding may depend on the function's arguments, on its result,
  /// on what it stores, or on its size.
  Reasons byConstants, byResult, byStores, bySize;
  /// The functions that have a reader, and those that may be called before
  /// one.
  Reasons readers, byCrossing;
  using BlockReasons =
      llvm::DenseMap<const llvm::BasicBlock *, llvm::StringRef>;
  BlockReasons beforeReader;
  /// By their headers: the loops with such a choice, and those that are fixed.
  BlockReasons copiedAround, byHeader;
};

/// Whether LLVM may hand the result of `clone` to its callers as a constant.
bool mayReturnConstant(const llvm::Function &clone);

} // namespace dspc

#endif

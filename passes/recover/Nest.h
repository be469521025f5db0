//===- Nest.h - Loop nests, copied out of their functions -----------------===//
//
// dspc never edits a loop in place. It copies a nest into a function of its
// own, and works on the copy. If that ends in faster code, the parent becomes
//
//   if (!parent.nest(inputs..., &outputs...)) { the nest as clang wrote it }
//
// and otherwise the parent was never touched.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_RECOVER_NEST_H
#define DSPC_PASSES_RECOVER_NEST_H

#include "passes/prepare/Folding.h"
#include "support/Rewrites.h"
#include "support/Verdict.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/PassManager.h"

#include <optional>

namespace dspc {

struct NestCopy {
  llvm::Function *function;
  /// The constants that it is made for, as in "'inc' is 1"; empty if none.
  std::string condition = {};
  /// Whether one of them is the number of iterations of a loop.
  bool fixesSize = false;
  /// Whether one of them makes something affine, rather than only faster.
  bool removesBlocker = false;
  /// Once it is optimized: `function`, and those that its code has gone to.
  llvm::SmallVector<llvm::Function *, 2> parts = {};
};

struct Nest {
  /// The parent's blocks; the first is the only one entered from outside.
  llvm::SmallSetVector<llvm::BasicBlock *, 16> blocks;
  /// The edges that leave them, each as a block and the number of its
  /// successor.
  llvm::SmallVector<std::pair<llvm::BasicBlock *, unsigned>, 1> exits;
  /// What the parent passes to a copy. A pointer for each output follows, and
  /// one for the number of the exit if there are several.
  llvm::SmallVector<llvm::Value *> inputs;
  /// The values that the parent uses after the nest.
  llvm::SmallVector<llvm::Instruction *> outputs;
  /// They are tried in this order: the general one is the last.
  llvm::SmallVector<NestCopy, 1> copies;
  llvm::DebugLoc location;
};

/// Gives the source's spelling of what stands at a location, or nothing.
using Speller = llvm::function_ref<llvm::StringRef(const llvm::DILocation *)>;

/// Why a nest is left to clang; empty if it is not.
using Obstacle = std::optional<Reason>;

/// What the later steps made of a nest.
struct Trial {
  Obstacle obstacle = {};
  /// Whether its inner loops may do better on their own.
  bool tryInner = false;
};

struct RecoverOptions {
  Rewrites rewrites;
  const Folding &folding;
  Speller spell;
  /// Gets each nest, outer ones first. It may replace or erase the copies.
  llvm::function_ref<Trial(Nest &)> attempt;
  /// Gets each loop that is left to clang.
  llvm::function_ref<void(const llvm::Loop &, const Reason &)> reject;
  /// Whether the copies will be given to `verifyNest`.
  bool verifies = false;
};

/// Copies the largest nests of `function` that can be raised, and returns those
/// that still have a copy after their attempt. `function` stays as it is.
std::vector<Nest> recoverNests(llvm::Function &function,
                               llvm::FunctionAnalysisManager &fam,
                               const RecoverOptions &options);

/// Replaces the optimized copies of `nest` by one that runs the source's loops
/// too, and stops the program if they differ. Says why if it cannot.
std::optional<std::string>
verifyNest(Nest &nest, llvm::FunctionAnalysisManager &fam, Speller spell);

/// Makes the parent of `nests` call their copies.
void connectNests(llvm::ArrayRef<Nest> nests);

/// Gives `function`, whose code comes from `nest`, the parent's target
/// attributes and its own place in the parent's debug info.
void adoptFunction(llvm::Function &function, const Nest &nest);

/// Erases the declarations that only copies needed.
void eraseUnusedMarkers(llvm::Module &module);

/// Step 2 alone, for dspc-opt: recovers and connects every nest.
struct RecoverPass : llvm::PassInfoMixin<RecoverPass> {
  Rewrites rewrites;

  llvm::PreservedAnalyses run(llvm::Module &module,
                              llvm::ModuleAnalysisManager &mam);
};

} // namespace dspc

#endif

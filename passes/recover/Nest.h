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
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/PassManager.h"

#include <optional>

namespace dspc {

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
  /// What the parent calls; null if there is no copy.
  llvm::Function *copy = nullptr;
  /// Once it is optimized: `copy`, and the functions that its code has gone to.
  llvm::SmallVector<llvm::Function *, 2> parts = {};
  llvm::DebugLoc location = {};
  /// Whether the copy does without divisions that the source has.
  bool isEased = false;
};

/// Gives the source's spelling of what stands at a location, or nothing.
using Speller = llvm::function_ref<llvm::StringRef(const llvm::DILocation *)>;

/// Why a nest is left to clang; empty if it is not.
using Obstacle = std::optional<Reason>;

/// Gives the values that a variable of the nest at a location has often had in
/// runs, if it was watched.
using Recall = llvm::function_ref<std::optional<llvm::SmallVector<int64_t>>(
    const llvm::Value &, const llvm::DILocation *)>;

struct RecoverOptions {
  Rewrites rewrites;
  const Folding &folding;
  Speller spell;
  /// Whether the copies will be given to `verifyNest`.
  bool verifies = false;
  Recall recall = nullptr;
  bool hasVectors = true;
};

/// One loop, or neighbours that may be fused.
using LoopRun = llvm::SmallVector<llvm::Loop *, 1>;

/// What could be a nest in `function`, with each run ahead of its parts.
std::vector<LoopRun> findRuns(llvm::Function &function,
                              llvm::FunctionAnalysisManager &fam);

/// The loops that need no further attempt.
class TakenLoops {
public:
  void add(const LoopRun &run) { loops.insert_range(run); }
  /// Whether `run` starts with such a loop, or lies in one.
  bool hold(const LoopRun &run) const;

private:
  llvm::SmallPtrSet<const llvm::Loop *, 16> loops;
};

/// Makes `nest` that of `run`, with a copy in which helpers are inlined. The
/// loops' own function stays as it is.
Obstacle prepareNest(const LoopRun &run, Nest &nest,
                     llvm::FunctionAnalysisManager &fam,
                     const RecoverOptions &options);

void eraseCopy(Nest &nest, llvm::FunctionAnalysisManager &fam);

/// Gives each loop of the copy one counter from 0, and notes the constants that
/// its strides, steps and sizes are likely to be. Otherwise erases the copy.
Obstacle recoverNest(Nest &nest, llvm::FunctionAnalysisManager &fam,
                     const RecoverOptions &options);

/// Replaces the optimized copy of `nest` by one that runs the source's loops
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

/// For dspc-opt: recovers and connects every nest.
struct RecoverPass : llvm::PassInfoMixin<RecoverPass> {
  Rewrites rewrites;

  llvm::PreservedAnalyses run(llvm::Module &module,
                              llvm::ModuleAnalysisManager &mam);
};

} // namespace dspc

#endif

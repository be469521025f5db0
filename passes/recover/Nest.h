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

#include "passes/analysis/Rewrites.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/PassManager.h"

#include <optional>
#include <string>
#include <vector>

namespace llvm {
class CallBase;
class Loop;
} // namespace llvm

namespace dspc {

struct Nest {
  /// The parent's blocks; the first is the only one entered from outside.
  llvm::SmallSetVector<llvm::BasicBlock *, 16> blocks;
  /// The one edge that leaves them starts here.
  llvm::BasicBlock *exiting = nullptr;
  /// What the parent passes to `copy`. A pointer for each output follows.
  llvm::SmallVector<llvm::Value *> inputs;
  /// The values that the parent uses after the nest.
  llvm::SmallVector<llvm::Instruction *> outputs;
  llvm::Function *copy = nullptr;
  llvm::DebugLoc location;
};

/// Gives the source's spelling of what stands at a location, or nothing.
using Speller = llvm::function_ref<llvm::StringRef(const llvm::DILocation *)>;

/// Why a nest is left to clang; empty if it is not.
using Obstacle = std::optional<std::string>;

/// Copies the largest nests of `function` in which every loop can be counted,
/// and reports the others as missed remarks. `function` stays as it is.
std::vector<Nest> recoverNests(llvm::Function &function,
                               llvm::FunctionAnalysisManager &fam,
                               Speller spell);

/// Makes the parent of `nests` call their copies.
void connectNests(llvm::ArrayRef<Nest> nests);

/// Gives `function`, whose code comes from `nest`, the parent's target
/// attributes and its own place in the parent's debug info.
void adoptFunction(llvm::Function &function, const Nest &nest);

/// Step 2 alone, for dspc-opt: recovers and connects every nest.
struct RecoverPass : llvm::PassInfoMixin<RecoverPass> {
  Rewrites rewrites;

  llvm::PreservedAnalyses run(llvm::Module &module,
                              llvm::ModuleAnalysisManager &mam);
};

// The parts of `recoverNests`.

/// Whether the user has asked that `loop` keep its shape.
bool isOptedOut(const llvm::Loop &loop);

/// Whether `call` is to a function worth inlining into a nest.
bool isSmallHelper(const llvm::CallBase &call, const llvm::Function &parent,
                   llvm::FunctionAnalysisManager &fam);

/// Why `instruction` cannot be part of a nest.
Obstacle findObstacle(const llvm::Instruction &instruction, Speller spell);

/// Fills in the inputs, outputs and copy of `nest`, with helpers inlined.
void copyNest(Nest &nest, llvm::FunctionAnalysisManager &fam);

/// Brings every loop of a copy into the form
/// `for (uint64_t i = 0; i < count; i++)`, with the test in a header that
/// holds nothing else, and states what steps along with `i` in terms of `i`.
Obstacle countLoops(llvm::Function &copy, llvm::FunctionAnalysisManager &fam);

} // namespace dspc

#endif

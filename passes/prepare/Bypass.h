//===- Bypass.h - A way around loops whose work a call has done -----------===//

#ifndef DSPC_PASSES_PREPARE_BYPASS_H
#define DSPC_PASSES_PREPARE_BYPASS_H

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Instructions.h"

namespace dspc {

/// The loops stay as they are, as the fallback for when a guard fails.
class Bypasses {
public:
  /// Leads all that enters `loops`, whose first block is their header, through
  /// a branch. Its true side is a new, empty block and its false side goes on
  /// to the loops. The caller sets the condition.
  static llvm::BranchInst *branchAhead(llvm::ArrayRef<llvm::BasicBlock *> loops,
                                       const llvm::DebugLoc &location);

  /// Makes `from` a predecessor of `exit` in the phis there, with the values
  /// that they take from `exiting`.
  static void rejoin(llvm::BasicBlock *from, llvm::BasicBlock *exiting,
                     llvm::BasicBlock *exit);

  /// Notes that past `done`, `result` stands for the loops' `output`.
  void provide(llvm::Instruction *output, llvm::BasicBlock *done,
               llvm::Value *result) {
    results[output].emplace_back(done, result);
  }

  /// Gives each user of an output the value of the way that was taken.
  void mergeResults();

private:
  llvm::MapVector<
      llvm::Instruction *,
      llvm::SmallVector<std::pair<llvm::BasicBlock *, llvm::Value *>, 1>>
      results;
};

} // namespace dspc

#endif

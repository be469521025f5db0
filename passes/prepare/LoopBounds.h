//===- LoopBounds.h - How often the body of a loop runs -------------------===//

#ifndef DSPC_PASSES_PREPARE_LOOPBOUNDS_H
#define DSPC_PASSES_PREPARE_LOOPBOUNDS_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class BasicBlock;
class Loop;
} // namespace llvm

namespace dspc {

struct LoopBounds {
  uint64_t min = 0, max = 0;
  /// A count that some entry is sure to reach, as the longest row of a triangle
  /// is, if the nest runs at all.
  uint64_t reached = min;
};

/// How many iterations start `block` each time `loop` is entered; nothing if
/// only the width of its counter limits that. `block` dominates the latch, or
/// else `min` is too high.
std::optional<LoopBounds> boundVisits(const llvm::Loop &loop,
                                      const llvm::BasicBlock &block,
                                      llvm::FunctionAnalysisManager &fam);

/// A `continue` can make a second back edge, and only one can be counted. This
/// gives each loop of `function` one.
void joinBackEdges(llvm::Function &function,
                   llvm::FunctionAnalysisManager &fam);

/// Gives the loops of `function` the property "dspc.bounds".
void boundLoops(llvm::Function &function, llvm::FunctionAnalysisManager &fam);

} // namespace dspc

#endif

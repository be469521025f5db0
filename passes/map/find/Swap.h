//===- Swap.h - Try a nest with its inner loop outermost ------------------===//
//
//   for (n ...)                         for (c ...)
//     for (c ...)                =>       for (n ...)
//       y[n][c] = f(state[c]);              y[n][c] = f(state[c]);
//
// Each core then keeps its columns for the whole nest, with one fork in all.
// Nothing is checked here but the form: if the new outer loop turns out to be
// parallel, no dependence has been reversed.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_MAP_FIND_SWAP_H
#define DSPC_PASSES_MAP_FIND_SWAP_H

#include "passes/map/find/FindParallel.h"

namespace dspc::map {

/// A swapped copy of a nest, on a branch in front of it. Each function leaves
/// the analyses stale, and one of `undo` and `keep` must follow `make`.
class Swap {
public:
  /// Fails unless `outer` does nothing but run one counted loop.
  static std::optional<Swap> make(llvm::Loop &outer,
                                  llvm::ScalarEvolution &evolution);
  void undo();
  /// Once the copy is `outlined`: the original runs where its guard fails.
  void keep(Outlined &outlined);

  /// Of the copy.
  llvm::BasicBlock *header = nullptr;

private:
  /// To the copy, or else to the original.
  llvm::BranchInst *choice = nullptr;
  llvm::SmallVector<llvm::BasicBlock *> original;
};

} // namespace dspc::map

#endif

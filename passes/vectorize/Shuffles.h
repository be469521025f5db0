//===- Shuffles.h - Accesses that shuffles serve better than loads --------===//

#ifndef DSPC_PASSES_VECTORIZE_SHUFFLES_H
#define DSPC_PASSES_VECTORIZE_SHUFFLES_H

#include "passes/polyhedral/Linear.h"

namespace dspc {

/// How far the loads of one block reach to either side of one of them.
struct Neighbours {
  int64_t below = 0, above = 0;
};

/// Nothing unless `load`, in `lanes` along `counter` of which a register holds
/// `natural`, is best taken from the vectors of its neighbours in the row.
std::optional<Neighbours> findNeighbours(const MemoryAccess &load,
                                         mlir::Value counter, int64_t lanes,
                                         int64_t natural);

/// The stores of one block, `store` among them and in the order of memory, that
/// together fill a run along `counter`, as those of real and imaginary parts
/// do. None unless they can all be made when the last one is.
llvm::SmallVector<mlir::Operation *>
findInterleavedStores(const MemoryAccess &store, mlir::Value counter);

/// The ops of `loop` that add a product of 16-bit numbers to a 32-bit sum which
/// nothing else reads. x86 adds two such products in one instruction.
llvm::SmallVector<mlir::Operation *>
findNarrowSums(mlir::affine::AffineForOp loop);

/// Whether `access` has a row for each lane along `counter`, and goes along it
/// with `inner`.
bool crossesLanes(const MemoryAccess &access, mlir::Value counter,
                  mlir::Value inner);

/// Such accesses of `loop` that can be made for several iterations at once: the
/// loads before them and the stores after.
llvm::SmallVector<MemoryAccess> findCrossing(mlir::affine::AffineForOp loop,
                                             mlir::Value counter);

/// For how many iterations, given the lanes of one register; 1 without
/// accesses.
int64_t runLength(llvm::ArrayRef<MemoryAccess> crossing, int64_t natural);

/// The access of the same block whose element, one iteration of `counter` ago,
/// is the one that `load` reads; a store if there is one.
std::optional<MemoryAccess> findEarlierAccess(const MemoryAccess &load,
                                              mlir::Value counter);

/// Whether `store` writes every second element, the others are not its
/// neighbour's, and the target can mask them cheaply.
bool isStoreWithGaps(const MemoryAccess &store, mlir::Value counter);

/// Whether `value` is extended from what a signed 16-bit number can hold.
bool fitsSignedHalf(mlir::Value value);

} // namespace dspc

#endif

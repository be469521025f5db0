//===- Vectorizer.h - A loop's body for several iterations at once --------===//

#ifndef DSPC_PASSES_VECTORIZE_VECTORIZER_H
#define DSPC_PASSES_VECTORIZE_VECTORIZER_H

#include "passes/vectorize/Lanes.h"
#include "passes/vectorize/Occupancy.h"
#include "passes/vectorize/Prefetches.h"
#include "passes/vectorize/Shuffles.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace dspc {

/// Keeps LLVM from unrolling or vectorizing `loop` again.
void markFinished(mlir::scf::ForOp loop);

/// `parts`, of which there is a power of two, end to end.
mlir::Value join(mlir::ImplicitLocOpBuilder &b,
                 llvm::ArrayRef<mlir::Value> parts);

class Vectorizer {
public:
  /// For `lanes` iterations of `loop` from `first` on.
  Vectorizer(mlir::affine::AffineForOp loop, const Varying &varying,
             unsigned lanes, mlir::Value first, const Prefetches &prefetches,
             mlir::OpBuilder &builder)
      : loop(loop), counter(loop.getInductionVar()), varying(varying),
        prefetches(prefetches), lanes(lanes),
        natural(naturalLanes({loop}, spec::targetOf(loop).getTarget())),
        first(first), b(loop.getLoc(), builder) {}

  /// Writes the body. With `active`, only that many lanes take effect.
  void run(mlir::Value active, const Occupancy *counts = nullptr);

  /// The same for a loop that carries `vectors`, which it returns anew.
  llvm::SmallVector<mlir::Value> carry(mlir::ValueRange vectors,
                                       mlir::Value active);

private:
  void mapCounter();
  /// The mask of the first `count` lanes.
  mlir::Value lanesBelow(mlir::Value count);
  mlir::VectorType wide(mlir::Type type) const;
  mlir::Value broadcast(mlir::Value scalar);
  mlir::Value splat(mlir::Type type, int64_t number);
  mlir::Value laneNumbers(mlir::Type type);
  mlir::Value vectorOf(mlir::Value value);
  /// The same for the condition of a select.
  mlir::Value maskOf(mlir::Value condition);
  /// The copies of `values`, as vectors where their `receivers` vary.
  llvm::SmallVector<mlir::Value> passedTo(mlir::ValueRange values,
                                          mlir::ValueRange receivers);
  void widenBlock(mlir::Block &block);
  void widen(mlir::Operation *op);
  /// The result of a load whose address is no formula.
  mlir::Value loadEachLane(spec::MayAccessOp op);
  /// The result of a rare call, which is made for each lane that is on.
  mlir::Value callInEachLane(mlir::Operation *op);
  /// The result of `op`, which gets harmless operands in the lanes that its
  /// register has beyond those of the loop.
  mlir::Value fillRegister(mlir::Operation *op);
  /// `vector` with `number` in the lanes that are off.
  mlir::Value withIdleLanes(mlir::Value vector, int64_t number);
  void zeroIdleFloats(llvm::MutableArrayRef<mlir::Value> values);
  /// Loops, and conditions on which all lanes agree.
  void keepStructure(mlir::Operation *op);
  /// `map` on the copies of its operands; the counter stays as it is.
  AppliedMap scalar(const AppliedMap &map) const;
  llvm::SmallVector<mlir::Value> evaluateInLane(const AppliedMap &map,
                                                int64_t lane);
  llvm::SmallVector<mlir::Value> evaluate(const AppliedMap &map);
  mlir::Value conditionOf(mlir::Operation *branch);
  /// Whether the copy of `op` is harmless when all lanes are off.
  bool isMaskable(mlir::Operation *op) const;
  /// Whether `block` has an op of which that is not known.
  bool needsActiveLane(mlir::Block &block) const;
  /// Runs `block` for the lanes of `mask`. Where `condition` holds, what it
  /// yields replaces `results`, which are empty for the first side.
  void widenMasked(mlir::Block &block, mlir::Operation *branch,
                   mlir::Value condition,
                   llvm::SmallVectorImpl<mlir::Value> &results);
  void flattenBranch(mlir::Operation *branch);

  // RowSums.cpp
  void sumAlongRows(mlir::affine::AffineForOp inner, int64_t width);
  /// What the body adds to each sum, or zero in lanes that are not `counted`.
  llvm::SmallVector<mlir::Value> widenTerms(mlir::Value counted);

  // VectorizeAccesses.cpp
  mlir::Value gather(mlir::Type type,
                     llvm::function_ref<mlir::Value(int64_t)> element);
  mlir::Value reversed(mlir::Value value);
  /// Loads whole vectors from the lowest lane's element to the highest's, and
  /// picks the lanes from them.
  mlir::Value loadInterleaved(const MemoryAccess &access);
  void widenAccess(const MemoryAccess &access);
  /// Takes a load from the vectors that its neighbours in the row read.
  mlir::Value loadNeighbour(const MemoryAccess &access, const Neighbours &span);
  void storeInterleaved(llvm::ArrayRef<mlir::Operation *> stores);
  void prefetch(const MemoryAccess &access);
  /// Adds the product of `sum` together with that of the iteration before,
  /// whose factors `pending` holds; if it is empty, only puts the factors
  /// there.
  void addInPairs(mlir::Operation *sum,
                  llvm::SmallVectorImpl<mlir::Value> &pending);
  /// Copies `inner` in runs of `length` iterations, over which the `crossing`
  /// accesses move whole pieces of rows, and then what is left of it.
  void widenInRuns(mlir::affine::AffineForOp inner,
                   llvm::ArrayRef<MemoryAccess> crossing, int64_t length);
  /// Copies `count` iterations from `start` on, and returns what they carry.
  llvm::SmallVector<mlir::Value>
  widenRun(mlir::affine::AffineForOp inner, llvm::ArrayRef<MemoryAccess> turned,
           mlir::Value start, int64_t count,
           llvm::SmallVector<mlir::Value> carried);
  /// A vector for each iteration of a run, from the lanes' pieces of rows.
  llvm::SmallVector<mlir::Value> loadColumns(const MemoryAccess &access,
                                             mlir::Value along,
                                             mlir::Value start, int64_t count);
  void storeColumns(const MemoryAccess &access, mlir::Value along,
                    mlir::Value start, llvm::SmallVector<mlir::Value> vectors);
  /// Where `lane` has its piece of a run that starts at `start`.
  llvm::SmallVector<mlir::Value> pieceOf(const MemoryAccess &access,
                                         mlir::Value along, mlir::Value start,
                                         int64_t length, int64_t lane);

  mlir::affine::AffineForOp loop;
  mlir::Value counter;
  const Varying &varying;
  const Prefetches &prefetches;
  /// How many there are, and how many one register holds.
  int64_t lanes, natural;
  mlir::Value first;
  mlir::ImplicitLocOpBuilder b;
  mlir::IRMapping copies;
  const Occupancy *occupancy = nullptr;
  /// The lanes that run the current op; null if all do.
  mlir::Value mask;
  /// For some vectors of floats, a mask outside which they are zero.
  llvm::DenseMap<mlir::Value, mlir::Value> zeroOutside;
};

} // namespace dspc

#endif

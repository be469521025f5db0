//===- Cost.h - Estimated cycles of a plan --------------------------------===//
//
// One model prices both our plans and the nest as LLVM would compile it, so its
// errors mostly cancel. It describes an ordinary out-of-order core, of which
// only widths, registers and cache sizes come from the target, or else the
// scalar core that the target gives in full.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_SCHEDULE_COST_H
#define DSPC_PASSES_SCHEDULE_COST_H

#include "dialects/spec/Spec.h"
#include "passes/schedule/Plan.h"

#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

namespace dspc {

/// The most steps by which a row of a wavefront follows the one above it.
constexpr int64_t maxLag = 16;

/// `extents` for one iteration of `loop`.
Extents extentsInside(const PlannedLoop &loop, Extents extents);

/// `extents`, with none above its limit.
Extents limited(Extents extents,
                llvm::ArrayRef<std::pair<mlir::Value, double>> limits);

struct Cost {
  /// Cycles, summed over all runs of the plan.
  double total = 0, compute = 0, memory = 0;
  /// An op of the costliest inner loop, and its cycles for each iteration.
  mlir::Operation *hottest = nullptr;
  double hottestTotal = 0, hottestEach = 0;
  /// How often it runs.
  double iterations = 1;
  /// How often all statements together run.
  double instances = 0;
};

/// A part of a plan, as seen from some work inside it.
struct Level {
  const Plan *plan;
  Extents extents;
  /// The memory that one run touches.
  double bytes;
};

/// The loops that shape the machine code of some straight-line work.
struct Surroundings {
  /// Null where there is no such loop.
  mlir::Value vector, jammed, innermost;
  unsigned lanes = 1, rows = 1;
  /// How far the vector and the jammed loop go at a stretch.
  double vectorExtent = INFINITY, jammedExtent = INFINITY;
  /// Of the innermost loop.
  double trips = 1;
  bool isSequential = false;
  /// Whether the lanes are those of LLVM's vectorizer.
  bool isLeftToLlvm = false;
  /// Whether LLVM also writes the innermost loop out.
  bool isUnrolled = false;
  /// Whether `trips` is more than a guess, so that a short run of the loop can
  /// be taken to overlap the next.
  bool knowsTrips = false;
  /// The steps that a wavefront takes until all its rows run, or else 0.
  double ramp = 0;
  /// The cycles that end each run of a vector loop with reductions.
  double combining = 0;
  /// Whether any store may, for all that LLVM knows, change what is loaded.
  bool mayAlias = false;
  /// The counters inside the loop that packs, if there is one.
  llvm::SmallVector<mlir::Value> packed;
  /// How often the work reads each packed element.
  double reuse = 1;
};

/// Cycles for one run of `ops` in all of their lanes and rows.
double computeCycles(llvm::ArrayRef<mlir::Operation *> ops,
                     const Surroundings &around, const Target &target);

/// The same on a scalar core.
double inOrderCycles(llvm::ArrayRef<mlir::Operation *> ops,
                     const Surroundings &around, const Target &target);

/// Whether `load` reads what one of `ops` stored in an earlier iteration of
/// `counter`.
bool continuesRecurrence(const MemoryAccess &load,
                         llvm::ArrayRef<mlir::Operation *> ops,
                         mlir::Value counter);

/// Whether LLVM's own vectorizer would take a loop with just these ops.
bool wouldLlvmVectorize(llvm::ArrayRef<mlir::Operation *> ops,
                        const Surroundings &around, const Target &target);

/// What an access touches, for any extents of its counters.
class Footprint {
public:
  explicit Footprint(const MemoryAccess &access);

  struct Shape {
    /// Separate runs of memory, and the cache lines in each.
    double runs, lines;
  };
  /// With `pitch`, rows are known to lie that many bytes apart.
  Shape shape(const Extents &extents, double pitch = 0) const;
  /// The bytes from one row to the next, if rows are as long as `full` needs
  /// where the type does not say. It is 0 without rows.
  double pitch(const Extents &full) const;
  /// Whether `counter` goes from row to row.
  bool crossesRows(mlir::Value counter) const;
  /// The same for accesses that move together through one array.
  llvm::hash_code key() const { return identity; }
  bool follows(mlir::Value counter) const;

private:
  struct Move {
    mlir::Value counter;
    unsigned dimension;
    double elements;
  };
  llvm::SmallVector<Move> moves;
  unsigned rank, elementBytes;
  bool hasDenseRows;
  int64_t rowStride = 0;
  llvm::hash_code identity;
};

class CostModel {
public:
  /// With `assumeLong`, constant bounds count as unknown.
  CostModel(const Model &model, bool assumeLong);

  spec::TargetAttr target() const { return processor; }
  /// Exact where bounds are constant, else a guess.
  const Extents &fullExtents() const { return full; }
  /// Whether `counter` may well take more than `size` values where `extents`
  /// hold.
  bool mayExceed(mlir::Value counter, const Extents &extents,
                 int64_t size) const;
  /// Whether its extent is a guess, which the real one may exceed.
  bool isGuessed(mlir::Value counter) const {
    return guessed.contains(counter);
  }
  /// Until the result dies, estimates are for a part of the nest with `limits`.
  [[nodiscard]] std::unique_ptr<llvm::SaveAndRestore<Extents>>
  narrow(llvm::ArrayRef<std::pair<mlir::Value, double>> limits);
  /// The same for a run of the nest in which some counters have `sizes`.
  [[nodiscard]] std::pair<llvm::SaveAndRestore<Extents>,
                          llvm::SaveAndRestore<bool>>
  assume(const Extents &sizes);
  /// The cost of `plan` where it stands inside loops that leave `extents`.
  Cost estimate(const Plan &plan, const Extents &extents);
  /// The same as clang would compile the whole of it, without our guard.
  Cost estimateOriginal(Plan plan);
  /// What the tests of the guard and the call add to any plan.
  double guardCycles() const;
  /// The memory that one run of `plan` touches.
  double bytesOf(const Plan &plan, const Extents &extents);

  /// Whether so many operations have been priced that the search should end.
  bool isSpent() const { return priced > maxPriced; }

private:
  static constexpr size_t maxPriced = 50'000;

  const Footprint &footprintOf(mlir::Operation *access);
  Footprint::Shape shapeOf(const Footprint &footprint,
                           const Extents &extents) const {
    return footprint.shape(extents, isAssuming ? footprint.pitch(full) : 0);
  }
  double conflictCycles(mlir::Operation *access, const Surroundings &around);
  void visit(const Plan &plan, const Extents &given, Cost &cost);
  void addWork(const Plan &plan, Cost &cost);
  double shortRunCycles(const Plan &plan, Surroundings around,
                        double iterations) const;
  Surroundings surroundingsOf(const Plan &plan,
                              llvm::ArrayRef<mlir::Value> counters) const;
  double memoryCycles(mlir::Operation *access,
                      llvm::ArrayRef<mlir::Value> counters);

  mlir::Block &block;
  spec::TargetAttr processor;
  Target costs = processor.getTarget();
  bool isOriginal = false, llvmVectorizes = true, mayAlias = false,
       isAssuming = false;
  Extents full;
  /// The counters whose extent is only a stand-in for any size, and those whose
  /// extent is no more than likely.
  llvm::DenseSet<mlir::Value> unlimited, guessed;
  /// The loops whose reductions dspc splits over lanes, and LLVM does not.
  llvm::DenseSet<mlir::Operation *> reducing;
  llvm::DenseMap<mlir::Operation *, Footprint> footprints;
  llvm::SmallVector<Level, 0> levels;
  llvm::DenseSet<llvm::hash_code> charged;
  size_t priced = 0;
};

} // namespace dspc

#endif

//===- ComputeCost.cpp - Cycles of straight-line work, without misses -----===//

#include "passes/schedule/Variance.h"
#include "passes/vectorize/Lanes.h"
#include "passes/vectorize/RowSums.h"
#include "passes/vectorize/Shuffles.h"
#include "support/Calls.h"
#include "support/Work.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Cycles to enter and leave an inner loop.
static constexpr double loopStartCycles = 8;
/// Of those, what is left where the core predicts the exit of a short loop.
static constexpr double predictedStartCycles = 2;
/// A core looks this many cycles of work ahead, so that the recurrences of
/// short loops run side by side.
static constexpr double windowCycles = 256;
/// For a lane of a masked access, where the target has no instruction for it.
static constexpr double laneBranchCycles = 2;
/// From a comparison until its mask can be used.
static constexpr double maskLatency = 4;
/// Current cores add floats faster than they multiply them.
static constexpr double additionLatency = 2.5;
static constexpr double scalarShare = 0.8;
/// What a mask adds to an operation on floats.
static constexpr double maskingCycles = 0.5;
/// From a store to a load of the same element, which LLVM mostly removes.
static constexpr double forwardingCycles = 1;
/// What transposing in registers multiplies the cost of an access by.
static constexpr double transposeFactor = 5;
/// A value from further back is ready in time.
static constexpr int64_t maxWaitDistance = 3;

namespace {
/// The cycles for which each kind of unit is busy.
struct Units {
  double arithmetic = 0, loads = 0, stores = 0;

  double cycles(double latency) const {
    double busy = std::max({arithmetic, loads, stores});
    auto [less, more] = std::minmax(busy, latency);
    // With just enough work to hide a latency, every delay shows.
    double stalls = less == 0 ? 0 : 0.15 * less * less / more;
    return more + stalls + 0.2 * (loads + stores);
  }
};
} // namespace

bool dspc::continuesRecurrence(const MemoryAccess &load,
                               ArrayRef<Operation *> ops, Value counter) {
  return llvm::any_of(ops, [&](Operation *op) {
    if (!isa<AffineStoreOp>(op) || MemoryAccess(op).array() != load.array())
      return false;
    MemoryAccess store(op);
    return store.dependsOn(counter)
               ? load.dependsOn(counter) && !store.isSameElement(load)
               : store.isSameElement(load);
  });
}

/// Whether the element that `load` reads is known to be one that `ops` stored a
/// few iterations of `counter` ago.
static bool waitsForStore(const MemoryAccess &load, ArrayRef<Operation *> ops,
                          Value counter) {
  return llvm::any_of(ops, [&](Operation *op) {
    return isa<AffineStoreOp>(op) &&
           llvm::any_of(llvm::seq<int64_t>(1, maxWaitDistance + 1),
                        [&](int64_t distance) {
                          return load.follows(MemoryAccess(op), counter,
                                              distance);
                        });
  });
}

/// Calls `visit` on each op that lies on a path from one iteration of the
/// innermost loop to the next, and returns the cycles of the longest.
static double walkRecurrences(ArrayRef<Operation *> ops,
                              const Surroundings &around, const Target &target,
                              decltype(waitsForStore) isCarriedLoad,
                              function_ref<void(Operation *)> visit) {
  Value counter = around.innermost;
  DenseMap<Value, double> ready;
  double longest = 0;
  for (Operation *op : ops) {
    double start = -1;
    for (Value operand : op->getOperands())
      start = std::max(start,
                       isCarried(operand) ? 0 : ready.lookup_or(operand, -1));
    // A branch is predicted, but what runs under a mask waits for that.
    if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
        branch && around.vector && !around.isLeftToLlvm) {
      Value mask = branch.getCondition();
      if (double known = isCarried(mask) ? 0 : ready.lookup_or(mask, -1);
          known >= 0)
        start = std::max(start, known + maskLatency);
    }
    if (isa<AffineLoadOp>(op) && isCarriedLoad(MemoryAccess(op), ops, counter))
      ready[op->getResult(0)] =
          MemoryAccess(op).dependsOn(counter) &&
                  (!around.vector || around.vector == counter)
              ? forwardingCycles
              : 0;
    if (start < 0)
      continue;
    visit(op);
    if (isa<scf::YieldOp, spec::YieldOp>(op))
      for (Value result : op->getParentOp()->getResults())
        ready[result] = std::max(ready.lookup(result), start + 1);
    if (isa<arith::CmpFOp>(op) && around.vector && around.knowsTrips)
      start += maskLatency;
    for (Value result : op->getResults())
      ready[result] = std::max(ready.lookup(result),
                               start + (isa<arith::AddFOp, arith::SubFOp>(op)
                                            ? additionLatency
                                            : costOf(op, target).latency));
    if (isa<AffineStoreOp, AffineYieldOp>(op))
      longest = std::max(longest, start);
  }
  return longest;
}

bool dspc::wouldLlvmVectorize(ArrayRef<Operation *> ops,
                              const Surroundings &around,
                              const Target &target) {
  bool isReduction = true;
  if (around.isSequential)
    walkRecurrences(
        ops, around, target, continuesRecurrence, [&](Operation *op) {
          isReduction &= isa<AffineStoreOp>(op)
                             ? !MemoryAccess(op).dependsOn(around.innermost)
                             : mayReassociate(op);
        });
  return isReduction && llvm::all_of(ops, [&](Operation *op) {
           if (!isa<AffineLoadOp, AffineStoreOp>(op))
             return !costOf(op, target).isScalar && !isa<spec::SqrtOp>(op) &&
                    !isRareBranch(op) &&
                    (!isa<AffineIfOp>(op) || op->getNumResults() == 0);
           std::optional<int64_t> stride =
               MemoryAccess(op).strideAlong(around.innermost);
           return stride && std::abs(*stride) <= maxInterleave;
         });
}

namespace {
class WorkCounter {
public:
  WorkCounter(const Surroundings &around, const Target &target)
      : around(around), target(target) {}

  double run(ArrayRef<Operation *> ops) {
    natural = naturalLanes(ops, target);
    for (Operation *op : ops) {
      Variance variance = variances.visit(op);
      if (isa<AffineLoadOp, AffineStoreOp>(op))
        countAccess(MemoryAccess(op));
      else if (auto yield = dyn_cast<AffineYieldOp>(op))
        for (Type type : yield.getOperandTypes())
          registers += copies({true, true, true}, type);
      else if (op->getNumResults() == 1)
        countArithmetic(op, variance);
    }
    double spilled = std::max(registers - target.registers, 0.0);
    inside.loads += spilled;
    inside.stores += 2 * spilled;
    double latency = around.isSequential
                         ? walkRecurrences(ops, around, target, waitsForStore,
                                           [](Operation *) {})
                         : 0;
    double start = loopStartCycles;
    if (around.knowsTrips) {
      latency *= std::min(1.0, around.trips * std::max(inside.cycles(0), 1.0) /
                                   windowCycles);
      start = around.vector ? start : predictedStartCycles;
    }
    // Scalars have more units than vectors, and no access spans two lines.
    if (!around.vector)
      inside = {inside.arithmetic * scalarShare, inside.loads * scalarShare,
                inside.stores * scalarShare};
    return inside.cycles(latency) + 0.25 +
           (around.isUnrolled ? 0 : (hoisted.cycles(0) + start) / around.trips);
  }

private:
  /// The registers that a value takes in all lanes and rows.
  double copies(const Variance &variance, Type type) const {
    double vectors = variance.lanes && around.vector
                         ? std::max(1.0, 1.0 * around.lanes * bitsOf(type) /
                                             target.vectorBits)
                         : 1;
    return vectors * (variance.rows ? around.rows : 1);
  }

  Units &unitsFor(const Variance &variance) {
    return variance.innermost ? inside : hoisted;
  }

  void countArithmetic(Operation *op, const Variance &variance) {
    WorkCost timing = costOf(op, target);
    Type type = isa<arith::CmpFOp, arith::CmpIOp>(op)
                    ? op->getOperand(0).getType()
                    : op->getResult(0).getType();
    double count = timing.isScalar ? (variance.lanes ? around.lanes : 1) *
                                         (variance.rows ? around.rows : 1)
                                   : copies(variance, type);
    double steps = isa<LLVM::FMulAddOp>(op) && !target.fma ? 2 : 1;
    // LLVM sums products and differences of narrow integers without widening
    // each.
    if (around.isLeftToLlvm && around.isSequential && type.isInteger())
      count =
          isa<arith::ExtSIOp, arith::ExtUIOp>(op)
              ? 0
              : std::min(count, std::max(1.0, 1.0 * around.lanes / natural));
    // Wide vectors have fewer units than scalars do.
    double busy = variance.lanes && timing.busy > 0 && target.vectorBits >= 512
                      ? std::max(timing.busy, 0.5)
                      : timing.busy;
    // Idle lanes get harmless operands, and their results are dropped.
    if (isa<FloatType>(type) && isUnderMask(op))
      busy += maskingCycles;
    unitsFor(variance).arithmetic += busy * steps * count;
  }

  bool isUnderMask(Operation *op) {
    auto branch = op->getParentOfType<scf::IfOp>();
    return branch && around.vector &&
           getForInductionVarOwner(around.vector)->isAncestor(branch) &&
           variances.of(branch.getCondition()).lanes;
  }

  /// Whether some lanes skip `access`, and the target has no mask for that.
  bool needsBranches(const MemoryAccess &access) {
    unsigned bits = bitsOf(access.type().getElementType());
    return (target.maskedBits == 0 || bits < target.maskedBits) &&
           isUnderMask(access.operation());
  }

  /// For an access that differs between the lanes, of `vectors` vectors that
  /// would take `each` cycles if they were aligned. Counts the shuffles that
  /// stand in for loads.
  double laneCycles(const MemoryAccess &access, const Variance &variance,
                    double vectors, double each) {
    double plain = vectors * each;
    if (needsBranches(access))
      return around.lanes * around.rows * laneBranchCycles;
    std::optional<int64_t> stride = access.strideAlong(around.vector);
    if (stride && std::abs(*stride) == 1) {
      // A wide vector that is not aligned spans two cache lines.
      unsigned bits =
          std::min(target.vectorBits,
                   around.lanes * bitsOf(access.type().getElementType()));
      double cycles = plain * (bits < 512 ? 1.25 : access.isStore() ? 2 : 3);
      std::optional<Neighbours> span =
          findNeighbours(access, around.vector, around.lanes, natural);
      if (!span || around.isLeftToLlvm || span->below == 0)
        return cycles;
      unitsFor(variance).arithmetic += 0.33 * vectors;
      return cycles * (0.5 * natural / around.lanes);
    }
    // Pieces of narrow elements are no longer, and so take as many loads.
    if (!around.isLeftToLlvm &&
        crossesLanes(access, around.vector, around.innermost))
      return findEarlierAccess(access, around.innermost)
                 ? 0
                 : std::max(plain, vectors * each * 32 /
                                       bitsOf(access.type().getElementType())) *
                       transposeFactor;
    if (stride && std::abs(*stride) <= maxInterleave &&
        (around.isLeftToLlvm || !access.isStore() ||
         !findInterleavedStores(access, around.vector).empty()))
      return 3 * plain;
    return around.lanes * (variance.rows ? around.rows : 1) * (each + 0.75);
  }

  void countAccess(const MemoryAccess &access) {
    Variance variance = variances.of(access);
    double vectors = copies(variance, access.type().getElementType());
    double each = access.isStore() ? 1 : 0.5, cycles = vectors * each;
    if (variance.lanes) {
      double inPlace = laneCycles(access, variance, vectors, each);
      if (isWorthPacking(access, around.vector, around.packed))
        hoisted.stores +=
            2 * inPlace * around.rows / around.reuse * around.trips;
      else
        cycles = inPlace;
    }
    // The next row loads the same.
    if (around.rows > 1 && findEarlierAccess(access, around.jammed))
      cycles /= around.rows;
    Units &units = unitsFor(variance);
    (access.isStore() ? units.stores : units.loads) += cycles;
    // An accumulator, or an operand that all rows share.
    if (access.isStore() ? !variance.innermost
                         : variance.lanes && variance.innermost &&
                               !variance.rows && around.rows > 1)
      registers += vectors;
  }

  const Surroundings &around;
  const Target &target;
  unsigned natural = 1;
  Variances variances{around};
  /// The work in the innermost loop, and what LLVM or we take out of it.
  Units inside, hoisted;
  /// Two are for values in passing.
  double registers = 2;
};
} // namespace

/// For one iteration, if each lane adds up its row `width` iterations at a
/// time.
static double rowSumCycles(ArrayRef<Operation *> ops,
                           const Surroundings &around, unsigned width,
                           const Target &target) {
  // The rows share a loop and some loads, and each has a part in the last tree.
  constexpr double sharing = 0.6, treeCycles = 1.2;
  Surroundings row;
  row.vector = row.innermost = around.innermost;
  row.lanes = width;
  row.trips = INFINITY;
  row.isSequential = row.isLeftToLlvm = true;
  double each = sharing * WorkCounter(row, target).run(ops) *
                    std::ceil(around.trips / width) +
                treeCycles;
  return (around.lanes * around.rows * each + loopStartCycles) / around.trips;
}

double dspc::computeCycles(ArrayRef<Operation *> ops,
                           const Surroundings &around, const Target &target) {
  if (target.core)
    return inOrderCycles(ops, around, target);
  AffineForOp inner =
      around.vector ? getForInductionVarOwner(around.innermost) : nullptr;
  if (!inner || around.vector == around.innermost || !around.packed.empty() ||
      ops.front()->getParentOp() != inner)
    return WorkCounter(around, target).run(ops);
  if (unsigned width =
          findRowSumWidth(inner, around.vector, around.lanes, around.rows))
    return rowSumCycles(ops, around, width, target);
  // With too many lanes for that, one row's steps are transposed, which is
  // never faster.
  unsigned width =
      around.rows == 1
          ? findRowSumWidth(inner, around.vector, naturalLanes({inner}, target))
          : 0;
  return std::max(WorkCounter(around, target).run(ops),
                  width != 0 ? 2 * rowSumCycles(ops, around, width, target)
                             : 0);
}

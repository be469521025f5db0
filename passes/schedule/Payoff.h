//===- Payoff.h - The sizes at which a plan gains -------------------------===//

#ifndef DSPC_PASSES_SCHEDULE_PAYOFF_H
#define DSPC_PASSES_SCHEDULE_PAYOFF_H

#include "passes/schedule/Planner.h"

namespace dspc {

/// Loops whose bounds follow the same values, and so are long or short
/// together.
struct Size {
  /// The first is the one that the hottest work is in.
  llvm::SmallVector<mlir::Value> counters;
  /// The fewest iterations with which the plan gains, while the window is short
  /// and where it is long.
  int64_t least = 1, leastIfLong = 1;

  Extents at(double iterations) const;
};

/// A window, such as a filter's taps, is long from here on. LLVM may then
/// vectorize along it, and leave less to gain.
constexpr int64_t longWindow = 64;
/// The original must take this many cycles before a guard and a call pay.
constexpr double minPayingCycles = 2000;

/// From what size on a plan gains.
struct Payoff {
  /// Of the original.
  double cycles;
  /// Of the hottest work, without the loops that only repeat it.
  double points = 1;
  llvm::SmallVector<Size> sizes = {};
  /// The counter of a loop that was planned to be short and may not be, if that
  /// matters.
  mlir::Value window = {};
  /// The count from which that loop is long.
  int64_t longFrom = longWindow;
  /// Whether the plan can gain at all where that loop is long.
  bool gainsIfLong = true;
  /// For a second plan, the counter that must stay below `limit`.
  mlir::Value thin = {};
  int64_t limit = 0;
};

/// Where another plan is much better than the one for the usual sizes.
struct ThinShape {
  /// The loops that are short there, the trips to plan for, and those from
  /// which the first plan is as good.
  llvm::SmallVector<mlir::Value> counters;
  int64_t trips, limit;
  /// The other plan's cycles, as a share of those without it.
  double share;
};

/// The plan `after` beside the order of the text, `before`.
struct Comparison {
  const Model &model;
  CostModel &costs;
  const Planner::Choice &before, &after;

  /// How many times as fast the plan is with its guard, where the loops have
  /// `sizes` and otherwise the usual ones.
  double gainAt(const Extents &sizes) const;
  /// The cycles of the original there.
  double originalAt(const Extents &sizes) const;
  /// Whether it is clearly faster at the usual sizes.
  bool gains() const;
  /// `isShared` says whether threads run it.
  Payoff payoff(bool isShared) const;
  /// Plans once more, for when the loop that fills the lanes is too short to.
  std::optional<ThinShape> findThinShape(const Payoff &payoff) const;
  /// Whether loops of `sizes` pass the size test for `payoff`.
  bool admits(const Payoff &payoff, const Extents &sizes) const;
};

/// The counters that the work around `op` touches new data along.
llvm::SmallVector<mlir::Value> dataCounters(mlir::Operation *op);

} // namespace dspc

#endif

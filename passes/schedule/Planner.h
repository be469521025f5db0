//===- Planner.h - Search the legal orders for the cheapest ---------------===//
//
// The search goes from the outside in. It splits the statements where no cycle
// of dependences holds them together, and tries neighbours fused again. For
// each group it then picks the best of:
//
//   - one of its loops outermost, and the same search inside;
//   - a block of registers over its parallel loops, with tiles around that;
//   - tiles of a band that isl has skewed, and the same search inside;
//   - blocks of one loop, in which the rest falls apart into easier groups;
//   - a wavefront over a few rows at a time.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_SCHEDULE_PLANNER_H
#define DSPC_PASSES_SCHEDULE_PLANNER_H

#include "passes/schedule/Cost.h"

#include <map>

namespace dspc {

class Planner {
public:
  /// With `threads`, tiles of a sequential band run as a wavefront.
  Planner(const Model &model, CostModel &costs, bool threads = false)
      : model(model), costs(costs), threads(threads) {}

  struct Choice {
    Plan plan;
    Cost cost;
  };
  /// The order of the text.
  Choice original();
  Choice best();
  /// That order, with an outermost loop for each part that no cycle of
  /// dependences holds together, unless one loop for all is parallel.
  llvm::SmallVector<Choice, 0> parts();
  /// The order that `text` gives.
  llvm::Expected<Choice> given(llvm::StringRef text);

private:
  /// What the loops further out have settled.
  struct Scope {
    /// The positions whose counters have one value, as bits.
    unsigned fixed = 0;
    /// Nonzero inside tiles, and different for each set of them.
    unsigned tiling = 0;
    Extents extents;

    bool isFixed(unsigned position) const {
      return (fixed >> position & 1) != 0;
    }
    /// The loops of `statement` that are still to be placed.
    llvm::SmallVector<unsigned> open(const Statement &statement) const {
      return llvm::filter_to_vector(
          llvm::seq<unsigned>(statement.counters.size()),
          [&](unsigned position) { return !isFixed(position); });
    }
    Scope inside(const PlannedLoop &loop, unsigned position) const {
      return {fixed | 1U << position, tiling, extentsInside(loop, extents)};
    }
  };

  /// A loop that could be the outermost of a group.
  struct Candidate {
    unsigned position;
    PlannedLoop loop;
  };

  /// The loops of a group that become a block of registers, and the rest.
  struct Kernel {
    llvm::SmallVector<PlannedLoop, 2> outer, sequential;
    std::optional<PlannedLoop> rows, vector;
    Plan inner;
  };

  Choice price(Plan plan, const Scope &scope);
  /// Keeps `other` if it costs less than `share` of `best`.
  static void keepBetter(std::optional<Choice> &best,
                         std::optional<Choice> other, double share = 0.97);
  /// Whether a plan keeps the vector units too busy to look for a better one.
  static bool isNearPeak(const Cost &cost) {
    return cost.total < 0.35 * cost.instances;
  }
  static PlannedLoop loopAt(const Group &group, unsigned position);

  Plan leaf(const Statement &statement, const Group &group);
  Plan describe(llvm::ArrayRef<mlir::Operation *> ops);
  Plan inTextOrder(const Group &group, unsigned fixed, unsigned depth = 0);
  Choice distribute(const Group &group, const Scope &scope);
  const std::optional<Choice> &keepTogether(const Group &group,
                                            const Scope &scope);

  // Kernels.cpp
  std::optional<Choice> bestKernel(const Group &group, const Scope &scope,
                                   llvm::ArrayRef<Candidate> band);
  std::optional<Choice> tuneKernel(const Group &group, const Scope &scope,
                                   Kernel kernel);
  std::optional<Choice> tileKernel(const Group &group, const Scope &scope,
                                   const Kernel &kernel);

  // Blocking.cpp
  std::optional<Choice> bestBlocks(const Group &group, const Scope &scope);
  std::optional<Choice> planBlocks(const Group &group, const Scope &scope,
                                   llvm::ArrayRef<unsigned> positions,
                                   int64_t size);

  // Skewing.cpp
  std::optional<Choice> wavefront(const Group &group, const Scope &scope);
  std::optional<Choice> skewAndTile(const Group &group, const Scope &scope);

  const Model &model;
  CostModel &costs;
  bool threads;
  std::map<std::tuple<uint64_t, unsigned, unsigned>, std::optional<Choice>>
      known;
  std::map<const Statement *, Plan> leaves;
  unsigned tilings = 0;
};

} // namespace dspc

#endif

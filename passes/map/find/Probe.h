//===- Probe.h - Find what an iteration touches by running it -------------===//
//
// The stages of an FFT double one bound and halve another, and no formula in
// the counters bounds their product. But neither their branches nor their
// addresses depend on data, so one iteration can be run at compile time, with
// its number as the only symbol.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_MAP_FIND_PROBE_H
#define DSPC_PASSES_MAP_FIND_PROBE_H

#include "passes/map/find/Spans.h"

#include <set>

namespace dspc::map {

struct Probe {
  /// In iteration `i`, a load or store uses `offset + slope * i` from its base
  /// for the offsets from `low` to `high`.
  struct Reach {
    int64_t low, high, slope;
    /// Those of a store that runs whatever the data is.
    std::set<int64_t> written = {};
  };
  /// Lacks the accesses whose addresses depend on data, and those that never
  /// run.
  llvm::DenseMap<const llvm::Instruction *, Reach> reaches;
  /// How often each block runs, at most.
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> visits;
};

/// Fails if an inner loop depends on data or on the iteration, or runs long.
std::optional<Probe> probeIteration(Spans &spans, const llvm::LoopInfo &loops);

} // namespace dspc::map

#endif

//===- Paths.h - The worst path, as an integer program --------------------===//
//
// There is a variable for how often each edge is taken, and others for the
// waits and misses that cannot happen on every visit.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_WCET_PATHS_H
#define DSPC_TIMING_WCET_PATHS_H

#include "timing/wcet/Executor.h"

namespace dspc::wcet {

struct WorstPath {
  struct Loop {
    const Context *context;
    unsigned index;
    Trips trips;
    double entries = 0, repeats = 0;
  };

  Count cycles = 0;
  /// Of each edge that can be taken.
  std::map<unsigned, double> counts;
  /// By `Site::key`.
  std::map<uint64_t, double> cyclesAt;
  std::vector<Loop> loops;
  std::optional<Result::Cache> icache, dcache;
};

/// Adds to the problems of `result` where it gives nothing.
std::optional<WorstPath> findWorstPath(const Graph &graph,
                                       const AddressMap &map, const Run &run,
                                       const Lessons &lessons, Result &result);

/// Fills in the functions, loops, lines and blocks.
void describePath(const Graph &graph, const WorstPath &path, Result &result);

} // namespace dspc::wcet

#endif

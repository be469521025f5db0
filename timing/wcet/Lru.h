//===- Lru.h - Which accesses surely hit, and which surely miss -----------===//

#ifndef DSPC_TIMING_WCET_LRU_H
#define DSPC_TIMING_WCET_LRU_H

#include "timing/wcet/AddressMap.h"
#include "timing/wcet/Persistence.h"

namespace dspc::wcet {

enum class Outcome : std::uint8_t {
  NeverCached,
  AlwaysHit,
  AlwaysMiss,
  Either
};

/// Must and may analysis, from a cache of unknown contents. There is one
/// outcome for each of `cache.accesses`.
std::vector<Outcome> classify(const Graph &graph, const Tally &tally,
                              const AddressMap &map, const Persistence &cache);

} // namespace dspc::wcet

#endif

//===- Cache.h - Which lines an LRU cache holds ---------------------------===//

#ifndef DSPC_TIMING_SIM_CACHE_H
#define DSPC_TIMING_SIM_CACHE_H

#include "machines/Machine.h"

#include <algorithm>
#include <bit>

namespace dspc::sim {

/// Holds no data: with writes going through, memory is always current.
class Cache {
public:
  Cache(const Machine::Cache &shape, unsigned wait)
      : lines(shape.sets() * shape.ways, empty), ways(shape.ways),
        setMask(shape.sets() - 1), lineShift(std::countr_zero(shape.line)),
        missCycles(wait + shape.line / 4) {}

  /// Reads `size` bytes, and returns the cycles that misses cost.
  unsigned read(uint64_t address, unsigned size) {
    uint64_t last = (address + size - 1) >> lineShift;
    unsigned cycles = 0;
    for (uint64_t line = address >> lineShift; line <= last; ++line)
      if (line != latest)
        cycles += touch(line);
    return cycles;
  }

  uint64_t misses() const { return missCount; }

private:
  unsigned touch(uint64_t line) {
    latest = line;
    // Each set is kept in order of use, so moving to the front is all of LRU.
    uint64_t *set = &lines[(line & setMask) * ways], moving = line;
    for (unsigned way = 0; way < ways; ++way) {
      std::swap(set[way], moving);
      if (moving == line)
        return 0;
    }
    ++missCount;
    return missCycles;
  }

  static constexpr uint64_t empty = UINT64_MAX;

  std::vector<uint64_t> lines;
  uint64_t latest = empty, missCount = 0;
  unsigned ways, setMask, lineShift, missCycles;
};

} // namespace dspc::sim

#endif

//===- Counters.h - Where a core's cycles went ----------------------------===//

#ifndef DSPC_TIMING_SIM_COUNTERS_H
#define DSPC_TIMING_SIM_COUNTERS_H

#include <cstdint>

namespace dspc::sim {

struct Counters {
  /// `instructions` includes `nops` and the delay slots.
  uint64_t instructions = 0, nops = 0;
  /// Cycles lost to interlocks, to memory and to taken branches.
  uint64_t stalls = 0, waits = 0, penalties = 0;

  uint64_t cycles() const { return instructions + stalls + waits + penalties; }

  /// Adds what happened between two readings.
  void addSpan(const Counters &from, const Counters &to) {
    instructions += to.instructions - from.instructions;
    nops += to.nops - from.nops;
    stalls += to.stalls - from.stalls;
    waits += to.waits - from.waits;
    penalties += to.penalties - from.penalties;
  }
};

} // namespace dspc::sim

#endif

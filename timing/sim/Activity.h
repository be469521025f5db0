//===- Activity.h - What each core spends its cycles on -------------------===//

#ifndef DSPC_TIMING_SIM_ACTIVITY_H
#define DSPC_TIMING_SIM_ACTIVITY_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <array>

namespace dspc::sim {

enum class Activity : uint8_t { Compute, Bus, DmaWait, Barrier, Idle };

/// In the order of `Activity`.
constexpr llvm::StringLiteral activityNames[] = {"compute", "bus", "dma_wait",
                                                 "barrier", "idle"};

using ActivityCycles = std::array<uint64_t, std::size(activityNames)>;

/// Where the whole chip's cycles went.
struct Usage {
  llvm::SmallVector<ActivityCycles, 8> cores;
  /// In which someone held the bus.
  uint64_t busCycles = 0;

  /// Adds what happened between two readings.
  void addSpan(const Usage &from, const Usage &to) {
    for (auto [sum, before, after] : zip_equal(cores, from.cores, to.cores))
      for (size_t i = 0; i < sum.size(); ++i)
        sum[i] += after[i] - before[i];
    busCycles += to.busCycles - from.busCycles;
  }
};

/// The kind of function that an instruction lies in. All but the first are the
/// runtime's port layer.
enum class Zone : uint8_t { Program, DmaStart, DmaWait, Barrier, WaitForWork };

inline Zone zoneOf(llvm::StringRef function) {
  if (!function.consume_front("dspc_port_"))
    return Zone::Program;
  // The optimizer names a function's clones and parts by a suffix.
  function = function.split('.').first;
  if (function == "dma_wait")
    return Zone::DmaWait;
  if (function.starts_with("dma_start"))
    return Zone::DmaStart;
  return function == "wait_for_work" || function == "park" ? Zone::WaitForWork
                                                           : Zone::Barrier;
}

/// Whether loads there acquire, and stores release.
inline bool synchronizes(Zone zone) { return zone >= Zone::Barrier; }

/// What a cycle in `zone` counts as, that elsewhere would count as `plain`.
inline Activity activityIn(Zone zone, Activity plain) {
  if (zone == Zone::DmaWait)
    return Activity::DmaWait;
  if (zone == Zone::WaitForWork && plain == Activity::Idle)
    return plain;
  return synchronizes(zone) ? Activity::Barrier : plain;
}

} // namespace dspc::sim

#endif

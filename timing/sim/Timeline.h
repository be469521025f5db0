//===- Timeline.h - A run as a Chrome trace, of bounded size --------------===//

#ifndef DSPC_TIMING_SIM_TIMELINE_H
#define DSPC_TIMING_SIM_TIMELINE_H

#include "timing/sim/Activity.h"
#include "timing/sim/Dma.h"
#include "timing/sim/Messages.h"

namespace dspc::sim {

class Timeline {
public:
  explicit Timeline(const Machine &machine);

  /// Each track takes its slices in the order of time.
  void addActivity(unsigned core, Activity activity, uint64_t begin,
                   uint64_t end);
  void addTransfer(unsigned core, const Transfer &transfer, uint64_t end);
  /// Of the measured function.
  void addCall(uint64_t begin, uint64_t end);

  void print(const Messages &messages, llvm::StringRef measured,
             llvm::raw_ostream &os) const;

private:
  /// One stretch of activity, transfer or call, or else `count` short ones.
  struct Slice {
    uint64_t begin = 0, end = 0, count = 1;
    ActivityCycles cycles = {};
    uint64_t bytes = 0;
    /// Of the first transfer.
    uint64_t source = 0, target = 0, started = 0;
  };

  struct Track {
    std::vector<Slice> slices;
    /// Neighbours that together span no more cycles than this are merged.
    uint64_t grain = 0;

    void append(const Slice &slice);
  };

  void add(Track &track, const Slice &slice) const;

  std::vector<Track> activities, transfers;
  Track calls;
  size_t slicesPerTrack;
};

} // namespace dspc::sim

#endif

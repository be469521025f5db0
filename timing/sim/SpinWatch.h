//===- SpinWatch.h - Prove that a core polls for ever ---------------------===//

#ifndef DSPC_TIMING_SIM_SPINWATCH_H
#define DSPC_TIMING_SIM_SPINWATCH_H

#include "timing/sim/Core.h"

namespace dspc::sim {

/// While nothing on the chip changes, a core that comes back to an instruction
/// with the same registers will keep doing so. This finds such a cycle as
/// Brent's algorithm does.
class SpinWatch {
public:
  /// Nothing but registers has changed after cycle `quietSince`.
  void visit(Core &core, uint64_t quietSince) {
    if (isStuck(quietSince))
      return;
    repeats = seenAt > quietSince && core.position() != position &&
              core.next().address == address && core.allValues() == values;
    if (repeats ||
        (seenAt > quietSince && core.cycles() - seenAt < seenAt - quietSince))
      return;
    seenAt = core.cycles();
    position = core.position();
    address = core.next().address;
    values = core.allValues();
  }

  bool isStuck(uint64_t quietSince) const {
    return repeats && seenAt > quietSince;
  }

private:
  uint64_t seenAt = 0, address = 0;
  int64_t position = 0;
  std::array<uint64_t, NumResources> values = {};
  bool repeats = false;
};

} // namespace dspc::sim

#endif

//===- StaleValues.h - What an early reader gets --------------------------===//
//
// A core holds each register's latest value, which is all that a program
// without hazards can see. To go on past a hazard, this keeps the writes that
// are still in flight, and shows each instruction only those that have arrived.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_SIM_STALEVALUES_H
#define DSPC_TIMING_SIM_STALEVALUES_H

#include "timing/sim/Core.h"

namespace dspc::sim {

class StaleValues {
public:
  explicit StaleValues(const Machine::Pipeline &pipeline)
      : longestOperandDelay(pipeline.branchOperandDelay) {}

  /// Stands in for `core.step()`, from the core's first instruction on.
  Event step(Core &core, const Window &window);

  /// For a write that has no hazards: every later reader gets `value`.
  void overwrite(isa::Register reg, uint64_t value) {
    histories[reg] = {value, {}};
  }

private:
  struct Write {
    int64_t arrival;
    uint64_t value;
  };
  struct History {
    uint64_t settled = 0;
    /// In the order in which they reach the register.
    llvm::SmallVector<Write, 2> inFlight;

    uint64_t valueAt(int64_t position) const;
    void settle(int64_t position);
  };

  std::array<History, isa::numRegisters> histories;
  unsigned longestOperandDelay;
};

} // namespace dspc::sim

#endif

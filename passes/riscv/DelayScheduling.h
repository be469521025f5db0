//===- DelayScheduling.h - Order machine code for a machine's latencies ---===//

#ifndef DSPC_PASSES_RISCV_DELAYSCHEDULING_H
#define DSPC_PASSES_RISCV_DELAYSCHEDULING_H

#include "machines/Machine.h"

namespace llvm {
class Pass;
class TargetPassConfig;
} // namespace llvm

namespace dspc::riscv {

struct ScheduleOptions {
  Machine::Pipeline pipeline;
  /// From 2 on, issue slots are printed after allocation; from 3 on, with the
  /// ready lists; from 4 on, before allocation too.
  unsigned verbosity = 0;
};

/// The pass that runs after register allocation.
llvm::Pass *createLateScheduler(const ScheduleOptions &options);

/// Puts our schedulers, before and after allocation, in the place of LLVM's.
void useDelayScheduling(llvm::TargetPassConfig &config,
                        const ScheduleOptions &options);

} // namespace dspc::riscv

#endif

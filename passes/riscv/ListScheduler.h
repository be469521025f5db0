//===- ListScheduler.h - An order in which little has to wait -------------===//

#ifndef DSPC_PASSES_RISCV_LISTSCHEDULER_H
#define DSPC_PASSES_RISCV_LISTSCHEDULER_H

#include "machines/Machine.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace dspc::riscv {

/// Straight-line code for one core that issues in order. Tasks are numbered in
/// the order that they have now.
struct Region {
  struct Task {
    LatencyClass kind = LatencyClass::Alu;
    /// Later tasks, and how many cycles after this one each may issue.
    llvm::SmallVector<std::pair<unsigned, unsigned>, 4> successors;
    /// The cycles from its issue until the code behind the region may go on.
    unsigned tail = 1;
    /// Before this cycle, it would wait for the code in front of the region.
    unsigned earliest = 0;
    /// Values, each once.
    llvm::SmallVector<unsigned, 3> uses, results;
  };
  /// What holds a register, before allocation.
  struct Value {
    bool isFloat = false, isLiveIn = false, isLiveOut = false;
  };

  std::vector<Task> tasks;
  std::vector<Value> values;
  /// How many integer and float values may be alive at once.
  std::array<int, 2> registers = {};
};

struct Slot {
  unsigned task, cycle;
  /// The tasks that could have issued in that cycle.
  llvm::SmallVector<unsigned, 0> ready;
};

/// Returns every task with its cycle, in the order of issue. That is the old
/// order unless a new one is shorter.
std::vector<Slot> listSchedule(const Region &region,
                               const Machine::Pipeline &pipeline,
                               bool keepsReadyLists);

} // namespace dspc::riscv

#endif

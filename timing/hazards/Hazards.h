//===- Hazards.h - Pipeline hazards on every path of a program ------------===//

#ifndef DSPC_TIMING_HAZARDS_HAZARDS_H
#define DSPC_TIMING_HAZARDS_HAZARDS_H

#include "timing/isa/ControlFlow.h"

namespace dspc::hazards {

/// A register, or one of the two units that are not pipelined.
using Resource = std::uint8_t;
constexpr Resource divider = isa::numRegisters, floatDivider = divider + 1;

struct Hazard {
  enum Kind : std::uint8_t {
    EarlyRead,
    /// The second result would arrive no later than the first.
    EarlyWrite,
    BusyUnit,
    /// The second instruction is `mret`, and the distances are to what follows.
    InFlightAtTrapReturn
  } kind;
  Resource resource;
  /// For a result from before a trap, the handler's first instruction.
  const isa::Instruction *first;
  const isa::Instruction *second;
  bool beforeTrap;
  /// In executed instructions, on the worst path.
  int distance, needed;
};

/// For each instruction and resource the worst hazard, if the pipeline has no
/// interlocks. The hazards point into `graph`.
std::vector<Hazard> findHazards(const isa::ControlFlow &graph,
                                const Machine::Pipeline &pipeline);

} // namespace dspc::hazards

#endif

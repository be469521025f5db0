//===- Pipeline.h - The cycles of blocks, by the edge that leads to them --===//

#ifndef DSPC_TIMING_WCET_PIPELINE_H
#define DSPC_TIMING_WCET_PIPELINE_H

#include "timing/wcet/Tally.h"

namespace dspc::wcet {

/// Waits and misses freeze the whole pipeline, so they are counted apart.
class Pipeline {
public:
  Pipeline(const Graph &graph, const Tally &tally);

  struct Cost {
    /// The penalty and the slots of the jump that takes the edge.
    unsigned jump = 0;
    /// Of each instruction of the block that it leads to, with its stall.
    llvm::SmallVector<unsigned> instructions;

    Count total() const;
  };
  Cost costOf(const Edge &edge) const;

private:
  /// For each register and both dividers, the most cycles until even a branch
  /// can use it.
  struct InFlight {
    std::array<uint16_t, isa::numRegisters + 2> left = {};

    bool join(const InFlight &other);
  };
  Cost cross(const Edge &edge, InFlight &state) const;

  const Graph &graph;
  const Machine::Pipeline &rules;
  InFlight unknown;
  std::vector<std::optional<InFlight>> states;
};

} // namespace dspc::wcet

#endif

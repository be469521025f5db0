//===- Pipeline.cpp - The cycles of blocks, by the edge that leads to them ===//
//
// A later result never lets an instruction issue earlier. So the latest results
// of all paths into a block bound each of them, and no anomaly can arise.
//
//===----------------------------------------------------------------------===//

#include "timing/wcet/Pipeline.h"

#include "timing/wcet/Fixpoint.h"

#include <numeric>

using namespace llvm;

namespace dspc::wcet {

Count Pipeline::Cost::total() const {
  return std::accumulate(instructions.begin(), instructions.end(), Count(jump));
}

bool Pipeline::InFlight::join(const InFlight &other) {
  InFlight before = *this;
  for (auto [own, theirs] : zip(left, other.left))
    own = std::max(own, theirs);
  return left != before.left;
}

Pipeline::Pipeline(const Graph &graph, const Tally &tally)
    : graph(graph), rules(graph.subject.machine.pipeline) {
  // Without interlocks, the caller has seen to it that nothing is too late.
  if (rules.interlocks)
    unknown.left.fill(*max_element(rules.latencies) - 1 +
                      rules.branchOperandDelay);
  states = solveForward(
      graph, tally, unknown,
      [&](const Edge &edge, InFlight &state) { cross(edge, state); });
}

Pipeline::Cost Pipeline::costOf(const Edge &edge) const {
  InFlight state = edge.from == none ? unknown : *states[edge.from];
  return cross(edge, state);
}

Pipeline::Cost Pipeline::cross(const Edge &edge, InFlight &state) const {
  Cost cost;
  int now = 0, delay = static_cast<int>(rules.branchOperandDelay);
  if (edge.from != none && edge.kind != Edge::Next) {
    now = static_cast<int>(rules.delaySlots);
    cost.jump = rules.delaySlots + rules.takenBranchPenalty;
  }
  if (edge.to == none)
    return cost;
  if (edge.from != none &&
      graph.contextOf(edge.from).core != graph.contextOf(edge.to).core)
    state = unknown;

  std::array<int, std::tuple_size_v<decltype(state.left)>> ready;
  for (auto [cycle, left] : zip(ready, state.left))
    cycle = left - delay;
  for (const isa::Instruction &inst :
       graph.blockOf(edge.to).code->instructions) {
    int issue = now,
        latency = static_cast<int>(rules.latency(inst.latencyClass));
    for (isa::RegisterSet left = inst.reads; left; left &= left - 1)
      issue = std::max(
          issue, ready[countr_zero(left)] +
                     (inst.isBranch() || inst.op == isa::Op::Jalr ? delay : 0));
    if (inst.writes)
      issue = std::max(issue, ready[inst.rd] - latency + 1);
    if (inst.latencyClass == LatencyClass::Div ||
        inst.latencyClass == LatencyClass::FpDiv) {
      int &divider =
          ready[isa::numRegisters + (inst.latencyClass == LatencyClass::FpDiv)];
      issue = std::max(issue, divider);
      divider = issue + latency;
    }
    if (inst.writes)
      ready[inst.rd] = issue + latency;
    cost.instructions.push_back(issue + 1 - now);
    now = issue + 1;
  }
  for (auto [cycle, left] : zip(ready, state.left))
    left = std::max(cycle - now + delay, 0);
  return cost;
}

} // namespace dspc::wcet

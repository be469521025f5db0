//===- Fixpoint.h - Data flow over the edges that a run can take ----------===//

#ifndef DSPC_TIMING_WCET_FIXPOINT_H
#define DSPC_TIMING_WCET_FIXPOINT_H

#include "timing/wcet/Tally.h"

#include <set>

namespace dspc::wcet {

/// Gives the state at the end of each node. `cross(edge, state)` takes a state
/// along an edge and through the block that it leads to, and
/// `State::join(other)` says whether it has changed anything.
template <typename State, typename Cross>
std::vector<std::optional<State>>
solveForward(const Graph &graph, const Tally &tally, const State &initial,
             Cross cross) {
  std::vector<std::optional<State>> states(graph.numNodes());
  // Edges are numbered as the value analysis first took them, so the lowest
  // number first finishes an inner loop before it goes on.
  std::set<unsigned> work = {0};
  while (!work.empty()) {
    const Edge &edge = graph.edges[work.extract(work.begin()).value()];
    State state = edge.from == none ? initial : *states[edge.from];
    cross(edge, state);
    if (!states[edge.to])
      states[edge.to] = std::move(state);
    else if (!states[edge.to]->join(state))
      continue;
    for (unsigned next : graph.edgesFrom(edge.to))
      if (graph.edges[next].to != none && tally.edges.contains(next))
        work.insert(next);
  }
  return states;
}

} // namespace dspc::wcet

#endif

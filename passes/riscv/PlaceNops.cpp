//===- PlaceNops.cpp - The fewest NOPs, in the coldest places -------------===//
//
// Each rule asks that the shortest path from a writer to some other instruction
// is long enough. With a full drain in front of every node, all of them hold.
// The nodes are then visited from the hottest to the coldest, and each keeps
// only what the rules still need of it. So NOPs end up where they run least,
// and none can be taken out.
//
//===----------------------------------------------------------------------===//

#include "passes/riscv/Classes.h"
#include "passes/riscv/Graph.h"

#include "llvm/ADT/Sequence.h"

#include <numeric>

using namespace llvm;
using namespace dspc;
using namespace dspc::riscv;

/// After the registers come the two units that are not pipelined.
static constexpr unsigned divider = 64, floatDivider = 65, resources = 66;

static unsigned unitOf(LatencyClass kind) {
  return kind == LatencyClass::Div ? divider : floatDivider;
}

namespace {
class Placer {
public:
  Placer(Graph &graph, const Machine::Pipeline &pipeline)
      : nodes(graph.nodes), pipeline(pipeline),
        delay(static_cast<int>(pipeline.branchOperandDelay)),
        longest(static_cast<int>(*max_element(pipeline.latencies))),
        nearest(nodes.size()) {}

  Error run() {
    std::vector<unsigned> order(nodes.size());
    std::iota(order.begin(), order.end(), 0);
    // In a straight line this leaves NOPs as late as they can be, where they
    // serve the most results.
    stable_sort(order, [&](unsigned lhs, unsigned rhs) {
      return nodes[lhs].frequency > nodes[rhs].frequency;
    });
    findReaches();
    for (Node &node : nodes)
      node.nops = node.acceptsNops ? longest + delay : 0;
    for (unsigned number : order)
      if (nodes[number].acceptsNops)
        nodes[number].nops = neededBefore(number);
    for (auto [number, node] : enumerate(nodes)) {
      // This also finds the cause that is left in the end.
      if (node.place.item && (node.nops != 0 || !node.acceptsNops) &&
          neededBefore(number) > node.nops)
        return node.place.listing->refuse(
            *node.place.item, "it needs NOPs, but has to stay where it is");
    }
    return Error::success();
  }

private:
  /// Calls `visit` on the nodes within `limit` cycles of `start`, against the
  /// edges or along them; again if it finds a shorter way.
  void search(unsigned start, bool isBackward, int limit,
              function_ref<void(unsigned, int)> visit) {
    ++round;
    work.assign({{start, 0}});
    while (!work.empty()) {
      auto [number, distance] = work.pop_back_val();
      const Node &node = nodes[number];
      for (Node::Edge edge : isBackward ? node.in : node.out) {
        int reached = distance + static_cast<int>(edge.cycles);
        int beyond = reached + static_cast<int>(nodes[edge.node].nops);
        auto &[seenIn, best] = nearest[edge.node];
        if (seenIn == round && best <= reached)
          continue;
        seenIn = round;
        best = reached;
        if (int own = isBackward ? reached : beyond; own < limit)
          visit(edge.node, own);
        // A shortest path does not come through its start again.
        if (beyond < limit && edge.node != start)
          work.emplace_back(edge.node, beyond);
      }
    }
  }

  int latencyOf(const Node &node) const {
    bool isTrap = node.role == Node::Origin && node.writes == ~Registers(1);
    return isTrap ? longest : static_cast<int>(pipeline.latency(node.kind));
  }

  /// Few nodes follow a division, so few have to look back that far.
  void findReaches() {
    int usual = 1;
    for (LatencyClass kind : {LatencyClass::Alu, LatencyClass::Load,
                              LatencyClass::Mul, LatencyClass::Fp})
      usual = std::max(usual, static_cast<int>(pipeline.latency(kind)));
    reaches.assign(nodes.size(), usual + delay);
    for (Node &node : nodes)
      node.nops = 0;
    for (auto [number, node] : enumerate(nodes))
      if (latencyOf(node) > usual)
        search(number, false, longest + delay,
               [&](unsigned later, int) { reaches[later] = longest + delay; });
  }

  /// Fills `pending` for the point in front of the NOPs of `start`, and returns
  /// the longest wait.
  int findPending(unsigned start) {
    pending.fill({-delay, 0});
    int most = -delay;
    search(start, true, reaches[start], [&](unsigned number, int distance) {
      const Node &writer = nodes[number];
      int left = latencyOf(writer) - distance;
      if (writer.callsUnknown || left <= -delay)
        return;
      auto note = [&](unsigned resource) {
        pending[resource] = std::max(pending[resource], {left, number});
        most = std::max(most, left);
      };
      for (Registers rest = writer.writes; rest != 0; rest &= rest - 1)
        note(countr_zero(rest));
      if (!isPipelined(writer.kind))
        note(unitOf(writer.kind));
    });
    return most;
  }

  unsigned neededBefore(unsigned start) {
    int limit = findPending(start) + delay, needed = 0;
    if (limit <= 0)
      return 0;
    auto check = [&](unsigned number, int distance) {
      const Node &node = nodes[number];
      auto wait = [&](unsigned resource, int extra) {
        auto [left, writer] = pending[resource];
        if (left + extra - distance > needed) {
          needed = left + extra - distance;
          nodes[start].cause = writer;
        }
      };
      if (node.drains)
        for (unsigned resource : seq(resources))
          wait(resource, resource < 32 ? delay : 0);
      for (Registers rest = node.reads; rest != 0; rest &= rest - 1)
        wait(countr_zero(rest), node.hasSlots() ? delay : 0);
      if (node.writes != 0)
        wait(countr_zero(node.writes), 1 - latencyOf(node));
      if (!isPipelined(node.kind))
        wait(unitOf(node.kind), 0);
    };
    check(start, 0);
    search(start, false, limit, check);
    return needed;
  }

  std::vector<Node> &nodes;
  const Machine::Pipeline &pipeline;
  int delay, longest;
  /// For each resource, the cycles until it is ready, and its writer.
  std::array<std::pair<int, unsigned>, resources> pending;
  /// For each node, the last search that met it, and at what distance.
  std::vector<std::pair<unsigned, int>> nearest;
  /// For each node, how many cycles back a writer may still matter.
  std::vector<int> reaches;
  unsigned round = 0;
  SmallVector<std::pair<unsigned, int>> work;
};
} // namespace

Error riscv::placeNops(Graph &graph, const Machine::Pipeline &pipeline) {
  return Placer(graph, pipeline).run();
}

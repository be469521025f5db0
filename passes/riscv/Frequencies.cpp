//===- Frequencies.cpp - Guess how often each instruction runs ------------===//
//
// Library code comes without profiles or source, so the guess rests on the
// graph alone. It only decides where NOPs go, never whether they are needed.
//
//===----------------------------------------------------------------------===//

#include "passes/riscv/Graph.h"

using namespace llvm;
using namespace dspc::riscv;

static constexpr double trips = 8, notTakenShare = 0.6;
/// How many levels of calls a function's frequency takes in.
static constexpr unsigned callLevels = 3;

namespace {
class Estimator {
public:
  explicit Estimator(Graph &graph)
      : nodes(graph.nodes), facts(graph.nodes.size()) {
    for (auto [number, node] : enumerate(nodes))
      for (unsigned next : node.next)
        facts[next].before.push_back(number);
  }

  void run() {
    for (bool takesAny : {false, true})
      for (auto [number, fact] : enumerate(facts))
        if (fact.entered == 0 && (takesAny || fact.before.empty())) {
          fact.isRoot = true;
          search(number);
        }
    for (unsigned node : postorder)
      markLoop(node);
    std::vector<double> calls(nodes.size());
    for (unsigned level = 0; level < callLevels; ++level) {
      spread(calls);
      fill(calls, 0);
      for (const Node &node : nodes)
        // A NOP is better off at one call than in what all of them run.
        if (node.flow == Flow::Call && node.target)
          calls[*node.target] += 1.01 * node.frequency;
    }
  }

private:
  struct Fact {
    SmallVector<unsigned, 2> before;
    /// When the depth-first search came and left.
    unsigned entered = 0, left = 0;
    unsigned depth = 0, lastHeader = ~0U;
    bool isRoot = false, isHeader = false;
  };

  void search(unsigned root) {
    std::vector<std::pair<unsigned, size_t>> stack = {{root, 0}};
    facts[root].entered = ++clock;
    while (!stack.empty()) {
      auto &[node, done] = stack.back();
      if (done == nodes[node].next.size()) {
        facts[node].left = ++clock;
        postorder.push_back(node);
        stack.pop_back();
      } else if (unsigned next = nodes[node].next[done++];
                 facts[next].entered == 0) {
        facts[next].entered = ++clock;
        stack.emplace_back(next, 0);
      }
    }
  }

  bool isBelow(unsigned node, unsigned top) const {
    return facts[top].entered <= facts[node].entered &&
           facts[node].left <= facts[top].left;
  }

  void markLoop(unsigned header) {
    SmallVector<unsigned, 2> work = facts[header].before;
    while (!work.empty()) {
      unsigned node = work.pop_back_val();
      if (!isBelow(node, header) || facts[node].lastHeader == header)
        continue;
      facts[header].isHeader = true;
      facts[node].lastHeader = header;
      ++facts[node].depth;
      append_range(work, facts[node].before);
    }
  }

  double shareOf(const Node &node, size_t way) const {
    if (node.next.size() == 1)
      return 1;
    unsigned own = facts[node.next[way]].depth,
             other = facts[node.next[1 - way]].depth;
    if (own != other)
      return own < other ? 1 / trips : 1 - 1 / trips;
    return way == 0 ? notTakenShare : 1 - notTakenShare;
  }

  void spread(ArrayRef<double> calls) {
    for (auto [node, fact, called] : zip(nodes, facts, calls))
      node.frequency = called == 0 && fact.isRoot ? 1 : called;
    for (unsigned number : reverse(postorder)) {
      Node &node = nodes[number];
      node.frequency *= facts[number].isHeader ? trips : 1;
      // A NOP in front of a fork also serves what lies before the join.
      node.frequency *= facts[number].before.size() > 1 ? 1 + 1e-6 : 1;
      for (auto [way, next] : enumerate(node.next))
        if (!isBelow(number, next))
          nodes[next].frequency += node.frequency * shareOf(node, way);
    }
  }

  std::vector<Node> &nodes;
  std::vector<Fact> facts;
  std::vector<unsigned> postorder;
  unsigned clock = 0;
};
} // namespace

void dspc::riscv::estimateFrequencies(Graph &graph) { Estimator(graph).run(); }

//===- Graph.h - Routines by call context, and the edges between blocks ---===//
//
// Values are followed through every call anew. Contexts only decide which calls
// get counts of their own, so sharing one loses little.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_WCET_GRAPH_H
#define DSPC_TIMING_WCET_GRAPH_H

#include "timing/wcet/Count.h"
#include "timing/wcet/Routine.h"

#include <deque>

namespace dspc::wcet {

/// A block in a context.
using NodeId = unsigned;

struct Context {
  const Routine &routine;
  unsigned core;
  /// The numbers of its first block and loop among those of all contexts.
  unsigned firstNode, firstLoop;
  /// The first call that has led here.
  NodeId call;

  /// The most recursive calls that one call makes itself, once that is known.
  std::optional<Count> branching = std::nullopt;
  /// Whether following its recursion call by call has proved too long.
  bool recursesTooFar = false;
  /// The written facts that the code contradicts here.
  llvm::SmallVector<unsigned, 0> wrongFacts = {};
};

struct Edge {
  enum Kind : std::uint8_t { Next, Taken, Call, RecursiveCall, Return, End };
  /// `none` stands for what lies outside the analysed call.
  NodeId from, to;
  Kind kind;
  /// For a return, the call that it ends.
  NodeId call = none;

  bool isCall() const { return kind == Call || kind == RecursiveCall; }
};

class Graph {
public:
  Graph(const Subject &subject, bool hasContexts)
      : subject(subject), hasContexts(hasContexts) {}

  const Routine &routineAt(isa::BlockId start);
  Context &contextFor(NodeId call, const Routine &callee, unsigned core);
  unsigned edgeFor(const Edge &edge);

  const Context &contextOf(NodeId node) const { return *nodes[node].context; }
  const Routine::Block &blockOf(NodeId node) const {
    return contextOf(node).routine.blocks[node - contextOf(node).firstNode];
  }
  /// Numbers of edges, whether the latest run has taken them or not.
  llvm::ArrayRef<unsigned> edgesFrom(NodeId node) const {
    return nodes[node].edges;
  }
  unsigned numNodes() const { return nodes.size(); }

  const Subject &subject;
  const bool hasContexts;
  std::deque<Context> contexts;
  /// The first leads to the entry.
  std::vector<Edge> edges;
  unsigned numLoops = 0;

private:
  struct Node {
    const Context *context;
    llvm::SmallVector<unsigned, 2> edges = {};
  };
  std::vector<Node> nodes;
  std::map<isa::BlockId, Routine> routines;
  llvm::DenseMap<std::tuple<NodeId, const Routine *, unsigned>, Context *>
      byCall;
  llvm::DenseMap<const Routine *, unsigned> nodesOf;
};

} // namespace dspc::wcet

#endif

//===- Graph.cpp - Routines by call context, and the edges between blocks -===//

#include "timing/wcet/Graph.h"

using namespace llvm;

namespace dspc::wcet {

/// Past either, further calls of a routine share one context.
static constexpr unsigned maxNodesOfRoutine = 1000, maxNodes = 30000;
static constexpr NodeId anyCall = none - 2;

const Routine &Graph::routineAt(isa::BlockId start) {
  return routines.try_emplace(start, subject, start).first->second;
}

Context &Graph::contextFor(NodeId call, const Routine &callee, unsigned core) {
  if (Context *known = byCall.lookup({call, &callee, core}))
    return *known;
  bool shares = !hasContexts || nodesOf[&callee] > maxNodesOfRoutine ||
                nodes.size() > maxNodes;
  Context *context = shares ? byCall.lookup({anyCall, &callee, core}) : nullptr;
  if (!context) {
    context =
        &contexts.emplace_back(callee, core, nodes.size(), numLoops, call);
    nodes.resize(nodes.size() + callee.blocks.size(), {context});
    numLoops += callee.loops.size();
    nodesOf[&callee] += callee.blocks.size();
  }
  if (shares)
    byCall[{anyCall, &callee, core}] = context;
  byCall[{call, &callee, core}] = context;
  return *context;
}

unsigned Graph::edgeFor(const Edge &edge) {
  if (edge.from == none) {
    if (edges.empty())
      edges.push_back(edge);
    return 0;
  }
  SmallVectorImpl<unsigned> &own = nodes[edge.from].edges;
  for (unsigned number : own)
    if (edges[number].to == edge.to && edges[number].kind == edge.kind &&
        edges[number].call == edge.call)
      return number;
  own.push_back(edges.size());
  edges.push_back(edge);
  return own.back();
}

} // namespace dspc::wcet

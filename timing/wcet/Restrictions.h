//===- Restrictions.h - The calls over which a flow restriction holds -----===//

#ifndef DSPC_TIMING_WCET_RESTRICTIONS_H
#define DSPC_TIMING_WCET_RESTRICTIONS_H

#include "timing/wcet/Graph.h"
#include "timing/wcet/Tally.h"

namespace dspc::wcet {

/// The blocks, in their contexts, that one term of a restriction counts. A
/// block is listed once for each copy of the marker that it holds.
struct CountedTerm {
  uint64_t factor;
  std::vector<NodeId> nodes;
};

/// What a restriction says of the analysed call: the left sum is at most the
/// right one.
struct Counted {
  std::vector<CountedTerm> left, right;
};

/// One for each of its entry points that the call runs. An error says why the
/// restriction, which counts something in the call, cannot be used.
llvm::Expected<std::vector<Counted>>
applyRestriction(const Graph &graph, const Tally &tally,
                 const isa::FlowFacts::Restriction &restriction);

} // namespace dspc::wcet

#endif

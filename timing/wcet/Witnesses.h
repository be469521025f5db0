//===- Witnesses.h - Ties a branch to the paths that have decided it ------===//
//
// A function that returns whether it has done its job is followed by a test of
// that. The two paths have merged by then, and an integer program would combine
// the job done with the code for its failure.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_WCET_WITNESSES_H
#define DSPC_TIMING_WCET_WITNESSES_H

#include "timing/wcet/State.h"

#include <vector>

namespace dspc::wcet {

class Witnesses {
public:
  /// Does `State::join`, and notes which edges have brought which result.
  unsigned join(State &state, const State &other);

  /// For a state that takes `edge` after a test of `tested`: edges of which it
  /// has crossed one, on a visit that no other visit of `edge` lays claim to.
  llvm::ArrayRef<unsigned> claim(const State &state, const Value &tested,
                                 unsigned edge);

  /// For a branch with these edges, by the answer to its question: the earlier
  /// one that has asked the same, if any. This one takes its place if `isKept`.
  static std::optional<Test> ask(State &state, const Test &test, bool isKept);

private:
  using Edges = llvm::SmallVector<unsigned, 2>;
  struct Flag {
    Symbol symbol = 0;
    /// By the flag's value.
    std::array<Edges, 2> edges = {};
    Edges claimants = {};
  };

  Flag *find(const Value &value);
  bool addSources(const State &state, Flag &flag);

  /// The latest ones, by their symbols' low bits.
  std::vector<Flag> flags = std::vector<Flag>(256);
};

} // namespace dspc::wcet

#endif

//===- Executor.h - Runs a call on values that are only partly known ------===//
//
// States flow through a routine's blocks in their order, and are joined where
// paths meet. A call is followed into its callee. A loop is either unrolled,
// one iteration at a time, or summarized by one pass that stands for all. Each
// edge that a state crosses is credited with the visits that it stands for.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_WCET_EXECUTOR_H
#define DSPC_TIMING_WCET_EXECUTOR_H

#include "timing/wcet/Arithmetic.h"
#include "timing/wcet/Induction.h"
#include "timing/wcet/Memory.h"
#include "timing/wcet/Outsiders.h"
#include "timing/wcet/Persistence.h"
#include "timing/wcet/Witnesses.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace dspc::wcet {

/// What one run leaves for the next.
struct Lessons {
  struct Loop {
    /// Of the cheapest pass through it, which is the most like one iteration.
    Count work = 0;
    /// A bound that rests on nothing that the user has written.
    Trips proven;
    bool isUnrolled = false, isEndless = false;
  };
  llvm::DenseMap<unsigned, Loop> loops;
  /// The work that unrolling may take.
  Count effort = 0;
  /// Whether to try recursion call by call.
  bool descends = false;
  /// What the code contradicts, by where it is written.
  std::map<std::pair<std::string, unsigned>, Problem> refuted;
  /// Counts what makes another run necessary. A place may be refuted in each
  /// context.
  unsigned refutations = 0;
  llvm::DenseSet<const Annotations::Limit *> wrongAnnotations;
  /// The loops that have no bound without an annotation that may be mistaken.
  llvm::DenseSet<unsigned> needAnnotations;
};

struct Run {
  Tally tally;
  std::optional<Persistence> icache, dcache;
  bool gaveUp;
};

class Executor {
public:
  /// Work is counted in instructions. Past this, it no longer looks for the end
  /// of a recursion, or of a loop with others in it, step by step.
  static constexpr Count searchFuel = 60'000'000;
  /// Past this the run fails.
  static constexpr Count maxWork = 400'000'000;

  Executor(Graph &graph, const AddressMap &map, Outsiders &outsiders,
           Lessons &lessons);
  Run run(isa::BlockId entry);

private:
  static constexpr isa::Register threadPointer = 4;

  /// Where a call goes back to.
  struct Link {
    NodeId call = none, continuation = none;

    auto operator<=>(const Link &) const = default;
  };

  /// A recursive routine that is run once for all its calls.
  struct Recursion {
    unsigned counters;
    Count calls = 0;
    llvm::SmallSetVector<NodeId, 4> returns = {};
    std::set<Link> links = {};
  };

  struct Frame {
    Context &context;
    Frame *caller;
    Link link;
    /// The state that waits at each block, and last the one that has returned.
    std::vector<StatePtr> pending;
    /// Those that attempts have put aside.
    std::vector<const State *> stashed = {};
    bool isTailCall = false, isRecursive = false;
    /// Whether this is the library's part of a copy of something volatile.
    bool copiesVolatile = false;
    /// Whether the written depth has ended a path below this, the outermost
    /// call.
    bool hasGoneTooDeep = false;
    std::optional<Recursion> recursion = std::nullopt;
    Count workAtStart = 0;
    /// The fact that has ended a path most recently, and where.
    unsigned lastCut = none, lastCutBlock = none;

    const Routine &routine() const { return context.routine; }
    /// That of the source's function, if this one is a part of it.
    const Context &home() const;
    NodeId node(unsigned block) const { return context.firstNode + block; }
  };

  /// A parallel region, from its fork to its join.
  struct Region {
    unsigned cores, counters;
    isa::BlockId body = 0;
    Value argument = {};
  };

  class Attempt;

  // Executor.cpp
  Count weightOf(const State &state) const;
  void report(uint64_t address, const llvm::Twine &message,
              std::string annotation = "");
  void refute(const Annotations::Limit &limit, const llvm::Twine &message);
  void runBlocks(Frame &frame, unsigned first, unsigned end);
  void runBlock(Frame &frame, unsigned block);
  bool passMarkers(Frame &frame, unsigned block, State &state);
  bool heeds(const Frame &frame, unsigned fact) const;
  bool refutesFact(Frame &frame, const Progress &progress);
  bool isOnlyState(const Frame &frame) const;
  void take(Frame &frame, unsigned block, bool isTaken, StatePtr state,
            const Test *earlier);
  void branch(Frame &frame, unsigned block, StatePtr state);
  void flow(Frame &frame, unsigned from, unsigned to, Edge::Kind kind,
            StatePtr state);
  void cross(const Edge &edge, StatePtr state, StatePtr &slot);
  void deliver(StatePtr &slot, StatePtr state);
  void passBarrier(const Routine::Block &block, unsigned index, State &state);
  void endProgram(NodeId node, const State &state);

  // Effects.cpp
  void fetch(NodeId node, const isa::Block &code, const State &state);
  void execute(const Frame &frame, Site site, const isa::Instruction &inst,
               State &state);
  Value access(const Frame &frame, Site site, const isa::Instruction &inst,
               State &state);
  void charge(const Frame &frame, Site site, const Value &address,
              unsigned size, bool isStore, const State &state);
  void useDevice(const Frame &frame, Site site, const isa::Instruction &inst,
                 int64_t device, State &state);
  void chargePending(NodeId first, const State &state);
  void addWait(Site site, Count cycles, const State &state);
  void delayOthers(Count cycles, const State &state);

  // Calls.cpp

  void jump(Frame &frame, unsigned block, const Value &target, StatePtr state);
  void leave(Frame &frame, unsigned block, StatePtr state);
  StatePtr call(Frame &frame, unsigned block, isa::BlockId target,
                StatePtr state);
  StatePtr invoke(Frame callee, NodeId from, StatePtr state);
  StatePtr recurse(Frame &active, Frame callee, NodeId from, StatePtr state);
  StatePtr fork(Frame &frame, unsigned block, isa::BlockId body,
                StatePtr state);
  void clobber(State &state, uint32_t kept) const;

  // Loops.cpp
  void runLoop(Frame &frame, unsigned index);
  Trips capOf(const Frame &frame, unsigned index) const;
  void iterate(Frame &frame, unsigned index);
  Trips unroll(Frame &frame, unsigned index, Trips cap, Count weight,
               llvm::function_ref<bool(Count)> goesOn);
  std::optional<Trips> unrollToEnd(Frame &frame, unsigned index, Trips cap);
  std::optional<Trips> summarize(Frame &frame, unsigned index, Trips cap,
                                 bool mayBeEndless);
  Trips limitOf(const Frame &frame, unsigned index, const State &header,
                const State &back) const;
  bool refutesLimit(Frame &frame, unsigned index, Trips trips,
                    const State &entry);
  void checkCopies();
  Trips boundRest(Frame &frame, unsigned index, Trips cap);
  void openScopes();
  void closeScopes(Symbol mark, Count weight, const Counter *counter = nullptr);

  Graph &graph;
  const Subject &subject;
  const AddressMap &map;
  Outsiders &outsiders;
  Lessons &lessons;
  Arithmetic arithmetic;
  Witnesses witnesses;
  Memory memory;
  Ledger ledger;
  std::optional<Persistence> icache, dcache;
  bool hasWaits;

  Count work = 0;
  uint64_t factRuns = 0;
  unsigned callDepth = 0, recursions = 0;
  /// Not 0 while some state is held where `isOnlyState` does not look.
  unsigned doubts = 0;
  std::optional<Region> region;
  /// For each annotation, and each loop of the source in a context by its line:
  /// whether it has let a path out, by the calls that have inlined the loop.
  std::map<std::tuple<const Annotations::Limit *, const Context *, unsigned>,
           std::map<llvm::StringRef, bool>>
      letsOut;
  /// How often an annotation has let no path out of a copy.
  unsigned deadEnds = 0;
  /// Of the loops within the outermost one that is being summarized.
  llvm::DenseMap<unsigned, Shape> shapes;
  /// Whether unrolling has found the end of a loop whose summary has none.
  llvm::DenseMap<unsigned, bool> endsUnrolled;
};

} // namespace dspc::wcet

#endif

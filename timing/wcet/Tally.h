//===- Tally.h - The most that each thing can happen in one run -----------===//

#ifndef DSPC_TIMING_WCET_TALLY_H
#define DSPC_TIMING_WCET_TALLY_H

#include "timing/wcet/Graph.h"
#include "timing/wcet/Wcet.h"

#include <set>

namespace dspc::wcet {

/// An instruction in a context.
struct Site {
  NodeId node;
  unsigned index;

  uint64_t key() const { return uint64_t(node) << 32 | index; }
  static Site ofKey(uint64_t key) {
    return {unsigned(key >> 32), unsigned(key)};
  }
};

/// The most times that a loop goes back to its header once it is entered.
struct Trips {
  Count count = endless;
  Origin origin = Origin::Analysis;
  /// The flow fact, for the origins that have one.
  unsigned fact = none;
};

struct Tally {
  struct Amount {
    /// In one visit, and in all.
    Count most = 0, total = 0;
  };
  struct Loop {
    Trips most = {0};
    Count totalTrips = 0, entries = 0;
  };

  /// So many of an edge's visits each follow a visit of one of these edges.
  struct Witnessed {
    std::set<unsigned> edges;
    Count visits = 0;
  };

  std::map<unsigned, Witnessed> witnessed;
  /// By the numbers that the graph gives them.
  llvm::DenseMap<unsigned, Count> edges;
  llvm::DenseMap<unsigned, Loop> loops;
  /// Cycles in memory and on the bus, but for cache misses, by `Site::key`.
  llvm::DenseMap<uint64_t, Amount> waits;
  /// The visits that every run makes, of the blocks that restrictions count.
  llvm::DenseMap<NodeId, Count> sureVisits;
  std::map<uint64_t, Problem> problems;
};

/// Adds to a tally, and can take back what a trial pass has added.
class Ledger {
public:
  void addEdge(unsigned edge, Count weight) {
    add({Event::Edge, edge, 0, weight});
  }
  void addLoop(unsigned loop, Trips trips, Count weight) {
    add({Event::Loop, loop, trips.count, weight, trips.origin, trips.fact});
  }
  void addWait(Site site, Count cycles, Count weight) {
    if (cycles)
      add({Event::Wait, site.key(), cycles, weight});
  }
  void addWitnesses(unsigned edge, llvm::ArrayRef<unsigned> witnesses,
                    Count weight) {
    for (unsigned witness : witnesses)
      add({Event::Witness, edge, witness, std::exchange(weight, 0)});
  }
  /// The first at an address counts.
  void addProblem(uint64_t address, const Problem &problem);

  struct Trial {
    size_t events;
    Count sharedDelay;
  };
  Trial begin();
  void commit();
  void rollBack(const Trial &trial);
  bool isOnTrial() const { return depth != 0; }

  Tally tally;
  /// What the cores of the running region can cost each other, beyond the bus.
  Count sharedDelay = 0;

private:
  struct Event {
    enum Kind : std::uint8_t { Edge, Loop, Wait, Witness, Problem } kind;
    uint64_t id;
    Count amount, weight;
    Origin origin = Origin::Analysis;
    unsigned fact = none;
  };
  void add(const Event &event) {
    if (depth)
      events.push_back(event);
    else
      apply(event);
  }
  void apply(const Event &event);

  unsigned depth = 0;
  std::vector<Event> events;
  std::map<uint64_t, Problem> suspected;
};

} // namespace dspc::wcet

#endif

//===- Persistence.h - Lines that stay in a cache while a loop runs -------===//
//
// If no more lines than a set has ways go to that set while a scope runs, each
// misses at most once there. A scope is one run of a loop, a stretch of its
// iterations, or the whole call. An address may have a base that is unknown but
// fixed in the scope, like the stack pointer or an outer loop's row; its lines
// then count against every set.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_WCET_PERSISTENCE_H
#define DSPC_TIMING_WCET_PERSISTENCE_H

#include "timing/wcet/State.h"
#include "timing/wcet/Tally.h"

#include "llvm/ADT/IntEqClasses.h"

namespace dspc::wcet {

class Persistence {
public:
  /// How many iterations make a stretch.
  static constexpr Count stretch = 64;
  /// The most that one load touches.
  static constexpr unsigned linesOfLoad = 3;

  explicit Persistence(const Machine::Cache &cache) : cache(cache) {}

  /// Looks up one line. Those of a node come in the order of their sites.
  struct Access {
    /// `linesOfLoad` times the instruction's index, plus the line's number; or
    /// for a fetch, the line's number in the block.
    Site site;
    /// Covers all its visits.
    Value address;
    /// The most misses of all accesses with this one as their leader.
    Count misses = 0;
    bool isPersistent = false;
    /// Whether its node may run without it.
    bool isOptional = false;
  };

  Access &touch(Site site, const Value &address, bool mayBeCached,
                Count weight);

  void open() { scopes.emplace_back(); }
  void discard() { scopes.pop_back(); }
  /// Ends a scope that runs `weight` times, and in which the symbols before
  /// `mark` do not change. `counter` is that of its loop, if it has one.
  /// Returns the work that this took.
  Count close(Symbol mark, Count weight, const Counter *counter = nullptr);
  /// Closes the outermost scope, and adds up the misses.
  void finish(Symbol mark);

  /// Accesses that may share a line have the same one.
  unsigned leaderOf(unsigned access) const {
    return classes.findLeader(access);
  }

  const Machine::Cache cache;
  std::vector<Access> accesses;

private:
  struct Entry {
    unsigned access;
    Value address;
    Count misses;
  };
  struct Scope {
    std::vector<Entry> entries;
    llvm::SmallDenseMap<unsigned, unsigned, 8> byLeader;
  };
  /// Within the frame of one base, of which 0 is the known one.
  struct Line {
    uint64_t base, number;
    unsigned entry;

    auto operator<=>(const Line &) const = default;
  };

  void add(Scope &scope, const Entry &entry);
  bool listLines(const Value &address, unsigned entry, Symbol mark,
                 const Counter *stretched, std::vector<Line> &lines) const;
  Count limit(std::vector<Entry> &entries, Symbol mark, Count weight,
              const Counter *stretched);

  std::vector<Scope> scopes;
  llvm::DenseMap<uint64_t, unsigned> bySite;
  llvm::IntEqClasses classes;
};

} // namespace dspc::wcet

#endif

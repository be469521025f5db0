//===- State.h - What is known at one point of the program ----------------===//

#ifndef DSPC_TIMING_WCET_STATE_H
#define DSPC_TIMING_WCET_STATE_H

#include "timing/wcet/Cells.h"
#include "timing/wcet/Conditions.h"
#include "timing/wcet/Count.h"

namespace dspc::wcet {

/// Numbers, from 0, the iterations of a loop that one pass stands for.
struct Counter {
  Symbol symbol;
  /// The iterations that may come this way.
  Range range;
  /// Says that this way is taken only in iterations before this one.
  Count limit = endless;
  /// The tests that this way has passed, each of which one iteration fails.
  llvm::SmallVector<TripLimit, 1> hits = {};

  /// On this way, some address moves by at least this in each iteration.
  uint64_t walk = 0;
  /// The addresses of the loop's header, and of the branch that is the only way
  /// out of it, if any.
  uint64_t header = 0, onlyExit = 0;

  Count iterations() const {
    return range.isUnbounded() ? endless : range.steps() + 1;
  }
};

/// How far a loop with a flow fact has got.
struct Progress {
  unsigned fact;
  /// Tells one pass of the entry marker from another.
  uint64_t run;
  /// The fewest passes of the body marker since.
  Count passes;
};

/// A branch that every path to here has passed.
struct Test {
  /// Equal for branches that ask the same.
  uint64_t question;
  /// By the answer.
  std::array<unsigned, 2> edges;
  /// A symbol that was new then.
  Symbol time;
};

struct State {
  /// The integer registers. Floating-point values are all unknown.
  std::array<Value, 32> registers;
  Cells globals, stack;
  Differences differences;
  /// Outermost first.
  llvm::SmallVector<Counter, 2> counters;
  /// In the current call.
  llvm::SmallVector<Progress, 2> progress;
  /// Whether a core may have met a barrier in its current region.
  bool isPastBarrier = false;
  /// The edges by which it has come to where it waits; none if they are many.
  llvm::SmallVector<unsigned, 2> arrivals;
  /// What `Witnesses` has made of the join there.
  Symbol joinedFlag = 0;
  llvm::SmallVector<Test, 4> tests;

  /// How many real visits this one may stand for, by the counters from `first`.
  Count weight(unsigned first = 0) const;
  Progress *progressOf(unsigned fact);

  /// Returns how many values it has merged.
  unsigned join(const State &other);
  void noteAccess(const Value &address);
  /// False if that cannot be.
  bool learn(const Term &known);
  /// Brings a value from memory up to date with what branches have shown.
  void refresh(Value &value) const;

private:
  llvm::SmallVector<Term, 6> learned;
};

using StatePtr = std::unique_ptr<State>;

} // namespace dspc::wcet

#endif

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

  /// How many real visits this one may stand for, by the counters from `first`.
  Count weight(unsigned first = 0) const;
  Progress *progressOf(unsigned fact);

  /// Returns how many values it has merged.
  unsigned join(const State &other);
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

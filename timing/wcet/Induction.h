//===- Induction.h - One state for all iterations of a loop ---------------===//
//
// It is guessed from what passes through the loop have done, and holds once a
// pass from it leads back into it.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_WCET_INDUCTION_H
#define DSPC_TIMING_WCET_INDUCTION_H

#include "timing/wcet/State.h"

#include <map>

namespace dspc::wcet {

/// How the registers and cells that a loop changes do so.
struct Shape {
  enum Space : std::uint8_t { Register, Global, Stack };
  using Location = std::pair<Space, uint64_t>;

  struct Variable {
    /// Each iteration adds some of `range`; or it stays within `range`, which
    /// for a pointer into the stack is that of its offset.
    enum Kind : std::uint8_t { Steps, Stays, Unknown } kind = Steps;
    Range range;
    unsigned failures = 0;
    /// For the sum of what the steps so far have exceeded the least by.
    Symbol drift = 0;
  };

  std::map<Location, Variable> variables;
  /// The last iteration, counted from 0.
  Count trips = 0;
};

class Induction {
public:
  Induction(const State &entry, uint32_t live, Shape shape);

  /// At the header, with a new counter.
  const State &guess();
  /// Adjusts the guess to the state that a pass has brought back to the header.
  /// True if there was no need.
  bool absorb(const State &back);
  void setTrips(Count trips);

  Shape shape;
  /// Whether the latest `absorb` has changed a variable.
  bool hasReshaped = false;

private:
  Value generalize(const Value &start, Shape::Variable &variable,
                   const Value &counter) const;
  void absorb(Shape::Location location, const Value &start, const Value &before,
              const Value &after);
  bool absorb(Shape::Space space, Cells &cells, const Cells &before,
              const Cells &after);

  StatePtr entry, header;
  uint32_t live;
  unsigned rounds = 0;
};

} // namespace dspc::wcet

#endif

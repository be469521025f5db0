//===- Arithmetic.h - What instructions and branches do to values ---------===//

#ifndef DSPC_TIMING_WCET_ARITHMETIC_H
#define DSPC_TIMING_WCET_ARITHMETIC_H

#include "timing/isa/Instruction.h"
#include "timing/wcet/Quotients.h"
#include "timing/wcet/State.h"

#include <vector>

namespace dspc::wcet {

/// When `branch` is taken.
Condition conditionOf(const isa::Instruction &branch);

class Arithmetic {
public:
  /// The result of an instruction that does not touch memory.
  Value compute(const isa::Instruction &inst, const State &state);

  /// Narrows `state` to where the condition holds; false if it cannot. `branch`
  /// is the address of the branch that tests just this.
  bool follow(State &state, Condition condition, Value a, Value b,
              uint64_t branch = 1) const;

  /// Rewrites the registers without `counter`, given a value that is 0.
  void eliminate(State &state, Symbol counter, const Value &zero) const;

  /// A hash of what the condition asks in the end, and the answer on which it
  /// holds.
  std::pair<uint64_t, bool> questionOf(Condition condition, const Value &a,
                                       const Value &b) const;

private:
  /// What it means that a symbol is not 0. Compilers combine tests as numbers
  /// and branch once.
  struct Flag {
    Symbol symbol = 0;
    enum Kind : std::uint8_t { Holds, Both, Either } kind = Holds;
    Condition condition = {Relation::Equal};
    Value a, b;
  };

  Value makeFlag(const Range &range, Flag::Kind kind, Condition condition,
                 const Value &a, const Value &b);
  Value compare(Condition condition, const Value &a, const Value &b);
  Value computeBits(const State &state, isa::Op op, const Value &a,
                    const Value &b);
  Value computeWhole(const State &state, isa::Op op, const Value &a,
                     const Value &b);
  Value reuse(const Value &result, const Value &operand, isa::Op op,
              unsigned amount);
  Value shiftRight(const Value &value, unsigned amount, bool isSigned);
  Value upperProduct(isa::Op op, const Value &a, const Value &b);
  Range rangeOf(const State &state, Value value) const;
  bool followFlag(State &state, const Value &value) const;

  Quotients quotients;
  std::array<std::pair<uint64_t, Symbol>, 64> results = {};
  /// The latest ones, by their symbols' low bits.
  std::vector<Flag> flags = std::vector<Flag>(256);
};

} // namespace dspc::wcet

#endif

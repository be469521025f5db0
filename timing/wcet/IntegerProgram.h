//===- IntegerProgram.h - Maximizes a sum under linear constraints --------===//

#ifndef DSPC_TIMING_WCET_INTEGERPROGRAM_H
#define DSPC_TIMING_WCET_INTEGERPROGRAM_H

#include "timing/wcet/Count.h"
#include "timing/wcet/Range.h"

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <vector>

namespace dspc::wcet {

/// Its variables are at least 0, and all of them being 0 is a solution.
class IntegerProgram {
public:
  /// The factor of each variable.
  using Sum = std::map<unsigned, Wide>;
  static void add(Sum &sum, llvm::ArrayRef<unsigned> variables, Wide factor) {
    for (unsigned variable : variables)
      sum[variable] += factor;
  }

  unsigned addVariable(Count most, Count gain);
  void requireAtMostZero(const Sum &sum) { addRow(sum, false); }
  void requireZero(const Sum &sum) { addRow(sum, true); }

  /// Says of each list of variables whether their sum can grow without end.
  std::vector<bool>
  findEndless(llvm::ArrayRef<std::vector<unsigned>> sums) const;

  struct Solution {
    /// No solution gains more. That is proved in exact arithmetic.
    Count gain;
    /// Where the search for whole numbers was cut short, fractions remain.
    std::vector<double> values;
  };
  /// Nothing if the solver fails, or its answer cannot be proved.
  std::optional<Solution> maximize() const;

private:
  class Solver;
  struct Variable {
    Count least, most, gain;
    /// Its factors, by row.
    std::vector<std::pair<int, Wide>> column;
  };

  void addRow(const Sum &sum, bool isExact);

  std::vector<Variable> variables;
  std::vector<bool> isEquation;
};

} // namespace dspc::wcet

#endif

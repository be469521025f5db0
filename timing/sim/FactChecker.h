//===- FactChecker.h - Check flow facts against a run ---------------------===//

#ifndef DSPC_TIMING_SIM_FACTCHECKER_H
#define DSPC_TIMING_SIM_FACTCHECKER_H

#include "timing/isa/FlowFacts.h"
#include "timing/sim/Core.h"

#include "llvm/ADT/StringMap.h"

namespace dspc::sim {

class FactChecker {
public:
  FactChecker(const isa::FlowFacts &facts, const isa::Program &program,
              Code &code, unsigned cores);

  /// To be called before each watched instruction.
  void visit(unsigned id, Core &core);

  struct Findings {
    /// How many facts there are, and how many the run has put to the test.
    size_t facts = 0, exercised = 0;
    std::vector<std::string> violations;
  };
  Findings finish();

private:
  /// One run of a loop, in the frame at `stackPointer`.
  struct Run {
    uint64_t stackPointer, count;
  };
  struct Loop {
    const isa::FlowFacts::Loop &fact;
    /// For each core; recursion makes several.
    std::vector<std::vector<Run>> open;
    /// Of the runs that are over.
    uint64_t least = UINT64_MAX, most = 0;

    void close(std::vector<Run> &runs);
  };
  struct Point {
    uint64_t passes = 0;
    llvm::SmallVector<Loop *, 1> enters, repeats;
  };

  uint64_t total(llvm::ArrayRef<isa::FlowFacts::Restriction::Term> terms) const;

  const isa::FlowFacts &facts;
  std::vector<Loop> loops;
  llvm::StringMap<Point> points;
  llvm::DenseMap<uint64_t, llvm::SmallVector<Point *, 1>> pointsAt;
};

} // namespace dspc::sim

#endif

//===- Recurrences.cpp - How a value changes along a loop of LLVM IR ------===//

#include "passes/prepare/Recurrences.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolution.h"

using namespace llvm;

/// Enough for any subscript, and it keeps the search of a long block linear.
static constexpr size_t maxSources = 256;

SmallPtrSet<const Loop *, 4> dspc::loopsBehind(const Value *value,
                                               const LoopInfo &loops) {
  SmallPtrSet<const Loop *, 4> found;
  SmallSetVector<const Value *, 16> sources;
  sources.insert(value);
  for (size_t i = 0; i < std::min(sources.size(), maxSources); ++i)
    if (const auto *step = dyn_cast<Instruction>(sources[i])) {
      if (isa<PHINode>(step) && loops.isLoopHeader(step->getParent()))
        found.insert(loops.getLoopFor(step->getParent()));
      sources.insert_range(step->operand_values());
    }
  return found;
}

bool dspc::keepsItsStart(PHINode &phi, const Loop &loop,
                         ScalarEvolution &evolution) {
  if (!evolution.isSCEVable(phi.getType()))
    return false;
  auto from = [&](BasicBlock *block) {
    return evolution.getSCEV(phi.getIncomingValueForBlock(block));
  };
  // A phi that starts as poison also equals its next value, by being that.
  const SCEV *own = evolution.getSCEV(&phi);
  return own == from(loop.getLoopLatch()) &&
         (own == evolution.getUnknown(&phi) ||
          own == from(loop.getLoopPreheader()));
}

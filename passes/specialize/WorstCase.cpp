//===- WorstCase.cpp - A rough bound on a function's time -----------------===//
//
// It adds up the latencies on the longest path, with each loop at its proven or
// written bound. That is enough to tell which clone lowers the real bound most.
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/LoopBounds.h"
#include "passes/specialize/Cloning.h"
#include "support/Facts.h"
#include "support/Work.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"

using namespace llvm;
using namespace dspc;

/// For a loop that has no bound.
static constexpr double unknownTrips = 256;
/// Callees further down count as unknown.
static constexpr unsigned maxCallDepth = 16;

WorstCases::WorstCases(const Module &module, FunctionAnalysisManager &fam,
                       const Target &target)
    : fam(fam), target(target), written(readWrittenBounds(module)) {}

double WorstCases::tripsOf(const Loop &loop) {
  std::optional<double> least;
  if (std::optional<LoopBounds> proven =
          boundVisits(loop, *loop.getHeader(), fam))
    least = static_cast<double>(proven->max);
  auto &loops = fam.getResult<LoopAnalysis>(*loop.getHeader()->getParent());
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block)
      if (auto bound = written.find(markerName(instruction));
          bound != written.end() && loops.getLoopFor(block) == &loop)
        least = std::min<double>(bound->second, least.value_or(INFINITY));
  return least.value_or(unknownTrips);
}

double WorstCases::runsOf(const Instruction &instruction) {
  auto &function = const_cast<Function &>(*instruction.getFunction());
  double runs = 1;
  for (const Loop *loop = fam.getResult<LoopAnalysis>(function).getLoopFor(
           instruction.getParent());
       loop; loop = loop->getParentLoop())
    runs *= tripsOf(*loop);
  return runs;
}

double WorstCases::costOf(const BasicBlock &block, unsigned depth) {
  double cost = 0;
  for (const Instruction &instruction : block) {
    Function *callee = definedCallee(instruction);
    if (callee && depth < maxCallDepth) {
      // The first answer also ends recursion.
      if (callees.try_emplace(callee, target.costOf(Work::Call).latency)
              .second) {
        double own = estimate(*callee, depth + 1);
        callees[callee] = own;
      }
      cost += callees[callee];
    } else {
      cost += dspc::costOf(instruction, target).latency;
    }
  }
  return cost;
}

double WorstCases::estimate(Function &function, unsigned depth) {
  auto &loops = fam.getResult<LoopAnalysis>(function);
  // From the start of each block to the end of the loop that it lies in; for a
  // header, of the loop around its own.
  DenseMap<const BasicBlock *, double> longest;
  auto bestOf = [&](auto &&blocks, const Loop *within) {
    double best = 0;
    for (const BasicBlock *next : blocks)
      if (!within || (within->contains(next) && next != within->getHeader()))
        best = std::max(best, longest.lookup(next));
    return best;
  };
  for (BasicBlock *block : post_order(&function)) {
    const Loop *loop = loops.getLoopFor(block);
    double cost = costOf(*block, depth) + bestOf(successors(block), loop);
    if (loops.isLoopHeader(block)) {
      SmallVector<BasicBlock *> exits;
      loop->getExitBlocks(exits);
      cost = cost * tripsOf(*loop) + bestOf(exits, loop->getParentLoop());
    }
    longest[block] = cost;
  }
  return longest.lookup(&function.getEntryBlock());
}

//===- Prefetches.cpp - What the processor would not fetch in time --------===//
//
// It follows a few runs of memory on its own. A strip of a matrix has no runs,
// and a row for each lane makes too many.
//
//===----------------------------------------------------------------------===//

#include "passes/vectorize/Prefetches.h"

#include "passes/polyhedral/Dependences.h"
#include "passes/vectorize/Lanes.h"
#include "passes/vectorize/Shuffles.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// How far ahead a walk down a strip fetches, and one along a row.
static constexpr int64_t rowsAhead = 8, linesAhead = 3;
/// A shorter walk is over before fetching ahead pays.
static constexpr int64_t minWalk = 65;

static bool isInMemory(const MemoryAccess &access) {
  auto view = access.array().getDefiningOp<spec::ViewOp>();
  // To find a row that lies ahead, its pointer would have to be read.
  return access.isExact() && view && !view.hasTable();
}

Prefetches dspc::findPrefetches(AffineForOp loop, unsigned lanes,
                                bool isStrip) {
  Value counter = loop.getInductionVar();
  SmallVector<MemoryAccess> accesses = accessesIn(loop);
  auto crossesRows = [&](const MemoryAccess &access, Value other) {
    return access.strideAlong(counter) == 1 && access.dependsOn(other) &&
           !access.slides(counter, other);
  };
  Prefetches found;
  SmallVector<MemoryAccess> served;
  for (const MemoryAccess &access : accesses) {
    auto fetch = [&](Value along, int64_t distance) {
      if (llvm::any_of(served, [&](const MemoryAccess &other) {
            return other.array() == access.array() &&
                   other.operation()->getBlock() ==
                       access.operation()->getBlock() &&
                   llvm::all_of(
                       llvm::drop_end(gapsBetween(other.subscripts(),
                                                  access.subscripts())),
                       [](std::optional<int64_t> gap) { return gap == 0; });
          }))
        return;
      served.push_back(access);
      found[access.operation()] =
          substitute(access.subscripts(), along, plus(along, distance));
    };
    if (!isInMemory(access))
      continue;
    if (auto inner = access.operation()->getParentOfType<AffineForOp>();
        inner != loop) {
      Value along = inner.getInductionVar();
      // What a loop in between reads again is in the cache by then.
      if (llvm::any_of(countersAround(inner, loop.getBody()),
                       [&](Value other) { return !access.dependsOn(other); }) ||
          plainTrips(inner).value_or(INT64_MAX) < minWalk)
        continue;
      if (crossesRows(access, along))
        fetch(along, rowsAhead);
      else if (crossesLanes(access, counter, along))
        fetch(along, linesAhead * lineBytes * 8 /
                         bitsOf(access.type().getElementType()));
      continue;
    }
    auto outer = loop->getParentOfType<AffineForOp>();
    if (!isStrip || !outer || access.isStore() ||
        !crossesRows(access, outer.getInductionVar()))
      continue;
    // A copy into a buffer fetches the next strip, a block of results the next
    // block.
    if (!isInMemory(accesses.back()))
      fetch(counter, lanes);
    else if (outer.getStepAsInt() > 1)
      fetch(outer.getInductionVar(), outer.getStepAsInt());
  }
  return found;
}

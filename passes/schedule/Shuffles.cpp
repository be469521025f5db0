//===- Shuffles.cpp - Accesses that shuffles serve better than loads ------===//

#include "passes/schedule/Shuffles.h"

#include "passes/schedule/Lanes.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// A vector of this size spans two cache lines wherever it is not aligned, and
/// the processors that have it shift across two registers in one instruction.
static constexpr int64_t shiftedBits = 512;
/// The pieces of rows that are transposed, and the most copies of a body.
static constexpr int64_t pieceBits = 256, maxRun = 8;
/// More ops than this are not copied for a run.
static constexpr size_t maxRunBody = 80;

SmallVector<std::optional<int64_t>> dspc::gapsBetween(const AppliedMap &lhs,
                                                      const AppliedMap &rhs) {
  return llvm::map_to_vector(
      subtract(lhs, rhs).map.getResults(), [](AffineExpr gap) {
        auto number = dyn_cast<AffineConstantExpr>(gap);
        return number ? std::optional(number.getValue()) : std::nullopt;
      });
}

static bool isZero(std::optional<int64_t> gap) { return gap == 0; }

std::optional<Neighbours> dspc::findNeighbours(const MemoryAccess &load,
                                               Value counter, int64_t lanes,
                                               int64_t natural) {
  unsigned bits = bitsOf(load.type().getElementType());
  if (load.isStore() || lanes < 2 * natural || bits < 32 ||
      natural * bits < shiftedBits || !isContiguous(load, counter) ||
      load.strideAlong(counter) != 1)
    return std::nullopt;
  Neighbours span;
  for (AffineLoadOp other :
       load.operation()->getBlock()->getOps<AffineLoadOp>()) {
    if (other.getMemref() != load.array())
      continue;
    auto gaps =
        gapsBetween(MemoryAccess(other).subscripts(), load.subscripts());
    std::optional<int64_t> along = gaps.pop_back_val();
    if (along && llvm::all_of(gaps, isZero))
      span = {std::max(span.below, -*along), std::max(span.above, *along)};
  }
  int64_t width = span.below + span.above;
  return width > 0 && width <= natural ? std::optional(span) : std::nullopt;
}

bool dspc::crossesLanes(const MemoryAccess &access, Value counter,
                        Value inner) {
  return access.isExact() && counter != inner && access.dependsOn(counter) &&
         isContiguous(access, inner) && !isContiguous(access, counter) &&
         !isInterleavedLoad(access, counter);
}

SmallVector<MemoryAccess> dspc::findCrossing(AffineForOp loop, Value counter) {
  size_t size = 0;
  bool isInnermost = true;
  loop.getBody()->walk([&](Operation *op) {
    ++size;
    isInnermost &= !isa<AffineForOp>(op);
  });
  if (!isInnermost || size > maxRunBody || loop.getStepAsInt() != 1 ||
      loop->hasAttr(spec::aliveAttrName))
    return {};
  SmallVector<MemoryAccess> accesses = accessesIn(loop);
  auto isPlain = [&](const MemoryAccess &access) {
    return access.operation()->getParentOp() == loop &&
           crossesLanes(access, counter, loop.getInductionVar());
  };
  return llvm::filter_to_vector(accesses, [&](const MemoryAccess &access) {
    auto same =
        llvm::filter_to_vector(accesses, [&](const MemoryAccess &other) {
          return other.array() == access.array();
        });
    auto stores = llvm::count_if(same, std::mem_fn(&MemoryAccess::isStore));
    // An array that is written may only be updated in place.
    return stores == 0
               ? isPlain(access)
               : stores == 1 && same.back().isStore() &&
                     llvm::all_of(same, [&](const MemoryAccess &other) {
                       return isPlain(other) && other.isSameElement(access);
                     });
  });
}

int64_t dspc::runLength(ArrayRef<MemoryAccess> crossing, int64_t natural) {
  int64_t length = crossing.empty() ? 1 : std::min(natural, maxRun);
  for (const MemoryAccess &access : crossing)
    length = std::min<int64_t>(
        length, pieceBits / bitsOf(access.type().getElementType()));
  return length;
}

std::optional<MemoryAccess> dspc::findForerunner(const MemoryAccess &load,
                                                 Value counter) {
  if (load.isStore() || !load.isExact() || !load.dependsOn(counter))
    return std::nullopt;
  AppliedMap next = substitute(load.subscripts(), counter, plus(counter, 1));
  std::optional<MemoryAccess> found;
  for (Operation &op : *load.operation()->getBlock())
    if (isa<AffineLoadOp, AffineStoreOp>(op))
      if (MemoryAccess other(&op);
          other.array() == load.array() && (!found || other.isStore()) &&
          llvm::all_of(gapsBetween(other.subscripts(), next), isZero))
        found = other;
  return found;
}

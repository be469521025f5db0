//===- Shuffles.cpp - Accesses that shuffles serve better than loads ------===//

#include "passes/vectorize/Shuffles.h"

#include "passes/vectorize/Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <map>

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
       load.operation()->getBlock()->getOps<AffineLoadOp>())
    if (std::optional<int64_t> along = MemoryAccess(other).gapInRow(load))
      span = {std::max(span.below, -*along), std::max(span.above, *along)};
  int64_t width = span.below + span.above;
  return width > 0 && width <= natural ? std::optional(span) : std::nullopt;
}

SmallVector<Operation *> dspc::findInterleavedStores(const MemoryAccess &store,
                                                     Value counter) {
  int64_t stride = store.strideAlong(counter).value_or(0);
  if (!store.isStore() || stride < 2 || stride > maxInterleave ||
      !store.type().isLastDimUnitStride())
    return {};
  std::map<int64_t, Operation *> byOffset;
  for (Operation &op : *store.operation()->getBlock()) {
    bool isOpen = !byOffset.empty() && std::ssize(byOffset) < stride;
    if (!isa<AffineStoreOp>(op) || MemoryAccess(&op).array() != store.array()) {
      if (isOpen &&
          llvm::any_of(accessesIn(&op), [&](const MemoryAccess &other) {
            return other.array() == store.array();
          }))
        return {};
      continue;
    }
    std::optional<int64_t> along = MemoryAccess(&op).gapInRow(store);
    if (along ? !byOffset.emplace(*along, &op).second : isOpen)
      return {};
  }
  if (std::ssize(byOffset) != stride ||
      byOffset.rbegin()->first - byOffset.begin()->first != stride - 1)
    return {};
  return llvm::to_vector(llvm::make_second_range(byOffset));
}

bool dspc::isStoreWithGaps(const MemoryAccess &store, Value counter) {
  spec::TargetAttr target = spec::targetOf(store.operation());
  return store.isStore() && store.isExact() &&
         store.strideAlong(counter) == 2 &&
         store.type().isLastDimUnitStride() &&
         target.getVectorBits() >= shiftedBits && canMask(store, target) &&
         findInterleavedStores(store, counter).empty();
}

bool dspc::fitsSignedHalf(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(op) &&
         op->getOperand(0).getType().getIntOrFloatBitWidth() <=
             (isa<arith::ExtSIOp>(op) ? 16 : 15);
}

/// Whether `loop` is innermost, and small enough to be copied for a run.
static bool suitsRuns(AffineForOp loop) {
  size_t size = 0;
  bool isInnermost = true;
  loop.getBody()->walk([&](Operation *op) {
    ++size;
    isInnermost &= !isa<AffineForOp>(op);
  });
  return isInnermost && size <= maxRunBody && loop.getStepAsInt() == 1 &&
         !loop->hasAttr(spec::aliveAttrName);
}

SmallVector<Operation *> dspc::findNarrowSums(AffineForOp loop) {
  auto order = dyn_cast_if_present<StringAttr>(
      DataLayout::closest(loop).getEndianness());
  if (spec::targetOf(loop).getVectorBits() < pieceBits ||
      (order && order == "big") || !suitsRuns(loop))
    return {};
  SmallVector<Operation *> sums;
  for (auto [carried, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    auto sum = next.getDefiningOp<arith::AddIOp>();
    if (!sum || !next.getType().isInteger(32) || !next.hasOneUse() ||
        !carried.hasOneUse() || *carried.user_begin() != sum)
      continue;
    auto product = (sum.getLhs() == carried ? sum.getRhs() : sum.getLhs())
                       .getDefiningOp<arith::MulIOp>();
    if (product && llvm::all_of(product.getOperands(), fitsSignedHalf))
      sums.push_back(sum);
  }
  return sums;
}

bool dspc::crossesLanes(const MemoryAccess &access, Value counter,
                        Value inner) {
  return access.isExact() && counter != inner && access.dependsOn(counter) &&
         isContiguous(access, inner) && !isContiguous(access, counter) &&
         !isInterleavedLoad(access, counter);
}

SmallVector<MemoryAccess> dspc::findCrossing(AffineForOp loop, Value counter) {
  if (!suitsRuns(loop))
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

std::optional<MemoryAccess> dspc::findEarlierAccess(const MemoryAccess &load,
                                                    Value counter) {
  if (load.isStore() || !load.isExact() || !load.dependsOn(counter))
    return std::nullopt;
  std::optional<MemoryAccess> found;
  for (Operation &op : *load.operation()->getBlock())
    if (isa<AffineLoadOp, AffineStoreOp>(op))
      if (MemoryAccess other(&op);
          (!found || other.isStore()) && load.follows(other, counter, 1))
        found = other;
  return found;
}

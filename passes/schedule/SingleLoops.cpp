//===- SingleLoops.cpp - Lanes for a loop that LLVM vectorizes poorly -----===//
//
// There is no order of loops to search for, and the estimate cannot tell what
// LLVM makes of such a loop. It is left to the timing to find out whether this
// pays.
//
//===----------------------------------------------------------------------===//

#include "passes/schedule/SingleLoops.h"

#include "passes/vectorize/LaneOrder.h"
#include "passes/vectorize/Lanes.h"
#include "passes/vectorize/Shuffles.h"
#include "support/Remarks.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

AffineForOp dspc::findAwkwardLoop(const Model &model) {
  auto loops = model.block.getOps<AffineForOp>();
  if (!llvm::hasSingleElement(loops))
    return nullptr;
  AffineForOp loop = *loops.begin();
  spec::TargetAttr target = spec::targetOf(loop);
  Value counter = loop.getInductionVar();
  Varying varying({loop}, counter);
  std::optional<LaneOrder> order = target.getVectorBits() != 0 &&
                                           loop.getStepAsInt() == 1 &&
                                           !varying.obstacle()
                                       ? findLaneOrder(loop)
                                       : std::nullopt;
  if (!order)
    return nullptr;
  bool isAwkward = order->hasFlow || !order->isTextOrder;
  for (const MemoryAccess &access : accessesIn(loop)) {
    if (!access.isExact())
      return nullptr;
    bool isMasked = varying.isMasked(access.operation()),
         hasGaps = isStoreWithGaps(access, counter);
    if ((isMasked && !canMask(access, target)) ||
        (access.dependsOn(counter) && !hasGaps &&
         !isContiguous(access, counter) && !isInterleavedLoad(access, counter)))
      return nullptr;
    isAwkward |= isMasked || hasGaps;
  }
  return isAwkward ? loop : nullptr;
}

void dspc::requestLanesFor(AffineForOp loop) {
  if (std::optional<LaneOrder> order = findLaneOrder(loop);
      order && !order->isTextOrder) {
    for (Operation *op : order->ops)
      op->moveBefore(loop.getBody()->getTerminator());
    remarkDone(loop,
               "reordered the body of " + describeLoop(loop.getInductionVar()));
  }
  constexpr int64_t vectors = 2;
  loop->setAttr(
      spec::lanesAttrName,
      Builder(loop).getI64IntegerAttr(
          vectors * naturalLanes({loop}, spec::targetOf(loop).getTarget())));
}

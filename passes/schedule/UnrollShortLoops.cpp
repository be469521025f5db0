//===- UnrollShortLoops.cpp - Write out loops over a few channels ---------===//

#include "passes/polyhedral/Dependences.h"
#include "passes/schedule/Passes.h"
#include "support/Cleanup.h"

#include "mlir/IR/IRMapping.h"

namespace dspc {
#define GEN_PASS_DEF_UNROLLSHORTLOOPSPASS
#include "passes/schedule/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static void unrollIfShort(AffineForOp loop) {
  // Where nothing is vectorized, LLVM writes out more.
  bool isScalar = spec::targetOf(loop).getCore() != nullptr;
  int64_t maxUnrolledTrips = isScalar ? 16 : 4,
          maxUnrolledOps = isScalar ? 192 : 64;
  if (!loop.hasConstantBounds() || loop.getStepAsInt() != 1 ||
      !loop->getParentOfType<AffineForOp>() ||
      llvm::any_of(loop->getDiscardableAttrs(),
                   [](NamedAttribute attr) {
                     return attr.getName() != spec::unrolledAttrName;
                   }) ||
      !isModelled(loop))
    return;
  int64_t first = loop.getConstantLowerBound(),
          end = loop.getConstantUpperBound(), size = 0, trips = 0;
  loop.getBody()->walk([&](Operation *op) {
    size += isa<AffineForOp>(op) ? maxUnrolledOps : 1;
  });
  if (llvm::SubOverflow(end, first, trips) || trips > maxUnrolledTrips ||
      trips * size > maxUnrolledOps)
    return;

  OpBuilder b(loop);
  SmallVector<Value> carried = loop.getInits();
  for (int64_t value = first; value < end; ++value) {
    auto counter = AffineApplyOp::create(
        b, loop.getLoc(), b.getConstantAffineMap(value), ValueRange());
    IRMapping copies;
    copies.map(loop.getInductionVar(), counter.getResult());
    copies.map(loop.getRegionIterArgs(), carried);
    for (Operation &op : loop.getBody()->without_terminator())
      b.clone(op, copies);
    carried = llvm::map_to_vector(loop.getYieldedValues(), [&](Value next) {
      return copies.lookupOrDefault(next);
    });
    substituteIn(loop->getParentOp(), counter, {counter.getMap(), {}});
  }
  loop->replaceAllUsesWith(carried);
  loop.erase();
}

namespace {
struct UnrollShortLoops
    : dspc::impl::UnrollShortLoopsPassBase<UnrollShortLoops> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      version.getCode().walk(unrollIfShort);
      eraseDeadOps(version);
    }
  }
};
} // namespace

//===- Threads.cpp - Choose the loops that threads share ------------------===//

#include "passes/schedule/Threads.h"

#include "passes/analysis/Dependences.h"
#include "passes/analysis/Remarks.h"
#include "passes/schedule/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace dspc {
#define GEN_PASS_DEF_PARALLELIZEPASS
#include "passes/schedule/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// A loop with fewer iterations would leave most processors idle.
static constexpr int64_t minTrips = 9;

bool dspc::usesThreadState(Operation *root) {
  return root
      ->walk([](Operation *op) {
        return WalkResult(failure(
            isa<LLVM::CallOp, LLVM::ThreadlocalAddressOp, spec::SqrtOp>(op)));
      })
      .wasInterrupted();
}

/// The `spec.pack` loop that is all there is in the tiles of `loop`, or null.
static AffineForOp packLoopIn(AffineForOp loop) {
  while (loop.getStepAsInt() > 1 && !loop->hasAttr(spec::packAttrName)) {
    SmallVector<AffineForOp> inner;
    loop.getBody()->walk<WalkOrder::PreOrder>([&](AffineForOp next) {
      inner.push_back(next);
      return WalkResult::skip();
    });
    if (inner.size() != 1)
      return {};
    loop = inner.front();
  }
  return loop->hasAttr(spec::packAttrName) ? loop : AffineForOp();
}

static WalkResult share(AffineForOp loop) {
  if (AffineForOp strips = packLoopIn(loop);
      strips && strips != loop && !whyNotParallel(strips))
    return WalkResult::advance();
  // Inner loops are better left whole for the lanes and rows of this one.
  WalkResult declined =
      loop->hasAttr(spec::lanesAttrName) || loop->hasAttr(spec::jamAttrName)
          ? WalkResult::skip()
          : WalkResult::advance();
  if (whyNotParallel(loop))
    return declined;
  Isl isl;
  if (maxTrips(isl, loop).value_or(minTrips) < minTrips)
    return declined;
  std::string name = describeLoop(loop.getInductionVar());
  if (usesThreadState(loop)) {
    remarkMissed(
        loop.getLoc(),
        "did not share " + name +
            " among threads: it calls a function, which may use errno; "
            "-fno-math-errno frees the math functions");
    return declined;
  }
  loop->setAttr(spec::threadsAttrName, UnitAttr::get(loop.getContext()));
  remarkDone(loop.getLoc(),
             "shared " + name + " among threads, where it has enough work");
  return WalkResult::skip();
}

namespace {
struct Parallelize : dspc::impl::ParallelizePassBase<Parallelize> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::versionsIn(getOperation()))
      version.getCode().walk<WalkOrder::PreOrder>(share);
  }
};
} // namespace

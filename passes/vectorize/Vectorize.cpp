//===- Vectorize.cpp - Run the iterations of parallel loops side by side --===//

#include "passes/polyhedral/Dependences.h"
#include "passes/vectorize/LaneOrder.h"
#include "passes/vectorize/Passes.h"
#include "passes/vectorize/Reductions.h"
#include "passes/vectorize/Vectorizer.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace dspc {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "passes/vectorize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// No register is narrower than this.
static constexpr unsigned minVectorBits = 128;

namespace {
struct Request {
  AffineForOp loop;
  unsigned lanes;
  int64_t maxTrips;
  Prefetches prefetches;
  std::optional<Reductions> reductions = {};
};

/// A loop that takes as many iterations as it can, `lanes` at a time.
struct Step {
  unsigned lanes;
  /// Whether it takes the last few too, under a mask.
  bool isMasked = false;
};
} // namespace

static SmallVector<Step> chooseSteps(const Request &request,
                                     const Varying &varying) {
  AffineForOp loop = request.loop;
  spec::TargetAttr target = spec::targetOf(loop);
  unsigned natural =
      std::min(naturalLanes({loop}, target.getTarget()), request.lanes);
  // A load must wait for a masked store that overlaps it, even in idle lanes.
  bool storesInLoop =
      llvm::any_of(accessesIn(loop), [&](const MemoryAccess &access) {
        return access.isStore() &&
               access.operation()->getParentOfType<AffineForOp>() != loop;
      });
  bool hasMasks = varying.suitsMasks(target);
  unsigned narrowest = natural;
  if (storesInLoop && target.getVectorBits() > minVectorBits)
    narrowest = std::max(natural * minVectorBits / target.getVectorBits(), 2U);

  SmallVector<Step> steps = {{request.lanes}};
  if (!hasMasks || storesInLoop)
    for (unsigned lanes = natural; lanes >= narrowest; lanes /= 2)
      if (lanes < request.lanes)
        steps.push_back({lanes});
  // Behind a wide block, most of the rest still needs no mask.
  if (steps.size() == 1 && request.lanes > 4 * natural)
    steps.push_back({natural});
  llvm::erase_if(
      steps, [&](const Step &step) { return step.lanes > request.maxTrips; });
  steps.push_back(hasMasks ? Step{narrowest, true} : Step{1});
  return steps;
}

static void vectorize(const Request &request) {
  AffineForOp loop = request.loop;
  Varying varying({loop}, loop.getInductionVar());
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  Value start = AffineMaxOp::create(b, loop.getLowerBoundMap(),
                                    loop.getLowerBoundOperands());
  Value end = AffineMinOp::create(b, loop.getUpperBoundMap(),
                                  loop.getUpperBoundOperands());
  end = arith::MaxSIOp::create(b, start, end);
  // Threads would share the counts.
  bool mayRunDry = Occupancy::varies(loop, varying) &&
                   loopsWith(loop->getParentOfType<spec::VersionOp>().getCode(),
                             spec::threadsAttrName)
                       .empty();
  SmallVector<Value> carried = loop.getInits();
  for (const Step &step : chooseSteps(request, varying)) {
    Value stop = end;
    if (!step.isMasked && step.lanes > 1) {
      Value rest = arith::AndIOp::create(
          b, arith::SubIOp::create(b, end, start), number(step.lanes - 1));
      stop = arith::SubIOp::create(b, end, rest);
    }
    if (stop != end && std::exchange(mayRunDry, false)) {
      Occupancy occupancy(loop, varying, step.lanes, b);
      occupancy.makeLoop(b, [&](Value first, OpBuilder &inside) {
        Vectorizer(loop, varying, step.lanes, first, request.prefetches, inside)
            .run(/*active=*/nullptr, &occupancy);
      });
      start = stop;
      continue;
    }
    if (request.reductions)
      carried = request.reductions->spread(carried, step.lanes, b);
    auto part = scf::ForOp::create(
        b, std::exchange(start, stop), stop, number(step.lanes), carried,
        [](OpBuilder &, Location, Value, ValueRange) {});
    markFinished(part);
    if (Attribute threads = loop->removeAttr(spec::threadsAttrName))
      part->setAttr(spec::threadsAttrName, threads);
    Value first = part.getInductionVar();
    first.setLoc(loop.getInductionVar().getLoc());
    OpBuilder inside = OpBuilder::atBlockEnd(part.getBody());
    Value active;
    if (step.isMasked) {
      Value left = arith::SubIOp::create(inside, loop.getLoc(), end, first);
      active =
          arith::MinSIOp::create(inside, loop.getLoc(), left, part.getStep());
    }
    scf::YieldOp::create(
        inside, loop.getLoc(),
        Vectorizer(loop, varying, step.lanes, first, request.prefetches, inside)
            .carry(part.getRegionIterArgs(), active));
    if (request.reductions)
      carried = request.reductions->combine(part.getResults(), b);
  }
  loop->replaceAllUsesWith(carried);
  loop.erase();
}

static std::optional<std::string> findObstacle(AffineForOp loop) {
  if (loop.getStepAsInt() != 1)
    return "its step is not 1";
  for (AffineForOp outer : loopsAround(loop))
    if (outer->hasAttr(spec::lanesAttrName))
      return describeLoop(outer.getInductionVar()) + " fills the lanes";
  if (loop.getBody()
          ->walk([](spec::ScratchOp) { return WalkResult::interrupt(); })
          .wasInterrupted())
    return "it has a buffer of its own";
  if (std::optional<std::string> why = whyNotParallel(loop);
      why && !needsOwnLanes(loop))
    if (std::optional<LaneOrder> order = findLaneOrder(loop);
        !order || !order->isTextOrder)
      return why;
  return Varying({loop}, loop.getInductionVar()).obstacle();
}

/// No plan reaches the loops inside a statement.
static void requestForReductions(AffineForOp loop) {
  auto hasLanes = [](AffineForOp other) {
    return other->hasAttr(spec::lanesAttrName);
  };
  if (loop.getNumResults() != 0 && !hasLanes(loop) &&
      llvm::none_of(loopsAround(loop), hasLanes) && needsOwnLanes(loop))
    loop->setAttr(spec::lanesAttrName,
                  Builder(loop).getI64IntegerAttr(reductionLanes(loop)));
}

namespace {
struct Vectorize : dspc::impl::VectorizePassBase<Vectorize> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::versionsIn(getOperation())) {
      version.getCode().walk(requestForReductions);
      // All analysis comes first, while the loops are still affine.
      SmallVector<Request> requests;
      SmallVector<AffineForOp> loops =
          loopsWith(version.getCode(), spec::lanesAttrName);
      for (AffineForOp loop : llvm::reverse(loops)) {
        std::string name = describeLoop(loop.getInductionVar());
        if (std::optional<std::string> why = findObstacle(loop)) {
          remarkMissed(loop, "did not vectorize " + name + ": " + *why);
          loop->removeAttr(spec::lanesAttrName);
          continue;
        }
        auto lanes = static_cast<unsigned>(
            loop->getAttrOfType<IntegerAttr>(spec::lanesAttrName).getInt());
        remarkDone(loop, "vectorized " + name + ", " + Twine(lanes) +
                             " iterations at a time");
        Isl isl;
        int64_t most = plainTrips(loop) == lanes
                           ? lanes
                           : maxTrips(isl, loop).value_or(INT64_MAX);
        std::optional<Reductions> reductions = Reductions::find(loop);
        if (reductions)
          loop = reductions->addStamps(loop);
        requests.push_back({loop, lanes, most,
                            findPrefetches(loop, lanes, most <= lanes),
                            reductions});
      }
      llvm::for_each(requests, vectorize);
      eraseDeadOps(version);
    }
  }
};
} // namespace

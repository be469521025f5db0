//===- Threads.cpp - Choose the loops that threads share ------------------===//

#include "passes/schedule/Threads.h"

#include "support/Remarks.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace dspc;

/// A loop with fewer iterations would leave most processors idle.
static constexpr double minTrips = 4;

/// Whether `plan` may use `errno` or a thread-local variable.
static bool usesThreadState(const Plan &plan) {
  bool found = false;
  plan.walk([&](const Plan &part) {
    found |= llvm::any_of(
        part.ops,
        llvm::IsaPred<LLVM::CallOp, LLVM::ThreadlocalAddressOp, spec::SqrtOp>);
  });
  return found;
}

/// Whether the tiles of `plan` hold a parallel loop that packs. That one has
/// more iterations, and sharing it makes no thread repeat another's copies.
static bool holdsStrips(const Plan &plan) {
  const std::optional<PlannedLoop> &inner = plan.body.front().loop;
  return plan.loop->tile > 1 && inner &&
         (inner->pack ? inner->isParallel : holdsStrips(plan.body.front()));
}

static bool isLong(const PlannedLoop &loop, const Extents &extents) {
  return llvm::any_of(loop.counters, [&](Value counter) {
    return extents.lookup(counter) >=
           minTrips * static_cast<double>(loop.tile * loop.lanes * loop.jam);
  });
}

bool dspc::shareAmongThreads(Plan &plan, const Group &group,
                             const Extents &extents) {
  if (plan.statement)
    return false;
  Extents own = limited(extents, plan.limits);
  if (!plan.loop) {
    bool isShared = false;
    for (Plan &part : plan.body)
      isShared |= shareAmongThreads(part, group.only(instancesOf(part)), own);
    return isShared;
  }

  PlannedLoop &loop = *plan.loop;
  if (loop.isParallel && !holdsStrips(plan) && isLong(loop, own) &&
      group.isParallel(loop.iteration())) {
    loop.threads = !usesThreadState(plan);
    if (!loop.threads)
      remarkMissed(
          affine::getForInductionVarOwner(loop.counters.front()),
          "did not share " + describeLoop(loop.counters.front()) +
              " among threads: it calls a function, which may use errno; "
              "-fno-math-errno frees the math functions");
    return loop.threads;
  }
  // The loops inside a block of registers run for all of its lanes and rows.
  return loop.lanes == 1 && loop.jam == 1 &&
         shareAmongThreads(plan.body.front(), group.inside(loop.iteration()),
                           extentsInside(loop, own));
}

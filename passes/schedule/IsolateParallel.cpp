//===- IsolateParallel.cpp - An outer loop for what cores can share -------===//

#include "passes/schedule/Passes.h"
#include "passes/schedule/Planner.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace dspc {
#define GEN_PASS_DEF_ISOLATEPARALLELPASS
#include "passes/schedule/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

/// Less would not pay for a second copy of the nest, and a fork.
static constexpr double minCycles = 4000, minShare = 0.7;

static bool isolate(spec::VersionOp version, bool force) {
  Isl isl;
  Model model(isl, version.getCode());
  if (isl.failed() || !model.obstacle().empty() ||
      model.whole().statements.empty())
    return false;
  CostModel costs(model, force);
  std::vector<Plan> plans;
  double all = 0, shared = 0;
  for (Planner::Choice &part : Planner(model, costs).parts()) {
    all += part.cost.total;
    shared +=
        part.plan.loop && part.plan.loop->isParallel ? part.cost.total : 0;
    plans.push_back(std::move(part.plan));
  }
  if (isl.failed() || shared < minShare * all || (shared < minCycles && !force))
    return false;
  isl.renewBudget();
  return plans.size() == 1 ||
         !applyPlan(model, Plan::sequence(std::move(plans)));
}

namespace {
struct IsolateParallel : dspc::impl::IsolateParallelPassBase<IsolateParallel> {
  using Base::Base;
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      if (version->hasAttr(spec::declinedAttrName) ||
          !isolate(version, force)) {
        version.revert();
        continue;
      }
      eraseDeadOps(version);
      remarkDone(version, "rewrote the nest in a form that cores can share");
    }
  }
};
} // namespace

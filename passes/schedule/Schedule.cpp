//===- Schedule.cpp - Choose the order of iterations ----------------------===//

#include "passes/schedule/Blockers.h"
#include "passes/schedule/Passes.h"
#include "passes/schedule/Planner.h"
#include "passes/schedule/SingleLoops.h"
#include "passes/schedule/SizeTest.h"
#include "passes/schedule/Threads.h"
#include "passes/vectorize/Reductions.h"
#include "support/Calls.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/FormatVariadic.h"

namespace dspc {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "passes/schedule/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static void explain(StringRef title, const Planner::Choice &choice) {
  llvm::errs() << llvm::formatv(
      "{0,4}: {1:e2} cycles ({2:e2} compute, {3:e2} memory) ", title,
      choice.cost.total, choice.cost.compute, choice.cost.memory);
  llvm::errs() << printPlan(choice.plan, /*isExact=*/false) << '\n';
}

/// `sizes` gives trip counts by the names of counters, as in `i:10/j:200`.
static void printGain(const Comparison &comparison, const Payoff &payoff,
                      StringRef sizes, spec::VersionOp version) {
  Extents extents;
  for (StringRef size : llvm::split(sizes, '/')) {
    auto [name, number] = size.split(':');
    for (Value counter : comparison.costs.fullExtents().keys())
      if (double trips = 0;
          spellingOf(counter.getLoc()) == name && !number.getAsDouble(trips))
        extents[counter] = std::max(trips, 1.0);
  }
  llvm::errs() << "gain at " << sizes << ": ";
  if (comparison.admits(payoff, extents))
    llvm::errs() << llvm::formatv("{0:f3}, from {1:f0} cycles",
                                  comparison.gainAt(extents),
                                  comparison.originalAt(extents));
  else
    llvm::errs() << "none";
  llvm::errs() << (version.getWhen() ? " when " : "")
               << version.getWhen().value_or("") << '\n';
}

static std::string describe(spec::TargetAttr target) {
  if (target.getCore())
    return "";
  return llvm::formatv(
             ", given {0} registers of {1} bits and caches of {2} and {3} KiB",
             target.getRegisters(), std::max(target.getVectorBits(), 64U),
             target.getL1() >> 10, target.getL2() >> 10)
             .str() +
         (target.getLevel() ? ", on a processor with " + target.getLevel().str()
                            : "");
}

static StringAttr whyDeclined(spec::VersionOp version) {
  for (Operation *at = version; at;
       at = at->getParentOfType<FunctionOpInterface>())
    if (auto why = at->getAttrOfType<StringAttr>(spec::declinedAttrName))
      return why;
  return nullptr;
}

namespace {
class VersionScheduler {
public:
  VersionScheduler(spec::VersionOp version, const SchedulePassOptions &options,
                   std::optional<ThinShape> shape = std::nullopt)
      : version(version), options(options), shape(std::move(shape)) {}

  /// Says why, and fails, if the version is not worth keeping.
  LogicalResult run() {
    if (failed(version.getPlan() ? follow(version.getPlan()->getText())
                                 : schedule(version.getCode())))
      return failure();
    if (options.planOnly)
      return success();
    if (!changed) {
      if (!obstacle.empty())
        remarkMissed(version, leftToClang + obstacle);
      else if (options.blockers)
        remarkBlockers(version);
      return failure();
    }
    eraseDeadOps(version);
    return success();
  }

  /// Whether it has given an error.
  bool isMalformed = false;

private:
  LogicalResult follow(StringRef text) {
    if (options.planOnly)
      return success();
    Isl isl(options.budget);
    Model model(isl, version.getCode());
    if (isl.failed() || !model.obstacle().empty())
      return reject(isl.failed() ? StringRef(overBudget) : model.obstacle());
    CostModel costs(model, options.force);
    Planner planner(model, costs);
    llvm::Expected<Planner::Choice> after = planner.given(text);
    if (!after) {
      isMalformed = true;
      return emitError(version.getLoc(),
                       "in the plan: " + toString(after.takeError()));
    }
    Planner::Choice before = planner.original();
    if (isl.failed())
      return reject(overBudget);
    isl.renewBudget();
    bool isShared = false;
    after->plan.walk(
        [&](const Plan &part) { isShared |= part.loop && part.loop->threads; });
    // Where the loops are too short to gain, the plan still has the last word.
    if (!options.force)
      (void)requireSize(
          model, after->plan, before.cost,
          Comparison{model, costs, before, *after}.payoff(isShared),
          options.race);
    version.setCycles(APFloat(after->cost.total / before.cost.iterations));
    changed = true;
    return apply(model, after->plan);
  }

  LogicalResult reject(const Twine &why) {
    remarkRejected(version, {Blocker::Unsupported, why.str()});
    return failure();
  }

  /// A lone loop is worth no analysis unless LLVM lacks something for it.
  bool mayGain(Block &block) {
    unsigned loops = 0;
    bool hasLibraryCall = false, reduces = false;
    block.walk([&](Operation *op) {
      loops += isa<AffineForOp>(op) ? 1 : 0;
      reduces |= isa<AffineForOp>(op) && needsOwnLanes(cast<AffineForOp>(op));
      hasLibraryCall |= isa<spec::SqrtOp>(op) || isRareCall(op);
    });
    // A scalar core overlaps iterations once it is known that they are apart.
    bool mayOverlap = spec::targetOf(version).getCore() &&
                      !block.getOps<spec::DisjointOp>().empty();
    return loops > 1 || reduces || (loops == 1 && options.threads) ||
           (loops == 1 && mayOverlap) ||
           (loops == 1 && (hasLibraryCall || (version.getInformed() &&
                                              &block == &version.getCode())));
  }

  LogicalResult schedule(Block &block) {
    if (llvm::all_of(block,
                     [](Operation &op) { return op.getNumRegions() == 0; }))
      return success();
    if (!options.force && !mayGain(block))
      return scheduleSingleLoop(block);
    if (StringAttr why = whyDeclined(version); why && !options.force) {
      obstacle = why.str();
      return success();
    }
    Isl isl(options.budget);
    Model model(isl, block);
    if (isl.failed() || !model.obstacle().empty())
      return reject(isl.failed() ? StringRef(overBudget) : model.obstacle());
    if (model.whole().statements.empty())
      return success();

    CostModel costs(model, options.force);
    Planner planner(model, costs, options.threads);
    Planner::Choice before = planner.original(), after = planner.best();
    bool isShared =
        options.threads &&
        shareAmongThreads(after.plan, model.whole(), costs.fullExtents());
    if (isl.failed())
      return reject(overBudget);
    if (options.explain) {
      explain("old", before);
      explain("best", after);
    }
    Comparison comparison = {model, costs, before, after};
    bool gains = comparison.gains();
    if (!gains && !isShared && options.planOnly) {
      if (!options.force)
        return success();
    } else if (!gains && !isShared) {
      if (succeeded(takeAwkwardLoop(model)))
        return success();
      // Loops inside a statement can still be ordered among themselves.
      bool changedBefore = std::exchange(changed, false);
      if (failed(scheduleInside(model)))
        return failure();
      bool isStale = changed;
      changed |= changedBefore;
      if (isStale || !options.force)
        return success();
    }
    if (&block == &version.getCode() && (options.planOnly || options.showPlan))
      showPlan(isl, after.plan);
    // So it makes no difference to the new loops whether the plan was shown.
    isl.renewBudget();
    if (options.planOnly)
      return success();
    if (!options.force && !hasSizeTest) {
      Payoff payoff = comparison.payoff(isShared);
      if (shape) {
        payoff.thin = shape->counters.front();
        payoff.limit = shape->limit;
      } else if (gains && &block == &version.getCode()) {
        addSecondPlan(comparison, payoff);
      }
      if (failed(requireSize(model, after.plan, before.cost, payoff,
                             options.race))) {
        obstacle = "its loops are too short to gain";
        return success();
      }
      for (StringRef sizes : options.gainsAt)
        printGain(comparison, payoff, sizes, version);
    }
    if (!version.getCycles())
      version.setCycles(APFloat(after.cost.total / before.cost.iterations));
    hasSizeTest = changed = true;
    if (failed(apply(model, after.plan)))
      return failure();
    if (gains)
      remarkDone(version,
                 llvm::formatv(
                     "estimated {0:f1} times as fast as clang's loops{1}{2}",
                     before.cost.total / after.cost.total,
                     model.dependsOnData() ? " if no iteration skips work" : "",
                     describe(costs.target()))
                     .str());
    return success();
  }

  LogicalResult scheduleSingleLoop(Block &block) {
    if (&block == &version.getCode() && !whyDeclined(version) &&
        !options.planOnly) {
      Isl isl(options.budget);
      (void)takeAwkwardLoop(Model(isl, block));
    }
    return success();
  }

  LogicalResult takeAwkwardLoop(const Model &model) {
    AffineForOp loop =
        &model.block == &version.getCode() && model.obstacle().empty()
            ? findAwkwardLoop(model)
            : nullptr;
    if (!loop || model.whole().statements.empty())
      return failure();
    CostModel costs(model, options.force);
    Planner::Choice before = Planner(model, costs).original();
    if (model.isl.failed() ||
        (!options.force &&
         failed(requireSize(model, before.plan, before.cost, {minPayingCycles},
                            options.race))))
      return failure();
    requestLanesFor(loop);
    version.setCycles(APFloat(before.cost.total / before.cost.iterations));
    hasSizeTest = changed = true;
    return success();
  }

  /// Puts a version in front that is planned for a thin shape, if that pays.
  void addSecondPlan(const Comparison &first, const Payoff &payoff) {
    std::optional<ThinShape> thin = first.findThinShape(payoff);
    first.model.isl.renewBudget();
    if (!thin)
      return;
    IRMapping copies;
    spec::VersionOp copy = version.duplicate(copies);
    copy.removePlanAttr();
    for (Value &counter : thin->counters) {
      counter = copies.lookup(counter);
      getForInductionVarOwner(counter)->setAttr(
          spec::tripsAttrName, Builder(copy).getI64IntegerAttr(thin->trips));
    }
    std::string when = describeLoop(thin->counters.front()) + " is short";
    copy.setWhen(version.getWhen() ? version.getWhen()->str() + " and " + when
                                   : when);
    // Versions are compared at the usual sizes.
    copy.setCycles(APFloat(thin->share * first.after.cost.total /
                           first.before.cost.iterations));
    if (failed(VersionScheduler(copy, options, thin).run()))
      copy.revert();
  }

  void showPlan(Isl &isl, const Plan &plan) {
    isl.renewBudget();
    std::string text = printPlan(plan, /*isExact=*/true);
    if (!isl.failed())
      version.setPlanAttr(spec::PlanAttr::get(version.getContext(), text));
  }

  LogicalResult apply(const Model &model, const Plan &plan) {
    // The remarks need the old loops, and are only true if the new ones come.
    std::vector<Change> changes = describeChanges(plan);
    if (std::optional<std::string> why = applyPlan(model, plan, options.fault))
      return reject(*why);
    for (const auto &[place, text] : changes)
      remarkDone(version, text, place);
    return success();
  }

  LogicalResult scheduleInside(const Model &model) {
    for (const Statement *statement : model.whole().statements)
      for (Operation *op : statement->ops)
        for (Region &region : op->getRegions())
          for (Block &inner : region)
            if (failed(schedule(inner)))
              return failure();
    return success();
  }

  spec::VersionOp version;
  SchedulePassOptions options;
  /// Set for a second plan.
  std::optional<ThinShape> shape;
  bool changed = false, hasSizeTest = false;
  std::string obstacle;
};

struct Schedule : dspc::impl::SchedulePassBase<Schedule> {
  using Base::Base;
  void runOnOperation() override {
    for (spec::VersionOp version : spec::versionsIn(getOperation())) {
      // It has been scheduled before.
      if (version.getCycles())
        continue;
      VersionScheduler scheduler(version, {force, threads, race, blockers,
                                           explain, llvm::to_vector(gainsAt),
                                           showPlan, planOnly, fault, budget});
      if (failed(scheduler.run()))
        version.revert();
      if (scheduler.isMalformed)
        signalPassFailure();
    }
  }
};
} // namespace

//===- Payoff.cpp - The sizes at which a plan gains -----------------------===//

#include "passes/schedule/Payoff.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// A plan must cost less than this share of LLVM's code, to cover the errors of
/// the estimate.
static constexpr double maxShare = 0.72;
/// A plan that computes for longer than this share gains only by its misses.
static constexpr double maxComputeShare = 0.8;
/// A scalar core is easier to predict.
static constexpr double maxScalarShare = 0.9;
/// Less where the gain rests on LLVM failing to vectorize, which is a guess.
static constexpr double maxInformedShare = 0.3;

/// The original must take this many cycles before threads pay where nothing
/// else is gained.
static constexpr double minThreadedCycles = 100000;
/// The trip counts at which a plan is weighed, and how many of them in a row
/// show that it also gains at all longer ones.
static constexpr int64_t probes[] = {1,  2,  3,  4,  6,   8,   12,  16, 24,
                                     32, 48, 64, 96, 128, 192, 256, 512};
static constexpr size_t convincingProbes = 3;
static constexpr double longWindowProbe = 512;
/// The gain that it must have there; if it lives on misses, it must only not
/// lose.
static constexpr double minGain = 1.25, minGainInCache = 0.97;

/// A second plan is made for this trip count. It must gain this much over the
/// better of the first plan and the original.
static constexpr int64_t thinTrips = 2;
static constexpr double minThinGain = 2;

Extents Size::at(double iterations) const {
  Extents extents;
  for (Value counter : counters)
    extents[counter] = iterations;
  return extents;
}

SmallVector<Value> dspc::dataCounters(Operation *op) {
  SmallVector<MemoryAccess> accesses = accessesIn(op->getParentOp());
  return llvm::filter_to_vector(countersAround(op), [&](Value counter) {
    return llvm::any_of(accesses, [&](const MemoryAccess &access) {
      return access.dependsOn(counter);
    });
  });
}

/// Adds the values that the bounds of `counter` follow, also through those of
/// outer loops.
static void findSources(Value counter, DenseSet<Value> &sources) {
  AffineForOp loop = getForInductionVarOwner(counter);
  for (const AppliedMap &bound : {lowerBoundOf(loop), upperBoundOf(loop)})
    for (Value operand : composed(bound).operands)
      if (isAffineForInductionVar(operand))
        findSources(operand, sources);
      else
        sources.insert(operand);
}

/// Of the loops around `hottest`, unless their bounds are constant.
static SmallVector<Size> findSizes(const Model &model, Operation *hottest) {
  SmallVector<Size> sizes;
  SmallVector<DenseSet<Value>> known;
  auto add = [&](Value counter, bool mayBeNew) {
    DenseSet<Value> sources;
    findSources(counter, sources);
    size_t at = llvm::find(known, sources) - known.begin();
    if (sources.empty() || (at == known.size() && !mayBeNew))
      return;
    if (at == known.size()) {
      known.push_back(std::move(sources));
      sizes.emplace_back();
    }
    sizes[at].counters.push_back(counter);
  };
  for (Value counter : countersAround(hottest, &model.block))
    if (!plainTrips(getForInductionVarOwner(counter)))
      add(counter, /*mayBeNew=*/true);
  for (Operation *root : model.roots())
    root->walk([&](AffineForOp loop) {
      if (!loop->isAncestor(hottest) && !plainTrips(loop) &&
          !loop->hasAttr(spec::borderAttrName))
        add(loop.getInductionVar(), /*mayBeNew=*/false);
    });
  return sizes;
}

double Comparison::originalAt(const Extents &sizes) const {
  auto assumed = costs.assume(sizes);
  return costs.estimateOriginal(before.plan).total;
}

double Comparison::gainAt(const Extents &sizes) const {
  auto assumed = costs.assume(sizes);
  return originalAt(sizes) /
         (costs.estimate(after.plan, costs.fullExtents()).total +
          costs.guardCycles());
}

bool Comparison::gains() const {
  auto version = model.block.front().getParentOfType<spec::VersionOp>();
  double share = costs.target().getCore() ? maxScalarShare
                 : version.getInformed()  ? maxInformedShare
                                          : maxShare;
  return after.cost.total < share * before.cost.total;
}

Payoff Comparison::payoff(bool isShared) const {
  Payoff payoff = {gains() || !isShared ? minPayingCycles : minThreadedCycles};
  if (!gains() || costs.target().getCore())
    return payoff;
  // Where only misses are saved, there have to be some.
  bool needsMisses = after.cost.compute > maxComputeShare * before.cost.compute;
  if (needsMisses && !isShared) {
    payoff.points = 2 * costs.target().getL2() /
                    costs.bytesOf(before.plan, costs.fullExtents());
    for (Value counter : dataCounters(before.cost.hottest))
      payoff.points *= costs.fullExtents().lookup_or(counter, 1);
  }

  double enough = needsMisses ? minGainInCache : minGain;
  auto usualOf = [&](const Size &size) {
    return costs.fullExtents().lookup(size.counters.front());
  };
  auto findLeast = [&](const Size &size, const Extents &others) {
    double limit = costs.isGuessed(size.counters.front())
                       ? std::max<double>(usualOf(size), longWindow)
                       : usualOf(size);
    int64_t least = 1;
    size_t inARow = 0;
    for (int64_t probe : probes) {
      auto trips = static_cast<double>(probe);
      if (inARow == 0)
        least = std::min(probe, static_cast<int64_t>(limit));
      if (trips >= limit || inARow == convincingProbes)
        break;
      Extents sizes = size.at(trips);
      sizes.insert_range(others);
      inARow = gainAt(sizes) >= enough ? inARow + 1 : 0;
    }
    return least;
  };
  payoff.sizes = findSizes(model, before.cost.hottest);
  for (Size &size : payoff.sizes)
    size.least = size.leastIfLong = findLeast(size, Extents());

  for (const Size &window : llvm::reverse(payoff.sizes)) {
    if (usualOf(window) >= longWindow ||
        !costs.isGuessed(window.counters.front()))
      continue;
    Extents whenLong = window.at(longWindowProbe);
    double gain = gainAt(whenLong);
    if (gain >= gainAt(Extents()))
      continue;
    payoff.window = window.counters.front();
    payoff.gainsIfLong = gain >= enough;
    while (!payoff.gainsIfLong &&
           gainAt(window.at(static_cast<double>(payoff.longFrom))) >= enough &&
           static_cast<double>(payoff.longFrom) < longWindowProbe)
      payoff.longFrom += payoff.longFrom / 2;
    for (Size &size : payoff.sizes)
      if (&size != &window && payoff.gainsIfLong)
        size.leastIfLong = findLeast(size, whenLong);
    break;
  }
  return payoff;
}

std::optional<ThinShape> Comparison::findThinShape(const Payoff &payoff) const {
  const auto *size = llvm::find_if(payoff.sizes, [&](const Size &each) {
    bool fillsLanes = false;
    after.plan.walk([&](const Plan &part) {
      fillsLanes |= part.loop && part.loop->lanes > 1 &&
                    llvm::is_contained(part.loop->counters, each.counters[0]);
    });
    return fillsLanes && costs.isGuessed(each.counters.front());
  });
  if (size == payoff.sizes.end() || payoff.sizes.size() < 2 || costs.isSpent())
    return std::nullopt;
  Planner::Choice other = [&] {
    auto assumed = costs.assume(size->at(thinTrips));
    return Planner(model, costs).best();
  }();
  auto shareAt = [&](int64_t trips) {
    Extents sizes = size->at(static_cast<double>(trips));
    return std::max(gainAt(sizes), 1.0) /
           Comparison{model, costs, before, other}.gainAt(sizes);
  };
  if (model.isl.failed() || shareAt(thinTrips) * minThinGain > 1)
    return std::nullopt;
  const int64_t *limit = llvm::find_if(probes, [&](int64_t trips) {
    return trips >= longWindow ||
           (trips > thinTrips && shareAt(trips) * minGain > 1);
  });
  return ThinShape{size->counters, thinTrips, *limit, shareAt(thinTrips)};
}

bool Comparison::admits(const Payoff &payoff, const Extents &sizes) const {
  auto assumed = costs.assume(sizes);
  auto tripsOf = [&](Value counter) {
    return costs.fullExtents().lookup_or(counter, 1);
  };
  double cycles = before.cost.hottestEach, points = 1;
  for (Value counter : countersAround(before.cost.hottest))
    cycles *= tripsOf(counter);
  for (Value counter : dataCounters(before.cost.hottest))
    points *= tripsOf(counter);
  bool isLong = tripsOf(payoff.window) >= static_cast<double>(payoff.longFrom);
  if (payoff.thin && tripsOf(payoff.thin) >= static_cast<double>(payoff.limit))
    return false;
  return (!isLong || payoff.gainsIfLong) && cycles >= payoff.cycles &&
         points >= payoff.points &&
         llvm::all_of(payoff.sizes, [&](const Size &size) {
           return tripsOf(size.counters.front()) >=
                  static_cast<double>(isLong ? size.leastIfLong : size.least);
         });
}

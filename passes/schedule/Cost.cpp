//===- Cost.cpp - Estimated cycles of a plan ------------------------------===//

#include "passes/schedule/Cost.h"
#include "passes/vectorize/Reductions.h"
#include "passes/vectorize/RowSums.h"
#include "passes/vectorize/Shuffles.h"

#include "passes/vectorize/Lanes.h"

#include <cmath>

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Cycles for each line that misses the first and the second level, in a
/// stream that the prefetcher follows.
static constexpr double missCycles[] = {1.2, 5};
static constexpr double scalarMissCycles = 30;
/// One way of the first level, and the cycles of an access that finds its set
/// taken.
static constexpr uint64_t wayBytes = 4096;
static constexpr double conflictingLoad = 2, conflictingStore = 14;
/// The streams that the prefetcher can follow, and the lines it takes to pick
/// one up.
static constexpr double maxStreams = 16, startLines = 6;

/// The loops that LLVM writes out, and still finds vectors in.
static constexpr double minUnrolled = 8, maxUnrolled = 64, minLlvmLanes = 4;

/// Cycles of a guard: for its call, for a test, and for a row that a test
/// reads.
static constexpr double callCycles = 40, testCycles = 4, rowTestCycles = 2;
/// Cycles for a step of a wavefront in which some rows are missing.
static constexpr double rampStepCycles = 20;
/// Lanes that leave a loop early stay in it this many times as long as they
/// need.
static constexpr double waitForLastLane = 2;
/// The source of an eased nest takes at least this many times as long.
static constexpr double easedFactor = 2;
/// Cycles to put together what the lanes have of one extreme, and of one sum.
static constexpr double combiningCycles = 40, lastSumCycles = 4;
/// Lanes across rows gain at any length of a row, and lanes along one do not.
static constexpr double shortRowRisk = 1.5;
/// A vector loop is priced with its remainder if it has fewer steps than this.
static constexpr double fewSteps = 4;

static constexpr int64_t maxByteTrips = 255, maxShortTrips = 65535;
// Guesses at unknown trip counts.
static constexpr double sideTrips = 1000, streamTrips = 100000,
                        windowTrips = 16, repeatTrips = 100, borderTrips = 2;

Footprint::Footprint(const MemoryAccess &access)
    : rank(access.type().getRank()),
      elementBytes(bitsOf(access.type().getElementType()) / 8),
      hasDenseRows(access.type().isLastDimUnitStride()),
      identity(hash_value(access.array())) {
  if (rank > 1)
    rowStride = access.type().getStridesAndOffset().first[rank - 2];
  AppliedMap map = access.subscripts();
  for (auto [depth, counter] :
       llvm::enumerate(countersAround(access.operation())))
    for (unsigned dimension : llvm::seq(rank))
      if (int64_t step = coefficientOf(map, dimension, counter).value_or(1)) {
        moves.push_back(
            {counter, dimension, std::abs(static_cast<double>(step))});
        identity = llvm::hash_combine(identity, depth, dimension, step);
      }
}

bool Footprint::follows(Value counter) const {
  return llvm::any_of(
      moves, [&](const Move &move) { return move.counter == counter; });
}

bool Footprint::crossesRows(Value counter) const {
  return llvm::any_of(moves, [&](const Move &move) {
    return move.counter == counter && move.dimension + 2 == rank;
  });
}

double Footprint::pitch(const Extents &full) const {
  if (rank < 2 || !hasDenseRows)
    return 0;
  double span = 1;
  for (const Move &move : moves)
    if (move.dimension + 1 == rank)
      span += move.elements * (full.lookup(move.counter) - 1);
  return std::max(span, static_cast<double>(rowStride)) * elementBytes;
}

Footprint::Shape Footprint::shape(const Extents &extents, double pitch) const {
  Shape result = {1, 1};
  double rows = 0;
  for (unsigned dimension : llvm::seq(rank)) {
    double span = 1, points = 1;
    for (const Move &move : moves)
      if (move.dimension == dimension) {
        double extent = std::max(extents.lookup(move.counter), 1.0);
        span += move.elements * (extent - 1);
        points *= extent;
      }
    double lines = 1 + (span - 1) * elementBytes / double{lineBytes};
    if (dimension + 1 == rank && hasDenseRows && lines <= points)
      result.lines = lines;
    else
      result.runs *= std::min(span, points);
    rows = dimension + 2 == rank && span <= points ? span : rows;
  }
  // Rows that leave no line out are one run.
  if (pitch != 0 && rows > 1 && result.lines * lineBytes >= pitch)
    return {result.runs / rows, 1 + rows * pitch / lineBytes};
  return result;
}

/// A filter that skips outputs does not slide, but its taps are as few, and its
/// rows lie close together.
static bool isStridedFilter(AffineForOp loop) {
  SmallVector<Value> outer = countersAround(loop);
  return outer.size() == 1 && isIntegerSum(loop) && !plainTrips(loop) &&
         llvm::any_of(accessesIn(loop),
                      [&](const MemoryAccess &access) {
                        return !access.dependsOn(outer.front()) &&
                               bitsOf(access.type().getElementType()) <= 16;
                      }) &&
         llvm::any_of(accessesIn(loop), [&](const MemoryAccess &access) {
           return crossesLanes(access, outer.front(), loop.getInductionVar());
         });
}

/// Nothing for the side of an array, which may have any size.
static std::optional<double> guessTrips(AffineForOp loop) {
  if (loop->hasAttr(spec::aliveAttrName))
    return windowTrips;
  Value counter = loop.getInductionVar();
  SmallVector<Value> outer = countersAround(loop);
  bool isUsed = false, isWindow = false;
  SmallVector<MemoryAccess> accesses = accessesIn(loop);
  // The loop over the outputs may also be inside.
  auto isOutput = [&](Value other) {
    return llvm::any_of(accesses, [&](const MemoryAccess &access) {
      return access.isStore() && access.dependsOn(other);
    });
  };
  bool placesStores = isOutput(counter);
  for (const MemoryAccess &access : accesses) {
    isUsed |= access.dependsOn(counter);
    isWindow |=
        !access.isStore() &&
        llvm::any_of(
            placesStores ? outer : countersAround(access.operation()),
            [&](Value other) {
              return other != counter && access.slides(counter, other) &&
                     (llvm::is_contained(outer, other) || isOutput(other));
            });
  }
  if (!isUsed)
    return repeatTrips;
  isWindow |= isStridedFilter(loop);
  if (isWindow && llvm::none_of(outer, [&](Value other) {
        return boundsDependOn(loop, other);
      }))
    return windowTrips;
  bool isAlone = outer.empty() && loop.getBody()->getOps<AffineForOp>().empty();
  double usual = isAlone ? streamTrips : sideTrips, trips = INFINITY;
  // A subscript hardly runs past the end of its row.
  for (const MemoryAccess &access : accessesIn(loop)) {
    if (!access.isExact())
      continue;
    SmallVector<int64_t> strides = access.type().getStridesAndOffset().first;
    for (unsigned dimension : llvm::drop_begin(llvm::seq(strides.size())))
      if (strides[dimension] > 0 &&
          strides[dimension - 1] > strides[dimension] &&
          coefficientOf(access.subscripts(), dimension, counter) != 0)
        trips = std::min<double>(trips, llvm::divideCeil(strides[dimension - 1],
                                                         strides[dimension]));
  }
  return trips < usual || isAlone ? std::optional(std::min(trips, usual))
                                  : std::nullopt;
}

CostModel::CostModel(const Model &model, bool assumeLong)
    : block(model.block), processor(spec::targetOf(block.getParentOp())) {
  for (Operation *root : model.roots())
    root->walk([&](AffineForOp loop) {
      std::optional<int64_t> most =
          assumeLong ? std::nullopt : maxTrips(model.isl, loop);
      // The range of a type or of the guard says little of the usual size.
      if (!plainTrips(loop) &&
          (most == maxByteTrips || most >= maxShortTrips / 4))
        most.reset();
      auto hint = loop->getAttrOfType<IntegerAttr>(spec::tripsAttrName);
      if (hint && !assumeLong)
        most = std::min(most.value_or(INT64_MAX), hint.getInt());
      std::optional<double> trips = loop->hasAttr(spec::borderAttrName)
                                        ? borderTrips
                                    : most ? std::max<double>(*most, 1)
                                           : guessTrips(loop);
      full[loop.getInductionVar()] = trips.value_or(sideTrips);
      isAssuming |= hint || isStridedFilter(loop);
      if (needsOwnLanes(loop))
        reducing.insert(loop);
      if (!most && !loop->hasAttr(spec::borderAttrName))
        guessed.insert(loop.getInductionVar());
      if (!trips)
        unlimited.insert(loop.getInductionVar());
    });
}

Extents dspc::extentsInside(const PlannedLoop &loop, Extents extents) {
  auto size = static_cast<double>(loop.tile * loop.lanes * loop.jam);
  for (Value counter : loop.counters)
    extents[counter] = std::min(extents[counter], size);
  return extents;
}

bool CostModel::mayExceed(Value counter, const Extents &extents,
                          int64_t size) const {
  double extent = extents.lookup(counter);
  return extent > static_cast<double>(size) ||
         (unlimited.contains(counter) && extent >= sideTrips);
}

Extents dspc::limited(Extents extents,
                      ArrayRef<std::pair<Value, double>> limits) {
  for (auto [counter, limit] : limits)
    extents[counter] = std::min(extents[counter], limit);
  return extents;
}

std::unique_ptr<llvm::SaveAndRestore<Extents>>
CostModel::narrow(ArrayRef<std::pair<Value, double>> limits) {
  return limits.empty() ? nullptr
                        : std::make_unique<llvm::SaveAndRestore<Extents>>(
                              full, limited(full, limits));
}

std::pair<llvm::SaveAndRestore<Extents>, llvm::SaveAndRestore<bool>>
CostModel::assume(const Extents &sizes) {
  Extents all = full;
  for (auto [counter, size] : sizes)
    all[counter] = size;
  return {std::piecewise_construct, std::forward_as_tuple(full, std::move(all)),
          std::forward_as_tuple(isAssuming, true)};
}

double CostModel::guardCycles() const {
  auto rowsOf = [&](Value array) {
    auto view = array.getDefiningOp<spec::ViewOp>();
    double most = 0;
    if (!view || !view.hasTable())
      return most;
    for (Operation *user : array.getUsers())
      if (isa<AffineLoadOp, AffineStoreOp>(user))
        for (Value counter : countersAround(user))
          if (coefficientOf(MemoryAccess(user).subscripts(), 0, counter) != 0)
            most = std::max(most, full.lookup(counter));
    return most;
  };
  double cycles = callCycles;
  for (Operation &op : block)
    if (isa<spec::DisjointOp, spec::DistinctOp>(op))
      for (Value array : op.getOperands())
        cycles += testCycles + rowTestCycles * rowsOf(array);
  return cycles;
}

const Footprint &CostModel::footprintOf(Operation *access) {
  return footprints.try_emplace(access, MemoryAccess(access)).first->second;
}

double CostModel::bytesOf(const Plan &plan, const Extents &extents) {
  llvm::SmallDenseMap<llvm::hash_code, double, 16> parts;
  double lines = 0;
  plan.walk([&](const Plan &inner) {
    for (Operation *op : inner.ops)
      if (isa<AffineLoadOp, AffineStoreOp>(op)) {
        const Footprint &footprint = footprintOf(op);
        Footprint::Shape shape = shapeOf(footprint, extents);
        double &known = parts[footprint.key()];
        lines += std::max(shape.runs * shape.lines - known, 0.0);
        known = std::max(known, shape.runs * shape.lines);
      }
  });
  return lines * lineBytes;
}

double CostModel::memoryCycles(Operation *access, ArrayRef<Value> counters) {
  const Footprint &footprint = footprintOf(access);
  double runLines = 1;
  for (const Level &level : llvm::reverse(levels)) {
    Footprint::Shape shape = shapeOf(footprint, level.extents);
    runLines = shape.lines;
    if (shape.runs > maxStreams)
      break;
  }

  double cycles = 0;
  for (auto [cache, capacity] :
       llvm::enumerate(std::array{processor.getL1(), processor.getL2()})) {
    // A scalar core has one cache or none, and fetches nothing ahead.
    if (processor.getCore() && capacity == processor.getL2())
      break;
    // Data that is known to fit is mostly there from the code before.
    if (isAssuming && !processor.getCore() && levels.front().bytes <= capacity)
      continue;
    size_t at = 0;
    while (at + 1 < levels.size() && levels[at].bytes > capacity)
      ++at;
    // What one iteration leaves in the cache is still there for the next.
    if (at > 0 && levels[at - 1].plan->loop)
      --at;
    const Level &level = levels[at];
    if (!charged.insert(llvm::hash_combine(level.plan, cache, footprint.key()))
             .second)
      continue;
    Extents extents = level.extents;
    double runs = 1;
    for (Value counter : counters) {
      extents[counter] = std::min(extents[counter], full.lookup(counter));
      runs *= full.lookup(counter) / extents[counter];
    }
    Footprint::Shape shape = shapeOf(footprint, extents);
    double lines = runs * shape.runs * shape.lines;
    cycles += lines *
              (processor.getCore() ? scalarMissCycles : missCycles[cache]) *
              (cache == 0 ? 1 : 1 + startLines / runLines);
  }
  return cycles;
}

/// For one step of the innermost loop. Rows whose distance has a large power of
/// two fall into a few sets of the cache, and push each other out.
double CostModel::conflictCycles(Operation *access,
                                 const Surroundings &around) {
  const Footprint &footprint = footprintOf(access);
  auto pitch = static_cast<uint64_t>(footprint.pitch(full));
  if (!isAssuming || processor.getCore() || pitch == 0 || around.vector ||
      !footprint.crossesRows(around.innermost))
    return 0;
  auto spacing = static_cast<double>(std::min(pitch & -pitch, wayBytes));
  if (spacing < 4 * lineBytes ||
      around.trips * spacing <= 1.5 * processor.getL1())
    return 0;
  return isa<AffineStoreOp>(access) ? conflictingStore : conflictingLoad;
}

Surroundings CostModel::surroundingsOf(const Plan &plan,
                                       ArrayRef<Value> counters) const {
  Surroundings around;
  bool isPacking = false, isInnermost = false, isShared = false,
       isWavefront = false;
  for (const Level &level : levels) {
    if (!level.plan->loop)
      continue;
    const PlannedLoop &loop = *level.plan->loop;
    Value own = loop.findAmong(counters);
    if (!own || loop.tile > 1) {
      isPacking |= loop.pack;
      continue;
    }
    double extent = level.extents.lookup(own);
    isWavefront |= loop.isSkewed;
    if (isPacking)
      around.packed.push_back(own);
    if (loop.jam > 1) {
      around.jammed = own;
      around.rows = loop.jam;
      around.jammedExtent = extent;
    }
    if (loop.lanes > 1) {
      around.vector = own;
      around.lanes = loop.lanes;
      around.vectorExtent = extent;
    } else if (isPacking && around.reuse == 1) {
      around.reuse = extent;
    }
    around.innermost = own;
    around.trips = std::ceil(extent / (loop.lanes * loop.jam));
    around.isSequential = !loop.isParallel;
    isInnermost = true;
    unsigned statements = 0;
    level.plan->body.front().walk([&](const Plan &inner) {
      isInnermost &= !inner.loop;
      statements += inner.statement ? 1 : 0;
    });
    // LLVM mostly declines a loop in which statements hand each other values.
    isShared = !isOriginal && !loop.isParallel && statements > 1;
  }
  if (isWavefront)
    around.ramp = static_cast<double>(maxLag * (around.rows - 1));
  // LLVM writes a short loop out, and then takes narrower vectors.
  bool isShort = isInnermost && !around.vector && around.rows == 1 &&
                 !processor.getCore() && around.trips >= minUnrolled &&
                 around.trips <= maxUnrolled &&
                 getForInductionVarOwner(around.innermost).hasConstantBounds();
  around.isUnrolled = isShort && isOriginal;
  AffineForOp own =
      isInnermost ? getForInductionVarOwner(around.innermost) : nullptr;
  bool reduces = own && own.getNumResults() != 0 && !around.vector &&
                 reducing.contains(own);
  if (reduces && !isOriginal && around.rows == 1) {
    around.vector = around.innermost;
    around.lanes = reductionLanes(own);
    around.vectorExtent = around.trips;
    around.trips = std::ceil(around.trips / around.lanes);
    around.combining = combiningCycles * own.getNumResults();
  }
  if (isInnermost && !isShared && !reduces && llvmVectorizes &&
      !around.vector && processor.getVectorBits() != 0 &&
      wouldLlvmVectorize(plan.ops, around, costs)) {
    unsigned lanes = naturalLanes(plan.ops, processor.getTarget());
    around.isUnrolled = isShort;
    // It also has narrower vectors for what its wide ones leave.
    if (around.isUnrolled || (isAssuming && around.trips >= minLlvmLanes))
      lanes =
          std::min(lanes, llvm::bit_floor(static_cast<unsigned>(around.trips)));
    if (around.trips >= lanes) {
      // It leaves a remainder, and outside our code interleaves four vectors.
      around.isLeftToLlvm = true;
      around.combining = lastSumCycles * own.getNumResults() * around.rows;
      around.vector = around.innermost;
      around.lanes = lanes * (isOriginal && around.trips >= 16 * lanes ? 4 : 1);
      around.trips = std::ceil(around.trips / around.lanes) / 2;
    }
  }
  around.isSequential &= isInnermost;
  around.knowsTrips = isAssuming;
  around.mayAlias =
      mayAlias && llvm::any_of(plan.ops, llvm::IsaPred<AffineStoreOp>);
  return around;
}

/// Of one run of the vector loop. What its full steps leave goes to single
/// vectors, and where there are no masks, the last of that to scalars.
double CostModel::shortRunCycles(const Plan &plan, Surroundings around,
                                 double iterations) const {
  bool hasMasks = Varying(plan.ops, around.vector).suitsMasks(processor);
  unsigned natural = std::min(naturalLanes(plan.ops, costs), around.lanes);
  double cycles = 0;
  for (unsigned lanes : {around.lanes, natural, 1U}) {
    double steps = lanes == natural && hasMasks
                       ? std::ceil(iterations / lanes)
                       : std::floor(iterations / lanes);
    iterations -= std::min(steps * lanes, iterations);
    around.lanes = lanes;
    around.vector = lanes == 1 ? Value() : around.vector;
    if (steps != 0)
      cycles += steps * computeCycles(plan.ops, around, costs);
  }
  return cycles;
}

void CostModel::addWork(const Plan &plan, Cost &cost) {
  SmallVector<Value> counters = countersAround(plan.ops.front(), &block);
  Surroundings around = surroundingsOf(plan, counters);
  double runs = 1, iterations = 1, shortRun = 0, fronts = 1, singleRows = 0;
  for (Value counter : counters) {
    double extent = full.lookup(counter);
    unsigned together = counter == around.vector   ? around.lanes
                        : counter == around.jammed ? around.rows
                                                   : 1;
    // Each tile has a remainder of its own.
    double stretch = counter == around.vector   ? around.vectorExtent
                     : counter == around.jammed ? around.jammedExtent
                                                : extent;
    stretch = std::min(stretch, extent);
    double steps = extent / stretch * std::ceil(stretch / together);
    if (isAssuming && !processor.getCore() && counter == around.jammed) {
      // The rows that fill no block run one by one.
      steps = extent / stretch * std::floor(stretch / together);
      singleRows = extent - steps * together;
      steps = std::max(steps, 1e-9);
      singleRows /= steps;
    } else if (isAssuming && counter == around.vector && around.isLeftToLlvm) {
      steps = extent / together;
    }
    if (counter == around.vector && !around.isLeftToLlvm &&
        !processor.getCore() && stretch < fewSteps * together) {
      shortRun = stretch;
      steps = extent / stretch;
    }
    runs *= steps;
    fronts *= counter == counters.back() ? 1 : steps;
    iterations *= extent;
  }
  priced += plan.ops.size();
  auto priceRun = [&](const Surroundings &given) {
    return shortRun != 0 ? shortRunCycles(plan, given, shortRun)
                         : computeCycles(plan.ops, given, costs);
  };
  double compute = runs * priceRun(around);
  if (singleRows != 0) {
    Surroundings single = around;
    single.rows = 1;
    compute += runs * singleRows * priceRun(single);
  }
  if (around.vector && llvm::any_of(counters, [](Value counter) {
        return getForInductionVarOwner(counter)->hasAttr(spec::aliveAttrName);
      }))
    compute *= waitForLastLane;
  compute += fronts * (2 * around.ramp * rampStepCycles + around.combining);
  double memory = 0;
  for (Operation *op : plan.ops)
    if (isa<AffineLoadOp, AffineStoreOp>(op))
      memory += memoryCycles(op, counters) + runs * conflictCycles(op, around);
  // The two overlap, but never perfectly, and on a scalar core not at all.
  double total = std::max(compute, memory) +
                 (processor.getCore() ? 1 : 0.3) * std::min(compute, memory);
  if (around.vector && !around.isLeftToLlvm && around.combining != 0 &&
      counters.size() > 1 && isGuessed(counters.back()))
    total *= shortRowRisk;
  cost.instances += iterations;
  cost.total += total;
  cost.compute += compute;
  cost.memory += memory;
  if (total > cost.hottestTotal) {
    cost.hottest = plan.ops.front();
    cost.hottestTotal = total;
    cost.iterations = iterations;
    cost.hottestEach = compute / iterations;
  }
}

void CostModel::visit(const Plan &plan, const Extents &given, Cost &cost) {
  auto narrowed = narrow(plan.limits);
  Extents extents = limited(given, plan.limits);
  levels.push_back({&plan, extents, bytesOf(plan, extents)});
  if (!plan.ops.empty())
    addWork(plan, cost);
  for (const Plan &inner : plan.body)
    visit(inner, plan.loop ? extentsInside(*plan.loop, extents) : extents,
          cost);
  levels.pop_back();
}

Cost CostModel::estimate(const Plan &plan, const Extents &extents) {
  Cost cost;
  charged.clear();
  visit(plan, extents, cost);
  return cost;
}

/// Jams the loops that the source has unrolled. Out of order, an innermost one
/// is as fast either way. Returns whether `plan` has a loop.
static bool restoreUnrolling(Plan &plan, bool isInOrder) {
  bool hasLoop = false;
  for (Plan &inner : plan.body)
    hasLoop |= restoreUnrolling(inner, isInOrder);
  if (plan.loop && (hasLoop || isInOrder))
    if (auto copies = getForInductionVarOwner(plan.loop->counters.front())
                          ->getAttrOfType<IntegerAttr>(spec::unrolledAttrName))
      plan.loop->jam = copies.getInt();
  return hasLoop || plan.loop;
}

Cost CostModel::estimateOriginal(Plan plan) {
  restoreUnrolling(plan, processor.getCore() != nullptr);
  auto version = block.front().getParentOfType<spec::VersionOp>();
  llvm::SaveAndRestore original(isOriginal, true);
  llvm::SaveAndRestore blind(llvmVectorizes, !version.getInformed());
  // LLVM also loses track of a pointer that walks through several loops.
  bool isUnsure =
      full.size() > 1 || !version.getCode().getOps<spec::DisjointOp>().empty();
  // Nothing overlaps across an early exit, with or without that knowledge.
  llvm::SaveAndRestore unsure(
      mayAlias, isUnsure && loopsWith(block, spec::aliveAttrName).empty());
  Cost cost = estimate(plan, full);
  if (version->hasAttr(spec::easedAttrName) ||
      version->getParentOfType<FunctionOpInterface>()->hasAttr(
          spec::easedAttrName)) {
    cost.total *= easedFactor;
    cost.compute *= easedFactor;
  }
  return cost;
}

//===- SizeTest.cpp - Send small problems to the original loop ------------===//

#include "passes/schedule/SizeTest.h"
#include "mlir/Conversion/ArithCommon/AttrToLLVMConverter.h"

#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <cmath>

using namespace mlir;
using namespace dspc;

/// The least extent that each counter needs for `plan` to gain.
static DenseMap<Value, int64_t>
leastExtents(const Plan &plan, const Payoff &payoff, bool isScalarCore) {
  DenseMap<Value, int64_t> least;
  for (const Size &size : payoff.sizes)
    if (size.least > 1)
      least[size.counters.front()] = size.least;
  // A scalar core gains nothing from a block that is never full.
  plan.walk([&](const Plan &part) {
    if (int64_t block = part.loop ? part.loop->lanes * part.loop->jam : 1;
        block > 1 && isScalarCore)
      for (Value counter : part.loop->counters)
        least[counter] = block;
  });
  return least;
}

/// The earliest op of the guard before which the parameters of `functions`
/// exist.
static Operation *earliestPlace(Block &code, ArrayRef<isl::pw_aff> functions) {
  Operation *place = &code.front();
  for (const isl::pw_aff &function : functions)
    for (unsigned i : llvm::seq(count(function.dim(isl::dim::param)))) {
      isl::id parameter = function.dim_id(isl::dim::param, i);
      Operation *source = Isl::valueOf(parameter).getDefiningOp();
      if (function.involves_param(parameter).is_true() && source &&
          source->getBlock() == &code && !source->isBeforeInBlock(place))
        place = source->getNextNode();
    }
  return place;
}

/// Whether flags let each form of the loops round in its own way. Equal calls
/// must then still give equal results.
static bool mayRoundFreely(const Model &model) {
  bool fuses = spec::targetOf(model.block.getParentOp()).getFma();
  return model.block.front()
      .getParentOfType<spec::VersionOp>()
      ->walk([&](Operation *op) {
        auto flags = LLVM::FastmathFlags::none;
        if (auto fast = dyn_cast<LLVM::FastmathFlagsInterface>(op))
          flags = fast.getFastmathAttr().getValue();
        else if (auto fast = dyn_cast<arith::ArithFastMathInterface>(op);
                 fast && fast.getFastMathFlagsAttr())
          flags = arith::convertArithFastMathFlagsToLLVM(
              fast.getFastMathFlagsAttr().getValue());
        if (!fuses)
          flags = bitEnumClear(flags, LLVM::FastmathFlags::contract);
        return WalkResult(success(flags == LLVM::FastmathFlags::none));
      })
      .wasInterrupted();
}

/// For a nest that cannot time itself. LLVM has a form of its own for a stride
/// of one, and lanes that run dry need many blocks to make up for the first.
static void addMargins(DenseMap<Value, int64_t> &least, const Plan &plan,
                       const Payoff &payoff, bool dependsOnData) {
  constexpr int64_t manyBlocks = 32;
  for (const Size &size : payoff.sizes) {
    int64_t &bound = least[size.counters.front()];
    bound = std::max<int64_t>(bound, 2);
    plan.walk([&](const Plan &part) {
      if (dependsOnData && part.loop && part.loop->lanes > 1 &&
          llvm::is_contained(part.loop->counters, size.counters.front()))
        bound = std::max(bound, manyBlocks * part.loop->lanes);
    });
  }
}

/// Where a test on data may skip all the work, a few iterations take no longer
/// than it takes to ask the timing which form to run.
static void addRoomForRace(DenseMap<Value, int64_t> &least, const Plan &plan,
                           Operation *hottest) {
  constexpr int64_t minTests = 32;
  auto branch = hottest->getParentOfType<affine::AffineForOp>()
                    ->getParentOfType<scf::IfOp>();
  SmallVector<Value> tested =
      branch ? countersAround(branch) : SmallVector<Value>();
  plan.walk([&](const Plan &part) {
    if (tested.size() == 1 && part.loop && part.loop->lanes > 1 &&
        part.loop->findAmong(tested))
      least[tested.front()] = std::max(least[tested.front()], minTests);
  });
}

LogicalResult dspc::requireSize(const Model &model, const Plan &plan,
                                const Cost &before, const Payoff &payoff,
                                bool races) {
  Isl &isl = model.isl;
  auto version = before.hottest->getParentOfType<spec::VersionOp>();
  SmallVector<Value> counters = countersAround(before.hottest);
  isl::set domain = isl.domainOf(before.hottest);
  DenseMap<Value, int64_t> least =
      leastExtents(plan, payoff, spec::targetOf(version).getCore() != nullptr);

  bool isFree = mayRoundFreely(model);
  if (isFree && !spec::targetOf(version).getCore())
    addMargins(least, plan, payoff, model.dependsOnData());

  if (races && !counters.empty())
    addRoomForRace(least, plan, before.hottest);
  double work = std::ceil(payoff.cycles / before.hottestEach),
         points = payoff.points, cycles = before.compute / before.iterations;
  SmallVector<Value> data = dataCounters(before.hottest);
  SmallVector<isl::pw_aff> extents;
  SmallVector<Value> unknown;
  for (Value counter : counters) {
    isl::set values = isl.image(isl.index(counter), domain, counters);
    isl::pw_aff extent =
        values.dim_max(0).sub(values.dim_min(0)).add_constant(1);
    extent = extent.gist(extent.domain()).coalesce();
    if (std::optional<int64_t> fixed = toInteger(extent)) {
      if (*fixed < least.lookup(counter))
        return failure();
      work /= static_cast<double>(*fixed);
      cycles *= static_cast<double>(*fixed);
      points /=
          llvm::is_contained(data, counter) ? static_cast<double>(*fixed) : 1;
    } else {
      extents.push_back(extent);
      unknown.push_back(counter);
    }
  }
  auto isData = [&](Value counter) {
    return llvm::is_contained(data, counter);
  };
  if (points > 1 && llvm::none_of(unknown, isData))
    return failure();
  // A second plan must not run without its own test.
  if ((extents.empty() && work > 1) ||
      (payoff.thin && !llvm::is_contained(unknown, payoff.thin)))
    return failure();

  Operation *place = earliestPlace(version.getCode(), extents);
  // The test ends the guard's first part, which must not write.
  for (Operation &op : version.getCode())
    if (op.isBeforeInBlock(place) &&
        (spec::mayWrite(&op) || op.getNumRegions() != 0))
      return success();
  ImplicitLocOpBuilder b(version.getLoc(), place);
  IslExprs exprs(isl, b, version.getLoc());
  auto atLeast = [&](Value value, int64_t bound) -> Value {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::sge, value,
                                 arith::ConstantIndexOp::create(b, bound));
  };
  auto requireAtLeast = [&](Value value, int64_t bound, const Twine &reason) {
    spec::RequireOp::create(b, atLeast(value, bound), reason.str(),
                            /*profit=*/true);
  };
  SmallVector<Value> values = llvm::map_to_vector(
      extents, [&](const isl::pw_aff &extent) { return exprs.value(extent); });
  auto productOf = [&](function_ref<bool(Value)> isFactor) {
    Value product;
    for (auto [counter, value] : llvm::zip_equal(unknown, values))
      if (isFactor(counter))
        product = product ? arith::MulIOp::create(b, product, value) : value;
    return product;
  };
  if (work > 1)
    requireAtLeast(productOf([](Value) { return true; }),
                   static_cast<int64_t>(work), "there is enough work");
  if (points > 1)
    requireAtLeast(productOf(isData), static_cast<int64_t>(points),
                   "the data does not fit the cache");
  for (auto [counter, value] : llvm::zip_equal(unknown, values))
    if (int64_t bound = least.lookup(counter))
      requireAtLeast(value, bound, describeLoop(counter) + " is long enough");
  auto valueOf = [&](Value counter) {
    const auto *at = llvm::find(unknown, counter);
    return at == unknown.end() ? Value() : values[at - unknown.begin()];
  };
  if (Value thin = valueOf(payoff.thin))
    spec::RequireOp::create(
        b,
        arith::CmpIOp::create(b, arith::CmpIPredicate::slt, thin,
                              arith::ConstantIndexOp::create(b, payoff.limit)),
        describeLoop(payoff.thin) + " is short", /*profit=*/true);
  if (Value window = valueOf(payoff.window)) {
    Value isShort = arith::CmpIOp::create(
        b, arith::CmpIPredicate::slt, window,
        arith::ConstantIndexOp::create(b, payoff.longFrom));
    std::string reason = describeLoop(payoff.window) + " is short";
    if (!payoff.gainsIfLong)
      spec::RequireOp::create(b, isShort, reason, /*profit=*/true);
    for (const Size &size : payoff.sizes)
      if (Value value = valueOf(size.counters.front());
          value && size.leastIfLong > size.least)
        spec::RequireOp::create(
            b,
            arith::OrIOp::create(b, isShort, atLeast(value, size.leastIfLong)),
            reason + ", or " + describeLoop(size.counters.front()) + " is long",
            /*profit=*/true);
  }
  if (races && !isFree)
    spec::RaceOp::create(
        b, values, model.dependsOnData() ? nullptr : b.getF64FloatAttr(cycles));
  return success();
}

//===- Ranges.cpp - Bounds from sets, and loops cut into tiles ------------===//

#include "passes/normalize/Ranges.h"
#include "passes/polyhedral/Dependences.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static Operation *nestOf(Operation *op) {
  return op->getParentOfType<spec::VersionOp>().getCode().findAncestorOpInBlock(
      *op);
}

std::optional<LoopRange> dspc::findRange(Isl &isl, const isl::set &values,
                                         Operation *at) {
  isl::set context = isl.domainOf(at), exact = values.intersect_params(context);
  isl::id name = isl.id("value");
  isl::multi_id dimension(exact.space(), isl::id_list(name));
  isl::pw_aff value = isl.parameter(name);
  // The cases of a remainder have a bound each, until its division is gone.
  for (const isl::set &guess :
       {isl::set(exact.remove_divs().polyhedral_hull()), exact.coalesce()}) {
    SmallVector<isl::pw_aff> bounds[2] = {
        llvm::to_vector(llvm::make_second_range(piecesOf(guess.dim_min(0)))),
        llvm::to_vector(llvm::make_second_range(
            piecesOf(guess.dim_max(0).add_constant(1))))};
    isl::set covered = context;
    for (const isl::pw_aff &lower : bounds[0])
      covered = covered.intersect(value.ge_set(lower));
    for (const isl::pw_aff &upper : bounds[1])
      covered = covered.intersect(value.lt_set(upper));
    if (bounds[0].empty() || !covered.is_equal(exact.bind(dimension)).is_true())
      continue;
    OpBuilder symbols(nestOf(at));
    IslExprs exprs(isl, symbols, at->getLoc());
    LoopRange range = {exprs.map(bounds[0]), exprs.map(bounds[1])};
    return isl.failed() ? std::nullopt : std::optional(range);
  }
  return std::nullopt;
}

void dspc::setRange(AffineForOp loop, const LoopRange &range) {
  auto [lower, upper] = range;
  if (lower.map.getNumResults() == 1) {
    Value counter = loop.getInductionVar();
    AppliedMap zero = constantMap(0, loop.getContext());
    substituteIn(loop, counter,
                 differences(plus(counter, 0), differences(zero, lower)));
    upper = differences(upper, lower);
    lower = zero;
  }
  loop.setLowerBound(lower.operands, lower.map);
  loop.setUpperBound(upper.operands, upper.map);
}

void dspc::simplifyBounds(AffineForOp loop) {
  Isl isl(defaultRaisingBudget);
  isl::set values = isl.domainOf(&loop.getBody()->front())
                        .unbind_params(isl.tuple(loop.getInductionVar()));
  if (std::optional<LoopRange> range = findRange(isl, values, loop))
    setRange(loop, *range);
}

isl::set dspc::findAlwaysWritten(Isl &isl, ArrayRef<MemoryAccess> stores,
                                 AffineForOp loop) {
  isl::union_set ever = isl::union_set::empty(isl.ctx()), surely = ever;
  for (const MemoryAccess &store : stores) {
    ever = ever.unite(accessRelation(isl, store, loop->getBlock()).range());
    if (store.isExact() && isUnconditional(store.operation(), loop.getBody()))
      surely = surely.unite(accessRelation(isl, store, loop.getBody()).range());
  }
  bool isSame = ever.intersect_params(isl.domainOf(&loop.getBody()->front()))
                    .is_subset(surely)
                    .is_true();
  return isSame && ever.is_empty().is_false() ? ever.as_set().coalesce()
                                              : isl::set();
}

bool dspc::isPlainLoop(AffineForOp loop) {
  return loop.getStepAsInt() == 1 &&
         loop.getLowerBoundMap().getNumResults() == 1 &&
         !loop->hasAttr(spec::aliveAttrName);
}

AffineForOp dspc::cutIntoTiles(AffineForOp loop, int64_t size) {
  OpBuilder b(loop);
  AppliedMap first = lowerBoundOf(loop),
             trips = differences(upperBoundOf(loop), first),
             count = mapResults(trips, [&](AffineExpr each) {
               return (each + size - 1).floorDiv(size);
             });
  auto tiles = AffineForOp::create(
      b, loop.getLoc(), ValueRange(), b.getConstantAffineMap(0), count.operands,
      count.map, 1, loop.getInits(),
      [](OpBuilder &, Location, Value, ValueRange) {});
  Value counter = loop.getInductionVar();
  tiles.getInductionVar().setLoc(counter.getLoc());
  if (auto hint =
          cast_or_null<IntegerAttr>(loop->removeAttr(spec::tripsAttrName)))
    tiles->setAttr(
        spec::tripsAttrName,
        b.getI64IntegerAttr(llvm::divideCeilSigned(hint.getInt(), size)));
  loop->replaceAllUsesWith(tiles);
  loop->moveBefore(tiles.getBody(), tiles.getBody()->end());
  loop.getInitsMutable().assign(tiles.getRegionIterArgs());
  b.setInsertionPointAfter(loop);
  AffineYieldOp::create(b, loop.getLoc(), loop.getResults());

  AppliedMap done = applyExprs(b.getAffineDimExpr(0) * size,
                               tiles.getInductionVar(), b.getContext()),
             left = concatenate(constantMap(size, b.getContext()),
                                differences(trips, done));
  substituteIn(
      loop, counter,
      differences(
          plus(counter, 0),
          differences(differences(constantMap(0, b.getContext()), first),
                      done)));
  loop.setConstantLowerBound(0);
  loop.setUpperBound(left.operands, left.map);
  return tiles;
}

AffineForOp dspc::createLastIteration(AffineForOp loop,
                                      const AppliedMap &last) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop->getNextNode());
  AppliedMap lower = concatenate(lowerBoundOf(loop), last),
             upper = upperBoundOf(loop);
  auto once = AffineForOp::create(b, lower.operands, lower.map, upper.operands,
                                  upper.map);
  once.getInductionVar().setLoc(loop.getInductionVar().getLoc());
  once->setAttr(spec::borderAttrName, b.getUnitAttr());
  return once;
}

Value dspc::createBuffer(Operation *user, MemRefType type, StringRef name) {
  OpBuilder b(nestOf(user));
  return spec::ScratchOp::create(
      b, NameLoc::get(b.getStringAttr(name), user->getLoc()), type);
}

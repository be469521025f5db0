//===- JoinTiles.cpp - Undo a tiling --------------------------------------===//

#include "dialects/spec/Spec.h"
#include "passes/normalize/ExpandScalars.h"
#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/polyhedral/Model.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

namespace dspc {
#define GEN_PASS_DEF_JOINTILESPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static AppliedMap resultOf(const AppliedMap &map, unsigned position) {
  return {map.map.getSubMap({position}), map.operands};
}

/// Whether the runs of `loop` follow each other without a gap as `tile` grows.
/// Its other upper bounds only cut them off.
static bool isPointLoop(AffineForOp loop, Value tile) {
  AppliedMap lower = lowerBoundOf(loop), upper = upperBoundOf(loop);
  std::optional<int64_t> size = coefficientOf(lower, 0, tile);
  if (lower.map.getNumResults() != 1 || size <= 1 || loop.getStepAsInt() != 1 ||
      loop->hasAttr(spec::aliveAttrName))
    return false;
  unsigned ends = 0;
  for (unsigned position : llvm::seq(upper.map.getNumResults())) {
    if (coefficientOf(upper, position, tile) == 0)
      continue;
    if (gapsBetween(resultOf(upper, position), lower).front() != size)
      return false;
    ++ends;
  }
  return ends == 1;
}

/// The loops whose bounds follow `tiles`; none if anything else does.
static SmallVector<AffineForOp> findPointLoops(AffineForOp tiles) {
  Value counter = tiles.getInductionVar();
  SmallVector<AffineForOp> points;
  WalkResult other = tiles.getBody()->walk([&](Operation *op) {
    if (!llvm::is_contained(op->getOperands(), counter) ||
        isOpTriviallyDead(op))
      return WalkResult::advance();
    if (isa<AffineLoadOp, AffineStoreOp>(op))
      return WalkResult(failure(MemoryAccess(op).dependsOn(counter) ||
                                op->getOperand(0) == counter));
    auto loop = dyn_cast<AffineForOp>(op);
    if (loop && !boundsDependOn(loop, counter))
      return WalkResult::advance();
    if (!loop || !isPointLoop(loop, counter))
      return WalkResult::interrupt();
    points.push_back(loop);
    return WalkResult::advance();
  });
  return other.wasInterrupted() ? SmallVector<AffineForOp>() : points;
}

/// Whether `statement` does the same in each iteration of `tiles`, of which
/// there is at least one, and shares no written array with the `others` there.
static bool isRepeated(const Statement &statement, AffineForOp tiles,
                       ArrayRef<const Statement *> others, Isl &isl) {
  for (const MemoryAccess &own : statement.accesses)
    for (const Statement *other : others)
      for (const MemoryAccess &access : other->accesses)
        if (!own.isExact() ||
            (own.array() == access.array() &&
             (other == &statement ? own.isStore() != access.isStore()
                                  : own.isStore() || access.isStore())))
          return false;
  return isl.domainOf(tiles)
      .is_subset(isl.forSome(isl.domainOf(&tiles.getBody()->front()),
                             tiles.getInductionVar()))
      .is_true();
}

/// Whether `tiles` holds only `point`, and hands its values straight through.
static bool isOnlyCut(AffineForOp tiles, AffineForOp point) {
  return point->getParentOp() == tiles &&
         llvm::all_of(*tiles.getBody(),
                      [&](Operation &op) {
                        return &op == point || isMemoryEffectFree(&op);
                      }) &&
         llvm::equal(point.getInits(), tiles.getRegionIterArgs()) &&
         llvm::all_of(tiles.getRegionIterArgs(),
                      [](Value carried) { return carried.hasOneUse(); }) &&
         llvm::equal(tiles.getYieldedValues(), point.getResults());
}

/// Whether each statement of `tiles` is in one of the `points`, and keeps its
/// dependences if the counter of `tiles` has no say in the order.
static bool mayDrop(AffineForOp tiles, ArrayRef<AffineForOp> points,
                    Block &code) {
  Isl isl;
  Model model(isl, code);
  if (isl.failed() || !model.obstacle().empty())
    return false;
  unsigned depth = countersAround(tiles).size();
  auto inside = llvm::filter_to_vector(
      model.whole().statements,
      [&](const Statement *each) { return tiles->isAncestor(each->ops[0]); });
  SmallVector<const Statement *> tiled;
  for (const Statement *statement : inside) {
    size_t cuts = llvm::count_if(points, [&](AffineForOp loop) {
      return llvm::is_contained(statement->counters, loop.getInductionVar());
    });
    bool holdsPoint = llvm::any_of(points, [&](AffineForOp loop) {
      return llvm::any_of(statement->ops,
                          [&](Operation *op) { return op->isAncestor(loop); });
    });
    if (holdsPoint || cuts > 1 ||
        (cuts == 0 && !isRepeated(*statement, tiles, inside, isl)))
      return false;
    if (cuts == 1)
      tiled.push_back(statement);
  }
  Group group = model.whole().only(tiled);
  bool holds = !tiled.empty();
  group.dependences.unite(group.updates)
      .foreach_map([&](const isl::map &pairs) {
        const Statement &from = Statement::named(pairs.domain_tuple_id()),
                        &to = Statement::named(pairs.range_tuple_id());
        unsigned common = llvm::mismatch(from.counters, to.counters).first -
                          from.counters.begin();
        isl::map rest = pairs.project_out(isl::dim::in, depth, 1)
                            .project_out(isl::dim::out, depth, 1);
        auto order = from.number < to.number ? isl_map_lex_le_first
                                             : isl_map_lex_lt_first;
        holds &= rest.is_subset(
                         isl::manage(order(rest.space().release(), common - 1)))
                     .is_true();
        return isl::stat::ok();
      });
  return holds && !isl.failed();
}

static void join(AffineForOp tiles, Block &code) {
  SmallVector<AffineForOp> points = findPointLoops(tiles);
  if (tiles.getStepAsInt() != 1 || points.empty() ||
      tiles.getLowerBoundMap().getNumResults() != 1)
    return;
  if (!isOnlyCut(tiles, points.front())) {
    if (tiles.getNumResults() != 0)
      return;
    llvm::for_each(points, keepInMemory);
    eraseDeadOps(tiles);
    points = findPointLoops(tiles);
    if (!mayDrop(tiles, points, code))
      return;
  }
  Value counter = tiles.getInductionVar();
  remarkDone(tiles, "joined the tiles of " + describeLoop(counter));
  AppliedMap first = lowerBoundOf(tiles),
             last = differences(upperBoundOf(tiles),
                                constantMap(1, tiles.getContext()));
  for (AffineForOp loop : points) {
    AppliedMap upper = {AffineMap::get(loop.getContext()), {}};
    for (unsigned position : llvm::seq(last.map.getNumResults()))
      upper = concatenate(upper, substitute(upperBoundOf(loop), counter,
                                            resultOf(last, position)));
    loop.setUpperBound(upper.operands, upper.map);
    loop->removeAttr(spec::tripsAttrName);
  }
  substituteIn(tiles, counter, first);
  Block *body = tiles.getBody();
  for (auto [carried, start] :
       llvm::zip_equal(tiles.getRegionIterArgs(), tiles.getInits()))
    carried.replaceAllUsesWith(start);
  tiles->replaceAllUsesWith(tiles.getYieldedValues());
  body->getTerminator()->erase();
  tiles->getBlock()->getOperations().splice(tiles->getIterator(),
                                            body->getOperations());
  tiles.erase();
  llvm::for_each(points, simplifyBounds);
}

namespace {
struct JoinTiles : dspc::impl::JoinTilesPassBase<JoinTiles> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      // Inner ones first: each may replace only loops that are inside it.
      SmallVector<AffineForOp> loops;
      version.getCode().walk([&](AffineForOp loop) {
        if (!findPointLoops(loop).empty() && isModelled(loop))
          loops.push_back(loop);
      });
      for (AffineForOp loop : loops)
        join(loop, version.getCode());
      if (!loops.empty())
        eraseDeadOps(version);
    }
  }
};
} // namespace

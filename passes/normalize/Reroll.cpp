//===- Reroll.cpp - Undo an unrolling -------------------------------------===//

#include "passes/normalize/Copies.h"
#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/normalize/Slice.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <numeric>

namespace dspc {
#define GEN_PASS_DEF_REROLLLOOPSPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// The largest number by which every subscript's step along `loop` divides.
static int64_t commonStep(AffineForOp loop) {
  int64_t step = 0;
  for (const MemoryAccess &access : accessesIn(loop)) {
    AppliedMap map = access.subscripts();
    for (unsigned position : llvm::seq(map.map.getNumResults()))
      step = std::gcd(
          step,
          coefficientOf(map, position, loop.getInductionVar()).value_or(1));
  }
  return step;
}

/// What `loop` would hand on at `position` after the first of `count` copies:
/// the right share of the ops like the last that lead from the old value to it.
static Value afterFirstCopy(AffineForOp loop, unsigned position,
                            int64_t count) {
  auto last = dyn_cast<OpResult>(loop.getYieldedValues()[position]);
  Block *body = loop.getBody();
  if (!last || last.getParentBlock() != body)
    return nullptr;
  auto forEachUser = [&](Value value, function_ref<void(Operation *)> visit) {
    for (Operation *user : value.getUsers())
      visit(body->findAncestorOpInBlock(*user));
  };
  DenseSet<Operation *> follows, leads = {last.getOwner()};
  auto add = [&](Operation *user) { follows.insert(user); };
  forEachUser(loop.getRegionIterArgs()[position], add);
  for (Operation &op : *body)
    if (follows.contains(&op))
      for (Value result : op.getResults())
        forEachUser(result, add);
  SmallVector<Operation *> alike;
  for (Operation &op : llvm::reverse(*body)) {
    for (Value result : op.getResults())
      forEachUser(result, [&](Operation *user) {
        if (leads.contains(user))
          leads.insert(&op);
      });
    if (follows.contains(&op) && leads.contains(&op) &&
        op.getName() == last.getOwner()->getName() &&
        llvm::equal(op.getResultTypes(), last.getOwner()->getResultTypes()))
      alike.push_back(&op);
  }
  if (alike.empty() || alike.size() % count != 0)
    return nullptr;
  return alike[alike.size() - alike.size() / count]->getResult(
      last.getResultNumber());
}

/// Makes `loop` run `count` times as often, with all that follows its counter
/// moving by as much less.
static void divideSteps(AffineForOp loop, int64_t count) {
  Value counter = loop.getInductionVar();
  auto scaled = [&](const AppliedMap &map) {
    return mapResults(map, [&](AffineExpr each) { return each * count; });
  };
  rewriteMapsIn(loop, counter, [&](const AppliedMap &map) {
    return combineMaps(
        map, plus(counter, 0),
        [&](ArrayRef<AffineExpr> all, ArrayRef<AffineExpr> own) {
          SmallVector<AffineExpr> results(all);
          for (auto [position, result] : llvm::enumerate(results)) {
            int64_t step = coefficientOf(map, position, counter).value_or(0);
            result = result - own.front() * (step - step / count);
          }
          return results;
        });
  });
  AppliedMap lower = scaled(lowerBoundOf(loop)),
             upper = scaled(upperBoundOf(loop));
  loop.setLowerBound(lower.operands, lower.map);
  loop.setUpperBound(upper.operands, upper.map);
}

/// The new loop, or null if `loop` is not `count` copies.
static AffineForOp reroll(AffineForOp loop, int64_t count) {
  auto stores = dealStores(*loop.getBody(), count);
  auto next = llvm::map_to_vector(
      llvm::seq(loop.getNumResults()),
      [&](unsigned position) { return afterFirstCopy(loop, position, count); });
  if (!stores || llvm::is_contained(next, Value()))
    return nullptr;
  // So far this is a guess.
  AffineForOp rolled = slice(loop, stores->front(), next);
  std::optional<Copies> copies =
      Copies::find(rolled, *loop.getBody(), loop.getRegionIterArgs(),
                   loop.getYieldedValues());
  if (copies && copies->count() == count) {
    divideSteps(rolled, count);
    Isl isl(defaultRaisingBudget);
    if (copies->runFrom(isl, isl.index(loop.getInductionVar()).scale(count))) {
      loop->replaceAllUsesWith(rolled);
      loop.erase();
      return rolled;
    }
  }
  rolled.erase();
  return nullptr;
}

static AffineForOp reroll(AffineForOp loop) {
  int64_t step = commonStep(loop);
  if (step < 2 || !isPlainLoop(loop) || !canSlice(loop))
    return nullptr;
  for (int64_t count = std::min(step, maxCopies); count > 1; --count)
    if (AffineForOp rolled =
            step % count == 0 ? reroll(loop, count) : nullptr) {
      Builder b(rolled);
      rolled->setAttr(spec::unrolledAttrName, b.getI64IntegerAttr(count));
      if (auto hint = rolled->getAttrOfType<IntegerAttr>(spec::tripsAttrName))
        rolled->setAttr(spec::tripsAttrName,
                        b.getI64IntegerAttr(hint.getInt() * count));
      return rolled;
    }
  return nullptr;
}

/// Inner loops first, since an outer one's copies only agree once theirs do.
static void rerollIn(Block &block) {
  for (Operation &op : block)
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        rerollIn(inner);
  for (Operation *op = &block.front(); op; op = op->getNextNode()) {
    AffineForOp rolled =
        isa<AffineForOp>(op) ? reroll(cast<AffineForOp>(op)) : nullptr;
    if (!rolled)
      continue;
    op = rolled;
    bool isJoined = joinRemainders(rolled);
    remarkDone(rolled, "rerolled " + describeLoop(rolled.getInductionVar()) +
                           (isJoined ? " and joined its remainder to it" : ""));
  }
}

namespace {
struct RerollLoops : dspc::impl::RerollLoopsPassBase<RerollLoops> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      rerollIn(version.getCode());
      eraseDeadOps(version);
    }
  }
};
} // namespace

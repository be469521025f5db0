//===- ExpandScalars.cpp - Keep scalars from tying loops together ---------===//

#include "dialects/spec/Spec.h"
#include "passes/analysis/Cleanup.h"
#include "passes/analysis/Dependences.h"
#include "passes/schedule/Passes.h"

#include "mlir/IR/IRMapping.h"

namespace dspc {
#define GEN_PASS_DEF_EXPANDSCALARSPASS
#include "passes/schedule/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// A shorter loop needs no tiles.
static constexpr int64_t minTiledTrips = 64;

/// Whether an access from `first` up to, but without, `end` may touch the
/// element of `access`.
static bool isTouchedBetween(const MemoryAccess &access, Operation *first,
                             Operation *end, bool onlyStores) {
  Isl isl;
  for (Operation *op = first; op != end; op = op->getNextNode())
    for (const MemoryAccess &other : accessesIn(op))
      if ((other.isStore() || !onlyStores) &&
          mayMeet(isl, access, other, first->getBlock()))
        return true;
  return isl.failed();
}

/// Whether `loop` reads a panel of a matrix that some loop around reads again.
static bool readsReusedPanel(AffineForOp loop) {
  Isl isl;
  if (maxTrips(isl, loop).value_or(minTiledTrips) < minTiledTrips)
    return false;
  Value counter = loop.getInductionVar();
  SmallVector<Value> outer = countersAround(loop);
  return llvm::any_of(accessesIn(loop), [&](const MemoryAccess &access) {
    auto followed = llvm::filter_to_vector(
        outer, [&](Value other) { return access.dependsOn(other); });
    return access.dependsOn(counter) && followed.size() < outer.size() &&
           llvm::any_of(
               followed,
               [&](Value other) { return !access.slides(counter, other); });
  });
}

static void expandInto(AffineForOp loop, AffineStoreOp store) {
  MemoryAccess home(store);
  AppliedMap subscripts = composed(home.subscripts());
  OpBuilder b(loop);
  auto load = [&]() -> Value {
    return AffineLoadOp::create(b, store.getLoc(), home.array(), subscripts.map,
                                subscripts.operands);
  };
  auto save = [&](Value value) {
    AffineStoreOp::create(b, store.getLoc(), value, home.array(),
                          subscripts.map, subscripts.operands);
  };

  Value start = loop.getInits().front();
  auto source = start.getDefiningOp<AffineLoadOp>();
  if (!source || source->getBlock() != loop->getBlock() ||
      !home.isSameElement(MemoryAccess(source)) ||
      isTouchedBetween(home, source, loop, true))
    save(start);
  auto plain =
      AffineForOp::create(b, loop.getLoc(), loop.getLowerBoundOperands(),
                          loop.getLowerBoundMap(), loop.getUpperBoundOperands(),
                          loop.getUpperBoundMap(), loop.getStepAsInt());
  if (store.getValue() == loop.getResult(0) && loop.getResult(0).hasOneUse())
    store.getValueMutable().set(start);
  else
    loop.getResult(0).replaceAllUsesWith(load());
  bool isDone = store.getValue() == start;

  plain.getRegion().takeBody(loop.getRegion());
  Block *body = plain.getBody();
  b.setInsertionPointToStart(body);
  body->getArgument(1).replaceAllUsesWith(load());
  body->eraseArgument(1);
  b.setInsertionPoint(body->getTerminator());
  save(body->getTerminator()->getOperand(0));
  body->getTerminator()->eraseOperand(0);
  loop.erase();
  if (isDone)
    store.erase();
}

static void expandAccumulator(AffineForOp loop) {
  if (loop.getNumResults() != 1 ||
      !loop.getBody()->getOps<AffineForOp>().empty() || !readsReusedPanel(loop))
    return;
  Operation *next = loop->getNextNode();
  while (next && !isa<AffineStoreOp, AffineForOp>(next))
    next = next->getNextNode();
  auto store = dyn_cast_if_present<AffineStoreOp>(next);
  if (!store || store.getValue().getType() != loop.getResult(0).getType() ||
      store.getValue() == loop.getInits().front())
    return;
  // One element for all iterations would tie them together all the same.
  MemoryAccess home(store);
  SmallVector<Value> outer = countersAround(loop);
  if (home.dependsOn(outer.back()) &&
      home.array().getDefiningOp<spec::ViewOp>() &&
      !isTouchedBetween(home, loop, store, false))
    expandInto(loop, store);
}

/// Gives each loop that uses `op` its own copy, if nothing else uses it.
static void sinkIntoLoops(Operation *op) {
  llvm::SetVector<Operation *> loops;
  for (Operation *user : op->getUsers())
    loops.insert(op->getBlock()->findAncestorOpInBlock(*user));
  auto canTake = [&](Operation *loop) {
    return isa<AffineForOp>(loop) && loop->getNumResults() == 0 &&
           !llvm::is_contained(loop->getOperands(), op->getResult(0)) &&
           (!isa<AffineLoadOp>(op) ||
            !isTouchedBetween(MemoryAccess(op), op, loop->getNextNode(), true));
  };
  if (!llvm::all_of(loops, canTake))
    return;
  for (Operation *loop : loops) {
    Operation *copy =
        OpBuilder::atBlockBegin(cast<AffineForOp>(loop).getBody()).clone(*op);
    op->getResult(0).replaceUsesWithIf(copy->getResult(0), [&](OpOperand &use) {
      return loop->isAncestor(use.getOwner());
    });
  }
  op->erase();
}

static void sinkTemporaries(AffineForOp loop) {
  SetVector<Operation *> data;
  for (Operation &op : loop.getBody()->without_terminator())
    if (isa<AffineLoadOp>(op) ||
        (op.getNumRegions() == 0 && op.getNumResults() == 1 &&
         isMemoryEffectFree(&op) &&
         llvm::any_of(op.getOperands(), [&](Value operand) {
           return data.contains(operand.getDefiningOp());
         })))
      data.insert(&op);
  for (Operation *op : llvm::reverse(data))
    sinkIntoLoops(op);
}

namespace {
struct ExpandScalars : dspc::impl::ExpandScalarsPassBase<ExpandScalars> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::versionsIn(getOperation())) {
      for (auto root :
           llvm::to_vector(version.getCode().getOps<AffineForOp>())) {
        if (!isModelled(root))
          continue;
        SmallVector<AffineForOp> inner;
        root.getBody()->walk([&](AffineForOp loop) { inner.push_back(loop); });
        llvm::for_each(inner, expandAccumulator);
        root.walk<WalkOrder::PreOrder>(sinkTemporaries);
      }
      eraseDeadOps(version);
    }
  }
};
} // namespace

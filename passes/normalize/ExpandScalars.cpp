//===- ExpandScalars.cpp - Keep scalars from tying loops together ---------===//

#include "passes/normalize/ExpandScalars.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include "dialects/spec/Spec.h"
#include "passes/normalize/Passes.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Cleanup.h"

#include "mlir/IR/IRMapping.h"

namespace dspc {
#define GEN_PASS_DEF_EXPANDSCALARSPASS
#include "passes/normalize/Passes.h.inc"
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

/// Keeps each value that `loop` carries in the element of its store.
static void expandInto(AffineForOp loop, ArrayRef<AffineStoreOp> stores) {
  OpBuilder b(loop);
  auto plain =
      AffineForOp::create(b, loop.getLoc(), loop.getLowerBoundOperands(),
                          loop.getLowerBoundMap(), loop.getUpperBoundOperands(),
                          loop.getUpperBoundMap(), loop.getStepAsInt());
  plain->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  Block *body = loop.getBody();
  SmallVector<Operation *> done;
  for (auto [position, next] : llvm::enumerate(stores)) {
    AffineStoreOp store = next;
    MemoryAccess home(store);
    AppliedMap subscripts = composed(home.subscripts());
    auto load = [&]() -> Value {
      return AffineLoadOp::create(b, store.getLoc(), home.array(),
                                  subscripts.map, subscripts.operands);
    };
    auto save = [&](Value value) {
      AffineStoreOp::create(b, store.getLoc(), value, home.array(),
                            subscripts.map, subscripts.operands);
    };

    Value start = loop.getInits()[position], result = loop.getResult(position);
    auto source = start.getDefiningOp<AffineLoadOp>();
    b.setInsertionPoint(plain);
    if (!source || source->getBlock() != loop->getBlock() ||
        !home.isSameElement(MemoryAccess(source)) ||
        isTouchedBetween(home, source, plain, true))
      save(start);
    b.setInsertionPoint(loop);
    if (store.getValue() == result && result.hasOneUse())
      done.push_back(store);
    else
      result.replaceAllUsesWith(load());
    b.setInsertionPointToStart(body);
    loop.getRegionIterArgs()[position].replaceAllUsesWith(load());
    b.setInsertionPoint(body->getTerminator());
    save(body->getTerminator()->getOperand(position));
  }
  body->eraseArguments(1, stores.size());
  body->getTerminator()->setOperands({});
  plain.getRegion().takeBody(loop.getRegion());
  for (Operation *store : done)
    store->erase();
  loop.erase();
}

/// The first store after `loop` and before the next; with several results, the
/// one that takes `result`.
static AffineStoreOp homeOf(AffineForOp loop, Value result) {
  for (Operation *next = loop->getNextNode(); next && !isa<AffineForOp>(next);
       next = next->getNextNode())
    if (auto store = dyn_cast<AffineStoreOp>(next);
        store && (loop.getNumResults() == 1 || store.getValue() == result))
      return store;
  return {};
}

void dspc::keepInMemory(AffineForOp loop) {
  if (loop.getNumResults() == 0 || loop->hasAttr(spec::aliveAttrName) ||
      !loop.getBody()->getOps<AffineForOp>().empty())
    return;
  SmallVector<AffineStoreOp> stores;
  for (auto [start, result] :
       llvm::zip_equal(loop.getInits(), loop.getResults())) {
    AffineStoreOp store = homeOf(loop, result);
    if (!store || store.getValue().getType() != result.getType() ||
        store.getValue() == start)
      return;
    // One element for all iterations would tie them together all the same.
    MemoryAccess home(store);
    if (!home.dependsOn(countersAround(loop).back()) ||
        !home.array().getDefiningOp<spec::ViewOp>() ||
        isTouchedBetween(home, loop, store, false))
      return;
    stores.push_back(store);
  }
  expandInto(loop, stores);
}

/// Gives each loop that uses `op` its own copy, if that unties it.
static void sinkIntoLoops(Operation *op) {
  llvm::SetVector<Operation *> loops;
  for (Operation *user : op->getUsers())
    loops.insert(op->getBlock()->findAncestorOpInBlock(*user));
  // A load may also stay for a step that the loops do not need.
  if (isa<AffineLoadOp>(op))
    loops.remove_if([](Operation *user) {
      return isa<scf::IfOp>(user) && user->getNumResults() == 0;
    });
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
  if (op->use_empty())
    op->erase();
}

/// Lets the loops after `store` load its value, where they leave it in place.
static void reloadInLoops(AffineStoreOp store) {
  Value value = store.getValue();
  Operation *source = value.getDefiningOp();
  if (!source || source->getBlock() != store->getBlock() ||
      isa<AffineLoadOp>(source) || source->hasTrait<OpTrait::ConstantLike>())
    return;
  MemoryAccess home(store);
  for (AffineForOp loop : store->getBlock()->getOps<AffineForOp>()) {
    auto isInside = [&](OpOperand &use) {
      return loop->isProperAncestor(use.getOwner());
    };
    if (loop->isBeforeInBlock(store) || loop.getNumResults() != 0 ||
        llvm::none_of(value.getUses(), isInside) ||
        isTouchedBetween(home, store->getNextNode(), loop->getNextNode(), true))
      continue;
    auto b = OpBuilder::atBlockBegin(loop.getBody());
    auto [map, operands] = home.subscripts();
    value.replaceUsesWithIf(
        AffineLoadOp::create(b, store.getLoc(), home.array(), map, operands),
        isInside);
  }
}

static void sinkTemporaries(AffineForOp loop) {
  if (!spec::targetOf(loop).getCore())
    for (AffineStoreOp store : loop.getBody()->getOps<AffineStoreOp>())
      reloadInLoops(store);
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
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      for (auto root :
           llvm::to_vector(version.getCode().getOps<AffineForOp>())) {
        if (!isModelled(root))
          continue;
        SmallVector<AffineForOp> inner;
        root.getBody()->walk([&](AffineForOp loop) { inner.push_back(loop); });
        for (AffineForOp loop : inner)
          if (loop.getNumResults() != 0 && readsReusedPanel(loop))
            keepInMemory(loop);
        root.walk<WalkOrder::PreOrder>(sinkTemporaries);
      }
      eraseDeadOps(version);
    }
  }
};
} // namespace

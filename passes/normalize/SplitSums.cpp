//===- SplitSums.cpp - Independent sums ahead of work that keeps its order ===//

#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/normalize/Slice.h"
#include "passes/polyhedral/Dependences.h"
#include "passes/vectorize/Lanes.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/IR/IRMapping.h"

namespace dspc {
#define GEN_PASS_DEF_SPLITSUMSPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Enough iterations for the widest block of registers, twice.
static constexpr int64_t tileSize = 256;
/// LLVM writes out a shorter loop, and needs no buffer to overlap its copies.
static constexpr int64_t minTrips = 8;

using Ops = llvm::SetVector<Operation *>;

/// The ops of the body of `loop` that are needed up to its last inner sum; none
/// if they need what the loop carries.
static Ops findHead(AffineForOp loop) {
  Block *body = loop.getBody();
  Ops needed, head;
  for (Operation &op : llvm::reverse(*body))
    if (needed.empty() ? isa<AffineForOp>(op) && op.getNumResults() != 0
                       : !wouldOpBeTriviallyDead(&op))
      needed.insert(&op);
  bool isFree = true;
  for (size_t i = 0; i < needed.size(); ++i)
    needed[i]->walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (llvm::is_contained(loop.getRegionIterArgs(), operand))
          isFree = false;
        else if (operand.getDefiningOp() && operand.getParentBlock() == body)
          needed.insert(operand.getDefiningOp());
    });
  for (Operation &op : *body)
    if (isFree && needed.contains(&op))
      head.insert(&op);
  return head;
}

/// Whether the rest of `loop` can wait for `head` to run ahead, and has to.
static bool gainsFromSplit(AffineForOp loop, const Ops &head) {
  if (head.empty() || !llvm::all_of(head, canSlice) ||
      plainTrips(loop).value_or(minTrips) < minTrips ||
      plainTrips(cast<AffineForOp>(head.back())).value_or(minTrips) <
          minTrips ||
      !isModelled(loop))
    return false;
  SmallVector<MemoryAccess> early, late;
  SmallVector<Operation *> rest;
  for (Operation &op : loop.getBody()->without_terminator()) {
    llvm::append_range(head.contains(&op) ? early : late, accessesIn(&op));
    if (!head.contains(&op))
      rest.push_back(&op);
  }
  Isl isl(defaultRaisingBudget);
  for (const MemoryAccess &one : early)
    for (const MemoryAccess &other : late)
      if ((one.isStore() || other.isStore()) &&
          mayMeet(isl, one, other, loop->getBlock()))
        return false;
  Value counter = loop.getInductionVar();
  if (Varying(head.getArrayRef(), counter).obstacle())
    return false;
  // A loop around may run all of it side by side, which a buffer would prevent.
  if (auto outer = dyn_cast<AffineForOp>(loop->getParentOp());
      outer && loop.getNumResults() != 0 &&
      !Varying({outer}, outer.getInductionVar()).obstacle() &&
      !whyNotParallel(outer))
    return false;
  return loop.getNumResults() != 0 || Varying(rest, counter).obstacle() ||
         llvm::any_of(
             findCarriedAccesses(isl, loop), [&](const MemoryAccess &carried) {
               return !head.contains(
                   loop.getBody()->findAncestorOpInBlock(*carried.operation()));
             });
}

static void split(AffineForOp loop, const Ops &head) {
  // What is cheap to have again needs no buffer.
  auto isKept = [](Operation *op) {
    return op->getNumRegions() != 0 || !isMemoryEffectFree(op);
  };
  SmallVector<Value> passed;
  int64_t bytes = 0;
  for (Operation *op : llvm::make_filter_range(head, isKept))
    for (Value result : op->getResults()) {
      if (!result.getType().isIntOrFloat() || result.getType().isInteger(1))
        return;
      passed.push_back(result);
      bytes += tileSize * bitsOf(result.getType()) / 8;
    }
  // Half is left for packed operands.
  if (2 * bytes > spec::targetOf(loop).getBufferBytes())
    return;

  cutIntoTiles(loop, tileSize);
  OpBuilder b(loop);
  Value counter = loop.getInductionVar();
  auto ahead = AffineForOp::create(
      b, loop.getLoc(), ValueRange(), b.getConstantAffineMap(0),
      loop.getUpperBoundOperands(), loop.getUpperBoundMap());
  ahead.getInductionVar().setLoc(counter.getLoc());
  IRMapping copies;
  copies.map(counter, ahead.getInductionVar());
  b.setInsertionPointToStart(ahead.getBody());
  // Cutting has added ops that the head needs.
  for (Operation *op : findHead(loop))
    b.clone(*op, copies);
  SmallVector<std::pair<Value, AffineLoadOp>> loads;
  for (Value value : passed) {
    OpBuilder late(value.getDefiningOp());
    auto load = AffineLoadOp::create(
        late, value.getLoc(),
        createBuffer(loop, MemRefType::get({tileSize}, value.getType()),
                     "sums"),
        counter);
    value.replaceAllUsesWith(load);
    loads.emplace_back(copies.lookup(value), load);
  }
  for (Operation *op : llvm::filter_to_vector(head, isKept))
    op->erase();
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*loop.getBody())))
    if (!isa<AffineLoadOp>(op) && isOpTriviallyDead(&op))
      op.erase();
  for (auto [value, load] : loads) {
    Operation *buffer = load.getMemRef().getDefiningOp();
    if (!load->use_empty()) {
      AffineStoreOp::create(b, value.getLoc(), value, load.getMemRef(),
                            ahead.getInductionVar());
      continue;
    }
    load.erase();
    buffer->erase();
  }
  remarkDone(loop, "computed the sums of " + describeLoop(counter) +
                       " ahead of the rest, " + Twine(tileSize) + " at a time");
}

namespace {
struct SplitSums : dspc::impl::SplitSumsPassBase<SplitSums> {
  using Base::Base;
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      if (spec::targetOf(version).getVectorBits() == 0 ||
          version->hasAttr(spec::declinedAttrName))
        continue;
      // One split for each nest bounds its stack.
      version.getCode().walk([&](AffineForOp loop) {
        Ops head = isPlainLoop(loop) ? findHead(loop) : Ops();
        if (!gainsFromSplit(loop, head) ||
            (threads &&
             (!whyNotParallel(loop) ||
              llvm::any_of(loopsAround(loop), std::not_fn(whyNotParallel)))))
          return WalkResult::advance();
        split(loop, head);
        return WalkResult::interrupt();
      });
      eraseDeadOps(version);
    }
  }
};
} // namespace

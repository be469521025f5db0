//===- Appends.cpp - A history that grows by a variable number of samples -===//

#include "passes/normalize/Passes.h"
#include "passes/normalize/Slice.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

namespace dspc {
#define GEN_PASS_DEF_HOISTAPPENDSPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Whether `store` can run for all iterations of `loop` first, as far as other
/// arrays go, and all other accesses to its own are later loads at a fixed
/// distance in rows.
static bool isAppend(const MemoryAccess &store, AffineForOp loop) {
  Operation *filler = loop.getBody()->findAncestorOpInBlock(*store.operation());
  SmallVector<MemoryAccess> all = accessesIn(loop);
  bool needsValues = false;
  filler->walk([&](Operation *op) {
    needsValues |= llvm::any_of(op->getOperands(), [&](Value operand) {
      return operand.getParentBlock() == loop.getBody() &&
             operand != loop.getInductionVar();
    });
  });
  auto isWritten = [&](Value array) {
    return llvm::any_of(all, [&](const MemoryAccess &other) {
      return other.isStore() && other.array() == array;
    });
  };
  return !needsValues && filler->getNumResults() == 0 &&
         coefficientOf(store.subscripts(), 0, loop.getInductionVar()) == 1 &&
         llvm::all_of(all, [&](const MemoryAccess &other) {
           if (other.operation() == store.operation())
             return true;
           if (filler->isAncestor(other.operation()))
             return !isWritten(other.array());
           return other.array() != store.array() ||
                  (!other.isStore() && precedes(filler, other.operation()) &&
                   gapsBetween(other.subscripts(), store.subscripts())
                       .front()
                       .has_value());
         });
}

/// How far the windows stay behind the samples of the next iteration, if the
/// samples of all iterations follow each other and a window has older ones.
static std::optional<isl::pw_aff>
findMargin(Isl &isl, const MemoryAccess &store, AffineForOp loop) {
  isl::pw_aff stride = isl.index(
      store.array().getDefiningOp<spec::ViewOp>().getStrides().front());
  // As seen from the row of the store.
  auto columnsOf = [&](const MemoryAccess &access) {
    AppliedMap map = access.subscripts();
    int64_t rows = gapsBetween(map, store.subscripts()).front().value_or(0);
    return isl.image(
        isl.apply(map.map, map.operands).back().add(stride.scale(rows)),
        isl.domainOf(access.operation()), countersAround(access.operation()));
  };
  isl::set written = columnsOf(store), read = isl::set::empty(written.space());
  for (const MemoryAccess &access : accessesIn(loop))
    if (access.array() == store.array() && !access.isStore())
      read = read.unite(columnsOf(access));
  isl::pw_aff first = written.dim_min(0);
  isl::set context = isl.domainOf(loop);
  if (!context
           .is_subset(
               written.dim_max(0).sub(first).add_constant(1).eq_set(stride))
           .is_true() ||
      !context.is_disjoint(read.dim_min(0).lt_set(first)).is_false() ||
      !context.is_subset(read.params()).is_true())
    return std::nullopt;
  return first.add(stride).sub(read.dim_max(0)).gist(context).coalesce();
}

static void hoist(spec::DistinctOp test) {
  Value array = test.getView();
  SmallVector<Operation *> accesses =
      llvm::filter_to_vector(array.getUsers(), [](Operation *user) {
        return !isa<spec::DistinctOp, spec::DisjointOp>(user);
      });
  auto *found = llvm::find_if(accesses, llvm::IsaPred<AffineStoreOp>);
  if (found == accesses.end() ||
      cast<MemRefType>(array.getType()).getRank() != 2 ||
      !cast<MemRefType>(array.getType()).isLastDimUnitStride() ||
      array.getDefiningOp<spec::ViewOp>().hasTable())
    return;
  auto store = cast<AffineStoreOp>(*found);
  SmallVector<AffineForOp> around = loopsAround(store);
  if (around.size() != 2 || store->getParentOp() != around.back() ||
      around.back()->getParentOp() != around.front())
    return;
  AffineForOp loop = around.front();
  // The guard is to go on up to the loop.
  if (loop->getBlock() != test->getBlock() ||
      !llvm::all_of(test->getUsers(), llvm::IsaPred<spec::RequireOp>) ||
      llvm::any_of(llvm::make_range(test->getIterator(), loop->getIterator()),
                   [](Operation &op) {
                     return spec::mayWrite(&op) || op.getNumRegions() != 0;
                   }) ||
      !canSlice(loop) || !isAppend(MemoryAccess(store), loop) ||
      !llvm::all_of(accesses, [&](Operation *access) {
        return loop->isAncestor(access);
      }))
    return;
  Isl isl(defaultRaisingBudget);
  std::optional<isl::pw_aff> margin =
      findMargin(isl, MemoryAccess(store), loop);
  if (!margin)
    return;
  ImplicitLocOpBuilder b(test.getLoc(), loop);
  Value room = IslExprs(isl, b, b.getLoc()).value(*margin);
  if (isl.failed())
    return;
  for (Operation *require : llvm::make_early_inc_range(test->getUsers()))
    require->erase();
  spec::RequireOp::create(
      b,
      arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, room,
                            arith::ConstantIndexOp::create(b, 0)),
      "no window of " + quoted(array.getLoc(), "a history") +
          " reaches a later sample");

  auto ahead =
      AffineForOp::create(b, loop.getLowerBoundOperands(),
                          loop.getLowerBoundMap(), loop.getUpperBoundOperands(),
                          loop.getUpperBoundMap(), loop.getStepAsInt());
  ahead.getInductionVar().setLoc(loop.getInductionVar().getLoc());
  // A decimation factor is small.
  around.back()->setAttr(spec::borderAttrName, b.getUnitAttr());
  around.back()->moveBefore(ahead.getBody()->getTerminator());
  replaceAllUsesInRegionWith(loop.getInductionVar(), ahead.getInductionVar(),
                             ahead.getRegion());
  b.setInsertionPoint(store);
  b.setLoc(store.getLoc());
  auto vague = spec::MayAccessOp::create(
      b, TypeRange(), array, /*writes=*/true,
      b.getStringAttr("the rows of " + quoted(array.getLoc(), "a history") +
                      " overlap"));
  b.setInsertionPointToStart(&vague.getBody().emplaceBlock());
  memref::StoreOp::create(
      b, store.getValue(), array,
      *expandAffineMap(b, b.getLoc(), store.getMap(), store.getIndices()));
  spec::YieldOp::create(b);
  store.erase();
  remarkDone(loop, "appended to " + quoted(array.getLoc(), "a history") +
                       " ahead of " + describeLoop(loop.getInductionVar()));
}

namespace {
struct HoistAppends : dspc::impl::HoistAppendsPassBase<HoistAppends> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      llvm::for_each(version.getCode().getOps<spec::DistinctOp>(), hoist);
      eraseDeadOps(version);
    }
  }
};
} // namespace

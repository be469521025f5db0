//===- ForwardCopies.cpp - Read the source of a scratch copy --------------===//

#include "dialects/spec/Spec.h"
#include "passes/normalize/Passes.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Remarks.h"

#include "mlir/IR/IRMapping.h"

namespace dspc {
#define GEN_PASS_DEF_FORWARDCOPIESPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

using Writers = DenseMap<Value, SmallVector<MemoryAccess, 1>>;

/// The load that `store` copies, and the conversions on its way, in their
/// order. There are none unless the version only reads that array.
static SmallVector<Operation *> findSource(AffineStoreOp store,
                                           const Writers &writers) {
  SmallVector<Operation *> ops;
  for (Operation *op = store.getValue().getDefiningOp();
       op && op->getBlock() == store->getBlock();
       op = op->getOperand(0).getDefiningOp()) {
    ops.insert(ops.begin(), op);
    if (auto load = dyn_cast<AffineLoadOp>(op))
      return writers.contains(load.getMemRef()) ? SmallVector<Operation *>()
                                                : ops;
    if (!isa<CastOpInterface>(op) || op->getNumOperands() != 1)
      break;
  }
  return {};
}

/// For each of `counters`, the subscript of `store` that counts along with it.
static std::optional<SmallVector<unsigned>>
findPositions(const MemoryAccess &store, ArrayRef<Value> counters) {
  AppliedMap map = store.subscripts();
  SmallVector<unsigned> positions;
  for (Value counter : counters) {
    auto all = llvm::seq(map.map.getNumResults());
    auto position = llvm::find_if(all, [&](unsigned at) {
      return llvm::all_of(counters, [&](Value other) {
        return coefficientOf(map, at, other) == (other == counter ? 1 : 0);
      });
    });
    if (position == all.end())
      return std::nullopt;
    positions.push_back(*position);
  }
  return positions;
}

static void forward(AffineLoadOp op, const Writers &writers) {
  auto found = writers.find(op.getMemRef());
  if (found == writers.end() || found->second.size() != 1 ||
      !found->second.front().isExact())
    return;
  MemoryAccess load(op), store = found->second.front();
  auto storeOp = cast<AffineStoreOp>(store.operation());
  SmallVector<Operation *> source = findSource(storeOp, writers);
  Operation *filler = storeOp;
  while (!filler->getParentOp()->isAncestor(op))
    filler = filler->getParentOp();
  auto around = dyn_cast<AffineForOp>(filler->getParentOp());
  if (source.empty() || !around || filler == storeOp || !precedes(filler, op) ||
      store.dependsOn(around.getInductionVar()))
    return;
  SmallVector<Value> counters = countersAround(storeOp, around.getBody());
  std::optional<SmallVector<unsigned>> positions =
      findPositions(store, counters);
  Isl isl;
  if (!positions || !covers(isl, store, load))
    return;

  // Each counter of the copy has to grow by the gap in its subscript.
  AppliedMap gaps = subtract(load.subscripts(), store.subscripts()),
             read = composed(MemoryAccess(source.front()).subscripts());
  for (auto [counter, position] : llvm::zip_equal(counters, *positions))
    read = substitute(
        read, counter,
        combineMaps(plus(counter, 0), gaps,
                    [&](ArrayRef<AffineExpr> own, ArrayRef<AffineExpr> all) {
                      return SmallVector<AffineExpr>{own[0] + all[position]};
                    }));
  if (llvm::any_of(read.operands, [&](Value operand) {
        return filler->isAncestor(operand.getParentBlock()->getParentOp());
      }))
    return;
  OpBuilder b(op);
  IRMapping copies;
  auto first = cast<AffineLoadOp>(source.front());
  Value value = AffineLoadOp::create(b, first.getLoc(), first.getMemRef(),
                                     read.map, read.operands);
  copies.map(first.getResult(), value);
  for (Operation *conversion : llvm::drop_begin(source))
    value = b.clone(*conversion, copies)->getResult(0);
  remarkDone(op, "read " + quoted(first.getLoc(), "an array") +
                     " in place of its copy");
  op.replaceAllUsesWith(value);
  op.erase();
}

namespace {
struct ForwardCopies : dspc::impl::ForwardCopiesPassBase<ForwardCopies> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      Writers writers;
      SmallVector<AffineLoadOp> loads;
      for (Operation &root : version.getCode())
        for (const MemoryAccess &access : accessesIn(&root))
          if (access.isStore())
            writers[access.array()].push_back(access);
          else if (access.isExact())
            loads.push_back(cast<AffineLoadOp>(access.operation()));
      if (llvm::all_of(version.getCode().getOps<AffineForOp>(), isModelled))
        for (AffineLoadOp load : loads)
          forward(load, writers);
    }
  }
};
} // namespace

//===- ForwardCopies.cpp - Read the source of a scratch copy --------------===//

#include "dialects/spec/Spec.h"
#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/normalize/Slice.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Remarks.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace dspc {
#define GEN_PASS_DEF_FORWARDCOPIESPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

using Writers = DenseMap<Value, SmallVector<MemoryAccess, 1>>;

/// The most ops that are done again in place of a load.
static constexpr size_t maxSourceOps = 12;

/// The ops of its block that give the value of `store`, in their order. There
/// are none unless all follow from arrays that the version only reads.
static SmallVector<Operation *> findSource(AffineStoreOp store,
                                           const Writers &writers) {
  SetVector<Operation *> ops;
  for (SmallVector<Value> work = {store.getValue()}; !work.empty();) {
    Value value = work.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (!value.getParentRegion()->getParentOfType<AffineForOp>())
      continue;
    auto load = dyn_cast_if_present<AffineLoadOp>(op);
    if (!op || op->getBlock() != store->getBlock() ||
        ops.size() == maxSourceOps ||
        (load ? writers.contains(load.getMemRef())
              : op->getNumRegions() != 0 || !isMemoryEffectFree(op)))
      return {};
    if (ops.insert(op) && !load)
      llvm::append_range(work, op->getOperands());
  }
  SmallVector<Operation *> sorted = ops.takeVector();
  llvm::sort(sorted, std::mem_fn(&Operation::isBeforeInBlock));
  return sorted;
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

/// With no load left, only the last iteration's run of `filler` is ever seen.
/// It gets a loop of its own, behind the one around it.
static void keepLastFill(Isl &isl, const MemoryAccess &store,
                         Operation *filler) {
  auto loop = cast<AffineForOp>(filler->getParentOp());
  SetVector<Value> used(llvm::from_range, filler->getOperands());
  getUsedValuesDefinedAbove(filler->getRegions(), used);
  Value counter = loop.getInductionVar();
  if (!isPlainLoop(loop) || loop.getUpperBoundMap().getNumResults() != 1 ||
      !filler->use_empty() || !canSlice(filler) ||
      llvm::any_of(used,
                   [&](Value value) {
                     return value != counter &&
                            value.getParentBlock() == loop.getBody();
                   }) ||
      llvm::any_of(accessesIn(filler),
                   [&](const MemoryAccess &other) {
                     return other.isStore() && other.array() != store.array();
                   }) ||
      findAlwaysWritten(isl, store, loop).is_null())
    return;
  AffineForOp last = createLastIteration(
      loop, differences(upperBoundOf(loop), constantMap(1, loop.getContext())));
  filler->moveBefore(last.getBody()->getTerminator());
  replaceAllUsesInRegionWith(counter, last.getInductionVar(), last.getRegion());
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

  // More than a copy is only worth doing once for each element.
  size_t work = llvm::count_if(
      source, [](Operation *step) { return !isa<CastOpInterface>(step); });
  if (work > 1 && (llvm::count_if(store.array().getUsers(),
                                  llvm::IsaPred<AffineLoadOp>) > 1 ||
                   !accessRelation(isl, load, around.getBody(),
                                   countersAround(op, around.getBody()))
                        .is_injective()
                        .is_true()))
    return;

  // Each counter of the copy has to grow by the gap in its subscript.
  AppliedMap gaps = subtract(load.subscripts(), store.subscripts());
  DenseMap<Operation *, AppliedMap> places;
  for (Operation *step :
       llvm::make_filter_range(source, llvm::IsaPred<AffineLoadOp>)) {
    AppliedMap read = composed(MemoryAccess(step).subscripts());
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
    places[step] = read;
  }
  OpBuilder b(op);
  IRMapping copies;
  for (Operation *step : source)
    if (auto found = places.find(step); found != places.end())
      copies.map(step->getResult(0),
                 AffineLoadOp::create(b, step->getLoc(), step->getOperand(0),
                                      found->second.map, found->second.operands)
                     .getResult());
    else
      b.clone(*step, copies);
  remarkDone(op, work > 1
                     ? "computed " + quoted(op.getLoc(), "an element") +
                           " where it is read"
                     : "read " + quoted(source.front()->getLoc(), "an array") +
                           " in place of its copy");
  op.replaceAllUsesWith(copies.lookup(storeOp.getValue()));
  op.erase();
  if (llvm::none_of(store.array().getUsers(),
                    llvm::IsaPred<AffineLoadOp, spec::MayAccessOp>))
    keepLastFill(isl, store, filler);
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

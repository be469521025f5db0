//===- Slice.cpp - A loop with only a part of its work --------------------===//

#include "passes/normalize/Slice.h"

#include "passes/polyhedral/Dependences.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

bool dspc::canSlice(Operation *op) {
  return !op->walk([](Operation *inner) {
              return WalkResult(
                  success(!inner->hasAttr(spec::aliveAttrName) &&
                          (isa<AffineForOp, AffineIfOp, scf::IfOp, AffineLoadOp,
                               AffineStoreOp>(inner) ||
                           (inner->getNumRegions() == 0 &&
                            isMemoryEffectFree(inner)))));
            }).wasInterrupted() &&
         isModelled(op);
}

SmallVector<Operation *> dspc::storesIn(Block &block) {
  SmallVector<Operation *> stores;
  block.walk([&](AffineStoreOp store) { stores.push_back(store); });
  return stores;
}

namespace {
class Slicer {
public:
  /// `next` stands for what the root yields.
  Slicer(AffineForOp root, ValueRange next) : root(root), next(next) {}

  void need(Operation *op) {
    if (op == root || !ops.insert(op).second)
      return;
    need(op->getParentOp());
    if (!isa<AffineForOp>(op))
      for (Value operand : op->getOperands())
        need(operand);
    else
      for (Value operand : cast<AffineForOp>(op).getControlOperands())
        need(operand);
  }

  void need(Value value) {
    auto argument = dyn_cast<BlockArgument>(value);
    Operation *op =
        argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
    if (!root->isAncestor(op) || isAffineForInductionVar(value))
      return;
    need(op);
    unsigned position = argument ? argument.getArgNumber() - 1
                                 : cast<OpResult>(value).getResultNumber();
    if (op->getNumRegions() == 0 ||
        !results.insert(op->getResult(position)).second)
      return;
    if (op == root)
      return need(next[position]);
    if (auto loop = dyn_cast<AffineForOp>(op))
      need(loop.getInits()[position]);
    for (Region &region : op->getRegions())
      need(region.front().getTerminator()->getOperand(position));
  }

  AffineForOp copyRoot() {
    OpBuilder b(root);
    return cast<AffineForOp>(copy(root, b));
  }
  Value copyOf(Value result) const { return copies.lookupOrNull(result); }

private:
  /// The copies of those `values` that belong to a result of `op` that stays.
  SmallVector<Value> select(Operation *op, ValueRange values) {
    SmallVector<Value> chosen;
    for (auto [result, value] : llvm::zip_equal(op->getResults(), values))
      if (results.contains(result))
        chosen.push_back(copies.lookupOrDefault(value));
    return chosen;
  }
  SmallVector<Value> copied(ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value value) { return copies.lookupOrDefault(value); });
  }

  Operation *copy(Operation *op, OpBuilder &b) {
    if (op->getNumRegions() == 0)
      return b.clone(*op, copies);
    SmallVector<Value> kept = select(op, op->getResults());
    TypeRange types = ValueRange(kept).getTypes();
    Operation *made = nullptr;
    if (auto loop = dyn_cast<AffineForOp>(op)) {
      auto own = AffineForOp::create(
          b, op->getLoc(), copied(loop.getLowerBoundOperands()),
          loop.getLowerBoundMap(), copied(loop.getUpperBoundOperands()),
          loop.getUpperBoundMap(), loop.getStepAsInt(),
          select(op, loop.getInits()),
          [](OpBuilder &, Location, Value, ValueRange) {});
      own.getInductionVar().setLoc(loop.getInductionVar().getLoc());
      copies.map(loop.getInductionVar(), own.getInductionVar());
      copies.map(select(op, loop.getRegionIterArgs()), own.getRegionIterArgs());
      made = own;
    } else if (auto branch = dyn_cast<AffineIfOp>(op)) {
      made = AffineIfOp::create(b, op->getLoc(), types, branch.getIntegerSet(),
                                copied(op->getOperands()), branch.hasElse());
    } else {
      made = scf::IfOp::create(b, op->getLoc(), types,
                               copied(op->getOperands()).front(),
                               !op->getRegion(1).empty());
    }
    made->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    for (auto [from, to] :
         llvm::zip_equal(op->getRegions(), made->getRegions()))
      for (Block &block : from) {
        to.front().clear();
        OpBuilder inside = OpBuilder::atBlockEnd(&to.front());
        for (Operation &inner : block)
          if (ops.contains(&inner))
            copy(&inner, inside);
        Operation *yield = block.getTerminator();
        inside.clone(*yield)->setOperands(
            select(op, op == root ? ValueRange(next) : yield->getOperands()));
      }
    copies.map(kept, made->getResults());
    return made;
  }

  AffineForOp root;
  SmallVector<Value> next;
  DenseSet<Operation *> ops;
  DenseSet<Value> results;
  IRMapping copies;
};
} // namespace

AffineForOp dspc::slice(AffineForOp loop, ArrayRef<Operation *> stores,
                        ArrayRef<Value> next) {
  Slicer slicer(loop, next);
  for (Operation *store : stores)
    slicer.need(store);
  for (Value result : loop.getResults())
    slicer.need(result);
  return slicer.copyRoot();
}

void dspc::dropDeadValues(AffineForOp loop) {
  Slicer slicer(loop, loop.getYieldedValues());
  for (Operation *store : storesIn(*loop.getBody()))
    slicer.need(store);
  for (Value result : loop.getResults())
    if (!result.use_empty())
      slicer.need(result);
  slicer.copyRoot();
  for (Value result : loop.getResults())
    if (!result.use_empty())
      result.replaceAllUsesWith(slicer.copyOf(result));
  loop.erase();
}

bool dspc::isSameOperation(Operation *lhs, Operation *rhs) {
  return lhs->getName() == rhs->getName() &&
         lhs->getAttrDictionary() == rhs->getAttrDictionary() &&
         llvm::equal(lhs->getResultTypes(), rhs->getResultTypes()) &&
         llvm::equal(lhs->getOperandTypes(), rhs->getOperandTypes());
}

bool dspc::agree(Isl &isl, const AppliedMap &lhs, const AppliedMap &rhs,
                 const isl::set &context) {
  if (lhs.map.getNumResults() != rhs.map.getNumResults())
    return false;
  AppliedMap gaps = subtract(lhs, rhs);
  return llvm::all_of(
      isl.apply(gaps.map, gaps.operands), [&](const isl::pw_aff &gap) {
        return context.is_subset(gap.eq_set(isl.constant(0))).is_true();
      });
}

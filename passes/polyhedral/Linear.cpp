//===- Linear.cpp - Reading and rewriting affine subscripts ---------------===//

#include "passes/polyhedral/Linear.h"
#include "llvm/Support/CheckedArithmetic.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// The results of `applied`, with dimension `i` standing for `values[i]`, which
/// grows as needed. Looks through `affine.apply`.
static SmallVector<AffineExpr> exprsOver(const AppliedMap &applied,
                                         SmallVectorImpl<Value> &values) {
  SmallVector<AffineExpr> operands;
  for (Value operand : applied.operands) {
    auto inner = operand.getDefiningOp<AffineApplyOp>();
    if (inner && inner.getMap().getNumDims() != 0) {
      operands.push_back(
          exprsOver({inner.getMap(), inner.getOperands()}, values).front());
      continue;
    }
    unsigned position = llvm::find(values, operand) - values.begin();
    if (position == values.size())
      values.push_back(operand);
    operands.push_back(getAffineDimExpr(position, operand.getContext()));
  }
  unsigned dims = applied.map.getNumDims();
  return llvm::map_to_vector(applied.map.getResults(), [&](AffineExpr expr) {
    return expr.replaceDimsAndSymbols(ArrayRef(operands).take_front(dims),
                                      ArrayRef(operands).drop_front(dims));
  });
}

AppliedMap
dspc::combineMaps(const AppliedMap &lhs, const AppliedMap &rhs,
                  function_ref<SmallVector<AffineExpr>(ArrayRef<AffineExpr>,
                                                       ArrayRef<AffineExpr>)>
                      combine) {
  SmallVector<Value> values;
  SmallVector<AffineExpr> left = exprsOver(lhs, values),
                          right = exprsOver(rhs, values);
  SmallVector<AffineExpr> results = combine(left, right);
  for (AffineExpr &result : results)
    result = simplifyAffineExpr(result, values.size(), 0);
  return applyExprs(results, values, lhs.map.getContext());
}

AppliedMap dspc::mapResults(const AppliedMap &map,
                            function_ref<AffineExpr(AffineExpr)> change) {
  return combineMaps(map, map,
                     [&](ArrayRef<AffineExpr> results, ArrayRef<AffineExpr>) {
                       return llvm::map_to_vector(results, change);
                     });
}

AppliedMap dspc::listOf(const AppliedMap &lhs, const AppliedMap &rhs) {
  return combineMaps(
      lhs, rhs, [](ArrayRef<AffineExpr> left, ArrayRef<AffineExpr> right) {
        return llvm::to_vector(llvm::concat<const AffineExpr>(left, right));
      });
}

AppliedMap dspc::concatenate(const AppliedMap &lhs, const AppliedMap &rhs) {
  AppliedMap result = listOf(lhs, rhs);
  llvm::SetVector<AffineExpr> unique(llvm::from_range, result.map.getResults());
  result.map =
      AffineMap::get(result.map.getNumDims(), result.map.getNumSymbols(),
                     unique.getArrayRef(), result.map.getContext());
  return result;
}

AppliedMap dspc::differences(const AppliedMap &lhs, const AppliedMap &rhs,
                             int64_t offset) {
  return combineMaps(
      lhs, rhs, [&](ArrayRef<AffineExpr> left, ArrayRef<AffineExpr> right) {
        SmallVector<AffineExpr> results;
        for (AffineExpr first : left)
          for (AffineExpr second : right)
            results.push_back(first - second + offset);
        return results;
      });
}

AppliedMap dspc::subtract(const AppliedMap &lhs, const AppliedMap &rhs) {
  return combineMaps(lhs, rhs,
                     [](ArrayRef<AffineExpr> left, ArrayRef<AffineExpr> right) {
                       SmallVector<AffineExpr> results;
                       for (auto [first, second] : llvm::zip_equal(left, right))
                         results.push_back(first - second);
                       return results;
                     });
}

AppliedMap dspc::composed(const AppliedMap &map) {
  return mapResults(map, [](AffineExpr result) { return result; });
}

AppliedSet dspc::nonNegative(const AppliedMap &applied) {
  AffineMap map = applied.map;
  return {IntegerSet::get(map.getNumDims(), map.getNumSymbols(),
                          map.getResults(),
                          SmallVector<bool>(map.getNumResults(), false)),
          applied.operands};
}

AppliedMap dspc::constantMap(int64_t number, MLIRContext *context) {
  return {AffineMap::getConstantMap(number, context), {}};
}

AppliedMap dspc::plus(Value value, int64_t offset) {
  return applyExprs(getAffineDimExpr(0, value.getContext()) + offset, value,
                    value.getContext());
}

AppliedMap dspc::substitute(const AppliedMap &map, Value value,
                            const AppliedMap &replacement) {
  SmallVector<Value> values = {value};
  SmallVector<AffineExpr> results = exprsOver(map, values);
  AffineExpr with = exprsOver(replacement, values).front();
  for (AffineExpr &result : results)
    result = simplifyAffineExpr(
        result.replace(getAffineDimExpr(0, value.getContext()), with),
        values.size(), 0);
  return applyExprs(results, values, value.getContext());
}

/// The factor of `value` in `expr`, if it is only added and scaled. This makes
/// no new expression, since the cost model asks millions of times.
static std::optional<int64_t> plainFactor(AffineExpr expr, unsigned dims,
                                          ValueRange operands, Value value) {
  if (isa<AffineConstantExpr>(expr))
    return 0;
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    Value operand =
        operands[dim ? dim.getPosition()
                     : dims + cast<AffineSymbolExpr>(expr).getPosition()];
    auto inner = operand.getDefiningOp<AffineApplyOp>();
    if (!inner || inner.getMap().getNumDims() == 0)
      return operand == value ? 1 : 0;
    return plainFactor(inner.getMap().getResult(0), inner.getMap().getNumDims(),
                       inner.getOperands(), value);
  }
  std::optional<int64_t> left = plainFactor(binary.getLHS(), dims, operands,
                                            value),
                         right = plainFactor(binary.getRHS(), dims, operands,
                                             value);
  auto scale = dyn_cast<AffineConstantExpr>(binary.getRHS());
  if (!left || !right)
    return std::nullopt;
  if (expr.getKind() == AffineExprKind::Add)
    return llvm::checkedAdd(*left, *right);
  if (expr.getKind() == AffineExprKind::Mul && scale)
    return llvm::checkedMul(*left, scale.getValue());
  return left == 0 && right == 0 ? left : std::nullopt;
}

std::optional<int64_t> dspc::coefficientOf(const AppliedMap &map,
                                           unsigned position, Value value) {
  if (std::optional<int64_t> factor =
          plainFactor(map.map.getResult(position), map.map.getNumDims(),
                      map.operands, value))
    return factor;
  SmallVector<Value> values = {value};
  AffineExpr expr = exprsOver(map, values)[position],
             dim = getAffineDimExpr(0, value.getContext());
  if (!expr.isFunctionOfDim(0))
    return 0;
  auto gain = dyn_cast<AffineConstantExpr>(
      simplifyAffineExpr(expr.replace(dim, dim + 1) - expr, values.size(), 0));
  return gain ? std::optional(gain.getValue()) : std::nullopt;
}

static bool dependsOn(const AppliedMap &map, Value value) {
  return llvm::any_of(llvm::seq(map.map.getNumResults()), [&](unsigned i) {
    return coefficientOf(map, i, value) != 0;
  });
}

AppliedMap dspc::constraintsOf(AffineIfOp branch) {
  IntegerSet set = branch.getIntegerSet();
  return {AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                         set.getConstraints(), branch.getContext()),
          branch.getOperands()};
}

AppliedMap dspc::lowerBoundOf(AffineForOp loop) {
  return {loop.getLowerBoundMap(), loop.getLowerBoundOperands()};
}

AppliedMap dspc::upperBoundOf(AffineForOp loop) {
  return {loop.getUpperBoundMap(), loop.getUpperBoundOperands()};
}

bool dspc::boundsDependOn(AffineForOp loop, Value counter) {
  return dependsOn(lowerBoundOf(loop), counter) ||
         dependsOn(upperBoundOf(loop), counter);
}

void dspc::rewriteMapsIn(Operation *root, Value value,
                         function_ref<AppliedMap(const AppliedMap &)> rewrite) {
  for (Operation *user :
       llvm::SetVector<Operation *>(llvm::from_range, value.getUsers())) {
    if (!root->isAncestor(user))
      continue;
    llvm::TypeSwitch<Operation *>(user)
        .Case<AffineLoadOp, AffineStoreOp>([&](auto op) {
          auto [map, operands] = rewrite({op.getMap(), op.getIndices()});
          op.setMap(map);
          op.getIndicesMutable().assign(operands);
        })
        .Case([&](AffineApplyOp op) {
          auto [map, operands] = rewrite({op.getMap(), op.getOperands()});
          op.setMap(map);
          op->setOperands(operands);
        })
        .Case([&](AffineForOp op) {
          AppliedMap lower = rewrite(lowerBoundOf(op)),
                     upper = rewrite(upperBoundOf(op));
          op.setLowerBound(lower.operands, lower.map);
          op.setUpperBound(upper.operands, upper.map);
        })
        .Case([&](AffineIfOp op) {
          auto [map, operands] = rewrite(constraintsOf(op));
          op.setConditional(IntegerSet::get(map.getNumDims(),
                                            map.getNumSymbols(),
                                            map.getResults(),
                                            op.getIntegerSet().getEqFlags()),
                            operands);
        });
  }
}

/// Whether `use` is not an operand of a map or a set.
static bool isData(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto loop = dyn_cast<AffineForOp>(user))
    return use.getOperandNumber() >= loop.getNumControlOperands();
  return isa<AffineLoadOp, AffineStoreOp>(user)
             ? use.getOperandNumber() == 0
             : !isa<AffineApplyOp, AffineIfOp>(user);
}

void dspc::substituteIn(Operation *root, Value value,
                        const AppliedMap &replacement) {
  rewriteMapsIn(root, value, [&](const AppliedMap &map) {
    return substitute(map, value, replacement);
  });
  bool isPlain =
      replacement.operands.size() == 1 &&
      isa<AffineDimExpr, AffineSymbolExpr>(replacement.map.getResult(0));
  for (OpOperand *use :
       llvm::to_vector(llvm::make_pointer_range(value.getUses())))
    if (Operation *user = use->getOwner();
        root->isAncestor(user) && isData(*use)) {
      OpBuilder b(user);
      use->set(isPlain
                   ? replacement.operands.front()
                   : AffineApplyOp::create(b, user->getLoc(), replacement.map,
                                           replacement.operands));
    }
}

void dspc::inlineApply(AffineApplyOp apply) {
  substituteIn(apply->getParentOp(), apply,
               composed({apply.getMap(), apply.getOperands()}));
  apply.erase();
}

AppliedMap MemoryAccess::subscripts() const {
  if (!isExact())
    return {AffineMap::get(op->getContext()), {}};
  return {op->getAttrOfType<AffineMapAttr>("map").getValue(),
          op->getOperands().drop_front(isStore() ? 2 : 1)};
}

bool MemoryAccess::isSameElement(const MemoryAccess &other) const {
  if (array() != other.array() || !isExact() || !other.isExact())
    return false;
  AppliedMap gaps = subtract(subscripts(), other.subscripts());
  return llvm::all_of(gaps.map.getResults(),
                      [](AffineExpr gap) { return gap == 0; });
}

bool MemoryAccess::dependsOn(Value counter) const {
  return !isExact() || ::dependsOn(subscripts(), counter);
}

bool MemoryAccess::slides(Value counter, Value other) const {
  AppliedMap map = subscripts();
  return llvm::any_of(llvm::seq(map.map.getNumResults()), [&](unsigned i) {
    return coefficientOf(map, i, counter) != 0 &&
           coefficientOf(map, i, other) != 0;
  });
}

std::optional<int64_t> MemoryAccess::strideAlong(Value counter) const {
  SmallVector<int64_t> strides;
  int64_t offset = 0, total = 0;
  if (!isExact() || failed(type().getStridesAndOffset(strides, offset)))
    return std::nullopt;
  AppliedMap map = subscripts();
  for (auto [position, stride] : llvm::enumerate(strides)) {
    std::optional<int64_t> coefficient = coefficientOf(map, position, counter);
    if (coefficient == 0)
      continue;
    int64_t step = 0;
    if (!coefficient || ShapedType::isDynamic(stride) ||
        llvm::MulOverflow(*coefficient, stride, step) ||
        llvm::AddOverflow(total, step, total))
      return std::nullopt;
  }
  return total;
}

SmallVector<MemoryAccess> dspc::accessesIn(Operation *root) {
  SmallVector<MemoryAccess> accesses;
  root->walk([&](Operation *op) {
    if (isa<AffineLoadOp, AffineStoreOp>(op))
      accesses.emplace_back(op);
    if (auto inexact = dyn_cast<spec::MayAccessOp>(op))
      for (Value array : inexact.getArrays())
        accesses.emplace_back(inexact, array);
  });
  return accesses;
}

SmallVector<AffineForOp> dspc::loopsWith(Block &block, StringRef name) {
  SmallVector<AffineForOp> loops;
  block.walk([&](AffineForOp loop) {
    if (loop->hasAttr(name))
      loops.push_back(loop);
  });
  return loops;
}

bool dspc::precedes(Operation *lhs, Operation *rhs) {
  if (rhs->isAncestor(lhs) || lhs->isAncestor(rhs))
    return !rhs->isAncestor(lhs);
  while (!lhs->getParentOp()->isAncestor(rhs))
    lhs = lhs->getParentOp();
  Operation *other = lhs->getBlock()->findAncestorOpInBlock(*rhs);
  return other ? lhs->isBeforeInBlock(other)
               : lhs->getParentRegion()->getRegionNumber() == 0;
}

SmallVector<std::optional<int64_t>> dspc::gapsBetween(const AppliedMap &lhs,
                                                      const AppliedMap &rhs) {
  return llvm::map_to_vector(
      subtract(lhs, rhs).map.getResults(), [](AffineExpr gap) {
        auto number = dyn_cast<AffineConstantExpr>(gap);
        return number ? std::optional(number.getValue()) : std::nullopt;
      });
}

std::optional<int64_t> dspc::plainTrips(AffineForOp loop) {
  std::optional<int64_t> least;
  for (AffineExpr length :
       differences(upperBoundOf(loop), lowerBoundOf(loop)).map.getResults())
    if (auto number = dyn_cast<AffineConstantExpr>(length))
      least = std::min(
          least.value_or(INT64_MAX),
          llvm::divideCeilSigned(number.getValue(), loop.getStepAsInt()));
  return least;
}

bool MemoryAccess::plainlyMisses(const MemoryAccess &other) const {
  return isExact() && other.isExact() &&
         llvm::any_of(
             gapsBetween(subscripts(), other.subscripts()),
             [](std::optional<int64_t> gap) { return gap.value_or(0) != 0; });
}

static bool isZero(std::optional<int64_t> gap) { return gap == 0; }

bool MemoryAccess::follows(const MemoryAccess &earlier, Value counter,
                           int64_t distance) const {
  return array() == earlier.array() &&
         llvm::all_of(gapsBetween(earlier.subscripts(),
                                  substitute(subscripts(), counter,
                                             plus(counter, distance))),
                      isZero);
}

std::optional<int64_t> MemoryAccess::gapInRow(const MemoryAccess &other) const {
  if (array() != other.array())
    return std::nullopt;
  auto gaps = gapsBetween(subscripts(), other.subscripts());
  return llvm::all_of(llvm::drop_end(gaps), isZero) ? gaps.back()
                                                    : std::nullopt;
}

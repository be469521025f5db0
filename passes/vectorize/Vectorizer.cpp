//===- Vectorizer.cpp - A loop's body for several iterations at once ------===//

#include "passes/vectorize/Vectorizer.h"

#include "support/Speculation.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static bool isFloatVector(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type && isa<FloatType>(type.getElementType());
}

void Vectorizer::run(Value active, const Occupancy *counts) {
  occupancy = counts;
  if (active) {
    Type narrow = b.getI32Type();
    mask = arith::CmpIOp::create(
        b, arith::CmpIPredicate::slt, laneNumbers(narrow),
        broadcast(arith::IndexCastOp::create(b, narrow, active)));
  }
  copies.map(counter, arith::AddIOp::create(b, broadcast(first),
                                            laneNumbers(b.getIndexType()))
                          .getResult());
  widenBlock(*loop.getBody());
}

VectorType Vectorizer::wide(Type type) const {
  return VectorType::get({lanes}, type);
}

Value Vectorizer::broadcast(Value scalar) {
  return vector::BroadcastOp::create(b, wide(scalar.getType()), scalar);
}

Value Vectorizer::splat(Type type, int64_t number) {
  TypedAttr value =
      isa<FloatType>(type)
          ? TypedAttr(b.getFloatAttr(type, static_cast<double>(number)))
          : b.getIntegerAttr(type, number);
  return arith::ConstantOp::create(b,
                                   DenseElementsAttr::get(wide(type), value));
}

Value Vectorizer::laneNumbers(Type type) {
  auto numbers = llvm::map_to_vector(
      llvm::seq<int64_t>(lanes),
      [&](int64_t lane) -> Attribute { return b.getIntegerAttr(type, lane); });
  return arith::ConstantOp::create(b,
                                   DenseElementsAttr::get(wide(type), numbers));
}

Value Vectorizer::vectorOf(Value value) {
  Value copy = copies.lookupOrDefault(value);
  return varying.contains(value) ? copy : broadcast(copy);
}

SmallVector<Value> Vectorizer::passedTo(ValueRange values,
                                        ValueRange receivers) {
  SmallVector<Value> result;
  for (auto [value, receiver] : llvm::zip_equal(values, receivers))
    result.push_back(varying.contains(receiver)
                         ? vectorOf(value)
                         : copies.lookupOrDefault(value));
  return result;
}

void Vectorizer::widenBlock(Block &block) {
  for (Operation &op : block.without_terminator()) {
    b.setLoc(op.getLoc());
    widen(&op);
  }
}

void Vectorizer::widen(Operation *op) {
  if (isa<AffineLoadOp, AffineStoreOp>(op))
    return widenAccess(MemoryAccess(op));
  if (isa<scf::IfOp, AffineIfOp>(op) && varying.anyOf(op->getOperands()))
    return flattenBranch(op);
  if (auto inner = dyn_cast<AffineForOp>(op); inner && !mask) {
    SmallVector<MemoryAccess> crossing = findCrossing(inner, counter);
    int64_t length = std::max<int64_t>(runLength(crossing, natural),
                                       findNarrowSums(inner).empty() ? 1 : 2);
    if (length > 1 && lanes >= natural)
      return widenInRuns(inner, crossing, length);
  }
  if (op->getNumRegions() != 0)
    return keepStructure(op);
  if (!varying.anyOf(op->getOperands())) {
    b.clone(*op, copies);
    return;
  }
  if (auto apply = dyn_cast<AffineApplyOp>(op))
    return copies.map(apply.getResult(),
                      evaluate({apply.getMap(), apply.getOperands()}).front());

  bool isRisky = mask && !maySpeculate(op);
  Operation *copy = op->clone();
  for (OpOperand &operand : op->getOpOperands()) {
    Value vector = vectorOf(operand.get());
    std::optional<int64_t> idle =
        isRisky ? harmlessValue(operand) : std::nullopt;
    copy->setOperand(operand.getOperandNumber(),
                     idle ? withIdleLanes(vector, *idle) : vector);
  }
  for (Value result : copy->getResults()) {
    if (isRisky && isa<FloatType>(result.getType()))
      zeroOutside[result] = mask;
    result.setType(wide(result.getType()));
  }
  b.insert(copy);
  if (rejectsOrdinaryNumbers(op))
    return copies.map(op->getResult(0), fillRegister(copy));
  copies.map(op->getResults(), copy->getResults());
}

Value Vectorizer::fillRegister(Operation *op) {
  constexpr int64_t leastRegisterBits = 128;
  Type element = getElementTypeOrSelf(op->getOperand(0));
  auto filled = static_cast<int64_t>(llvm::alignTo(
      lanes, std::max<int64_t>(
                 leastRegisterBits / element.getIntOrFloatBitWidth(), 1)));
  Value result = op->getResult(0);
  if (lanes == filled)
    return result;
  auto firstLanes = llvm::to_vector(llvm::seq(lanes)), padded = firstLanes;
  padded.resize(filled, lanes);
  b.setInsertionPoint(op);
  for (OpOperand &operand : op->getOpOperands())
    operand.set(spec::FenceOp::create(
        b, vector::ShuffleOp::create(
               b, operand.get(),
               splat(element, harmlessValue(operand).value_or(1)), padded)));
  b.setInsertionPointAfter(op);
  result.setType(VectorType::get({filled}, getElementTypeOrSelf(result)));
  return vector::ShuffleOp::create(b, result, result, firstLanes);
}

Value Vectorizer::withIdleLanes(Value vector, int64_t number) {
  if (number == 0 && zeroOutside.lookup(vector) == mask)
    return vector;
  Type element = getElementTypeOrSelf(vector);
  Value chosen =
      arith::SelectOp::create(b, mask, vector, splat(element, number));
  // LLVM sees no harm in an exception, and would choose after the op instead.
  return isa<FloatType>(element) ? spec::FenceOp::create(b, chosen) : chosen;
}

void Vectorizer::zeroIdleFloats(MutableArrayRef<Value> values) {
  for (Value &value : values)
    if (mask && isFloatVector(value))
      value = withIdleLanes(value, 0);
}

void Vectorizer::keepStructure(Operation *op) {
  auto inner = dyn_cast<AffineForOp>(op);
  SmallVector<Value> inits = inner
                                 ? passedTo(inner.getInits(), op->getResults())
                                 : SmallVector<Value>();
  // Lanes that are off must not keep a loop going.
  if (auto flag = op->getAttrOfType<IntegerAttr>(spec::aliveAttrName);
      flag && mask && varying.contains(op->getResult(flag.getInt())))
    inits[flag.getInt()] = arith::SelectOp::create(
        b, mask, inits[flag.getInt()], splat(b.getI1Type(), 0));
  // A sum that starts at zero in those lanes needs no choice in each step.
  zeroIdleFloats(inits);
  auto noteZeros = [&](ValueRange carried) {
    for (Value value : carried)
      if (inner && isFloatVector(value))
        zeroOutside[value] = mask;
  };
  // A bound may name the counter without depending on it.
  IRMapping outer;
  for (Value operand : op->getOperands())
    outer.map(operand, copies.lookupOrDefault(operand));
  Operation *copy = b.cloneWithoutRegions(*op, outer);
  if (inner) {
    auto widened = cast<AffineForOp>(copy);
    widened.getInitsMutable().assign(inits);
    AppliedMap lower = scalar(lowerBoundOf(inner)),
               upper = scalar(upperBoundOf(inner));
    widened.setLowerBound(lower.operands, lower.map);
    widened.setUpperBound(upper.operands, upper.map);
  }
  for (auto [from, to] : llvm::zip_equal(op->getResults(), copy->getResults()))
    if (varying.contains(from))
      to.setType(wide(from.getType()));
  copies.map(op->getResults(), copy->getResults());
  noteZeros(copy->getResults());

  OpBuilder::InsertionGuard restore(b);
  for (auto [from, to] : llvm::zip_equal(op->getRegions(), copy->getRegions()))
    for (Block &block : from) {
      Block *widened = b.createBlock(&to);
      for (Value argument : block.getArguments()) {
        Type type = varying.contains(argument) ? wide(argument.getType())
                                               : argument.getType();
        copies.map(argument,
                   Value(widened->addArgument(type, argument.getLoc())));
      }
      noteZeros(widened->getArguments());
      auto flag = op->getAttrOfType<IntegerAttr>(spec::aliveAttrName);
      Value busy = flag ? widened->getArgument(flag.getInt() + 1) : mask;
      busy = busy && isa<VectorType>(busy.getType()) ? busy : mask;
      if (inner && busy && occupancy)
        occupancy->addStep(inner, busy, b);
      widenBlock(block);
      Operation *yield = block.getTerminator();
      SmallVector<Value> results =
          passedTo(yield->getOperands(), op->getResults());
      if (inner)
        zeroIdleFloats(results);
      b.clone(*yield)->setOperands(results);
    }
}

AppliedMap Vectorizer::scalar(const AppliedMap &map) const {
  AppliedMap result = composed(map);
  for (Value &operand : result.operands)
    operand = operand == counter ? first : copies.lookupOrDefault(operand);
  return result;
}

SmallVector<Value> Vectorizer::evaluateInLane(const AppliedMap &map,
                                              int64_t lane) {
  auto [shifted, operands] =
      scalar(substitute(map, counter, plus(counter, lane)));
  return *expandAffineMap(b, b.getLoc(), shifted, operands);
}

SmallVector<Value> Vectorizer::evaluate(const AppliedMap &map) {
  SmallVector<Value> results;
  for (unsigned i : llvm::seq(map.map.getNumResults())) {
    AppliedMap one = {map.map.getSubMap({i}), map.operands};
    if (std::optional<int64_t> slope = coefficientOf(map, i, counter)) {
      Value steps = arith::MulIOp::create(b, laneNumbers(b.getIndexType()),
                                          splat(b.getIndexType(), *slope));
      results.push_back(arith::AddIOp::create(
          b, broadcast(evaluateInLane(one, 0).front()), steps));
    } else {
      results.push_back(gather(b.getIndexType(), [&](int64_t lane) {
        return evaluateInLane(one, lane).front();
      }));
    }
  }
  return results;
}

Value Vectorizer::conditionOf(Operation *branch) {
  auto affine = dyn_cast<AffineIfOp>(branch);
  if (!affine)
    return vectorOf(branch->getOperand(0));
  IntegerSet set = affine.getIntegerSet();
  Value result = splat(b.getI1Type(), 1);
  for (auto [value, isEquality] :
       llvm::zip_equal(evaluate(constraintsOf(affine)), set.getEqFlags())) {
    auto predicate =
        isEquality ? arith::CmpIPredicate::eq : arith::CmpIPredicate::sge;
    result = arith::AndIOp::create(
        b, result,
        arith::CmpIOp::create(b, predicate, value, splat(b.getIndexType(), 0)));
  }
  return result;
}

bool Vectorizer::isMaskable(Operation *op) const {
  if (!isa<AffineLoadOp, AffineStoreOp>(op))
    return isa<scf::IfOp, AffineIfOp>(op) ||
           op->hasTrait<OpTrait::IsTerminator>() ||
           (op->getNumRegions() == 0 && varying.anyOf(op->getOperands()));
  // The pointer to a row is read once for all lanes.
  MemoryAccess access(op);
  auto view = access.array().getDefiningOp<spec::ViewOp>();
  return access.dependsOn(counter) && !(view && view.hasTable());
}

bool Vectorizer::needsActiveLane(Block &block) const {
  return block
      .walk([&](Operation *op) {
        return WalkResult(success(maySpeculate(op) || isMaskable(op)));
      })
      .wasInterrupted();
}

SmallVector<Value> Vectorizer::widenMasked(Block &block, Operation *branch) {
  auto widenAndYield = [&] {
    widenBlock(block);
    return passedTo(block.getTerminator()->getOperands(), branch->getResults());
  };
  if (!needsActiveLane(block))
    return widenAndYield();
  Value any = vector::ReductionOp::create(b, vector::CombiningKind::OR, mask);
  auto types = llvm::map_to_vector(
      branch->getResultTypes(), [&](Type type) -> Type { return wide(type); });
  auto test = scf::IfOp::create(b, types, any, /*addThenBlock=*/true,
                                /*addElseBlock=*/true);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToEnd(test.thenBlock());
  scf::YieldOp::create(b, widenAndYield());
  b.setInsertionPointToEnd(test.elseBlock());
  scf::YieldOp::create(
      b, llvm::map_to_vector(branch->getResultTypes(),
                             [&](Type type) { return splat(type, 0); }));
  return test.getResults();
}

void Vectorizer::flattenBranch(Operation *branch) {
  Value condition = conditionOf(branch);
  SmallVector<Value> results[2];
  for (Region &region : branch->getRegions())
    for (Block &block : region) {
      unsigned side = region.getRegionNumber();
      Value taken = side == 0 ? condition
                              : arith::XOrIOp::create(b, condition,
                                                      splat(b.getI1Type(), 1));
      // Unlike `and`, a select hides poison in the lanes that are off.
      if (mask)
        taken =
            arith::SelectOp::create(b, mask, taken, splat(b.getI1Type(), 0));
      llvm::SaveAndRestore narrower(mask, taken);
      results[side] = widenMasked(block, branch);
    }
  for (auto [result, then, otherwise] :
       llvm::zip(branch->getResults(), results[0], results[1]))
    copies.map(
        Value(result),
        arith::SelectOp::create(b, condition, then, otherwise).getResult());
}

//===- Vectorizer.cpp - A loop's body for several iterations at once ------===//

#include "passes/vectorize/Vectorizer.h"
#include "passes/vectorize/RowSums.h"
#include "support/Calls.h"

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

void dspc::markFinished(scf::ForOp loop) {
  MLIRContext *context = loop.getContext();
  BoolAttr yes = BoolAttr::get(context, true);
  auto unroll = LLVM::LoopUnrollAttr::get(context, yes, {}, {}, {}, {}, {}, {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, {}, unroll, {}, {}, {},
                                       {}, {}, {}, {}, yes, {}, {}, {}));
}

void Vectorizer::run(Value active, const Occupancy *counts) {
  occupancy = counts;
  if (active)
    mask = lanesBelow(active);
  mapCounter();
  widenBlock(*loop.getBody());
}

SmallVector<Value> Vectorizer::carry(ValueRange vectors, Value active) {
  copies.map(loop.getRegionIterArgs(), vectors);
  run(active);
  SmallVector<Value> results;
  for (auto [next, before] : llvm::zip_equal(loop.getYieldedValues(), vectors))
    results.push_back(
        mask ? arith::SelectOp::create(b, mask, vectorOf(next), before)
             : vectorOf(next));
  return results;
}

void Vectorizer::mapCounter() {
  copies.map(counter, arith::AddIOp::create(b, broadcast(first),
                                            laneNumbers(b.getIndexType()))
                          .getResult());
}

Value Vectorizer::lanesBelow(Value count) {
  Type narrow = b.getI32Type();
  Value numbers = laneNumbers(narrow);
  return arith::CmpIOp::create(
      b, arith::CmpIPredicate::slt, numbers,
      broadcast(arith::IndexCastOp::create(b, narrow, count)));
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
    if (unsigned width = findRowSumWidth(inner, counter, lanes);
        width != 0 && llvm::all_of(inner.getResults(), [&](Value sum) {
          return varying.contains(sum);
        }))
      return sumAlongRows(inner, width);
    SmallVector<MemoryAccess> crossing = findCrossing(inner, counter);
    int64_t length = std::max<int64_t>(runLength(crossing, natural),
                                       findNarrowSums(inner).empty() ? 1 : 2);
    if (length > 1 && lanes >= natural)
      return widenInRuns(inner, crossing, length);
  }
  if (isRareCall(op) && varying.anyOf(op->getResults()))
    return copies.map(op->getResult(0), callInEachLane(op));
  if (isLookup(op) && varying.anyOf(op->getResults()))
    return copies.map(op->getResult(0),
                      loadEachLane(cast<spec::MayAccessOp>(op)));
  if (op->getNumRegions() != 0)
    return keepStructure(op);
  // Only a lookup takes an address that varies, and computes it by itself.
  if (isa<LLVM::GEPOp>(op) && varying.contains(op->getResult(0)))
    return;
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
    Value vector = isa<arith::SelectOp>(op) && operand.getOperandNumber() == 0
                       ? maskOf(operand.get())
                       : vectorOf(operand.get());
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

Value Vectorizer::maskOf(Value condition) {
  auto test = condition.getDefiningOp<arith::CmpFOp>();
  if (!test || varying.contains(condition) || !loop->isAncestor(test))
    return vectorOf(condition);
  // LLVM would compare the scalars, and take long to make a mask of that.
  Value lhs = spec::FenceOp::create(b, vectorOf(test.getLhs()));
  return arith::CmpFOp::create(b, test.getPredicate(), lhs,
                               vectorOf(test.getRhs()));
}

Value Vectorizer::callInEachLane(Operation *op) {
  Operation *call =
      op->getNumRegions() == 0 ? op : &op->getRegion(0).front().front();
  auto operands = llvm::map_to_vector(
      call->getOperands(), [&](Value operand) { return vectorOf(operand); });
  auto index = [&](int64_t number) -> Value {
    return arith::ConstantIndexOp::create(b, number);
  };
  Value start = splat(call->getResult(0).getType(), 0), zero = index(0),
        end = index(lanes);
  auto each = scf::ForOp::create(b, zero, end, index(1), start);
  markFinished(each);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToEnd(each.getBody());
  Value lane = each.getInductionVar(), results = each.getRegionIterArg(0);
  if (mask) {
    // LLVM is poor at picking a lane of booleans by a variable.
    Value flags = arith::ExtUIOp::create(b, wide(b.getI32Type()), mask);
    Value isOn = arith::TruncIOp::create(
        b, b.getI1Type(), vector::ExtractOp::create(b, flags, lane));
    auto test =
        scf::IfOp::create(b, results.getType(), isOn, /*withElseRegion=*/true);
    scf::YieldOp::create(b, test.getResults());
    b.setInsertionPointToEnd(test.elseBlock());
    scf::YieldOp::create(b, results);
    b.setInsertionPointToEnd(test.thenBlock());
  }
  IRMapping numbers;
  for (auto [operand, vector] : llvm::zip_equal(call->getOperands(), operands))
    numbers.map(operand,
                vector::ExtractOp::create(b, vector, lane).getResult());
  scf::YieldOp::create(
      b, vector::InsertOp::create(b, b.clone(*call, numbers)->getResult(0),
                                  results, lane)
             .getResult());
  return each.getResult(0);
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

void Vectorizer::widenMasked(Block &block, Operation *branch, Value condition,
                             SmallVectorImpl<Value> &results) {
  auto widenAndChoose = [&] {
    widenBlock(block);
    SmallVector<Value> own =
        passedTo(block.getTerminator()->getOperands(), branch->getResults());
    for (auto [value, earlier] : llvm::zip(own, results))
      value = arith::SelectOp::create(b, condition, value, earlier);
    return own;
  };
  // A single loop has nothing else to hide idle loads and stores behind.
  bool isWorthSkipping =
      isa<spec::VersionOp>(loop->getParentOp()) &&
      branch->getParentOfType<AffineForOp>() == loop &&
      block
          .walk([](Operation *op) {
            return WalkResult(failure(isa<AffineLoadOp, AffineStoreOp>(op)));
          })
          .wasInterrupted();
  if (!needsActiveLane(block) && !isWorthSkipping) {
    results = widenAndChoose();
    return;
  }
  Value any = vector::ReductionOp::create(b, vector::CombiningKind::OR, mask);
  if (isRareBranch(branch))
    any = markRare(any, b);
  auto types = llvm::map_to_vector(
      branch->getResultTypes(), [&](Type type) -> Type { return wide(type); });
  auto test = scf::IfOp::create(b, types, any, /*addThenBlock=*/true,
                                /*addElseBlock=*/true);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToEnd(test.thenBlock());
  scf::YieldOp::create(b, widenAndChoose());
  b.setInsertionPointToEnd(test.elseBlock());
  if (results.empty())
    for (Type type : branch->getResultTypes())
      results.push_back(splat(type, 0));
  scf::YieldOp::create(b, results);
  results.assign(test.result_begin(), test.result_end());
}

void Vectorizer::flattenBranch(Operation *branch) {
  Value condition = conditionOf(branch);
  SmallVector<Region *, 2> sides =
      llvm::to_vector<2>(llvm::make_pointer_range(branch->getRegions()));
  // A side that may be skipped comes last, and then so does the choice.
  if (!sides.back()->empty() &&
      sides.back()->front().without_terminator().empty())
    std::swap(sides.front(), sides.back());
  SmallVector<Value> results;
  for (Region *side : sides)
    for (Block &block : *side) {
      Value own =
          side->getRegionNumber() == 0
              ? condition
              : arith::XOrIOp::create(b, condition, splat(b.getI1Type(), 1));
      // Unlike `and`, a select hides poison in the lanes that are off.
      llvm::SaveAndRestore narrower(
          mask,
          mask ? arith::SelectOp::create(b, mask, own, splat(b.getI1Type(), 0))
               : own);
      widenMasked(block, branch, own, results);
    }
  copies.map(branch->getResults(), results);
}

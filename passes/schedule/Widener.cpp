//===- Widener.cpp - A loop's body for several iterations at once ---------===//

#include "passes/schedule/Widener.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

namespace {
class Widener {
public:
  Widener(AffineForOp loop, const Varying &varying, unsigned lanes, Value first,
          OpBuilder &builder)
      : counter(loop.getInductionVar()), varying(varying), lanes(lanes),
        first(first), b(loop.getLoc(), builder) {}

  void run(Block &body, Value active) {
    if (active) {
      Type narrow = b.getI32Type();
      mask = arith::CmpIOp::create(
          b, arith::CmpIPredicate::slt, laneNumbers(narrow),
          broadcast(arith::IndexCastOp::create(b, narrow, active)));
    }
    copies.map(counter, arith::AddIOp::create(b, broadcast(first),
                                              laneNumbers(b.getIndexType()))
                            .getResult());
    widenBlock(body);
  }

private:
  VectorType wide(Type type) const { return VectorType::get({lanes}, type); }
  Value broadcast(Value scalar) {
    return vector::BroadcastOp::create(b, wide(scalar.getType()), scalar);
  }
  Value splat(Type type, int64_t number) {
    TypedAttr value =
        number == 0 ? b.getZeroAttr(type) : b.getIntegerAttr(type, number);
    return arith::ConstantOp::create(b,
                                     DenseElementsAttr::get(wide(type), value));
  }
  Value laneNumbers(Type type) {
    auto numbers = llvm::map_to_vector(llvm::seq<int64_t>(lanes),
                                       [&](int64_t lane) -> Attribute {
                                         return b.getIntegerAttr(type, lane);
                                       });
    return arith::ConstantOp::create(
        b, DenseElementsAttr::get(wide(type), numbers));
  }

  Value vectorOf(Value value) {
    Value copy = copies.lookupOrDefault(value);
    return varying.contains(value) ? copy : broadcast(copy);
  }

  /// The copies of `values`, as vectors where their `receivers` vary.
  SmallVector<Value> passedTo(ValueRange values, ValueRange receivers) {
    SmallVector<Value> result;
    for (auto [value, receiver] : llvm::zip_equal(values, receivers))
      result.push_back(varying.contains(receiver)
                           ? vectorOf(value)
                           : copies.lookupOrDefault(value));
    return result;
  }

  void widenBlock(Block &block) {
    for (Operation &op : block.without_terminator()) {
      b.setLoc(op.getLoc());
      widen(&op);
    }
  }

  void widen(Operation *op) {
    if (isa<AffineLoadOp, AffineStoreOp>(op))
      return widenAccess(MemoryAccess(op));
    if (isa<scf::IfOp, AffineIfOp>(op) && varying.anyOf(op->getOperands()))
      return flattenBranch(op);
    if (op->getNumRegions() != 0)
      return keepStructure(op);
    if (!varying.anyOf(op->getOperands())) {
      b.clone(*op, copies);
      return;
    }
    if (auto apply = dyn_cast<AffineApplyOp>(op))
      return copies.map(
          apply.getResult(),
          evaluate({apply.getMap(), apply.getOperands()}).front());

    Operation *copy = op->clone();
    copy->setOperands(llvm::map_to_vector(
        op->getOperands(), [&](Value value) { return vectorOf(value); }));
    if (mask &&
        isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
            op) &&
        !isPure(op))
      copy->setOperand(
          1, arith::SelectOp::create(b, mask, copy->getOperand(1),
                                     splat(op->getOperand(1).getType(), 1)));
    if (mask && isa<spec::SqrtOp>(op))
      copy->setOperand(
          0, arith::SelectOp::create(b, mask, copy->getOperand(0),
                                     splat(op->getOperand(0).getType(), 0)));
    for (Value result : copy->getResults())
      result.setType(wide(result.getType()));
    copies.map(op->getResults(), b.insert(copy)->getResults());
  }

  /// Loops, and conditions on which all lanes agree.
  void keepStructure(Operation *op) {
    auto loop = dyn_cast<AffineForOp>(op);
    SmallVector<Value> inits = loop
                                   ? passedTo(loop.getInits(), op->getResults())
                                   : SmallVector<Value>();
    // Lanes that are off must not keep a loop going.
    if (auto flag = op->getAttrOfType<IntegerAttr>(spec::aliveAttrName);
        flag && mask && varying.contains(op->getResult(flag.getInt())))
      inits[flag.getInt()] = arith::SelectOp::create(
          b, mask, inits[flag.getInt()], splat(b.getI1Type(), 0));
    // A bound may name the counter without depending on it.
    IRMapping outer;
    for (Value operand : op->getOperands())
      outer.map(operand, copies.lookupOrDefault(operand));
    Operation *copy = b.cloneWithoutRegions(*op, outer);
    if (loop) {
      auto widened = cast<AffineForOp>(copy);
      widened.getInitsMutable().assign(inits);
      AppliedMap lower = scalar(lowerBoundOf(loop)),
                 upper = scalar(upperBoundOf(loop));
      widened.setLowerBound(lower.operands, lower.map);
      widened.setUpperBound(upper.operands, upper.map);
    }
    for (auto [from, to] :
         llvm::zip_equal(op->getResults(), copy->getResults()))
      if (varying.contains(from))
        to.setType(wide(from.getType()));
    copies.map(op->getResults(), copy->getResults());

    OpBuilder::InsertionGuard restore(b);
    for (auto [from, to] :
         llvm::zip_equal(op->getRegions(), copy->getRegions()))
      for (Block &block : from) {
        Block *inner = b.createBlock(&to);
        for (Value argument : block.getArguments()) {
          Type type = varying.contains(argument) ? wide(argument.getType())
                                                 : argument.getType();
          copies.map(argument,
                     Value(inner->addArgument(type, argument.getLoc())));
        }
        widenBlock(block);
        Operation *yield = block.getTerminator();
        SmallVector<Value> results =
            passedTo(yield->getOperands(), op->getResults());
        b.clone(*yield)->setOperands(results);
      }
  }

  /// `map` on the copies of its operands; the counter stays as it is.
  AppliedMap scalar(const AppliedMap &map) const {
    AppliedMap result = composed(map);
    for (Value &operand : result.operands)
      operand = operand == counter ? first : copies.lookupOrDefault(operand);
    return result;
  }

  SmallVector<Value> evaluateInLane(const AppliedMap &map, int64_t lane) {
    auto [shifted, operands] =
        scalar(substitute(map, counter, plus(counter, lane)));
    return *expandAffineMap(b, b.getLoc(), shifted, operands);
  }

  SmallVector<Value> evaluate(const AppliedMap &map) {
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

  Value gather(Type type, function_ref<Value(int64_t)> element) {
    Value result = splat(type, 0);
    for (int64_t lane : llvm::seq<int64_t>(lanes))
      result = vector::InsertOp::create(b, element(lane), result, lane);
    return result;
  }

  Value reversed(Value value) {
    return vector::ShuffleOp::create(
        b, value, value,
        llvm::to_vector(llvm::reverse(llvm::seq<int64_t>(lanes))));
  }

  /// Loads whole vectors from the lowest lane's element to the highest's, and
  /// picks the lanes from them.
  Value loadInterleaved(const MemoryAccess &access) {
    int64_t stride = *access.strideAlong(counter),
            span = std::abs(stride) * (lanes - 1);
    SmallVector<Value> lowest =
        evaluateInLane(access.subscripts(), stride < 0 ? lanes - 1 : 0);
    Value result;
    for (int64_t next = 0; next <= span; next += lanes) {
      int64_t offset = std::min(next, span + 1 - lanes);
      SmallVector<Value> start = lowest;
      start.back() = arith::AddIOp::create(
          b, start.back(), arith::ConstantIndexOp::create(b, offset));
      Value part =
          vector::LoadOp::create(b, wide(access.type().getElementType()),
                                 copies.lookupOrDefault(access.array()), start);
      auto picks = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
        int64_t position = stride * lane + (stride < 0 ? span : 0) - offset;
        return position >= 0 && position < lanes ? lanes + position : lane;
      });
      result =
          vector::ShuffleOp::create(b, result ? result : part, part, picks);
    }
    return result;
  }

  void widenAccess(const MemoryAccess &access) {
    Operation *op = access.operation();
    Value array = copies.lookupOrDefault(access.array());
    AppliedMap map = access.subscripts();
    Type element = access.type().getElementType();
    if (!access.isStore() && !varying.contains(op->getResult(0))) {
      auto [uniform, operands] = scalar(map);
      copies.map(op->getResult(0),
                 AffineLoadOp::create(b, array, uniform, operands).getResult());
      return;
    }
    Value stored = access.isStore() ? vectorOf(op->getOperand(0)) : Value();
    if (isInterleavedLoad(access, counter) && lanes > 1)
      return copies.map(op->getResult(0), loadInterleaved(access));
    if (!isContiguous(access, counter)) {
      if (stored)
        for (int64_t lane : llvm::seq<int64_t>(lanes))
          memref::StoreOp::create(b, vector::ExtractOp::create(b, stored, lane),
                                  array, evaluateInLane(map, lane));
      else
        copies.map(op->getResult(0),
                   gather(element, [&](int64_t lane) -> Value {
                     return memref::LoadOp::create(b, array,
                                                   evaluateInLane(map, lane));
                   }));
      return;
    }

    bool isBackwards = access.strideAlong(counter) == -1;
    auto inMemoryOrder = [&](Value value) {
      return isBackwards ? reversed(value) : value;
    };
    SmallVector<Value> start = evaluateInLane(map, isBackwards ? lanes - 1 : 0);
    if (stored && mask)
      vector::MaskedStoreOp::create(b, array, start, inMemoryOrder(mask),
                                    inMemoryOrder(stored));
    else if (stored)
      vector::StoreOp::create(b, inMemoryOrder(stored), array, start);
    else if (mask)
      copies.map(op->getResult(0),
                 inMemoryOrder(vector::MaskedLoadOp::create(
                     b, wide(element), array, start, inMemoryOrder(mask),
                     splat(element, 0))));
    else
      copies.map(op->getResult(0), inMemoryOrder(vector::LoadOp::create(
                                       b, wide(element), array, start)));
  }

  Value conditionOf(Operation *branch) {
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
          arith::CmpIOp::create(b, predicate, value,
                                splat(b.getIndexType(), 0)));
    }
    return result;
  }

  /// Whether `block` does something once for all lanes that may trap.
  bool needsActiveLane(Block &block) const {
    return block
        .walk([&](Operation *op) {
          bool isSafe =
              isPure(op) || isa<scf::IfOp, AffineIfOp, AffineStoreOp>(op) ||
              (op->getNumRegions() == 0 && varying.anyOf(op->getResults()));
          return WalkResult(success(isSafe));
        })
        .wasInterrupted();
  }

  /// Runs `block` for the lanes of `mask`, and returns what it yields.
  SmallVector<Value> widenMasked(Block &block, Operation *branch) {
    auto widenAndYield = [&] {
      widenBlock(block);
      return passedTo(block.getTerminator()->getOperands(),
                      branch->getResults());
    };
    if (!needsActiveLane(block))
      return widenAndYield();
    Value any = vector::ReductionOp::create(b, vector::CombiningKind::OR, mask);
    auto types =
        llvm::map_to_vector(branch->getResultTypes(),
                            [&](Type type) -> Type { return wide(type); });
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

  void flattenBranch(Operation *branch) {
    Value condition = conditionOf(branch);
    SmallVector<Value> results[2];
    for (Region &region : branch->getRegions())
      for (Block &block : region) {
        unsigned side = region.getRegionNumber();
        Value taken =
            side == 0
                ? condition
                : arith::XOrIOp::create(b, condition, splat(b.getI1Type(), 1));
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

  Value counter;
  const Varying &varying;
  int64_t lanes;
  Value first;
  ImplicitLocOpBuilder b;
  IRMapping copies;
  /// The lanes that run the current op; null if all do.
  Value mask;
};
} // namespace

void dspc::widenBody(AffineForOp loop, const Varying &varying, unsigned lanes,
                     Value first, Value active, OpBuilder &b) {
  Widener(loop, varying, lanes, first, b).run(*loop.getBody(), active);
}

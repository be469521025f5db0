//===- NestCopier.cpp - Write the affine copy of a modelled nest ----------===//

#include "passes/widen/NestRaiser.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

double NestRaiser::magnitudeOf(AffineExpr expr, unsigned dims,
                               ValueRange operands) {
  auto result = static_cast<double>(guard.symbolLimit());
  if (auto number = dyn_cast<AffineConstantExpr>(expr)) {
    result = std::abs(static_cast<double>(number.getValue()));
  } else if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
    result = magnitudes.lookup(operands[dim.getPosition()]);
  } else if (auto binary = dyn_cast<AffineBinaryOpExpr>(expr)) {
    double lhs = magnitudeOf(binary.getLHS(), dims, operands);
    double rhs = magnitudeOf(binary.getRHS(), dims, operands);
    result = expr.getKind() == AffineExprKind::Add   ? lhs + rhs
             : expr.getKind() == AffineExprKind::Mul ? lhs * rhs
             : expr.getKind() == AffineExprKind::Mod ? rhs
                                                     : lhs / rhs + 1;
  }
  largest = std::max(largest, result);
  return result;
}

AppliedMap NestRaiser::convert(ArrayRef<isl::pw_aff> functions) {
  AppliedMap result = exprs.map(functions);
  for (AffineExpr expr : result.map.getResults())
    magnitudeOf(expr, result.map.getNumDims(), result.operands);
  return result;
}

AppliedSet NestRaiser::convert(const isl::set &condition) {
  auto build =
      isl::ast_build::from_context(isl::set::universe(condition.space()));
  SmallVector<AppliedSet> tests =
      exprs.alternatives(build.expr_from(condition));
  if (tests.size() != 1)
    isl.fail();
  for (AffineExpr expr : tests.front().set.getConstraints())
    magnitudeOf(expr, tests.front().set.getNumDims(), tests.front().operands);
  return tests.front();
}

void NestRaiser::copyBody(Block &from, Block &to, IRMapping &copies) {
  OpBuilder b = OpBuilder::atBlockEnd(&to);
  for (Operation &op : from.without_terminator())
    copy(&op, b, copies);
  Operation *yield = from.getTerminator();
  if (isa<AffineForOp, AffineIfOp>(to.getParentOp()))
    AffineYieldOp::create(
        b, yield->getLoc(),
        llvm::map_to_vector(yield->getOperands(), [&](Value value) {
          return copies.lookupOrDefault(value);
        }));
  else
    b.clone(*yield, copies);
}

void NestRaiser::copyLoop(scf::ForOp loop, OpBuilder &b, IRMapping &copies) {
  auto [map, operands] = convert(bounds[loop]);
  auto inits = llvm::map_to_vector(loop.getInitArgs(), [&](Value value) {
    return copies.lookupOrDefault(value);
  });
  auto raised = AffineForOp::create(
      b, loop.getLoc(), ValueRange(), b.getConstantAffineMap(0), operands, map,
      1, inits, [](OpBuilder &, Location, Value, ValueRange) {});
  if (std::optional<unsigned> flag = findAliveFlag(loop))
    raised->setAttr(spec::aliveAttrName, b.getI64IntegerAttr(*flag));
  if (Attribute trips = loop->getAttr(spec::tripsAttrName);
      trips && !raised.hasConstantBounds())
    raised->setAttr(spec::tripsAttrName, trips);
  Value counter = raised.getInductionVar(), old = loop.getInductionVar();
  counter.setLoc(old.getLoc());
  double most = INFINITY;
  for (AffineExpr limit : map.getResults())
    most = std::min(most, magnitudeOf(limit, map.getNumDims(), operands));
  magnitudes[counter] = most;
  exprs.bind(old, counter);
  OpBuilder inside = OpBuilder::atBlockEnd(raised.getBody());
  copies.map(old, arith::IndexCastOp::create(inside, loop.getLoc(),
                                             old.getType(), counter)
                      .getResult());
  copies.map(loop.getRegionIterArgs(), raised.getRegionIterArgs());
  copyBody(*loop.getBody(), *raised.getBody(), copies);
  copies.map(loop.getResults(), raised.getResults());
}

void NestRaiser::copyBranch(Operation *op, const Branch &branch, OpBuilder &b,
                            IRMapping &copies) {
  auto [set, operands] = convert(branch.condition);
  auto raised = AffineIfOp::create(b, op->getLoc(), op->getResultTypes(), set,
                                   operands, true);
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      Block &target = raised
                          ->getRegion(region.getRegionNumber() ^
                                      (branch.isInverted ? 1 : 0))
                          .front();
      target.clear();
      copyBody(block, target, copies);
    }
  copies.map(op->getResults(), raised.getResults());
}

Value NestRaiser::copyAccess(Operation *op, ArrayRef<Shapes::Case> cases,
                             Value stored, OpBuilder &b) {
  if (cases.size() == 1) {
    auto [map, operands] = convert(cases.front().subscripts);
    Value view = accesses.elementOf(op)->view;
    if (!stored)
      return AffineLoadOp::create(b, op->getLoc(), view, map, operands);
    AffineStoreOp::create(b, op->getLoc(), stored, view, map, operands);
    return {};
  }
  auto [set, operands] = convert(cases.front().condition);
  auto branch = AffineIfOp::create(b, op->getLoc(), op->getResultTypes(), set,
                                   operands, true);
  for (Region *region : branch.getRegions()) {
    OpBuilder inside = OpBuilder::atBlockBegin(&region->front());
    Value loaded =
        copyAccess(op,
                   region->getRegionNumber() == 0 ? cases.take_front()
                                                  : cases.drop_front(),
                   stored, inside);
    if (loaded)
      AffineYieldOp::create(inside, op->getLoc(), loaded);
  }
  return stored ? Value() : branch.getResult(0);
}

void NestRaiser::copy(Operation *op, OpBuilder &b, IRMapping &copies) {
  if (isa<spec::ExpectOp>(op))
    return;
  if (Value hoisted = guard.hoistedLoad(op)) {
    copies.map(op->getResult(0), hoisted);
  } else if (const Shapes::Element *element = accesses.elementOf(op)) {
    Value stored = isa<LLVM::StoreOp>(op)
                       ? copies.lookupOrDefault(op->getOperand(0))
                       : Value();
    if (Value loaded = copyAccess(op, element->cases, stored, b))
      copies.map(op->getResult(0), loaded);
  } else if (isa<LLVM::LoadOp, LLVM::StoreOp>(op) || isCall(op)) {
    Operation *copy = accesses.approximate(op, op->clone(copies), b);
    copies.map(op->getResults(), copy->getResults());
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    copyLoop(loop, b, copies);
  } else if (Block *side = decided.lookup(op)) {
    for (Operation &inner : side->without_terminator())
      copy(&inner, b, copies);
    for (auto [result, value] : llvm::zip_equal(
             op->getResults(), side->getTerminator()->getOperands()))
      copies.map(Value(result), copies.lookupOrDefault(value));
  } else if (auto found = branches.find(op); found != branches.end()) {
    copyBranch(op, found->second, b, copies);
  } else {
    Operation *clone = b.cloneWithoutRegions(*op, copies);
    for (auto [from, to] :
         llvm::zip_equal(op->getRegions(), clone->getRegions()))
      for (Block &block : from)
        copyBody(block, to.emplaceBlock(), copies);
  }
}

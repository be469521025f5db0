//===- NestRaiser.cpp - One attempt to make a nest affine -----------------===//

#include "passes/widen/NestRaiser.h"

#include "passes/analysis/Remarks.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace dspc;

static constexpr size_t maxAccesses = 256;

NestRaiser::NestRaiser(ArrayRef<Operation *> nest, spec::VersionOp version,
                       unsigned budget)
    : isl(budget), nest(nest), version(version), guard(isl, nest, version),
      formulas(isl, guard), shapes(isl, guard, formulas),
      symbols(version.getContext()), exprs(isl, symbols, version.getLoc()) {}

LogicalResult NestRaiser::reject(const Twine &why) {
  obstacle =
      isl.failed() ? "its analysis needs more than the budget" : why.str();
  return failure();
}

std::string NestRaiser::describeCulprit() const {
  Value culprit = formulas.culprit();
  Operation *op = culprit ? culprit.getDefiningOp() : nullptr;
  if (isa_and_present<LLVM::LoadOp>(op))
    return "depends on " + quoted(op->getLoc(), "a value in memory") +
           ", which may differ between iterations; if it does not, read it "
           "into a local variable first";
  if (isa_and_present<arith::MulIOp>(op) &&
      culprit.getType().getIntOrFloatBitWidth() <= 64)
    return "multiplies two values that both change in the nest";
  if (culprit && (!op || op->getNumRegions() != 0))
    return "depends on a variable that does not change by the same amount in "
           "every iteration";
  return "is not a sum of counters times fixed amounts, or always wraps around";
}

LogicalResult NestRaiser::modelLoop(scf::ForOp loop,
                                    const Guard::Reach &around) {
  std::string name = describeLoop(loop.getInductionVar());
  if (!matchPattern(loop.getLowerBound(), m_Zero()) ||
      !matchPattern(loop.getStep(), m_One()) ||
      !loop.getInductionVar().getType().isInteger(64))
    return reject(name + " does not count an i64 from 0 in steps of 1");
  std::optional<isl::pw_aff> trips = formulas.tripCount(
      loop.getUpperBound(), loop.getUnsignedCmp(), around.domain);
  if (!trips)
    return reject("the bound of " + name + " " + describeCulprit());

  isl::pw_aff counter = guard.addCounter(loop.getInductionVar());
  isl::set started = around.domain.intersect(counter.ge_set(isl.constant(0)));
  isl::set exact = started.intersect(counter.lt_set(*trips));
  if (around.isUnconditional)
    guard.assumeEntered(exact);

  // A loop's bound is a minimum, so try the pieces of the count as one. If that
  // is not it, the constant ones are floors, such as the 1 of a do loop.
  SmallVector<isl::pw_aff> &limits = bounds[loop];
  for (auto &[where, value] : piecesOf(*trips))
    if (where.intersect(exact)
            .intersect(guard.assumptions())
            .is_empty()
            .is_false())
      limits.push_back(value);
  if (limits.empty())
    limits.push_back(isl.constant(0));
  auto domain = [&] {
    isl::set result = started;
    for (const isl::pw_aff &limit : limits)
      result = result.intersect(counter.lt_set(limit));
    return result;
  };
  auto agreement = [&] {
    return domain()
        .subtract(exact)
        .unite(exact.subtract(domain()))
        .complement();
  };
  if (!guard.assumptions().is_subset(agreement()).is_true()) {
    auto isFloor = [](const isl::pw_aff &limit) {
      return toInteger(limit).has_value();
    };
    if (!llvm::all_of(limits, isFloor))
      llvm::erase_if(limits, isFloor);
    if (!guard.assume(agreement(), started))
      return reject("the bound of " + name + " is a choice between formulas");
  }
  guard.setReach(loop.getBody(), {domain(), around.isUnconditional});
  return success();
}

void NestRaiser::modelBranch(scf::IfOp branch, const Guard::Reach &around) {
  if (guard.isInvariant(branch.getCondition()))
    return;
  std::optional<isl::set> taken =
      formulas.condition(branch.getCondition(), around.domain);
  if (!taken)
    return;
  isl::set context = around.domain.intersect(guard.assumptions());
  for (bool isInverted : {false, true}) {
    isl::set condition = (isInverted ? taken->complement() : *taken)
                             .coalesce()
                             .gist(context)
                             .coalesce();
    if (count(condition.n_basic_set()) != 1)
      continue;
    branches[branch] = {condition, isInverted};
    for (Region *region : branch.getRegions())
      for (Block &block : *region)
        guard.setReach(&block, {(region->getRegionNumber() == 1) == isInverted
                                    ? around.domain.intersect(condition)
                                    : around.domain.subtract(condition),
                                false});
    return;
  }
}

LogicalResult NestRaiser::modelControl(Operation *op) {
  Guard::Reach around = guard.reachOf(op->getBlock());
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return modelLoop(loop, around);
  if (isa<scf::IfOp, scf::IndexSwitchOp>(op)) {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        guard.setReach(&block, {around.domain, false});
    if (auto branch = dyn_cast<scf::IfOp>(op))
      modelBranch(branch, around);
    return success();
  }
  if (op->getNumRegions() != 0)
    return reject("it has a loop without a known number of iterations");
  if (!isa<LLVM::LoadOp, LLVM::StoreOp>(op))
    return isMemoryEffectFree(op) ? success()
                                  : reject("'" + op->getName().getStringRef() +
                                           "' has side effects");

  Type type =
      (isa<LLVM::StoreOp>(op) ? op->getOperand(0) : op->getResult(0)).getType();
  bool isWholeBytes = type.isInteger() && type.getIntOrFloatBitWidth() >= 8 &&
                      llvm::isPowerOf2_32(type.getIntOrFloatBitWidth());
  auto isSpecial = [](auto access) {
    return access &&
           (access.getVolatile_() ||
            access.getOrdering() != LLVM::AtomicOrdering::not_atomic ||
            access.getAddr().getType().getAddressSpace() != 0);
  };
  if ((!isWholeBytes && !isa<FloatType, LLVM::LLVMPointerType>(type)) ||
      isSpecial(dyn_cast<LLVM::LoadOp>(op)) ||
      isSpecial(dyn_cast<LLVM::StoreOp>(op)))
    return reject(quoted(op->getLoc(), "an access") +
                  " is not a plain number or pointer");
  return success();
}

LogicalResult NestRaiser::modelAccesses() {
  SmallVector<Operation *> accesses;
  for (Operation *top : nest)
    top->walk([&](Operation *op) {
      if (isa<LLVM::LoadOp, LLVM::StoreOp>(op))
        accesses.push_back(op);
    });
  if (accesses.size() > maxAccesses)
    return reject("it has more than " + Twine(maxAccesses) +
                  " loads and stores");

  SmallVector<Address, 0> addresses;
  for (Operation *op : accesses) {
    std::optional<Address> address = formulas.address(
        op->getOperands().back(), guard.reachOf(op->getBlock()).domain);
    if (!address)
      return reject("the address of " + quoted(op->getLoc(), "an access") +
                    " " + describeCulprit());
    addresses.push_back(*address);
  }
  // Only now is it known which loads the guard has taken over.
  for (auto [op, address] : llvm::zip_equal(accesses, addresses))
    if (!guard.hoistedLoad(op) && failed(shapes.add(op, address)))
      return reject(quoted(op->getLoc(), "an access") +
                    " does not move by whole elements");
  shapes.recover();
  for (Operation *op : accesses)
    if (!guard.hoistedLoad(op))
      for (const isl::pw_aff &subscript : shapes.elementOf(op).subscripts)
        if (count(subscript.coalesce().n_piece()) > 1)
          return reject("a subscript of " + quoted(op->getLoc(), "an access") +
                        " is clamped, or chosen by a condition");
  return success();
}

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
                                                     : lhs;
  }
  largest = std::max(largest, result);
  return result;
}

AppliedMap NestRaiser::convert(ArrayRef<isl::pw_aff> functions) {
  AppliedMap result = exprs.map(
      llvm::map_to_vector(functions, [&](const isl::pw_aff &function) {
        auto pieces = piecesOf(function.coalesce());
        isl::pw_aff only =
            pieces.empty() ? isl.constant(0) : pieces.front().second;
        return isl::ast_build::from_context(only.domain()).expr_from(only);
      }));
  for (AffineExpr expr : result.map.getResults())
    magnitudeOf(expr, result.map.getNumDims(), result.operands);
  return result;
}

void NestRaiser::copyBody(Block &from, Block &to, IRMapping &copies) {
  OpBuilder b = OpBuilder::atBlockEnd(&to);
  for (Operation &op : from.without_terminator())
    copy(&op, b, copies);
  Operation *yield = from.getTerminator();
  if (isa<affine::AffineForOp, affine::AffineIfOp>(to.getParentOp()))
    affine::AffineYieldOp::create(
        b, yield->getLoc(),
        llvm::map_to_vector(yield->getOperands(), [&](Value value) {
          return copies.lookupOrDefault(value);
        }));
  else
    b.clone(*yield, copies);
}

void NestRaiser::copy(Operation *op, OpBuilder &b, IRMapping &copies) {
  Location location = op->getLoc();
  auto copied = [&](Value value) { return copies.lookupOrDefault(value); };
  if (Value hoisted = guard.hoistedLoad(op)) {
    copies.map(op->getResult(0), hoisted);
  } else if (isa<LLVM::LoadOp, LLVM::StoreOp>(op)) {
    const Shapes::Element &element = shapes.elementOf(op);
    auto [map, operands] = convert(element.subscripts);
    if (isa<LLVM::StoreOp>(op))
      affine::AffineStoreOp::create(b, location, copied(op->getOperand(0)),
                                    element.view, map, operands);
    else
      copies.map(op->getResult(0), affine::AffineLoadOp::create(
                                       b, location, element.view, map, operands)
                                       .getResult());
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    auto [map, operands] = convert(bounds[loop]);
    auto raised = affine::AffineForOp::create(
        b, location, ValueRange(), b.getConstantAffineMap(0), operands, map, 1,
        llvm::map_to_vector(loop.getInitArgs(), copied),
        [](OpBuilder &, Location, Value, ValueRange) {});
    Value counter = raised.getInductionVar(), old = loop.getInductionVar();
    counter.setLoc(old.getLoc());
    double most = INFINITY;
    for (AffineExpr limit : map.getResults())
      most = std::min(most, magnitudeOf(limit, map.getNumDims(), operands));
    magnitudes[counter] = most;
    exprs.bind(old, counter);
    OpBuilder inside = OpBuilder::atBlockEnd(raised.getBody());
    copies.map(old, arith::IndexCastOp::create(inside, location, old.getType(),
                                               counter)
                        .getResult());
    copies.map(loop.getRegionIterArgs(), raised.getRegionIterArgs());
    copyBody(*loop.getBody(), *raised.getBody(), copies);
    copies.map(loop.getResults(), raised.getResults());
  } else if (auto found = branches.find(op); found != branches.end()) {
    const auto &[condition, isInverted] = found->second;
    auto build =
        isl::ast_build::from_context(isl::set::universe(condition.space()));
    SmallVector<AppliedSet> tests =
        exprs.alternatives(build.expr_from(condition));
    if (tests.size() != 1)
      isl.fail();
    auto &[set, operands] = tests.front();
    for (AffineExpr expr : set.getConstraints())
      magnitudeOf(expr, set.getNumDims(), operands);
    auto raised = affine::AffineIfOp::create(b, location, op->getResultTypes(),
                                             set, operands, true);
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        Block &target =
            raised->getRegion(region.getRegionNumber() ^ (isInverted ? 1 : 0))
                .front();
        target.clear();
        copyBody(block, target, copies);
      }
    copies.map(op->getResults(), raised.getResults());
  } else {
    Operation *clone = b.cloneWithoutRegions(*op, copies);
    for (auto [from, to] :
         llvm::zip_equal(op->getRegions(), clone->getRegions()))
      for (Block &block : from)
        copyBody(block, to.emplaceBlock(), copies);
  }
}

LogicalResult NestRaiser::run(IRMapping &copies) {
  for (Operation *top : nest)
    if (top->walk<WalkOrder::PreOrder>(
               [&](Operation *op) -> WalkResult { return modelControl(op); })
            .wasInterrupted())
      return failure();
  if (failed(modelAccesses()))
    return failure();
  if (!guard.assumptions().is_empty().is_false())
    return reject("its loops cannot all be entered");
  guard.requireAssumptions();
  formulas.requireRanges();
  shapes.createViews();

  // Later passes multiply and add these numbers a little further.
  OpBuilder b = OpBuilder::atBlockEnd(&version.getCode());
  Operation *start = arith::ConstantIndexOp::create(b, version.getLoc(), 0);
  symbols.setInsertionPoint(start);
  for (Operation *op : nest)
    copy(op, b, copies);
  start->erase();
  unsigned bits = spec::indexBits(version);
  if (largest > std::ldexp(1.0, static_cast<int>(bits * 7 / 8)) || isl.failed())
    return reject("its subscripts or bounds may grow too large");
  return success();
}

//===- Guard.cpp - What a version assumes, and the code that checks it ----===//

#include "passes/widen/Guard.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OperationSupport.h"

using namespace mlir;
using namespace dspc;

/// A guard with more cases than this costs more to compile than it is worth.
static constexpr unsigned maxCases = 6;

Value dspc::rootOf(Value pointer) {
  while (isa_and_present<LLVM::GEPOp, LLVM::FreezeOp>(pointer.getDefiningOp()))
    pointer = pointer.getDefiningOp()->getOperand(0);
  return pointer;
}

static LLVM::LLVMFuncOp functionOfArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner()->isEntryBlock()
             ? dyn_cast<LLVM::LLVMFuncOp>(argument.getOwner()->getParentOp())
             : nullptr;
}

bool dspc::areDistinctObjects(Value lhs, Value rhs) {
  auto isNamed = [](Value root) {
    return functionOfArgument(root) || root.getDefiningOp<LLVM::AllocaOp>();
  };
  auto isSoleName = [](Value root) {
    LLVM::LLVMFuncOp function = functionOfArgument(root);
    return !function ||
           function.getArgAttr(cast<BlockArgument>(root).getArgNumber(),
                               LLVM::LLVMDialect::getNoAliasAttrName());
  };
  lhs = rootOf(lhs);
  rhs = rootOf(rhs);
  return lhs != rhs && isNamed(lhs) && isNamed(rhs) &&
         (isSoleName(lhs) || isSoleName(rhs));
}

/// The scalar type that `tags` name, and those above it, up to the root.
static SmallVector<Attribute> typeAncestry(ArrayAttr tags) {
  SmallVector<Attribute> path;
  if (!tags || tags.size() != 1)
    return path;
  path.push_back(cast<LLVM::TBAATagAttr>(tags[0]).getAccessType());
  while (auto type = dyn_cast<LLVM::TBAATypeDescriptorAttr>(path.back())) {
    if (type.getMembers().size() != 1)
      return {};
    path.push_back(type.getMembers().front().getTypeDesc());
  }
  return path;
}

/// Whether C forbids one object to be accessed with both types.
static bool haveIncompatibleTypes(LLVM::LoadOp load, LLVM::StoreOp store) {
  SmallVector<Attribute> read = typeAncestry(load.getTbaaAttr());
  SmallVector<Attribute> written = typeAncestry(store.getTbaaAttr());
  return !read.empty() && !written.empty() && read.back() == written.back() &&
         !llvm::is_contained(read, written.front()) &&
         !llvm::is_contained(written, read.front());
}

Guard::Guard(Isl &isl, ArrayRef<Operation *> ops, spec::VersionOp version)
    : isl(isl), nest(ops.begin(), ops.end()), version(version),
      end(ImplicitLocOpBuilder::atBlockEnd(version.getLoc(),
                                           &version.getCode())),
      limit(int64_t(1) << (spec::indexBits(version) >= 64 ? 31 : 20)),
      checked(isl.universe()), assumed(isl.universe()) {
  for (Operation *op : ops)
    op->walk([&](LLVM::StoreOp store) { stores.push_back(store); });
  setReach(version->getBlock(), {isl.universe(), true});
}

isl::pw_aff Guard::addCounter(Value counter) {
  counters.insert(counter);
  return isl.parameter(isl.id(counter));
}

bool Guard::contains(Value value) const {
  Operation *op = value.getDefiningOp();
  op = op ? op : value.getParentBlock()->getParentOp();
  return nest.contains(version->getBlock()->findAncestorOpInBlock(*op));
}

bool Guard::isOverwritten(LLVM::LoadOp load) const {
  return llvm::any_of(stores, [&](LLVM::StoreOp store) {
    return !haveIncompatibleTypes(load, store) &&
           !areDistinctObjects(load.getAddr(), store.getAddr());
  });
}

bool Guard::isInvariant(Value value) {
  if (!contains(value))
    return true;
  if (auto known = invariants.find(value); known != invariants.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  bool result = op && op->getNumRegions() == 0 && op->getNumResults() == 1 &&
                llvm::all_of(op->getOperands(), [&](Value operand) {
                  return isInvariant(operand);
                });
  if (result && !isPure(op)) {
    // It may trap, so the guard runs it only if the nest is sure to.
    auto load = dyn_cast<LLVM::LoadOp>(op);
    result = reachOf(op->getBlock()).isUnconditional &&
             (load ? !isOverwritten(load) : isMemoryEffectFree(op));
  }
  return invariants[value] = result;
}

Value Guard::place(Operation *op, bool isSpeculatable) {
  for (Operation *other : placed)
    if (OperationEquivalence::isEquivalentTo(
            op, other, OperationEquivalence::exactValueMatch, nullptr,
            OperationEquivalence::IgnoreLocations)) {
      op->erase();
      return other->getResult(0);
    }
  placed.push_back(op);
  // What needs no check goes ahead of all checks, where a size test can use it.
  if (firstRequirement && isSpeculatable &&
      llvm::none_of(op->getOperands(), [&](Value operand) {
        Operation *source = operand.getDefiningOp();
        return source && source->getBlock() == &version.getCode() &&
               firstRequirement->isBeforeInBlock(source);
      }))
    op->moveBefore(firstRequirement);
  return op->getResult(0);
}

Value Guard::hoist(Value value) {
  if (Value known = hoisted.lookup(value))
    return known;
  Operation *op = value.getDefiningOp();
  Value result;
  if (!contains(value) && !(op && op->hasTrait<OpTrait::ConstantLike>())) {
    // The nest may never use a value that is poison; the guard does.
    result =
        functionOfArgument(value) || isa_and_present<LLVM::AllocaOp>(op)
            ? value
            : place(LLVM::FreezeOp::create(end, value.getLoc(), value), true);
    return hoisted[value] = result;
  }
  IRMapping operands;
  for (Value operand : op->getOperands())
    operands.map(operand, hoist(operand));
  if (!isPure(op)) {
    assumed = assumed.intersect(forSomeCounters(reachOf(op->getBlock()).domain))
                  .coalesce();
    requireAssumptions();
  }
  result = place(end.clone(*op, operands), isPure(op));
  if (!isa<LLVM::LoadOp>(op) && !op->hasTrait<OpTrait::ConstantLike>())
    result = place(LLVM::FreezeOp::create(end, value.getLoc(), result), true);
  return hoisted[value] = result;
}

Value Guard::hoistedLoad(Operation *op) const {
  return isa<LLVM::LoadOp>(op) ? hoisted.lookup(op->getResult(0)) : Value();
}

isl::pw_aff Guard::symbol(Value value) {
  Value integer = hoist(value);
  Value index = place(arith::IndexCastOp::create(end, value.getLoc(),
                                                 end.getIndexType(), integer),
                      true);
  isl::pw_aff result = isl.parameter(isl.id(index));
  if (!symbols.insert(index))
    return result;

  unsigned width = integer.getType().getIntOrFloatBitWidth();
  int64_t bound = width < 64 ? int64_t(1) << (width - 1) : INT64_MAX;
  if (bound > limit) {
    bound = limit;
    auto number = [&](int64_t n) -> Value {
      return arith::ConstantIntOp::create(end, integer.getType(), n);
    };
    Value shifted = arith::AddIOp::create(end, integer, number(limit));
    require(arith::CmpIOp::create(end, arith::CmpIPredicate::ult, shifted,
                                  number(2 * limit)),
            "a size or offset is below 2^" + Twine(llvm::Log2_64(limit)));
  }
  isl::set range = result.ge_set(isl.constant(-bound))
                       .intersect(result.lt_set(isl.constant(bound)));
  checked = checked.intersect(range);
  assumed = assumed.intersect(range);
  return result;
}

void Guard::retract(const isl::set &earlier) {
  assumed = earlier.intersect(checked);
}

bool Guard::assume(const isl::set &condition, const isl::set &domain) {
  isl::set broken = domain.intersect(assumed).subtract(condition);
  if (broken.is_empty().is_true())
    return true;
  broken = forSomeCounters(broken).remove_divs();
  isl::set narrowed = assumed.subtract(broken).coalesce();
  // If all that is left skips the domain, the condition never holds in it.
  if (!narrowed.intersect(domain).is_empty().is_false() ||
      count(narrowed.n_basic_set()) > maxCases)
    return false;
  assumed = narrowed;
  return true;
}

void Guard::assumeEntered(const isl::set &domain) {
  isl::set narrowed = forSomeCounters(domain.intersect(assumed)).coalesce();
  if (narrowed.is_empty().is_false() && narrowed.involves_locals().is_false() &&
      count(narrowed.n_basic_set()) <= count(assumed.n_basic_set()))
    assumed = narrowed;
}

void Guard::require(Value condition, const Twine &reason) {
  auto op = spec::RequireOp::create(end, condition, reason.str());
  firstRequirement = firstRequirement ? firstRequirement : op;
}

void Guard::requireAssumptions() {
  if (checked.is_subset(assumed).is_true())
    return;
  isl::set news = assumed.gist(checked).coalesce();
  auto build = isl::ast_build::from_context(isl::set::universe(news.space()));
  require(IslExprs(isl, end, version.getLoc()).truth(build.expr_from(news)),
          "the loops are entered and no index wraps around");
  checked = assumed;
}

Value Guard::compute(const isl::pw_aff &function) {
  isl::pw_aff simple = function.gist(assumed).coalesce();
  // Without a piece it is the bound of an access that never happens.
  if (simple.domain().is_empty().is_true())
    simple = isl.constant(0);
  if (std::optional<int64_t> number = toInteger(simple))
    return place(arith::ConstantIndexOp::create(end, *number), true);
  auto build =
      isl::ast_build::from_context(isl::set::universe(simple.domain().space()));
  return IslExprs(isl, end, version.getLoc()).value(build.expr_from(simple));
}

//===- Guard.cpp - What a version assumes, and the code that checks it ----===//

#include "passes/widen/Guard.h"

#include "passes/polyhedral/Linear.h"
#include "support/Speculation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OperationSupport.h"

using namespace mlir;
using namespace dspc;

/// A guard with more cases than this costs more to compile than it is worth.
static constexpr unsigned maxCases = 6;

/// A size that an assumption keeps below this has become a special case.
static constexpr int64_t minSizeLimit = 100;

Guard::Guard(Isl &isl, ArrayRef<Operation *> ops, spec::VersionOp version,
             bool speculate)
    : isl(isl), nest(ops.begin(), ops.end()), version(version),
      end(ImplicitLocOpBuilder::atBlockEnd(version.getLoc(),
                                           &version.getCode())),
      limit(int64_t(1) << (spec::indexBits(version) >= 64 ? 31 : 20)),
      checked(isl.universe()), assumed(isl.universe()) {
  for (Operation *top : ops)
    top->walk([&](Operation *op) {
      bool isAccess = isa<LLVM::LoadOp, LLVM::StoreOp>(op);
      if (isAccess)
        accesses.push_back(op);
      if ((isAccess || isCall(op)) && (writesMemory(op) || setsErrno(op)))
        writers.push_back(op);
      if (speculate && (isAccess || isa<spec::ExpectOp>(op)))
        noteShaping(op->getOperands().back());
      if (auto loop = dyn_cast<scf::ForOp>(op); loop && speculate)
        noteShaping(loop.getUpperBound());
    });
  setReach(version->getBlock(), {isl.universe(), isl.universe()});
}

void Guard::noteShaping(Value value) {
  for (SmallVector<Value> work = {value}; !work.empty();) {
    Operation *op = work.back().getDefiningOp();
    if (shaping.insert(work.pop_back_val()).second && op &&
        op->getNumRegions() == 0)
      llvm::append_range(work, op->getOperands());
  }
}

isl::pw_aff Guard::addData(Value value) {
  variables.insert(value);
  return isl.parameter(isl.id(value));
}

isl::pw_aff Guard::addCounter(Value counter) {
  counters.insert(counter);
  return addData(counter);
}

bool Guard::hasOtherCounter(const isl::pw_aff &index) {
  return llvm::any_of(counters, [&](Value counter) {
    return index.involves_param(isl.id(counter)).is_false();
  });
}

bool Guard::contains(Operation *op) const {
  return nest.contains(version->getBlock()->findAncestorOpInBlock(*op));
}

bool Guard::contains(Value value) const {
  Operation *op = value.getDefiningOp();
  return contains(op ? op : value.getParentBlock()->getParentOp());
}

Guard::Overwrite Guard::overwriteOf(Operation *load, Operation *writer) const {
  if (!writer) {
    Overwrite worst = Overwrite::Never;
    for (Operation *op : writers)
      worst = std::max(worst, overwriteOf(load, op));
    return worst;
  }
  // Before it reads memory as its own type again, another store must follow.
  if (!mayConflict(load, writer) || haveIncompatibleTypes(load, writer))
    return Overwrite::Never;
  if (isCall(writer))
    return Overwrite::Surely;
  Place read = placeOf(addressOf(load)), written = placeOf(addressOf(writer));
  if (!isSameExpression(read.root, written.root))
    return Overwrite::Maybe;
  if (!read.offset || !written.offset)
    return written.isInField && read.offset ? Overwrite::Maybe
                                            : Overwrite::Surely;
  bool isApart = *read.offset + accessedBytes(load) <= *written.offset ||
                 *written.offset + accessedBytes(writer) <= *read.offset;
  // Two loads that look alike may still give different roots.
  return !isApart                    ? Overwrite::Surely
         : read.root == written.root ? Overwrite::Never
                                     : Overwrite::Maybe;
}

bool Guard::comesFirst(Operation *op) const {
  Block *block = version->getBlock();
  return op->getBlock() == block && llvm::all_of(nest, [&](Operation *other) {
           return !other->isBeforeInBlock(op) ||
                  (other->getNumRegions() == 0 && !isCall(other) &&
                   !isa<LLVM::StoreOp>(other));
         });
}

bool Guard::runsInFirstIteration(Operation *op) {
  isl::set sure = reachOf(op->getBlock()).sure, first = sure;
  for (Operation *at = op; contains(at); at = at->getParentOp())
    if (auto loop = dyn_cast<scf::ForOp>(at))
      first = first.intersect(
          addCounter(loop.getInductionVar()).eq_set(isl.constant(0)));
  return forSomeCounters(sure).is_subset(forSomeCounters(first)).is_true();
}

bool Guard::reliesOnStaleLoad(Operation *op) {
  SetVector<Value> sources;
  sources.insert(op->getOperands().back());
  if (!isa<LLVM::StoreOp>(op))
    sources.insert_range(op->getOperands());
  for (Operation *at = op; contains(at); at = at->getParentOp())
    if (auto loop = dyn_cast<scf::ForOp>(at))
      sources.insert(loop.getUpperBound());
  bool hasSpeculated = false;
  for (size_t i = 0; i < sources.size(); ++i) {
    Operation *source = sources[i].getDefiningOp();
    if (!source || !contains(source) || source->getNumRegions() != 0)
      continue;
    sources.insert_range(source->getOperands());
    if (!isa<LLVM::LoadOp>(source) || !isSpeculated(source))
      continue;
    hasSpeculated = true;
    if (llvm::any_of(writers, [&](Operation *writer) {
          return precedes(writer, source) &&
                 overwriteOf(source, writer) != Overwrite::Never;
        }))
      return true;
  }
  // After the first iteration, any writer may have run.
  return hasSpeculated && !reachOf(op->getBlock()).sure.is_null() &&
         !runsInFirstIteration(op);
}

isl::set Guard::whenRunAlike(Operation *op) {
  isl::set sure = reachOf(op->getBlock()).sure;
  return sure.is_null() || reliesOnStaleLoad(op) ? isl::set() : sure;
}

isl::set Guard::whenSafe(Operation *op) {
  isl::set sure = whenRunAlike(op);
  Place place =
      isa<LLVM::LoadOp>(op) ? placeOf(addressOf(op)) : Place{{}, std::nullopt};
  if (!place.offset || *place.offset < 0)
    return sure;
  int64_t reach = *place.offset + accessedBytes(op);
  if (static_cast<uint64_t>(reach) <= readableBytes(place.root))
    return isl.universe();
  // An object has no holes, so an access further into it vouches for this one.
  // If only a stale bound is in doubt, any field of the same structure does.
  bool isReached = !reachOf(op->getBlock()).sure.is_null();
  for (Operation *other : accesses) {
    Place known = placeOf(addressOf(other));
    if (sure.is_null() && known.offset && known.isInBounds &&
        (*known.offset + accessedBytes(other) >= reach ||
         (isReached && shareStructureType(op, other))) &&
        isSameExpression(known.root, place.root))
      sure = whenRunAlike(other);
  }
  return sure;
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
  if (result && !maySpeculate(op)) {
    // It may trap, so the guard runs it only if the nest is sure to.
    Overwrite allowed =
        shaping.contains(value) ? Overwrite::Maybe : Overwrite::Never;
    result =
        (isa<LLVM::LoadOp>(op) ? comesFirst(op) || overwriteOf(op) <= allowed
                               : isMemoryEffectFree(op)) &&
        !whenSafe(op).is_null();
  }
  return invariants[value] = result;
}

Operation *Guard::findPlaced(Operation *op) const {
  const auto *found = llvm::find_if(placed, [&](Operation *other) {
    return OperationEquivalence::isEquivalentTo(
        op, other, OperationEquivalence::exactValueMatch, nullptr,
        OperationEquivalence::IgnoreLocations);
  });
  return found == placed.end() ? nullptr : *found;
}

Value Guard::place(Operation *op, bool isSpeculatable) {
  if (Operation *other = findPlaced(op)) {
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
  Operation *copy = op->clone(operands);
  // If the guard runs the same already, this one may lie in an empty remainder.
  if (!maySpeculate(op) && !findPlaced(copy)) {
    insistOn(whenSafe(op));
    requireAssumptions();
  }
  result = place(end.insert(copy), maySpeculate(op));
  if (!isa<LLVM::LoadOp>(op) && !op->hasTrait<OpTrait::ConstantLike>())
    result = place(LLVM::FreezeOp::create(end, value.getLoc(), result), true);
  return hoisted[value] = result;
}

Value Guard::hoistedLoad(Operation *op) const {
  return isa<LLVM::LoadOp>(op) ? hoisted.lookup(op->getResult(0)) : Value();
}

isl::pw_aff Guard::symbol(Value value, bool isUnsigned) {
  Value integer = hoist(value);
  unsigned width = integer.getType().getIntOrFloatBitWidth();
  if (isUnsigned)
    integer = place(
        arith::ExtUIOp::create(end, value.getLoc(), end.getI32Type(), integer),
        true);
  Value index = place(arith::IndexCastOp::create(end, value.getLoc(),
                                                 end.getIndexType(), integer),
                      true);
  isl::pw_aff result = isl.parameter(isl.id(index));
  if (!symbols.insert(index))
    return result;

  int64_t bound =
      width < 64 ? int64_t(1) << (isUnsigned ? width : width - 1) : INT64_MAX;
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
  isl::set range = result.ge_set(isl.constant(isUnsigned ? 0 : -bound))
                       .intersect(result.lt_set(isl.constant(bound)));
  checked = checked.intersect(range);
  assumed = assumed.intersect(range);
  return result;
}

void Guard::retract(const isl::set &earlier) {
  assumed = earlier.intersect(checked);
}

bool Guard::isSpecialCase(const isl::set &narrowed) const {
  if (!isl::set(assumed.remove_divs().affine_hull())
           .is_subset(narrowed.remove_divs().affine_hull())
           .is_true())
    return true;
  return keepsSizeSmall(narrowed);
}

bool Guard::keepsSizeSmall(const isl::set &assumptions) const {
  return llvm::any_of(sizes, [&](Value size) {
    isl::pw_aff value = isl.parameter(isl.id(size));
    return assumptions
        .is_disjoint(value.ge_set(isl.constant(minSizeLimit))
                         .unite(value.lt_set(isl.constant(0))))
        .is_true();
  });
}

void Guard::noteSizes(const isl::pw_aff &trips) {
  for (Value symbol : symbols)
    if (trips.involves_param(isl.id(symbol)).is_true())
      sizes.insert(symbol);
  for (auto &[where, value] : piecesOf(trips))
    if (std::optional<Coefficients> linear = coefficientsOf(value))
      for (auto [variable, factor] : linear->terms)
        if (isCounter(variable) && std::abs(factor) > 1)
          tiles.insert(variable);
}

bool Guard::followsTile(const isl::pw_aff &index) {
  return llvm::any_of(tiles, [&](Value counter) {
    return index.involves_param(isl.id(counter)).is_true();
  });
}

bool Guard::assume(const isl::set &condition, const isl::set &domain) {
  isl::set broken = domain.intersect(assumed).subtract(condition);
  if (broken.is_empty().is_true())
    return true;
  broken = forSomeCounters(broken).remove_divs();
  isl::set narrowed = assumed.subtract(broken).coalesce();
  // If all that is left skips the domain, the condition never holds in it.
  if (!narrowed.intersect(domain).is_empty().is_false() ||
      count(narrowed.n_basic_set()) > maxCases || isSpecialCase(narrowed))
    return false;
  assumed = narrowed;
  isl.weigh(assumed);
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

isl::set Guard::assumptionsOn(const isl::space &space) {
  // With those in front, one call drops the rest.
  isl::set result = assumed.align_params(space.params());
  unsigned kept = count(space.dim(isl::dim::param)),
           others = count(result.dim(isl::dim::param)) - kept;
  result = result.drop_constraints_involving_dims(isl::dim::param, kept, others)
               .remove_dims(isl::dim::param, kept, others);
  return result.remove_divs();
}

isl::set Guard::image(const isl::pw_aff &function, const isl::set &domain,
                      bool isTable) {
  isl::pw_aff plain =
      isl::manage(isl_pw_aff_drop_unused_params(function.copy()));
  isl::set where = isl::manage(isl_set_drop_unused_params(domain.copy()));
  bool hasRemainder = involvesDivision(plain);
  bool isUnrolled = llvm::any_of(unrolled, [&](Value counter) {
    return plain.involves_param(isl.id(counter)).is_true();
  });
  return isl.image(
      plain,
      where.intersect(assumptionsOn(where.space().align_params(plain.space()))),
      variables.getArrayRef(),
      isTable || (isUnrolled && !hasRemainder) ? Isl::Ends::Exact
      : hasRemainder                           ? Isl::Ends::Tight
                                               : Isl::Ends::Loose);
}

Value Guard::compute(const isl::pw_aff &function) {
  isl::pw_aff plain =
      isl::manage(isl_pw_aff_drop_unused_params(function.copy()));
  isl::pw_aff simple = plain.gist(assumptionsOn(plain.space())).coalesce();
  // Without a piece it is the bound of an access that never happens.
  if (simple.domain().is_empty().is_true())
    simple = isl.constant(0);
  if (std::optional<int64_t> number = toInteger(simple))
    return place(arith::ConstantIndexOp::create(end, *number), true);
  return IslExprs(isl, end, version.getLoc()).value(simple);
}

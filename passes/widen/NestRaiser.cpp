//===- NestRaiser.cpp - One attempt to make a nest affine -----------------===//

#include "passes/widen/NestRaiser.h"
#include "support/Calls.h"

#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace dspc;
using std::nullopt;
using std::optional;

/// The operations of a trip count that are searched for a variable.
static constexpr size_t maxBoundSize = 24;

NestRaiser::NestRaiser(ArrayRef<Operation *> nest, spec::VersionOp version,
                       const RaiseToAffinePassOptions &options)
    : isl(options.budget), nest(nest), version(version),
      guard(isl, nest, version, options.hoistLoads), formulas(isl, guard),
      accesses(isl, guard, formulas, options), symbols(version.getContext()),
      exprs(isl, symbols, version.getLoc()) {}

optional<unsigned> dspc::findAliveFlag(scf::ForOp loop) {
  auto branches = loop.getBody()->getOps<scf::IfOp>();
  if (!llvm::hasSingleElement(branches))
    return nullopt;
  scf::IfOp gate = *branches.begin();
  const auto *flag = llvm::find(loop.getRegionIterArgs(), gate.getCondition());
  if (flag == loop.getRegionIterArgs().end() || !gate.elseBlock() ||
      !llvm::all_of(llvm::concat<Operation>(*loop.getBody(), *gate.elseBlock()),
                    [&](Operation &op) {
                      return &op == gate || isMemoryEffectFree(&op);
                    }))
    return nullopt;
  for (auto [carried, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    Value idle = next.getDefiningOp() == gate
                     ? gate.elseYield().getOperand(
                           cast<OpResult>(next).getResultNumber())
                     : next;
    if (idle != carried && !(carried == *flag && matchPattern(idle, m_Zero())))
      return nullopt;
  }
  return flag - loop.getRegionIterArgs().begin();
}

/// Whether the block of `op` has another loop or branch.
static bool hasSibling(Operation *op) {
  return llvm::any_of(*op->getBlock(), [&](Operation &other) {
    return &other != op && other.getNumRegions() != 0;
  });
}

bool NestRaiser::fitBounds(scf::ForOp loop, const isl::pw_aff &trips,
                           const Guard::Reach &around) {
  isl::pw_aff counter = guard.addCounter(loop.getInductionVar());
  isl::set started = around.domain.intersect(counter.ge_set(isl.constant(0)));
  isl::set exact = started.intersect(counter.lt_set(trips));
  isl.weigh(exact);
  bool isDivided = involvesDivision(trips);
  if (isDivided)
    guard.noteUnrolled(loop.getInductionVar());
  // An unrolled inner loop may leave all of the work to its remainder.
  if (isDivided && hasSibling(loop) && !llvm::is_contained(nest, loop)) {
    for (const auto &[where, limit] : piecesOf(trips))
      guard.assume(limit.ge_set(isl.constant(0)), around.domain);
    ++unrolledLoops;
  } else if (!around.sure.is_null() && !around.isBranched) {
    guard.assumeEntered(exact.intersect(around.sure));
  }

  // A loop's bound is a minimum, so try the pieces of the count as one. If that
  // is not it, the constant ones are floors, such as the 1 of a do loop.
  SmallVector<isl::pw_aff> limits;
  for (auto &[where, value] : piecesOf(trips))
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
      return false;
  }
  guard.setReach(
      loop.getBody(),
      {domain(),
       around.sure.is_null() ? around.sure : around.sure.intersect(domain()),
       around.isExact, around.isBranched});
  for (const isl::pw_aff &limit : limits)
    guard.noteSizes(limit);
  bounds[loop] = limits;
  return true;
}

optional<Reason> NestRaiser::modelLoop(scf::ForOp loop,
                                       const Guard::Reach &around) {
  std::string name = describeLoop(loop.getInductionVar());
  if (!matchPattern(loop.getLowerBound(), m_Zero()) ||
      !matchPattern(loop.getStep(), m_One()) ||
      !loop.getInductionVar().getType().isInteger(64))
    return Reason{Blocker::Induction,
                  name + " does not count an i64 from 0 in steps of 1"};
  Value count = loop.getUpperBound();
  optional<isl::pw_aff> trips =
      formulas.tripCount(count, loop.getUnsignedCmp(), around.domain);
  if (trips && fitBounds(loop, *trips, around))
    return nullopt;
  Reason why =
      trips ? Reason{Blocker::NonAffine,
                     "is a choice between formulas; make it the least of them"}
            : formulas.explain();
  // Whatever it is computed from, a fixed count is a symbol.
  if (guard.isInvariant(count)) {
    isl::pw_aff symbol = guard.symbol(count);
    if (guard.assume(symbol.ge_set(isl.constant(0)), around.domain) &&
        fitBounds(loop, symbol, around))
      return nullopt;
  }
  return Reason{why.blocker, "the bound of " + name + " " + why.text};
}

/// `value`, and the nearest of those that it is computed from.
static SetVector<Value> sourcesOf(Value value) {
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size() && i < maxBoundSize; ++i)
    if (Operation *op = sources[i].getDefiningOp())
      sources.insert_range(op->getOperands());
  return sources;
}

/// For a test such as a helper's `if (n <= 0) return`, which skips loops that
/// the guard takes to be entered anyway.
void NestRaiser::assumeLoopsRun(scf::IfOp branch, const Guard::Reach &around) {
  auto test = branch.getCondition().getDefiningOp<arith::CmpIOp>();
  Block *busy = nullptr;
  for (Region *region : branch.getRegions())
    if (!llvm::all_of(region->getOps(), [](Operation &op) {
          return isMemoryEffectFree(&op) && op.getNumRegions() == 0;
        })) {
      if (std::exchange(busy, &region->front()))
        return;
    }
  if (!test || !busy || !matchPattern(test.getRhs(), m_Constant()))
    return;
  // A flag, such as that of an optional step, bounds no loop.
  if (llvm::none_of(busy->getOps<scf::ForOp>(), [&](scf::ForOp loop) {
        return sourcesOf(loop.getUpperBound()).contains(test.getLhs());
      }))
    return;
  optional<isl::set> taken = formulas.condition(test, around.domain);
  if (!taken)
    return;
  isl::set enters = busy == branch.thenBlock() ? *taken : taken->complement();
  // Nor is a path for short or long loops chosen.
  if (!guard.symbol(test.getLhs())
           .ge_set(isl.constant(2))
           .is_subset(enters)
           .is_true() ||
      !guard.assume(enters, around.domain))
    return;
  decided[branch] = busy;
  guard.setReach(busy, around);
}

/// Whether the condition of `branch` comes from a division of what counts a
/// loop beside it, as one for the remainder of an unrolled loop does.
static bool testsRemainder(scf::IfOp branch) {
  Block *block = branch->getBlock();
  while (isa<scf::IfOp>(block->getParentOp()) &&
         block->getOps<scf::ForOp>().empty())
    block = block->getParentOp()->getBlock();
  SetVector<Value> tested = sourcesOf(branch.getCondition());
  return llvm::any_of(tested,
                      [](Value value) {
                        return isa_and_present<arith::DivSIOp, arith::DivUIOp,
                                               arith::RemSIOp, arith::RemUIOp,
                                               arith::AndIOp, arith::ShRSIOp,
                                               arith::ShRUIOp>(
                                   value.getDefiningOp()) &&
                               !value.getType().isInteger(1);
                      }) &&
         llvm::any_of(block->getOps<scf::ForOp>(), [&](scf::ForOp loop) {
           return llvm::any_of(sourcesOf(loop.getUpperBound()),
                               [&](Value value) {
                                 return tested.contains(value) &&
                                        !matchPattern(value, m_Constant());
                               });
         });
}

void NestRaiser::modelBranch(scf::IfOp branch, const Guard::Reach &around) {
  for (Region *region : branch.getRegions())
    for (Block &block : *region)
      guard.setReach(&block, {around.domain, {}, false});
  auto loop = dyn_cast<scf::ForOp>(branch->getParentOp());
  if (optional<unsigned> flag = loop ? findAliveFlag(loop) : nullopt) {
    Value start = loop.getInitArgs()[*flag];
    if (!around.sure.is_null() && matchPattern(start, m_One()))
      guard.setReach(
          branch.thenBlock(),
          {around.domain,
           around.sure.intersect(guard.addCounter(loop.getInductionVar())
                                     .eq_set(isl.constant(0))),
           false, around.isBranched});
    return;
  }
  bool isFixed = guard.isInvariant(branch.getCondition());
  if (isFixed)
    assumeLoopsRun(branch, around);
  if (isFixed && (decided.contains(branch) || !testsRemainder(branch)))
    return;
  optional<isl::set> taken =
      formulas.condition(branch.getCondition(), around.domain);
  // The time that isl takes explodes with the divisions in a domain.
  if (!taken || (!isFixed && taken->involves_locals().is_true() &&
                 around.domain.involves_locals().is_true()))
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
      for (Block &block : *region) {
        isl::set side = (region->getRegionNumber() == 1) == isInverted
                            ? around.domain.intersect(condition)
                            : around.domain.subtract(condition);
        // A guard that counted on a remainder would fail for most sizes.
        guard.setReach(&block, {side,
                                isFixed || around.sure.is_null()
                                    ? isl::set()
                                    : around.sure.intersect(side),
                                around.isExact, /*isBranched=*/true});
      }
    return;
  }
}

optional<Reason> NestRaiser::modelExpectation(spec::ExpectOp op,
                                              const Guard::Reach &around) {
  Value condition = op.getCondition();
  Operation *test = condition.getDefiningOp();
  auto integers = dyn_cast_if_present<arith::CmpIOp>(test);
  auto pointers = dyn_cast_if_present<LLVM::ICmpOp>(test);
  bool isEquality =
      (integers && integers.getPredicate() == arith::CmpIPredicate::eq) ||
      (pointers && pointers.getPredicate() == LLVM::ICmpPredicate::eq);
  if (isEquality && guard.isInvariant(condition)) {
    Value rhs = test->getOperand(1);
    isInformed |= matchPattern(rhs, m_Constant()) &&
                  !matchPattern(rhs, m_One()) && !matchPattern(rhs, m_Zero());
    if (guard.hoist(test->getOperand(0)) != guard.hoist(rhs))
      guard.require(guard.hoist(condition),
                    quoted(test->getOperand(0).getLoc(), "a value") +
                        " is as expected");
    return nullopt;
  }
  optional<isl::set> holds =
      formulas.condition(condition, around.domain, /*withPieces=*/true);
  if (holds && guard.assume(*holds, around.domain))
    return nullopt;
  if (holds)
    return Reason{Blocker::Induction, "a counter wraps around for all but "
                                      "special sizes; give it a wider type"};
  if (guard.isInvariant(condition)) {
    bool comparesPointers =
        llvm::any_of(sourcesOf(condition), [](Value source) {
          return source.getDefiningOp<LLVM::ICmpOp>();
        });
    guard.require(guard.hoist(condition), comparesPointers
                                              ? "a pointer is as expected"
                                              : "a counter stays in its range");
    return nullopt;
  }
  Reason why = formulas.explain();
  return Reason{why.blocker, "the count or step of a loop " + why.text};
}

static bool isPlainAccess(Operation *op) {
  auto isSpecial = [](auto access) {
    return access &&
           (access.getVolatile_() ||
            access.getOrdering() != LLVM::AtomicOrdering::not_atomic ||
            access.getAddr().getType().getAddressSpace() != 0);
  };
  Type type = accessedType(op);
  bool isWholeBytes = type.isInteger() && type.getIntOrFloatBitWidth() >= 8 &&
                      llvm::isPowerOf2_32(type.getIntOrFloatBitWidth());
  return (isWholeBytes || isa<FloatType, LLVM::LLVMPointerType>(type)) &&
         !isSpecial(dyn_cast<LLVM::LoadOp>(op)) &&
         !isSpecial(dyn_cast<LLVM::StoreOp>(op));
}

/// Whether `op` is a call that returns, and writes no more than `errno` and
/// what its arguments lead to.
static bool isTameCall(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  if (!call)
    return isCall(op) && !op->getAttrOfType<BoolAttr>("isVolatile").getValue();
  auto onlyReads = [](LLVM::ModRefInfo access) {
    return access == LLVM::ModRefInfo::NoModRef ||
           access == LLVM::ModRefInfo::Ref;
  };
  LLVM::MemoryEffectsAttr effects = call.getMemoryEffectsAttr();
  return effects && call.getWillReturn() && onlyReads(effects.getOther()) &&
         onlyReads(effects.getInaccessibleMem());
}

optional<Reason> NestRaiser::modelOp(Operation *op) {
  Guard::Reach around = guard.reachOf(op->getBlock());
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return modelLoop(loop, around);
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    modelBranch(branch, around);
    return nullopt;
  }
  if (auto expectation = dyn_cast<spec::ExpectOp>(op))
    return modelExpectation(expectation, around);
  if (op->getNumRegions() != 0)
    return Reason{Blocker::Induction,
                  "it has a loop without a known number of iterations"};
  bool isAccess = isa<LLVM::LoadOp, LLVM::StoreOp>(op);
  if (isAccess && !isPlainAccess(op))
    return Reason{Blocker::Unsupported,
                  quoted(op->getLoc(), "an access") +
                      " is not a plain number or pointer; use one"};
  if (isAccess || isTameCall(op) || isFailedAssert(op))
    memoryOps.push_back(op);
  else if (!isMemoryEffectFree(op))
    return Reason{Blocker::Call, ("'" + op->getName().getStringRef() +
                                  "' has side effects; move it out of the loop")
                                     .str()};
  if (isa<LLVM::LoadOp>(op) && guard.comesFirst(op) &&
      guard.isInvariant(op->getResult(0)))
    guard.hoist(op->getResult(0));
  return nullopt;
}

optional<Reason> NestRaiser::model() {
  optional<Reason> why;
  for (Operation *top : nest)
    if (!why)
      top->walk<WalkOrder::PreOrder>([&](Operation *op) {
        why = modelOp(op);
        return WalkResult(success(!why));
      });
  // Unrolled loops have many accesses, but fall back to few once rerolled.
  auto renewBudget = [&] {
    if (unrolledLoops > 1 && !isl.failed())
      isl.renewBudget();
  };
  renewBudget();
  if (why || (why = accesses.model(memoryOps)))
    return why;
  renewBudget();
  if (!guard.assumptions().is_empty().is_false())
    return Reason{Blocker::ControlFlow,
                  "its loops cannot all be entered; take them apart"};
  if (guard.keepsSizeSmall(guard.assumptions()))
    return Reason{Blocker::Induction, "a counter wraps around for all but "
                                      "special sizes; give it a wider type"};
  guard.requireAssumptions();
  formulas.requireRanges();
  accesses.finishGuard();
  return nullopt;
}

optional<Reason> NestRaiser::run(IRMapping &copies) {
  optional<Reason> why = model();
  if (!why && !isl.failed()) {
    OpBuilder b = OpBuilder::atBlockEnd(&version.getCode());
    Operation *start = arith::ConstantIndexOp::create(b, version.getLoc(), 0);
    symbols.setInsertionPoint(start);
    for (Operation *op : nest)
      copy(op, b, copies);
    start->erase();
  }
  if (isl.failed())
    return Reason{Blocker::Unsupported, overBudget.str() + "; split it"};
  // Later passes multiply and add these numbers a little further.
  if (largest >
      std::ldexp(1.0, static_cast<int>(spec::indexBits(version) * 7 / 8)))
    return Reason{
        Blocker::NonAffine,
        "its subscripts or bounds may grow too large; use smaller factors"};
  version.setInformed(isInformed || llvm::any_of(memoryOps, [&](Operation *op) {
                        return guard.hoistedLoad(op) && guard.isSpeculated(op);
                      }));
  return why;
}

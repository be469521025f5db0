//===- Reductions.cpp - Carried values of which each lane can keep a part -===//
//
// Each lane runs the body as it is, on its own copies of the carried values. A
// sum of integers is then added up. A value that iterations replace gets a
// *stamp*, which is the last iteration that did so. Of the lanes' values the
// latest counts, or for an extreme the one that the loop's own test would keep.
// So ties, signed zeros and NaNs end as they do in order.
//
//===----------------------------------------------------------------------===//

#include "passes/vectorize/Reductions.h"

#include "passes/polyhedral/Dependences.h"
#include "passes/vectorize/Lanes.h"
#include "support/Speculation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// The ways through them may double with each.
static constexpr size_t maxChoices = 12;

AffineForOp dspc::addCarried(AffineForOp loop, Value start) {
  IRRewriter rewriter(loop);
  DictionaryAttr requests = loop->getDiscardableAttrDictionary();
  Location name = loop.getInductionVar().getLoc();
  auto carry = [&](OpBuilder &, Location, ArrayRef<BlockArgument> added) {
    return SmallVector<Value>{added.front()};
  };
  loop = cast<AffineForOp>(
      *loop.replaceWithAdditionalYields(rewriter, start, false, carry));
  loop->setDiscardableAttrs(requests);
  loop.getInductionVar().setLoc(name);
  return loop;
}

/// The two operands between which a select or a branch picks `value`, or none.
static SmallVector<OpOperand *, 2> armsOf(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::SelectOp>(op))
    return {&op->getOpOperand(1), &op->getOpOperand(2)};
  SmallVector<OpOperand *, 2> arms;
  if (isa_and_present<scf::IfOp, AffineIfOp>(op))
    for (Region &side : op->getRegions())
      arms.push_back(&side.front().getTerminator()->getOpOperand(
          cast<OpResult>(value).getResultNumber()));
  return arms;
}

static bool isAssociative(Operation *op) {
  return isa<arith::AddIOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp,
             arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>(
      op);
}

namespace {
/// The ways on which one carried value reaches the next iteration.
struct Paths {
  Paths(AffineForOp loop, unsigned position)
      : carried(loop.getRegionIterArgs()[position]),
        end(&loop.getBody()->getTerminator()->getOpOperand(position)) {
    follow(carried);
  }

  void follow(Value value) {
    if (!values.insert(value).second)
      return;
    for (OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      if (&use == end)
        continue;
      if (isa<arith::SelectOp>(user) && use.getOperandNumber() != 0) {
        follow(user->getResult(0));
      } else if (user->hasTrait<OpTrait::IsTerminator>() &&
                 isa<scf::IfOp, AffineIfOp>(user->getParentOp())) {
        follow(user->getParentOp()->getResult(use.getOperandNumber()));
      } else if (isAssociative(user) &&
                 (!step || step->getName() == user->getName())) {
        step = user;
        follow(user->getResult(0));
      } else {
        escapes = true;
      }
    }
  }

  /// Whether every way to the end takes the old value exactly once.
  bool isSum() const {
    return llvm::all_of(
               values,
               [&](Value value) {
                 auto isOwn = [&](OpOperand *arm) {
                   return values.contains(arm->get());
                 };
                 return value == carried ||
                        (armsOf(value).empty()
                             ? llvm::count_if(
                                   llvm::make_pointer_range(
                                       value.getDefiningOp()->getOpOperands()),
                                   isOwn) == 1
                             : llvm::all_of(armsOf(value), isOwn));
               }) &&
           values.contains(end->get());
  }

  Value carried;
  Operation *step = nullptr;
  OpOperand *end;
  DenseSet<Value> values;
  bool escapes = false;
};
} // namespace

/// Whether `test` is false for a NaN, and tells larger from smaller.
static bool isOrdering(Operation *test, bool winsIfTrue) {
  if (auto integers = dyn_cast<arith::CmpIOp>(test))
    return integers.getPredicate() != arith::CmpIPredicate::eq &&
           integers.getPredicate() != arith::CmpIPredicate::ne;
  using enum arith::CmpFPredicate;
  arith::CmpFPredicate predicate = cast<arith::CmpFOp>(test).getPredicate();
  return winsIfTrue ? llvm::is_contained({OLT, OLE, OGT, OGE}, predicate)
                    : llvm::is_contained({ULT, ULE, UGT, UGE}, predicate);
}

bool Reductions::addExtreme(AffineForOp loop, unsigned position) {
  Value best = loop.getRegionIterArgs()[position],
        next = loop.getYieldedValues()[position];
  SmallVector<OpOperand *, 2> arms = armsOf(next);
  Operation *picker = next.getDefiningOp();
  Operation *test = arms.empty() || isa<AffineIfOp>(picker)
                        ? nullptr
                        : picker->getOperand(0).getDefiningOp();
  if (!isa_and_present<arith::CmpIOp, arith::CmpFOp>(test) ||
      !llvm::is_contained(test->getOperands(), best))
    return false;
  Choice choice = {{position},
                   test,
                   test->getOperand(0) == best ? 1U : 0U,
                   arms[1]->get() == best};
  unsigned winning = choice.winsIfTrue ? 0 : 1;
  if (arms[winning]->get() != test->getOperand(choice.challenger) ||
      arms[1 - winning]->get() != best || !isOrdering(test, choice.winsIfTrue))
    return false;
  // A lane passes the test more often than the loop does, so nothing else may
  // hang on it.
  for (Operation *user : test->getUsers()) {
    auto isHarmless = [](Operation *op) {
      return WalkResult(
          success(maySpeculate(op) || isa<scf::IfOp, scf::YieldOp>(op)));
    };
    if (!isa<arith::SelectOp, scf::IfOp>(user) ||
        user->walk(isHarmless).wasInterrupted())
      return false;
    for (Value result : user->getResults()) {
      if (!result.hasOneUse())
        return false;
      OpOperand &use = *result.use_begin();
      if (use.getOwner() != loop.getBody()->getTerminator() ||
          armsOf(result)[1 - winning]->get() !=
              loop.getRegionIterArgs()[use.getOperandNumber()])
        return false;
      if (use.getOperandNumber() != position)
        choice.positions.push_back(use.getOperandNumber());
    }
  }
  // The old values have no use but that.
  for (unsigned member : choice.positions)
    if (!loop.getRegionIterArgs()[member].hasNUses(member == position ? 2 : 1))
      return false;
  choices.push_back(choice);
  return true;
}

std::optional<Reductions> Reductions::find(AffineForOp loop) {
  if (loop.getNumResults() == 0 || loop->hasAttr(spec::aliveAttrName) ||
      !llvm::all_of(loop.getResultTypes(), std::mem_fn(&Type::isIntOrFloat)))
    return std::nullopt;
  Reductions found;
  for (unsigned position : llvm::seq(loop.getNumResults()))
    found.addExtreme(loop, position);
  for (unsigned position : llvm::seq(loop.getNumResults())) {
    if (llvm::any_of(found.choices, [&](const Choice &choice) {
          return llvm::is_contained(choice.positions, position);
        }))
      continue;
    Paths paths(loop, position);
    if (paths.escapes || paths.values.size() > maxChoices ||
        (paths.step && !paths.isSum()))
      return std::nullopt;
    if (paths.step)
      found.sums.push_back({position, paths.step});
    else
      found.choices.push_back({{position}});
  }
  return found;
}

bool Reductions::defeatLlvm() const {
  return llvm::any_of(choices, [](const Choice &choice) {
    return choice.test &&
           (choice.positions.size() > 1 ||
            (isa<arith::CmpFOp>(choice.test) && !mayReassociate(choice.test)));
  });
}

/// Gives `branch`, which is replaced, one more result.
static Value addResult(Operation *branch, ArrayRef<Value> arms) {
  OpBuilder b(branch);
  OperationState state(branch->getLoc(), branch->getName(),
                       branch->getOperands(), branch->getResultTypes(),
                       branch->getAttrs());
  state.addTypes(arms.front().getType());
  for (auto [side, arm] : llvm::zip_equal(branch->getRegions(), arms)) {
    Operation *yield = side.front().getTerminator();
    yield->insertOperands(yield->getNumOperands(), arm);
    state.addRegion()->takeBody(side);
  }
  Operation *grown = b.create(state);
  branch->replaceAllUsesWith(grown->getResults().drop_back());
  branch->erase();
  return grown->getResults().back();
}

/// Whether choices may hand `carried` on as `value`.
static bool mayBe(Value value, Value carried) {
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size(); ++i)
    for (OpOperand *arm : armsOf(sources[i]))
      sources.insert(arm->get());
  return sources.contains(carried);
}

/// What is `before` where `use` is `carried`, and otherwise `now`.
static Value stampOf(OpOperand &use, Value carried, Value before, Value now) {
  if (use.get() == carried)
    return before;
  if (!mayBe(use.get(), carried))
    return now;
  SmallVector<Value, 2> arms;
  for (OpOperand *arm : armsOf(use.get()))
    arms.push_back(stampOf(*arm, carried, before, now));
  if (llvm::all_equal(arms))
    return arms.front();
  Operation *picker = use.get().getDefiningOp();
  OpBuilder b(picker);
  return isa<arith::SelectOp>(picker)
             ? arith::SelectOp::create(b, picker->getLoc(),
                                       picker->getOperand(0), arms[0], arms[1])
             : addResult(picker, arms);
}

/// Whether `loop` has fewer than 2^32 iterations, as it does up to a size.
static bool countsIn32Bits(AffineForOp loop) {
  AppliedMap trips =
      composed(differences(upperBoundOf(loop), lowerBoundOf(loop)));
  Operation *size = trips.operands.size() == 1
                        ? trips.operands.front().getDefiningOp()
                        : nullptr;
  std::optional<int64_t> excess =
      isa_and_present<arith::IndexCastOp>(size) &&
              size->getOperand(0).getType().isInteger(32)
          ? gapsBetween({trips.map.getSubMap({0}), trips.operands},
                        plus(trips.operands.front(), 0))
                .front()
          : std::nullopt;
  Isl isl;
  return excess.value_or(INT64_MAX) < INT32_MAX ||
         maxTrips(isl, loop).value_or(INT64_MAX) < UINT32_MAX;
}

AffineForOp Reductions::addStamps(AffineForOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Type type = b.getIntegerType(countsIn32Bits(loop) ? 32 : 64);
  Value first = arith::IndexCastOp::create(
      b, type,
      AffineMaxOp::create(b, loop.getLowerBoundMap(),
                          loop.getLowerBoundOperands()));
  // Stamps count from 1, without a sign.
  first =
      arith::SubIOp::create(b, first, arith::ConstantIntOp::create(b, type, 1));
  Value never = arith::ConstantIntOp::create(b, type, 0);
  b.setInsertionPointToStart(loop.getBody());
  Value now = arith::SubIOp::create(
      b, arith::IndexCastOp::create(b, type, loop.getInductionVar()), first);
  for (Choice &choice : choices) {
    choice.stamp = loop.getNumResults();
    loop = addCarried(loop, never);
    Operation *yield = loop.getBody()->getTerminator();
    unsigned position = choice.positions.front();
    yield->setOperand(choice.stamp,
                      stampOf(yield->getOpOperand(position),
                              loop.getRegionIterArgs()[position],
                              loop.getRegionIterArgs().back(), now));
  }
  // A lane's part of a sum may overflow where the whole does not.
  for (const Sum &sum : sums)
    for (Value value : Paths(loop, sum.position).values)
      if (auto step = value.getDefiningOp<arith::AddIOp>())
        step.setOverflowFlags(arith::IntegerOverflowFlags::none);
  return loop;
}

SmallVector<Value> Reductions::spread(ValueRange values, int64_t lanes,
                                      ImplicitLocOpBuilder &b) const {
  SmallVector<Value> vectors;
  for (Value value : values)
    vectors.push_back(vector::BroadcastOp::create(
        b, VectorType::get({lanes}, value.getType()), value));
  for (auto [position, step] : sums)
    if (isa<arith::AddIOp, arith::XOrIOp>(step))
      vectors[position] = vector::InsertOp::create(
          b, values[position],
          arith::ConstantOp::create(b,
                                    b.getZeroAttr(vectors[position].getType())),
          0);
  return vectors;
}

/// A copy of `op` on vectors.
static Value apply(Operation *op, Value lhs, Value rhs,
                   ImplicitLocOpBuilder &b) {
  Operation *copy = b.clone(*op);
  copy->setOperands({lhs, rhs});
  copy->getResult(0).setType(
      cast<VectorType>(lhs.getType()).clone(op->getResult(0).getType()));
  return copy->getResult(0);
}

void Reductions::merge(MutableArrayRef<Value> lhs, ArrayRef<Value> rhs,
                       ImplicitLocOpBuilder &b) const {
  for (auto [position, step] : sums)
    lhs[position] = apply(step, lhs[position], rhs[position], b);
  for (const Choice &choice : choices) {
    Value takesRight = arith::CmpIOp::create(
        b, arith::CmpIPredicate::ult, lhs[choice.stamp], rhs[choice.stamp]);
    if (choice.test) {
      // The later of the two challenges the earlier, as it would in the loop.
      unsigned best = choice.positions.front();
      Value later =
          arith::SelectOp::create(b, takesRight, rhs[best], lhs[best]);
      Value earlier =
          arith::SelectOp::create(b, takesRight, lhs[best], rhs[best]);
      Value holds = choice.challenger == 0
                        ? apply(choice.test, later, earlier, b)
                        : apply(choice.test, earlier, later, b);
      takesRight =
          arith::CmpIOp::create(b,
                                choice.winsIfTrue ? arith::CmpIPredicate::eq
                                                  : arith::CmpIPredicate::ne,
                                takesRight, holds);
    }
    for (unsigned position :
         llvm::concat<const unsigned>(choice.positions, ArrayRef(choice.stamp)))
      lhs[position] =
          arith::SelectOp::create(b, takesRight, rhs[position], lhs[position]);
  }
}

SmallVector<Value> Reductions::combine(ValueRange vectors,
                                       ImplicitLocOpBuilder &b) const {
  SmallVector<Value> parts = vectors;
  for (int64_t half =
           cast<VectorType>(parts.front().getType()).getNumElements() / 2;
       half > 0; half /= 2) {
    SmallVector<Value> upper;
    for (Value &part : parts) {
      upper.push_back(vector::ShuffleOp::create(
          b, part, part, llvm::to_vector(llvm::seq(half, 2 * half))));
      part = vector::ShuffleOp::create(b, part, part,
                                       llvm::to_vector(llvm::seq(half)));
    }
    merge(parts, upper, b);
  }
  return llvm::map_to_vector(parts, [&](Value part) -> Value {
    return vector::ExtractOp::create(b, part, 0);
  });
}

bool dspc::needsOwnLanes(AffineForOp loop) {
  constexpr int64_t minTrips = 16;
  std::optional<Reductions> reductions = Reductions::find(loop);
  if (!reductions || !reductions->defeatLlvm() ||
      spec::targetOf(loop).getVectorBits() == 0 || loop.getStepAsInt() != 1 ||
      plainTrips(loop).value_or(minTrips) < minTrips || !isModelled(loop) ||
      loop.getBody()
          ->walk([](AffineForOp) { return WalkResult::interrupt(); })
          .wasInterrupted() ||
      Varying({loop}, loop.getInductionVar()).obstacle())
    return false;
  Isl isl;
  return findCarriedAccesses(isl, loop, 1).empty() && !isl.failed();
}

unsigned dspc::reductionLanes(AffineForOp loop) {
  // Each vector waits for its last comparison, so several take turns.
  spec::TargetAttr target = spec::targetOf(loop);
  unsigned natural = naturalLanes({loop}, target.getTarget());
  unsigned vectors = std::clamp(
      llvm::bit_floor(target.getRegisters() / (2 * loop.getNumResults() + 2)),
      1U, 4U);
  auto trips = static_cast<uint64_t>(plainTrips(loop).value_or(INT64_MAX));
  return std::min<uint64_t>(
      uint64_t{natural} * vectors,
      std::max<uint64_t>(llvm::bit_floor(trips / 4),
                         std::min<uint64_t>(natural, llvm::bit_floor(trips))));
}

//===- ApplyPlan.cpp - Rewrite a block to follow a plan -------------------===//

#include "dialects/spec/Spec.h"
#include "passes/polyhedral/LoopGenerator.h"
#include "passes/schedule/Checker.h"
#include "passes/schedule/Plan.h"
#include "passes/vectorize/Lanes.h"
#include "support/Markers.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

namespace {
class Rewriter {
public:
  explicit Rewriter(const Model &model) : model(model), isl(model.isl) {}

  std::optional<std::string> run(const Plan &plan, Fault fault) {
    isl::schedule schedule = scheduleOf(plan);
    for (const Statement *statement : model.whole().statements)
      moved[statement].ops = statement->ops;

    // In another order a sum may overflow on its way to the same result.
    if (!model.whole().updates.is_empty().is_true())
      for (const Statement *statement : model.whole().statements)
        if (statement->update)
          llvm::TypeSwitch<Operation *>(statement->update->combiner)
              .Case<arith::AddIOp, arith::MulIOp>([](auto op) {
                op.setOverflowFlags(arith::IntegerOverflowFlags::none);
              });

    SmallVector<Operation *> old;
    for (Operation *op : model.roots())
      if (model.isRecomputed(op))
        op->moveBefore(model.roots().front());
      else
        old.push_back(op);
    generateLoops(
        isl, schedule, old.front(),
        {[&](OpBuilder &b, const isl::id &name, const AppliedMap &counters) {
           instantiate(b, Statement::named(name), counters);
         },
         [&](AffineForOp loop, unsigned depth, ArrayRef<isl::id> marks) {
           // Where isl has approximated a domain, it may not see that the
           // plan's loops fix a statement's counters, and adds loops over them.
           if (depth >= marks.size())
             isl.fail();
           else
             decorate(loop, marks.take_front(depth + 1));
         }});
    StringRef tooComplex =
        "the loops of its best order are too complex to write out";
    if (isl.failed())
      return tooComplex.str();
    if (fault != Fault::None)
      plant(fault);
    SmallVector<Moved, 0> all(llvm::make_second_range(moved));
    if (std::optional<std::string> why = checkLoops(model.block, all))
      return "its new loops could not be proved right: " + *why;
    for (const Moved &each : all)
      for (const Moved::Copy &copy : each.copies)
        for (Value counter : copy.counters)
          inlineApply(counter.getDefiningOp<AffineApplyOp>());

    for (OpOperand &use : model.block.getTerminator()->getOpOperands())
      use.set(results.lookupOrDefault(use.get()));
    for (Operation *op : llvm::reverse(old)) {
      if (!op->use_empty())
        return tooComplex.str();
      op->erase();
    }
    return std::nullopt;
  }

private:
  /// Spoils the new loops, to show that the check can fail.
  void plant(Fault fault) {
    Operation *last = moved.back().second.copies.back().first;
    SmallVector<AffineForOp> loops = loopsAround(last, &model.block);
    if (loops.empty())
      return;
    AffineForOp loop = loops.front();
    if (fault == Fault::Bound) {
      AppliedMap upper =
          differences(upperBoundOf(loop), constantMap(1, loop.getContext()));
      loop.setUpperBound(upper.operands, upper.map);
    } else if (fault == Fault::Threads) {
      loop->setAttr(spec::threadsAttrName, UnitAttr::get(loop.getContext()));
    } else {
      loop->moveBefore(*model.block.getOps<AffineForOp>().begin());
    }
  }

  static const PlannedLoop &planOf(const isl::id &mark) {
    return *static_cast<const PlannedLoop *>(mark.user());
  }

  /// Whether the last of `marks` runs at most as often as a loop of the source.
  static bool keepsItsCount(ArrayRef<isl::id> marks) {
    const PlannedLoop &planned = planOf(marks.back());
    if (planned.isSkewed || planned.counters.empty() ||
        !llvm::all_equal(planned.counters))
      return false;
    AffineForOp source = getForInductionVarOwner(planned.counters.front());
    return llvm::all_of(loopsAround(source), [&](AffineForOp outer) {
      Value counter = outer.getInductionVar();
      return !boundsDependOn(source, counter) ||
             llvm::any_of(marks.drop_back(), [&](const isl::id &mark) {
               const PlannedLoop &around = planOf(mark);
               return around.tile == 1 && !around.isSkewed &&
                      llvm::is_contained(around.counters, counter);
             });
    });
  }

  /// `marks` are those of the loops around it, and then its own.
  static void decorate(AffineForOp loop, ArrayRef<isl::id> marks) {
    const PlannedLoop &planned = planOf(marks.back());
    Builder b(loop);
    if (spec::targetOf(loop).getCore() && !keepsItsCount(marks))
      loop->setAttr(reshapedAttrName, b.getUnitAttr());
    if (!planned.counters.empty()) {
      Value counter = planned.counters.front();
      loop->setLoc(getForInductionVarOwner(counter).getLoc());
      loop.getInductionVar().setLoc(counter.getLoc());
    }
    if (planned.lanes > 1)
      loop->setAttr(spec::targetOf(loop).getCore() ? spec::jamAttrName
                                                   : spec::lanesAttrName,
                    b.getI64IntegerAttr(planned.lanes));
    if (planned.jam > 1)
      loop->setAttr(spec::jamAttrName, b.getI64IntegerAttr(planned.jam));
    if (planned.threads)
      loop->setAttr(spec::threadsAttrName, b.getUnitAttr());
    if (planned.pack)
      loop->setAttr(spec::packAttrName, b.getUnitAttr());
  }

  void recomputeOperands(OpBuilder &b, Operation *root,
                         IRMapping &copies) const {
    root->walk([&](Operation *op) {
      for (Value operand : op->getOperands()) {
        Operation *source = operand.getDefiningOp();
        if (model.isRecomputed(source) && source->getBlock() != &model.block &&
            !copies.contains(operand)) {
          recomputeOperands(b, source, copies);
          b.clone(*source, copies);
        }
      }
    });
  }

  void instantiate(OpBuilder &b, const Statement &statement,
                   const AppliedMap &counters) {
    IRMapping copies;
    Moved::Copy &place = moved[&statement].copies.emplace_back();
    SmallVector<Value> &values = place.counters;
    for (auto [position, counter] : llvm::enumerate(statement.counters)) {
      values.push_back(AffineApplyOp::create(
          b, counter.getLoc(), counters.map.getSubMap({unsigned(position)}),
          counters.operands));
      copies.map(counter, values.back());
    }
    for (Operation *op : statement.ops) {
      recomputeOperands(b, op, copies);
      Operation *copy = b.clone(*op, copies);
      place.first = place.first ? place.first : copy;
      if (copy->getBlock() == &model.block)
        results.map(op->getResults(), copy->getResults());
    }
  }

  const Model &model;
  Isl &isl;
  IRMapping results;
  llvm::MapVector<const Statement *, Moved> moved;
};
} // namespace

isl::union_pw_aff PlannedLoop::iteration() const {
  if (tile == 1)
    return row;
  isl::multi_union_pw_aff rows = row;
  return isl::manage(
             isl_multi_union_pw_aff_floor(rows.scale_down(tile).release()))
      .scale(tile)
      .at(0);
}

isl::union_set dspc::instancesOf(const Plan &plan) {
  isl::union_set all;
  plan.walk([&](const Plan &part) {
    if (part.statement)
      all = all.is_null() ? isl::union_set(part.instances)
                          : all.unite(part.instances);
  });
  return all;
}

isl::schedule dspc::scheduleOf(const Plan &plan) {
  if (plan.statement)
    return isl::schedule::from_domain(plan.instances);
  isl::schedule result;
  for (const Plan &inner : plan.body) {
    isl::schedule next = scheduleOf(inner);
    result = &inner == &plan.body.front() ? next : result.sequence(next);
  }
  if (!plan.loop)
    return result;

  const PlannedLoop &loop = *plan.loop;
  auto band = result.insert_partial_schedule(loop.iteration())
                  .root()
                  .child(0)
                  .as<isl::schedule_node_band>();
  // Tests inside an outer loop cost less than a copy of it for each case.
  bool isOuter = false;
  plan.body.front().walk(
      [&](const Plan &inner) { isOuter |= inner.loop.has_value(); });
  if (isOuter && loop.lanes == 1)
    band = band.member_set_ast_loop_atomic(0);
  return band
      .insert_mark(
          isl::id::alloc(band.ctx(), "loop", const_cast<PlannedLoop *>(&loop)))
      .schedule();
}

std::optional<std::string> dspc::applyPlan(const Model &model, const Plan &plan,
                                           Fault fault) {
  return Rewriter(model).run(plan, fault);
}

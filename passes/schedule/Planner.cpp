//===- Planner.cpp - Distribution, fusion and interchange -----------------===//

#include "passes/schedule/Planner.h"
#include "support/Calls.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// Larger groups are not interchanged, and more than this are not fused.
static constexpr size_t maxSearched = 6;
/// Past this many groups, the search keeps loops in the order of the text.
static constexpr size_t maxGroups = 160;
/// The cycles of an iteration that waits for a floating-point result.
static constexpr double slowIteration = 4;
/// Tiles that threads can share may cost a little more than the best for one.
static constexpr double wavefrontShare = 1.2;

Planner::Choice Planner::price(Plan plan, const Scope &scope) {
  Cost cost = costs.estimate(plan, scope.extents);
  return {std::move(plan), cost};
}

void Planner::keepBetter(std::optional<Choice> &best,
                         std::optional<Choice> other, double share) {
  if (other && (!best || other->cost.total < share * best->cost.total))
    best = std::move(other);
}

PlannedLoop Planner::loopAt(const Group &group, unsigned position) {
  PlannedLoop loop;
  loop.row = group.counter(position);
  loop.isParallel = group.isParallel(loop.row);
  for (const Statement *statement : group.statements)
    if (!llvm::is_contained(loop.counters, statement->counters[position]))
      loop.counters.push_back(statement->counters[position]);
  return loop;
}

Plan Planner::describe(ArrayRef<Operation *> ops) {
  Plan plan;
  std::function<void(Operation *)> add = [&](Operation *op) {
    if (auto inner = dyn_cast<AffineForOp>(op)) {
      PlannedLoop loop;
      loop.counters = {inner.getInductionVar()};
      loop.isParallel = inner.getNumResults() == 0 &&
                        findCarriedAccesses(model.isl, inner, 1).empty();
      plan.body.push_back(
          Plan::around(loop, describe(llvm::to_vector(
                                 llvm::make_pointer_range(*inner.getBody())))));
      return;
    }
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        if (!isRareBranch(op) || isa<scf::YieldOp>(nested))
          add(&nested);
    plan.ops.push_back(op);
  };
  llvm::for_each(ops, add);
  return plan;
}

Plan Planner::leaf(const Statement &statement, const Group &group) {
  auto [found, isNew] = leaves.try_emplace(&statement);
  if (isNew)
    found->second = describe(statement.ops);
  Plan plan = found->second;
  plan.statement = &statement;
  plan.instances = group.domain.extract_set(statement.domain.space());
  return plan;
}

Plan Planner::inTextOrder(const Group &group, unsigned fixed, unsigned depth) {
  std::vector<Plan> parts;
  for (ArrayRef<const Statement *> left = group.statements;
       !left.empty() && !model.isl.failed();) {
    const Statement &first = *left.front();
    if (first.counters.size() == depth) {
      parts.push_back(leaf(first, group));
      left = left.drop_front();
      continue;
    }
    Group run = group.only(left.take_while([&](const Statement *other) {
      return other->counters.size() > depth &&
             other->counters[depth] == first.counters[depth];
    }));
    left = left.drop_front(run.statements.size());
    if ((fixed >> depth & 1) != 0) {
      parts.push_back(inTextOrder(run, fixed, depth + 1));
      continue;
    }
    PlannedLoop loop = loopAt(run, depth);
    parts.push_back(Plan::around(
        loop, inTextOrder(loop.isParallel ? run : run.inside(loop.row), fixed,
                          depth + 1)));
  }
  return Plan::sequence(std::move(parts));
}

static bool shareArray(const Group &lhs, const Group &rhs) {
  DenseSet<Value> arrays;
  for (const Statement *statement : lhs.statements)
    for (const MemoryAccess &access : statement->accesses)
      arrays.insert(access.array());
  return llvm::any_of(rhs.statements, [&](const Statement *statement) {
    return llvm::any_of(statement->accesses, [&](const MemoryAccess &access) {
      return arrays.contains(access.array());
    });
  });
}

/// Whether the outermost open loop of `group` is one loop in the text.
static bool isOneLoop(const Group &group, unsigned fixed) {
  unsigned position = llvm::countr_one(fixed);
  return position < group.depth() && llvm::all_equal(llvm::map_range(
                                         group.statements,
                                         [&](const Statement *statement) {
                                           return statement->counters[position];
                                         }));
}

Planner::Choice Planner::distribute(const Group &group, const Scope &scope) {
  std::vector<Plan> parts;
  Group current;
  std::optional<Choice> pending;
  SmallVector<Group, 0> components = group.components();
  for (const Group &next : components) {
    std::optional<Choice> alone = keepTogether(next, scope);
    if (!alone)
      alone = price(inTextOrder(next, scope.fixed), scope);
    if (pending &&
        current.statements.size() + next.statements.size() <= maxSearched) {
      Group both =
          group.only(llvm::to_vector(llvm::concat<const Statement *const>(
              current.statements, next.statements)));
      bool wasOne = isOneLoop(both, scope.fixed);
      if (wasOne || shareArray(current, next)) {
        const std::optional<Choice> &fused = keepTogether(both, scope);
        double apart = pending->cost.total + alone->cost.total;
        if (fused && fused->cost.total < apart * (wasOne ? 1.0 : 0.9)) {
          current = both;
          pending = fused;
          continue;
        }
      }
    }
    if (pending)
      parts.push_back(std::move(pending->plan));
    current = next;
    pending = std::move(alone);
  }
  if (pending)
    parts.push_back(std::move(pending->plan));

  std::optional<Choice> best = price(Plan::sequence(std::move(parts)), scope);
  if (components.size() > 2 && isOneLoop(group, scope.fixed))
    keepBetter(best, keepTogether(group, scope), 1.0);
  return std::move(*best);
}

const std::optional<Planner::Choice> &
Planner::keepTogether(const Group &group, const Scope &scope) {
  uint64_t members = 0;
  for (const Statement *statement : group.statements)
    members |= uint64_t(1) << statement->number;
  auto [entry, isNew] = known.try_emplace({members, scope.fixed, scope.tiling});
  std::optional<Choice> &best = entry->second;
  if (!isNew || model.isl.failed() || known.size() > maxGroups ||
      costs.isSpent())
    return best;

  SmallVector<Candidate, 0> band;
  for (unsigned position : llvm::seq(group.depth())) {
    if (scope.isFixed(position))
      continue;
    PlannedLoop loop = loopAt(group, position);
    if (loop.isParallel || group.isForward(loop.row))
      band.push_back({position, loop});
  }
  if (band.empty())
    return best;

  std::optional<Choice> blocks;
  if (scope.tiling == 0 && !costs.target().getCore())
    blocks = bestBlocks(group, scope);
  if (blocks && isNearPeak(blocks->cost))
    return best = std::move(blocks);

  for (const auto &[position, loop] : band) {
    Choice inner = distribute(loop.isParallel ? group : group.inside(loop.row),
                              scope.inside(loop, position));
    Choice choice = price(Plan::around(loop, std::move(inner.plan)), scope);
    // Misses hide behind a slow recurrence, so an interchange that leaves one
    // in place only seems to gain.
    if (!best || choice.cost.hottestEach <
                     std::max(slowIteration, 0.9 * best->cost.hottestEach))
      keepBetter(best, std::move(choice), 0.9);
    if (group.statements.size() > maxSearched)
      break;
  }
  keepBetter(best, bestKernel(group, scope, band));
  if (scope.tiling == 0 && !band.front().loop.isParallel && best &&
      (best->cost.memory > best->cost.compute ||
       (threads && scope.fixed == 0))) {
    std::optional<Choice> tiles = skewAndTile(group, scope);
    bool isWavefront =
        tiles && tiles->plan.loop && tiles->plan.loop->counters.empty();
    keepBetter(best, std::move(tiles), isWavefront ? wavefrontShare : 0.8);
  }
  keepBetter(best, std::move(blocks), 0.85);
  if (best && best->cost.hottestEach > slowIteration &&
      !costs.target().getCore())
    keepBetter(best, wavefront(group, scope), 0.5);
  return best;
}

Planner::Choice Planner::original() {
  Plan plan = inTextOrder(model.whole(), 0);
  Cost cost = costs.estimateOriginal(plan);
  return {std::move(plan), cost};
}

SmallVector<Planner::Choice, 0> Planner::parts() {
  Scope scope = {0, 0, costs.fullExtents()};
  Choice whole = price(inTextOrder(model.whole(), 0), scope);
  if (whole.plan.loop && whole.plan.loop->isParallel)
    return {whole};
  SmallVector<Choice, 0> all;
  for (const Group &part : model.whole().components())
    all.push_back(price(inTextOrder(part, 0), scope));
  return all;
}

Planner::Choice Planner::best() {
  return distribute(model.whole(), {0, 0, costs.fullExtents()});
}

llvm::Expected<Planner::Choice> Planner::given(StringRef text) {
  llvm::Expected<Plan> plan = parsePlan(
      text, model, [&](const Statement &statement, const Group &group) {
        return leaf(statement, group);
      });
  if (!plan)
    return plan.takeError();
  return price(std::move(*plan), {0, 0, costs.fullExtents()});
}

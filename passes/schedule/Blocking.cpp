//===- Blocking.cpp - Cut a recurrence into blocks ------------------------===//
//
// In a factorization or a substitution every loop carries a dependence, but
// only near the diagonal. So one loop is tiled, and the others are cut where
// their subscripts meet that tile. The pieces then fall apart into groups, and
// the largest has parallel loops:
//
//   for i                         for tile of i
//     for j < i                     for i in it, j before it     i is parallel
//       x[i] -= a[i][j] * x[j]      for i in it, j in it
//
// Without any cut, this fuses sweeps over one matrix a few rows at a time.
//
//===----------------------------------------------------------------------===//

#include "passes/schedule/Planner.h"

#include <cmath>

using namespace mlir;
using namespace dspc;

/// Blocks deep enough for a kernel in registers, and those for rows in a
/// stream.
static constexpr int64_t panelBlock = 64, streamBlock = 8;
static constexpr size_t maxPieces = 12, maxBlockedStatements = 8;
/// A group that takes less than this share of the time keeps the text's order.
static constexpr double negligibleShare = 0.02;

namespace {
/// For each statement of a group, the position of the loop that is tiled.
using Positions = SmallVector<unsigned>;

/// A subscript that follows `counter`, restated as the value of the tiled
/// counter that reaches the same place.
struct Cut {
  Value counter;
  isl::pw_aff place;
};

struct Piece {
  const Statement *statement;
  isl::set instances;
  /// The most values that its counters take, where a cut limits them.
  Extents limits;
};
} // namespace

/// The only counter of `statement` in a subscript, if that moves by one.
static Value soleCounter(const Statement &statement, const MemoryAccess &access,
                         unsigned dimension) {
  Value found;
  // The loops inside the statement count too, and those around the model do
  // not.
  SmallVector<Value> counters = statement.counters;
  llvm::append_range(
      counters,
      countersAround(access.operation(), statement.ops.front()->getBlock()));
  for (Value counter : counters) {
    std::optional<int64_t> step =
        coefficientOf(access.subscripts(), dimension, counter);
    if (step == 0)
      continue;
    if (found || std::abs(step.value_or(0)) != 1 ||
        !llvm::is_contained(statement.counters, counter))
      return {};
    found = counter;
  }
  return found;
}

using SubscriptVisitor = function_ref<void(
    size_t index, const MemoryAccess &, unsigned dimension, unsigned position)>;

/// Visits the subscripts that follow one loop, whose position is not `fixed`.
static void visitSubscripts(const Group &group, unsigned fixed,
                            SubscriptVisitor visit) {
  for (auto [index, statement] : llvm::enumerate(group.statements))
    for (const MemoryAccess &access : statement->accesses)
      for (unsigned dimension : llvm::seq(access.type().getRank()))
        if (Value counter = soleCounter(*statement, access, dimension)) {
          unsigned position = llvm::find(statement->counters, counter) -
                              statement->counters.begin();
          if ((fixed >> position & 1) == 0)
            visit(index, access, dimension, position);
        }
}

/// For each statement, where its other loops reach what the tiled loop reaches
/// in an array that the group writes.
static SmallVector<SmallVector<Cut>> findCuts(Isl &isl, const Group &group,
                                              unsigned fixed,
                                              ArrayRef<unsigned> positions) {
  DenseSet<Value> written;
  for (const Statement *statement : group.statements)
    for (const MemoryAccess &access : statement->accesses)
      if (access.isStore())
        written.insert(access.array());
  auto valueOf = [&](const MemoryAccess &access, unsigned dimension) {
    auto [map, operands] = access.subscripts();
    return isl.apply(map.getSubMap({dimension}), operands).front();
  };

  struct Pivot {
    int64_t step;
    isl::pw_aff offset;
  };
  DenseMap<std::pair<Value, unsigned>, Pivot> pivots;
  visitSubscripts(
      group, fixed,
      [&](size_t index, const MemoryAccess &access, unsigned dimension,
          unsigned position) {
        if (position != positions[index] || !written.contains(access.array()) ||
            (!access.isStore() && pivots.contains({access.array(), dimension})))
          return;
        Value counter = group.statements[index]->counters[position];
        int64_t step =
            coefficientOf(access.subscripts(), dimension, counter).value_or(1);
        pivots[{access.array(), dimension}] = {
            step,
            valueOf(access, dimension).sub(isl.index(counter).scale(step))};
      });

  SmallVector<SmallVector<Cut>> cuts(group.statements.size());
  visitSubscripts(group, fixed,
                  [&](size_t index, const MemoryAccess &access,
                      unsigned dimension, unsigned position) {
                    Value counter = group.statements[index]->counters[position];
                    auto pivot = pivots.find({access.array(), dimension});
                    if (position != positions[index] && pivot != pivots.end() &&
                        llvm::none_of(cuts[index], [&](const Cut &cut) {
                          return cut.counter == counter;
                        }))
                      cuts[index].push_back(
                          {counter, valueOf(access, dimension)
                                        .sub(pivot->second.offset)
                                        .scale(pivot->second.step)});
                  });
  return cuts;
}

/// The loops that go down the rows of a matrix which all statements touch.
static std::optional<Positions> downSharedMatrix(const Group &group,
                                                 unsigned fixed) {
  llvm::MapVector<Value, Positions> byArray;
  visitSubscripts(group, fixed,
                  [&](size_t index, const MemoryAccess &access,
                      unsigned dimension, unsigned position) {
                    if (dimension == 0 && access.type().getRank() > 1 &&
                        byArray[access.array()].size() == index)
                      byArray[access.array()].push_back(position);
                  });
  for (const Positions &positions : llvm::make_second_range(byArray))
    if (positions.size() == group.statements.size())
      return positions;
  return std::nullopt;
}

std::optional<Planner::Choice> Planner::bestBlocks(const Group &group,
                                                   const Scope &scope) {
  Positions outermost, innermost;
  size_t depth = 0;
  for (const Statement *statement : group.statements) {
    Positions open = scope.open(*statement);
    if (open.empty() ||
        !llvm::all_of(statement->accesses, std::mem_fn(&MemoryAccess::isExact)))
      return std::nullopt;
    outermost.push_back(open.front());
    innermost.push_back(open.back());
    depth = std::max(depth, open.size());
  }
  if (depth < 2 || group.statements.size() > maxBlockedStatements)
    return std::nullopt;

  std::optional<Choice> best;
  bool isCut = false;
  for (const Positions &positions : {innermost, outermost}) {
    if (llvm::all_of(findCuts(model.isl, group, scope.fixed, positions),
                     std::mem_fn(&SmallVector<Cut>::empty)) ||
        !group.isForward(group.counter(positions)))
      continue;
    isCut = true;
    std::optional<Choice> blocks = planBlocks(
        group, scope, positions, depth > 2 ? panelBlock : streamBlock);
    if (!blocks && positions == outermost)
      blocks = planBlocks(group, scope, positions, 1);
    keepBetter(best, std::move(blocks));
    if (best && isNearPeak(best->cost))
      break;
  }
  if (isCut || depth > 2 || group.statements.size() == 1)
    return best;
  std::optional<Positions> rows = downSharedMatrix(group, scope.fixed);
  if (!rows || !group.isForward(group.counter(*rows)))
    return std::nullopt;
  return planBlocks(group, scope, *rows, streamBlock);
}

/// The instances of a statement in one tile, before, in and after each cut.
static SmallVector<Piece, 0> cutUp(Isl &isl, const Group &group,
                                   const Statement &statement, Value tiled,
                                   ArrayRef<Cut> cuts, const isl::pw_aff &first,
                                   int64_t size, const Extents &extents) {
  auto zones = [&](const isl::pw_aff &place) {
    isl::pw_aff end = first.add_constant(size);
    return llvm::map_to_vector(
        std::array{place.lt_set(first),
                   place.ge_set(first).intersect(place.lt_set(end)),
                   place.ge_set(end)},
        [&](const isl::set &zone) {
          return zone.unbind_params(
              isl.tuple(statement.counters, statement.name));
        });
  };
  SmallVector<Piece, 0> pieces = {
      {&statement,
       group.domain.extract_set(statement.domain.space())
           .intersect(zones(isl.index(tiled))[1]),
       {{tiled, size}}}};
  for (const Cut &cut : cuts)
    for (const Piece &whole : std::exchange(pieces, {})) {
      size_t before = pieces.size();
      for (auto [side, zone] : llvm::enumerate(zones(cut.place))) {
        isl::set part = whole.instances.intersect(zone);
        if (part.is_empty().is_true())
          continue;
        pieces.push_back({&statement, part, whole.limits});
        if (side == 1)
          pieces.back().limits[cut.counter] = static_cast<double>(size);
      }
      // With something on either side, each side is half.
      if (pieces.size() == before + 3)
        for (size_t side : {before, before + 2})
          pieces[side].limits[cut.counter] = extents.lookup(cut.counter) / 2;
    }
  return pieces;
}

static SmallVector<llvm::BitVector> componentsOf(const Group &group,
                                                 ArrayRef<Piece> pieces) {
  SmallVector<llvm::BitVector> needs(pieces.size(),
                                     llvm::BitVector(pieces.size()));
  group.dependences.foreach_map([&](const isl::map &pairs) {
    for (auto [from, source] : llvm::enumerate(pieces)) {
      if (source.statement != &Statement::named(pairs.domain_tuple_id()))
        continue;
      isl::set reached = source.instances.apply(pairs);
      for (auto [to, sink] : llvm::enumerate(pieces))
        if (from != to &&
            sink.statement == &Statement::named(pairs.range_tuple_id()) &&
            !reached.is_disjoint(sink.instances).is_true())
          needs[to].set(from);
    }
    return isl::stat::ok();
  });
  return orderComponents(std::move(needs));
}

/// Restates the instances in `plan` without the parameter for the tile's start.
static void bindTile(Plan &plan, const PlannedLoop &loop,
                     const isl::id &first) {
  for (Plan &inner : plan.body)
    bindTile(inner, loop, first);
  if (!plan.statement)
    return;
  isl::pw_aff start =
      isl::manage(
          isl_union_pw_aff_extract_pw_aff(
              loop.row.get(),
              plan.statement->domain.space().add_unnamed_tuple(1).release()))
          .scale_down(loop.tile)
          .floor()
          .scale(loop.tile);
  plan.instances = plan.instances.intersect(start.bind(first))
                       .project_out_param(first)
                       .coalesce();
}

std::optional<Planner::Choice> Planner::planBlocks(const Group &group,
                                                   const Scope &scope,
                                                   ArrayRef<unsigned> positions,
                                                   int64_t size) {
  Isl &isl = model.isl;
  isl::id first = isl.id("tile" + Twine(++tilings));
  PlannedLoop loop;
  loop.row = group.counter(positions);
  loop.isParallel = group.isParallel(loop.row);
  loop.tile = size;
  SmallVector<Piece, 0> pieces;
  for (auto [statement, position, cuts] :
       llvm::zip_equal(group.statements, positions,
                       findCuts(isl, group, scope.fixed, positions))) {
    Value tiled = statement->counters[position];
    llvm::append_range(pieces,
                       cutUp(isl, group, *statement, tiled, cuts,
                             isl.parameter(first), size, scope.extents));
    loop.cuts |= !cuts.empty();
    // Another statement may have the same loop, and not as the tiled one.
    bool isTiledForAll = llvm::all_of(
        llvm::zip_equal(group.statements, positions), [&](auto other) {
          ArrayRef<Value> counters = std::get<0>(other)->counters;
          return counters[std::get<1>(other)] == tiled ||
                 !llvm::is_contained(counters, tiled);
        });
    if (isTiledForAll && !llvm::is_contained(loop.counters, tiled))
      loop.counters.push_back(tiled);
  }
  if (pieces.size() > maxPieces || loop.counters.empty() ||
      scope.extents.lookup(loop.counters.front()) <= static_cast<double>(size))
    return std::nullopt;
  SmallVector<llvm::BitVector> components = componentsOf(group, pieces);
  if (components.size() < 2)
    return std::nullopt;

  struct Part {
    Group group;
    Scope scope;
    SmallVector<std::pair<Value, double>, 0> limits = {};
    Choice choice = {};
  };
  SmallVector<Part, 0> parts;
  for (const llvm::BitVector &members : components) {
    isl::union_set instances = isl::union_set::empty(isl.ctx());
    llvm::MapVector<Value, double> longest;
    for (unsigned i : members.set_bits()) {
      instances = instances.unite(pieces[i].instances);
      for (Value counter : pieces[i].statement->counters)
        longest[counter] = std::max(
            longest[counter], pieces[i].limits.lookup_or(counter, INFINITY));
    }
    Part &part = parts.emplace_back(
        Part{group.only(instances.coalesce()),
             {scope.fixed | (size == 1 ? 1U << positions.front() : 0),
              ++tilings, extentsInside(loop, scope.extents)}});
    for (auto [counter, limit] : longest)
      if (std::isfinite(limit) && !llvm::is_contained(loop.counters, counter))
        part.limits.emplace_back(counter, limit);
    part.scope.extents = limited(part.scope.extents, part.limits);
    auto narrowed = costs.narrow(part.limits);
    part.choice = price(inTextOrder(part.group, part.scope.fixed), part.scope);
  }

  SmallVector<Part *> byCost = llvm::to_vector(llvm::make_pointer_range(parts));
  llvm::stable_sort(byCost, [](const Part *lhs, const Part *rhs) {
    return lhs->choice.cost.total > rhs->choice.cost.total;
  });
  double spent = 0;
  for (Part *part : byCost) {
    auto narrowed = costs.narrow(part->limits);
    if (part->choice.cost.total > negligibleShare * spent)
      part->choice = distribute(part->group, part->scope);
    spent += part->choice.cost.total;
  }

  std::vector<Plan> body;
  for (Part &part : parts) {
    Plan &piece = body.emplace_back();
    piece.limits = part.limits;
    piece.body.push_back(std::move(part.choice.plan));
    bindTile(piece, loop, first);
  }
  return price(Plan::around(loop, Plan::sequence(std::move(body))), scope);
}

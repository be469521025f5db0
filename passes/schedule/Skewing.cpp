//===- Skewing.cpp - Tiles across a sequential loop -----------------------===//
//
// A stencil's time loop sweeps all of its arrays in every step. isl finds rows,
// such as `t` and `2t + i`, along which every dependence points forward; tiles
// of those take several steps on data that stays in the cache. Inside a tile
// the loops are the statements' own, so no subscript changes.
//
//===----------------------------------------------------------------------===//

#include "passes/schedule/Planner.h"
#include "passes/vectorize/Lanes.h"

#include "isl/schedule.h"

using namespace mlir;
using namespace dspc;

static constexpr unsigned maxPieces = 128, maxParameters = 6;
static constexpr double maxWeight = 2;
static constexpr int maxSkew = 4, maxShift = 16;
static constexpr int64_t timeTile = 16, maxSpaceTile = 4096, minRowTile = 8;
/// For a wavefront of tiles that have more rows than steps shift them by, isl
/// can take a minute to look for strides, and its budget does not notice.
static constexpr int64_t maxFrontTile = 2 * timeTile;
/// Enough recurrences at once to fill the arithmetic units.
static constexpr unsigned frontRows = 8;
/// Rows this long keep vectors and the prefetcher busy.
static constexpr int64_t lineTile = 512;

/// isl's scheduler computes with numbers whose size its budget does not count,
/// and that size explodes on divisions and on many parameters.
static bool isTractable(const isl::union_map &dependences) {
  unsigned pieces = 0;
  return dependences
      .every_map([&](const isl::map &pairs) {
        pieces += count(pairs.n_basic_map());
        return pieces <= maxPieces &&
               count(pairs.dim(isl::dim::param)) <= maxParameters &&
               pairs.wrap().involves_locals().is_false();
      })
      .is_true();
}

/// Whether dependent iterations move in step. Otherwise their distance grows,
/// and no tile holds both.
static bool isStencil(const isl::union_map &dependences) {
  bool inStep = true;
  auto check = [&](ArrayRef<double> factors, bool isEquality) {
    inStep &= !isEquality ||
              llvm::all_of(factors, [](double factor) { return factor <= 1; });
  };
  isl::stat status = dependences.wrap().foreach_set([&](const isl::set &pairs) {
    return pairs.foreach_basic_set([&](const isl::basic_set &piece) {
      forEachConstraint(piece, check);
      return isl::stat::ok();
    });
  });
  return status.is_ok() && inStep;
}

/// The dependences of `group` for isl's scheduler; null if it would take long.
static isl::union_map loosenedDependences(const Group &group) {
  if (!isTractable(group.dependences))
    return {};
  // Without the sizes the dependences are more, and much simpler. All of them
  // still point forward in the text, so that the scheduler cannot fail.
  isl::union_map loosened =
      group.dependences.project_out_all_params().coalesce();
  // The scheduler intersects them with the domain again.
  return weightOf(loosened.wrap().unite(group.domain)) > maxWeight
             ? isl::union_map()
             : loosened;
}

/// With a bound such as `n / 4`, isl takes minutes to write out a wavefront.
static bool hasDividedBound(const Statement *statement) {
  const isl::set &domain = statement->domain;
  return !domain.lexmin_pw_multi_aff().involves_locals().is_false() ||
         !domain.lexmax_pw_multi_aff().involves_locals().is_false();
}

/// The rows of the outermost band, if all statements are in it.
static SmallVector<isl::union_pw_aff> permutableRows(const Group &group) {
  isl::union_map loosened = loosenedDependences(group);
  if (loosened.is_null() || !isStencil(loosened))
    return {};
  isl_ctx *context = group.domain.ctx().get();
  isl_options_set_schedule_max_coefficient(context, maxSkew);
  isl_options_set_schedule_max_constant_term(context, maxShift);
  isl_options_set_schedule_whole_component(context, 1);
  // The C++ binding would copy the constraints, which crashes if they are null.
  isl::schedule schedule =
      isl::manage(isl_schedule_constraints_compute_schedule(
          isl_schedule_constraints_set_validity(
              isl_schedule_constraints_on_domain(group.domain.copy()),
              loosened.release())));
  isl::schedule_node node = schedule.root().child(0);
  if (!node.isa<isl::schedule_node_band>().is_true())
    return {};
  isl::multi_union_pw_aff band =
      node.as<isl::schedule_node_band>().partial_schedule();
  return llvm::map_to_vector(llvm::seq(count(band.size())), [&](unsigned i) {
    return band.at(static_cast<int>(i));
  });
}

/// A loop over `row`. It moves the innermost counter of each statement that it
/// involves and that is not `taken` yet.
static PlannedLoop
loopOver(const isl::union_pw_aff &row, unsigned fixed,
         DenseSet<std::pair<const Statement *, Value>> &taken) {
  PlannedLoop loop;
  loop.row = row;
  row.foreach_pw_aff([&](const isl::pw_aff &function) {
    // Unlike its domain, this takes no step of the budget, and so is never
    // null.
    const Statement &statement = Statement::named(
        isl::manage(isl_pw_aff_get_tuple_id(function.get(), isl_dim_in)));
    Value moved;
    for (auto [position, counter] : llvm::enumerate(statement.counters)) {
      if ((fixed >> position & 1) != 0 ||
          isl_pw_aff_involves_dims(function.get(), isl_dim_in, position, 1) !=
              isl_bool_true)
        continue;
      if (taken.contains({&statement, counter}))
        loop.isSkewed |= position + 1 < statement.counters.size();
      else
        moved = counter;
    }
    if (moved && taken.insert({&statement, moved}).second &&
        !llvm::is_contained(loop.counters, moved))
      loop.counters.push_back(moved);
    return isl::stat::ok();
  });
  llvm::sort(loop.counters, [](Value lhs, Value rhs) {
    return precedes(lhs.getParentBlock()->getParentOp(),
                    rhs.getParentBlock()->getParentOp());
  });
  return loop;
}

/// In a sweep in place each element waits for its left neighbour, and each row
/// for the one above. A few rows, each some steps behind the one before, have
/// no such wait among them.
std::optional<Planner::Choice> Planner::wavefront(const Group &group,
                                                  const Scope &scope) {
  SmallVector<unsigned> open = scope.open(*group.statements.front());
  if (open.size() != 2 ||
      llvm::any_of(group.statements, [&](const Statement *statement) {
        return scope.open(*statement) != open;
      }))
    return std::nullopt;
  PlannedLoop rows = loopAt(group, open.front());
  if (rows.isParallel || !group.isForward(rows.row))
    return std::nullopt;
  PlannedLoop front = loopAt(group, open.back());
  front.isParallel = false;
  front.isSkewed = true;
  // A lag of a cache line keeps rows whose length is a power of two out of each
  // other's sets.
  unsigned bits = 64;
  for (const Statement *statement : group.statements)
    for (const MemoryAccess &access : statement->accesses)
      if (access.isStore())
        bits = std::min(bits, bitsOf(access.type().getElementType()));
  int64_t lag = std::min(lineBytes * 8 / bits, maxLag);
  front.row = front.row.add(isl::multi_union_pw_aff(rows.row).scale(lag).at(0));
  Group step = group.inside(front.row);
  if (!group.isForward(front.row) || !step.isParallel(rows.row))
    return std::nullopt;
  PlannedLoop tiles = rows;
  tiles.tile = rows.jam = frontRows;
  rows.isParallel = true;
  Plan body = Plan::around(rows, inTextOrder(step, ~0U));
  return price(Plan::around(tiles, Plan::around(front, std::move(body))),
               scope);
}

std::optional<Planner::Choice> Planner::skewAndTile(const Group &group,
                                                    const Scope &scope) {
  SmallVector<PlannedLoop> tiles;
  DenseSet<std::pair<const Statement *, Value>> taken;
  for (const isl::union_pw_aff &row : permutableRows(group))
    if (PlannedLoop loop = loopOver(row, scope.fixed, taken);
        !loop.counters.empty())
      tiles.push_back(std::move(loop));
  if (tiles.size() < 2)
    return std::nullopt;

  // The widest tile whose data, with what the skew adds, fits the second level.
  Plan text = inTextOrder(group, scope.fixed);
  Scope inner = {scope.fixed, ++tilings, scope.extents};
  int64_t widest = threads && tiles.size() > 2 ? maxFrontTile : maxSpaceTile;
  for (int64_t size = widest; size >= minRowTile; size /= 2) {
    inner.extents = scope.extents;
    for (PlannedLoop &loop : tiles) {
      loop.tile = &loop == &tiles.front()                      ? timeTile
                  : &loop == &tiles.back() && tiles.size() > 2 ? lineTile
                                                               : size;
      inner.extents = extentsInside(loop, inner.extents);
    }
    if (costs.bytesOf(text, inner.extents) <= costs.target().getL2() / 3.0)
      break;
  }

  Plan plan = distribute(group, inner).plan;
  llvm::erase_if(tiles, [&](const PlannedLoop &loop) {
    return llvm::all_of(loop.counters, [&](Value counter) {
      return scope.extents.lookup(counter) <= static_cast<double>(loop.tile);
    });
  });
  // Tiles whose first two numbers have the same sum are independent.
  bool isWavefront = threads && tiles.size() >= 2 &&
                     llvm::none_of(group.statements, hasDividedBound);
  if (isWavefront)
    tiles.front().isParallel = true;
  for (const PlannedLoop &loop : llvm::reverse(tiles))
    plan = Plan::around(loop, std::move(plan));
  if (isWavefront) {
    auto numberOf = [](const PlannedLoop &loop) {
      return isl::manage(isl_union_pw_aff_floor(isl_union_pw_aff_scale_down_val(
          loop.row.copy(), isl::val(loop.row.ctx(), loop.tile).release())));
    };
    PlannedLoop front;
    front.row = numberOf(tiles[0]).add(numberOf(tiles[1]));
    plan = Plan::around(front, std::move(plan));
  }
  return price(std::move(plan), scope);
}

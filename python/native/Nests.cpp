//===- Nests.cpp - Polyhedral models, as isl's text and as points ---------===//

#include "dialects/spec/Spec.h"
#include "passes/schedule/Planner.h"
#include "python/native/Queries.h"
#include "python/native/Session.h"
#include "support/Remarks.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
namespace json = llvm::json;

namespace dspc::python {

/// The sides, in points, of the corner that gets arrows and of the whole grid.
static constexpr int64_t cornerSize = 8, gridSize = 96;

static std::string textOf(char *text) {
  std::string result = text ? text : "";
  std::free(text);
  return result;
}

static std::string textOf(const isl::union_map &map) {
  return textOf(isl_union_map_to_str(map.get()));
}

/// From each instance to the numbers of the tiles that it runs in.
static isl::union_map tilesOf(const Plan &plan, const isl::union_map &outer) {
  if (plan.statement)
    return outer.intersect_domain(plan.instances);
  isl::union_map inner = outer, result = isl::union_map::empty(outer.ctx());
  if (plan.loop && plan.loop->tile > 1) {
    isl::multi_union_pw_aff row = plan.loop->row;
    inner = isl::manage(isl_union_map_flat_range_product(
        outer.copy(),
        isl_union_map_from_multi_union_pw_aff(isl_multi_union_pw_aff_floor(
            row.scale_down(plan.loop->tile).release()))));
  }
  for (const Plan &part : plan.body)
    result = result.unite(tilesOf(part, inner));
  return result;
}

namespace {
class NestDescriber {
public:
  explicit NestDescriber(spec::VersionOp version) : version(version) {}

  /// Null if the nest has no model, or its analysis runs out of budget.
  json::Value run() {
    Model model(isl, version.getCode());
    const Group &whole = model.whole();
    if (isl.failed() || !model.obstacle().empty() || whole.statements.empty())
      return nullptr;
    CostModel costs(model, /*assumeLong=*/false);
    Planner planner(model, costs);
    Planner::Choice before = planner.original(), after = planner.best();
    if (isl.failed())
      return nullptr;

    json::Array statements, parameters;
    for (const Statement *statement : whole.statements)
      statements.push_back(list(*statement));
    isl::space space = whole.domain.space();
    for (unsigned i : llvm::seq(count(space.dim(isl::dim::param))))
      parameters.push_back(note(Isl::valueOf(
          isl::manage(isl_space_get_dim_id(space.get(), isl_dim_param, i)))));
    json::Object nest{
        {"function",
         json::fixUTF8(
             version->getParentOfType<FunctionOpInterface>().getName())},
        {"location", describe(version.getLoc())},
        {"statements", std::move(statements)},
        {"parameters", std::move(parameters)},
        {"domain", textOf(isl_union_set_to_str(whole.domain.get()))},
        {"dependences", textOf(whole.dependences)},
        {"original", list(model, before)},
        {"best", list(model, after)},
        {"names", std::move(names)}};
    return isl.failed() ? nullptr : json::Value(std::move(nest));
  }

private:
  /// Returns isl's name for `value`, and records the source's.
  std::string note(Value value) {
    std::string name = isl.id(value).name();
    names[name] = json::fixUTF8(spellingOf(value.getLoc()));
    return name;
  }

  json::Value list(const Statement &statement) {
    json::Array counters, reads, writes;
    for (Value counter : statement.counters)
      counters.push_back(note(counter));
    for (const MemoryAccess &access : statement.accesses) {
      StringRef spelling = spellingOf(access.operation()->getLoc());
      (access.isStore() ? writes : reads)
          .push_back(json::fixUTF8(spelling.empty()
                                       ? spellingOf(access.array().getLoc())
                                       : spelling));
    }
    return json::Object{
        {"name", statement.name.name()},
        {"location", describe(statement.ops.back()->getLoc())},
        {"counters", std::move(counters)},
        {"reads", std::move(reads)},
        {"writes", std::move(writes)},
        {"domain", textOf(isl_set_to_str(statement.domain.get()))}};
  }

  json::Value list(const Model &model, const Planner::Choice &choice) {
    std::string plan = printPlan(choice.plan, /*isExact=*/false);
    json::Object tileSizes;
    choice.plan.walk([&](const Plan &part) {
      if (part.loop && part.loop->tile > 1)
        for (Value counter : part.loop->counters)
          tileSizes.try_emplace(note(counter), part.loop->tile);
    });
    const isl::union_set &domain = model.whole().domain;
    isl::union_map tiles =
        tilesOf(choice.plan, isl::union_map::from_domain(domain));
    return json::Object{
        {"plan", json::fixUTF8(plan)},
        {"map", textOf(scheduleOf(choice.plan).map().gist_domain(domain))},
        {"tiles", textOf(tiles.gist_domain(domain))},
        {"tile_sizes", std::move(tileSizes)},
        {"cycles", choice.cost.total}};
  }

  spec::VersionOp version;
  Isl isl{10 * defaultIslBudget};
  json::Object names;
};
} // namespace

Answer nests(const std::string &text) {
  Session session(text);
  if (!session.module)
    return llvm::createStringError("the module does not parse");
  json::Array result;
  for (spec::VersionOp version : spec::versionsIn(*session.module))
    if (json::Value nest = NestDescriber(version).run(); !nest.getAsNull())
      result.push_back(std::move(nest));
  return result;
}

/// Each pair of `relation` as one list of coordinates.
static json::Array pairsOf(const isl::union_map &relation) {
  json::Array result;
  relation.wrap().foreach_point([&](const isl::point &point) {
    isl::multi_val values = point.multi_val();
    json::Array coordinates;
    for (unsigned i : llvm::seq(count(values.size())))
      coordinates.push_back(toInteger(values.at(i)));
    result.push_back(std::move(coordinates));
    return isl::stat::ok();
  });
  return result;
}

Answer samplePlane(const std::string &domain, const std::string &plane,
                   const std::string &dependences, const std::string &tiles) {
  Isl isl(UINT_MAX);
  isl::union_map all = isl::union_map(isl.ctx(), plane)
                           .intersect_domain(isl::union_set(isl.ctx(), domain));
  isl::set sizes = all.domain().params();
  auto fixed = [&](const isl::union_map &map) {
    return map.intersect_params(sizes).project_out_all_params();
  };
  // Of the instances of a statement in one place, the first stands for all.
  isl::union_map instances = fixed(all).reverse().lexmin();
  if (isl.failed())
    return llvm::createStringError("isl cannot read this plane");
  if (instances.is_empty().is_true())
    return llvm::createStringError("no iteration runs with these values");

  isl::set places = instances.domain().as_set();
  std::optional<int64_t> left = toInteger(places.dim_min_val(1)),
                         right = toInteger(places.dim_max_val(1)),
                         bottom = toInteger(places.dim_min_val(2)),
                         top = toInteger(places.dim_max_val(2));
  if (!left || !right || !bottom || !top)
    return llvm::createStringError("the iterations have no bound");
  auto within = [&](const std::string &condition) {
    return instances.intersect_domain(
        isl::union_set(isl.ctx(), "{ [s, x, y] : " + condition + " }"));
  };
  isl::union_map corner = within(llvm::formatv(
      "x < {0} and y < {1}", *left + cornerSize, *bottom + cornerSize));
  int64_t xStep = (*right - *left) / gridSize + 1,
          yStep = (*top - *bottom) / gridSize + 1;
  isl::union_map grid =
      within(llvm::formatv("(x - {0}) mod {1} = 0 and (y - {2}) mod {3} = 0",
                           *left, xStep, *bottom, yStep));

  isl::union_map arrows =
      corner.apply_range(fixed(isl::union_map(isl.ctx(), dependences)))
          .apply_range(corner.reverse());
  // An arrow that two others imply would only hide them.
  arrows = arrows.subtract(arrows.apply_range(arrows));
  json::Object answer{
      {"corner", pairsOf(isl::union_map::from_domain(corner.domain()))},
      {"arrows", pairsOf(arrows)},
      {"grid",
       pairsOf(grid.apply_range(fixed(isl::union_map(isl.ctx(), tiles))))},
      {"step", json::Array{xStep, yStep}}};
  if (isl.failed())
    return llvm::createStringError("isl cannot list these iterations");
  return answer;
}

} // namespace dspc::python

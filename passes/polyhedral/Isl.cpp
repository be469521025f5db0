//===- Isl.cpp - Affine IR as isl sets ------------------------------------===//

#include "passes/polyhedral/Isl.h"

#include "dialects/spec/Spec.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/CommandLine.h"

#include "isl/mat.h"
#include "isl/options.h"

#include <cmath>
#include <random>

using namespace mlir;
using namespace dspc;

static llvm::cl::opt<unsigned> starvingSeed(
    "dspc-starve", llvm::cl::Hidden, llvm::cl::value_desc("seed"),
    llvm::cl::desc(
        "For tests: let some analyses run out of budget, at random"));

static unsigned starved(unsigned budget) {
  if (starvingSeed == 0)
    return budget;
  static std::mt19937 random(starvingSeed);
  if (random() % 4 != 0)
    return budget;
  unsigned bits = 6 + random() % 12;
  return 1 + random() % (1U << bits);
}

Isl::Isl(unsigned budget)
    : context(isl_ctx_alloc(), isl_ctx_free), budget(starved(budget)) {
  isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
  // To isl, 0 means no limit.
  isl_ctx_set_max_operations(context.get(), std::max(this->budget, 1U));
}

bool Isl::failed() const {
  return gaveUp || isl_ctx_last_error(context.get()) != isl_error_none;
}

void Isl::renewBudget() {
  isl_ctx_reset_operations(context.get());
  isl_ctx_reset_error(context.get());
}

void dspc::forEachConstraint(const isl::basic_set &set,
                             function_ref<void(ArrayRef<double>, bool)> visit) {
  SmallVector<double, 32> sizes;
  for (bool isEquality : {true, false}) {
    auto matrixOf = isEquality ? isl_basic_set_equalities_matrix
                               : isl_basic_set_inequalities_matrix;
    isl_mat *rows = matrixOf(set.get(), isl_dim_cst, isl_dim_param, isl_dim_set,
                             isl_dim_div);
    for (int row = 0; row < isl_mat_rows(rows); ++row) {
      sizes.clear();
      for (int column : llvm::seq(1, isl_mat_cols(rows))) {
        isl::val factor =
            isl::manage(isl_mat_get_element_val(rows, row, column));
        sizes.push_back(std::abs(isl_val_get_d(factor.get())));
      }
      visit(sizes, isEquality);
    }
    isl_mat_free(rows);
  }
}

/// The bits of `factors`, without the largest. One stride in a constraint is
/// harmless, but several multiply whenever constraints are added.
static double excessBits(ArrayRef<double> factors) {
  double sum = 0, largest = 0;
  for (double factor : factors) {
    double bits = std::log2(std::max(factor, 1.0));
    sum += bits;
    largest = std::max(largest, bits);
  }
  return sum - largest;
}

double dspc::weightOf(const isl::union_set &sets) {
  constexpr double constraintsPerUnit = 400, bitsPerUnit = 24,
                   divisionsPerUnit = 2;
  double weight = 0;
  sets.foreach_set([&](const isl::set &set) {
    return set.foreach_basic_set([&](const isl::basic_set &piece) {
      weight += std::pow(count(piece.dim(isl::dim::div)) / divisionsPerUnit, 2);
      forEachConstraint(piece, [&](ArrayRef<double> factors, bool) {
        weight += 1 / constraintsPerUnit + excessBits(factors) / bitsPerUnit;
      });
      return isl::stat::ok();
    });
  });
  return std::max(weight, 1.0);
}

void Isl::weigh(const isl::set &set) {
  // Each step also takes longer with the square of the parameters.
  constexpr double usualParameters = 16;
  double breadth = std::max(
      std::pow(count(set.dim(isl::dim::param)) / usualParameters, 2), 1.0);
  auto share = static_cast<unsigned long>(
      std::max(budget / weightOf(set) / breadth, 1.0));
  if (share < isl_ctx_get_max_operations(context.get()))
    isl_ctx_set_max_operations(context.get(), share);
}

isl::id Isl::id(Value value) {
  // isl hashes names, so numbering them keeps its results reproducible.
  unsigned number = numbers.try_emplace(value, numbers.size()).first->second;
  return isl::id::alloc(ctx(), "v" + std::to_string(number),
                        value.getAsOpaquePointer());
}

isl::id Isl::id(const Twine &name) const {
  return isl::id::alloc(ctx(), name.str(), nullptr);
}

Value Isl::valueOf(const isl::id &id) {
  return Value::getFromOpaquePointer(id.user());
}

isl::multi_id Isl::tuple(ValueRange values, const isl::id &name) {
  isl::id_list ids(ctx(), static_cast<int>(values.size()));
  for (Value value : values)
    ids = ids.add(id(value));
  isl::space unit = isl::space::unit(ctx());
  return isl::multi_id(name.is_null()
                           ? unit.add_unnamed_tuple(values.size())
                           : unit.add_named_tuple(name, values.size()),
                       ids);
}

isl::set Isl::universe() const {
  return isl::set::universe(isl::space::unit(ctx()));
}

isl::pw_aff Isl::constant(int64_t number) const {
  return isl::pw_aff(universe(), isl::val(ctx(), number));
}

isl::pw_aff Isl::parameter(const isl::id &id) const {
  return isl::pw_aff::param_on_domain(universe(), id);
}

isl::pw_aff Isl::index(Value value) {
  if (std::optional<int64_t> number = getConstantIntValue(value))
    return constant(*number);
  auto composed = value.getDefiningOp<affine::AffineApplyOp>();
  if (composed && composed.getMap().getResult(0).isPureAffine())
    return apply(composed.getMap(), composed.getOperands()).front();
  if (Operation *op = value.getDefiningOp();
      op && expandsSymbols && !numbers.contains(value))
    if (isl::pw_aff function = expand(op); !function.is_null())
      return function;
  return parameter(id(value));
}

isl::set Isl::truthOf(Value condition) {
  if (auto test = condition.getDefiningOp<spec::SatisfiesOp>())
    return holds(test.getSet(), test.getSymbols());
  auto either = condition.getDefiningOp<arith::OrIOp>();
  isl::set lhs = either ? truthOf(either.getLhs()) : isl::set(),
           rhs = either ? truthOf(either.getRhs()) : isl::set();
  return lhs.is_null() || rhs.is_null() ? isl::set() : lhs.unite(rhs);
}

isl::pw_aff Isl::expand(Operation *symbol) {
  if (isa<arith::MinSIOp, arith::MaxSIOp>(symbol)) {
    isl::pw_aff lhs = index(symbol->getOperand(0)),
                rhs = index(symbol->getOperand(1));
    return isa<arith::MinSIOp>(symbol) ? lhs.min(rhs) : lhs.max(rhs);
  }
  auto select = dyn_cast<arith::SelectOp>(symbol);
  isl::set taken = select ? truthOf(select.getCondition()) : isl::set();
  if (taken.is_null())
    return {};
  isl::pw_aff then = index(select.getTrueValue()).intersect_params(taken);
  return then.union_add(
      index(select.getFalseValue()).intersect_params(taken.complement()));
}

isl::pw_aff Isl::convert(AffineExpr expr, unsigned dims, ValueRange operands) {
  if (auto number = dyn_cast<AffineConstantExpr>(expr))
    return constant(number.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return index(operands[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return index(operands[dims + symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  isl::pw_aff lhs = convert(binary.getLHS(), dims, operands);
  isl::pw_aff rhs = convert(binary.getRHS(), dims, operands);
  if (expr.getKind() == AffineExprKind::Add)
    return lhs.add(rhs);
  if (expr.getKind() == AffineExprKind::Mul)
    return lhs.mul(rhs);
  std::optional<int64_t> divisor = toInteger(rhs);
  if (!divisor || *divisor <= 0) {
    fail();
    return {};
  }
  if (expr.getKind() == AffineExprKind::Mod)
    return lhs.mod(*divisor);
  isl::pw_aff quotient = lhs.scale_down(*divisor);
  return expr.getKind() == AffineExprKind::FloorDiv ? quotient.floor()
                                                    : quotient.ceil();
}

SmallVector<isl::pw_aff> Isl::apply(AffineMap map, ValueRange operands) {
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
    return convert(expr, map.getNumDims(), operands);
  });
}

isl::set Isl::holds(IntegerSet set, ValueRange operands) {
  isl::set result = universe();
  for (auto [expr, isEquality] :
       llvm::zip_equal(set.getConstraints(), set.getEqFlags())) {
    isl::pw_aff value = convert(expr, set.getNumDims(), operands);
    result = result.intersect(isEquality ? value.eq_set(constant(0))
                                         : value.ge_set(constant(0)));
  }
  return result;
}

/// Whether every value of `loop`'s counter is plainly a multiple of its step.
static bool isAligned(affine::AffineForOp loop) {
  AffineMap lower = loop.getLowerBoundMap();
  SmallVector<AffineExpr> dims;
  for (unsigned i : llvm::seq(lower.getNumDims())) {
    affine::AffineForOp outer =
        affine::getForInductionVarOwner(loop.getLowerBoundOperands()[i]);
    dims.push_back(getAffineDimExpr(i, loop.getContext()) *
                   (outer && outer.getStepAsInt() > 1 && isAligned(outer)
                        ? outer.getStepAsInt()
                        : 1));
  }
  return llvm::all_of(lower.getResults(), [&](AffineExpr bound) {
    return bound.replaceDims(dims).isMultipleOf(loop.getStepAsInt());
  });
}

isl::set Isl::conditionOf(Block *block) {
  if (auto branch = dyn_cast<affine::AffineIfOp>(block->getParentOp())) {
    isl::set taken = holds(branch.getIntegerSet(), branch.getOperands());
    return block == branch.getThenBlock() ? taken : taken.complement();
  }
  isl::set result = universe();
  auto loop = dyn_cast<affine::AffineForOp>(block->getParentOp());
  if (!loop)
    return result;
  isl::pw_aff counter = index(loop.getInductionVar());
  auto lower = apply(loop.getLowerBoundMap(), loop.getLowerBoundOperands());
  // The largest of several bounds would split the set into as many pieces.
  bool needsStart = loop.getStepAsInt() > 1 && !isAligned(loop);
  isl::pw_aff start = needsStart ? lower.front() : constant(0);
  for (const isl::pw_aff &bound : lower) {
    result = result.intersect(counter.ge_set(bound));
    start = needsStart ? start.max(bound) : start;
  }
  for (const isl::pw_aff &bound :
       apply(loop.getUpperBoundMap(), loop.getUpperBoundOperands()))
    result = result.intersect(counter.lt_set(bound));
  if (loop.getStepAsInt() > 1)
    result = result.intersect(
        counter.sub(start).mod(loop.getStepAsInt()).eq_set(constant(0)));
  return result;
}

isl::set Isl::requirementsOf(Operation *version) {
  isl::set result = universe();
  for (auto require :
       cast<spec::VersionOp>(version).getCode().getOps<spec::RequireOp>())
    if (auto test = require.getCondition().getDefiningOp<spec::SatisfiesOp>())
      result = result.intersect(holds(test.getSet(), test.getSymbols()));
  return result;
}

isl::set Isl::domainOf(Operation *op) {
  Block *block = op->getBlock();
  if (auto known = domains.find(block); known != domains.end())
    return known->second;
  Operation *parent = block->getParentOp();
  isl::set domain = isa<spec::VersionOp>(parent)
                        ? requirementsOf(parent)
                        : domainOf(parent).intersect(conditionOf(block));
  return domains[block] = domain;
}

isl::set Isl::forSome(isl::set set, ValueRange values) {
  for (Value value : values)
    set = set.project_out_param(id(value));
  weigh(set);
  return set;
}

/// `values` without divisions. Simply dropping them would let the remainder of
/// an unrolled loop reach past its bound.
static isl::set tightHull(const isl::set &values) {
  isl::set hull = isl::set::empty(values.space());
  values.foreach_basic_set([&](const isl::basic_set &exact) {
    isl::set part = isl::set(exact).remove_divs();
    for (const auto &[where, last] : piecesOf(part.dim_max(0))) {
      isl::pw_aff slack =
          last.insert_domain(values.space())
              .sub(isl::aff::var_on_domain(isl::local_space(values.space()),
                                           isl::dim::set, 0));
      isl::val least = isl::set(exact).min_val(slack.as_aff());
      if (least.is_int().is_true())
        part = part.intersect(isl::manage(
            isl_pw_aff_nonneg_set(slack.add_constant(least.neg()).release())));
    }
    hull = hull.unite(part);
    return isl::stat::ok();
  });
  return hull;
}

isl::set Isl::image(const isl::pw_aff &function, const isl::set &domain,
                    ValueRange counters, Ends ends) {
  isl::id result = id("result");
  isl::multi_id dimension(isl::space::unit(ctx()).add_unnamed_tuple(1),
                          isl::id_list(result));
  isl::set graph = domain.intersect(function.eq_set(parameter(result))),
           values = forSome(graph, counters).unbind_params(dimension);
  if (ends == Ends::Exact) {
    isl::pw_aff value = parameter(result);
    return value.ge_set(values.dim_min(0))
        .intersect(value.le_set(values.dim_max(0)))
        .unbind_params(dimension);
  }
  return ends == Ends::Tight ? tightHull(values) : values.remove_divs();
}

std::optional<int64_t> dspc::toInteger(const isl::val &number) {
  if (!number.is_int().is_true() || number.cmp_si(INT64_MAX) > 0 ||
      number.cmp_si(-INT64_MAX) < 0)
    return std::nullopt;
  return number.num_si();
}

SmallVector<std::pair<isl::set, isl::pw_aff>>
dspc::piecesOf(const isl::pw_aff &function) {
  SmallVector<std::pair<isl::set, isl::pw_aff>> pieces;
  function.foreach_piece([&](const isl::set &where, const isl::aff &value) {
    pieces.emplace_back(where, value);
    return isl::stat::ok();
  });
  return pieces;
}

bool dspc::involvesDivision(const isl::pw_aff &function) {
  return llvm::any_of(piecesOf(function), [](const auto &piece) {
    return piece.second.as_aff().involves_locals().is_true();
  });
}

std::optional<Coefficients> dspc::coefficientsOf(const isl::pw_aff &function) {
  auto pieces = piecesOf(function);
  if (pieces.size() != 1)
    return std::nullopt;
  isl::aff piece = pieces.front().second.as_aff();
  std::optional<int64_t> constant = toInteger(piece.constant_val());
  if (!constant || !piece.involves_locals().is_false())
    return std::nullopt;
  Coefficients result = {{}, *constant};
  for (unsigned i : llvm::seq(count(piece.dim(isl::dim::param)))) {
    std::optional<int64_t> coefficient =
        toInteger(isl::manage(isl_aff_get_coefficient_val(
            piece.get(), isl_dim_param, static_cast<int>(i))));
    if (!coefficient)
      return std::nullopt;
    if (*coefficient != 0)
      result.terms.emplace_back(Isl::valueOf(piece.dim_id(isl::dim::param, i)),
                                *coefficient);
  }
  return result;
}

std::optional<int64_t> dspc::toInteger(const isl::pw_aff &function) {
  std::optional<Coefficients> linear = coefficientsOf(function);
  return linear && linear->terms.empty() ? std::optional(linear->constant)
                                         : std::nullopt;
}

std::optional<Window> dspc::windowAround(const isl::set &values) {
  std::optional<Window> best;
  for (const auto &[where, start] : piecesOf(values.dim_min(0))) {
    isl::set distances =
        isl::manage(isl_set_sum(values.copy(), start.neg().as_set().release()))
            .project_out_all_params();
    std::optional<int64_t> least = toInteger(distances.dim_min_val(0)),
                           most = toInteger(distances.dim_max_val(0));
    if (least && most && (!best || *most - *least + 1 < best->size))
      best = {start.add_constant(*least), *most - *least + 1};
  }
  return best;
}

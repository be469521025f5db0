//===- IslExprs.cpp - isl expressions as affine IR ------------------------===//

#include "passes/polyhedral/IslExprs.h"

#include "dialects/spec/Spec.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace dspc;

static constexpr size_t maxAlternatives = 8;

static isl_ast_expr_op_type kindOf(const isl::ast_expr &expr) {
  return expr.isa<isl::ast_expr_op>().is_true()
             ? isl_ast_expr_op_get_type(expr.get())
             : isl_ast_expr_op_error;
}

static SmallVector<isl::ast_expr> argumentsOf(const isl::ast_expr &expr) {
  auto op = expr.as<isl::ast_expr_op>();
  return llvm::map_to_vector(llvm::seq(count(op.n_arg())), [&](unsigned i) {
    return op.arg(static_cast<int>(i));
  });
}

static void flatten(const isl::ast_expr &expr, isl_ast_expr_op_type kind,
                    SmallVectorImpl<isl::ast_expr> &terms) {
  if (kindOf(expr) != kind) {
    terms.push_back(expr);
    return;
  }
  for (const isl::ast_expr &argument : argumentsOf(expr))
    flatten(argument, kind, terms);
}

static bool isCounter(Value value) {
  if (auto applied = value.getDefiningOp<affine::AffineApplyOp>())
    return llvm::any_of(applied.getOperands(), isCounter);
  return affine::isAffineForInductionVar(value);
}

AppliedMap dspc::applyExprs(ArrayRef<AffineExpr> results,
                            ArrayRef<Value> values, MLIRContext *context) {
  SmallVector<Value> dims, symbols;
  SmallVector<AffineExpr> renamed;
  for (auto [position, value] : llvm::enumerate(values)) {
    unsigned dim = position;
    if (llvm::none_of(results, [&](AffineExpr result) {
          return result.isFunctionOfDim(dim);
        })) {
      renamed.push_back(getAffineConstantExpr(0, context));
      continue;
    }
    SmallVector<Value> &list = isCounter(value) ? dims : symbols;
    unsigned at = llvm::find(list, value) - list.begin();
    if (at == list.size())
      list.push_back(value);
    renamed.push_back(&list == &dims ? getAffineDimExpr(at, context)
                                     : getAffineSymbolExpr(at, context));
  }
  AffineMap map = simplifyAffineMap(
      AffineMap::get(values.size(), 0, results, context)
          .replaceDimsAndSymbols(renamed, {}, dims.size(), symbols.size()));
  llvm::append_range(dims, symbols);
  return {map, dims};
}

AffineExpr IslExprs::giveUp() {
  isl.fail();
  return symbols.getAffineConstantExpr(0);
}

AffineExpr IslExprs::operand(Value value) {
  if (!value)
    return giveUp();
  operands.insert(value);
  return symbols.getAffineDimExpr(llvm::find(operands, value) -
                                  operands.begin());
}

AppliedMap IslExprs::finish(ArrayRef<AffineExpr> results) {
  return applyExprs(results, operands.getArrayRef(), symbols.getContext());
}

AffineExpr IslExprs::convert(const isl::ast_expr &expr) {
  if (expr.isa<isl::ast_expr_int>().is_true()) {
    std::optional<int64_t> number = toInteger(expr.val());
    return number ? symbols.getAffineConstantExpr(*number) : giveUp();
  }
  if (expr.isa<isl::ast_expr_id>().is_true()) {
    Value value = bound.lookup(expr.id().name());
    return operand(value ? value : Isl::valueOf(expr.id()));
  }
  if (expr.is_null())
    return giveUp();
  SmallVector<isl::ast_expr> arguments = argumentsOf(expr);
  auto part = [&](unsigned i) { return convert(arguments[i]); };
  switch (kindOf(expr)) {
  case isl_ast_expr_op_minus:
    return -part(0);
  case isl_ast_expr_op_min:
  case isl_ast_expr_op_max:
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select:
    return operand(computeSymbol(expr.as<isl::ast_expr_op>()));
  default:
    break;
  }
  if (arguments.size() != 2)
    return giveUp();
  AffineExpr lhs = part(0), rhs = part(1);
  switch (kindOf(expr)) {
  case isl_ast_expr_op_add:
    return lhs + rhs;
  case isl_ast_expr_op_sub:
    return lhs - rhs;
  case isl_ast_expr_op_mul:
    return lhs * rhs;
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_fdiv_q:
  case isl_ast_expr_op_pdiv_q:
    return lhs.floorDiv(rhs);
  // isl only ever compares the second of these with zero.
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return lhs % rhs;
  default:
    return giveUp();
  }
}

Value IslExprs::computeSymbol(const isl::ast_expr_op &op) {
  SmallVector<isl::ast_expr> arguments = argumentsOf(op);
  isl_ast_expr_op_type kind = kindOf(op);
  if (kind != isl_ast_expr_op_min && kind != isl_ast_expr_op_max) {
    Value condition = truth(arguments[0]);
    Value then = value(arguments[1]), otherwise = value(arguments[2]);
    return arith::SelectOp::create(symbols, location, condition, then,
                                   otherwise);
  }
  Value result = value(arguments.front());
  for (const isl::ast_expr &argument : llvm::drop_begin(arguments)) {
    Value next = value(argument);
    result =
        kind == isl_ast_expr_op_min
            ? Value(arith::MinSIOp::create(symbols, location, result, next))
            : arith::MaxSIOp::create(symbols, location, result, next);
  }
  return result;
}

AppliedMap IslExprs::map(ArrayRef<isl::ast_expr> results) {
  return finish(llvm::map_to_vector(
      results, [&](const isl::ast_expr &expr) { return convert(expr); }));
}

AppliedMap IslExprs::map(ArrayRef<isl::pw_aff> functions) {
  return map(llvm::map_to_vector(functions, [](const isl::pw_aff &function) {
    return isl::ast_build::from_context(function.domain()).expr_from(function);
  }));
}

AppliedMap IslExprs::lowerBound(const isl::ast_expr &start) {
  SmallVector<isl::ast_expr> terms;
  flatten(start, isl_ast_expr_op_max, terms);
  return map(terms);
}

AppliedMap IslExprs::upperBound(const isl::ast_expr &condition) {
  isl_ast_expr_op_type kind = kindOf(condition);
  if (kind != isl_ast_expr_op_lt && kind != isl_ast_expr_op_le)
    return finish(giveUp());
  SmallVector<isl::ast_expr> terms;
  flatten(condition.op_arg(1), isl_ast_expr_op_min, terms);
  return finish(llvm::map_to_vector(terms, [&](const isl::ast_expr &term) {
    return convert(term) + (kind == isl_ast_expr_op_le ? 1 : 0);
  }));
}

SmallVector<IslExprs::Conjunction>
IslExprs::disjoin(const isl::ast_expr &condition) {
  isl_ast_expr_op_type kind = kindOf(condition);
  if (kind == isl_ast_expr_op_error)
    return {{{convert(condition) - 1, false}}};
  isl::ast_expr lhs = condition.op_arg(0), rhs = condition.op_arg(1);
  if (kind == isl_ast_expr_op_or || kind == isl_ast_expr_op_or_else) {
    SmallVector<Conjunction> result = disjoin(lhs);
    llvm::append_range(result, disjoin(rhs));
    return result;
  }
  if (kind == isl_ast_expr_op_and || kind == isl_ast_expr_op_and_then) {
    SmallVector<Conjunction> left = disjoin(lhs), right = disjoin(rhs), result;
    if (left.size() * right.size() > maxAlternatives)
      return {{{giveUp(), false}}};
    for (const Conjunction &first : left)
      for (const Conjunction &second : right)
        llvm::append_range(result.emplace_back(first), second);
    return result;
  }
  AffineExpr left = convert(lhs);
  AffineExpr excess = left - convert(rhs);
  switch (kind) {
  case isl_ast_expr_op_eq:
    return {{{excess, true}}};
  case isl_ast_expr_op_ge:
    return {{{excess, false}}};
  case isl_ast_expr_op_gt:
    return {{{excess - 1, false}}};
  case isl_ast_expr_op_le:
    return {{{-excess, false}}};
  case isl_ast_expr_op_lt:
    return {{{-excess - 1, false}}};
  default:
    return {{{giveUp(), false}}};
  }
}

SmallVector<AppliedSet> IslExprs::alternatives(const isl::ast_expr &condition) {
  SmallVector<AppliedSet> result;
  for (const Conjunction &conjunction : disjoin(condition)) {
    SmallVector<AffineExpr> exprs;
    SmallVector<bool> equalities;
    for (const Constraint &constraint : conjunction) {
      exprs.push_back(constraint.expr);
      equalities.push_back(constraint.isEquality);
    }
    auto [map, values] = finish(exprs);
    result.push_back({IntegerSet::get(map.getNumDims(), map.getNumSymbols(),
                                      map.getResults(), equalities),
                      values});
  }
  return result;
}

Value IslExprs::value(const isl::ast_expr &expr) {
  AppliedMap result = map(expr);
  if (result.map.getNumDims() != 0)
    result = finish(giveUp());
  if (result.map.isSingleConstant())
    return arith::ConstantIndexOp::create(symbols, location,
                                          result.map.getSingleConstantResult());
  if (isa<AffineSymbolExpr>(result.map.getResult(0)) &&
      result.operands.size() == 1)
    return result.operands.front();
  return affine::AffineApplyOp::create(symbols, location, result.map,
                                       result.operands);
}

Value IslExprs::value(const isl::pw_aff &function) {
  isl::set anywhere = isl::set::universe(function.domain().space());
  return value(isl::ast_build::from_context(anywhere).expr_from(function));
}

Value IslExprs::truth(const isl::ast_expr &condition) {
  Value result;
  for (const AppliedSet &alternative : alternatives(condition)) {
    if (alternative.set.getNumDims() != 0) {
      isl.fail();
      return arith::ConstantIntOp::create(symbols, location, 0, 1);
    }
    Value holds = spec::SatisfiesOp::create(symbols, location, alternative.set,
                                            alternative.operands);
    result =
        result ? arith::OrIOp::create(symbols, location, result, holds) : holds;
  }
  return result;
}

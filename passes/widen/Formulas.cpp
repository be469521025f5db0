//===- Formulas.cpp - Integers as formulas over counters and symbols ------===//

#include "passes/widen/Formulas.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>
#include <numeric>

using namespace mlir;
using namespace dspc;
using std::nullopt;
using std::optional;

static constexpr unsigned maxDepth = 48, maxTerms = 48, maxPieces = 8;
/// Masks up to here round sizes. Larger ones pick flags, and are left opaque.
static constexpr int64_t maxUnrolling = 32;
static constexpr int64_t maxScale = int64_t(1) << 40;

static unsigned widthOf(Value value) {
  return value.getType().getIntOrFloatBitWidth();
}

static optional<APInt> literal(Value value) {
  APInt number;
  return matchPattern(value, m_ConstantInt(&number)) ? optional(number)
                                                     : nullopt;
}

bool dspc::scaleBy(Terms &terms, int64_t number) {
  return llvm::all_of(terms, [&](Term &term) {
    return !llvm::MulOverflow(term.scale, number, term.scale) &&
           term.scale <= maxScale && term.scale >= -maxScale;
  });
}

/// An invariant as a term, with the common divisor of its coefficients and the
/// sign of the first in `scale`. So `-4 * n - 8` shows the factor `n + 2`.
static Term invariantTerm(const isl::pw_aff &function) {
  optional<Coefficients> linear = coefficientsOf(function);
  if (!linear || linear->terms.empty())
    return {function};
  int64_t divisor = linear->constant;
  for (int64_t coefficient : llvm::make_second_range(linear->terms))
    divisor = std::gcd(divisor, coefficient);
  int64_t sign = linear->terms.front().second < 0 ? -1 : 1;
  return {function.scale_down(divisor).scale(sign), sign * divisor};
}

void Formulas::startIn(const isl::set &newDomain, bool withPieces) {
  domain = newDomain;
  keepPieces = withPieces;
  known.clear();
  unknown = {};
}

optional<isl::pw_aff> Formulas::flatten(const Terms &terms) const {
  isl::pw_aff sum = isl.constant(0);
  for (const Term &term : terms) {
    if (!term.factors.empty())
      return nullopt;
    sum = sum.add(term.index.scale(term.scale));
  }
  return sum;
}

optional<unsigned> Formulas::findFactor(const isl::pw_aff &function) const {
  const auto *it = llvm::find_if(factors, [&](const isl::pw_aff &other) {
    return toInteger(other.sub(function)) == 0;
  });
  return it == factors.end() ? nullopt
                             : optional<unsigned>(it - factors.begin());
}

unsigned Formulas::addFactor(const isl::pw_aff &function) {
  if (optional<unsigned> position = findFactor(function))
    return *position;
  factors.push_back(function);
  return factors.size() - 1;
}

optional<Terms> Formulas::multiply(Terms terms, const Terms &by,
                                   Value byValue) {
  Term multiplier = by.size() == 1 ? by.front() : Term{guard.symbol(byValue)};
  if (optional<int64_t> number = toInteger(multiplier.index)) {
    if (!scaleBy(terms, *number))
      return nullopt;
  } else {
    multiplier.factors.push_back(addFactor(multiplier.index));
  }
  for (Term &term : terms) {
    llvm::append_range(term.factors, multiplier.factors);
    llvm::sort(term.factors);
  }
  return scaleBy(terms, multiplier.scale) ? optional(terms) : nullopt;
}

optional<Formulas::Formula> Formulas::evaluateRingOp(Operation *op) {
  Value left = op->getOperand(0), right = op->getOperand(1);
  optional<Formula> lhs = evaluate(left);
  optional<Formula> rhs = lhs ? evaluate(right) : nullopt;
  if (!lhs || !rhs)
    return nullopt;
  auto flags = cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  Formula result = {
      lhs->terms, flags.hasNoSignedWrap() && lhs->isSigned && rhs->isSigned,
      flags.hasNoUnsignedWrap() && lhs->isUnsigned && rhs->isUnsigned};
  if (isa<arith::AddIOp, arith::SubIOp>(op)) {
    scaleBy(rhs->terms, isa<arith::SubIOp>(op) ? -1 : 1);
    llvm::append_range(result.terms, rhs->terms);
    if (guard.isInvariant(op->getResult(0)))
      if (optional<isl::pw_aff> sum = flatten(result.terms))
        result.terms = {invariantTerm(*sum)};
    return result.terms.size() <= maxTerms ? optional(result) : nullopt;
  }
  if (isa<arith::ShLIOp>(op)) {
    optional<APInt> shift = literal(right);
    return shift && shift->ult(40) &&
                   scaleBy(result.terms, int64_t(1) << shift->getZExtValue())
               ? optional(result)
               : nullopt;
  }
  if (literal(left) || !guard.isInvariant(right)) {
    std::swap(left, right);
    std::swap(lhs, rhs);
  }
  optional<Terms> product = guard.isInvariant(right)
                                ? multiply(lhs->terms, rhs->terms, right)
                                : nullopt;
  if (!product)
    return nullopt;
  result.terms = *product;
  // A multiplier that became a symbol is read as signed.
  result.isUnsigned &= rhs->terms.size() == 1;
  return result;
}

/// An index into a circular buffer, if it goes round at most once.
optional<isl::pw_aff> Formulas::remainderByVariable(Operation *op,
                                                    bool isUnsigned) {
  if (guard.isInvariant(op->getResult(0)) ||
      !guard.isInvariant(op->getOperand(1)))
    return nullopt;
  auto index = exactAffine(op->getOperand(0), isUnsigned);
  auto length = index ? exactAffine(op->getOperand(1), isUnsigned) : nullopt;
  if (!index || !length)
    return nullopt;
  isl::pw_aff zero = isl.constant(0);
  auto [isOneLap, isNew] = laps.try_emplace(op, false);
  if (isNew) {
    isl::set values = guard.image(*index, domain);
    isl::set gaps =
        isl::manage(isl_set_sum(values.copy(), isl_set_neg(values.copy())));
    isOneLap->second = guard.proves(
        gaps.intersect(length->max(zero).add_constant(1).as_set().apply(
                           isl::map::lex_le(gaps.space())))
            .params()
            .complement(),
        length->gt_set(zero));
  }
  if (isOneLap->second && guard.assume(index->ge_set(zero).intersect(
                                           index->lt_set(length->scale(2))),
                                       domain))
    return index->intersect_params(index->lt_set(*length))
        .union_add(
            index->sub(*length).intersect_params(index->ge_set(*length)));
  if (!allowData ||
      (!isUnsigned && !guard.assume(index->ge_set(zero), domain)) ||
      !guard.assume(length->gt_set(zero), domain))
    return nullopt;
  isl::pw_aff any = guard.addData(op->getResult(0));
  domain = domain.intersect(any.ge_set(zero)).intersect(any.lt_set(*length));
  return any;
}

optional<isl::pw_aff> Formulas::evaluatePiecewise(Operation *op,
                                                  bool &isUnsigned) {
  isUnsigned = isa<arith::MinUIOp, arith::MaxUIOp, arith::DivUIOp,
                   arith::RemUIOp, arith::ShRUIOp, arith::AndIOp>(op);
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    optional<isl::set> test = evaluateCondition(select.getCondition());
    auto then = test ? exactAffine(select.getTrueValue(), false) : nullopt;
    auto otherwise =
        then ? exactAffine(select.getFalseValue(), false) : nullopt;
    if (!test || !then || !otherwise)
      return nullopt;
    return then->intersect_params(*test).union_add(
        otherwise->intersect_params(test->complement()));
  }
  if (isa<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>(op)) {
    auto lhs = exactAffine(op->getOperand(0), isUnsigned);
    auto rhs = lhs ? exactAffine(op->getOperand(1), isUnsigned) : nullopt;
    if (!lhs || !rhs)
      return nullopt;
    return isa<arith::MinSIOp, arith::MinUIOp>(op) ? lhs->min(*rhs)
                                                   : lhs->max(*rhs);
  }

  bool isShift = isa<arith::ShRSIOp, arith::ShRUIOp>(op);
  bool isRemainder = isa<arith::RemSIOp, arith::RemUIOp, arith::AndIOp>(op);
  if (!isShift && !isRemainder && !isa<arith::DivSIOp, arith::DivUIOp>(op))
    return nullopt;
  optional<APInt> number = literal(op->getOperand(1));
  // `n & ~3` rounds down.
  if (number && isa<arith::AndIOp>(op) && number->isNegatedPowerOf2() &&
      number->sge(-maxUnrolling)) {
    isUnsigned = false;
    optional<isl::pw_aff> whole = exactAffine(op->getOperand(0), false);
    return whole ? optional(whole->sub(whole->mod(-number->getSExtValue())))
                 : nullopt;
  }
  if (!number && isa<arith::RemSIOp, arith::RemUIOp>(op))
    return remainderByVariable(op, isUnsigned);
  if (!number || number->isNegative() || number->uge(isShift ? 31 : 1U << 31))
    return nullopt;
  auto divisor = static_cast<int64_t>(number->getZExtValue());
  // A mask may leave out the lowest bits too, as in `n & 2`.
  int64_t lowest =
      isa<arith::AndIOp>(op) ? std::max<int64_t>(divisor & -divisor, 1) : 0;
  divisor = isShift ? int64_t(1) << divisor : divisor + lowest;
  if (divisor == 0 ||
      (isa<arith::AndIOp>(op) && !llvm::isPowerOf2_64(divisor)) ||
      (lowest > 1 && divisor > maxUnrolling))
    return nullopt;
  optional<isl::pw_aff> dividend;
  if (!isa<arith::AndIOp>(op))
    dividend = exactAffine(op->getOperand(0), isUnsigned);
  else if (optional<Formula> bits = evaluate(op->getOperand(0)))
    dividend = flatten(bits->terms);
  if (!dividend)
    return nullopt;
  // C rounds towards zero and isl downwards; they agree from zero up.
  if (isa<arith::DivSIOp, arith::RemSIOp>(op) &&
      !guard.assume(dividend->ge_set(isl.constant(0)), domain))
    return isRemainder ? dividend->tdiv_r(isl.constant(divisor))
                       : dividend->tdiv_q(isl.constant(divisor));
  if (lowest > 1)
    return dividend->mod(divisor).sub(dividend->mod(lowest));
  return isRemainder ? dividend->mod(divisor)
                     : dividend->scale_down(divisor).floor();
}

optional<Formulas::Formula> Formulas::evaluateOp(Operation *op) {
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp>(op))
    return evaluateRingOp(op);
  Value value = op->getResult(0);
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op)) {
    bool isUnsigned = isa<arith::ExtUIOp>(op);
    // An unsigned char or short really does use its top bit.
    if (widthOf(op->getOperand(0)) < 32 && guard.isInvariant(value))
      return widthOf(op->getOperand(0)) > 16 || widthOf(op->getOperand(0)) == 1
                 ? nullopt
                 : optional(
                       Formula{{{guard.symbol(op->getOperand(0), isUnsigned)}},
                               true,
                               isUnsigned});
    optional<Terms> terms = exact(op->getOperand(0), isUnsigned);
    return terms ? optional(Formula{*terms, true, isUnsigned}) : nullopt;
  }
  if (auto narrowing = dyn_cast<arith::TruncIOp>(op)) {
    optional<Formula> result = evaluate(narrowing.getIn());
    if (result) {
      result->isSigned &= narrowing.hasNoSignedWrap();
      result->isUnsigned &= narrowing.hasNoUnsignedWrap();
    }
    return result;
  }
  if (isa<arith::XOrIOp>(op)) {
    optional<APInt> mask = literal(op->getOperand(1));
    auto result =
        mask && mask->isAllOnes() ? evaluate(op->getOperand(0)) : nullopt;
    if (result) {
      scaleBy(result->terms, -1);
      result->terms.push_back({isl.constant(-1)});
      result->isUnsigned = false;
    }
    return result;
  }

  if (optional<Terms> quotient = divideRows(op))
    return Formula{*quotient, isa<arith::DivSIOp>(op), isa<arith::DivUIOp>(op)};
  bool isUnsigned = false;
  optional<isl::pw_aff> function = evaluatePiecewise(op, isUnsigned);
  if (!function)
    return nullopt;
  isl::set context = domain.intersect(guard.assumptions());
  isl.weigh(context.intersect(function->domain()));
  function = function->gist(context).coalesce();
  bool isInvariant = guard.isInvariant(value);
  if (count(function->n_piece()) > (isInvariant && !keepPieces ? 1 : maxPieces))
    return nullopt;
  Term term =
      isInvariant ? invariantTerm(*function) : Term{*function, 1, {}, true};
  return Formula{{term}, !isUnsigned, isUnsigned};
}

/// Whether `value` is soon found to come from a division by a constant.
static bool hasDivision(Value value, unsigned depth) {
  constexpr unsigned maxDistance = 3;
  Operation *op = value.getDefiningOp();
  if (!op || !isa<arith::ArithDialect>(op->getDialect()) || depth > maxDistance)
    return false;
  return (isa<arith::DivUIOp, arith::ShRUIOp>(op) &&
          literal(op->getOperand(1))) ||
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return hasDivision(operand, depth + 1);
         });
}

/// The count of an unrolled loop has cases for small sizes, which turn out to
/// follow the same formula.
optional<Formulas::Formula> Formulas::evaluateAsOnePiece(Value value) {
  llvm::SaveAndRestore pieces(keepPieces, true);
  llvm::SaveAndRestore own(known, decltype(known)());
  optional<Formula> formula = evaluate(value);
  optional<isl::pw_aff> function = formula ? flatten(formula->terms) : nullopt;
  if (!formula || !function)
    return nullopt;
  isl::set context = domain.intersect(guard.assumptions());
  auto cases = piecesOf(*function);
  if (cases.size() == 1)
    return formula;
  int64_t scale = 0;
  for (const Term &term : formula->terms)
    scale = std::gcd(scale, term.scale);
  for (const isl::pw_aff &piece : llvm::make_second_range(cases))
    if (scale != 0 && context.is_subset(function->eq_set(piece)).is_true())
      return Formula{{{piece.scale_down(scale), scale}},
                     formula->isSigned,
                     formula->isUnsigned};
  return nullopt;
}

optional<Formulas::Formula> Formulas::evaluate(Value value) {
  if (auto it = known.find(value); it != known.end())
    return it->second;
  optional<Formula> result;
  if (!value.getType().isSignlessInteger() || widthOf(value) > 64) {
    unknown = unknown ? unknown : value;
    return nullopt;
  }
  if (optional<APInt> number = literal(value))
    return Formula{
        {{isl.constant(number->getSExtValue())}}, true, !number->isNegative()};
  if (guard.isCounter(value))
    return Formula{{{guard.addCounter(value), 1, {}, true}}, true, true};

  if (value == entry)
    return Formula{{{guard.addData(value), 1, {}, true}},
                   !isEntryUnsigned,
                   isEntryUnsigned};

  if (Value settled = settle(value); settled != value)
    return evaluate(settled);

  Value earlier = unknown;
  if (!keepPieces && guard.isInvariant(value) && hasDivision(value, 0))
    result = tentatively([&] { return evaluateAsOnePiece(value); });
  if (Operation *op = value.getDefiningOp();
      !result && op && depth < maxDepth) {
    llvm::SaveAndRestore deeper(depth, depth + 1);
    result = evaluateOp(op);
  }
  if (auto carried = dyn_cast<BlockArgument>(value);
      carried && guard.contains(value) && depth < maxDepth) {
    llvm::SaveAndRestore deeper(depth, depth + 16);
    auto loop = cast<scf::ForOp>(carried.getOwner()->getParentOp());
    optional<Terms> travel = tentatively([&] { return travelOf(carried); });
    if (optional<Formula> start =
            travel ? evaluate(loop.getTiedLoopInit(carried)->get()) : nullopt;
        start && travel) {
      llvm::append_range(start->terms, *travel);
      result = Formula{start->terms};
    }
    unknown = earlier;
  }
  if (!result && guard.isInvariant(value))
    result = Formula{{{guard.symbol(value)}}, true, false};
  if (!result && allowData && widthOf(value) > 1) {
    isl::pw_aff any = guard.addData(value),
                half(isl.universe(),
                     isl::val(isl.ctx(), widthOf(value) - 1).pow2());
    domain =
        domain.intersect(any.ge_set(half.neg())).intersect(any.lt_set(half));
    result = Formula{{{any, 1, {}, true}}, true, false};
  }
  unknown = result ? earlier : unknown ? unknown : value;
  return known[value] = result;
}

optional<Terms> Formulas::exact(Value value, bool isUnsigned) {
  optional<Formula> formula = evaluate(value);
  if (!formula)
    return nullopt;
  if (isUnsigned ? formula->isUnsigned : formula->isSigned)
    return formula->terms;
  unsigned width = widthOf(value);
  if (optional<APInt> number = literal(value); number && width < 64)
    return Terms{{isl.constant(static_cast<int64_t>(number->getZExtValue()))}};

  optional<isl::pw_aff> function = flatten(formula->terms);
  if (!function && allowData)
    return nullopt;
  if (!function) {
    rangeChecks.push_back({formula->terms, domain, width, isUnsigned});
    return formula->terms;
  }
  isl::val size = isl::val(isl.ctx(), isUnsigned ? width : width - 1).pow2();
  isl::pw_aff top(isl.universe(), size);
  isl::set fits = function->ge_set(isUnsigned ? isl.constant(0) : top.neg())
                      .intersect(function->lt_set(top));
  // A char or short is narrowed on purpose, and data takes any value.
  bool wraps = width <= 16 || allowData;
  if (wraps ? guard.proves(fits, domain) : guard.assume(fits, domain))
    return formula->terms;
  if (wraps) {
    isl::pw_aff shift = isUnsigned ? isl.constant(0) : top;
    isl::pw_aff wrapped =
        function->add(shift).mod(isl::val(isl.ctx(), width).pow2()).sub(shift);
    return Terms{{wrapped, 1, {}, !guard.isInvariant(value)}};
  }
  unknown = unknown ? unknown : value;
  return nullopt;
}

optional<isl::pw_aff> Formulas::exactAffine(Value value, bool isUnsigned) {
  optional<Formula> formula = evaluate(value);
  if (formula && !flatten(formula->terms)) {
    if (!guard.isInvariant(value)) {
      unknown = unknown ? unknown : value;
      return nullopt;
    }
    // A product of invariants is itself a symbol.
    isl::pw_aff symbol = guard.symbol(value);
    bool fits =
        !isUnsigned || guard.assume(symbol.ge_set(isl.constant(0)), domain);
    return fits ? optional(symbol) : nullopt;
  }
  optional<Terms> terms = exact(value, isUnsigned);
  return terms ? flatten(*terms) : nullopt;
}

optional<isl::set> Formulas::evaluateCondition(Value value) {
  if (optional<APInt> truth = literal(value))
    return truth->isZero() ? isl.universe().complement() : isl.universe();
  Operation *op = value.getDefiningOp();
  llvm::SaveAndRestore deeper(depth, depth + 8);
  if (!op || depth > maxDepth)
    return nullopt;
  if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::SelectOp>(op)) {
    SmallVector<isl::set> parts;
    for (Value operand : op->getOperands()) {
      optional<isl::set> part = evaluateCondition(operand);
      if (!part)
        return nullopt;
      parts.push_back(*part);
    }
    isl::set both = parts[0].intersect(parts[1]),
             either = parts[0].unite(parts[1]);
    if (isa<arith::SelectOp>(op))
      return both.unite(parts[2].subtract(parts[0])).coalesce();
    if (isa<arith::XOrIOp>(op))
      return either.subtract(both).coalesce();
    return isa<arith::AndIOp>(op) ? both : either.coalesce();
  }

  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (!compare)
    return nullopt;
  using enum arith::CmpIPredicate;
  arith::CmpIPredicate predicate = compare.getPredicate();
  bool isUnsigned = llvm::is_contained({ult, ule, ugt, uge}, predicate);
  auto lhs = exactAffine(compare.getLhs(), isUnsigned);
  auto rhs = lhs ? exactAffine(compare.getRhs(), isUnsigned) : nullopt;
  if (!lhs || !rhs)
    return nullopt;
  if (predicate == eq || predicate == ne)
    return predicate == eq ? lhs->eq_set(*rhs) : lhs->ne_set(*rhs);
  if (llvm::is_contained({sgt, sge, ugt, uge}, predicate))
    std::swap(lhs, rhs);
  return llvm::is_contained({slt, sgt, ult, ugt}, predicate)
             ? lhs->lt_set(*rhs)
             : lhs->le_set(*rhs);
}

optional<isl::pw_aff> Formulas::tripCount(Value count, bool isUnsigned,
                                          const isl::set &domain) {
  startIn(domain, true);
  return tentatively([&] { return exactAffine(count, isUnsigned); });
}

optional<isl::set> Formulas::condition(Value value, const isl::set &domain,
                                       bool withPieces) {
  startIn(domain, withPieces);
  return tentatively([&] { return evaluateCondition(value); });
}

void Formulas::requireRanges() {
  ImplicitLocOpBuilder &b = guard.builder();
  for (const RangeCheck &check : rangeChecks) {
    std::map<SmallVector<unsigned, 2>, Terms> groups;
    size_t degree = 0;
    for (const Term &term : check.terms) {
      groups[term.factors].push_back({term.index, term.scale});
      degree = std::max(degree, term.factors.size());
    }
    IntegerType wide = b.getIntegerType(64 * (degree + 1));
    auto compute = [&](const isl::pw_aff &function) -> Value {
      return arith::IndexCastOp::create(b, wide, guard.compute(function));
    };
    // Shifted so that the range of a signed value starts at zero too.
    APInt half = APInt::getOneBitSet(wide.getWidth(), check.width - 1);
    auto number = [&](const APInt &value) -> Value {
      return arith::ConstantOp::create(b, b.getIntegerAttr(wide, value));
    };
    Value low =
        number(check.isUnsigned ? APInt::getZero(wide.getWidth()) : half);
    Value high = low;
    for (const auto &[positions, terms] : groups) {
      isl::set values =
          guard.image(flatten(terms).value_or(isl::pw_aff()), check.domain);
      Value one = compute(values.dim_min(0)),
            other = compute(values.dim_max(0));
      for (unsigned position : positions) {
        Value factor = compute(factors[position]);
        one = arith::MulIOp::create(b, one, factor);
        other = arith::MulIOp::create(b, other, factor);
      }
      low =
          arith::AddIOp::create(b, low, arith::MinSIOp::create(b, one, other));
      high =
          arith::AddIOp::create(b, high, arith::MaxSIOp::create(b, one, other));
    }
    Value bits = arith::OrIOp::create(b, low, high);
    guard.require(arith::CmpIOp::create(b, arith::CmpIPredicate::ult, bits,
                                        number(half.shl(1))),
                  "a product in a subscript does not wrap around");
  }
}

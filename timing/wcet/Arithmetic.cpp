//===- Arithmetic.cpp - What instructions and branches do to values -------===//

#include "timing/wcet/Arithmetic.h"

#include "llvm/ADT/Hashing.h"

#include <cmath>

using namespace llvm;
using dspc::isa::Op;

namespace dspc::wcet {

Condition conditionOf(const isa::Instruction &branch) {
  switch (branch.op) {
  case Op::Beq:
    return {Relation::Equal};
  case Op::Bne:
    return {Relation::Unequal};
  case Op::Blt:
  case Op::Bltu:
    return {Relation::Less, branch.op == Op::Blt};
  default:
    return {Relation::AtLeast, branch.op == Op::Bge};
  }
}

static bool isBit(const Value &value) {
  return value.range.bounds(false).max <= 1;
}

/// Whether `low` fits into bits at the bottom of `high` that are all 0.
static bool isBelow(const Value &low, const Value &high) {
  unsigned zeros = std::min<unsigned>(high.range.knownLowBits(),
                                      countr_zero(high.range.first));
  return high.range.bounds(false).max != 0 && !low.isConstant() &&
         low.range.bounds(false).max < Wide(1) << zeros;
}

Value Arithmetic::makeFlag(const Range &range, Flag::Kind kind,
                           Condition condition, const Value &a,
                           const Value &b) {
  if (a.terms().empty() && b.terms().empty())
    return Value::within(range);
  Symbol symbol = newSymbol();
  flags[symbol % flags.size()] = {symbol, kind, condition, a, b};
  return Value::ofSymbol(symbol, range);
}

Value Arithmetic::compare(Condition condition, const Value &a, const Value &b) {
  Value zero = Value::constant(a.bits(), 0);
  if (!condition.isSigned && b.terms().empty() && b.offset == 1 &&
      condition.relation == Relation::Less)
    return compare({Relation::Equal}, a, zero);
  if (!condition.isSigned && a.terms().empty() && a.offset == 0 &&
      condition.relation == Relation::Less)
    return compare({Relation::Unequal}, b, zero);
  std::optional<bool> holds = decide(condition, a, b);
  return makeFlag(holds ? Range::constant(a.bits(), *holds)
                        : Range::between(a.bits(), 0, 1),
                  Flag::Holds, condition, a, b);
}

Value Arithmetic::computeBits(const State &state, Op op, const Value &a,
                              const Value &b) {
  if (a.terms().empty() && !b.terms().empty())
    return computeBits(state, op, b, a);
  bool isMask = b.terms().empty();
  uint64_t mask = b.offset, ones = b.range.mask();
  // The bits that are 0 in every value of `a`, from the lowest up.
  uint64_t clear =
      maskTrailingOnes<uint64_t>(a.range.knownLowBits()) & ~a.range.first;
  if (op == Op::And) {
    if (isMask && (mask | clear) == ones)
      return a;
    if (isBit(a) && isBit(b) && !isMask)
      return makeFlag(a.range & b.range, Flag::Both, {}, a, b);
    Range range = a.range & b.range;
    if (!isMask || !isShiftedMask_64(mask) ||
        (range.isConstant() && !isMask_64(mask)))
      return Value::within(range);
    // Adjacent ones cut off the high bits, and then round down.
    unsigned width = bit_width(mask), zeros = countr_zero(mask);
    Value cut = reuse(a.wrap(width, false), a, Op::And, width);
    quotients.noteLowBits(cut, a, width);
    state.refresh(cut);
    if (zeros)
      cut = shiftRight(cut, zeros, false)
                .times(static_cast<int64_t>(mask & -mask));
    cut.range = cut.range.meet(range).value_or(range);
    return cut;
  }
  if (isMask && !(mask & ~clear))
    return a.plus(mask);
  if (isBelow(a, b) || isBelow(b, a))
    return a + b;
  if (op == Op::Or)
    return makeFlag(a.range | b.range, Flag::Either, {}, a, b);
  if (isMask && (mask == ones || (mask == 1 && isBit(a))))
    return b - a;
  Range range = a.range ^ b.range;
  if (std::optional<bool> differ = decide({Relation::Unequal}, a, b))
    range = *differ ? range.without(0).value_or(range)
                    : Range::constant(a.bits(), 0);
  return makeFlag(range, Flag::Holds, {Relation::Unequal}, a, b);
}

/// The same operation on the same number gives the same symbol.
Value Arithmetic::reuse(const Value &result, const Value &operand, Op op,
                        unsigned amount) {
  if (result.terms().size() != 1 || operand.terms().empty() || result.offset)
    return result;
  const Term &term = result.terms()[0];
  if (term.factor != 1 || term.symbol <= operand.terms().back().symbol)
    return result;
  uint64_t key = hash_combine(operand.hashTerms(), operand.offset, op, amount);
  auto &[oldKey, symbol] = results[key % results.size()];
  if (std::exchange(oldKey, key) != key)
    symbol = term.symbol;
  return Value::ofSymbol(symbol, result.range);
}

Value Arithmetic::shiftRight(const Value &value, unsigned amount,
                             bool isSigned) {
  Value shifted = reuse(value.shiftRight(amount, isSigned), value,
                        isSigned ? Op::Sra : Op::Srl, amount);
  long double factor = std::ldexp(1.0L, -static_cast<int>(amount));
  // A sign bit says more by its range.
  if (shifted.range.span > 1)
    quotients.note(shifted, value, isSigned, factor, 1 - factor);
  return shifted;
}

Value Arithmetic::upperProduct(Op op, const Value &a, const Value &b) {
  bool isSigned = op != Op::Mulhu;
  Value upper =
      Value::within(a.range.upperProduct(b.range, isSigned, op == Op::Mulh));
  auto [factor, other] = b.isConstant() ? std::tie(b, a) : std::tie(a, b);
  long double unit = std::ldexp(1.0L, -static_cast<int>(a.bits()));
  if (factor.isConstant() && op != Op::Mulhsu)
    quotients.note(upper, other, isSigned,
                   static_cast<long double>(factor.range.bounds(isSigned).min) *
                       unit,
                   1 - unit);
  return upper;
}

Range Arithmetic::rangeOf(const State &state, Value value) const {
  value.range = state.differences.rangeOf(value);
  return quotients.rangeOf(value);
}

Value Arithmetic::computeWhole(const State &state, Op op, const Value &a,
                               const Value &b) {
  unsigned amount = b.range.first & (a.bits() - 1);
  switch (op) {
  case Op::Add:
    return a.terms().empty() ? b.plus(a.offset) : a + b;
  case Op::Sub:
    return a - b;
  case Op::Slt:
  case Op::Sltu:
    return compare({Relation::Less, op == Op::Slt}, a, b);
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return computeBits(state, op, a, b);
  case Op::Sll:
    return b.isConstant() ? a.times(static_cast<int64_t>(1ULL << amount))
                          : Value::within(a.range.shiftLeft(b.range));
  case Op::Srl:
  case Op::Sra:
    return b.isConstant()
               ? shiftRight(a, amount, op == Op::Sra)
               : Value::within(a.range.shiftRight(b.range, op == Op::Sra));
  case Op::Mul:
    if (b.isConstant() && !a.terms().empty())
      return a.times(b.range.signedFirst());
    return a.isConstant() ? b.times(a.range.signedFirst())
                          : Value::within(a.range * b.range);
  case Op::Mulh:
  case Op::Mulhsu:
  case Op::Mulhu:
    return upperProduct(op, a, b);
  case Op::Div:
  case Op::Divu:
    return Value::within(a.range.quotient(b.range, op == Op::Div));
  case Op::Rem:
  case Op::Remu:
    return Value::within(a.range.remainder(b.range, op == Op::Rem));
  case Op::FeqS:
  case Op::FltS:
  case Op::FleS:
  case Op::FeqD:
  case Op::FltD:
  case Op::FleD:
    return Value::within(Range::between(a.bits(), 0, 1));
  case Op::FcvtWS:
  case Op::FcvtWuS:
  case Op::FcvtWD:
  case Op::FcvtWuD:
  case Op::FmvXW:
    return Value::within(Range::ofSize(a.bits(), 4, true));
  default:
    return Value::unknown(a.bits());
  }
}

namespace {
/// An instruction as one on two whole registers.
struct Form {
  Op op;
  bool hasImmediate = false, isWord = false;
};
} // namespace

static Form formOf(Op op) {
  static const std::array<Form, 256> forms = [] {
    std::array<Form, 256> all;
    for (auto [number, form] : enumerate(all))
      form = {static_cast<Op>(number)};
    auto of = [&](Op op) -> Form & { return all[static_cast<unsigned>(op)]; };
    using Pairs = std::initializer_list<std::pair<Op, Op>>;
    for (auto [word, whole] : Pairs{{Op::Addw, Op::Add},
                                    {Op::Subw, Op::Sub},
                                    {Op::Sllw, Op::Sll},
                                    {Op::Srlw, Op::Srl},
                                    {Op::Sraw, Op::Sra},
                                    {Op::Mulw, Op::Mul},
                                    {Op::Divw, Op::Div},
                                    {Op::Divuw, Op::Divu},
                                    {Op::Remw, Op::Rem},
                                    {Op::Remuw, Op::Remu}})
      of(word) = {whole, false, true};
    for (auto [immediate, plain] : Pairs{{Op::Addi, Op::Add},
                                         {Op::Slti, Op::Slt},
                                         {Op::Sltiu, Op::Sltu},
                                         {Op::Xori, Op::Xor},
                                         {Op::Ori, Op::Or},
                                         {Op::Andi, Op::And},
                                         {Op::Slli, Op::Sll},
                                         {Op::Srli, Op::Srl},
                                         {Op::Srai, Op::Sra},
                                         {Op::Lui, Op::Add},
                                         {Op::Addiw, Op::Addw},
                                         {Op::Slliw, Op::Sllw},
                                         {Op::Srliw, Op::Srlw},
                                         {Op::Sraiw, Op::Sraw}})
      of(immediate) = {of(plain).op, true, of(plain).isWord};
    return all;
  }();
  return forms[static_cast<unsigned>(op)];
}

Value Arithmetic::compute(const isa::Instruction &inst, const State &state) {
  const Value &zero = state.registers[0];
  if (inst.op == Op::Auipc)
    return zero.plus(inst.address + inst.imm);
  auto read = [&](isa::Register reg) -> const Value & {
    return reg < isa::firstFloatRegister ? state.registers[reg] : zero;
  };
  auto [op, hasImmediate, isWord] = formOf(inst.op);
  const Value &a = read(inst.rs1);
  if (inst.op == Op::Addi)
    return a.plus(inst.imm);
  Value b = hasImmediate ? zero.plus(inst.imm) : read(inst.rs2);
  auto narrowed = [&](Value value) {
    if (value.terms().size() < 2)
      return value;
    Range before = value.range = state.differences.rangeOf(value);
    value.range = quotients.rangeOf(value);
    // A remainder says more as a number of its own than as a difference.
    return op == Op::Sub && value.range.span < before.span / 4
               ? Value::within(value.range)
               : value;
  };
  if (!isWord)
    return narrowed(computeWhole(state, op, a, b));

  bool isShift = op == Op::Sll || op == Op::Srl || op == Op::Sra,
       isSigned = op == Op::Sra || op == Op::Div || op == Op::Rem,
       readsAll = isSigned || op == Op::Srl || op == Op::Divu || op == Op::Remu;
  if (isShift || readsAll)
    b = b.wrap(isShift ? 5 : 32, isSigned && !isShift);
  return narrowed(
             computeWhole(state, op, readsAll ? a.wrap(32, isSigned) : a, b))
      .wrap(32, true);
}

std::pair<uint64_t, bool> Arithmetic::questionOf(Condition condition,
                                                 const Value &a,
                                                 const Value &b) const {
  bool isPositive = condition.relation == Relation::Equal ||
                    condition.relation == Relation::Less;
  Relation relation = (isPositive ? condition : !condition).relation;
  if (relation == Relation::Equal && a.terms().size() == 1 && b.terms().empty())
    if (const Flag &flag = flags[a.terms()[0].symbol % flags.size()];
        flag.symbol == a.terms()[0].symbol && flag.kind == Flag::Holds &&
        std::abs(a.terms()[0].factor) == 1) {
      bool meansClear = a.offset == b.offset,
           meansSet = a.terms()[0].first <= 1 &&
                      a.terms()[0].first + a.terms()[0].span <= 1 &&
                      a.plus(a.terms()[0].factor).offset == b.offset;
      if (meansClear || meansSet)
        return questionOf(meansSet == isPositive ? flag.condition
                                                 : !flag.condition,
                          flag.a, flag.b);
    }
  return {hash_combine(relation, condition.isSigned, a.hashTerms(), a.offset,
                       b.hashTerms(), b.offset),
          isPositive};
}

void Arithmetic::eliminate(State &state, Symbol counter,
                           const Value &zero) const {
  int64_t step = zero.factorOf(counter);
  Value rest = zero.without(counter);
  for (Value &value : state.registers)
    if (int64_t factor = value.factorOf(counter);
        step && factor && factor % step == 0) {
      Value plain = value.without(counter) - rest.times(factor / step);
      plain.range =
          rangeOf(state, plain).meet(value.range).value_or(value.range);
      value = plain;
    }
}

bool Arithmetic::followFlag(State &state, const Value &value) const {
  if (value.terms().size() != 1)
    return true;
  const Term &term = value.terms()[0];
  const Flag &flag = flags[term.symbol % flags.size()];
  if (flag.symbol != term.symbol || std::abs(term.factor) != 1)
    return true;
  Range own = value.range.plus(-value.offset);
  bool isSet = !own.contains(0);
  if (!isSet && !own.isConstant())
    return true;
  if (flag.kind == Flag::Holds)
    return follow(state, isSet ? flag.condition : !flag.condition, flag.a,
                  flag.b);
  if (isSet != (flag.kind == Flag::Both))
    return true;
  Condition each = {isSet ? Relation::Unequal : Relation::Equal};
  return follow(state, each, flag.a, state.registers[0]) &&
         follow(state, each, flag.b, state.registers[0]);
}

bool Arithmetic::follow(State &state, Condition condition, Value a, Value b,
                        uint64_t branch) const {
  std::optional<bool> holds = decide(condition, a, b);
  if (holds == false)
    return false;
  SmallVector<Term, 4> learned;
  for (Counter &counter : state.counters)
    for (TripLimit limit :
         limitTrips(condition, a, b, counter.symbol,
                    [&](const Value &gap) { return rangeOf(state, gap); })) {
      if (limit.mayOverrun && branch != counter.onlyExit)
        continue;
      if (limit.test) {
        // An unrolled inner loop would add one in each of its iterations.
        counter.hits.truncate(std::min<size_t>(counter.hits.size(), 3));
        counter.hits.push_back(limit);
        continue;
      }
      if (limit.count == 0)
        return false;
      counter.limit = std::min(counter.limit, limit.count);
      if (counter.range.bounds(false).max >= limit.count)
        learned.push_back({counter.symbol, 1, 0, limit.count - 1});
    }
  if (!holds) {
    if (!assume(condition, a, b, learned, state.differences))
      return false;
    for (const Value *side : {&a, &b})
      for (Value &value : state.registers) {
        if (value.terms().empty() || !value.hasSameForm(*side))
          continue;
        std::optional<Range> narrower = value.range.meet(side->range);
        if (!narrower)
          return false;
        value.range = *narrower;
      }
    quotients.applyLowBits(a, state.registers);
  }
  return all_of(learned, [&](const Term &term) { return state.learn(term); }) &&
         followFlag(state, a) && followFlag(state, b);
}

} // namespace dspc::wcet

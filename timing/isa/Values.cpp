//===- Values.cpp - What registers are sure to hold -----------------------===//

#include "timing/isa/Values.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace dspc::isa {

/// Beyond this a range is no index of a jump table.
static constexpr uint64_t maxCount = 4096;

static Value constant(uint64_t value) { return {.first = value}; }

static std::optional<Value> upTo(uint64_t last, uint64_t stride = 1) {
  if (last / stride >= maxCount)
    return std::nullopt;
  return Value{.stride = stride,
               .count = static_cast<uint32_t>(last / stride + 1)};
}

static std::optional<Value> plus(std::optional<Value> value, uint64_t offset) {
  if (value)
    (value->entrySize ? value->addend : value->first) += offset;
  return value;
}

std::optional<std::vector<uint64_t>>
Value::enumerate(const Program &program) const {
  std::vector<uint64_t> values;
  for (uint64_t index = 0; index < count; ++index) {
    uint64_t value = program.wrap(first + index * stride);
    if (entrySize) {
      auto entry = program.read(value, entrySize);
      if (!entry || program.sectionAt(value)->writable)
        return std::nullopt;
      value = signedEntries ? SignExtend64(*entry, 8 * entrySize) : *entry;
    }
    values.push_back(program.wrap(value + addend));
  }
  return values;
}

std::optional<Value> Values::operator[](Register reg) const {
  if (!reg)
    return constant(0);
  for (const auto &[holder, value] : known)
    if (holder == reg)
      return value;
  return std::nullopt;
}

void Values::set(Register reg, std::optional<Value> value) {
  erase_if(known, [&](const auto &entry) { return entry.first == reg; });
  if (reg && value)
    known.emplace_back(reg, *value);
}

std::optional<Value> Values::evaluate(const Instruction &inst) const {
  std::optional<Value> left = (*this)[inst.rs1], right = (*this)[inst.rs2];
  bool isRange = left && !left->entrySize;
  switch (inst.op) {
  case Op::Lui:
    return constant(inst.imm);
  case Op::Auipc:
    return constant(inst.address + inst.imm);
  case Op::Addi:
    return plus(left, inst.imm);
  case Op::Addiw:
    if (left && left->isConstant())
      return constant(SignExtend64<32>(left->first + inst.imm));
    // gcc extends a table's entry a second time.
    if (left && left->entrySize == 4 && left->signedEntries && !left->addend &&
        !inst.imm)
      return left;
    return std::nullopt;
  case Op::Ori:
    if (left && left->isConstant())
      return constant(left->first | inst.imm);
    return std::nullopt;
  case Op::Andi:
    if (inst.imm > 0)
      return upTo(inst.imm, inst.imm & -inst.imm);
    return std::nullopt;
  case Op::Add:
    if (left && left->isConstant())
      return plus(right, left->first);
    if (right && right->isConstant())
      return plus(left, right->first);
    return std::nullopt;
  case Op::Slli:
    if (!isRange)
      return std::nullopt;
    left->first <<= inst.imm;
    left->stride <<= inst.imm;
    return left;
  case Op::Srli:
    // As the second half of a zero extension, which loses no bits.
    if (!isRange || left->first || inst.imm > countr_zero(left->stride) ||
        left->stride > UINT64_MAX / maxCount)
      return std::nullopt;
    left->stride >>= inst.imm;
    return left;
  case Op::Lw:
  case Op::Lwu:
  case Op::Ld:
    if (!isRange)
      return std::nullopt;
    left->first += inst.imm;
    left->entrySize = inst.op == Op::Ld ? 8 : 4;
    left->signedEntries = inst.op == Op::Lw;
    return left;
  default:
    return std::nullopt;
  }
}

void Values::execute(const Instruction &inst, const Program &program) {
  std::optional<Value> result = evaluate(inst);
  if (result && !result->entrySize) {
    result->first = program.wrap(result->first);
    uint64_t span = (result->count - 1) * result->stride;
    if (program.wrap(span) != span)
      result.reset();
  }
  erase_if(known,
           [&](const auto &entry) { return inst.writes >> entry.first & 1; });
  set(inst.rd, result);

  bool fromStack = inst.isLoad() && inst.rs1 == stackPointer && hasOwnStack();
  bool isLink = holdsReturnAddress(inst.copiedRegister()) ||
                (fromStack && inst.rd == returnAddress);
  links = isLink ? links | inst.writes : links & ~inst.writes;
  bool staysInStack =
      is_contained({Op::Addi, Op::Add, Op::Sub, Op::Andi, Op::And}, inst.op) &&
      (inst.reads & intoStack) != 0;
  intoStack = staysInStack ? intoStack | inst.writes : intoStack & ~inst.writes;
}

void Values::assume(const Instruction &branch, bool taken) {
  if (branch.op != Op::Bltu && branch.op != Op::Bgeu)
    return;
  bool less = taken == (branch.op == Op::Bltu);
  std::optional<Value> limit = (*this)[less ? branch.rs2 : branch.rs1];
  if (!limit || !limit->isConstant())
    return;
  // Even a constant gives way, or a loop's first trip would disagree with the
  // others.
  if (auto range = upTo(limit->first - less))
    set(less ? branch.rs1 : branch.rs2, range);
}

void Values::returnFrom(const Instruction &call) {
  known.clear();
  // Millicode, which is called through another link, keeps more.
  if (call.rd == returnAddress)
    intoStack &= calleeSaved | 1ULL << stackPointer;
  // A `ret` right after a call is on a path that never runs, from a callee that
  // does not return. It must stay a plain return for the other paths.
  if (call.rd == returnAddress)
    links |= call.writes;
}

bool Values::meet(const Values &other) {
  auto before = std::tuple(known.size(), links, intoStack);
  erase_if(known, [&](const auto &entry) {
    return other[entry.first] != entry.second;
  });
  links &= other.links;
  intoStack &= other.intoStack;
  return before != std::tuple(known.size(), links, intoStack);
}

} // namespace dspc::isa

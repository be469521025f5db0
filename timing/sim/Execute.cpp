//===- Execute.cpp - The loop that runs and times instructions ------------===//
//
// Nearly all of the simulator's time goes here, so this is one function whose
// state stays in the host's registers. Whatever is rare is a call to Core.cpp.
//
//===----------------------------------------------------------------------===//

#include "timing/sim/Core.h"
#include "timing/sim/FloatOps.h"

#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;
using isa::Op;

template <typename T> static T quotientOf(T a, T b) {
  if (b == 0)
    return -1;
  // Negating without a sign keeps the least number from overflowing.
  if (std::is_signed_v<T> && b == T(-1))
    return -static_cast<std::make_unsigned_t<T>>(a);
  return a / b;
}

template <typename T> static T remainderOf(T a, T b) {
  if (b == 0)
    return a;
  return std::is_signed_v<T> && b == T(-1) ? 0 : a % b;
}

/// The upper half of a product. Each factor may have a sign or not.
template <typename A, typename B> static uint64_t upperProduct(A a, B b) {
  using Wide = std::conditional_t<sizeof(A) == 4, uint64_t, __uint128_t>;
  return Wide(a) * Wide(b) >> sizeof(A) * 8;
}

static uint64_t signExtend(uint32_t word) { return int32_t(word); }

[[gnu::always_inline]] inline unsigned Core::fetch(uint64_t address,
                                                   unsigned size) {
  // A machine with a cache has one core, so all banks are its own.
  return size == 0 || address - banks.base < banks.size
             ? 0
             : icache->read(address, size);
}

template <typename Word, Core::Pace P>
Event Core::execute(const Window &window) {
  using namespace support::endian;
  using Signed = std::make_signed_t<Word>;
  constexpr bool stepping = P == Pace::Step;
  constexpr unsigned shiftMask = sizeof(Word) * 8 - 1;

  // To the compiler, any store to simulated memory might change a member.
  Decoded *inst = current;
  int64_t position = clock.position;
  uint64_t frozen = clock.frozen;
  const bool interlocks = pipeline.interlocks, hasIcache = icache.has_value();
  const uint64_t until = window.until, banksUntil = window.banksUntil;
  const bool alone = stepping ? window.alone : P == Pace::Alone;
  const uint8_t ordinary = P == Pace::Together ? Decoded::attentionIn(zone) : 0;
  // An instruction that has waited for memory has been fetched before.
  const Decoded *fetched = !alone && granted ? code.resolve(inst) : nullptr;
  auto leave = [&](Event event) {
    current = inst;
    clock.position = position;
    clock.frozen = frozen;
    return event;
  };
  // The instruction has used its issue slot, but writes nothing.
  auto abandon = [&](Event event) {
    ++position;
    return leave(event);
  };

  while (stepping || position + frozen < until) {
    if (inst->attention != ordinary) [[unlikely]] {
      inst = code.resolve(inst);
      if (!stepping && inst->attention != ordinary)
        return leave(Event::Attention);
    }

    int64_t earliest = std::max(
        std::max(readyAt[inst->rs1], readyAt[inst->rs2]) + inst->operandDelay,
        std::max(readyAt[inst->rs3], readyAt[inst->rd] - inst->latency + 1));
    if (earliest > position) {
      if (interlocks) {
        clock.stalls += earliest - position;
        position = earliest;
      } else if (!stepping) {
        return leave(Event::Attention);
      }
    }
    if (hasIcache && (alone || std::exchange(fetched, nullptr) != inst))
      frozen += fetch(inst->address, inst->size);

    const Word a = values[inst->rs1], b = values[inst->rs2], imm = inst->imm;
    uint64_t result = 0;
    Decoded *following = inst->next();
    // Issue slots that this turn of the loop uses.
    unsigned issued = 1;
    bool completed = true;

    auto access = [&](const Request &request) __attribute__((always_inline)) {
      return alone ? accessAlone(request)
                   : accessTogether(*inst, request,
                                    position + frozen < banksUntil);
    };
    // An unnamed argument only gives its type.
    auto load = [&]<typename T>(T) __attribute__((always_inline)) -> T {
      auto [bytes, wait] = access({Word(a + imm), sizeof(T)});
      if (!bytes) [[unlikely]]
        return completed = false;
      frozen += wait;
      return read<T, endianness::little>(bytes);
    };
    auto store = [&]<typename T>(T value) __attribute__((always_inline)) {
      auto [bytes, wait] =
          access({Word(a + imm), sizeof(T), true, false, value});
      if (!bytes) [[unlikely]] {
        completed = false;
        return;
      }
      frozen += wait;
      write<T, endianness::little>(bytes, value);
      code.noteWrite(Word(a + imm), sizeof(T));
    };
    auto jump = [&](Word address) __attribute__((always_inline)) {
      if (!inst->target || inst->target->address != address) [[unlikely]] {
        if (address & misalignedJumpMask) {
          completed = raise(*inst, Cause::MisalignedJump, address);
          return;
        }
        inst->target = code.at(address);
      }
      jumped = inst;
      result = Word(inst->address + inst->size);
      frozen += pipeline.takenBranchPenalty;
      clock.penalties += pipeline.takenBranchPenalty;
      if (!inst->slotBytes) {
        following = inst->target;
      } else if (stepping) {
        // One more, since the end of this step counts down too.
        slotsLeft = pipeline.delaySlots + 1;
        afterSlots = inst->target;
      } else {
        // The slots are NOPs, or the branch would have needed attention.
        following = inst->target;
        issued += pipeline.delaySlots;
        clock.nops += pipeline.delaySlots;
        if (hasIcache)
          frozen += fetch(result, inst->slotBytes);
      }
    };
    auto branchIf = [&](bool taken) __attribute__((always_inline)) {
      if (taken)
        jump(inst->address + imm);
    };
    auto occupy = [&](Resource unit, LatencyClass kind) {
      readyAt[unit] = position + pipeline.latency(kind);
      writers[unit] = inst;
    };
    auto divide = [&](Word value) {
      occupy(Divider, LatencyClass::Div);
      return value;
    };
    auto floatIsOn = [&] {
      return csrs.floatIsOn() || (completed = raiseIllegal(*inst));
    };
    auto floatOperation = [&]<typename T>(T) __attribute__((always_inline)) {
      auto mode = static_cast<Rounding>(inst->roundingMode);
      if (mode == Rounding::Dynamic)
        mode = static_cast<Rounding>(csrs.frm);
      if (!csrs.floatIsOn() || mode > Rounding::NearestAway) [[unlikely]] {
        completed = raiseIllegal(*inst);
        return;
      }
      csrs.markFloatDirty();
      if (inst->rs3 == FloatDivider)
        occupy(FloatDivider, LatencyClass::FpDiv);
      result =
          computeFloat<T, Word>(inst->op, values[inst->rs1], values[inst->rs2],
                                values[inst->rs3], mode, csrs.fflags);
    };

    // clang-format off
    switch (inst->op) {
    case Op::Lui:    result = imm; break;
    case Op::Auipc:  result = Word(inst->address + imm); break;
    case Op::Jal:    jump(inst->address + imm); break;
    case Op::Jalr:   jump((a + imm) & ~Word(1)); break;
    case Op::Beq:    branchIf(a == b); break;
    case Op::Bne:    branchIf(a != b); break;
    case Op::Blt:    branchIf(Signed(a) < Signed(b)); break;
    case Op::Bge:    branchIf(Signed(a) >= Signed(b)); break;
    case Op::Bltu:   branchIf(a < b); break;
    case Op::Bgeu:   branchIf(a >= b); break;

    case Op::Lb:     result = Word(SignExtend64<8>(load(uint8_t(0)))); break;
    case Op::Lh:     result = Word(SignExtend64<16>(load(uint16_t(0)))); break;
    case Op::Lw:     result = Word(SignExtend64<32>(load(uint32_t(0)))); break;
    case Op::Ld:     result = load(uint64_t(0)); break;
    case Op::Lbu:    result = load(uint8_t(0)); break;
    case Op::Lhu:    result = load(uint16_t(0)); break;
    case Op::Lwu:    result = load(uint32_t(0)); break;
    case Op::Sb:     store(uint8_t(b)); break;
    case Op::Sh:     store(uint16_t(b)); break;
    case Op::Sw:     store(uint32_t(b)); break;
    case Op::Sd:     store(uint64_t(b)); break;

    case Op::Addi:   result = a + imm; clock.nops += inst->isNop; break;
    case Op::Slti:   result = Signed(a) < Signed(imm); break;
    case Op::Sltiu:  result = a < imm; break;
    case Op::Xori:   result = a ^ imm; break;
    case Op::Ori:    result = a | imm; break;
    case Op::Andi:   result = a & imm; break;
    case Op::Slli:   result = a << (imm & shiftMask); break;
    case Op::Srli:   result = a >> (imm & shiftMask); break;
    case Op::Srai:   result = Word(Signed(a) >> (imm & shiftMask)); break;
    case Op::Add:    result = a + b; break;
    case Op::Sub:    result = a - b; break;
    case Op::Slt:    result = Signed(a) < Signed(b); break;
    case Op::Sltu:   result = a < b; break;
    case Op::Xor:    result = a ^ b; break;
    case Op::Or:     result = a | b; break;
    case Op::And:    result = a & b; break;
    case Op::Sll:    result = a << (b & shiftMask); break;
    case Op::Srl:    result = a >> (b & shiftMask); break;
    case Op::Sra:    result = Word(Signed(a) >> (b & shiftMask)); break;
    case Op::Addiw:  result = signExtend(a + imm); break;
    case Op::Slliw:  result = signExtend(a << (imm & 31)); break;
    case Op::Srliw:  result = signExtend(uint32_t(a) >> (imm & 31)); break;
    case Op::Sraiw:  result = signExtend(int32_t(a) >> (imm & 31)); break;
    case Op::Addw:   result = signExtend(a + b); break;
    case Op::Subw:   result = signExtend(a - b); break;
    case Op::Sllw:   result = signExtend(a << (b & 31)); break;
    case Op::Srlw:   result = signExtend(uint32_t(a) >> (b & 31)); break;
    case Op::Sraw:   result = signExtend(int32_t(a) >> (b & 31)); break;

    case Op::Mul:    result = a * b; break;
    case Op::Mulh:   result = upperProduct(Signed(a), Signed(b)); break;
    case Op::Mulhsu: result = upperProduct(Signed(a), b); break;
    case Op::Mulhu:  result = upperProduct(a, b); break;
    case Op::Mulw:   result = signExtend(a * b); break;
    case Op::Div:    result = divide(quotientOf<Signed>(a, b)); break;
    case Op::Divu:   result = divide(quotientOf(a, b)); break;
    case Op::Rem:    result = divide(remainderOf<Signed>(a, b)); break;
    case Op::Remu:   result = divide(remainderOf(a, b)); break;
    case Op::Divw:   result = divide(quotientOf<int32_t>(a, b)); break;
    case Op::Remw:   result = divide(remainderOf<int32_t>(a, b)); break;
    case Op::Divuw:  result = divide(signExtend(quotientOf<uint32_t>(a, b))); break;
    case Op::Remuw:  result = divide(signExtend(remainderOf<uint32_t>(a, b))); break;
      // clang-format on

    case Op::Flw:
    case Op::Fld:
      if (!floatIsOn())
        break;
      csrs.markFloatDirty();
      result = inst->op == Op::Fld
                   ? load(uint64_t(0))
                   : FloatUnit<float>::boxBits(load(uint32_t(0)));
      break;
    case Op::Fsw:
      if (floatIsOn())
        store(uint32_t(values[inst->rs2]));
      break;
    case Op::Fsd:
      if (floatIsOn())
        store(values[inst->rs2]);
      break;

    // Memory is in program order, and a store to code takes effect at once.
    case Op::Fence:
    case Op::FenceI:
      break;
    case Op::Mret:
      following = code.at(csrs.leaveTrap());
      break;
    case Op::Ecall:
      completed = raise(*inst, Cause::EnvironmentCall, 0);
      break;
    case Op::Ebreak:
      completed = raise(*inst, Cause::Breakpoint, 0);
      break;
    case Op::Illegal:
      completed = inst->size ? raiseIllegal(*inst)
                             : raise(*inst, Cause::FetchFault, inst->address);
      break;
    case Op::Wfi:
      return abandon(Event::Sleep);
    case Op::Other:
      return abandon(Event::NotSimulated);

    default:
      if (inst->op >= Op::FmaddD) {
        floatOperation(0.0);
      } else if (inst->op >= Op::FmaddS) {
        floatOperation(0.0F);
      } else {
        // A CSR may read the clock.
        leave(Event::None);
        completed =
            inst->op >= Op::LrW ? executeAtomic(*inst) : executeCsr(*inst);
        result = values[inst->rd];
      }
    }
    if (!completed) [[unlikely]]
      return interruption == Event::Access ? leave(interruption)
                                           : abandon(interruption);
    if (inst->rd == isa::stackPointer && result < stack.limit &&
        overflowsStack(*inst, result)) [[unlikely]] {
      values[inst->rd] = result;
      return abandon(Event::StackOverflow);
    }

    values[inst->rd] = result;
    readyAt[inst->rd] = position + inst->latency;
    writers[inst->rd] = inst;
    position += issued;
    inst = following;
    if (stepping) {
      if (slotsLeft && --slotsLeft == 0)
        inst = afterSlots;
      break;
    }
  }
  return leave(Event::None);
}

Event Core::run(const Window &window) {
  if (window.alone)
    return machine.xlen == 32 ? execute<uint32_t, Pace::Alone>(window)
                              : execute<uint64_t, Pace::Alone>(window);
  return machine.xlen == 32 ? execute<uint32_t, Pace::Together>(window)
                            : execute<uint64_t, Pace::Together>(window);
}

Event Core::step(const Window &window) {
  return machine.xlen == 32 ? execute<uint32_t, Pace::Step>(window)
                            : execute<uint64_t, Pace::Step>(window);
}

//===- Csrs.cpp - The control and status registers of one core ------------===//

#include "timing/sim/Csrs.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace dspc::sim;

namespace {

enum Number : uint16_t {
  Fflags = 0x001,
  Frm = 0x002,
  Fcsr = 0x003,
  Mstatus = 0x300,
  Misa = 0x301,
  Mie = 0x304,
  Mtvec = 0x305,
  Mstatush = 0x310,
  Mscratch = 0x340,
  Mepc = 0x341,
  Mcause = 0x342,
  Mtval = 0x343,
  Mip = 0x344,
  Mcycle = 0xb00,
  Minstret = 0xb02,
  Mcycleh = 0xb80,
  Minstreth = 0xb82,
  Cycle = 0xc00,
  Time = 0xc01,
  Instret = 0xc02,
  Cycleh = 0xc80,
  Timeh = 0xc81,
  Instreth = 0xc82,
  Mvendorid = 0xf11,
  Marchid = 0xf12,
  Mimpid = 0xf13,
  Mhartid = 0xf14
};

/// The lowest bit of each field of `mstatus`.
enum StatusField : uint8_t { MIE = 3, MPIE = 7, MPP = 11, FS = 13 };

} // namespace

/// Sets a counter's number apart from that of its upper half.
static constexpr unsigned upperHalf = Cycleh - Cycle;

Csrs::Csrs(const Machine &machine, unsigned hart)
    : xlen(machine.xlen), hart(hart), hasFloat(machine.has("f")),
      hasCompressed(machine.has("zca")),
      misa(uint64_t(xlen / 32) << (xlen - 2)) {
  for (const std::string &extension : machine.extensions)
    if (extension.size() == 1)
      misa |= 1 << (extension[0] - 'a');
}

uint64_t Csrs::status() const {
  return interruptsOn << MIE | interruptsWereOn << MPIE | 3 << MPP |
         floatState << FS | uint64_t(floatState == dirty) << (xlen - 1);
}

std::optional<uint64_t> Csrs::read(unsigned number, const Counters &now) const {
  auto onlyIf = [](bool legal, uint64_t value) {
    return legal ? std::optional(value) : std::nullopt;
  };
  switch (number) {
  case Fflags:
    return onlyIf(floatIsOn(), fflags);
  case Frm:
    return onlyIf(floatIsOn(), frm);
  case Fcsr:
    return onlyIf(floatIsOn(), frm << 5 | fflags);
  case Mstatus:
    return status();
  case Mstatush:
    return onlyIf(xlen == 32, 0);
  case Misa:
    return misa;
  case Mie:
    return mie;
  case Mtvec:
    return mtvec;
  case Mscratch:
    return mscratch;
  case Mepc:
    return mepc;
  case Mcause:
    return mcause;
  case Mtval:
    return mtval;
  case Mhartid:
    return hart;
  case Mip:
  case Mvendorid:
  case Marchid:
  case Mimpid:
    return 0;
  case Mcycle:
  case Cycle:
    return now.cycles() + cycleOffset;
  case Time:
    return now.cycles();
  case Minstret:
  case Instret:
    return now.instructions + instretOffset;
  case Mcycleh:
  case Minstreth:
  case Cycleh:
  case Timeh:
  case Instreth:
    return onlyIf(xlen == 32, *read(number - upperHalf, now) >> 32);
  default:
    return std::nullopt;
  }
}

bool Csrs::write(unsigned number, uint64_t value, const Counters &now) {
  // The next instruction sees the value, so the write's own count is undone.
  auto setCounter = [&](uint64_t &offset, uint64_t count) {
    unsigned shift = number & upperHalf ? 32 : 0;
    uint64_t kept = (count + offset) & ~(maxUIntN(xlen) << shift);
    offset = (kept | value << shift) - count - 1;
  };
  switch (number) {
  case Fcsr:
    frm = value >> 5 & 7;
    [[fallthrough]];
  case Fflags:
    fflags = value & 31;
    markFloatDirty();
    break;
  case Frm:
    frm = value & 7;
    markFloatDirty();
    break;
  case Mstatus:
    interruptsOn = value >> MIE & 1;
    interruptsWereOn = value >> MPIE & 1;
    floatState = hasFloat ? value >> FS & 3 : 0;
    break;
  case Mie:
    // Software, timer and external interrupts.
    mie = value & 0x888;
    break;
  case Mtvec:
    // The modes above "vectored" are reserved.
    if (!(value & 2))
      mtvec = value;
    break;
  case Mscratch:
    mscratch = value;
    break;
  case Mepc:
    mepc = alignDown(value, hasCompressed ? 2 : 4);
    break;
  case Mcause:
    mcause = value;
    break;
  case Mtval:
    mtval = value;
    break;
  case Mcycle:
  case Mcycleh:
    setCounter(cycleOffset, now.cycles());
    break;
  case Minstret:
  case Minstreth:
    setCounter(instretOffset, now.instructions);
    break;
  default:
    // The top quarter of the numbers is read-only; the rest ignore a write.
    return number < Cycle;
  }
  return true;
}

void Csrs::enterTrap(const Exception &exception) {
  mepc = exception.address;
  mcause = static_cast<unsigned>(exception.cause);
  mtval = exception.value;
  interruptsWereOn = std::exchange(interruptsOn, false);
}

uint64_t Csrs::leaveTrap() {
  interruptsOn = std::exchange(interruptsWereOn, true);
  return mepc;
}

//===- Instruction.h - One decoded RISC-V instruction ---------------------===//

#ifndef DSPC_TIMING_ISA_INSTRUCTION_H
#define DSPC_TIMING_ISA_INSTRUCTION_H

#include "machines/Machine.h"

#include <cstdint>

namespace dspc::isa {

enum class Op : std::uint8_t {
  /// Bytes that are no instruction, and `unimp`.
  Illegal,
  /// Any other instruction that LLVM knows. Its immediates are not decoded.
  Other,
#define OP(name, llvmName, operands, extension) name,
#include "timing/isa/Ops.def"
};

/// x0 to x31, then f0 to f31.
using Register = std::uint8_t;
constexpr Register returnAddress = 1, stackPointer = 2, globalPointer = 3,
                   alternateLink = 5, firstArgument = 10,
                   firstFloatRegister = 32;
constexpr unsigned numRegisters = 64;

/// A bit for each register. That of x0 is never set.
using RegisterSet = uint64_t;
/// s0 to s11.
constexpr uint32_t calleeSaved = 0x0ffc0300;

/// The ABI's name, as in "a0" and "ft1".
llvm::StringRef registerName(Register reg);

/// A compressed instruction looks like the one it stands for, but for its size.
struct Instruction {
  uint64_t address = 0;
  /// Sign-extended; shifted into place for `lui` and `auipc`; relative to
  /// `address` for branches and `jal`; the five-bit value of `csrr*i`.
  int64_t imm = 0;
  RegisterSet reads = 0, writes = 0;
  /// As `Machine::has` takes it; empty for the base set, and for an `Op::Other`
  /// that the machine has.
  llvm::StringRef extension;
  uint32_t encoding = 0;
  uint16_t csr = 0;
  Op op = Op::Illegal;
  /// An operand that the instruction does not have is x0.
  Register rd = 0, rs1 = 0, rs2 = 0, rs3 = 0;
  /// As encoded: 7 means `frm`.
  std::uint8_t roundingMode = 0;
  /// In bytes: 2 or 4.
  std::uint8_t size = 4;
  LatencyClass latencyClass = LatencyClass::Alu;
  /// An `Op::Other` that does more than `reads` and `writes` tell, such as a
  /// vector instruction or `cm.popret`.
  bool opaque = false;

  uint64_t next() const { return address + size; }
  bool isNop() const { return op == Op::Addi && !rd && !rs1 && !imm; }
  bool isBranch() const { return op >= Op::Beq && op <= Op::Bgeu; }
  bool isJump() const { return op == Op::Jal || op == Op::Jalr; }
  /// Of an integer register.
  bool isLoad() const { return op >= Op::Lb && op <= Op::Lwu; }
  bool isStore() const { return op >= Op::Sb && op <= Op::Sd; }
  bool isFloatAccess() const {
    return op == Op::Flw || op == Op::Fld || op == Op::Fsw || op == Op::Fsd;
  }
  /// Any load or store but those of the A extension.
  bool isAccess() const { return isLoad() || isStore() || isFloatAccess(); }
  /// `unimp`, which is illegal on purpose.
  bool isUnimp() const {
    return op == Op::Illegal && (encoding == 0 || encoding == 0xc0001073);
  }
  /// What `mv` copies, in either of its encodings; x0 for anything else.
  Register copiedRegister() const {
    if (op == Op::Addi && !imm)
      return rs1;
    return op == Op::Add && !rs1 ? rs2 : 0;
  }
  bool hasDelaySlots() const { return isBranch() || isJump(); }
};

} // namespace dspc::isa

#endif

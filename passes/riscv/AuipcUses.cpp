//===- AuipcUses.cpp - The address that an auipc without a symbol makes ---===//

#include "passes/riscv/AuipcUses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/MC/MCInst.h"

using namespace llvm;
using namespace dspc::riscv;

/// s0 to s11, which outlive a call.
static constexpr uint32_t savedRegisters = 0x0FFC0300;

std::optional<AuipcUses> dspc::riscv::findUses(const Assembler &assembler,
                                               uint64_t offset,
                                               DecodeAt decodeAt) {
  MCInst high;
  SetVector<uint64_t> reached;
  reached.insert(offset + decodeAt(offset, high));
  MCRegister held = high.getOperand(0).getReg();
  uint64_t base = offset + SignExtend64<32>(high.getOperand(1).getImm() << 12);
  bool isSaved =
      (savedRegisters >> assembler.registers->getEncodingValue(held) & 1) != 0;
  auto isHeld = [&](const MCOperand &operand) {
    return operand.isReg() && operand.getReg() == held;
  };

  AuipcUses uses;
  for (size_t i = 0; i < reached.size(); ++i) {
    MCInst inst;
    uint64_t at = reached[i], size = decodeAt(at, inst);
    if (size == 0)
      continue;
    StringRef opcode = assembler.nameOf(inst);
    const MCInstrDesc &description = assembler.opcodes->get(inst.getOpcode());
    ArrayRef operands(inst.begin(), inst.end());
    ArrayRef results = operands.take_front(description.getNumDefs());
    if (auto reads = count_if(operands.drop_front(results.size()), isHeld)) {
      bool adds = opcode == "ADDI" || opcode == "JALR" ||
                  description.mayLoad() || description.mayStore();
      if (!adds || reads != 1 || size != 4 || operands.size() != 3 ||
          !isHeld(operands[1]) || !operands[2].isImm())
        return std::nullopt;
      uint64_t target = base + operands[2].getImm();
      if (!uses.offsets.empty() && target != uses.target)
        return std::nullopt;
      uses.offsets.push_back(at);
      uses.target = target;
    }
    if (any_of(results, isHeld))
      continue;

    opcode.consume_front("C_");
    bool jumps = is_contained({"J", "JR", "JAL", "JALR", "MRET"}, opcode),
         links = opcode.starts_with("JAL") &&
                 (size == 2 || assembler.registers->getEncodingValue(
                                   operands[0].getReg()) != 0);
    if (description.isConditionalBranch() ||
        (!links && (opcode == "J" || opcode == "JAL")))
      reached.insert(at + operands.back().getImm());
    if (!jumps || (links && isSaved))
      reached.insert(at + size);
  }
  return uses.offsets.empty() ? std::nullopt : std::optional(uses);
}

//===- Classes.h - The latency class of each of LLVM's opcodes ------------===//

#ifndef DSPC_PASSES_RISCV_CLASSES_H
#define DSPC_PASSES_RISCV_CLASSES_H

#include "machines/Machine.h"

#include "llvm/MC/MCInstrDesc.h"

namespace dspc::riscv {

/// `name` is LLVM's for the opcode, as in "FADD_S" or "C_LW".
inline LatencyClass classOf(llvm::StringRef name,
                            const llvm::MCInstrDesc &description) {
  name.consume_front("C_");
  if (description.mayLoad() || name.starts_with("SC_"))
    return LatencyClass::Load;
  if (name.starts_with("MUL"))
    return LatencyClass::Mul;
  if (name.starts_with("DIV") || name.starts_with("REM"))
    return LatencyClass::Div;
  if (name.starts_with("FDIV") || name.starts_with("FSQRT"))
    return LatencyClass::FpDiv;
  bool isFloat = name.starts_with("F") && !name.starts_with("FENCE") &&
                 !description.mayStore();
  return isFloat ? LatencyClass::Fp : LatencyClass::Alu;
}

inline bool isPipelined(LatencyClass kind) {
  return kind != LatencyClass::Div && kind != LatencyClass::FpDiv;
}

} // namespace dspc::riscv

#endif

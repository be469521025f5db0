//===- Lift.h - From another compiler's object back to assembly -----------===//

#ifndef DSPC_PASSES_RISCV_LIFT_H
#define DSPC_PASSES_RISCV_LIFT_H

#include "passes/riscv/Assembler.h"

namespace llvm::object {
class ELFObjectFileBase;
} // namespace llvm::object

namespace dspc::riscv {

/// Text that assembles to what `object` loads, with a label wherever something
/// refers to its code. Debug info and unwind tables are left out.
llvm::Expected<std::string> lift(const Assembler &assembler,
                                 const llvm::object::ELFObjectFileBase &object);

/// As `-mabi` spells it.
std::string abiOf(const llvm::object::ELFObjectFileBase &object);

} // namespace dspc::riscv

#endif

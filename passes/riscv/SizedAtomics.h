//===- SizedAtomics.h - Atomic loads and stores that name their size ------===//

#ifndef DSPC_PASSES_RISCV_SIZEDATOMICS_H
#define DSPC_PASSES_RISCV_SIZEDATOMICS_H

#include "machines/Machine.h"

#include "llvm/IR/Module.h"

namespace dspc::riscv {

/// Without the A extension, clang reads and assigns an `_Atomic` variable by
/// the library's functions for any size, which several cores cannot have. For
/// what fits a register, this calls those that are one instruction instead.
/// Returns whether it has changed anything.
bool sizeAtomicAccesses(llvm::Module &module, const Machine &machine);

} // namespace dspc::riscv

#endif

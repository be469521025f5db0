//===- AuipcUses.h - The address that an auipc without a symbol makes -----===//

#ifndef DSPC_PASSES_RISCV_AUIPCUSES_H
#define DSPC_PASSES_RISCV_AUIPCUSES_H

#include "passes/riscv/Assembler.h"

namespace dspc::riscv {

struct AuipcUses {
  /// Where the instructions that add the low bits stand.
  std::vector<uint64_t> offsets;
  uint64_t target = 0;
};

/// Returns the size of the instruction at an offset, or 0 if there is none.
using DecodeAt = llvm::function_ref<uint64_t(uint64_t, llvm::MCInst &)>;

/// Follows the result of the `auipc` at `offset` through its section. Gives
/// nothing unless it is read, and each reader completes it to the same address.
std::optional<AuipcUses> findUses(const Assembler &assembler, uint64_t offset,
                                  DecodeAt decodeAt);

} // namespace dspc::riscv

#endif

//===- Banks.h - How dspc divides a core's local memory -------------------===//
//
// The banks of each core follow each other, and have the same layout:
//
//   0                                   freeBankBytes
//   | buffers and pieces of arrays ...  | stack | runtime |
//
// What the buffers and pieces leave of core 0's holds ordinary globals.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_MACHINES_BANKS_H
#define DSPC_MACHINES_BANKS_H

#include "machines/Machine.h"

namespace dspc {

/// Of every buffer and piece.
constexpr int64_t bankAlignment = 16;

/// The bytes at the start of a memory that stay empty, so that no object has
/// the null pointer as its address.
constexpr uint64_t reservedForNull(uint64_t base) {
  return base == 0 ? bankAlignment : 0;
}

/// Pairs of 32-bit offsets: the ranges that buffers and pieces take in the
/// banks of every core. It is not loaded.
constexpr llvm::StringLiteral takenSection = ".dspc.taken";
/// A `struct dspc_array` for each partitioned array; see runtime/parallel.h.
constexpr llvm::StringLiteral arraysSection = "dspc_arrays";
/// Globals that the compiler has left to external memory, with and without
/// initial data.
constexpr llvm::StringLiteral farDataSection = ".data.dspc.far",
                              farZeroSection = ".bss.dspc.far";

/// A word that is not 0 while a mapped loop has the cores, buffers and DMA.
constexpr llvm::StringLiteral claimSymbol = "__dspc_claimed";

/// The runtime's variables for one core.
constexpr uint64_t runtimeBankBytes = 512;

/// The stack in the banks of each core; 0 if there is no room for it there.
uint64_t bankStackBytes(const Machine &machine);
/// 0 on a machine without banks.
uint64_t freeBankBytes(const Machine &machine);

/// The bytes a cycle that DMA moves, or else about what a core copies.
double transferRate(const Machine &machine);

/// The order in which objects of these sizes get their chance of a place in
/// `room` bytes of banks: small ones first, since tables and state are used the
/// most for their size, and then from the largest down, which fills the room.
std::vector<size_t> residencyOrder(llvm::ArrayRef<uint64_t> sizes,
                                   uint64_t room);

} // namespace dspc

#endif

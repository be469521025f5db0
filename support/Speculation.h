//===- Speculation.h - What may run where the source would not run it -----===//
//
// Every step that hoists an op, runs it in an idle lane or computes it ahead of
// time asks here. MLIR's `Pure` is no answer: it includes `%`, which traps, and
// floating-point arithmetic, which raises exceptions.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_SUPPORT_SPECULATION_H
#define DSPC_SUPPORT_SPECULATION_H

#include "mlir/IR/Operation.h"
#include "llvm/IR/Instruction.h"

namespace dspc {

/// Whether `op` has no effect, cannot trap and raises no exception, whatever
/// its operands are. That is false of every op that is not listed as such.
bool maySpeculate(mlir::Operation *op);

/// Whether `op` is floating-point arithmetic that is one instruction, or a few,
/// for each vector, with the same bits as for each number. It gives zero for
/// its `harmlessValue`s, and at worst raises an exception for others.
bool isFloatArithmetic(mlir::Operation *op);

/// What `operand`, of a division or of such arithmetic, must be for its op to
/// be harmless: 0 or 1. Nothing if it may stay as it is.
std::optional<int64_t> harmlessValue(mlir::OpOperand &operand);

/// Whether `op` raises an exception for some ordinary numbers, such as zero or
/// what is left in the spare lanes of a register: a division, a root or a
/// conversion to an integer.
bool rejectsOrdinaryNumbers(mlir::Operation *op);

/// The same for what LLVM would run ahead of its test or its loop: a division
/// by a variable, or a root. Programs test their operands to avoid a trap.
bool rejectsOrdinaryNumbers(const llvm::Instruction &instruction);

} // namespace dspc

#endif

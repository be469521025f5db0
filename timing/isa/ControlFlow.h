//===- ControlFlow.h - The control-flow graph of a linked program ---------===//
//
// One graph spans the whole program, since libraries jump and fall from one
// function into another. It holds every path that can run, and may hold more.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_ISA_CONTROLFLOW_H
#define DSPC_TIMING_ISA_CONTROLFLOW_H

#include "timing/isa/Decoder.h"
#include "timing/isa/Program.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallVector.h"

namespace dspc::isa {

/// How control leaves an instruction, or the block that it ends.
enum class Exit : std::uint8_t {
  FallThrough,
  Branch,
  /// Direct, through a table, or to an unknown target; tail calls too.
  Jump,
  /// With any link register.
  Call,
  /// Through the register that holds the function's return address.
  Return,
  /// A `ret` to some other address, as in `longjmp`.
  ForeignReturn,
  /// `mret`, which may resume anywhere.
  TrapReturn,
  /// An illegal instruction.
  Stop
};

using BlockId = unsigned;

struct Block {
  std::vector<Instruction> instructions;
  Exit exit = Exit::FallThrough;
  /// Where a taken branch, a jump or a call goes, after its delay slots.
  llvm::SmallVector<BlockId, 1> targets;
  /// The block at the following address if control gets there, which for a call
  /// means that it can return. It starts with the delay slots.
  std::optional<BlockId> next;
  /// The blocks that have this one among their `localSuccessors`.
  llvm::SmallVector<BlockId, 2> predecessors;
  /// The blocks that call this one.
  llvm::SmallVector<BlockId, 0> callers;
  /// A direct target at which the file has no code.
  std::optional<uint64_t> missingTarget;
  /// The fewest instructions, delay slots included, that run from the start of
  /// the block until its function has returned; nothing if it cannot return.
  std::optional<unsigned> shortestReturn;
  /// Whether the exit may be a return, as a jump to an unknown target may.
  bool mayReturn = false;
  /// Whether, at its end, sp may lie in another stack than at the function's
  /// entry.
  bool hasOtherStack = false;
  bool startsFunction = false, startsTrapHandler = false;

  /// Where control goes within one activation: over calls, and into tail calls.
  llvm::SmallVector<BlockId> localSuccessors() const;
};

class ControlFlow {
public:
  /// An empty block that stands for every unknown target. It jumps to all code
  /// whose address is taken.
  static constexpr BlockId anywhere = 0;
  /// `shortestReturn` counts no further, and gives this for unknown code.
  static constexpr unsigned far = 1 << 20;

  ControlFlow(const Program &program, const Decoder &decoder,
              unsigned delaySlots);

  /// What the entry, the function symbols and the taken addresses lead to, by
  /// address.
  llvm::ArrayRef<Block> blocks() const { return blockList; }
  const Block &operator[](BlockId id) const { return blockList[id]; }
  /// The fewest instructions that run between `call` and its `next`.
  std::optional<unsigned> shortestCall(const Block &call) const;
  /// The blocks from which one of `goals` can be reached, through calls too,
  /// before their function returns.
  llvm::BitVector leadingTo(llvm::ArrayRef<BlockId> goals) const;
  /// Where else an `Exit::ForeignReturn` may go: after the calls of functions
  /// like `setjmp`.
  llvm::ArrayRef<BlockId> resumePoints() const { return resumeList; }
  /// The writes to `mtvec` for which no handler was found.
  llvm::ArrayRef<uint64_t> unknownTrapVectors() const { return unknownVectors; }

private:
  class Builder;

  std::vector<Block> blockList;
  std::vector<BlockId> resumeList;
  std::vector<uint64_t> unknownVectors;
  unsigned delaySlots;
};

} // namespace dspc::isa

#endif

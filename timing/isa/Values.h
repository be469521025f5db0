//===- Values.h - What registers are sure to hold -------------------------===//
//
// Just enough of a value analysis to tell where a `jalr` goes: constants,
// bounded indices, entries of constant tables, and the return address.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_ISA_VALUES_H
#define DSPC_TIMING_ISA_VALUES_H

#include "timing/isa/Instruction.h"
#include "timing/isa/Program.h"

#include "llvm/ADT/SmallVector.h"

namespace dspc::isa {

/// One of `first + i * stride` for `i` below `count`. With an `entrySize`,
/// those are addresses, and the value is what stands at one of them plus
/// `addend`.
struct Value {
  uint64_t first = 0, stride = 0, addend = 0;
  uint32_t count = 1;
  std::uint8_t entrySize = 0;
  bool signedEntries = false;

  bool operator==(const Value &) const = default;
  bool isConstant() const { return count == 1 && !entrySize; }
  /// Nothing if the table is not all in read-only memory.
  std::optional<std::vector<uint64_t>> enumerate(const Program &program) const;
};

/// What holds on every path to one instruction.
class Values {
public:
  /// On entry to a function whose return address is in all of `links`.
  explicit Values(RegisterSet links = 0) : links(links) {}

  std::optional<Value> operator[](Register reg) const;
  bool holdsReturnAddress(Register reg) const { return links >> reg & 1; }
  /// Once sp comes from elsewhere, as in a task switch, the return address on
  /// the stack is someone else's.
  bool hasOwnStack() const { return intoStack >> stackPointer & 1; }

  void execute(const Instruction &inst, const Program &program);
  /// Learns from the way that a conditional branch went.
  void assume(const Instruction &branch, bool taken);
  /// Steps over a call. No calling convention is taken for granted.
  void returnFrom(const Instruction &call);
  /// Keeps what `other` agrees with, and says whether anything was lost.
  bool meet(const Values &other);

private:
  std::optional<Value> evaluate(const Instruction &inst) const;
  void set(Register reg, std::optional<Value> value);

  llvm::SmallVector<std::pair<Register, Value>, 0> known;
  RegisterSet links;
  /// The registers that are computed from the stack pointer at the entry.
  RegisterSet intoStack = 1ULL << stackPointer;
};

} // namespace dspc::isa

#endif

//===- Explorer.h - Finds instructions by following control ---------------===//
//
// Following control, unlike decoding from start to end, keeps data that stands
// among the code from being taken for instructions.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_ISA_EXPLORER_H
#define DSPC_TIMING_ISA_EXPLORER_H

#include "timing/isa/ControlFlow.h"
#include "timing/isa/Values.h"

#include <map>
#include <set>

namespace dspc::isa {

/// An instruction that control reaches.
struct Step {
  Instruction inst;
  Values before;
  Exit exit = Exit::FallThrough;
  llvm::SmallVector<uint64_t, 1> targets;
  /// For a call, this does not ask yet whether the callee can return.
  bool fallsThrough = false;
  /// There may be more than `targets`.
  bool unresolved = false;
};

struct Extent {
  uint64_t begin = 0, end = 0;

  bool contains(uint64_t address) const {
    return address >= begin && address < end;
  }
};

class Explorer {
public:
  Explorer(const Program &program, const Decoder &decoder)
      : program(program), decoder(decoder) {}

  /// Control may arrive here with a return address in each of `links`.
  void addRoot(uint64_t address, RegisterSet links = 1ULL << returnAddress);
  /// Gives an unresolved jump another target; false if it had that one.
  bool addTarget(uint64_t jump, uint64_t target);
  /// Follows control from all that was added.
  void run();

  const std::map<uint64_t, Step> &steps() const { return found; }
  const Step *stepAt(uint64_t address) const;
  Instruction decodeAt(uint64_t address) const {
    return decoder.decode(program.bytesAt(address), address);
  }
  bool canHoldCode(uint64_t address) const {
    return address % 2 == 0 && program.isExecutable(address);
  }
  /// Whether an address that may as well be a number or point to data could be
  /// that of an instruction.
  bool looksLikeCode(uint64_t address) const;
  /// The function around an executable address: that of its symbol, or else
  /// what lies between the nearest targets of calls.
  Extent functionAround(uint64_t address) const;

private:
  void flow(uint64_t address, const Values &values);
  void visit(Step &step);
  void findExit(Step &step) const;
  void resolveJalr(Step &step) const;
  bool endsFunction(const Instruction &inst) const;
  bool splitsInstruction(uint64_t address) const;
  bool decodesSensibly(uint64_t start) const;

  const Program &program;
  const Decoder &decoder;
  std::map<uint64_t, Step> found;
  std::set<uint64_t> queue, callees;
  std::map<uint64_t, std::set<uint64_t>> addedTargets;
};

} // namespace dspc::isa

#endif

//===- Outsiders.h - What interrupts, devices and other cores may write ---===//
//
// A volatile or atomic load may give any value. It may also be how the program
// learns that a buffer has been filled, so all else that others can reach is
// forgotten with it: the variables, and the stack once its address is out.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_WCET_OUTSIDERS_H
#define DSPC_TIMING_WCET_OUTSIDERS_H

#include "timing/wcet/Memory.h"
#include "timing/wcet/Routine.h"

#include <set>

namespace dspc::wcet {

class Outsiders {
public:
  Outsiders(const Subject &subject, const AddressMap &map);

  /// Whether the load `inst` may find at `address` what an outsider has put.
  bool mayHaveWritten(const isa::Instruction &inst, Exposure exposure,
                      const Value &address);
  /// Takes from `state` what they may have changed by `inst`.
  void interfere(const isa::Instruction &inst, const Memory &memory,
                 State &state);
  /// Notes a store by the program's own code.
  void noteStore(const Value &address, const Value &value);
  void exposeStack() { isStackOut = true; }

  /// Whether `address` is that of the claim which mapped loops take.
  bool isClaim(const Value &address) const {
    return address.isConstant() && address.range.first == claim;
  }
  /// The variables whose values were lost, since outsiders may write them.
  const std::set<llvm::StringRef> &lostVariables() const { return lost; }
  /// Whether that has happened only for want of notes.
  bool hasDistrustedCode() const { return hasDistrusted; }

private:
  bool isStable(const isa::Instruction &inst);
  const isa::Symbol *variableAt(uint64_t address) const;
  bool isTrustedConstant(const Value &address) const;

  const Subject &subject;
  const AddressMap &map;
  std::optional<uint64_t> claim;
  std::vector<isa::Symbol> variables;
  llvm::DenseMap<uint64_t, bool> stableCode;
  std::set<llvm::StringRef> lost;
  /// It stays set for later runs, which so know it from their start.
  bool isStackOut = false, hasDistrusted = false;
};

} // namespace dspc::wcet

#endif

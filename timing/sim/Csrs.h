//===- Csrs.h - The control and status registers of one core --------------===//

#ifndef DSPC_TIMING_SIM_CSRS_H
#define DSPC_TIMING_SIM_CSRS_H

#include "machines/Machine.h"
#include "timing/sim/Counters.h"

namespace dspc::sim {

/// Numbered as in `mcause`.
enum class Cause : uint8_t {
  MisalignedJump = 0,
  FetchFault = 1,
  IllegalInstruction = 2,
  Breakpoint = 3,
  MisalignedLoad = 4,
  LoadFault = 5,
  MisalignedStore = 6,
  StoreFault = 7,
  EnvironmentCall = 11
};

struct Exception {
  Cause cause = Cause::IllegalInstruction;
  /// Of the instruction.
  uint64_t address = 0;
  /// For `mtval`.
  uint64_t value = 0;
};

/// Those of a core that has only machine mode, and no source of interrupts.
class Csrs {
public:
  Csrs(const Machine &machine, unsigned hart);

  /// Nothing if the access is illegal.
  std::optional<uint64_t> read(unsigned number, const Counters &now) const;
  /// For a register that can be read. Returns false if it is read-only.
  bool write(unsigned number, uint64_t value, const Counters &now);

  uint64_t trapHandler() const { return mtvec & ~uint64_t(3); }
  void enterTrap(const Exception &exception);
  /// Returns the address to go on at.
  uint64_t leaveTrap();

  bool floatIsOn() const { return floatState != 0; }
  void markFloatDirty() { floatState = dirty; }

  uint8_t fflags = 0, frm = 0;

private:
  static constexpr uint8_t dirty = 3;

  uint64_t status() const;

  unsigned xlen, hart;
  bool hasFloat, hasCompressed;
  uint64_t misa;
  uint8_t floatState = 0;
  bool interruptsOn = false, interruptsWereOn = false;
  uint64_t mie = 0, mtvec = 0, mscratch = 0, mepc = 0, mcause = 0, mtval = 0;
  /// What writes have added to the counters.
  uint64_t cycleOffset = 0, instretOffset = 0;
};

} // namespace dspc::sim

#endif

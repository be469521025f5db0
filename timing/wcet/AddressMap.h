//===- AddressMap.h - Where addresses lie, and what reaching them costs ---===//

#ifndef DSPC_TIMING_WCET_ADDRESSMAP_H
#define DSPC_TIMING_WCET_ADDRESSMAP_H

#include "timing/isa/Program.h"
#include "timing/wcet/Count.h"
#include "timing/wcet/Value.h"

namespace dspc::wcet {

/// The memories that an access may go to.
struct Reach {
  bool isOwn = false, isRemote = false, isExternal = false, isDevice = false;
};

/// Two-dimensional, as the DMA registers describe it.
struct Transfer {
  Value source, target, rowBytes, rows, sourcePitch, targetPitch;

  Range sourceBytes() const { return bytesFrom(source, sourcePitch); }
  Range targetBytes() const { return bytesFrom(target, targetPitch); }
  /// How far from a side's first byte the others may lie.
  Range extent(const Value &pitch) const;

private:
  Range bytesFrom(const Value &start, const Value &pitch) const {
    return start.range + extent(pitch);
  }
};

class AddressMap {
public:
  /// With `switchesStacks`, that of core 0 may be anywhere.
  AddressMap(const Machine &machine, const isa::Program &program,
             bool switchesStacks);

  /// Somewhere in that core's stack, and aligned as the ABI says.
  Value initialStackPointer(unsigned core) const;
  unsigned stackAlignment() const { return alignment; }
  /// The core whose stack `address` was computed from, with its distance from
  /// that core's initial stack pointer.
  std::optional<std::pair<unsigned, Range>> inStack(const Value &address) const;
  /// For an address that is not known to come from a stack pointer.
  bool mayBeInStack(const Range &address) const;
  bool mayBeInKnownStack(const Range &address) const {
    return knowsStacks && mayBeInStack(address);
  }
  /// Whether what is written there can be read back.
  bool isPlainMemory(uint64_t address) const;

  Reach reach(const Value &address, unsigned core) const;
  /// The most cycles that a request waits for the others in a parallel region.
  Count rotation() const { return rotationCycles; }

  struct TransferTime {
    /// From its start until it is done, with what it takes from its own core.
    Count cycles;
    /// The cycles that it may take from other cores' banks.
    Count landings;
  };
  /// Nothing if its size has no bound.
  std::optional<TransferTime> timeOf(const Transfer &transfer, unsigned core,
                                     bool isShared) const;

private:
  Reach reach(const Range &address, unsigned core) const;

  const Machine &machine;
  const isa::Program &program;
  unsigned alignment;
  /// Of each core. Without the linker script's symbols they may be anywhere.
  std::vector<Range> stacks;
  bool knowsStacks;
  Count rotationCycles = 0;
};

} // namespace dspc::wcet

#endif

//===- Core.h - One core: its registers and its pipeline ------------------===//
//
// Every instruction takes effect at once, in program order. Timing is a
// scoreboard beside that: the position from which each register may be read.
// A position is an issue slot; cycles in which the whole pipeline is frozen
// are counted apart, so that they are never distance.
//
// A core decides nothing. It runs up to a given cycle or to an event, and its
// owner says what happens next.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_SIM_CORE_H
#define DSPC_TIMING_SIM_CORE_H

#include "timing/sim/Cache.h"
#include "timing/sim/Code.h"
#include "timing/sim/Csrs.h"

namespace dspc::sim {

enum class Event : uint8_t {
  /// The cycle is reached, or the step is done.
  None,
  /// Before an instruction that is watched or has a hazard; only from `run`.
  Attention,
  /// An instruction has issued and raised `exception()`, and is still `next()`.
  Exception,
  /// As that, for an instruction of the machine that the simulator lacks.
  NotSimulated,
  /// As that, for `wfi`.
  Sleep
};

struct Hazard {
  enum Kind : uint8_t { EarlyRead, EarlyWrite, BusyUnit, DelaySlot } kind;
  /// Addresses, in the order of execution.
  uint64_t first, second;
  /// The rest says nothing about a delay slot.
  uint8_t resource = 0;
  /// How many more instructions must stand between the two.
  unsigned missing = 0;
};

class Core {
public:
  Core(const Machine &machine, unsigned id, const Memory &memory, Code &code,
       uint64_t entry);

  /// Runs every instruction that starts before cycle `until`. A branch's delay
  /// slots go with it. Not for use `inDelaySlot()`.
  Event run(uint64_t until);
  /// Runs one instruction, whether or not it is watched or has a hazard.
  Event step();

  const Decoded &next() { return *(current = code.resolve(current)); }
  bool inDelaySlot() const { return slotsLeft != 0; }
  /// The hazard that `next()` has.
  std::optional<Hazard> findHazard();

  const Exception &exception() const { return raised; }
  uint64_t trapHandler() const { return csrs.trapHandler(); }
  bool floatIsOn() const { return csrs.floatIsOn(); }
  /// The latest jump or taken branch, or null.
  const Decoded *lastJump() const { return jumped; }
  /// Passes the exception to the handler.
  void enterTrap();
  /// Goes on after the instruction that raised it.
  void skip() { current = current->next(); }

  /// The latest value in program order, whether or not it has arrived.
  uint64_t &value(isa::Register reg) { return values[reg]; }
  /// Whether the instruction just run, slots apart, was a call through `link`.
  bool wasCalledThrough(isa::Register link) const;

  int64_t position() const { return clock.position; }
  uint64_t cycles() const { return clock.position + clock.frozen; }
  Counters counters() const { return clock.counters(); }
  const std::optional<Cache> &instructionCache() const { return icache; }
  const std::optional<Cache> &dataCache() const { return dcache; }

private:
  /// `Counters`, in the form that is cheapest to keep up.
  struct Clock {
    int64_t position = 0;
    uint64_t frozen = 0, stalls = 0, nops = 0, penalties = 0;

    Counters counters() const {
      return {position - stalls, nops, stalls, frozen - penalties, penalties};
    }
  };

  /// Where an access goes, and what it costs. Null if it faults.
  struct Access {
    uint8_t *bytes;
    unsigned wait;
  };

  template <typename Word, bool Stepping> Event execute(uint64_t until);
  template <bool Writes> Access access(uint64_t address, unsigned size);
  Access accessElsewhere(uint64_t address, unsigned size, bool writes);
  unsigned fetch(uint64_t address, unsigned size);

  /// These leave their result in `values`, or else raise an exception and
  /// return false.
  bool executeCsr(const Decoded &inst);
  template <typename T> bool executeAtomic(const Decoded &inst, isa::Op op);
  bool executeAtomic(const Decoded &inst);
  bool raise(const Decoded &inst, Cause cause, uint64_t value);
  bool raiseIllegal(const Decoded &inst);

  /// An integer register's bits above XLEN are zero.
  std::array<uint64_t, NumResources> values = {};
  std::array<int64_t, NumResources> readyAt;
  std::array<const Decoded *, NumResources> writers = {};
  Clock clock;
  Decoded *current;
  const Decoded *jumped = nullptr;
  /// While `step` goes through the slots of a taken branch.
  Decoded *afterSlots = nullptr;
  unsigned slotsLeft = 0;
  Csrs csrs;
  Exception raised;
  std::optional<uint64_t> reservation;

  /// Copies, to save the hot path a pointer. The banks may be empty.
  const Machine::Pipeline pipeline;
  const Memory::Area external;
  Memory::Area banks = {};
  const unsigned externalWait, misalignedJumpMask;
  std::optional<Cache> icache, dcache;

  const Machine &machine;
  const Memory &memory;
  Code &code;
};

template <bool Writes>
[[gnu::always_inline]] inline Core::Access Core::access(uint64_t address,
                                                        unsigned size) {
  // No memory is smaller than an access.
  if (address - external.base <= external.size - size)
    return {external.at(address),
            !Writes && dcache ? dcache->read(address, size) : externalWait};
  if (banks.holds(address, size))
    return {banks.at(address), 0};
  return accessElsewhere(address, size, Writes);
}

} // namespace dspc::sim

#endif

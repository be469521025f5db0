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
#include "timing/sim/Races.h"

#include "llvm/Support/Endian.h"

namespace dspc::sim {

enum class Event : uint8_t {
  /// The cycle is reached, or the step is done.
  None,
  /// Before an instruction that is watched, has a hazard or lies in another
  /// zone; only from `run`.
  Attention,
  /// `next()` has done its stalling, and waits for a grant of its `request()`.
  Access,
  /// An instruction has issued and raised `exception()`, and is still `next()`.
  Exception,
  /// As that, for an instruction of the machine that the simulator lacks.
  NotSimulated,
  /// As that, for `wfi`.
  Sleep,
  /// As that, for an access that the race check objects to.
  Race,
  /// As that, for an instruction that has moved `sp` below the stack.
  StackOverflow
};

/// How far a core may go by itself.
struct Window {
  /// It runs every instruction that starts before this cycle.
  uint64_t until;
  /// Before this cycle, nobody else comes to its banks.
  uint64_t banksUntil;
  /// Nobody else acts at all: external memory needs no grant either, and no
  /// access needs a check.
  bool alone;
};

struct Request {
  uint64_t address = 0;
  unsigned size = 0;
  bool writes = false, atomic = false;
  /// What a plain store writes; for an atomic, the bits that it may change.
  uint64_t value = 0;
};

struct Stack {
  uint64_t limit = 0, top = 0;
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
  /// `races` may be null.
  Core(const Machine &machine, unsigned id, const Memory &memory, Code &code,
       uint64_t entry, Stack stack, Races *races);

  /// A branch's delay slots go with it. Not for use `inDelaySlot()`, nor alone
  /// outside `Zone::Program`.
  Event run(const Window &window);
  /// Runs one instruction, whether or not it is watched or has a hazard.
  Event step(const Window &window);

  const Request &request() const { return requested; }
  /// Lets the requested access go to `area` at no further cost; null makes it
  /// fault. The core must run next, and not alone.
  void grant(const Memory::Area *area) {
    granted = area ? area->at(requested.address) : nullptr;
  }
  /// The same for a device's register, where a load finds `value`.
  void grantDevice(uint64_t value) {
    llvm::support::endian::write64le(deviceBytes.data(), value);
    granted = deviceBytes.data();
  }
  bool isGranted() const { return granted.has_value(); }
  void freezeUntil(uint64_t cycle) {
    clock.frozen += cycle - std::min(cycle, cycles());
  }
  /// Its own banks, if they hold these bytes.
  const Memory::Area *banksHolding(uint64_t address, unsigned size) const {
    return banks.holds(address, size) ? &banks : nullptr;
  }
  /// The wait of an access to external memory or rom, which the cache notes.
  unsigned externalCost(uint64_t address, unsigned size, bool writes) {
    return !writes && dcache ? dcache->read(address, size) : externalWait;
  }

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
  const std::array<uint64_t, NumResources> &allValues() const { return values; }
  /// Whether, since the last call, it has tried to store while not alone, or
  /// used a CSR.
  bool takeSideEffects() { return std::exchange(hasSideEffects, false); }
  /// Whether the instruction just run, slots apart, was a call through `link`.
  bool wasCalledThrough(isa::Register link) const;
  /// The call that has led to the running function, if it has made none itself;
  /// or else the next instruction.
  uint64_t callSite();

  int64_t position() const { return clock.position; }
  uint64_t cycles() const { return clock.position + clock.frozen; }
  Counters counters() const { return clock.counters(); }
  const std::optional<Cache> &instructionCache() const { return icache; }
  const std::optional<Cache> &dataCache() const { return dcache; }

  const Stack stack;
  /// The zone that `run` stays in.
  Zone zone = Zone::Program;

private:
  /// `Counters`, in the form that is cheapest to keep up.
  struct Clock {
    int64_t position = 0;
    uint64_t frozen = 0, stalls = 0, nops = 0, penalties = 0;

    Counters counters() const {
      return {position - stalls, nops, stalls, frozen - penalties, penalties};
    }
  };

  /// Where an access goes, and what it costs. If null, `interruption` says why.
  struct Access {
    uint8_t *bytes;
    unsigned wait;
  };

  enum class Pace : uint8_t { Alone, Together, Step };

  template <typename Word, Pace P> Event execute(const Window &window);
  Access accessAlone(const Request &request);
  Access accessElsewhere();
  /// `banksAreFree` says that nobody else can be there in this cycle.
  Access accessTogether(const Decoded &inst, const Request &request,
                        bool banksAreFree);
  Access accessGranted(const Decoded &inst, const Request &request);
  Access ask(const Request &request) {
    requested = request;
    interruption = Event::Access;
    return {nullptr, 0};
  }
  /// Returns false on a race.
  bool checkAccess(const Decoded &inst, const Request &request);
  /// For an instruction that is about to give `sp` a value below the stack.
  bool overflowsStack(const Decoded &inst, uint64_t value) const;
  unsigned fetch(uint64_t address, unsigned size);

  /// These leave their result in `values`, or else set `interruption` and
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
  /// Why the latest instruction that did not complete did not.
  Event interruption = Event::None;
  bool hasSideEffects = false;
  Request requested;
  std::optional<uint8_t *> granted;
  std::array<uint8_t, 8> deviceBytes = {};
  std::optional<uint64_t> reservation;
  uint64_t reservedValue = 0;

  /// Copies, to save the hot path a pointer. The banks may be empty.
  const Machine::Pipeline pipeline;
  const Memory::Area external;
  Memory::Area banks = {};
  const unsigned externalWait, misalignedJumpMask;
  std::optional<Cache> icache, dcache;

  const Machine &machine;
  const Memory &memory;
  Code &code;
  Races *races;
  unsigned id;
};

[[gnu::always_inline]] inline bool Core::checkAccess(const Decoded &inst,
                                                     const Request &request) {
  auto [address, size, writes, atomic, value] = request;
  bool isFlag = synchronizes(zone), isChecked = !isFlag;
  if (atomic || inst.isAtomic || (isFlag && !writes))
    races->acquire(id, address, size);
  // An atomic on a byte is an instruction on its word that spares the rest.
  if (atomic) [[unlikely]] {
    isChecked &= value != 0;
    unsigned before = isChecked ? llvm::countr_zero(value) / 8 : 0;
    address += before;
    size = isChecked ? llvm::Log2_64(value) / 8 + 1 - before : size;
  }
  atomic |= inst.isAtomic;
  if (isChecked &&
      !races->access(id, address, size, writes, atomic, inst.address)) {
    interruption = Event::Race;
    return false;
  }
  if (writes && (atomic || isFlag))
    races->release(id, request.address, request.size);
  return true;
}

[[gnu::always_inline]] inline Core::Access
Core::accessAlone(const Request &request) {
  uint64_t address = request.address;
  // No memory is smaller than an access.
  if (address - external.base <= external.size - request.size)
    return {external.at(address),
            externalCost(address, request.size, request.writes)};
  if (banks.holds(address, request.size))
    return {banks.at(address), 0};
  requested = request;
  return accessElsewhere();
}

[[gnu::always_inline]] inline Core::Access
Core::accessTogether(const Decoded &inst, const Request &request,
                     bool banksAreFree) {
  hasSideEffects |= request.writes;
  // The copy keeps the common path's request out of memory.
  if (granted)
    return accessGranted(inst, Request(request));
  if (!banksAreFree || !banks.holds(request.address, request.size))
    return ask(request);
  if (races && !checkAccess(inst, request))
    return {nullptr, 0};
  return {banks.at(request.address), 0};
}

} // namespace dspc::sim

#endif

//===- Bus.h - The one bus, and the banks that its users take -------------===//
//
// A user that is granted the bus in cycle g holds it for n cycles, and lands in
// cycle g + n: there its access takes effect and takes its banks, while the bus
// is already free for the next user.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_SIM_BUS_H
#define DSPC_TIMING_SIM_BUS_H

#include "timing/sim/Code.h"
#include "timing/sim/Dma.h"

namespace dspc::sim {

/// A cycle that no run reaches, with room to do arithmetic on it.
constexpr uint64_t never = UINT64_MAX / 8;

class Bus {
public:
  Bus(const Machine &machine, const Memory &memory, Code &code);

  /// Asks in cycle `now` for `cycles` on behalf of a core's access to `size`
  /// bytes at `address`, which need not be memory.
  void request(unsigned core, uint64_t now, unsigned cycles, uint64_t address,
               unsigned size);
  /// Accounts for accesses that `core` made while nobody could compete.
  void noteUse(unsigned core, uint64_t cycles);

  DmaEngine &engine(unsigned core) { return engines[core]; }
  /// To be called when that core's engine has a new transfer.
  void noteTransfer(unsigned core);
  bool hasTransfers() const { return transfersInFlight != 0; }

  /// The cycle of the next grant or landing, as the requests stand.
  uint64_t nextEvent() const { return next; }

  /// What an event has brought to an end for `core`.
  struct Outcome {
    enum Kind : uint8_t { Nothing, Access, Transfer } kind = Nothing;
    unsigned core = 0;
  };
  /// Carries out that event. Every request up to its cycle must be in. A core's
  /// access is then for the caller to perform.
  Outcome advance();
  const Transfer &lastTransfer() const { return finished; }

  /// Whether something has landed in cycle `now` in a bank of these bytes.
  bool isTaken(uint64_t address, unsigned size, uint64_t now) const;
  /// Whether the next event, or a transfer in flight, may take a bank of
  /// `core`.
  bool mayVisit(unsigned core) const {
    return (visitedByTransfers | visitedByHolder) >> core & 1;
  }

  /// Before cycle `now`, which is no earlier than the latest event.
  uint64_t busyCycles(uint64_t now) const {
    return busy - (holder && next > now ? next - now : 0);
  }

private:
  struct CoreAccess {
    uint64_t address = 0;
    unsigned size = 0, cycles = 0;
  };
  /// A run of indices into `takenAt`.
  struct Banks {
    unsigned begin = 0, end = 0;
  };

  /// Users are numbered in the order of rotation: each core, then its engine.
  static unsigned coreUser(unsigned core) { return 2 * core; }
  static unsigned engineUser(unsigned core) { return 2 * core + 1; }

  Banks banksOf(uint64_t address, unsigned size) const;
  bool isTaken(Banks banks, uint64_t now) const;
  void ask(unsigned user, uint64_t cycle);
  void findVisited();
  void grant();
  Outcome land();
  Outcome landBurst(unsigned core);

  const Machine &machine;
  const Memory &memory;
  Code &code;
  std::vector<DmaEngine> engines;
  std::vector<CoreAccess> accesses;
  /// For each user, the cycle from which it wants the bus.
  std::vector<uint64_t> wantedFrom;
  /// For each bank of each core, the latest landing.
  std::vector<uint64_t> takenAt;
  uint64_t next = never, lastLanding = never, busy = 0;
  /// The latest user that held the bus for a cycle or more.
  unsigned lastUser;
  std::optional<unsigned> holder;
  /// The holder's.
  Burst burst;
  std::array<Banks, 2> heldBanks;
  /// A bit for each core.
  uint64_t visitedByTransfers = 0, visitedByHolder = 0;
  unsigned transfersInFlight = 0;
  Transfer finished;
};

} // namespace dspc::sim

#endif

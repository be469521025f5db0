//===- Chip.h - All cores and the bus, in the order of their cycles -------===//
//
// Whoever is furthest behind goes next. A core then runs ahead of the others
// for as long as none of them can reach its banks, and stops at the first
// access that anyone else might notice or delay. So whatever cores do to each
// other happens in the order of time, as if all ran in lockstep.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_SIM_CHIP_H
#define DSPC_TIMING_SIM_CHIP_H

#include "timing/sim/Bus.h"
#include "timing/sim/Runner.h"
#include "timing/sim/SpinWatch.h"

namespace dspc::sim {

class Chip {
public:
  Chip(const Machine &machine, const isa::Program &program,
       const Options &options, const Memory &memory);

  Result run() &&;

private:
  /// The order within a cycle: cores run up to their accesses and ask for the
  /// bus, the bus lands and grants, and then banks and devices answer their own
  /// cores.
  enum Phase : uint8_t { Issue, Arbitrate, Answer, NumPhases = 4 };
  /// A cycle and a phase, as one number.
  using Moment = uint64_t;
  static constexpr Moment momentOf(uint64_t cycle, Phase phase) {
    return cycle * NumPhases + phase;
  }
  static constexpr Moment blocked = never * NumPhases;

  struct Tile : Runner {
    using Runner::Runner;

    /// What the core has stopped at, to be dealt with in its next turn.
    Event event = Event::None;
    /// What its access goes to; neither, if that faults.
    const Memory::Area *area = nullptr;
    std::optional<Device> device;
    bool asleep = false, hasWakeUp = false, needsChannel = false;
    SpinWatch spin;
  };

  void takeTurn(unsigned id);
  Window windowFor(unsigned id) const;
  void advance(unsigned id);
  Phase route(unsigned id);
  void access(unsigned id);
  void accessDevice(unsigned id);
  void startTransfer(unsigned id);
  void useBus(unsigned id, unsigned cycles);
  void block(unsigned id, Activity activity);
  void proceed(unsigned id, uint64_t loaded = 0);
  void advanceBus();
  void sleep(unsigned id);
  void wake(unsigned from, unsigned id);
  void watchPolling(unsigned id);
  void reportDeadlock();
  Usage usageBefore(uint64_t cycle);
  Result finish();

  Shared shared;
  Bus bus;
  std::vector<std::unique_ptr<Tile>> tiles;
  /// For each core, when its next turn is.
  std::vector<Moment> due;
  /// How long it takes a core at least to reach the banks of another.
  uint64_t lookahead;
  unsigned awake;
  /// The cycle of the turn or bus event in progress, and the latest core to
  /// have had a turn.
  uint64_t now = 0;
  unsigned latest = 0;
  /// After this cycle, cores have only slept or polled in the port layer.
  uint64_t quietSince = 0;
};

} // namespace dspc::sim

#endif

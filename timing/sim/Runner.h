//===- Runner.h - One core, with everything that watches it ---------------===//

#ifndef DSPC_TIMING_SIM_RUNNER_H
#define DSPC_TIMING_SIM_RUNNER_H

#include "timing/sim/FactChecker.h"
#include "timing/sim/Observers.h"
#include "timing/sim/Semihost.h"
#include "timing/sim/StaleValues.h"
#include "timing/sim/Timeline.h"

#include "llvm/ADT/DenseSet.h"

namespace dspc::sim {

/// What all cores of one run have in common.
struct Shared {
  Shared(const Machine &machine, const isa::Program &program,
         const Options &options, const Memory &memory);

  bool isOver() const { return stopped || semihost.exitStatus(); }
  void stop(std::string why) {
    result.errors.push_back(std::move(why));
    stopped = true;
  }

  const Machine &machine;
  const isa::Program &program;
  const Options &options;
  const Memory &memory;
  Code code;
  Semihost semihost;
  Messages messages;
  std::optional<Races> races;
  std::optional<Timeline> timeline;
  /// Times core 0.
  std::optional<Stopwatch> stopwatch;
  std::optional<FactChecker> factChecker;
  llvm::DenseSet<std::pair<uint64_t, uint64_t>> reportedHazards;
  bool stopped = false;
  Result result;
};

/// Deals with the events that concern no other core. But for the instructions
/// after its first, whatever it does happens in the core's present cycle, which
/// no other core may still have to reach.
class Runner {
public:
  Runner(Shared &shared, unsigned id);

  /// To be called before `advance`: notes the zone that the core has reached.
  void followZone() {
    if (Zone reached = core.next().zone();
        reached != core.zone && !core.inDelaySlot()) {
      core.zone = reached;
      spend(Activity::Compute, core.cycles());
    }
  }
  /// Runs at least one instruction, or tries to. Never returns `Attention`.
  Event advance(const Window &window);
  /// For any event but `Access` and `Sleep`.
  void handle(Event event);
  /// Ends the run with an error at the core's next instruction.
  void fail(const llvm::Twine &what);

  /// From cycle `from` on, the core does `what`, or what its zone makes of it.
  void spend(Activity what, uint64_t from) {
    if (Activity next = activityIn(core.zone, what); next != activity) {
      account(from);
      activity = next;
    }
  }
  const ActivityCycles &spentBefore(uint64_t cycle) {
    account(cycle);
    return spent;
  }

  Core core;
  std::optional<Profiler> profiler;

private:
  void account(uint64_t until);
  bool inspect();
  Event step(const Window &window);
  void report(const Hazard &hazard);
  void handleException();
  void callHost();
  void stop(const std::string &why);

  Shared &shared;
  unsigned id;
  uint64_t defaultHandler;
  std::optional<StaleValues> staleValues;
  std::optional<Tracer> tracer;
  bool alwaysSteps = false;
  /// Whether `step` has left its instruction waiting for memory.
  bool inStep = false;
  Activity activity = Activity::Compute;
  /// Up to `accounted`.
  ActivityCycles spent = {};
  uint64_t accounted = 0;
};

} // namespace dspc::sim

#endif

//===- Simulator.cpp - Run a program on a machine, cycle by cycle ---------===//

#include "timing/sim/Simulator.h"

#include "timing/sim/Messages.h"
#include "timing/sim/Observers.h"
#include "timing/sim/Semihost.h"
#include "timing/sim/StaleValues.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

/// Between two flushes, so that a run that hangs still shows its output.
static constexpr uint64_t sliceCycles = 1 << 24;
static constexpr unsigned maxHazardsReported = 10;
/// The start-up code's own handler, which knows less than we do.
static constexpr StringLiteral defaultHandlerName = "__dspc_unhandled_trap";
static constexpr isa::Register a0 = 10, a1 = 11;

namespace {

/// Owns the parts of a machine, and decides what follows each event.
class Simulation {
public:
  Simulation(const Machine &machine, const isa::Program &program,
             const Options &options, const Memory &memory);

  Result run() &&;

private:
  bool isOver() const { return stopped || semihost.exitStatus(); }
  void stop(std::string why);
  void advance(uint64_t until);
  Event step();
  void report(const Hazard &hazard);
  void handle(Event event);
  void callHost();

  const Options &options;
  Code code;
  Core core;
  Semihost semihost;
  Messages messages;
  uint64_t defaultHandler;
  std::optional<StaleValues> staleValues;
  std::optional<Stopwatch> stopwatch;
  std::optional<Profiler> profiler;
  std::optional<Tracer> tracer;
  DenseSet<std::pair<uint64_t, uint64_t>> reported;
  bool stopped = false;
  Result result;
};

} // namespace

Simulation::Simulation(const Machine &machine, const isa::Program &program,
                       const Options &options, const Memory &memory)
    : options(options), code(machine, memory),
      core(machine, 0, memory, code, program.entry()),
      semihost(machine, options, memory, code),
      messages{machine, program, memory, code},
      defaultHandler(program.addressOf(defaultHandlerName).value_or(0)) {
  if (options.keepGoing && !machine.pipeline.interlocks)
    staleValues.emplace(machine.pipeline);
  if (options.measure)
    stopwatch.emplace(code, *program.addressOf(*options.measure));
  if (options.profile)
    profiler.emplace(program);
  if (options.trace)
    tracer.emplace(machine, program, code, *options.trace);
}

void Simulation::stop(std::string why) {
  result.errors.push_back(std::move(why));
  stopped = true;
}

void Simulation::report(const Hazard &hazard) {
  ++result.hazards;
  if (reported.size() < maxHazardsReported &&
      reported.insert({hazard.first, hazard.second}).second)
    result.errors.push_back(messages.describe(hazard, core.cycles()));
  stopped = !options.keepGoing;
}

/// Runs one instruction under everyone's eyes.
Event Simulation::step() {
  if (core.next().attention & Decoded::Watched)
    stopwatch->visit(core);
  if (std::optional<Hazard> hazard = core.findHazard())
    report(*hazard);
  if (stopped)
    return Event::None;
  if (profiler)
    profiler->visit(core);
  if (tracer)
    tracer->before(core);
  Event event = staleValues ? staleValues->step(core) : core.step();
  if (tracer)
    tracer->after(core, event);
  return event;
}

void Simulation::callHost() {
  Expected<uint64_t> value =
      semihost.call(core.value(a0), core.value(a1), core.cycles());
  if (!value)
    return stop(
        messages.locate(toString(value.takeError()), core.next().address));
  core.value(a0) = *value;
  if (staleValues)
    staleValues->overwrite(a0, *value);
  core.skip();
}

void Simulation::handle(Event event) {
  if (event == Event::NotSimulated)
    return stop(messages.locate(
        "the machine has this instruction, but the simulator does not",
        core.next().address));
  if (event == Event::Sleep)
    return stop(messages.locate("the core sleeps, and nothing can wake it",
                                core.next().address));
  if (event != Event::Exception)
    return;
  const Exception &exception = core.exception();
  if (exception.cause == Cause::Breakpoint &&
      semihost.isCall(exception.address))
    return callHost();
  // A handler whose first instruction traps would do so for ever.
  if (is_contained({uint64_t(0), defaultHandler, exception.address},
                   core.trapHandler()))
    return stop(messages.describeException(core));
  core.enterTrap();
}

void Simulation::advance(uint64_t until) {
  bool alwaysStep = staleValues || profiler || tracer;
  while (!isOver() && core.cycles() < until) {
    Event event =
        alwaysStep || core.inDelaySlot() ? Event::Attention : core.run(until);
    if (event == Event::Attention)
      event = step();
    if (event != Event::None)
      handle(event);
  }
}

Result Simulation::run() && {
  while (!isOver() && core.cycles() < options.maxCycles) {
    advance(std::min(options.maxCycles, core.cycles() + sliceCycles));
    options.output->flush();
  }
  if (!isOver())
    stop(messages.locate(
        formatv("the limit of {0} cycles is reached", options.maxCycles),
        core.next().address));

  result.exitStatus = semihost.exitStatus();
  result.counters = core.counters();
  if (core.instructionCache())
    result.icacheMisses = core.instructionCache()->misses();
  if (core.dataCache())
    result.dcacheMisses = core.dataCache()->misses();
  if (stopwatch)
    result.measurement = stopwatch->finish();
  if (profiler)
    result.profile = profiler->finish(core);
  return std::move(result);
}

/// Checks that `size` bytes at `address` exist, and starts them with
/// `contents`. They may span memories that touch.
static Error place(const Machine &machine, const Memory &memory,
                   uint64_t address, uint64_t size,
                   ArrayRef<uint8_t> contents) {
  for (uint64_t done = 0; done < size;) {
    uint64_t at = address + done;
    const Memory::Area *area = memory.find(at, 1);
    if (!area)
      return createStringError(
          formatv("the program does not fit {0}: it needs {1} bytes at {2:x}, "
                  "and the machine has {3}",
                  machine.name, size, address, memory.describe()));
    uint64_t part = std::min(size - done, area->base + area->size - at);
    ArrayRef<uint8_t> bytes = contents.take_front(part);
    copy(bytes, area->at(at));
    contents = contents.drop_front(bytes.size());
    done += part;
  }
  return Error::success();
}

Expected<Result> sim::simulate(const Machine &machine,
                               const isa::Program &program,
                               const Options &options) {
  if (options.frequency == 0)
    return createStringError("the frequency must not be zero");
  if (options.measure) {
    std::optional<uint64_t> entry = program.addressOf(*options.measure);
    const isa::Section *section = entry ? program.sectionAt(*entry) : nullptr;
    if (!entry || *entry % 2 || !section || !section->executable)
      return createStringError("cannot measure '" + *options.measure +
                               "': the program has no such function; it may "
                               "have been inlined, or its name stripped");
  }
  if (program.entry() % (machine.has("zca") ? 2 : 4))
    return createStringError(
        formatv("the entry point {0:x} is misaligned", program.entry()));

  Expected<std::unique_ptr<Memory>> memory = Memory::create(machine);
  if (!memory)
    return memory.takeError();
  for (const isa::Segment &segment : program.segments()) {
    if (Error error =
            place(machine, **memory, segment.address, segment.size, {}))
      return error;
    if (Error error = place(machine, **memory, segment.loadAddress,
                            segment.bytes.size(), segment.bytes))
      return error;
  }
  return Simulation(machine, program, options, **memory).run();
}

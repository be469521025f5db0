//===- Runner.cpp - One core, with everything that watches it -------------===//

#include "timing/sim/Runner.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

static constexpr unsigned maxHazardsReported = 10;
/// The start-up code's own handler, which knows less than we do.
static constexpr StringLiteral defaultHandlerName = "__dspc_unhandled_trap";
static constexpr isa::Register a0 = 10, a1 = 11;

Shared::Shared(const Machine &machine, const isa::Program &program,
               const Options &options, const Memory &memory)
    : machine(machine), program(program), options(options), memory(memory),
      code(machine, program, memory), semihost(machine, options, memory, code),
      messages(machine, program, memory, code) {
  if (options.checkRaces && machine.hasDevices())
    races.emplace(machine, program.entry());
  if (options.timeline)
    timeline.emplace(machine);
}

/// As the linker script lays it out; empty if the program does not say.
static Stack stackOf(const isa::Program &program, unsigned core) {
  std::optional<uint64_t> top = program.addressOf("__stack"),
                          limit = program.addressOf("__stack_limit"),
                          stride = 0;
  if (core > 0) {
    top = program.addressOf("__dspc_worker_stack");
    limit = program.addressOf("__dspc_worker_stack_limit");
    stride = program.addressOf("__dspc_worker_stride");
  }
  if (!top || !limit || !stride)
    return {};
  uint64_t offset = (core - 1) * *stride;
  return {program.wrap(*limit + offset), program.wrap(*top + offset)};
}

Runner::Runner(Shared &shared, unsigned id)
    : core(shared.machine, id, shared.memory, shared.code,
           shared.program.entry(), stackOf(shared.program, id),
           shared.races ? &*shared.races : nullptr),
      shared(shared), id(id),
      defaultHandler(shared.program.addressOf(defaultHandlerName).value_or(0)) {
  const Options &options = shared.options;
  if (options.keepGoing && !shared.machine.pipeline.interlocks)
    staleValues.emplace(shared.machine.pipeline);
  if (options.profile)
    profiler.emplace(shared.program);
  if (options.trace)
    tracer.emplace(shared.machine, id, shared.program, shared.code,
                   *options.trace);
  alwaysSteps = staleValues || profiler || tracer;
}

void Runner::account(uint64_t until) {
  if (until <= accounted)
    return;
  spent[to_underlying(activity)] += until - accounted;
  if (shared.timeline)
    shared.timeline->addActivity(id, activity, accounted, until);
  accounted = until;
}

void Runner::stop(const std::string &why) {
  shared.stop(shared.messages.onCore(id, why));
}

void Runner::fail(const Twine &what) {
  stop(shared.messages.locate(what, core.next().address));
}

void Runner::report(const Hazard &hazard) {
  ++shared.result.hazards;
  if (shared.reportedHazards.size() < maxHazardsReported &&
      shared.reportedHazards.insert({hazard.first, hazard.second}).second)
    shared.result.errors.push_back(shared.messages.onCore(
        id, shared.messages.describe(hazard, core.cycles())));
  shared.stopped = !shared.options.keepGoing;
}

/// Shows the next instruction to everyone. Returns whether it may run.
bool Runner::inspect() {
  if (core.next().attention & Decoded::Watched) {
    if (id == 0 && shared.stopwatch)
      shared.stopwatch->visit(core);
    if (shared.factChecker)
      shared.factChecker->visit(id, core);
  }
  if (std::optional<Hazard> hazard = core.findHazard())
    report(*hazard);
  if (shared.stopped)
    return false;
  if (profiler)
    profiler->visit(core);
  if (tracer)
    tracer->before(core);
  return true;
}

Event Runner::step(const Window &window) {
  if (!inStep && !inspect())
    return Event::None;
  Event event =
      staleValues ? staleValues->step(core, window) : core.step(window);
  inStep = event == Event::Access;
  if (tracer && !inStep)
    tracer->after(core, event);
  return event;
}

Event Runner::advance(const Window &window) {
  if (alwaysSteps || inStep || core.inDelaySlot()) {
    Event event = step(window);
    // Nobody else needs a turn, as long as the stopwatch reads no accounts.
    while (window.alone && alwaysSteps && event == Event::None &&
           !shared.stopped && core.cycles() < window.until &&
           !core.next().attention)
      event = step(window);
    return event;
  }
  int64_t start = core.position();
  Event event = core.run(window);
  if (event != Event::Attention)
    return event;
  // Further on, the instruction has to wait for the core's next turn.
  return core.position() == start ? step(window) : Event::None;
}

void Runner::callHost() {
  Expected<uint64_t> value =
      shared.semihost.call(core.value(a0), core.value(a1), core.cycles());
  if (!value)
    return fail(toString(value.takeError()));
  core.value(a0) = *value;
  if (staleValues)
    staleValues->overwrite(a0, *value);
  core.skip();
}

void Runner::handleException() {
  const Exception &exception = core.exception();
  if (exception.cause == Cause::Breakpoint &&
      shared.semihost.isCall(exception.address))
    return callHost();
  // A handler whose first instruction traps would do so for ever.
  if (is_contained({uint64_t(0), defaultHandler, exception.address},
                   core.trapHandler()))
    return stop(shared.messages.describeException(core));
  core.enterTrap();
}

void Runner::handle(Event event) {
  switch (event) {
  case Event::Exception:
    return handleException();
  case Event::NotSimulated:
    return fail("the machine has this instruction, but the simulator does not");
  case Event::Race:
    return shared.stop(shared.messages.describe(shared.races->raceOf(id)));
  case Event::StackOverflow:
    return stop(shared.messages.describeOverflow(core));
  default:
    llvm_unreachable("not an event of one core alone");
  }
}

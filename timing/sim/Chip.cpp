//===- Chip.cpp - All cores and the bus, in the order of their cycles -----===//

#include "timing/sim/Chip.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

/// Between two flushes, so that a run that hangs still shows its output.
static constexpr uint64_t sliceCycles = 1 << 24;
/// How far a core may run on in its registers, where nobody sees it.
static constexpr uint64_t slackCycles = 64;
/// How long cores may poll before we ask whether they ever stop.
static constexpr uint64_t patienceCycles = 4096;

static uint64_t lookaheadOf(const Machine &machine) {
  if (!machine.local)
    return 0;
  return std::min(machine.local->remoteWait,
                  machine.dma ? machine.dma->setup + 1 : UINT_MAX);
}

static std::optional<Device> deviceOf(const Machine &machine,
                                      const Request &request) {
  int64_t address = SignExtend64(request.address, machine.xlen);
  if (!machine.hasDevices() || request.atomic ||
      request.size != machine.xlen / 8 || address % 8 ||
      address < to_underlying(Device::DmaSource) ||
      address > to_underlying(Device::Wake))
    return std::nullopt;
  return static_cast<Device>(address);
}

Chip::Chip(const Machine &machine, const isa::Program &program,
           const Options &options, const Memory &memory)
    : shared(machine, program, options, memory),
      bus(machine, memory, shared.code), due(machine.cores),
      lookahead(lookaheadOf(machine)), awake(machine.cores) {
  for (unsigned id = 0; id < machine.cores; ++id)
    tiles.push_back(std::make_unique<Tile>(shared, id));
  if (options.flowFacts)
    shared.factChecker.emplace(*options.flowFacts, program, shared.code,
                               machine.cores);
  if (options.measure)
    shared.stopwatch.emplace(
        shared.code, cantFail(program.functionCalled(*options.measure)),
        machine.cores, [this] { return usageBefore(now); },
        shared.timeline ? &*shared.timeline : nullptr);
}

Window Chip::windowFor(unsigned id) const {
  const Core &core = tiles[id]->core;
  // Its first instruction runs in any case.
  auto until = [&](uint64_t cycle) {
    return std::max(now + 1, std::min(cycle, shared.options.maxCycles));
  };
  // A timeline shows each wait for the bus, which a core alone only adds up.
  if (awake == 1 && bus.nextEvent() == never && core.zone == Zone::Program &&
      !shared.timeline && (!shared.races || shared.races->isAfterAll(id)))
    return core.isGranted() ? Window{now + 1, now, false}
                            : Window{until(now + sliceCycles), never, true};

  Moment others = blocked;
  for (unsigned other = 0; other < due.size(); ++other)
    others = std::min(others, other == id ? blocked : due[other]);
  uint64_t turn = core.zone == Zone::Program ? sliceCycles : patienceCycles;
  uint64_t horizon =
      std::min({others / NumPhases + lookahead, now + turn,
                bus.nextEvent() + (bus.mayVisit(id) ? 0 : lookahead)});
  return {until(horizon + slackCycles), horizon, false};
}

void Chip::advance(unsigned id) {
  Tile &tile = *tiles[id];
  Core &core = tile.core;
  tile.followZone();
  uint64_t waits = core.counters().waits;
  tile.event = tile.advance(windowFor(id));
  if (uint64_t unasked = core.counters().waits - waits) {
    bus.noteUse(id, unasked);
    tile.spend(Activity::Bus, core.cycles() - unasked);
    tile.spend(Activity::Compute, core.cycles());
  }
  due[id] =
      momentOf(core.cycles(), tile.event == Event::Access ? route(id) : Issue);
  watchPolling(id);
}

/// Finds where a core's access goes. Returns when to look at it.
Chip::Phase Chip::route(unsigned id) {
  Tile &tile = *tiles[id];
  const Request &request = tile.core.request();
  tile.device.reset();
  tile.area = tile.core.banksHolding(request.address, request.size);
  if (tile.area)
    return Answer;
  tile.area = shared.memory.find(request.address, request.size);
  if (tile.area) {
    if (request.writes && tile.area->kind == Memory::Kind::Rom)
      tile.area = nullptr;
    return Issue;
  }
  tile.device = deviceOf(shared.machine, request);
  return tile.device == Device::Wake ? Issue : Answer;
}

void Chip::block(unsigned id, Activity activity) {
  tiles[id]->spend(activity, now);
  due[id] = blocked;
}

void Chip::useBus(unsigned id, unsigned cycles) {
  const Request &request = tiles[id]->core.request();
  bus.request(id, now, cycles, request.address, request.size);
  block(id, Activity::Bus);
}

/// Lets a core make its access in this cycle, and go on.
void Chip::proceed(unsigned id, uint64_t loaded) {
  Tile &tile = *tiles[id];
  latest = id;
  tile.core.freezeUntil(now);
  tile.spend(Activity::Compute, now);
  if (tile.device)
    tile.core.grantDevice(loaded);
  else
    tile.core.grant(tile.area);
  advance(id);
}

void Chip::access(unsigned id) {
  Tile &tile = *tiles[id];
  const Request &request = tile.core.request();
  if (tile.device)
    return accessDevice(id);
  if (!tile.area)
    return proceed(id);
  if (tile.area->kind != Memory::Kind::Local) {
    unsigned wait =
        tile.core.externalCost(request.address, request.size, request.writes);
    bool hit = !wait && !request.writes && tile.core.dataCache();
    return hit ? proceed(id) : useBus(id, wait);
  }
  if (tile.area->core != id)
    return useBus(id, shared.machine.local->remoteWait);
  if (!bus.isTaken(request.address, request.size, now))
    return proceed(id);
  tile.spend(Activity::Bus, now);
  due[id] = momentOf(now + 1, Answer);
}

void Chip::accessDevice(unsigned id) {
  Tile &tile = *tiles[id];
  const Machine &machine = shared.machine;
  const Request &request = tile.core.request();
  DmaEngine &engine = bus.engine(id);
  if (!request.writes) {
    if (tile.device == Device::DmaDone && shared.races)
      shared.races->seeDone(id, engine.completed());
    return proceed(id, engine.read(*tile.device));
  }
  switch (*tile.device) {
  case Device::Wake:
    if (request.value >= machine.cores)
      return tile.fail(
          formatv("a wake-up for core {0}, but the last core is {1}",
                  request.value, machine.cores - 1));
    return useBus(id, machine.local ? machine.local->remoteWait : 0);
  case Device::DmaStart:
  case Device::DmaStart2d:
    tile.needsChannel = engine.isFull();
    return tile.needsChannel ? block(id, Activity::DmaWait) : startTransfer(id);
  default:
    engine.write(*tile.device, request.value);
    return proceed(id);
  }
}

void Chip::startTransfer(unsigned id) {
  Tile &tile = *tiles[id];
  DmaEngine &engine = bus.engine(id);
  // The port's own lines would be the same for every transfer.
  uint64_t site = tile.core.zone == Zone::DmaStart ? tile.core.callSite()
                                                   : tile.core.next().address;
  if (Error error = engine.start(*tile.device, tile.core.request().value, now))
    return shared.stop(shared.messages.onCore(
        id, shared.messages.locate(toString(std::move(error)), site)));
  if (shared.races &&
      !shared.races->startTransfer(id, engine.transfers().back(), site))
    return tile.handle(Event::Race);
  bus.noteTransfer(id);
  proceed(id);
}

void Chip::advanceBus() {
  auto [kind, id] = bus.advance();
  Tile &tile = *tiles[id];
  if (kind == Bus::Outcome::Access) {
    if (tile.device)
      wake(id, tile.core.request().value);
    proceed(id);
  } else if (kind == Bus::Outcome::Transfer) {
    if (shared.timeline)
      shared.timeline->addTransfer(id, bus.lastTransfer(), now);
    if (std::exchange(tile.needsChannel, false))
      due[id] = momentOf(now, Answer);
  }
}

void Chip::sleep(unsigned id) {
  Tile &tile = *tiles[id];
  if (!std::exchange(tile.hasWakeUp, false)) {
    tile.asleep = true;
    --awake;
    return block(id, Activity::Idle);
  }
  if (shared.races)
    shared.races->takeWakeUp(id);
  tile.core.freezeUntil(now);
  tile.spend(Activity::Compute, now);
  tile.core.skip();
  tile.event = Event::None;
}

void Chip::wake(unsigned from, unsigned id) {
  Tile &tile = *tiles[id];
  if (shared.races)
    shared.races->sendWakeUp(from, id);
  tile.hasWakeUp = true;
  // Its event is still the `wfi`, which now finds the wake-up.
  if (std::exchange(tile.asleep, false)) {
    ++awake;
    due[id] = momentOf(now + 1, Issue);
  }
}

void Chip::takeTurn(unsigned id) {
  Tile &tile = *tiles[id];
  latest = id;
  switch (tile.event) {
  case Event::None:
    if (now < shared.options.maxCycles)
      return advance(id);
    return tile.fail(formatv("the limit of {0} cycles is reached",
                             shared.options.maxCycles));
  case Event::Access:
    return access(id);
  case Event::Sleep:
    return sleep(id);
  default:
    return tile.handle(std::exchange(tile.event, Event::None));
  }
}

void Chip::watchPolling(unsigned id) {
  Tile &tile = *tiles[id];
  Core &core = tile.core;
  if (core.takeSideEffects() || core.zone == Zone::Program ||
      bus.hasTransfers() ||
      (tile.event != Event::None && tile.event != Event::Access)) {
    quietSince = std::max(quietSince, core.cycles());
    return;
  }
  if (now < quietSince + patienceCycles)
    return;
  tile.spin.visit(core, quietSince);
  if (all_of(tiles, [&](const std::unique_ptr<Tile> &other) {
        return other->asleep || other->spin.isStuck(quietSince);
      }))
    reportDeadlock();
}

void Chip::reportDeadlock() {
  if (tiles.size() == 1 && !awake)
    return tiles[0]->fail("the core sleeps, and nothing can wake it");
  std::string text = formatv(
      "deadlock in cycle {0}: every core sleeps{1}", awake ? quietSince : now,
      awake ? ", or polls for a change that cannot come" : "");
  for (auto [id, tile] : enumerate(tiles))
    text += shared.messages.lineOnCore(id, tile->core.next().address) +
            shared.messages.calledFrom(tile->core);
  shared.stop(std::move(text));
}

Usage Chip::usageBefore(uint64_t cycle) {
  Usage usage;
  usage.busCycles = bus.busyCycles(cycle);
  for (const std::unique_ptr<Tile> &tile : tiles)
    usage.cores.push_back(tile->spentBefore(cycle));
  return usage;
}

Result Chip::finish() {
  Result &result = shared.result;
  Core &last = tiles[latest]->core;
  last.freezeUntil(now);
  result.exitStatus = shared.semihost.exitStatus();
  result.refusedPaths = shared.semihost.refusedPaths();
  result.counters = last.counters();
  result.usage = usageBefore(last.cycles());
  if (last.instructionCache())
    result.icacheMisses = last.instructionCache()->misses();
  if (last.dataCache())
    result.dcacheMisses = last.dataCache()->misses();
  if (shared.stopwatch)
    result.measurement = shared.stopwatch->finish();
  if (shared.factChecker) {
    FactChecker::Findings findings = shared.factChecker->finish();
    result.flowFacts = {findings.facts, findings.exercised,
                        findings.violations.size()};
    append_range(result.errors, findings.violations);
  }
  FunctionProfiles profiles;
  for (const std::unique_ptr<Tile> &tile : tiles) {
    result.instructions.push_back(tile->core.counters().instructions);
    if (tile->profiler)
      tile->profiler->finish(tile->core, profiles);
  }
  result.profile = mostCyclesFirst(profiles);
  if (shared.timeline)
    shared.timeline->print(shared.messages, shared.options.measure.value_or(""),
                           *shared.options.timeline);
  return std::move(result);
}

Result Chip::run() && {
  uint64_t nextFlush = sliceCycles;
  while (!shared.isOver()) {
    auto first = min_element(due);
    Moment moment = std::min(*first, momentOf(bus.nextEvent(), Arbitrate));
    if (moment == blocked) {
      reportDeadlock();
      break;
    }
    now = moment / NumPhases;
    if (moment == *first)
      takeTurn(first - due.begin());
    else
      advanceBus();
    if (now >= nextFlush) {
      shared.options.output->flush();
      nextFlush = now + sliceCycles;
    }
  }
  shared.options.output->flush();
  return finish();
}

//===- Bus.cpp - The one bus, and the banks that its users take -----------===//

#include "timing/sim/Bus.h"

#include <cstring>

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

Bus::Bus(const Machine &machine, const Memory &memory, Code &code)
    : machine(machine), memory(memory), code(code),
      engines(machine.cores, DmaEngine(machine, memory)),
      accesses(machine.cores), wantedFrom(2 * machine.cores, never),
      takenAt(machine.local ? machine.cores * machine.local->banks : 0, never),
      lastUser(wantedFrom.size() - 1) {}

Bus::Banks Bus::banksOf(uint64_t address, unsigned size) const {
  const Memory::Area *area = size ? memory.find(address, size) : nullptr;
  if (!area || area->kind != Memory::Kind::Local)
    return {};
  auto indexOf = [&](uint64_t byte) -> unsigned {
    return area->core * machine.local->banks +
           (byte - area->base) / machine.local->bankSize;
  };
  return {indexOf(address), indexOf(address + size - 1) + 1};
}

bool Bus::isTaken(Banks banks, uint64_t now) const {
  for (unsigned bank = banks.begin; bank < banks.end; ++bank)
    if (takenAt[bank] == now)
      return true;
  return false;
}

bool Bus::isTaken(uint64_t address, unsigned size, uint64_t now) const {
  return lastLanding == now && isTaken(banksOf(address, size), now);
}

void Bus::ask(unsigned user, uint64_t cycle) {
  wantedFrom[user] = cycle;
  if (!holder)
    next = std::min(next, cycle);
}

void Bus::request(unsigned core, uint64_t now, unsigned cycles,
                  uint64_t address, unsigned size) {
  accesses[core] = {address, size, cycles};
  ask(coreUser(core), now);
}

void Bus::noteUse(unsigned core, uint64_t cycles) {
  busy += cycles;
  lastUser = coreUser(core);
}

void Bus::noteTransfer(unsigned core) {
  const std::deque<Transfer> &transfers = engines[core].transfers();
  ++transfersInFlight;
  visitedByTransfers |= transfers.back().visited;
  if (transfers.size() == 1)
    ask(engineUser(core), transfers.back().ready);
}

void Bus::findVisited() {
  visitedByTransfers = 0;
  for (const DmaEngine &engine : engines)
    for (const Transfer &transfer : engine.transfers())
      visitedByTransfers |= transfer.visited;
}

void Bus::grant() {
  unsigned user = lastUser;
  do
    user = user + 1 == wantedFrom.size() ? 0 : user + 1;
  while (wantedFrom[user] > next);
  wantedFrom[user] = never;
  holder = user;

  unsigned core = user / 2, cycles = 0;
  if (user == coreUser(core)) {
    const CoreAccess &access = accesses[core];
    cycles = access.cycles;
    heldBanks = {banksOf(access.address, access.size), {}};
    if (heldBanks[0].end)
      visitedByHolder = uint64_t(1)
                        << heldBanks[0].begin / machine.local->banks;
  } else {
    burst = engines[core].nextBurst();
    cycles = burst.cycles;
    heldBanks = {banksOf(burst.source, burst.bytes),
                 banksOf(burst.target, burst.bytes)};
  }
  // Only a user that needs no time can meet the one before it in a bank.
  if (!cycles && (isTaken(heldBanks[0], next) || isTaken(heldBanks[1], next)))
    cycles = 1;
  if (cycles)
    lastUser = user;
  busy += cycles;
  next += cycles;
}

Bus::Outcome Bus::landBurst(unsigned core) {
  if (burst.bytes) {
    std::memmove(memory.find(burst.target, burst.bytes)->at(burst.target),
                 memory.find(burst.source, burst.bytes)->at(burst.source),
                 burst.bytes);
    code.noteWrite(burst.target, burst.bytes);
  }
  DmaEngine &engine = engines[core];
  std::optional<Transfer> done = engine.finishBurst(burst);
  if (!engine.transfers().empty())
    wantedFrom[engineUser(core)] = engine.transfers().front().ready;
  if (!done)
    return {};
  --transfersInFlight;
  finished = *done;
  findVisited();
  return {Outcome::Transfer, core};
}

Bus::Outcome Bus::land() {
  lastLanding = next;
  for (Banks banks : heldBanks)
    for (unsigned bank = banks.begin; bank < banks.end; ++bank)
      takenAt[bank] = next;
  unsigned core = *holder / 2;
  Outcome outcome = *holder == coreUser(core) ? Outcome{Outcome::Access, core}
                                              : landBurst(core);
  holder.reset();
  visitedByHolder = 0;
  next = std::max(next, *min_element(wantedFrom));
  return outcome;
}

Bus::Outcome Bus::advance() {
  if (holder)
    return land();
  grant();
  return {};
}

//===- Tally.cpp - The most that each thing can happen in one run ---------===//

#include "timing/wcet/Tally.h"

namespace dspc::wcet {

void Ledger::addProblem(uint64_t address, const Problem &problem) {
  suspected.try_emplace(address, problem);
  add({Event::Problem, address, 0, 0});
}

Ledger::Trial Ledger::begin() {
  ++depth;
  return {events.size(), sharedDelay};
}

void Ledger::commit() {
  if (--depth)
    return;
  for (const Event &event : events)
    apply(event);
  events.clear();
}

void Ledger::rollBack(const Trial &trial) {
  --depth;
  events.resize(trial.events);
  sharedDelay = trial.sharedDelay;
}

void Ledger::apply(const Event &event) {
  Count total = product(event.amount, event.weight);
  switch (event.kind) {
  case Event::Edge:
    addTo(tally.edges[event.id], event.weight);
    break;
  case Event::Loop: {
    Tally::Loop &loop = tally.loops[event.id];
    if (event.amount > loop.most.count)
      loop.most = {event.amount, event.origin, event.fact};
    addTo(loop.totalTrips, total);
    addTo(loop.entries, event.weight);
    break;
  }
  case Event::Wait: {
    Tally::Amount &wait = tally.waits[event.id];
    wait.most = std::max(wait.most, event.amount);
    addTo(wait.total, total);
    break;
  }
  case Event::Witness:
    tally.witnessed[event.id].edges.insert(event.amount);
    addTo(tally.witnessed[event.id].visits, event.weight);
    break;
  case Event::Problem:
    tally.problems.insert(*suspected.find(event.id));
    break;
  }
}

} // namespace dspc::wcet

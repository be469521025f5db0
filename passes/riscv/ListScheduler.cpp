//===- ListScheduler.cpp - An order in which little has to wait -----------===//
//
// A task moves ahead of others only if the old order of the rest would still
// fit in the registers with its result alive. So the scheduler cannot start so
// much that it has to spill in order to finish.
//
//===----------------------------------------------------------------------===//

#include "passes/riscv/ListScheduler.h"

#include "passes/riscv/Classes.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::riscv;

/// How far down the old order the scheduler looks.
static constexpr size_t window = 160;

namespace {
enum class Priority : std::uint8_t {
  /// Nothing moves.
  Fixed,
  /// Later tasks only fill stalls, which keeps values short-lived.
  Oldest,
  LongestPath
};

class Scheduler {
public:
  Scheduler(const Region &region, const Machine::Pipeline &pipeline,
            Priority priority, bool keepsReadyLists)
      : region(region), pipeline(pipeline), priority(priority),
        keepsReadyLists(keepsReadyLists), states(region.tasks.size()),
        usesLeft(region.values.size()) {
    for (size_t number : reverse(seq(region.tasks.size()))) {
      const Region::Task &task = region.tasks[number];
      State &state = states[number];
      state.earliest = task.earliest;
      state.height = task.tail;
      for (auto [next, cycles] : task.successors) {
        ++states[next].waitingFor;
        state.height = std::max(state.height, states[next].height + cycles);
      }
      for (unsigned value : task.uses)
        ++usesLeft[value];
    }
    for (auto [value, uses] : zip(region.values, usesLeft)) {
      uses += value.isLiveOut ? 1 : 0;
      alive[value.isFloat] += value.isLiveIn ? 1 : 0;
    }
    // Where registers are short anyway, a few more spills beat many stalls.
    // Floats wait longer, so they get more.
    for (auto [limit, own, now, share] :
         zip(limits, region.registers, alive, Counts{4, 3}))
      limit = std::max(own, now + own / share);
  }

  /// Returns the cycles that the region takes.
  unsigned run(std::vector<Slot> &slots) {
    unsigned end = 0, unseen = 0;
    while (slots.size() < region.tasks.size()) {
      while (open.size() < (priority == Priority::Fixed ? 1 : window) &&
             unseen < region.tasks.size())
        open.push_back(unseen++);
      const Slot &slot = slots.emplace_back(pick());
      issue(slot);
      end = std::max(end, slot.cycle + region.tasks[slot.task].tail);
    }
    return end;
  }

private:
  struct State {
    unsigned waitingFor = 0, earliest = 0, height = 0;
  };
  using Counts = std::array<int, 2>;

  unsigned startOf(unsigned task) const {
    return std::max({cycle, states[task].earliest,
                     unitFree[static_cast<unsigned>(region.tasks[task].kind)]});
  }

  /// How many more values would be alive after `task`, if it issued now.
  Counts growthBy(unsigned task) const {
    Counts growth = {};
    for (unsigned value : region.tasks[task].results)
      growth[region.values[value].isFloat] += usesLeft[value] > 0 ? 1 : 0;
    for (unsigned value : region.tasks[task].uses)
      growth[region.values[value].isFloat] -= usesLeft[value] == 1 ? 1 : 0;
    return growth;
  }

  void consume(unsigned task, Counts &counts) {
    for (auto [count, growth] : zip(counts, growthBy(task)))
      count += growth;
    for (unsigned value : region.tasks[task].uses)
      --usesLeft[value];
  }

  /// For each open task, the most values that are alive before its turn.
  void findPeaks() {
    Counts counts = alive, peak = alive;
    peaks.clear();
    for (unsigned task : open) {
      peaks.push_back(peak);
      consume(task, counts);
      peak = {std::max(peak[0], counts[0]), std::max(peak[1], counts[1])};
    }
    for (unsigned task : open)
      for (unsigned value : region.tasks[task].uses)
        ++usesLeft[value];
  }

  bool fits(size_t position) const {
    if (position == 0 || region.values.empty())
      return true;
    Counts growth = growthBy(open[position]);
    return all_of(seq(2), [&](int file) {
      return growth[file] <= 0 ||
             peaks[position][file] + growth[file] <= limits[file];
    });
  }

  Slot pick() {
    if (!region.values.empty())
      findPeaks();
    Slot best = {open.front(), startOf(open.front()), {}};
    for (auto [position, task] : enumerate(open)) {
      if (states[task].waitingFor != 0 || !fits(position))
        continue;
      unsigned start = startOf(task);
      if (start < best.cycle)
        best = {task, start, {}};
      if (start > best.cycle)
        continue;
      if (keepsReadyLists)
        best.ready.push_back(task);
      if (priority == Priority::LongestPath &&
          states[task].height > states[best.task].height)
        best.task = task;
    }
    return best;
  }

  void issue(const Slot &slot) {
    const Region::Task &task = region.tasks[slot.task];
    open.erase(find(open, slot.task));
    consume(slot.task, alive);
    cycle = slot.cycle + 1;
    if (!isPipelined(task.kind))
      unitFree[static_cast<unsigned>(task.kind)] =
          slot.cycle + pipeline.latency(task.kind);
    for (auto [next, cycles] : task.successors) {
      --states[next].waitingFor;
      states[next].earliest =
          std::max(states[next].earliest, slot.cycle + cycles);
    }
  }

  const Region &region;
  const Machine::Pipeline &pipeline;
  Priority priority;
  bool keepsReadyLists;
  std::vector<State> states;
  std::vector<unsigned> usesLeft;
  /// The first tasks that have not issued, in their old order.
  std::vector<unsigned> open;
  std::vector<Counts> peaks;
  Counts alive = {}, limits = {};
  std::array<unsigned, 6> unitFree = {};
  unsigned cycle = 0;
};
} // namespace

std::vector<Slot> riscv::listSchedule(const Region &region,
                                      const Machine::Pipeline &pipeline,
                                      bool keepsReadyLists) {
  std::vector<Slot> best;
  unsigned shortest = ~0U;
  for (Priority priority :
       {Priority::Fixed, Priority::Oldest, Priority::LongestPath}) {
    std::vector<Slot> slots;
    unsigned cycles =
        Scheduler(region, pipeline, priority, keepsReadyLists).run(slots);
    if (cycles < shortest) {
      shortest = cycles;
      best = std::move(slots);
    }
    if (shortest == region.tasks.size())
      break;
  }
  return best;
}

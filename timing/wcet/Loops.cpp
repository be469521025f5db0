//===- Loops.cpp - Unrolls or summarizes a loop, and finds its bound ------===//

#include "timing/wcet/Executor.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace dspc::wcet {

/// The trips to assume while the way in which values change is being found.
static constexpr Count firstGuess = 3;
/// A loop that shifts a value until it is 0 ends within this many iterations.
static constexpr Count shiftTrips = 130;
/// For one whose every iteration is sure to be followed by another.
static constexpr Count searchWork = 2'000'000;

/// A pass through a loop, or several, whose effects can be taken back.
class Executor::Attempt {
public:
  Attempt(Executor &executor, Frame &frame, const Routine::Loop &loop)
      : executor(executor), frame(frame), trial(executor.ledger.begin()),
        stashed(frame.stashed.size()) {
    for (unsigned exit : loop.exits)
      stash(exit);
    stash(frame.pending.size() - 1);
    executor.openScopes();
  }

  bool hasExits() const {
    return any_of(slots, [&](const auto &slot) {
      return frame.pending[slot.first] != nullptr;
    });
  }

  void rollBack() {
    executor.ledger.rollBack(trial);
    for (std::optional<Persistence> *cache :
         {&executor.icache, &executor.dcache})
      if (*cache)
        (*cache)->discard();
    for (auto &[slot, state] : slots)
      frame.pending[slot] = std::move(state);
    frame.stashed.resize(stashed);
  }

  /// The states that have left the loop lose its `counter`.
  void commit(Symbol mark, Count weight, const Counter *counter) {
    executor.ledger.commit();
    executor.closeScopes(mark, weight, counter);
    for (auto &[slot, state] : slots) {
      if (State *left = frame.pending[slot].get(); left && counter) {
        left->counters.pop_back();
        for (Value &value : left->registers)
          value.settle(counter->symbol);
      }
      executor.deliver(frame.pending[slot], std::move(state));
    }
    frame.stashed.resize(stashed);
  }

private:
  void stash(unsigned slot) {
    frame.stashed.push_back(frame.pending[slot].get());
    slots.emplace_back(slot, std::move(frame.pending[slot]));
  }

  Executor &executor;
  Frame &frame;
  Ledger::Trial trial;
  size_t stashed;
  SmallVector<std::pair<unsigned, StatePtr>, 4> slots;
};

void Executor::openScopes() {
  for (std::optional<Persistence> *cache : {&icache, &dcache})
    if (*cache)
      (*cache)->open();
}

void Executor::closeScopes(Symbol mark, Count weight, const Counter *counter) {
  if (icache)
    work += icache->close(mark, weight);
  if (dcache)
    work += dcache->close(mark, weight, counter);
}

static Trips tighter(Trips a, Trips b) { return b.count < a.count ? b : a; }

static Origin originOf(const isa::FlowFacts::Loop &fact) {
  return fact.isProven ? Origin::Compiler : Origin::Pragma;
}

Trips Executor::capOf(const Frame &frame, unsigned index) const {
  const Routine::Loop &loop = frame.routine().loops[index];
  // The time of a wait is counted where it is caused. What remains is the poll
  // that just misses its end, for each core.
  Role role = frame.routine().role;
  // The port for a chip without DMA calls memcpy for each row instead.
  if (polls(role) && (role != Role::Waits || loop.isLeaf))
    return {loop.isLeaf && !loop.hasStores ? 1 : subject.machine.cores,
            Origin::Runtime};
  if (role == Role::Serve && region)
    return {0, Origin::Runtime};
  unsigned number = frame.context.firstLoop + index;
  Trips cap = lessons.loops.lookup(number).proven;
  if (loop.annotation && !lessons.wrongAnnotations.contains(loop.annotation) &&
      (!loop.mayBeMistaken() || lessons.needAnnotations.contains(number)))
    cap = tighter(cap, {loop.annotation->max, Origin::Annotation});
  return cap;
}

/// Leaves the state that comes back, if any, at the header.
void Executor::iterate(Frame &frame, unsigned index) {
  const Routine::Loop &loop = frame.routine().loops[index];
  if (frame.pending[loop.header])
    runBlock(frame, loop.header);
  runBlocks(frame, loop.header + 1, loop.end);
  if (work > maxWork)
    frame.pending[loop.header].reset();
}

const Context &Executor::Frame::home() const {
  const Frame *at = this;
  while (at->caller &&
         (at->routine().isOutlined || (at != this && at->routine().isLibrary)))
    at = at->caller;
  return at->context;
}

static std::string describeTooLow(const Routine &routine) {
  return "this bound is too low: the loop in '" + routine.name +
         "' runs more often";
}

/// Whether the pragma or annotation that has given `trips` lets no path out.
bool Executor::refutesLimit(Frame &frame, unsigned index, Trips trips,
                            const State &entry) {
  const Routine::Loop &loop = frame.routine().loops[index];
  if (trips.origin == Origin::Pragma)
    return any_of(entry.progress, [&](const Progress &progress) {
      return progress.fact == trips.fact && refutesFact(frame, progress);
    });
  if (trips.origin != Origin::Annotation || loop.annotation->max == 0 ||
      any_of(loop.exits,
             [&](unsigned exit) { return frame.pending[exit] != nullptr; }))
    return false;
  // A version for large counts is simply not taken, if another one fits.
  const Context &home = frame.home();
  auto isCopy = [&](const Routine::Loop &other) {
    return other.annotation == loop.annotation &&
           other.place.line == loop.place.line && !loop.sharesLine;
  };
  if (&home != &frame.context || count_if(home.routine.loops, isCopy) > 1) {
    letsOut[{loop.annotation, &home, loop.place.line}].try_emplace(loop.calls);
    ++deadEnds;
    return false;
  }
  refute(*loop.annotation, describeTooLow(frame.routine()));
  return true;
}

void Executor::checkCopies() {
  for (const auto &[key, copies] : letsOut)
    for (StringRef calls : make_first_range(copies))
      if (auto [annotation, context, line] = key;
          none_of(copies, [&](auto other) {
            return other.second && (other.first == calls ||
                                    other.first.empty() || calls.empty());
          }))
        refute(*annotation, describeTooLow(context->routine));
}

/// Runs iterations for as long as `goesOn` says so, given the trips so far.
Trips Executor::unroll(Frame &frame, unsigned index, Trips cap, Count weight,
                       function_ref<bool(Count)> goesOn) {
  const Routine::Loop &loop = frame.routine().loops[index];
  StatePtr &header = frame.pending[loop.header];
  Trips trips = {0};
  Symbol mark = newSymbol();
  for (openScopes();;) {
    frame.lastCut = none;
    iterate(frame, index);
    if (!header) {
      if (unsigned fact = frame.lastCut;
          fact != none && trips.count && !is_contained(loop.restarts, fact)) {
        bool endsAtOnce = frame.lastCutBlock == loop.header;
        trips = {trips.count - endsAtOnce, originOf(subject.facts.loops[fact]),
                 fact};
      }
      break;
    }
    if (trips.count == cap.count && !refutesLimit(frame, index, cap, *header)) {
      header.reset();
      trips = cap;
      break;
    }
    if (!goesOn(++trips.count))
      break;
    if (trips.count % Persistence::stretch == 0) {
      closeScopes(std::exchange(mark, newSymbol()), weight);
      openScopes();
    }
  }
  closeScopes(mark, weight);
  return trips;
}

/// Changes nothing unless it finds the end soon enough.
std::optional<Trips> Executor::unrollToEnd(Frame &frame, unsigned index,
                                           Trips cap) {
  const Routine::Loop &loop = frame.routine().loops[index];
  StatePtr &header = frame.pending[loop.header];
  auto entry = std::make_unique<State>(*header);
  Count weight = weightOf(*entry), start = work;
  Symbol mark = newSymbol();
  Attempt attempt(*this, frame, loop);
  Trips trips = unroll(frame, index, cap, weight, [&](Count done) {
    bool mayWork =
        work < searchFuel && weight != endless && work - start < searchWork;
    return done < shiftTrips ? mayWork || loop.isLeaf
                             : mayWork && !attempt.hasExits();
  });
  if (!header) {
    attempt.commit(mark, weight, nullptr);
    return trips;
  }
  attempt.rollBack();
  header = std::move(entry);
  return std::nullopt;
}

/// What a pass from `header` to `back` says about the trips. That is a proof if
/// the pass has stood for at least as many, and else a guess.
Trips Executor::limitOf(const Frame &frame, unsigned index, const State &header,
                        const State &back) const {
  const Routine::Loop &loop = frame.routine().loops[index];
  const Counter &counter = back.counters.back();
  Trips limit = {counter.limit};
  // A loop that went round all numbers would also walk out of memory.
  for (TripLimit hit : counter.hits)
    if (hit.mayOverrun <= counter.walk)
      limit = tighter(limit, {hit.count});
  if (Count last = counter.range.bounds(false).max;
      last < header.counters.back().range.span)
    limit = tighter(limit, {last + 1});

  for (const Progress &progress : back.progress) {
    const auto *before = find_if(header.progress, [&](const Progress &other) {
      return other.fact == progress.fact;
    });
    Count passed = before == header.progress.end() ? 0 : before->passes;
    if (progress.passes <= passed ||
        is_contained(loop.restarts, progress.fact) ||
        !heeds(frame, progress.fact))
      continue;
    // The last iteration gets at least through the header.
    Count used = passed + count_if(frame.routine().blocks[loop.header].marks,
                                   [&](Routine::Mark mark) {
                                     return mark.fact == progress.fact;
                                   });
    const isa::FlowFacts::Loop &fact = subject.facts.loops[progress.fact];
    limit = tighter(limit, {(fact.max - std::min(fact.max, used)) /
                                (progress.passes - passed),
                            originOf(fact), progress.fact});
  }
  return limit;
}

/// Changes nothing if it finds no bound, unless that may be.
std::optional<Trips> Executor::summarize(Frame &frame, unsigned index,
                                         Trips cap, bool mayBeEndless) {
  const Routine::Loop &loop = frame.routine().loops[index];
  unsigned number = frame.context.firstLoop + index;
  StatePtr entry = std::move(frame.pending[loop.header]);
  for (Progress &progress : entry->progress)
    if (is_contained(loop.restarts, progress.fact))
      progress.passes = 0;
  uint32_t live = frame.routine().blocks[loop.header].live;
  Induction induction(*entry, live, shapes.lookup(number));
  bool isRemembered = shapes.contains(number);
  Trips proven = cap;

  for (unsigned passes = 1;; ++passes) {
    Count guess = induction.shape.trips, start = work;
    Symbol mark = newSymbol();
    const State &header = induction.guess();
    Attempt attempt(*this, frame, loop);
    frame.pending[loop.header] = std::make_unique<State>(header);
    Counter &counter = frame.pending[loop.header]->counters.back();
    counter.header = frame.routine().blocks[loop.header].address();
    counter.onlyExit = loop.onlyExit;
    work += 16 + induction.shape.variables.size();
    iterate(frame, index);
    StatePtr back = std::move(frame.pending[loop.header]);
    if (Count &cheapest = lessons.loops[number].work; back)
      cheapest = std::min(cheapest ? cheapest : endless, work - start);
    bool holds = !back || induction.absorb(*back);
    Trips limit =
        tighter(back ? limitOf(frame, index, header, *back) : Trips{0}, proven);

    if (holds && limit.count <= guess) {
      proven = limit;
      if (refutesLimit(frame, index, limit, *entry)) {
        attempt.rollBack();
        proven = capOf(frame, index);
        induction.setTrips(firstGuess);
        continue;
      }
      if (limit.count == endless && !mayBeEndless) {
        attempt.rollBack();
        frame.pending[loop.header] = std::move(entry);
        shapes.clear();
        return std::nullopt;
      }
      if (limit.count == guess || passes > 20) {
        attempt.commit(mark, weightOf(*entry), &header.counters.back());

        if (entry->counters.empty())
          shapes.clear();
        else
          shapes[number] = std::move(induction.shape);
        return limit;
      }
    }
    attempt.rollBack();
    if (std::exchange(isRemembered, false) && back && induction.hasReshaped)
      induction = Induction(*entry, live, {});
    else if (guess == 0 && !holds)
      induction.setTrips(std::min(firstGuess, std::max<Count>(limit.count, 1)));
    else if (passes > 12)
      induction.setTrips(proven.count);
    // Until the steps are known, a missing limit may still turn up.
    else if (limit.count != endless || holds || passes > 3)
      induction.setTrips(holds ? limit.count : std::max<Count>(limit.count, 1));
  }
}

Trips Executor::boundRest(Frame &frame, unsigned index, Trips cap) {
  unsigned number = frame.context.firstLoop + index;
  auto known = endsUnrolled.find(number);
  bool isHopeless = known != endsUnrolled.end() && !known->second;
  // A summary would make calls with arguments that no real iteration has.
  bool isInDescent = lessons.descends && frame.context.branching &&
                     !frame.context.recursesTooFar &&
                     !frame.routine().loops[index].isLeaf;
  if (known == endsUnrolled.end() && !isInDescent &&
      !lessons.loops.lookup(number).isEndless)
    if (std::optional<Trips> trips = summarize(frame, index, cap, false))
      return *trips;
  if (!isHopeless) {
    bool isTypical =
        weightOf(*frame.pending[frame.routine().loops[index].header]) !=
        endless;
    std::optional<Trips> trips = unrollToEnd(frame, index, cap);
    if (trips || isTypical)
      endsUnrolled[number] = trips.has_value();
    if (trips)
      return *trips;
  }
  return *summarize(frame, index, cap, true);
}

void Executor::runLoop(Frame &frame, unsigned index) {
  const Routine::Loop &loop = frame.routine().loops[index];
  Count weight = 0;
  bool hasSideEntry = false;
  for (unsigned block = loop.header; block < loop.end; ++block)
    if (frame.pending[block]) {
      addTo(weight, weightOf(*frame.pending[block]));
      hasSideEntry |= block != loop.header;
    }
  if (!weight)
    return;

  unsigned number = frame.context.firstLoop + index, deadEndsBefore = deadEnds;
  Symbol mark = newSymbol();
  openScopes();
  Trips cap = capOf(frame, index), trips = {0};
  auto isUnrolled = [&, isPlanned =
                            lessons.loops.lookup(number).isUnrolled](Count) {
    return cap.origin == Origin::Runtime ||
           (isPlanned && work < 2 * lessons.effort);
  };
  if (hasSideEntry || isUnrolled(0))
    trips = unroll(frame, index, cap, weight, isUnrolled);
  if (frame.pending[loop.header]) {
    cap = capOf(frame, index);
    cap.count -= cap.count == endless ? 0 : std::min(cap.count, trips.count);
    Trips rest = boundRest(frame, index, cap);
    addTo(rest.count, trips.count);
    trips = rest;
  }
  if (loop.annotation && deadEnds == deadEndsBefore)
    letsOut[{loop.annotation, &frame.home(), loop.place.line}][loop.calls] =
        true;
  closeScopes(mark, weight);
  ledger.addLoop(number, trips, weight);
}

} // namespace dspc::wcet

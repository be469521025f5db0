//===- State.cpp - What is known at one point of the program --------------===//

#include "timing/wcet/State.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace dspc::wcet {

static constexpr unsigned maxLearned = 6, maxArrivals = 8;
/// An address that moves by no more than this cannot skip what is not memory.
static constexpr uint64_t maxWalk = 1 << 16;

Count State::weight(unsigned first) const {
  Count total = 1;
  for (const Counter &counter : drop_begin(counters, first))
    total = product(total, counter.iterations());
  return total;
}

Progress *State::progressOf(unsigned fact) {
  auto *found =
      find_if(progress, [&](const Progress &own) { return own.fact == fact; });
  return found == progress.end() ? nullptr : found;
}

/// Keeps the elements for which `merge` accepts one of `others`.
template <typename List, typename Merge>
static void keepCommon(List &list, const List &others, Merge merge) {
  List common;
  for (auto own : list)
    if (any_of(others, [&](const auto &other) { return merge(own, other); }))
      common.push_back(own);
  list = std::move(common);
}

static bool isSame(const Value &a, const Value &b) {
  return a.range == b.range && a.hasSameForm(b) &&
         equal(a.terms(), b.terms(), [](const Term &x, const Term &y) {
           return x.first == y.first && x.span == y.span;
         });
}

unsigned State::join(const State &other) {
  unsigned merged = 0;
  auto merge = [&](const Value &a, const Value &b) {
    ++merged;
    return isSame(a, b) ? std::nullopt : std::optional(a.join(b));
  };
  for (auto [own, theirs] : zip(registers, other.registers))
    if (!isSame(own, theirs)) {
      own = own.join(theirs);
      ++merged;
    }
  globals.intersect(other.globals, merge);
  stack.intersect(other.stack, merge);

  for (auto [own, theirs] : zip_equal(counters, other.counters)) {
    own.range = own.range.join(theirs.range);
    own.limit = std::max(own.limit, theirs.limit);
    own.walk = std::min(own.walk, theirs.walk);
    keepCommon(own.hits, theirs.hits, [](TripLimit &a, const TripLimit &b) {
      if (a.test == b.test)
        a = {std::max(a.count, b.count), a.test,
             std::max(a.mayOverrun, b.mayOverrun)};
      return a.test == b.test;
    });
  }
  decltype(progress) both = other.progress;
  for (Progress &theirs : both) {
    const Progress *own = progressOf(theirs.fact);
    theirs.passes = own ? std::min(own->passes, theirs.passes) : 0;
    theirs.run = std::max(own ? own->run : 0, theirs.run);
  }
  for (const Progress &own : progress)
    if (!is_contained(map_range(both, std::mem_fn(&Progress::fact)), own.fact))
      both.push_back({own.fact, own.run, 0});
  progress = std::move(both);

  keepCommon(learned, other.learned, [&](Term &a, const Term &b) {
    if (a.symbol != b.symbol)
      return false;
    unsigned bits = registers[0].bits();
    Range range = a.symbolRange(bits).join(b.symbolRange(bits));
    a.first = range.first;
    a.span = range.span;
    return true;
  });
  differences.join(other.differences);
  keepCommon(tests, other.tests,
             [](const Test &a, const Test &b) { return a.time == b.time; });
  if (arrivals.empty() || other.arrivals.empty() ||
      arrivals.size() > maxArrivals)
    arrivals.clear();
  else
    append_range(arrivals, other.arrivals);
  isPastBarrier |= other.isPastBarrier;
  return merged;
}

void State::noteAccess(const Value &address) {
  for (Counter &counter : counters)
    if (uint64_t step = std::abs(address.factorOf(counter.symbol));
        step > counter.walk && step <= maxWalk &&
        address.split(counter.symbol + 1).second.range.span <= maxWalk)
      counter.walk = step;
}

bool State::learn(const Term &known) {
  for (Value &value : registers)
    if (!value.terms().empty() && !value.learn(known))
      return false;
  for (Counter &counter : counters)
    if (counter.symbol == known.symbol && !counter.range.isUnbounded()) {
      std::optional<Range> left =
          counter.range.meet(known.symbolRange(counter.range.bits));
      if (!left)
        return false;
      counter.range = *left;
    }
  erase_if(learned,
           [&](const Term &old) { return old.symbol == known.symbol; });
  if (learned.size() == maxLearned)
    learned.erase(learned.begin());
  learned.push_back(known);
  return true;
}

void State::refresh(Value &value) const {
  if (value.terms().empty())
    return;
  for (const Term &known : learned)
    if (Value narrower = value;
        value.factorOf(known.symbol) && narrower.learn(known))
      value = narrower;
}

} // namespace dspc::wcet

//===- Witnesses.cpp - Ties a branch to the paths that have decided it ----===//

#include "timing/wcet/Witnesses.h"

using namespace llvm;

namespace dspc::wcet {

static constexpr unsigned result = 10, maxEdges = 8, maxTests = 16;

Witnesses::Flag *Witnesses::find(const Value &value) {
  if (value.terms().size() != 1)
    return nullptr;
  Flag &flag = flags[value.terms()[0].symbol % flags.size()];
  return flag.symbol == value.terms()[0].symbol ? &flag : nullptr;
}

bool Witnesses::addSources(const State &state, Flag &flag) {
  const Value &value = state.registers[result];
  auto [min, max] = value.range.bounds(false);
  if (max > 1 || state.arrivals.empty())
    return false;
  // A third path may join two that have already met here.
  const Flag *earlier = find(value);
  if (earlier && earlier->symbol != state.joinedFlag)
    earlier = nullptr;
  for (unsigned bit = min; bit <= max; ++bit) {
    append_range(flag.edges[bit],
                 earlier ? earlier->edges[bit] : state.arrivals);
    if (flag.edges[bit].size() > maxEdges)
      return false;
  }
  return true;
}

unsigned Witnesses::join(State &state, const State &other) {
  Flag flag;
  bool differs = !state.registers[result].hasSameForm(other.registers[result]),
       isFlag = differs && addSources(state, flag) && addSources(other, flag);
  unsigned merged = state.join(other);
  if (Value &value = state.registers[result]; isFlag && !value.isConstant()) {
    flag.symbol = newSymbol();
    value = Value::ofSymbol(flag.symbol, value.range);
    state.joinedFlag = flag.symbol;
    flags[flag.symbol % flags.size()] = std::move(flag);
  }
  return merged;
}

/// In a loop that has started since, one visit stands for many.
static bool isInLoopSince(const State &state, Symbol time) {
  return !state.counters.empty() && time < state.counters.back().symbol;
}

std::optional<Test> Witnesses::ask(State &state, const Test &test,
                                   bool isKept) {
  std::optional<Test> earlier;
  auto *same = find_if(state.tests, [&](const Test &old) {
    return old.question == test.question;
  });
  if (same != state.tests.end()) {
    if (isInLoopSince(state, same->time))
      return std::nullopt;
    earlier = *same;
    state.tests.erase(same);
  }
  if (isKept && state.tests.size() == maxTests)
    state.tests.erase(state.tests.begin());
  if (isKept)
    state.tests.push_back(test);
  return earlier;
}

ArrayRef<unsigned> Witnesses::claim(const State &state, const Value &tested,
                                    unsigned edge) {
  Flag *flag = find(tested);
  if (!flag || !tested.isConstant() || isInLoopSince(state, flag->symbol) ||
      is_contained(flag->claimants, edge))
    return {};
  uint64_t ifClear = tested.offset,
           ifSet = tested.plus(tested.terms()[0].factor).offset;
  if (tested.range.first != ifClear && tested.range.first != ifSet)
    return {};
  flag->claimants.push_back(edge);
  return flag->edges[tested.range.first == ifSet];
}

} // namespace dspc::wcet

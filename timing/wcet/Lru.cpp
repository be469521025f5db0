//===- Lru.cpp - Which accesses surely hit, and which surely miss ---------===//

#include "timing/wcet/Lru.h"

#include "timing/wcet/Fixpoint.h"

using namespace llvm;

namespace dspc::wcet {
namespace {

/// A line; or an aligned piece of the stack, which lies in one line of a set
/// that is not known.
struct Key {
  unsigned set;
  uint64_t number;

  auto operator<=>(const Key &) const = default;
};
constexpr unsigned anySet = none;

struct Aged {
  Key key;
  unsigned age;
};

class Ages {
public:
  explicit Ages(unsigned ways) : ways(ways) {}

  unsigned ageOf(Key key, unsigned fallback) const {
    auto found = position(key);
    return found != entries.end() && found->key == key ? found->age : fallback;
  }

protected:
  std::vector<Aged>::const_iterator position(Key key) const {
    return partition_point(entries,
                           [&](const Aged &entry) { return entry.key < key; });
  }
  /// Ages those of `set` that are younger than `limit`.
  void age(unsigned set, unsigned limit) {
    auto first = entries.begin() + (position({set, 0}) - entries.cbegin()),
         last = first;
    for (; last != entries.end() && last->key.set == set; ++last)
      last->age += last->age < limit;
    entries.erase(
        std::remove_if(first, last,
                       [&](const Aged &entry) { return entry.age >= ways; }),
        last);
  }
  void refresh(Key key) {
    auto found = position(key);
    if (found != entries.end() && found->key == key)
      entries[found - entries.cbegin()].age = 0;
    else
      entries.insert(found, {key, 0});
  }

  unsigned ways;
  std::vector<Aged> entries;
};

/// The greatest age of each line that is surely there.
class Must : public Ages {
public:
  using Ages::Ages;

  void access(std::optional<Key> key) {
    unsigned old = key ? ageOf(*key, ways) : ways;
    if (key && key->set != anySet) {
      age(key->set, old);
      age(anySet, old);
    } else {
      for (Aged &entry : entries)
        entry.age += entry.age < old;
      erase_if(entries, [&](const Aged &entry) { return entry.age >= ways; });
    }
    if (key)
      refresh(*key);
  }
  bool isSure(Key key) const { return ageOf(key, ways) < ways; }

  bool join(const Must &other) {
    bool changed = false;
    auto theirs = other.entries.begin();
    for (Aged &entry : entries) {
      while (theirs != other.entries.end() && theirs->key < entry.key)
        ++theirs;
      unsigned age = theirs != other.entries.end() && theirs->key == entry.key
                         ? theirs->age
                         : ways;
      changed |= age > entry.age;
      entry.age = std::max(entry.age, age);
    }
    erase_if(entries, [&](const Aged &entry) { return entry.age >= ways; });
    return changed;
  }
};

/// The least age of each line. One that is not listed has its set's.
class May : public Ages {
public:
  May(unsigned ways, unsigned sets) : Ages(ways), others(sets) {}

  void access(std::optional<Key> key) {
    if (!key || key->set == anySet) {
      entries.clear();
      fill(others, 0);
      return;
    }
    unsigned old = ageOf(*key);
    age(key->set, old + 1);
    others[key->set] += others[key->set] <= old && others[key->set] < ways;
    refresh(*key);
  }
  bool isSure(Key key) const { return key.set != anySet && ageOf(key) >= ways; }

  bool join(const May &other) {
    std::vector<Aged> both;
    std::set_union(entries.begin(), entries.end(), other.entries.begin(),
                   other.entries.end(), std::back_inserter(both),
                   [](const Aged &a, const Aged &b) { return a.key < b.key; });
    bool changed = false;
    for (Aged &entry : both) {
      entry.age = std::min(ageOf(entry.key), other.ageOf(entry.key));
      changed |= entry.age < ageOf(entry.key);
    }
    entries = std::move(both);
    for (auto [own, theirs] : zip(others, other.others)) {
      changed |= theirs < own;
      own = std::min(own, theirs);
    }
    return changed;
  }

private:
  unsigned ageOf(Key key) const { return Ages::ageOf(key, others[key.set]); }

  std::vector<uint16_t> others;
};

struct Step {
  unsigned access;
  std::optional<Key> key;
};
using Steps = std::vector<SmallVector<Step, 2>>;

} // namespace

/// Gives `sure` to each access of which the state is sure on every edge.
template <typename State>
static void decideBy(const State &initial, Outcome sure, const Graph &graph,
                     const Tally &tally, const Steps &steps,
                     std::vector<Outcome> &outcomes) {
  std::vector<bool> isDoubted(outcomes.size());
  // States only lose knowledge, so a doubt on the way holds at the end too.
  solveForward(graph, tally, initial, [&](const Edge &edge, State &state) {
    for (const Step &step : steps[edge.to]) {
      if (!step.key || !state.isSure(*step.key))
        isDoubted[step.access] = true;
      state.access(step.key);
    }
  });
  for (auto [access, outcome] : enumerate(outcomes))
    if (outcome == Outcome::Either && !isDoubted[access])
      outcome = sure;
}

static std::optional<Key> keyOf(const Value &address, const AddressMap &map,
                                const Machine::Cache &cache) {
  auto stack = map.inStack(address);
  const Range &range = stack ? stack->second : address.range;
  unsigned size =
      stack ? std::min(map.stackAlignment(), cache.line) : cache.line;
  if (range.span >= size - range.first % size)
    return std::nullopt;
  uint64_t number = range.first / size;
  return Key{stack ? anySet : static_cast<unsigned>(number % cache.sets()),
             number};
}

std::vector<Outcome> classify(const Graph &graph, const Tally &tally,
                              const AddressMap &map, const Persistence &cache) {
  std::vector<bool> isReached(graph.numNodes());
  for (unsigned edge : make_first_range(tally.edges))
    if (graph.edges[edge].to != none)
      isReached[graph.edges[edge].to] = true;
  std::vector<Outcome> outcomes(cache.accesses.size(), Outcome::NeverCached);
  Steps steps(graph.numNodes());
  for (auto [number, access] : enumerate(cache.accesses)) {
    Reach reach = map.reach(access.address, 0);
    if (!isReached[access.site.node] || !reach.isExternal)
      continue;
    outcomes[number] = Outcome::Either;
    steps[access.site.node].push_back(
        {static_cast<unsigned>(number),
         reach.isOwn || access.isOptional
             ? std::nullopt
             : keyOf(access.address, map, cache.cache)});
  }
  for (auto &ofNode : steps)
    sort(ofNode, [&](const Step &a, const Step &b) {
      return cache.accesses[a.access].site.index <
             cache.accesses[b.access].site.index;
    });
  decideBy(Must(cache.cache.ways), Outcome::AlwaysHit, graph, tally, steps,
           outcomes);
  decideBy(May(cache.cache.ways, cache.cache.sets()), Outcome::AlwaysMiss,
           graph, tally, steps, outcomes);
  return outcomes;
}

} // namespace dspc::wcet

//===- Persistence.cpp - Lines that stay in a cache while a loop runs -----===//

#include "timing/wcet/Persistence.h"

#include "llvm/ADT/Hashing.h"

using namespace llvm;

namespace dspc::wcet {

static void cover(Value &all, const Value &one) {
  if (!all.terms().empty() || !one.terms().empty() || all.offset != one.offset)
    all = all.join(one);
}

void Persistence::add(Scope &scope, const Entry &entry) {
  auto [slot, isNew] =
      scope.byLeader.try_emplace(leaderOf(entry.access), scope.entries.size());
  if (isNew) {
    scope.entries.push_back(entry);
    return;
  }
  cover(scope.entries[slot->second].address, entry.address);
  addTo(scope.entries[slot->second].misses, entry.misses);
}

Persistence::Access &Persistence::touch(Site site, const Value &address,
                                        bool mayBeCached, Count weight) {
  auto [slot, isNew] = bySite.try_emplace(site.key(), accesses.size());
  if (isNew) {
    accesses.push_back({site, address});
    classes.grow(accesses.size());
  }
  cover(accesses[slot->second].address, address);
  if (mayBeCached)
    add(scopes.back(), {slot->second, address, weight});
  return accesses[slot->second];
}

/// False if they are more than the cache holds.
bool Persistence::listLines(const Value &address, unsigned entry, Symbol mark,
                            const Counter *stretched,
                            std::vector<Line> &lines) const {
  auto [fixed, moving] = address.split(mark);
  uint64_t base = fixed.hashTerms();
  Range range = moving.range;
  if (int64_t step = stretched ? moving.factorOf(stretched->symbol) : 0) {
    base = hash_combine(base, step);
    range = moving.formRange(stretched->symbol) +
            Range::between(range.bits, 0, stretch - 1).times(step);
  }
  if (!base || address.range.span <= range.span) {
    base = 0;
    range = address.range;
  }
  // An unknown base may move any address into the next line.
  uint64_t extra = base ? 1 : 0, capacity = cache.size / cache.line;
  auto [min, max] = range.bounds(/*isSigned=*/base != 0);
  auto lineOf = [&](Wide at) -> uint64_t {
    return (at + (base ? Wide(1) << 64 : 0)) / cache.line;
  };
  bool isSparse = range.stride > cache.line && max - min == range.span;
  if ((isSparse ? range.steps() : (max - min) / cache.line) >= capacity)
    return false;
  for (Wide at = min; at <= max; at += isSparse ? range.stride : max - min + 1)
    for (uint64_t line = lineOf(at);
         line <= lineOf(isSparse ? at : max) + extra; ++line)
      lines.push_back({base, line, entry});
  return true;
}

Count Persistence::limit(std::vector<Entry> &entries, Symbol mark, Count weight,
                         const Counter *stretched) {
  std::vector<Line> lines;
  for (auto [number, entry] : enumerate(entries))
    if (!listLines(entry.address, number, mark, stretched, lines))
      return lines.size();
  sort(lines);
  auto isRepeat = [&](size_t at) {
    return at && lines[at].base == lines[at - 1].base &&
           lines[at].number == lines[at - 1].number;
  };

  // How many lines go to each set, and how many more to any one.
  unsigned sets = cache.sets(), floating = 0;
  SmallDenseMap<std::pair<uint64_t, unsigned>, unsigned, 16> pressure;
  SmallDenseMap<uint64_t, unsigned, 4> peaks;
  for (auto [at, line] : enumerate(lines))
    if (!isRepeat(at))
      peaks[line.base] = std::max(peaks[line.base],
                                  ++pressure[{line.base, line.number % sets}]);
  for (auto [base, peak] : peaks)
    floating += base ? peak : 0;
  SmallVector<bool> stays(entries.size(), true);
  for (const Line &line : lines)
    if (floating +
            (line.base ? peaks.lookup(0) : pressure[{0, line.number % sets}]) >
        cache.ways)
      stays[line.entry] = false;

  // Those that stay and share a line share one limit.
  erase_if(lines, [&](const Line &line) { return !stays[line.entry]; });
  IntEqClasses clusters(entries.size());
  for (auto [at, line] : enumerate(lines))
    if (isRepeat(at))
      clusters.join(line.entry, lines[at - 1].entry);
  SmallVector<Count> limits(entries.size()), sums(entries.size());
  for (auto [at, line] : enumerate(lines))
    if (!isRepeat(at))
      addTo(limits[clusters.findLeader(line.entry)], weight);
  for (auto [number, entry] : enumerate(entries))
    addTo(sums[clusters.findLeader(number)], entry.misses);
  for (auto [number, entry] : enumerate(entries)) {
    unsigned first = clusters.findLeader(number);
    if (!stays[number] || limits[first] >= sums[first])
      continue;
    classes.join(entries[first].access, entry.access);
    accesses[entry.access].isPersistent = true;
    entry.misses = first == number ? limits[first] : 0;
  }
  return lines.size();
}

Count Persistence::close(Symbol mark, Count weight, const Counter *counter) {
  std::vector<Entry> entries = std::move(scopes.back().entries);
  scopes.pop_back();
  Count work = entries.size();
  if (counter && counter->iterations() != endless &&
      counter->iterations() > stretch) {
    work += limit(entries, mark,
                  product(weight, divideCeil(counter->iterations(), stretch)),
                  counter);
    // An entry has to cover the addresses of all the misses that it holds.
    Scope merged;
    for (const Entry &entry : entries)
      add(merged, entry);
    entries = std::move(merged.entries);
  }
  work += limit(entries, mark, weight, nullptr);
  for (const Entry &entry : entries)
    add(scopes.back(), entry);
  return work;
}

void Persistence::finish(Symbol mark) {
  std::vector<Entry> &entries = scopes.back().entries;
  limit(entries, mark, 1, nullptr);
  for (const Entry &entry : entries)
    addTo(accesses[leaderOf(entry.access)].misses, entry.misses);
}

} // namespace dspc::wcet

//===- Rules.cpp - Choose the clones of a function, in any IR -------------===//

#include "passes/specialize/Rules.h"

#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ScopedPrinter.h"

#include <map>

using namespace llvm;
using namespace dspc;

/// A file may grow by this percentage of its operations.
static constexpr int64_t budgetPercent = 5;
/// What each loop around a call adds to its weight of 1.
static constexpr double loopWeight = 8;

/// A small file may grow until it could hold the largest function that is
/// cloned and one clone of it.
static int64_t budgetFor(int64_t size, const SpecializeOptions &options) {
  int64_t largest = std::max(options.maxSize, SpecializeOptions().maxSize);
  return std::max(size * budgetPercent / 100, 2 * largest - size);
}

Cloner::Cloner(const SpecializeOptions &options, int64_t size)
    : options(options), budget(budgetFor(size, options)) {}

std::string dspc::spellReal(APFloat value) {
  bool isInexact = false;
  value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                &isInexact);
  return to_string(format("%g", value.convertToDouble()));
}

std::string Origin::spellCall(const Constants &constants) const {
  SmallVector<std::string> arguments;
  for (auto [parameter, constant] : enumerate(constants))
    arguments.push_back(constant ? spell(constant, parameter) : "_");
  return name() + "(" + join(arguments, ", ") + ")";
}

std::string Origin::suffixFor(const Constants &constants) const {
  std::string suffix;
  for (auto [parameter, constant] : enumerate(constants))
    for (char letter : constant ? "_" + spell(constant, parameter) : "")
      if (letter != '+')
        suffix += letter == '-' ? 'm' : letter == '.' ? 'p' : toLower(letter);
  return suffix;
}

void Origin::decline(const CallGroup &group, StringRef why) {
  say(Decision::NotCloned, group.calls.front(),
      "'" + spellCall(group.constants) + "' not cloned: " + why.str());
}

/// Clears the positions of `binding` in which `other` differs.
static void intersect(Constants &binding, const Constants &other) {
  for (auto [ours, theirs] : zip(binding, other))
    if (ours != theirs)
      ours = nullptr;
}

bool dspc::bindsAny(const Constants &binding) {
  return any_of(binding, [](const void *constant) { return constant; });
}

/// Keeps those positions of `binding` in which at least `needed` calls all have
/// constants. `users` has, for each position, the calls with a constant there.
static void keepCommonPositions(Constants &binding,
                                ArrayRef<SmallBitVector> users, size_t needed) {
  SmallVector<size_t> order = to_vector(seq(binding.size()));
  stable_sort(order, [&](size_t a, size_t b) {
    return users[a].count() > users[b].count();
  });
  SmallBitVector agreeing(users.front().size(), true);
  for (size_t index : order)
    if (binding[index] && (agreeing & users[index]).count() >= needed)
      agreeing &= users[index];
    else
      binding[index] = nullptr;
}

std::vector<CallGroup> Cloner::groupCalls(Origin &origin) const {
  std::vector<Call> calls = origin.findCalls();
  if (calls.empty())
    return {};
  SmallVector<SmallBitVector> users(calls.front().constants.size(),
                                    SmallBitVector(calls.size()));
  for (auto [number, call] : enumerate(calls))
    for (auto [index, constant] : enumerate(call.constants))
      users[index][number] = constant != nullptr;
  size_t needed = divideCeil(calls.size() * options.minShare, 100);

  std::vector<CallGroup> groups;
  std::map<Constants, size_t> groupOf;
  std::optional<CallGroup> outvoted;
  for (auto [number, call] : enumerate(calls)) {
    if (!bindsAny(call.deciding))
      continue;
    keepCommonPositions(call.deciding, users, needed);
    if (!bindsAny(call.deciding)) {
      outvoted = outvoted.value_or(CallGroup{call.constants, {number}});
      continue;
    }
    // Constants that settle nothing make no clone of their own, but are bound
    // where all calls of a group agree on them.
    auto [entry, isNew] = groupOf.try_emplace(call.deciding, groups.size());
    if (isNew)
      groups.push_back({call.constants});
    CallGroup &group = groups[entry->second];
    intersect(group.constants, call.constants);
    group.calls.push_back(number);
    group.weight += 1 + loopWeight * call.loopDepth;
  }
  if (outvoted)
    origin.decline(*outvoted,
                   formatv("fewer than {0}% of the {1} calls pass constants "
                           "there; lower --specialize-min-share",
                           options.minShare, calls.size())
                       .str());
  return groups;
}

/// Leaves in `groups` those that got a clone within the budget.
void Cloner::makeAffordableClones(Origin &origin,
                                  std::vector<CallGroup> &groups,
                                  int64_t originalSize) {
  origin.reweigh(groups);
  stable_sort(groups, [](const CallGroup &a, const CallGroup &b) {
    return a.weight > b.weight;
  });

  auto drop = [&](CallGroup &group, StringRef why) {
    origin.decline(group, why);
    if (group.clone) {
      growth -= group.size;
      origin.eraseClone(group);
      group.clone = nullptr;
    }
  };
  std::string tooMuch = formatv("clones may add only {0} operations to this "
                                "file; raise --specialize-max-size for more",
                                budget);

  // The original makes room if all of its calls go to clones.
  int64_t refund = origin.isLocal() ? originalSize : 0;
  size_t redirected = 0;
  for (CallGroup &group : groups) {
    if (growth - refund >= budget) {
      drop(group, tooMuch);
      continue;
    }
    std::optional<std::string> why = origin.makeClone(group);
    growth += group.size;
    if (why)
      drop(group, *why);
    else
      redirected += group.calls.size();
  }
  if (origin.becomesUnused(redirected) && growth - refund <= budget)
    growth -= refund;
  for (CallGroup &group : reverse(groups))
    if (group.clone && growth > budget)
      drop(group, tooMuch);
  erase_if(groups, [](const CallGroup &group) { return !group.clone; });
}

void Cloner::specialize(Origin &origin) {
  std::vector<CallGroup> groups = groupCalls(origin);
  if (groups.empty())
    return;
  std::optional<std::string> why =
      origin.size() > options.maxSize
          ? formatv(
                "it has {0} operations, more than --specialize-max-size={1}",
                origin.size(), options.maxSize)
                .str()
          : origin.findObstacle();
  if (why)
    return origin.decline(groups.front(), *why);

  int64_t originalSize = origin.fullSize(), before = growth;
  makeAffordableClones(origin, groups, originalSize);
  if (groups.empty())
    return;
  for (const CallGroup &group : groups) {
    origin.say(Origin::Decision::Cloned, group.calls.front(),
               formatv("cloned '{0}' as '{1}' for {2} call{3}: {4} operations, "
                       "where the original has {5}",
                       origin.spellCall(group.constants),
                       origin.nameOfClone(group), group.calls.size(),
                       group.calls.size() == 1 ? "" : "s", group.size,
                       originalSize));
    origin.redirect(group);
  }

  bool isUnused = origin.becomesUnused(0);
  origin.say(Origin::Decision::CodeSize, 0,
             formatv("cloning '{0}' {1} {2} operations; the original {3}",
                     origin.name(), growth < before ? "saves" : "adds",
                     std::abs(growth - before),
                     isUnused ? "is removed" : "stays"));
  if (isUnused)
    origin.remove();
}

//===- Hints.cpp - What profiles advise for the loops of a module ---------===//

#include "passes/profile/Hints.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"

#include <cmath>

using namespace llvm;
using namespace dspc;

/// A site is cold below this share of the hottest one's time.
static constexpr double coldShare = 0.001;
/// It loses if this share of its calls fails the guard for good.
static constexpr double hopelessShare = 0.999;
/// Longer loops are all planned alike.
static constexpr double maxTrips = 1 << 24;

Hints::Key Hints::keyOf(const DILocation *place) {
  if (!place)
    return {};
  const DISubprogram *source = place->getScope()->getSubprogram();
  return {source->getName().str(),
          int64_t{place->getLine()} - source->getLine(), place->getColumn(),
          ""};
}

static const char *whyLosing(const Record &record) {
  double failures = 0;
  for (auto [test, count] : zip_equal(record.site.tests, record.failures))
    failures += test.isFinal ? count : 0;
  if (failures > 0 && failures >= hopelessShare * record.calls &&
      record.original.calls == 0)
    return "the profile shows that its guard always fails";
  if (record.gain().value_or(1) < 1)
    return "the profile shows that its optimized form is slower";
  return nullptr;
}

void Hints::add(const Record &record, double hottest) {
  const Site &site = record.site;
  auto keyOf = [&](const Spot &spot) -> Key {
    return {site.function, spot.line == 0 ? 0 : spot.line - site.start,
            spot.column, spot.line == 0 ? spot.name : ""};
  };
  // A loop that the program ends in has no time.
  bool isHot = record.nanoseconds >= coldShare * hottest ||
               (record.calls > 0 && record.nanoseconds == 0);
  const char *whyNot = whyLosing(record);
  for (const auto &[spot, classes] : zip_equal(site.loops, record.trips)) {
    Observed &loop = loops[keyOf(spot)];
    loop.isHot |= isHot;
    loop.mayGain |= isHot && !whyNot;
    loop.whyNot = whyNot ? whyNot : loop.whyNot;
    // The loops of a macro cannot be told apart.
    if (count_if(site.loops, [&](const Spot &other) {
          return other.line == spot.line && other.column == spot.column;
        }) != 1)
      continue;
    for (const Record::Trips &trips : make_second_range(classes))
      if (trips.nanoseconds > loop.weight)
        std::tie(loop.trips, loop.weight) =
            std::pair(trips.mean(), trips.nanoseconds);
  }
  for (const auto &[spot, seen] :
       zip_equal(site.parameters, record.parameters)) {
    Record::Parameter &sum = parameters[keyOf(spot)];
    sum.reads += seen.reads;
    for (auto [value, count] : seen.counts)
      sum.counts[value] += count;
  }
}

void Hints::learn(ArrayRef<Record> records, StringRef path,
                  const Fingerprints &prints, LLVMContext &context) {
  double hottest = 0;
  std::multimap<StringRef, const Record *> byFunction;
  for (const Record &record : records) {
    hottest = std::max(hottest, record.nanoseconds);
    byFunction.emplace(record.site.function, &record);
  }
  for (const Fingerprints::Print &print : prints.all()) {
    bool isKnown = false, wasKnown = false;
    for (const Record *record : make_second_range(
             make_range(byFunction.equal_range(print.function)))) {
      wasKnown |= record->site.file == print.file;
      if (record->site.hash != print.hash)
        continue;
      isKnown = true;
      add(*record, hottest);
    }
    if (wasKnown && !isKnown)
      context.diagnose(DiagnosticInfoPGOProfile(
          nullptr,
          print.file + ":" + Twine(print.start) + ": '" + print.function +
              "' has changed since the profile '" + path +
              "' was recorded, and is compiled without it",
          DS_Warning));
  }
}

void Hints::learn(Module &module, FunctionAnalysisManager &fam) {
  ProfileSummaryInfo summary(module);
  if (!summary.hasProfileSummary())
    return;
  std::map<Key, Observed> counted;
  for (Function &function : module) {
    if (function.isDeclaration() || !function.getEntryCount())
      continue;
    auto &frequencies = fam.getResult<BlockFrequencyAnalysis>(function);
    auto &odds = fam.getResult<BranchProbabilityAnalysis>(function);
    auto countOf = [&](const BasicBlock *block) {
      return frequencies.getBlockProfileCount(block).value_or(0);
    };
    for (Loop *each :
         fam.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
      if (!each->getStartLoc())
        continue;
      Key key = keyOf(each->getStartLoc());
      Observed &loop = counted[key];
      loop.mayGain = loop.isHot |= any_of(each->blocks(), [&](BasicBlock *at) {
        return !summary.isColdBlock(at, &frequencies);
      });
      BasicBlock *header = each->getHeader();
      double turns = static_cast<double>(countOf(header)), entries = 0;
      for (BasicBlock *before : predecessors(header))
        if (!each->contains(before))
          entries += static_cast<double>(
              odds.getEdgeProbability(before, header).scale(countOf(before)));
      bool testsFirst =
          each->isLoopExiting(header) && !each->isLoopLatch(header);
      if (Loop *outer = each->getParentLoop();
          outer && keyOf(outer->getStartLoc()) == key)
        std::tie(loop.trips, loop.weight) = std::pair(0, INFINITY);
      else if (entries > 0 && turns > loop.weight)
        std::tie(loop.trips, loop.weight) =
            std::pair(turns / entries - (testsFirst ? 1 : 0), turns);
    }
  }
  // Where both profiles know a loop, dspc's has the more to say.
  loops.merge(counted);
}

StringRef Hints::whyLeft(const Loop &loop) const {
  auto found = loops.find(keyOf(loop.getStartLoc()));
  if (found == loops.end() || found->second.mayGain)
    return {};
  return found->second.isHot ? found->second.whyNot
                             : "the profile shows that it is cold";
}

int64_t Hints::tripsAt(const DILocation *start) const {
  auto found = loops.find(keyOf(start));
  return found == loops.end()
             ? 0
             : std::llround(std::clamp(found->second.trips, 0.0, maxTrips));
}

std::optional<SmallVector<int64_t>>
Hints::valuesOf(const Value &variable, const DILocation *start) const {
  const DILocation *place = nullptr;
  StringRef name = identify(variable, place);
  auto found = parameters.find(
      place ? keyOf(place) : Key{std::get<0>(keyOf(start)), 0, 0, name.str()});
  if (found == parameters.end() || found->second.reads == 0)
    return std::nullopt;
  auto repeated = found->second.repeated();
  return SmallVector<int64_t>(make_first_range(repeated));
}

//===- FactChecker.cpp - Check flow facts against a run -------------------===//

#include "timing/sim/FactChecker.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

FactChecker::FactChecker(const isa::FlowFacts &facts,
                         const isa::Program &program, Code &code,
                         unsigned cores)
    : facts(facts) {
  loops.reserve(facts.loops.size());
  for (const isa::FlowFacts::Loop &fact : facts.loops) {
    Loop &loop = loops.emplace_back(fact, std::vector<std::vector<Run>>(cores));
    points[fact.entry].enters.push_back(&loop);
    points[fact.body].repeats.push_back(&loop);
  }
  for (const std::string &name : make_first_range(facts.markers))
    points[name];
  auto watch = [&](uint64_t address, StringRef name) {
    if (!program.isExecutable(address) || address % 2 != 0)
      return;
    pointsAt[address].push_back(&points[name]);
    code.watch(address);
  };
  for (const auto &[address, names] : facts.markersAt)
    for (StringRef name : names)
      watch(address, name);
  for (const isa::FlowFacts::Restriction &fact : facts.restrictions)
    for (const auto &term :
         concat<const isa::FlowFacts::Restriction::Term>(fact.left, fact.right))
      if (std::optional<uint64_t> entry = program.addressOf(term.name);
          entry && !points.contains(term.name))
        watch(*entry, term.name);
}

void FactChecker::Loop::close(std::vector<Run> &runs) {
  least = std::min(least, runs.back().count);
  most = std::max(most, runs.back().count);
  runs.pop_back();
}

void FactChecker::visit(unsigned id, Core &core) {
  auto found = pointsAt.find(core.next().address);
  if (found == pointsAt.end() || core.inDelaySlot())
    return;
  uint64_t stackPointer = core.value(isa::stackPointer);
  for (Point *point : found->second) {
    ++point->passes;
    for (Loop *loop : point->enters) {
      std::vector<Run> &runs = loop->open[id];
      while (!runs.empty() && runs.back().stackPointer <= stackPointer)
        loop->close(runs);
      runs.push_back({stackPointer, 0});
    }
    for (Loop *loop : point->repeats) {
      // The runs of deeper calls are over.
      std::vector<Run> &runs = loop->open[id];
      while (runs.size() > 1 && runs.back().stackPointer < stackPointer)
        loop->close(runs);
      if (runs.empty())
        runs.push_back({stackPointer, 0});
      ++runs.back().count;
    }
  }
}

uint64_t
FactChecker::total(ArrayRef<isa::FlowFacts::Restriction::Term> terms) const {
  uint64_t sum = 0;
  for (const auto &term : terms)
    sum = SaturatingMultiplyAdd(term.factor, points.at(term.name).passes, sum);
  return sum;
}

FactChecker::Findings FactChecker::finish() {
  Findings findings = {loops.size() + facts.restrictions.size(), 0, {}};
  auto violate = [&](const isa::SourceLine &place, const Twine &how) {
    findings.violations.push_back(
        (place.file + ":" + Twine(place.line) + ": " + how).str());
  };
  for (Loop &loop : loops) {
    for (std::vector<Run> &runs : loop.open)
      while (!runs.empty())
        loop.close(runs);
    if (loop.least > loop.most)
      continue;
    ++findings.exercised;
    if (loop.most > loop.fact.max || loop.least < loop.fact.min)
      violate(loop.fact.place,
              formatv("{0} does not hold: the loop ran {1}{2} time{3}, where "
                      "it allows {4} to {5}",
                      loop.fact.isProven ? "the compiler's bound"
                                         : "the 'loopbound'",
                      loop.least == loop.most
                          ? ""
                          : formatv("from {0} to ", loop.least).str(),
                      loop.most, loop.least == 1 && loop.most == 1 ? "" : "s",
                      loop.fact.min, loop.fact.max));
  }
  for (const isa::FlowFacts::Restriction &fact : facts.restrictions) {
    auto terms =
        concat<const isa::FlowFacts::Restriction::Term>(fact.left, fact.right);
    auto unknown = find_if(
        terms, [&](const auto &term) { return !points.contains(term.name); });
    if (unknown != terms.end()) {
      violate(fact.place, "the flow restriction names '" + (*unknown).name +
                              "', which is no marker and no function");
      continue;
    }
    uint64_t left = total(fact.left), right = total(fact.right);
    findings.exercised += left > 0 ? 1 : 0;
    if (left > right)
      violate(
          fact.place,
          formatv("the flow restriction does not hold: {0} is more than {1}",
                  left, right));
  }
  return findings;
}

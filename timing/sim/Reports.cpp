//===- Reports.cpp - A run's figures, as JSON and as a table --------------===//

#include "timing/sim/Simulator.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

static void printCounters(json::OStream &json, const Counters &counters) {
  json.attribute("cycles", counters.cycles());
  json.attribute("instructions", counters.instructions);
  json.attribute("nops", counters.nops);
  json.attribute("stall_cycles", counters.stalls);
  json.attribute("wait_cycles", counters.waits);
  json.attribute("penalty_cycles", counters.penalties);
}

/// `instructions` may be empty.
static void printCores(json::OStream &json, const Usage &usage,
                       ArrayRef<uint64_t> instructions) {
  json.attribute("bus_busy_cycles", usage.busCycles);
  json.attributeArray("cores", [&] {
    for (size_t core = 0; core < usage.cores.size(); ++core)
      json.object([&] {
        for (auto [name, cycles] : zip_equal(activityNames, usage.cores[core]))
          json.attribute((name + "_cycles").str(), cycles);
        if (!instructions.empty())
          json.attribute("instructions", instructions[core]);
      });
  });
}

void sim::printStats(const Result &result, raw_ostream &os) {
  json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    printCounters(json, result.counters);
    json.attribute("hazards", result.hazards);
    if (result.icacheMisses)
      json.attribute("icache_misses", *result.icacheMisses);
    if (result.dcacheMisses)
      json.attribute("dcache_misses", *result.dcacheMisses);
    json.attribute("exit_status", result.exitStatus);
    if (const std::optional<Measurement> &measurement = result.measurement)
      json.attributeObject("measure", [&] {
        json.attribute("calls", measurement->calls);
        json.attribute("max_cycles", measurement->maxCycles);
        printCounters(json, measurement->total);
        printCores(json, measurement->usage, {});
      });
    printCores(json, result.usage, result.instructions);
  });
  os << '\n';
}

void sim::printProfile(const Result &result, raw_ostream &os) {
  constexpr const char *row =
      "{0,12} {1,6} {2,12} {3,11} {4,11} {5,11} {6,11} {7,9}  {8}\n";
  os << formatv(row, "cycles", "share", "instructions", "nops", "stalls",
                "waits", "penalties", "calls", "function");
  uint64_t total = 0;
  for (const FunctionProfile &function : result.profile)
    total += function.self.cycles();
  for (const auto &[name, calls, self] : result.profile)
    os << formatv(row, self.cycles(),
                  formatv("{0:P1}", double(self.cycles()) / total),
                  self.instructions, self.nops, self.stalls, self.waits,
                  self.penalties, calls, name);
}

static void printUsageTable(StringRef span, uint64_t cycles, const Usage &usage,
                            raw_ostream &os) {
  auto share = [&](uint64_t part) {
    return formatv("{0:P1}", cycles ? double(part) / cycles : 0.0).str();
  };
  os << formatv("\n{0}: {1} cycles, the bus busy in {2} ({3})\ncore", span,
                cycles, usage.busCycles, share(usage.busCycles));
  for (StringRef name : activityNames)
    os << formatv(" {0,19}", name);
  os << '\n';
  for (auto [core, activities] : enumerate(usage.cores)) {
    os << formatv("{0,4}", core);
    for (uint64_t part : activities)
      os << formatv(" {0,12} {1,6}", part, share(part));
    os << '\n';
  }
}

void sim::printUsage(const Result &result, raw_ostream &os) {
  printUsageTable("whole run", result.counters.cycles(), result.usage, os);
  if (result.measurement)
    printUsageTable("measured", result.measurement->total.cycles(),
                    result.measurement->usage, os);
}

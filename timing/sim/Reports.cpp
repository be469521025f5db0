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
      });
  });
  os << '\n';
}

void sim::printProfile(const Result &result, raw_ostream &os) {
  constexpr const char *row =
      "{0,12} {1,6} {2,12} {3,11} {4,11} {5,11} {6,11} {7,9}  {8}\n";
  os << formatv(row, "cycles", "share", "instructions", "nops", "stalls",
                "waits", "penalties", "calls", "function");
  for (const auto &[name, calls, self] : result.profile)
    os << formatv(
        row, self.cycles(),
        formatv("{0:P1}", double(self.cycles()) / result.counters.cycles()),
        self.instructions, self.nops, self.stalls, self.waits, self.penalties,
        calls, name);
}

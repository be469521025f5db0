//===- Simulator.h - Run a program on a machine, cycle by cycle -----------===//

#ifndef DSPC_TIMING_SIM_SIMULATOR_H
#define DSPC_TIMING_SIM_SIMULATOR_H

#include "timing/isa/FlowFacts.h"
#include "timing/isa/Program.h"
#include "timing/sim/Activity.h"
#include "timing/sim/Counters.h"

#include "llvm/Support/raw_ostream.h"

namespace dspc::sim {

struct Options {
  /// The program's name comes first.
  std::vector<std::string> arguments;
  /// Where it may change files, beside the working and the temporary folder.
  std::vector<std::string> writableFolders;
  /// The function whose calls to time, if any.
  std::optional<std::string> measure;
  uint64_t maxCycles = UINT64_MAX;
  /// In hertz. Only the clock that the program reads depends on it.
  uint64_t frequency = 100'000'000;
  /// Go on past hazards, with the values that the hardware would use.
  bool keepGoing = false;
  /// Look for data races, and for buffers touched before their wait.
  bool checkRaces = true;
  bool profile = false;
  /// If set, each that the run contradicts fails it, at its end.
  const isa::FlowFacts *flowFacts = nullptr;
  /// Gets a line for each instruction.
  llvm::raw_ostream *trace = nullptr;
  /// Gets a Chrome trace, at the end of the run.
  llvm::raw_ostream *timeline = nullptr;

  /// The program's console; `input` is a file descriptor.
  int input = 0;
  llvm::raw_ostream *output = &llvm::outs(), *errors = &llvm::errs();
};

struct Measurement {
  /// Of the outermost calls that returned.
  uint64_t calls = 0, maxCycles = 0;
  Counters total;
  Usage usage;
  /// Calls that an exit, an error or a `longjmp` cut short.
  uint64_t unfinished = 0;
};

/// What a function's own instructions took, without its callees', on all cores.
struct FunctionProfile {
  std::string name;
  uint64_t calls = 0;
  Counters self;
};

struct Result {
  /// Set if the program ran to its end.
  std::optional<int> exitStatus;
  /// The first hazards, then whatever else stopped the run. If there is any,
  /// the run has failed.
  std::vector<std::string> errors;
  /// The first files that the program was not allowed to change.
  std::vector<std::string> refusedPaths;
  /// Of the core that ended the run.
  Counters counters;
  Usage usage;
  /// Of each core.
  std::vector<uint64_t> instructions;
  /// How often an instruction with a hazard was reached.
  uint64_t hazards = 0;
  std::optional<uint64_t> icacheMisses, dcacheMisses;
  std::optional<Measurement> measurement;
  struct FactCounts {
    size_t all, exercised, violated;
  };
  std::optional<FactCounts> flowFacts;
  /// The most cycles first.
  std::vector<FunctionProfile> profile;
};

/// An error means that the program could not start. What goes wrong after that
/// is part of the result.
llvm::Expected<Result> simulate(const Machine &machine,
                                const isa::Program &program,
                                const Options &options);

/// As JSON.
void printStats(const Result &result, llvm::raw_ostream &os);
/// As a table.
void printProfile(const Result &result, llvm::raw_ostream &os);
/// As a table with a row for each core, and another for the measured span.
void printUsage(const Result &result, llvm::raw_ostream &os);

} // namespace dspc::sim

#endif

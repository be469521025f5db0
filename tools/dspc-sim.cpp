//===- dspc-sim.cpp - Run a RISC-V program on a machine file --------------===//

#include "timing/sim/Simulator.h"
#include "tools/Help.h"
#include "tools/Output.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace dspc;

static cl::OptionCategory category("Simulator options");
static cl::opt<std::string> programPath(cl::Positional, cl::Required,
                                        cl::desc("PROG.elf [-- ARG...]"),
                                        cl::cat(category));
static cl::opt<std::string> machineName("machine", cl::Required,
                                        cl::value_desc("name|file"),
                                        cl::desc("The machine to simulate"),
                                        cl::cat(category));
static cl::opt<std::string> measure("measure", cl::value_desc("function"),
                                    cl::desc("Time the calls of this function"),
                                    cl::cat(category));
static cl::opt<std::string> profilePath(
    "profile", cl::ValueOptional, cl::value_desc("file"),
    cl::desc(
        "Write each function's and each core's cycles; to stderr by default"),
    cl::cat(category));
static cl::opt<std::string>
    tracePath("trace", cl::ValueOptional, cl::value_desc("file"),
              cl::desc("Write each instruction; to stderr by default"),
              cl::cat(category));
static cl::opt<std::string>
    timelinePath("timeline", cl::value_desc("file"),
                 cl::desc("Write what each core does when, for Perfetto"),
                 cl::cat(category));
static cl::opt<bool> noRaceCheck(
    "no-race-check",
    cl::desc("Allow data races, and buffers touched before their wait"),
    cl::cat(category));
static cl::opt<bool> checkFlowFacts(
    "check-flow-facts",
    cl::desc("Check each loop bound and flow restriction against the run"),
    cl::cat(category));
static cl::list<std::string>
    allowWrite("allow-write", cl::value_desc("folder"),
               cl::desc("Let the program change files below this folder too"),
               cl::cat(category));
static cl::opt<uint64_t> maxCycles("max-cycles", cl::value_desc("n"),
                                   cl::init(sim::Options().maxCycles),
                                   cl::desc("Fail after this many cycles"),
                                   cl::cat(category));
static cl::opt<uint64_t> frequency(
    "frequency", cl::value_desc("hertz"), cl::init(sim::Options().frequency),
    cl::desc("Cycles in a second of the program's clock"), cl::cat(category));
static cl::opt<bool>
    keepGoing("keep-going",
              cl::desc("Go on past hazards, with the stale values"),
              cl::cat(category));

namespace {

/// Where an option sends its report: nowhere, to stderr or to a file. It is
/// opened before the run, so that a bad path does not waste one.
class Report {
public:
  Error open(const cl::opt<std::string> &option) {
    isForStderr = option.getNumOccurrences() != 0 && option.empty();
    return option.empty() ? Error::success() : explain(file.open(option));
  }
  Error close() { return explain(file.keep()); }
  raw_ostream *os() const { return isForStderr ? &errs() : file.stream(); }

private:
  static Error explain(Error error) {
    return error
               ? createStringError("cannot write " + toString(std::move(error)))
               : Error::success();
  }

  Output file;
  bool isForStderr = false;
};

} // namespace

static void printMeasurement(const sim::Measurement &measurement,
                             bool withFigures) {
  if (measurement.unfinished)
    WithColor::warning(errs(), "dspc-sim")
        << "calls of '" << measure << "' that did not return are left out\n";
  else if (!measurement.calls)
    WithColor::warning(errs(), "dspc-sim")
        << "'" << measure << "' was never called; it may have been inlined\n";
  if (withFigures)
    errs() << measure << ": calls " << measurement.calls << ", cycles "
           << measurement.total.cycles() << ", max_cycles "
           << measurement.maxCycles << '\n';
}

int main(int argc, char **argv) {
  ArrayRef<char *> words(argv, argc);
  ArrayRef<char *> own =
      words.take_until([](StringRef word) { return word == "--"; });
  // LLVM has an option of this name, which must go before ours can exist.
  cl::getRegisteredOptions()["stats"]->removeArgument();
  cl::opt<std::string> statsPath("stats", cl::value_desc("file"),
                                 cl::desc("Write the counts as JSON"),
                                 cl::cat(category));
  cl::HideUnrelatedOptions(category);
  describeTool("dspc-sim",
               "dspc -O2 --machine=quad-dsp prog.c -o prog.elf\n"
               "dspc-sim --machine=quad-dsp prog.elf --measure=kernel");
  cl::ParseCommandLineOptions(own.size(), argv,
                              "Runs a RISC-V program, cycle by cycle\n");

  ExitOnError check("dspc-sim: error: ");
  Machine machine = check(loadMachine(machineName));
  isa::Program program = check(isa::Program::load(programPath, machine));
  // Static, so that an exit on an error discards the unfinished files.
  static Report stats, profile, trace, timeline;
  check(stats.open(statsPath));
  check(profile.open(profilePath));
  check(trace.open(tracePath));
  check(timeline.open(timelinePath));

  sim::Options options;
  // Without the folder, so that moving a program does not change its cycles.
  options.arguments = {sys::path::filename(programPath).str()};
  if (own.size() < words.size())
    append_range(options.arguments, words.drop_front(own.size() + 1));
  if (measure.getNumOccurrences())
    options.measure = measure;
  options.writableFolders = allowWrite;
  options.maxCycles = maxCycles;
  options.frequency = frequency;
  options.keepGoing = keepGoing;
  options.profile = profile.os();
  options.trace = trace.os();
  options.timeline = timeline.os();
  options.checkRaces = !noRaceCheck;
  std::optional<isa::FlowFacts> facts;
  if (checkFlowFacts)
    options.flowFacts =
        &facts.emplace(check(isa::FlowFacts::read(programPath)));
  sim::Result result = check(sim::simulate(machine, program, options));

  for (const std::string &path : result.refusedPaths) {
    raw_ostream &os = WithColor::warning(errs(), "dspc-sim");
    (os << "the program may not change '").write_escaped(path)
        << "', outside the working and temporary folders; "
           "--allow-write=FOLDER allows more\n";
  }
  for (const std::string &error : result.errors)
    WithColor::error(errs(), "dspc-sim") << error << '\n';
  if (result.flowFacts)
    WithColor::note(errs(), "dspc-sim")
        << "flow facts: " << result.flowFacts->all << " in the program, "
        << result.flowFacts->exercised << " met by this run, "
        << result.flowFacts->violated << " violated\n";
  if (keepGoing && result.hazards)
    WithColor::note(errs(), "dspc-sim")
        << "hazards in all: " << result.hazards << '\n';
  if (result.measurement && result.errors.empty())
    printMeasurement(*result.measurement, /*withFigures=*/!stats.os());
  if (profile.os())
    sim::printProfile(result, *profile.os());
  if (profile.os() && machine.hasDevices())
    sim::printUsage(result, *profile.os());
  if (stats.os())
    sim::printStats(result, *stats.os());
  for (Report *report : {&stats, &profile, &trace, &timeline})
    check(report->close());
  return result.errors.empty() ? *result.exitStatus : EXIT_FAILURE;
}

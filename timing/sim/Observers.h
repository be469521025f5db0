//===- Observers.h - Measuring, profiling and tracing a core --------------===//

#ifndef DSPC_TIMING_SIM_OBSERVERS_H
#define DSPC_TIMING_SIM_OBSERVERS_H

#include "timing/sim/Core.h"
#include "timing/sim/Simulator.h"
#include "timing/sim/Timeline.h"

#include <map>

namespace dspc::sim {

/// Times the calls of one function. It watches the entry and the return
/// addresses, so everything between them runs at full speed.
class Stopwatch {
public:
  /// `readUsage` gives that of the chip up to the core's present cycle.
  /// `timeline` may be null.
  Stopwatch(Code &code, uint64_t entry, unsigned cores,
            std::function<Usage()> readUsage, Timeline *timeline)
      : code(code), entry(entry), readUsage(std::move(readUsage)),
        timeline(timeline) {
    code.watch(entry);
    measurement.usage.cores.resize(cores);
  }

  /// To be called before each watched instruction.
  void visit(Core &core);
  Measurement finish() const;

private:
  struct Call {
    uint64_t returnAddress, stackPointer;
    Counters start;
    Usage usage;
  };

  Code &code;
  uint64_t entry;
  std::function<Usage()> readUsage;
  Timeline *timeline;
  std::optional<Call> open;
  Measurement measurement;
};

/// By entry.
using FunctionProfiles = std::map<uint64_t, FunctionProfile>;
std::vector<FunctionProfile> mostCyclesFirst(const FunctionProfiles &profiles);

class Profiler {
public:
  explicit Profiler(const isa::Program &program) : program(program) {}

  /// To be called before each instruction.
  void visit(Core &core);
  /// Adds this core's figures to `sums`.
  void finish(const Core &core, FunctionProfiles &sums);

private:
  struct Function {
    uint64_t entry;
    FunctionProfile profile;
  };

  Function &functionAt(uint64_t address);
  void charge(const Core &core);

  const isa::Program &program;
  /// By entry.
  std::map<uint64_t, Function> functions;
  llvm::DenseMap<const Decoded *, Function *> owners;
  Function *running = nullptr;
  Counters since;
};

class Tracer {
public:
  Tracer(const Machine &machine, unsigned id, const isa::Program &program,
         const Code &code, llvm::raw_ostream &os)
      : xlen(machine.xlen),
        prefix(machine.cores > 1 ? "core " + std::to_string(id) + "  " : ""),
        program(program), code(code), os(os) {}

  /// To be called around each instruction.
  void before(Core &core);
  void after(Core &core, Event event);

private:
  unsigned xlen;
  std::string prefix;
  const isa::Program &program;
  const Code &code;
  llvm::raw_ostream &os;
  const isa::Symbol *function = nullptr;
  /// Of the instruction in progress.
  Decoded inst;
  std::string text;
  Counters start;
};

} // namespace dspc::sim

#endif

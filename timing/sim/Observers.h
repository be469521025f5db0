//===- Observers.h - Measuring, profiling and tracing a core --------------===//

#ifndef DSPC_TIMING_SIM_OBSERVERS_H
#define DSPC_TIMING_SIM_OBSERVERS_H

#include "timing/sim/Core.h"
#include "timing/sim/Simulator.h"

#include <map>

namespace dspc::sim {

/// Times the calls of one function. It watches the entry and the return
/// addresses, so everything between them runs at full speed.
class Stopwatch {
public:
  Stopwatch(Code &code, uint64_t entry) : code(code), entry(entry) {
    code.watch(entry);
  }

  /// To be called before each watched instruction.
  void visit(Core &core);
  Measurement finish() const;

private:
  struct Call {
    uint64_t returnAddress, stackPointer;
    Counters start;
  };

  Code &code;
  uint64_t entry;
  std::optional<Call> open;
  Measurement measurement;
};

class Profiler {
public:
  explicit Profiler(const isa::Program &program) : program(program) {}

  /// To be called before each instruction.
  void visit(Core &core);
  std::vector<FunctionProfile> finish(const Core &core);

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
  Tracer(const Machine &machine, const isa::Program &program, const Code &code,
         llvm::raw_ostream &os)
      : xlen(machine.xlen), program(program), code(code), os(os) {}

  /// To be called around each instruction.
  void before(Core &core);
  void after(Core &core, Event event);

private:
  unsigned xlen;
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

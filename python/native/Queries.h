//===- Queries.h - What Python asks of dspc's libraries -------------------===//
//
// Each takes text or paths and answers in JSON, since it runs in a process of
// its own: LLVM may abort on bad input.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PYTHON_NATIVE_QUERIES_H
#define DSPC_PYTHON_NATIVE_QUERIES_H

#include "llvm/Support/JSON.h"

namespace dspc::python {

using Answer = llvm::Expected<llvm::json::Value>;

/// The module in `text` after `pipeline`, with the diagnostics; if `hasSteps`,
/// also after each pass. Without a module in the answer, it has failed.
Answer runPasses(const std::string &text, const std::string &pipeline,
                 bool hasSteps);
/// The tree of operations.
Answer operations(const std::string &text);

/// The polyhedral model and the best schedule of each `spec.version`.
Answer nests(const std::string &text);
/// Instances and arrows to draw. The arguments are isl's union maps: `plane`
/// gives each instance two coordinates, and fixes all parameters.
Answer samplePlane(const std::string &domain, const std::string &plane,
                   const std::string &dependences, const std::string &tiles);

/// A machine by `name`, or from `text` if that is not empty.
Answer machine(const std::string &name, const std::string &text);
Answer shippedMachines();

/// A linked program, and the machine that it is taken to run on.
struct Executable {
  std::string path, machineName, machineText;
};

struct Run {
  std::vector<std::string> arguments;
  std::optional<std::string> measure;
  std::optional<uint64_t> maxCycles;
  /// The path of the program's standard input.
  std::string input;
  bool keepGoing, checkRaces, profile, timeline;
  std::vector<std::string> writableFolders;
};

Answer simulate(const Executable &executable, const Run &run);
Answer boundCycles(const Executable &executable, const std::string &entry,
                   const std::string &annotations, bool hasContexts);
/// What lies in the local banks.
Answer bankMap(const Executable &executable);

} // namespace dspc::python

#endif

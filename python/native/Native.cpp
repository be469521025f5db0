//===- Native.cpp - The module dspc._native: dspc's libraries -------------===//

#include "python/native/Queries.h"

#include "llvm/Support/ScopedPrinter.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;
using namespace dspc::python;

static std::string unwrap(Answer answer) {
  if (!answer)
    throw nb::value_error(
        llvm::json::fixUTF8(llvm::toString(answer.takeError())).c_str());
  return llvm::to_string(*answer);
}

template <typename... Arguments>
static auto wrap(Answer (*query)(Arguments...)) {
  return
      [query](Arguments... arguments) { return unwrap(query(arguments...)); };
}

/// As `Executable`.
using Target = std::tuple<std::string, std::string, std::string>;

static Executable executable(const Target &target) {
  auto [path, name, text] = target;
  return {path, name, text};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_native, module) {
  module.doc() = "dspc's libraries. Each function returns JSON or raises "
                 "ValueError. Only the worker process imports this.";
  module.def("run_passes", wrap(runPasses), "text"_a, "pipeline"_a, "steps"_a);
  module.def("operations", wrap(operations), "text"_a);
  module.def("nests", wrap(nests), "text"_a);
  module.def("sample_plane", wrap(samplePlane), "domain"_a, "plane"_a,
             "dependences"_a, "tiles"_a);
  module.def("machine", wrap(machine), "name"_a, "text"_a);
  module.def("shipped_machines", wrap(shippedMachines));
  module.def(
      "simulate",
      [](const Target &target, const std::vector<std::string> &arguments,
         const std::optional<std::string> &measure,
         std::optional<uint64_t> maxCycles, const std::string &input,
         bool keepGoing, bool checkRaces, bool profile, bool timeline,
         const std::vector<std::string> &writableFolders) {
        return unwrap(
            simulate(executable(target),
                     {arguments, measure, maxCycles, input, keepGoing,
                      checkRaces, profile, timeline, writableFolders}));
      },
      "target"_a, "arguments"_a, "measure"_a.none(), "max_cycles"_a.none(),
      "input"_a, "keep_going"_a, "check_races"_a, "profile"_a, "timeline"_a,
      "allow_write"_a);
  module.def(
      "bound_cycles",
      [](const Target &target, const std::string &entry,
         const std::string &annotations, bool hasContexts) {
        return unwrap(
            boundCycles(executable(target), entry, annotations, hasContexts));
      },
      "target"_a, "entry"_a, "annotations"_a, "contexts"_a);
  module.def(
      "bank_map",
      [](const Target &target) { return unwrap(bankMap(executable(target))); },
      "target"_a);
}

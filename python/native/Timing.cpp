//===- Timing.cpp - Machines, simulation and worst-case bounds ------------===//

#include "machines/Banks.h"
#include "python/native/Queries.h"
#include "timing/sim/Simulator.h"
#include "timing/wcet/Wcet.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace dspc::python {

/// Keys are those of a machine file.
static json::Object settingsOf(const Machine &machine) {
  const Machine::Pipeline &pipeline = machine.pipeline;
  json::Object latency;
  for (auto [name, cycles] : zip_equal(latencyClassNames, pipeline.latencies))
    latency[name] = cycles;
  json::Object all{
      {"name", json::fixUTF8(machine.name)},
      {"isa", machine.isa},
      {"abi", machine.abi},
      {"cores", machine.cores},
      {"stack-size", machine.stackSize},
      {"pipeline",
       json::Object{{"interlocks", pipeline.interlocks},
                    {"latency", std::move(latency)},
                    {"branch-operand-delay", pipeline.branchOperandDelay},
                    {"branch-delay-slots", pipeline.delaySlots},
                    {"taken-branch-penalty", pipeline.takenBranchPenalty}}},
      {"external", json::Object{{"base", machine.external.base},
                                {"size", machine.external.size},
                                {"wait", machine.external.wait}}}};
  if (const auto &rom = machine.rom)
    all["rom"] = json::Object{{"base", rom->base}, {"size", rom->size}};
  if (const auto &local = machine.local)
    all["local"] = json::Object{{"base", local->base},
                                {"stride", local->stride},
                                {"banks", local->banks},
                                {"bank-size", local->bankSize},
                                {"remote-wait", local->remoteWait}};
  if (const auto &dma = machine.dma)
    all["dma"] = json::Object{{"channels", dma->channels},
                              {"setup", dma->setup},
                              {"bytes-per-cycle", dma->bytesPerCycle}};
  for (auto [name, cache] : {std::pair("icache", machine.icache),
                             std::pair("dcache", machine.dcache)})
    if (cache)
      all[name] = json::Object{
          {"size", cache->size}, {"ways", cache->ways}, {"line", cache->line}};
  return all;
}

Answer machine(const std::string &name, const std::string &text) {
  Expected<Machine> read =
      text.empty() ? loadMachine(name) : parseMachine(name, text);
  if (!read)
    return read.takeError();
  return settingsOf(*read);
}

Answer shippedMachines() {
  std::string list;
  raw_string_ostream os(list);
  listMachines(os);
  json::Array names;
  for (StringRef line : split(StringRef(list).trim(), '\n'))
    names.push_back(line.split(' ').first.str());
  return names;
}

using Query = function_ref<Answer(const Machine &, const isa::Program &)>;

static Answer ask(const Executable &executable, Query query) {
  Expected<Machine> machine =
      parseMachine(executable.machineName, executable.machineText);
  if (!machine)
    return machine.takeError();
  Expected<isa::Program> program =
      isa::Program::load(executable.path, *machine);
  return program ? query(*machine, *program) : program.takeError();
}

template <typename Result>
static std::string printed(void (*print)(const Result &, raw_ostream &),
                           const Result &result) {
  std::string text;
  raw_string_ostream os(text);
  print(result, os);
  return json::fixUTF8(text);
}

static Answer simulateOn(const Machine &machine, const isa::Program &program,
                         const Run &run) {
  std::string output, errors, timeline;
  raw_string_ostream outputStream(output), errorStream(errors),
      timelineStream(timeline);
  sim::Options options;
  options.arguments = run.arguments;
  options.measure = run.measure;
  options.writableFolders = run.writableFolders;
  options.maxCycles = run.maxCycles.value_or(options.maxCycles);
  options.keepGoing = run.keepGoing;
  options.checkRaces = run.checkRaces;
  options.profile = run.profile;
  options.timeline = run.timeline ? &timelineStream : nullptr;
  options.output = &outputStream;
  options.errors = &errorStream;
  if (Error error =
          sys::fs::openNativeFileForRead(run.input).moveInto(options.input))
    return createFileError(run.input, std::move(error));
  scope_exit closer([&] { std::ignore = sys::fs::closeFile(options.input); });
  Expected<sim::Result> result = sim::simulate(machine, program, options);
  if (!result)
    return result.takeError();

  json::Array failures, profile;
  for (StringRef error : result->errors)
    failures.push_back(json::fixUTF8(error));
  for (const auto &[name, calls, self] : result->profile)
    profile.push_back(json::Object{{"name", json::fixUTF8(name)},
                                   {"calls", calls},
                                   {"cycles", self.cycles()},
                                   {"instructions", self.instructions},
                                   {"nops", self.nops},
                                   {"stall_cycles", self.stalls},
                                   {"wait_cycles", self.waits},
                                   {"penalty_cycles", self.penalties}});
  return json::Object{{"stats", printed(sim::printStats, *result)},
                      {"errors", std::move(failures)},
                      {"profile", std::move(profile)},
                      {"timeline", timeline},
                      {"stdout", toHex(output)},
                      {"stderr", toHex(errors)}};
}

Answer simulate(const Executable &executable, const Run &run) {
  return ask(executable, [&](const auto &machine, const auto &program) {
    return simulateOn(machine, program, run);
  });
}

Answer boundCycles(const Executable &executable, const std::string &entry,
                   const std::string &annotations, bool hasContexts) {
  return ask(executable, [&](const auto &machine, const auto &) -> Answer {
    Expected<wcet::Result> result = wcet::analyze(
        machine, executable.path, {entry, annotations, hasContexts});
    if (!result)
      return result.takeError();
    if (result->cycles)
      return json::Object{{"result", printed(wcet::printJson, *result)},
                          {"text", printed(wcet::printText, *result)},
                          {"dot", printed(wcet::printDot, *result)}};
    json::Array problems;
    for (const auto &[place, message, annotation] : result->problems)
      problems.push_back(
          json::Object{{"file", json::fixUTF8(place.file)},
                       {"line", place.line},
                       {"message", json::fixUTF8(message)},
                       {"annotation", json::fixUTF8(annotation)}});
    return json::Object{{"problems", std::move(problems)}};
  });
}

namespace {
/// Later entries lie on top of earlier ones.
class BankLister {
public:
  BankLister(const Machine &machine, const isa::Program &program)
      : machine(machine), banks(*machine.local), program(program) {}

  Answer list(StringRef path) {
    auto file = object::ObjectFile::createObjectFile(path);
    if (!file)
      return file.takeError();
    for (object::SectionRef section : file->getBinary()->sections())
      if (cantFail(section.getName()) == takenSection)
        for (StringRef pairs = cantFail(section.getContents());
             pairs.size() >= 8; pairs = pairs.drop_front(8)) {
          uint32_t start = support::endian::read32le(pairs.data());
          addToEach("buffers", "buffers", start,
                    support::endian::read32le(pairs.data() + 4) - start);
        }
    for (const isa::Symbol &symbol : program.symbols())
      if (StringRef name = symbol.name; name.consume_front("__dspc_pieces."))
        addPieces(name, symbol.address);
      else if (symbol.kind == isa::Symbol::Object)
        add("data", name, symbol.address, symbol.size);
    addStacks();
    addToEach("runtime", "runtime", banks.size() - runtimeBankBytes,
              runtimeBankBytes);
    return std::move(areas);
  }

private:
  void add(StringRef kind, StringRef name, uint64_t address, uint64_t size) {
    for (unsigned core : seq(machine.cores))
      if (uint64_t offset = address - banks.bankBase(core, 0);
          size != 0 && offset < banks.size())
        areas.push_back(json::Object{{"kind", kind.str()},
                                     {"name", json::fixUTF8(name)},
                                     {"core", core},
                                     {"offset", offset},
                                     {"size", size}});
  }

  void addToEach(StringRef kind, StringRef name, uint64_t offset,
                 uint64_t size) {
    for (unsigned core : seq(machine.cores))
      add(kind, name, banks.bankBase(core, 0) + offset, size);
  }

  /// `record` is the address of a `struct dspc_array`.
  void addPieces(StringRef name, uint64_t record) {
    unsigned word = machine.xlen / 8;
    auto field = [&](unsigned index) {
      return program.read(record + index * word, word).value_or(0);
    };
    addToEach("piece", name, field(0) - banks.base, field(1));
  }

  void addStacks() {
    auto at = [&](StringRef name) {
      return program.addressOf(name).value_or(0);
    };
    add("stack", "stack", at("__stack_limit"),
        at("__stack") - at("__stack_limit"));
    uint64_t limit = at("__dspc_worker_stack_limit");
    for (unsigned worker : seq(machine.cores - 1))
      add("stack", "stack", limit + worker * at("__dspc_worker_stride"),
          at("__dspc_worker_stack") - limit);
  }

  const Machine &machine;
  const Machine::Local &banks;
  const isa::Program &program;
  json::Array areas;
};
} // namespace

Answer bankMap(const Executable &executable) {
  return ask(executable, [&](const auto &machine, const auto &program) {
    return machine.local ? BankLister(machine, program).list(executable.path)
                         : Answer(json::Array());
  });
}

} // namespace dspc::python

//===- Machine.cpp - One chip, as its YAML file describes it --------------===//

#include "machines/Machine.h"

#include "machines/Settings.h"
#include "machines/TextFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/RISCVISAInfo.h"

using namespace llvm;
using namespace dspc;

static constexpr uint64_t maxFileBytes = 1 << 20;
static constexpr unsigned maxWait = 10000;

/// File names and texts.
static constexpr std::pair<StringLiteral, StringLiteral> shipped[] = {
#include "machines/Shipped.inc"
};

static constexpr StringLiteral keys[] = {"isa",
                                         "abi",
                                         "cores",
                                         "pipeline.interlocks",
                                         "pipeline.latency.alu",
                                         "pipeline.latency.load",
                                         "pipeline.latency.mul",
                                         "pipeline.latency.div",
                                         "pipeline.latency.fp",
                                         "pipeline.latency.fp-div",
                                         "pipeline.branch-operand-delay",
                                         "pipeline.branch-delay-slots",
                                         "pipeline.taken-branch-penalty",
                                         "external.base",
                                         "external.size",
                                         "external.wait",
                                         "local.base",
                                         "local.stride",
                                         "local.banks",
                                         "local.bank-size",
                                         "local.remote-wait",
                                         "rom.base",
                                         "rom.size",
                                         "stack-size",
                                         "dma.channels",
                                         "dma.setup",
                                         "dma.bytes-per-cycle",
                                         "icache.size",
                                         "icache.ways",
                                         "icache.line",
                                         "dcache.size",
                                         "dcache.ways",
                                         "dcache.line"};

static void readIsa(Settings &file, Machine &machine) {
  machine.isa = file.word("isa");
  machine.abi = file.word("abi");
  auto info = RISCVISAInfo::parseArchString(
      machine.isa, /*EnableExperimentalExtension=*/false);
  if (!info)
    return file.reject("isa", "'isa' is '" + machine.isa +
                                  "': " + toString(info.takeError()));
  machine.xlen = (*info)->getXLen();
  append_range(machine.extensions, make_first_range((*info)->getExtensions()));
  if (machine.cores > 1 && !machine.has("zicsr"))
    machine.extensions.emplace_back("zicsr");

  std::string base = machine.xlen == 32 ? "ilp32" : "lp64";
  std::vector<std::string> abis = {machine.has("e") ? base + "e" : base};
  for (const char *floats : {"f", "d"})
    if (machine.has(floats) && !machine.has("e"))
      abis.push_back(base + floats);
  if (!is_contained(abis, machine.abi))
    file.reject("abi", "'abi' is '" + machine.abi + "'; with " + machine.isa +
                           " it must be one of: " + join(abis, ", "));
}

static Machine::Pipeline readPipeline(Settings &file) {
  Machine::Pipeline pipeline;
  pipeline.interlocks = file.flag("pipeline.interlocks", true);
  for (auto [name, latency] : zip(latencyClassNames, pipeline.latencies))
    latency = file.number(("pipeline.latency." + name).str(), 1,
                          Machine::maxLatency, 1);
  for (auto [kind, name] : drop_begin(enumerate(latencyClassNames)))
    pipeline.isMissing[kind] =
        !pipeline.interlocks && !file.has(("pipeline.latency." + name).str());
  pipeline.branchOperandDelay =
      file.number("pipeline.branch-operand-delay", 0, 32, 0);
  pipeline.delaySlots = file.number("pipeline.branch-delay-slots", 0, 32, 0);
  pipeline.takenBranchPenalty =
      file.number("pipeline.taken-branch-penalty", 0, maxWait, 0);
  return pipeline;
}

std::string dspc::describeMissing(LatencyClass kind) {
  return formatv(
      "the core has no interlocks, and the machine file does not give "
      "'pipeline.latency.{0}'",
      latencyClassNames[to_underlying(kind)]);
}

static std::optional<Machine::Cache>
readCache(Settings &file, const std::string &key, const Machine &machine) {
  if (!file.has(key))
    return std::nullopt;
  Machine::Cache cache;
  cache.size = file.number(key + ".size", 4, 64 << 20);
  cache.ways = file.number(key + ".ways", 1, 1024);
  cache.line = file.number(key + ".line", 4, 4096);
  if (machine.cores > 1)
    file.reject(key, "only a machine with one core can have a cache");
  if (!isPowerOf2_32(cache.line))
    file.reject(key + ".line", "'" + key + ".line' must be a power of two");
  if (cache.size % (cache.ways * cache.line) != 0 ||
      !isPowerOf2_32(cache.sets()))
    file.reject(key + ".size", "'" + key +
                                   ".size' must be 'ways' times 'line' times a "
                                   "power of two");
  return cache;
}

static void readMemories(Settings &file, Machine &machine) {
  // Half of the 64-bit space keeps every sum of a base and a size from
  // wrapping.
  uint64_t top = uint64_t(1) << (machine.xlen == 32 ? 32 : 63),
           most = uint64_t(1) << (machine.xlen == 32 ? 32 : 40);
  auto aligned = [&](const std::string &key, uint64_t min, uint64_t max) {
    uint64_t value = file.number(key, min, max);
    if (value % 16 != 0)
      file.reject(key, "'" + key + "' must be a multiple of 16");
    return value;
  };
  std::vector<std::pair<std::string, Machine::Region>> placed;
  auto place = [&](const std::string &key, Machine::Region region) {
    if (region.base + region.size > top)
      file.reject(key, "'" + key + "' ends beyond the address space");
    for (auto &[otherKey, other] : placed)
      if (other.contains(region.base) || region.contains(other.base))
        file.reject(key, formatv("'{0}' overlaps '{1}'", key, otherKey));
    return placed.emplace_back(key, region).second;
  };
  auto readRegion = [&](const std::string &key) {
    return place(
        key,
        {aligned(key + ".base", 0, top - 1), aligned(key + ".size", 16, most),
         static_cast<unsigned>(file.number("external.wait", 0, maxWait, 0))});
  };
  machine.external = readRegion("external");
  if (file.has("rom"))
    machine.rom = readRegion("rom");
  if (file.has("stack-size"))
    machine.stackSize = aligned("stack-size", 64, most);
  if (!file.has("local"))
    return;

  Machine::Local &local = machine.local.emplace();
  local.base = aligned("local.base", 0, top - 1);
  local.banks = file.number("local.banks", 1, 64);
  local.bankSize = aligned("local.bank-size", 16, 1 << 30);
  local.stride = machine.cores > 1 || file.has("local.stride")
                     ? aligned("local.stride", 16, most)
                     : local.size();
  local.remoteWait = file.number("local.remote-wait", 0, maxWait, 0);
  if (local.stride < local.size())
    file.reject("local.stride", "'local.stride' is less than the " +
                                    Twine(local.size()) +
                                    " bytes of one core's banks");
  place("local",
        {local.base, (machine.cores - 1) * local.stride + local.size()});
}

Expected<Machine> dspc::parseMachine(StringRef name, StringRef text) {
  if (text.size() > maxFileBytes)
    return createStringError(name +
                             ":1: a machine file may have at most 1 MiB");
  Settings file(name, text, keys);
  Machine machine;
  machine.name = name;
  machine.description = text;
  machine.cores = file.number("cores", 1, Machine::maxCores, 1);
  readIsa(file, machine);
  machine.pipeline = readPipeline(file);
  readMemories(file, machine);
  if (machine.rom && !machine.has("zifencei"))
    machine.extensions.emplace_back("zifencei");
  if (file.has("dma")) {
    Machine::Dma &dma = machine.dma.emplace();
    dma.channels = file.number("dma.channels", 1, 64);
    dma.setup = file.number("dma.setup", 0, maxWait, 0);
    dma.bytesPerCycle = file.fraction("dma.bytes-per-cycle", 0.01, 65536);
    if (!machine.local)
      file.reject("dma", "'dma' needs 'local' banks to move data to");
  }
  machine.icache = readCache(file, "icache", machine);
  machine.dcache = readCache(file, "dcache", machine);
  if (file.failed())
    return file.takeError();
  return machine;
}

static StringRef stemOf(StringRef file) { return file.rsplit('.').first; }

Expected<Machine> dspc::loadMachine(StringRef nameOrPath) {
  std::vector<StringRef> names;
  for (auto [file, text] : shipped) {
    if (nameOrPath.equals_insensitive(stemOf(file)))
      return parseMachine(stemOf(file), text);
    names.push_back(stemOf(file));
  }
  Expected<std::string> file = readUpTo(nameOrPath, maxFileBytes);
  if (!file)
    return createStringError(
        "cannot read the machine file '" + nameOrPath +
        "': " + toString(file.takeError()) +
        "; the shipped machines are: " + join(names, ", "));
  return parseMachine(nameOrPath, *file);
}

void dspc::listMachines(raw_ostream &os) {
  for (auto [file, text] : shipped) {
    Machine machine = cantFail(parseMachine(file, text));
    // Each file starts with a comment, whose first sentence sums it up.
    StringRef summary = text.drop_front(2).split('.').first;
    os << formatv("{0,-14} {1,-9} {2}\n", stemOf(file), machine.isa, summary);
  }
}

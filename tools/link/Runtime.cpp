//===- Runtime.cpp - Compile the parts of runtime/ that a program needs ---===//

#include "tools/link/Runtime.h"

#include "machines/Banks.h"
#include "machines/Devices.h"
#include "tools/Output.h"
#include "tools/driver/MachineFlags.h"
#include "tools/link/Liveness.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <set>

using namespace llvm;
using namespace dspc;

/// File names and texts.
static constexpr std::pair<StringLiteral, StringLiteral> runtimeFiles[] = {
#include "runtime/Files.inc"
};

static constexpr std::pair<StringLiteral, Device> deviceMacros[] = {
    {"DMA_SOURCE", Device::DmaSource},
    {"DMA_TARGET", Device::DmaTarget},
    {"DMA_ROWS", Device::DmaRows},
    {"DMA_SOURCE_PITCH", Device::DmaSourcePitch},
    {"DMA_TARGET_PITCH", Device::DmaTargetPitch},
    {"DMA_START", Device::DmaStart},
    {"DMA_START_2D", Device::DmaStart2d},
    {"DMA_STARTED", Device::DmaStarted},
    {"DMA_DONE", Device::DmaDone},
    {"WAKE", Device::Wake}};

/// What the parts of the parallel runtime define.
static constexpr StringRef forking[] = {"dspc_fork"},
                           gathering[] = {"dspc_gather", "dspc_scatter"},
                           copying[] = {"dspc_copy_in", "dspc_copy_out"};
static constexpr StringRef portOfCores[] = {
    "dspc_port_init",   "dspc_port_start_cores", "dspc_port_wait_for_work",
    "dspc_port_finish", "dspc_port_join",        "dspc_port_barrier"};
static constexpr StringRef portOfDma[] = {
    "dspc_port_dma_start", "dspc_port_dma_start_2d", "dspc_port_dma_wait"};

/// Stands in front of a part's name in errors.
static constexpr StringLiteral partPrefix = "<runtime>/";

static Error compilePart(const LinkJob &job, StringRef name,
                         ArrayRef<std::string> extra) {
  std::vector<std::string> line = {
      "--machine=" + job.path("machine.yaml"), "-O2", "-fno-dspc", "-g0",
      "-ffunction-sections", "-fdata-sections",
      // Its NOPs come with those of the whole program.
      "-fno-sched-delay", "-c", job.path(name + ".c"), "-o",
      job.path(name + ".o")};
  if (job.flags.machine->has("zicsr"))
    line.emplace_back("-DDSPC_HAS_CSRS");
  if (job.flags.machine->rom)
    line.emplace_back("-DDSPC_HAS_ROM");
  if (job.flags.hasMapping())
    line.emplace_back("-DDSPC_HAS_MAPPING");
  append_range(line, extra);
  return job.compile(line) == 0
             ? Error::success()
             : createStringError("cannot compile the runtime for " +
                                 job.flags.machine->isa);
}

static Error addPart(const LinkJob &job, StringRef name,
                     ArrayRef<std::string> extra, LinkInputs &inputs) {
  if (Error error = compilePart(job, name, extra))
    return error;
  Expected<InputObject> object =
      job.read(name + ".o", (partPrefix + name + ".o").str());
  return object ? inputs.insert(inputs.objects.size(), std::move(*object))
                : object.takeError();
}

Error dspc::addRuntime(const LinkJob &job, bool hasStart, bool hasLibraries,
                       std::vector<std::string> &args) {
  const Machine &machine = *job.flags.machine;
  for (auto [name, text] : runtimeFiles)
    if (Error error = writeFile(job.path(name), text))
      return error;
  if (Error error = writeFile(job.path("machine.yaml"), machine.description))
    return error;
  // A program with its own _start needs none of ours.
  args.emplace_back("--start-lib");
  for (StringRef name : {"start", "console", "memory", "semihost"}) {
    if (!(name == "start" ? hasStart : hasLibraries))
      continue;
    if (Error error = compilePart(job, name, {}))
      return error;
    args.push_back(job.path(name + ".o"));
  }
  args.emplace_back("--end-lib");

  Expected<std::vector<std::string>> folders = libraryFolders(machine);
  if (!folders && hasLibraries)
    return folders.takeError();
  // picolibc has libm in libc, and Debian's empty one is often of another
  // width.
  args.push_back("-L" + job.folder.str());
  if (Error error = writeFile(job.path("libm.a"), "!<arch>\n"))
    return joinErrors(folders.takeError(), std::move(error));
  for (StringRef library : expectedToOptional(std::move(folders))
                               .value_or(std::vector<std::string>()))
    args.push_back("-L" + library.str());
  if (!hasLibraries)
    return Error::success();
  append_range(args, ArrayRef{"-lc", "-lsemihost", "-lgcc"});
  // picolibc's weak references to these cannot reach address 0 on RV64.
  if (machine.xlen == 64)
    for (const char *name :
         {"__call_exitprocs", "__semihost_creat_time", "__semihost_write_time",
          "getentropy", "gettimeofday"})
      append_range(args, ArrayRef{"-u", name});
  return Error::success();
}

/// Among them are the macros that runtime/chip.h expects.
static std::vector<std::string> chipFlags(const Machine &machine,
                                          unsigned cores) {
  std::vector<std::string> extra = {
      // Otherwise each fork loads the offset of errno from external memory.
      "-ftls-model=local-exec",
      // A worker runs before core 0 has copied constants into the banks.
      "-mllvm=-riscv-disable-using-constant-pool-for-large-ints"};
  auto define = [&](StringRef name, const Twine &value) {
    extra.push_back(("-DDSPC_" + name + "=" + value).str());
  };
  define("CORES", Twine(cores));
  if (machine.local) {
    define("BANK_STRIDE", Twine(machine.local->stride) + "u");
    if (uint64_t size = machine.local->size(); size >= runtimeBankBytes)
      define("RUNTIME_AREA",
             Twine(machine.local->base + size - runtimeBankBytes) + "u");
  }
  define("RUNTIME_AREA_BYTES", Twine(runtimeBankBytes));
  for (auto [name, device] : deviceMacros)
    define(name, Twine(static_cast<int>(device)));
  return extra;
}

Error dspc::takeOwnPort(LinkInputs &inputs) {
  for (StringRef name : concat<const StringRef>(portOfCores, portOfDma))
    if (Error error = inputs.takeIfOffered(name))
      return error;
  return Error::success();
}

Expected<bool> dspc::addParallelRuntime(const LinkJob &job, unsigned cores,
                                        LinkInputs &inputs) {
  const Machine &machine = *job.flags.machine;
  bool isSimulated = job.flags.board == Board::Simulator;
  bool hasArrays = any_of(inputs.objects, [](const InputObject &object) {
    return !object.sections(arraysSection).empty();
  });
  struct Part {
    StringRef name;
    ArrayRef<StringRef> offers;
  };
  // Each calls only those below it.
  const Part parts[] = {
      {"arrays", {}},
      {"fork", forking},
      {"gather", gathering},
      {"copy", copying},
      {isSimulated ? "cores-sim" : "cores-qemu-virt", portOfCores},
      {isSimulated && machine.dma ? "dma-sim" : "dma-copy", portOfDma}};

  std::vector<std::string> extra = chipFlags(machine, cores);
  bool forks = false;
  for (const Part &part : parts) {
    if (!(part.name == "arrays" && hasArrays) &&
        none_of(part.offers,
                [&](StringRef name) { return inputs.lacks(name); }))
      continue;
    forks |= part.name == "fork";
    if (Error error = addPart(job, part.name, extra, inputs))
      return error;
  }
  return forks && cores > 1;
}

Error dspc::addAtomics(const LinkJob &job, bool isShared, LinkInputs &inputs) {
  auto isLacking = [&](StringRef name) {
    return (name.starts_with("__atomic_") || name.starts_with("__sync_")) &&
           inputs.lacks(name);
  };
  if (none_of(inputs.objects, [&](const InputObject &object) {
        return any_of(object.globals(), [&](const InputObject::Global &global) {
          return isLacking(global.name);
        });
      }))
    return Error::success();
  const Machine &machine = *job.flags.machine;
  std::vector<std::string> extra = {isShared ? "-DDSPC_SHARED=1"
                                             : "-DDSPC_SHARED=0",
                                    "-Wno-atomic-alignment"};
  if (!machine.has("a"))
    append_range(
        extra, ArrayRef{"-Xclang=-target-feature", "-Xclang=+forced-atomics"});
  if (Error error = addPart(job, "atomics", extra, inputs))
    return error;
  if (isShared && !machine.has("a"))
    for (Liveness live = findLiveSections(inputs);
         StringRef name : live.outsiders.keys())
      if (isLacking(name))
        return createStringError(
            "'" + name + "' needs the A extension, which " + machine.isa +
            " lacks, in a program that calls dspc_fork; without it, cores can "
            "share only atomic loads and stores that fit a register");
  return Error::success();
}

bool dspc::isOfRuntime(const LinkJob &job, const InputObject &object) {
  return any_of(
      ArrayRef<StringRef>{partPrefix, job.folder, DSPC_PICOLIBC_PATH,
                          DSPC_LIBGCC_PATH},
      [&](StringRef start) { return object.name().starts_with(start); });
}

std::string dspc::describeLibrary(const LinkJob &job,
                                  const LinkInputs &inputs) {
  // By whether they may be global. The linker makes a hidden symbol local.
  std::set<std::string> own[2], library[2];
  for (const InputObject &object : inputs.objects)
    for (object::ELFSymbolRef symbol : object.elf().symbols()) {
      object::section_iterator home = cantFail(symbol.getSection());
      bool isLocal = symbol.getBinding() == ELF::STB_LOCAL,
           isHidden = (cantFail(symbol.getFlags()) &
                       object::SymbolRef::SF_Hidden) != 0;
      if (home == object.elf().section_end() || !home->isText() ||
          (isLocal && symbol.getELFType() != ELF::STT_FUNC))
        continue;
      std::string name = json::fixUTF8(cantFail(symbol.getName()));
      if (isOfRuntime(job, object)) {
        library[!isLocal && !isHidden].insert(name);
        continue;
      }
      own[false].insert(name);
      if (!isLocal)
        own[true].insert(name);
    }
  json::Object fact{{"kind", "library"}};
  for (bool isGlobal : {false, true})
    fact[isGlobal ? "globals" : "locals"] = json::Array(
        make_filter_range(library[isGlobal], [&](const std::string &name) {
          return !own[isGlobal].contains(name) &&
                 !inputs.redirected.contains(name);
        }));
  return formatv("{0}", json::Value(std::move(fact)));
}

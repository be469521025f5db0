//===- Flags.cpp - The flags that dspc adds to clang's --------------------===//

#include "tools/driver/Flags.h"
#include "machines/Levels.h"
#include "passes/profile/Profile.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace dspc {

static std::string listStages() { return join(ArrayRef(stageNames), ", "); }

/// The value in `arg` if it is the flag `name`; empty if it has none.
static std::optional<StringRef> valueOf(StringRef arg, StringRef name) {
  auto [key, value] = arg.split('=');
  return key == name ? std::optional(value) : std::nullopt;
}

/// Reads the value of `arg`, which is written `FLAG=N`.
static Error parseNumber(StringRef arg, unsigned &number,
                         unsigned max = std::numeric_limits<unsigned>::max()) {
  auto [flag, value] = arg.split('=');
  if (!value.getAsInteger(10, number) && number <= max)
    return Error::success();
  return createStringError(Twine(value.empty() ? "missing" : "invalid") +
                           " value in '" + arg + "'; write " + flag +
                           "=N with a whole number from 0 to " + Twine(max));
}

/// Reads the value of `arg`, a number in a range that may end in K or M.
static Error parseSize(StringRef arg, std::optional<unsigned> &size,
                       unsigned min, unsigned max) {
  auto [flag, value] = arg.split('=');
  StringRef digits = value;
  uint64_t unit = digits.consume_back_insensitive("k")   ? 1 << 10
                  : digits.consume_back_insensitive("m") ? 1 << 20
                                                         : 1;
  unsigned number = 0;
  if (digits.getAsInteger(10, number) || number * unit < min ||
      number * unit > max)
    return createStringError(
        Twine(value.empty() ? "missing" : "invalid") + " value in '" + arg +
        "'; write " + flag + "=N with a whole number from " + Twine(min) +
        " to " + Twine(max) + (max > 1024 ? ", which may end in K or M" : ""));
  size = number * unit;
  return Error::success();
}

static Error switchOff(StringRef arg, StringRef list, Rewrites &rewrites) {
  SmallVector<StringRef> names;
  list.split(names, ',');
  for (StringRef name : names)
    if (!rewrites.switchOff(name))
      return createStringError(
          (name.empty() ? "missing rewrite"
                        : "unknown rewrite '" + name.str() + "'") +
          " in '" + arg +
          "'; the rewrites are: " + join(ArrayRef(rewriteNames), ", "));
  return Error::success();
}

/// Reads the value of `arg`, which is one of `names`, in the order of `Enum`.
template <typename Enum>
static Error parseChoice(StringRef arg, ArrayRef<StringRef> names,
                         Enum &choice) {
  auto [flag, value] = arg.split('=');
  const StringRef *name = find(names, value);
  if (name == names.end())
    return createStringError(Twine(value.empty() ? "missing" : "invalid") +
                             " value in '" + arg + "'; write " + flag +
                             "=NAME with one of: " + join(names, ", "));
  choice = static_cast<Enum>(name - names.begin());
  return Error::success();
}

static Error parseCores(StringRef arg, unsigned &cores) {
  StringRef value = arg.split('=').second;
  if (!value.getAsInteger(10, cores) && cores != 0)
    return Error::success();
  return createStringError(Twine(value.empty() ? "missing" : "invalid") +
                           " value in '" + arg +
                           "'; write --cores=N with a whole number from 1 to "
                           "the machine's count of cores");
}

static Error parseLevels(StringRef text, StringRef names, unsigned &levels) {
  for (StringRef name : split(names, ',')) {
    const VectorLevel *level = findVectorLevel(name.trim().lower());
    if (!level)
      return createStringError("invalid value in '" + text +
                               "'; the levels are sse2, avx2 and avx512");
    levels |= 1U << (level - vectorLevels);
  }
  return Error::success();
}

/// Records `arg` in `flags` if it is one of dspc's, and says whether it was.
static Expected<bool> parseFlag(const char *arg, Flags &flags) {
  StringRef text = arg;
  if (text == "--emit" || text == "--emit=")
    return createStringError(
        "missing stage in '" + text +
        "'; write --emit=STAGE with one of: " + listStages());
  if (text.consume_front("--emit=")) {
    const StringLiteral *found = find(stageNames, text);
    flags.emit = static_cast<Stage>(found - std::begin(stageNames));
    if (found == std::end(stageNames))
      return createStringError("unknown stage '" + text + "' in '" + arg +
                               "'; the stages are: " + listStages());
    flags.emitArgument = arg;
    return true;
  }

  for (auto [flag, file] : {std::pair("--scop-report", &flags.reportPath),
                            {"--report", &flags.pagePath},
                            {"-fdspc-journal", &flags.journalPath}})
    if (std::optional<StringRef> path = valueOf(text, flag)) {
      if (path->empty())
        return createStringError("missing file in '" + text + "'; write " +
                                 flag + "=FILE");
      *file = *path;
      return true;
    }

  if (std::optional<StringRef> flag = valueOf(text, "-fdspc-link-flag")) {
    flags.linkFlags.emplace_back(*flag);
    return true;
  }

  if (text == "--list-machines")
    return flags.listsMachines = true;
  if (text == "--print-linker-script")
    return flags.printsScript = true;

  auto forward = [&](Error problem = Error::success()) -> Expected<bool> {
    if (problem)
      return problem;
    flags.forwarded.push_back(arg);
    return true;
  };
  for (auto [flag, file] :
       {std::pair("-fdspc-profile-generate", &flags.profileOut),
        {"-fdspc-profile-use", &flags.profileIn},
        {"--print-profile", &flags.profileShown}})
    if (std::optional<StringRef> path = valueOf(text, flag)) {
      *file = path->empty() ? StringRef(defaultProfileName) : *path;
      return forward();
    }
  if (std::optional<StringRef> list = valueOf(text, "-fdspc-disable"))
    return forward(switchOff(text, *list, flags.rewrites));
  if (valueOf(text, "--dspc-max-versions"))
    return forward(parseNumber(text, flags.rewrites.maxVersions));
  if (valueOf(text, "--specialize-max-size"))
    return forward(parseNumber(text, flags.cloning.maxSize));
  if (valueOf(text, "--specialize-min-share"))
    return forward(parseNumber(text, flags.cloning.minShare, 100));

  if (valueOf(text, "--dspc-limit"))
    return forward(parseNumber(text, flags.limit.emplace()));
  if (valueOf(text, "--dspc-l1"))
    return forward(parseSize(text, flags.tuning.l1, 1 << 10, 1 << 30));
  if (valueOf(text, "--dspc-l2"))
    return forward(parseSize(text, flags.tuning.l2, 1 << 10, 1 << 30));
  if (valueOf(text, "--dspc-registers"))
    return forward(parseSize(text, flags.tuning.registers, 4, 128));
  if (text.starts_with("-fdspc-realtime="))
    return forward(
        parseSize(text, flags.tuning.stack, Tuning::spillBytes, 1 << 30));

  if (valueOf(text, "-fsched-verbose"))
    return forward(parseNumber(text, flags.delayVerbosity));
  if (std::optional<StringRef> name = valueOf(text, "--machine"))
    return forward(name->empty()
                       ? createStringError("missing machine in '" + text +
                                           "'; write --machine=NAME or FILE")
                       : loadMachine(*name).moveInto(flags.machine));
  if (valueOf(text, "--cores"))
    return forward(parseCores(text, flags.cores));
  if (valueOf(text, "--map-until"))
    return forward(
        parseChoice(text, {"recovery", "partition", "dma"}, flags.mapUntil));
  if (std::optional<StringRef> names = valueOf(text, "-fdspc-levels"))
    return forward(parseLevels(text, *names, flags.levels.emplace()));
  if (valueOf(text, "--board"))
    return forward(parseChoice(text, {"sim", "qemu-virt"}, flags.board));

  if (text == "-fsched-delay")
    flags.delay = Delay::Schedule;
  else if (text == "-fsched-delay=pad")
    flags.delay = Delay::Pad;
  else if (text.starts_with("-fsched-delay="))
    return createStringError("invalid value in '" + text +
                             "'; write -fsched-delay or -fsched-delay=pad");
  else if (text == "-fno-sched-delay")
    flags.delay = Delay::Off;
  else if (text == "-fdspc")
    flags.enabled = true;
  else if (text == "-fno-dspc")
    flags.enabled = false;
  else if (text == "-fparallelize")
    flags.tuning.threads = true;
  else if (text == "-fno-parallelize")
    flags.tuning.threads = false;
  else if (text == "-fdspc-realtime")
    flags.tuning.stack = Tuning::defaultStack;
  else if (text == "-fdspc-force")
    flags.force = true;
  else if (text == "-fdspc-race")
    flags.races = true;
  else if (text == "-fno-dspc-race")
    flags.races = false;
  else if (text == "-fdspc-verify")
    flags.verifies = true;
  else if (text == "-fno-dspc-verify")
    flags.verifies = false;
  else if (text == "-fdspc-whole-program")
    flags.isWholeProgram = true;
  else if (text == "-fdspc-borrowed")
    flags.hasBorrowed = true;
  else if (text == "-fdspc-defer")
    flags.isDeferred = true;
  else if (text == "-fdspc-seal")
    flags.seals = true;
  else if (text == "-fspecialize")
    flags.specialize = true;
  else if (text == "-fno-specialize")
    flags.specialize = false;
  else
    return false;
  return forward();
}

Expected<Flags> extractFlags(SmallVectorImpl<const char *> &args,
                             opt::Visibility visibility) {
  Flags flags;
  SmallVector<const char *> rest;
  opt::InputArgList list(args.begin(), args.end());
  for (unsigned index = 0, size = args.size(); index < size;) {
    Expected<bool> ours = parseFlag(args[index], flags);
    if (!ours)
      return ours.takeError();
    if (*ours) {
      ++index;
      continue;
    }
    // Clang's table knows how many values an option takes, so that in
    // `-o -fno-dspc` the second word stays a file name.
    unsigned first = index;
    if (*args[index])
      clang::getDriverOptTable().ParseOneArg(list, index, visibility);
    index = std::clamp(index, first + 1, size);
    rest.append(args.begin() + first, args.begin() + index);
  }
  args = std::move(rest);
  if (!flags.machine && flags.printsScript)
    return createStringError("'--print-linker-script' needs --machine");
  if (!flags.machine &&
      (flags.delay == Delay::Pad || flags.delay == Delay::Schedule))
    return createStringError(
        "'-fsched-delay' needs the latencies of a machine; add --machine");
  for (StringRef arg : flags.forwarded)
    if (!flags.machine && is_contained({"--cores", "--map-until", "--board",
                                        "-fdspc-whole-program"},
                                       arg.split('=').first))
      return createStringError("'" + arg + "' needs --machine");
  for (StringRef arg : flags.forwarded)
    if (flags.machine &&
        is_contained({"-fparallelize", "-fdspc-realtime", "--dspc-l1",
                      "--dspc-l2", "--dspc-registers"},
                     arg.split('=').first))
      return createStringError("'" + arg +
                               "' is for a host; with --machine, the machine "
                               "file gives the cores and caches");
  if (!flags.profileOut.empty() &&
      (flags.machine || flags.verifies || flags.emit))
    return createStringError(
        Twine("'-fdspc-profile-generate' cannot be combined with '") +
        (flags.machine    ? "--machine"
         : flags.verifies ? "-fdspc-verify"
                          : "--emit") +
        "'");
  if (flags.machine && flags.cores > flags.machine->cores)
    return createStringError(
        "'--cores=" + Twine(flags.cores) + "' does not fit the machine '" +
        flags.machine->name + "', which has " + Twine(flags.machine->cores));
  return flags;
}

void printFlagsHelp(raw_ostream &os) {
  os << R"(dspc: a drop-in C compiler that optimizes loop nests at -O2 and -O3

EXAMPLE:
  dspc -O3 -march=native -Rpass=dspc filter.c -o filter

DSPC OPTIONS:
  -fno-dspc               Use clang's optimization alone
  -fdspc                  Undo an earlier -fno-dspc
  -fparallelize           Share large loops among threads, on the OpenMP runtime
  -fno-parallelize        Undo an earlier -fparallelize
  -fdspc-realtime[=BYTES] Use no heap and no threads, and at most this much more
                          stack (default: 8K)
  --dspc-l1=BYTES, --dspc-l2=BYTES, --dspc-registers=N
                          Plan for these caches and this many vector registers
  -fdspc-levels=LEVEL[,LEVEL...]
                          Write x86-64 nests for sse2, avx2 or avx512, and let
                          the processor choose (default without -march: avx2)
  -fno-dspc-race          Do not time nests as they run, to choose the faster form
  -fdspc-race             Undo an earlier -fno-dspc-race
  -fdspc-profile-generate[=FILE]
                          Have the program record what its nests do
                          (default: dspc.profile)
  --print-profile[=FILE]  Print such a profile, hottest nest first
  -fdspc-profile-use[=FILE]
                          Plan for the sizes and values in such a profile
  -fdspc-force            Ignore the cost model (for testing)
  -fdspc-verify           Run each optimized nest both ways, and stop the
                          program where the results differ
  -fno-dspc-verify        Undo an earlier -fdspc-verify
  --dspc-limit=N          Make only the first N transformations, and list all
  -fdspc-disable=NAME[,NAME...]
                          Switch off rewrites that widen what dspc can model:
)";
  for (StringRef name : rewriteNames)
    os.indent(28) << name << '\n';
  os << R"(  --dspc-max-versions=N   Make at most N constant-value versions of a nest
                          (default: )"
     << Rewrites().maxVersions << R"()
  -fno-specialize         Do not clone functions on constant arguments
  -fspecialize            Undo an earlier -fno-specialize
  --specialize-max-size=N Clone functions of at most N operations (default: )"
     << SpecializeOptions().maxSize << R"()
  --specialize-min-share=PERCENT
                          Clone where this share of the calls passes constants
                          in the same positions (default: )"
     << SpecializeOptions().minShare << R"()
  --emit=STAGE            Write MLIR to -o (default: <input>.mlir) and stop:
                          )"
     << listStages() << R"(
  --scop-report=FILE      Write as JSON which loops dspc and Polly can model
  --report=FILE.html      Write the source with each loop's verdict and remarks
  -Rpass=dspc             Report the loops transformed and the functions cloned
  -Rpass-missed=dspc      Report those that were not, and why

RISC-V MACHINES:
  --machine=NAME|FILE     Build a bare-metal program for this machine
  --list-machines         List the shipped machines
  --print-linker-script   Print the machine's linker script
  --cores=N               Use the first N of its cores (default: all)
  --map-until=STEP        Stop the mapping to cores and banks after this step:
                          recovery, partition, dma (the default)
  --board=NAME            Link the runtime's port for sim (dspc-sim, the
                          default) or for qemu-virt
  -fdspc-whole-program    Map this input as the whole program, at once; a link
                          does that with the bitcode of its objects
  -fsched-delay           Schedule for its latencies and insert NOPs; the
                          default on a machine without interlocks
  -fsched-delay=pad       Insert NOPs without reordering
  -fno-sched-delay        Do neither
  -fsched-verbose=N       Print 1: NOP counts, 2: issue slots, 3: ready lists,
                          4: the same before register allocation

IN THE SOURCE:
  #pragma dspc off        Leave the next loop or function to clang
  __attribute__((dspc_off)), [[dspc::off]]
                          Leave this function to clang

All other options are clang's; --help-hidden lists them too.
)";
}

} // namespace dspc

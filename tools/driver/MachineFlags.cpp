//===- MachineFlags.cpp - What --machine means to clang and to the linker -===//

#include "tools/driver/MachineFlags.h"

#include "passes/riscv/Assembler.h"

#include "clang/Options/Options.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/RISCVISAInfo.h"

using namespace llvm;
using namespace dspc;
namespace options = clang::options;

static Triple givenTriple(const opt::ArgList &given) {
  return Triple(Triple::normalize(given.getLastArgValue(options::OPT_target)));
}

bool dspc::isHosted(const opt::ArgList &given) {
  return givenTriple(given).getOS() != Triple::UnknownOS;
}

/// The extensions of `isa` that `machine` lacks, or why it is no ISA.
static std::string missingFrom(const Machine &machine, StringRef isa) {
  auto info = RISCVISAInfo::parseArchString(isa, true);
  if (!info)
    return "a RISC-V instruction set (" + toString(info.takeError()) + ")";
  if ((*info)->getXLen() != machine.xlen)
    return "that width";
  for (const std::string &name : make_first_range((*info)->getExtensions()))
    if (!machine.has(name))
      return "the extension '" + name + "'";
  return {};
}

static Error checkAgreement(const Machine &machine, const opt::ArgList &given) {
  auto refuse = [&](unsigned option, const Twine &why) {
    return createStringError(
        "'" + given.getLastArg(option)->getAsString(given) +
        "' does not fit the machine '" + machine.name + "', " + why);
  };
  Triple triple = givenTriple(given);
  if (given.hasArg(options::OPT_target) &&
      (isHosted(given)
           ? !triple.isRISCV()
           : triple.getArch() != riscv::tripleOf(machine).getArch()))
    return refuse(options::OPT_target, "which is " + machine.isa);
  if (isHosted(given))
    return Error::success();
  if (const opt::Arg *isa = given.getLastArg(options::OPT_march_EQ))
    if (std::string missing = missingFrom(machine, isa->getValue());
        !missing.empty())
      return refuse(options::OPT_march_EQ,
                    "which is " + machine.isa + "; drop the flag");
  if (given.getLastArgValue(options::OPT_mabi_EQ, machine.abi) != machine.abi)
    return refuse(options::OPT_mabi_EQ, "whose ABI is " + machine.abi);
  return Error::success();
}

Expected<std::vector<std::string>>
dspc::flagsImpliedByMachine(const Flags &flags, const opt::ArgList &given) {
  const Machine &machine = *flags.machine;
  if (Error error = checkAgreement(machine, given))
    return error;
  std::vector<std::string> implied = {"--start-no-unused-arguments"};
  auto addUnless = [&](bool isGiven, const Twine &flag) {
    if (!isGiven)
      implied.push_back(flag.str());
  };
  Triple own = riscv::tripleOf(machine);
  if (!isHosted(given) || givenTriple(given).getArch() == own.getArch()) {
    addUnless(given.hasArg(options::OPT_march_EQ), "-march=" + machine.isa);
    addUnless(given.hasArg(options::OPT_mabi_EQ), "-mabi=" + machine.abi);
  }
  // Whatever makes machine code behind our back would make it without NOPs.
  if (flags.pads())
    append_range(implied, ArrayRef{"-mno-relax", "-fintegrated-as"});
  implied.emplace_back("-fno-lto");

  if (!isHosted(given)) {
    append_range(implied, ArrayRef<std::string>{"--target=" + own.str(),
                                                "-fuse-ld=lld", "-nostdlib"});
    addUnless(given.hasArg(options::OPT_nostdinc, options::OPT_nostdlibinc),
              "-idirafter" DSPC_PICOLIBC_PATH "/include");
    addUnless(given.hasArg(options::OPT_mcmodel_EQ) || machine.xlen == 32,
              "-mcmodel=medany");
    // The link gives each variable a place in the banks, or outside.
    addUnless(!machine.local || given.hasArg(options::OPT_fno_data_sections),
              "-fdata-sections");
    // The timing tools speak in source lines, which take no room on the chip.
    addUnless(given.hasArg(options::OPT_g_Group, options::OPT_S) || flags.emit,
              "-gline-tables-only");
    // ccache and distcc see no -g, so they take the object to be the same in
    // any folder.
    addUnless(given.hasArg(options::OPT_g_Group,
                           options::OPT_fdebug_compilation_dir_EQ,
                           options::OPT_ffile_compilation_dir_EQ),
              "-fdebug-compilation-dir=.");
  }
  implied.emplace_back("--end-no-unused-arguments");
  return implied;
}

static std::vector<std::string> foldersIn(const Twine &parent) {
  std::vector<std::string> found;
  std::error_code problem;
  for (sys::fs::directory_iterator at(parent, problem), end;
       !problem && at != end; at.increment(problem))
    found.push_back(at->path());
  sort(found);
  return found;
}

/// How much a library for `isa` gains from it; multiplication counts the most.
static size_t meritOf(StringRef isa) {
  return isa.size() + (isa.contains('m') ? 8 : 0);
}

Expected<std::vector<std::string>>
dspc::libraryFolders(const Machine &machine) {
  // Debian's default build is the one for size, whose memcpy copies bytes.
  constexpr StringLiteral picolibc = DSPC_PICOLIBC_PATH "/lib/release";
  std::vector<std::string> builds = foldersIn(picolibc),
                           compilers = foldersIn(DSPC_LIBGCC_PATH);
  if (builds.empty() || compilers.empty())
    return createStringError(
        "picolibc or libgcc is missing from " DSPC_PICOLIBC_PATH
        " and " DSPC_LIBGCC_PATH "; install picolibc-riscv64-unknown-elf and "
        "gcc-riscv64-unknown-elf");
  StringRef best;
  for (StringRef build : builds) {
    StringRef isa = sys::path::filename(build);
    if (sys::fs::is_directory(build + "/" + machine.abi) &&
        missingFrom(machine, isa).empty() && meritOf(isa) > meritOf(best))
      best = isa;
  }
  if (best.empty())
    return createStringError("picolibc has no build for " + machine.isa +
                             " with the ABI " + machine.abi);
  std::string build = ("/" + best + "/" + machine.abi).str();
  // gcc keeps its default build at the top.
  bool isDefault = !sys::fs::is_directory(compilers.back() + build);
  return std::vector{picolibc.str() + build,
                     compilers.back() + (isDefault ? "" : build)};
}

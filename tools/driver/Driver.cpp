//===- Driver.cpp - From a command line to jobs ---------------------------===//
//
// Clang's driver plans the jobs as if it were the installed clang, so it finds
// the same headers, runtimes and tools. Its -cc1 jobs are then pointed at dspc.
//
//===----------------------------------------------------------------------===//

#include "tools/driver/Driver.h"
#include "tools/link/HostLink.h"
#include "tools/report/ProfileText.h"

#include "tools/driver/Compile.h"
#include "tools/driver/Embed.h"
#include "tools/driver/Jobs.h"
#include "tools/driver/MachineFlags.h"
#include "tools/driver/MlirInput.h"
#include "tools/driver/Prerequisites.h"
#include "tools/link/Link.h"
#include "tools/link/LinkerScript.h"
#include "tools/link/Objects.h"

#include "clang/Basic/Stack.h"
#include "clang/Driver/ToolChain.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace dspc {

namespace driver = clang::driver;
namespace options = clang::options;

static int fail(clang::DiagnosticsEngine &diags, const Twine &message) {
  diags.Report(diags.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message.str();
  return EXIT_FAILURE;
}

/// For errors that come before the flags that configure diagnostics are known.
static int failEarly(Error error) {
  errs() << "dspc: error: " << toString(std::move(error)) << '\n';
  return EXIT_FAILURE;
}

static int drive(Arguments args);

static int driveStrings(ArrayRef<std::string> args) {
  return drive(map_to_vector(args, std::mem_fn(&std::string::c_str)));
}

static int assemble(ArrayRef<const char *> args, const Flags &flags) {
  if (!flags.pads()) {
    if (int status = runInstalledClang(args))
      return status;
  } else if (Error error = assembleAndPad(args, flags)) {
    return failEarly(std::move(error));
  }
  const auto *output = find(args.drop_back(), StringRef("-o")) + 1;
  if (flags.seals && output != args.end() && sys::fs::is_regular_file(*output))
    if (Error error = sealBitcode(*output, *output))
      return failEarly(std::move(error));
  return EXIT_SUCCESS;
}

/// dspc's flags stand in front of the linker's path, and all behind it is the
/// linker's.
static int runHostLink(ArrayRef<const char *> args) {
  Arguments own(
      args.take_while([](StringRef arg) { return arg.starts_with("-"); }));
  args = args.drop_front(own.size());
  Expected<Flags> flags =
      extractFlags(own, opt::Visibility(options::CC1Option));
  Expected<int> status = flags ? linkForHost(args, *flags) : flags.takeError();
  return status ? *status : failEarly(status.takeError());
}

/// Runs a job such as `-cc1 ...`; `args` does not hold the program's name.
static int runJob(Arguments args) {
  StringRef kind = args.front();
  if (kind == hostLinkFlag &&
      !all_of(args, [](StringRef arg) { return arg.starts_with("-"); }))
    return runHostLink(args);
  Expected<Flags> flags = extractFlags(
      args, opt::Visibility(kind == "-cc1as" ? options::CC1AsOption
                                             : options::CC1Option));
  if (!flags)
    return failEarly(flags.takeError());
  if (kind == "-cc1")
    return compile(args, *flags);
  if (kind == "-cc1as")
    return assemble(args, *flags);
  if (kind != linkJobFlag || !flags->machine || args.size() <= 3)
    return runInstalledClang(args);
  Error error =
      linkForMachine(ArrayRef(args).drop_front(), *flags, driveStrings);
  return error ? failEarly(std::move(error)) : EXIT_SUCCESS;
}

static int runJobInProcess(SmallVectorImpl<const char *> &argv) {
  return runJob(Arguments(drop_begin(argv)));
}

/// The flags that make clang's driver plan what `--emit` needs: for each input
/// one job that runs the optimizer, and nothing after it.
static Expected<Arguments> flagsImpliedByEmit(const opt::ArgList &given) {
  if (const opt::Arg *stop =
          given.getLastArg(options::OPT_E, options::OPT_M, options::OPT_MM,
                           options::OPT_fsyntax_only))
    return createStringError("'--emit' cannot be combined with '" +
                             stop->getSpelling() + "'");
  Arguments implied = {"-emit-llvm"};
  if (!given.hasArg(options::OPT_S, options::OPT_c))
    implied.push_back("-c");
  if (!given.hasArg(options::OPT_O_Group))
    implied.push_back("-O2");
  return implied;
}

/// Whether every input ends in the optimizer; assembly and objects do not.
static bool optimizesEveryInput(const driver::Compilation &compilation) {
  return !compilation.getActions().empty() &&
         all_of(compilation.getActions(), IsaPred<driver::BackendJobAction>);
}

/// Keeps clang's driver from calling -mllvm unused on a line that only links.
/// `args` holds the program's name and then what is `given`.
static void claimLlvmFlags(const opt::ArgList &given, Arguments &args) {
  for (const opt::Arg *arg : given.filtered_reverse(options::OPT_mllvm)) {
    size_t first = arg->getIndex() + 1;
    size_t length = StringRef(args[first]) == "-mllvm" ? 2 : 1;
    args.insert(args.begin() + first + length, "--end-no-unused-arguments");
    args.insert(args.begin() + first, "--start-no-unused-arguments");
  }
}

/// The inputs that clang's driver would take for the linker's, though they are
/// MLIR.
static SmallVector<const opt::Arg *> findMlirInputs(const opt::ArgList &given) {
  SmallVector<const opt::Arg *> inputs;
  bool hasLanguage = false;
  for (const opt::Arg *arg : given.filtered(options::OPT_x, options::OPT_INPUT))
    if (arg->getOption().matches(options::OPT_x))
      hasLanguage = StringRef(arg->getValue()) != "none";
    else if (!hasLanguage && isMlirFile(arg->getValue()))
      inputs.push_back(arg);
  return inputs;
}

static Error checkFlagsForMlir(const opt::ArgList &given, const Flags &flags) {
  if (findMlirInputs(given).empty())
    return Error::success();
  if (flags.emit && !given.hasArg(options::OPT_o))
    return createStringError(
        "'--emit' needs -o with a file of MLIR, which it might replace");
  if (given.hasArg(options::OPT_fsyntax_only))
    return createStringError("'-fsyntax-only' does not apply to MLIR; "
                             "dspc-opt checks such a file");
  if (any_of(given.filtered(options::OPT_INPUT), [](const opt::Arg *input) {
        return StringRef(input->getValue()).ends_with(".c");
      }))
    return Error::success();
  if (const opt::Arg *stop =
          given.getLastArg(options::OPT_E, options::OPT_M, options::OPT_MM))
    return createStringError(
        "'" + stop->getSpelling() +
        "' does not apply to MLIR, which has no preprocessor");
  for (const opt::Arg *arg : given.filtered(
           options::OPT_ffast_math, options::OPT_fassociative_math,
           options::OPT_funsafe_math_optimizations, options::OPT_ffp_contract))
    if (!arg->containsValue("off"))
      return createStringError(
          "'" + arg->getAsString(given) +
          "' does not apply to MLIR; its ops have their own "
          "fastmath flags");
  return Error::success();
}

/// Has clang's driver plan for MLIR as for LLVM IR.
static void nameLanguageOfMlir(const opt::ArgList &given, Arguments &args) {
  for (const opt::Arg *input : findMlirInputs(given)) {
    const char **at = find(args, input->getValue());
    // It warns of a language that no input follows.
    if (input != given.getLastArgNoClaim(options::OPT_INPUT))
      at = args.insert(at + 1, "-xnone") - 1;
    args.insert(at, "-xir");
  }
}

/// Plans and runs the jobs for `args`, which does not hold the program's name.
static int drive(Arguments args) {
  opt::Visibility visibility(options::ClangOption);
  Expected<Flags> flags = extractFlags(args, visibility);

  // Malformed arguments are left for clang's driver to report.
  unsigned missingIndex = 0, missingCount = 0;
  opt::InputArgList given = clang::getDriverOptTable().ParseArgs(
      args, missingIndex, missingCount, visibility);
  args.insert(args.begin(), DSPC_CLANG_PATH);

  std::unique_ptr<clang::DiagnosticOptions> diagOptions =
      clang::CreateAndPopulateDiagOpts(args);
  // Only -cc1 reads the suppression file; here it would be reported twice.
  diagOptions->DiagnosticSuppressionMappingsFile.clear();
  clang::TextDiagnosticPrinter printer(errs(), *diagOptions);
  printer.setPrefix("dspc");
  clang::DiagnosticsEngine diags(clang::DiagnosticIDs::create(), *diagOptions,
                                 &printer, /*ShouldOwnClient=*/false);
  clang::ProcessWarningOptions(diags, *diagOptions, *vfs::getRealFileSystem(),
                               /*ReportDiags=*/false);

  if (!flags)
    return fail(diags, toString(flags.takeError()));
  if (!flags->profileShown.empty()) {
    Error error = printProfile(flags->profileShown, outs());
    return error ? fail(diags, toString(std::move(error))) : EXIT_SUCCESS;
  }
  if (flags->listsMachines)
    listMachines(outs());
  if (flags->printsScript)
    outs() << linkerScript(*flags->machine,
                           Layout(*flags->machine, flags->coresInUse() - 1));
  if (flags->listsMachines || flags->printsScript)
    return EXIT_SUCCESS;
  if (flags->hasMapping())
    claimLlvmFlags(given, args);
  if (Error error = checkFlagsForMlir(given, *flags))
    return fail(diags, toString(std::move(error)));
  nameLanguageOfMlir(given, args);
  std::vector<std::string> forMachine;
  if (flags->machine) {
    if (Error error = flagsImpliedByMachine(*flags, given).moveInto(forMachine))
      return fail(diags, toString(std::move(error)));
    // Behind `--` there are only files.
    auto added = map_range(forMachine, std::mem_fn(&std::string::c_str));
    args.insert(find(args, StringRef("--")), added.begin(), added.end());
  }
  if (flags->emit && flags->verifies)
    return fail(diags,
                "'--emit' cannot be combined with '-fdspc-verify', whose "
                "tests are added behind the last stage");
  if (flags->emit) {
    Expected<Arguments> implied = flagsImpliedByEmit(given);
    if (!implied)
      return fail(diags, toString(implied.takeError()));
    args.insert(args.begin() + 1, implied->begin(), implied->end());
  }

  driver::Driver clangDriver(DSPC_CLANG_PATH, sys::getDefaultTargetTriple(),
                             diags);
  clangDriver.Name = "dspc";
  clangDriver.setTargetAndMode(
      driver::ToolChain::getTargetAndModeFromProgramName(DSPC_CLANG_PATH));
  if (given.hasFlag(options::OPT_fintegrated_cc1,
                    options::OPT_fno_integrated_cc1, true)) {
    clangDriver.CC1Main = runJobInProcess;
    CrashRecoveryContext::Enable();
  }

  // Clang prints its help and its version while it plans. Build systems know a
  // compiler by the first line of the version, so ours comes last.
  if (given.hasArg(options::OPT_help, options::OPT__help_hidden))
    printFlagsHelp(outs());
  if (given.hasArg(options::OPT_help))
    return EXIT_SUCCESS;
  std::unique_ptr<driver::Compilation> compilation(
      clangDriver.BuildCompilation(args));
  if (given.hasArg(options::OPT__version))
    outs() << "dspc version " DSPC_VERSION "\n";
  else if (given.hasArg(options::OPT_v, options::OPT__HASH_HASH_HASH))
    errs() << "dspc version " DSPC_VERSION "\n";
  if (!compilation || compilation->containsError())
    return EXIT_FAILURE;

  if (flags->emit && given.hasArg(options::OPT_INPUT) &&
      !diags.hasErrorOccurred() && !optimizesEveryInput(*compilation))
    return fail(diags, "'--emit' needs C source, LLVM IR or MLIR as input");
  SmallString<128> journal;
  FileRemover journalRemover;
  if (!flags->pagePath.empty()) {
    if (std::error_code code =
            sys::fs::createTemporaryFile("dspc-journal", "json", journal))
      return fail(diags, "cannot make a temporary file: " + code.message());
    journalRemover.setFile(journal);
    sys::RemoveFileOnSignal(journal);
    flags->journalPath = journal;
  }
  if (Error error = adoptJobs(*compilation, *flags, given))
    return fail(diags, toString(std::move(error)));
  Expected<int> status = runJobs(clangDriver, *compilation, *flags);
  return status ? *status
                : fail(diags, Twine("cannot write the ") +
                                  (flags->pagePath.empty() ? "SCoP " : "") +
                                  "report: " + toString(status.takeError()));
}

int runDriver(ArrayRef<const char *> argv) {
  clang::noteBottomOfStack();
  setBugReportMsg("dspc crashed. If -fno-dspc avoids the crash, report it to "
                  "dspc and not to LLVM, with the backtrace, the preprocessed "
                  "source and the run script.\n");
  // Otherwise the first file opened could take the place of a closed stderr.
  if (sys::Process::FixupStandardFileDescriptors())
    return EXIT_FAILURE;
  InitializeAllTargets();

  BumpPtrAllocator allocator;
  Arguments args(argv.drop_front());
  if (Error error =
          driver::expandResponseFiles(args, /*ClangCLMode=*/false, allocator))
    return failEarly(std::move(error));
  if (!args.empty() && StringRef(args.front()).starts_with("-cc1"))
    return runJob(std::move(args));

  StringSet<> overrides;
  if (const char *edits = std::getenv("CCC_OVERRIDE_OPTIONS")) {
    // The edits take the first word for the program's name.
    args.insert(args.begin(), argv.front());
    driver::applyOverrideOptions(args, edits, overrides, "CCC_OVERRIDE_OPTIONS",
                                 &errs());
    args.erase(args.begin());
  }

  bool isBareMetal =
      any_of(args, [](StringRef arg) { return arg.starts_with("--machine="); });
  int status = drive(std::move(args));
  if (status != EXIT_SUCCESS)
    noteMissingPackages(isBareMetal, errs());
  return status;
}

} // namespace dspc

//===- Jobs.cpp - Take over the jobs that clang has planned ---------------===//

#include "tools/driver/Jobs.h"
#include "tools/link/HostLink.h"

#include "tools/driver/MachineFlags.h"
#include "tools/link/Link.h"
#include "tools/report/Page.h"
#include "tools/report/ScopReport.h"

#include "clang/Driver/Tool.h"
#include "clang/Options/Options.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <list>
#include <sysexits.h>

using namespace llvm;

namespace dspc {

namespace driver = clang::driver;
namespace options = clang::options;

static bool isCompileJob(const driver::Command &job) {
  return !job.getArguments().empty() &&
         StringRef(job.getArguments().front()) == "-cc1";
}

/// Renames the output in `args`, those of `job`, from the driver's default to
/// `<stem>.mlir`.
static void nameOutputMlir(driver::Compilation &compilation,
                           const driver::Command &job,
                           opt::ArgStringList &args) {
  for (size_t i = 1; i < args.size(); ++i) {
    if (StringRef(args[i - 1]) != "-o" ||
        !is_contained(job.getOutputFilenames(), args[i]))
      continue;
    SmallString<128> path(args[i]);
    sys::path::replace_extension(path, "mlir");
    // The driver deletes the result file of a job that fails.
    args[i] =
        compilation.addResultFile(compilation.getArgs().MakeArgString(path),
                                  cast<driver::JobAction>(&job.getSource()));
  }
}

/// The start of the job that takes the place of the linker's `job`.
static Arguments linkJobPrefix(const driver::Command &job,
                               const opt::ArgList &given) {
  Arguments prefix = {linkJobFlag.data()};
  if (given.hasArg(options::OPT_nostdlib, options::OPT_nostartfiles))
    prefix.push_back("-nostartfiles");
  if (given.hasArg(options::OPT_nostdlib, options::OPT_nodefaultlibs))
    prefix.push_back("-nodefaultlibs");
  prefix.push_back(job.getExecutable());
  return prefix;
}

/// The flags in `given` that the link passes to its compile of the whole
/// program, each wrapped for the link job.
static Arguments flagsForWholeProgram(const opt::ArgList &given,
                                      const opt::ArgList &owner) {
  Arguments wrapped;
  for (const opt::Arg *arg : given.filtered(
           options::OPT_R_Group, options::OPT_mllvm,
           options::OPT_fsave_optimization_record,
           options::OPT_fsave_optimization_record_EQ,
           options::OPT_fno_save_optimization_record,
           options::OPT_foptimization_record_file_EQ,
           options::OPT_foptimization_record_passes_EQ,
           options::OPT_fcolor_diagnostics, options::OPT_fno_color_diagnostics,
           options::OPT_fdiagnostics_color_EQ, options::OPT_fcaret_diagnostics,
           options::OPT_fno_caret_diagnostics,
           options::OPT_fdiagnostics_format_EQ, options::OPT_w))
    wrapped.push_back(owner.MakeArgString(
        "-fdspc-link-flag=" + (arg->getOption().matches(options::OPT_mllvm)
                                   ? "-mllvm=" + std::string(arg->getValue())
                                   : arg->getAsString(given))));
  return wrapped;
}

/// Whether `action` or one that leads to it runs the optimizer.
static bool comesFromOptimizer(const driver::Action *action) {
  return isa<driver::BackendJobAction>(action) ||
         any_of(action->inputs(), comesFromOptimizer);
}

/// What the link needs `job` to know, on a machine that programs are mapped to.
static Arguments flagsForMapping(const driver::Compilation &compilation,
                                 const driver::Command &job,
                                 const opt::ArgList &given) {
  if (job.getCreator().isLinkJob())
    return flagsForWholeProgram(given, compilation.getArgs());
  Arguments added;
  if (any_of(compilation.getActions(), IsaPred<driver::LinkJobAction>) &&
      !given.hasArg(options::OPT_r))
    added.push_back("-fdspc-defer");
  if (given.hasArg(options::OPT_save_temps_EQ) &&
      !given.hasArg(options::OPT_S) && comesFromOptimizer(&job.getSource()))
    added.push_back("-fdspc-seal");
  return added;
}

Error adoptJobs(driver::Compilation &compilation, const Flags &flags,
                const opt::ArgList &given) {
  const char *self =
      compilation.getArgs().MakeArgString(sys::fs::getMainExecutable(
          nullptr, reinterpret_cast<void *>(&adoptJobs)));
  for (driver::Command &job : compilation.getJobs()) {
    opt::ArgStringList args = job.getArguments();
    bool links = job.getCreator().isLinkJob();
    if (links && flags.pads() && isHosted(given))
      return createStringError(
          "cannot pad the C library of '" +
          given.getLastArgValue(options::OPT_target) +
          "'; stop with -c, or drop --target for a bare-metal program");
    if (links && flags.machine && !isHosted(given)) {
      Arguments prefix = linkJobPrefix(job, given);
      args.insert(args.begin(), prefix.begin(), prefix.end());
    } else if (!isCompileJob(job) && !((flags.pads() || flags.hasMapping()) &&
                                       StringRef(args.front()) == "-cc1as")) {
      if (links && flags.tuning.threads &&
          !given.hasArg(options::OPT_r, options::OPT_nostdlib,
                        options::OPT_nodefaultlibs)) {
        args.append({"--push-state", "--as-needed", "-lomp", "--pop-state"});
      }
      if (links && flags.enabled && !flags.machine &&
          compilation.getDriver().isUsingLTO() &&
          !given.hasArg(options::OPT_r) &&
          compilation.getDefaultToolChain().getTriple().isOSBinFormatELF()) {
        Arguments prefix = flagsForWholeProgram(given, compilation.getArgs());
        prefix.insert(prefix.begin(), hostLinkFlag.data());
        prefix.push_back(job.getExecutable());
        args.insert(args.begin(), prefix.begin(), prefix.end());
        job.replaceExecutable(self);
      }
      job.replaceArguments(std::move(args));
      job.InProcess = false;
      continue;
    }
    if (flags.emit &&
        is_contained(compilation.getActions(), &job.getSource())) {
      args.insert(args.begin() + 1, flags.emitArgument);
      if (!compilation.getArgs().hasArg(options::OPT_o))
        nameOutputMlir(compilation, job, args);
    }
    if (flags.hasMapping() && !isHosted(given)) {
      Arguments added = flagsForMapping(compilation, job, given);
      args.insert(args.begin() + 1, added.begin(), added.end());
    }
    if (!flags.journalPath.empty())
      args.insert(args.begin() + 1,
                  compilation.getArgs().MakeArgString(
                      Twine(links ? "-fdspc-link-flag=" : "") +
                      "-fdspc-journal=" + flags.journalPath));
    args.insert(args.begin() + 1, flags.forwarded.begin(),
                flags.forwarded.end());
    job.replaceArguments(std::move(args));
    job.replaceExecutable(self);
  }
  return Error::success();
}

/// Has an interrupt remove the files between jobs, and what a linker or an
/// assembler is writing at that time.
static void guardFiles(driver::Compilation &compilation) {
  for (const char *temporary : compilation.getTempFiles())
    sys::RemoveFileOnSignal(temporary);
  auto guard = [jobs = &compilation.getJobs()](auto job) {
    if (job != jobs->end() && !isCompileJob(*job))
      for (StringRef output : job->getOutputFilenames())
        sys::RemoveFileOnSignal(output);
  };
  guard(compilation.getJobs().begin());
  compilation.setPostCallback([&compilation, guard](const driver::Command &done,
                                                    int) {
    for (StringRef output : done.getOutputFilenames())
      if (!is_contained(compilation.getTempFiles(), output))
        sys::DontRemoveFileOnSignal(output);
    guard(std::next(
        find_if(compilation.getJobs(),
                [&](const driver::Command &job) { return &job == &done; })));
  });
}

/// Runs the jobs and returns the status of the first one that fails.
static int execute(driver::Driver &clangDriver,
                   driver::Compilation &compilation) {
  SmallVector<std::pair<int, const driver::Command *>> failures;
  guardFiles(compilation);
  int status = clangDriver.ExecuteCompilation(compilation, failures);
  // What a job that was skipped would have replaced must stay.
  for (const char *result : make_second_range(compilation.getResultFiles()))
    sys::DontRemoveFileOnSignal(result);
  if (failures.empty())
    return status;

  auto [jobStatus, job] = failures.front();
  // A signal shows as a negative status, or in process as one above 128.
  if (jobStatus < 0 || jobStatus > 128 || jobStatus == EX_SOFTWARE)
    clangDriver.generateCompilationDiagnostics(compilation, *job);
  return jobStatus < 0 ? EXIT_FAILURE : jobStatus;
}

/// Adds the report of one job to `report`, and says whether there was one: a
/// job that stops before the optimizer leaves its file empty.
static Expected<bool> readPart(StringRef path, ScopReport &report) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> part = MemoryBuffer::getFile(path);
  if (!part)
    return createFileError(path, part.getError());
  if ((*part)->getBuffer().empty())
    return false;
  if (Error error = report.read((*part)->getBuffer()))
    return createFileError(path, std::move(error));
  return true;
}

// Jobs may be processes of their own, so each leaves its part of the reports in
// a temporary file.
Expected<int> runJobs(driver::Driver &clangDriver,
                      driver::Compilation &compilation, const Flags &flags) {
  if (flags.reportPath.empty() && flags.pagePath.empty())
    return execute(clangDriver, compilation);
  std::vector<std::string> parts;
  std::list<FileRemover> removers;
  for (driver::Command &job :
       make_filter_range(compilation.getJobs(), isCompileJob)) {
    SmallString<128> part;
    if (std::error_code code =
            sys::fs::createTemporaryFile("dspc-report", "json", part))
      return createFileError(part, code);
    parts.emplace_back(part);
    removers.emplace_back(part);
    sys::RemoveFileOnSignal(part);
    opt::ArgStringList args = job.getArguments();
    args.insert(args.begin() + 1,
                compilation.getArgs().MakeArgString("--scop-report=" + part));
    job.replaceArguments(std::move(args));
  }
  if (int status = execute(clangDriver, compilation))
    return status;

  ScopReport report;
  bool hasAny = false;
  for (StringRef part : parts) {
    Expected<bool> found = readPart(part, report);
    if (!found)
      return found.takeError();
    hasAny |= *found;
  }
  // Build systems pass the same flags to the line that only links.
  if (!hasAny)
    return EXIT_SUCCESS;
  if (!flags.reportPath.empty())
    if (Error error = report.write(flags.reportPath))
      return error;
  if (flags.pagePath.empty())
    return EXIT_SUCCESS;
  Journal journal;
  if (Error error = journal.read(flags.journalPath))
    return error;
  if (Error error = writePage(report, journal, flags.pagePath))
    return error;
  return EXIT_SUCCESS;
}

} // namespace dspc

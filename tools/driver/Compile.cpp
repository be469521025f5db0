//===- Compile.cpp - The -cc1 job: one input to one output ----------------===//

#include "tools/driver/Compile.h"

#include "tools/driver/Dependency.h"
#include "tools/driver/Extension.h"

#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/CodeGen/ObjectFilePCHContainerWriter.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Options/OptionUtils.h"
#include "clang/Serialization/ObjectFilePCHContainerReader.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/Timer.h"

#include <sysexits.h>

using namespace llvm;

namespace dspc {

/// Fills in the options of `compiler` and returns whether `args` is valid.
static bool configure(clang::CompilerInstance &compiler,
                      ArrayRef<const char *> args) {
  // How to print diagnostics is itself an option, so these have to wait.
  clang::TextDiagnosticBuffer early;
  clang::DiagnosticOptions earlyOptions;
  clang::DiagnosticsEngine earlyDiags(clang::DiagnosticIDs::create(),
                                      earlyOptions, &early,
                                      /*ShouldOwnClient=*/false);
  bool valid = clang::CompilerInvocation::CreateFromArgs(
      compiler.getInvocation(), args, earlyDiags, DSPC_CLANG_PATH);

  clang::HeaderSearchOptions &headers = compiler.getHeaderSearchOpts();
  if (headers.UseBuiltinIncludes && headers.ResourceDir.empty())
    headers.ResourceDir = clang::GetResourcesPath(DSPC_CLANG_PATH);

  // -gmodules wraps precompiled headers in object files.
  auto containers = compiler.getPCHContainerOperations();
  containers->registerWriter(
      std::make_unique<clang::ObjectFilePCHContainerWriter>());
  containers->registerReader(
      std::make_unique<clang::ObjectFilePCHContainerReader>());

  compiler.createVirtualFileSystem(vfs::getRealFileSystem(), &early);
  compiler.createDiagnostics();
  early.FlushDiagnostics(compiler.getDiagnostics());
  if (!valid)
    compiler.getDiagnosticClient().finish();
  return valid;
}

static void handleFatalError(void *diags, const char *message, bool isBug) {
  static_cast<clang::DiagnosticsEngine *>(diags)->Report(
      clang::diag::err_fe_error_backend)
      << message;
  // Removes the unfinished output files.
  sys::RunInterruptHandlers();
  // Under the driver, LLVM's way to exit always reports a crash.
  if (!isBug || StringRef(message).starts_with("IO failure on output stream"))
    std::_Exit(EXIT_FAILURE);
  sys::Process::Exit(EX_SOFTWARE);
}

static void printTimeReport(const clang::CodeGenOptions &codegen) {
  std::unique_ptr<raw_ostream> os = CreateInfoOutputFile();
  if (codegen.TimePassesJson) {
    *os << "{\n";
    TimerGroup::printAllJSONValues(*os, "");
    *os << "\n}\n";
  } else if (!codegen.TimePassesStatsFile) {
    TimerGroup::printAll(*os);
  }
  // Otherwise they would print themselves again at exit.
  TimerGroup::clearAll();
}

static void writeTimeTrace(clang::CompilerInstance &compiler) {
  if (auto file = compiler.createOutputFile(
          compiler.getFrontendOpts().TimeTracePath, /*Binary=*/false,
          /*RemoveFileOnSignal=*/false, /*UseTemporary=*/false))
    timeTraceProfilerWrite(*file);
  compiler.clearOutputFiles(/*EraseFiles=*/false);
  timeTraceProfilerCleanup();
}

int compile(ArrayRef<const char *> args, const Flags &flags) {
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  // The driver may have parsed LLVM's options already in this process.
  cl::ResetAllOptionOccurrences();

  auto compiler = std::make_unique<clang::CompilerInstance>();
  if (!configure(*compiler, args))
    return EXIT_FAILURE;
  dependOnFiles(*compiler, flags);

  const clang::FrontendOptions &frontend = compiler->getFrontendOpts();
  if (frontend.PrintSupportedCPUs || frontend.PrintSupportedExtensions ||
      frontend.PrintEnabledExtensions)
    return runInstalledClang(args);

  ScopedFatalErrorHandler handler(handleFatalError,
                                  &compiler->getDiagnostics());
  // Clang writes these in place.
  const std::string sideFiles[] = {
      compiler->getDependencyOutputOpts().OutputFile, frontend.TimeTracePath};
  for (StringRef file : sideFiles)
    if (!file.empty() && file != "-")
      sys::RemoveFileOnSignal(file);
  if (!frontend.TimeTracePath.empty())
    timeTraceProfilerInitialize(frontend.TimeTraceGranularity, "dspc",
                                frontend.TimeTraceVerbose);
  const clang::CodeGenOptions &codegen = compiler->getCodeGenOpts();
  if (codegen.TimePasses)
    compiler->createFrontendTimer();
  bool succeeded = false;
  {
    TimeTraceScope scope("ExecuteCompiler");
    TimeRegion timer(codegen.TimePasses ? &compiler->getFrontendTimer()
                                        : nullptr);
    succeeded = runExtended(*compiler, flags);
  }

  if (codegen.TimePasses)
    printTimeReport(codegen);
  if (timeTraceProfilerEnabled())
    writeTimeTrace(*compiler);
  for (StringRef file : sideFiles)
    sys::DontRemoveFileOnSignal(file);
  if (frontend.DisableFree)
    BuryPointer(std::move(compiler));
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int runInstalledClang(ArrayRef<const char *> args) {
  SmallVector<StringRef> argv = {DSPC_CLANG_PATH};
  append_range(argv, args);
  std::string problem;
  int status = sys::ExecuteAndWait(DSPC_CLANG_PATH, argv, /*Env=*/std::nullopt,
                                   /*Redirects=*/{}, /*SecondsToWait=*/0,
                                   /*MemoryLimit=*/0, &problem);
  if (status >= 0)
    return status;
  errs() << "dspc: error: " DSPC_CLANG_PATH " failed: " << problem << '\n';
  return EXIT_FAILURE;
}

} // namespace dspc

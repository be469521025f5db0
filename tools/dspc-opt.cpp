//===- dspc-opt.cpp - Run single passes on textual IR ---------------------===//

#include "passes/pipeline/Map.h"
#include "passes/pipeline/Resume.h"
#include "passes/recover/Nest.h"
#include "passes/specialize/Specialize.h"
#include "support/OptOut.h"
#include "tools/Help.h"
#include "tools/MlirFile.h"
#include "tools/Output.h"
#include "tools/TextPasses.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

static int fail(const Twine &message) {
  WithColor::error(errs(), "dspc-opt") << message << '\n';
  return EXIT_FAILURE;
}

static int write(Expected<std::string> text, StringRef output) {
  Error error = !text ? text.takeError() : dspc::writeFile(output, *text);
  return error ? fail(toString(std::move(error))) : EXIT_SUCCESS;
}

using Printer =
    function_ref<Expected<std::string>(Module &, FunctionAnalysisManager &)>;

/// Runs `passes` on the LLVM IR in `input`, and writes what `print` makes of
/// it.
static int runOnLlvmIr(ModulePassManager &passes, StringRef input,
                       StringRef output, Printer print) {
  LLVMContext context;
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIRFile(input, problem, context);
  if (!module) {
    problem.print(nullptr, errs());
    return EXIT_FAILURE;
  }
  if (verifyModule(*module, &errs()))
    return fail(input + " is not valid LLVM IR");
  dspc::lowerOptOuts(*module);

  LoopAnalysisManager lam;
  FunctionAnalysisManager fam;
  CGSCCAnalysisManager cam;
  ModuleAnalysisManager mam;
  PassBuilder builder;
  builder.registerLoopAnalyses(lam);
  builder.registerFunctionAnalyses(fam);
  builder.registerCGSCCAnalyses(cam);
  builder.registerModuleAnalyses(mam);
  builder.crossRegisterProxies(lam, fam, cam, mam);
  passes.run(*module, mam);
  if (verifyModule(*module, &errs()))
    return fail("dspc made invalid LLVM IR of " + input);

  return write(print(*module, fam), output);
}

static int runOnMlir(StringRef input, StringRef path,
                     mlir::DialectRegistry &registry) {
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  Expected<std::string> text =
      config.shouldShowDialects() || config.shouldListPasses()
          ? std::string()
          : dspc::readMlir(input);
  dspc::Output output;
  if (Error error = text ? output.open(path) : text.takeError())
    return fail(toString(std::move(error)));
  if (failed(mlir::MlirOptMain(
          *output.stream(),
          MemoryBuffer::getMemBuffer(*text, input == "-" ? "<stdin>" : input),
          registry, config)))
    return EXIT_FAILURE;
  Error error = output.keep();
  return error ? fail(toString(std::move(error))) : EXIT_SUCCESS;
}

/// Of the options of LLVM and MLIR, `--help` keeps the passes and a few that
/// serve to study them.
static void hideRareOptions() {
  dspc::hideInheritedOptions();
  // One option holds all passes.
  for (StringRef name :
       {"dspc-schedule", "pass-pipeline", "split-input-file",
        "verify-diagnostics", "mlir-print-debuginfo", "mlir-print-ir-after-all",
        "mlir-print-ir-after-change", "mlir-timing"})
    if (cl::Option *option = cl::getRegisteredOptions().lookup(name))
      option->setHiddenFlag(cl::NotHidden);
}

int main(int argc, char **argv) {
  InitLLVM lifetime(argc, argv);
  mlir::DialectRegistry registry;
  dspc::registerInputDialects(registry);
  dspc::registerPasses();
  // Upstream's hundreds of passes would bury ours; --help-hidden lists them.
  if (none_of(ArrayRef(argv, argc), [](StringRef arg) {
        return is_contained({"--help", "-help", "-h"}, arg);
      }))
    mlir::registerAllPasses();
  std::string overview =
      mlir::registerCLIOptions("dspc's passes on textual IR\n", registry);
  hideRareOptions();
  dspc::describeTool(
      "dspc-opt", "dspc -O3 --emit=specialized filter.c\n"
                  "dspc-opt filter.mlir --dspc-to-affine --dspc-to-scheduled");

  cl::opt<bool> specialize(
      "dspc-specialize",
      cl::desc("Read LLVM IR, and clone functions on constant arguments"));
  dspc::SpecializePass specializePass;
  cl::opt<unsigned, true> maxSize(
      "specialize-max-size", cl::location(specializePass.options.maxSize),
      cl::desc("The most operations of a function that is cloned"));
  cl::opt<unsigned, true> minShare(
      "specialize-min-share", cl::location(specializePass.options.minShare),
      cl::desc("The least percentage of calls that must pass constants in the "
               "same positions"));
  cl::opt<bool> recover("dspc-recover",
                        cl::desc("Read LLVM IR, and copy each nest into a "
                                 "function with counted loops"));
  cl::list<std::string> disabled(
      "dspc-disable", cl::CommaSeparated, cl::value_desc("name"),
      cl::desc("Switch off these rewrites of --dspc-recover"));
  dspc::RecoverPass recoverPass;
  cl::opt<unsigned, true> maxVersions(
      "dspc-max-versions", cl::location(recoverPass.rewrites.maxVersions),
      cl::desc("The most constant-value versions of one nest"));
  cl::opt<std::string> machineName(
      "machine", cl::value_desc("name|file"),
      cl::desc("The machine for the options that name one"));
  cl::opt<bool> findParallel(
      "dspc-find-parallel",
      cl::desc(
          "Read LLVM IR, and write the loops to map on --machine as MLIR"));
  cl::opt<unsigned> cores("cores",
                          cl::desc("The cores for --dspc-find-parallel"));
  cl::opt<bool> force(
      "dspc-force", cl::desc("Let --dspc-find-parallel take short loops too"));
  cl::opt<bool> pad("dspc-pad",
                    cl::desc("Read RISC-V assembly, and insert NOPs"));
  cl::opt<bool> isWhole("dspc-whole-program",
                        cl::desc("Let --dspc-pad take its input for all code"));
  cl::opt<bool> schedule(
      "dspc-sched-delay",
      cl::desc("Read allocated machine IR, and schedule it for the latencies"));
  cl::opt<unsigned> verbosity("dspc-sched-verbose",
                              cl::desc("As dspc's -fsched-verbose"));
  auto [input, output] = mlir::parseCLIOptions(argc, argv, overview);
  for (const std::string &name : disabled)
    if (!recoverPass.rewrites.switchOff(name))
      return fail("unknown rewrite '" + name + "'; the rewrites are: " +
                  join(ArrayRef(dspc::rewriteNames), ", "));
  if (minShare > 100)
    return fail("--specialize-min-share takes a percentage from 0 to 100");

  auto isGiven = [](StringRef name) {
    return cl::getRegisteredOptions().lookup(name)->getNumOccurrences() != 0;
  };
  bool readsMlir =
      !specialize && !recover && !findParallel && !pad && !schedule;
  // All of MLIR's passes are values of one option.
  if (!readsMlir && (isGiven("dspc-schedule") || isGiven("pass-pipeline")))
    return fail("MLIR's passes cannot run along with one that reads LLVM IR, "
                "machine IR or assembly");
  if (!readsMlir && StringRef(input).ends_with(".mlir"))
    return fail(input +
                " is MLIR, but these passes read LLVM IR, machine IR or "
                "assembly; for MLIR there is --dspc-to-STAGE");
  if (pad + schedule + (specialize || recover || findParallel) > 1)
    return fail("these passes read different kinds of file");
  for (auto [name, applies, needs] :
       {std::tuple<StringRef, bool, StringRef>{"specialize-max-size",
                                               specialize, "--dspc-specialize"},
        {"specialize-min-share", specialize, "--dspc-specialize"},
        {"dspc-disable", recover, "--dspc-recover"},
        {"dspc-max-versions", recover, "--dspc-recover"},
        {"machine", pad || schedule || findParallel,
         "--dspc-pad, --dspc-sched-delay or --dspc-find-parallel; MLIR names "
         "its machine in the attribute dsp.machine"},
        {"cores", findParallel, "--dspc-find-parallel"},
        {"dspc-force", findParallel,
         "--dspc-find-parallel; a stage takes =force"},
        {"dspc-whole-program", pad, "--dspc-pad"},
        {"dspc-sched-verbose", schedule, "--dspc-sched-delay"}})
    if (isGiven(name) && !applies)
      return fail("--" + name + " applies only with " + needs);

  std::optional<dspc::Machine> machine;
  if (pad || schedule || findParallel) {
    if (machineName.empty())
      return fail("--dspc-pad, --dspc-sched-delay and --dspc-find-parallel "
                  "need --machine");
    if (Error error = dspc::loadMachine(machineName).moveInto(machine))
      return fail(toString(std::move(error)));
    if (cores > machine->cores)
      return fail("the machine has only " + Twine(machine->cores) + " cores");
  }
  if (pad)
    return write(dspc::padFile(input, *machine, isWhole), output);
  if (schedule)
    return write(dspc::scheduleFile(input, *machine, verbosity), output);

  ModulePassManager passes;
  if (specialize)
    passes.addPass(dspc::SpecializePass(specializePass));
  if (recover)
    passes.addPass(dspc::RecoverPass(recoverPass));
  auto print = [&](Module &module,
                   FunctionAnalysisManager &fam) -> Expected<std::string> {
    if (!findParallel)
      return to_string(module);
    dspc::PipelineOptions options = {.force = force,
                                     .machine = &*machine,
                                     .cores =
                                         cores != 0 ? cores : machine->cores};
    dspc::SourceNames names;
    dspc::Session session(fam, options, names);
    return dspc::printParallelLoops(module, session);
  };
  if (findParallel || !passes.isEmpty())
    return runOnLlvmIr(passes, input, output, print);
  return runOnMlir(input, output, registry);
}

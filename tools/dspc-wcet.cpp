//===- dspc-wcet.cpp - Bounds the cycles of a function of a program -------===//

#include "timing/wcet/Wcet.h"
#include "tools/Help.h"
#include "tools/Output.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace dspc;

enum ExitStatus { Bounded, Unbounded, BadInput };

static cl::OptionCategory category("Options");
static cl::opt<std::string> programPath(cl::Positional, cl::desc("PROG.elf"),
                                        cl::Required, cl::cat(category));
static cl::opt<std::string>
    machineName("machine", cl::desc("A shipped machine, or a machine file"),
                cl::value_desc("name|file"), cl::Required, cl::cat(category));
static cl::opt<std::string> entry(
    "entry", cl::value_desc("function"),
    cl::desc(
        "The function to bound; by default the one with an entrypoint pragma"),
    cl::cat(category));
static cl::opt<std::string> annotations(
    "annotations", cl::value_desc("file"),
    cl::desc(
        "What the analysis cannot find, such as loop bounds and call targets"),
    cl::cat(category));
static cl::opt<std::string>
    jsonPath("json", cl::value_desc("file"),
             cl::desc("Write the result as JSON; - is stdout"),
             cl::cat(category));
static cl::opt<std::string>
    graphPath("graph", cl::value_desc("file"),
              cl::desc("Draw the control flow with the worst path, as .svg, "
                       ".png, .pdf or Graphviz text"),
              cl::cat(category));
static cl::opt<bool> noContexts(
    "no-contexts",
    cl::desc("Give each loop one bound for all calls of its function"),
    cl::cat(category));

static cl::opt<unsigned> effort(
    "effort", cl::value_desc("n"), cl::init(wcet::Options().effort),
    cl::desc(
        "Spend n million steps on unrolling, up to 100; the default is 20"),
    cl::cat(category));

static Error draw(const wcet::Result &result, StringRef path) {
  auto print = [&](raw_ostream &os) { wcet::printDot(result, os); };
  std::string format = sys::path::extension(path).ltrim('.').lower();
  if (!is_contained({"svg", "png", "pdf"}, format))
    return writeFile(path, print);
  ErrorOr<std::string> dot = sys::findProgramByName("dot");
  if (!dot)
    return createStringError("a picture needs Graphviz's dot, from the package "
                             "graphviz; a .dot file does not");
  SmallString<128> source, picture;
  for (SmallString<128> *name : {&source, &picture})
    if (std::error_code problem =
            sys::fs::createTemporaryFile("dspc-wcet", "", *name))
      return createFileError("a temporary file", problem);
  FileRemover removeSource(source), removePicture(picture);
  sys::RemoveFileOnSignal(source);
  sys::RemoveFileOnSignal(picture);
  if (Error error = writeFile(source, print))
    return error;
  if (sys::ExecuteAndWait(*dot,
                          {"dot", "-T" + format, "-o", picture, source}) != 0)
    return createStringError("Graphviz has failed to draw " + path);
  auto bytes = MemoryBuffer::getFile(picture);
  if (!bytes)
    return createFileError(picture, bytes.getError());
  return writeFile(path, (*bytes)->getBuffer());
}

static Expected<ExitStatus> run() {
  Expected<Machine> machine = loadMachine(machineName);
  if (!machine)
    return machine.takeError();
  Expected<wcet::Result> result = wcet::analyze(
      *machine, programPath, {entry, annotations, !noContexts, effort});
  if (!result)
    return result.takeError();
  for (const wcet::Problem &warning : result->warnings)
    wcet::printProblem(warning, "warning", errs());
  for (const wcet::Problem &problem : result->problems)
    wcet::printProblem(problem, "error", errs());
  if (!result->cycles)
    return Unbounded;
  if (Error error =
          graphPath.empty() ? Error::success() : draw(*result, graphPath))
    return error;
  if (Error error = jsonPath.empty()
                        ? Error::success()
                        : writeFile(jsonPath, [&](raw_ostream &os) {
                            wcet::printJson(*result, os);
                          }))
    return error;
  if (jsonPath != "-" && graphPath != "-")
    wcet::printText(*result, outs());
  return Bounded;
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(category);
  describeTool("dspc-wcet",
               "dspc -O2 --machine=mcu-rv32 prog.c -o prog.elf\n"
               "dspc-wcet --machine=mcu-rv32 prog.elf --entry=task");
  if (!cl::ParseCommandLineOptions(
          argc, argv,
          "Bounds the cycles of one call of a function, without running it\n",
          &errs()))
    return BadInput;
  Expected<ExitStatus> status = run();
  if (status)
    return *status;
  WithColor::error(errs(), "dspc-wcet") << toString(status.takeError()) << '\n';
  return BadInput;
}

//===- dspc-hazards.cpp - Checks a linked program against a machine -------===//

#include "timing/hazards/Checker.h"
#include "tools/Help.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

enum ExitStatus { Clean, Findings, BadInput };

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::OptionCategory category("Options");
  cl::opt<std::string> machineName(
      "machine", cl::desc("A shipped machine, or a machine file"),
      cl::value_desc("name|file"), cl::Required, cl::cat(category));
  cl::opt<std::string> path(cl::Positional, cl::desc("PROG.elf"), cl::Required,
                            cl::cat(category));
  cl::HideUnrelatedOptions(category);
  dspc::describeTool("dspc-hazards",
                     "dspc -O2 --machine=exposed-rv32 prog.c -o prog.elf\n"
                     "dspc-hazards --machine=exposed-rv32 prog.elf");
  if (!cl::ParseCommandLineOptions(
          argc, argv,
          "Checks every path of a RISC-V program for pipeline hazards\n",
          &errs()))
    return BadInput;

  auto reject = [](Error error) {
    WithColor::error(errs(), "dspc-hazards")
        << toString(std::move(error)) << '\n';
    return BadInput;
  };
  auto machine = dspc::loadMachine(machineName);
  if (!machine)
    return reject(machine.takeError());
  auto program = dspc::isa::Program::load(path, *machine);
  if (!program)
    return reject(program.takeError());
  return dspc::hazards::checkProgram(*program, *machine, outs()) ? Clean
                                                                 : Findings;
}

//===- TextPasses.cpp - dspc-opt's passes on assembly and machine IR ------===//

#include "tools/TextPasses.h"

#include "passes/riscv/Pad.h"

#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace dspc;

Expected<std::string> dspc::padFile(StringRef input, const Machine &machine,
                                    bool isWhole) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      MemoryBuffer::getFileOrSTDIN(input);
  if (!file)
    return createFileError(input, file.getError());
  riscv::Assembler assembler(machine);
  riscv::Source source = {input.str(), (*file)->getBuffer().str()};
  if (Error error = assembler.expand(source, {}).moveInto(source.text))
    return error;
  Expected<std::vector<std::string>> padded =
      riscv::pad(assembler, source, machine.pipeline, {.isWhole = isWhole});
  if (!padded)
    return padded.takeError();
  return padded->front();
}

Expected<std::string> dspc::scheduleFile(StringRef input,
                                         const Machine &machine,
                                         unsigned verbosity) {
  riscv::Assembler assembler(machine);
  LLVMInitializeRISCVTarget();
  initializeAnalysis(*PassRegistry::getPassRegistry());
  initializeCodeGen(*PassRegistry::getPassRegistry());
  TargetOptions options;
  options.MCOptions = assembler.options;
  std::unique_ptr<TargetMachine> target(assembler.target->createTargetMachine(
      assembler.triple, "", assembler.subtarget->getFeatureString(), options,
      std::nullopt));

  LLVMContext context;
  SMDiagnostic problem;
  std::unique_ptr<MIRParser> parser =
      createMIRParserFromFile(input, problem, context);
  if (!parser)
    return createStringError(input + ": " + problem.getMessage());
  std::unique_ptr<Module> module =
      parser->parseIRModule([&](StringRef, StringRef) {
        return target->createDataLayout().getStringRepresentation();
      });
  legacy::PassManager passes;
  auto *functions = new MachineModuleInfoWrapperPass(target.get());
  passes.add(functions);
  if (!module || parser->parseMachineFunctions(*module, functions->getMMI()))
    return createStringError(input + " is not valid machine IR");

  std::string text;
  raw_string_ostream os(text);
  passes.add(riscv::createLateScheduler({machine.pipeline, verbosity}));
  passes.add(createPrintMIRPass(os));
  passes.run(*module);
  return text;
}

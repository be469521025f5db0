//===- BackEnd.cpp - Schedule and pad what clang's back end makes ---------===//
//
// Padding works on assembly text, where calls, atomics and inline assembly have
// all become plain instructions, and debug info still refers to labels.
//
//===----------------------------------------------------------------------===//

#include "tools/machine/BackEnd.h"

#include "passes/riscv/DelayScheduling.h"
#include "tools/machine/Objects.h"

#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace dspc;

MachineBackEnd::MachineBackEnd(clang::CompilerInstance &compiler,
                               const Flags &flags, bool isTuned)
    : compiler(compiler), flags(flags) {
  if (!flags.machine)
    return;
  if (flags.delay == Delay::Schedule ||
      (flags.delay == Delay::Default && (flags.padsHazards() || isTuned)))
    scheduling.emplace(
        [&flags](TargetMachine &, PassManagerBase &, TargetPassConfig *config) {
          riscv::useDelayScheduling(
              *config, {flags.machine->pipeline, flags.delayVerbosity});
        });

  clang::FrontendOptions &frontend = compiler.getFrontendOpts();
  wantsObject = frontend.ProgramAction == clang::frontend::EmitObj;
  if (!flags.pads() ||
      (!wantsObject && frontend.ProgramAction != clang::frontend::EmitAssembly))
    return;
  sys::fs::createUniquePath("dspc-%%%%%%%%%%%%.s", unpadded,
                            /*MakeAbsolute=*/true);
  remover.setFile(unpadded);
  sys::RemoveFileOnSignal(unpadded);
  output = std::exchange(frontend.OutputFile, std::string(unpadded));
  frontend.ProgramAction = clang::frontend::EmitAssembly;
}

Error MachineBackEnd::finish() {
  if (unpadded.empty())
    return Error::success();
  ErrorOr<std::unique_ptr<MemoryBuffer>> text = MemoryBuffer::getFile(unpadded);
  if (!text)
    return createFileError(unpadded, text.getError());
  const clang::TargetOptions &target = compiler.getTargetOpts();
  riscv::Assembler assembler(Triple(target.Triple), target.FeaturesAsWritten,
                             target.ABI);
  return writePadded(
      assembler,
      {compiler.getCodeGenOpts().MainFileName, (*text)->getBuffer().str()},
      flags, output.empty() ? "-" : output, wantsObject);
}

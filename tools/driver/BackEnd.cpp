//===- BackEnd.cpp - Schedule and pad what clang's back end makes ---------===//
//
// Padding works on assembly text, where calls, atomics and inline assembly have
// all become plain instructions, and debug info still refers to labels.
//
//===----------------------------------------------------------------------===//

#include "tools/driver/BackEnd.h"

#include "passes/riscv/DelayScheduling.h"
#include "tools/link/Objects.h"

#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace llvm;
using namespace dspc;

/// LLVM prints two things with DWARF 5 that its own parser rejects: a second
/// number for the main file, which it takes for file 0 again, and line 0 of a
/// file 1 that it has not declared.
static std::string mendFileNumbers(StringRef text) {
  std::string mended;
  std::optional<StringRef> mainFile;
  bool hasFileOne = false;
  while (!text.empty()) {
    StringRef line;
    std::tie(line, text) = text.split('\n');
    if (line.starts_with("\t.file\t")) {
      auto [folder, name] = line.split("\" \"");
      hasFileOne |= line.starts_with("\t.file\t1 ");
      if (line.starts_with("\t.file\t0 ")) {
        mainFile = name;
      } else if (!name.empty() && name == mainFile) {
        mended.append(folder).push_back('/');
        line = name;
      }
    } else if (mainFile && !hasFileOne && line.consume_front("\t.loc\t1 ")) {
      mended += "\t.loc\t0 ";
    }
    mended.append(line).push_back('\n');
  }
  return mended;
}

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
  unpadded.emplace(frontend.OutputFile, "s");
  frontend.ProgramAction = clang::frontend::EmitAssembly;
  // Comments would be half of the text, which is read several times.
  if (wantsObject)
    compiler.getCodeGenOpts().AsmVerbose = false;
}

Error MachineBackEnd::finish() {
  if (!unpadded)
    return Error::success();
  ErrorOr<std::unique_ptr<MemoryBuffer>> text =
      MemoryBuffer::getFile(unpadded->temporary);
  if (!text)
    return createFileError(unpadded->temporary, text.getError());
  const clang::TargetOptions &target = compiler.getTargetOpts();
  riscv::Assembler assembler(Triple(target.Triple), target.FeaturesAsWritten,
                             target.ABI);
  return writePadded(assembler,
                     {compiler.getCodeGenOpts().MainFileName,
                      mendFileNumbers((*text)->getBuffer())},
                     flags, unpadded->destination, wantsObject);
}

//===- Annotations.cpp - Fuzz the reader of annotation files --------------===//

#include "timing/wcet/Annotations.h"
#include "test/fuzz/parsers/Support.h"

using namespace dspc;

/// The annotations are about program.elf in the current folder.
void parse(llvm::StringRef input) {
  static isa::Program program = llvm::ExitOnError("error: ")(
      isa::Program::load("program.elf", usualMachine()));
  if (auto annotations =
          ifRead(wcet::Annotations::read(fileWith(input), program))) {
    annotations->forLoop(program.entry(), {"program.c", 1}, true);
    annotations->targetsOf(program.entry());
    annotations->unused();
  }
}

//===- Elf.cpp - Fuzz the readers of programs and their flow facts --------===//

#include "test/fuzz/parsers/Support.h"
#include "timing/isa/FlowFacts.h"
#include "timing/isa/Program.h"

using namespace dspc::isa;

void parse(llvm::StringRef input) {
  std::string path = fileWith(input);
  ifRead(FlowFacts::read(path));
  std::optional<Program> program = ifRead(Program::load(path, usualMachine()));
  if (!program)
    return;
  program->describe(program->entry());
  for (const Symbol &symbol : program->symbols().take_front(8)) {
    program->describe(symbol.address);
    program->isMarkedAsData(symbol.address);
    program->read(symbol.address, 4);
  }
}

//===- Machine.cpp - Fuzz the reader of machine files ---------------------===//

#include "test/fuzz/parsers/Support.h"

void parse(llvm::StringRef input) {
  ifRead(dspc::parseMachine("input.yaml", input.str()));
}

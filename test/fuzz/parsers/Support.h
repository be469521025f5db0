//===- Support.h - What the parsers' fuzzers share ------------------------===//

#ifndef DSPC_TEST_FUZZ_PARSERS_SUPPORT_H
#define DSPC_TEST_FUZZ_PARSERS_SUPPORT_H

#include "machines/Machine.h"

/// Each fuzzer defines this.
void parse(llvm::StringRef input);

/// The path of a file that holds `input` until the next call.
std::string fileWith(llvm::StringRef input);

/// The machine that the ELF files are for.
const dspc::Machine &usualMachine();

/// The value, if there is one. An error has to have a message.
template <typename T> std::optional<T> ifRead(llvm::Expected<T> result) {
  if (result)
    return std::move(*result);
  if (toString(result.takeError()).empty())
    abort();
  return std::nullopt;
}

#endif

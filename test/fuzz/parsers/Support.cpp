//===- Support.cpp - What the parsers' fuzzers share ----------------------===//

#include "test/fuzz/parsers/Support.h"

#include <sys/mman.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  parse({data, size});
  return 0;
}

/// LLVM's headers poison its allocators, which its library never undoes.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_leaks=0";
}

std::string fileWith(llvm::StringRef input) {
  static int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 ||
      pwrite(file, input.data(), input.size(), 0) != std::ssize(input))
    abort();
  return "/proc/self/fd/" + std::to_string(file);
}

const dspc::Machine &usualMachine() {
  static dspc::Machine machine = llvm::cantFail(dspc::loadMachine("mcu-rv32"));
  return machine;
}

//===- dspc.cpp - The compiler's entry point ------------------------------===//

#include "tools/driver/Driver.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Signals.h"

int main(int argc, const char **argv) {
  llvm::InitLLVM init(argc, argv);
  int status = dspc::runDriver(llvm::ArrayRef(argv, argc));
  // On a full disk, clang leaves its unfinished files to these.
  if (status != EXIT_SUCCESS)
    llvm::sys::RunInterruptHandlers();
  return status;
}

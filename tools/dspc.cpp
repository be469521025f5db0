//===- dspc.cpp - The compiler's entry point ------------------------------===//

#include "tools/Driver.h"

#include "llvm/Support/InitLLVM.h"

int main(int argc, const char **argv) {
  llvm::InitLLVM init(argc, argv);
  return dspc::runDriver(llvm::ArrayRef(argv, argc));
}

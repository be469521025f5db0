//===- Prerequisites.cpp - Name the package behind a missing file ---------===//

#include "tools/driver/Prerequisites.h"

#include "clang/Options/OptionUtils.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

void dspc::noteMissingPackages(bool isBareMetal, raw_ostream &os) {
  auto require = [&](const Twine &path, StringRef package) {
    if (!sys::fs::exists(path))
      os << "dspc: note: " << path << " is missing; install the package "
         << package << '\n';
  };
  require(DSPC_CLANG_PATH, "clang-22");
  require(clang::GetResourcesPath(DSPC_CLANG_PATH) + "/include/stddef.h",
          "libclang-common-22-dev");
  if (!isBareMetal)
    return;
  if (!sys::findProgramByName("ld.lld"))
    require(sys::path::parent_path(DSPC_CLANG_PATH) + "/ld.lld", "lld-22");
  require(DSPC_PICOLIBC_PATH "/include/stdio.h",
          "picolibc-riscv64-unknown-elf");
}

//===- Dependency.cpp - Tell build tools about the machine file -----------===//
//
// make, Ninja and ccache's depend mode read the dependency file. ccache's other
// modes read the output of -E: the direct one hashes the files that its line
// markers name, and the last resort hashes that output itself. So -E includes
// the machine file, as a header that holds only a marker with its hash:
//
//   # 1 "./core.yaml" 1
//   # 1 "<machine 9F2C41D07B6E3A58>"
//
//===----------------------------------------------------------------------===//

#include "tools/driver/Dependency.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

/// Not so for a pipe, nor for a shipped machine that a file, such as the
/// program being built, is named after.
static bool comesFromFile(const dspc::Machine &machine) {
  if (!sys::fs::is_regular_file(machine.name))
    return false;
  auto file = MemoryBuffer::getFile(machine.name);
  return file && (*file)->getBuffer() == machine.description;
}

void dspc::dependOnMachineFile(clang::CompilerInstance &compiler,
                               const Machine &machine) {
  // Shipped machines change only with dspc itself.
  if (!comesFromFile(machine))
    return;
  const clang::PreprocessorOutputOptions &output =
      compiler.getPreprocessorOutputOpts();
  bool printsMarkers = compiler.getFrontendOpts().ProgramAction ==
                           clang::frontend::PrintPreprocessedInput &&
                       output.ShowCPP && output.ShowLineMarkers;
  // An #include has no way to quote these.
  if (!printsMarkers ||
      StringRef(machine.name).find_first_of("\"\n") != StringRef::npos) {
    compiler.getDependencyOutputOpts().ExtraDeps.emplace_back(
        machine.name, clang::EDK_DepFileEntry);
    return;
  }
  std::string marker = "#line 1 \"<machine " +
                       utohexstr(xxh3_64bits(machine.description)) + ">\"\n";
  clang::PreprocessorOptions &preprocessor = compiler.getPreprocessorOpts();
  preprocessor.addRemappedFile(
      machine.name, MemoryBuffer::getMemBufferCopy(marker).release());
  preprocessor.Includes.push_back(machine.name);
}

//===- Dependency.cpp - Tell build tools about further inputs -------------===//
//
// make, Ninja and ccache's depend mode read the dependency file. ccache's other
// modes read the output of -E: the direct one hashes the files that its line
// markers name, and the last resort hashes that output itself. So -E includes
// a machine file or a profile, as a header that holds only a marker with its
// hash:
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

static void dependOn(clang::CompilerInstance &compiler, const std::string &path,
                     StringRef kind, function_ref<uint64_t()> hash) {
  const clang::PreprocessorOutputOptions &output =
      compiler.getPreprocessorOutputOpts();
  bool printsMarkers = compiler.getFrontendOpts().ProgramAction ==
                           clang::frontend::PrintPreprocessedInput &&
                       output.ShowCPP && output.ShowLineMarkers;
  // An #include has no way to quote these.
  if (!printsMarkers ||
      StringRef(path).find_first_of("\"\n") != StringRef::npos) {
    compiler.getDependencyOutputOpts().ExtraDeps.emplace_back(
        path, clang::EDK_DepFileEntry);
    return;
  }
  std::string marker =
      "#line 1 \"<" + kind.str() + " " + utohexstr(hash()) + ">\"\n";
  clang::PreprocessorOptions &preprocessor = compiler.getPreprocessorOpts();
  preprocessor.addRemappedFile(
      path, MemoryBuffer::getMemBufferCopy(marker).release());
  preprocessor.Includes.push_back(path);
}

void dspc::dependOnFiles(clang::CompilerInstance &compiler,
                         const Flags &flags) {
  // Shipped machines change only with dspc itself.
  if (flags.machine && comesFromFile(*flags.machine))
    dependOn(compiler, flags.machine->name, "machine",
             [&] { return xxh3_64bits(flags.machine->description); });
  if (sys::fs::is_regular_file(flags.profileIn))
    dependOn(compiler, flags.profileIn.str(), "profile", [&] {
      ErrorOr<MD5::MD5Result> sum = sys::fs::md5_contents(flags.profileIn);
      return sum ? sum->low() : 0;
    });
}

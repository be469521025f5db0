//===- TextFile.cpp - Read a file that has a limit of size ----------------===//

#include "machines/TextFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

Expected<std::string> dspc::readUpTo(StringRef path, size_t limit) {
  Expected<sys::fs::file_t> file = sys::fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  scope_exit close([&] { std::ignore = sys::fs::closeFile(*file); });
  std::string text;
  std::array<char, 4096> chunk;
  for (size_t count = 1; count != 0 && text.size() <= limit;) {
    if (Error error = sys::fs::readNativeFile(*file, chunk).moveInto(count))
      return error;
    text.append(chunk.data(), count);
  }
  return text;
}

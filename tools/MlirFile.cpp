//===- MlirFile.cpp - Read a file of MLIR as editors save it --------------===//

#include "tools/MlirFile.h"

#include "machines/TextFile.h"

using namespace llvm;

static constexpr size_t maxMebibytes = 1024;

Expected<std::string> dspc::readMlir(StringRef path) {
  Expected<std::string> text =
      readUpTo(path == "-" ? "/dev/stdin" : path, maxMebibytes << 20);
  if (!text)
    return createStringError(path + ": " + toString(text.takeError()));
  if (text->size() > maxMebibytes << 20)
    return createStringError(path + ": it is larger than " +
                             Twine(maxMebibytes) + " MiB");
  if (StringRef(*text).starts_with(byteOrderMark))
    text->erase(0, byteOrderMark.size());
  return text;
}

//===- LinkJob.cpp - What the steps of one link share ---------------------===//

#include "tools/link/LinkJob.h"

#include "llvm/Support/Regex.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace dspc;

std::string LinkJob::path(const Twine &name) const {
  std::string result = (folder + "/" + name).str();
  sys::RemoveFileOnSignal(result);
  return result;
}

Expected<InputObject> LinkJob::read(const Twine &file, StringRef name) const {
  ErrorOr<std::unique_ptr<MemoryBuffer>> bytes =
      MemoryBuffer::getFile(folder + "/" + file);
  if (!bytes)
    return createFileError(name, bytes.getError());
  return InputObject::read({(*bytes)->getBuffer(), name});
}

void LinkJob::remarkMissed(const Twine &message) const {
  bool isWanted = false;
  for (StringRef flag : flags.linkFlags)
    if (flag.consume_front("-Rpass-missed="))
      isWanted = Regex(flag).match("dspc");
    else if (flag == "-Rpass-missed" || flag == "-Reverything")
      isWanted = true;
    else if (flag == "-Rno-pass-missed" || flag == "-Rno-everything")
      isWanted = false;
  if (isWanted)
    WithColor::remark(errs(), "dspc") << message << " [-Rpass-missed=dspc]\n";
}

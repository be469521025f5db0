//===- Output.cpp - Files that appear whole or not at all -----------------===//

#include "tools/Output.h"

using namespace llvm;
using namespace dspc;

static Error blame(StringRef path, std::error_code problem) {
  return problem ? createFileError(path, problem) : Error::success();
}

Output::~Output() {
  std::ignore = closeStream();
  if (temporary)
    consumeError(temporary->discard());
}

Error Output::open(StringRef name) {
  path = name;
  if (name == "-" || sys::fs::is_symlink_file(name) ||
      (sys::fs::exists(name) && !sys::fs::is_regular_file(name))) {
    std::error_code problem;
    os = std::make_unique<raw_fd_ostream>(name, problem);
    return blame(path, problem);
  }
  if (Error error =
          sys::fs::TempFile::create(name + "-%%%%%%%%.tmp").moveInto(temporary))
    return createFileError(path, std::move(error));
  os = std::make_unique<raw_fd_ostream>(temporary->FD, /*shouldClose=*/false);
  return Error::success();
}

std::error_code Output::closeStream() {
  if (!os)
    return {};
  os->flush();
  std::error_code problem = os->error();
  os->clear_error();
  os.reset();
  return problem;
}

Error Output::keep() {
  std::error_code problem = closeStream();
  if (!problem && temporary) {
    problem = errorToErrorCode(temporary->keep(path));
    temporary.reset();
  }
  return blame(path, problem);
}

Error dspc::writeFile(StringRef path, function_ref<void(raw_ostream &)> print) {
  Output output;
  if (Error error = output.open(path))
    return error;
  print(*output.stream());
  return output.keep();
}

Error dspc::writeFile(StringRef path, StringRef bytes) {
  return writeFile(path, [&](raw_ostream &os) { os << bytes; });
}

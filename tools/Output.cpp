//===- Output.cpp - Files that appear whole or not at all -----------------===//

#include "tools/Output.h"

#include <filesystem>

using namespace llvm;
using namespace dspc;

static Error blame(StringRef path, std::error_code problem) {
  return problem ? createFileError(path, problem) : Error::success();
}

/// Writes out and drops `os`, which would end the program over an unread error.
static std::error_code finish(std::unique_ptr<raw_fd_ostream> os) {
  if (!os)
    return {};
  os->flush();
  std::error_code problem = os->error();
  os->clear_error();
  return problem;
}

/// The file that `name` leads to, whether or not it exists. A link under /proc
/// is not followed, as it stands for a file that a process has open.
static std::string followLinks(StringRef name) {
  namespace fs = std::filesystem;
  constexpr int maxLinks = 40;
  fs::path path = name.str();
  std::error_code problem;
  for (int links = 0; links < maxLinks && fs::is_symlink(path, problem);
       ++links) {
    fs::path folder =
        fs::canonical(fs::absolute(path, problem).parent_path(), problem);
    if (folder.native().starts_with("/proc/"))
      break;
    path = folder / fs::read_symlink(path, problem);
  }
  return path;
}

Output::~Output() {
  std::ignore = finish(std::move(os));
  if (temporary)
    consumeError(temporary->discard());
}

Error Output::open(StringRef name) {
  path = name;
  target = followLinks(name);
  if (name == "-" || sys::fs::is_symlink_file(target) ||
      (sys::fs::exists(target) && !sys::fs::is_regular_file(target))) {
    std::error_code problem;
    os = std::make_unique<raw_fd_ostream>(name, problem);
    return blame(path, problem);
  }
  if (Error error = sys::fs::TempFile::create(target + "-%%%%%%%%.tmp")
                        .moveInto(temporary))
    return createFileError(path, std::move(error));
  os = std::make_unique<raw_fd_ostream>(temporary->FD, /*shouldClose=*/false);
  return Error::success();
}

Error Output::keep() {
  std::error_code problem = finish(std::move(os));
  if (!problem && temporary) {
    problem = errorToErrorCode(temporary->keep(target));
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

Error dspc::appendToFile(StringRef path,
                         function_ref<void(raw_ostream &)> print) {
  std::error_code problem;
  auto os = std::make_unique<raw_fd_ostream>(path, problem, sys::fs::OF_Append);
  if (problem)
    return blame(path, problem);
  print(*os);
  return blame(path, finish(std::move(os)));
}

//===- Confinement.cpp - Which of the host's files a program may change ---===//

#include "timing/sim/Confinement.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace dspc::sim;
namespace fs = std::filesystem;

static constexpr size_t maxRefusals = 10;
/// As Linux has it.
static constexpr unsigned maxLinks = 40;

Confinement::Confinement(ArrayRef<std::string> others) {
  SmallString<64> temporary;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, temporary);
  std::vector<std::string> names = {".", temporary.str().str()};
  append_range(names, others);
  for (const std::string &name : names) {
    std::error_code problem;
    if (fs::path folder = fs::canonical(name, problem); !problem)
      folders.push_back(std::move(folder));
  }
}

/// Resolves all but the last part. A missing folder stays as it is, and the
/// operation then fails by itself.
static fs::path resolveFolder(fs::path name) {
  std::error_code problem;
  name = fs::absolute(name, problem);
  while (name.has_relative_path() && !name.has_filename())
    name = name.parent_path();
  fs::path folder = fs::canonical(name.parent_path(), problem);
  return problem ? name : (folder / name.filename()).lexically_normal();
}

/// As the system would read it.
static std::string upToNul(StringRef name) {
  return name.split('\0').first.str();
}

std::optional<std::string> Confinement::admit(StringRef name,
                                              const fs::path &resolved) {
  if (any_of(folders, [&](const fs::path &folder) {
        auto [own, rest] = std::ranges::mismatch(folder, resolved);
        return own == folder.end() && rest != resolved.end() && !rest->empty();
      }))
    return resolved.string();
  if (refusals.size() < maxRefusals && !is_contained(refusals, name))
    refusals.emplace_back(name);
  return std::nullopt;
}

std::optional<std::string> Confinement::fileToWrite(StringRef name) {
  if (is_contained({"/dev/null", "/dev/stdout", "/dev/stderr"}, name))
    return name.str();
  fs::path path = resolveFolder(upToNul(name));
  for (unsigned links = 0; links < maxLinks; ++links) {
    std::error_code isNoLink;
    fs::path target = fs::read_symlink(path, isNoLink);
    if (isNoLink)
      return admit(name, path);
    path = resolveFolder(path.parent_path() / target);
  }
  return std::nullopt;
}

std::optional<std::string> Confinement::entryToChange(StringRef name) {
  return admit(name, resolveFolder(upToNul(name)));
}

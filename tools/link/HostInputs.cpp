//===- HostInputs.cpp - The files of a link on the host -------------------===//

#include "tools/link/HostInputs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/IRObjectFile.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace dspc;

HostInputs::HostInputs(ArrayRef<const char *> given)
    : args(given.begin(), given.end()) {
  auto valueAt = [&](size_t i, StringRef joined) {
    return joined.empty() && i + 1 < args.size() ? StringRef(args[i + 1])
                                                 : joined;
  };
  for (auto [i, text] : enumerate(args)) {
    StringRef arg = text;
    isShared |= is_contained({"-shared", "--shared", "-Bshareable"}, arg);
    if (arg.consume_front("-L") || arg.consume_front("--library-path="))
      folders.emplace_back(valueAt(i, arg));
    else if (StringRef option = arg.ltrim('-');
             arg != option &&
             (option.consume_front("wrap") || option.consume_front("defsym")))
      definers[valueAt(i, option.ltrim('=')).split('=').first] = nullptr;
  }
  for (auto [i, text] : enumerate(args)) {
    StringRef arg = text;
    if (arg.consume_front("-l") || arg.consume_front("--library="))
      addLibrary(valueAt(i, arg), arg.empty() ? args.size() + i : i);
    else if (!arg.starts_with("-") &&
             (i == 0 || !is_contained({"-o", "-plugin", "-l"}, args[i - 1])))
      addFile(arg, i, /*mayReplace=*/true);
  }
}

void HostInputs::addLibrary(StringRef name, size_t argument) {
  SmallVector<std::string> found;
  for (StringRef folder : folders)
    for (const std::string &file :
         name.starts_with(":")
             ? SmallVector<std::string>{name.drop_front().str()}
             : SmallVector<std::string>{("lib" + name + ".so").str(),
                                        ("lib" + name + ".a").str()})
      if (std::string path = (folder + "/" + file).str(); sys::fs::exists(path))
        found.push_back(path);
  // Between a shared and a static one, only the linker knows its choice.
  bool isSure = argument < args.size() && !found.empty() &&
                StringRef(found.front()).ends_with(".a");
  for (StringRef path : ArrayRef(found).take_front(isSure ? 1 : found.size()))
    addFile(path, argument, isSure);
}

/// Any word of a linker script, such as `libm.so`, may name a further input.
void HostInputs::addScript(StringRef text) {
  SmallVector<StringRef> words;
  SplitString(text, words, " \t\r\n(),\"");
  for (StringRef word : words)
    if (word.consume_front("-l")) {
      addLibrary(word, args.size());
    } else if (word.contains(".so") || word.ends_with(".a") ||
               word.ends_with(".o")) {
      addFile(word, args.size(), /*mayReplace=*/false);
      addLibrary((":" + word).str(), args.size());
    }
}

void HostInputs::addFile(StringRef path, size_t argument, bool mayReplace) {
  sys::fs::UniqueID id;
  if (!sys::fs::is_regular_file(path) || sys::fs::getUniqueID(path, id))
    return;
  auto [first, isNew] = firstUses.try_emplace(id, argument);
  if (mayReplace)
    files[argument] = {first->second, path.str()};
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!isNew || !file)
    return;
  if (identify_magic((*file)->getBuffer()) == file_magic::unknown)
    return addScript((*file)->getBuffer());
  if (identify_magic((*file)->getBuffer()) != file_magic::archive)
    return addObject(**file, path, argument, std::nullopt, mayReplace);
  Error error = Error::success();
  object::Archive archive(**file, error);
  size_t position = 0;
  if (!error)
    for (const object::Archive::Child &child : archive.children(error)) {
      if (std::optional<MemoryBufferRef> bytes =
              expectedToOptional(child.getMemoryBufferRef()))
        addObject(*bytes,
                  (path + "(" + bytes->getBufferIdentifier() + ")").str(),
                  argument, position, mayReplace);
      ++position;
    }
  consumeError(std::move(error));
}

void HostInputs::addObject(MemoryBufferRef bytes, StringRef name,
                           size_t argument, std::optional<size_t> member,
                           bool mayReplace) {
  auto define = [&](StringRef symbol, const HostUnit *unit) {
    if (auto [entry, isNew] = definers.try_emplace(symbol, unit); !isNew)
      entry->second = nullptr;
  };
  if (identify_magic(bytes.getBuffer()) == file_magic::bitcode) {
    std::optional<Summary> summary =
        mayReplace ? expectedToOptional(Summary::read(bytes)) : std::nullopt;
    const HostUnit *unit =
        summary && !summary->isEmpty()
            ? &units.emplace_back(
                  HostUnit{name.str(), std::move(*summary), argument, member})
            : nullptr;
    StringSet<> offered;
    if (unit)
      offered.insert_range(unit->summary.offered);
    // A program may replace what a shared library exports.
    if (std::optional<object::IRSymtabFile> table =
            expectedToOptional(object::readIRSymtab(bytes)))
      for (const irsymtab::Reader::SymbolRef &symbol :
           table->TheReader.symbols())
        if (symbol.isGlobal() && !symbol.isUndefined())
          define(symbol.getName(),
                 offered.contains(symbol.getName()) &&
                         (!isShared || symbol.getVisibility() !=
                                           GlobalValue::DefaultVisibility)
                     ? unit
                     : nullptr);
    return;
  }
  auto native = expectedToOptional(object::ObjectFile::createObjectFile(bytes));
  const auto *elf =
      native ? dyn_cast<object::ELFObjectFileBase>(native->get()) : nullptr;
  if (!elf)
    return;
  for (const object::ELFSymbolRef &symbol :
       elf->isRelocatableObject() ? elf->symbols()
                                  : elf->getDynamicSymbolIterators())
    if (symbol.getBinding() != ELF::STB_LOCAL &&
        !(expectedToOptional(symbol.getFlags()).value_or(0) &
          object::SymbolRef::SF_Undefined))
      define(expectedToOptional(symbol.getName()).value_or(""), nullptr);
}

const HostUnit *HostInputs::lenderOf(StringRef name) const {
  return definers.lookup(name);
}

/// Writes the archive at `from` to `to`, with some members from other paths.
static Error rewriteArchive(StringRef from, StringRef to,
                            const std::map<size_t, StringRef> &replacements) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(from);
  if (!file)
    return createFileError(from, file.getError());
  Expected<std::unique_ptr<object::Archive>> archive =
      object::Archive::create(**file);
  if (!archive)
    return archive.takeError();
  std::vector<NewArchiveMember> members;
  Error error = Error::success();
  for (const object::Archive::Child &child : (*archive)->children(error)) {
    Expected<NewArchiveMember> member =
        NewArchiveMember::getOldMember(child, /*Deterministic=*/true);
    if (!member)
      return joinErrors(member.takeError(), std::move(error));
    members.push_back(std::move(*member));
  }
  if (error)
    return error;
  // A member's name lives in its old buffer.
  std::vector<std::unique_ptr<MemoryBuffer>> old;
  for (auto [position, path] : replacements) {
    ErrorOr<std::unique_ptr<MemoryBuffer>> bytes = MemoryBuffer::getFile(path);
    if (!bytes)
      return createFileError(path, bytes.getError());
    old.push_back(std::exchange(members[position].Buf, std::move(*bytes)));
  }
  sys::RemoveFileOnSignal(to);
  return writeArchive(to, members, SymtabWritingMode::NormalSymtab,
                      object::Archive::K_GNU, /*Deterministic=*/true,
                      /*Thin=*/false);
}

Expected<std::vector<std::string>>
HostInputs::withReplacements(StringRef folder) const {
  std::vector<std::string> line = args;
  std::map<size_t, std::map<size_t, StringRef>> archives;
  for (const HostUnit &unit : units)
    if (!unit.replacement.empty() && unit.member)
      archives[unit.argument][*unit.member] = unit.replacement;
    else if (!unit.replacement.empty())
      line[unit.argument] = unit.replacement;
  for (const auto &[argument, replacements] : archives) {
    // Scripts and --exclude-libs know an archive by its name.
    StringRef from = files.at(argument).second;
    std::string own = (folder + "/archive" + Twine(argument)).str();
    if (std::error_code code = sys::fs::create_directory(own))
      return createFileError(own, code);
    line[argument] = own + "/" + sys::path::filename(from).str();
    if (Error error = rewriteArchive(from, line[argument], replacements))
      return error;
  }
  for (const auto &[argument, file] : files)
    if (file.first < line.size() && line[file.first] != args[file.first])
      line[argument] = line[file.first];
  return line;
}

//===- Inputs.cpp - The objects that a link takes in ----------------------===//

#include "tools/link/Inputs.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace llvm::object;
using namespace dspc;

using Origin = InputObject::Origin;

/// The options whose value may be the next word, and could be taken for an
/// input or matters here. One that is missing costs an error, never safety.
static constexpr StringLiteral valuedOptions[] = {"o",
                                                  "m",
                                                  "z",
                                                  "L",
                                                  "l",
                                                  "T",
                                                  "u",
                                                  "e",
                                                  "Map",
                                                  "script",
                                                  "library",
                                                  "library-path",
                                                  "wrap",
                                                  "defsym",
                                                  "entry",
                                                  "undefined",
                                                  "section-start",
                                                  "R",
                                                  "just-symbols",
                                                  "y",
                                                  "trace-symbol",
                                                  "require-defined",
                                                  "undefined-glob",
                                                  "export-dynamic-symbol"};

namespace {
struct Word {
  /// Without dashes; empty for a file.
  StringRef option, value;
  ArrayRef<std::string> spelling;
};
} // namespace

static std::vector<Word> splitWords(ArrayRef<std::string> args) {
  std::vector<Word> words;
  while (!args.empty()) {
    StringRef arg = args.front();
    auto [name, value] = arg.ltrim('-').split('=');
    size_t length = 1;
    if (!arg.starts_with("-")) {
      name = "";
      value = arg;
    } else if (is_contained(valuedOptions, name)) {
      if (!arg.contains('=') && args.size() > 1)
        value = args[length++];
    } else if (arg.size() > 2 && StringRef("lLTu").contains(arg[1])) {
      name = arg.substr(1, 1);
      value = arg.drop_front(2);
    }
    words.push_back({name, value, args.take_front(length)});
    args = args.drop_front(length);
  }
  return words;
}

static bool isScript(const Word &word) {
  // As in -Ttext=ADDRESS.
  return (word.option == "T" && !word.value.contains('=')) ||
         word.option == "script";
}

bool dspc::hasLinkerScript(ArrayRef<std::string> args) {
  return any_of(splitWords(args), isScript);
}

StringRef dspc::linkerOutput(ArrayRef<std::string> args) {
  StringRef output = "a.out";
  for (const Word &word : splitWords(args))
    if (word.option == "o")
      output = word.value;
  return output;
}

Error LinkInputs::gather(ArrayRef<std::string> args) {
  std::vector<Word> words = splitWords(args);
  for (const Word &word : words)
    if (word.option == "L" || word.option == "library-path")
      folders.emplace_back(word.value);
    else if (word.option == "wrap")
      wrapped.insert(word.value);
  redirected = wrapped;
  for (const Word &word : words)
    if (Error error = take(word.option, word.value, word.spelling))
      return error;
  wanted.push_back(entry);
  append_range(wanted, requested);
  return extractWanted();
}

Error LinkInputs::insert(size_t position, InputObject object) {
  noteSymbols(*objects.insert(objects.begin() + position, std::move(object)));
  return extractWanted();
}

Error LinkInputs::takeIfOffered(StringRef name) {
  if (any_of(libraries, [&](const Library &library) {
        return library.offers.contains(name);
      }))
    wanted.emplace_back(name);
  return extractWanted();
}

Error LinkInputs::take(StringRef option, StringRef value,
                       ArrayRef<std::string> spelling) {
  if (option.empty())
    return addFile(value);
  if (option == "l" || option == "library")
    return addLibrary(value);
  if (option == "whole-archive" || option == "no-whole-archive") {
    takesAll = option == "whole-archive";
    return Error::success();
  }
  if (option == "start-lib" || option == "end-lib") {
    isLazy = option == "start-lib";
    return Error::success();
  }
  if (option == "e" || option == "entry")
    entry = value;
  if (is_contained({"u", "undefined", "require-defined"}, option))
    requested.emplace_back(value);
  if (option == "defsym") {
    auto [name, meaning] = value.split('=');
    defined.insert(name);
    redirected.insert(name);
    requested.emplace_back(meaning);
  }
  if (auto [name, number] = value.split('='); option == "section-start") {
    number.consume_front_insensitive("0x");
    if (uint64_t address = 0; !number.getAsInteger(16, address))
      sectionStarts[name] = address;
  }
  exportsAll |= is_contained(
      {"E", "export-dynamic", "export-dynamic-symbol", "undefined-glob"},
      option);
  isRearranged |=
      is_contained({"wrap", "defsym", "T", "script", "section-start"}, option);
  append_range(options, spelling);
  return Error::success();
}

Error LinkInputs::addLibrary(StringRef name) {
  std::string file =
      name.starts_with(":") ? name.substr(1).str() : "lib" + name.str() + ".a";
  for (StringRef folder : folders)
    if (sys::fs::exists(folder + "/" + file))
      return addFile((folder + "/" + file).str());
  return createStringError("unable to find library -l" + name);
}

Error LinkInputs::addFile(StringRef path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  file_magic magic = identify_magic((*file)->getBuffer());
  if (magic == file_magic::unknown) {
    // The linker reads it as a script.
    isRearranged = mayLackObjects = true;
    options.emplace_back(path);
    return Error::success();
  }
  if (magic != file_magic::archive && !isLazy)
    return addObject(**file, Origin::File);

  Library &library = libraries.emplace_back(std::move(*file));
  if (magic != file_magic::archive) {
    append_range(libraryArgs,
                 ArrayRef<std::string>{"--start-lib", path.str(), "--end-lib"});
    Expected<InputObject> object = InputObject::read(*library.file);
    if (!object)
      return object.takeError();
    for (const InputObject::Global &global : object->globals())
      if (global.isDefined)
        library.offers.insert(global.name);
    return Error::success();
  }
  if (Error error = Archive::create(*library.file).moveInto(library.archive))
    return createFileError(path, std::move(error));
  if (takesAll)
    return addMembers(library);
  if (!library.archive->hasSymbolTable() && !library.archive->isEmpty())
    return createStringError(path + " has no index; run llvm-ranlib on it");
  libraryArgs.emplace_back(path);
  for (const Archive::Symbol &symbol : library.archive->symbols())
    library.offers.insert(symbol.getName());
  return Error::success();
}

Error LinkInputs::addMembers(Library &library) {
  Error problem = Error::success();
  for (const Archive::Child &member : library.archive->children(problem))
    if (Error error = addMember(library, member, Origin::Memory))
      return joinErrors(std::move(problem), std::move(error));
  return problem;
}

Error LinkInputs::addMember(const Library &library,
                            const Archive::Child &member, Origin origin) {
  StringRef path = library.file->getBufferIdentifier();
  Expected<MemoryBufferRef> bytes = member.getMemoryBufferRef();
  if (!bytes)
    return createFileError(path, bytes.takeError());
  return addObject({bytes->getBuffer(),
                    (path + "(" + bytes->getBufferIdentifier() + ")").str()},
                   origin);
}

Error LinkInputs::addObject(MemoryBufferRef bytes, Origin origin) {
  Expected<InputObject> object = InputObject::read(bytes, origin);
  if (!object)
    return object.takeError();
  noteSymbols(objects.emplace_back(std::move(*object)));
  return Error::success();
}

void LinkInputs::noteSymbols(const InputObject &object) {
  for (const InputObject::Global &global : object.globals()) {
    StringRef real = global.name;
    if (global.isDefined)
      defined.insert(global.name);
    else if (wrapped.contains(global.name))
      wanted.push_back("__wrap_" + global.name.str());
    else if (real.consume_front("__real_") && wrapped.contains(real))
      wanted.emplace_back(real);
    else if (!global.isWeak)
      wanted.emplace_back(global.name);
  }
}

Error LinkInputs::extractWanted() {
  for (; !wanted.empty(); wanted.pop_front())
    if (!defined.contains(wanted.front()))
      if (Error error = extract(wanted.front()))
        return error;
  return Error::success();
}

/// A symbol that nothing offers is left for the linker to report.
Error LinkInputs::extract(StringRef name) {
  auto library = find_if(libraries, [&](const Library &candidate) {
    return candidate.offers.contains(name);
  });
  if (library == libraries.end()) {
    missing.insert(name);
    return Error::success();
  }
  defined.insert(name);
  if (!library->archive)
    return addObject(*library->file, Origin::Library);
  Expected<std::optional<Archive::Child>> member =
      library->archive->findSym(name);
  return member ? addMember(*library, **member, Origin::Library)
                : member.takeError();
}

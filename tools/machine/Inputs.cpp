//===- Inputs.cpp - The objects that a link takes in ----------------------===//

#include "tools/machine/Inputs.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"

#include <deque>

using namespace llvm;
using namespace llvm::object;
using namespace dspc;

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
                                                  "just-symbols"};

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

namespace {
class Gatherer {
public:
  Expected<LinkInputs> run(ArrayRef<Word> words) {
    for (const Word &word : words)
      if (word.option == "L" || word.option == "library-path")
        folders.push_back(word.value);
      else if (word.option == "wrap")
        wrapped.insert(word.value);
    for (const Word &word : words)
      if (Error error = take(word))
        return error;
    for (; !wanted.empty(); wanted.pop_front())
      if (!defined.contains(wanted.front()))
        if (Error error = extract(wanted.front()))
          return error;
    return std::move(result);
  }

private:
  /// An archive, or an object that is only linked if it is needed.
  struct Library {
    std::unique_ptr<MemoryBuffer> file;
    std::unique_ptr<Archive> archive = nullptr;
    StringSet<> offers = {};
  };

  Error take(const Word &word) {
    StringRef option = word.option;
    if (option.empty())
      return addFile(word.value);
    if (option == "l" || option == "library")
      return addLibrary(word.value);
    if (option == "whole-archive" || option == "no-whole-archive") {
      takesAll = option == "whole-archive";
    } else if (option == "start-lib" || option == "end-lib") {
      isLazy = option == "start-lib";
    } else {
      if (is_contained({"u", "undefined", "e", "entry"}, option))
        wanted.emplace_back(word.value);
      if (option == "defsym") {
        defined.insert(word.value.split('=').first);
        wanted.emplace_back(word.value.split('=').second);
      }
      result.isRearranged |= is_contained(
          {"wrap", "defsym", "T", "script", "section-start"}, option);
      append_range(result.options, word.spelling);
    }
    return Error::success();
  }

  Error addLibrary(StringRef name) {
    std::string file = name.starts_with(":") ? name.substr(1).str()
                                             : "lib" + name.str() + ".a";
    for (StringRef folder : folders)
      if (sys::fs::exists(folder + "/" + file))
        return addFile((folder + "/" + file).str());
    return createStringError("unable to find library -l" + name);
  }

  Error addFile(StringRef path) {
    ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
    if (!file)
      return createFileError(path, file.getError());
    file_magic magic = identify_magic((*file)->getBuffer());
    if (magic == file_magic::unknown) {
      // The linker reads it as a script.
      result.isRearranged = true;
      result.options.emplace_back(path);
      return Error::success();
    }
    if (magic != file_magic::archive && !isLazy)
      return addObject((*file)->getMemBufferRef());

    Library &library = libraries.emplace_back(std::move(*file));
    if (magic != file_magic::archive)
      return forEachGlobal(*library.file, [&](StringRef name, uint32_t flags) {
        if ((flags & SymbolRef::SF_Undefined) == 0)
          library.offers.insert(name);
      });
    if (Error error = Archive::create(*library.file).moveInto(library.archive))
      return createFileError(path, std::move(error));
    if (!library.archive->hasSymbolTable() && !library.archive->isEmpty() &&
        !takesAll)
      return createStringError(path + " has no index; run llvm-ranlib on it");
    for (const Archive::Symbol &symbol : library.archive->symbols())
      library.offers.insert(symbol.getName());
    return takesAll ? addMembers(library) : Error::success();
  }

  Error addMembers(Library &library) {
    library.offers.clear();
    Error problem = Error::success();
    for (const Archive::Child &member : library.archive->children(problem))
      if (Error error = addMember(library, member))
        return joinErrors(std::move(problem), std::move(error));
    return problem;
  }

  Error addMember(const Library &library, const Archive::Child &member) {
    StringRef path = library.file->getBufferIdentifier();
    Expected<MemoryBufferRef> bytes = member.getMemoryBufferRef();
    if (!bytes)
      return createFileError(path, bytes.takeError());
    return addObject({bytes->getBuffer(),
                      (path + "(" + bytes->getBufferIdentifier() + ")").str()});
  }

  static Error forEachGlobal(MemoryBufferRef buffer,
                             function_ref<void(StringRef, uint32_t)> visit) {
    StringRef path = buffer.getBufferIdentifier();
    if (identify_magic(buffer.getBuffer()) != file_magic::elf_relocatable)
      return createStringError(
          "cannot pad " + path +
          ", which is no ELF object; compile it with --machine");
    Expected<std::unique_ptr<ObjectFile>> object =
        ObjectFile::createELFObjectFile(buffer);
    if (!object)
      return createFileError(path, object.takeError());
    for (SymbolRef symbol : (*object)->symbols()) {
      StringRef name;
      uint32_t flags = 0;
      if (Error error = joinErrors(symbol.getName().moveInto(name),
                                   symbol.getFlags().moveInto(flags)))
        return createFileError(path, std::move(error));
      if ((flags & SymbolRef::SF_Global) != 0)
        visit(name, flags);
    }
    return Error::success();
  }

  Error addObject(MemoryBufferRef buffer) {
    // A member of an archive is not aligned where it stands.
    result.objects.push_back(MemoryBuffer::getMemBufferCopy(
        buffer.getBuffer(), buffer.getBufferIdentifier()));
    return forEachGlobal(
        *result.objects.back(), [&](StringRef name, uint32_t flags) {
          StringRef real = name;
          if ((flags & SymbolRef::SF_Undefined) == 0)
            defined.insert(name);
          else if (wrapped.contains(name))
            wanted.push_back("__wrap_" + name.str());
          else if (real.consume_front("__real_") && wrapped.contains(real))
            wanted.emplace_back(real);
          else if ((flags & SymbolRef::SF_Weak) == 0)
            wanted.emplace_back(name);
        });
  }

  /// A symbol that nothing offers is left for the linker to report.
  Error extract(StringRef name) {
    auto library = find_if(libraries, [&](const Library &candidate) {
      return candidate.offers.contains(name);
    });
    if (library == libraries.end())
      return Error::success();
    defined.insert(name);
    if (!library->archive)
      return addObject(*library->file);
    Expected<std::optional<Archive::Child>> member =
        library->archive->findSym(name);
    return member ? addMember(*library, **member) : member.takeError();
  }

  LinkInputs result;
  std::vector<StringRef> folders;
  std::deque<Library> libraries;
  std::deque<std::string> wanted = {"_start"};
  StringSet<> defined, wrapped;
  bool takesAll = false, isLazy = false;
};
} // namespace

Expected<LinkInputs> dspc::gatherInputs(ArrayRef<std::string> args) {
  return Gatherer().run(splitWords(args));
}

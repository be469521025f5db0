//===- Link.cpp - From objects to a program that is safe on a machine -----===//

#include "tools/machine/Link.h"

#include "tools/machine/Inputs.h"
#include "tools/machine/LinkerScript.h"
#include "tools/machine/Objects.h"
#include "tools/machine/Target.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace dspc;

/// File names and texts.
static constexpr std::pair<StringLiteral, StringLiteral> runtimeFiles[] = {
#include "runtime/Files.inc"
};

namespace {
class Linker {
public:
  Linker(const Flags &flags, Compiler compile, StringRef folder)
      : flags(flags), machine(*flags.machine), compile(compile),
        folder(folder) {}

  Error run(ArrayRef<const char *> given) {
    auto takeFlag = [&](StringRef flag) {
      bool isThere = given.front() == flag;
      given = given.drop_front(isThere ? 1 : 0);
      return isThere;
    };
    bool hasStart = !takeFlag("-nostartfiles"),
         hasLibraries = !takeFlag("-nodefaultlibs");
    linker = given.front();
    args.assign(given.begin() + 1, given.end());
    // The result is an object again, and is padded in the link that takes it.
    if (is_contained(args, "-r"))
      return runLinker();

    if (Error error = addRuntime(hasStart, hasLibraries))
      return error;
    args.insert(args.begin(), {"--gc-sections", "-znorelro"});
    bool hasScript = hasLinkerScript(args);
    if (flags.pads())
      if (Error error = padInputs())
        return error;
    if (!hasScript) {
      std::string script = path("machine.ld");
      append_range(args, ArrayRef<std::string>{"-T", script});
      if (Error error = writeFile(script, linkerScript(machine)))
        return error;
    }
    if (Error error = runLinker())
      return error;
    return flags.pads() ? checkNothingSlippedIn() : Error::success();
  }

private:
  std::string path(const Twine &name) {
    std::string result = (folder + "/" + name).str();
    sys::RemoveFileOnSignal(result);
    return result;
  }

  Error addRuntimeObject(StringRef name) {
    std::string object = path(name + ".o");
    std::vector<std::string> line = {
        "--machine=" + path("machine.yaml"), "-O2", "-fno-dspc", "-g0",
        "-ffunction-sections", "-fdata-sections",
        // Its NOPs come with those of the whole program.
        "-fno-sched-delay",
        machine.has("zicsr") ? "-DDSPC_HAS_CSRS" : "-UDSPC_HAS_CSRS", "-c",
        path(name + ".c"), "-o", object};
    args.push_back(object);
    return compile(line) == 0
               ? Error::success()
               : createStringError("cannot compile the runtime for " +
                                   machine.isa);
  }

  Error addRuntime(bool hasStart, bool hasLibraries) {
    for (auto [name, text] : runtimeFiles)
      if (Error error = writeFile(path(name), text))
        return error;
    if (Error error = writeFile(path("machine.yaml"), machine.description))
      return error;
    // A program with its own _start needs none of ours.
    args.emplace_back("--start-lib");
    for (StringRef name : {"start", "console", "memset", "semihost"})
      if (name == "start" ? hasStart : hasLibraries)
        if (Error error = addRuntimeObject(name))
          return error;
    args.emplace_back("--end-lib");

    Expected<std::vector<std::string>> folders = libraryFolders(machine);
    if (!folders && hasLibraries)
      return folders.takeError();
    // picolibc has libm in libc, and Debian's empty one is often of another
    // width.
    args.push_back("-L" + folder.str());
    if (Error error = writeFile(path("libm.a"), "!<arch>\n"))
      return joinErrors(folders.takeError(), std::move(error));
    for (StringRef library : expectedToOptional(std::move(folders))
                                 .value_or(std::vector<std::string>()))
      args.push_back("-L" + library.str());
    if (!hasLibraries)
      return Error::success();
    append_range(args, ArrayRef{"-lc", "-lsemihost", "-lgcc"});
    // picolibc's weak references to these cannot reach address 0 on RV64.
    if (machine.xlen == 64)
      for (const char *name :
           {"__call_exitprocs", "__semihost_creat_time",
            "__semihost_write_time", "getentropy", "gettimeofday"})
        append_range(args, ArrayRef{"-u", name});
    return Error::success();
  }

  /// Replaces every object and archive in `args` by padded objects.
  Error padInputs() {
    Expected<LinkInputs> inputs = gatherInputs(args);
    if (!inputs)
      return inputs.takeError();
    riscv::Assembler assembler(machine);
    std::vector<riscv::Source> sources;
    for (const MemoryBuffer &object : make_pointee_range(inputs->objects))
      if (Error error =
              sourceOf(assembler, object).moveInto(sources.emplace_back()))
        return error;
    Expected<std::vector<std::string>> padded =
        riscv::pad(assembler, sources, machine.pipeline,
                   padOptions(flags, !inputs->isRearranged));
    if (!padded)
      return padded.takeError();

    args = std::move(inputs->options);
    // With the relocations, a checker knows which addresses of code are taken.
    args.emplace_back("--no-relax");
    if (!is_contained(args, "-s") && !is_contained(args, "--strip-all"))
      args.emplace_back("--emit-relocs");
    args.push_back("--dependency-file=" + path("inputs.d"));
    for (auto [number, source, text] : enumerate(sources, *padded)) {
      Expected<std::string> object =
          assembler.assemble({source.name, std::move(text)});
      if (!object)
        return object.takeError();
      // A script may pick sections by the end of a file's name.
      args.push_back(path(Twine(number) + "-" +
                          sys::path::filename(source.name).take_back(128)));
      originals.emplace_back(args.back(), source.name);
      if (Error error = writeFile(args.back(), *object))
        return error;
    }
    return Error::success();
  }

  Error runLinker() {
    std::vector<StringRef> argv = {linker};
    append_range(argv, args);
    std::string log = path("errors.txt"), problem;
    int status = sys::ExecuteAndWait(
        linker, argv, std::nullopt,
        {std::nullopt, std::nullopt, StringRef(log)}, 0, 0, &problem);
    if (auto said = MemoryBuffer::getFile(log)) {
      std::string text = (*said)->getBuffer().str();
      for (auto &[temporary, name] : originals)
        for (size_t at = 0;
             (at = text.find(temporary, at)) != std::string::npos;
             at += name.size())
          text.replace(at, temporary.size(), name);
      errs() << text;
    }
    if (status == 0)
      return Error::success();
    return createStringError(status < 0
                                 ? "cannot run " + linker + ": " + problem
                                 : "cannot link for " + machine.name);
  }

  /// A script or a pragma can name further inputs.
  Error checkNothingSlippedIn() {
    std::string list = path("inputs.d");
    ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(list);
    if (!file)
      return createFileError(list, file.getError());
    // After the rule comes one of its own, `FILE:`, for each input.
    for (StringRef line : split((*file)->getBuffer(), '\n')) {
      if (!line.consume_back(":"))
        continue;
      std::string input = line.str();
      erase(input, '\\');
      file_magic magic = file_magic::unknown;
      if (!StringRef(input).contains(sys::path::filename(folder)) &&
          (identify_magic(input, magic) || magic != file_magic::unknown))
        return createStringError(
            "cannot pad " + input +
            ", which a linker script or option brings in; name it on the "
            "command line instead");
    }
    return Error::success();
  }

  const Flags &flags;
  const Machine &machine;
  Compiler compile;
  StringRef folder;
  std::string linker;
  std::vector<std::string> args;
  /// The padded objects, and what the user knows them as.
  std::vector<std::pair<std::string, std::string>> originals;
};
} // namespace

Error dspc::linkForMachine(ArrayRef<const char *> args, const Flags &flags,
                           Compiler compile) {
  SmallString<128> folder;
  if (std::error_code code =
          sys::fs::createUniqueDirectory("dspc-link", folder))
    return createStringError("cannot make a temporary folder: " +
                             code.message());
  scope_exit cleanUp([&] { (void)sys::fs::remove_directories(folder); });
  return Linker(flags, compile, folder).run(args);
}

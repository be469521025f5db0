//===- Link.cpp - From objects to a program that is safe on a machine -----===//

#include "tools/link/Link.h"

#include "timing/isa/Program.h"
#include "tools/Output.h"
#include "tools/link/Objects.h"
#include "tools/link/Placement.h"
#include "tools/link/Runtime.h"
#include "tools/link/WholeProgram.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace dspc;

namespace {
class Linker {
public:
  explicit Linker(const LinkJob &job)
      : job(job), flags(job.flags), machine(*flags.machine),
        layout(machine, /*workers=*/0) {}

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
    output = linkerOutput(args);
    // The result is an object again, and is padded in the link that takes it.
    if (is_contained(args, "-r"))
      return runLinker(/*hasOurScript=*/false);

    if (Error error = addRuntime(job, hasStart, hasLibraries, args))
      return error;
    args.insert(args.begin(), {"--gc-sections", "-znorelro"});
    bool hasOurScript = !hasLinkerScript(args);
    if (Error error = flags.pads() || flags.hasMapping()
                          ? rewriteInputs(hasOurScript)
                          : readInputs(hasOurScript))
      return error;
    if (Error error = addDescription())
      return error;
    if (hasOurScript) {
      std::string script = job.path("machine.ld");
      append_range(args, ArrayRef<std::string>{"-T", script});
      if (Error error = writeFile(script, linkerScript(machine, layout)))
        return error;
    }
    if (Error error = runLinker(hasOurScript))
      return error;
    if (!flags.pads())
      return Error::success();
    if (Error error = checkNothingSlippedIn())
      return error;
    // Only the linker knows which code stays.
    return flags.padsHazards() && is_contained(machine.pipeline.isMissing, true)
               ? isa::Program::load(output, machine).takeError()
               : Error::success();
  }

private:
  /// Where no object has to change, `args` only gain what the program lacks.
  Error readInputs(bool hasOurScript) {
    // The linker says better what is wrong, and accepts more.
    if (errorToBool(inputs.gather(args))) {
      inputs = {};
      return Error::success();
    }
    size_t given = inputs.objects.size();
    if (Error error = addAtomics(job, /*isShared=*/false, inputs))
      return error;
    if (inputs.objects.size() != given)
      args.push_back(job.path("atomics.o"));
    return hasOurScript ? nameSections() : Error::success();
  }

  Error nameSections() {
    layout.knowsAllSections = !inputs.mayLackObjects;
    return findNamedSections(inputs, machine).moveInto(layout.named);
  }

  /// Takes the objects and archives in `args` through each step that changes
  /// them.
  Error rewriteInputs(bool hasOurScript) {
    if (Error error = inputs.gather(args))
      return error;
    // A mapped loop holds nothing atomic, but a region of one's own may.
    bool isShared = inputs.lacks("dspc_fork") && flags.coresInUse() > 1;
    if (flags.hasMapping())
      if (Error error = mapToCores(hasOurScript))
        return error;
    if (Error error = addAtomics(job, isShared, inputs))
      return error;
    if (hasOurScript)
      if (Error error = nameSections())
        return error;
    if (flags.pads())
      if (Error error = pad())
        return error;
    if (hasOurScript)
      if (Error error = placeData(job, inputs, layout))
        return error;
    return writeInputs(hasOurScript);
  }

  /// Lets the timing tools tell which machine the program is for, and which of
  /// its functions are the library's.
  Error addDescription() {
    std::string text = ".section .dspc.machine,\"\",@progbits\n.ascii " +
                       riscv::quoted(machine.description) + "\n";
    if (!inputs.objects.empty() && !inputs.mayLackObjects)
      text += ".section .dspc.facts,\"\",@progbits\n.asciz " +
              riscv::quoted(describeLibrary(job, inputs)) + "\n";
    Expected<std::string> object =
        riscv::Assembler(machine).assemble({"description", text});
    args.push_back(job.path("description.o"));
    return object ? writeFile(args.back(), *object) : object.takeError();
  }

  Error mapToCores(bool hasOurScript) {
    if (Error error = takeOwnPort(inputs))
      return error;
    Expected<unsigned> cores = compileWholeProgram(job, inputs, output);
    if (!cores)
      return cores.takeError();
    Expected<bool> forks = addParallelRuntime(job, *cores, inputs);
    if (!forks)
      return forks.takeError();
    layout.workers = *forks ? *cores - 1 : 0;
    if (hasOurScript)
      placeStacks(job, inputs, layout);
    return checkTakenRanges(machine, inputs);
  }

  Error pad() {
    riscv::Assembler assembler(machine);
    std::vector<riscv::Source> sources;
    for (const InputObject &object : inputs.objects)
      if (Error error =
              sourceOf(assembler, object).moveInto(sources.emplace_back()))
        return error;
    riscv::PadOptions options = padOptions(flags, !inputs.isRearranged);
    options.checksLatencies = false;
    Expected<std::vector<std::string>> padded =
        riscv::pad(assembler, sources, machine.pipeline, options);
    if (!padded)
      return padded.takeError();
    for (auto [object, source, text] : zip(inputs.objects, sources, *padded)) {
      Expected<std::string> bytes =
          assembler.assemble({source.name, std::move(text)});
      if (!bytes)
        return bytes.takeError();
      if (Error error =
              InputObject::read({*bytes, source.name}).moveInto(object))
        return error;
    }

    inputs.libraryArgs.clear();
    std::vector<std::string> &words = inputs.options;
    words.emplace_back("--no-relax");
    // With the relocations, a checker knows which addresses of code are taken.
    if (!is_contained(words, "-s") && !is_contained(words, "--strip-all"))
      words.emplace_back("--emit-relocs");
    words.push_back("--dependency-file=" + job.path("inputs.d"));
    return Error::success();
  }

  /// Makes `args` name the objects as they are now.
  Error writeInputs(bool hasOurScript) {
    args = inputs.options;
    for (auto [number, object] : enumerate(inputs.objects)) {
      if (object.origin() == InputObject::Origin::File) {
        args.emplace_back(object.name());
        continue;
      }
      // A script may pick sections by the name of their archive. Otherwise the
      // linker gets each member, or a weak symbol could keep it from searching.
      if (object.origin() == InputObject::Origin::Library && !hasOurScript)
        continue;
      // A script may pick sections by the end of a file's name.
      args.push_back(
          job.path(Twine(number) + "-" +
                   sys::path::filename(object.name()).take_back(128)));
      originals.emplace_back(args.back(), object.name());
      if (Error error = writeFile(args.back(), object.bytes().getBuffer()))
        return error;
    }
    append_range(args, inputs.libraryArgs);
    return Error::success();
  }

  Error runLinker(bool hasOurScript) {
    std::vector<StringRef> argv = {linker};
    append_range(argv, args);
    std::string log = job.path("errors.txt"), problem, text;
    int status = sys::ExecuteAndWait(
        linker, argv, std::nullopt,
        {std::nullopt, std::nullopt, StringRef(log)}, 0, 0, &problem);
    if (auto said = MemoryBuffer::getFile(log))
      text = (*said)->getBuffer().str();
    if (status != 0 && hasOurScript && !inputs.objects.empty() &&
        (StringRef(text).contains("will not fit in region") ||
         StringRef(text).contains(noRoomMessage)))
      return explainOverflow();
    for (auto &[temporary, name] : originals)
      for (size_t at = 0; (at = text.find(temporary, at)) != std::string::npos;
           at += name.size())
        text.replace(at, temporary.size(), name);
    errs() << text;
    if (status == 0)
      return Error::success();
    return createStringError(status < 0
                                 ? "cannot run " + linker + ": " + problem
                                 : "cannot link for " + machine.name);
  }

  /// The linker gives only the excess, once for each section that follows.
  Error explainOverflow() {
    return createStringError(describeDemand(machine, inputs, layout));
  }

  /// A script or a pragma can name further inputs.
  Error checkNothingSlippedIn() {
    std::string list = job.path("inputs.d");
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
      if (!StringRef(input).contains(sys::path::filename(job.folder)) &&
          (identify_magic(input, magic) || magic != file_magic::unknown))
        return createStringError(
            "cannot pad " + input +
            ", which a linker script or option brings in; name it on the "
            "command line instead");
    }
    return Error::success();
  }

  const LinkJob &job;
  const Flags &flags;
  const Machine &machine;
  std::string linker, output;
  std::vector<std::string> args;
  /// Empty if they cannot be read, and nothing has to change them.
  LinkInputs inputs;
  Layout layout;
  /// The objects that were written anew, and what the user knows them as.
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
  scope_exit cleanUp(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  return Linker({flags, compile, folder}).run(args);
}

//===- Objects.cpp - Padded objects, and the way back to their text -------===//

#include "tools/link/Objects.h"
#include "machines/TextFile.h"

#include "passes/riscv/Lift.h"
#include "tools/Output.h"

#include "clang/Options/Options.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace dspc;

/// It holds a line with the object's fingerprint, and then the text.
static constexpr StringLiteral sourceSection = ".dspc.source";

riscv::PadOptions dspc::padOptions(const Flags &flags, bool isWhole) {
  return {.isWhole = isWhole,
          .onlySlots = !flags.padsHazards(),
          .log = flags.delayVerbosity != 0 ? &errs() : nullptr};
}

static Error keepSource(StringRef bytes, StringRef text, raw_ostream &os) {
  InputObject object = cantFail(InputObject::read({bytes, "object"}));
  std::string kept = object.fingerprint() + "\n" + text.str();
  objcopy::ConfigManager config;
  config.Common.AddSection.emplace_back(sourceSection,
                                        MemoryBuffer::getMemBuffer(kept));
  config.Common.SetSectionFlags[sourceSection] = {
      sourceSection, objcopy::SecExclude | objcopy::SecReadonly};
  return objcopy::executeObjcopyOnBinary(config, object.elf(), os);
}

Error dspc::writePadded(const riscv::Assembler &assembler,
                        const riscv::Source &source, const Flags &flags,
                        StringRef path, bool asObject) {
  Expected<std::vector<std::string>> padded = riscv::pad(
      assembler, source, flags.machine->pipeline, padOptions(flags, false));
  if (!padded)
    return padded.takeError();
  if (!asObject)
    return writeFile(path, padded->front());
  Expected<std::string> bytes = assembler.assemble(
      {source.name + " (padded)", std::move(padded->front())});
  if (!bytes)
    return bytes.takeError();
  if (assembler.triple.getOS() != Triple::UnknownOS)
    return writeFile(path, *bytes);
  std::string whole;
  raw_string_ostream os(whole);
  if (Error error = keepSource(*bytes, source.text, os))
    return error;
  return writeFile(path, whole);
}

Error dspc::assembleAndPad(ArrayRef<const char *> args, const Flags &flags) {
  namespace options = clang::options;
  unsigned missingIndex = 0, missingCount = 0;
  opt::InputArgList given = clang::getDriverOptTable().ParseArgs(
      args.drop_front(), missingIndex, missingCount,
      opt::Visibility(options::CC1AsOption));
  StringRef input = given.getLastArgValue(options::OPT_INPUT, "-");
  ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      MemoryBuffer::getFileOrSTDIN(input);
  if (!file)
    return createFileError(input, file.getError());

  riscv::Assembler assembler(Triple(given.getLastArgValue(options::OPT_triple)),
                             given.getAllArgValues(options::OPT_target_feature),
                             given.getLastArgValue(options::OPT_target_abi));
  StringRef text = (*file)->getBuffer();
  text.consume_front(byteOrderMark);
  // All on the first line, so that the lines keep their numbers.
  std::string prefix;
  for (StringRef definition : given.getAllArgValues(options::OPT_defsym))
    prefix += definition.str() + ";";
  std::string expanded;
  if (Error error =
          assembler
              .expand(
                  {input.str(), prefix + text.str()},
                  {given.getAllArgValues(options::OPT_I),
                   given.hasArg(options::OPT_debug_info_kind_EQ),
                   given.getLastArgValue(options::OPT_fdebug_compilation_dir_EQ)
                       .str()})
              .moveInto(expanded))
    return error;
  return writePadded(
      assembler,
      {given.getLastArgValue(options::OPT_main_file_name, input).str(),
       assembler.attributes() + expanded},
      flags, given.getLastArgValue(options::OPT_o, "-"), /*asObject=*/true);
}

static Expected<std::string> textOf(const riscv::Assembler &assembler,
                                    const InputObject &object) {
  if (object.elf().getArch() != assembler.triple.getArch())
    return createStringError("it is an object for " +
                             Triple::getArchTypeName(object.elf().getArch()) +
                             ", not " + assembler.triple.getArchName());
  // Assembling it again would hide this from the linker.
  if (std::string abi = riscv::abiOf(object.elf());
      abi != assembler.options.ABIName)
    return createStringError("it has the ABI " + abi + ", not " +
                             assembler.options.ABIName);
  for (StringRef text : object.sections(sourceSection))
    if (text.consume_front(object.fingerprint() + "\n"))
      return text.str();
  return riscv::lift(assembler, object.elf());
}

Expected<riscv::Source> dspc::sourceOf(const riscv::Assembler &assembler,
                                       const InputObject &object) {
  Expected<std::string> text = textOf(assembler, object);
  if (!text)
    return createFileError(object.name(), text.takeError());
  return riscv::Source{object.name().str(), std::move(*text)};
}

//===- Objects.cpp - Padded objects, and the way back to their text -------===//

#include "tools/machine/Objects.h"

#include "passes/riscv/Lift.h"

#include "clang/Options/Options.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace llvm::object;
using namespace dspc;

/// It holds a line with the object's fingerprint, and then the text.
static constexpr StringLiteral sourceSection = ".dspc.source";

Error dspc::writeFile(StringRef path, StringRef bytes) {
  return writeToOutput(path, [&](raw_ostream &os) {
    os << bytes;
    return Error::success();
  });
}

riscv::PadOptions dspc::padOptions(const Flags &flags, bool isWhole) {
  return {.isWhole = isWhole,
          .onlySlots = !flags.padsHazards(),
          .log = flags.delayVerbosity != 0 ? &errs() : nullptr};
}

/// Changes when `ld -r` or `objcopy` has made the kept text untrue.
static Expected<std::string> fingerprint(const ELFObjectFileBase &object) {
  std::string all;
  StringRef name, bytes;
  for (ELFSectionRef section : object.sections()) {
    if ((section.getFlags() & ELF::SHF_ALLOC) == 0)
      continue;
    if (Error error = joinErrors(section.getName().moveInto(name),
                                 section.getContents().moveInto(bytes)))
      return error;
    all += (name + " " + Twine(section.getSize()) + " " +
            Twine(section.isBSS() ? 0 : xxh3_64bits(bytes)))
               .str();
  }
  for (ELFSymbolRef symbol : object.symbols()) {
    if (Error error = symbol.getName().moveInto(name))
      return error;
    if (symbol.getBinding() != ELF::STB_LOCAL)
      all += (name + " " + Twine(symbol.getBinding())).str();
  }
  return utohexstr(xxh3_64bits(all)) + "\n";
}

static Error keepSource(StringRef bytes, StringRef text, raw_ostream &os) {
  std::unique_ptr<ObjectFile> object =
      cantFail(ObjectFile::createELFObjectFile({bytes, "object"}));
  std::string kept =
      cantFail(fingerprint(cast<ELFObjectFileBase>(*object))) + text.str();
  objcopy::ConfigManager config;
  config.Common.AddSection.emplace_back(sourceSection,
                                        MemoryBuffer::getMemBuffer(kept));
  config.Common.SetSectionFlags[sourceSection] = {
      sourceSection, objcopy::SecExclude | objcopy::SecReadonly};
  return objcopy::executeObjcopyOnBinary(config, *object, os);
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
  return writeToOutput(path, [&](raw_ostream &os) {
    return keepSource(*bytes, source.text, os);
  });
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
  text.consume_front("\xEF\xBB\xBF");
  // All on the first line, so that the lines keep their numbers.
  std::string prefix;
  for (StringRef definition : given.getAllArgValues(options::OPT_defsym))
    prefix += definition.str() + ";";
  std::string expanded;
  if (Error error = assembler
                        .expand({input.str(), prefix + text.str()},
                                {given.getAllArgValues(options::OPT_I),
                                 given.hasArg(options::OPT_debug_info_kind_EQ)})
                        .moveInto(expanded))
    return error;
  return writePadded(
      assembler,
      {given.getLastArgValue(options::OPT_main_file_name, input).str(),
       assembler.attributes() + expanded},
      flags, given.getLastArgValue(options::OPT_o, "-"), /*asObject=*/true);
}

Expected<riscv::Source> dspc::sourceOf(const riscv::Assembler &assembler,
                                       MemoryBufferRef buffer) {
  auto read = [&]() -> Expected<std::string> {
    std::unique_ptr<ObjectFile> file;
    if (Error error = ObjectFile::createELFObjectFile(buffer).moveInto(file))
      return error;
    auto &object = cast<ELFObjectFileBase>(*file);
    if (object.getArch() != assembler.triple.getArch())
      return createStringError("it is an object for " +
                               Triple::getArchTypeName(object.getArch()) +
                               ", not " + assembler.triple.getArchName());
    // Assembling it again would hide this from the linker.
    if (std::string abi = riscv::abiOf(object);
        abi != assembler.options.ABIName)
      return createStringError("it has the ABI " + abi + ", not " +
                               assembler.options.ABIName);
    for (SectionRef section : object.sections()) {
      StringRef name, text;
      if (Error error = section.getName().moveInto(name))
        return error;
      if (name != sourceSection)
        continue;
      std::string now;
      if (Error error = joinErrors(section.getContents().moveInto(text),
                                   fingerprint(object).moveInto(now)))
        return error;
      if (text.consume_front(now))
        return text.str();
    }
    return riscv::lift(assembler, object);
  };
  Expected<std::string> text = read();
  if (!text)
    return createFileError(buffer.getBufferIdentifier(), text.takeError());
  return riscv::Source{buffer.getBufferIdentifier().str(), std::move(*text)};
}

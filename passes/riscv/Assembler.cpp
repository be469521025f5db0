//===- Assembler.cpp - LLVM's machine-code layer, set up for RISC-V -------===//

#include "passes/riscv/Assembler.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/RISCVISAInfo.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::riscv;

Triple riscv::tripleOf(const Machine &machine) {
  return Triple("riscv" + Twine(machine.xlen) + "-unknown-elf");
}

std::string riscv::quoted(StringRef text) {
  std::string result = "\"";
  for (unsigned char c : text) {
    if (isPrint(c) && c != '"' && c != '\\') {
      result += c;
      continue;
    }
    result += '\\';
    for (int shift : {6, 3, 0})
      result += '0' + (c >> shift & 7);
  }
  return result + '"';
}

Assembler::Assembler(const Triple &triple, ArrayRef<std::string> features,
                     StringRef abi)
    : triple(triple) {
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVAsmParser();
  LLVMInitializeRISCVDisassembler();
  std::string unused;
  target = TargetRegistry::lookupTarget(triple, unused);
  options.ABIName = abi;
  registers.reset(target->createMCRegInfo(triple));
  syntax.reset(target->createMCAsmInfo(*registers, triple, options));
  syntax->setPreserveAsmComments(false);
  opcodes.reset(target->createMCInstrInfo());
  subtarget.reset(target->createMCSubtargetInfo(
      triple, "", join(features, ",") + ",-relax"));
}

Assembler::Assembler(const Machine &machine)
    : Assembler(
          tripleOf(machine),
          map_to_vector(machine.extensions,
                        [](const std::string &name) { return "+" + name; }),
          machine.abi) {}

std::string Assembler::attributes() const {
  std::vector<std::string> features;
  for (const SubtargetFeatureKV &feature :
       subtarget->getEnabledProcessorFeatures())
    features.push_back("+" + std::string(feature.Key));
  auto isa = expectedToOptional(
      RISCVISAInfo::parseFeatures(triple.isRISCV64() ? 64 : 32, features));
  return isa ? "\t.attribute\t5, " + quoted((*isa)->toString()) + "\n" : "";
}

StringRef Assembler::nameOf(const MCInst &inst) const {
  return opcodes->getName(inst.getOpcode());
}

std::unique_ptr<MCInstPrinter> Assembler::makePrinter() const {
  return std::unique_ptr<MCInstPrinter>(
      target->createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers));
}

Error Assembler::parse(const Source &source, StreamerMaker makeStreamer,
                       const Reading &reading) const {
  SourceMgr sources;
  sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBuffer(source.text, source.name), SMLoc());
  sources.setIncludeDirs(reading.includeFolders);
  sources.setVirtualFileSystem(vfs::getRealFileSystem());
  std::vector<std::string> problems;
  auto note = [](const SMDiagnostic &diagnostic, void *list) {
    if (diagnostic.getKind() == SourceMgr::DK_Error)
      static_cast<std::vector<std::string> *>(list)->push_back(
          (diagnostic.getFilename() + ":" + Twine(diagnostic.getLineNo()) +
           ": " + diagnostic.getMessage() + ", in '" +
           diagnostic.getLineContents().trim() + "'")
              .str());
  };
  sources.setDiagHandler(note, &problems);

  MCContext context(triple, syntax.get(), registers.get(), subtarget.get(),
                    &sources, &options);
  context.setDiagnosticHandler(
      [&](const SMDiagnostic &diagnostic, bool, const SourceMgr &,
          std::vector<const MDNode *> &) { note(diagnostic, &problems); });
  std::unique_ptr<MCObjectFileInfo> sections(
      target->createMCObjectFileInfo(context, /*PIC=*/false));
  context.setObjectFileInfo(sections.get());
  context.setUseNamesOnTempLabels(true);
  if (reading.addLines) {
    context.setCompilationDir(reading.folder);
    context.setGenDwarfForAssembly(true);
    context.setGenDwarfRootFile(source.name, source.text);
  }

  std::unique_ptr<MCStreamer> streamer = makeStreamer(context);
  std::unique_ptr<MCAsmParser> parser(
      createMCAsmParser(sources, context, *streamer, *syntax));
  std::unique_ptr<MCTargetAsmParser> targetParser(
      target->createMCAsmParser(*subtarget, *parser, *opcodes, options));
  parser->setTargetParser(*targetParser);
  if (parser->Run(/*NoInitialTextSection=*/false) || !problems.empty())
    return createStringError(problems.empty()
                                 ? source.name + ": invalid assembly"
                                 : join(problems, "\n"));
  // The debug info names these ends, but only an object's streamer adds them.
  for (MCSection *section : context.getGenDwarfSectionSyms())
    streamer->endSection(section);
  return Error::success();
}

Expected<std::string> Assembler::expand(const Source &source,
                                        const Reading &reading) const {
  std::string text;
  raw_string_ostream os(text);
  auto makeStreamer = [&](MCContext &context) {
    return std::unique_ptr<MCStreamer>(target->createAsmStreamer(
        context, std::make_unique<formatted_raw_ostream>(os), makePrinter(),
        nullptr,
        std::unique_ptr<MCAsmBackend>(
            target->createMCAsmBackend(*subtarget, *registers, options))));
  };
  if (Error error = parse(source, makeStreamer, reading))
    return error;
  return text;
}

Expected<std::string> Assembler::assemble(const Source &source) const {
  SmallString<0> bytes;
  raw_svector_ostream os(bytes);
  auto makeStreamer = [&](MCContext &context) {
    // Temporary labels would show as functions in a disassembly.
    context.setUseNamesOnTempLabels(false);
    std::unique_ptr<MCAsmBackend> backend(
        target->createMCAsmBackend(*subtarget, *registers, options));
    std::unique_ptr<MCObjectWriter> writer = backend->createObjectWriter(os);
    std::unique_ptr<MCStreamer> streamer(target->createMCObjectStreamer(
        triple, context, std::move(backend), std::move(writer),
        std::unique_ptr<MCCodeEmitter>(
            target->createMCCodeEmitter(*opcodes, context)),
        *subtarget));
    streamer->setUseAssemblerInfoForParsing(true);
    return streamer;
  };
  if (Error error = parse(source, makeStreamer, {}))
    return error;
  return std::string(bytes);
}

//===- Embed.cpp - What a compile leaves in its object for the link -------===//

#include "tools/driver/Embed.h"
#include "tools/link/Summary.h"

#include "tools/Output.h"
#include "tools/link/StackDepth.h"

#include "clang/Basic/TargetOptions.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace dspc;

/// It holds the seal of the object, and then the bitcode.
static constexpr StringLiteral bitcodeSection = ".dspc.bitcode";
static constexpr size_t sealBytes = 16;

/// The amount of bitcode counts too, since `ld -r` joins that of several.
static std::string sealOf(const InputObject &object, size_t keptBytes) {
  std::string all = object.fingerprint() + " " + utostr(keptBytes);
  return utohexstr(xxh3_64bits(all), /*LowerCase=*/false, sealBytes);
}

std::optional<MemoryBufferRef> dspc::bitcodeOf(const InputObject &object) {
  for (StringRef kept : object.sections(bitcodeSection))
    if (kept.consume_front(sealOf(object, kept.size())))
      return MemoryBufferRef(kept, object.name());
  return std::nullopt;
}

Error dspc::sealBitcode(StringRef from, StringRef to) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(from);
  if (!file)
    return createFileError(from, file.getError());
  Expected<InputObject> object = InputObject::read(**file);
  if (!object)
    return object.takeError();
  std::string bytes = object->bytes().getBuffer().str();
  for (StringRef kept : object->sections(bitcodeSection))
    if (kept.size() > sealBytes)
      bytes.replace(kept.data() - object->bytes().getBufferStart(), sealBytes,
                    sealOf(*object, kept.size()));
  return writeFile(to, bytes);
}

Embedder::Embedder(clang::CompilerInstance &compiler, const Flags &flags,
                   bool isOptimized)
    : compiler(compiler), flags(flags) {
  clang::FrontendOptions &frontend = compiler.getFrontendOpts();
  clang::CodeGenOptions &codegen = compiler.getCodeGenOpts();
  bool wantsObject = frontend.ProgramAction == clang::frontend::EmitObj,
       wantsText = frontend.ProgramAction == clang::frontend::EmitAssembly;
  // A second compile would have to repeat the instrumentation, too.
  keepsSummary = keepsModule =
      isOptimized && !flags.machine && codegen.PrepareForLTO &&
      frontend.ProgramAction == clang::frontend::EmitBC &&
      frontend.Inputs.front().getKind().getLanguage() !=
          clang::Language::LLVM_IR &&
      !codegen.DisableLLVMPasses &&
      Triple(compiler.getTargetOpts().Triple).isOSBinFormatELF() &&
      !compiler.getLangOpts().Freestanding &&
      compiler.getLangOpts().Sanitize.empty() &&
      !codegen.hasSanitizeCoverage() &&
      codegen.getProfileInstr() == driver::ProfileInstrKind::ProfileNone &&
      codegen.getProfileUse() == driver::ProfileInstrKind::ProfileNone &&
      codegen.SampleProfileFile.empty() && codegen.CoverageNotesFile.empty() &&
      codegen.PassPlugins.empty() && !codegen.UnifiedLTO &&
      codegen.getVecLib() == driver::VectorLibrary::NoLibrary &&
      flags.profileOut.empty() && flags.profileIn.empty();
  if (!flags.hasMapping() || (!wantsObject && !wantsText) ||
      Triple(compiler.getTargetOpts().Triple).getOS() != Triple::UnknownOS)
    return;
  keepsFrames = flags.machine->local.has_value();
  // Text may be edited, unless it is only a step on the way to an object.
  keepsModule =
      isOptimized && !flags.isWholeProgram && (wantsObject || flags.seals);
  if (isDeferred()) {
    codegen.OptimizationRemark = codegen.OptimizationRemarkMissed =
        codegen.OptimizationRemarkAnalysis = {};
    codegen.OptRecordFile.clear();
  }
  if (keepsModule && wantsObject)
    unsealed.emplace(frontend.OutputFile, "o");
}

std::vector<std::string> Embedder::flagsToRecord() const {
  const clang::CodeGenOptions &codegen = compiler.getCodeGenOpts();
  std::vector<std::string> recorded = {"-O" +
                                       utostr(codegen.OptimizationLevel)};
  if (keepsSummary) {
    const clang::TargetOptions &target = compiler.getTargetOpts();
    recorded.push_back("--target=" + target.Triple);
    recorded.emplace_back(codegen.PrepareForThinLTO ? "-flto=thin" : "-flto");
    // Whether there was one decides on the levels. The functions hold the rest.
    if (Triple(target.Triple).isX86() &&
        (target.CPU != "x86-64" || target.TuneCPU.empty()))
      recorded.push_back("-march=" + target.CPU);
    if (!codegen.VectorizeLoop)
      recorded.emplace_back("-fno-vectorize");
    if (!codegen.VectorizeSLP)
      recorded.emplace_back("-fno-slp-vectorize");
    if (codegen.EnableSplitLTOUnit)
      recorded.emplace_back("-fsplit-lto-unit");
  }
  if (codegen.CodeModel != "default")
    recorded.push_back("-mcmodel=" + codegen.CodeModel);
  if (!codegen.UnrollLoops)
    recorded.emplace_back("-fno-unroll-loops");
  if (codegen.FunctionSections)
    recorded.emplace_back("-ffunction-sections");
  if (codegen.NoZeroInitializedInBSS)
    recorded.emplace_back("-fno-zero-initialized-in-bss");
  if (is_contained(compiler.getTargetOpts().FeaturesAsWritten, "-relax"))
    recorded.emplace_back("-mno-relax");
  for (StringRef arg : compiler.getFrontendOpts().LLVMArgs)
    recorded.push_back("-mllvm=" + arg.str());
  for (StringRef arg : flags.forwarded)
    if (!is_contained({"--machine", "--board", "-fdspc-defer", "-fdspc-seal",
                       "-fsched-verbose"},
                      arg.split('=').first))
      recorded.emplace_back(arg);
  return recorded;
}

void Embedder::beforeOptimization(Module &module, const SourceNames &names,
                                  bool addedLocations) {
  if (keepsSummary)
    summary = Summary::of(module);
  if (!keepsModule || (keepsSummary && summary.isEmpty()))
    return;
  std::unique_ptr<Module> copy = CloneModule(module);
  LLVMContext &context = copy->getContext();
  // These are offsets into the source manager of this run.
  for (Function &function : *copy) {
    function.setMetadata("srcloc", nullptr);
    for (Instruction &instruction : instructions(function))
      instruction.setMetadata("srcloc", nullptr);
  }
  names.store(*copy);
  SmallVector<Metadata *> words;
  for (StringRef flag : flagsToRecord())
    words.push_back(MDString::get(context, flag));
  copy->getOrInsertNamedMetadata(flagsMetadataName)
      ->addOperand(MDTuple::get(context, words));
  if (keepsSummary && addedLocations)
    copy->getOrInsertNamedMetadata(addedLocationsName);
  kept.assign(keepsSummary ? 0 : sealBytes, '?');
  raw_string_ostream os(keepsSummary ? summary.bitcode : kept);
  // The order of uses sways the optimizer, and must not depend on -g.
  WriteBitcodeToFile(*copy, os, /*ShouldPreserveUseListOrder=*/true);
}

bool Embedder::afterOptimization(Module &module) {
  if (!summary.isEmpty())
    summary.write(module);
  if (keepsFrames)
    embedBufferInModule(module, {describeFrames(module), ""}, framesSection);
  if (!kept.empty())
    embedBufferInModule(module, {kept, ""}, bitcodeSection);
  return keepsFrames || !kept.empty();
}

Error Embedder::finish() {
  if (!unsealed)
    return Error::success();
  return sealBitcode(unsealed->temporary, unsealed->destination);
}

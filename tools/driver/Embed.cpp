//===- Embed.cpp - What a compile leaves in its object for the link -------===//

#include "tools/driver/Embed.h"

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

void Embedder::beforeOptimization(const Module &module,
                                  const SourceNames &names) {
  if (!keepsModule)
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
  kept.assign(sealBytes, '?');
  raw_string_ostream os(kept);
  // The order of uses sways the optimizer, and must not depend on -g.
  WriteBitcodeToFile(*copy, os, /*ShouldPreserveUseListOrder=*/true);
}

bool Embedder::afterOptimization(Module &module) {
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

//===- HostRuntime.cpp - Give a module the code that its nests call -------===//

#include "tools/driver/HostRuntime.h"
#include "passes/prepare/Outlining.h"

#include "support/Markers.h"
#include "tools/Output.h"
#include "tools/driver/Compile.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace dspc;

/// A file name and a text.
static constexpr std::pair<StringLiteral, StringLiteral> sources[] = {
#include "runtime/Host.inc"
};

alignas(4) static constexpr uint8_t levelBitcode[] = {
#include "runtime/Level.inc"
};
alignas(4) static constexpr uint8_t raceBitcode[] = {
#include "runtime/Race.inc"
};

/// `flag` is what needs the file `name`.
static Expected<std::unique_ptr<Module>>
compileRuntime(StringRef name, StringRef flag, const Module &module,
               const clang::TargetOptions &target) {
  SmallString<128> source, bitcode;
  FileRemover removers[2];
  for (auto [path, remover] : zip(std::array{&source, &bitcode}, removers)) {
    if (std::error_code code =
            sys::fs::createTemporaryFile("dspc-runtime", "", *path))
      return createFileError(*path, code);
    remover.setFile(*path);
  }
  const auto *file =
      find_if(sources, [&](const auto &each) { return each.first == name; });
  if (Error error = writeFile(source, file->second))
    return error;
  std::vector<std::string> line = {"-cc1",
                                   "-triple",
                                   module.getTargetTriple().str(),
                                   "-O2",
                                   "-disable-llvm-passes",
                                   "-w",
                                   "-emit-llvm-bc",
                                   "-xc",
                                   source.c_str(),
                                   "-o",
                                   bitcode.c_str()};
  if (!target.CPU.empty())
    append_values(line, "-target-cpu", target.CPU);
  if (!target.ABI.empty())
    append_values(line, "-target-abi", target.ABI);
  for (const std::string &feature : target.FeaturesAsWritten)
    append_values(line, "-target-feature", feature);
  SMDiagnostic problem;
  std::unique_ptr<Module> result;
  if (runInstalledClang(
          map_to_vector(line, std::mem_fn(&std::string::c_str))) != 0 ||
      !(result = parseIRFile(bitcode, problem, module.getContext())))
    return createStringError("cannot compile the runtime of " + flag);
  return result;
}

/// Its functions whose names have `prefix` become internal.
static Error absorb(Module &module, Expected<std::unique_ptr<Module>> part,
                    StringRef prefix) {
  if (!part)
    return part.takeError();
  // How the code is generated is for the module to say.
  for (NamedMDNode &node : make_early_inc_range((*part)->named_metadata()))
    node.eraseFromParent();
  (*part)->setTargetTriple(module.getTargetTriple());
  (*part)->setDataLayout(module.getDataLayout());
  for (GlobalValue &value : (*part)->global_values())
    if (value.isDeclaration())
      value.setDSOLocal(false);
  if (Linker::linkModules(module, std::move(*part)))
    return createStringError("cannot link the runtime of " + prefix);
  for (Function &function : module)
    if (function.getName().starts_with(prefix) && !function.isDeclaration())
      function.setLinkage(GlobalValue::InternalLinkage);
  return Error::success();
}

Error dspc::linkRuntimes(Module &module, const clang::TargetOptions &target) {
  auto lacks = [&](StringRef name) {
    Function *entry = module.getFunction(name);
    return entry && entry->isDeclaration();
  };
  auto link = [&](StringRef entry, ArrayRef<uint8_t> bitcode,
                  StringRef prefix) -> Error {
    if (!lacks(entry) || module.getFunction(entry)->use_empty())
      return Error::success();
    Expected<std::unique_ptr<Module>> part =
        parseBitcodeFile({toStringRef(bitcode), prefix}, module.getContext());
    // It was compiled without this file's flags, such as those for hardening.
    const Function &caller =
        *cast<CallBase>(module.getFunction(entry)->user_back())->getFunction();
    if (part)
      for (Function &function : **part)
        if (function.hasFnAttribute(Attribute::NoInline)) {
          inheritAttributes(function, caller);
          function.setSection("");
        }
    return absorb(module, std::move(part), prefix);
  };
  if (Error error = link(levelFunctionName, levelBitcode, levelFunctionName))
    return error;
  if (Error error = link(raceLeaveName, raceBitcode, racePrefix))
    return error;
  const Triple &triple = module.getTargetTriple();
  if (lacks((profilePrefix + "start").str())) {
    if (!triple.isOSLinux())
      return createStringError("'-fdspc-profile-generate' needs Linux");
    return absorb(
        module,
        compileRuntime("profile.c", "-fdspc-profile-generate", module, target),
        profilePrefix);
  }
  if (!lacks(verifyFunctionName))
    return Error::success();
  if (!triple.isOSLinux() && triple.getOS() != Triple::UnknownOS)
    return createStringError("'-fdspc-verify' needs Linux or a --machine");
  return absorb(module,
                compileRuntime("verify.c", "-fdspc-verify", module, target),
                verifyFunctionName);
}

//===- MlirInput.cpp - Compile a file of MLIR as if it were LLVM IR -------===//
//
// Upstream's loops are lowered as they are, and then take the same way as those
// of C: through cloning, mapping and the nests. A module that dspc has written
// goes through its remaining stages first, and its loops are not tried again.
//
//===----------------------------------------------------------------------===//

#include "tools/driver/MlirInput.h"
#include "dialects/spec/Spec.h"
#include "tools/MlirFile.h"

#include "passes/pipeline/Pipeline.h"
#include "passes/pipeline/Resume.h"
#include "support/Markers.h"
#include "support/Remarks.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "clang/Basic/TargetInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace dspc;

bool dspc::readsMlir(const clang::CompilerInstance &compiler) {
  return any_of(compiler.getFrontendOpts().Inputs, [](const auto &input) {
    return input.getKind().getLanguage() == clang::Language::LLVM_IR &&
           input.isFile() && isMlirFile(input.getFile());
  });
}

/// Gives `module` the target's layout, unless it has been written for another.
static mlir::LogicalResult setTarget(mlir::ModuleOp module,
                                     const clang::TargetInfo &target) {
  using Dialect = mlir::LLVM::LLVMDialect;
  mlir::Builder b(module);
  auto own = module->getAttrOfType<mlir::StringAttr>(
      Dialect::getTargetTripleAttrName());
  if (own && !own.empty() &&
      Triple(own.getValue()).getArch() != target.getTriple().getArch())
    return mlir::emitError(module.getLoc(), "this module is for ")
           << own << ", but the target is \"" << target.getTriple().str()
           << "\"";
  module->setAttr(Dialect::getTargetTripleAttrName(),
                  b.getStringAttr(target.getTriple().str()));
  module->setAttr(Dialect::getDataLayoutAttrName(),
                  b.getStringAttr(target.getDataLayoutString()));
  b.getContext()->loadDialect<mlir::DLTIDialect, Dialect>();
  module->setAttr(
      mlir::DLTIDialect::kDataLayoutAttrName,
      mlir::translateDataLayout(DataLayout(target.getDataLayoutString()),
                                b.getContext()));
  return mlir::success();
}

/// Adds what clang's front end says of each function and loop of C.
static void describe(Function &function,
                     const clang::CompilerInstance &compiler,
                     const clang::TargetOptions &target, bool isOptimized) {
  std::string features = join(target.Features, ",");
  for (auto [name, value] :
       {std::pair<StringRef, StringRef>{"target-cpu", target.CPU},
        {"tune-cpu", target.TuneCPU},
        {"target-features", features},
        {"prefer-vector-width", compiler.getCodeGenOpts().PreferVectorWidth}})
    if (!value.empty() && value != "none" && !function.hasFnAttribute(name))
      function.addFnAttr(name, value);
  function.setDoesNotThrow();
  if (isOptimized && function.getName().contains(".fast") &&
      Triple(target.Triple).getOS() != Triple::UnknownOS)
    markTuned(function);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    if (DILocation *start = loop->getStartLoc(); start && !loop->getLoopID()) {
      MDNode *id = MDNode::getDistinct(function.getContext(), {nullptr, start});
      id->replaceOperandWith(0, id);
      loop->setLoopID(id);
    }
    if (isOptimized)
      addStringMetadataToLoop(loop, standbyMarker, 1);
  }
}

std::unique_ptr<MemoryBuffer>
dspc::lowerMlirInput(clang::CompilerInstance &compiler) {
  clang::FrontendInputFile &input = compiler.getFrontendOpts().Inputs.front();
  std::string path = input.getFile().str();
  const clang::CodeGenOptions &codegen = compiler.getCodeGenOpts();
  clang::TargetOptions options = compiler.getTargetOpts();
  IntrusiveRefCntPtr<clang::TargetInfo> target =
      clang::TargetInfo::CreateTargetInfo(compiler.getDiagnostics(), options);
  Expected<std::string> text = readMlir(path);
  if (!text)
    errs() << "dspc: error: " << toString(text.takeError()) << '\n';
  if (!target || !text)
    return nullptr;

  mlir::DialectRegistry registry;
  registerInputDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(*text, path), {});
  mlir::SourceMgrDiagnosticHandler handler(sources, &context);
  listenToRemarks(context, [&](const Remark &remark) {
    if ((remark.isMissed ? codegen.OptimizationRemarkMissed
                         : codegen.OptimizationRemark)
            .patternMatches("dspc"))
      mlir::emitRemark(remark.location, remark.message());
  });
  auto module = mlir::parseSourceFile<mlir::ModuleOp>(sources, &context);
  if (!module)
    return nullptr;
  if (auto inner = module->getOps<mlir::ModuleOp>();
      !inner.empty() && !(*module)->hasAttr(spec::stageAttrName)) {
    mlir::emitError((*inner.begin()).getLoc(),
                    "a module inside a module cannot be compiled; move its "
                    "functions out");
    return nullptr;
  }
  if (failed(setTarget(*module, *target)))
    return nullptr;
  bool isOptimized = !isUpstream(*module);
  mlir::PassManager passes(&context);
  passes.addPass(mlir::LLVM::createDIScopeForLLVMFuncOpPass(
      {codegen.getDebugInfo() > codegenoptions::LocTrackingOnly
           ? mlir::LLVM::DIEmissionKind::LineTablesOnly
           : mlir::LLVM::DIEmissionKind::None}));
  if (failed(finishStages(*module)) || failed(passes.run(*module)))
    return nullptr;

  LLVMContext llvmContext;
  std::unique_ptr<Module> result =
      mlir::translateModuleToLLVMIR(*module, llvmContext, path);
  if (!result)
    return nullptr;
  if (target->getTriple().isRISCV() && !result->getModuleFlag("target-abi"))
    result->addModuleFlag(Module::Error, "target-abi",
                          MDString::get(llvmContext, target->getABI()));
  for (Function &function : *result)
    if (!function.isDeclaration())
      describe(function, compiler, options, isOptimized);
  std::string bitcode;
  raw_string_ostream os(bitcode);
  WriteBitcodeToFile(*result, os);
  auto buffer = MemoryBuffer::getMemBufferCopy(bitcode, path);
  input = clang::FrontendInputFile(*buffer, input.getKind());
  return buffer;
}

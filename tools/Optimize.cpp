//===- Optimize.cpp - Run the pipeline on an LLVM module ------------------===//
//
// Each nest makes the trip through MLIR alone, so the rest of the module never
// depends on what MLIR can hold, and a nest that gains nothing leaves no trace.
//
//===----------------------------------------------------------------------===//

#include "tools/Optimize.h"

#include "conversions/Bridge.h"
#include "passes/analysis/Remarks.h"
#include "passes/recover/Nest.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <set>

using namespace mlir;
using namespace dspc;

namespace {
using NestsByFunction = llvm::MapVector<llvm::Function *, std::vector<Nest>>;

/// The MLIR side of one compilation.
class Optimizer {
public:
  Optimizer(llvm::FunctionAnalysisManager &fam, const PipelineOptions &options,
            const SourceNames &names)
      : fam(fam), options(options), bridge(context, names) {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
    context.printOpOnDiagnostic(false);
    context.getDiagEngine().registerHandler(
        [this](Diagnostic &diagnostic) { report(diagnostic); });
  }

  /// Replaces the copy of `nest` by a faster one; without one it is erased.
  bool optimize(Nest &nest);
  llvm::Error emit(llvm::Module &module, const NestsByFunction &nests,
                   Stage stage, llvm::raw_ostream &os);

private:
  void markNest(ModuleOp module, StringRef name, llvm::Function &parent);
  LogicalResult run(ModuleOp module, Stage first, Stage last);
  void report(Diagnostic &diagnostic);
  void remark(bool isMissed, const llvm::DebugLoc &location, StringRef text);

  llvm::FunctionAnalysisManager &fam;
  const PipelineOptions &options;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  Bridge bridge;
  /// The nest that remarks are filed under.
  const Nest *current = nullptr;
  std::set<std::pair<const llvm::DILocation *, std::string>> said;
  std::string firstError;
};
} // namespace

void Optimizer::remark(bool isMissed, const llvm::DebugLoc &location,
                       StringRef text) {
  // Remainders and fringes repeat what was said of the main loop.
  if (!said.emplace(location.get(), text).second)
    return;
  const llvm::BasicBlock *block = current->blocks.front();
  if (isMissed)
    block->getContext().diagnose(llvm::OptimizationRemarkMissed(
                                     "dspc", "NotTransformed", location, block)
                                 << text);
  else
    block->getContext().diagnose(
        llvm::OptimizationRemark("dspc", "Transformed", location, block)
        << text);
}

void Optimizer::report(Diagnostic &diagnostic) {
  if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
      firstError.empty())
    firstError = diagnostic.str();
  if (diagnostic.getSeverity() != DiagnosticSeverity::Remark || !current)
    return;
  llvm::DILocation *origin = bridge.originOf(diagnostic.getLocation());
  remark(isMissedRemark(diagnostic),
         origin ? llvm::DebugLoc(origin) : current->location, diagnostic.str());
}

void Optimizer::markNest(ModuleOp module, StringRef name,
                         llvm::Function &parent) {
  Operation *function = module.lookupSymbol(name);
  function->setAttr(spec::nestAttrName, UnitAttr::get(&context));
  function->setAttr(
      spec::targetAttrName,
      describeTarget(parent, fam.getResult<llvm::TargetIRAnalysis>(parent),
                     context));
}

LogicalResult Optimizer::run(ModuleOp module, Stage first, Stage last) {
  PassManager passes(&context);
  addStages(passes, first, last, options);
  return passes.run(module);
}

/// Keeps LLVM from undoing the scheduler's work.
static void markTuned(llvm::Function &function) {
  // Its SLP vectorizer can take minutes over long chains of inserted lanes.
  if (llvm::any_of(
          instructions(function),
          llvm::IsaPred<llvm::InsertElementInst, llvm::ExtractElementInst>))
    function.addFnAttr(vectorizedAttrName);
  // It would merge the loads of jammed rows into x86's gathers, which are
  // slower.
  StringRef features =
      function.getFnAttribute("target-features").getValueAsString();
  if (function.getParent()->getTargetTriple().isX86() && !features.empty())
    function.addFnAttr(
        "target-features",
        (features + ",+prefer-no-gather,+prefer-no-scatter").str());
}

bool Optimizer::optimize(Nest &nest) {
  llvm::Function &parent = *nest.blocks.front()->getParent();
  llvm::Module &home = *parent.getParent();
  llvm::TimeTraceScope timer("dspc nest", parent.getName());
  current = &nest;
  firstError.clear();

  auto alone = std::make_unique<llvm::Module>("nest", home.getContext());
  alone->setDataLayout(home.getDataLayout());
  std::string name = nest.copy->getName().str();
  moveFunction(*std::exchange(nest.copy, nullptr), *alone);
  OwningOpRef<ModuleOp> module = bridge.toMlir(std::move(alone));
  if (module)
    markNest(*module, name, parent);

  std::unique_ptr<llvm::Module> result;
  if (module && succeeded(run(*module, Stage::Imported, Stage::Mapped))) {
    if (spec::versionsIn(*module).empty())
      return false;
    if (succeeded(run(*module, Stage::Lowered, Stage::Lowered)))
      result = bridge.toLlvm(*module, home.getContext());
  }
  if (!result) {
    remark(true, nest.location,
           "loop left to clang after a fault in dspc: " + firstError);
    return false;
  }

  nest.copy = result->getFunction(name);
  nest.copy->addFnAttr(llvm::Attribute::AlwaysInline);
  for (llvm::Function &function : llvm::make_early_inc_range(*result))
    if (!function.isDeclaration()) {
      moveFunction(function, home);
      adoptFunction(function, nest);
      if (&function != nest.copy)
        markTuned(function);
    }
  return true;
}

llvm::Error Optimizer::emit(llvm::Module &module, const NestsByFunction &nests,
                            Stage stage, llvm::raw_ostream &os) {
  std::unique_ptr<llvm::Module> whole = llvm::CloneModule(module);
  // MLIR has no op for `asm goto`, so such a function shows as a declaration.
  for (llvm::Function &function : *whole)
    if (llvm::any_of(function, [](const llvm::BasicBlock &block) {
          return isa<llvm::CallBrInst>(block.getTerminator());
        }))
      function.deleteBody();

  OwningOpRef<ModuleOp> result = bridge.toMlir(std::move(whole));
  for (const auto &[parent, list] : nests)
    for (const Nest &nest : list) {
      current = &nest;
      if (result)
        markNest(*result, nest.copy->getName(), *parent);
    }
  if (!result || failed(run(*result, Stage::Imported, stage)))
    return llvm::createStringError("cannot write this file as MLIR: " +
                                   firstError);
  result->print(os, OpPrintingFlags().enableDebugInfo().printNameLocAsPrefix());
  os << '\n';
  return llvm::Error::success();
}

/// All nests are copied before any is connected, so that a helper is inlined
/// as the source has it.
static NestsByFunction recoverAll(llvm::Module &module,
                                  llvm::FunctionAnalysisManager &fam,
                                  const SourceNames &names) {
  llvm::TimeTraceScope timer("dspc recovery");
  auto spell = [&](const llvm::DILocation *at) { return names.lookup(at); };
  NestsByFunction result;
  for (llvm::Function *function :
       llvm::to_vector(llvm::make_pointer_range(module)))
    if (std::vector<Nest> nests = recoverNests(*function, fam, spell);
        !nests.empty())
      result[function] = std::move(nests);
  return result;
}

void dspc::optimizeModule(llvm::Module &module,
                          llvm::FunctionAnalysisManager &fam,
                          const PipelineOptions &options,
                          const SourceNames &names) {
  NestsByFunction found = recoverAll(module, fam, names);
  if (found.empty())
    return;
  Optimizer optimizer(fam, options, names);
  for (std::vector<Nest> &nests : llvm::make_second_range(found)) {
    std::vector<Nest> improved;
    for (Nest &nest : nests)
      if (optimizer.optimize(nest))
        improved.push_back(std::move(nest));
    connectNests(improved);
  }
}

llvm::Error dspc::emitStage(llvm::Module &module,
                            llvm::FunctionAnalysisManager &fam,
                            const PipelineOptions &options,
                            const SourceNames &names, Stage stage,
                            llvm::raw_ostream &os) {
  NestsByFunction found;
  if (!options.disabled)
    found = recoverAll(module, fam, names);
  for (const std::vector<Nest> &nests : llvm::make_second_range(found)) {
    for (const Nest &nest : nests)
      adoptFunction(*nest.copy, nest);
    connectNests(nests);
  }
  return Optimizer(fam, options, names).emit(module, found, stage, os);
}

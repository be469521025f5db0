//===- Map.cpp - Map a whole program onto a machine's cores and banks -----===//

#include "passes/pipeline/Map.h"

#include "passes/map/find/FindParallel.h"
#include "support/Markers.h"
#include "support/Remarks.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace dspc;

bool dspc::mapsLoops(const PipelineOptions &options) {
  return options.machine && !options.disabled &&
         options.mapUntil != MapStep::Recovery &&
         (options.machine->local || options.cores > 1);
}

/// Moves all of `from` into `program`, where its declarations find their
/// definitions whatever their linkage is.
static void absorb(Module &from, Module &program) {
  SmallVector<GlobalValue *> records;
  for (GlobalVariable &global : make_early_inc_range(from.globals())) {
    if (global.isDeclaration()) {
      global.replaceAllUsesWith(program.getNamedValue(global.getName()));
      continue;
    }
    global.removeFromParent();
    program.insertGlobalVariable(&global);
    records.push_back(&global);
  }
  appendToCompilerUsed(program, records);
  for (Function &function : make_early_inc_range(from)) {
    Function *known = function.hasLocalLinkage()
                          ? nullptr
                          : program.getFunction(function.getName());
    if (known && function.isDeclaration()) {
      function.replaceAllUsesWith(known);
      continue;
    }
    function.removeFromParent();
    program.getFunctionList().push_back(&function);
    function.setDoesNotThrow();
    if (function.isDeclaration())
      continue;
    function.addFnAttr(driverAttrName);
    function.addFnAttr(Attribute::NoInline);
    function.setLinkage(GlobalValue::InternalLinkage);
    if (known) {
      function.takeName(known);
      known->replaceAllUsesWith(&function);
      known->eraseFromParent();
    }
  }
}

namespace {
class Mapper {
public:
  Mapper(Module &program, FunctionAnalysisManager &fam,
         const PipelineOptions &options, const SourceNames &names)
      : program(program), fam(fam), options(options) {
    mlir::DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
    context.printOpOnDiagnostic(false);
    context.getDiagEngine().registerHandler(
        [this](mlir::Diagnostic &diagnostic) { note(diagnostic); });
    mapping = map::findParallelLoops(
        program, fam, context,
        {*options.machine, options.cores, options.force,
         [&](const DILocation *at) { return names.lookup(at); },
         options.quota});
  }

  Error run(Stage stage) {
    mlir::PassManager passes(&context);
    addStages(passes, stage, stage, options);
    if (failed(passes.run(*mapping.module)))
      return createStringError("cannot map the program onto " +
                               options.machine->name + ": " + problem);
    return Error::success();
  }

  void apply() {
    map::applyMapping(program, mapping, *options.machine);
    fam.clear();
  }

  Error finish() {
    std::vector<std::string> made;
    for (const map::Outlined &loop : mapping.loops)
      made.insert(made.end(),
                  {loop.driver->getName().str(), loop.body->getName().str()});
    if (Error error = run(Stage::Lowered))
      return error;
    std::unique_ptr<Module> lowered =
        mlir::translateModuleToLLVMIR(*mapping.module, program.getContext());
    if (!lowered)
      return createStringError("a fault in dspc: " + problem);
    absorb(*lowered, program);
    // Outer loops come first, so what only their bodies call goes too.
    for (const std::string &name : made)
      if (Function *function = program.getFunction(name); function->use_empty())
        function->eraseFromParent();
    return Error::success();
  }

  std::string print() {
    std::string text;
    raw_string_ostream os(text);
    mapping.module->print(
        os, mlir::OpPrintingFlags().enableDebugInfo().useLocalScope());
    return text + "\n";
  }

  bool isEmpty() const { return mapping.loops.empty(); }

private:
  void note(mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Remark) {
      problem = diagnostic.str();
      return;
    }
    auto [start, block] = mapping.origins.at(diagnostic.getLocation());
    if (isMissedRemark(diagnostic))
      program.getContext().diagnose(
          OptimizationRemarkMissed("dspc", "NotTransformed", DebugLoc(start),
                                   block)
          << diagnostic.str());
    else
      program.getContext().diagnose(
          OptimizationRemark("dspc", "Transformed", DebugLoc(start), block)
          << diagnostic.str());
  }

  Module &program;
  FunctionAnalysisManager &fam;
  const PipelineOptions &options;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  map::Mapping mapping;
  std::string problem;
};
} // namespace

Error dspc::mapProgram(Module &program, FunctionAnalysisManager &fam,
                       const PipelineOptions &options,
                       const SourceNames &names) {
  TimeTraceScope timer("dspc map");
  Mapper mapper(program, fam, options, names);
  if (mapper.isEmpty())
    return Error::success();
  if (Error error = mapper.run(Stage::Mapped))
    return error;
  mapper.apply();
  return mapper.finish();
}

Expected<std::string> dspc::printMapping(Module &program,
                                         FunctionAnalysisManager &fam,
                                         const PipelineOptions &options,
                                         const SourceNames &names,
                                         bool isMapped) {
  Mapper mapper(program, fam, options, names);
  if (!isMapped)
    return mapper.print();
  if (Error error = mapper.run(Stage::Mapped))
    return error;
  mapper.apply();
  return mapper.print();
}

//===- Map.cpp - Map a whole program onto a machine's cores and banks -----===//

#include "passes/pipeline/Map.h"
#include "passes/pipeline/NormalForm.h"

#include "passes/map/find/FindParallel.h"
#include "support/Markers.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace dspc;

bool dspc::mapsLoops(const PipelineOptions &options) {
  return options.machine && (options.stop || options.isWholeProgram) &&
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
    // It is from no source file, so clang would not see its constants.
    function.setMetadata(fileMetadataName,
                         MDNode::get(program.getContext(), {}));
    function.addFnAttr(Attribute::NoInline);
    function.setLinkage(GlobalValue::InternalLinkage);
    if (known) {
      function.takeName(known);
      known->replaceAllUsesWith(&function);
      known->eraseFromParent();
    }
  }
}

static map::Mapping findLoops(Module &program, Session &session) {
  const PipelineOptions &options = session.options;
  PipelineOptions plain = {.force = options.force,
                           .rewrites = options.rewrites,
                           .tuning = options.tuning,
                           .quota = options.quota,
                           .machine = options.machine,
                           .normalizesOnly = true,
                           .explains = false};
  plain.rewrites.maxVersions = 0;
  Session normal(session.fam, plain, session.names);
  return map::findParallelLoops(
      program, session.fam, session.context(),
      {*options.machine, options.cores, options.force,
       [&](const DILocation *at) { return session.names.lookup(at); },
       options.quota,
       [&](Function &function, const Folding &folding,
           function_ref<bool(Loop &)> isHidden) {
         return normalizeNests(function, normal, folding, isHidden);
       }});
}

std::string dspc::printParallelLoops(Module &program, Session &session) {
  std::string text;
  raw_string_ostream os(text);
  findLoops(program, session)
      .module->print(os,
                     mlir::OpPrintingFlags().enableDebugInfo().useLocalScope());
  return text + "\n";
}

Error dspc::mapProgram(Module &program, Session &session, Printout &printout) {
  TimeTraceScope timer("dspc map");
  const Machine &machine = *session.options.machine;
  auto fail = [&] {
    return createStringError("cannot map the program onto " + machine.name +
                             ": " + session.problem);
  };
  map::Mapping mapping = findLoops(program, session);
  if (mapping.loops.empty())
    return Error::success();
  if (failed(session.run(Stage::Mapped, *mapping.module)))
    return fail();
  for (const Remark &remark : session.takeRemarks()) {
    auto [start, block] = mapping.origins.at(remark.location);
    session.say(remark.isMissed, remark.text, start, *block);
  }
  map::applyMapping(program, mapping, machine);
  session.fam.clear();
  printout.addMapping(*mapping.module);

  std::vector<std::string> made;
  for (const map::Outlined &loop : mapping.loops)
    made.insert(made.end(),
                {loop.driver->getName().str(), loop.body->getName().str()});
  std::unique_ptr<Module> lowered =
      succeeded(session.run(Stage::Lowered, *mapping.module))
          ? mlir::translateModuleToLLVMIR(*mapping.module, program.getContext())
          : nullptr;
  if (!lowered)
    return fail();
  absorb(*lowered, program);
  // Outer loops come first, so what only their bodies call goes too.
  for (const std::string &name : made)
    if (Function *function = program.getFunction(name); function->use_empty())
      function->eraseFromParent();
  return Error::success();
}

//===- Bridge.cpp - Between LLVM IR and MLIR ------------------------------===//
//
// Upstream's translations keep nothing of an instruction's identity but its
// debug location. So in both directions each instruction travels with a
// stand-in location, whose line number indexes a table.
//
//===----------------------------------------------------------------------===//

#include "conversions/import/Bridge.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace dspc;

static void replaceLocations(Operation *root,
                             function_ref<Location(Location)> replace) {
  root->walk([&](Operation *op) {
    op->setLoc(replace(op->getLoc()));
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          argument.setLoc(replace(argument.getLoc()));
  });
}

Location Bridge::convert(llvm::DILocation *location) {
  if (!location)
    return UnknownLoc::get(&context);
  Location result =
      FileLineColLoc::get(&context, location->getFilename(),
                          location->getLine(), location->getColumn());
  if (location->getInlinedAt())
    result = CallSiteLoc::get(result, convert(location->getInlinedAt()));
  origins.try_emplace(result, location);
  return result;
}

llvm::DILocation *Bridge::originOf(Location location) const {
  llvm::DILocation *origin = nullptr;
  location->walk([&](Location part) {
    origin = origins.lookup(part);
    return origin ? WalkResult::interrupt() : WalkResult::advance();
  });
  return origin;
}

OwningOpRef<ModuleOp> Bridge::toMlir(std::unique_ptr<llvm::Module> module) {
  origins.clear();
  SmallVector<Location> table = {UnknownLoc::get(&context)};
  SmallVector<llvm::Instruction *> numbered = {nullptr};
  llvm::StringMap<SmallVector<std::string>> argumentNames;
  for (llvm::Function &function : *module) {
    for (llvm::Argument &argument : function.args())
      argumentNames[function.getName()].push_back(argument.getName().str());
    for (llvm::Instruction &instruction : instructions(function)) {
      Location location = convert(instruction.getDebugLoc());
      StringRef text = names.lookup(instruction.getDebugLoc());
      if (!text.empty() && isa<llvm::LoadInst, llvm::StoreInst,
                               llvm::BranchInst, llvm::CallInst>(instruction))
        location = FusedLoc::get(&context, {location},
                                 StringAttr::get(&context, text));
      table.push_back(location);
      numbered.push_back(&instruction);
    }
  }

  llvm::StripDebugInfo(*module);
  llvm::DIBuilder debug(*module);
  llvm::DIFile *file = debug.createFile("table", "");
  debug.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C),
                          file, "", true, "", 0);
  llvm::DISubprogram *scope = debug.createFunction(
      file, "table", "", file, 0,
      debug.createSubroutineType(debug.getOrCreateTypeArray({})), 0,
      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
  debug.finalize();
  for (auto [line, instruction] : llvm::drop_begin(llvm::enumerate(numbered)))
    instruction->setDebugLoc(
        llvm::DILocation::get(module->getContext(), line, 1, scope));

  // The import keeps only those parts of it that MLIR's own layout has.
  auto layout = StringAttr::get(&context, module->getDataLayoutStr());
  OwningOpRef<ModuleOp> result = translateLLVMIRToModule(
      std::move(module), &context, /*emitExpensiveWarnings=*/false,
      /*dropDICompositeTypeElements=*/true, /*loadAllDialects=*/false);
  if (!result)
    return result;
  result.get()->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(), layout);
  auto restore = [&](Location standIn) {
    auto place = standIn->findInstanceOf<FileLineColLoc>();
    return table[place && place.getFilename() == "table" ? place.getLine() : 0];
  };
  replaceLocations(*result, restore);
  for (auto function : result->getOps<LLVM::LLVMFuncOp>())
    if (!function.isExternal())
      for (auto [argument, name] : llvm::zip(function.getArguments(),
                                             argumentNames[function.getName()]))
        if (!name.empty())
          argument.setLoc(NameLoc::get(StringAttr::get(&context, name)));
  return result;
}

std::unique_ptr<llvm::Module> Bridge::toLlvm(ModuleOp module,
                                             llvm::LLVMContext &llvmContext) {
  auto file = LLVM::DIFileAttr::get(&context, "table", "");
  auto newId = [&] { return DistinctAttr::create(UnitAttr::get(&context)); };
  auto unit =
      LLVM::DICompileUnitAttr::get(newId(), llvm::dwarf::DW_LANG_C, file, {},
                                   true, LLVM::DIEmissionKind::None);
  SmallVector<llvm::DILocation *> table = {nullptr};
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function.isExternal())
      continue;
    replaceLocations(function, [&](Location location) -> Location {
      table.push_back(originOf(location));
      return FileLineColLoc::get(file.getName(), table.size() - 1, 1);
    });
    function->setLoc(FusedLoc::get(
        &context, {function.getLoc()},
        LLVM::DISubprogramAttr::get(
            &context, newId(), unit, file, function.getNameAttr(), {}, file, 0,
            0, LLVM::DISubprogramFlags::Definition,
            LLVM::DISubroutineTypeAttr::get(&context, {}), {}, {})));
  }

  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(module, llvmContext);
  if (!result)
    return result;
  for (llvm::Function &function : *result) {
    function.setSubprogram(nullptr);
    for (llvm::Instruction &instruction : instructions(function)) {
      const llvm::DebugLoc &standIn = instruction.getDebugLoc();
      instruction.setDebugLoc(table[standIn ? standIn.getLine() : 0]);
    }
  }
  return result;
}

void dspc::moveFunctions(ArrayRef<llvm::Function *> functions,
                         llvm::Module &module) {
  for (llvm::Function *function : functions) {
    function->removeFromParent();
    module.getFunctionList().push_back(function);
  }
  for (llvm::Function *function : functions)
    for (llvm::Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<llvm::CallBase>(&instruction))
        if (llvm::Function *callee = call->getCalledFunction();
            callee && callee->getParent() != &module)
          call->setCalledFunction(module.getOrInsertFunction(
              callee->getName(), callee->getFunctionType(),
              callee->getAttributes()));
}

//===- Printout.cpp - The whole module as MLIR, where the pipeline stops --===//

#include "passes/pipeline/Printout.h"
#include "passes/prepare/Outlining.h"

#include "conversions/import/Bridge.h"
#include "conversions/lower/Merge.h"
#include "passes/pipeline/Stages.h"
#include "support/Markers.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/TypeFromLLVM.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace dspc;

void Printout::addMapping(mlir::ModuleOp module) {
  if (session.options.stop == Stage::Mapped)
    mapping = module.clone();
}

void Printout::addNest(Nest &nest, mlir::OwningOpRef<mlir::ModuleOp> snapshot,
                       bool isKept) {
  if (!snapshot)
    return;
  Function *parent = nest.blocks.front()->getParent();
  auto functions = snapshot->getOps<mlir::LLVM::LLVMFuncOp>();
  mlir::LLVM::LLVMFuncOp function = *find_if_not(
      functions, [](mlir::LLVM::LLVMFuncOp one) { return one.isExternal(); });
  Type *type = mlir::LLVM::TypeToLLVMIRTranslator(parent->getContext())
                   .translateType(function.getFunctionType());
  // Those that stay have the names that a compile gives them.
  nest.copy =
      Function::Create(cast<FunctionType>(type), GlobalValue::ExternalLinkage,
                       isKept ? function.getName() : "", parent->getParent());
  nests.push_back({std::move(snapshot), function, nest.copy, parent});
}

/// Restates the bounds of each loop as a call, which survives the import.
static void showBounds(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    MDNode *bounds = findOptionMDForLoop(loop, boundsMarker);
    if (!bounds || bounds->getNumOperands() != 3)
      continue;
    IRBuilder<> builder(loop->getHeader(),
                        loop->getHeader()->getFirstInsertionPt());
    builder.SetCurrentDebugLocation(loop->getStartLoc());
    builder.CreateCall(function.getParent()->getOrInsertFunction(
                           boundsMarker, builder.getVoidTy(),
                           builder.getInt64Ty(), builder.getInt64Ty()),
                       {mdconst::extract<ConstantInt>(bounds->getOperand(1)),
                        mdconst::extract<ConstantInt>(bounds->getOperand(2))});
  }
}

void Printout::showClones(mlir::ModuleOp whole) const {
  mlir::Builder b(whole);
  auto convert = [&](const Constant *constant) -> mlir::Attribute {
    if (const auto *integer = dyn_cast_if_present<ConstantInt>(constant))
      return b.getIntegerAttr(b.getIntegerType(integer->getBitWidth()),
                              integer->getValue());
    if (const auto *real = dyn_cast_if_present<ConstantFP>(constant))
      return mlir::FloatAttr::get(
          mlir::LLVM::TypeFromLLVMIRTranslator(*b.getContext())
              .translateType(real->getType()),
          real->getValue());
    return constant ? mlir::Attribute(mlir::LLVM::ZeroAttr::get(b.getContext()))
                    : b.getUnitAttr();
  };
  mlir::SymbolTable symbols(whole);
  for (const Clone &clone : clones)
    if (mlir::Operation *function = symbols.lookup(clone.name))
      function->setAttr(
          spec::cloneAttrName,
          spec::CloneAttr::get(
              b.getContext(), b.getStringAttr(clone.origin),
              b.getArrayAttr(map_to_vector(clone.constants, convert))));
}

Expected<std::string> Printout::print(Module &module) {
  Stage stop = *session.options.stop;
  for (Shown &nest : nests)
    if (!nest.declaration->hasName()) {
      nest.declaration->setName(
          freeName(module, nest.parent->getName() + ".nest"));
      mlir::SymbolTable::setSymbolName(nest.function,
                                       nest.declaration->getName());
    }

  std::unique_ptr<Module> copy = CloneModule(module);
  for (Function &function : *copy) {
    // MLIR has no op for `asm goto`, so such a function shows as a declaration.
    if ((mapping && function.hasFnAttribute(driverAttrName)) ||
        any_of(function, [](const BasicBlock &block) {
          return isa<CallBrInst>(block.getTerminator());
        }))
      function.deleteBody();
    if (!function.isDeclaration())
      showBounds(function);
  }
  mlir::MLIRContext &context = session.context();
  mlir::OwningOpRef<mlir::ModuleOp> whole =
      Bridge(context, session.names).toMlir(std::move(copy));
  if (whole) {
    showClones(*whole);
    whole.get()->setAttr(spec::optionsAttrName,
                         describeOptions(session.options, context));
  }
  if (!whole || failed(session.run(Stage::Imported, *whole)) ||
      (stop == Stage::Lowered && failed(session.run(stop, *whole))))
    return createStringError("cannot write this file as MLIR: " +
                             session.problem);
  mlir::SymbolTable symbols(*whole);
  for (Shown &nest : nests)
    mergeSymbols(*nest.snapshot, symbols);
  if (stop == Stage::Mapped)
    whole.get()->setAttr(spec::stageAttrName,
                         mlir::StringAttr::get(&context, "mapped"));
  if (mapping)
    whole->getBody()->push_front(mapping.release());

  std::string text;
  raw_string_ostream os(text);
  whole->print(
      os, mlir::OpPrintingFlags().enableDebugInfo().printNameLocAsPrefix());
  return text + "\n";
}

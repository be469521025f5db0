//===- Layout.cpp - Sizes and offsets, as LLVM has them -------------------===//

#include "dialects/spec/Layout.h"

#include "dialects/spec/Spec.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace dspc::spec;

Layout &Layout::of(Operation *op) {
  NamedAttrList stated;
  if (auto module = op->getParentOfType<ModuleOp>())
    for (StringRef name : {LLVM::LLVMDialect::getDataLayoutAttrName(),
                           StringRef(DLTIDialect::kDataLayoutAttrName)})
      if (Attribute value = module->getAttr(name))
        stated.append(name, value);
  DictionaryAttr key = stated.getDictionary(op->getContext());
  auto [entry, isNew] =
      op->getContext()->getLoadedDialect<SpecDialect>()->layouts->try_emplace(
          key.getAsOpaquePointer());
  Layout &result = entry->second;
  if (isNew) {
    // Only the translation knows what LLVM makes of both attributes.
    OwningOpRef<ModuleOp> empty = ModuleOp::create(op->getLoc());
    empty.get()->setAttrs(key);
    if (auto translated = translateModuleToLLVMIR(*empty, result.context))
      result.layout = translated->getDataLayout();
  }
  return result;
}

int64_t Layout::sizeOf(Type type) {
  return static_cast<int64_t>(
      layout.getTypeAllocSize(types.translateType(type)).getKnownMinValue());
}

uint64_t Layout::alignmentOf(Type type) {
  return layout.getABITypeAlign(types.translateType(type)).value();
}

int64_t Layout::offsetOf(LLVM::LLVMStructType type, unsigned field) {
  return static_cast<int64_t>(
      layout.getStructLayout(cast<llvm::StructType>(types.translateType(type)))
          ->getElementOffset(field));
}

bool Layout::hasSize(Type type) {
  llvm::Type *translated =
      LLVM::isCompatibleType(type) ? types.translateType(type) : nullptr;
  return translated && translated->isSized() && !translated->isScalableTy();
}

//===- Merge.cpp - Join modules by the names of their symbols -------------===//

#include "conversions/lower/Merge.h"

#include "conversions/lower/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace dspc {
#define GEN_PASS_DEF_MERGEMAPPINGPASS
#include "conversions/lower/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

static bool isDefinition(Operation *symbol) {
  if (auto global = dyn_cast<LLVM::GlobalOp>(symbol))
    return global.getValueOrNull() || global.getInitializerBlock();
  auto function = dyn_cast<FunctionOpInterface>(symbol);
  return !function || !function.isExternal();
}

SmallVector<Operation *> dspc::mergeSymbols(ModuleOp from, SymbolTable &into) {
  SmallVector<Operation *> definitions;
  Block &body = into.getOp()->getRegion(0).front();
  for (auto symbol :
       llvm::make_early_inc_range(from.getOps<SymbolOpInterface>())) {
    Operation *known = into.lookup(symbol.getName());
    if (known && !isDefinition(symbol))
      continue;
    symbol->moveBefore(&body, known ? known->getIterator() : body.end());
    if (known)
      into.erase(known);
    into.insert(symbol);
    if (isDefinition(symbol))
      definitions.push_back(symbol);
  }
  return definitions;
}

namespace {
struct MergeMapping : dspc::impl::MergeMappingPassBase<MergeMapping> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto inner :
         llvm::make_early_inc_range(getOperation().getOps<ModuleOp>())) {
      SmallVector<Operation *> definitions = mergeSymbols(inner, symbols);
      inner.erase();
      for (Operation *symbol : definitions) {
        auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol);
        if (!function)
          continue;
        function.setLinkage(LLVM::Linkage::Internal);
        function.setNoInline(true);
        // A loop that stays in place has lost its call, and its body.
        if (SymbolTable::symbolKnownUseEmpty(symbol, getOperation()))
          symbols.erase(symbol);
      }
    }
  }
};
} // namespace

//===- Outline.cpp - Make a function of a region --------------------------===//

#include "conversions/lower/Outline.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

SmallVector<Value> dspc::isolate(Region &body, OpBuilder &b) {
  Block &entry = body.front();
  SetVector<Value> captured;
  body.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!body.isAncestor(operand.getParentRegion()))
        captured.insert(operand);
  });
  SmallVector<Value> arguments;
  b.setInsertionPointToStart(&entry);
  for (Value value : captured) {
    Operation *definition = value.getDefiningOp();
    bool isConstant =
        definition && definition->hasTrait<OpTrait::ConstantLike>();
    if (!isConstant)
      arguments.push_back(value);
    replaceAllUsesInRegionWith(
        value,
        isConstant ? Value(b.clone(*definition)->getResult(0))
                   : entry.addArgument(value.getType(), value.getLoc()),
        body);
  }
  return arguments;
}

func::FuncOp dspc::createFunction(Region &body, TypeRange results,
                                  Operation *origin, StringRef suffix,
                                  SymbolTable &symbols) {
  Builder b(origin);
  auto parent = origin->getParentOfType<FunctionOpInterface>();
  // The table's own numbers would depend on the module's other functions.
  std::string name = (parent.getName() + suffix).str();
  for (unsigned number = 1; symbols.lookup(name); ++number)
    name = (parent.getName() + suffix + "." + Twine(number)).str();
  auto function =
      func::FuncOp::create(origin->getLoc(), name,
                           b.getFunctionType(body.getArgumentTypes(), results));
  function.setPrivate();
  function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(b.getContext(), LLVM::Linkage::Internal));
  // LLVM would also turn the short rows of a packing loop into library calls.
  function->setAttr("passthrough",
                    b.getStrArrayAttr({"noinline", "no-builtin-memcpy",
                                       "no-builtin-memmove"}));
  for (StringRef name : {"target_cpu", "target_features", "tune_cpu"})
    if (Attribute value = parent->getAttr(name))
      function->setAttr(name, value);
  function.getBody().takeBody(body);
  symbols.insert(function, std::next(parent->getIterator()));
  return function;
}

//===- Subscripts.cpp - One spelling for the subscripts of an access ------===//

#include "support/Subscripts.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;

/// Returns whether that has changed the map.
template <typename Access> static bool renumber(Access access) {
  AffineMap map = access.getAffineMap();
  SmallVector<Value> operands = access.getMapOperands();
  SetVector<Value> dims, symbols;
  auto place = [](SetVector<Value> &list, Value value) -> unsigned {
    list.insert(value);
    return llvm::find(list, value) - list.begin();
  };
  DenseMap<AffineExpr, AffineExpr> renamed;
  for (AffineExpr result : map.getResults())
    result.walk([&](AffineExpr part) {
      if (auto dim = dyn_cast<AffineDimExpr>(part))
        renamed[part] = getAffineDimExpr(
            place(dims, operands[dim.getPosition()]), part.getContext());
      else if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
        renamed[part] = getAffineSymbolExpr(
            place(symbols, operands[map.getNumDims() + symbol.getPosition()]),
            part.getContext());
    });
  AffineMap ordered = map.replace(renamed, dims.size(), symbols.size());
  access.setMap(ordered);
  access.getIndicesMutable().assign(llvm::to_vector(
      llvm::concat<const Value>(dims.getArrayRef(), symbols.getArrayRef())));
  return ordered != map;
}

void dspc::renumberSubscripts(Operation *root) {
  // New numbers may reorder a sum, and with that the text.
  constexpr unsigned maxRounds = 4;
  root->walk([](Operation *op) {
    auto load = dyn_cast<affine::AffineLoadOp>(op);
    auto store = dyn_cast<affine::AffineStoreOp>(op);
    for (unsigned round = 0; round < maxRounds; ++round)
      if (!(load && renumber(load)) && !(store && renumber(store)))
        break;
  });
}

//===- Subscripts.cpp - One spelling for the subscripts of an access ------===//

#include "support/Subscripts.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;

static SmallVector<AffineExpr> termsOf(AffineExpr sum) {
  auto op = dyn_cast<AffineBinaryOpExpr>(sum);
  if (!op || op.getKind() != AffineExprKind::Add)
    return {sum};
  SmallVector<AffineExpr> terms = termsOf(op.getLHS());
  llvm::append_range(terms, termsOf(op.getRHS()));
  return terms;
}

/// MLIR's simplifier spells `e mod c` as `e + (e floordiv c) * -c`, with the
/// terms of `e` spread over the sum. Puts one such remainder together again.
static bool restoreRemainder(SmallVector<AffineExpr> &terms) {
  for (AffineExpr term : terms) {
    auto product = dyn_cast<AffineBinaryOpExpr>(term);
    auto quotient = term.getKind() == AffineExprKind::Mul
                        ? dyn_cast<AffineBinaryOpExpr>(product.getLHS())
                        : nullptr;
    if (!quotient || quotient.getKind() != AffineExprKind::FloorDiv ||
        product.getRHS() != -quotient.getRHS())
      continue;
    SmallVector<AffineExpr> rest = terms;
    auto take = [&](AffineExpr part) {
      if (auto *found = llvm::find(rest, part); found != rest.end())
        rest.erase(found);
      else if (isa<AffineConstantExpr>(part))
        rest.push_back(-part);
      else
        return false;
      return true;
    };
    if (take(term) && llvm::all_of(termsOf(quotient.getLHS()), take)) {
      rest.push_back(quotient.getLHS() % quotient.getRHS());
      terms = std::move(rest);
      return true;
    }
  }
  return false;
}

/// Adds from the left, as `a + (b + c)` is printed without its brackets.
static AffineExpr respell(AffineExpr sum) {
  SmallVector<AffineExpr> terms = termsOf(sum);
  while (restoreRemainder(terms)) {
  }
  return llvm::accumulate(terms, getAffineConstantExpr(0, sum.getContext()));
}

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
  auto results = llvm::map_to_vector(map.getResults(), [&](AffineExpr result) {
    return respell(result.replace(renamed));
  });
  auto ordered =
      AffineMap::get(dims.size(), symbols.size(), results, map.getContext());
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

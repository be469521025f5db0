//===- RaiseToAffine.cpp - Give each nest an affine version ---------------===//

#include "passes/analysis/Cleanup.h"
#include "passes/analysis/Remarks.h"
#include "passes/widen/NestRaiser.h"
#include "passes/widen/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace dspc {
#define GEN_PASS_DEF_RAISETOAFFINEPASS
#include "passes/widen/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

/// Replaces the ops from `first` to `last` by a version; else says why not.
static std::optional<std::string> raise(Operation *first, Operation *last,
                                        unsigned budget) {
  Block *block = first->getBlock();
  SmallVector<Operation *> nest = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(first->getIterator(), std::next(last->getIterator()))));
  SmallVector<Value> results;
  for (Operation *op : nest)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            Operation *ancestor = block->findAncestorOpInBlock(*user);
            return !ancestor || last->isBeforeInBlock(ancestor);
          }))
        results.push_back(result);

  OpBuilder b(first);
  auto version = spec::VersionOp::create(b, first->getLoc(),
                                         ValueRange(results).getTypes());
  version.getSpecialized().emplaceBlock();
  Block &original = version.getOriginal().emplaceBlock();
  IRMapping copies;
  NestRaiser raiser(nest, version, budget);
  if (failed(raiser.run(copies))) {
    version.erase();
    return raiser.reason().str();
  }

  b.setInsertionPointToEnd(&version.getCode());
  spec::YieldOp::create(b, last->getLoc(),
                        llvm::map_to_vector(results, [&](Value value) {
                          return copies.lookup(value);
                        }));
  for (Operation *op : nest)
    op->moveBefore(&original, original.end());
  for (auto [inner, outer] : llvm::zip_equal(results, version.getResults()))
    inner.replaceUsesWithIf(outer, [&](OpOperand &use) {
      return !version->isAncestor(use.getOwner());
    });
  b.setInsertionPointToEnd(&original);
  spec::YieldOp::create(b, last->getLoc(), results);
  eraseDeadOps(version);
  return std::nullopt;
}

static void raiseLoopsIn(Block &block, unsigned budget) {
  // Neighbours at the top of a nest function were put there to be fused.
  SmallVector<scf::ForOp> loops(block.getOps<scf::ForOp>());
  if (loops.size() > 1 && block.getParentOp()->hasAttr(spec::nestAttrName) &&
      !raise(loops.front(), loops.back(), budget))
    return;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (isa<spec::VersionOp>(op))
      continue;
    if (isa<scf::ForOp>(op)) {
      std::optional<std::string> obstacle = raise(&op, &op, budget);
      if (!obstacle)
        continue;
      remarkMissed(op.getLoc(), "loop left to clang: " + *obstacle);
    }
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        raiseLoopsIn(inner, budget);
  }
}

namespace {
struct RaiseToAffine : dspc::impl::RaiseToAffinePassBase<RaiseToAffine> {
  using Base::Base;
  void runOnOperation() override {
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      for (Block &block : function.getBody())
        raiseLoopsIn(block, budget);
  }
};
} // namespace

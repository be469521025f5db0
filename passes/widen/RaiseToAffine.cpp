//===- RaiseToAffine.cpp - Give each nest an affine version ---------------===//

#include "passes/widen/NestRaiser.h"
#include "passes/widen/Passes.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace dspc {
#define GEN_PASS_DEF_RAISETOAFFINEPASS
#include "passes/widen/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

/// The place of the first loop.
static Location locate(ArrayRef<Operation *> nest) {
  const auto *loop = llvm::find_if(
      nest, [](Operation *op) { return op->getNumRegions() != 0; });
  return (loop == nest.end() ? nest.front() : *loop)->getLoc();
}

/// Replaces the ops from `first` to `last` by a version; else says why not.
static std::optional<Reason> raise(Operation *first, Operation *last,
                                   const RaiseToAffinePassOptions &options) {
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
  auto version = spec::VersionOp::create(
      b, locate(nest), ValueRange(results).getTypes(), false, nullptr);
  version.getSpecialized().emplaceBlock();
  Block &original = version.getOriginal().emplaceBlock();
  IRMapping copies;
  if (std::optional<Reason> why =
          NestRaiser(nest, version, options).run(copies)) {
    version.erase();
    return why;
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

static bool needsVersion(Operation &root) {
  return root
      .walk<WalkOrder::PreOrder>([](Operation *op) {
        if (isa<spec::VersionOp>(op))
          return WalkResult::skip();
        return WalkResult(
            failure(isa<scf::ForOp, scf::WhileOp, spec::ExpectOp>(op)));
      })
      .wasInterrupted();
}

namespace {
struct RaiseToAffine : dspc::impl::RaiseToAffinePassBase<RaiseToAffine> {
  using Base::Base;

  void runOnOperation() override {
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      for (Block &block : function.getBody()) {
        if (!function->hasAttr(spec::nestAttrName))
          raiseLargestIn(block);
        else if (SmallVector<Operation *> parts = partsOf(block);
                 !parts.empty())
          attempt(firstLoadOr(parts.front()), parts.back());
      }
  }

  static SmallVector<Operation *> partsOf(Block &block) {
    return llvm::filter_to_vector(
        llvm::make_pointer_range(block),
        [](Operation *op) { return needsVersion(*op); });
  }

  void raiseLargestIn(Block &block) {
    for (Operation *op : partsOf(block))
      if (!attempt(op, op))
        for (Region &region : op->getRegions())
          for (Block &inner : region)
            raiseLargestIn(inner);
  }

  /// Loads that recovery took out of the loops are compared with those it left.
  static Operation *firstLoadOr(Operation *first) {
    for (Operation &op : *first->getBlock())
      if (&op == first || isa<LLVM::LoadOp>(op))
        return &op;
    return first;
  }

  bool attempt(Operation *first, Operation *last) {
    std::optional<Reason> why =
        raise(first, last,
              {budget, hoistLoads, rowTables, mayAccesses, maxApproximated});
    if (why)
      remarkRejected(last->getLoc(), *why);
    return !why;
  }
};
} // namespace

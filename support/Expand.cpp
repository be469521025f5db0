//===- Expand.cpp - Upstream's larger ops in terms of its smaller ones ----===//

#include "support/Expand.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

void dspc::rewriteOnly(Region &region, RewritePatternSet &&patterns,
                       function_ref<bool(Operation *)> isChosen) {
  SmallVector<Operation *> ops;
  region.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isChosen(op))
      ops.push_back(op);
  });
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig()
          .setScope(&region)
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
          .enableFolding(false)
          .enableConstantCSE(false));
}

void dspc::expandStructuredOps(Region &region) {
  IRRewriter rewriter(region.getContext());
  region.walk([&](linalg::LinalgOp op) {
    rewriter.setInsertionPoint(op);
    if (op.hasPureBufferSemantics() &&
        succeeded(linalg::linalgOpToLoops(rewriter, op)))
      op.erase();
  });
  // Upstream's expansion swaps the two limits.
  region.walk([&](math::ClampFOp op) {
    rewriter.setInsertionPoint(op);
    Value capped = arith::MinimumFOp::create(
        rewriter, op.getLoc(), op.getValue(), op.getMax(), op.getFastmath());
    rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, op.getMin(),
                                                   op.getFastmath());
  });
  RewritePatternSet patterns(region.getContext());
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  math::populateExpansionPatterns(patterns, {"rsqrt"});
  rewriteOnly(region, std::move(patterns),
              llvm::IsaPred<affine::AffineDelinearizeIndexOp,
                            affine::AffineLinearizeIndexOp, math::RsqrtOp>);
}

//===- AlignCounters.cpp - Make subscripts follow one loop each -----------===//

#include "dialects/spec/Spec.h"
#include "passes/polyhedral/Linear.h"
#include "passes/widen/Passes.h"
#include "support/Subscripts.h"

#include "mlir/Dialect/Affine/Analysis/Utils.h"

namespace dspc {
#define GEN_PASS_DEF_ALIGNCOUNTERSPASS
#include "passes/widen/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// The `s` for which every subscript that follows `inner` follows
/// `inner + s * outer`; 0 if there is none.
static int64_t commonSkew(AffineForOp inner, Value outer) {
  std::optional<int64_t> common;
  for (const MemoryAccess &access : accessesIn(inner)) {
    AppliedMap map = access.subscripts();
    for (unsigned position : llvm::seq(map.map.getNumResults())) {
      std::optional<int64_t> own =
          coefficientOf(map, position, inner.getInductionVar());
      std::optional<int64_t> other = coefficientOf(map, position, outer);
      if (own == 0)
        continue;
      if (!own || !other || *other % *own != 0 ||
          (common && *common != *other / *own))
        return 0;
      common = *other / *own;
    }
  }
  return common.value_or(0);
}

static void align(AffineForOp loop) {
  SmallVector<AffineForOp> around;
  getAffineForIVs(*loop, &around);
  Value counter = loop.getInductionVar();
  bool isTriangular = llvm::any_of(around, [&](AffineForOp outer) {
    return boundsDependOn(loop, outer.getInductionVar());
  });
  for (AffineForOp outer : around) {
    int64_t skew = commonSkew(loop, outer.getInductionVar());
    // A window that slides or steps along a flat array is better left a
    // rectangle; a triangle has nothing to lose.
    if (skew == 0 || !isTriangular)
      continue;
    MLIRContext *context = loop.getContext();
    auto times = [&](int64_t factor) {
      return applyExprs(getAffineDimExpr(0, context) * factor,
                        outer.getInductionVar(), context);
    };
    substituteIn(loop, counter, differences(plus(counter, 0), times(skew)));
    AppliedMap lower = differences(lowerBoundOf(loop), times(-skew));
    AppliedMap upper = differences(upperBoundOf(loop), times(-skew));
    loop.setLowerBound(lower.operands, lower.map);
    loop.setUpperBound(upper.operands, upper.map);
  }
}

namespace {
struct AlignCounters : dspc::impl::AlignCountersPassBase<AlignCounters> {
  void runOnOperation() override {
    getOperation().walk<WalkOrder::PreOrder>(
        [](AffineForOp loop) { align(loop); });
    renumberSubscripts(getOperation());
  }
};
} // namespace

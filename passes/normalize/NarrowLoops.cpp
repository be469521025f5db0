//===- NarrowLoops.cpp - Tests of a counter as bounds ---------------------===//

#include "dialects/spec/Spec.h"
#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/normalize/Slice.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Remarks.h"

namespace dspc {
#define GEN_PASS_DEF_NARROWLOOPSPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// The condition outside which an iteration of `loop` changes nothing.
static AffineIfOp findGate(AffineForOp loop) {
  auto branches = loop.getBody()->getOps<AffineIfOp>();
  if (!llvm::hasSingleElement(branches) || loop.getStepAsInt() != 1 ||
      loop->hasAttr(spec::aliveAttrName))
    return {};
  AffineIfOp gate = *branches.begin();
  if (llvm::any_of(*loop.getBody(),
                   [&](Operation &op) {
                     return &op != gate && !isMemoryEffectFree(&op);
                   }) ||
      !llvm::all_of(llvm::make_pointer_range(gate.getElseRegion().getOps()),
                    isMemoryEffectFree))
    return {};
  for (auto [carried, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues()))
    if (next.getDefiningOp() != gate ||
        gate.getElseBlock()->getTerminator()->getOperand(
            cast<OpResult>(next).getResultNumber()) != carried)
      return {};
  return gate;
}

static bool narrow(AffineForOp loop) {
  AffineIfOp gate = findGate(loop);
  if (!gate || llvm::is_contained(gate.getIntegerSet().getEqFlags(), true))
    return false;
  Value counter = loop.getInductionVar();
  AppliedMap tests = composed(constraintsOf(gate)), lower = lowerBoundOf(loop),
             upper = upperBoundOf(loop),
             none = {AffineMap::get(loop.getContext()), {}}, rest = none;
  auto constant = [&](int64_t number) {
    return constantMap(number, loop.getContext());
  };
  for (unsigned position : llvm::seq(tests.map.getNumResults())) {
    AppliedMap test = {tests.map.getSubMap({position}), tests.operands},
               others = substitute(test, counter, constant(0));
    std::optional<int64_t> factor = coefficientOf(test, 0, counter);
    if (factor == 1)
      lower = concatenate(lower, differences(constant(0), others));
    else if (factor == -1)
      upper = concatenate(upper, differences(others, constant(-1)));
    else
      rest = concatenate(rest, test);
  }
  if (rest.map.getNumResults() == tests.map.getNumResults() ||
      llvm::any_of(tests.operands, [&](Value operand) {
        return operand != counter && !loop.isDefinedOutsideOfLoop(operand);
      }))
    return false;
  loop.setLowerBound(lower.operands, lower.map);
  loop.setUpperBound(upper.operands, upper.map);
  if (rest.map.getNumResults() != 0) {
    AppliedSet left = nonNegative(rest);
    gate.setConditional(left.set, left.operands);
    return true;
  }
  Block *then = gate.getThenBlock();
  gate->replaceAllUsesWith(then->getTerminator()->getOperands());
  then->getTerminator()->erase();
  gate->getBlock()->getOperations().splice(gate->getIterator(),
                                           then->getOperations());
  gate.erase();
  return true;
}

/// Whether a loop in `root` has a result that nothing uses.
static bool hasUnusedResult(AffineForOp root) {
  return root
      .walk([](AffineForOp loop) {
        return WalkResult(success(
            llvm::none_of(loop.getResults(), std::mem_fn(&Value::use_empty))));
      })
      .wasInterrupted();
}

namespace {
struct NarrowLoops : dspc::impl::NarrowLoopsPassBase<NarrowLoops> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation())) {
      // Raising leaves the variables behind that it has found formulas for.
      for (auto root : llvm::to_vector(version.getCode().getOps<AffineForOp>()))
        if (hasUnusedResult(root) && canSlice(root))
          dropDeadValues(root);
      version.getCode().walk([&](AffineForOp loop) {
        // A window that is clipped at an edge is better split there.
        if (llvm::none_of(countersAround(loop), [&](Value outer) {
              return boundsDependOn(loop, outer);
            }))
          return;
        bool changed = false;
        while (narrow(loop))
          changed = true;
        if (!changed)
          return;
        simplifyBounds(loop);
        remarkDone(loop, "made the tests of " +
                             describeLoop(loop.getInductionVar()) +
                             " its bounds");
        version->setAttr(spec::easedAttrName, UnitAttr::get(&getContext()));
      });
    }
  }
};
} // namespace

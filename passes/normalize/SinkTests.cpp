//===- SinkTests.cpp - Make a test around a loop a choice in it -----------===//

#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/polyhedral/Dependences.h"
#include "support/Remarks.h"
#include "support/Speculation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace dspc {
#define GEN_PASS_DEF_SINKTESTSPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// A NaN that is computed and then dropped is all that can come of it.
static bool isCheap(Operation &op) {
  return maySpeculate(&op) ||
         (isFloatArithmetic(&op) && !rejectsOrdinaryNumbers(&op));
}

namespace {
class Sinker {
public:
  Sinker(scf::IfOp branch, spec::VersionOp version)
      : branch(branch), code(version.getCode()), around(loopsAround(branch)) {}

  bool matches() {
    if (branch.getNumResults() != 0 || around.size() != 2 ||
        branch->getParentOp() != around[1] ||
        around[1]->getParentOp() != around[0] ||
        around[0]->getBlock() != &code || !isModelled(around[0]) ||
        std::any_of(code.begin(), around[0]->getIterator(),
                    [](Operation &op) { return spec::mayWrite(&op); }))
      return false;
    for (Region &side : branch->getRegions())
      for (Block &block : side)
        for (Operation &op : block.without_terminator()) {
          if (std::exchange(busy, &block) == branch.thenBlock() &&
              busy != branch.thenBlock())
            return false;
          if (isa<AffineForOp>(op) && !inner)
            inner = cast<AffineForOp>(op);
          else if (!isCheap(op))
            return false;
        }
    if (!inner || inner.getNumResults() != 0 ||
        !collect(branch.getCondition()) || !llvm::all_of(around, isPlainLoop) ||
        !llvm::all_of(inner.getBody()->without_terminator(), [](Operation &op) {
          return isa<AffineLoadOp, AffineStoreOp>(op) || isCheap(op);
        }))
      return false;
    for (AffineForOp loop : around)
      if (boundsDependOn(inner, loop.getInductionVar()) ||
          boundsDependOn(around[1], loop.getInductionVar()))
        return false;
    bool accumulates = false;
    for (const MemoryAccess &access : accessesIn(inner)) {
      std::array<bool, 2> follows = {
          access.dependsOn(around[0].getInductionVar()),
          access.dependsOn(around[1].getInductionVar())};
      if (follows[0] == follows[1])
        return false;
      hasRows[follows[0] ? 0 : 1] = true;
      accumulates |= access.isStore();
    }
    return accumulates;
  }

  void run() {
    ImplicitLocOpBuilder b(branch.getLoc(), around[0]);
    for (unsigned side : {0, 1})
      if (hasRows[side])
        spec::RequireOp::create(
            b, scan(around[side], around[1 - side], b),
            "each iteration of " +
                describeLoop(around[side].getInductionVar()) +
                " passes the test somewhere");
    // A masked instruction keeps the old value where its mask is false.
    b.setInsertionPoint(branch);
    Value passes = branch.getCondition();
    if (auto floats = passes.getDefiningOp<arith::CmpFOp>();
        floats && floats.getPredicate() == arith::CmpFPredicate::OEQ &&
        busy != branch.thenBlock())
      passes = arith::CmpFOp::create(b, arith::CmpFPredicate::UNE,
                                     floats.getLhs(), floats.getRhs());
    else if (busy != branch.thenBlock())
      passes = arith::XOrIOp::create(b, passes,
                                     arith::ConstantIntOp::create(b, 1, 1));
    for (AffineStoreOp store : inner.getBody()->getOps<AffineStoreOp>()) {
      b.setInsertionPoint(store);
      Value old = AffineLoadOp::create(b, store.getLoc(), store.getMemRef(),
                                       store.getMap(), store.getMapOperands());
      store.getValueMutable().set(
          arith::SelectOp::create(b, passes, store.getValue(), old));
    }
    for (Operation &op : llvm::make_early_inc_range(busy->without_terminator()))
      op.moveBefore(branch);
    branch.erase();
    remarkDone(inner, "made the test around " +
                          describeLoop(inner.getInductionVar()) +
                          " a choice of values");
  }

private:
  /// Notes the ops that compute `value`, if they read only what is not written.
  bool collect(Value value) {
    Operation *op = value.getDefiningOp();
    if (!op)
      return !isa<AffineForOp>(value.getParentBlock()->getParentOp()) ||
             isAffineForInductionVar(value);
    if (!around[0]->isAncestor(op) || test.contains(op))
      return true;
    auto load = dyn_cast<AffineLoadOp>(op);
    return (load ? llvm::none_of(load.getMemRef().getUsers(), spec::mayWrite)
                 : op->getNumRegions() == 0 && isMemoryEffectFree(op)) &&
           llvm::all_of(op->getOperands(),
                        [&](Value operand) { return collect(operand); }) &&
           test.insert(op);
  }

  /// A loop like `like` that goes on while the flag that `step` gives is set.
  static Value whileTrue(AffineForOp like, ImplicitLocOpBuilder &b,
                         function_ref<Value(Value)> step) {
    auto loop = AffineForOp::create(
        b, like.getLowerBoundOperands(), like.getLowerBoundMap(),
        like.getUpperBoundOperands(), like.getUpperBoundMap(), 1,
        arith::ConstantIntOp::create(b, 1, 1).getResult(),
        [](OpBuilder &, Location, Value, ValueRange) {});
    loop->setAttr(spec::aliveAttrName, b.getI64IntegerAttr(0));
    OpBuilder::InsertionGuard restore(b);
    b.setInsertionPointToEnd(loop.getBody());
    Value goesOn = step(loop.getInductionVar());
    AffineYieldOp::create(
        b, arith::AndIOp::create(b, loop.getRegionIterArgs().front(), goesOn)
               .getResult());
    return loop.getResult(0);
  }

  /// Whether for `each` iteration `some` iteration of the other loop passes.
  Value scan(AffineForOp each, AffineForOp some, ImplicitLocOpBuilder &b) {
    auto negated = [&](Value flag) -> Value {
      return arith::XOrIOp::create(b, flag,
                                   arith::ConstantIntOp::create(b, 1, 1));
    };
    IRMapping copies;
    return whileTrue(each, b, [&](Value row) {
      copies.map(each.getInductionVar(), row);
      return negated(whileTrue(some, b, [&](Value column) {
        copies.map(some.getInductionVar(), column);
        for (Operation *op : test)
          b.clone(*op, copies);
        Value holds = copies.lookupOrDefault(branch.getCondition());
        return busy == branch.thenBlock() ? negated(holds) : holds;
      }));
    });
  }

  scf::IfOp branch;
  Block &code, *busy = nullptr;
  SmallVector<AffineForOp> around;
  AffineForOp inner;
  SetVector<Operation *> test;
  /// Whether some array has a row for each iteration of that loop.
  std::array<bool, 2> hasRows = {};
};

struct SinkTests : dspc::impl::SinkTestsPassBase<SinkTests> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation()))
      if (spec::targetOf(version).getVectorBits() != 0 &&
          llvm::hasSingleElement(version.getCode().getOps<AffineForOp>()))
        version.getCode().walk([&](scf::IfOp branch) {
          Sinker sinker(branch, version);
          if (!sinker.matches())
            return WalkResult::advance();
          sinker.run();
          return WalkResult::interrupt();
        });
  }
};
} // namespace

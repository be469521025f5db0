//===- Jam.cpp - Unroll parallel loops and jam their inner loops ----------===//
//
//   for i {jam = 2}             for i step 2
//     for k                       if i + 1 < n
//       S(i, k)           =>        for k: S(i, k); S(i + 1, k)
//                                 else
//                                   the loop as it was, from i on
//
//===----------------------------------------------------------------------===//

#include "dialects/spec/Spec.h"
#include "passes/polyhedral/Dependences.h"
#include "passes/vectorize/Lanes.h"
#include "passes/vectorize/Passes.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"
#include "support/Speculation.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace dspc {
#define GEN_PASS_DEF_JAMPASS
#include "passes/vectorize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static AffineForOp createLoop(OpBuilder &b, AffineForOp like,
                              const AppliedMap &lower, const AppliedMap &upper,
                              ValueRange inits = {}) {
  auto loop =
      AffineForOp::create(b, like.getLoc(), lower.operands, lower.map,
                          upper.operands, upper.map, like.getStepAsInt(), inits,
                          [](OpBuilder &, Location, Value, ValueRange) {});
  loop.getInductionVar().setLoc(like.getInductionVar().getLoc());
  loop->setDiscardableAttrs(like->getDiscardableAttrDictionary());
  // One row's flag says nothing of the others.
  loop->removeAttr(spec::aliveAttrName);
  return loop;
}

static void setBounds(AffineForOp loop, const AppliedMap &lower,
                      const AppliedMap &upper) {
  loop.setLowerBound(lower.operands, lower.map);
  loop.setUpperBound(upper.operands, upper.map);
}

/// LLVM would have vectorized `loop` for one row, but cannot tell several
/// apart.
static void requestLanes(AffineForOp loop) {
  spec::TargetAttr target = spec::targetOf(loop);
  auto hasLanes = [](AffineForOp other) {
    return other->hasAttr(spec::lanesAttrName);
  };
  Value counter = loop.getInductionVar();
  SmallVector<MemoryAccess> accesses = accessesIn(loop);
  if (target.getVectorBits() == 0 || hasLanes(loop) ||
      llvm::any_of(loopsAround(loop), hasLanes) ||
      llvm::none_of(accesses, std::mem_fn(&MemoryAccess::isStore)) ||
      !llvm::all_of(
          accesses,
          [&](const MemoryAccess &access) {
            return access.operation()->getParentOfType<AffineForOp>() == loop &&
                   (isContiguous(access, counter) ||
                    (!access.isStore() && !access.dependsOn(counter)));
          }) ||
      Varying({loop}, counter).obstacle() || whyNotParallel(loop))
    return;
  loop->setAttr(spec::lanesAttrName,
                Builder(loop).getI64IntegerAttr(
                    naturalLanes({loop}, target.getTarget())));
}

/// LLVM would put two rows' floats into a register of four, and also divide in
/// the spare lanes. It does not look for pairs behind a fence.
static void keepRowsApart(Operation *op) {
  if (!rejectsOrdinaryNumbers(op) || !op->getResult(0).getType().isF32() ||
      spec::targetOf(op).getVectorBits() == 0)
    return;
  OpBuilder b(op->getBlock(), std::next(op->getIterator()));
  auto fence = spec::FenceOp::create(b, op->getLoc(), op->getResult(0));
  op->getResult(0).replaceAllUsesExcept(fence, fence);
}

namespace {
class Jammer {
public:
  Jammer(AffineForOp loop, unsigned count)
      : loop(loop), counter(loop.getInductionVar()), rows(count) {}

  void run() {
    OpBuilder b(loop);
    auto size = static_cast<int64_t>(rows.size());
    AffineForOp blocks =
        createLoop(b, loop, lowerBoundOf(loop), upperBoundOf(loop));
    blocks.setStep(size);
    loop->removeAttr(spec::threadsAttrName);
    first = blocks.getInductionVar();
    b.setInsertionPointToEnd(blocks.getBody());
    AppliedSet isFull =
        nonNegative(differences(upperBoundOf(loop), plus(first, size)));
    auto branch =
        AffineIfOp::create(b, loop.getLoc(), isFull.set, isFull.operands, true);
    AffineYieldOp::create(b, loop.getLoc());

    OpBuilder full = branch.getThenBodyBuilder();
    SmallVector<AffineApplyOp> values;
    for (auto [row, copies] : llvm::enumerate(rows)) {
      AppliedMap value = plus(first, static_cast<int64_t>(row));
      values.push_back(AffineApplyOp::create(full, loop.getLoc(), value.map,
                                             value.operands));
      copies.map(counter, values.back().getResult());
    }
    jamBlock(*loop.getBody(), full);
    llvm::for_each(values, inlineApply);
    branch.getThenBlock()->walk(requestLanes);
    branch.getThenBlock()->walk(keepRowsApart);

    loop->moveBefore(branch.getElseBlock()->getTerminator());
    setBounds(loop, plus(first, 0),
              concatenate(upperBoundOf(loop), plus(first, size)));
  }

private:
  bool isShared(Value value) const {
    return rows.front().lookupOrDefault(value) ==
           rows.back().lookupOrDefault(value);
  }

  /// `map` for one row, or for the row that `row` says.
  AppliedMap mapped(AppliedMap map, const AppliedMap &row) const {
    map = composed(map);
    for (Value &operand : map.operands)
      if (operand != counter)
        operand = rows.front().lookupOrDefault(operand);
    return substitute(map, counter, row);
  }

  SmallVector<Value> inAllRows(ValueRange values) const {
    SmallVector<Value> result;
    for (const IRMapping &copies : rows)
      for (Value value : values)
        result.push_back(copies.lookupOrDefault(value));
    return result;
  }

  void mapInAllRows(ValueRange from, ValueRange to) {
    for (auto [row, copies] : llvm::enumerate(rows))
      copies.map(from, to.slice(row * from.size(), from.size()));
  }

  void jamBlock(Block &block, OpBuilder &b) {
    for (Block::iterator at = block.begin();
         !at->hasTrait<OpTrait::IsTerminator>();) {
      if (auto inner = dyn_cast<AffineForOp>(*at);
          inner && succeeded(jamLoop(inner, b))) {
        ++at;
        continue;
      }
      if (auto branch = dyn_cast<AffineIfOp>(*at);
          branch && llvm::all_of(branch.getOperands(), [&](Value value) {
            return isShared(value);
          })) {
        jamBranch(branch, b);
        ++at;
        continue;
      }
      Block::iterator end = std::find_if(
          std::next(at), std::prev(block.end()),
          [](Operation &op) { return isa<AffineForOp, AffineIfOp>(op); });
      copyStraightLine(llvm::make_range(at, end), b);
      at = end;
    }
  }

  /// One row after the other, which keeps few values alive. In a parallel loop
  /// no row writes what all of them read.
  void copyStraightLine(llvm::iterator_range<Block::iterator> ops,
                        OpBuilder &b) {
    DenseSet<Operation *> shared;
    for (IRMapping &copies : rows)
      for (Operation &op : ops) {
        if (shared.contains(&op))
          continue;
        bool isSame = &copies == &rows.front() && op.getNumRegions() == 0 &&
                      (isa<AffineLoadOp>(op) || isMemoryEffectFree(&op)) &&
                      llvm::all_of(op.getOperands(), [&](Value value) {
                        return isShared(value);
                      });
        Operation *copy = b.clone(op, copies);
        if (!isSame)
          continue;
        shared.insert(&op);
        for (IRMapping &others : rows)
          others.map(op.getResults(), copy->getResults());
      }
  }

  void jamBody(Block &from, Block &to) {
    OpBuilder b = OpBuilder::atBlockEnd(&to);
    jamBlock(from, b);
    AffineYieldOp::create(b, from.getTerminator()->getLoc(),
                          inAllRows(from.getTerminator()->getOperands()));
  }

  void jamBranch(AffineIfOp branch, OpBuilder &b) {
    SmallVector<Value> operands = inAllRows(branch.getOperands());
    operands.truncate(branch.getNumOperands());
    auto jammed = AffineIfOp::create(
        b, branch.getLoc(),
        ValueRange(inAllRows(branch.getResults())).getTypes(),
        branch.getIntegerSet(), operands, branch.hasElse());
    for (auto [from, to] :
         llvm::zip_equal(branch->getRegions(), jammed->getRegions()))
      if (!from.empty()) {
        to.front().clear();
        jamBody(from.front(), to.front());
      }
    mapInAllRows(branch.getResults(), jammed.getResults());
  }

  /// The one term of a bound that differs between the rows, where it is
  /// largest or smallest; no term if none differs.
  std::optional<AppliedMap> movingTerm(const AppliedMap &bound,
                                       bool largest) const {
    AppliedMap term = {AffineMap::get(counter.getContext()), {}};
    for (unsigned i : llvm::seq(bound.map.getNumResults())) {
      std::optional<int64_t> slope = coefficientOf(bound, i, counter);
      if (slope == 0)
        continue;
      if (!slope || term.map.getNumResults() != 0)
        return std::nullopt;
      int64_t row =
          (*slope > 0) == largest ? static_cast<int64_t>(rows.size()) - 1 : 0;
      term =
          mapped({bound.map.getSubMap({i}), bound.operands}, plus(first, row));
    }
    return term;
  }

  using Bounds =
      function_ref<std::pair<AppliedMap, AppliedMap>(const AppliedMap &row)>;

  /// Runs part of `inner` for each row on its own, passing on `carried`.
  void addFringes(AffineForOp inner, Bounds bounds,
                  SmallVectorImpl<Value> &carried, OpBuilder &b) {
    SetVector<Value> used;
    getUsedValuesDefinedAbove(inner.getRegion(), used);
    if (carried.empty() && llvm::all_of(used, [&](Value value) {
          return value == counter || isShared(value);
        })) {
      AffineForOp each =
          createLoop(b, loop, plus(first, 0),
                     plus(first, static_cast<int64_t>(rows.size())));
      OpBuilder inside = OpBuilder::atBlockEnd(each.getBody());
      IRMapping copies;
      for (Value value : used)
        copies.map(value, value == counter
                              ? each.getInductionVar()
                              : rows.front().lookupOrDefault(value));
      auto [lower, upper] = bounds(plus(each.getInductionVar(), 0));
      setBounds(cast<AffineForOp>(inside.clone(*inner, copies)), lower, upper);
      AffineYieldOp::create(inside, inner.getLoc());
      return;
    }
    size_t width = inner.getNumResults();
    for (auto [row, copies] : llvm::enumerate(rows)) {
      IRMapping own = copies;
      auto fringe = cast<AffineForOp>(b.clone(*inner, own));
      auto [lower, upper] = bounds(plus(first, static_cast<int64_t>(row)));
      setBounds(fringe, lower, upper);
      fringe.getInitsMutable().assign(
          ArrayRef(carried).slice(row * width, width));
      llvm::copy(fringe.getResults(), carried.begin() + row * width);
    }
  }

  LogicalResult jamLoop(AffineForOp inner, OpBuilder &b) {
    AppliedMap lower = lowerBoundOf(inner), upper = upperBoundOf(inner);
    std::optional<AppliedMap> start = movingTerm(lower, true),
                              end = movingTerm(upper, false);
    if (!start || !end ||
        (inner.getStepAsInt() != 1 && boundsDependOn(inner, counter)))
      return failure();

    // The part that all rows have in common runs from `start` to `end`.
    AppliedMap last = plus(first, static_cast<int64_t>(rows.size()) - 1);
    AppliedMap commonLower =
        concatenate(mapped(lower, plus(first, 0)), mapped(lower, last));
    AppliedMap commonUpper =
        concatenate(mapped(upper, plus(first, 0)), mapped(upper, last));
    SmallVector<Value> carried = inAllRows(inner.getInits());
    if (start->map.getNumResults() != 0)
      addFringes(
          inner,
          [&](const AppliedMap &row) {
            return std::pair(mapped(lower, row),
                             concatenate(mapped(upper, row), *start));
          },
          carried, b);

    AffineForOp common =
        createLoop(b, inner, commonLower, commonUpper, carried);
    for (IRMapping &copies : rows)
      copies.map(inner.getInductionVar(), common.getInductionVar());
    mapInAllRows(inner.getRegionIterArgs(), common.getRegionIterArgs());
    jamBody(*inner.getBody(), *common.getBody());
    carried = common.getResults();
    forget(inner);

    if (end->map.getNumResults() != 0)
      addFringes(
          inner,
          [&](const AppliedMap &row) {
            return std::pair(concatenate(commonLower, *end),
                             mapped(upper, row));
          },
          carried, b);
    mapInAllRows(inner.getResults(), carried);
    return success();
  }

  /// Cloning takes a block argument that is mapped already to be replaced.
  void forget(AffineForOp inner) {
    inner->walk([&](Block *block) {
      for (IRMapping &copies : rows)
        for (Value argument : block->getArguments())
          copies.erase(argument);
    });
  }

  AffineForOp loop;
  Value counter, first;
  SmallVector<IRMapping, 0> rows;
};

struct Jam : dspc::impl::JamPassBase<Jam> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::versionsIn(getOperation())) {
      for (AffineForOp loop : loopsWith(version.getCode(), spec::jamAttrName)) {
        int64_t count =
            cast<IntegerAttr>(loop->removeAttr(spec::jamAttrName)).getInt();
        std::string name = describeLoop(loop.getInductionVar());
        std::optional<std::string> why = loop.getStepAsInt() == 1
                                             ? whyNotParallel(loop)
                                             : "its step is not 1";
        if (why) {
          remarkMissed(loop, "did not unroll " + name + ": " + *why);
          continue;
        }
        remarkDone(loop, "unrolled " + name + " by " + Twine(count) +
                             " and jammed its inner loops");
        Jammer(loop, count).run();
      }
      eraseDeadOps(version);
    }
  }
};
} // namespace

//===- RaiseControlFlow.cpp - Blocks to scf loops and branches ------------===//

#include "conversions/import/Passes.h"
#include "dialects/spec/Spec.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

namespace dspc {
#define GEN_PASS_DEF_RAISECONTROLFLOWPASS
#include "conversions/import/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

static LogicalResult structure(Region &region, IRRewriter &rewriter);

namespace {
struct CountedLoop {
  SmallVector<Block *> blocks;
  cf::BranchOp entry, backEdge;
  cf::CondBranchOp test;
  BlockArgument counter;
  Value count;
};
} // namespace

static std::optional<CountedLoop> matchCounted(const CFGLoop &loop) {
  Block *header = loop.getHeader();
  Block *before = loop.getLoopPredecessor(), *latch = loop.getLoopLatch();
  if (!before || !latch || loop.getExitingBlock() != header ||
      header->getOperations().size() != 2)
    return std::nullopt;
  CountedLoop result;
  result.blocks.assign(loop.block_begin() + 1, loop.block_end());
  result.entry = dyn_cast<cf::BranchOp>(before->getTerminator());
  result.backEdge = dyn_cast<cf::BranchOp>(latch->getTerminator());
  result.test = dyn_cast<cf::CondBranchOp>(header->getTerminator());
  auto compare = dyn_cast<LLVM::ICmpOp>(header->front());
  if (!result.entry || !result.backEdge || !result.test || !compare ||
      result.test.getCondition() != compare || !compare->hasOneUse() ||
      compare.getPredicate() != LLVM::ICmpPredicate::ult ||
      !loop.contains(result.test.getTrueDest()))
    return std::nullopt;
  result.counter = dyn_cast<BlockArgument>(compare.getLhs());
  result.count = compare.getRhs();
  if (!result.counter || result.counter.getOwner() != header ||
      result.count.getParentBlock() == header)
    return std::nullopt;
  unsigned position = result.counter.getArgNumber();
  auto next = result.backEdge.getOperand(position).getDefiningOp<LLVM::AddOp>();
  if (!matchPattern(result.entry.getOperand(position), m_Zero()) || !next ||
      !llvm::is_contained(next.getOperands(), result.counter) ||
      !matchPattern(next.getOperand(next.getLhs() == result.counter ? 1 : 0),
                    m_One()))
    return std::nullopt;
  return result;
}

/// Moves the blocks of `loop` into an scf.for, and structures them there.
static LogicalResult raiseLoop(CountedLoop &loop, IRRewriter &rewriter) {
  Block *header = loop.counter.getOwner();
  Location location = loop.test.getLoc();
  unsigned position = loop.counter.getArgNumber();
  auto carried = [&](ValueRange values) {
    SmallVector<Value> rest = values;
    rest.erase(rest.begin() + position);
    return rest;
  };

  rewriter.setInsertionPoint(loop.entry);
  Type type = loop.counter.getType();
  auto raised = scf::ForOp::create(
      rewriter, location, loop.entry.getOperand(position), loop.count,
      arith::ConstantIntOp::create(rewriter, location, type, 1),
      carried(loop.entry.getOperands()),
      [](OpBuilder &, Location, Value, ValueRange) {}, /*unsignedCmp=*/true);
  if (auto fused = dyn_cast<FusedLoc>(location))
    if (auto name = dyn_cast_if_present<StringAttr>(fused.getMetadata()))
      raised.getInductionVar().setLoc(
          NameLoc::get(name, fused.getLocations().front()));
  cf::BranchOp::create(rewriter, location, loop.test.getFalseDest(),
                       loop.test.getFalseDestOperands());
  rewriter.eraseOp(loop.entry);

  rewriter.setInsertionPointToEnd(raised.getBody());
  auto body =
      scf::ExecuteRegionOp::create(rewriter, location, raised.getResultTypes());
  scf::YieldOp::create(rewriter, location, body.getResults());
  rewriter.createBlock(&body.getRegion());
  cf::BranchOp::create(rewriter, location, loop.test.getTrueDest(),
                       loop.test.getTrueDestOperands());
  for (Block *block : loop.blocks)
    block->moveBefore(&body.getRegion(), body.getRegion().end());
  rewriter.setInsertionPoint(loop.backEdge);
  rewriter.replaceOpWithNewOp<scf::YieldOp>(
      loop.backEdge, carried(loop.backEdge.getOperands()));

  auto replace = [&](Value old, Value inside, Value after) {
    old.replaceUsesWithIf(inside, [&](OpOperand &use) {
      return raised->isProperAncestor(use.getOwner());
    });
    old.replaceAllUsesWith(after);
  };
  replace(loop.counter, raised.getInductionVar(), loop.count);
  for (auto [old, inside, after] :
       llvm::zip_equal(carried(header->getArguments()),
                       raised.getRegionIterArgs(), raised.getResults()))
    replace(old, inside, after);
  rewriter.eraseBlock(header);

  if (failed(structure(body.getRegion(), rewriter)))
    return failure();
  Operation *yield = body.getRegion().front().getTerminator();
  rewriter.inlineBlockBefore(yield->getBlock(), body);
  rewriter.replaceOp(body, yield->getOperands());
  rewriter.eraseOp(yield);
  return success();
}

/// Leaves `region` with one block.
static LogicalResult structure(Region &region, IRRewriter &rewriter) {
  // Raising one loop edits the edges around the next, so look afresh each time.
  while (!region.hasOneBlock()) {
    DominanceInfo dominance;
    CFGLoopInfo loops(dominance.getDomTree(&region));
    std::optional<CountedLoop> counted;
    for (const CFGLoop *loop : loops)
      counted = counted ? counted : matchCounted(*loop);
    if (!counted)
      break;
    if (failed(raiseLoop(*counted, rewriter)))
      return failure();
  }
  DominanceInfo dominance;
  ControlFlowToSCFTransformation upstream;
  return success(succeeded(transformCFGToSCF(region, upstream, dominance)) &&
                 region.hasOneBlock());
}

/// Upstream's structuring chooses between continuations with a switch.
static void expandSwitch(scf::IndexSwitchOp choice) {
  ImplicitLocOpBuilder b(choice.getLoc(), choice);
  Region *rest = &choice.getDefaultRegion();
  Region chain;
  for (auto [value, region] :
       llvm::zip_equal(choice.getCases(), choice.getCaseRegions())) {
    Region next;
    b.createBlock(&next);
    Value isCase =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, choice.getArg(),
                              arith::ConstantIndexOp::create(b, value));
    auto branch =
        scf::IfOp::create(b, choice.getResultTypes(), isCase,
                          /*addThenBlock=*/false, /*addElseBlock=*/false);
    branch.getThenRegion().takeBody(region);
    branch.getElseRegion().takeBody(*rest);
    scf::YieldOp::create(b, branch.getResults());
    chain.takeBody(next);
    rest = &chain;
  }
  Operation *yield = rest->front().getTerminator();
  choice->getBlock()->getOperations().splice(choice->getIterator(),
                                             rest->front().getOperations());
  choice.replaceAllUsesWith(yield->getOperands());
  yield->erase();
  choice.erase();
}

static bool hasPlainBranches(LLVM::LLVMFuncOp function) {
  return llvm::all_of(function.getBody(), [](Block &block) {
    return isa<LLVM::BrOp, LLVM::CondBrOp, LLVM::ReturnOp>(block.back());
  });
}

namespace {
struct RaiseControlFlow
    : dspc::impl::RaiseControlFlowPassBase<RaiseControlFlow> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>()) {
      if (!function->hasAttr(spec::nestAttrName) || !hasPlainBranches(function))
        continue;
      (void)eraseUnreachableBlocks(rewriter, function.getBody());
      for (Block &block : function.getBody()) {
        rewriter.setInsertionPoint(&block.back());
        if (auto jump = dyn_cast<LLVM::BrOp>(block.back()))
          rewriter.replaceOpWithNewOp<cf::BranchOp>(jump, jump.getDest(),
                                                    jump.getDestOperands());
        else if (auto branch = dyn_cast<LLVM::CondBrOp>(block.back()))
          rewriter.replaceOpWithNewOp<cf::CondBranchOp>(
              branch, branch.getCondition(), branch.getTrueDest(),
              branch.getTrueDestOperands(), branch.getFalseDest(),
              branch.getFalseDestOperands());
      }
      if (failed(structure(function.getBody(), rewriter))) {
        function.emitError("cannot structure the control flow of this nest");
        return signalPassFailure();
      }
      function.walk(expandSwitch);
    }
  }
};
} // namespace

//===- Fold.cpp - Fold what new constants have settled --------------------===//

#include "passes/specialize/Fold.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

static void takeBranch(scf::IfOp branch, bool condition) {
  if (Block *taken = condition ? branch.thenBlock() : branch.elseBlock()) {
    Operation *yield = taken->getTerminator();
    branch.replaceAllUsesWith(yield->getOperands());
    yield->erase();
    branch->getBlock()->getOperations().splice(branch->getIterator(),
                                               taken->getOperations());
  }
  branch.erase();
}

template <typename Jump, typename Branch>
static void takeEdge(Branch branch, bool condition) {
  OpBuilder b(branch);
  Jump::create(b, branch.getLoc(),
               condition ? branch.getTrueDestOperands()
                         : branch.getFalseDestOperands(),
               condition ? branch.getTrueDest() : branch.getFalseDest());
  branch.erase();
}

static void fold(Operation *op) {
  auto isInteger = [](Type type) { return type.isIntOrIndex(); };
  APInt known;
  bool startsWithConstant =
      op->getNumOperands() != 0 &&
      matchPattern(op->getOperand(0), m_ConstantInt(&known));
  SmallVector<Value> results;
  // Its fold takes constants into its bounds.
  if (SmallVector<OpFoldResult> unused; isa<affine::AffineForOp>(op))
    return (void)op->fold(unused);
  if (startsWithConstant && isa<scf::IfOp>(op))
    return takeBranch(cast<scf::IfOp>(op), known.isOne());
  if (startsWithConstant && isa<cf::CondBranchOp>(op))
    return takeEdge<cf::BranchOp>(cast<cf::CondBranchOp>(op), known.isOne());
  if (startsWithConstant && isa<LLVM::CondBrOp>(op))
    return takeEdge<LLVM::BrOp>(cast<LLVM::CondBrOp>(op), known.isOne());
  if (startsWithConstant && isa<LLVM::FreezeOp>(op))
    results = {op->getOperand(0)};
  else if (startsWithConstant && isa<arith::SelectOp, LLVM::SelectOp>(op))
    results = {op->getOperand(known.isOne() ? 1 : 2)};
  else if (isa_and_present<affine::AffineDialect, arith::ArithDialect,
                           LLVM::LLVMDialect>(op->getDialect()) &&
           isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
           op->getNumOperands() != 0 && op->getNumResults() != 0 &&
           llvm::all_of(op->getOperandTypes(), isInteger) &&
           llvm::all_of(op->getResultTypes(), isInteger) &&
           failed(OpBuilder(op).tryFold(op, results)))
    return;
  if (results.empty())
    return;
  op->replaceAllUsesWith(results);
  op->erase();
}

void dspc::foldIntegers(Region &region) {
  region.walk([](Operation *op) { fold(op); });
  IRRewriter rewriter(region.getContext());
  (void)eraseUnreachableBlocks(rewriter, region);
}

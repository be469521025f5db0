//===- FlatLoops.cpp - A nest that was written as one loop ----------------===//
//
// for (at = 0; at < h * w; at++)       for (y = 0; y < h; y++)
//     use(at, at / w, at % w);      =>     for (x = 0; x < w; x++)
//                                            use(y * w + x, y, x);
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace dspc;

namespace {
/// `for (at = 0; at < rows * width; at++)`
struct FlatLoop {
  PHINode *counter;
  ICmpInst *test;
  Value *rows, *width;
  SmallVector<BinaryOperator *> divisions;
};
} // namespace

/// What `width` is multiplied by to give `total`; null if that is not plain.
static Value *otherFactor(Value *total, Value *width) {
  Value *other = nullptr;
  const APInt *whole = nullptr, *part = nullptr;
  if (match(total, m_APInt(whole)) && match(width, m_APInt(part)) &&
      whole->isStrictlyPositive() && part->isStrictlyPositive() &&
      whole->urem(*part) == 0)
    return ConstantInt::get(total->getType(), whole->udiv(*part));
  return match(total, m_c_Mul(m_Specific(width), m_Value(other))) ? other
                                                                  : nullptr;
}

static std::optional<FlatLoop> matchFlat(const Loop &loop) {
  BasicBlock *header = loop.getHeader();
  auto *branch = dyn_cast<BranchInst>(header->getTerminator());
  if (loop.getExitingBlock() != header || loop.isLoopLatch(header) || !branch ||
      !loop.contains(branch->getSuccessor(0)))
    return std::nullopt;
  auto *test = dyn_cast<ICmpInst>(branch->getCondition());
  if (test != &*header->getFirstNonPHIIt() || test->getNextNode() != branch ||
      !test->hasOneUse() || !ICmpInst::isLT(test->getPredicate()) ||
      !loop.isLoopInvariant(test->getOperand(1)))
    return std::nullopt;
  auto *counter = dyn_cast<PHINode>(test->getOperand(0));
  if (!counter || counter->getParent() != header ||
      !(counter->getType()->isIntegerTy(32) ||
        counter->getType()->isIntegerTy(64)) ||
      !match(counter->getIncomingValueForBlock(loop.getLoopPreheader()),
             m_Zero()) ||
      !match(counter->getIncomingValueForBlock(loop.getLoopLatch()),
             m_c_Add(m_Specific(counter), m_One())))
    return std::nullopt;

  FlatLoop flat = {counter, test, nullptr, nullptr, {}};
  for (BasicBlock *block : loop.blocks())
    for (Instruction &each : *block) {
      if (!each.isIntDivRem() || each.getOperand(0) != counter)
        continue;
      Value *divisor = each.getOperand(1);
      if (!flat.rows && (flat.rows = otherFactor(test->getOperand(1), divisor)))
        flat.width = divisor;
      if (divisor == flat.width)
        flat.divisions.push_back(cast<BinaryOperator>(&each));
    }
  auto isQuotient = [](const BinaryOperator *division) {
    return !match(division, m_IRem(m_Value(), m_Value()));
  };
  // A remainder alone is a circular buffer.
  return any_of(flat.divisions, isQuotient) ? std::optional(flat)
                                            : std::nullopt;
}

bool dspc::splitFlatLoop(Loop &loop, FunctionAnalysisManager &fam) {
  std::optional<FlatLoop> flat = matchFlat(loop);
  if (!flat)
    return false;
  auto &[counter, test, rows, width, divisions] = *flat;
  BasicBlock *header = loop.getHeader(), *before = loop.getLoopPreheader();
  Function &copy = *header->getParent();
  auto *branch = cast<BranchInst>(header->getTerminator());
  BasicBlock *exit = branch->getSuccessor(1);
  Type *type = counter->getType();
  Value *total = test->getOperand(1);

  // With these, no product or sum below wraps, signed or not.
  IRBuilder<> b(before->getTerminator());
  b.SetCurrentDebugLocation(loop.getStartLoc());
  for (Value *factor : {rows, width}) {
    Value *wide = b.CreateSExt(factor, b.getInt64Ty());
    expect(b, b.CreateICmpSGT(wide, b.getInt64(0)));
    expect(b, b.CreateICmpSLE(wide, b.getInt64(INT32_MAX)));
  }
  if (type->isIntegerTy(32) && !match(total, m_NSWMul(m_Value(), m_Value())))
    expect(b, b.CreateICmpSLE(b.CreateMul(b.CreateSExt(rows, b.getInt64Ty()),
                                          b.CreateSExt(width, b.getInt64Ty())),
                              b.getInt64(INT32_MAX)));

  auto block = [&](const Twine &name) {
    return BasicBlock::Create(copy.getContext(), name, &copy, header);
  };
  BasicBlock *outer = block("rows"), *enter = block("row"),
             *latch = block("row.end");
  before->getTerminator()->replaceSuccessorWith(header, outer);
  header->replacePhiUsesWith(before, enter);
  branch->setSuccessor(1, latch);
  exit->replacePhiUsesWith(header, outer);

  b.SetInsertPoint(outer);
  PHINode *row = nullptr;
  for (PHINode &phi : header->phis()) {
    PHINode *own = b.CreatePHI(phi.getType(), 2);
    own->addIncoming(phi.getIncomingValueForBlock(enter), before);
    phi.replaceUsesWithIf(&phi == counter ? total : own, [&](Use &use) {
      return !loop.contains(cast<Instruction>(use.getUser()));
    });
    if (&phi == counter) {
      row = own;
      continue;
    }
    own->addIncoming(&phi, latch);
    phi.setIncomingValueForBlock(enter, own);
  }
  b.CreateCondBr(b.CreateICmpSLT(row, rows), enter, exit);
  b.SetInsertPoint(enter);
  b.CreateBr(header);
  b.SetInsertPoint(latch);
  row->addIncoming(b.CreateNSWAdd(row, ConstantInt::get(type, 1)), latch);
  b.CreateBr(outer);

  for (BinaryOperator *division : divisions)
    division->setOperand(0, PoisonValue::get(type));
  b.SetInsertPoint(branch->getSuccessor(0)->getFirstInsertionPt());
  Value *offset = b.CreateNSWMul(row, width);
  Value *whole = b.CreateNSWAdd(offset, counter);
  counter->replaceUsesWithIf(whole,
                             [&](Use &use) { return use.getUser() != whole; });
  b.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  counter->setIncomingValueForBlock(
      loop.getLoopLatch(), b.CreateNSWAdd(counter, ConstantInt::get(type, 1)));
  test->setPredicate(ICmpInst::ICMP_SLT);
  test->setOperand(0, counter);
  test->setOperand(1, width);
  for (BinaryOperator *division : divisions) {
    division->replaceAllUsesWith(
        match(division, m_IRem(m_Value(), m_Value())) ? counter : row);
    division->eraseFromParent();
  }
  fam.invalidate(copy, PreservedAnalyses::none());
  return true;
}

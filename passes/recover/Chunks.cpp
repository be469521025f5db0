//===- Chunks.cpp - Loops that take what is left in chunks ----------------===//
//
// A loop `while (n > 0) { size = min(n, 64); n -= size; }` gets a counter `i`
// that runs to `(n + 63) / 64`, and `size` becomes `min(n - 64 * i, 64)`.
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;
using namespace dspc;

/// The size of a full chunk, if `chunk` is the least of that and `left`.
static const SCEVConstant *fullSize(const SCEV *chunk, const SCEV *left,
                                    ScalarEvolution &evolution) {
  if (!isa<SCEVSMinExpr, SCEVUMinExpr>(chunk) || chunk->operands().size() != 2)
    return nullptr;
  const auto *size = dyn_cast<SCEVConstant>(chunk->operands().front());
  if (!size || !size->getAPInt().isStrictlyPositive() ||
      !size->getAPInt().isIntN(24))
    return nullptr;
  return chunk == (isa<SCEVSMinExpr>(chunk) ? evolution.getSMinExpr(size, left)
                                            : evolution.getUMinExpr(size, left))
             ? size
             : nullptr;
}

bool dspc::countChunks(Loop &loop, ScalarEvolution &evolution) {
  BasicBlock *header = loop.getHeader(), *before = loop.getLoopPreheader(),
             *latch = loop.getLoopLatch();
  auto *branch = dyn_cast<BranchInst>(header->getTerminator());
  auto *test = branch && branch->isConditional()
                   ? dyn_cast<ICmpInst>(branch->getCondition())
                   : nullptr;
  auto *phi = test ? dyn_cast<PHINode>(test->getOperand(0)) : nullptr;
  if (!phi || phi->getParent() != header || header == latch ||
      !loop.isLoopExiting(header) || !phi->getType()->isIntegerTy() ||
      phi->getType()->getIntegerBitWidth() > 64 ||
      !loop.isLoopInvariant(test->getOperand(1)))
    return false;
  bool staysIfTrue = loop.contains(branch->getSuccessor(0));
  CmpInst::Predicate stays =
      staysIfTrue ? test->getPredicate() : test->getInversePredicate();
  Value *end = test->getOperand(1),
        *start = phi->getIncomingValueForBlock(before);
  const SCEV *now = evolution.getSCEV(phi),
             *gap = evolution.getMinusSCEV(evolution.getSCEV(end), now),
             *step = evolution.getMinusSCEV(
                 evolution.getSCEV(phi->getIncomingValueForBlock(latch)), now);
  bool rises = ICmpInst::isLT(stays) ||
               (stays == CmpInst::ICMP_NE && isa<SCEVMinMaxExpr>(step));
  if (!rises) {
    gap = evolution.getNegativeSCEV(gap);
    step = evolution.getNegativeSCEV(step);
  }
  const SCEVConstant *size = fullSize(step, gap, evolution);
  if (!size || CmpInst::isTrueWhenEqual(stays))
    return false;

  // The sizes that a guard lets through are far from any wrapping around.
  IRBuilder<> b(before->getTerminator());
  b.SetCurrentDebugLocation(loop.getStartLoc());
  Type *wide = b.getInt64Ty();
  int64_t limit = int64_t(1)
                  << (std::min(phi->getType()->getIntegerBitWidth(), 32U) - 1);
  Value *from = b.CreateSExt(start, wide), *to = b.CreateSExt(end, wide);
  auto [low, high] = rises ? std::pair(from, to) : std::pair(to, from);
  expect(b, b.CreateICmpSGE(low, b.getInt64(0)));
  expect(b, b.CreateICmpSLT(low, high));
  expect(b, b.CreateICmpSLT(high, b.getInt64(limit)));
  Value *full = b.getInt64(size->getAPInt().getZExtValue());
  Value *chunks = b.CreateUDiv(
      b.CreateAdd(b.CreateSub(high, low), b.CreateSub(full, b.getInt64(1))),
      full);

  b.SetInsertPoint(header->begin());
  PHINode *counter = b.CreatePHI(wide, 2);
  counter->addIncoming(b.getInt64(0), before);
  b.SetInsertPoint(latch->getTerminator());
  counter->addIncoming(b.CreateNUWAdd(counter, b.getInt64(1)), latch);
  b.SetInsertPoint(branch);
  branch->setCondition(b.CreateICmp(
      staysIfTrue ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGE, counter, chunks));
  // In the header it may also be at its end, which is less than a step away.
  b.SetInsertPoint(header->getFirstInsertionPt());
  Value *done = b.CreateNSWMul(counter, full);
  Value *value =
      b.CreateTrunc(rises ? b.CreateAdd(from, done) : b.CreateSub(from, done),
                    phi->getType());
  phi->replaceUsesWithIf(value, [&](Use &use) {
    auto *user = cast<Instruction>(use.getUser());
    return loop.contains(user) && user->getParent() != header;
  });
  return true;
}

//===- Counters.cpp - Give each loop one counter from 0 -------------------===//
//
//   while (n--)                 for (uint64_t i = 0; i < n; i++)
//     *d++ = *s--;        =>      d[i] = s[-i];
//                               d += n, s -= n;
//
// Inner loops go first: once the values that they leave behind are formulas,
// ScalarEvolution can follow a pointer through the loop around them.
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/Recurrences.h"
#include "passes/recover/Steps.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace dspc;

namespace {
/// A header phi whose value is `start + step * counter`; no step means 0.
struct Walk {
  PHINode *phi;
  Value *start, *step;
  bool noSignedWrap, noUnsignedWrap;

  Value *at(IRBuilder<> &builder, Value *counter) const {
    if (!step)
      return start;
    Type *wide = counter->getType();
    bool isUnsigned = noUnsignedWrap && !noSignedWrap;
    // Exact in 64 bits, even where `step * counter` would overflow the phi.
    bool exact = (noSignedWrap || noUnsignedWrap) &&
                 step->getType()->getIntegerBitWidth() <= 32;
    auto *constant = dyn_cast<ConstantInt>(step);
    Value *offset =
        constant && constant->isOne()
            ? counter
            : builder.CreateMul(counter,
                                builder.CreateIntCast(step, wide, !isUnsigned),
                                "", false, exact);
    if (phi->getType()->isPointerTy())
      return builder.CreatePtrAdd(start, offset);
    // Any extension gives the same bits. That of its users shows one symbol.
    bool isSigned =
        !isUnsigned && (exact || phi->getType()->getIntegerBitWidth() >= 32 ||
                        any_of(phi->users(), IsaPred<SExtInst>));
    Value *sum = builder.CreateAdd(builder.CreateIntCast(start, wide, isSigned),
                                   offset, "", false, exact);
    return builder.CreateTrunc(sum, phi->getType(), "", exact && isUnsigned,
                               exact && !isUnsigned);
  }
};

class LoopCounter {
public:
  LoopCounter(Loop &loop, const Count &count, ScalarEvolution &evolution)
      : loop(loop), evolution(evolution), header(loop.getHeader()),
        preheader(loop.getLoopPreheader()), latch(loop.getLoopLatch()),
        exiting(count.exiting),
        exit(exiting->getTerminator()->getSuccessor(
            loop.contains(exiting->getTerminator()->getSuccessor(0)) ? 1 : 0)),
        testsFirst(exiting == header && header != latch),
        builder(header->getContext()), location(loop.getStartLoc()),
        backEdges(count.backEdges) {}

  void run() {
    SmallVector<BasicBlock *> early;
    loop.getExitBlocks(early);
    erase(early, exit);
    expandFormulas(early.empty());
    builder.SetInsertPoint(header, header->begin());
    builder.SetCurrentDebugLocation(location);
    counter = builder.CreatePHI(builder.getInt64Ty(), 2, "i");
    counter->addIncoming(builder.getInt64(0), preheader);
    moveTo(header->getFirstNonPHIIt());
    for (const Walk &walk : walks) {
      walk.phi->replaceAllUsesWith(walk.at(builder, counter));
      walk.phi->eraseFromParent();
    }

    BasicBlock *body =
        header->splitBasicBlock(header->getFirstNonPHIIt(), "body");
    exiting = exiting == header ? body : exiting;
    latch = latch == header ? body : latch;
    MDNode *id = latch->getTerminator()->getMetadata(LLVMContext::MD_loop);
    Value *trips =
        testsFirst ? repeatTestAfterLoop(body) : finishLastIteration();

    moveTo(latch->getTerminator()->getIterator());
    counter->addIncoming(builder.CreateAdd(counter, builder.getInt64(1)),
                         latch);
    latch->getTerminator()->setMetadata(LLVMContext::MD_loop, id);
    moveTo(header->getTerminator()->getIterator());
    builder.CreateCondBr(builder.CreateICmpULT(counter, trips), body, exit);
    header->back().eraseFromParent();
    if (!early.empty())
      foldEarlyExits(header, latch, early);
  }

private:
  void moveTo(BasicBlock::iterator position) {
    builder.SetInsertPoint(position->getParent(), position);
    builder.SetCurrentDebugLocation(location);
  }

  /// Computes each walk's step before the loop, and results that are formulas.
  void expandFormulas(bool hasOneExit) {
    SCEVExpander expander(evolution, "walk", /*PreserveLCSSA=*/false);
    expander.disableCanonicalMode();
    Instruction *before = preheader->getTerminator();
    auto expand = [&](const SCEV *formula) -> Value * {
      if (isa<SCEVCouldNotCompute>(formula) ||
          evolution.getTypeSizeInBits(formula->getType()) > 64 ||
          !evolution.isLoopInvariant(formula, &loop) ||
          !expander.isSafeToExpandAt(formula, before))
        return nullptr;
      return expander.expandCodeFor(formula, formula->getType(), before);
    };

    for (PHINode &phi : header->phis()) {
      if (keepsItsStart(phi, loop, evolution)) {
        walks.push_back({&phi, phi.getIncomingValueForBlock(preheader), nullptr,
                         false, false});
        continue;
      }
      const auto *walk = evolution.isSCEVable(phi.getType())
                             ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi))
                             : nullptr;
      if (!walk || walk->getLoop() != &loop || !walk->isAffine())
        continue;
      if (Value *step = expand(walk->getStepRecurrence(evolution)))
        walks.push_back({&phi, phi.getIncomingValueForBlock(preheader), step,
                         walk->hasNoSignedWrap(), walk->hasNoUnsignedWrap()});
    }
    if (!testsFirst && hasOneExit)
      for (PHINode &phi : exit->phis())
        if (evolution.isSCEVable(phi.getType()))
          if (Value *last = expand(evolution.getSCEVAtScope(
                  phi.getIncomingValue(0), loop.getParentLoop())))
            phi.setIncomingValue(0, last);
  }

  /// For a loop that tests first: what leads up to the test runs once more
  /// than the body does, so it gets a copy behind the loop.
  Value *repeatTestAfterLoop(BasicBlock *test) {
    ValueToValueMapTy map;
    map[counter] = backEdges;
    BasicBlock::iterator after = exit->getFirstNonPHIIt();
    for (Instruction &instruction : drop_end(*test)) {
      Instruction *clone = instruction.clone();
      clone->insertBefore(after);
      map[&instruction] = clone;
      RemapInstruction(clone, map,
                       RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    }
    for (PHINode &phi : make_early_inc_range(exit->phis())) {
      Value *value = phi.getIncomingValue(0);
      Value *clone = map.lookup(value);
      phi.replaceAllUsesWith(clone ? clone : value);
      phi.eraseFromParent();
    }
    ReplaceInstWithInst(test->getTerminator(), BranchInst::Create(stay()));
    return backEdges;
  }

  /// For a loop that tests later: its last iteration skips what follows the
  /// test, and results leave through the header.
  Value *finishLastIteration() {
    BasicBlock *oldLatch = latch;
    BasicBlock *rest = stay();
    latch = BasicBlock::Create(header->getContext(), "latch",
                               header->getParent(), exit);
    BranchInst::Create(header, latch);
    header->replacePhiUsesWith(oldLatch, latch);
    oldLatch->getTerminator()->replaceSuccessorWith(header, latch);
    oldLatch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    moveTo(exiting->getTerminator()->getIterator());
    if (exiting == oldLatch) {
      builder.CreateBr(latch);
    } else {
      builder.CreateCondBr(builder.CreateICmpULT(counter, backEdges), rest,
                           latch);
      for (PHINode &phi : drop_begin(header->phis())) {
        auto *next = PHINode::Create(phi.getType(), 2, "", latch->begin());
        next->addIncoming(phi.getIncomingValueForBlock(latch), oldLatch);
        next->addIncoming(&phi, exiting);
        phi.setIncomingValueForBlock(latch, next);
      }
    }
    exiting->back().eraseFromParent();

    for (PHINode &phi : make_early_inc_range(exit->phis())) {
      Value *value = phi.getIncomingValue(0);
      auto *definition = dyn_cast<Instruction>(value);
      if (definition &&
          (loop.contains(definition) ||
           definition->getParent() == header->getSingleSuccessor())) {
        auto *last =
            PHINode::Create(phi.getType(), 2, "", header->getFirstNonPHIIt());
        last->addIncoming(Constant::getNullValue(phi.getType()), preheader);
        last->addIncoming(value, latch);
        value = last;
      }
      phi.replaceAllUsesWith(value);
      phi.eraseFromParent();
    }
    moveTo(preheader->getTerminator()->getIterator());
    return builder.CreateAdd(backEdges, builder.getInt64(1));
  }

  /// Where the old test goes when it does not leave.
  BasicBlock *stay() const {
    Instruction *test = exiting->getTerminator();
    return test->getSuccessor(test->getSuccessor(0) == exit ? 1 : 0);
  }

  Loop &loop;
  ScalarEvolution &evolution;
  BasicBlock *header, *preheader, *latch, *exiting, *exit;
  bool testsFirst;
  IRBuilder<> builder;
  DebugLoc location;
  Value *backEdges;
  SmallVector<Walk> walks;
  PHINode *counter = nullptr;
};
} // namespace

/// Gives every edge that leaves `loop` a block of its own.
static void separateExits(Loop &loop) {
  SmallVector<Loop::Edge> edges;
  loop.getExitEdges(edges);
  for (auto [from, to] : edges)
    if (!to->getSinglePredecessor())
      SplitBlockPredecessors(to, from, ".exit");
}

static Obstacle countLoop(BasicBlock *header, FunctionAnalysisManager &fam,
                          const RecoverOptions &options) {
  Function &copy = *header->getParent();
  auto afresh = [&]() -> Loop & {
    fam.invalidate(copy, PreservedAnalyses::none());
    return *fam.getResult<LoopAnalysis>(copy).getLoopFor(header);
  };
  // Tests of what an inner loop has left behind are now tests of its bound.
  if (!afresh().isInnermost() && options.rewrites.has(Rewrite::MergeOffsets))
    mergeOffsets(copy, fam);
  hoistInvariants(afresh(), fam, options.rewrites.has(Rewrite::HoistLoads));
  while (true) {
    separateExits(afresh());
    Loop &loop = afresh();
    ScalarEvolution &evolution = fam.getResult<ScalarEvolutionAnalysis>(copy);
    if (options.rewrites.has(Rewrite::UnwrapCounters))
      unwrapCounters(loop, evolution);
    formLCSSARecursively(loop, fam.getResult<DominatorTreeAnalysis>(copy),
                         &fam.getResult<LoopAnalysis>(copy), &evolution);
    bool mayFold = options.rewrites.has(Rewrite::FoldExits);
    if (!mayFold && !loop.getExitingBlock())
      return Reason{Blocker::ControlFlow,
                    "a break, return or goto leaves a loop early; let it run "
                    "to its bound"};
    if (std::optional<Count> count = findCount(loop, fam)) {
      LoopCounter(loop, *count, evolution).run();
      if (options.rewrites.has(Rewrite::FollowResets))
        followResets(header, fam);
      return std::nullopt;
    }
    if (options.rewrites.has(Rewrite::CountChunks) &&
        countChunks(loop, evolution))
      continue;
    if (!mayFold || !splitExitTests(loop))
      return explainUncounted(loop, fam, options.spell);
  }
}

Obstacle dspc::countLoops(Nest &nest, FunctionAnalysisManager &fam,
                          const RecoverOptions &options) {
  Function &copy = *nest.copy;
  runPasses(copy, fam, LoopSimplifyPass());
  auto preorder = fam.getResult<LoopAnalysis>(copy).getLoopsInPreorder();
  if (preorder.empty())
    return Reason{Blocker::ControlFlow, "it never repeats; it can be an if"};
  if (!all_of(preorder, [](Loop *loop) { return loop->isLoopSimplifyForm(); }))
    return Reason{
        Blocker::ControlFlow,
        "a goto leads from one loop into another; enter each at its top"};
  // C lets such loops be taken to end. Only this attribute still says so once
  // they hold expectations, which are calls.
  if (all_of(preorder, [](Loop *loop) { return isMustProgress(loop); }))
    copy.setWillReturn();
  for (Loop *loop : preorder)
    hoistInvariants(*loop, fam, /*speculate=*/false);
  while (
      options.rewrites.has(Rewrite::SplitFlatLoops) &&
      any_of(preorder, [&](Loop *loop) { return splitFlatLoop(*loop, fam); })) {
    preorder = fam.getResult<LoopAnalysis>(copy).getLoopsInPreorder();
    nest.isEased = true;
  }

  auto headers = map_to_vector(reverse(preorder),
                               [](Loop *loop) { return loop->getHeader(); });
  for (BasicBlock *header : headers)
    if (Obstacle obstacle = countLoop(header, fam, options))
      return obstacle;

  fam.invalidate(copy, PreservedAnalyses::none());
  copy.removeFnAttr(Attribute::WillReturn);
  runPasses(copy, fam, EarlyCSEPass());
  for (BasicBlock *header : headers)
    DeleteDeadPHIs(header);
  return std::nullopt;
}

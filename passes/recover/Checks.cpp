//===- Checks.cpp - Test once what an accessor tests each time ------------===//
//
// if (i >= v->size)
//     abort();            =>      expect(i < v->size);
//
// If the guard finds that a check could fail, the source's loops run and fail
// it.
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Steps.h"
#include "support/Calls.h"

#include "passes/prepare/Recurrences.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace dspc;

/// A report and an exit take no more blocks, and a test no more operations.
static constexpr unsigned maxFatalBlocks = 4, maxTestSize = 64;
static constexpr StringLiteral checkAttrName = "dspc-check";

bool dspc::isFatal(const BasicBlock &block) {
  const BasicBlock *at = &block;
  for (unsigned count = 0; at && count < maxFatalBlocks;
       ++count, at = at->getSingleSuccessor())
    if (isa<UnreachableInst>(at->getTerminator()))
      return true;
  return false;
}

bool dspc::isCheck(const Instruction &instruction) {
  return isExpectation(instruction) &&
         cast<CallInst>(instruction).hasFnAttr(checkAttrName);
}

/// Whether a guard could decide `condition`: it depends on no array's data.
static bool followsIndices(Value *condition, const LoopInfo &loops) {
  SmallSetVector<Value *, 16> sources;
  sources.insert(condition);
  for (size_t i = 0; i < sources.size(); ++i) {
    auto *step = dyn_cast<Instruction>(sources[i]);
    if (!step)
      continue;
    if (i >= maxTestSize || !step->getType()->isIntOrPtrTy() ||
        isa<FCmpInst, CallInst>(step) ||
        (isa<LoadInst>(step) && !loopsBehind(step, loops).empty()))
      return false;
    sources.insert_range(step->operand_values());
  }
  return true;
}

void dspc::assumeChecks(Function &copy, ArrayRef<BasicBlock *> fatalExits,
                        FunctionAnalysisManager &fam) {
  const LoopInfo &loops = fam.getResult<LoopAnalysis>(copy);
  SmallVector<std::pair<BranchInst *, unsigned>> checks;
  auto endsProgram = [&](BasicBlock *block) {
    return isFatal(*block) || is_contained(fatalExits, block);
  };
  // The last loop of a program may have no other way out than its `exit`.
  auto hasOtherExit = [&](const Loop *loop) {
    SmallVector<BasicBlock *> exits;
    loop->getExitBlocks(exits);
    return !all_of(exits, endsProgram);
  };
  for (BasicBlock &block : copy) {
    auto *test = dyn_cast<BranchInst>(block.getTerminator());
    const Loop *loop = loops.getLoopFor(&block);
    if (test && test->isConditional() && loop &&
        endsProgram(test->getSuccessor(0)) !=
            endsProgram(test->getSuccessor(1)) &&
        hasOtherExit(loop) && followsIndices(test->getCondition(), loops))
      checks.emplace_back(test, endsProgram(test->getSuccessor(0)) ? 0 : 1);
  }
  for (auto [test, side] : checks) {
    IRBuilder<> builder(test);
    Value *condition = test->getCondition();
    if (CallInst *made = expect(
            builder, side == 0 ? builder.CreateNot(condition) : condition))
      made->addFnAttr(Attribute::get(copy.getContext(), checkAttrName));
    test->setCondition(builder.getInt1(side == 1));
    ConstantFoldTerminator(test->getParent());
  }
  if (checks.empty())
    return;
  removeUnreachableBlocks(copy);
  fam.invalidate(copy, PreservedAnalyses::none());
}

void dspc::keepAssertsInLine(Function &copy) {
  for (BasicBlock &block : copy) {
    auto *call = dyn_cast<CallInst>(&block.front());
    BasicBlock *before = block.getSinglePredecessor();
    auto *test =
        before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
    if (!call || call->getCalledOperand()->getName() != "__assert_fail" ||
        !isa<UnreachableInst>(call->getNextNode()) || !test ||
        !test->isConditional())
      continue;
    Value *condition = test->getCondition();
    PatternMatch::match(condition,
                        PatternMatch::m_Not(PatternMatch::m_Value(condition)));
    auto *intrinsic = dyn_cast<IntrinsicInst>(condition);
    if (!isa<FCmpInst>(condition) &&
        !(intrinsic && intrinsic->getIntrinsicID() == Intrinsic::is_fpclass))
      continue;
    Function *report = copy.getParent()->getFunction(failedAssertName);
    if (!report) {
      report = Function::Create(call->getFunctionType(),
                                GlobalValue::InternalLinkage, failedAssertName,
                                copy.getParent());
      report->addFnAttr(Attribute::Cold);
      report->addFnAttr(Attribute::NoInline);
      IRBuilder<> builder(BasicBlock::Create(copy.getContext(), "", report));
      builder.CreateCall(
          call->getFunctionType(), call->getCalledOperand(),
          to_vector_of<Value *>(make_pointer_range(report->args())));
      builder.CreateUnreachable();
    }
    call->setCalledFunction(report);
    call->setAttributes({});
    BasicBlock *next =
        test->getSuccessor(test->getSuccessor(0) == &block ? 1 : 0);
    for (PHINode &phi : next->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(before), &block);
    ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(next));
  }
}

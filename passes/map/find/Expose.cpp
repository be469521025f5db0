//===- Expose.cpp - Let loops see their arrays and their helpers ----------===//

#include "passes/map/find/FindParallel.h"

#include "passes/prepare/Calls.h"
#include "passes/prepare/Folding.h"
#include "passes/prepare/Inlining.h"
#include "passes/prepare/Recurrences.h"
#include "support/OptOut.h"
#include "support/RunPasses.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace dspc;

/// In instructions.
static constexpr unsigned tinyCallee = 40, maxCallee = 400, maxCaller = 8000;

static bool isWorthInlining(CallBase &call, const LoopInfo &loops,
                            const Folding &folding,
                            FunctionAnalysisManager &fam) {
  Function *callee = call.getCalledFunction();
  if (!mayInline(call, *call.getCaller(), fam) ||
      !callee->hasExactDefinition() || !isInlineViable(*callee).isSuccess())
    return false;
  // LLVM would inline the only call of a static function anyway.
  if (!isOnlyCall(call) && (callee->getInstructionCount() > maxCallee ||
                            !folding.whyResultMatters(*callee).empty()))
    return false;
  return callee->getInstructionCount() <= tinyCallee ||
         loops.getLoopFor(call.getParent()) ||
         any_of(call.args(), [](Value *argument) {
           return isa<GlobalVariable, AllocaInst, Argument>(
                      getUnderlyingObject(argument)) &&
                  argument->getType()->isPointerTy();
         });
}

/// States what leaves each loop in terms of what has entered it. Only then does
/// a pointer that an inner loop walks move by a known step in the outer one.
static void rewriteResults(Function &function, FunctionAnalysisManager &fam) {
  auto &evolution = fam.getResult<ScalarEvolutionAnalysis>(function);
  auto all =
      fam.getResult<LoopAnalysis>(function).getLoopsInReverseSiblingPreorder();
  for (Loop *loop : reverse(all)) {
    if (!loop->isLoopSimplifyForm() || !loop->getExitBlock())
      continue;
    for (PHINode &phi : loop->getHeader()->phis())
      if (keepsItsStart(phi, *loop, evolution))
        phi.replaceAllUsesWith(
            phi.getIncomingValueForBlock(loop->getLoopPreheader()));
    evolution.forgetTopmostLoop(loop);

    SCEVExpander expander(evolution, "last");
    Instruction *before = loop->getLoopPreheader()->getTerminator();
    for (PHINode &result : make_early_inc_range(loop->getExitBlock()->phis())) {
      if (!evolution.isSCEVable(result.getType()) ||
          result.getNumIncomingValues() != 1)
        continue;
      const SCEV *last = evolution.getSCEVAtScope(result.getIncomingValue(0),
                                                  loop->getParentLoop());
      if (!evolution.isLoopInvariant(last, loop) ||
          !expander.isSafeToExpandAt(last, before))
        continue;
      Value *value = expander.expandCodeFor(last, result.getType(), before);
      evolution.forgetValue(&result);
      result.replaceAllUsesWith(value);
      result.eraseFromParent();
    }
    evolution.forgetTopmostLoop(loop);
  }
  fam.invalidate(function, PreservedAnalyses::none());
}

/// C compares `short` values as `int`, which hides their minimum or maximum.
static void narrowComparisons(Function &function) {
  for (Instruction &at : instructions(function)) {
    auto *test = dyn_cast<ICmpInst>(&at);
    auto *lhs = test ? dyn_cast<CastInst>(test->getOperand(0)) : nullptr,
         *rhs = test ? dyn_cast<CastInst>(test->getOperand(1)) : nullptr;
    if (!isa_and_present<SExtInst, ZExtInst>(lhs) || !rhs ||
        !lhs->isSameOperationAs(rhs) ||
        none_of(test->users(), IsaPred<SelectInst>))
      continue;
    if (isa<ZExtInst>(lhs))
      test->setPredicate(test->getUnsignedPredicate());
    test->setSameSign(false);
    test->setOperand(0, lhs->getOperand(0));
    test->setOperand(1, rhs->getOperand(0));
  }
}

static DebugLoc startOf(const Function &function) {
  DISubprogram *source = function.getSubprogram();
  return source ? DILocation::get(function.getContext(), source->getLine(), 0,
                                  source)
                : nullptr;
}

static void inlineInto(Function &function, scc_iterator<CallGraph *> &cycle,
                       const Folding &folding, FunctionAnalysisManager &fam,
                       const Quota &quota) {
  SmallVector<CallBase *> calls;
  const LoopInfo &loops = fam.getResult<LoopAnalysis>(function);
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction);
        call && isWorthInlining(*call, loops, folding, fam) &&
        !(cycle.hasCycle() && burdensRecursion(*call->getCalledFunction())) &&
        !is_contained(
            map_range(*cycle, std::mem_fn(&CallGraphNode::getFunction)),
            call->getCalledFunction()))
      calls.push_back(call);
  unsigned size = function.getInstructionCount();
  std::reverse(calls.begin(), calls.end());
  inlineCalls(calls,
              [&](CallBase &call) {
                size += call.getCalledFunction()->getInstructionCount();
                return size <= maxCaller &&
                       quota.take("the inlining of " +
                                      call.getCalledFunction()->getName(),
                                  call.getDebugLoc());
              },
              {.goesOn = false});
  fam.invalidate(function, PreservedAnalyses::none());
  runPasses(function, fam, SROAPass(SROAOptions::ModifyCFG), EarlyCSEPass(),
            SimplifyCFGPass());
}

void map::restateLoops(Function &function, FunctionAnalysisManager &fam) {
  runPasses(function, fam, LoopSimplifyPass(), LCSSAPass(),
            createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                            /*UseMemorySSA=*/true));
  rewriteResults(function, fam);
  narrowComparisons(function);
  runPasses(function, fam, InstSimplifyPass(), LoopSimplifyPass(), LCSSAPass());
}

SmallVector<Function *> map::exposeLoops(Module &program,
                                         FunctionAnalysisManager &fam,
                                         const Quota &quota) {
  SmallVector<Function *> candidates;
  {
    Folding folding(program, fam);
    CallGraph calls(program);
    for (auto cycle = scc_begin(&calls); !cycle.isAtEnd(); ++cycle)
      for (CallGraphNode *node : *cycle)
        if (Function *function = node->getFunction();
            function && !function->isDeclaration() && !isTurnedOff(*function) &&
            folding.whySizeMatters(*function).empty() &&
            quota.take("the simplifying of " + function->getName(),
                       startOf(*function))) {
          inlineInto(*function, cycle, folding, fam, quota);
          candidates.push_back(function);
        }
  }
  SmallVector<Function *> exposed;
  for (Function *function : reverse(candidates)) {
    // What is dead must not pin an array.
    if (function->hasLocalLinkage() && function->use_empty()) {
      fam.clear(*function, function->getName());
      function->eraseFromParent();
    } else if (!fam.getResult<LoopAnalysis>(*function).empty() &&
               quota.take("the restating of the loops of " +
                              function->getName(),
                          startOf(*function))) {
      restateLoops(*function, fam);
      exposed.push_back(function);
    }
  }
  return exposed;
}

//===- Expose.cpp - Let loops see their arrays and their helpers ----------===//

#include "passes/map/FindParallel.h"

#include "passes/analysis/OptOut.h"
#include "passes/analysis/RunPasses.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace dspc;

/// In instructions.
static constexpr unsigned tinyCallee = 40, maxCallee = 400, maxCaller = 8000;

/// Whether constants from a caller could make LLVM round something otherwise
/// than it runs.
static bool foldsInexactly(Function &function, FunctionAnalysisManager &fam) {
  auto &target = fam.getResult<TargetIRAnalysis>(function);
  return any_of(instructions(function), [&](const Instruction &at) {
    return isa<CallBase>(at) && at.getType()->isFloatingPointTy() &&
           (!isa<IntrinsicInst>(at) || !target.isTypeLegal(at.getType()));
  });
}

static bool isWorthInlining(CallBase &call, const LoopInfo &loops,
                            FunctionAnalysisManager &fam) {
  Function *callee = call.getCalledFunction();
  if (!callee || !callee->hasExactDefinition() || call.isNoInline() ||
      callee->hasOptNone() || callee->hasFnAttribute(offAttrName) ||
      callee->isVarArg() || !isInlineViable(*callee).isSuccess() ||
      !AttributeFuncs::areInlineCompatible(*call.getCaller(), *callee) ||
      !fam.getResult<TargetIRAnalysis>(*callee).areInlineCompatible(
          call.getCaller(), callee))
    return false;
  // LLVM would inline the only call of a static function anyway.
  if ((!callee->hasLocalLinkage() || !callee->hasOneUse()) &&
      (callee->getInstructionCount() > maxCallee ||
       (any_of(call.args(), IsaPred<Constant>) &&
        foldsInexactly(*callee, fam))))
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
      // Each iteration moves it and then moves it back.
      if (evolution.isSCEVable(phi.getType()) &&
          evolution.getSCEV(phi.getIncomingValueForBlock(
              loop->getLoopLatch())) == evolution.getSCEV(&phi))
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

static void inlineInto(Function &function, ArrayRef<CallGraphNode *> cycle,
                       FunctionAnalysisManager &fam) {
  SmallVector<CallBase *> calls;
  const LoopInfo &loops = fam.getResult<LoopAnalysis>(function);
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction);
        call && isWorthInlining(*call, loops, fam) &&
        !is_contained(
            map_range(cycle, std::mem_fn(&CallGraphNode::getFunction)),
            call->getCalledFunction()))
      calls.push_back(call);
  unsigned size = function.getInstructionCount();
  for (CallBase *call : calls) {
    size += call->getCalledFunction()->getInstructionCount();
    if (size > maxCaller)
      break;
    InlineFunctionInfo info;
    InlineFunction(*call, info, /*MergeAttributes=*/true);
  }
  fam.invalidate(function, PreservedAnalyses::none());
  runPasses(function, fam, SROAPass(SROAOptions::ModifyCFG), EarlyCSEPass(),
            SimplifyCFGPass());
}

void map::exposeLoops(Module &program, FunctionAnalysisManager &fam) {
  SmallVector<Function *> exposed;
  {
    CallGraph calls(program);
    for (auto cycle = scc_begin(&calls); !cycle.isAtEnd(); ++cycle)
      for (CallGraphNode *node : *cycle)
        if (Function *function = node->getFunction();
            function && !function->isDeclaration() && !isTurnedOff(*function)) {
          inlineInto(*function, *cycle, fam);
          exposed.push_back(function);
        }
  }
  for (Function *function : reverse(exposed)) {
    // What is dead must not pin an array.
    if (function->hasLocalLinkage() && function->use_empty()) {
      fam.clear(*function, function->getName());
      function->eraseFromParent();
    } else if (!fam.getResult<LoopAnalysis>(*function).empty()) {
      runPasses(*function, fam, LoopSimplifyPass(), LCSSAPass(),
                createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                                /*UseMemorySSA=*/true));
      rewriteResults(*function, fam);
      narrowComparisons(*function);
      runPasses(*function, fam, InstSimplifyPass(), LoopSimplifyPass(),
                LCSSAPass());
    }
  }
}

//===- Calls.cpp - What can be cloned or inlined, and what clang inlines --===//

#include "passes/prepare/Calls.h"

#include "support/Facts.h"
#include "support/OptOut.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace dspc;

/// Up to this multiple of clang's threshold, a callee may yet shrink below it.
static constexpr int inliningMargin = 2;
/// The loop optimizer inlines callees of about this many operations into nests.
static constexpr unsigned maxHelperSize = 200;

Function *dspc::definedCallee(const Value &value) {
  const auto *call = dyn_cast<CallBase>(&value);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

SmallVector<Function *> dspc::calleesFirst(Module &module) {
  SmallVector<Function *> order;
  CallGraph graph(module);
  for (auto cycle = scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
    for (const CallGraphNode *node : *cycle)
      if (Function *function = node->getFunction())
        order.push_back(function);
  return order;
}

bool dspc::isLeftAlone(const Function &function) {
  return isTurnedOff(function) ||
         function.hasFnAttribute(Attribute::StrictFP) ||
         function.hasAvailableExternallyLinkage() ||
         function.isPresplitCoroutine();
}

std::optional<std::string> dspc::whyNotClonable(const Function &function) {
  if (function.isInterposable())
    return "the linker may replace it with another definition";
  // Where clang does not inline, it honours a preloaded definition.
  if (!function.isDSOLocal())
    return "another library may replace it when the program loads; make it "
           "static or hidden, or pass -fno-semantic-interposition";
  if (function.hasFnAttribute(Attribute::Naked))
    return "it is naked";
  for (const Instruction &instruction : instructions(function)) {
    if (instruction.getParent()->hasAddressTaken())
      return "it takes the address of a label";
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (!call)
      continue;
    if (call->isMustTailCall())
      return "its musttail call needs its parameters as they are";
    if (call->cannotDuplicate() ||
        call->getIntrinsicID() == Intrinsic::localescape)
      return "it makes a call that must not be duplicated";
    const auto *assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
    if (assembly && !assembly->getAsmString().empty() &&
        markerName(*call).empty())
      return "its inline assembly may define symbols";
  }
  return std::nullopt;
}

static const Loop *loopAround(CallBase &call, FunctionAnalysisManager &fam) {
  return fam.getResult<LoopAnalysis>(*call.getFunction())
      .getLoopFor(call.getParent());
}

bool dspc::isRedirectable(CallBase &call, FunctionAnalysisManager &fam) {
  if (call.isMustTailCall() || isLeftAlone(*call.getFunction()))
    return false;
  for (const Loop *loop = loopAround(call, fam); loop;
       loop = loop->getParentLoop())
    if (isTurnedOff(*loop))
      return false;
  return true;
}

bool dspc::isOnlyCall(const CallBase &call) {
  const Function *callee = definedCallee(call);
  return callee && callee->hasLocalLinkage() && callee->hasOneUse() &&
         !call.isNoInline() && callee != call.getFunction();
}

SmallSetVector<Function *, 4> dspc::findPrivateCallees(Function &function,
                                                       int64_t enough) {
  SmallSetVector<Function *, 4> found;
  bool isRecursive = any_of(instructions(function), [&](Instruction &call) {
    return definedCallee(call) == &function;
  });
  auto scan = [&](Function &caller) {
    for (Instruction &instruction : instructions(caller)) {
      Function *callee = definedCallee(instruction);
      if (callee && callee != &function &&
          isOnlyCall(cast<CallBase>(instruction)) && !isLeftAlone(*callee) &&
          !(isRecursive && burdensRecursion(*callee)) &&
          !whyNotClonable(*callee) && isInlineViable(*callee).isSuccess() &&
          AttributeFuncs::areInlineCompatible(function, *callee) &&
          callee->getFnAttribute("target-features") ==
              function.getFnAttribute("target-features"))
        found.insert(callee);
    }
  };
  scan(function);
  for (size_t next = 0; next < found.size() && enough > 0; ++next) {
    enough -= found[next]->getInstructionCount();
    scan(*found[next]);
  }
  return found;
}

Inlining dspc::forecastInlining(CallBase &call, FunctionAnalysisManager &fam) {
  Function &callee = *call.getCalledFunction();
  InlineParams params = getInlineParams();
  params.DefaultThreshold *= inliningMargin;
  if (params.HintThreshold)
    *params.HintThreshold *= inliningMargin;
  InlineCost cost = getInlineCost(
      call, params, fam.getResult<TargetIRAnalysis>(callee),
      [&](Function &function) -> AssumptionCache & {
        return fam.getResult<AssumptionAnalysis>(function);
      },
      [&](Function &function) -> const TargetLibraryInfo & {
        return fam.getResult<TargetLibraryAnalysis>(function);
      });
  if (!cost.isVariable())
    return cost ? Inlining::Likely : Inlining::Unlikely;
  if (!cost)
    return callee.getInstructionCount() <= maxHelperSize &&
                   loopAround(call, fam)
               ? Inlining::Possible
               : Inlining::Unlikely;

  // Clang works from the bottom up, so the callee will have grown by then.
  int64_t grown = cost.getCost(), each = InlineConstants::getInstrCost();
  int64_t room = cost.getThreshold() / inliningMargin - grown;
  for (const Function *merged : findPrivateCallees(callee, room / each + 1))
    grown += merged->getInstructionCount() * each;
  return grown * inliningMargin < cost.getThreshold() ? Inlining::Likely
                                                      : Inlining::Possible;
}

bool dspc::isFinalDefinition(const Function &callee) {
  return callee.hasExactDefinition() && callee.isDSOLocal();
}

/// Whether clang inlines `call` beyond doubt. Its callee must not grow before
/// that is decided, by calls that are inlined or loops that are written out.
static bool isSurelyInlined(CallBase &call, FunctionAnalysisManager &fam) {
  Function &callee = *call.getCalledFunction();
  auto &evolution = fam.getResult<ScalarEvolutionAnalysis>(callee);
  return call.hasFnAttr(Attribute::AlwaysInline) ||
         (forecastInlining(call, fam) == Inlining::Likely &&
          none_of(instructions(callee), definedCallee) &&
          none_of(fam.getResult<LoopAnalysis>(callee).getLoopsInPreorder(),
                  [&](Loop *loop) {
                    return evolution.getSmallConstantTripCount(loop) != 0;
                  }));
}

bool dspc::mayInline(CallBase &call, const Function &caller,
                     FunctionAnalysisManager &fam) {
  Function *callee = definedCallee(call);
  if (!callee || callee == &caller || callee->isInterposable() ||
      callee->isVarArg() || call.isNoInline() ||
      callee->hasFnAttribute(offAttrName) ||
      callee->hasFnAttribute(Attribute::StrictFP) ||
      !AttributeFuncs::areInlineCompatible(caller, *callee) ||
      !fam.getResult<TargetIRAnalysis>(*callee).areInlineCompatible(&caller,
                                                                    callee))
    return false;
  // Where clang keeps a call of an exported function, the program may replace
  // that function when it loads.
  return callee->isDSOLocal() || callee->hasAvailableExternallyLinkage() ||
         isSurelyInlined(call, fam);
}

uint64_t dspc::localBytes(const Function &function) {
  uint64_t bytes = 0;
  for (const Instruction &instruction : function.getEntryBlock())
    if (const auto *local = dyn_cast<AllocaInst>(&instruction))
      bytes += local->getAllocationSize(function.getDataLayout())
                   .value_or(TypeSize::getZero())
                   .getKnownMinValue();
  return bytes;
}

bool dspc::burdensRecursion(const Function &callee) {
  return localBytes(callee) > InlineConstants::TotalAllocaSizeRecursiveCaller;
}

static int64_t measure(Function &function, FunctionAnalysisManager &fam,
                       DenseMap<const Function *, int64_t> &sizes) {
  if (auto [known, isNew] = sizes.try_emplace(&function, 0); !isNew)
    return known->second;
  int64_t size = function.getInstructionCount();
  for (Instruction &call : instructions(function))
    if (Function *callee = definedCallee(call);
        callee &&
        forecastInlining(cast<CallBase>(call), fam) != Inlining::Unlikely)
      size += measure(*callee, fam, sizes);
  // A deep tree of small calls is exponential here, though clang would stop.
  return sizes[&function] = std::min<int64_t>(size, INT32_MAX);
}

int64_t dspc::sizeAfterInlining(Function &function,
                                FunctionAnalysisManager &fam) {
  DenseMap<const Function *, int64_t> sizes;
  return measure(function, fam, sizes);
}

void dspc::keepOutOfLine(CallBase &call, FunctionAnalysisManager &fam) {
  if (!call.isNoInline() && forecastInlining(call, fam) == Inlining::Unlikely)
    call.setIsNoInline();
}

bool dspc::hasKnownLibm(const Function &function) {
  const Triple &triple = function.getParent()->getTargetTriple();
  return triple.isOSLinux() && (triple.isGNUEnvironment() || triple.isMusl()) &&
         !function.hasFnAttribute("no-builtins");
}

bool dspc::mayBeCalledAtLink(const Function &function) {
  // Clang sets this flag for -flto.
  return !function.hasLocalLinkage() &&
         function.getParent()->getModuleFlag("EnableSplitLTOUnit");
}

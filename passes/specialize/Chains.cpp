//===- Chains.cpp - Keep some calls of a long chain out of line -----------===//
//
// LLVM inlines a static function's only call at almost any size, and optimizes
// each caller again after that. A chain of such calls thus takes time by the
// square of its length, or worse. Cut into pieces, it takes linear time.
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/Folding.h"
#include "passes/specialize/Cloning.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace dspc;

/// The most calls in a row that are left to the inliner.
static constexpr unsigned maxChainLength = 32;

static SmallVector<CallBase *> findCuts(ArrayRef<Function *> order,
                                        FunctionAnalysisManager &fam) {
  SmallVector<CallBase *> cuts;
  DenseMap<const Function *, unsigned> lengths;
  for (Function *function : order) {
    unsigned longest = 0;
    for (Instruction &instruction : instructions(*function)) {
      auto *call = dyn_cast<CallBase>(&instruction);
      if (!call || !isOnlyCall(*call))
        continue;
      const Function &callee = *call->getCalledFunction();
      unsigned length = lengths.lookup(&callee) + 1;
      if (length > maxChainLength && !isLeftAlone(callee) &&
          !call->hasFnAttr(Attribute::AlwaysInline) &&
          isRedirectable(*call, fam))
        cuts.push_back(call);
      else
        longest = std::max(longest, length);
    }
    lengths[function] = longest;
  }
  return cuts;
}

void dspc::cutLongChains(Module &module, ArrayRef<Function *> order,
                         FunctionAnalysisManager &fam, const Quota &quota) {
  SmallVector<CallBase *> cuts = findCuts(order, fam);
  if (cuts.empty())
    return;
  // A cut hides constants, both from the callee and from its callers.
  if (Folding(module, fam).isAnyExposed())
    return module.getContext().diagnose(
        OptimizationRemarkMissed("dspc", "ChainNotCut", cuts.front())
        << "long chain of calls left to clang: in this file constants could "
           "reach an operation whose result can differ at compile time");
  for (CallBase *call : cuts) {
    if (!quota.take("the cut in a chain of calls", call->getDebugLoc()))
      continue;
    call->setIsNoInline();
    module.getContext().diagnose(
        OptimizationRemark("dspc", "ChainCut", call)
        << "call kept out of line to save compile time: it heads a chain of "
           "more than "
        << utostr(maxChainLength) << " static functions");
  }
}

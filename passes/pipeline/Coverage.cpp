//===- Coverage.cpp - Collect a verdict on each loop of a module ----------===//

#include "passes/pipeline/Coverage.h"

#include "llvm/IR/Module.h"

using namespace llvm;
using namespace dspc;

Coverage::Coverage(Module &module, FunctionAnalysisManager &fam,
                   bool isWanted) {
  for (Function &function : module)
    if (isWanted && !function.isDeclaration() &&
        !function.hasAvailableExternallyLinkage())
      for (Loop *loop :
           fam.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
        Verdict verdict = verdictAt(loop->getStartLoc(), function.getName());
        loops.try_emplace(placeOf(verdict), verdict);
      }
}

void Coverage::add(ArrayRef<Verdict> some) {
  for (const Verdict &verdict : some)
    // A fill or copy is a loop only to us.
    if (auto loop = loops.find(placeOf(verdict)); loop != loops.end())
      verdicts.emplace_back(verdict).function = loop->second.function;
}

void Coverage::reject(const Loop &loop, const Reason &why) {
  Verdict verdict = verdictAt(loop.getStartLoc());
  verdict.reasons = {why};
  add(verdict);
}

std::vector<Verdict> Coverage::finish() {
  for (const Verdict &verdict : verdicts)
    loops.erase(placeOf(verdict));
  for (Verdict &verdict : make_second_range(loops)) {
    verdict.reasons = {
        {Blocker::ControlFlow,
         "it has no effect, or never repeats, in the nest around it"}};
    verdicts.push_back(verdict);
  }
  return std::move(verdicts);
}

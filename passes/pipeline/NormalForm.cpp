//===- NormalForm.cpp - Show mapping the loops that a spelling hides ------===//

#include "passes/pipeline/NormalForm.h"

#include "passes/pipeline/NestRunner.h"
#include "passes/prepare/Inlining.h"
#include "support/Markers.h"
#include "support/RunPasses.h"

#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SCCP.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace dspc;

/// Whether `nest` has become the normal form of `run`.
static bool normalize(const LoopRun &run, Nest &nest, Session &session,
                      const RecoverOptions &recovery) {
  if (prepareNest(run, nest, session.fam, recovery) ||
      recoverNest(nest, session.fam, recovery))
    return false;
  NestRunner runner(session, nest);
  for (Stage stage :
       {Stage::Imported, Stage::Specialized, Stage::Affine, Stage::Scheduled})
    runner.run(stage);
  runner.applyQuota();
  if (!runner.lower())
    return false;
  runner.report();
  return true;
}

bool dspc::normalizeNests(Function &function, Session &session,
                          const Folding &folding,
                          function_ref<bool(Loop &)> isHidden) {
  FunctionAnalysisManager &fam = session.fam;
  auto spell = [&](const DILocation *at) { return session.names.lookup(at); };
  RecoverOptions recovery = {session.options.rewrites, folding, spell};
  std::vector<Nest> nests;
  SmallVector<Loop *> replaced;
  TakenLoops done;
  for (const LoopRun &run : findRuns(function, fam)) {
    if (run.size() > 1 || run.front()->isInnermost() || done.hold(run))
      continue;
    Nest nest;
    if (isHidden(*run.front())) {
      if (!normalize(run, nest, session, recovery))
        continue;
      nests.push_back(std::move(nest));
      append_range(replaced, run.front()->getLoopsInPreorder());
    }
    done.add(run);
  }
  for (Loop *loop : replaced)
    addStringMetadataToLoop(loop, standbyMarker, 1);
  connectNests(nests);
  eraseUnusedMarkers(*function.getParent());
  fam.invalidate(function, PreservedAnalyses::none());
  if (nests.empty())
    return false;

  SmallSetVector<Function *, 4> parts;
  for (const Nest &nest : nests)
    parts.insert_range(nest.parts);
  inlineCalls(
      callsIn(function),
      [&](CallBase &call) { return parts.contains(call.getCalledFunction()); },
      {.mergesAttributes = false});
  for_each(parts, std::mem_fn(&Function::dropAllReferences));
  for_each(parts, std::mem_fn(&Function::eraseFromParent));
  // Sizes are mostly constant here, and then so is the guard.
  runPasses(function, fam, SROAPass(SROAOptions::ModifyCFG), SCCPPass(),
            EarlyCSEPass(), SimplifyCFGPass());
  return true;
}

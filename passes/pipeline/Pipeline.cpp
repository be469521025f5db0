//===- Pipeline.cpp - The whole of dspc, from module to module ------------===//
//
// A compile, a link, `--emit` and the reports all run `runPipeline`. Before it,
// clang has made LLVM IR. After it, clang's own passes and back end take over.
// Stages.cpp has the MLIR passes of each stage, which dspc-opt runs too.
//
//===----------------------------------------------------------------------===//

#include "passes/pipeline/Pipeline.h"
#include "passes/pipeline/Instrument.h"
#include "passes/recover/Irregular.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/DiagnosticInfo.h"

#include "passes/flow/Flow.h"
#include "passes/pipeline/Coverage.h"
#include "passes/pipeline/Map.h"
#include "passes/pipeline/NestRunner.h"
#include "passes/pipeline/Printout.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace dspc;

namespace {
/// The nests of one function that have run out of budget. Macros and switches
/// repeat a nest with more operands each time, and none of those fares better.
class Waste {
public:
  void add(const Nest &nest) {
    ++count;
    fewestInputs = std::min(fewestInputs, nest.inputs.size());
  }
  bool rulesOut(const Nest &nest) const {
    return count >= maxCount && nest.inputs.size() >= fewestInputs;
  }

private:
  static constexpr unsigned maxCount = 2;
  unsigned count = 0;
  size_t fewestInputs = SIZE_MAX;
};

/// What the nests of one module share.
struct Shared {
  Session &session;
  RecoverOptions recovery;
  Coverage &coverage;
  Printout &printout;
  /// Those that their parents are to call.
  std::vector<Nest> nests = {};
  Waste waste = {};
};

/// Whether the loops inside a nest need no attempt of their own.
struct Settled {
  bool forCode = false, forVerdicts = false;
};
} // namespace

static constexpr StringLiteral runsOnce =
    "it runs at most once, so its inner loops are tried alone";

/// Why `run` is not worth an attempt; empty if it is.
static StringRef whyFutile(const LoopRun &run, Session &session) {
  for (const Loop *loop : run)
    if (StringRef why = session.hints.whyLeft(*loop); !why.empty())
      return why;
  const Loop *loop = run.front();
  if (loop->isInnermost() || session.options.force ||
      !loop->isLoopExiting(loop->getHeader()))
    return {};
  auto &evolution = session.fam.getResult<ScalarEvolutionAnalysis>(
      *loop->getHeader()->getParent());
  // The test at the top runs once more than the body.
  return evolution.getSmallConstantMaxTripCount(loop) == 2 ? StringRef(runsOnce)
                                                           : StringRef();
}

/// Whether the loop of `run` has one loop in it, which adds up floats.
static bool hasOneSum(const LoopRun &run) {
  ArrayRef<Loop *> inner = run.front()->getSubLoops();
  return inner.size() == 1 && inner.front()->isInnermost() &&
         any_of(inner.front()->getHeader()->phis(), [](PHINode &phi) {
           return phi.getType()->isFloatingPointTy();
         });
}

/// Tries what can be done for a nest that has no exact model.
static bool optimizeIrregular(const LoopRun &run, Shared &shared) {
  Session &session = shared.session;
  const PipelineOptions &options = session.options;
  if (run.size() > 1 || options.machine || options.records() || options.stop ||
      !options.rewrites.has(Rewrite::InterleaveSums) || !hasOneSum(run))
    return false;
  // There will be no guard to test an expectation.
  RecoverOptions recovery = shared.recovery;
  for (Rewrite rewrite : {Rewrite::AssumeChecks, Rewrite::ResolveCallbacks,
                          Rewrite::HoistLoads, Rewrite::ExpandMemoryCalls})
    recovery.rewrites.switchOff(rewrite);
  Nest nest;
  if (prepareNest(run, nest, session.fam, recovery))
    return false;
  unsigned count = interleaveSums(
      *nest.copy, session.fam,
      options.tuning.vectors &&
          !session.fam
               .getResult<TargetIRAnalysis>(*nest.blocks.front()->getParent())
               .isFPVectorizationPotentiallyUnsafe());
  if (count == 0 || !options.quota.take("the nest", nest.location)) {
    eraseCopy(nest, session.fam);
    return false;
  }
  session.say(/*isMissed=*/false,
              "ran the sums of " + std::to_string(count) +
                  " iterations at once",
              nest.location, *nest.blocks.front());
  nest.copy->addFnAttr(Attribute::NoInline);
  nest.parts = {nest.copy};
  adoptFunction(*nest.copy, nest);
  markTuned(*nest.copy);
  session.fam.clear(*nest.copy, nest.copy->getName());
  if (options.verifies)
    verify(nest, session);
  shared.nests.push_back(std::move(nest));
  return true;
}

/// Takes `run` from the source's loops to optimized code. Without `wantsCode`,
/// it stops once it has the verdicts.
static Settled optimizeNest(const LoopRun &run, bool wantsCode,
                            Shared &shared) {
  auto &[session, recovery, coverage, printout, nests, waste] = shared;
  const PipelineOptions &options = session.options;
  auto leave = [&](const Reason &why, bool isSaid) {
    if (run.size() == 1 && isSaid)
      session.remarkLeft(*run.front(), why);
    if (run.size() == 1)
      coverage.reject(*run.front(), why);
  };

  if (StringRef why = wantsCode ? whyFutile(run, session) : ""; !why.empty()) {
    if (run.size() == 1)
      session.remarkLeft(*run.front(), {Blocker::Unsupported, why.str()});
    return {run.size() == 1 && why != runsOnce,
            options.judges && optimizeNest(run, false, shared).forVerdicts};
  }

  // Prepare and recover, on LLVM IR.
  Nest nest;
  Obstacle why = prepareNest(run, nest, session.fam, recovery);
  why = why ? why : recoverNest(nest, session.fam, recovery);
  if (why) {
    bool isDone = wantsCode && optimizeIrregular(run, shared);
    leave(*why, wantsCode && !isDone);
    return {isDone};
  }
  NestRunner runner(session, nest);
  if (runner.skipPlainLoop())
    return {true, true};
  if (waste.rulesOut(nest) && !run.front()->isInnermost()) {
    runner.skip();
    leave({Blocker::Unsupported,
           "simpler nests of this function have run out of budget; split them"},
          wantsCode);
    return {};
  }

  // Import, make versions, and widen.
  runner.run(Stage::Imported);
  runner.run(Stage::Specialized);
  runner.run(Stage::Affine);
  NestRunner::Model model = runner.survey();
  coverage.add(model.verdicts);
  if (!wantsCode) {
    if (runner.obstacle())
      leave(*runner.obstacle(), /*isSaid=*/false);
    return {false, model.isExact};
  }

  // Schedule, select, and vectorize.
  runner.run(Stage::Scheduled);
  bool innerMayGain = !model.isExact || runner.obstacle() ||
                      (model.isTied && !runner.hasGeneralVersion());
  runner.applyQuota();

  // Lower.
  bool isKept = runner.lower();
  bool isDone = !isKept && !model.isExact && optimizeIrregular(run, shared);
  if (!isDone)
    runner.report();
  if (runner.obstacle())
    leave(*runner.obstacle(), /*isSaid=*/!isKept && !isDone);
  if (!isKept && runner.obstacle() &&
      runner.obstacle()->text.starts_with(overBudget))
    waste.add(nest);
  if (isKept && options.verifies)
    verify(nest, session);
  // Neighbours that are tried again, each alone, leave no trace.
  if (isKept || !innerMayGain || run.size() == 1)
    printout.addNest(nest, runner.takeSnapshot(), isKept);
  if (nest.copy)
    nests.push_back(std::move(nest));
  return {isKept || isDone || !innerMayGain,
          model.isExact && (isKept || !innerMayGain)};
}

/// Tries the largest nests first, and then what is inside those that have
/// failed.
static std::vector<Verdict> optimizeNests(Module &module, bool wantsCode,
                                          Session &session,
                                          Printout &printout) {
  FunctionAnalysisManager &fam = session.fam;
  const PipelineOptions &options = session.options;
  auto spell = [&](const DILocation *at) { return session.names.lookup(at); };
  Folding folding(module, fam);
  Coverage coverage(module, fam, options.judges);
  auto recall = [&](const Value &variable, const DILocation *nest) {
    return session.hints.valuesOf(variable, nest);
  };
  Shared shared = {session,
                   {options.rewrites, folding, spell, options.verifies, recall,
                    !options.machine},
                   coverage,
                   printout};
  for (Function *function : to_vector(make_pointer_range(module))) {
    TakenLoops done, judged;
    shared.waste = {};
    for (const LoopRun &run : findRuns(*function, fam)) {
      bool isOpen = wantsCode && !done.hold(run);
      if (!isOpen && (!options.judges || judged.hold(run)))
        continue;
      DebugLoc start = run.front()->getStartLoc();
      PrettyStackTraceFormat context(
          "dspc is optimizing the nest in line %u of the function '%s'",
          start ? start.getLine() : 0, function->getName().str().c_str());
      Settled settled = optimizeNest(run, isOpen, shared);
      if (settled.forCode)
        done.add(run);
      if (settled.forVerdicts)
        judged.add(run);
    }
  }
  if (wantsCode && options.records())
    instrumentNests(
        module, shared.nests, fam,
        {options.profileOut, *options.prints, spell,
         [&](const DILocation *at) { return session.whyLeft(at); }});
  // Only now, so that each helper was inlined as the source has it.
  connectNests(shared.nests);
  eraseUnusedMarkers(module);
  return coverage.finish();
}

/// Where the loops' own turn comes later, or after mapping has changed them.
static std::vector<Verdict> judgeCopy(Module &module, Session &session,
                                      Printout &printout) {
  std::unique_ptr<Module> copy = CloneModule(module);
  std::vector<Verdict> verdicts =
      optimizeNests(*copy, /*wantsCode=*/false, session, printout);
  for (Function &function : *copy)
    session.fam.clear(function, function.getName());
  return verdicts;
}

/// Decides, ahead of any change, what must round as it does in clang's code.
static void settleRounding(Module &module, FunctionAnalysisManager &fam,
                           const PipelineOptions &options) {
  const Triple &triple = module.getTargetTriple();
  if (mapsLoops(options))
    Folding(module, fam).protectProgram(module);
  else if (!options.machine && (triple.isAArch64() || triple.isRISCV()))
    Folding(module, fam).fuseContractions(module, options.quota);
}

static Error readProfiles(Module &module, Session &session) {
  const PipelineOptions &options = session.options;
  LLVMContext &context = module.getContext();
  if (!options.profileIn.empty()) {
    Expected<std::vector<Record>> records =
        readProfile(options.profileIn, [&](const Twine &message) {
          context.diagnose(
              DiagnosticInfoPGOProfile(nullptr, message, DS_Warning));
        });
    if (!records)
      return records.takeError();
    session.hints.learn(*records, options.profileIn, *options.prints, context);
  }
  session.hints.learn(module, session.fam);
  return Error::success();
}

Expected<Outcome> dspc::runPipeline(Module &module,
                                    FunctionAnalysisManager &fam,
                                    const PipelineOptions &given,
                                    const SourceNames &names) {
  PipelineOptions options = given;
  options.explains = given.stop || given.judges || given.records() ||
                     OptimizationRemarkEmitter::allowExtraAnalysis(
                         module.getContext(), "dspc");
  Session session(fam, options, names);
  Printout printout(session);
  Outcome outcome;

  // Specialize.
  if (!options.disabled) {
    if (Error error = readProfiles(module, session))
      return error;
    settleRounding(module, fam, options);
    if (options.cloning)
      printout.addClones(specializeFunctions(module, fam, *options.cloning));
  }
  bool hasDroppedBounds =
      flow::checkWrittenBounds(module, fam, /*warns=*/!options.isWholeProgram);
  outcome.isUntouched = options.disabled && !hasDroppedBounds;

  if (!options.disabled) {
    bool judgesFirst =
        options.judges && (options.isDeferred || mapsLoops(options));
    if (judgesFirst)
      outcome.verdicts = judgeCopy(module, session, printout);

    // Map.
    if (mapsLoops(options))
      if (Error error = mapProgram(module, session, printout))
        return error;

    // The steps of `optimizeNest`, for each nest.
    if (!options.isDeferred) {
      std::vector<Verdict> verdicts =
          optimizeNests(module, /*wantsCode=*/true, session, printout);
      if (!judgesFirst)
        outcome.verdicts = std::move(verdicts);
    }
  }

  if (options.stop)
    if (Error error = printout.print(module).moveInto(outcome.text))
      return error;
  return outcome;
}

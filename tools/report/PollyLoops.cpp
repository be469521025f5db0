//===- PollyLoops.cpp - Ask Polly which loops it can model ----------------===//
//
// Polly gets its best chance: its canonicalization, invariant-load hoisting and
// no test for profit. Nothing is inlined, so a loop is judged in the function
// that it was written in. A loop counts once its SCoP is built, since detection
// alone accepts regions that Polly then gives up on.
//
//===----------------------------------------------------------------------===//

#include "tools/report/PollyLoops.h"

#include "polly/CodePreparation.h"
#include "polly/ScopDetection.h"
#include "polly/ScopInfo.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace dspc {

static constexpr StringLiteral canonicalization =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
    "simplifycfg,reassociate,loop(loop-rotate),"
    "instcombine<no-verify-fixpoint>,loop(indvars)),"
    "function-attrs,function(loop-simplify)";
static constexpr StringLiteral gotoProperty = "dspc.goto";

/// Where the source has the loop whose back edge leaves `block`, if one does.
static const DILocation *loopStartAt(const BasicBlock &block) {
  if (MDNode *id = block.getTerminator()->getMetadata(LLVMContext::MD_loop))
    for (const MDOperand &operand : id->operands())
      if (const auto *start = dyn_cast_if_present<DILocation>(operand))
        return start;
  return nullptr;
}

/// Gives a place to each loop that has none, to outlast canonicalization.
static void markGotoLoops(Function &function, const LoopInfo &loops) {
  LLVMContext &context = function.getContext();
  for (Loop *loop : loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> latches;
    loop->getLoopLatches(latches);
    DebugLoc start = loop->getStartLoc();
    if (!start || any_of(make_pointee_range(latches), loopStartAt))
      continue;
    MDNode *id = MDNode::getDistinct(
        context, {nullptr, start.get(),
                  MDNode::get(context, MDString::get(context, gotoProperty))});
    id->replaceOperandWith(0, id);
    loop->setLoopID(id);
  }
}

static void listLoops(Function &function, FunctionAnalysisManager &fam,
                      std::vector<PollyLoop> &found) {
  polly::runCodePreparation(function,
                            &fam.getResult<DominatorTreeAnalysis>(function),
                            &fam.getResult<LoopAnalysis>(function), nullptr);
  fam.invalidate(function, PreservedAnalyses::none());

  auto &dominators = fam.getResult<DominatorTreeAnalysis>(function);
  auto &loops = fam.getResult<LoopAnalysis>(function);
  auto &evolution = fam.getResult<ScalarEvolutionAnalysis>(function);
  auto &aliases = fam.getResult<AAManager>(function);
  auto &remarks = fam.getResult<OptimizationRemarkEmitterAnalysis>(function);
  polly::ScopDetection detection(dominators, evolution, loops,
                                 fam.getResult<RegionInfoAnalysis>(function),
                                 aliases, remarks);
  detection.detect(function);
  polly::ScopInfo scops(function.getDataLayout(), detection, evolution, loops,
                        aliases, dominators,
                        fam.getResult<AssumptionAnalysis>(function), remarks);
  SmallVector<const Region *> modelled;
  for (const Region *region : to_vector(detection))
    if (scops.getScop(region))
      modelled.push_back(region);

  for (const BasicBlock &block : function) {
    const DILocation *start = loopStartAt(block);
    if (!start)
      continue;
    auto &[entry, isMadeOfGotos] = found.emplace_back();
    isMadeOfGotos = findOptionMDForLoopID(
        block.getTerminator()->getMetadata(LLVMContext::MD_loop), gotoProperty);
    entry.verdict = verdictAt(start);
    const Loop *loop = loops.getLoopFor(&block);
    entry.polly = loop && any_of(modelled, [&](const Region *region) {
                    return region->contains(loop);
                  });
  }
}

/// Canonicalizes `module`, and lists its loops.
static Expected<std::vector<PollyLoop>> runPolly(Module &module) {
  std::string problem;
  const Triple &triple = module.getTargetTriple();
  const Target *target = TargetRegistry::lookupTarget(triple, problem);
  std::unique_ptr<TargetMachine> machine(
      target ? target->createTargetMachine(triple, "", "", TargetOptions(),
                                           std::nullopt)
             : nullptr);

  LoopAnalysisManager lam;
  FunctionAnalysisManager fam;
  CGSCCAnalysisManager cam;
  ModuleAnalysisManager mam;
  PassBuilder builder(machine.get());
  builder.registerLoopAnalyses(lam);
  builder.registerFunctionAnalyses(fam);
  builder.registerCGSCCAnalyses(cam);
  builder.registerModuleAnalyses(mam);
  builder.crossRegisterProxies(lam, fam, cam, mam);
  for (Function &function : module)
    if (!function.isDeclaration())
      markGotoLoops(function, fam.getResult<LoopAnalysis>(function));
  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, canonicalization))
    return error;
  passes.run(module, mam);

  // Polly's options are globals, which `-mllvm -polly` reads later.
  SaveAndRestore anyRegion(polly::PollyProcessUnprofitable, true);
  SaveAndRestore hoisting(polly::PollyInvariantLoadHoisting, true);
  std::vector<PollyLoop> found;
  for (Function &function : module)
    if (any_of(function, loopStartAt))
      listLoops(function, fam, found);
  return found;
}

Expected<std::vector<PollyLoop>> askPolly(const Module &module) {
  TimeTraceScope timer("dspc asks Polly");
  // In a context of its own, the copy's remarks and metadata reach nobody.
  SmallString<0> bitcode;
  raw_svector_ostream os(bitcode);
  WriteBitcodeToFile(module, os);
  LLVMContext context;
  Expected<std::unique_ptr<Module>> copy = parseBitcodeFile(
      MemoryBufferRef(bitcode, module.getModuleIdentifier()), context);
  if (!copy)
    return copy.takeError();
  return runPolly(**copy);
}

void rejectTangledLoops(const Module &module, std::vector<Verdict> &verdicts) {
  for (const Function &function : module)
    for (const BasicBlock &block : function)
      if (const DILocation *start = loopStartAt(block))
        verdicts.emplace_back(verdictAt(start)).reasons = {
            {Blocker::ControlFlow,
             "a goto or a case label jumps into it, or it begins together with "
             "another loop; give it one entry of its own"}};
}

ScopReport compareWithPolly(ArrayRef<Verdict> verdicts,
                            ArrayRef<PollyLoop> loops, StringRef whyUnjudged) {
  ScopReport report;
  for (const Verdict &verdict : verdicts)
    report.add({verdict});
  for (auto [entry, isMadeOfGotos] : loops) {
    // Of equal verdicts the first is kept, so this one is only a fallback.
    entry.verdict.reasons = {{Blocker::Unsupported, whyUnjudged.str()}};
    if (!isMadeOfGotos || verdicts.empty() || report.has(entry.verdict))
      report.add(std::move(entry));
  }
  return report;
}

} // namespace dspc

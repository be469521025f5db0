//===- Extension.cpp - dspc's passes in clang's pipeline ------------------===//
//
// Clang compiles as it always does, with one more pass early in its pipeline.
// Whatever that pass needs on the IR is taken off again behind it, so a module
// that the optimizer leaves alone becomes the very bytes that clang writes.
//
//===----------------------------------------------------------------------===//

#include "tools/driver/Extension.h"
#include "machines/Levels.h"
#include "passes/profile/Fingerprints.h"
#include "support/Borrowed.h"

#include "conversions/frontend/Frontend.h"
#include "conversions/frontend/OptOut.h"
#include "conversions/frontend/StripLocations.h"
#include "passes/flow/Flow.h"
#include "passes/pipeline/Pipeline.h"
#include "passes/riscv/SizedAtomics.h"
#include "passes/riscv/Unroll.h"
#include "passes/riscv/WholeWords.h"
#include "support/Facts.h"
#include "support/OptOut.h"
#include "tools/driver/BackEnd.h"
#include "tools/driver/Embed.h"
#include "tools/driver/HostRuntime.h"
#include "tools/driver/MlirInput.h"
#include "tools/driver/SourceRemarks.h"
#include "tools/report/Journal.h"
#include "tools/report/PollyLoops.h"

#include "clang/FrontendTool/Utils.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace dspc {

static void reportError(clang::DiagnosticsEngine &diags, const Twine &message) {
  diags.Report(diags.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message.str();
}

/// Whether clang puts source locations on the IR of its own accord.
static bool tracksLocations(const clang::CodeGenOptions &codegen) {
  return codegen.getDebugInfo() != codegenoptions::NoDebugInfo ||
         !codegen.CoverageNotesFile.empty() ||
         !codegen.CoverageDataFile.empty();
}

static bool wantsRemarks(const clang::CodeGenOptions &codegen) {
  return codegen.OptimizationRemark.patternMatches("dspc") ||
         codegen.OptimizationRemarkMissed.patternMatches("dspc") ||
         codegen.OptimizationRemarkAnalysis.patternMatches("dspc") ||
         !codegen.OptRecordFile.empty();
}

static bool readsIr(const clang::FrontendOptions &frontend) {
  return any_of(frontend.Inputs, [](const auto &input) {
    return input.getKind().getLanguage() == clang::Language::LLVM_IR;
  });
}

static FunctionAnalysisManager &functionAnalyses(Module &module,
                                                 ModuleAnalysisManager &mam) {
  return mam.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
}

namespace {

/// dspc's part in one run of clang's compiler.
class Job {
public:
  /// Adjusts the options of `compiler`, which must not have started.
  Job(clang::CompilerInstance &compiler, const Flags &flags);

  /// Runs the compiler and returns whether it succeeded.
  bool run();

private:
  /// Runs one of the member functions that say whether analyses have to go.
  struct Pass : PassInfoMixin<Pass> {
    using Step = bool (Job::*)(Module &, ModuleAnalysisManager &);
    Pass(Job &job, Step step) : job(job), step(step) {}
    static StringRef name() { return "dspc"; }
    static bool isRequired() { return true; }
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &mam) {
      return (job.*step)(module, mam) ? PreservedAnalyses::none()
                                      : PreservedAnalyses::all();
    }
    Job &job;
    Step step;
  };

  bool wantsReport() const { return !flags.reportPath.empty(); }
  bool usesProfiles() const {
    return !flags.profileOut.empty() || !flags.profileIn.empty();
  }
  bool keepsJournal() const { return !flags.journalPath.empty(); }
  bool isBareMetal() const {
    return flags.machine &&
           Triple(compiler.getTargetOpts().Triple).getOS() == Triple::UnknownOS;
  }
  void tuneForHost();
  void requestLocations();
  void extendPipeline(PassBuilder &builder);
  bool begin(Module &module, ModuleAnalysisManager &mam);
  bool end(Module &module, ModuleAnalysisManager &mam);
  bool listLoops(Module &module, ModuleAnalysisManager &mam);
  bool arrive(Module &module, ModuleAnalysisManager &mam);
  bool runOnModule(Module &module, ModuleAnalysisManager &mam);
  void makeReport(Module &module, std::vector<Verdict> verdicts);

  clang::CompilerInstance &compiler;
  const Flags &flags;
  std::optional<Stage> stage;
  PipelineOptions options;
  SourceNames names;
  Fingerprints prints;
  /// Set while the optimizer waits for clang to apply its profile.
  ModuleAnalysisManager *waiting = nullptr;
  std::optional<Embedder> embedder;
  std::vector<PollyLoop> sourceLoops;
  std::optional<ScopReport> report;
  Journal journal;
  /// The module has locations that clang alone would not have given it.
  bool addedLocations = false;
  /// The same for the names of local values.
  bool addedNames = false;
  /// Text is for reading, unless it is only a step on the way to an object.
  const bool takesNotes =
      compiler.getFrontendOpts().ProgramAction == clang::frontend::EmitObj ||
      !compiler.getCodeGenOpts().SaveTempsFilePrefix.empty();
  const bool isMlir = readsMlir(compiler);
  bool reachedStage = false;
};

} // namespace

Job::Job(clang::CompilerInstance &compiler, const Flags &flags)
    : compiler(compiler), flags(flags), stage(flags.emit) {
  clang::CodeGenOptions &codegen = compiler.getCodeGenOpts();
  options.force = flags.force;
  options.verifies = flags.verifies;
  // The back end would fuse each form of a nest in its own way.
  if (clang::LangOptions &language = compiler.getLangOpts();
      flags.verifies &&
      language.getDefaultFPContractMode() == clang::LangOptions::FPM_Fast)
    language.setDefaultFPContractMode(clang::LangOptions::FPM_FastHonorPragmas);
  options.rewrites = flags.rewrites;
  if (flags.limit)
    options.quota = Quota(*flags.limit);
  options.tuning = flags.tuning;
  // The OpenMP runtime allocates and takes locks.
  options.tuning.threads &= !flags.tuning.stack;
  tuneForHost();
  options.tuning.vectors = codegen.VectorizeLoop;
  options.machine = flags.machine ? &*flags.machine : nullptr;
  if (flags.machine)
    options.cores = flags.cores != 0 ? flags.cores : flags.machine->cores;
  options.mapUntil = flags.mapUntil;
  options.isWholeProgram = flags.isWholeProgram;
  options.stop = stage;
  options.linksRuntime = !stage;
  options.judges = wantsReport();
  if (flags.specialize) {
    options.cloning = flags.cloning;
    options.cloning->quota = options.quota;
    if (flags.machine)
      options.cloning->worstCaseOn = Target::of(*flags.machine);
  }
  options.profileOut = flags.profileOut;
  options.profileIn = flags.profileIn;
  options.prints = &prints;
  // Clang's own profile is of the source's loops, whoever has recorded it.
  options.disabled = !flags.enabled ||
                     (codegen.hasProfileIRInstr() && !flags.machine) ||
                     codegen.OptimizationLevel < 2 || codegen.OptimizeSize;
  if (stage)
    compiler.getFrontendOpts().ProgramAction = clang::frontend::EmitLLVMOnly;
  if (stage || wantsReport() || !options.disabled)
    requestLocations();
  addedLocations |= isMlir;
  embedder.emplace(compiler, flags, /*isOptimized=*/!options.disabled);
  codegen.PassBuilderCallbacks.push_back(
      [this](PassBuilder &builder) { extendPipeline(builder); });
}

/// Settles what nests may ask the processor as they run.
void Job::tuneForHost() {
  const clang::TargetOptions &target = compiler.getTargetOpts();
  Triple triple(target.Triple);
  if (!triple.isX86_64() || triple.isX32() || !triple.isOSLinux())
    return;
  bool isHosted = !compiler.getLangOpts().Freestanding && !flags.tuning.stack &&
                  compiler.getCodeGenOpts().CodeModel != "kernel";
  options.tuning.races = isHosted && flags.races && !flags.force &&
                         !flags.verifies && !flags.limit;
  // Clang names a processor to tune for exactly where there is no -march, or
  // there is an -mtune.
  bool isOpen = target.CPU == "x86-64" && !target.TuneCPU.empty();
  options.tuning.levels = flags.levels.value_or(
      isHosted && isOpen ? 1U << (findVectorLevel("avx2") - vectorLevels) : 0);
}

void Job::requestLocations() {
  clang::CodeGenOptions &codegen = compiler.getCodeGenOpts();
  if (tracksLocations(codegen))
    return;
  // With -save-temps one job writes unoptimized bitcode and the next optimizes
  // it: the first adds the locations and the second strips them.
  bool savesTemps = !codegen.SaveTempsFilePrefix.empty();
  if (readsIr(compiler.getFrontendOpts())) {
    addedLocations = savesTemps;
    return;
  }
  if (codegen.DisableLLVMPasses && !savesTemps)
    return;
  codegen.setDebugInfo(codegenoptions::LocTrackingOnly);
  codegen.DebugColumnInfo = true;
  addedLocations = true;
}

void Job::extendPipeline(PassBuilder &builder) {
  if (flags.machine || flags.hasBorrowed || embedder->keepsBitcode()) {
    builder.registerPipelineStartEPCallback(
        [this](ModulePassManager &passes, OptimizationLevel) {
          passes.addPass(Pass(*this, &Job::begin));
        });
    builder.registerOptimizerLastEPCallback(
        [this](ModulePassManager &passes, OptimizationLevel,
               ThinOrFullLTOPhase) { passes.addPass(Pass(*this, &Job::end)); });
  }
  if (wantsReport())
    builder.registerPipelineStartEPCallback(
        [this](ModulePassManager &passes, OptimizationLevel) {
          passes.addPass(Pass(*this, &Job::listLoops));
        });
  builder.registerPipelineEarlySimplificationEPCallback(
      [this](ModulePassManager &passes, OptimizationLevel,
             ThinOrFullLTOPhase phase) {
        // After the link the loops have already been through dspc once.
        if (phase != ThinOrFullLTOPhase::ThinLTOPostLink)
          passes.addPass(Pass(*this, &Job::arrive));
      });
  // The pipeline has no extension point behind that pass.
  builder.getPassInstrumentationCallbacks()->registerAfterPassCallback(
      [this](StringRef pass, const Any &unit, const PreservedAnalyses &) {
        if (!waiting || pass != "PGOInstrumentationUse")
          return;
        ModuleAnalysisManager &mam = *std::exchange(waiting, nullptr);
        auto &module = const_cast<Module &>(*any_cast<const Module *>(unit));
        runOnModule(module, mam);
        mam.invalidate(module, PreservedAnalyses::none());
      });
  if (options.machine && !options.disabled)
    builder.registerVectorizerStartEPCallback(
        [this](FunctionPassManager &passes, OptimizationLevel) {
          passes.addPass(
              riscv::UnrollPass(Target::of(*options.machine), options.quota));
        });
  // A pipeline cannot be left halfway, but its remaining passes can be skipped.
  builder.getPassInstrumentationCallbacks()
      ->registerShouldRunOptionalPassCallback(
          [this](StringRef pass, const Any &unit) {
            const auto *function = llvm::any_cast<const Function *>(&unit);
            const auto *loop = llvm::any_cast<const Loop *>(&unit);
            // A call of memset would not have the bound that the loop has.
            if (loop && pass == "LoopIdiomRecognizePass" &&
                flow::holdsMarker(**loop))
              return false;
            return !reachedStage &&
                   !(function && pass == "SLPVectorizerPass" &&
                     (*function)->hasFnAttribute(vectorizedAttrName));
          });
}

bool Job::begin(Module &module, ModuleAnalysisManager &) {
  names.take(module);
  if (NamedMDNode *added = module.getNamedMetadata(addedLocationsName)) {
    added->eraseFromParent();
    addedLocations = true;
  }
  if ((flags.isWholeProgram || flags.hasBorrowed) &&
      readsIr(compiler.getFrontendOpts()))
    showRemarksInSource(compiler, module.getContext());
  bool changed = flow::takeFacts(module);
  if (isBareMetal() && takesNotes && !stage &&
      (isMlir || !readsIr(compiler.getFrontendOpts())))
    flow::surveySource(module);
  embedder->beforeOptimization(module, names, addedLocations);
  return changed;
}

bool Job::end(Module &module, ModuleAnalysisManager &mam) {
  // A written bound may have given way to the count that is proved here.
  bool wantsBounds =
      !options.disabled || module.getNamedMetadata(factsMetadataName);
  if (wantsBounds && !reachedStage && isBareMetal())
    flow::proveBounds(module, functionAnalyses(module, mam));
  bool changed = flow::emitFacts(module);
  if (flags.machine && !reachedStage) {
    changed |= riscv::sizeAtomicAccesses(module, *flags.machine);
    changed |= riscv::swapWholeWords(module, *flags.machine);
  }
  return embedder->afterOptimization(module) || changed;
}

bool Job::listLoops(Module &module, ModuleAnalysisManager &) {
  if (Error error = askPolly(module).moveInto(sourceLoops))
    reportError(compiler.getDiagnostics(), toString(std::move(error)));
  return false;
}

void Job::makeReport(Module &module, std::vector<Verdict> verdicts) {
  if (!options.disabled)
    rejectTangledLoops(module, verdicts);
  report = compareWithPolly(
      verdicts, sourceLoops,
      !options.disabled
          ? "it is not reached, or never repeats, once constants are folded"
      : flags.enabled
          ? "dspc's optimizer does not run at this level; pass -O2 or -O3"
          : "dspc's optimizer is turned off; drop -fno-dspc");
}

bool Job::arrive(Module &module, ModuleAnalysisManager &mam) {
  bool changed = lowerOptOuts(module);
  if (usesProfiles() && !options.disabled)
    prints = Fingerprints(module, functionAnalyses(module, mam));
  // That profile only fits functions that are as clang has made them.
  if (compiler.getCodeGenOpts().hasProfileIRUse() && !options.disabled &&
      !flags.machine) {
    waiting = &mam;
    return true;
  }
  return runOnModule(module, mam) || changed;
}

bool Job::runOnModule(Module &module, ModuleAnalysisManager &mam) {
  if (isMlir)
    showRemarksInSource(compiler, module.getContext());
  // The link says what becomes of a deferred file.
  options.isDeferred = embedder->isDeferred();
  if (keepsJournal() && !options.isDeferred)
    journal.listenTo(module.getContext());
  Expected<Outcome> outcome =
      runPipeline(module, functionAnalyses(module, mam), options, names);
  reachedStage = stage.has_value();
  if (flags.hasBorrowed) {
    functionAnalyses(module, mam).clear();
    returnBorrowed(module);
  }
  if (!outcome) {
    reportError(compiler.getDiagnostics(), toString(outcome.takeError()));
    return true;
  }
  if (options.disabled && !stage && !wantsReport())
    return !outcome->isUntouched;

  if (wantsReport())
    makeReport(module, std::move(outcome->verdicts));
  // The compiler gives the file its name at the end, if no error occurred.
  if (auto file =
          stage ? compiler.createDefaultOutputFile(/*Binary=*/false) : nullptr)
    *file << outcome->text;
  if (Error error = linkRuntimes(module, compiler.getTargetOpts()))
    reportError(compiler.getDiagnostics(), toString(std::move(error)));
  if (addedLocations)
    stripLocations(module);
  if (addedNames)
    stripLocalNames(module);
  // Even if nothing changed: what scalar evolution answers depends on what it
  // was asked before, and clang's passes must see their own answers.
  return true;
}

bool Job::run() {
  if (options.records() && compiler.getCodeGenOpts().hasProfileIRInstr()) {
    reportError(compiler.getDiagnostics(),
                "'-fdspc-profile-generate' cannot be combined with "
                "'-fprofile-generate'; record one profile at a time");
    return false;
  }
  std::unique_ptr<MemoryBuffer> lowered;
  if (isMlir && !(lowered = lowerMlirInput(compiler)))
    return false;
  bool needsNames =
      stage || embedder->keepsBitcode() ||
      (!options.disabled &&
       (wantsReport() || keepsJournal() || flags.verifies || usesProfiles() ||
        wantsRemarks(compiler.getCodeGenOpts())));
  if (needsNames) {
    addedNames = compiler.getCodeGenOpts().DiscardValueNames;
    compiler.getCodeGenOpts().DiscardValueNames = false;
  }
  FrontendExtensions extensions(needsNames ? &names : nullptr,
                                /*readsFlowFacts=*/isBareMetal());
  RegisterTargetPassConfigCallback markers(
      [&](TargetMachine &, PassManagerBase &, TargetPassConfig *config) {
        if (!isBareMetal())
          return;
        if (takesNotes)
          flow::recordNotes(*config);
        flow::recordMarkers(*config);
      });
  MachineBackEnd backEnd(compiler, flags, /*isTuned=*/!options.disabled);
  if (!clang::ExecuteCompilerInvocation(&compiler))
    return false;
  auto fails = [&](Error error) {
    if (!error)
      return false;
    reportError(compiler.getDiagnostics(), toString(std::move(error)));
    return true;
  };
  if (fails(backEnd.finish()) || fails(embedder->finish()))
    return false;
  if (stage && !reachedStage) {
    reportError(compiler.getDiagnostics(),
                "'--emit' wrote nothing: these flags turn off the LLVM passes "
                "among which dspc runs");
    return false;
  }
  if (keepsJournal() && report && !readsIr(compiler.getFrontendOpts()))
    journal.addSources(compiler.getSourceManager(), *report);
  if (keepsJournal() && fails(journal.appendTo(flags.journalPath)))
    return false;
  return !report || !fails(report->write(flags.reportPath));
}

bool runExtended(clang::CompilerInstance &compiler, const Flags &flags) {
  return Job(compiler, flags).run();
}

} // namespace dspc

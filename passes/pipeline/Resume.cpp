//===- Resume.cpp - Enter the pipeline with a module of MLIR --------------===//

#include "passes/pipeline/Resume.h"
#include "passes/normalize/Passes.h"

#include "conversions/import/Passes.h"
#include "conversions/lower/Passes.h"
#include "passes/map/Passes.h"
#include "passes/pipeline/Stages.h"
#include "passes/schedule/Passes.h"
#include "passes/specialize/Passes.h"
#include "passes/vectorize/Passes.h"
#include "passes/widen/Passes.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace dspc;

static bool holds(ModuleOp module, function_ref<bool(Operation *)> test) {
  return module
      ->walk([&](Operation *op) { return WalkResult(failure(test(op))); })
      .wasInterrupted();
}

bool dspc::isUpstream(ModuleOp module) {
  return !holds(module, [](Operation *op) {
    return op->hasAttr(spec::nestAttrName) ||
           op->hasAttr(spec::optionsAttrName) ||
           (isa_and_present<spec::SpecDialect, dsp::DspDialect>(
                op->getDialect()) &&
            !isa<spec::BoundsOp>(op));
  });
}

/// Adds the passes of the stages from `first` to `last`, and ahead of them
/// those that `module` shows to be still due.
static void addStages(OpPassManager &passes, ModuleOp module, Stage first,
                      Stage last, const PipelineOptions &options,
                      StringRef cpu = "native") {
  bool isNew = isUpstream(module) && last != Stage::Lowered;
  if (module->hasAttr(spec::stageAttrName)) {
    if (last == Stage::Mapped)
      return;
    addStage(passes.nest<ModuleOp>(), Stage::Lowered, options);
    passes.addPass(createMergeMappingPass());
    module->removeAttr(spec::stageAttrName);
    first = Stage::Imported;
  } else if (isNew && last == Stage::Mapped) {
    module.walk([](FunctionOpInterface function) {
      if (!function.getFunctionBody().getOps<LoopLikeOpInterface>().empty() ||
          !function.getFunctionBody().getOps<linalg::LinalgOp>().empty())
        remarkMissed(function, "nothing is mapped here: the loops to map are "
                               "found by 'dspc --machine=NAME FILE.mlir'");
    });
  } else if (isNew || (last == Stage::Specialized &&
                       !module->hasAttr(spec::optionsAttrName))) {
    passes.addPass(createCloneFunctionsPass());
    if (isNew)
      passes.addPass(createCopyNestsPass({cpu.str()}));
    module->setAttr(spec::optionsAttrName,
                    describeOptions(options, *module.getContext()));
    first = isNew ? Stage::Imported : first;
  }
  // Without this, the candidates would be lost.
  if (first == Stage::Affine)
    first = Stage::Specialized;
  for (Stage stage : llvm::enum_seq_inclusive(
           first, last, llvm::force_iteration_on_noniterable_enum))
    addStage(passes, stage, options);
}

LogicalResult dspc::finishStages(ModuleOp module) {
  FailureOr<PipelineOptions> options = optionsOf(module);
  if (failed(options))
    return failure();
  PassManager passes(module.getContext());
  if (module->hasAttr(dsp::machineAttrName) &&
      !module->hasAttr(spec::stageAttrName) &&
      holds(module, llvm::IsaPred<dsp::BufferOp, dsp::GlobalOp, dsp::LoopOp>))
    addStage(passes, Stage::Mapped, *options);
  bool isScheduled = holds(module, [](Operation *op) {
    return isa<spec::VersionOp>(op) && cast<spec::VersionOp>(op).getCycles();
  });
  addStages(passes, module,
            isScheduled || isUpstream(module) ? Stage::Lowered
                                              : Stage::Imported,
            Stage::Lowered, *options);
  return passes.run(module);
}

namespace {
/// Runs the passes of one stage, as the module's `spec.options` choose them.
struct StagePass : PassWrapper<StagePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StagePass)

  explicit StagePass(Stage stage)
      : stage(stage),
        argument("dspc-to-" + stageNames[llvm::to_underlying(stage)].str()),
        description("The passes that lead from the stage before to '" +
                    stageNames[llvm::to_underlying(stage)].str() + "'") {}
  StagePass(const StagePass &other) : StagePass(other.stage) {}

  StringRef getArgument() const override { return argument; }
  StringRef getDescription() const override { return description; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registerDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<PipelineOptions> options = optionsOf(module);
    if (failed(options))
      return signalPassFailure();
    if ((plansOnly && stage != Stage::Scheduled) ||
        (cpu.hasValue() && !isUpstream(module))) {
      emitError(module.getLoc(),
                "'plan-only' is for dspc-to-scheduled, and 'cpu' "
                "for a module that has passed no stage");
      return signalPassFailure();
    }
    options->force |= force;
    options->plansOnly = plansOnly;
    options->stop = stage;
    OpPassManager passes(ModuleOp::getOperationName());
    addStages(passes, module, stage, stage, *options, cpu);
    if (failed(runPipeline(passes, module)))
      signalPassFailure();
  }

  Stage stage;
  std::string argument, description;
  Option<bool> force{*this, "force",
                     llvm::cl::desc("Transform whether or not it pays")};
  Option<bool> plansOnly{*this, "plan-only",
                         llvm::cl::desc("Stop once each version has its plan")};
  Option<std::string> cpu{*this, "cpu",
                          llvm::cl::desc("What upstream's loops are tuned for"),
                          llvm::cl::init("native")};
};
} // namespace

void dspc::registerInputDialects(DialectRegistry &registry) {
  registerDialects(registry);
  registerAllDialects(registry);
  registerAllExtensions(registry);
}

void dspc::registerPasses() {
  registerImportPasses();
  registerLowerPasses();
  registerMapPasses();
  registerNormalizePasses();
  registerSchedulePasses();
  registerSpecializePasses();
  registerVectorizePasses();
  registerWidenPasses();
  for (size_t number : llvm::seq(std::size(stageNames)))
    registerPass([number] {
      return std::make_unique<StagePass>(static_cast<Stage>(number));
    });
}

//===- Pipeline.cpp - The whole of dspc, from module to module ------------===//

#include "passes/pipeline/Pipeline.h"
#include "conversions/import/Passes.h"
#include "passes/vectorize/Passes.h"

#include "conversions/lower/Passes.h"
#include "dialects/spec/Spec.h"
#include "passes/map/Passes.h"
#include "passes/schedule/Passes.h"
#include "passes/widen/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace dspc;

/// Among more accesses than this, one that may touch anything pins them all.
static constexpr unsigned maxPromisingAccesses = 12;

// Before these stages, clang has made LLVM IR and `recoverNests` has copied
// each loop nest into a function of its own, with counted loops. After them,
// clang's own pipeline and back end take over.
//
// On a machine with banks or several cores, `mapProgram` comes first. It takes
// the loops that it has outlined through the last two stages, and their bodies
// then pass all stages like any other function.
static void addStage(OpPassManager &passes, Stage stage,
                     const PipelineOptions &options) {
  switch (stage) {
  case Stage::Imported:
    passes.addPass(createRaiseControlFlowPass());
    passes.addPass(createRaiseArithmeticPass());
    return;

  case Stage::Specialized:
    return;

  case Stage::Affine:
    passes.addPass(createRaiseToAffinePass(
        {.hoistLoads = options.rewrites.has(Rewrite::HoistLoads),
         .rowTables = options.rewrites.has(Rewrite::RowTables),
         .mayAccesses = options.rewrites.has(Rewrite::MayAccesses),
         .maxApproximated =
             options.onlyPromising ? maxPromisingAccesses : UINT_MAX}));
    passes.addPass(createAlignCountersPass());
    return;

  case Stage::Scheduled:
    if (options.rewrites.has(Rewrite::SplitBorders))
      passes.addPass(createSplitBordersPass());
    // The forced mode is there to send every loop through isl.
    if (!options.force)
      passes.addPass(createUnrollShortLoopsPass());
    passes.addPass(createExpandScalarsPass());
    passes.addPass(createSchedulePass(
        {.force = options.force, .threads = options.tuning.threads}));

    passes.addPass(createPackPass());
    passes.addPass(createJamPass());
    passes.addPass(createPromoteScalarsPass());
    passes.addPass(createVectorizePass());
    return;

  case Stage::Mapped:
    passes.addPass(createPartitionPass({.force = options.force}));
    passes.addPass(createSpmdPass({.force = options.force}));
    passes.addPass(createPlacePass({.force = options.force}));
    passes.addPass(
        createTransferPass({.dma = options.mapUntil == MapStep::Dma}));
    passes.addPass(createAssignBanksPass());
    return;

  case Stage::Lowered:
    passes.addPass(dspc::createLowerAffinePass());
    passes.addPass(createLowerViewsPass());
    passes.addPass(createLowerVersionsPass());
    passes.addPass(createLowerThreadsPass({.force = options.force}));
    passes.addPass(createLowerDspPass());
    passes.addPass(createLowerToLlvmPass());
    return;
  }
}

/// In the order of `Stage`.
static constexpr StringLiteral stageNames[] = {
    "imported", "specialized", "affine", "scheduled", "mapped", "lowered"};

std::optional<Stage> dspc::parseStage(StringRef name) {
  const StringLiteral *found = llvm::find(stageNames, name);
  if (found == std::end(stageNames))
    return std::nullopt;
  return static_cast<Stage>(found - std::begin(stageNames));
}

void dspc::addStages(OpPassManager &passes, Stage first, Stage last,
                     const PipelineOptions &options) {
  for (Stage stage : llvm::enum_seq_inclusive(
           first, last, llvm::force_iteration_on_noniterable_enum))
    addStage(passes, stage, options);
}

void dspc::registerDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, arith::ArithDialect,
                  cf::ControlFlowDialect, DLTIDialect, dsp::DspDialect,
                  func::FuncDialect, LLVM::LLVMDialect, memref::MemRefDialect,
                  scf::SCFDialect, spec::SpecDialect, ub::UBDialect,
                  vector::VectorDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectImport(registry);
  registerLLVMDialectTranslation(registry);
}

namespace {
struct StageOptions : PassPipelineOptions<StageOptions> {
  Option<bool> force{*this, "force",
                     llvm::cl::desc("Transform whether or not it pays")};
};
} // namespace

void dspc::registerPassesAndPipelines() {
  registerImportPasses();
  registerLowerPasses();
  registerVectorizePasses();
  registerMapPasses();
  registerSchedulePasses();
  registerWidenPasses();
  registerCanonicalizerPass();
  registerCSEPass();
  for (auto [number, name] : llvm::enumerate(stageNames))
    PassPipelineRegistration<StageOptions>(
        ("dspc-to-" + name).str(),
        ("The passes that lead from the stage before to '" + name + "'").str(),
        [stage = static_cast<Stage>(number)](OpPassManager &passes,
                                             const StageOptions &options) {
          addStage(passes, stage, {.force = options.force});
        });
}

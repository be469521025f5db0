//===- Stages.cpp - The MLIR passes of each stage -------------------------===//

#include "passes/pipeline/Stages.h"
#include "passes/normalize/Passes.h"

#include "conversions/import/Passes.h"
#include "passes/vectorize/Passes.h"

#include "conversions/lower/Passes.h"
#include "dialects/spec/Spec.h"
#include "passes/map/Passes.h"
#include "passes/schedule/Passes.h"
#include "passes/specialize/Passes.h"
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
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace dspc;

void dspc::addStage(OpPassManager &passes, Stage stage,
                    const PipelineOptions &options) {
  switch (stage) {
  case Stage::Mapped:
    passes.addPass(createPartitionPass({.force = options.force}));
    passes.addPass(createSpmdPass({.force = options.force}));
    passes.addPass(createPlacePass({.force = options.force}));
    passes.addPass(
        createTransferPass({.dma = options.mapUntil == MapStep::Dma}));
    passes.addPass(createAssignBanksPass());
    return;

  case Stage::Imported:
    passes.addPass(createRaiseControlFlowPass());
    passes.addPass(createRaiseArithmeticPass());
    return;

  case Stage::Specialized:
    passes.addPass(createMakeVersionsPass());
    return;

  case Stage::Affine:
    passes.addPass(createRaiseToAffinePass(
        {.hoistLoads = options.rewrites.has(Rewrite::HoistLoads),
         .rowTables = options.rewrites.has(Rewrite::RowTables),
         .offsetTables = options.rewrites.has(Rewrite::OffsetTables),
         .mayAccesses = options.rewrites.has(Rewrite::MayAccesses),
         .onlyPromising = !options.force,
         .thorough = options.stop || options.judges}));
    if (options.rewrites.has(Rewrite::NarrowLoops))
      passes.addPass(createNarrowLoopsPass());
    passes.addPass(createAlignCountersPass());
    return;

  case Stage::Scheduled:
    if (options.rewrites.has(Rewrite::FollowRotations))
      passes.addPass(createFollowRotationsPass());
    if (options.rewrites.has(Rewrite::RerollLoops))
      passes.addPass(createRerollLoopsPass());
    if (options.rewrites.has(Rewrite::ForwardCopies))
      passes.addPass(createForwardCopiesPass());
    if (options.rewrites.has(Rewrite::JoinTiles))
      passes.addPass(createJoinTilesPass());
    if (options.rewrites.has(Rewrite::HoistAppends))
      passes.addPass(createHoistAppendsPass());
    if (options.rewrites.has(Rewrite::PrivatizeArrays))
      passes.addPass(createPrivatizeArraysPass());
    if (options.normalizesOnly) {
      passes.addPass(createIsolateParallelPass({options.force}));
      return;
    }
    if (options.rewrites.has(Rewrite::SinkTests))
      passes.addPass(createSinkTestsPass());
    if (options.rewrites.has(Rewrite::HoistCalls))
      passes.addPass(createHoistCallsPass());
    passes.addPass(createAddLevelsPass());
    if (options.rewrites.has(Rewrite::SplitBorders))
      passes.addPass(createSplitBordersPass());
    // The forced mode is there to send every loop through isl.
    if (!options.force)
      passes.addPass(createUnrollShortLoopsPass());
    passes.addPass(createExpandScalarsPass());
    if (options.rewrites.has(Rewrite::SplitSums))
      passes.addPass(createSplitSumsPass({options.tuning.threads}));
    passes.addPass(
        createSchedulePass({.force = options.force,
                            .threads = options.tuning.threads,
                            .race = options.tuning.races || options.records(),
                            .blockers = options.explains,
                            .gainsAt = {},
                            .showPlan = options.stop.has_value(),
                            .planOnly = options.plansOnly}));
    if (options.plansOnly)
      return;
    if (!options.force)
      passes.addPass(createSelectVersionsPass());

    passes.addPass(createPackPass());
    passes.addPass(createJamPass());
    passes.addPass(createPromoteScalarsPass());
    passes.addPass(createVectorizePass());
    if (options.tuning.stack)
      passes.addPass(
          createLimitStackPass({options.tuning.bufferBytes(UINT_MAX)}));
    return;

  case Stage::Lowered:
    passes.addPass(dspc::createLowerAffinePass());
    passes.addPass(createLowerViewsPass());
    passes.addPass(createLowerVersionsPass(
        {.race = options.tuning.races && options.linksRuntime,
         .profile = options.records()}));
    passes.addPass(createLowerThreadsPass({.force = options.force}));
    passes.addPass(createLowerDspPass());
    passes.addPass(createLowerToLlvmPass());
    return;
  }
}

spec::OptionsAttr dspc::describeOptions(const PipelineOptions &options,
                                        MLIRContext &context) {
  SmallVector<StringRef> off;
  for (auto [number, name] : llvm::enumerate(rewriteNames))
    if (!options.rewrites.has(static_cast<Rewrite>(number)))
      off.push_back(name);
  return spec::OptionsAttr::get(
      &context, options.force, options.tuning.threads,
      off.empty() ? nullptr : StringAttr::get(&context, llvm::join(off, ",")),
      options.tuning.stack, options.tuning.races);
}

FailureOr<PipelineOptions> dspc::optionsOf(Operation *module) {
  PipelineOptions options;
  auto given = module->getAttrOfType<spec::OptionsAttr>(spec::optionsAttrName);
  if (!given)
    return options;
  options.force = given.getForce();
  options.tuning.threads = given.getThreads();
  options.tuning.races = given.getRace();
  options.tuning.stack = given.getStack();
  if (options.tuning.stack && *options.tuning.stack < Tuning::spillBytes)
    return emitError(module->getLoc(), "the stack must be at least ")
           << Tuning::spillBytes << " bytes";
  if (given.getDisable())
    for (StringRef name : llvm::split(given.getDisable().getValue(), ','))
      if (!options.rewrites.switchOff(name))
        return emitError(module->getLoc(), "unknown rewrite '") << name << "'";
  return options;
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

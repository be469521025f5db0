//===- NestRunner.cpp - Take copies of nests through MLIR -----------------===//

#include "passes/pipeline/NestRunner.h"

#include "dialects/spec/Layout.h"
#include "passes/pipeline/Optimize.h"
#include "passes/prepare/Calls.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace mlir;
using namespace dspc;

static llvm::Function &parentOf(const Nest &nest) {
  return *nest.blocks.front()->getParent();
}

NestRunner::NestRunner(llvm::FunctionAnalysisManager &fam,
                       const PipelineOptions &options, const SourceNames &names)
    : fam(fam), options(options), bridge(context, names) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadAllAvailableDialects();
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { note(diagnostic); });
}

void NestRunner::note(Diagnostic &diagnostic) {
  if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
    why = Reason{Blocker::Unsupported, "a fault in dspc: " + diagnostic.str()};
  if (diagnostic.getSeverity() != DiagnosticSeverity::Remark)
    return;
  if (Obstacle rejection = rejectionIn(diagnostic))
    why = rejection;
  else
    remarks.push_back({isMissedRemark(diagnostic),
                       bridge.originOf(diagnostic.getLocation()),
                       diagnostic.str()});
}

bool NestRunner::mayUseVectors(const Nest &nest) {
  // ARMv7's vectors flush subnormal numbers to zero. A helper may have floats.
  auto isExact = [](llvm::BasicBlock *block) {
    return llvm::none_of(*block, [](llvm::Instruction &at) {
      return definedCallee(at) ||
             (isa<llvm::FPMathOperator>(at) && !at.isFast()) ||
             isa<llvm::FPToSIInst, llvm::FPToUIInst>(at);
    });
  };
  return options.tuning.vectors &&
         (!fam.getResult<llvm::TargetIRAnalysis>(parentOf(nest))
               .isFPVectorizationPotentiallyUnsafe() ||
          llvm::all_of(nest.blocks, isExact));
}

void NestRunner::markNest(StringRef name, const Nest &nest) {
  Operation *function = module->lookupSymbol(name);
  function->setAttr(spec::nestAttrName, UnitAttr::get(&context));
  function->setAttr(
      spec::targetAttrName,
      options.machine
          ? describeMachine(*options.machine, context)
          : describeTarget(
                parentOf(nest),
                fam.getResult<llvm::TargetIRAnalysis>(parentOf(nest)),
                options.tuning, mayUseVectors(nest), context));
}

bool NestRunner::run(Stage first, Stage last) {
  PassManager passes(&context);
  addStages(passes, first, last, options);
  // Once for a stage is enough to keep a fault from reaching the object.
  passes.enableVerifier(false);
  return succeeded(passes.run(*module)) && succeeded(verify(*module));
}

Obstacle NestRunner::raise(llvm::Function &copy, const Nest &nest) {
  llvm::TimeTraceScope timer("dspc raise", parentOf(nest).getName());
  auto alone = std::make_unique<llvm::Module>("nest", copy.getContext());
  alone->setDataLayout(copy.getDataLayout());
  name = copy.getName();
  why.reset();
  moveFunctions(&copy, *alone);
  module = bridge.toMlir(std::move(alone));
  if (module) {
    markNest(name, nest);
    run(Stage::Imported, Stage::Affine);
  }
  if (!why && spec::versionsIn(*module).empty())
    why = Reason{Blocker::ControlFlow, "it never repeats; it can be an if"};
  return why;
}

static std::vector<Reason> approximationsIn(Operation *root) {
  std::vector<Reason> reasons;
  auto add = [&](Blocker blocker, const Twine &text) {
    if (llvm::none_of(reasons, [&](const Reason &other) {
          return other.text == text.str();
        }))
      reasons.push_back({blocker, text.str()});
  };
  root->walk([&](Operation *op) {
    if (auto access = dyn_cast<spec::MayAccessOp>(op);
        access && access.getReason())
      add(isa<LLVM::LoadOp, LLVM::StoreOp>(access.getBody().front().front())
              ? Blocker::NonAffine
              : Blocker::Call,
          *access.getReason());
    if (op->hasAttr(spec::aliveAttrName))
      add(Blocker::ControlFlow,
          describeLoop(cast<affine::AffineForOp>(op).getInductionVar()) +
              " may be left before its bound; let it run to the end");
  });
  return reasons;
}

bool NestRunner::isApproximated() {
  return module
      ->walk([](spec::MayAccessOp op) {
        return WalkResult(failure(op.getReason().has_value()));
      })
      .wasInterrupted();
}

bool NestRunner::hasPieces() {
  return module
      ->walk([](affine::AffineIfOp op) {
        return WalkResult(success(op.getNumResults() == 0));
      })
      .wasInterrupted();
}

bool NestRunner::hasTiedNest() {
  return module
      ->walk([](affine::AffineForOp loop) {
        Block *block = loop->getBlock();
        bool isTied = loop.getNumResults() != 0 &&
                      isa<affine::AffineForOp>(block->getParentOp()) &&
                      llvm::any_of(block->getOps<affine::AffineForOp>(),
                                   [&](affine::AffineForOp later) {
                                     return loop->isBeforeInBlock(later) &&
                                            !later.getBody()
                                                 ->getOps<affine::AffineForOp>()
                                                 .empty();
                                   });
        return WalkResult(failure(isTied));
      })
      .wasInterrupted();
}

std::vector<Verdict> NestRunner::verdicts() {
  std::vector<Verdict> result;
  module->walk([&](affine::AffineForOp loop) {
    Verdict verdict = verdictAt(bridge.originOf(loop.getLoc()));
    verdict.reasons = approximationsIn(loop);
    verdict.status =
        verdict.reasons.empty() ? Status::Exact : Status::Approximated;
    verdict.versioned = !loop->getParentOfType<spec::VersionOp>()
                             .getCode()
                             .getOps<spec::RequireOp>()
                             .empty();
    result.push_back(std::move(verdict));
  });
  return result;
}

/// The most bytes of buffers and local arrays that are alive at once in
/// `block`.
static uint64_t scratchBytes(Block &block) {
  uint64_t own = 0, inner = 0;
  for (Operation &op : block) {
    if (auto scratch = dyn_cast<spec::ScratchOp>(op))
      own += scratch.getType().getNumElements() *
             spec::Layout::of(&op).sizeOf(scratch.getType().getElementType());
    // Recovery copies only local arrays of a fixed size, which is in their
    // type.
    if (auto local = dyn_cast<LLVM::AllocaOp>(op))
      own += spec::Layout::of(&op).sizeOf(local.getElemType());
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        inner = std::max(inner, scratchBytes(nested));
  }
  return own + inner;
}

std::optional<double> NestRunner::schedule() {
  llvm::TimeTraceScope timer("dspc schedule", name);
  if (!run(Stage::Scheduled, Stage::Scheduled))
    return std::nullopt;
  SmallVector<spec::VersionOp> versions = spec::versionsIn(*module);
  if (versions.empty())
    return std::nullopt;
  if (options.tuning.stack &&
      scratchBytes(*module->getBody()) > options.tuning.bufferBytes(UINT_MAX)) {
    remarks = {{true, nullptr,
                "loop left to clang: its local arrays need more stack than "
                "-fdspc-realtime allows"}};
    return std::nullopt;
  }
  return versions.front().getCyclesAttr().getValueAsDouble();
}

/// Keeps LLVM from undoing the scheduler's work.
static void markTuned(llvm::Function &function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (llvm::Loop *loop : loops.getLoopsInPreorder()) {
    addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
    addStringMetadataToLoop(loop, "llvm.loop.interleave.count", 1);
  }
  // Its SLP vectorizer can take minutes over long chains of inserted lanes.
  if (llvm::any_of(
          instructions(function),
          llvm::IsaPred<llvm::InsertElementInst, llvm::ExtractElementInst>))
    function.addFnAttr(vectorizedAttrName);
  // It would merge the loads of jammed rows into x86's gathers, which are
  // slower.
  StringRef features =
      function.getFnAttribute("target-features").getValueAsString();
  if (function.getParent()->getTargetTriple().isX86() && !features.empty())
    function.addFnAttr(
        "target-features",
        (features + ",+prefer-no-gather,+prefer-no-scatter").str());
}

SmallVector<llvm::Function *> NestRunner::lower(const Nest &nest) {
  llvm::TimeTraceScope timer("dspc lower", name);
  llvm::Module &home = *parentOf(nest).getParent();
  std::unique_ptr<llvm::Module> result =
      run(Stage::Lowered, Stage::Lowered)
          ? bridge.toLlvm(*module, home.getContext())
          : nullptr;
  if (!result)
    return {};
  llvm::Function *entry = result->getFunction(name);
  // Local arrays would stay in the parent's frame, through all its recursion.
  entry->addFnAttr(localBytes(*entry) == 0 ? llvm::Attribute::AlwaysInline
                                           : llvm::Attribute::NoInline);
  SmallVector<llvm::Function *> functions = llvm::filter_to_vector(
      llvm::make_pointer_range(*result),
      [](llvm::Function *function) { return !function->isDeclaration(); });
  moveFunctions(functions, home);
  for (llvm::Function *function : functions) {
    adoptFunction(*function, nest);
    if (function != entry && !options.machine)
      markTuned(*function);
    // Nor may LLVM's vectorizers put together what has been jammed.
    if (function != entry && !options.machine && !mayUseVectors(nest))
      function->addFnAttr(llvm::Attribute::NoImplicitFloat);
    if (function != entry && options.tuning.stack)
      function->addFnAttr("warn-stack-size",
                          std::to_string(*options.tuning.stack));
  }
  std::iter_swap(functions.begin(), llvm::find(functions, entry));
  return functions;
}

llvm::Error NestRunner::print(std::unique_ptr<llvm::Module> whole,
                              ArrayRef<const Nest *> nests, Stage stage,
                              llvm::raw_ostream &os) {
  why.reset();
  module = bridge.toMlir(std::move(whole));
  for (const Nest *nest : module ? nests : ArrayRef<const Nest *>())
    for (const NestCopy &copy : nest->copies)
      markNest(copy.function->getName(), *nest);
  if (!module || !run(Stage::Imported, stage))
    return llvm::createStringError("cannot write this file as MLIR, after " +
                                   (why ? why->text : "a fault in dspc"));
  module->print(os, OpPrintingFlags().enableDebugInfo().printNameLocAsPrefix());
  os << '\n';
  return llvm::Error::success();
}

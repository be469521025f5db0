//===- NestRunner.cpp - Take the copy of one nest through MLIR ------------===//

#include "passes/pipeline/NestRunner.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/recover/PlainLoops.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"

#include "conversions/import/Targets.h"
#include "passes/pipeline/Pipeline.h"
#include "passes/pipeline/Verdicts.h"
#include "passes/prepare/Calls.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Scalar/LowerExpectIntrinsic.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace mlir;
using namespace dspc;

NestRunner::NestRunner(Session &session, Nest &nest)
    : session(session), options(session.options), nest(nest),
      parent(*nest.blocks.front()->getParent()), name(nest.copy->getName()) {}

bool NestRunner::isPlain() const {
  return !options.force && !options.machine && !options.tuning.threads &&
         isPlainLoop(*nest.copy, session.fam);
}

bool NestRunner::skipPlainLoop() {
  if (options.explains || !isPlain())
    return false;
  skip();
  return true;
}

bool NestRunner::mayUseVectors() const {
  // ARMv7's vectors flush subnormal numbers to zero. A helper may have floats.
  auto isExact = [](llvm::BasicBlock *block) {
    return llvm::none_of(*block, [](llvm::Instruction &at) {
      return definedCallee(at) ||
             (isa<llvm::FPMathOperator>(at) && !at.isFast()) ||
             isa<llvm::FPToSIInst, llvm::FPToUIInst>(at);
    });
  };
  return options.tuning.vectors &&
         (!session.fam.getResult<llvm::TargetIRAnalysis>(parent)
               .isFPVectorizationPotentiallyUnsafe() ||
          llvm::all_of(nest.blocks, isExact));
}

void NestRunner::import() {
  MLIRContext &context = session.context();
  bool isDeclined = isPlain();
  auto alone = std::make_unique<llvm::Module>("nest", parent.getContext());
  alone->setDataLayout(parent.getDataLayout());
  moveFunctions(std::exchange(nest.copy, nullptr), *alone);
  module = bridge.emplace(context, session.names).toMlir(std::move(alone));
  if (!module)
    return;
  Operation *function = module->lookupSymbol(name);
  function->setAttr(spec::nestAttrName, UnitAttr::get(&context));
  if (hasKnownLibm(parent))
    function->setAttr(spec::errnoAttrName, UnitAttr::get(&context));
  if (nest.isEased)
    function->setAttr(spec::easedAttrName, UnitAttr::get(&context));
  SmallVector<Attribute> targets = describeLevels(
      options.machine
          ? describeMachine(*options.machine, context)
          : describeTarget(
                parent, session.fam.getResult<llvm::TargetIRAnalysis>(parent),
                options.tuning, mayUseVectors(), context),
      parent, options.tuning);
  function->setAttr(spec::targetAttrName, targets.front());
  if (targets.size() > 1)
    function->setAttr(spec::widerAttrName,
                      ArrayAttr::get(&context, ArrayRef(targets).drop_front()));
  if (isDeclined)
    function->setAttr(
        spec::declinedAttrName,
        StringAttr::get(
            &context, "it is a single loop, which clang's vectorizer handles"));
}

SmallVector<spec::VersionOp> NestRunner::versions() {
  SmallVector<spec::VersionOp> all =
      module ? spec::versionsIn(*module) : SmallVector<spec::VersionOp>();
  std::reverse(all.begin() + (!all.empty() && !all.front().getWhen() ? 1 : 0),
               all.end());
  return all;
}

spec::VersionOp NestRunner::general() {
  SmallVector<spec::VersionOp> all = versions();
  return all.empty() || all.front().getWhen() ? nullptr : all.front();
}

void NestRunner::noteStop(Stage stage) {
  if (!module ||
      (options.stop && std::max(*options.stop, Stage::Imported) < stage))
    return;
  if (options.stop && std::max(*options.stop, Stage::Imported) == stage)
    snapshot = module->clone();
  if (stage == Stage::Lowered)
    return;
  survivors.clear();
  for (spec::VersionOp version : versions())
    survivors.emplace_back(version.getWhen().value_or(""));
}

void NestRunner::run(Stage stage) {
  llvm::TimeTraceScope timer(stage < Stage::Scheduled    ? "dspc raise"
                             : stage == Stage::Scheduled ? "dspc schedule"
                                                         : "dspc lower",
                             parent.getName());
  if (stage == Stage::Imported)
    import();
  else if (!module || (stage > Stage::Affine && versions().empty()))
    return;
  if (!module || failed(session.run(stage, *module))) {
    why = Reason{Blocker::Unsupported, "a fault in dspc: " + session.problem};
    module = nullptr;
    snapshot = nullptr;
    survivors.clear();
  }
  if (stage == Stage::Imported && module)
    module->walk([&](scf::ForOp loop) {
      if (int64_t trips =
              session.hints.tripsAt(bridge->originOf(loop.getLoc())))
        loop->setAttr(spec::tripsAttrName,
                      Builder(loop).getI64IntegerAttr(trips));
    });
  for (Remark &remark : session.takeRemarks())
    if (remark.blocker && remark.when.empty())
      why = Reason{*remark.blocker, remark.text};
    else if (!options.stop || stage <= *options.stop)
      remarks.push_back(std::move(remark));
  noteStop(stage);
  if (stage == Stage::Affine && versions().empty()) {
    snapshot = nullptr;
    why =
        why ? why
            : Reason{Blocker::ControlFlow, "it never repeats; it can be an if"};
  }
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

static bool isTied(spec::VersionOp version) {
  return version.getCode()
      .walk([](affine::AffineForOp loop) {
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

NestRunner::Model NestRunner::survey() {
  Model model;
  if (spec::VersionOp whole = general()) {
    model.isExact =
        !whole.isApproximated() && !whole->hasAttr(spec::declinedAttrName);
    model.isTied = isTied(whole);
  }
  for (spec::VersionOp version : versions())
    // A loop that has lost its other sizes is not the source's loop.
    if (options.judges && !version.getSized())
      version.getCode().walk([&](affine::AffineForOp loop) {
        Verdict verdict = verdictAt(bridge->originOf(loop.getLoc()));
        verdict.reasons = approximationsIn(loop);
        verdict.status =
            verdict.reasons.empty() ? Status::Exact : Status::Approximated;
        verdict.versioned =
            !version.getCode().getOps<spec::RequireOp>().empty();
        model.verdicts.push_back(std::move(verdict));
      });
  return model;
}

void NestRunner::applyQuota() {
  for (spec::VersionOp version : versions())
    if (!options.quota.take(version.getWhen()
                                ? "the version for when " + *version.getWhen() +
                                      " of the nest"
                                : Twine("the nest"),
                            nest.location)) {
      version.revert();
      noteStop(Stage::Scheduled);
    }
}

void dspc::markTuned(llvm::Function &function) {
  // Clang's pipeline is past this pass, which asks for no analysis.
  llvm::FunctionAnalysisManager none;
  llvm::LowerExpectIntrinsicPass().run(function, none);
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

bool NestRunner::moveBack() {
  llvm::Module &home = *parent.getParent();
  std::unique_ptr<llvm::Module> result =
      bridge->toLlvm(*module, home.getContext());
  if (!result) {
    why = Reason{Blocker::Unsupported, "a fault in dspc: " + session.problem};
    survivors.clear();
    return false;
  }
  llvm::Function *entry = nest.copy = result->getFunction(name);
  // Local arrays would stay in the parent's frame, through all its recursion.
  entry->addFnAttr(localBytes(*entry) == 0 ? llvm::Attribute::AlwaysInline
                                           : llvm::Attribute::NoInline);
  for (llvm::Function &function : *result)
    if (!function.isDeclaration())
      nest.parts.push_back(&function);
  moveFunctions(nest.parts, home);
  for (llvm::Function *function : nest.parts) {
    adoptFunction(*function, nest);
    // Under clang's profile, code without a count would be made small.
    if (parent.getEntryCount())
      function->setEntryCount(
          llvm::ProfileSummaryInfo(home).getOrCompHotCountThreshold());
    if (function != entry && !options.machine)
      markTuned(*function);
    // Nor may LLVM's vectorizers put together what has been jammed.
    if (function != entry && !options.machine && !mayUseVectors())
      function->addFnAttr(llvm::Attribute::NoImplicitFloat);
    if (function != entry && options.tuning.stack)
      function->addFnAttr("warn-stack-size",
                          std::to_string(*options.tuning.stack));
  }
  return true;
}

bool NestRunner::lower() {
  if (versions().empty()) {
    if (options.stop >= Stage::Scheduled)
      snapshot = nullptr;
    return false;
  }
  run(Stage::Lowered);
  return module && (options.stop || moveBack());
}

void NestRunner::report() {
  auto say = [&](const Remark &remark) {
    const llvm::DILocation *place = bridge->originOf(remark.location);
    session.say(remark.isMissed, remark.message(),
                place ? place : nest.location.get(), *nest.blocks.front());
  };
  // Of a version that is gone, only the general one's regrets are of interest.
  for (const Remark &remark : remarks)
    if (remark.when.empty() &&
        (remark.isMissed || llvm::is_contained(survivors, "")))
      say(remark);
  for (const std::string &when : survivors)
    for (const Remark &remark : remarks)
      if (!when.empty() && remark.when == when)
        say(remark);
}

void dspc::verify(Nest &nest, Session &session) {
  std::optional<std::string> whyNot =
      verifyNest(nest, session.fam, [&](const llvm::DILocation *at) {
        return session.names.lookup(at);
      });
  session.say(whyNot.has_value(),
              whyNot ? "nest not verified: " + *whyNot
                     : "the nest will run both ways, to be verified",
              nest.location, *nest.blocks.front());
}

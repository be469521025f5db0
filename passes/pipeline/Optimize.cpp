//===- Optimize.cpp - Run the pipeline on an LLVM module ------------------===//

#include "passes/pipeline/Optimize.h"

#include "passes/pipeline/NestRunner.h"
#include "support/Markers.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <set>

using namespace llvm;
using namespace dspc;

/// A version for constants must cost less than this share of the general code.
static constexpr double maxVersionShare = 0.8;

namespace {
class Optimizer {
public:
  Optimizer(Module &module, FunctionAnalysisManager &fam,
            const PipelineOptions &options, const SourceNames &names)
      : module(module), fam(fam), options(options), names(names) {}

  void optimize() {
    for (const std::vector<Nest> &nests : recover(&Optimizer::improve))
      connectNests(nests);
    eraseUnusedMarkers(module);
  }

  std::vector<Verdict> judge() {
    isQuiet = true;
    for (Function &function : module)
      if (!function.isDeclaration() &&
          !function.hasAvailableExternallyLinkage())
        for (Loop *loop :
             fam.getResult<LoopAnalysis>(function).getLoopsInPreorder())
          unjudged.try_emplace(
              placeOf(verdictAt(loop->getStartLoc())),
              verdictAt(loop->getStartLoc(), function.getName()));
    std::map<LoopPlace, Verdict> all = unjudged;
    recover(&Optimizer::keepIfRaised);
    // A fill or copy is a loop only to us.
    llvm::erase_if(verdicts, [&](const Verdict &verdict) {
      return !all.contains(placeOf(verdict));
    });
    for (Verdict &verdict : verdicts)
      verdict.function = all[placeOf(verdict)].function;
    for (Verdict &verdict : make_second_range(unjudged)) {
      verdict.reasons = {
          {Blocker::ControlFlow,
           "it has no effect, or never repeats, in the nest around it"}};
      verdicts.push_back(verdict);
    }
    return std::move(verdicts);
  }

  Error emit(Stage stage, raw_ostream &os);

private:
  /// Setting MLIR up costs more than most files need.
  NestRunner &runner() {
    return lazyRunner ? *lazyRunner : lazyRunner.emplace(fam, options, names);
  }

  /// All nests are copied before any is connected, so that a helper is inlined
  /// as the source has it.
  std::vector<std::vector<Nest>> recover(Trial (Optimizer::*attempt)(Nest &)) {
    auto spell = [&](const DILocation *at) { return names.lookup(at); };
    auto tryNest = [&](Nest &nest) { return (this->*attempt)(nest); };
    auto reject = [&](const Loop &loop, const Reason &why) {
      say({true, loop.getStartLoc(), "loop left to clang: " + why.text},
          *loop.getHeader());
      Verdict verdict = verdictAt(loop.getStartLoc());
      verdict.reasons = {why};
      record(std::move(verdict));
    };
    Folding folding(module, fam);
    std::vector<std::vector<Nest>> found;
    for (Function *function : to_vector(make_pointer_range(module)))
      if (!function->hasFnAttribute(driverAttrName))
        found.push_back(recoverNests(*function, fam,
                                     {options.rewrites, folding, spell, tryNest,
                                      reject, options.verifies}));
    return found;
  }

  void record(Verdict verdict) {
    unjudged.erase(placeOf(verdict));
    verdicts.push_back(std::move(verdict));
  }

  void say(const Remark &remark, const BasicBlock &block) {
    // Remainders and fringes repeat what was said of the main loop.
    if (isQuiet || !said.emplace(remark.location, remark.text).second)
      return;
    if (remark.isMissed)
      module.getContext().diagnose(
          OptimizationRemarkMissed("dspc", "NotTransformed",
                                   DebugLoc(remark.location), &block)
          << remark.text);
    else
      module.getContext().diagnose(OptimizationRemark("dspc", "Transformed",
                                                      DebugLoc(remark.location),
                                                      &block)
                                   << remark.text);
  }

  void say(std::vector<Remark> remarks, const Nest &nest) {
    for (Remark &remark : remarks) {
      remark.location = remark.location ? remark.location : nest.location.get();
      say(remark, *nest.blocks.front());
    }
  }

  Trial leavePlainLoop(Nest &nest);
  Trial improve(Nest &nest);
  void verify(Nest &nest);
  Trial keepIfRaised(Nest &nest);

  Module &module;
  FunctionAnalysisManager &fam;
  const PipelineOptions &options;
  const SourceNames &names;
  std::optional<NestRunner> lazyRunner;
  bool isQuiet = false;
  std::set<std::pair<const DILocation *, std::string>> said;
  std::vector<Verdict> verdicts;
  std::map<LoopPlace, Verdict> unjudged;
};
} // namespace

/// Whether `copy` is one loop with nothing in it that LLVM needs help with: no
/// expectation or call, no pointer or offset from memory, and no index that is
/// chosen.
static bool isPlainLoop(const Function &copy) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(copy, backEdges);
  auto isIndex = [](const User *user) {
    return isa<GetElementPtrInst, SExtInst, ZExtInst>(user);
  };
  return backEdges.size() == 1 &&
         none_of(instructions(copy), [&](const Instruction &instruction) {
           return (isa<CallInst>(instruction) &&
                   !isa<IntrinsicInst>(instruction)) ||
                  (isa<LoadInst>(instruction) &&
                   (instruction.getType()->isPointerTy() ||
                    (instruction.getType()->isIntegerTy() &&
                     isa<Argument>(instruction.getOperand(0)
                                       ->stripInBoundsConstantOffsets())))) ||
                  (isa<SelectInst>(instruction) &&
                   any_of(instruction.users(), isIndex));
         });
}

/// Saves the time of an attempt, unless it is to tell the user more.
Trial Optimizer::leavePlainLoop(Nest &nest) {
  Function *copy = nest.copies.pop_back_val().function;
  Trial plain = {
      Reason{Blocker::Unsupported,
             "it is a single loop, which clang's vectorizer handles"}};
  if (!OptimizationRemarkEmitter::allowExtraAnalysis(module.getContext(),
                                                     "dspc")) {
    copy->eraseFromParent();
    return plain;
  }
  bool gains = !runner().raise(*copy, nest) && runner().schedule();
  std::vector<Remark> remarks = runner().takeRemarks();
  if (gains)
    return plain;
  say(std::move(remarks), nest);
  return {runner().obstacle()};
}

/// Replaces the copies of `nest` by faster ones, and erases the others.
Trial Optimizer::improve(Nest &nest) {
  PrettyStackTraceFormat context(
      "dspc is optimizing the nest in line %u of the function '%s'",
      nest.location ? nest.location.getLine() : 0,
      nest.blocks.front()->getParent()->getName().str().c_str());
  if (!options.force && !options.machine && !options.tuning.threads &&
      nest.copies.size() == 1 && isPlainLoop(*nest.copies.front().function))
    return leavePlainLoop(nest);
  Trial trial = {Reason{}, true};
  double generalCycles = INFINITY;
  bool isRegular = false, sizesPay = true;
  SmallVector<NestCopy, 1> copies = std::exchange(nest.copies, {});
  // The general copy comes first, as the one to beat.
  if (copies.back().condition.empty())
    std::rotate(copies.begin(), std::prev(copies.end()), copies.end());
  for (const NestCopy &copy : copies) {
    bool isGeneral = copy.condition.empty();
    bool isPromising = isGeneral || copy.removesBlocker ||
                       (isRegular && (sizesPay || !copy.fixesSize));
    if (!isPromising && !options.force) {
      copy.function->eraseFromParent();
      continue;
    }
    std::optional<double> cycles;
    if (!runner().raise(*copy.function, nest)) {
      bool isApproximated = runner().isApproximated(),
           isTied = runner().hasTiedNest();
      isRegular |= isGeneral && !isApproximated && !runner().hasPieces();
      cycles = runner().schedule();
      if (isGeneral)
        trial.tryInner =
            isApproximated || runner().obstacle() || (isTied && !cycles);
    }
    bool pays =
        cycles && (options.force || *cycles < maxVersionShare * generalCycles);
    sizesPay &= pays || !copy.fixesSize;
    bool isAllowed =
        !pays ||
        options.quota.take(isGeneral ? "the nest"
                                     : "the version for when " +
                                           copy.condition + " of the nest",
                           nest.location);
    SmallVector<Function *> parts;
    if (pays && isAllowed)
      parts = runner().lower(nest);
    Function *fast = parts.empty() ? nullptr : parts.front();
    std::vector<Remark> remarks = runner().takeRemarks();
    if (isGeneral) {
      trial.obstacle = runner().obstacle();
      generalCycles = cycles.value_or(INFINITY);
    } else if (fast) {
      remarks.insert(remarks.begin(), {false, nullptr,
                                       "made a version of this nest for when " +
                                           copy.condition});
    }
    if ((isGeneral && isAllowed) || fast)
      say(std::move(remarks), nest);
    if (fast)
      nest.copies.push_back({.function = fast,
                             .condition = copy.condition,
                             .parts = std::move(parts)});
  }
  std::stable_partition(
      nest.copies.begin(), nest.copies.end(),
      [](const NestCopy &copy) { return !copy.condition.empty(); });
  if (nest.copies.empty())
    return trial;
  if (options.verifies)
    verify(nest);
  return {};
}

void Optimizer::verify(Nest &nest) {
  std::optional<std::string> why = verifyNest(
      nest, fam, [&](const DILocation *at) { return names.lookup(at); });
  say({{why.has_value(), nullptr,
        why ? "nest not verified: " + *why
            : "the nest will run both ways, to be verified"}},
      nest);
}

/// Tries each copy of `nest` on a duplicate, and keeps it as it is if that can
/// be raised.
Trial Optimizer::keepIfRaised(Nest &nest) {
  Trial trial = {Reason{}, true};
  llvm::erase_if(nest.copies, [&](const NestCopy &copy) {
    ValueToValueMapTy unused;
    Obstacle obstacle =
        runner().raise(*CloneFunction(copy.function, unused), nest);
    runner().takeRemarks();
    if (copy.condition.empty())
      trial = {obstacle, obstacle || runner().isApproximated()};
    if (obstacle)
      copy.function->eraseFromParent();
    // A loop that has lost its other sizes is not the source's loop.
    else if (!copy.fixesSize)
      for (Verdict &verdict : runner().verdicts())
        record(std::move(verdict));
    return obstacle.has_value();
  });
  return trial;
}

/// Restates the bounds of each loop as a call, which survives the import.
static void showBounds(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    MDNode *bounds = findOptionMDForLoop(loop, boundsMarker);
    if (!bounds || bounds->getNumOperands() != 3)
      continue;
    IRBuilder<> builder(loop->getHeader(),
                        loop->getHeader()->getFirstInsertionPt());
    builder.SetCurrentDebugLocation(loop->getStartLoc());
    builder.CreateCall(function.getParent()->getOrInsertFunction(
                           boundsMarker, builder.getVoidTy(),
                           builder.getInt64Ty(), builder.getInt64Ty()),
                       {mdconst::extract<ConstantInt>(bounds->getOperand(1)),
                        mdconst::extract<ConstantInt>(bounds->getOperand(2))});
  }
}

Error Optimizer::emit(Stage stage, raw_ostream &os) {
  std::vector<std::vector<Nest>> found;
  if (!options.disabled)
    found = recover(&Optimizer::keepIfRaised);
  SmallVector<const Nest *> all;
  StringSet<> copies;
  for (const std::vector<Nest> &nests : found) {
    for (const Nest &nest : nests) {
      all.push_back(&nest);
      for (const NestCopy &copy : nest.copies) {
        adoptFunction(*copy.function, nest);
        copies.insert(copy.function->getName());
      }
    }
    connectNests(nests);
  }
  eraseUnusedMarkers(module);

  std::unique_ptr<Module> whole = CloneModule(module);
  for (Function &function : make_early_inc_range(*whole)) {
    // MLIR has no op for `asm goto`, so such a function shows as a declaration.
    if (any_of(function, [](const BasicBlock &block) {
          return isa<CallBrInst>(block.getTerminator());
        }))
      function.deleteBody();
    if (!function.isDeclaration() && !copies.contains(function.getName()))
      showBounds(function);
  }
  Error error = runner().print(std::move(whole), all, stage, os);
  if (!all.empty())
    say(runner().takeRemarks(), *all.front());
  return error;
}

void dspc::optimizeModule(Module &module, FunctionAnalysisManager &fam,
                          const PipelineOptions &options,
                          const SourceNames &names) {
  PipelineOptions hurried = options;
  hurried.onlyPromising = !options.force;
  Optimizer(module, fam, hurried, names).optimize();
}

std::vector<Verdict> dspc::judgeLoops(Module &module,
                                      FunctionAnalysisManager &fam,
                                      const PipelineOptions &options,
                                      const SourceNames &names) {
  std::unique_ptr<Module> scratch = CloneModule(module);
  std::vector<Verdict> verdicts =
      Optimizer(*scratch, fam, options, names).judge();
  for (Function &function : *scratch)
    fam.clear(function, function.getName());
  return verdicts;
}

Error dspc::emitStage(Module &module, FunctionAnalysisManager &fam,
                      const PipelineOptions &options, const SourceNames &names,
                      Stage stage, raw_ostream &os) {
  return Optimizer(module, fam, options, names).emit(stage, os);
}

//===- Unroll.cpp - Give the scheduler several iterations to overlap ------===//

#include "passes/riscv/Unroll.h"

#include "passes/prepare/Folding.h"
#include "support/Facts.h"
#include "support/OptOut.h"
#include "support/Work.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::riscv;

/// The most operations, and the most iterations, of an unrolled body. One
/// that is mostly a chain of waits may have twice the operations.
static constexpr unsigned maxOperations = 160, maxCount = 8;
/// A loop whose count is unknown may be short, and would then run only its
/// remainder.
static constexpr unsigned maxBlindOperations = 96, maxBlindCount = 4;

/// Whether `instruction` will be a call on this target.
static bool becomesCall(const Instruction &instruction,
                        const TargetTransformInfo &target) {
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    return !isa<IntrinsicInst>(call) || isa<MemIntrinsic>(call) ||
           (call->getType()->isFloatingPointTy() &&
            !target.isTypeLegal(call->getType()));
  return isa<BinaryOperator, FCmpInst, CastInst>(instruction) &&
         any_of(std::array{instruction.getType(),
                           instruction.getOperand(0)->getType()},
                [&](Type *type) {
                  return type->isFloatingPointTy() && !target.isTypeLegal(type);
                });
}

/// How many iterations to put in one; 1 to leave the loop alone.
static unsigned chooseCount(const Loop &loop, ScalarEvolution &evolution,
                            const TargetTransformInfo &target,
                            const Target &core,
                            const StringMap<uint64_t> &writtenBounds) {
  if (loop.getNumBlocks() != 1 ||
      hasUnrollTransformation(&loop) != TM_Unspecified || isTurnedOff(loop) ||
      !evolution.hasLoopInvariantBackedgeTakenCount(&loop))
    return 1;
  unsigned size = 1, path = 0, written = 0;
  DenseMap<const Value *, unsigned> ready;
  for (const Instruction &instruction : *loop.getHeader()) {
    if (StringRef marker = markerName(instruction); !marker.empty()) {
      written = written ? written : writtenBounds.lookup(marker);
      continue;
    }
    if (becomesCall(instruction, target))
      return 1;
    bool isFree = isa<BranchInst>(instruction) ||
                  is_contained({Work::Free, Work::Resize, Work::Address},
                               workOf(instruction));
    unsigned start = 0;
    for (const Value *operand : instruction.operands())
      start = std::max(start, ready.lookup(operand));
    ready[&instruction] =
        start +
        (isFree ? 0 : static_cast<unsigned>(costOf(instruction, core).latency));
    path = std::max(path, ready[&instruction]);
    size += isFree ? 0 : 1;
  }

  unsigned trips = evolution.getSmallConstantTripCount(&loop),
           most = evolution.getSmallConstantMaxTripCount(&loop);
  // A pragma only guides the choice, so a wrong one does no harm.
  if (written != 0 && (most == 0 || written < most))
    most = written;
  bool isKnown =
      trips != 0 || (most >= maxCount * maxCount && most <= UINT16_MAX);
  unsigned count =
      isKnown ? std::min(maxCount, (path > size ? 2 : 1) * maxOperations / size)
              : std::min(maxBlindCount, maxBlindOperations / size);
  // A divisor leaves no remainder.
  unsigned multiple = evolution.getSmallConstantTripMultiple(&loop);
  for (unsigned divisor = count; divisor > 1 && 2 * divisor >= count; --divisor)
    if ((trips != 0 ? trips : multiple) % divisor == 0)
      return divisor;
  return std::max(bit_floor(most == 0 ? count : std::min(count, most / 3)), 1U);
}

PreservedAnalyses UnrollPass::run(Function &function,
                                  FunctionAnalysisManager &fam) {
  auto &loops = fam.getResult<LoopAnalysis>(function);
  if (loops.empty() || isTurnedOff(function))
    return PreservedAnalyses::all();
  auto &evolution = fam.getResult<ScalarEvolutionAnalysis>(function);
  auto &dominators = fam.getResult<DominatorTreeAnalysis>(function);
  auto &assumptions = fam.getResult<AssumptionAnalysis>(function);
  auto &target = fam.getResult<TargetIRAnalysis>(function);
  auto &library = fam.getResult<TargetLibraryAnalysis>(function);
  auto &remarks = fam.getResult<OptimizationRemarkEmitterAnalysis>(function);
  if (!writtenBounds)
    writtenBounds = readWrittenBounds(*function.getParent());
  bool changed = false;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    unsigned count =
        chooseCount(*loop, evolution, target, core, *writtenBounds);
    // With no loop left, LLVM could fold what clang leaves to run time.
    bool exposes = count == evolution.getSmallConstantTripCount(loop) &&
                   any_of(*loop->getHeader(), [&](const Instruction &at) {
                     return mayFoldInexactly(at, library);
                   });
    if (count == 1 || exposes ||
        !quota.take("the unrolling of the loop", loop->getStartLoc()))
      continue;
    Loop *outermost = loop->getOutermostLoop();
    simplifyLoop(outermost, &dominators, &loops, &evolution, &assumptions,
                 nullptr, /*PreserveLCSSA=*/false);
    formLCSSARecursively(*outermost, dominators, &loops, &evolution);
    changed = true;
    UnrollLoopOptions options = {};
    options.Count = count;
    options.Runtime = evolution.getSmallConstantTripMultiple(loop) % count != 0;
    options.SCEVExpansionBudget = 4;
    OptimizationRemark remark("dspc", "Transformed", loop->getStartLoc(),
                              loop->getLoopPreheader());
    Loop *remainder = nullptr;
    LoopUnrollResult result =
        UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions,
                   &target, nullptr, /*PreserveLCSSA=*/true, &remainder,
                   &fam.getResult<AAManager>(function));
    if (result == LoopUnrollResult::Unmodified)
      continue;
    if (result == LoopUnrollResult::PartiallyUnrolled)
      loop->setLoopAlreadyUnrolled();
    remarks.emit(remark << "unrolled by " << std::to_string(count)
                        << ", so that its iterations overlap in the pipeline");
  }
  return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

//===- Obstacles.cpp - What can be part of a nest -------------------------===//

#include "passes/prepare/Calls.h"
#include "passes/recover/Steps.h"
#include "support/Calls.h"
#include "support/Facts.h"
#include "support/Markers.h"
#include "support/OptOut.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace dspc;

/// About what clang's own inliner accepts.
static constexpr unsigned maxHelperSize = 160;
/// It takes far more for the only call of a static function.
static constexpr unsigned maxOnlyCalleeSize = 600;

static constexpr StringLiteral variableLength =
    "it declares a variable-length array; declare it before the loop";

bool dspc::isOptedOut(const Loop &loop) {
  return isTurnedOff(loop) ||
         getOptionalBoolLoopAttribute(&loop, "llvm.loop.vectorize.enable") ==
             false ||
         getOptionalIntLoopAttribute(&loop, "llvm.loop.vectorize.width") == 1;
}

bool dspc::isSmallHelper(CallBase &call, const Function &parent,
                         FunctionAnalysisManager &fam) {
  const Function *callee = definedCallee(call);
  if (!isa<CallInst>(call) || !callee)
    return false;
  unsigned size = 0,
           limit = isOnlyCall(call) ? maxOnlyCalleeSize : maxHelperSize;
  for (const Instruction &instruction : instructions(*callee))
    if (!isa<PHINode, BranchInst>(instruction) && ++size > limit)
      return false;
  return mayInline(call, parent, fam);
}

static bool isScalar(const Type *type) {
  return type->isIntegerTy() || type->isFloatingPointTy() ||
         (type->isPointerTy() && type->getPointerAddressSpace() == 0);
}

std::string dspc::quoted(const Instruction &instruction, Speller spell,
                         StringRef otherwise) {
  StringRef text = spell(instruction.getDebugLoc());
  return text.empty() ? otherwise.str() : ("'" + text + "'").str();
}

static Obstacle findObstacleInCall(const CallBase &call,
                                   const RecoverOptions &options) {
  if (!markerName(call).empty())
    return Reason{Blocker::Unsupported,
                  "a flow fact counts its iterations as they are written; give "
                  "it a constant bound, which needs no pragma"};
  if (call.isInlineAsm())
    return Reason{Blocker::Unsupported,
                  "it contains inline assembly; write that in C"};
  if (call.isLifetimeStartOrEnd() ||
      isa<AssumeInst, NoAliasScopeDeclInst>(call) || isExpectation(call) ||
      call.getCalledOperand()->getName() == failedAssertName ||
      call.getIntrinsicID() == Intrinsic::is_fpclass ||
      call.getIntrinsicID() == Intrinsic::arithmetic_fence ||
      isTriviallyVectorizable(call.getIntrinsicID()))
    return std::nullopt;
  if (is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                   call.getIntrinsicID()))
    return Reason{Blocker::Unsupported, variableLength.str()};
  const Function *callee = call.getCalledFunction();
  if (callee && callee->getName().ends_with("c3") &&
      (callee->getName().starts_with("__mul") ||
       callee->getName().starts_with("__div")))
    return Reason{Blocker::Call,
                  "it multiplies or divides complex numbers, for which C asks "
                  "the library in case of a NaN; pass -fcx-limited-range"};
  if (!callee)
    return Reason{Blocker::Call,
                  "it calls " + quoted(call, options.spell, "a function") +
                      " through a pointer; call the function by its name"};
  if (callee->hasFnAttribute(driverAttrName))
    return Reason{Blocker::Call, "a loop inside it is mapped to the cores or "
                                 "the banks, and is optimized there"};
  if (callee->hasExactDefinition() && !isFinalDefinition(*callee))
    return Reason{
        Blocker::Call,
        "it calls " +
            quoted(call, options.spell, ("'" + callee->getName() + "'").str()) +
            ", which another library may replace; make that static or hidden, "
            "or pass -fno-semantic-interposition"};
  bool isBlockMove = isa<MemIntrinsic>(call);
  if ((isBlockMove && options.rewrites.has(Rewrite::ExpandMemoryCalls) &&
       !call.isVolatile()) ||
      (options.rewrites.has(Rewrite::ModelCalls) &&
       (isBlockMove || !callee->isIntrinsic()) && summarizeCall(call)))
    return std::nullopt;
  return Reason{
      Blocker::Call,
      "it calls " +
          quoted(call, options.spell, ("'" + callee->getName() + "'").str()) +
          ", which may have side effects; move the call out of the loop, or "
          "let a "
          "function in this file do the work through its arguments"};
}

Obstacle dspc::findObstacle(const Instruction &instruction,
                            const RecoverOptions &options) {
  auto unsupported = [](const Twine &why) {
    return Reason{Blocker::Unsupported, why.str()};
  };
  if (servesFixedArrays(instruction))
    return std::nullopt;
  if (instruction.isVolatile())
    return unsupported("it accesses " +
                       quoted(instruction, options.spell, "memory") +
                       ", which is volatile; copy that to or from a plain "
                       "variable outside the loop");
  if (instruction.isAtomic())
    return unsupported(
        "it has an atomic operation; do that once, outside the loop");
  if (const auto *call = dyn_cast<CallBase>(&instruction)) {
    if (Obstacle obstacle = findObstacleInCall(*call, options))
      return obstacle;
  } else if (const auto *alloca = dyn_cast<AllocaInst>(&instruction)) {
    if (!alloca->isStaticAlloca())
      return unsupported(variableLength);
  } else if (isa<IndirectBrInst>(instruction)) {
    return Reason{Blocker::ControlFlow, "it has a computed goto; use a switch"};
  } else if (!isa<LoadInst, StoreInst, BinaryOperator, UnaryOperator, CastInst,
                  CmpInst, SelectInst, PHINode, FreezeInst, GetElementPtrInst,
                  BranchInst, SwitchInst, ReturnInst>(instruction)) {
    return unsupported(
        Twine("it needs the operation '") + instruction.getOpcodeName() +
        "', which is not plain arithmetic; compute on single numbers");
  }

  auto isLongDouble = [](const Value *value) {
    return value->getType()->isX86_FP80Ty();
  };
  if (isLongDouble(&instruction) ||
      any_of(instruction.operand_values(), isLongDouble))
    return unsupported("it computes in long double, on the x87; use double");
  auto isPlain = [](const Value *value) {
    return isScalar(value->getType()) || value->getType()->isVoidTy() ||
           isa<BasicBlock>(value);
  };
  if (!isPlain(&instruction) || !all_of(instruction.operand_values(), isPlain))
    return unsupported("it computes on vectors, structures or special "
                       "pointers; use single numbers");
  return std::nullopt;
}

Obstacle dspc::findObstacleBehind(CallBase &call, const Function &parent,
                                  FunctionAnalysisManager &fam,
                                  const RecoverOptions &options,
                                  unsigned depth) {
  constexpr unsigned maxLookAhead = 3;
  const Rewrites &rewrites = options.rewrites;
  if ((rewrites.has(Rewrite::ExpandMathCalls) && isExpandedMathCall(call)) ||
      (rewrites.has(Rewrite::ResolveCallbacks) &&
       !options.folding.knowsFloatArgument(call) &&
       !possibleTargets(call).empty()))
    return std::nullopt;
  if (!rewrites.has(Rewrite::InlineHelpers) ||
      !isSmallHelper(call, parent, fam))
    return findObstacle(call, options);
  if (depth < maxLookAhead)
    for (Instruction &instruction : instructions(call.getCalledFunction()))
      // What a helper calls through a parameter is known once it is inlined.
      if (auto *inner = dyn_cast<CallBase>(&instruction);
          inner && !isa<Argument>(inner->getCalledOperand()) &&
          !isFatal(*inner->getParent()))
        if (Obstacle obstacle =
                findObstacleBehind(*inner, parent, fam, options, depth + 1))
          return obstacle;
  return std::nullopt;
}

//===- Obstacles.cpp - What can be part of a nest -------------------------===//

#include "passes/recover/Nest.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

/// About what clang's own inliner accepts. Inlining more could fold constants
/// that clang leaves to run time, where rounding can differ.
static constexpr unsigned maxHelperSize = 160;

bool dspc::isOptedOut(const Loop &loop) {
  // `#pragma dspc off` arrives as the first of these.
  return getOptionalBoolLoopAttribute(&loop, "llvm.loop.distribute.enable") ==
             false ||
         getOptionalBoolLoopAttribute(&loop, "llvm.loop.vectorize.enable") ==
             false ||
         getOptionalIntLoopAttribute(&loop, "llvm.loop.vectorize.width") == 1;
}

bool dspc::isSmallHelper(const CallBase &call, const Function &parent,
                         FunctionAnalysisManager &fam) {
  Function *callee = call.getCalledFunction();
  if (!isa<CallInst>(call) || !callee || callee == &parent ||
      callee->isDeclaration() || callee->isInterposable() ||
      callee->isVarArg() || call.isNoInline() ||
      callee->hasFnAttribute("dspc-off") ||
      callee->hasFnAttribute(Attribute::StrictFP))
    return false;
  unsigned size = 0;
  for (const Instruction &instruction : instructions(*callee))
    if (!isa<PHINode, BranchInst>(instruction) && ++size > maxHelperSize)
      return false;
  return AttributeFuncs::areInlineCompatible(parent, *callee) &&
         fam.getResult<TargetIRAnalysis>(*callee).areInlineCompatible(&parent,
                                                                      callee);
}

static bool isScalar(const Type *type) {
  return type->isIntegerTy() || type->isFloatingPointTy() ||
         (type->isPointerTy() && type->getPointerAddressSpace() == 0);
}

dspc::Obstacle dspc::findObstacle(const Instruction &instruction,
                                  Speller spell) {
  auto quoted = [&](StringRef otherwise) {
    StringRef text = spell(instruction.getDebugLoc());
    return text.empty() ? otherwise.str() : ("'" + text + "'").str();
  };

  if (const auto *call = dyn_cast<CallBase>(&instruction)) {
    if (call->isInlineAsm())
      return "it contains inline assembly";
    if (call->isLifetimeStartOrEnd() ||
        isa<AssumeInst, NoAliasScopeDeclInst>(call))
      return std::nullopt;
    if (isa<MemIntrinsic>(call))
      return "it copies or fills a block of memory; assign the elements "
             "instead";
    const Function *callee = call->getCalledFunction();
    if (!callee)
      return "it calls a function through a pointer";
    if (!isTriviallyVectorizable(call->getIntrinsicID()))
      return ("it calls '" + callee->getName() +
              "', which may have side effects; move the call out of the loop, "
              "or make it a small static function")
          .str();
  } else if (instruction.isVolatile()) {
    return "it accesses " + quoted("memory") + ", which is volatile";
  } else if (instruction.isAtomic()) {
    return "it has an atomic operation";
  } else if (const auto *alloca = dyn_cast<AllocaInst>(&instruction)) {
    if (!alloca->isStaticAlloca())
      return "it declares a variable-length array; declare it before the loop";
  } else if (!isa<LoadInst, StoreInst, BinaryOperator, UnaryOperator, CastInst,
                  CmpInst, SelectInst, PHINode, FreezeInst, GetElementPtrInst,
                  BranchInst, SwitchInst, ReturnInst>(instruction)) {
    return (Twine("it needs the operation '") + instruction.getOpcodeName() +
            "', which is not plain arithmetic")
        .str();
  }

  auto isPlain = [](const Value *value) {
    return isScalar(value->getType()) || value->getType()->isVoidTy() ||
           isa<BasicBlock>(value);
  };
  if (!isPlain(&instruction) || !all_of(instruction.operand_values(), isPlain))
    return "it computes on vectors, structures or special pointers";
  return std::nullopt;
}

//===- Calls.cpp - Calls that a nest can keep, or turn into loops ---------===//

#include "passes/prepare/Calls.h"
#include "passes/recover/Steps.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MustExecute.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace dspc;

/// The instructions that one summary may look at, in all callees.
static constexpr unsigned maxSummarized = 3000;

/// Whether no loop of `function` can run for ever, as `for (;;)` may. Otherwise
/// its calls could neither move nor go.
static bool loopsEnd(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  if (mayContainIrreducibleControl(function, &loops))
    return false;
  // C11 lets most loops be taken to end; before it, they have to be counted.
  auto open = filter_to_vector(loops.getLoopsInPreorder(), [](Loop *loop) {
    return !isMustProgress(loop);
  });
  if (open.empty())
    return true;
  TargetLibraryInfoImpl known(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(known);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  return none_of(open, [&](Loop *loop) {
    return isa<SCEVCouldNotCompute>(
        evolution.getSymbolicMaxBackedgeTakenCount(loop));
  });
}

namespace {
/// LLVM infers such attributes too, but only later in its pipeline.
class Summarizer {
public:
  std::optional<MemoryEffects> ofCall(const CallBase &call) {
    Function *callee = call.getCalledFunction();
    if (!callee || !isa<CallInst>(call) || call.hasOperandBundles() ||
        call.isVolatile() || call.hasFnAttr(Attribute::ReturnsTwice) ||
        call.doesNotReturn() || call.isConvergent())
      return std::nullopt;
    if (call.isLifetimeStartOrEnd() ||
        isa<AssumeInst, NoAliasScopeDeclInst>(call))
      return MemoryEffects::none();
    MemoryEffects stated = call.getMemoryEffects();
    if (call.doesNotThrow() && call.willReturn() &&
        stated.getWithoutLoc(IRMemLocation::ArgMem)
            .getWithoutLoc(IRMemLocation::ErrnoMem)
            .onlyReadsMemory())
      return stated;
    if (!isFinalDefinition(*callee) || callee->isVarArg() ||
        !active.insert(callee).second)
      return std::nullopt;
    std::optional<MemoryEffects> found = ofBody(*callee);
    active.erase(callee);
    return found && loopsEnd(*callee) ? found : std::nullopt;
  }

private:
  static MemoryEffects through(const Value *pointer, ModRefInfo access) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(pointer, objects);
    MemoryEffects effects = MemoryEffects::none();
    for (const Value *object : objects) {
      const auto *global = dyn_cast<GlobalVariable>(object);
      if (isa<Argument>(object))
        effects |= MemoryEffects::argMemOnly(access);
      else if (!isa<AllocaInst>(object) && !(global && global->isConstant()))
        effects |= MemoryEffects(access);
    }
    return effects;
  }

  std::optional<MemoryEffects> ofBody(const Function &function) {
    MemoryEffects effects = MemoryEffects::none();
    for (const Instruction &instruction : instructions(function)) {
      if (++seen > maxSummarized || instruction.isVolatile() ||
          instruction.isAtomic() || isa<VAArgInst>(instruction))
        return std::nullopt;
      if (const Value *pointer = getLoadStorePointerOperand(&instruction))
        effects |=
            through(pointer, isa<LoadInst>(instruction) ? ModRefInfo::Ref
                                                        : ModRefInfo::Mod);
      if (const auto *call = dyn_cast<CallBase>(&instruction)) {
        std::optional<MemoryEffects> inner = ofCall(*call);
        if (!inner)
          return std::nullopt;
        effects |= inner->getWithoutLoc(IRMemLocation::ArgMem);
        for (auto [position, argument] : enumerate(call->args()))
          if (argument->getType()->isPointerTy())
            effects |=
                through(argument, inner->getModRef(IRMemLocation::ArgMem) &
                                      (call->onlyReadsMemory(position)
                                           ? ModRefInfo::Ref
                                           : ModRefInfo::ModRef));
      }
      if (isModSet(effects.getModRef(IRMemLocation::Other)))
        return std::nullopt;
    }
    return effects;
  }

  SmallPtrSet<const Function *, 8> active;
  unsigned seen = 0;
};
} // namespace

std::optional<MemoryEffects> dspc::summarizeCall(const CallBase &call) {
  for (unsigned i : seq(call.arg_size()))
    if (call.isPassPointeeByValueArgument(i) ||
        call.paramHasAttr(i, Attribute::StructRet))
      return std::nullopt;
  return Summarizer().ofCall(call);
}

/// The one type with which `copy` loads and stores what `call` points to. Null
/// if there are several; `otherwise` if there is none.
static Type *elementTypeOf(MemIntrinsic &call, Type *otherwise) {
  SmallPtrSet<const Value *, 2> objects = {getUnderlyingObject(call.getDest())};
  if (auto *transfer = dyn_cast<MemTransferInst>(&call))
    objects.insert(getUnderlyingObject(transfer->getSource()));
  Type *found = nullptr;
  for (Instruction &instruction : instructions(call.getFunction())) {
    const Value *pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer || !objects.contains(getUnderlyingObject(pointer)))
      continue;
    if (found && found != getLoadStoreType(&instruction))
      return nullptr;
    found = getLoadStoreType(&instruction);
  }
  return found ? found : otherwise;
}

/// The type that the address `pointer` steps by, or a byte.
static Type *steppedType(Value *pointer) {
  auto *step = dyn_cast<GetElementPtrInst>(pointer);
  Type *type = step ? step->getResultElementType() : nullptr;
  while (isa_and_present<ArrayType>(type))
    type = type->getArrayElementType();
  return type && (type->isIntegerTy() || type->isFloatingPointTy())
             ? type
             : Type::getInt8Ty(pointer->getContext());
}

/// Whether loads and stores of `type` move every bit pattern unchanged.
static bool keepsBits(Type *type, const Module &module) {
  // The x87 quiets the NaNs that it loads.
  return type->isIntegerTy() || type->isPointerTy() ||
         ((type->isFloatTy() || type->isDoubleTy()) &&
          module.getTargetTriple().getArch() != Triple::x86);
}

static Value *divideExactly(IRBuilder<> &builder, Value *bytes, uint64_t size) {
  if (auto *product = dyn_cast<BinaryOperator>(bytes);
      product && product->getOpcode() == Instruction::Mul)
    for (unsigned i : {0, 1})
      if (auto *factor = dyn_cast<ConstantInt>(product->getOperand(i));
          factor && factor->getValue() == size)
        return product->getOperand(1 - i);
  return size == 1 ? bytes
                   : builder.CreateExactUDiv(
                         bytes, ConstantInt::get(bytes->getType(), size));
}

static void expand(MemIntrinsic &call, Type *element, uint64_t size) {
  BasicBlock *before = call.getParent();
  BasicBlock *after = before->splitBasicBlock(&call);
  auto *header = BasicBlock::Create(call.getContext(), "block.test",
                                    before->getParent(), after);
  auto *body = BasicBlock::Create(call.getContext(), "block.body",
                                  before->getParent(), after);
  IRBuilder<> builder(before->getTerminator());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  Value *count = divideExactly(builder, call.getLength(), size);
  before->getTerminator()->setSuccessor(0, header);

  builder.SetInsertPoint(header);
  PHINode *counter = builder.CreatePHI(count->getType(), 2);
  builder.CreateCondBr(builder.CreateICmpULT(counter, count), body, after);
  builder.SetInsertPoint(body);
  auto at = [&](Value *base) {
    return builder.CreateInBoundsGEP(element, base, counter);
  };
  Value *value = nullptr;
  if (auto *transfer = dyn_cast<MemTransferInst>(&call))
    value = builder.CreateAlignedLoad(
        element, at(transfer->getRawSource()),
        commonAlignment(transfer->getSourceAlign().valueOrOne(), size));
  else
    value = size == 1 ? cast<MemSetInst>(call).getValue()
                      : Constant::getNullValue(element);
  builder.CreateAlignedStore(
      value, at(call.getRawDest()),
      commonAlignment(call.getDestAlign().valueOrOne(), size));
  counter->addIncoming(ConstantInt::get(count->getType(), 0), before);
  counter->addIncoming(
      builder.CreateNUWAdd(counter, ConstantInt::get(count->getType(), 1)),
      body);
  builder.CreateBr(header);
  call.eraseFromParent();
}

void dspc::expandMemoryCalls(Function &copy, FunctionAnalysisManager &fam) {
  SmallVector<std::pair<MemIntrinsic *, Type *>> calls;
  const DataLayout &layout = copy.getDataLayout();
  for (Instruction &instruction : instructions(copy)) {
    if (!isa<MemCpyInst, MemSetInst>(instruction) || instruction.isVolatile())
      continue;
    auto &call = cast<MemIntrinsic>(instruction);
    auto fits = [&](Type *type) {
      if (!type || !keepsBits(type, *copy.getParent()) ||
          layout.getTypeSizeInBits(type) != layout.getTypeAllocSizeInBits(type))
        return false;
      uint64_t size = layout.getTypeAllocSize(type);
      auto *fill = dyn_cast<MemSetInst>(&call);
      auto *byte = fill ? dyn_cast<ConstantInt>(fill->getValue()) : nullptr;
      ScalarEvolution &evolution = fam.getResult<ScalarEvolutionAnalysis>(copy);
      return size == 1 || ((!fill || (byte && byte->isZero())) &&
                           evolution.getMinTrailingZeros(evolution.getSCEV(
                               call.getLength())) >= Log2_64(size));
    };
    Type *stepped = steppedType(call.getRawDest());
    Type *element = elementTypeOf(
        call, fits(stepped) ? stepped : Type::getInt8Ty(copy.getContext()));
    if (fits(element))
      calls.emplace_back(&call, element);
  }
  for (auto [call, element] : calls)
    expand(*call, element, layout.getTypeAllocSize(element));
  fam.invalidate(copy, PreservedAnalyses::none());
}

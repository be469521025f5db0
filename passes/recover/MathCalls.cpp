//===- MathCalls.cpp - Keep library calls for the rare numbers ------------===//
//
// n = lrintf(x);     =>     n = fabsf(x) <= 1 << 30 ? (int)rintf(x) :
// lrintf(x);
//
// What is left of the call is a function of single numbers, which the
// vectorizer can run for just the lanes that need it.
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/Calls.h"
#include "passes/recover/Steps.h"
#include "support/Calls.h"
#include "support/RunPasses.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace dspc;

bool dspc::isComplexType(const Type *type) {
  const auto *vector = dyn_cast<FixedVectorType>(type);
  if (vector)
    return vector->getNumElements() == 2 &&
           vector->getElementType()->isFloatTy();
  return type->isStructTy() && type->getNumContainedTypes() == 2 &&
         all_equal(type->subtypes()) &&
         type->getContainedType(0)->isFloatingPointTy();
}

static StringRef libraryName(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->isDeclaration() && isa<CallInst>(call)
             ? callee->getName()
             : "";
}

static bool isComplexProduct(const CallBase &call) {
  return is_contained({"__mulsc3", "__muldc3"}, libraryName(call)) &&
         isComplexType(call.getType()) && call.arg_size() == 4;
}

/// How `call` rounds on its way to an integer, if it does that.
static Intrinsic::ID roundingOf(const CallBase &call) {
  if (call.arg_size() != 1 || call.isNoBuiltin() ||
      !call.getType()->isIntegerTy() ||
      call.getType()->getIntegerBitWidth() < 32 ||
      !(call.getArgOperand(0)->getType()->isFloatTy() ||
        call.getArgOperand(0)->getType()->isDoubleTy()) ||
      !hasKnownLibm(*call.getFunction()))
    return Intrinsic::not_intrinsic;
  StringRef name = libraryName(call);
  // Before SSE4.1, LLVM's own conversion needs no library and `rint` does.
  const Function &caller = *call.getFunction();
  if (name.consume_front("llvm.") &&
      caller.getParent()->getTargetTriple().isX86() &&
      !caller.getFnAttribute("target-features")
           .getValueAsString()
           .contains("+sse4.1"))
    return Intrinsic::not_intrinsic;
  name = name.split('.').first;
  name.consume_back("f");
  return StringSwitch<Intrinsic::ID>(name)
      .Cases({"lrint", "llrint"}, Intrinsic::rint)
      .Cases({"lround", "llround"}, Intrinsic::round)
      .Default(Intrinsic::not_intrinsic);
}

bool dspc::isExpandedMathCall(const CallBase &call) {
  return isComplexProduct(call) || roundingOf(call) != Intrinsic::not_intrinsic;
}

/// Calls, in front of `before`, a function that does what `call` does and gives
/// its result, or one `part` of that.
static Value *callRarely(CallBase &call, std::optional<unsigned> part,
                         Instruction *before) {
  Type *result = part ? call.getArgOperand(0)->getType() : call.getType();
  std::string name = (rarePrefix + libraryName(call) +
                      (!part        ? ""
                       : *part == 0 ? ".real"
                                    : ".imag"))
                         .str();
  // Each set of features has its own, since the processor may lack the others.
  name += "." + utohexstr(xxh3_64bits(call.getFunction()
                                          ->getFnAttribute("target-features")
                                          .getValueAsString()));
  Function *helper = call.getModule()->getFunction(name);
  if (!helper) {
    helper = Function::Create(
        FunctionType::get(result, call.getFunctionType()->params(), false),
        GlobalValue::InternalLinkage, name, call.getModule());
    for (StringRef kind : {"target-cpu", "target-features"})
      if (call.getFunction()->hasFnAttribute(kind))
        helper->addFnAttr(call.getFunction()->getFnAttribute(kind));
    for (Attribute::AttrKind kind :
         {Attribute::Cold, Attribute::NoInline, Attribute::NoUnwind,
          Attribute::WillReturn})
      helper->addFnAttr(kind);
    helper->setDoesNotAccessMemory();
    IRBuilder<> builder(BasicBlock::Create(call.getContext(), "", helper));
    CallInst *inner = builder.CreateCall(
        call.getCalledFunction(),
        to_vector_of<Value *>(make_pointer_range(helper->args())));
    inner->setCallingConv(call.getCallingConv());
    builder.CreateRet(!part ? inner
                      : call.getType()->isVectorTy()
                          ? builder.CreateExtractElement(inner, *part)
                          : builder.CreateExtractValue(inner, *part));
  }
  IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  CallInst *made =
      builder.CreateCall(helper, to_vector_of<Value *>(call.args()));
  made->setDoesNotAccessMemory();
  made->addFnAttr(Attribute::WillReturn);
  return made;
}

/// Clang has computed the product already, and calls only if that is a NaN.
static void splitProduct(CallBase &call) {
  Value *pair = PoisonValue::get(call.getType());
  IRBuilder<> builder(&call);
  for (unsigned part : {0, 1}) {
    Value *number = callRarely(call, part, &call);
    pair = call.getType()->isVectorTy()
               ? builder.CreateInsertElement(pair, number, part)
               : builder.CreateInsertValue(pair, number, part);
  }
  call.replaceAllUsesWith(pair);
  call.eraseFromParent();
}

static void expandRounding(CallBase &call) {
  constexpr double reach = 1 << 30;
  IRBuilder<> builder(&call);
  Value *number = call.getArgOperand(0);
  Type *type = number->getType();
  Value *isFar = builder.CreateFCmpUGT(
      builder.CreateUnaryIntrinsic(Intrinsic::fabs, number),
      ConstantFP::get(type, reach));
  // The conversion must not raise an exception where the library raises none.
  Value *near = builder.CreateArithmeticFence(
      builder.CreateSelect(isFar, ConstantFP::getZero(type), number), type);
  near =
      builder.CreateFPToSI(builder.CreateUnaryIntrinsic(roundingOf(call), near),
                           builder.getInt32Ty());
  near = builder.CreateSExt(near, call.getType());
  BasicBlock *head = call.getParent();
  Instruction *rare =
      SplitBlockAndInsertIfThen(isFar, &call, /*Unreachable=*/false);
  Value *far = callRarely(call, std::nullopt, rare);
  builder.SetInsertPoint(&call);
  PHINode *result = builder.CreatePHI(call.getType(), 2);
  result->addIncoming(near, head);
  result->addIncoming(far, rare->getParent());
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

void dspc::expandMathCalls(Function &copy) {
  SmallVector<CallBase *> calls;
  for (Instruction &at : instructions(copy))
    if (auto *call = dyn_cast<CallBase>(&at); call && isExpandedMathCall(*call))
      calls.push_back(call);
  for (CallBase *call : calls)
    (isComplexProduct(*call) ? splitProduct : expandRounding)(*call);
}

void dspc::splitComplexNumbers(Function &copy, FunctionAnalysisManager &fam) {
  if (none_of(instructions(copy),
              [](Instruction &at) { return isComplexType(at.getType()); }))
    return;
  runPasses(copy, fam, ScalarizerPass({.ScalarizeLoadStore = true}),
            EarlyCSEPass());
}

//===- Clone.cpp - Make one clone, and call it ----------------------------===//

#include "passes/prepare/Inlining.h"
#include "passes/prepare/LoopBounds.h"
#include "passes/specialize/Cloning.h"
#include "passes/specialize/Rules.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SCCP.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace dspc;

std::string dspc::spellConstant(const Constant &constant,
                                const Argument &parameter) {
  if (const auto *integer = dyn_cast<ConstantInt>(&constant))
    return toString(integer->getValue(), 10,
                    /*Signed=*/integer->getBitWidth() > 1 &&
                        !parameter.hasZExtAttr());
  const auto *real = dyn_cast<ConstantFP>(&constant);
  if (!real)
    return "NULL";
  return spellReal(real->getValue());
}

/// If the module has that symbol, LLVM adds a number.
static std::string nameClone(const Function &function, StringRef suffix) {
  std::string name = (function.getName() + suffix).str();
  // LLVM does not know the symbols of assembly code. C cannot spell this one.
  if (StringRef(function.getParent()->getModuleInlineAsm()).contains(name))
    name += ".clone";
  return name;
}

/// Clang has placed variable arguments by counting the registers before them,
/// so a variadic function keeps its parameters.
static bool isDropped(const Function &function, const Binding &binding,
                      unsigned index) {
  return !function.isVarArg() && binding[index];
}

/// Takes from `clone` what belongs to the original's symbol or signature.
static void makeInternal(Function &clone) {
  clone.setLinkage(GlobalValue::InternalLinkage);
  clone.setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  clone.removeFnAttr(Attribute::AllocSize);
  clone.eraseMetadataIf([](unsigned kind, MDNode *) {
    return kind == LLVMContext::MD_type || kind == LLVMContext::MD_kcfi_type ||
           kind == LLVMContext::MD_func_sanitize ||
           kind == LLVMContext::MD_callback;
  });
  // A debugger must not call it by the source's prototype.
  DISubprogram *subprogram = clone.getSubprogram();
  if (subprogram && subprogram->getType())
    subprogram->replaceType(MDNode::replaceWithPermanent(
        subprogram->getType()->cloneWithCC(dwarf::DW_CC_nocall)));
}

/// What `operation` comes to if it multiplies or divides by a power of two.
static Instruction *reduceStrength(Instruction &operation) {
  using namespace PatternMatch;
  Value *value = nullptr;
  const APInt *power = nullptr;
  auto shift = [&](Instruction::BinaryOps opcode) {
    Instruction *result = BinaryOperator::Create(
        opcode, value, ConstantInt::get(value->getType(), power->logBase2()));
    result->copyIRFlags(&operation);
    return result;
  };
  // As a factor the sign bit is negative, and `nsw` would change its meaning.
  if (match(&operation, m_c_Mul(m_Value(value), m_Power2(power))))
    return power->isNegative() ? nullptr : shift(Instruction::Shl);
  if (match(&operation, m_UDiv(m_Value(value), m_Power2(power))))
    return shift(Instruction::LShr);
  if (match(&operation, m_URem(m_Value(value), m_Power2(power))))
    return BinaryOperator::CreateAnd(
        value, ConstantInt::get(value->getType(), *power - 1));
  return nullptr;
}

/// LLVM reduces strength only in InstCombine, which also turns subscripts into
/// byte offsets; the loop optimizer needs them and the loops as they are.
static void simplify(Function &clone, FunctionAnalysisManager &fam) {
  FunctionPassManager passes;
  passes.addPass(SCCPPass());
  passes.addPass(InstSimplifyPass());
  // Speculation would merge a loop's test with a break behind it.
  passes.addPass(SimplifyCFGPass(SimplifyCFGOptions().speculateBlocks(false)));
  passes.addPass(EarlyCSEPass());
  passes.addPass(ADCEPass());
  passes.run(clone, fam);

  boundLoops(clone, fam);
  for (Instruction &operation : make_early_inc_range(instructions(clone)))
    if (Instruction *cheaper = reduceStrength(operation))
      ReplaceInstWithInst(&operation, cheaper);
  fam.clear(clone, clone.getName());
}

Function *dspc::makeClone(Function &function, const Binding &binding,
                          StringRef suffix, FunctionAnalysisManager &fam) {
  SmallSetVector<Function *, 4> privateCallees = findPrivateCallees(function);

  // Stand-ins hide the constants until the calls are judged as clang would.
  ValueToValueMapTy map;
  SmallVector<FreezeInst *> standIns;
  for (auto [index, constant] : enumerate(binding))
    if (isDropped(function, binding, index))
      map[function.getArg(index)] =
          standIns.emplace_back(new FreezeInst(constant));
  Function *clone = CloneFunction(&function, map);
  for (FreezeInst *standIn : standIns)
    standIn->insertBefore(clone->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  clone->setName(nameClone(function, suffix));
  makeInternal(*clone);
  // Clang would inline these into the original because it is their only caller.
  // With a clone it no longer is, so the clone gets them now.
  inlineCalls(callsIn(*clone), [&](CallBase &call) {
    return privateCallees.contains(call.getCalledFunction());
  });
  for (Instruction &call : instructions(*clone))
    if (definedCallee(call))
      keepOutOfLine(cast<CallBase>(call), fam);
  fam.clear(*clone, clone->getName());

  for (FreezeInst *standIn : standIns) {
    standIn->replaceAllUsesWith(standIn->getOperand(0));
    standIn->eraseFromParent();
  }
  for (auto [index, constant] : enumerate(binding))
    if (constant && !isDropped(function, binding, index))
      clone->getArg(index)->replaceAllUsesWith(constant);
  simplify(*clone, fam);

  // Recursion stays in the clone while the constants do. Other constants go to
  // the original, since they may never repeat.
  for (Instruction &call : make_early_inc_range(instructions(*clone)))
    if (definedCallee(call) == &function &&
        matches(cast<CallBase>(call), binding))
      redirectCall(cast<CallBase>(call), *clone, binding);
  return clone;
}

bool dspc::matches(const CallBase &call, const Binding &binding) {
  return all_of(zip(binding, call.args()), [](auto pair) {
    auto [constant, argument] = pair;
    return !constant || constant == argument;
  });
}

void dspc::redirectCall(CallBase &call, Function &clone,
                        const Binding &binding) {
  AttributeList attributes = call.getAttributes();
  SmallVector<Value *> arguments;
  SmallVector<AttributeSet> argumentAttributes;
  for (auto [index, argument] : enumerate(call.args()))
    if (!isDropped(clone, binding, index)) {
      arguments.push_back(argument);
      argumentAttributes.push_back(attributes.getParamAttrs(index));
    }
  SmallVector<OperandBundleDef> bundles;
  call.getOperandBundlesAsDefs(bundles);

  CallBase *result = nullptr;
  if (auto *invoke = dyn_cast<InvokeInst>(&call)) {
    result = InvokeInst::Create(&clone, invoke->getNormalDest(),
                                invoke->getUnwindDest(), arguments, bundles);
  } else {
    auto *plain = CallInst::Create(&clone, arguments, bundles);
    plain->setTailCallKind(cast<CallInst>(call).getTailCallKind());
    result = plain;
  }
  result->setCallingConv(call.getCallingConv());
  result->setAttributes(
      AttributeList::get(call.getContext(), attributes.getFnAttrs(),
                         attributes.getRetAttrs(), argumentAttributes));
  result->removeFnAttr(Attribute::AllocSize);
  result->copyMetadata(call);
  result->copyIRFlags(&call);
  ReplaceInstWithInst(&call, result);
}

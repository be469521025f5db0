//===- Copy.cpp - Copy a nest into a function of its own ------------------===//
//
// The copy stands alone: helpers are inlined, and globals arrive as arguments.
// It has no debug records, so that -g cannot change what becomes of it.
//
//===----------------------------------------------------------------------===//

#include "passes/recover/Nest.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;
using namespace dspc;

static constexpr unsigned maxInlinedCalls = 64;
static constexpr unsigned maxRecomputedDepth = 6;

/// Whether the copy computes `value` again instead of being given it. That
/// shows it that `p` is `&b[15]`, or that `last` is `n - 1`.
static bool isRecomputed(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getType()->isVectorTy())
    return false;
  return is_contained({unsigned(Instruction::GetElementPtr),
                       unsigned(Instruction::Add), unsigned(Instruction::Sub),
                       unsigned(Instruction::Mul), unsigned(Instruction::Shl),
                       unsigned(Instruction::SExt),
                       unsigned(Instruction::ZExt)},
                      instruction->getOpcode());
}

static Function *createFunction(Function &parent, ArrayRef<Value *> inputs,
                                unsigned outputs) {
  LLVMContext &context = parent.getContext();
  SmallVector<Type *> types;
  for (Value *input : inputs)
    types.push_back(input->getType());
  types.append(outputs, PointerType::getUnqual(context));
  Function *function = Function::Create(
      FunctionType::get(Type::getInt1Ty(context), types, false),
      GlobalValue::InternalLinkage, "", parent.getParent());
  if (parent.mustProgress())
    function->setMustProgress();
  return function;
}

namespace {
/// What a nest takes from the rest of its function.
struct Surroundings {
  Surroundings(const Nest &nest, const LoopInfo &loops)
      : nest(nest), loops(loops) {
    for (BasicBlock *block : nest.blocks)
      for (Instruction &instruction : *block)
        if (instruction.isLifetimeStartOrEnd())
          if (auto *local = dyn_cast<AllocaInst>(instruction.getOperand(0)))
            recomputed.insert(local);
    for (BasicBlock *block : nest.blocks)
      for (Instruction &instruction : *block)
        for (Value *operand : instruction.operands())
          add(operand, 0);
  }

  void add(Value *value, unsigned depth) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!isa<Argument>(value) &&
        (!instruction || nest.blocks.contains(instruction->getParent()) ||
         recomputed.contains(instruction)))
      return;
    if (inputs.contains(value) || depth == maxRecomputedDepth ||
        !isRecomputed(value) || mayBeInOtherNest(instruction->getParent())) {
      inputs.insert(value);
      return;
    }
    for (Value *operand : instruction->operands())
      add(operand, depth + 1);
    recomputed.insert(instruction);
  }

  /// Of another nest, only the outputs exist when its copy has run.
  bool mayBeInOtherNest(BasicBlock *block) const {
    BasicBlock *header = nest.blocks.front();
    if (const Loop *loop = loops.getLoopFor(block);
        loop && !loop->contains(header))
      return true;
    BasicBlock *before = block->getSinglePredecessor();
    BasicBlock *after = block->getSingleSuccessor();
    return before && after && after != header && loops.isLoopHeader(after) &&
           loops.getLoopDepth(before) > loops.getLoopDepth(block);
  }

  const Nest &nest;
  const LoopInfo &loops;
  SetVector<Value *> inputs;
  SetVector<Instruction *> recomputed;
};
} // namespace

static void cloneBlocks(Nest &nest, Function &parent, const LoopInfo &loops) {
  Surroundings around(nest, loops);
  nest.inputs.assign(around.inputs.begin(), around.inputs.end());
  for (BasicBlock *block : nest.blocks)
    for (Instruction &instruction : *block)
      if (any_of(instruction.users(), [&](User *user) {
            return !nest.blocks.contains(cast<Instruction>(user)->getParent());
          }))
        nest.outputs.push_back(&instruction);

  Function *copy = createFunction(parent, nest.inputs, nest.outputs.size());
  nest.copy = copy;
  ValueToValueMapTy map;
  for (auto [input, argument] : zip(nest.inputs, copy->args()))
    map[input] = &argument;

  IRBuilder<> builder(BasicBlock::Create(parent.getContext(), "entry", copy));
  for (Instruction *instruction : around.recomputed)
    map[instruction] = builder.Insert(instruction->clone());
  BasicBlock *header = nest.blocks.front();
  builder.CreateBr(header);
  for (BasicBlock *predecessor : predecessors(header))
    if (!nest.blocks.contains(predecessor))
      map[predecessor] = &copy->getEntryBlock();
  for (BasicBlock *block : nest.blocks)
    map[block] = CloneBasicBlock(block, map, "", copy);

  builder.SetInsertPoint(BasicBlock::Create(parent.getContext(), "exit", copy));
  for (auto [output, slot] :
       zip(nest.outputs, drop_begin(copy->args(), nest.inputs.size())))
    builder.CreateStore(output, &slot);
  builder.CreateRet(builder.getTrue());
  // The exit may also be the block that enters the nest, so not through `map`.
  Instruction *leave = cast<BasicBlock>(map[nest.exiting])->getTerminator();
  for (unsigned i = 0; i < leave->getNumSuccessors(); ++i)
    if (!nest.blocks.contains(leave->getSuccessor(i)))
      leave->setSuccessor(i, builder.GetInsertBlock());

  for (Instruction &instruction : instructions(copy)) {
    instruction.dropDbgRecords();
    instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    RemapInstruction(&instruction, map,
                     RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  }
}

static void inlineHelpers(Function &copy, const Function &parent,
                          FunctionAnalysisManager &fam) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(copy))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      calls.push_back(call);
  for (unsigned inlined = 0; !calls.empty() && inlined < maxInlinedCalls;) {
    CallBase *call = calls.pop_back_val();
    InlineFunctionInfo info(nullptr, nullptr, nullptr, nullptr,
                            /*UpdateProfile=*/false);
    if (isSmallHelper(*call, parent, fam) &&
        InlineFunction(*call, info).isSuccess()) {
      append_range(calls, info.InlinedCallSites);
      ++inlined;
    }
  }
}

/// Drops what only describes the code, but for access types and loop ids.
static void dropHints(Function &copy) {
  for (Instruction &instruction : make_early_inc_range(instructions(copy))) {
    instruction.dropDbgRecords();
    if (instruction.isLifetimeStartOrEnd() ||
        isa<AssumeInst, NoAliasScopeDeclInst>(instruction)) {
      instruction.eraseFromParent();
      continue;
    }
    instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    instruction.dropUnknownNonDebugMetadata(
        {LLVMContext::MD_tbaa, LLVMContext::MD_loop});
  }
}

/// Turns constant expressions into instructions, and returns the uses of
/// globals that result.
static SmallVector<Use *> exposeGlobals(Function &copy) {
  SmallVector<Instruction *> work =
      to_vector(make_pointer_range(instructions(copy)));
  SmallVector<Use *> uses;
  for (size_t i = 0; i < work.size(); ++i)
    for (Use &use : work[i]->operands()) {
      auto *call = dyn_cast<CallBase>(work[i]);
      if (auto *expression = dyn_cast<ConstantExpr>(use)) {
        work.push_back(expression->getAsInstruction());
        work.back()->insertBefore(copy.getEntryBlock().begin());
        use.set(work.back());
      } else if (isa<GlobalValue, BlockAddress>(use) &&
                 !(call && call->isCallee(&use))) {
        uses.push_back(&use);
      }
    }
  return uses;
}

/// Gives the copy its final signature: the inputs still in use, then globals.
static void passGlobals(Nest &nest, Function &parent,
                        FunctionAnalysisManager &fam) {
  Function *old = nest.copy;
  SmallVector<Use *> globalUses = exposeGlobals(*old);
  SmallVector<std::pair<Use *, Value *>> uses;
  for (auto [input, argument] : zip(nest.inputs, old->args()))
    for (Use &use : argument.uses())
      uses.emplace_back(&use, input);
  for (Use *use : globalUses)
    uses.emplace_back(use, use->get());
  SetVector<Value *> inputs(from_range, make_second_range(uses));

  nest.copy = createFunction(parent, inputs.getArrayRef(), nest.outputs.size());
  nest.copy->setName(parent.getName() + ".nest");
  fam.clear(*old, old->getName());
  nest.copy->splice(nest.copy->begin(), old);
  DenseMap<Value *, Argument *> arguments;
  for (auto [input, argument] : zip(inputs, nest.copy->args())) {
    arguments[input] = &argument;
    if (isa<Argument, GlobalValue, AllocaInst>(input))
      argument.setName(input->getName());
  }
  for (auto [use, input] : uses)
    use->set(arguments[input]);
  for (auto [from, to] : zip(drop_begin(old->args(), nest.inputs.size()),
                             drop_begin(nest.copy->args(), inputs.size()))) {
    from.replaceAllUsesWith(&to);
    to.addAttr(Attribute::NoAlias);
  }
  nest.inputs.assign(inputs.begin(), inputs.end());
  old->eraseFromParent();
}

/// Marks the pointers that the parent knows to be the only way to their object.
static void markNoAlias(const Nest &nest, AAResults &aliases) {
  for (Instruction &instruction : instructions(nest.copy))
    if (isa<LoadInst, IntToPtrInst>(instruction) &&
        instruction.getType()->isPointerTy())
      return;
  auto pointers = to_vector(make_filter_range(nest.inputs, [](Value *input) {
    return input->getType()->isPointerTy();
  }));
  for (auto [input, argument] : zip(nest.inputs, nest.copy->args())) {
    Value *pointer = input;
    if (pointer->getType()->isPointerTy() &&
        all_of(pointers, [&](Value *other) {
          return other == pointer || aliases.isNoAlias(pointer, other);
        }))
      argument.addAttr(Attribute::NoAlias);
  }
}

void dspc::copyNest(Nest &nest, FunctionAnalysisManager &fam) {
  Function &parent = *nest.blocks.front()->getParent();
  cloneBlocks(nest, parent, fam.getResult<LoopAnalysis>(parent));
  inlineHelpers(*nest.copy, parent, fam);
  dropHints(*nest.copy);

  // InstCombine is absent on purpose: it turns subscripts into byte offsets.
  FunctionPassManager tidy;
  tidy.addPass(SROAPass(SROAOptions::ModifyCFG));
  tidy.addPass(EarlyCSEPass());
  tidy.addPass(SimplifyCFGPass(SimplifyCFGOptions().hoistCommonInsts(true)));
  tidy.addPass(LowerSwitchPass());
  tidy.run(*nest.copy, fam);

  passGlobals(nest, parent, fam);
  markNoAlias(nest, fam.getResult<AAManager>(parent));
}

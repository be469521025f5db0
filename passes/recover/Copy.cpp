//===- Copy.cpp - Copy a nest into a function of its own ------------------===//
//
// The copy stands alone: helpers are inlined, and globals arrive as arguments.
// It has no debug records, so that -g cannot change what becomes of it.
//
//===----------------------------------------------------------------------===//

#include "passes/prepare/Inlining.h"
#include "passes/prepare/Outlining.h"
#include "passes/recover/Steps.h"
#include "support/Speculation.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;
using namespace dspc;

static constexpr unsigned maxInlinedCalls = 64, maxCallbackDepth = 2;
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

static Function *createCopy(Function &parent, ArrayRef<Value *> inputs,
                            unsigned slots, ValueToValueMapTy &map) {
  Function *copy = createFunction(parent, Type::getInt1Ty(parent.getContext()),
                                  inputs, slots, map);
  if (parent.mustProgress())
    copy->setMustProgress();
  return copy;
}

static bool isUsedOutside(const Instruction &instruction, const Nest &nest) {
  return any_of(instruction.users(), [&](const User *user) {
    return !nest.blocks.contains(cast<Instruction>(user)->getParent());
  });
}

/// Whether code outside `nest` may touch memory while `local` is alive.
static bool outlives(const AllocaInst &local, const Nest &nest) {
  SmallSetVector<const Instruction *, 8> starts;
  for (const User *user : local.users())
    if (const auto *marker = dyn_cast<LifetimeIntrinsic>(user);
        marker && marker->getIntrinsicID() == Intrinsic::lifetime_start)
      starts.insert(marker->getNextNode());
  for (size_t done = 0; done < starts.size(); ++done)
    for (const Instruction *at = starts[done]; at; at = at->getNextNode()) {
      if (at->isLifetimeStartOrEnd()) {
        if (at->getOperand(0) == &local)
          break;
      } else if (at->mayReadOrWriteMemory() &&
                 !nest.blocks.contains(at->getParent())) {
        return true;
      } else if (at->isTerminator()) {
        for (const BasicBlock *next : successors(at))
          starts.insert(&next->front());
      }
    }
  return false;
}

bool dspc::isPrivateTo(const Nest &nest, const AllocaInst &local) {
  auto staysInside = [&](const User *user) {
    const auto *marker = dyn_cast<LifetimeIntrinsic>(user);
    return nest.blocks.contains(cast<Instruction>(user)->getParent()) ||
           (marker && marker->getIntrinsicID() == Intrinsic::lifetime_end);
  };
  auto leaksAddress = [&](const Instruction &instruction) {
    SmallVector<const Value *> objects;
    if (instruction.getType()->isPointerTy() &&
        isUsedOutside(instruction, nest))
      getUnderlyingObjects(&instruction, objects, nullptr, /*MaxLookup=*/0);
    return is_contained(objects, &local);
  };
  return all_of(local.users(), staysInside) &&
         !(outlives(local, nest) &&
           PointerMayBeCaptured(&local, /*ReturnCaptures=*/true)) &&
         none_of(nest.blocks, [&](const BasicBlock *block) {
           return any_of(*block, leaksAddress);
         });
}

static unsigned slotsOf(const Nest &nest) {
  return nest.outputs.size() + (nest.exits.size() > 1 ? 1 : 0);
}

namespace {
/// What a nest takes from the rest of its function.
struct Surroundings {
  Surroundings(const Nest &nest, const LoopInfo &loops)
      : nest(nest), loops(loops) {
    for (BasicBlock *block : nest.blocks)
      for (Instruction &instruction : *block)
        if (instruction.isLifetimeStartOrEnd())
          if (auto *local = dyn_cast<AllocaInst>(instruction.getOperand(0));
              local && isPrivateTo(nest, *local))
            recomputed.insert(local);
    addOperands();
    relateDivisions();
  }

  void addOperands() {
    for (BasicBlock *block : nest.blocks)
      for (Instruction &instruction : *block)
        for (Value *operand : instruction.operands())
          add(operand, 0);
  }

  /// Shows the copy that `n % 4` and `n / 4` or `n` belong together.
  void relateDivisions() {
    auto dividendOf = [&](Value *value) -> Value * {
      auto *op = dyn_cast<BinaryOperator>(value);
      auto *number = op ? dyn_cast<ConstantInt>(op->getOperand(1)) : nullptr;
      bool divides = number && (op->isIntDivRem() || op->isShift() ||
                                op->getOpcode() == Instruction::And);
      return divides && isSafeToSpeculativelyExecute(op) &&
                     !mayBeInOtherNest(op->getParent())
                 ? op->getOperand(0)
                 : nullptr;
    };
    SmallVector<Value *> related = filter_to_vector(inputs, [&](Value *input) {
      Value *dividend = dividendOf(input);
      return dividend && any_of(inputs, [&](Value *other) {
               return other == dividend ||
                      (other != input && dividendOf(other) == dividend);
             });
    });
    if (related.empty())
      return;
    divisions.insert_range(related);
    inputs.clear();
    recomputed.remove_if(
        [](Instruction *value) { return !isa<AllocaInst>(value); });
    addOperands();
  }

  void add(Value *value, unsigned depth) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!isa<Argument>(value) &&
        (!instruction || nest.blocks.contains(instruction->getParent()) ||
         recomputed.contains(instruction)))
      return;
    if (inputs.contains(value) || depth == maxRecomputedDepth ||
        !(isRecomputed(value) || divisions.contains(value)) ||
        (mayBeInOtherNest(instruction->getParent()) &&
         any_of(instruction->operand_values(), IsaPred<Instruction>))) {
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
  SmallPtrSet<Value *, 2> divisions;
};
} // namespace

/// Leads each exit of `copy` to stores of the outputs that exist there.
static void addExits(const Nest &nest, Function &copy, ValueToValueMapTy &map,
                     const DominatorTree &dominators,
                     SmallVectorImpl<BasicBlock *> *fatalExits) {
  IRBuilder<> builder(BasicBlock::Create(copy.getContext(), "end", &copy));
  BasicBlock *end = builder.GetInsertBlock();
  builder.CreateRet(builder.getTrue());
  for (auto [number, edge] : enumerate(nest.exits)) {
    builder.SetInsertPoint(
        BasicBlock::Create(copy.getContext(), "exit", &copy, end));
    for (auto [output, slot] :
         zip(nest.outputs, drop_begin(copy.args(), nest.inputs.size())))
      if (dominators.dominates(output->getParent(), edge.first))
        builder.CreateStore(output, &slot);
    if (nest.exits.size() > 1)
      builder.CreateStore(builder.getInt32(number),
                          copy.getArg(copy.arg_size() - 1));
    builder.CreateBr(end);
    if (fatalExits &&
        isFatal(*edge.first->getTerminator()->getSuccessor(edge.second)))
      fatalExits->push_back(builder.GetInsertBlock());
    // The exit may also be the block that enters the nest, so not through
    // `map`.
    cast<BasicBlock>(map[edge.first])
        ->getTerminator()
        ->setSuccessor(edge.second, builder.GetInsertBlock());
  }
}

Function *dspc::copyVerbatim(Nest &nest, FunctionAnalysisManager &fam,
                             SmallVectorImpl<BasicBlock *> *fatalExits,
                             bool reusesInputs) {
  Function &parent = *nest.blocks.front()->getParent();
  Surroundings around(nest, fam.getResult<LoopAnalysis>(parent));
  BasicBlock *header = nest.blocks.front();
  auto isOutside = [&](BasicBlock *block) {
    return !nest.blocks.contains(block);
  };
  // A variable that starts with different values is passed as its own phi.
  SmallVector<PHINode *> merged;
  for (PHINode &phi : header->phis())
    if (!all_equal(map_range(make_filter_range(phi.blocks(), isOutside),
                             [&](BasicBlock *block) {
                               return phi.getIncomingValueForBlock(block);
                             }))) {
      merged.push_back(&phi);
      around.inputs.insert(&phi);
    }
  nest.inputs.assign(around.inputs.begin(), around.inputs.end());
  for (BasicBlock *block : nest.blocks)
    for (Instruction &instruction : *block)
      if (isUsedOutside(instruction, nest))
        nest.outputs.push_back(&instruction);

  ValueToValueMapTy map;
  Function *copy = createCopy(parent, nest.inputs, slotsOf(nest), map);
  IRBuilder<> builder(BasicBlock::Create(parent.getContext(), "entry", copy));
  for (Instruction *instruction : around.recomputed)
    map[instruction] = builder.Insert(instruction->clone());
  // A loop made of gotos is known only by this place.
  builder.CreateBr(header)->setDebugLoc(nest.location);
  copyBlocks(nest.blocks.getArrayRef(), *copy, map);
  for (PHINode &phi : header->phis()) {
    Value *start =
        is_contained(merged, &phi)
            ? copy->getArg(find(nest.inputs, &phi) - nest.inputs.begin())
            : phi.getIncomingValueForBlock(*find_if(phi.blocks(), isOutside));
    auto *own = cast<PHINode>(map[&phi]);
    own->addIncoming(start, &copy->getEntryBlock());
    own->removeIncomingValueIf([&](unsigned i) {
      return i + 1 < own->getNumIncomingValues() &&
             isOutside(own->getIncomingBlock(i));
    });
  }
  addExits(nest, *copy, map, fam.getResult<DominatorTreeAnalysis>(parent),
           fatalExits);
  remapCopies(to_vector(make_pointer_range(*copy)), map);
  if (reusesInputs)
    reuseInputs(nest, *copy, map);
  return copy;
}

static void inlineHelpers(Function &copy, const Function &parent,
                          FunctionAnalysisManager &fam) {
  unsigned inlined = 0;
  inlineCalls(callsIn(copy),
              [&](CallBase &call) {
                bool isTaken = inlined < maxInlinedCalls &&
                               isSmallHelper(call, parent, fam);
                inlined += isTaken ? 1 : 0;
                return isTaken;
              },
              {.mergesAttributes = false});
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

/// Parameters in their order, so that a remark lists them as the source does.
static unsigned rankOf(const Value *input) {
  const auto *parameter = dyn_cast<Argument>(input);
  return parameter ? parameter->getArgNo() : UINT_MAX;
}

/// Returns the copy with its final signature: the inputs still in use, and
/// globals.
static Function *passGlobals(Nest &nest, Function *old, Function &parent,
                             FunctionAnalysisManager &fam) {
  SmallVector<Use *> globalUses = exposeGlobals(*old);
  SmallVector<std::pair<Use *, Value *>> uses;
  for (auto [input, argument] : zip(nest.inputs, old->args()))
    for (Use &use : argument.uses())
      uses.emplace_back(&use, input);
  for (Use *use : globalUses)
    uses.emplace_back(use, use->get());
  SmallVector<Value *, 0> inputs =
      SetVector<Value *>(from_range, make_second_range(uses)).takeVector();
  stable_sort(inputs,
              [](Value *lhs, Value *rhs) { return rankOf(lhs) < rankOf(rhs); });

  ValueToValueMapTy arguments;
  Function *copy = createCopy(parent, inputs, slotsOf(nest), arguments);
  copy->setName(freeName(*parent.getParent(), parent.getName() + ".nest"));
  fam.clear(*old, old->getName());
  copy->splice(copy->begin(), old);
  for (auto [input, argument] : zip(inputs, copy->args()))
    if (isa<Argument, GlobalValue, AllocaInst>(input))
      argument.setName(input->getName());
  for (auto [use, input] : uses)
    use->set(arguments[input]);
  for (auto [from, to] : zip(drop_begin(old->args(), nest.inputs.size()),
                             drop_begin(copy->args(), inputs.size()))) {
    from.replaceAllUsesWith(&to);
    to.addAttr(Attribute::NoAlias);
  }
  nest.inputs.assign(inputs.begin(), inputs.end());
  old->eraseFromParent();
  return copy;
}

/// Says of the pointer arguments what the parent knows: how much can be read,
/// and which are the only way to their object.
static void describePointers(const Nest &nest, Function &copy,
                             AAResults &aliases) {
  bool hasOtherPointers =
      any_of(instructions(copy), [](Instruction &instruction) {
        auto *call = dyn_cast<CallBase>(&instruction);
        return (isa<LoadInst, IntToPtrInst, CallBase>(instruction) &&
                instruction.getType()->isPointerTy()) ||
               (call && isModOrRefSet(call->getMemoryEffects().getModRef(
                            IRMemLocation::Other)));
      });
  auto pointers = to_vector(make_filter_range(nest.inputs, [](Value *input) {
    return input->getType()->isPointerTy();
  }));
  for (auto [input, argument] : zip(nest.inputs, copy.args())) {
    Value *pointer = input;
    if (!pointer->getType()->isPointerTy())
      continue;
    bool mayBeNull = false, mayBeFreed = false;
    uint64_t bytes = pointer->getPointerDereferenceableBytes(
        copy.getDataLayout(), mayBeNull, mayBeFreed);
    if (bytes != 0 && !mayBeNull && isa<GlobalVariable, AllocaInst>(pointer)) {
      argument.addAttr(
          Attribute::getWithDereferenceableBytes(copy.getContext(), bytes));
      argument.addAttr(Attribute::getWithAlignment(
          copy.getContext(),
          pointer->getPointerAlignment(copy.getDataLayout())));
    }
    const auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer));
    if (global && global->isConstant())
      argument.addAttr(Attribute::ReadOnly);
    if ((global && global->isConstant()) ||
        (!hasOtherPointers && all_of(pointers, [&](Value *other) {
          return other == pointer || aliases.isNoAlias(pointer, other);
        })))
      argument.addAttr(Attribute::NoAlias);
  }
}

/// Writes on each call what it does, for the steps that cannot see the callee.
static void summarizeCalls(Function &copy) {
  for (Instruction &instruction : instructions(copy))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && !call->getIntrinsicID())
      if (std::optional<MemoryEffects> effects = summarizeCall(*call)) {
        call->setMemoryEffects(*effects);
        call->setDoesNotThrow();
        call->addFnAttr(Attribute::WillReturn);
      }
}

void dspc::simplifyBranches(Function &copy, FunctionAnalysisManager &fam,
                            bool hoistsCommon) {
  // LLVM would divide on both sides of a test, and count on its back end to
  // undo that. In vectors nothing would, and the division could raise the
  // exception that the test is there to avoid.
  const LoopInfo &loops = fam.getResult<LoopAnalysis>(copy);
  for (Instruction &at : instructions(copy))
    if (loops.getLoopFor(at.getParent()) && rejectsOrdinaryNumbers(at))
      IRBuilder<>(&at).CreateIntrinsic(Intrinsic::sideeffect, {});
  runPasses(
      copy, fam,
      SimplifyCFGPass(SimplifyCFGOptions().hoistCommonInsts(hoistsCommon)),
      LowerSwitchPass());
  if (Function *barrier = Intrinsic::getDeclarationIfExists(
          copy.getParent(), Intrinsic::sideeffect)) {
    for (User *call : make_early_inc_range(barrier->users()))
      if (cast<Instruction>(call)->getFunction() == &copy)
        cast<Instruction>(call)->eraseFromParent();
    if (barrier->use_empty())
      barrier->eraseFromParent();
  }
}

Function *dspc::copyNest(Nest &nest, FunctionAnalysisManager &fam,
                         const RecoverOptions &options) {
  const Rewrites &rewrites = options.rewrites;
  Function &parent = *nest.blocks.front()->getParent();
  SmallVector<BasicBlock *> fatalExits;
  Function *copy =
      copyVerbatim(nest, fam, &fatalExits, rewrites.has(Rewrite::HoistLoads));
  if (rewrites.has(Rewrite::InlineHelpers))
    inlineHelpers(*copy, parent, fam);
  auto fits = [&](CallBase &call) {
    return !options.folding.foldsByItself(*call.getCalledFunction()) &&
           !findObstacleBehind(call, parent, fam, options);
  };
  // A target may only pass the call on, through another pointer.
  for (unsigned round = 0;
       round < maxCallbackDepth && rewrites.has(Rewrite::ResolveCallbacks) &&
       resolveCallbacks(*copy, fits);
       ++round)
    if (rewrites.has(Rewrite::InlineHelpers))
      inlineHelpers(*copy, parent, fam);
  dropHints(*copy);
  if (rewrites.has(Rewrite::ExpandMathCalls))
    expandMathCalls(*copy);
  summarizeCalls(*copy);
  if (options.verifies)
    makeComparable(*copy);

  hoistFixedArrays(*copy);

  // InstCombine is absent on purpose: it turns subscripts into byte offsets.
  fam.invalidate(*copy, PreservedAnalyses::none());
  runPasses(*copy, fam, SROAPass(SROAOptions::ModifyCFG), EarlyCSEPass());
  if (rewrites.has(Rewrite::ExpandMathCalls))
    splitComplexNumbers(*copy, fam);
  if (rewrites.has(Rewrite::AssumeChecks)) {
    assumeChecks(*copy, fatalExits, fam);
    keepAssertsInLine(*copy);
    fam.invalidate(*copy, PreservedAnalyses::none());
  }
  // A machine's own unroller knows its registers.
  if (rewrites.has(Rewrite::SplitSmallArrays) && options.hasVectors)
    splitSmallArrays(*copy, fam);
  dropUnreadArrays(*copy);
  if (rewrites.has(Rewrite::ChainCases))
    chainCases(*copy, fam);
  if (rewrites.has(Rewrite::MergeOffsets))
    mergeOffsets(*copy, fam);
  simplifyBranches(*copy, fam, /*hoistsCommon=*/true);
  options.folding.protect(*copy, nest.inputs);
  if (rewrites.has(Rewrite::ExpandMemoryCalls))
    expandMemoryCalls(*copy, fam);

  copy = passGlobals(nest, copy, parent, fam);
  describePointers(nest, *copy, fam.getResult<AAManager>(parent));
  return copy;
}

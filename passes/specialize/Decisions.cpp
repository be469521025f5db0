//===- Decisions.cpp - What a constant parameter would settle -------------===//
//
// A constant that is only added or stored saves a register, which is not worth
// a copy of the function. One that reaches a test, a stride or a divisor
// without meeting the program's data changes the code.
//
//===----------------------------------------------------------------------===//

#include "passes/specialize/Cloning.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace dspc;

using Values = SmallSetVector<Value *, 16>;

static bool isArithmetic(const Value *value) {
  return isa<BinaryOperator, UnaryOperator, CastInst, SelectInst, PHINode,
             FreezeInst, GetElementPtrInst, ExtractValueInst, MinMaxIntrinsic,
             WithOverflowInst>(value);
}

/// Adds what is computed from `values`, as far as `passes` lets it.
static void addUsers(Values &values, function_ref<bool(Value *)> passes) {
  for (size_t done = 0; done < values.size();)
    for (User *user : values[done++]->users())
      if (passes(user))
        values.insert(user);
}

/// The values of `function` that come from memory or from calls.
static Values findData(Function &function) {
  Values data;
  for (Instruction &instruction : instructions(function))
    if (!isArithmetic(&instruction) && !isa<CmpInst, AllocaInst>(instruction) &&
        !instruction.getType()->isVoidTy() &&
        // The length of a walk does not depend on where it starts.
        !instruction.getType()->isPointerTy())
      data.insert(&instruction);
  addUsers(data, [](Value *user) {
    return isArithmetic(user) || isa<CmpInst>(user);
  });
  return data;
}

static bool reachesAddress(Instruction &instruction) {
  Values values;
  values.insert(&instruction);
  addUsers(values, [](Value *user) {
    return isArithmetic(user) && !isa<SelectInst>(user);
  });
  return any_of(values, IsaPred<GetElementPtrInst>);
}

/// Whether `use` is the step of a counter, or the factor of a subscript.
static bool isStride(const Use &use, const LoopInfo &loops) {
  auto &user = *cast<Instruction>(use.getUser());
  if (!loops.getLoopFor(user.getParent()) ||
      !isa<BinaryOperator, GetElementPtrInst>(user))
    return false;
  bool steps = any_of(user.operands(), [&](const Use &other) {
    return &other != &use && isa<PHINode>(other) &&
           is_contained(user.users(), other.get());
  });
  bool scales = user.getOpcode() == Instruction::Mul ||
                user.getOpcode() == Instruction::Shl;
  return (steps || scales) && reachesAddress(user);
}

static bool settles(const Use &use, const Values &data, const LoopInfo &loops) {
  auto *user = cast<Instruction>(use.getUser());
  if (isa<BranchInst, SwitchInst>(user))
    return true;
  if (isa<CmpInst>(user))
    return !data.contains(user);
  if (auto *block = dyn_cast<MemIntrinsic>(user))
    return &use == &block->getLengthUse();
  if (user->isIntDivRem())
    return use.getOperandNo() == 1;
  return isStride(use, loops);
}

Decisions::Reach Decisions::reachThrough(CallBase &call, unsigned index) {
  Function *callee = definedCallee(call);
  if (!callee || index >= callee->arg_size() || isLeftAlone(*callee))
    return Reach::Nothing;
  Reach reach = reachOf(*callee->getArg(index));
  if (reach == Reach::Nothing ||
      forecastInlining(call, fam) == Inlining::Likely)
    return reach;
  return whyNotClonable(*callee) ? Reach::Nothing : Reach::OutOfLineCallee;
}

Decisions::Reach Decisions::reachOf(Argument &parameter) {
  // The first answer also ends recursion.
  if (auto [entry, isNew] = known.try_emplace(&parameter, Reach::Nothing);
      !isNew)
    return entry->second;

  Function &function = *parameter.getParent();
  Values data = findData(function), derived;
  derived.insert(&parameter);
  addUsers(derived, [&](Value *user) {
    return isArithmetic(user) && !data.contains(user);
  });

  const LoopInfo &loops = fam.getResult<LoopAnalysis>(function);
  Reach reach = Reach::Nothing;
  for (Value *value : derived)
    for (Use &use : value->uses()) {
      auto *call = dyn_cast<CallBase>(use.getUser());
      if (settles(use, data, loops))
        reach = std::max(reach, Reach::OwnBody);
      else if (call && call->isArgOperand(&use))
        reach =
            std::max(reach, reachThrough(*call, call->getArgOperandNo(&use)));
    }
  return known[&parameter] = reach;
}

bool Decisions::needsClone(CallBase &call, unsigned index) {
  Reach reach = reachOf(*call.getCalledFunction()->getArg(index));
  return reach == Reach::OutOfLineCallee ||
         (reach == Reach::OwnBody &&
          forecastInlining(call, fam) != Inlining::Likely);
}

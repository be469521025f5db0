//===- KnownValues.cpp - The values that LLVM may come to know ------------===//

#include "passes/prepare/KnownValues.h"
#include "passes/prepare/Candidates.h"

#include "passes/prepare/Calls.h"
#include "passes/prepare/Recurrences.h"
#include "passes/prepare/Unrolling.h"
#include "support/Markers.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;
using namespace dspc;

/// Whether `global` is, or may turn out to be, a table of constants.
static bool isTable(const GlobalVariable &global) {
  if (!global.hasDefinitiveInitializer())
    return false;
  if (global.isConstant() || !global.hasLocalLinkage())
    return global.isConstant();
  GlobalStatus status;
  if (GlobalStatus::analyzeGlobal(&global, status))
    return !global.getInitializer()->isNullValue();
  return status.StoredType != GlobalStatus::Stored;
}

static auto objectsOf(const Value *pointer) {
  SmallVector<const Value *> found;
  getUnderlyingObjects(pointer, found, nullptr, /*MaxLookup=*/0);
  SmallVector<PointerUnion<const Value *, const MDNode *>> objects;
  for (const Value *object : found)
    if (const auto *load = dyn_cast<LoadInst>(object))
      objects.emplace_back(load->getMetadata(LLVMContext::MD_tbaa));
    else
      objects.emplace_back(object);
  return objects;
}

bool dspc::mayPointIntoTable(const Value *pointer) {
  return any_of(objectsOf(pointer), [](auto object) {
    const auto *global = dyn_cast_if_present<GlobalVariable>(
        dyn_cast_if_present<const Value *>(object));
    return global && isTable(*global);
  });
}

static bool shareFile(const GlobalObject &one, const GlobalObject &other) {
  return one.getMetadata(fileMetadataName) ==
         other.getMetadata(fileMetadataName);
}

KnownValues::KnownValues(Module &module, FunctionAnalysisManager &fam,
                         Horizon horizon)
    : fam(fam), horizon(horizon) {
  for (const GlobalVariable &global : module.globals())
    if (isTable(global))
      values[&global] = Knowledge::Any;
  SmallVector<Function *> order = calleesFirst(module);
  erase_if(order, std::mem_fn(&Function::isDeclaration));
  for (Function *function : order) {
    // A call through a pointer may become a direct one.
    if (function->hasAddressTaken() || mayBeCalledAtLink(*function))
      for (const Argument &parameter : function->args())
        if (!parameter.getType()->isPointerTy())
          values[&parameter] = Knowledge::Any;
    prepare(*function);
  }
  solve(std::move(order));
}

KnownValues::KnownValues(Function &copy, ArrayRef<Knowledge> inputs,
                         FunctionAnalysisManager &fam)
    : fam(fam), horizon(Horizon::Copy) {
  for (auto [parameter, input] : zip(copy.args(), inputs))
    values[&parameter] =
        parameter.getType()->isIntegerTy() ? Knowledge::Any : input;
  for (Instruction &instruction : instructions(copy)) {
    for (Value *operand : instruction.operands())
      if (isa<Constant>(operand) && operand->getType()->isPointerTy() &&
          mayPointIntoTable(operand))
        values[getUnderlyingObject(operand)] = Knowledge::Any;
    if (isa<LoadInst>(instruction) && instruction.getType()->isIntegerTy() &&
        loopsBehind(&instruction, loopsOf(instruction)).empty())
      values[&instruction] = Knowledge::Any;
  }
  prepare(copy);
  solve({&copy});
}

const LoopInfo &KnownValues::loopsOf(const Instruction &instruction) const {
  return fam.getResult<LoopAnalysis>(
      const_cast<Function &>(*instruction.getFunction()));
}

Function *KnownValues::calleeOf(const Value &call) const {
  Function *callee = horizon == Horizon::Copy ? nullptr : definedCallee(call);
  return callee && (horizon == Horizon::Program ||
                    shareFile(*callee, *cast<CallBase>(call).getFunction()))
             ? callee
             : nullptr;
}

void KnownValues::prepare(Function &function) {
  findEqualities(function, fam, tested);
  for (Instruction &at : instructions(function))
    if (calleeOf(at) &&
        (horizon == Horizon::Program ||
         forecastInlining(cast<CallBase>(at), fam) != Inlining::Unlikely))
      inlinable.insert(&at);
}

void KnownValues::solve(SmallVector<Function *> functions) {
  // Up and down by turns, so that knowledge crosses a chain in one sweep.
  while (std::exchange(changed, false)) {
    std::ranges::reverse(functions);
    for (Function *function : functions) {
      for (const Loop *loop :
           fam.getResult<LoopAnalysis>(*function).getLoopsInPreorder())
        if (!writtenOut.contains(loop) &&
            (horizon == Horizon::Copy || mayBeWrittenOut(*loop, fam, *this)))
          changed |= writtenOut.insert(loop).second;
      for (const Instruction &instruction : instructions(function))
        visit(instruction);
    }
  }
}

Knowledge KnownValues::of(const Value *value) const {
  const auto *constant = dyn_cast<Constant>(value);
  if (!constant)
    return values.lookup(value);
  if (constant->getType()->isPointerTy())
    return values.lookup(getUnderlyingObject(constant));
  return constant->isZeroValue() || isa<UndefValue>(constant) ? Knowledge::Zero
                                                              : Knowledge::Any;
}

Knowledge KnownValues::at(const Use &use) const {
  const auto &user = *cast<Instruction>(use.getUser());
  if (const Value *equal = tested.lookup(&use))
    return std::max(of(use), of(equal));
  if (const auto *global =
          isa<Constant>(use) && use->getType()->isPointerTy()
              ? dyn_cast<GlobalVariable>(getUnderlyingObject(use))
              : nullptr;
      global && global->isConstant() && horizon == Horizon::File &&
      !shareFile(*global, *user.getFunction()))
    return Knowledge::None;
  return of(use);
}

bool KnownValues::fillsMemory(const Function &function) const {
  auto objects = stored.find(&function);
  return objects != stored.end() &&
         any_of(objects->second, [](const auto &entry) {
           return !isa_and_present<AllocaInst>(
                      dyn_cast_if_present<const Value *>(entry.first)) &&
                  any_of(entry.second, [](const auto &part) {
                    return !part.first.loop && part.second == Knowledge::Any;
                  });
         });
}

bool KnownValues::leavesKnowledge(const Loop &loop) const {
  auto leaves = [&](const Instruction &at) {
    if (isa<StoreInst>(at))
      return of(at.getOperand(0)) == Knowledge::Any &&
             !partAt(at.getOperandUse(1)).loop;
    const Function *callee = calleeOf(at);
    return (callee && inlinable.contains(&at) && fillsMemory(*callee)) ||
           (of(&at) == Knowledge::Any &&
            any_of(at.users(), [&](const User *by) {
              return !loop.contains(cast<Instruction>(by));
            }));
  };
  return writtenOut.contains(&loop) &&
         any_of(loop.blocks(), [&](const BasicBlock *block) {
           return any_of(*block, leaves);
         });
}

KnownValues::Part KnownValues::partAt(const Use &pointer) const {
  const auto &access = *cast<Instruction>(pointer.getUser());
  const LoopInfo &loops = loopsOf(access);
  Part part = {loops.getLoopFor(access.getParent())};
  if (part.loop) {
    auto moving = loopsBehind(pointer, loops);
    while (part.loop &&
           (writtenOut.contains(part.loop) || !moving.contains(part.loop)))
      part.loop = part.loop->getParentLoop();
  }
  if (getLoadStorePointerOperand(&access) == pointer) {
    part.type = getLoadStoreType(&access);
    const MDNode *tag = access.getMetadata(LLVMContext::MD_tbaa);
    if (tag && tag->getOperand(0) != tag->getOperand(1))
      part.field = tag;
  }
  return part;
}

const KnownValues::Contents &KnownValues::contentsOf(const Memory &memory,
                                                     const Function *function,
                                                     Object object) {
  static const Contents nothing;
  auto objects = memory.find(function);
  if (objects == memory.end())
    return nothing;
  auto entry = objects->second.find(object);
  return entry == objects->second.end() ? nothing : entry->second;
}

KnownValues::Contents KnownValues::contentsAt(const Use &pointer) const {
  Contents found;
  // A table is known throughout.
  if (Knowledge known = at(pointer); known == Knowledge::Any)
    found[{}] = known;
  const Function *function =
      cast<Instruction>(pointer.getUser())->getFunction();
  std::optional<Part> own;
  auto agree = [](const auto *one, const auto *other) {
    return !one || !other || one == other;
  };
  for (Object object : objectsOf(pointer))
    for (const Memory *memory : {&stored, &given})
      for (auto [part, what] : contentsOf(*memory, function, object)) {
        own = own ? own : partAt(pointer);
        if (part.loop == own->loop && agree(part.type, own->type) &&
            agree(part.field, own->field)) {
          Knowledge &slot = found[{nullptr, part.type, part.field}];
          slot = std::max(slot, what);
        }
      }
  return found;
}

Knowledge KnownValues::read(const Use &pointer) const {
  Knowledge most = Knowledge::None;
  for (auto [part, what] : contentsAt(pointer))
    most = std::max(most, what);
  return most;
}

void KnownValues::add(Contents &to, const Contents &contents) {
  for (auto [part, what] : contents)
    if (!part.loop)
      raise(to[part], what);
}

void KnownValues::write(const Use &pointer, const Contents &contents) {
  std::optional<Part> own;
  for (auto [part, what] : contents) {
    if (!isWhole(what) || part.loop)
      continue;
    own = own ? own : partAt(pointer);
    auto &objects = stored[cast<Instruction>(pointer.getUser())->getFunction()];
    for (Object object : objectsOf(pointer))
      raise(objects[object]
                   [own->type ? *own : Part{own->loop, part.type, part.field}],
            what);
  }
}

void KnownValues::visitCall(const CallBase &call, const Function &callee) {
  const Function &caller = *call.getFunction();
  raise(values[&call], results.lookup(&callee));
  bool sharesMemory = mayBeInlined(call);
  for (auto [parameter, argument] : zip(callee.args(), call.args())) {
    Knowledge passed = at(argument);
    raise(values[&parameter], passed);
    if (sharesMemory && parameter.getType()->isPointerTy()) {
      add(given[&callee][&parameter], contentsAt(argument));
      write(argument, Contents(stored[&callee][&parameter]));
    }
  }
  auto shareGlobals = [&](const auto &from, auto &to) {
    for (const auto &[object, contents] : from)
      if (const auto *value = dyn_cast_if_present<const Value *>(object);
          !value || isa<GlobalValue>(value))
        add(to[object], contents);
  };
  if (sharesMemory && &caller != &callee) {
    shareGlobals(stored[&callee], stored[&caller]);
    shareGlobals(stored[&caller], given[&callee]);
    shareGlobals(given[&caller], given[&callee]);
  }
}

Knowledge KnownValues::merge(const Instruction &choice) {
  const BasicBlock *block = choice.getParent();
  const Loop *loop = isa<PHINode>(choice) && loopsOf(choice).isLoopHeader(block)
                         ? loopsOf(choice).getLoopFor(block)
                         : nullptr;
  Knowledge most = Knowledge::None, next = Knowledge::None;
  bool isPartial = false;
  for (const Use &use :
       drop_begin(choice.operands(), isa<SelectInst>(choice) ? 1 : 0)) {
    Knowledge known = at(use);
    most = std::max(most, known);
    isPartial |= !isWhole(known);
    if (loop && loop->contains(cast<PHINode>(choice).getIncomingBlock(use)))
      next = std::max(next, known);
  }
  // A value that no longer changes after a few iterations has them peeled.
  if (loop)
    return writtenOut.contains(loop)     ? most
           : next == Knowledge::InOneArm ? Knowledge::None
                                         : next;

  const Value *condition = choice.getOperand(0);
  if (isa<PHINode>(choice)) {
    const DomTreeNode *node =
        fam.getResult<DominatorTreeAnalysis>(
               const_cast<Function &>(*choice.getFunction()))
            .getNode(block);
    if (!node)
      return Knowledge::None;
    condition = node->getIDom()->getBlock()->getTerminator()->getOperand(0);
  }
  if (!isPartial || isWhole(of(condition)))
    return most;
  if (most <= Knowledge::Zero)
    return Knowledge::None;
  // LLVM may copy a loop for each outcome of a test that does not change in it.
  const Loop *around = loopsOf(choice).getLoopFor(block);
  return around && !loopsBehind(condition, loopsOf(choice)).contains(around)
             ? most
             : Knowledge::InOneArm;
}

Knowledge KnownValues::compute(const Instruction &instruction) {
  if (isa<LoadInst>(instruction))
    return instruction.isVolatile() ? Knowledge::None
                                    : read(instruction.getOperandUse(0));
  if (isa<AllocaInst>(instruction))
    return Knowledge::None;
  if (isa<PHINode, SelectInst>(instruction))
    return merge(instruction);
  const auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (call && (!callee || !canConstantFoldCallTo(call, callee)))
    return Knowledge::None;

  Knowledge least = Knowledge::Any, most = Knowledge::None;
  bool hasKnownVariable = false, hasArm = false;
  for (const Use &operand : call ? call->args() : instruction.operands()) {
    Knowledge known = at(operand);
    least = std::min(least, known);
    most = std::max(most, known);
    hasKnownVariable |= isWhole(known) && !isa<Constant>(operand);
    hasArm |= known == Knowledge::InOneArm;
  }
  if (isa<InsertElementInst, InsertValueInst>(instruction))
    return most;
  // A truth value is a choice between two constants.
  if (isa<ZExtInst, SExtInst, UIToFPInst>(instruction) &&
      instruction.getOperand(0)->getType()->isIntegerTy(1) && !isWhole(most))
    return Knowledge::InOneArm;
  if (least != Knowledge::None && hasArm)
    return isa<GetElementPtrInst>(instruction) ? Knowledge::None
                                               : Knowledge::InOneArm;
  if (least != Knowledge::None && isa<GetElementPtrInst>(instruction))
    return at(instruction.getOperandUse(0));
  if (least != Knowledge::None)
    return isa<CmpInst>(instruction) || call ? Knowledge::Any : most;

  switch (instruction.getOpcode()) {
  // A variable that is 0, or a divisor of 1, makes the other operand moot.
  case Instruction::Mul:
  case Instruction::And:
  case Instruction::SRem:
  case Instruction::URem:
    return hasKnownVariable ? Knowledge::Zero : Knowledge::None;
  // A counter's distance from its start is known even if the start is not.
  case Instruction::Sub: {
    auto counts = [&](const Value *operand) {
      if (const auto *address = dyn_cast<PtrToIntInst>(operand))
        operand = address->getPointerOperand();
      const auto *phi = dyn_cast<PHINode>(operand);
      return (phi &&
              writtenOut.contains(loopsOf(*phi).getLoopFor(phi->getParent())) &&
              loopsOf(*phi).isLoopHeader(phi->getParent()));
    };
    return any_of(instruction.operand_values(), counts) ? Knowledge::Any
                                                        : Knowledge::None;
  }
  default:
    return Knowledge::None;
  }
}

void KnownValues::visit(const Instruction &instruction) {
  if (const Function *callee = calleeOf(instruction)) {
    visitCall(cast<CallBase>(instruction), *callee);
  } else if (isa<StoreInst>(instruction)) {
    const Use &value = instruction.getOperandUse(0);
    write(instruction.getOperandUse(1),
          {{{}, value->getType()->isPointerTy() ? read(value) : at(value)}});
  } else if (const auto *copy = dyn_cast<MemTransferInst>(&instruction)) {
    write(copy->getRawDestUse(), contentsAt(copy->getRawSourceUse()));
  } else if (const auto *fill = dyn_cast<MemSetInst>(&instruction)) {
    write(fill->getRawDestUse(), {{{}, at(fill->getValueUse())}});
  } else if (isa<ReturnInst>(instruction)) {
    for (const Use &result : instruction.operands())
      raise(results[instruction.getFunction()], at(result));
  } else if (!instruction.getType()->isVoidTy()) {
    Knowledge known = compute(instruction);
    raise(values[&instruction], known);
  }
}

const SmallVector<int64_t> &KnownValues::candidatesOf(Value *variable) const {
  auto [entry, isNew] = candidates.try_emplace(variable);
  if (isNew)
    entry->second = findCandidates(variable);
  return entry->second;
}

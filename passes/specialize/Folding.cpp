//===- Folding.cpp - Operations that round differently when folded --------===//
//
// LLVM folds `llvm.fmuladd` as fused if all operands are constants and as
// unfused if only the factors are, whatever the processor would do. It folds
// `sinf` in double precision, and rewrites `pow` when one operand is a
// constant. A clone gives LLVM constants that clang does not have: its
// arguments, the counters of the loops that it can now unroll, and through
// those the contents of tables and of arrays that it has just filled.
//
// So this finds every value that LLVM might come to know, as if all arguments
// were propagated and all loops unrolled.
//
//===----------------------------------------------------------------------===//

#include "passes/specialize/Cloning.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

#include <map>

using namespace llvm;
using namespace dspc;

namespace {
/// The most that LLVM could learn of a value, or of what a pointer points to.
/// Sums start at zero, where no rounding happens, so zero is kept apart.
enum class Knowledge : std::uint8_t { None, Zero, Any };

class KnownValues {
public:
  KnownValues(Module &module, FunctionAnalysisManager &fam);

  Knowledge of(const Value *value) const;
  Knowledge ofResult(const Function &function) const {
    return results.lookup(&function);
  }
  bool mayBeInlined(const CallBase &call) const {
    return inlinable.contains(&call);
  }
  /// Whether `function` stores known values outside its own frame.
  bool fillsMemory(const Function &function) const;

private:
  void visit(const Instruction &instruction);
  void visitCall(const CallBase &call, const Function &callee);
  Knowledge compute(const Instruction &instruction);
  Knowledge read(const Value *pointer, const Function &reader);
  void write(const Value *pointer, const Function &writer, Knowledge what);
  void raise(Knowledge &slot, Knowledge to) {
    changed |= to > slot;
    slot = std::max(slot, to);
  }

  DenseMap<const Value *, Knowledge> values;
  DenseMap<const Function *, Knowledge> results;
  /// What each function sees being stored to each object.
  std::map<const Function *, DenseMap<const Value *, Knowledge>> stored;
  /// The calls across which stores may be forwarded to loads.
  SmallPtrSet<const Value *, 32> inlinable;
  bool changed = true;
};
} // namespace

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

/// Null stands for all objects that are reached through loaded pointers.
static SmallVector<const Value *> objectsOf(const Value *pointer) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  for (const Value *&object : objects)
    if (!isa<Argument>(object) && !isIdentifiedObject(object))
      object = nullptr;
  return objects;
}

KnownValues::KnownValues(Module &module, FunctionAnalysisManager &fam) {
  for (const GlobalVariable &global : module.globals())
    if (isTable(global))
      values[&global] = Knowledge::Any;
  for (Function &function : module) {
    // A call through a pointer may become a direct one.
    if (function.hasAddressTaken())
      for (const Argument &parameter : function.args())
        if (!parameter.getType()->isPointerTy())
          values[&parameter] = Knowledge::Any;
    for (Instruction &call : instructions(function))
      if (definedCallee(call) &&
          forecastInlining(cast<CallBase>(call), fam) != Inlining::Unlikely)
        inlinable.insert(&call);
  }
  // Up and down by turns, so that knowledge crosses a chain in one sweep.
  SmallVector<Function *> order = calleesFirst(module);
  while (std::exchange(changed, false)) {
    std::ranges::reverse(order);
    for (const Function *function : order)
      for (const Instruction &instruction : instructions(function))
        visit(instruction);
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

bool KnownValues::fillsMemory(const Function &function) const {
  auto objects = stored.find(&function);
  return objects != stored.end() &&
         any_of(objects->second, [](const auto &entry) {
           return entry.second == Knowledge::Any &&
                  !isa_and_present<AllocaInst>(entry.first);
         });
}

Knowledge KnownValues::read(const Value *pointer, const Function &reader) {
  Knowledge most = of(pointer);
  if (pointer->getType()->isPointerTy())
    for (const Value *object : objectsOf(pointer))
      most = std::max(most, stored[&reader].lookup(object));
  return most;
}

void KnownValues::write(const Value *pointer, const Function &writer,
                        Knowledge what) {
  if (what != Knowledge::None)
    for (const Value *object : objectsOf(pointer))
      raise(stored[&writer][object], what);
}

void KnownValues::visitCall(const CallBase &call, const Function &callee) {
  const Function &caller = *call.getFunction();
  raise(values[&call], ofResult(callee));
  bool sharesMemory = mayBeInlined(call);
  for (auto [parameter, argument] : zip(callee.args(), call.args())) {
    Knowledge passed = of(argument);
    raise(values[&parameter], passed);
    if (sharesMemory && parameter.getType()->isPointerTy()) {
      write(&parameter, callee, read(argument, caller));
      write(argument, caller, stored[&callee].lookup(&parameter));
    }
  }
  auto shareGlobals = [&](const Function &from, const Function &to) {
    for (auto [object, what] : stored[&from])
      if (!object || isa<GlobalValue>(object))
        raise(stored[&to][object], what);
  };
  if (sharesMemory && &caller != &callee) {
    shareGlobals(caller, callee);
    shareGlobals(callee, caller);
  }
}

Knowledge KnownValues::compute(const Instruction &instruction) {
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return load->isVolatile()
               ? Knowledge::None
               : read(load->getPointerOperand(), *load->getFunction());
  if (isa<AllocaInst>(instruction))
    return Knowledge::None;
  const auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (call && (!callee || !canConstantFoldCallTo(call, callee)))
    return Knowledge::None;

  Knowledge least = Knowledge::Any, most = Knowledge::None;
  bool hasKnownVariable = false;
  for (const Use &operand : call ? call->args() : instruction.operands()) {
    if (isa<SelectInst>(instruction) && operand.getOperandNo() == 0)
      continue;
    Knowledge known = of(operand);
    least = std::min(least, known);
    most = std::max(most, known);
    hasKnownVariable |= known != Knowledge::None && !isa<Constant>(operand);
  }
  if (isa<PHINode, SelectInst, InsertElementInst, InsertValueInst>(instruction))
    return most;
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
  case Instruction::Sub:
    return any_of(instruction.operands(), IsaPred<PHINode, PtrToIntInst>)
               ? Knowledge::Any
               : Knowledge::None;
  default:
    return Knowledge::None;
  }
}

void KnownValues::visit(const Instruction &instruction) {
  const Function &function = *instruction.getFunction();
  if (const Function *callee = definedCallee(instruction)) {
    visitCall(cast<CallBase>(instruction), *callee);
  } else if (const auto *store = dyn_cast<StoreInst>(&instruction)) {
    write(store->getPointerOperand(), function,
          read(store->getValueOperand(), function));
  } else if (const auto *block = dyn_cast<MemIntrinsic>(&instruction)) {
    // The second operand is the source of a copy and the byte of a fill.
    write(block->getRawDest(), function,
          read(block->getArgOperand(1), function));
  } else if (const auto *exit = dyn_cast<ReturnInst>(&instruction)) {
    if (const Value *result = exit->getReturnValue())
      raise(results[&function], of(result));
  } else if (!instruction.getType()->isVoidTy()) {
    Knowledge known = compute(instruction);
    raise(values[&instruction], known);
  }
}

/// The name of the operation that `instruction` is, if folding can change its
/// result.
static StringRef fragileName(const Instruction &instruction,
                             const TargetLibraryInfo &library) {
  static constexpr StringLiteral exact[] = {
      "ceil",      "copysign", "fabs",   "floor", "fma",     "fmax",
      "fmin",      "fmod",     "frexp",  "ldexp", "maximum", "maxnum",
      "minimum",   "minnum",   "modf",   "rint",  "round",   "roundeven",
      "nearbyint", "sqrt",     "scalbn", "trunc"};
  const auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || call->arg_empty())
    return {};
  if (callee->getIntrinsicID() == Intrinsic::is_constant)
    return "__builtin_constant_p";
  if (!call->getArgOperand(0)->getType()->isFPOrFPVectorTy() ||
      call->getType()->isIntOrIntVectorTy() || callee->isTargetIntrinsic())
    return {};

  StringRef name = callee->getName();
  LibFunc which = NotLibFunc;
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  else if (!library.getLibFunc(*callee, which))
    return {};
  bool hasSuffix = name.ends_with("f") || name.ends_with("l");
  if (is_contained(exact, name) ||
      (hasSuffix && is_contained(exact, name.drop_back())))
    return {};
  return name;
}

static bool mayFold(const CallBase &call, const KnownValues &known) {
  auto isKnown = [&](const Value *value) {
    return known.of(value) == Knowledge::Any;
  };
  if (call.getIntrinsicID() == Intrinsic::fmuladd)
    return isKnown(call.getArgOperand(0)) && isKnown(call.getArgOperand(1));
  // Clang has the literal operands too.
  bool seesZero = call.getIntrinsicID() == Intrinsic::is_constant;
  return any_of(call.args(), [&](const Value *operand) {
    return !isa<Constant>(operand) &&
           (isKnown(operand) ||
            (seesZero && known.of(operand) == Knowledge::Zero));
  });
}

/// The functions that hold an operation which may fold.
static ExposureMap
findFoldable(ArrayRef<std::pair<const CallBase *, StringRef>> fragile,
             const KnownValues &known) {
  ExposureMap found;
  for (auto [call, name] : fragile)
    if (mayFold(*call, known))
      found.try_emplace(
          call->getFunction(),
          Exposure{name == "fmuladd" ? "" : name.str(), call->getDebugLoc()});
  return found;
}

/// Pairs of functions in which the second is exposed if the first is.
using Edges = SmallVector<std::pair<const Function *, const Function *>>;

static void spread(ExposureMap &exposures, const Edges &edges) {
  for (bool changed = true; std::exchange(changed, false);)
    for (auto [from, to] : edges)
      if (exposures.contains(from) && !exposures.contains(to)) {
        exposures.try_emplace(to, exposures.lookup(from));
        changed = true;
      }
}

/// Whether what a caller knows can get into the callee.
static bool informsCallee(const CallBase &call, const KnownValues &known) {
  return known.mayBeInlined(call) || any_of(call.args(), [&](const Use &use) {
           return !isa<Constant>(use) && known.of(use) != Knowledge::None;
         });
}

Exposures dspc::findExposures(Module &module, FunctionAnalysisManager &fam) {
  SmallVector<std::pair<const CallBase *, StringRef>> fragile;
  for (Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (StringRef name = fragileName(
              instruction, fam.getResult<TargetLibraryAnalysis>(function));
          !name.empty())
        fragile.emplace_back(cast<CallBase>(&instruction), name);
  if (fragile.empty())
    return {ExposureMap(), ExposureMap()};

  KnownValues known(module, fam);
  Edges throughArguments, throughInlining, throughResults;
  auto connect = [&](CallBase &call) {
    Function *caller = call.getFunction(), *callee = definedCallee(call);
    // Null stands for whatever a function pointer may turn out to be.
    bool mayResolve =
        call.isIndirectCall() && !isa<LoadInst>(call.getCalledOperand());
    if (mayResolve || (callee && informsCallee(call, known)))
      throughArguments.emplace_back(callee, caller);
    if (!callee)
      return;
    bool hasResult = known.of(&call) == Knowledge::Any && !call.use_empty();
    if (hasResult)
      throughResults.emplace_back(caller, callee);
    // The clone will be inlined, and the original might not have been.
    if ((hasResult || known.fillsMemory(*callee)) &&
        forecastInlining(call, fam) == Inlining::Possible)
      throughInlining.emplace_back(caller, callee);
  };
  for (Function &function : module) {
    if (function.hasAddressTaken())
      throughArguments.emplace_back(&function, nullptr);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        connect(*call);
  }

  Exposures exposures = {findFoldable(fragile, known), ExposureMap()};
  spread(exposures.byAnyClone, throughArguments);
  spread(exposures.byAnyClone, throughInlining);
  exposures.byResult = exposures.byAnyClone;
  spread(exposures.byResult, throughResults);
  return exposures;
}

/// Results cross calls before any loop is unrolled or any store forwarded, and
/// a phi that is left in a clone merges different values.
static bool staysVariable(const Value *value) {
  const auto *load = dyn_cast<LoadInst>(value);
  if (!load)
    return isa<PHINode>(value);
  return load->isVolatile() ||
         none_of(objectsOf(load->getPointerOperand()), [](const Value *object) {
           const auto *global = dyn_cast_if_present<GlobalVariable>(object);
           return global ? isTable(*global)
                         : !isa_and_present<AllocaInst>(object);
         });
}

bool dspc::mayReturnConstant(const Function &clone) {
  return any_of(clone, [](const BasicBlock &block) {
    const auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
    if (!exit || !exit->getReturnValue())
      return false;
    SmallSetVector<const Value *, 16> sources;
    sources.insert(exit->getReturnValue());
    for (size_t done = 0; done < sources.size();)
      if (const auto *step = dyn_cast<Instruction>(sources[done++]))
        sources.insert_range(step->operand_values());
    return none_of(sources, staysVariable);
  });
}

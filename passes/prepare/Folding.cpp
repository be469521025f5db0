//===- Folding.cpp - Results that depend on how LLVM compiles them --------===//

#include "passes/prepare/Folding.h"

#include "passes/prepare/Calls.h"
#include "passes/prepare/Recurrences.h"
#include "support/OptOut.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace dspc;

/// The name of the operation that `instruction` is, if folding can change its
/// result.
static StringRef inexactName(const Instruction &instruction,
                             const TargetLibraryInfo &library) {
  static constexpr StringLiteral exact[] = {
      "arithmetic", "ceil",      "copysign", "fabs",   "floor", "fma",
      "fmax",       "fmin",      "fmod",     "frexp",  "ldexp", "maximum",
      "maxnum",     "minimum",   "minnum",   "modf",   "rint",  "round",
      "roundeven",  "nearbyint", "sqrt",     "scalbn", "trunc"};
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

bool dspc::mayFoldInexactly(const Instruction &instruction,
                            const TargetLibraryInfo &library) {
  return !inexactName(instruction, library).empty();
}

static bool hasFeature(const Function &function, StringRef feature) {
  return is_contained(
      split(function.getFnAttribute("target-features").getValueAsString(), ','),
      feature);
}

static bool isSurelyUnfused(const Function &function) {
  return function.getParent()->getTargetTriple().isX86() &&
         !hasFeature(function, "+fma") && !hasFeature(function, "+fma4");
}

/// A product with a small power of two has nothing to round.
static bool scalesExactly(const Value *factor) {
  constexpr int maxExponent = 16;
  const auto *literal = dyn_cast<ConstantFP>(factor);
  int exponent = literal ? literal->getValue().getExactLog2Abs() : INT_MIN;
  return exponent >= -maxExponent && exponent <= maxExponent;
}

/// Whether each constant that `base` can be is one for whose powers LLVM has no
/// other formula, as it has for 1, 2 and 10.
static bool isOrdinaryBase(const Value *base) {
  const auto *parameter = dyn_cast<Argument>(base);
  auto passesOrdinary = [&](const Use &use) {
    const auto *call = dyn_cast<CallBase>(use.getUser());
    const auto *literal =
        call && call->isCallee(&use) && parameter->getArgNo() < call->arg_size()
            ? dyn_cast<ConstantFP>(call->getArgOperand(parameter->getArgNo()))
            : nullptr;
    return literal && literal->getValue().isNormal() &&
           literal->getValue().getExactLog2Abs() == INT_MIN &&
           !literal->isExactlyValue(10);
  };
  return parameter && !mayBeCalledAtLink(*parameter->getParent()) &&
         all_of(parameter->getParent()->uses(), passesOrdinary);
}

/// Whether `known` allows LLVM to fold `call`, which it would do inexactly.
static bool mayFold(const CallBase &call, const KnownValues &known) {
  auto isKnown = [&](const Use &use) {
    return known.at(use) == Knowledge::Any;
  };
  bool isContraction = call.getIntrinsicID() == Intrinsic::fmuladd;
  if (isContraction && any_of(drop_end(call.args()), scalesExactly))
    return false;
  if (isa<IntrinsicInst>(call) &&
      any_of(call.args(),
             [&](const Use &use) {
               return known.at(use) == Knowledge::InOneArm;
             }) &&
      all_of(call.args(), [&](const Use &use) {
        return known.at(use) >= Knowledge::InOneArm;
      }))
    return true;
  if (isContraction)
    return all_of(
        drop_end(call.args(), isSurelyUnfused(*call.getFunction()) ? 0 : 1),
        isKnown);
  if (StringRef name = call.getCalledFunction()->getName();
      (name == "pow" || name == "powf") && call.arg_size() == 2 &&
      !isa<Constant>(call.getArgOperand(1)) &&
      !isKnown(call.getArgOperandUse(1)) && !call.hasApproxFunc() &&
      isOrdinaryBase(call.getArgOperand(0)))
    return false;
  // Every copy has the literal operands too.
  bool seesZero = call.getIntrinsicID() == Intrinsic::is_constant;
  return any_of(call.args(), [&](const Use &use) {
    return !isa<Constant>(use) &&
           (isKnown(use) || (seesZero && known.at(use) == Knowledge::Zero));
  });
}

/// Whether `instruction` runs on the x87, with more precision than its type has
/// for as long as its result stays in a register.
static bool hasExcessPrecision(const Instruction &instruction) {
  const Function &function = *instruction.getFunction();
  Type *type = instruction.getType();
  return isa<BinaryOperator, CastInst, CallInst>(instruction) &&
         (type->isFloatTy() || type->isDoubleTy()) &&
         function.getParent()->getTargetTriple().getArch() == Triple::x86 &&
         !hasFeature(function, type->isFloatTy() ? "+sse" : "+sse2");
}

/// Whether a pragma lets clang's vectorizer reorder a sum that `loop` may have.
static bool hasLooseSum(const Loop &loop, const LoopInfo &loops) {
  if (!getBooleanLoopAttribute(&loop, "llvm.loop.vectorize.enable") &&
      getIntLoopAttribute(&loop, "llvm.loop.vectorize.width") <= 1)
    return false;
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &at) {
      if (isa<PHINode>(at) && block == loop.getHeader())
        return at.getType()->isFloatingPointTy();
      // A sum in memory moves to a register, also from a helper.
      if (isa<StoreInst>(at))
        return at.getOperand(0)->getType()->isFloatingPointTy() &&
               !loopsBehind(at.getOperand(1), loops).contains(&loop);
      const Function *callee = definedCallee(at);
      return callee && any_of(instructions(callee), [](const Instruction &in) {
               return isa<StoreInst>(in) &&
                      in.getOperand(0)->getType()->isFloatingPointTy();
             });
    });
  });
}

static std::string inLine(const DebugLoc &place) {
  return place ? " in line " + std::to_string(place.getLine()) : "";
}

void Folding::findExposed(Function &function) {
  auto expose = [&](const Instruction &at, const Twine &why) {
    StringRef text = StringSaver(texts).save(why);
    exposed.try_emplace(&at, text);
    inFunction.try_emplace(&function, text);
  };
  const LoopInfo &loops = fam.getResult<LoopAnalysis>(function);
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (hasLooseSum(*loop, loops))
      for (const BasicBlock *block : loop->blocks())
        for (const Instruction &at : *block)
          expose(at, "a pragma lets clang reorder the sum" +
                         inLine(loop->getStartLoc()) +
                         "; without it, dspc keeps the order and can run sums "
                         "side by side");

  for (const Instruction &at : instructions(function)) {
    if (hasExcessPrecision(at)) {
      expose(at, "the x87 rounds the arithmetic" + inLine(at.getDebugLoc()) +
                     " when it runs out of registers; pass -msse2 "
                     "-mfpmath=sse");
      bySize.try_emplace(&function, exposed.at(&at));
    }
    StringRef name =
        inexactName(at, fam.getResult<TargetLibraryAnalysis>(function));
    if (name.empty() || !mayFold(cast<CallBase>(at), *known))
      continue;
    bool isContraction = name == "fmuladd";
    expose(at,
           "constants could reach " +
               (isContraction ? "the multiply-add" : "'" + name.str() + "'") +
               inLine(at.getDebugLoc()) +
               ", whose result can differ at compile time" +
               (isContraction ? "; -ffp-contract=off avoids that" : ""));
  }
}

/// Pairs of functions in which the second has a reason if the first has.
using Edges = SmallVector<std::pair<const Function *, const Function *>>;

static void spread(DenseMap<const Function *, StringRef> &reasons,
                   const Edges &edges) {
  for (bool changed = true; std::exchange(changed, false);)
    for (auto [from, to] : edges)
      if (reasons.contains(from))
        changed |= reasons.try_emplace(to, reasons.lookup(from)).second;
}

void Folding::spreadOverCalls(Module &module) {
  Edges toCallers, throughArguments, throughInlining, throughResults,
      intoCallers;
  auto connect = [&](CallBase &call) {
    Function *caller = call.getFunction(), *callee = known->calleeOf(call);
    bool mayResolve =
        call.isIndirectCall() && !isa<LoadInst>(call.getCalledOperand());
    if (mayResolve || callee)
      toCallers.emplace_back(callee, caller);
    if (mayResolve || (callee && (known->mayBeInlined(call) ||
                                  any_of(call.args(), [&](const Use &use) {
                                    return !isa<Constant>(use) &&
                                           isWhole(known->at(use));
                                  }))))
      throughArguments.emplace_back(callee, caller);
    if (!callee)
      return;
    bool hasResult = known->of(&call) == Knowledge::Any && !call.use_empty(),
         fills = known->mayBeInlined(call) && known->fillsMemory(*callee);
    if (hasResult || fills)
      throughResults.emplace_back(caller, callee);
    if (fills && inFunction.contains(caller))
      byStores.try_emplace(callee, inFunction.at(caller));
    if (known->mayBeInlined(call))
      intoCallers.emplace_back(caller, callee);
    // A clone will be inlined, and the original might not have been.
    if ((hasResult || fills) &&
        forecastInlining(call, fam) == Inlining::Possible)
      throughInlining.emplace_back(caller, callee);
  };
  for (Function &function : module) {
    if (function.hasAddressTaken()) {
      throughArguments.emplace_back(&function, nullptr);
      toCallers.emplace_back(&function, nullptr);
    }
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        connect(*call);
  }

  inCallees = byConstants = inFunction;
  spread(inCallees, toCallers);
  spread(byConstants, throughArguments);
  spread(byConstants, throughInlining);
  byResult = byConstants;
  spread(byResult, throughResults);
  findConstantSources(module);
  spread(bySize, intoCallers);
  // A store also passes a call that stays, if LLVM can tell what that writes.
  Edges toCallees;
  for (auto [callee, caller] : toCallers)
    if (callee && caller)
      toCallees.emplace_back(caller, callee);
  spread(byCrossing, toCallees);
}

/// Adds the known values that `op` is computed from, or that count its loops.
static void addSources(const Value &op, const KnownValues &known,
                       const LoopInfo &loops,
                       SetVector<const Value *> &sources) {
  size_t done = sources.size();
  sources.insert(&op);
  for (; done < sources.size(); ++done) {
    const auto *step = dyn_cast<Instruction>(sources[done]);
    if (!step)
      continue;
    for (const Value *operand : step->operand_values())
      if (!isa<Constant>(operand) && known.of(operand) >= Knowledge::InOneArm)
        sources.insert(operand);
    if (isa<PHINode>(step) && loops.isLoopHeader(step->getParent())) {
      SmallVector<BasicBlock *> exiting;
      loops.getLoopFor(step->getParent())->getExitingBlocks(exiting);
      for (const BasicBlock *block : exiting)
        sources.insert(block->getTerminator());
    }
  }
}

void Folding::noteReader(const Instruction &reader, StringRef why) {
  readers.try_emplace(reader.getFunction(), why);
  auto noteCalls = [&](const auto &range) {
    for (const Instruction &at : range)
      if (known->calleeOf(at))
        byCrossing.try_emplace(known->calleeOf(at), why);
  };
  const BasicBlock *own = reader.getParent();
  noteCalls(make_range(own->begin(), reader.getIterator()));
  for (SmallVector<const BasicBlock *> work = {own}; !work.empty();)
    for (const BasicBlock *block : predecessors(work.pop_back_val()))
      if (beforeReader.try_emplace(block, why).second) {
        noteCalls(*block);
        work.push_back(block);
      }
}

void Folding::noteChoice(const Instruction &choice, StringRef why) {
  const LoopInfo &loops = fam.getResult<LoopAnalysis>(
      const_cast<Function &>(*choice.getFunction()));
  if (const Loop *loop = loops.getLoopFor(choice.getParent()))
    copiedAround.try_emplace(loop->getHeader(), why);
}

void Folding::findConstantSources(Module &module) {
  // The parameters through which a caller's constants reach what is exposed.
  DenseMap<const Value *, StringRef> leads;
  for (Function *function : calleesFirst(module)) {
    if (!inCallees.contains(function))
      continue;
    SetVector<const Value *> sources;
    auto follow = [&](const Value &op, StringRef why) {
      size_t before = sources.size();
      addSources(op, *known, fam.getResult<LoopAnalysis>(*function), sources);
      for (const Value *source : drop_begin(sources, before)) {
        const auto *load = dyn_cast<LoadInst>(source);
        if (isa<Argument>(source))
          leads.try_emplace(source, why);
        else if (load && !mayPointIntoTable(load->getPointerOperand()))
          noteReader(*load, why);
        else if (isa<PHINode, SelectInst>(source))
          noteChoice(*cast<Instruction>(source), why);
      }
    };
    for (Instruction &at : instructions(function)) {
      if (exposed.contains(&at))
        follow(at, exposed.at(&at));
      Function *callee = known->calleeOf(at);
      if (!callee)
        continue;
      auto &call = cast<CallBase>(at);
      if (known->mayBeInlined(call) && readers.contains(callee))
        noteReader(call, readers.at(callee));
      for (auto [parameter, argument] : zip(callee->args(), call.args())) {
        if (!leads.contains(&parameter) ||
            known->at(argument) != Knowledge::Any)
          continue;
        StringRef why = leads.at(&parameter);
        follow(*argument, why);
        if (known->mayBeInlined(call) && !isOnlyCall(call) &&
            !call.hasFnAttr(Attribute::AlwaysInline))
          bySize.try_emplace(callee, why);
      }
    }
  }
}

StringRef Folding::findReason(const Loop &loop) const {
  const Function &function = *loop.getHeader()->getParent();
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &at : *block) {
      if (exposed.contains(&at))
        return exposed.at(&at);
      // What a helper calls through a parameter is known once it is inlined.
      if (const auto *call = dyn_cast<CallBase>(&at))
        for (const Value *operand : call->operand_values())
          if (const auto *callee = dyn_cast<Function>(operand);
              callee && inCallees.contains(callee))
            return inCallees.at(callee);
    }
  // The call of a copy would keep a store from reaching a later load.
  if (StringRef why = beforeReader.lookup_or(loop.getHeader(),
                                             byCrossing.lookup(&function));
      !why.empty())
    return why;
  // Whether LLVM copies a loop depends on the size of those inside it.
  for (const Loop *outer = loop.getParentLoop(); outer;
       outer = outer->getParentLoop())
    if (copiedAround.contains(outer->getHeader()))
      return copiedAround.at(outer->getHeader());
  StringRef why = inFunction.lookup_or(&function, byStores.lookup(&function));
  return !why.empty() && known->leavesKnowledge(loop)
             ? why
             : whySizeMatters(function);
}

Folding::Folding(Module &module, FunctionAnalysisManager &fam) : fam(fam) {
  TimeTraceScope timer("dspc folding");
  auto functions = make_filter_range(
      module, [](Function &function) { return !function.isDeclaration(); });
  for (Function &function : functions) {
    auto &library = fam.getResult<TargetLibraryAnalysis>(function);
    if (!known && any_of(instructions(function), [&](Instruction &at) {
          return mayFoldInexactly(at, library);
        }))
      known.emplace(module, fam, KnownValues::Horizon::File);
    findExposed(function);
  }
  if (inFunction.empty())
    return;
  if (!known)
    known.emplace(module, fam, KnownValues::Horizon::File);
  spreadOverCalls(module);
  for (Function &function : functions)
    for (const Loop *loop :
         fam.getResult<LoopAnalysis>(function).getLoopsInPreorder())
      byHeader[loop->getHeader()] = findReason(*loop);
}

StringRef Folding::whyNotCloned(const Function &function) const {
  return byConstants.lookup_or(&function, whySizeMatters(function));
}

/// Whether `value` is plain arithmetic on a floating-point parameter.
static bool followsParameter(const Value *value, unsigned depth = 0) {
  constexpr unsigned maxDepth = 6;
  if (isa<Argument>(value))
    return value->getType()->isFloatingPointTy();
  return depth < maxDepth &&
         isa<BinaryOperator, UnaryOperator, FPExtInst, FPTruncInst>(value) &&
         any_of(
             cast<Instruction>(value)->operand_values(),
             [&](const Value *operand) {
               return followsParameter(operand, depth + 1);
             });
}

bool Folding::foldsByItself(const Function &function) const {
  return inCallees.contains(&function) &&
         any_of(instructions(function), [&](const Instruction &at) {
           // Behind such a test the parameter is known.
           if (const auto *test = dyn_cast<FCmpInst>(&at))
             return test->isEquality();
           const auto *call = dyn_cast<CallBase>(&at);
           if (!exposed.contains(&at))
             return call && inCallees.contains(call->getCalledFunction());
           auto follows = [](const Value *operand) {
             return followsParameter(operand);
           };
           return !call || (call->getIntrinsicID() == Intrinsic::fmuladd
                                ? none_of(drop_end(call->args()), follows)
                                : !all_of(call->args(), follows));
         });
}

bool Folding::knowsFloatArgument(const CallBase &call) const {
  return known && any_of(call.args(), [&](const Use &use) {
           return use->getType()->isFloatingPointTy() &&
                  known->at(use) >= Knowledge::InOneArm;
         });
}

StringRef Folding::whyResultMatters(const Function &function) const {
  return byResult.lookup(&function);
}

StringRef Folding::whySizeMatters(const Function &function) const {
  return bySize.lookup(&function);
}

StringRef Folding::whyFixed(const Loop &loop) const {
  return byHeader.lookup(loop.getHeader());
}

/// The operations of `function` that `known` allows LLVM to fold inexactly.
static SmallVector<CallBase *> findFoldable(Function &function,
                                            const KnownValues &known,
                                            FunctionAnalysisManager &fam) {
  SmallVector<CallBase *> found;
  for (Instruction &at : instructions(function))
    if (mayFoldInexactly(at, fam.getResult<TargetLibraryAnalysis>(function)) &&
        mayFold(cast<CallBase>(at), known))
      found.push_back(cast<CallBase>(&at));
  return found;
}

/// Has `call` computed at run time.
static void hideOperands(CallBase &call) {
  IRBuilder<> builder(&call);
  if (call.getIntrinsicID() == Intrinsic::is_constant) {
    call.replaceAllUsesWith(builder.getFalse());
    return;
  }
  for (Use &operand : call.args())
    if (!isa<Constant>(operand) && operand->getType()->isFPOrFPVectorTy()) {
      operand.set(builder.CreateArithmeticFence(operand, operand->getType()));
      if (call.getIntrinsicID() == Intrinsic::fmuladd)
        return;
    }
}

void Folding::protect(Function &copy, ArrayRef<Value *> inputs) const {
  if (!known)
    return;
  SmallVector<Knowledge> given;
  for (Value *input : inputs)
    given.push_back(known->of(input));
  KnownValues inCopy(copy, given, fam);
  for (CallBase *call : findFoldable(copy, inCopy, fam))
    hideOperands(*call);
  // The helpers that are still called are clang's, and stay where they are.
  for (Instruction &call : instructions(copy))
    if (definedCallee(call))
      cast<CallBase>(call).setIsNoInline();
}

void Folding::protectProgram(Module &program) const {
  if (!known)
    return;
  KnownValues merged(program, fam, KnownValues::Horizon::Program);
  for (Function &function : program)
    for (CallBase *call : findFoldable(function, merged, fam))
      if (!exposed.contains(call))
        hideOperands(*call);
}

void Folding::fuseContractions(Module &module, const Quota &quota) const {
  for (Function &function : module) {
    if (function.isDeclaration() || isTurnedOff(function))
      continue;
    auto &target = fam.getResult<TargetIRAnalysis>(function);
    if (!target.enableOrderedReductions() ||
        target.getNumberOfRegisters(target.getRegisterClassForType(true)) == 0)
      continue;
    SmallVector<CallBase *> calls;
    for (Instruction &at : instructions(function))
      if (auto *call = dyn_cast<IntrinsicInst>(&at);
          call && call->getIntrinsicID() == Intrinsic::fmuladd &&
          (at.getType()->isFloatTy() || at.getType()->isDoubleTy()) &&
          target.isTypeLegal(at.getType()) && !exposed.contains(call))
        calls.push_back(call);
    if (!calls.empty() &&
        quota.take("the fusing of multiply-adds in " + function.getName(),
                   calls.front()->getDebugLoc()))
      for (CallBase *call : calls)
        call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
            &module, Intrinsic::fma, call->getType()));
  }
}

/// Results cross calls before any loop is unrolled or any store forwarded, and
/// a phi that is left in a clone merges different values.
static bool staysVariable(const Value *value) {
  const auto *load = dyn_cast<LoadInst>(value);
  if (!load)
    return isa<PHINode>(value);
  SmallVector<const Value *> objects;
  getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, 0);
  return load->isVolatile() || (none_of(objects, IsaPred<AllocaInst>) &&
                                !mayPointIntoTable(load->getPointerOperand()));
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

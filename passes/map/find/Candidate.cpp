//===- Candidate.cpp - A loop's count, scalars, accesses and cost ---------===//

#include "passes/map/find/Candidate.h"

#include "support/Facts.h"
#include "support/Work.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace dspc::map;

/// Guesses at counts that are not constants.
static constexpr double outerTrips = 1000, innerTrips = 32;
/// What is left of the branch at the end of each block, once loops are
/// unrolled.
static constexpr double branchCycles = 0.25;
/// Pairs of them are compared.
static constexpr size_t maxAccesses = 400;

std::optional<int64_t> dspc::map::objectSize(const Value *base,
                                             const DataLayout &layout) {
  if (const auto *local = dyn_cast<AllocaInst>(base))
    return local->getAllocationSize(layout);
  const auto *global = dyn_cast<GlobalVariable>(base);
  if (!global || !global->hasDefinitiveInitializer())
    return std::nullopt;
  return layout.getTypeAllocSize(global->getValueType());
}

Align dspc::map::plainAlignment(const Instruction &access) {
  return std::min(
      getLoadStoreAlignment(&access),
      access.getDataLayout().getABITypeAlign(getLoadStoreType(&access)));
}

bool dspc::map::isPure(MemoryEffects effects) {
  // Each core has its own errno, and the last one that is set counts.
  return effects.getWithoutLoc(IRMemLocation::ErrnoMem).doesNotAccessMemory();
}

Candidate::Candidate(Loop &loop, bool isParallel, int64_t room,
                     FunctionAnalysisManager &fam, const Options &options)
    : loop(loop), isParallel(isParallel), fam(fam),
      evolution(fam.getResult<ScalarEvolutionAnalysis>(
          *loop.getHeader()->getParent())),
      dominators(
          fam.getResult<DominatorTreeAnalysis>(*loop.getHeader()->getParent())),
      loops(fam.getResult<LoopAnalysis>(*loop.getHeader()->getParent())),
      options(options), room(room) {
  if (!countTrips() || !sortPhis() || !collectAccesses())
    return;
  measure();
  formWindows();
  if (!assignRoles() || !stage())
    return;

  SCEVExpander expander(evolution, "guard");
  SmallVector<Formula> needed = {spans->trips};
  for (ArrayRef<Formula> condition : spans->conditions)
    append_range(needed, condition);
  for (const Window &window : windows)
    if (window.isStaged)
      needed.append(
          {window.offset, window.step, window.size, window.rows, window.pitch});
  if (!all_of(needed, [&](Formula formula) {
        return !formula ||
               expander.isSafeToExpandAt(
                   formula, loop.getLoopPreheader()->getTerminator());
      }))
    refuse("its bounds cannot be worked out before it starts");
}

bool Candidate::refuse(const Twine &why) {
  obstacle = why.str();
  return false;
}

std::string Candidate::nameOf(const Access &access) const {
  StringRef text = options.spell(access.instruction()->getDebugLoc());
  if (text.empty() && access.base)
    text = access.base->getName();
  return text.empty() ? "memory" : ("'" + text + "'").str();
}

bool Candidate::countTrips() {
  BasicBlock *exiting = loop.getExitingBlock(), *header = loop.getHeader();
  if (!loop.isLoopSimplifyForm() || !exiting || !loop.getExitBlock() ||
      !isa<BranchInst>(exiting->getTerminator()))
    return refuse("it can be left in several places");
  testsFirst = exiting != loop.getLoopLatch();
  if (testsFirst && (exiting != header || any_of(*header, [](Instruction &at) {
                       return at.mayReadOrWriteMemory() ||
                              at.mayHaveSideEffects();
                     })))
    return refuse(
        "its exit test reads memory or stands in its middle; keep the "
        "bound in a local variable");
  Formula repeats = evolution.getBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(repeats) ||
      repeats->getType()->getIntegerBitWidth() > 64)
    return refuse("its iterations cannot be counted before it starts");
  spans.emplace(loop, repeats, evolution, dominators);
  spans->trips = spans->add(spans->trips, testsFirst ? 0 : 1);
  trips = std::max(spans->estimate(spans->trips, outerTrips), 1.0);
  if (!spans->require(spans->number(isParallel ? 2 : 1), spans->trips) ||
      !spans->require(spans->number(0), spans->trips) ||
      !spans->require(spans->trips, spans->number(1 << 30)))
    return refuse("it has too few or too many iterations");
  return true;
}

bool Candidate::sortPhis() {
  BasicBlock *latch = loop.getLoopLatch();
  for (PHINode &phi : loop.getHeader()->phis()) {
    Use &next = phi.getOperandUse(phi.getBasicBlockIndex(latch));
    Value *result = testsFirst ? &phi : next.get();
    auto isOutside = [&](User *user) {
      return !loop.contains(cast<Instruction>(user));
    };
    const auto *walk = evolution.isSCEVable(phi.getType())
                           ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi))
                           : nullptr;
    if (walk && walk->getLoop() == &loop && walk->isAffine() &&
        (isa<Constant>(result) || none_of(result->users(), isOutside)))
      continue;
    std::optional<dsp::Access> role;
    bool isNumber =
        (phi.getType()->isIntegerTy() || phi.getType()->isFloatingPointTy()) &&
        phi.getType()->getPrimitiveSizeInBits() >= 8 &&
        isPowerOf2_64(phi.getType()->getPrimitiveSizeInBits());
    if (isParallel && isNumber && options.machine.local)
      role = all_of(phi.users(), isOutside)
                 ? dsp::Access::Private
                 : findReduction(phi, next, loop, regrouped);
    if (isParallel && !role)
      return refuse(phi.getType()->isFloatingPointTy()
                        ? "each iteration hands a floating-point value to the "
                          "next; a sum may be split under -fassociative-math "
                          "-fno-signed-zeros"
                        : "each iteration hands a value to the next");
    carried.push_back({&phi, role.value_or(dsp::Access::Update)});
  }
  for (PHINode &result : loop.getExitBlock()->phis()) {
    Value *value = result.getIncomingValue(0);
    if (!result.use_empty() && !loop.isLoopInvariant(value) &&
        none_of(carried, [&](const Carried &one) {
          return value == (testsFirst
                               ? one.phi
                               : one.phi->getIncomingValueForBlock(latch));
        }))
      return refuse("a value from its last iteration is used after it");
  }
  return true;
}

/// Whether `call` is one floating-point instruction on registers, which is how
/// the C library's headers spell `sqrtf` and its kin.
static bool isArithmetic(const CallBase &call) {
  static const Regex instruction(
      "^f(sqrt|madd|min|max|sgnj|abs|class)\\.[sd][ \t][$0-9, ]+$");
  const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  return assembly && instruction.match(assembly->getAsmString()) &&
         !assembly->getConstraintString().contains('~');
}

bool Candidate::addCall(CallBase &call) {
  if (auto *fill = dyn_cast<MemIntrinsic>(&call);
      fill && !fill->isVolatile() && loop.isLoopInvariant(fill->getLength())) {
    Formula length = evolution.getNoopOrZeroExtend(
        evolution.getSCEV(fill->getLength()), spans->wide);
    accesses.push_back({&fill->getRawDestUse(), true,
                        fill->getDestAlign().valueOrOne(), length});
    if (auto *copy = dyn_cast<MemTransferInst>(fill))
      accesses.push_back({&copy->getRawSourceUse(), false,
                          copy->getSourceAlign().valueOrOne(), length});
    return true;
  }
  auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
  Function *callee = call.getCalledFunction();
  if (call.getIntrinsicID() == Intrinsic::threadlocal_address)
    return refuse("it uses a thread-local variable");
  if ((callee && isa<CallInst>(call) && call.willReturn() &&
       isPure(callee->isDeclaration() ? call.getMemoryEffects()
                                      : callee->getMemoryEffects())) ||
      (intrinsic && intrinsic->isAssumeLikeIntrinsic()) || isArithmetic(call))
    return true;
  if (!markerName(call).empty())
    return refuse("a loopbound or marker pragma counts its iterations on one "
                  "core; a loop with a constant bound needs no pragma");
  if (isa<MemIntrinsic>(call))
    return refuse("it copies or fills a length that it changes");
  return refuse(callee ? "it calls '" + callee->getName() + "'"
                       : "it holds an indirect call or assembly");
}

bool Candidate::isSure(const Access &access) {
  if (!access.span || !access.span->terms)
    return false;
  BasicBlock *block = access.instruction()->getParent();
  for (Loop *at = loops.getLoopFor(block); loop.contains(at);
       block = at->getHeader(), at = at->getParentLoop()) {
    if (!at->getExitingBlock() || !at->getLoopLatch() ||
        !dominators.dominates(block, at->getLoopLatch()))
      return false;
    if (at == &loop)
      break;
    // A loop that does not move the access still has to be entered.
    std::optional<Span> count = spans->countOf(*at, block);
    if (!count || !count->terms || !count->terms->empty() ||
        !count->high.slope->isZero())
      return false;
  }
  return true;
}

static bool mayBeErrno(const Access &access, CallBase &setter,
                       FunctionAnalysisManager &fam) {
  std::optional<MemoryLocation> place =
      MemoryLocation::getOrNone(access.instruction());
  return !isa_and_present<GlobalVariable, AllocaInst>(access.base) &&
         (!place || (getLoadStoreType(access.instruction())->isIntegerTy() &&
                     isModSet(fam.getResult<AAManager>(*setter.getFunction())
                                  .getModRefInfo(&setter, place))));
}

bool Candidate::collectAccesses() {
  const DataLayout &layout = evolution.getDataLayout();
  SmallVector<CallBase *> errnoSetters;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &at : *block) {
      if (auto *call = dyn_cast<CallBase>(&at)) {
        if (!addCall(*call))
          return false;
        if (!isa<IntrinsicInst>(call) && call->mayWriteToMemory())
          errnoSetters.push_back(call);
      } else if (isa<LoadInst, StoreInst>(at) && !at.isVolatile() &&
                 !at.isAtomic()) {
        bool isWrite = isa<StoreInst>(at);
        accesses.push_back(
            {&at.getOperandUse(isWrite ? 1 : 0), isWrite, plainAlignment(at),
             spans->number(layout.getTypeStoreSize(getLoadStoreType(&at)))});
      } else if (at.mayReadOrWriteMemory() ||
                 isa<AllocaInst, IndirectBrInst>(at) ||
                 block->hasAddressTaken()) {
        return refuse(
            "it holds something volatile, atomic or of variable size");
      }
    }
  if (accesses.size() > maxAccesses)
    return refuse("it has more than " + Twine(maxAccesses) + " accesses");

  for (Access &access : accesses) {
    Formula pointer = evolution.getSCEV(*access.pointer);
    const auto *base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(pointer));
    if (base && evolution.isLoopInvariant(base, &loop)) {
      access.base = base->getValue();
      access.span = spans->of(evolution.removePointerBase(pointer),
                              access.instruction()->getParent());
    } else if (access.isWrite) {
      return refuse("the pointer of " + nameOf(access) +
                    " is loaded or chosen in it");
    }
    if (auto *call = dyn_cast_if_present<IntrinsicInst>(access.base);
        call && call->getIntrinsicID() == Intrinsic::threadlocal_address)
      return refuse(nameOf(access) + " is thread-local");
    // A pointer that moves is in an array, which errno is not.
    if ((!access.base || evolution.isLoopInvariant(pointer, &loop)) &&
        any_of(errnoSetters,
               [&](CallBase *call) { return mayBeErrno(access, *call, fam); }))
      return refuse(nameOf(access) + " may be errno, which a call sets");
    access.isSure = isSure(access);
  }

  if (any_of(accesses,
             [](const Access &access) { return access.base && !access.span; }))
    probe = probeIteration(*spans, loops);
  for (Access &access : accesses) {
    if (!probe || !access.base ||
        !probe->reaches.contains(access.instruction()))
      continue;
    const Probe::Reach &reach = probe->reaches.at(access.instruction());
    if (!access.span || !access.span->terms)
      access.span = {{spans->number(reach.low), spans->number(reach.slope)},
                     {spans->number(reach.high), spans->number(reach.slope)}};
  }
  return true;
}

/// Counters and addresses mostly vanish, so they count for nothing.
static double cyclesOf(Instruction &instruction, const Loop *around,
                       ScalarEvolution &evolution, const dspc::Target &target) {
  Type *type = instruction.getType();
  bool isArithmetic =
      isa<BinaryOperator, IntrinsicInst>(instruction) && !type->isVoidTy() &&
      !(evolution.isSCEVable(type) &&
        (isa<SCEVAddRecExpr>(evolution.getSCEV(&instruction)) ||
         evolution.isLoopInvariant(evolution.getSCEV(&instruction), around)));
  return isArithmetic ||
                 isa<LoadInst, StoreInst, SelectInst, FCmpInst, MemIntrinsic>(
                     instruction) ||
                 (isa<CallInst>(instruction) &&
                  !isa<IntrinsicInst>(instruction))
             ? dspc::costOf(instruction, target).busy
             : 0;
}

void Candidate::measure() {
  size_t conditions = spans->conditions.size();
  DenseMap<const BasicBlock *, double> runs;
  Formula hottest = spans->trips;
  double most = 0;
  Target target = Target::of(options.machine);
  for (BasicBlock *block : loop.blocks()) {
    double count = 1;
    Formula exactly = spans->trips;
    for (Loop *at = loops.getLoopFor(block); at != &loop;
         at = at->getParentLoop()) {
      std::optional<Span> span = spans->countOf(*at, block);
      Formula bound =
          span ? spans->hull(*span).second : spans->number(innerTrips);
      count *= std::max(spans->estimate(bound, innerTrips), 1.0);
      exactly = spans->multiply(exactly, bound);
    }
    runs[block] = probe ? probe->visits.lookup(block) : count;
    double each = branchCycles;
    for (Instruction &instruction : *block)
      each += cyclesOf(instruction, loops.getLoopFor(block), evolution, target);
    cycles += runs[block] * each;
    if (runs[block] * each > most) {
      most = runs[block] * each;
      hottest = exactly;
      perStep = each;
    }
  }
  spans->conditions.resize(conditions);
  steps = hottest;
  for (Access &access : accesses)
    access.runs = runs[access.instruction()->getParent()] *
                  std::max(spans->estimate(access.bytes, innerTrips) / 8, 1.0);
}

bool Candidate::requireWork(double least) {
  guardsWork = !constantOf(probe ? spans->trips : steps);
  if (constantOf(steps) || probe)
    return constantOf(spans->trips)
               ? work() >= least
               : spans->require(spans->number(std::ceil(least / cycles)),
                                spans->trips);
  return SCEVExpander(evolution, "guard")
             .isSafeToExpandAt(steps,
                               loop.getLoopPreheader()->getTerminator()) &&
         spans->require(spans->number(std::ceil(least / perStep)), steps);
}

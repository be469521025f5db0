//===- Instrument.cpp - Make nests record what they do --------------------===//
//
// A *site* is an optimized nest, or an outermost loop that is left to clang.
// The runtime hears when one is entered and left. The source's loops count
// their iterations, so a call that passes its guard is sometimes sent to them.
//
//===----------------------------------------------------------------------===//

#include "passes/pipeline/Instrument.h"
#include "llvm/IR/Dominators.h"

#include "passes/profile/Profile.h"
#include "support/Markers.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace dspc;

static constexpr size_t maxLoops = 48, maxParameters = 16;
/// As in runtime/profile.c.
static constexpr unsigned callWords = 8, startPriority = 101;

namespace {
/// Loops that are timed together.
struct Probe {
  LoopRun run;
  /// Null if they are left to clang.
  Nest *nest;
  Site site = {};
  SmallVector<Loop *> loops = {};
  SmallVector<Value *> parameters = {};
  SmallVector<std::pair<BasicBlock *, unsigned>> exits = {};

  bool holds(const Value *value) const {
    const auto *source = dyn_cast<Instruction>(value);
    return source && (nest ? is_contained(nest->blocks, source->getParent())
                           : run.front()->contains(source));
  }
};

class Instrumenter {
public:
  Instrumenter(Module &module, MutableArrayRef<Nest> nests,
               const InstrumentOptions &options)
      : module(module), options(options), b(module.getContext()) {
    for (Nest &nest : nests)
      nestAt[nest.blocks.front()] = &nest;
  }

  void run(LoopInfo &loops, DominatorTree &dominators);
  /// Has the runtime learn of all sites when the program starts.
  void finish();

private:
  std::vector<Probe> findProbes(LoopInfo &loops) const;
  void findLoops(Probe &probe, Loop &around) const;
  void findParameters(Probe &probe) const;
  void describe(Probe &probe) const;
  void numberTests(const Nest &nest, Site &site);
  SmallVector<Value *> observe(const Probe &probe);
  void instrument(const Probe &probe);
  CallInst *call(StringRef step, ArrayRef<Value *> arguments);

  Module &module;
  const InstrumentOptions &options;
  IRBuilder<> b;
  DenseMap<const BasicBlock *, Nest *> nestAt;
  Type *size = module.getDataLayout().getIntPtrType(module.getContext());
  StructType *siteType =
      StructType::get(b.getPtrTy(), size, size, size, b.getPtrTy());
  std::vector<Constant *> sites;
  /// Stands for their table until its length is known.
  GlobalVariable *table = nullptr;
};
} // namespace

/// Outer ones first. A nest that cannot be described still has tests to call.
std::vector<Probe> Instrumenter::findProbes(LoopInfo &loops) const {
  std::vector<Probe> probes;
  SmallPtrSet<const Loop *, 8> taken;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    Nest *nest = nestAt.lookup(loop->getHeader());
    if (nest) {
      Probe probe = {{}, nest};
      for (BasicBlock *block : nest->blocks)
        if (loops.isLoopHeader(block) &&
            loops.getLoopDepth(block) == loop->getLoopDepth())
          probe.run.push_back(loops.getLoopFor(block));
      taken.insert_range(probe.run);
      append_range(probe.exits, nest->exits);
      probes.push_back(std::move(probe));
    } else if (loop->isOutermost()) {
      probes.push_back({{loop}, nullptr});
    }
  }
  erase_if(probes, [&](const Probe &probe) {
    Loop *loop = probe.run.front();
    return !probe.nest && (taken.contains(loop) || !loop->getLoopPreheader() ||
                           !options.prints.around(loop->getStartLoc()));
  });
  for (Probe &probe : probes)
    for (BasicBlock *block : probe.run.front()->blocks())
      for (auto [number, next] : enumerate(successors(block)))
        if (!probe.nest && !probe.run.front()->contains(next) &&
            isa<BranchInst, SwitchInst>(block->getTerminator()))
          probe.exits.emplace_back(block, number);
  return probes;
}

/// Those of the same source function, but no nest that has a probe of its own.
void Instrumenter::findLoops(Probe &probe, Loop &around) const {
  for (Loop *inner : around) {
    if (probe.loops.size() >= maxLoops || nestAt.contains(inner->getHeader()))
      continue;
    if (inner->getLoopPreheader() &&
        options.prints.around(inner->getStartLoc()) ==
            options.prints.around(probe.run.front()->getStartLoc()))
      probe.loops.push_back(inner);
    findLoops(probe, *inner);
  }
}

/// The integers that the loops get from outside, or read from a fixed address.
void Instrumenter::findParameters(Probe &probe) const {
  std::function<bool(Value *)> isFixed = [&](Value *value) {
    auto *load = dyn_cast<LoadInst>(value);
    if (!load)
      return !probe.holds(value);
    return !probe.holds(load) ||
           isFixed(load->getPointerOperand()->stripInBoundsConstantOffsets());
  };
  for (Loop *loop : probe.run)
    for (BasicBlock *block : loop->blocks())
      for (Instruction &instruction : *block)
        for (Value *value : instruction.operand_values()) {
          auto *type = dyn_cast<IntegerType>(value->getType());
          if (!type || type->getBitWidth() < 8 || type->getBitWidth() > 64 ||
              isa<Constant>(value) || !isFixed(value) ||
              probe.parameters.size() == maxParameters ||
              is_contained(probe.parameters, value))
            continue;
          probe.parameters.push_back(value);
        }
}

void Instrumenter::describe(Probe &probe) const {
  auto spotAt = [&](const DILocation *place) {
    return place ? Spot{options.spell(place).str(), place->getLine(),
                        place->getColumn()}
                 : Spot();
  };
  Site &site = probe.site;
  const DILocation *start = probe.run.front()->getStartLoc();
  if (const Fingerprints::Print *print = options.prints.around(start))
    std::tie(site.file, site.function, site.start, site.hash) =
        std::tie(print->file, print->function, print->start, print->hash);
  site.outermost = std::ssize(probe.run);
  site.isOptimized = probe.nest != nullptr;
  site.whyLeft = probe.nest ? "" : options.whyLeft(start);

  probe.loops = {probe.run.begin(), probe.run.end()};
  for (Loop *loop : probe.run)
    findLoops(probe, *loop);
  for (Loop *loop : probe.loops)
    site.loops.push_back(spotAt(loop->getStartLoc()));
  findParameters(probe);
  for (Value *value : probe.parameters) {
    const DILocation *place = nullptr;
    StringRef name = identify(*value, place);
    site.parameters.push_back(place ? spotAt(place) : Spot{name.str()});
  }
}

CallInst *Instrumenter::call(StringRef step, ArrayRef<Value *> arguments) {
  auto types = map_to_vector(arguments, std::mem_fn(&Value::getType));
  CallInst *made = b.CreateCall(
      module.getOrInsertFunction((profilePrefix + step).str(),
                                 FunctionType::get(b.getVoidTy(), types,
                                                   /*isVarArg=*/false)),
      arguments);
  made->setDoesNotThrow();
  return made;
}

void Instrumenter::numberTests(const Nest &nest, Site &site) {
  for (Function *part : nest.parts)
    for (Instruction &instruction : make_early_inc_range(instructions(part))) {
      auto *marker = dyn_cast<CallInst>(&instruction);
      Function *callee = marker ? marker->getCalledFunction() : nullptr;
      StringRef text = callee ? callee->getName() : "";
      if (!text.consume_front(testMarker))
        continue;
      size_t number =
          find_if(site.tests,
                  [&](const GuardTest &test) { return test.text == text; }) -
          site.tests.begin();
      if (number == site.tests.size())
        site.tests.push_back(
            {text.str(), cast<ConstantInt>(marker->getArgOperand(1))->isOne()});
      b.SetInsertPoint(marker);
      call("test", {b.CreateZExt(marker->getArgOperand(0), b.getInt32Ty()),
                    b.getInt32(number)});
      marker->eraseFromParent();
      if (callee->use_empty())
        callee->eraseFromParent();
    }
}

/// Makes variables for what `__dspc_profile_leave` is to see. LLVM keeps them
/// in registers, and mostly computes the counts behind the loops.
SmallVector<Value *> Instrumenter::observe(const Probe &probe) {
  Instruction *start = probe.run.front()->getLoopPreheader()->getTerminator();
  BasicBlock &entry = start->getFunction()->getEntryBlock();
  SmallVector<Value *> variables;
  auto declare = [&](int64_t first) {
    variables.push_back(
        IRBuilder<>(&entry, entry.begin()).CreateAlloca(b.getInt64Ty()));
    IRBuilder<>(start).CreateStore(b.getInt64(first), variables.back());
    return variables.back();
  };
  auto add = [&](Value *variable, int64_t step) {
    b.CreateStore(
        b.CreateAdd(b.CreateLoad(b.getInt64Ty(), variable), b.getInt64(step)),
        variable);
  };
  for (Loop *loop : probe.loops) {
    Value *entries = declare(0), *iterations = declare(0);
    BasicBlock *header = loop->getHeader();
    if (BasicBlock *before = loop->getLoopPreheader()) {
      b.SetInsertPoint(before->getTerminator());
      add(entries, 1);
      // A test at the top runs once more than the body.
      if (loop->isLoopExiting(header) && !loop->isLoopLatch(header))
        add(iterations, -1);
      b.SetInsertPoint(header->getFirstInsertionPt());
      add(iterations, 1);
    }
  }
  for (Value *value : probe.parameters) {
    Value *variable = declare(INT64_MIN);
    b.SetInsertPoint(
        probe.holds(value) ? cast<Instruction>(value)->getNextNode() : start);
    // The source may never look at a variable that has no value.
    b.CreateStore(b.CreateSExt(b.CreateFreeze(value), b.getInt64Ty()),
                  variable);
  }
  return variables;
}

void Instrumenter::instrument(const Probe &probe) {
  SmallVector<Value *> variables = observe(probe);
  BasicBlock *before = probe.run.front()->getLoopPreheader();
  BasicBlock &entry = before->getParent()->getEntryBlock();
  auto words = [&](size_t count) {
    AllocaInst *room = IRBuilder<>(&entry, entry.begin())
                           .CreateAlloca(ArrayType::get(b.getInt64Ty(), count));
    room->setAlignment(Align(8));
    return room;
  };
  Value *state = words(callWords), *seen = words(variables.size());
  if (!table)
    table = new GlobalVariable(module, siteType, /*isConstant=*/false,
                               GlobalValue::ExternalLinkage, nullptr);
  DebugLoc location = probe.run.front()->getStartLoc();
  b.SetInsertPoint(before->getTerminator());
  b.SetCurrentDebugLocation(location);
  call("enter", {state, b.CreateConstGEP1_64(siteType, table, sites.size())});

  const Site &site = probe.site;
  sites.push_back(
      ConstantStruct::get(siteType, b.CreateGlobalString(site.describe()),
                          ConstantInt::get(size, site.tests.size()),
                          ConstantInt::get(size, site.loops.size()),
                          ConstantInt::get(size, site.parameters.size()),
                          ConstantPointerNull::get(b.getPtrTy())));
  for (auto [block, number] : probe.exits) {
    b.SetInsertPoint(SplitKnownCriticalEdge(block->getTerminator(), number)
                         ->getTerminator());
    b.SetCurrentDebugLocation(location);
    for (auto [position, variable] : enumerate(variables))
      b.CreateStore(b.CreateLoad(b.getInt64Ty(), variable),
                    b.CreateConstGEP1_64(b.getInt64Ty(), seen, position));
    call("leave", {state, seen});
  }
}

void Instrumenter::run(LoopInfo &loops, DominatorTree &dominators) {
  for (Loop *loop : loops.getLoopsInPreorder()) {
    if (loop->getLoopPreheader() || loop->getHeader()->isEHPad())
      continue;
    BasicBlock *made =
        InsertPreheaderForLoop(loop, &dominators, &loops, nullptr,
                               /*PreserveLCSSA=*/false);
    for (Nest *nest : make_second_range(nestAt))
      if (made && nest->blocks.front() != loop->getHeader() &&
          nest->blocks.contains(loop->getHeader()))
        nest->blocks.insert(made);
  }
  std::vector<Probe> probes = findProbes(loops);
  for (Probe &probe : probes)
    describe(probe);
  for (Probe &probe : probes) {
    if (probe.nest)
      numberTests(*probe.nest, probe.site);
    instrument(probe);
  }
}

void Instrumenter::finish() {
  if (!table)
    return;
  auto *type = ArrayType::get(siteType, sites.size());
  auto *whole = new GlobalVariable(
      module, type, /*isConstant=*/false, GlobalValue::InternalLinkage,
      ConstantArray::get(type, sites), profilePrefix + "sites");
  table->replaceAllUsesWith(whole);
  table->eraseFromParent();
  Function *constructor = Function::createWithDefaultAttr(
      FunctionType::get(b.getVoidTy(), /*isVarArg=*/false),
      GlobalValue::InternalLinkage, 0, profilePrefix + "register", &module);
  b.SetInsertPoint(BasicBlock::Create(module.getContext(), "", constructor));
  b.SetCurrentDebugLocation({});
  call("start", {whole, ConstantInt::get(size, sites.size()),
                 b.CreateGlobalString(options.path)});
  b.CreateRetVoid();
  appendToGlobalCtors(module, constructor, startPriority);
}

void dspc::instrumentNests(Module &module, MutableArrayRef<Nest> nests,
                           FunctionAnalysisManager &fam,
                           const InstrumentOptions &options) {
  Instrumenter instrumenter(module, nests, options);
  SmallPtrSet<const Function *, 16> parts;
  for (const Nest &nest : nests)
    parts.insert_range(nest.parts);
  SmallVector<Function *> parents;
  for (Function &function : module)
    if (!function.isDeclarationForLinker() && !parts.contains(&function))
      parents.push_back(&function);
  for (Function *function : parents) {
    instrumenter.run(fam.getResult<LoopAnalysis>(*function),
                     fam.getResult<DominatorTreeAnalysis>(*function));
    fam.invalidate(*function, PreservedAnalyses::none());
  }
  instrumenter.finish();
}

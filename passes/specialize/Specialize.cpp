//===- Specialize.cpp - Clone the functions of LLVM IR --------------------===//

#include "passes/specialize/Specialize.h"

#include "passes/prepare/Folding.h"
#include "passes/specialize/Cloning.h"
#include "passes/specialize/Rules.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace dspc;

/// The least share of a function's worst-case time that a clone has to save.
static constexpr double minWorstCaseGain = 0.01;

/// The constants among the fixed arguments of `call`. The address of a global
/// settles nothing, so it is not one.
static Constants constantsOf(const CallBase &call) {
  Constants binding;
  for (auto [parameter, argument] :
       zip(call.getCalledFunction()->args(), call.args())) {
    bool counts = isa<ConstantInt, ConstantFP, ConstantPointerNull>(argument) &&
                  !argument->getType()->isVectorTy() &&
                  !parameter.hasPointeeInMemoryValueAttr();
    binding.push_back(counts ? cast<Constant>(argument) : nullptr);
  }
  return binding;
}

/// The calls to `function` from other functions, in a fixed order.
static SmallVector<CallBase *> callsTo(Function &function) {
  SmallVector<CallBase *> calls;
  for (Use &use : function.uses()) {
    auto *call = dyn_cast<CallBase>(use.getUser());
    if (call && call->isCallee(&use) && call->getCalledFunction() &&
        call->getFunction() != &function)
      calls.push_back(call);
  }
  // Uses are listed in an order that depends on how the module came about.
  DenseMap<const Value *, size_t> places;
  for (CallBase *call : calls)
    if (!places.contains(call->getParent()))
      for (auto [place, block] : enumerate(*call->getFunction()))
        places[&block] = place;
  sort(calls, [&](const CallBase *a, const CallBase *b) {
    if (a->getParent() == b->getParent())
      return a->comesBefore(b);
    return std::tuple(a->getFunction()->getName(), places[a->getParent()]) <
           std::tuple(b->getFunction()->getName(), places[b->getParent()]);
  });
  return calls;
}

static Binding bindingOf(const CallGroup &group) {
  return map_to_vector<8>(group.constants, [](const void *constant) {
    return static_cast<Constant *>(const_cast<void *>(constant));
  });
}

static Function &cloneOf(const CallGroup &group) {
  return *static_cast<Function *>(group.clone);
}

namespace {
/// What the functions of one module share.
struct Program {
  Module &module;
  FunctionAnalysisManager &fam;
  const SpecializeOptions &options;
  Decisions decisions{fam};
  /// Found before the first change, and not at all for most files.
  std::optional<Folding> folding = {};
  /// Erased at the end, so that no address is reused while it is a key.
  SmallVector<Function *> discarded = {};
  std::vector<Clone> clones = {};
};

class LlvmOrigin : public Origin {
public:
  LlvmOrigin(Function &function, Program &program)
      : function(function), program(program), fam(program.fam) {}

  std::string name() const override {
    const DISubprogram *subprogram = function.getSubprogram();
    return (subprogram ? subprogram->getName() : function.getName()).str();
  }

  std::string spell(const void *constant, size_t parameter) const override {
    return spellConstant(*static_cast<const Constant *>(constant),
                         *function.getArg(parameter));
  }

  std::vector<Call> findCalls() override {
    calls = callsTo(function);
    std::vector<Call> found;
    for (CallBase *call : calls) {
      Constants all = constantsOf(*call), deciding = all;
      for (auto [index, constant] : enumerate(deciding))
        if (constant && !program.decisions.needsClone(*call, index))
          constant = nullptr;
      if (!bindsAny(deciding) || !isRedirectable(*call, fam))
        found.push_back({all, {}, 0});
      else
        found.push_back({all, deciding,
                         fam.getResult<LoopAnalysis>(*call->getFunction())
                             .getLoopDepth(call->getParent())});
    }
    return found;
  }

  unsigned size() const override { return function.getInstructionCount(); }
  int64_t fullSize() override { return sizeAfterInlining(function, fam); }
  bool isLocal() const override { return function.hasLocalLinkage(); }

  bool becomesUnused(size_t leaving) const override {
    return isLocal() &&
           leaving == size_t(count_if(function.users(), [&](const User *user) {
             const auto *instruction = dyn_cast<Instruction>(user);
             return !instruction || instruction->getFunction() != &function;
           }));
  }

  std::optional<std::string> findObstacle() override {
    if (std::optional<std::string> why = whyNotClonable(function))
      return why;
    if (!program.folding)
      program.folding.emplace(program.module, fam);
    if (StringRef why = program.folding->whyNotCloned(function); !why.empty())
      return why.str();
    privateCallees = findPrivateCallees(function);
    // Asked now, because the clones make the private callees shared.
    outOfLine = filter_to_vector(calls, [&](CallBase *call) {
      return !call->isNoInline() &&
             forecastInlining(*call, fam) == Inlining::Unlikely;
    });
    return std::nullopt;
  }

  /// The weight is what a clone takes off the bound for each operation it adds.
  /// One that takes off too little is not made.
  void reweigh(std::vector<CallGroup> &groups) override {
    if (!program.options.worstCaseOn)
      return;
    WorstCases worst(program.module, fam, *program.options.worstCaseOn);
    double before = worst.estimate(function);
    erase_if(groups, [&](CallGroup &group) {
      Function &trial = copyFor(group);
      double gain = before - worst.estimate(trial);
      // What it passes on may settle something in the clones of its callees.
      bool passesOn = any_of(instructions(trial), [](Instruction &instruction) {
        return definedCallee(instruction) &&
               bindsAny(constantsOf(cast<CallBase>(instruction)));
      });
      group.weight = 0;
      for (size_t call : group.calls)
        group.weight +=
            gain * worst.runsOf(*calls[call]) / trial.getInstructionCount();
      erase(trial);
      if (passesOn || gain >= minWorstCaseGain * before)
        return false;
      decline(group, "it would not lower the worst-case time");
      return true;
    });
  }

  std::optional<std::string> makeClone(CallGroup &group) override {
    Function &clone = copyFor(group);
    group.clone = &clone;
    group.size = sizeAfterInlining(clone, fam);
    if (StringRef risk = program.folding->whyResultMatters(function);
        !risk.empty() && mayReturnConstant(clone))
      return risk.str();
    if (!program.options.worstCaseOn &&
        any_of(instructions(clone), [&](Instruction &call) {
          return definedCallee(call) == &function;
        }))
      return onlyOutermostGains.str();
    if (!program.options.quota.take("the clone " + spellCall(group.constants),
                                    calls[group.calls.front()]->getDebugLoc()))
      return "--dspc-limit is reached";
    return std::nullopt;
  }

  void eraseClone(CallGroup &group) override { erase(cloneOf(group)); }

  std::string nameOfClone(const CallGroup &group) const override {
    return cloneOf(group).getName().str();
  }

  void redirect(const CallGroup &group) override {
    for (CallBase *call : std::exchange(outOfLine, {}))
      call->setIsNoInline();
    program.clones.push_back(
        {nameOfClone(group), function.getName().str(), bindingOf(group)});
    for (size_t call : group.calls) {
      Function &caller = *calls[call]->getFunction();
      redirectCall(*calls[call], cloneOf(group), bindingOf(group));
      fam.invalidate(caller, PreservedAnalyses::none());
    }
  }

  void remove() override {
    discard(function);
    for (Function *callee : privateCallees)
      if (callee->use_empty())
        discard(*callee);
  }

  void say(Decision kind, size_t call, const std::string &text) override {
    LLVMContext &context = function.getContext();
    if (kind == Decision::NotCloned)
      context.diagnose(
          OptimizationRemarkMissed("dspc", "NotCloned", calls[call]) << text);
    else if (kind == Decision::Cloned)
      context.diagnose(OptimizationRemark("dspc", "Cloned", calls[call])
                       << text);
    else
      context.diagnose(OptimizationRemark("dspc", "CodeSize", &function)
                       << text);
  }

private:
  Function &copyFor(const CallGroup &group) {
    return *dspc::makeClone(function, bindingOf(group),
                            suffixFor(group.constants), fam);
  }

  void erase(Function &clone) {
    fam.clear(clone, clone.getName());
    clone.dropAllReferences();
    clone.eraseFromParent();
  }

  void discard(Function &unused) {
    fam.clear(unused, unused.getName());
    unused.deleteBody();
    program.discarded.push_back(&unused);
  }

  Function &function;
  Program &program;
  FunctionAnalysisManager &fam;
  SmallVector<CallBase *> calls, outOfLine;
  SmallSetVector<Function *, 4> privateCallees;
};
} // namespace

std::vector<Clone> dspc::specializeFunctions(Module &module,
                                             FunctionAnalysisManager &fam,
                                             const SpecializeOptions &options) {
  TimeTraceScope timer("dspc specialization");
  Program program = {module, fam, options};
  Cloner cloner(options, module.getInstructionCount());
  SmallVector<Function *> order = calleesFirst(module);
  // First, since a clone takes in the whole chain below its function.
  cutLongChains(module, order, fam, options.quota);
  // Each function has one turn, which ends any recursion.
  for (Function *function : reverse(order))
    if (!function->isDeclaration() && !isLeftAlone(*function)) {
      LlvmOrigin origin(*function, program);
      cloner.specialize(origin);
    }
  // What follows must get the same answers whether or not this ran.
  for (Function &function : module)
    fam.clear(function, function.getName());
  for (Function *function : program.discarded)
    function->eraseFromParent();
  return std::move(program.clones);
}

PreservedAnalyses SpecializePass::run(Module &module,
                                      ModuleAnalysisManager &mam) {
  specializeFunctions(
      module,
      mam.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(),
      options);
  return PreservedAnalyses::none();
}

//===- Specialize.cpp - Choose the clones of each function ----------------===//
//
// Callers come before their callees, so the constants that a clone passes on
// are seen in turn. Each function has one turn, which ends any recursion.
//
//===----------------------------------------------------------------------===//

#include "passes/specialize/Specialize.h"

#include "passes/prepare/Folding.h"
#include "passes/specialize/Cloning.h"

#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TimeProfiler.h"

#include <map>

using namespace llvm;
using namespace dspc;

/// A file may grow by this percentage of its operations.
static constexpr int64_t budgetPercent = 5;
/// The least share of a function's worst-case time that a clone has to save.
static constexpr double minWorstCaseGain = 0.01;

/// A small file may grow until it could hold the largest function that is
/// cloned and one clone of it.
static int64_t budgetFor(Module &module, const SpecializeOptions &options) {
  int64_t size = module.getInstructionCount();
  int64_t largest = std::max(options.maxSize, SpecializeOptions().maxSize);
  return std::max(size * budgetPercent / 100, 2 * largest - size);
}

namespace {
/// Calls that can share a clone.
struct Group {
  Binding binding;
  SmallVector<CallBase *> calls;
  Function *clone = nullptr;
  int64_t size = 0;
  /// The higher, the earlier it gets its share of the budget.
  double weight = 0;
};

class Specializer {
public:
  Specializer(Module &module, FunctionAnalysisManager &fam,
              const SpecializeOptions &options)
      : module(module), fam(fam), options(options), decisions(fam),
        budget(budgetFor(module, options)) {}

  void run();

private:
  void specialize(Function &function);
  std::vector<Group> groupCalls(Function &function);
  std::optional<std::string> findObstacle(Function &function);
  void makeAffordableClones(Function &function, std::vector<Group> &groups,
                            int64_t originalSize);
  void weighByCalls(std::vector<Group> &groups);
  void weighByWorstCase(Function &function, std::vector<Group> &groups);
  void erase(Function &clone);
  void discard(Function &function);

  Module &module;
  FunctionAnalysisManager &fam;
  const SpecializeOptions &options;
  Decisions decisions;
  /// Found before the first change, and not at all for most files.
  std::optional<Folding> folding;
  /// Erased at the end, so that no address is reused while it is a key.
  SmallVector<Function *> discarded;
  /// In operations.
  const int64_t budget;
  int64_t growth = 0;
};
} // namespace

static StringRef sourceName(const Function &function) {
  const DISubprogram *subprogram = function.getSubprogram();
  return subprogram ? subprogram->getName() : function.getName();
}

/// `f(_, 5, 2)`.
static std::string spellCall(const Function &function, const Binding &binding) {
  SmallVector<std::string> arguments;
  for (auto [parameter, constant] : zip(function.args(), binding))
    arguments.push_back(constant ? spellConstant(*constant, parameter) : "_");
  return (sourceName(function) + "(" + join(arguments, ", ") + ")").str();
}

static void reportDecline(const CallBase &call, StringRef what, StringRef why) {
  call.getContext().diagnose(
      OptimizationRemarkMissed("dspc", "NotCloned", &call)
      << "'" << what << "' not cloned: " << why);
}

/// The constants among the fixed arguments of `call`. The address of a global
/// settles nothing, so it is not one.
static Binding constantsOf(const CallBase &call) {
  Binding binding;
  for (auto [parameter, argument] :
       zip(call.getCalledFunction()->args(), call.args())) {
    bool counts = isa<ConstantInt, ConstantFP, ConstantPointerNull>(argument) &&
                  !argument->getType()->isVectorTy() &&
                  !parameter.hasPointeeInMemoryValueAttr();
    binding.push_back(counts ? cast<Constant>(argument) : nullptr);
  }
  return binding;
}

/// Clears the positions of `binding` in which `other` differs.
static void intersect(Binding &binding, const Binding &other) {
  for (auto [ours, theirs] : zip(binding, other))
    if (ours != theirs)
      ours = nullptr;
}

static bool bindsAny(const Binding &binding) {
  return any_of(binding, [](const Constant *constant) { return constant; });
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

/// Keeps those positions of `binding` in which at least `needed` calls all have
/// constants. `users` has, for each position, the calls with a constant there.
static void keepCommonPositions(Binding &binding,
                                ArrayRef<SmallBitVector> users, size_t needed) {
  SmallVector<size_t> order = to_vector(seq(binding.size()));
  stable_sort(order, [&](size_t a, size_t b) {
    return users[a].count() > users[b].count();
  });
  SmallBitVector agreeing(users.front().size(), true);
  for (size_t index : order)
    if (binding[index] && (agreeing & users[index]).count() >= needed)
      agreeing &= users[index];
    else
      binding[index] = nullptr;
}

std::vector<Group> Specializer::groupCalls(Function &function) {
  SmallVector<CallBase *> calls = callsTo(function);
  SmallVector<SmallBitVector> users(function.arg_size(),
                                    SmallBitVector(calls.size()));
  for (auto [number, call] : enumerate(calls))
    for (auto [index, constant] : enumerate(constantsOf(*call)))
      users[index][number] = constant != nullptr;
  size_t needed = divideCeil(calls.size() * options.minShare, 100);

  std::vector<Group> groups;
  std::map<Binding, size_t> groupOf;
  const CallBase *outvoted = nullptr;
  for (CallBase *call : calls) {
    Binding all = constantsOf(*call), deciding = all;
    for (auto [index, constant] : enumerate(deciding))
      if (constant && !decisions.needsClone(*call, index))
        constant = nullptr;
    if (!bindsAny(deciding) || !isRedirectable(*call, fam))
      continue;
    keepCommonPositions(deciding, users, needed);
    if (!bindsAny(deciding)) {
      outvoted = outvoted ? outvoted : call;
      continue;
    }
    // Constants that settle nothing make no clone of their own, but are bound
    // where all calls of a group agree on them.
    auto [entry, isNew] = groupOf.try_emplace(deciding, groups.size());
    if (isNew)
      groups.push_back({all, {}});
    intersect(groups[entry->second].binding, all);
    groups[entry->second].calls.push_back(call);
  }
  if (outvoted)
    reportDecline(*outvoted, spellCall(function, constantsOf(*outvoted)),
                  formatv("fewer than {0}% of the {1} calls pass constants "
                          "there; lower --specialize-min-share",
                          options.minShare, calls.size())
                      .str());
  return groups;
}

std::optional<std::string> Specializer::findObstacle(Function &function) {
  if (std::optional<std::string> why = whyNotClonable(function))
    return why;
  if (unsigned size = function.getInstructionCount(); size > options.maxSize)
    return formatv("it has {0} operations, more than --specialize-max-size={1}",
                   size, options.maxSize);
  if (!folding)
    folding.emplace(module, fam);
  StringRef why = folding->whyNotCloned(function);
  return why.empty() ? std::nullopt : std::optional(why.str());
}

/// Whether nothing needs `function` once `leaving` of its calls go elsewhere.
static bool becomesUnused(const Function &function, size_t leaving) {
  return function.hasLocalLinkage() &&
         leaving == size_t(count_if(function.users(), [&](const User *user) {
           const auto *instruction = dyn_cast<Instruction>(user);
           return !instruction || instruction->getFunction() != &function;
         }));
}

void Specializer::erase(Function &clone) {
  fam.clear(clone, clone.getName());
  clone.dropAllReferences();
  clone.eraseFromParent();
}

void Specializer::weighByCalls(std::vector<Group> &groups) {
  for (Group &group : groups)
    for (CallBase *call : group.calls)
      group.weight += 1 + 8 * fam.getResult<LoopAnalysis>(*call->getFunction())
                                  .getLoopDepth(call->getParent());
}

/// The weight is what a clone takes off the bound for each operation it adds.
/// One that takes off too little is not made.
void Specializer::weighByWorstCase(Function &function,
                                   std::vector<Group> &groups) {
  WorstCases worst(module, fam);
  double before = worst.estimate(function);
  erase_if(groups, [&](Group &group) {
    Function &trial = *makeClone(function, group.binding, fam);
    double gain = before - worst.estimate(trial);
    // What it passes on may settle something in the clones of its callees.
    bool passesOn = any_of(instructions(trial), [](Instruction &instruction) {
      return definedCallee(instruction) &&
             bindsAny(constantsOf(cast<CallBase>(instruction)));
    });
    for (CallBase *call : group.calls)
      group.weight += gain * worst.runsOf(*call) / trial.getInstructionCount();
    erase(trial);
    if (passesOn || gain >= minWorstCaseGain * before)
      return false;
    reportDecline(*group.calls.front(), spellCall(function, group.binding),
                  "it would not lower the worst-case time");
    return true;
  });
}

/// Leaves in `groups` those that got a clone within the budget.
void Specializer::makeAffordableClones(Function &function,
                                       std::vector<Group> &groups,
                                       int64_t originalSize) {
  if (options.lowersWorstCase)
    weighByWorstCase(function, groups);
  else
    weighByCalls(groups);
  stable_sort(groups, [](const Group &a, const Group &b) {
    return a.weight > b.weight;
  });

  auto drop = [&](Group &group, StringRef why) {
    reportDecline(*group.calls.front(), spellCall(function, group.binding),
                  why);
    if (Function *clone = std::exchange(group.clone, nullptr)) {
      growth -= group.size;
      erase(*clone);
    }
  };
  std::string tooMuch = formatv("clones may add only {0} operations to this "
                                "file; raise --specialize-max-size for more",
                                budget);
  StringRef resultRisk = folding->whyResultMatters(function);

  // The original makes room if all of its calls go to clones.
  int64_t refund = function.hasLocalLinkage() ? originalSize : 0;
  size_t redirected = 0;
  for (Group &group : groups) {
    if (growth - refund >= budget) {
      drop(group, tooMuch);
      continue;
    }
    group.clone = makeClone(function, group.binding, fam);
    group.size = sizeAfterInlining(*group.clone, fam);
    growth += group.size;
    if (!resultRisk.empty() && mayReturnConstant(*group.clone))
      drop(group, resultRisk);
    else if (!options.lowersWorstCase &&
             any_of(instructions(group.clone), [&](Instruction &call) {
               return definedCallee(call) == &function;
             }))
      drop(group, "it calls itself with other values, so only the outermost "
                  "call would gain");
    else if (!options.quota.take("the clone " +
                                     spellCall(function, group.binding),
                                 group.calls.front()->getDebugLoc()))
      drop(group, "--dspc-limit is reached");
    else
      redirected += group.calls.size();
  }
  if (becomesUnused(function, redirected) && growth - refund <= budget)
    growth -= refund;
  for (Group &group : reverse(groups))
    if (group.clone && growth > budget)
      drop(group, tooMuch);
  erase_if(groups, [](const Group &group) { return !group.clone; });
}

void Specializer::discard(Function &function) {
  fam.clear(function, function.getName());
  function.deleteBody();
  discarded.push_back(&function);
}

void Specializer::specialize(Function &function) {
  std::vector<Group> groups = groupCalls(function);
  if (groups.empty())
    return;
  if (std::optional<std::string> why = findObstacle(function))
    return reportDecline(*groups.front().calls.front(),
                         spellCall(function, groups.front().binding), *why);

  SmallSetVector<Function *, 4> privateCallees = findPrivateCallees(function);
  int64_t originalSize = sizeAfterInlining(function, fam), before = growth;
  // Asked now, because the clones make the private callees shared.
  SmallVector<CallBase *> outOfLine = callsTo(function);
  erase_if(outOfLine, [&](CallBase *call) {
    return call->isNoInline() ||
           forecastInlining(*call, fam) != Inlining::Unlikely;
  });
  makeAffordableClones(function, groups, originalSize);
  if (groups.empty())
    return;
  for (CallBase *call : outOfLine)
    call->setIsNoInline();

  for (const Group &group : groups) {
    module.getContext().diagnose(
        OptimizationRemark("dspc", "Cloned", group.calls.front())
        << formatv("cloned '{0}' as '{1}' for {2} call{3}: {4} operations, "
                   "where the original has {5}",
                   spellCall(function, group.binding), group.clone->getName(),
                   group.calls.size(), group.calls.size() == 1 ? "" : "s",
                   group.size, originalSize)
               .str());
    for (CallBase *call : group.calls) {
      Function &caller = *call->getFunction();
      redirectCall(*call, *group.clone, group.binding);
      fam.invalidate(caller, PreservedAnalyses::none());
    }
  }

  bool isUnused = becomesUnused(function, 0);
  module.getContext().diagnose(
      OptimizationRemark("dspc", "CodeSize", &function)
      << formatv("cloning '{0}' {1} {2} operations; the original {3}",
                 sourceName(function), growth < before ? "saves" : "adds",
                 std::abs(growth - before), isUnused ? "is removed" : "stays")
             .str());
  if (!isUnused)
    return;
  discard(function);
  for (Function *callee : privateCallees)
    if (callee->use_empty())
      discard(*callee);
}

void Specializer::run() {
  SmallVector<Function *> order = calleesFirst(module);
  // First, since a clone takes in the whole chain below its function.
  cutLongChains(module, order, fam, options.quota);
  for (Function *function : reverse(order))
    if (!function->isDeclaration() && !isLeftAlone(*function))
      specialize(*function);
  // What follows must get the same answers whether or not this ran.
  for (Function &function : module)
    fam.clear(function, function.getName());
  for (Function *function : discarded)
    function->eraseFromParent();
}

void dspc::specializeFunctions(Module &module, FunctionAnalysisManager &fam,
                               const SpecializeOptions &options) {
  TimeTraceScope timer("dspc specialization");
  Specializer(module, fam, options).run();
}

PreservedAnalyses SpecializePass::run(Module &module,
                                      ModuleAnalysisManager &mam) {
  specializeFunctions(
      module,
      mam.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(),
      options);
  return PreservedAnalyses::none();
}

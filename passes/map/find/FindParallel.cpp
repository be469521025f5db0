//===- FindParallel.cpp - Choose the loops to map -------------------------===//
//
// The outermost parallel loop of a nest is shared among the cores, and an inner
// one moves outwards first if it can. Where there is none, the outermost loop
// whose windows fit is mapped for its transfers alone. What a parallel loop has
// no room for, its inner loops may fetch.
//
//===----------------------------------------------------------------------===//

#include "passes/map/find/FindParallel.h"
#include "dialects/dsp/Chip.h"
#include "support/Markers.h"

#include "machines/Banks.h"
#include "passes/map/find/Swap.h"
#include "passes/prepare/Folding.h"
#include "support/OptOut.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::map;

/// The least cycles of a loop that could pay for a fork, and for a transfer.
static constexpr double minParallelWork = 2000, minStagedWork = 300;
/// The latter where some data is sure to lie in external memory, whose waits
/// are not counted in a loop's work.
static constexpr double minExternalWork = 60;
/// An outer loop that keeps less than this share of the cores busy gives way to
/// an inner one with this much work.
static constexpr double minEfficiency = 0.6, minInnerWork = 20000;
/// Kept free of buffers, for the small globals of core 0.
static constexpr int64_t spareBytes = 1024;

namespace {
class Finder {
public:
  Finder(Module &program, Mapping &mapping, FunctionAnalysisManager &fam,
         const Options &options)
      : mapping(mapping), fam(fam), options(options), folding(program, fam) {
    uint64_t bytes = 0;
    for (const GlobalVariable &global : program.globals())
      bytes += objectSize(&global, program.getDataLayout()).value_or(0);
    allFits = bytes <= freeBankBytes(options.machine);
  }

  void run(Function &function) {
    int64_t room = static_cast<int64_t>(freeBankBytes(options.machine));
    room = std::max(room - spareBytes, room / 2);
    if (options.cores > 1 && !function.hasSection() &&
        options.normalize(function, folding, [&](Loop &loop) {
          return !Candidate(loop, /*isParallel=*/true, room, fam, options)
                      .obstacle.empty();
        }))
      restateLoops(function, fam);
    for (BasicBlock *header : headersOf(loopsOf(function).getTopLevelLoops()))
      visit(header, options.cores > 1, room, {});
  }

private:
  LoopInfo &loopsOf(Function &function) {
    return fam.getResult<LoopAnalysis>(function);
  }

  Loop &loopAt(BasicBlock *header) {
    return *loopsOf(*header->getParent()).getLoopFor(header);
  }

  /// Loops do not outlive a change, but their headers do.
  static SmallVector<BasicBlock *> headersOf(ArrayRef<Loop *> loops) {
    return map_to_vector(loops, [](Loop *loop) { return loop->getHeader(); });
  }

  /// Null if `loop` cannot be mapped so, or is too short.
  std::unique_ptr<Candidate> attempt(Loop &loop, bool isParallel, int64_t room,
                                     double leastWork,
                                     std::string *why = nullptr) {
    auto candidate =
        std::make_unique<Candidate>(loop, isParallel, room, fam, options);
    std::string obstacle = candidate->obstacle;
    if (any_of(loop.getLoopsInPreorder(),
               [](Loop *inner) { return isTurnedOff(*inner); }))
      obstacle = "it holds a loop that is opted out";
    if (loop.getHeader()->getParent()->hasSection())
      obstacle = "its function has a section of its own, and would call the "
                 "runtime outside it";
    if (obstacle.empty())
      obstacle = folding.whyFixed(loop);
    if (obstacle.empty() && !options.force &&
        !candidate->requireWork(leastWork))
      obstacle = "it is too short";
    if (why)
      *why = obstacle;
    return obstacle.empty() ? std::move(candidate) : nullptr;
  }

  bool hasParallelInner(Loop &loop, int64_t room, double leastWork,
                        double leastTrips) {
    return any_of(drop_begin(loop.getLoopsInPreorder()), [&](Loop *inner) {
      std::unique_ptr<Candidate> candidate =
          attempt(*inner, true, room, leastWork);
      return candidate && candidate->trips >= leastTrips;
    });
  }

  std::unique_ptr<Candidate> chooseParallel(Loop &loop, int64_t room) {
    std::string why;
    std::unique_ptr<Candidate> candidate =
        attempt(loop, true, room, minParallelWork, &why);
    if (candidate &&
        candidate->trips < minEfficiency * options.cores *
                               std::ceil(candidate->trips / options.cores) &&
        hasParallelInner(loop, room, minInnerWork, 2 * options.cores)) {
      candidate.reset();
      why = "an inner loop has more iterations to share";
    }
    // Inlining has made copies of the loop.
    const DILocation *start = loop.getStartLoc();
    if (!candidate &&
        (!start || reported
                       .emplace(start->getFile(), start->getLine(),
                                start->getColumn(), why)
                       .second))
      loop.getHeader()->getContext().diagnose(
          OptimizationRemarkMissed("dspc", "NotTransformed", loop.getStartLoc(),
                                   loop.getHeader())
          << "loop not shared among the cores: " << why);
    return candidate;
  }

  /// Columns move in short rows, so they have to fit, and be worth their way.
  bool paysSwapped(const Candidate &candidate) const {
    // Which iteration writes an element last may have changed.
    if (is_contained(map_range(candidate.windows, std::mem_fn(&Window::role)),
                     dsp::Access::Private))
      return false;
    return options.force ||
           (candidate.direct == 0 && 2 * candidate.trips >= options.cores &&
            candidate.transfers < candidate.cycles);
  }

  /// Maps the loop inside that of `header` as if it stood around it.
  bool mapSwapped(BasicBlock *header, int64_t room) {
    Function &function = *header->getParent();
    if (!folding.whyFixed(loopAt(header)).empty())
      return false;
    std::optional<Swap> swap = Swap::make(
        loopAt(header), fam.getResult<ScalarEvolutionAnalysis>(function));
    if (!swap)
      return false;
    fam.invalidate(function, PreservedAnalyses::none());
    std::unique_ptr<Candidate> candidate =
        attempt(loopAt(swap->header), true, room, minParallelWork);
    if (!candidate || !paysSwapped(*candidate) ||
        !options.quota.take("the swapping and mapping of the loop",
                            candidate->loop.getStartLoc())) {
      candidate.reset();
      swap->undo();
      fam.invalidate(function, PreservedAnalyses::none());
      return false;
    }
    function.getContext().diagnose(
        OptimizationRemark("dspc", "Transformed", candidate->loop.getStartLoc(),
                           header)
        << "moved the loop outwards, so that each core keeps its part "
           "throughout the nest");
    Outlined outlined = outline(*candidate, mapping, ++phases, std::nullopt);
    candidate.reset();
    swap->keep(outlined);
    add(outlined);
    return true;
  }

  std::unique_ptr<Candidate> chooseStaged(Loop &loop, int64_t room) {
    std::unique_ptr<Candidate> candidate =
        attempt(loop, false, room, allFits ? minStagedWork : minExternalWork);
    if (!candidate || (candidate->lacksRoom && !loop.isInnermost()) ||
        none_of(candidate->windows, std::mem_fn(&Window::isStaged)))
      return nullptr;
    return candidate;
  }

  void add(const Outlined &outlined) {
    mapping.loops.push_back(outlined);
    for (Function *changed : {outlined.choice->getFunction(), outlined.body}) {
      fam.invalidate(*changed, PreservedAnalyses::none());
      fam.invalidate(*changed, LoopSimplifyPass().run(*changed, fam));
      fam.invalidate(*changed, LCSSAPass().run(*changed, fam));
    }
  }

  /// `phase` is set inside the body of a mapped loop.
  void visit(BasicBlock *header, bool mayFork, int64_t room,
             std::optional<unsigned> phase) {
    if (isTurnedOff(loopAt(header)) ||
        getBooleanLoopAttribute(&loopAt(header), standbyMarker))
      return;
    std::unique_ptr<Candidate> candidate =
        mayFork ? chooseParallel(loopAt(header), room) : nullptr;
    if (!candidate && mayFork && mapSwapped(header, room))
      return;
    Loop &loop = loopAt(header);
    if (!candidate &&
        (!mayFork || !hasParallelInner(loop, room, 2 * minParallelWork, 2)))
      candidate = chooseStaged(loop, room);
    if (candidate &&
        !options.quota.take("the mapping of the loop", loop.getStartLoc()))
      return;
    if (!candidate) {
      SmallVector<BasicBlock *> inner = headersOf(loop.getSubLoops());
      for (BasicBlock *next : inner)
        visit(next, mayFork, phase ? room / std::ssize(inner) : room, phase);
      return;
    }

    bool goesOn = candidate->lacksRoom && !loop.isInnermost();
    int64_t own = goesOn ? std::max(candidate->bytes,
                                    std::min(2 * candidate->bytes, room / 2))
                         : room;
    bool mayBeShort = candidate->isParallel && candidate->guardsWork;
    Outlined outlined =
        outline(*candidate, mapping, phase ? *phase : ++phases,
                goesOn || phase ? std::optional(own) : std::nullopt);
    outlined.isInner = phase.has_value();
    candidate.reset();
    add(outlined);
    if (goesOn) {
      SmallVector<BasicBlock *> inner = headersOf(
          loopsOf(*outlined.body).getTopLevelLoops().front()->getSubLoops());
      for (BasicBlock *next : inner)
        visit(next, false, (room - own) / std::ssize(inner), phases);
    }
    // What is too short for a fork may still be long enough for transfers.
    if (mayBeShort)
      visit(header, false, room, phase);
  }

  Mapping &mapping;
  FunctionAnalysisManager &fam;
  const Options &options;
  Folding folding;
  /// Whether the banks of core 0 could hold every global.
  bool allFits;
  unsigned phases = 0;
  std::set<std::tuple<const DIFile *, unsigned, unsigned, std::string>>
      reported;
};
} // namespace

/// What may run on any core, or before start-up code has finished: a pure
/// function, or the program's own version of one of the libraries'.
static SmallPtrSet<const Function *, 8>
findServants(Module &program, FunctionAnalysisManager &fam) {
  SetVector<const Function *> found;
  for (Function &function : program) {
    LibFunc known = NotLibFunc;
    if (!function.isDeclaration() &&
        (isPure(function.getMemoryEffects()) ||
         (!function.hasLocalLinkage() &&
          (function.getName().starts_with("__") ||
           function.getName().starts_with("dspc_") ||
           fam.getResult<TargetLibraryAnalysis>(function).getLibFunc(
               function.getName(), known)))))
      found.insert(&function);
  }
  for (size_t i = 0; i < found.size(); ++i)
    for (const Instruction &at : instructions(*found[i]))
      if (const auto *call = dyn_cast<CallBase>(&at);
          call && !call->isInlineAsm())
        for (const Function &other : program)
          if (call->getCalledFunction() ? call->getCalledFunction() == &other
                                        : other.hasAddressTaken())
            found.insert(&other);
  return {found.begin(), found.end()};
}

/// Whether the program drives the cores or the DMA engine by itself.
static bool isMappedByHand(const Module &program) {
  return any_of(program.globals(),
                [](const GlobalVariable &global) {
                  return global.getSection() == takenSection;
                }) ||
         any_of(program, [](const Function &function) {
           return function.getName() == "dspc_fork" ||
                  function.getName().starts_with("dspc_port_dma_start");
         });
}

Mapping map::findParallelLoops(Module &program, FunctionAnalysisManager &fam,
                               mlir::MLIRContext &context,
                               const Options &options) {
  mlir::Builder b(&context);
  Mapping mapping;
  mapping.module = mlir::ModuleOp::create(b.getUnknownLoc());
  Chip{options.machine, options.cores}.attachTo(*mapping.module);
  if (isMappedByHand(program))
    return mapping;

  SmallPtrSet<Function *, 16> exposed(from_range,
                                      exposeLoops(program, fam, options.quota));
  auto servants = findServants(program, fam);
  Finder finder(program, mapping, fam, options);
  for (Function *function : to_vector(make_pointer_range(program)))
    if (exposed.contains(function) &&
        !function->hasAvailableExternallyLinkage() &&
        !function->hasFnAttribute(Attribute::StrictFP) &&
        !servants.contains(function))
      finder.run(*function);
  declareGlobals(program, mapping, fam, options.force);
  return mapping;
}

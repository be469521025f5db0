//===- FindParallel.cpp - Choose the loops to map -------------------------===//
//
// The outermost parallel loop of a nest is shared among the cores. Where there
// is none, the outermost loop whose windows fit is mapped for its transfers
// alone. What a parallel loop has no room for, its inner loops may fetch.
//
//===----------------------------------------------------------------------===//

#include "passes/map/FindParallel.h"

#include "machines/Banks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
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
/// An outer loop that keeps less than this share of the cores busy gives way to
/// an inner one with this much work.
static constexpr double minEfficiency = 0.6, minInnerWork = 20000;
/// Kept free of buffers, for the small globals of core 0.
static constexpr int64_t spareBytes = 1024;

namespace {
class Finder {
public:
  Finder(Mapping &mapping, FunctionAnalysisManager &fam, const Options &options)
      : mapping(mapping), fam(fam), options(options) {}

  void run(Function &function) {
    int64_t room = static_cast<int64_t>(freeBankBytes(options.machine));
    for (BasicBlock *header : headersOf(loopsOf(function).getTopLevelLoops()))
      visit(header, options.cores > 1, std::max(room - spareBytes, room / 2),
            {});
  }

private:
  LoopInfo &loopsOf(Function &function) {
    return fam.getResult<LoopAnalysis>(function);
  }

  /// Loops do not outlive a change, but their headers do.
  static SmallVector<BasicBlock *> headersOf(ArrayRef<Loop *> loops) {
    return map_to_vector(loops, [](Loop *loop) { return loop->getHeader(); });
  }

  static bool isOptedOut(const Loop &loop) {
    return getOptionalBoolLoopAttribute(&loop, "llvm.loop.distribute.enable") ==
           false;
  }

  /// Null if `loop` cannot be mapped so, or is too short.
  std::unique_ptr<Candidate> attempt(Loop &loop, bool isParallel, int64_t room,
                                     double leastWork,
                                     std::string *why = nullptr) {
    auto candidate =
        std::make_unique<Candidate>(loop, isParallel, room, fam, options);
    std::string obstacle = candidate->obstacle;
    if (any_of(loop.getLoopsInPreorder(),
               [](Loop *inner) { return isOptedOut(*inner); }))
      obstacle = "it holds a loop that is opted out";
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
    if (!candidate)
      loop.getHeader()->getContext().diagnose(
          OptimizationRemarkMissed("dspc", "NotTransformed", loop.getStartLoc(),
                                   loop.getHeader())
          << "loop not shared among the cores: " << why);
    return candidate;
  }

  std::unique_ptr<Candidate> choose(Loop &loop, bool mayFork, int64_t room) {
    if (mayFork) {
      if (std::unique_ptr<Candidate> candidate = chooseParallel(loop, room))
        return candidate;
      if (hasParallelInner(loop, room, 2 * minParallelWork, 2))
        return nullptr;
    }
    std::unique_ptr<Candidate> candidate =
        attempt(loop, false, room, minStagedWork);
    if (!candidate || (candidate->lacksRoom && !loop.isInnermost()) ||
        none_of(candidate->windows, std::mem_fn(&Window::isStaged)))
      return nullptr;
    return candidate;
  }

  /// `phase` is set inside the body of a mapped loop.
  void visit(BasicBlock *header, bool mayFork, int64_t room,
             std::optional<unsigned> phase) {
    Function &function = *header->getParent();
    Loop &loop = *loopsOf(function).getLoopFor(header);
    if (isOptedOut(loop))
      return;
    std::unique_ptr<Candidate> candidate = choose(loop, mayFork, room);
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
    Outlined outlined =
        outline(*candidate, mapping, phase ? *phase : ++phases,
                goesOn || phase ? std::optional(own) : std::nullopt);
    candidate.reset();
    mapping.loops.push_back(outlined);
    for (Function *changed : {&function, outlined.body}) {
      fam.invalidate(*changed, PreservedAnalyses::none());
      fam.invalidate(*changed, LoopSimplifyPass().run(*changed, fam));
      fam.invalidate(*changed, LCSSAPass().run(*changed, fam));
    }
    if (!goesOn)
      return;
    SmallVector<BasicBlock *> inner = headersOf(
        loopsOf(*outlined.body).getTopLevelLoops().front()->getSubLoops());
    for (BasicBlock *next : inner)
      visit(next, false, (room - own) / std::ssize(inner), phases);
  }

  Mapping &mapping;
  FunctionAnalysisManager &fam;
  const Options &options;
  unsigned phases = 0;
};
} // namespace

/// What an interrupt handler may run, in the middle of a mapped loop.
static SmallPtrSet<const Function *, 8>
findInterrupting(const Module &program) {
  SetVector<const Function *> found;
  for (const Function &function : program)
    if (function.hasFnAttribute("interrupt"))
      found.insert(&function);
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
  mapping.module.get()->setAttr(dsp::machineAttrName,
                                b.getStringAttr(options.machine.name));
  mapping.module.get()->setAttr(dsp::coresAttrName,
                                b.getI64IntegerAttr(options.cores));
  if (isMappedByHand(program))
    return mapping;

  exposeLoops(program, fam);
  auto interrupting = findInterrupting(program);
  Finder finder(mapping, fam, options);
  for (Function *function : to_vector(make_pointer_range(program)))
    if (!function->isDeclaration() && !function->hasOptNone() &&
        !function->hasOptSize() && !function->hasAvailableExternallyLinkage() &&
        !function->hasFnAttribute(Attribute::StrictFP) &&
        !function->hasFnAttribute("dspc-off") &&
        !interrupting.contains(function))
      finder.run(*function);
  declareGlobals(program, mapping, fam, options.force);
  return mapping;
}

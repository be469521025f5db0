//===- Candidate.h - A loop, as mapping sees it ---------------------------===//
//
// Mapping needs to know little of a loop: which memory a block of its
// iterations uses, and whether blocks depend on each other. What happens inside
// an iteration does not matter, so the body is outlined as it is, and is
// optimized later like any other function.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_MAP_FIND_CANDIDATE_H
#define DSPC_PASSES_MAP_FIND_CANDIDATE_H

#include "dialects/dsp/Dsp.h"
#include "machines/Machine.h"
#include "passes/map/find/Probe.h"
#include "passes/prepare/Folding.h"
#include "support/Quota.h"

#include "llvm/IR/PassManager.h"

namespace dspc::map {

/// One operand of a load, a store or a memory intrinsic.
struct Access {
  llvm::Use *pointer;
  bool isWrite;
  llvm::Align alignment;
  Formula bytes;
  /// Null if the pointer comes from something that the loop changes.
  llvm::Value *base = nullptr;
  /// Of its first byte, from `base`.
  std::optional<Span> span = {};
  /// Whether it runs at every address that the terms of `span` give.
  bool isSure = false;
  /// For each iteration.
  double runs = 1;
  /// In a window with rows: the loop that steps through them, and its first.
  const llvm::Loop *rowLoop = nullptr;
  int64_t firstRow = 0;

  llvm::Instruction *instruction() const {
    return llvm::cast<llvm::Instruction>(pointer->getUser());
  }
};

/// Accesses that move together. Iteration `i` keeps to the `size` bytes at
/// `offset + i * step` from `base`, in each of `rows` rows if that is set.
struct Window {
  llvm::Value *base;
  llvm::SmallVector<Access *> accesses;
  /// All null if nothing is known.
  Formula offset = nullptr, step = nullptr, size = nullptr;
  Formula rows = nullptr, pitch = nullptr;
  dsp::Access role = dsp::Access::Read;
  /// Whether the body will reach it through a `dsp.window`.
  bool isStaged = false;
  /// The most bytes of one iteration, once it is staged.
  int64_t limit = 0;

  bool isWritten() const {
    return llvm::any_of(accesses, std::mem_fn(&Access::isWrite));
  }
};

/// A value that one iteration hands to the next.
struct Carried {
  llvm::PHINode *phi;
  /// `Update` unless the iterations can do without its order.
  dsp::Access role;
};

struct Options {
  const Machine &machine;
  unsigned cores;
  /// Map whatever is legal.
  bool force = false;
  /// The source's text at a location, or nothing.
  std::function<llvm::StringRef(const llvm::DILocation *)> spell;
  Quota quota = {};
  /// Puts the normal form in front of each nest of a function whose spelling
  /// hides a parallel loop. It asks whether a loop is in need of that, and
  /// returns whether anything has changed.
  std::function<bool(llvm::Function &, const Folding &,
                     llvm::function_ref<bool(llvm::Loop &)>)>
      normalize = nullptr;
};

class Candidate {
public:
  /// Its buffers may take `room` bytes.
  Candidate(llvm::Loop &loop, bool isParallel, int64_t room,
            llvm::FunctionAnalysisManager &fam, const Options &options);
  Candidate(const Candidate &) = delete;

  /// Why the loop cannot be mapped this way; empty if it can.
  std::string obstacle;

  llvm::Loop &loop;
  bool isParallel;
  /// Whether its exit test precedes the body.
  bool testsFirst = false;
  std::optional<Spans> spans;
  std::vector<Access> accesses;
  std::vector<Window> windows;
  std::vector<Carried> carried;
  /// Arithmetic that will run in another order.
  llvm::SmallVector<llvm::Instruction *> regrouped;
  /// Estimates: the iterations, and for each its cycles, its accesses that are
  /// not staged, and the cycles of its transfers.
  double trips = 0, cycles = 0, direct = 0, transfers = 0;
  /// The least room for its buffers.
  int64_t bytes = 0;
  /// A window is not staged only because it is too large.
  bool lacksRoom = false;

  double work() const { return trips * cycles; }
  /// Whether it runs for `least` cycles, or can be checked to.
  bool requireWork(double least);
  /// Whether that check is left to the guard.
  bool guardsWork = false;
  /// Whether `window` is a variable that is expected in the banks.
  bool isOnStack(const Window &window) const;

private:
  bool refuse(const llvm::Twine &why);
  std::string nameOf(const Access &access) const;
  bool countTrips();
  bool sortPhis();
  bool collectAccesses();
  bool isSure(const Access &access);
  bool addCall(llvm::CallBase &call);
  void measure();

  // Windows.cpp
  void formWindows();
  bool join(Window &window, const Window &other);
  bool formRows(Window &window);
  std::pair<Formula, Formula> extentOf(const Window &window);
  Formula magnitude(Formula step) const;
  bool keepsApart(const Window &window);
  bool wrapsOnce(const Window &window);
  bool hasGaps(const Window &window) const;
  bool isNoAlias(const Window &one, const Window &other);
  bool separate(const Window &one, const Window &other);

  // Roles.cpp
  bool covers(const Window &window, llvm::ArrayRef<Access *> stores) const;
  bool isPrivate(Window &window);
  bool isReduction(Window &window);
  bool isAtHand(const Window &window) const;
  bool canRead(Window &window);
  bool assignRoles();
  bool stage();

  llvm::FunctionAnalysisManager &fam;
  llvm::ScalarEvolution &evolution;
  llvm::DominatorTree &dominators;
  llvm::LoopInfo &loops;
  const Options &options;
  int64_t room;
  std::optional<Probe> probe;
  /// How often its hottest block runs in all, and the cycles of that block.
  Formula steps = nullptr;
  double perStep = 1;
};

/// The bytes of the object that `base` is, if it is a whole one.
std::optional<int64_t> objectSize(const llvm::Value *base,
                                  const llvm::DataLayout &layout);

/// What a load or store may assume wherever its element is moved.
llvm::Align plainAlignment(const llvm::Instruction &access);

/// Whether a function with `effects` may be called in a mapped loop.
bool isPure(llvm::MemoryEffects effects);

/// Whether `start` reaches `end`, and nothing else in `loop`, through one
/// operation that may be regrouped; `chain` gets the instructions on the way.
std::optional<dsp::Access>
findReduction(llvm::Instruction &start, llvm::Use &end, const llvm::Loop &loop,
              llvm::SmallVectorImpl<llvm::Instruction *> &chain);

/// Marks a parameter that points into a core's banks.
constexpr llvm::StringLiteral stagedAttrName = "dspc-staged";

} // namespace dspc::map

#endif

//===- KnownValues.h - The values that LLVM may come to know --------------===//
//
// Constants spread through arguments and results, through the counters of loops
// that are written out, through tables, and through memory that has just been
// filled. This follows all of those ways, and errs towards knowing too much.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_PREPARE_KNOWNVALUES_H
#define DSPC_PASSES_PREPARE_KNOWNVALUES_H

#include "passes/prepare/Equalities.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

#include <map>

namespace dspc {

/// The most that LLVM could learn of a value, or of what a pointer points to.
/// Sums start at zero, where no rounding happens, so zero is kept apart.
/// `InOneArm` is a constant on one side of a choice that stays, which LLVM
/// folds only into operations whose other operands are all constants.
enum class Knowledge : std::uint8_t { None, Zero, InOneArm, Any };

/// Whether that holds on every path.
inline bool isWhole(Knowledge known) {
  return known == Knowledge::Zero || known == Knowledge::Any;
}

class KnownValues {
public:
  enum class Horizon : std::uint8_t {
    /// What clang sees, one source file at a time.
    File,
    /// What is seen once the files are merged, and any call may be inlined.
    Program,
    /// What dspc may show LLVM of a nest: any counter, and any integer that a
    /// version fixes.
    Copy
  };

  KnownValues(llvm::Module &module, llvm::FunctionAnalysisManager &fam,
              Horizon horizon);
  /// For the copy of a nest, whose arguments are as well known as `inputs`.
  KnownValues(llvm::Function &copy, llvm::ArrayRef<Knowledge> inputs,
              llvm::FunctionAnalysisManager &fam);

  Knowledge of(const llvm::Value *value) const;
  /// The same where it is used, which may be behind a test for a constant.
  Knowledge at(const llvm::Use &use) const;
  /// The function that `call` runs, if it lies within the horizon.
  llvm::Function *calleeOf(const llvm::Value &call) const;
  bool mayBeInlined(const llvm::CallBase &call) const {
    return inlinable.contains(&call);
  }
  /// Whether `function` stores known values outside its own frame.
  bool fillsMemory(const llvm::Function &function) const;
  /// Whether code behind `loop` may know something that the loop computes.
  bool leavesKnowledge(const llvm::Loop &loop) const;

  /// `findCandidates`, which may search the module, is asked once for each.
  const llvm::SmallVector<int64_t> &candidatesOf(llvm::Value *variable) const;

private:
  mutable llvm::DenseMap<llvm::Value *, llvm::SmallVector<int64_t>> candidates;
  /// Which parts of an object an access may touch. A load sees a store only if
  /// they agree on all that both know.
  struct Part {
    /// The innermost loop that stays and moves the address.
    const llvm::Loop *loop = nullptr;
    /// Null for a copy or a fill of bytes.
    const llvm::Type *type = nullptr;
    /// The alias tag, if it is that of a structure's field.
    const llvm::MDNode *field = nullptr;

    auto operator<=>(const Part &) const = default;
  };
  using Contents = std::map<Part, Knowledge>;
  /// A variable or a parameter; for what a loaded pointer leads to, the alias
  /// tag of that load, if it has one.
  using Object = llvm::PointerUnion<const llvm::Value *, const llvm::MDNode *>;
  using Memory = std::map<const llvm::Function *, std::map<Object, Contents>>;

  static const Contents &contentsOf(const Memory &memory,
                                    const llvm::Function *function,
                                    Object object);
  void prepare(llvm::Function &function);
  void solve(llvm::SmallVector<llvm::Function *> functions);
  void visit(const llvm::Instruction &instruction);
  void visitCall(const llvm::CallBase &call, const llvm::Function &callee);
  Knowledge compute(const llvm::Instruction &instruction);
  Knowledge merge(const llvm::Instruction &choice);
  Part partAt(const llvm::Use &pointer) const;
  /// What has been stored where `pointer` may lead.
  Contents contentsAt(const llvm::Use &pointer) const;
  Knowledge read(const llvm::Use &pointer) const;
  /// Stores `contents` there.
  void write(const llvm::Use &pointer, const Contents &contents);
  void add(Contents &to, const Contents &contents);
  void raise(Knowledge &slot, Knowledge to) {
    changed |= to > slot;
    slot = std::max(slot, to);
  }
  const llvm::LoopInfo &loopsOf(const llvm::Instruction &instruction) const;

  llvm::FunctionAnalysisManager &fam;
  Horizon horizon;
  llvm::DenseMap<const llvm::Value *, Knowledge> values;
  llvm::DenseMap<const llvm::Function *, Knowledge> results;
  /// What each function stores, and what its callers have stored. The second
  /// does not flow back to other callers.
  Memory stored, given;
  /// The calls across which stores may be forwarded to loads.
  llvm::SmallPtrSet<const llvm::Value *, 32> inlinable;
  llvm::SmallPtrSet<const llvm::Loop *, 16> writtenOut;
  Equalities tested;
  bool changed = true;
};

/// Whether `pointer` may lead into a global that LLVM takes for constant.
bool mayPointIntoTable(const llvm::Value *pointer);

} // namespace dspc

#endif

//===- Rules.h - Choose the clones of a function, in any IR ---------------===//
//
// The rules on size, share and budget are in docs/cloning.md.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_PASSES_SPECIALIZE_RULES_H
#define DSPC_PASSES_SPECIALIZE_RULES_H

#include "passes/specialize/Specialize.h"

#include "llvm/ADT/APFloat.h"

#include <optional>

namespace dspc {

/// For each parameter the constant that it is bound to, or null. Both IRs keep
/// each constant once, so its address stands for it.
using Constants = llvm::SmallVector<const void *, 8>;

bool bindsAny(const Constants &binding);

/// As C would write it.
std::string spellReal(llvm::APFloat value);

constexpr llvm::StringLiteral onlyOutermostGains =
    "it calls itself with other values, so only the outermost call would gain";

struct Call {
  /// All that it passes, and those that would settle something in a clone.
  Constants constants, deciding;
  unsigned loopDepth;
};

/// Calls that can share a clone.
struct CallGroup {
  Constants constants;
  /// By their positions in `Origin::findCalls`.
  llvm::SmallVector<size_t> calls = {};
  void *clone = nullptr;
  /// The clone's operations.
  int64_t size = 0;
  /// The higher, the earlier it gets its share of the budget.
  double weight = 0;
};

/// A function that may be cloned, and the work on it that depends on its IR.
class Origin {
public:
  virtual ~Origin() = default;

  /// As the source has it.
  virtual std::string name() const = 0;
  virtual std::string spell(const void *constant, size_t parameter) const = 0;
  /// Those from other functions, in a fixed order.
  virtual std::vector<Call> findCalls() = 0;
  /// Its own operations.
  virtual unsigned size() const = 0;
  /// With what will be inlined into it.
  virtual int64_t fullSize() { return size(); }
  virtual bool isLocal() const = 0;
  /// Whether nothing needs it once `leaving` of its calls go elsewhere.
  virtual bool becomesUnused(size_t leaving) const = 0;
  /// Why a clone could behave differently, if it could.
  virtual std::optional<std::string> findObstacle() = 0;
  /// May give other weights, and drop groups.
  virtual void reweigh(std::vector<CallGroup> &groups) {}

  /// Sets the group's clone and size. Returns why that must not be used.
  virtual std::optional<std::string> makeClone(CallGroup &group) = 0;
  virtual void eraseClone(CallGroup &group) = 0;
  virtual std::string nameOfClone(const CallGroup &group) const = 0;
  virtual void redirect(const CallGroup &group) = 0;
  virtual void remove() = 0;

  enum class Decision : std::uint8_t { NotCloned, Cloned, CodeSize };
  /// Makes a remark at a call, or for `CodeSize` at the function.
  virtual void say(Decision kind, size_t call, const std::string &text) = 0;

  /// `f(_, 5, 2)`.
  std::string spellCall(const Constants &constants) const;
  /// `_5_m2` for 5 and -2, to follow the name of a clone.
  std::string suffixFor(const Constants &constants) const;
  void decline(const CallGroup &group, llvm::StringRef why);
};

class Cloner {
public:
  /// `size` is that of the whole module, in operations.
  Cloner(const SpecializeOptions &options, int64_t size);

  /// Callers should come before their callees, so that the constants which a
  /// clone passes on are seen in turn.
  void specialize(Origin &origin);

private:
  std::vector<CallGroup> groupCalls(Origin &origin) const;
  void makeAffordableClones(Origin &origin, std::vector<CallGroup> &groups,
                            int64_t originalSize);

  const SpecializeOptions &options;
  const int64_t budget;
  int64_t growth = 0;
};

} // namespace dspc

#endif

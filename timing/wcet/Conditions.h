//===- Conditions.h - What a comparison says about values and loops -------===//

#ifndef DSPC_TIMING_WCET_CONDITIONS_H
#define DSPC_TIMING_WCET_CONDITIONS_H

#include "timing/wcet/Value.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace dspc::wcet {

enum class Relation : std::uint8_t { Equal, Unequal, Less, AtLeast };

struct Condition {
  Relation relation;
  bool isSigned = false;

  Condition operator!() const {
    return {static_cast<Relation>(static_cast<unsigned>(relation) ^ 1),
            isSigned};
  }
};

/// Whether it surely holds or surely does not.
std::optional<bool> decide(Condition condition, const Value &a, const Value &b);

/// What branches have shown about sums of several symbols, such as that `b - a`
/// is positive.
class Differences {
public:
  void remember(const Value &sum);
  /// The range of `value`, narrowed by them.
  Range rangeOf(const Value &value) const;
  void join(const Differences &other);

private:
  /// By `hashTerms`, and without an offset.
  llvm::SmallVector<std::pair<uint64_t, Range>, 4> known;
};

/// Narrows both to where it holds, and adds what follows for their symbols.
/// Returns false if it cannot hold.
bool assume(Condition condition, Value &a, Value &b,
            llvm::SmallVectorImpl<Term> &learned, Differences &differences);

struct TripLimit {
  uint64_t count;
  /// If not 0, the condition fails only in that one iteration, and this tells
  /// the test from others.
  uint64_t test;
  /// If not 0, the test steps by this much, and may also have started beyond
  /// its end or jump over it. Then it goes round all numbers.
  uint64_t mayOverrun = 0;
};

/// For how many of the values 0, 1, ... of `counter` in a row the condition can
/// hold. Symbols before `counter` do not change with it.
llvm::SmallVector<TripLimit, 2>
limitTrips(Condition condition, const Value &a, const Value &b, Symbol counter,
           llvm::function_ref<Range(const Value &)> rangeOf);

} // namespace dspc::wcet

#endif

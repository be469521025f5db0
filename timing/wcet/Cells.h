//===- Cells.h - The words of memory that something is known of -----------===//

#ifndef DSPC_TIMING_WCET_CELLS_H
#define DSPC_TIMING_WCET_CELLS_H

#include "timing/wcet/Value.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <memory>

namespace dspc::wcet {

/// Memory holds the low `size` bytes of the value.
struct Cell {
  uint64_t address;
  unsigned size;
  Value value;
};

/// Cells that are aligned to their size and do not overlap. Each branch copies
/// the map and each merge compares two, so it is a Patricia tree whose copies
/// share what has not changed.
class Cells {
public:
  /// The one that starts at `address`.
  const Cell *find(uint64_t address) const;
  /// The one that holds all `size` bytes at `address`.
  const Cell *findAround(uint64_t address, unsigned size) const;
  /// Replaces whatever it overlaps.
  void insert(const Cell &cell);
  /// Removes those with a byte from `first` to `last`.
  void erase(uint64_t first, uint64_t last);
  void clear() { root = nullptr; }

  /// Gives nothing if the first value will do.
  using Merge =
      llvm::function_ref<std::optional<Value>(const Value &, const Value &)>;
  /// Keeps those that `other` has too, and merges their values where the two
  /// maps do not share them.
  void intersect(const Cells &other, Merge merge);
  /// Visits each cell that `other` does not share, with that of the same
  /// address and size in `other`, if any.
  void
  compare(const Cells &other,
          llvm::function_ref<void(const Cell &, const Cell *)> visit) const;

  struct Node;
  using Tree = std::shared_ptr<Node>;

private:
  Tree root;
};

} // namespace dspc::wcet

#endif

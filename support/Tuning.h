//===- Tuning.h - What the user says of the host --------------------------===//

#ifndef DSPC_SUPPORT_TUNING_H
#define DSPC_SUPPORT_TUNING_H

#include <algorithm>
#include <optional>

namespace dspc {

struct Tuning {
  /// In place of the target's: bytes of data cache, and vector registers.
  std::optional<unsigned> l1, l2, registers;
  /// The most stack that a nest may add, in real-time code.
  std::optional<unsigned> stack;
  bool threads = false;
  /// Whether nests time their two forms as they run.
  bool races = false;
  /// The x86 vector levels that nests are written for, with a bit for each.
  /// With none, they use what their function may.
  unsigned levels = 0;
  /// Cleared by `-fno-vectorize`.
  bool vectors = true;

  /// The part of that stack which is left to the register allocator.
  static constexpr unsigned spillBytes = 4 << 10;
  static constexpr unsigned defaultStack = 8 << 10;

  /// The room for buffers, which is at most `usual`.
  unsigned bufferBytes(unsigned usual) const {
    return stack ? std::min(usual, *stack - spillBytes) : usual;
  }
};

} // namespace dspc

#endif

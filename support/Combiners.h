//===- Combiners.h - The operations whose order is free, in either IR -----===//

#ifndef DSPC_SUPPORT_COMBINERS_H
#define DSPC_SUPPORT_COMBINERS_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace dspc {

enum class Combiner : std::uint8_t {
  Add,
  Mul,
  And,
  Or,
  Xor,
  MinS,
  MaxS,
  MinU,
  MaxU
};

struct Combining {
  Combiner kind;
  /// Whether the running value may be either operand; else only the first.
  bool commutes;
};

/// For an instruction or intrinsic of LLVM, as in "fadd" and "llvm.smin", or an
/// op of `arith`. One on floats needs the source's permission to reassociate.
std::optional<Combining> combiningOf(llvm::StringRef name, bool mayReassociate);

/// What `a < b ? a : b` and its kin compute. `predicate` is as in "slt".
std::optional<Combiner> extremeOf(llvm::StringRef predicate, bool picksLeft);

} // namespace dspc

#endif

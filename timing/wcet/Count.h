//===- Count.h - Counts and cycles that may have no bound -----------------===//

#ifndef DSPC_TIMING_WCET_COUNT_H
#define DSPC_TIMING_WCET_COUNT_H

#include "llvm/Support/MathExtras.h"

namespace dspc::wcet {

using Count = uint64_t;
constexpr Count endless = UINT64_MAX;

inline Count product(Count a, Count b) {
  return llvm::SaturatingMultiply(a, b);
}
inline void addTo(Count &sum, Count more) {
  sum = llvm::SaturatingAdd(sum, more);
}

} // namespace dspc::wcet

#endif

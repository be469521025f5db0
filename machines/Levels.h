//===- Levels.h - The vector extensions that x86-64 code can choose from --===//

#ifndef DSPC_MACHINES_LEVELS_H
#define DSPC_MACHINES_LEVELS_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace dspc {

struct VectorLevel {
  llvm::StringLiteral name, features;
  unsigned vectorBits, registers, maskedBits;
  /// Whether the features bring fused multiply-adds with them.
  bool bringsFma;
};

/// runtime/level.c returns a position in this table.
inline constexpr VectorLevel vectorLevels[] = {
    {"sse2", "+sse2", 128, 16, 0, false},
    {"avx2", "+avx2", 256, 16, 32, false},
    {"avx512", "+avx512f,+avx512vl,+avx512bw,+avx512dq", 512, 32, 8, true}};

/// Null if there is none of that name.
inline const VectorLevel *findVectorLevel(llvm::StringRef name) {
  const VectorLevel *level = llvm::find_if(
      vectorLevels, [&](const VectorLevel &each) { return each.name == name; });
  return level == std::end(vectorLevels) ? nullptr : level;
}

} // namespace dspc

#endif

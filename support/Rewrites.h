//===- Rewrites.h - The widening rewrites, which can be switched off ------===//

#ifndef DSPC_SUPPORT_REWRITES_H
#define DSPC_SUPPORT_REWRITES_H

#include "llvm/ADT/StringRef.h"

#include <bitset>
#include <cstdint>

namespace dspc {

enum class Rewrite : std::uint8_t {
  InlineHelpers,
  ModelCalls,
  ExpandMemoryCalls,
  VersionConstants,
  HoistLoads,
  UnwrapCounters,
  FoldExits,
  RowTables,
  MayAccesses,
  SplitBorders,
  AssumeChecks,
  FollowResets,
  SplitFlatLoops,
  JoinTiles,
  ForwardCopies,
  NarrowLoops,
  MergeOffsets,
  SplitSmallArrays,
  RerollLoops,
  FollowRotations,
  PrivatizeArrays,
  SplitSums,
  OffsetTables,
  ChainCases,
  CountChunks,
  HoistAppends,
  ExpandMathCalls,
  HoistCalls,
  ResolveCallbacks,
  SinkTests,
  InterleaveSums
};

/// As flags spell them, in the order of `Rewrite`.
constexpr llvm::StringLiteral rewriteNames[] = {
    "inline-helpers",    "model-calls",       "expand-memory-calls",
    "version-constants", "hoist-loads",       "unwrap-counters",
    "fold-exits",        "row-tables",        "may-accesses",
    "split-borders",     "assume-checks",     "follow-resets",
    "split-flat-loops",  "join-tiles",        "forward-copies",
    "narrow-loops",      "merge-offsets",     "split-small-arrays",
    "reroll-loops",      "follow-rotations",  "privatize-arrays",
    "split-sums",        "offset-tables",     "chain-cases",
    "count-chunks",      "hoist-appends",     "expand-math-calls",
    "hoist-calls",       "resolve-callbacks", "sink-tests",
    "interleave-sums"};

class Rewrites {
public:
  bool has(Rewrite rewrite) const { return !off[static_cast<size_t>(rewrite)]; }

  void switchOff(Rewrite rewrite) { off.set(static_cast<size_t>(rewrite)); }
  /// Returns whether `name` is that of a rewrite.
  bool switchOff(llvm::StringRef name) {
    for (size_t i = 0; i < off.size(); ++i)
      if (name == rewriteNames[i]) {
        off.set(i);
        return true;
      }
    return false;
  }

  /// The most constant-value versions of one nest.
  unsigned maxVersions = 3;

private:
  std::bitset<std::size(rewriteNames)> off;
};

} // namespace dspc

#endif

//===- Options.h - What a run of the pipeline is asked for ----------------===//

#ifndef DSPC_PASSES_PIPELINE_OPTIONS_H
#define DSPC_PASSES_PIPELINE_OPTIONS_H

#include "passes/specialize/Specialize.h"
#include "support/Rewrites.h"
#include "support/Tuning.h"

#include <cstdint>
#include <optional>

namespace dspc {

class Fingerprints;
struct Machine;

/// In the order in which they are reached.
enum class Stage : std::uint8_t {
  Mapped,
  Imported,
  Specialized,
  Affine,
  Scheduled,
  Lowered
};

/// As flags spell them.
constexpr llvm::StringLiteral stageNames[] = {
    "mapped", "imported", "specialized", "affine", "scheduled", "lowered"};

enum class MapStep : std::uint8_t { Recovery, Partition, Dma };

struct PipelineOptions {
  /// Transform whatever is legal, whether or not it pays.
  bool force = false;
  /// Run no transformation at all.
  bool disabled = false;
  /// Have each optimized nest compared with the source's loops as it runs.
  bool verifies = false;
  /// Absent if no function is to be cloned.
  std::optional<SpecializeOptions> cloning = {};
  Rewrites rewrites = {};
  Tuning tuning = {};
  Quota quota = {};

  /// Null for a host.
  const Machine *machine = nullptr;
  /// Those of its cores that are in use.
  unsigned cores = 1;
  MapStep mapUntil = MapStep::Dma;
  /// The module is all of a program's files, which have had their warnings.
  bool isWholeProgram = false;
  /// A link will run the pipeline again on this code, so its loops can wait.
  bool isDeferred = false;

  /// Where the program is to write its profile; empty for nowhere.
  llvm::StringRef profileOut = {};
  /// The profile to follow; empty for none.
  llvm::StringRef profileIn = {};
  /// Needed with either.
  const Fingerprints *prints = nullptr;
  bool records() const { return !profileOut.empty(); }

  /// The caller will add the runtime that the code calls.
  bool linksRuntime = false;

  /// Stop after this stage, and give the module as text.
  std::optional<Stage> stop = {};
  /// Stop the scheduled stage once each version has its plan.
  bool plansOnly = false;
  /// Let that stage only make the normal form, where it has a parallel loop.
  bool normalizesOnly = false;
  /// Give a verdict on each loop.
  bool judges = false;
  /// Whether anyone will read why a loop is left to clang.
  bool explains = true;
};

} // namespace dspc

#endif

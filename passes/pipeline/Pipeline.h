//===- Pipeline.h - The whole of dspc, from module to module --------------===//

#ifndef DSPC_PASSES_PIPELINE_PIPELINE_H
#define DSPC_PASSES_PIPELINE_PIPELINE_H

#include "support/Quota.h"
#include "support/Rewrites.h"
#include "support/Tuning.h"

#include <cstdint>
#include <optional>

namespace mlir {
class DialectRegistry;
class OpPassManager;
} // namespace mlir

namespace dspc {

struct Machine;

enum class Stage : std::uint8_t {
  Imported,
  Specialized,
  Affine,
  Scheduled,
  Mapped,
  Lowered
};

/// The stage that `--emit=NAME` asks for, if there is one.
std::optional<Stage> parseStage(llvm::StringRef name);

enum class MapStep : std::uint8_t { Recovery, Partition, Dma };

struct PipelineOptions {
  /// Transform whatever is legal, whether or not it pays.
  bool force = false;
  /// Run no transformation at all; `emitStage` then only imports.
  bool disabled = false;
  /// Have each optimized nest compared with the source's loops as it runs.
  bool verifies = false;
  Rewrites rewrites = {};
  Tuning tuning = {};
  Quota quota = {};
  /// Nobody will see the affine form, so raise only what stands a chance to
  /// gain.
  bool onlyPromising = false;
  /// Null for a host.
  const Machine *machine = nullptr;
  /// Those of its cores that are in use.
  unsigned cores = 1;
  MapStep mapUntil = MapStep::Dma;
};

/// Adds the passes of the stages from `first` to `last`.
void addStages(mlir::OpPassManager &passes, Stage first, Stage last,
               const PipelineOptions &options);

/// Registers the dialects that some stage uses, and their way to LLVM IR.
void registerDialects(mlir::DialectRegistry &registry);

/// Registers every MLIR pass, and one named pipeline for each stage.
void registerPassesAndPipelines();

} // namespace dspc

#endif

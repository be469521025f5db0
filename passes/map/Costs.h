//===- Costs.h - What cores, transfers and tiles cost a loop --------------===//

#ifndef DSPC_PASSES_MAP_COSTS_H
#define DSPC_PASSES_MAP_COSTS_H

#include "dialects/dsp/Chip.h"

namespace dspc::map {

llvm::SmallVector<dsp::LoopOp> loopsIn(mlir::ModuleOp module);
llvm::SmallVector<dsp::WindowOp> windowsOf(dsp::LoopOp loop);
int64_t elementBytes(dsp::WindowOp window);
/// 0 if its function has none.
int64_t phaseOf(mlir::Operation *op);
/// How many cores run `loop` at once.
unsigned coresAt(dsp::LoopOp loop);

/// The iterations of each core.
int64_t stripOf(dsp::LoopOp loop, const Chip &chip);

/// Whether every core's strip of `window` lies in its own piece.
bool isOwned(dsp::WindowOp window, int64_t strip);

/// Estimated cycles of a parallel loop on one core, and on all.
double sequentialCycles(dsp::LoopOp loop, const Chip &chip);
double parallelCycles(dsp::LoopOp loop, const Chip &chip);

/// The elements of a buffer for `tile` iterations of `window`.
int64_t bufferElements(dsp::WindowOp window, int64_t tile);

struct Tiling {
  /// Iterations, and buffers for each window that moves.
  int64_t tile, buffers;
  /// Of all buffers.
  int64_t bytes;
};
/// The best that fits in `room` bytes, or else the smallest.
Tiling chooseTiling(dsp::LoopOp loop, const Chip &chip, int64_t room);

/// The most bytes that the buffers of one phase take, with `room` for each loop
/// that `counts`.
int64_t bufferBytes(mlir::ModuleOp module, const Chip &chip, int64_t room,
                    llvm::function_ref<bool(dsp::LoopOp)> counts);

/// What the pieces leave of each core's banks, less a reserve for what the
/// compiler does not see.
int64_t roomBesidePieces(mlir::ModuleOp module, const Chip &chip);

} // namespace dspc::map

#endif

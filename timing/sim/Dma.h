//===- Dma.h - One core's DMA engine: its registers and its queue ---------===//

#ifndef DSPC_TIMING_SIM_DMA_H
#define DSPC_TIMING_SIM_DMA_H

#include "machines/Devices.h"
#include "timing/sim/Memory.h"

#include <deque>

namespace dspc::sim {

struct Transfer {
  /// Counts from 1 on each core.
  uint64_t number = 0;
  uint64_t source = 0, target = 0, rowBytes = 0, rows = 0;
  int64_t sourcePitch = 0, targetPitch = 0;
  /// The cycle of the store that started it, and the first after its setup.
  uint64_t started = 0, ready = 0;
  /// A bit for each core whose banks it touches.
  uint64_t visited = 0;

  uint64_t bytes() const { return rowBytes * rows; }
  uint64_t sourceRow(uint64_t row) const { return source + row * sourcePitch; }
  uint64_t targetRow(uint64_t row) const { return target + row * targetPitch; }
};

struct Burst {
  uint64_t source = 0, target = 0;
  unsigned bytes = 0;
  /// For how long it holds the bus.
  unsigned cycles = 0;
};

/// Cuts transfers into bursts, in the order started. The bus moves them.
class DmaEngine {
public:
  DmaEngine(const Machine &machine, const Memory &memory);

  uint64_t read(Device reg) const;
  /// For a register that starts nothing.
  void write(Device reg, uint64_t value);

  bool isFull() const {
    return machine.dma && queue.size() == machine.dma->channels;
  }
  /// What a store of `rowBytes` to `reg` does in cycle `now`.
  llvm::Error start(Device reg, uint64_t rowBytes, uint64_t now);

  /// Those in flight, the oldest first.
  const std::deque<Transfer> &transfers() const { return queue; }
  uint64_t completed() const { return started - queue.size(); }

  /// Of the oldest transfer. An empty transfer has one burst of no bytes.
  Burst nextBurst() const;
  /// Goes on to the burst after that. Returns the transfer, if it ends here.
  std::optional<Transfer> finishBurst(const Burst &burst);

private:
  llvm::Error checkRows(Transfer &transfer) const;
  uint64_t cyclesFor(uint64_t bytes) const;

  const Machine &machine;
  const Memory &memory;
  /// In millionths of a byte a cycle, so that 2.67 is exact.
  uint64_t rate;
  uint64_t source = 0, target = 0, rows = 0, sourcePitch = 0, targetPitch = 0;
  uint64_t started = 0;
  std::deque<Transfer> queue;
  /// How far the oldest transfer has come.
  uint64_t row = 0, column = 0, cyclesUsed = 0;
};

} // namespace dspc::sim

#endif

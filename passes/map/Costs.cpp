//===- Costs.cpp - What cores, transfers and tiles cost a loop ------------===//

#include "passes/map/Costs.h"

#include "machines/Banks.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>

using namespace mlir;
using namespace dspc;
using namespace dspc::dsp;
using namespace dspc::map;

/// Cycles of the runtime and of the loop around the tiles.
static constexpr double forkCycles = 150, coreCycles = 30, tileCycles = 90,
                        transferCycles = 30;
/// The share of a transfer's time that its banks take from a core.
static constexpr double conflictShare = 0.1;
/// A larger tile is taken if it costs less than this share more, since its
/// iterations can be jammed.
static constexpr double tileTolerance = 0.015;
static constexpr int64_t reservedBytes = 1024;

SmallVector<LoopOp> map::loopsIn(ModuleOp module) {
  SmallVector<LoopOp> loops;
  module.walk([&](LoopOp loop) { loops.push_back(loop); });
  return loops;
}

SmallVector<WindowOp> map::windowsOf(LoopOp loop) {
  return llvm::to_vector(loop.getOps<WindowOp>());
}

int64_t map::phaseOf(Operation *op) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  auto phase =
      function ? function->getAttrOfType<IntegerAttr>(phaseAttrName) : nullptr;
  return phase ? phase.getInt() : 0;
}

unsigned map::coresAt(LoopOp loop) {
  if (auto region = loop->getParentOfType<SpmdOp>())
    return region.getCores();
  unsigned cores = 1;
  if (int64_t phase = phaseOf(loop); phase != 0 && loop.getRoom())
    loop->getParentOfType<ModuleOp>().walk([&](SpmdOp region) {
      cores = phaseOf(region) == phase ? region.getCores() : cores;
    });
  return cores;
}

int64_t map::stripOf(LoopOp loop, const Chip &chip) {
  return static_cast<int64_t>(llvm::divideCeil(loop.getTrips(), chip.cores));
}

int64_t map::elementBytes(WindowOp window) {
  return bytesOf(window.getArray().getType().getElementType());
}

bool map::isOwned(WindowOp window, int64_t strip) {
  std::optional<int64_t> step = getConstantIntValue(window.getStep()),
                         offset = getConstantIntValue(window.getOffset());
  return strip > 0 && step > 0 && offset >= 0 && !window.getLimit() &&
         *offset + window.getMostElements() <= *step &&
         pieceBytesOf(window.getArray()) ==
             strip * *step * elementBytes(window);
}

/// The elements by which a buffer grows with each iteration; nothing if it has
/// a fixed size, which then limits the tile.
static std::optional<int64_t> growthOf(WindowOp window) {
  std::optional<int64_t> step = getConstantIntValue(window.getStep()),
                         rows = window.getRows()
                                    ? getConstantIntValue(window.getRows())
                                    : 1;
  if (step == 0)
    return 0;
  if (!step || !rows || window.getLimit())
    return std::nullopt;
  return std::abs(*step) * *rows;
}

int64_t map::bufferElements(WindowOp window, int64_t tile) {
  return window.getMostElements() + growthOf(window).value_or(0) * (tile - 1);
}

namespace {
/// In bytes on the bus.
struct Traffic {
  double once = 0, perTile = 0, perIteration = 0;
  unsigned transfers = 0;

  void add(WindowOp window) {
    double ways = window.getAccess() == Access::Update ? 2
                  : window.isPerCore()                 ? 0
                                                       : 1;
    double each = ways * elementBytes(window), all = window.getMostElements();
    // Where a size is unknown, its limit is far above it; and no iteration
    // gets through much more than an element a cycle.
    double guess = std::min(
        all / 16,
        cast<LoopOp>(window->getParentOp()).getCycles().convertToDouble() / 4);
    std::optional<int64_t> step = getConstantIntValue(window.getStep());
    double growth = growthOf(window).value_or(
        step && !window.getRows() ? std::abs(*step) : std::max(guess, 1.0));
    if (growth == 0) {
      once += each * (window.getLimit() ? guess : all);
      return;
    }
    perIteration += each * growth;
    perTile += window.getLimit() ? 0 : each * (all - growth);
    transfers += ways;
  }
};
} // namespace

/// Whether all data would lie in the banks of core 0, if `loop` stays.
static bool fitsOneCore(LoopOp loop, const Chip &chip) {
  int64_t bytes = 0;
  for (GlobalOp global : loop->getParentOfType<ModuleOp>().getOps<GlobalOp>())
    bytes += bytesOf(global.getStorage()) *
             (global.getPartition() ? global.getPartition().getCores() : 1);
  return bytes <= static_cast<int64_t>(freeBankBytes(chip.machine));
}

double map::sequentialCycles(LoopOp loop, const Chip &chip) {
  double cycles = loop.getCycles().convertToDouble();
  if (fitsOneCore(loop, chip))
    return loop.getTrips() * cycles;
  Traffic traffic;
  for (WindowOp window : windowsOf(loop))
    traffic.add(window);
  double rate = transferRate(chip.machine);
  return traffic.once / rate +
         loop.getTrips() *
             std::max(cycles + loop.getDirect().convertToDouble() *
                                   chip.machine.external.wait,
                      traffic.perIteration / rate);
}

double map::parallelCycles(LoopOp loop, const Chip &chip) {
  const Machine &machine = chip.machine;
  double remoteWait = machine.local ? machine.local->remoteWait : 0;
  double fixed = forkCycles + coreCycles * chip.cores;
  Traffic traffic;
  for (WindowOp window : windowsOf(loop)) {
    if (window.isReduction())
      fixed +=
          forkCycles + window.getMostElements() * chip.cores * (remoteWait + 1);
    // Of a piece that runs the same way, only the edges are another core's.
    if (pieceBytesOf(window.getArray()) == 0 ||
        getConstantIntValue(window.getStep()) <= 0)
      traffic.add(window);
  }
  double rate = transferRate(machine),
         waits = loop.getDirect().convertToDouble() *
                 std::max<double>(machine.external.wait, remoteWait),
         transfers = loop.getTrips() * traffic.perIteration / rate;
  double core =
      stripOf(loop, chip) * (loop.getCycles().convertToDouble() + waits) +
      (machine.dma ? conflictShare : 1.0) * transfers /
          (machine.dma ? 1 : chip.cores);
  return fixed + traffic.transfers * tileCycles +
         chip.cores * traffic.once / rate +
         std::max(core, transfers + loop.getTrips() * waits);
}

/// Down to what the usual factors of unrolling divide.
static int64_t roundTile(int64_t tile) {
  return llvm::alignDown(tile, tile >= 96  ? 24
                               : tile >= 8 ? 8
                               : tile >= 4 ? 4
                                           : 1);
}

Tiling map::chooseTiling(LoopOp loop, const Chip &chip, int64_t room) {
  room = std::min<int64_t>(room, loop.getRoom().value_or(INT64_MAX));
  SmallVector<WindowOp> windows = windowsOf(loop);
  auto make = [&](int64_t tile, int64_t buffers) {
    Tiling tiling = {tile, buffers, 0};
    for (WindowOp window : windows)
      tiling.bytes +=
          (growthOf(window) == 0 ? 1 : buffers) *
          llvm::alignTo(bufferElements(window, tile) * elementBytes(window),
                        bankAlignment);
    return tiling;
  };
  Traffic traffic;
  for (WindowOp window : windows)
    traffic.add(window);
  auto trips = static_cast<int64_t>(loop.getTrips());
  double rate = transferRate(chip.machine),
         cores = loop.getParallel() ? chip.cores : coresAt(loop);
  if (loop.getParallel())
    trips = stripOf(loop, chip);
  double compute = loop.getCycles().convertToDouble(),
         bus = cores * traffic.perIteration / rate,
         overhead = tileCycles + transferCycles * traffic.transfers;
  auto cyclesOf = [&](const Tiling &tiling) {
    double tiles = llvm::divideCeil(trips, tiling.tile),
           working = trips * compute + tiles * overhead,
           moving = trips * bus + tiles * cores * traffic.perTile / rate;
    // The first fetch and the last write-back overlap with nothing.
    return tiling.buffers == 1 ? working + moving
                               : std::max(working, moving) + moving / tiles;
  };

  SmallVector<Tiling> fitting;
  for (int64_t size = 1; size < trips; size += size / 4 + 1)
    for (int64_t buffers : {1, 2})
      fitting.push_back(make(roundTile(size), buffers));
  fitting.push_back(make(trips, 1));
  Tiling smallest = fitting.front();
  llvm::erase_if(fitting,
                 [&](const Tiling &tiling) { return tiling.bytes > room; });
  double best = INFINITY;
  for (const Tiling &tiling : fitting)
    best = std::min(best, cyclesOf(tiling));
  Tiling chosen = smallest;
  for (const Tiling &tiling : fitting)
    if (cyclesOf(tiling) <= (chosen.tile < 8 ? 1 + tileTolerance : 1) * best &&
        (tiling.tile > chosen.tile || cyclesOf(tiling) <= cyclesOf(chosen)))
      chosen = tiling;
  return chosen;
}

int64_t map::bufferBytes(ModuleOp module, const Chip &chip, int64_t room,
                         function_ref<bool(LoopOp)> counts) {
  std::map<int64_t, int64_t> phases = {{0, 0}};
  module.walk([&](BufferOp buffer) {
    phases[phaseOf(buffer)] +=
        llvm::alignTo(bytesOf(buffer.getType()), bankAlignment);
  });
  for (LoopOp loop : loopsIn(module))
    if (counts(loop))
      phases[phaseOf(loop)] +=
          chooseTiling(loop, chip, room - phases[phaseOf(loop)]).bytes;
  int64_t always = std::exchange(phases[0], 0);
  return always + *llvm::max_element(llvm::make_second_range(phases));
}

int64_t map::roomBesidePieces(ModuleOp module, const Chip &chip) {
  auto room = static_cast<int64_t>(freeBankBytes(chip.machine));
  room -= std::min(reservedBytes, room / 2);
  for (GlobalOp global : module.getOps<GlobalOp>())
    if (global.getPartition())
      room -= llvm::alignTo(bytesOf(global.getStorage()), bankAlignment);
  return room;
}

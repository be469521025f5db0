//===- Partition.cpp - Cut arrays into one piece for each core ------------===//

#include "passes/map/Costs.h"
#include "passes/map/Passes.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace dspc {
#define GEN_PASS_DEF_PARTITIONPASS
#include "passes/map/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;
using namespace dspc::dsp;
using namespace dspc::map;

/// Pieces may be this much longer than a core's strip, to cover a halo or a
/// spare row.
static constexpr double maxExcess = 1.25;
/// A loop must take less than this share of its time with whole arrays.
static constexpr double maxShare = 0.97;
/// The room that tiles need to be efficient.
static constexpr int64_t tileRoom = 8 << 10;
/// In pieces, each run between two gaps takes a transfer of its own.
static constexpr int64_t minRun = 16;

namespace {
class Partitioner {
public:
  Partitioner(ModuleOp module, const Chip &chip, bool force)
      : module(module), chip(chip), force(force) {
    module.walk([&](Operation *op) {
      if (auto piece = dyn_cast<PieceOp>(op))
        reasons[piece.getName()] = "it is used as a whole";
      for (Value operand : op->getOperands())
        if (GlobalOp global = globalOf(operand))
          if (StringRef why = whyWhole(op); !why.empty())
            reasons[global.getSymName()] = why;
    });
  }

  void run() {
    SmallVector<LoopOp> loops = loopsIn(module);
    auto work = [](LoopOp loop) {
      return loop.getTrips() * loop.getCycles().convertToDouble();
    };
    llvm::stable_sort(
        loops, [&](LoopOp lhs, LoopOp rhs) { return work(lhs) > work(rhs); });
    for (LoopOp loop : loops)
      if (loop.getParallel() && getConstantIntValue(loop.getLower()) == 0 &&
          getConstantIntValue(loop.getUpper()) == loop.getTrips())
        cutArraysOf(loop);
    // What one loop has no use for, a later one may have cut.
    for (auto &[loop, global, why] : refusals)
      if (!global.getPartition())
        remarkMissed(loop, "'" + global.getSymName() +
                               "' stays in one piece: " + why);
  }

private:
  StringRef whyWhole(Operation *user) const {
    auto window = dyn_cast<WindowOp>(user);
    if (!window)
      return isa<LoadOp, StoreOp>(user) ? "" : "it is moved by hand";
    if (window.getRows())
      return "a loop sweeps its columns";
    if (window.isPerCore())
      return "each core has a copy of it";
    if (window.writesWithGaps() && !force &&
        getConstantIntValue(window.getSize()) < minRun)
      return "a loop writes short runs of it, with gaps";
    return "";
  }

  /// The type that cuts the array where the strips of `window` meet.
  PartitionedType cutAlong(WindowOp window, GlobalOp global,
                           int64_t strip) const {
    std::optional<int64_t> step = getConstantIntValue(window.getStep());
    MemRefType whole = global.getStorage();
    int64_t swept = std::abs(step.value_or(0)) * strip * elementBytes(window) /
                    bytesOf(whole.getElementType());
    int64_t piece = std::max<int64_t>(
        swept, llvm::divideCeil(whole.getNumElements(), chip.cores));
    if (piece > maxExcess * swept)
      return {};
    return PartitionedType::get(
        module->getContext(), whole.getNumElements(),
        llvm::divideCeil(whole.getNumElements(), piece),
        MemRefType::get({piece}, whole.getElementType()));
  }

  bool fits() const {
    int64_t room = roomBesidePieces(module, chip);
    return bufferBytes(module, chip, std::min(room, tileRoom),
                       [](LoopOp) { return true; }) <= room &&
           (force || room >= tileRoom);
  }

  void cutArraysOf(LoopOp loop) {
    double before =
        std::min(parallelCycles(loop, chip), sequentialCycles(loop, chip));
    llvm::MapVector<GlobalOp, Type> cut;
    auto stays = [&](GlobalOp global, const Twine &why) {
      refusals.emplace_back(loop, global, why.str());
    };
    for (WindowOp window : windowsOf(loop)) {
      GlobalOp global = globalOf(window.getArray());
      if (!global || global.getPartition() ||
          global.getStorage().getMemorySpace())
        continue;
      PartitionedType type = cutAlong(window, global, stripOf(loop, chip));
      if (!type)
        continue;
      if (StringRef why =
              global.getPinned().value_or(reasons.lookup(global.getSymName()));
          !why.empty()) {
        stays(global, why);
        continue;
      }
      Type whole = global.getType();
      global.setType(type);
      if (fits()) {
        cut[global] = whole;
        continue;
      }
      global.setType(whole);
      stays(global, "its pieces do not fit in the banks");
    }

    bool pays = force || parallelCycles(loop, chip) < maxShare * before;
    for (auto [global, whole] : cut) {
      if (pays) {
        remarkDone(
            loop,
            llvm::formatv("partitioned '{0}' into {1} pieces of {2} elements",
                          global.getSymName(), global.getPartition().getCores(),
                          global.getStorage().getNumElements())
                .str());
        continue;
      }
      global.setType(whole);
      stays(global, "transfers are as fast");
    }
  }

  ModuleOp module;
  const Chip &chip;
  bool force;
  /// Why the uses of a global keep it whole.
  llvm::StringMap<StringRef> reasons;
  std::vector<std::tuple<LoopOp, GlobalOp, std::string>> refusals;
};

struct Partition : dspc::impl::PartitionPassBase<Partition> {
  using Base::Base;
  void runOnOperation() override {
    auto chip = Chip::of(getOperation());
    if (failed(chip))
      return signalPassFailure();
    if (*chip && (*chip)->machine.local && (*chip)->cores > 1)
      Partitioner(getOperation(), **chip, force).run();
  }
};
} // namespace

//===- Spmd.cpp - Give each core one strip of a parallel loop -------------===//
//
//   dsp.loop parallel 0 to n        dsp.spmd 4 {
//                             =>      first = core_id * strip
//                                     dsp.loop first to min(first + strip, n)
//                                   }
//
//===----------------------------------------------------------------------===//

#include "passes/map/Builder.h"
#include "passes/map/Costs.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"

namespace dspc {
#define GEN_PASS_DEF_SPMDPASS
#include "passes/map/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;
using namespace dspc::dsp;
using namespace dspc::map;

/// All cores must take less than this share of the time of one.
static constexpr double maxShare = 0.85;

namespace {
class Spreader {
public:
  Spreader(LoopOp loop, const Chip &chip) : loop(loop), chip(chip), b(loop) {}

  /// Returns the number of cores that it takes.
  unsigned run() {
    Value lower = loop.getLower(), upper = loop.getUpper();
    Value count = b.subtract(upper, lower);
    count = b.createOrFold<arith::MaxSIOp>(count, b.number(0));
    strip = shareOf(count, chip.cores);
    cores = chip.cores;
    if (std::optional<int64_t> known = getConstantIntValue(count); known > 0)
      cores = llvm::divideCeil(*known, *getConstantIntValue(strip));
    auto region = SpmdOp::create(b, cores);
    b.setInsertionPointToEnd(&region.getRegion().emplaceBlock());
    core = CoreIdOp::create(b);
    first = b.add(lower, b.multiply(core, strip));
    Value end = b.min(b.add(first, strip), upper);
    loop->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());

    bool startsAtZero = getConstantIntValue(lower) == 0;
    SmallVector<std::pair<WindowOp, Value>> copies;
    for (WindowOp window : windowsOf(loop)) {
      if (window.isPerCore())
        copies.emplace_back(window, addCopy(window));
      else if (startsAtZero &&
               isOwned(window, getConstantIntValue(strip).value_or(0)))
        usePiece(window);
    }
    b.setInsertionPointAfter(loop);
    finishCopies(copies, end, upper);

    loop.setTrips(stripOf(loop, chip));
    loop.setParallel(false);
    loop.getLowerMutable().set(first);
    loop.getUpperMutable().set(end);
    return cores;
  }

private:
  /// The only division, outside every loop.
  Value shareOf(Value count, unsigned parts) {
    Value rounded = b.add(count, b.number(parts - 1));
    return b.divide(rounded, b.number(parts));
  }

  Value addCopy(WindowOp window) {
    b.setInsertionPoint(loop);
    Value buffer = b.buffer(window, window.getMostElements());
    if (window.isReduction())
      b.startReduction(window, buffer);
    return buffer;
  }

  void usePiece(WindowOp window) {
    GlobalOp global = globalOf(window.getArray());
    if (global.getStorage().getElementType() !=
        window.getArray().getType().getElementType())
      return;
    b.setInsertionPoint(window);
    Value piece = PieceOp::create(b, global.getStorage(), global.getSymName());
    Value offset =
        b.multiply(b.subtract(loop.getFirst(), first), window.getStep());
    replaceWindow(
        window, AddressOp::create(b, piece, b.add(offset, window.getOffset())));
  }

  void finishCopies(ArrayRef<std::pair<WindowOp, Value>> copies, Value end,
                    Value upper) {
    bool hasMet = false;
    for (auto [window, buffer] : copies) {
      // The array keeps what the last iteration has left.
      if (window.getAccess() == Access::Private) {
        Value isBusy = b.isLess(first, end);
        Value isLast =
            arith::CmpIOp::create(b, arith::CmpIPredicate::eq, end, upper);
        b.ifElse(arith::AndIOp::create(b, isBusy, isLast), [&] {
          DmaWaitOp::create(
              b, DmaPutOp::create(b, window.getArray(), window.getOffset(),
                                  window.getSize(), Value(), Value(), buffer));
          return SmallVector<Value>();
        });
      }
      if (window.isReduction()) {
        if (!std::exchange(hasMet, true))
          BarrierOp::create(b);
        Value slice = shareOf(window.getSize(), cores),
              from = b.multiply(core, slice);
        b.finishReduction(window, buffer, cores, from,
                          b.min(b.add(from, slice), window.getSize()));
      }
      MapBuilder inside(window);
      replaceWindow(window,
                    AddressOp::create(inside, buffer, inside.number(0)));
    }
  }

  LoopOp loop;
  const Chip &chip;
  MapBuilder b;
  unsigned cores = 1;
  Value strip, core, first;
};

struct Spmd : dspc::impl::SpmdPassBase<Spmd> {
  using Base::Base;
  void runOnOperation() override {
    auto chip = Chip::of(getOperation());
    if (failed(chip))
      return signalPassFailure();
    for (LoopOp loop : loopsIn(getOperation())) {
      if (!loop.getParallel())
        continue;
      double share =
          parallelCycles(loop, **chip) / sequentialCycles(loop, **chip);
      // Core 0 alone would have to fetch the other cores' pieces.
      bool usesPieces = llvm::any_of(windowsOf(loop), [&](WindowOp window) {
        return isOwned(window, stripOf(loop, **chip));
      });
      if ((*chip)->cores == 1 || (!force && !usesPieces && share >= maxShare)) {
        remarkMissed(
            loop,
            "loop not shared among the cores: one is estimated to be as fast");
        loop.setParallel(false);
        continue;
      }
      unsigned cores = Spreader(loop, **chip).run();
      remarkDone(loop,
                 llvm::formatv("shared the loop among {0} cores", cores).str());
      eraseDeadOps(loop->getParentOp()->getParentOp());
    }
  }
};
} // namespace

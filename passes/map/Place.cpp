//===- Place.cpp - Find which whole arrays fit in the banks of core 0 -----===//
//
// The link fills those banks, in the same order. A wrong forecast here costs
// time, never a result.
//
//===----------------------------------------------------------------------===//

#include "machines/Banks.h"
#include "passes/map/Costs.h"
#include "passes/map/Passes.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace dspc {
#define GEN_PASS_DEF_PLACEPASS
#include "passes/map/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;
using namespace dspc::dsp;
using namespace dspc::map;

/// Returns whether all of `globals` have found room.
static bool fillBanks(ArrayRef<GlobalOp> globals, int64_t room) {
  auto sizes = llvm::map_to_vector(globals, [](GlobalOp global) -> uint64_t {
    return bytesOf(global.getStorage());
  });
  bool isComplete = true;
  for (size_t number : residencyOrder(sizes, std::max<int64_t>(room, 0))) {
    GlobalOp global = globals[number];
    auto size = static_cast<int64_t>(sizes[number]);
    MLIRContext *context = global.getContext();
    global.setType(inSpace(global.getStorage(),
                           size <= room ? Attribute(RemoteAttr::get(context))
                                        : ExternalAttr::get(context)));
    isComplete &= size <= room;
    room -= size <= room ? size : 0;
  }
  return isComplete;
}

/// Tiles gain little from the last of the room, and small arrays gain much.
static int64_t roomForTables(ArrayRef<GlobalOp> globals, int64_t room) {
  int64_t bytes = 0;
  for (GlobalOp global : globals)
    if (int64_t size = bytesOf(global.getStorage()); size <= room / 16)
      bytes += size;
  return std::min(bytes, room / 8);
}

static bool isAtHand(LoopOp loop) {
  return coresAt(loop) == 1 &&
         llvm::all_of(windowsOf(loop), [&](WindowOp window) {
           auto wrap = window.getArray().getDefiningOp<WrapOp>();
           GlobalOp global = globalOf(window.getArray());
           return global ? isa_and_present<RemoteAttr>(
                               global.getStorage().getMemorySpace())
                         : wrap && wrap.getOnStack();
         });
}

namespace {
struct Place : dspc::impl::PlacePassBase<Place> {
  using Base::Base;
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto chip = Chip::of(module);
    if (failed(chip))
      return signalPassFailure();
    if (!*chip)
      return;
    auto globals =
        llvm::filter_to_vector(module.getOps<GlobalOp>(), [](GlobalOp global) {
          return !global.getPartition() &&
                 !global.getStorage().getMemorySpace();
        });
    int64_t room = roomBesidePieces(module, **chip);
    int64_t spared = roomForTables(globals, room);
    auto beside = [&](function_ref<bool(LoopOp)> counts) {
      return room - bufferBytes(module, **chip, room - spared, counts);
    };
    // If everything fits, the loops of core 0 need no buffers for it.
    bool allFits =
        fillBanks(globals, room) &&
        fillBanks(globals, beside([](LoopOp loop) { return !isAtHand(loop); }));
    if (!allFits)
      fillBanks(globals, beside([](LoopOp) { return true; }));

    SmallVector<LoopOp> loops = loopsIn(module);
    DenseSet<int64_t> needed = {0};
    for (LoopOp loop : loops)
      if (force || !isAtHand(loop))
        needed.insert(phaseOf(loop));
    for (LoopOp loop : loops)
      if (!needed.contains(phaseOf(loop)))
        loop->getParentOfType<FunctionOpInterface>()->setAttr(
            inPlaceAttrName, UnitAttr::get(&getContext()));
  }
};
} // namespace

//===- Transfer.cpp - Tile each loop, and move its windows by DMA ---------===//
//
//   fetch the fixed windows, and the first tile into buffers A
//   for each tile:
//     wait for it
//     start fetching the next into buffers B
//     run the block on A
//     start writing A back
//     exchange A and B
//   write back the fixed windows, and wait
//
// A wait covers all earlier transfers. The one for a tile's fetch so also frees
// the buffers that were written back two tiles before.
//
//===----------------------------------------------------------------------===//

#include "machines/Banks.h"
#include "passes/map/Builder.h"
#include "passes/map/Costs.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace dspc {
#define GEN_PASS_DEF_TRANSFERPASS
#include "passes/map/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;
using namespace dspc::dsp;
using namespace dspc::map;

/// Where the sizes are only known at run time, a strip has at least this many
/// tiles, so that its transfers overlap.
static constexpr int64_t minTiles = 4;

static bool isFixed(WindowOp window) {
  return getConstantIntValue(window.getStep()) == 0;
}

static bool falls(WindowOp window) {
  return getConstantIntValue(window.getStep()).value_or(0) < 0;
}

/// Whether it moves, by sizes that are only known at run time.
static bool isLimited(WindowOp window) {
  return !isFixed(window) &&
         bufferElements(window, 1) == bufferElements(window, 2);
}

/// By its bounds, since `trips` may be only a guess.
static std::optional<int64_t> mostTrips(LoopOp loop) {
  std::optional<int64_t> lower = getConstantIntValue(loop.getLower()),
                         upper = getConstantIntValue(loop.getUpper());
  if (lower && upper)
    return *upper - *lower;
  auto end = loop.getUpper().getDefiningOp<arith::MinSIOp>();
  auto strip = end ? end.getLhs().getDefiningOp<arith::AddIOp>() : nullptr;
  return strip && strip.getLhs() == loop.getLower()
             ? getConstantIntValue(strip.getRhs())
             : std::nullopt;
}

/// Makes the block use `window` where it lies.
static void useInPlace(WindowOp window) {
  MapBuilder b(window);
  Value first = cast<LoopOp>(window->getParentOp()).getFirst();
  Value offset = b.add(window.getOffset(), b.multiply(first, window.getStep()));
  replaceWindow(window,
                LocateOp::create(b, window.getArray(), offset, window.getSize())
                    .getAddress());
}

/// "'a', 'b', 1 other array".
static std::string namesOf(ArrayRef<WindowOp> windows) {
  SmallVector<std::string> names;
  DenseSet<Value> others;
  for (WindowOp window : windows)
    if (GlobalOp global = globalOf(window.getArray()))
      names.push_back(("'" + global.getSymName() + "'").str());
    else
      others.insert(window.getArray());
  llvm::sort(names);
  names.erase(llvm::unique(names), names.end());
  if (!others.empty())
    names.push_back(llvm::formatv("{0} {1}array{2}", others.size(),
                                  names.empty() ? "" : "other ",
                                  others.size() == 1 ? "" : "s"));
  return llvm::join(names, ", ");
}

namespace {
class Tiler {
public:
  Tiler(LoopOp loop, const Chip &chip, Tiling tiling, bool dma)
      : loop(loop), chip(chip), tiling(tiling), dma(dma), b(loop) {
    for (WindowOp window : windowsOf(loop))
      (isFixed(window) ? fixed : moving).push_back(window);
  }

  void run() {
    b.ifElse(b.isLess(loop.getLower(), loop.getUpper()), [&] {
      token = NoTransferOp::create(b);
      SmallVector<Value> buffers = makeBuffers(0), spares;
      if (tiling.buffers == 2 && !moving.empty())
        spares = makeBuffers(chip.machine.local->banks - 1);
      SmallVector<Value> copies =
          llvm::map_to_vector(fixed, [&](WindowOp window) {
            return b.buffer(window, window.getMostElements());
          });
      Block all = {loop.getLower(),
                   b.subtract(loop.getUpper(), loop.getLower())};
      for (auto [window, buffer] : llvm::zip(fixed, copies))
        bind(window, window.isReduction() ? startReduction(window, buffer)
                                          : fetch(window, buffer, all));

      if (moving.empty() ||
          (mostTrips(loop).value_or(INT64_MAX) <= tiling.tile && !hasLimits()))
        runAlone(all, buffers);
      else
        runTiles(all, buffers, spares);

      for (auto [window, buffer] : llvm::zip(fixed, copies))
        if (window.isReduction())
          b.finishReduction(window, buffer, 1, b.number(0), window.getSize());
        else
          writeBack(window, buffer, all);
      if (llvm::none_of(token.getUsers(), llvm::IsaPred<DmaWaitOp>))
        wait();
      return SmallVector<Value>();
    });
    loop.erase();
  }

private:
  struct Block {
    Value first, count;
  };
  struct Range {
    /// `lead` is how far into it the first iteration's run starts.
    Value offset, size, lead;
  };
  /// What a window gives the block.
  using Place = std::array<Value, 2>;

  void wait() {
    if (!token.getDefiningOp<NoTransferOp>())
      DmaWaitOp::create(b, token);
  }

  bool hasLimits() const { return llvm::any_of(moving, isLimited); }

  SmallVector<Value> makeBuffers(unsigned bank) {
    return llvm::map_to_vector(moving, [&](WindowOp window) {
      return b.buffer(window, bufferElements(window, tiling.tile),
                      BankAttr::get(b.getContext(), bank));
    });
  }

  Value magnitudeOf(WindowOp window) {
    return falls(window) ? b.number(-*getConstantIntValue(window.getStep()))
                         : window.getStep();
  }

  Range rangeOf(WindowOp window, Block block) {
    if (isFixed(window))
      return {window.getOffset(), window.getSize(), b.number(0)};
    Value later = b.subtract(block.count, b.number(1));
    Value swept = b.multiply(later, magnitudeOf(window));
    Value lead = falls(window) ? swept : b.number(0);
    Value offset =
        b.add(window.getOffset(), b.multiply(block.first, window.getStep()));
    return {b.subtract(offset, lead), b.add(swept, window.getSize()), lead};
  }

  /// Whether `range` needs a copy, and the place that it has if not.
  std::pair<Value, Place> locate(WindowOp window, const Range &range) {
    GlobalOp global = globalOf(window.getArray());
    bool isNeverOwn =
        global &&
        (global.getPartition() ? falls(window)
                               : isa_and_present<ExternalAttr>(
                                     global.getStorage().getMemorySpace()));
    if (isNeverOwn)
      return {arith::ConstantIntOp::create(b, 1, 1), {}};
    // With a lead, the array is contiguous, and lies in one memory throughout.
    Value offset = b.add(range.offset, range.lead);
    auto found = LocateOp::create(b, window.getArray(), offset, range.size);
    Value isFar = arith::XOrIOp::create(b, found.getIsOwn(),
                                        arith::ConstantIntOp::create(b, 1, 1));
    return {
        isFar,
        {found.getAddress(),
         inBytes(window, window.getPitch() ? window.getPitch() : range.size)}};
  }

  Value inBytes(WindowOp window, Value elements) {
    return b.multiply(elements, b.number(elementBytes(window)));
  }

  template <typename Transfer>
  Value start(WindowOp window, Value buffer, const Range &range) {
    return Transfer::create(b, window.getArray(), range.offset, range.size,
                            window.getRows(), window.getPitch(), buffer,
                            /*by_core=*/!dma);
  }

  Place fetch(WindowOp window, Value buffer, Block block) {
    Range range = rangeOf(window, block);
    auto [isFar, own] = locate(window, range);
    bool reads =
        llvm::is_contained({Access::Read, Access::Update}, window.getAccess());
    SmallVector<Value> results = b.ifElse(
        isFar,
        [&]() -> SmallVector<Value> {
          return {AddressOp::create(b, buffer, range.lead),
                  inBytes(window, range.size),
                  reads ? start<DmaGetOp>(window, buffer, range) : token};
        },
        SmallVector<Value>{own[0], own[1], token});
    token = results[2];
    return {results[0], results[1]};
  }

  void writeBack(WindowOp window, Value buffer, Block block) {
    if (llvm::is_contained({Access::Read, Access::Scratch}, window.getAccess()))
      return;
    Range range = rangeOf(window, block);
    token = b.ifElse(
                 locate(window, range).first,
                 [&]() -> SmallVector<Value> {
                   if (!window.writesWithGaps())
                     return {start<DmaPutOp>(window, buffer, range)};
                   return {DmaPutOp::create(b, window.getArray(), range.offset,
                                            window.getSize(), block.count,
                                            magnitudeOf(window), buffer,
                                            /*by_core=*/!dma, /*spaced=*/true)};
                 },
                 token)
                .front();
  }

  Place startReduction(WindowOp window, Value buffer) {
    b.startReduction(window, buffer);
    return {AddressOp::create(b, buffer, b.number(0)),
            inBytes(window, window.getSize())};
  }

  void bind(WindowOp window, Place place) {
    places.map(window.getResults(), place);
  }

  /// Two values for each moving window.
  SmallVector<Value> fetchAll(ValueRange buffers, Block block) {
    SmallVector<Value> fetched;
    for (auto [window, buffer] : llvm::zip(moving, buffers))
      llvm::append_range(fetched, fetch(window, buffer, block));
    return fetched;
  }

  void runBlock(Block block, ValueRange buffers, ValueRange fetched) {
    for (auto [number, window] : llvm::enumerate(moving))
      bind(window, {fetched[2 * number], fetched[2 * number + 1]});
    places.map(loop.getFirst(), block.first);
    places.map(loop.getCount(), block.count);
    for (Operation &op : *loop.getBody())
      if (!isa<WindowOp>(op))
        b.clone(op, places);
    for (auto [window, buffer] : llvm::zip(moving, buffers))
      writeBack(window, buffer, block);
  }

  void runAlone(Block block, ValueRange buffers) {
    SmallVector<Value> fetched = fetchAll(buffers, block);
    wait();
    runBlock(block, buffers, fetched);
  }

  /// The most iterations whose windows fit their buffers.
  Value tileSize(Value count) {
    if (!hasLimits())
      return b.number(tiling.tile);
    Value size = b.add(b.divide(count, b.number(minTiles)), b.number(1));
    for (WindowOp window : moving) {
      Value room = b.number(bufferElements(window, tiling.tile));
      if (window.getRows())
        room = b.divide(room, window.getRows());
      Value spare = b.subtract(room, window.getSize());
      Value later = b.divide(spare, magnitudeOf(window));
      size = b.min(size, b.add(later, b.number(1)));
    }
    return size;
  }

  void runTiles(Block all, SmallVector<Value> buffers, ArrayRef<Value> spares) {
    Value size = tileSize(all.count), upper = loop.getUpper();
    auto blockAt = [&](Value first) {
      return Block{first, b.min(size, b.subtract(upper, first))};
    };
    if (spares.empty()) {
      auto tiles = scf::ForOp::create(b, all.first, upper, size, token);
      b.setInsertionPointToEnd(tiles.getBody());
      token = tiles.getRegionIterArg(0);
      wait();
      runAlone(blockAt(tiles.getInductionVar()), buffers);
      return close(tiles, {});
    }

    SmallVector<Value> state = fetchAll(buffers, blockAt(all.first));
    size_t count = moving.size();
    llvm::append_range(buffers, spares);
    for (Value buffer : buffers)
      state.push_back(memref::MemorySpaceCastOp::create(
          b,
          inSpace(cast<MemRefType>(buffer.getType()),
                  LocalAttr::get(b.getContext())),
          buffer));
    state.append({token, token});
    auto tiles = scf::ForOp::create(b, all.first, upper, size, state);
    b.setInsertionPointToEnd(tiles.getBody());
    ValueRange carried = tiles.getRegionIterArgs();
    ValueRange fetched = carried.take_front(2 * count),
               current = carried.slice(2 * count, count),
               others = carried.slice(3 * count, count);
    token = carried.back();
    // A buffer that is both fetched and written back is not free before that.
    bool updates = llvm::any_of(moving, [](WindowOp window) {
      return window.getAccess() == Access::Update;
    });
    DmaWaitOp::create(b, updates ? token : carried[4 * count]);

    Value first = tiles.getInductionVar(), next = b.add(first, size);
    SmallVector<Value> unchanged = fetched;
    unchanged.push_back(token);
    state = b.ifElse(
        b.isLess(next, upper),
        [&] {
          SmallVector<Value> results = fetchAll(others, blockAt(next));
          results.push_back(token);
          return results;
        },
        unchanged);
    Value fetchToken = token = state.pop_back_val();
    runBlock(blockAt(first), current, fetched);
    llvm::append_range(state, others);
    llvm::append_range(state, current);
    state.push_back(fetchToken);
    close(tiles, state);
  }

  /// Ends a loop whose last carried value is the token.
  void close(scf::ForOp tiles, SmallVector<Value> state) {
    state.push_back(token);
    scf::YieldOp::create(b, state);
    b.setInsertionPointAfter(tiles);
    token = tiles.getResults().back();
  }

  LoopOp loop;
  const Chip &chip;
  Tiling tiling;
  bool dma;
  MapBuilder b;
  SmallVector<WindowOp> fixed, moving;
  IRMapping places;
  /// Of the transfer that was started last.
  Value token;
};

struct Transfer : dspc::impl::TransferPassBase<Transfer> {
  using Base::Base;
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto chip = Chip::of(module);
    if (failed(chip))
      return signalPassFailure();
    if (!*chip)
      return;
    int64_t room = roomBesidePieces(module, **chip);
    for (GlobalOp global : module.getOps<GlobalOp>())
      if (isa_and_present<RemoteAttr>(global.getStorage().getMemorySpace()))
        room -= bytesOf(global.getStorage());
    DenseMap<int64_t, int64_t> taken;
    module.walk([&](BufferOp buffer) {
      taken[phaseOf(buffer)] +=
          llvm::alignTo(bytesOf(buffer.getType()), bankAlignment);
    });
    if (!dma)
      module.walk([](DmaPutOp put) { put.setByCore(true); });

    for (LoopOp loop : loopsIn(module)) {
      Operation *function = loop->getParentOfType<FunctionOpInterface>();
      bool isInPlace = !(*chip)->machine.local ||
                       (function && function->hasAttr(inPlaceAttrName));
      for (WindowOp window : windowsOf(loop))
        if (pieceBytesOf(window.getArray()) == 0 && (isInPlace || !dma))
          useInPlace(window);
      Tiling tiling = chooseTiling(loop, **chip, room - taken[phaseOf(loop)]);
      taken[phaseOf(loop)] += tiling.bytes;
      report(loop, tiling, function, dma && (*chip)->machine.dma);
      Tiler(loop, **chip, tiling, dma).run();
    }
    for (auto function : module.getOps<FunctionOpInterface>())
      eraseDeadOps(function);
  }

  static void report(LoopOp loop, const Tiling &tiling, Operation *function,
                     bool byDma) {
    SmallVector<WindowOp> windows = windowsOf(loop);
    bool isTiled = !llvm::all_of(windows, isFixed),
         isSure = llvm::none_of(windows, isLimited);
    std::optional<int64_t> block =
        isTiled && isSure ? tiling.tile : mostTrips(loop);
    if (block > 0 && phaseOf(loop) != 0)
      function->setAttr(blockAttrName,
                        OpBuilder(loop).getI64IntegerAttr(*block));
    if (windows.empty())
      return;
    std::string text =
        llvm::formatv("moves {0} through the banks {1}", namesOf(windows),
                      byDma ? "by DMA" : "by copies");
    if (isTiled && isSure)
      text += llvm::formatv(", for {0} iteration{1} at a time", tiling.tile,
                            tiling.tile == 1 ? "" : "s");
    remarkDone(
        loop,
        text + (isTiled && tiling.buffers == 2 ? ", with two buffers" : ""));
  }
};
} // namespace

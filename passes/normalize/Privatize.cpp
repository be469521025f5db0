//===- Privatize.cpp - A scratch row for each iteration -------------------===//

#include "passes/normalize/Passes.h"
#include "passes/normalize/Ranges.h"
#include "passes/polyhedral/Dependences.h"
#include "passes/vectorize/Lanes.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

namespace dspc {
#define GEN_PASS_DEF_PRIVATIZEARRAYSPASS
#include "passes/normalize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// As many rows as a block of registers has at most.
static constexpr int64_t tileRows = 8;
/// A few variables of state are kept for as many lanes as it has.
static constexpr int64_t maxState = 16, tileLanes = 128;
static constexpr size_t maxArrays = 4;

namespace {
struct Scratch {
  Value array;
  /// What each iteration writes of it.
  LoopRange written;

  spec::ViewOp view() const { return array.getDefiningOp<spec::ViewOp>(); }
};
} // namespace

static SmallVector<MemoryAccess> accessesTo(Value array, AffineForOp loop) {
  return llvm::filter_to_vector(
      accessesIn(loop),
      [&](const MemoryAccess &access) { return access.array() == array; });
}

/// Whether `array` is a row that `loop` fills and reads at the same places in
/// each iteration, as far as the text shows.
static bool looksLikeScratch(Value array, AffineForOp loop) {
  SmallVector<MemoryAccess> accesses = accessesTo(array, loop);
  auto view = array.getDefiningOp<spec::ViewOp>();
  return view && view.getType().getRank() == 1 &&
         view.getType().getElementType().isIntOrFloat() &&
         accesses.front().isStore() &&
         !llvm::all_of(accesses, std::mem_fn(&MemoryAccess::isStore)) &&
         llvm::none_of(accesses, [&](const MemoryAccess &access) {
           return access.dependsOn(loop.getInductionVar());
         });
}

/// The rows that alone keep `loop` in order; none if anything else does.
static SmallVector<Scratch, 1> findScratch(AffineForOp loop) {
  SmallVector<MemoryAccess> all = accessesIn(loop);
  if (loop.getNumResults() != 0 ||
      loop.getBody()->getOps<AffineForOp>().empty() || !isPlainLoop(loop) ||
      loop.getUpperBoundMap().getNumResults() != 1 ||
      llvm::none_of(all,
                    [&](const MemoryAccess &access) {
                      return access.isStore() &&
                             looksLikeScratch(access.array(), loop);
                    }) ||
      !isModelled(loop))
    return {};
  Isl isl(defaultRaisingBudget);
  SmallVector<Scratch, 1> rows;
  for (const MemoryAccess &carried : findCarriedAccesses(isl, loop)) {
    if (rows.size() == maxArrays || !looksLikeScratch(carried.array(), loop))
      return {};
    SmallVector<MemoryAccess> accesses = accessesTo(carried.array(), loop);
    isl::set ever = findAlwaysWritten(
        isl,
        llvm::filter_to_vector(accesses, std::mem_fn(&MemoryAccess::isStore)),
        loop);
    if (ever.is_null() ||
        !llvm::all_of(accesses, [&](const MemoryAccess &access) {
          return access.isStore() ||
                 isWrittenFirst(isl, access, accesses, loop.getBody());
        }))
      return {};
    std::optional<LoopRange> written =
        findRange(isl, ever, &loop.getBody()->front());
    if (!written ||
        llvm::is_contained(written->lower.operands, loop.getInductionVar()) ||
        llvm::is_contained(written->upper.operands, loop.getInductionVar()))
      return {};
    rows.push_back({carried.array(), *written});
  }
  return isl.failed() ? SmallVector<Scratch, 1>() : rows;
}

namespace {
/// How buffers hold the rows of one tile.
struct Layout {
  int64_t iterations;
  /// The most elements of each row.
  SmallVector<int64_t, 1> widths;
  /// Whether one element of all iterations lies together, as lanes need it.
  bool isTurned;
};
} // namespace

static std::optional<Layout> chooseLayout(ArrayRef<Scratch> rows) {
  int64_t room =
      spec::targetOf(rows.front().view()).getBufferBytes() / std::ssize(rows);
  Layout wide = {tileRows, {}, false}, turned = {tileLanes, {}, true};
  bool fits = true;
  for (const Scratch &row : rows) {
    int64_t bytes = bitsOf(row.view().getType().getElementType()) / 8;
    // A line is left over, so that the rows fall into different sets.
    wide.widths.push_back((room / tileRows - lineBytes) / bytes);
    std::optional<int64_t> first = getConstantIntValue(
                               row.view().getFirst().front()),
                           last = getConstantIntValue(
                               row.view().getLast().front());
    turned.widths.push_back(first && last ? *last - *first + 1 : room);
    fits &= turned.widths.back() <= maxState &&
            2 * turned.widths.back() * bytes * tileLanes <= room;
  }
  if (fits)
    return turned;
  return *llvm::min_element(wide.widths) < lineBytes ? std::nullopt
                                                     : std::optional(wide);
}

/// Sends the accesses of `loop` to `row` to `placeOf` their element in `array`.
static void redirect(const Scratch &row, AffineForOp loop, Value array,
                     function_ref<AppliedMap(const AppliedMap &)> placeOf) {
  for (const MemoryAccess &access : accessesTo(row.array, loop)) {
    Operation *op = access.operation();
    OpBuilder b(op);
    auto [map, operands] = placeOf(access.subscripts());
    if (access.isStore())
      AffineStoreOp::create(b, op->getLoc(), op->getOperand(0), array, map,
                            operands);
    else
      op->replaceAllUsesWith(
          AffineLoadOp::create(b, op->getLoc(), array, map, operands));
    op->erase();
  }
}

/// Copies from those places to `row` behind `loop`, if that has the iteration
/// `last`.
static void
keepLastValues(const Scratch &row, AffineForOp loop, const AppliedMap &last,
               Value array,
               function_ref<AppliedMap(const AppliedMap &)> placeOf) {
  AffineForOp once = createLastIteration(loop, last);
  auto b = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), once.getBody());
  const auto &[first, end] = row.written;
  auto copy =
      AffineForOp::create(b, first.operands, first.map, end.operands, end.map);
  b.setInsertionPointToStart(copy.getBody());
  auto [map, operands] =
      substitute(placeOf(plus(copy.getInductionVar(), 0)),
                 loop.getInductionVar(), plus(once.getInductionVar(), 0));
  AffineStoreOp::create(b, AffineLoadOp::create(b, array, map, operands),
                        row.array, copy.getInductionVar());
}

/// If each iteration ends by copying all of `row` to an array that it does not
/// use otherwise, the row can be there from the start.
static bool moveToDestination(AffineForOp loop, const Scratch &row) {
  MemoryAccess source = accessesTo(row.array, loop).back();
  Operation *load = source.operation();
  auto copy = dyn_cast<AffineForOp>(load->getParentOp());
  if (source.isStore() || !load->hasOneUse() ||
      !isa<AffineStoreOp>(*load->user_begin()) || !copy ||
      copy->getParentOp() != loop)
    return false;
  Operation *store = *load->user_begin();
  MemoryAccess target(store);
  Value counter = copy.getInductionVar(), array = target.array();
  AppliedMap from = source.subscripts(), to = composed(target.subscripts());
  Isl isl(defaultRaisingBudget);
  if (store->getParentOp() != copy || accessesTo(array, loop).size() != 1 ||
      coefficientOf(from, 0, counter) != 1 ||
      target.strideAlong(counter) != 1 ||
      !target.dependsOn(loop.getInductionVar()) ||
      !llvm::all_of(
          accessesTo(row.array, loop), [&](const MemoryAccess &other) {
            // No element may change once it has been copied.
            return !other.isStore() ||
                   ((!copy->isAncestor(other.operation()) ||
                     other.isSameElement(source)) &&
                    accessRelation(isl, other, loop.getBody())
                        .is_subset(accessRelation(isl, source, loop.getBody()))
                        .is_true());
          }))
    return false;
  AppliedMap shift =
      substitute(from, counter, constantMap(0, loop.getContext()));
  auto placeOf = [&](const AppliedMap &element) {
    return substitute(to, counter, differences(element, shift));
  };
  store->erase();
  load->erase();
  redirect(row, loop, array, placeOf);
  keepLastValues(
      row, loop,
      differences(upperBoundOf(loop), constantMap(1, loop.getContext())), array,
      placeOf);
  remarkDone(loop, "kept " + quoted(row.array.getLoc(), "a scratch row") +
                       " in " + quoted(array.getLoc(), "its destination"));
  return true;
}

static void moveToBuffers(AffineForOp loop, ArrayRef<Scratch> rows,
                          const Layout &layout) {
  MLIRContext *context = loop.getContext();
  AppliedMap trips = differences(upperBoundOf(loop), lowerBoundOf(loop));
  AffineForOp tiles = cutIntoTiles(loop, layout.iterations);
  AppliedMap last =
      differences(trips,
                  applyExprs(getAffineDimExpr(0, context) * layout.iterations,
                             tiles.getInductionVar(), context),
                  -1);
  for (auto [row, width] : llvm::zip_equal(rows, layout.widths)) {
    spec::ViewOp view = row.view();
    SmallVector<int64_t> shape = {layout.iterations, width};
    if (layout.isTurned)
      std::swap(shape.front(), shape.back());
    Value buffer = createBuffer(
        loop, MemRefType::get(shape, view.getType().getElementType()),
        spellingOf(view.getLoc()));
    std::optional<int64_t> number =
        getConstantIntValue(view.getFirst().front());
    AppliedMap first = number ? constantMap(*number, context)
                              : plus(view.getFirst().front(), 0);
    auto placeOf = [&](const AppliedMap &element) {
      AppliedMap iteration = plus(loop.getInductionVar(), 0),
                 place = differences(element, first);
      return layout.isTurned ? listOf(place, iteration)
                             : listOf(iteration, place);
    };
    redirect(row, loop, buffer, placeOf);
    keepLastValues(row, loop, last, buffer, placeOf);
    remarkDone(loop, "gave each iteration of " +
                         describeLoop(loop.getInductionVar()) + " its own " +
                         quoted(view.getLoc(), "scratch row"));
  }
}

/// Lets `version` run only if `rows` fit their buffers.
static void requireRoom(spec::VersionOp version, ArrayRef<Scratch> rows,
                        const Layout &layout) {
  Operation *last = rows.front().view();
  for (Operation &op : version.getCode())
    last = isa<spec::ViewOp, spec::RequireOp>(op) ? &op : last;
  OpBuilder b(last->getNextNode());
  for (auto [row, width] : llvm::zip_equal(rows, layout.widths)) {
    spec::ViewOp view = row.view();
    AffineExpr slack =
        b.getAffineSymbolExpr(0) - b.getAffineSymbolExpr(1) + width - 1;
    Value fits = spec::SatisfiesOp::create(
        b, version.getLoc(), IntegerSet::get(0, 2, slack, false),
        ValueRange{view.getFirst().front(), view.getLast().front()});
    spec::RequireOp::create(b, version.getLoc(), fits,
                            quoted(view.getLoc(), "a scratch row") +
                                " fits a buffer");
  }
}

/// Whether a version with buffers has been put in front of `version`.
static bool privatize(spec::VersionOp version, AffineForOp original) {
  SmallVector<Scratch, 1> rows = findScratch(original);
  llvm::erase_if(rows, [&](const Scratch &row) {
    return moveToDestination(original, row);
  });
  // A small core has no stack to spare.
  std::optional<Layout> layout =
      rows.empty() || spec::targetOf(version).getCore() ? std::nullopt
                                                        : chooseLayout(rows);
  if (!layout)
    return false;
  IRMapping copies;
  spec::VersionOp copy = version.duplicate(copies);
  for (Scratch &row : rows) {
    row.array = copies.lookup(row.array);
    for (Value &operand : llvm::concat<Value>(row.written.lower.operands,
                                              row.written.upper.operands))
      operand = copies.lookupOrDefault(operand);
  }
  std::string when =
      quoted(rows.front().view().getLoc(), "a scratch row") + " fits a buffer";
  copy.setWhen(version.getWhen() ? version.getWhen()->str() + " and " + when
                                 : when);
  requireRoom(copy, rows, *layout);
  moveToBuffers(
      getForInductionVarOwner(copies.lookup(original.getInductionVar())), rows,
      *layout);
  return true;
}

namespace {
struct PrivatizeArrays : dspc::impl::PrivatizeArraysPassBase<PrivatizeArrays> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::unplannedVersionsIn(getOperation()))
      if (!version->hasAttr(spec::declinedAttrName))
        version.getCode().walk([&](AffineForOp loop) {
          return WalkResult(failure(privatize(version, loop)));
        });
  }
};
} // namespace

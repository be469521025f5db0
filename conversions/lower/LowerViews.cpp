//===- LowerViews.cpp - Views and their accesses to pointer code ----------===//

#include "conversions/lower/BlockTests.h"
#include "conversions/lower/Passes.h"
#include "conversions/lower/RowTests.h"
#include "dialects/spec/Layout.h"
#include "dialects/spec/Spec.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace dspc {
#define GEN_PASS_DEF_LOWERVIEWSPASS
#include "conversions/lower/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;
using Predicate = arith::CmpIPredicate;

static constexpr unsigned scratchAlignment = 64;

namespace {
struct Array {
  Value base;
  Type element;
  SmallVector<Value> strides;
  unsigned alignment = 0;
  bool isWritten = false;
  LLVM::AliasScopeAttr scope;
  /// That of its table, if it has row pointers.
  LLVM::AliasScopeAttr tableScope;
  spec::OffsetsOp offsets;
};

class ViewLowering {
public:
  explicit ViewLowering(spec::VersionOp version)
      : version(version), b(version.getLoc(), version.getContext()),
        layout(spec::Layout::of(version)),
        pointer(LLVM::LLVMPointerType::get(b.getContext())),
        address(b.getIntegerType(spec::indexBits(version))),
        wide(b.getIntegerType(2 * address.getWidth())) {}

  LogicalResult run() {
    version.getCode().walk([](spec::MayAccessOp op) {
      Operation *yield = op.getBody().front().getTerminator();
      op->getBlock()->getOperations().splice(
          op->getIterator(), op.getBody().front().getOperations());
      op.replaceAllUsesWith(yield->getOperands());
      yield->erase();
      op.erase();
    });
    SmallVector<Operation *> definitions;
    version.getCode().walk([&](Operation *op) {
      if (isa<spec::ViewOp, spec::ScratchOp, spec::ElsewhereOp>(op))
        definitions.push_back(op);
    });
    auto domain = LLVM::AliasScopeDomainAttr::get(b.getContext());
    for (Operation *op : definitions)
      if (!isa<spec::ElsewhereOp>(op))
        define(op, LLVM::AliasScopeAttr::get(domain));

    for (Operation *op : definitions)
      for (Operation *user :
           llvm::SetVector<Operation *>(llvm::from_range, op->getUsers())) {
        moveTo(user);
        if (failed(lower(user)))
          return user->emitOpError("cannot be lowered on a spec view");
        user->erase();
      }
    for (Operation *op : definitions)
      op->erase();
    version.getCode().walk([](spec::OffsetsOp op) { op.erase(); });
    return success();
  }

private:
  void moveTo(Operation *op) {
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
  }

  void define(Operation *op, LLVM::AliasScopeAttr scope) {
    moveTo(op);
    auto type = cast<MemRefType>(op->getResult(0).getType());
    Array &array = arrays[op->getResult(0)];
    array.element = type.getElementType();
    array.scope = scope;
    array.isWritten = llvm::any_of(op->getUsers(), [](Operation *user) {
      return !isa<memref::PrefetchOp>(user) && spec::mayWrite(user);
    });
    if (auto view = dyn_cast<spec::ViewOp>(op)) {
      array.offsets = view.getBase().getDefiningOp<spec::OffsetsOp>();
      array.base = array.offsets ? array.offsets.getBase() : view.getBase();
      array.strides = view.getStrides();
      array.alignment = view.getAlignment();
      if (view.hasTable())
        array.tableScope = LLVM::AliasScopeAttr::get(scope.getDomain());
      if (view.getOpaque())
        array.base = LLVM::InlineAsmOp::create(
                         b, pointer, array.base, "", "=r,0", false, false,
                         LLVM::TailCallKind::None, nullptr, nullptr)
                         .getRes();
      return;
    }
    b.setInsertionPoint(version.getCode().findAncestorOpInBlock(*op));
    array.base = LLVM::AllocaOp::create(
        b, pointer, array.element,
        arith::ConstantIntOp::create(b, address, type.getNumElements()),
        scratchAlignment);
    b.setInsertionPoint(op->getBlock()->getTerminator());
    LLVM::LifetimeEndOp::create(b, array.base);
    b.setInsertionPoint(op);
    LLVM::LifetimeStartOp::create(b, array.base);
    array.alignment = layout.alignmentOf(array.element);
    for (int64_t stride : type.getStridesAndOffset().first)
      array.strides.push_back(arith::ConstantIndexOp::create(b, stride));
  }

  Value step(Value base, Type element, Value count) {
    return LLVM::GEPOp::create(
        b, pointer, element, base,
        ValueRange(arith::IndexCastOp::create(b, address, count).getResult()));
  }

  /// The index at `position` in a table of offsets.
  Value entryOf(const Array &array, Value position) {
    spec::OffsetsOp offsets = array.offsets;
    Type bits = b.getIntegerType(offsets.getEntry().getIntOrFloatBitWidth());
    auto entry =
        LLVM::LoadOp::create(b, bits, step(offsets.getTable(), bits, position));
    entry.setAliasScopes(b.getArrayAttr(array.tableScope));
    return entryToIndex(b, entry, offsets.getEntry());
  }

  Value addressOf(const Array &array, ValueRange given) {
    SmallVector<Value> subscripts(given);
    if (array.offsets)
      subscripts.front() = entryOf(array, given.front());
    Value result = array.base;
    // One step per dimension lets LLVM hoist each at its own level.
    for (auto [subscript, stride] :
         llvm::zip_equal(subscripts, array.strides)) {
      Value offset = b.createOrFold<arith::MulIOp>(subscript, stride);
      bool picksRow =
          array.tableScope && !array.offsets && result == array.base;
      result = step(result, picksRow ? pointer : array.element, offset);
      if (picksRow) {
        auto row = LLVM::LoadOp::create(b, pointer, result);
        row.setAliasScopes(b.getArrayAttr(array.tableScope));
        result = row;
      }
    }
    return result;
  }

  void addScopes(LLVM::AliasAnalysisOpInterface access, const Array &array) {
    SmallVector<Attribute> others;
    for (const Array &other : llvm::make_second_range(arrays)) {
      if (&other != &array && (array.isWritten || other.isWritten))
        others.push_back(other.scope);
      if (array.isWritten && other.tableScope)
        others.push_back(other.tableScope);
    }
    access.setAliasScopes(b.getArrayAttr(array.scope));
    if (!others.empty())
      access.setNoAliasScopes(b.getArrayAttr(others));
  }

  /// The array of `memref`, if `type` is its element or a flat vector of that.
  const Array *find(Value memref, Type type) {
    auto *it = arrays.find(memref);
    auto vector = dyn_cast<VectorType>(type);
    if (it == arrays.end() || (vector && vector.getRank() != 1))
      return nullptr;
    return &it->second;
  }

  LogicalResult lower(Operation *op) {
    Value result;
    const Array *array = nullptr;
    auto load = [&](Value memref, ValueRange subscripts) {
      Type type = op->getResult(0).getType();
      if ((array = find(memref, type))) {
        auto lowered = LLVM::LoadOp::create(
            b, type, addressOf(*array, subscripts), array->alignment);
        addScopes(lowered, *array);
        result = lowered;
      }
    };
    auto store = [&](Value value, Value memref, ValueRange subscripts) {
      if ((array = find(memref, value.getType())))
        addScopes(LLVM::StoreOp::create(b, value, addressOf(*array, subscripts),
                                        array->alignment),
                  *array);
    };
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](memref::LoadOp op) { load(op.getMemref(), op.getIndices()); })
        .Case([&](vector::LoadOp op) { load(op.getBase(), op.getIndices()); })
        .Case([&](memref::StoreOp op) {
          store(op.getValue(), op.getMemref(), op.getIndices());
        })
        .Case([&](vector::StoreOp op) {
          store(op.getValueToStore(), op.getBase(), op.getIndices());
        })
        .Case([&](vector::MaskedLoadOp op) {
          if ((array = find(op.getBase(), op.getType())))
            result = LLVM::MaskedLoadOp::create(
                b, op.getType(), addressOf(*array, op.getIndices()),
                op.getMask(), op.getPassThru(), array->alignment);
        })
        .Case([&](vector::MaskedStoreOp op) {
          if ((array = find(op.getBase(), op.getVectorType())))
            LLVM::MaskedStoreOp::create(b, op.getValueToStore(),
                                        addressOf(*array, op.getIndices()),
                                        op.getMask(), array->alignment);
        })
        .Case([&](memref::PrefetchOp op) {
          if ((array =
                   find(op.getMemref(), op.getMemRefType().getElementType())))
            LLVM::Prefetch::create(b, addressOf(*array, op.getIndices()),
                                   op.getIsWrite(), op.getLocalityHint(),
                                   op.getIsDataCache());
        })
        .Case([&](spec::DisjointOp op) { result = disjoint(op); })
        .Case([&](spec::DistinctOp op) { result = distinct(op); });
    if (result)
      op->getResult(0).replaceAllUsesWith(result);
    return success(result || array);
  }

  // The tests compute at twice a pointer's width, where they cannot overflow.
  Value widen(Value index) {
    return b.createOrFold<arith::IndexCastOp>(wide, index);
  }
  Value number(const APInt &value) {
    return arith::ConstantOp::create(
        b, b.getIntegerAttr(wide, value.zextOrTrunc(wide.getWidth())));
  }
  Value number(uint64_t value) { return number(APInt(64, value)); }
  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return arith::CmpIOp::create(b, predicate, lhs, rhs);
  }
  Value both(Value lhs, Value rhs) {
    return arith::AndIOp::create(b, lhs, rhs);
  }

  struct Extent {
    Value begin, end;
    /// Whether it lies inside the address space, without wrapping around.
    Value isSound;
  };

  uint64_t sizeOf(spec::ViewOp view) const {
    return layout.sizeOf(view.getType().getElementType());
  }

  Extent extentOf(spec::ViewOp view) {
    Value size = number(sizeOf(view));
    Value base = view.getBase();
    SmallVector<Value> firsts = view.getFirst(), lasts = view.getLast();
    if (auto offsets = base.getDefiningOp<spec::OffsetsOp>()) {
      base = offsets.getBase();
      std::tie(firsts.front(), lasts.front()) = findExtremes(
          b, offsets.getTable(), cast<IntegerType>(offsets.getEntry()),
          firsts.front(), lasts.front(), address);
    }
    Value begin = arith::ExtUIOp::create(
        b, wide, LLVM::PtrToIntOp::create(b, address, base));
    Value end = arith::AddIOp::create(b, begin, size);
    for (auto [first, last, stride] :
         llvm::zip_equal(firsts, lasts, view.getStrides())) {
      Value bytes = b.createOrFold<arith::MulIOp>(widen(stride), size);
      Value one = b.createOrFold<arith::MulIOp>(widen(first), bytes);
      Value other = b.createOrFold<arith::MulIOp>(widen(last), bytes);
      begin = arith::AddIOp::create(b, begin,
                                    arith::MinSIOp::create(b, one, other));
      end =
          arith::AddIOp::create(b, end, arith::MaxSIOp::create(b, one, other));
    }
    Value top = number(APInt::getMaxValue(address.getWidth()));
    return {begin, end,
            compare(Predicate::ule, arith::OrIOp::create(b, begin, end), top)};
  }

  Value narrow(Value value) {
    return arith::TruncIOp::create(b, address, value);
  }

  Rows rowsOf(spec::ViewOp view) {
    Value size = number(sizeOf(view)), one = number(1);
    Value count = arith::SubIOp::create(
        b, arith::AddIOp::create(b, widen(view.getLast()[0]), one),
        widen(view.getFirst()[0]));
    Value end = arith::AddIOp::create(b, widen(view.getLast()[1]), one);
    return {step(view.getBase(), pointer, view.getFirst()[0]), narrow(count),
            narrow(arith::MulIOp::create(b, widen(view.getFirst()[1]), size)),
            narrow(arith::MulIOp::create(b, end, size))};
  }

  Value disjoint(spec::DisjointOp op) {
    auto one = op.getLhs().getDefiningOp<spec::ViewOp>(),
         other = op.getRhs().getDefiningOp<spec::ViewOp>();
    if (one.getRows())
      std::swap(one, other);
    if (one.getRows()) {
      Rows rows = rowsOf(one);
      return testRowsApart(b, rowsOf(other), &rows);
    }
    Extent lhs = extentOf(one);
    if (other.getRows())
      return both(lhs.isSound,
                  testRowsOutside(b, rowsOf(other), narrow(lhs.begin),
                                  narrow(lhs.end)));
    Extent rhs = extentOf(other);
    Value below = compare(Predicate::ule, narrow(lhs.end), narrow(rhs.begin));
    Value above = compare(Predicate::ule, narrow(rhs.end), narrow(lhs.begin));
    Value apart = arith::OrIOp::create(b, below, above);
    if (isBlock(one) && isBlock(other) && sizeOf(one) == sizeOf(other))
      apart = orSideBySide(apart, {one, narrow(lhs.begin)},
                           {other, narrow(rhs.begin)}, sizeOf(one), b);
    return both(apart, both(lhs.isSound, rhs.isSound));
  }

  Value distinct(spec::DistinctOp op) {
    auto view = op.getView().getDefiningOp<spec::ViewOp>();
    if (view.getRows())
      return testRowsApart(b, rowsOf(view), nullptr);
    Value zero = number(0);
    SmallVector<Value> steps, spans, isFlat;
    for (auto [first, last, stride] :
         llvm::zip_equal(view.getFirst(), view.getLast(), view.getStrides())) {
      Value step = widen(stride);
      steps.push_back(arith::MaxSIOp::create(
          b, step, arith::SubIOp::create(b, zero, step)));
      Value length = arith::SubIOp::create(b, widen(last), widen(first));
      spans.push_back(arith::MulIOp::create(b, length, steps.back()));
      isFlat.push_back(compare(Predicate::eq, length, zero));
    }
    Value result = extentOf(view).isSound;
    for (auto [dim, step] : llvm::enumerate(steps)) {
      Value covered = zero;
      for (auto [other, span] : llvm::enumerate(spans))
        if (other != dim)
          covered = arith::AddIOp::create(
              b, covered,
              arith::SelectOp::create(
                  b, compare(Predicate::sle, steps[other], step), span, zero));
      Value stepsOver = compare(Predicate::sgt, step, covered);
      result = both(result, arith::OrIOp::create(b, stepsOver, isFlat[dim]));
    }
    return result;
  }

  spec::VersionOp version;
  ImplicitLocOpBuilder b;
  spec::Layout &layout;
  Type pointer;
  IntegerType address, wide;
  llvm::MapVector<Value, Array> arrays;
};
} // namespace

static LogicalResult lowerSatisfies(spec::SatisfiesOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  IntegerSet set = op.getSet();
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value result = arith::ConstantIntOp::create(b, 1, 1);
  for (auto [expr, isEquality] :
       llvm::zip_equal(set.getConstraints(), set.getEqFlags())) {
    Value value =
        affine::expandAffineExpr(b, op.getLoc(), expr, {}, op.getSymbols());
    if (!value)
      return failure();
    result = b.createOrFold<arith::AndIOp>(
        arith::CmpIOp::create(b, isEquality ? Predicate::eq : Predicate::sge,
                              value, zero),
        result);
  }
  op.replaceAllUsesWith(result);
  op.erase();
  return success();
}

namespace {
struct LowerViews : dspc::impl::LowerViewsPassBase<LowerViews> {
  void runOnOperation() override {
    WalkResult expanded = getOperation().walk(
        [](spec::SatisfiesOp op) -> WalkResult { return lowerSatisfies(op); });
    if (expanded.wasInterrupted())
      return signalPassFailure();
    for (spec::VersionOp version : spec::versionsIn(getOperation())) {
      // A size test runs before the sizes are known to be sane.
      for (auto product : version.getCode().getOps<arith::MulIOp>())
        product.setOverflowFlags(arith::IntegerOverflowFlags::none);
      if (failed(ViewLowering(version).run()))
        return signalPassFailure();
    }
  }
};
} // namespace

//===- Overlaps.cpp - The views of a nest, and the tests between them -----===//

#include "dialects/spec/Layout.h"
#include "passes/polyhedral/Linear.h"
#include "passes/widen/Shapes.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <numeric>

using namespace mlir;
using namespace dspc;

/// Whether two arrays on one base pick different fields of each structure, or
/// lie one behind the other.
bool Shapes::areInterleaved(const Array &lhs, const Array &rhs) {
  return llvm::all_of(lhs.accesses, [&](const Access &one) {
    return llvm::all_of(rhs.accesses, [&](const Access &other) {
      int64_t period = 0, gap = rhs.skew - lhs.skew;
      for (const Access *access : {&one, &other})
        for (const Term &term : access->offset) {
          int64_t bytes = term.scale * accessedBytes(access->op);
          if (std::optional<int64_t> number =
                  term.factors.empty() ? toInteger(term.index) : std::nullopt)
            gap += (access == &other ? bytes : -bytes) * *number;
          else
            period = std::gcd(period, bytes);
        }
      if (period == 0)
        return gap >= accessedBytes(one.op) || -gap >= accessedBytes(other.op);
      gap = llvm::mod(gap, period);
      return gap >= accessedBytes(one.op) &&
             period - gap >= accessedBytes(other.op);
    });
  });
}

/// Whether `holds` for an access of `lhs` and one of `rhs`.
static bool anyPair(ArrayRef<Shapes::Access> lhs, ArrayRef<Shapes::Access> rhs,
                    function_ref<bool(Operation *, Operation *)> holds) {
  return llvm::any_of(lhs, [&](const Shapes::Access &one) {
    return llvm::any_of(rhs, [&](const Shapes::Access &other) {
      return holds(one.op, other.op);
    });
  });
}

bool Shapes::mayOverlap(const Array &lhs, const Array &rhs) {
  bool sharePointer = lhs.base == rhs.base && !lhs.hasRows && !rhs.hasRows &&
                      !lhs.offsets && !rhs.offsets;
  return anyPair(lhs.accesses, rhs.accesses, mayConflict) &&
         !(sharePointer && areInterleaved(lhs, rhs));
}

size_t Shapes::countOverlapTests() {
  size_t tests = 0;
  for (auto [i, array] : llvm::enumerate(arrays))
    for (const Array &other : ArrayRef(arrays).take_front(i))
      tests += mayOverlap(array, other) ? 1 : 0;
  return tests;
}

SmallVector<Operation *> Shapes::dropClashes() {
  SmallVector<bool> clashes;
  for (const Array &array : arrays)
    clashes.push_back(llvm::any_of(arrays, [&](const Array &other) {
      // Types that C keeps apart are likely to pass the guard's test.
      return &other != &array && other.base == array.base &&
             other.hasRows == array.hasRows &&
             (array.offsets || !other.offsets) && mayOverlap(array, other) &&
             anyPair(array.accesses, other.accesses,
                     std::not_fn(haveIncompatibleTypes));
    }));
  SmallVector<Operation *> dropped;
  for (size_t i = arrays.size(); i-- > 0;)
    if (clashes[i]) {
      for (const Access &access : arrays[i].accesses)
        dropped.push_back(access.op);
      arrays.erase(arrays.begin() + i);
    }
  return dropped;
}

bool Shapes::isWritten(Operation *access) const {
  return llvm::any_of(arrays, [&](const Array &array) {
    return array.isWritten &&
           llvm::any_of(array.accesses,
                        [&](const Access &one) { return one.op == access; });
  });
}

bool Shapes::shareArray(Operation *lhs, Operation *rhs) const {
  return llvm::any_of(arrays, [&](const Array &array) {
    return llvm::count_if(array.accesses, [&](const Access &access) {
             return access.op == lhs || access.op == rhs;
           }) == 2;
  });
}

/// `b` for `b[i + 1]` and for `*b++`; a global's own name if it is the base.
static std::string arrayName(Value base, Operation *access) {
  StringRef own = isa<NameLoc>(rootOf(base).getLoc())
                      ? spellingOf(rootOf(base).getLoc())
                      : "";
  if (!own.empty() && base == rootOf(base))
    return own.str();
  StringRef text = spellingOf(access->getLoc()).ltrim("*(+- ");
  text = text.take_until([](char c) { return StringRef("[+) ").contains(c); });
  return text.rtrim('-').str();
}

Value Shapes::createView(const Array &array) {
  ImplicitLocOpBuilder &b = guard.builder();
  SmallVector<Value> first, last, strides;
  SmallVector<int64_t> fixed;
  for (auto [stride, range] : llvm::zip_equal(array.strides, array.ranges)) {
    first.push_back(guard.compute(range.dim_min(0)));
    last.push_back(guard.compute(range.dim_max(0)));
    Value product = guard.compute(isl.constant(stride.scale));
    for (unsigned factor : stride.factors)
      product = b.createOrFold<arith::MulIOp>(
          guard.compute(formulas.factor(factor)), product);
    strides.push_back(product);
    fixed.push_back(stride.factors.empty() ? stride.scale
                                           : ShapedType::kDynamic);
  }
  if (array.hasRows || array.offsets)
    fixed.front() = ShapedType::kDynamic;

  uint64_t alignment =
      spec::Layout::of(array.accesses.front().op).alignmentOf(array.element);
  for (const Access &access : array.accesses)
    if (auto stated = access.op->getAttrOfType<IntegerAttr>("alignment"))
      alignment = std::min<uint64_t>(alignment, stated.getInt());
  Value base = array.base;
  if (array.skew != 0)
    base = LLVM::GEPOp::create(b, base.getType(), b.getI8Type(), base,
                               LLVM::GEPArg(static_cast<int32_t>(array.skew)));
  if (array.offsets)
    base = spec::OffsetsOp::create(b, base.getType(), base,
                                   array.offsets->table, array.offsets->entry);
  auto type = MemRefType::get(
      SmallVector<int64_t>(fixed.size(), ShapedType::kDynamic), array.element,
      StridedLayoutAttr::get(b.getContext(), 0, fixed));
  std::string name = arrayName(array.base, array.accesses.front().op);
  Location location = name.empty()
                          ? b.getLoc()
                          : NameLoc::get(b.getStringAttr(name), b.getLoc());
  return spec::ViewOp::create(b, location, type, base, first, last, strides,
                              alignment, /*opaque=*/false, array.hasRows);
}

/// If the constant `period` divides every distance between the addresses of
/// `accesses`, returns the offset of one. Both count elements.
static int64_t findChannel(ArrayRef<Shapes::Access> accesses, int64_t &period) {
  std::optional<int64_t> first;
  for (const Shapes::Access &access : accesses) {
    int64_t offset = 0;
    for (const Term &term : access.offset)
      if (std::optional<int64_t> number =
              term.factors.empty() ? toInteger(term.index) : std::nullopt)
        offset += *number * term.scale;
      else
        period = std::gcd(period, term.scale);
    first = first.value_or(offset);
    period = std::gcd(period, offset - *first);
  }
  return *first;
}

Value Shapes::orOtherChannel(Value isApart, const Array &lhs,
                             const Array &rhs) {
  constexpr int64_t maxChannels = 64;
  if (lhs.element != rhs.element || lhs.hasRows || rhs.hasRows || lhs.offsets ||
      rhs.offsets)
    return isApart;
  int64_t period = 0, size = accessedBytes(lhs.accesses.front().op);
  int64_t gap =
      findChannel(rhs.accesses, period) - findChannel(lhs.accesses, period);
  if (period < 2 || period > maxChannels)
    return isApart;
  ImplicitLocOpBuilder &b = guard.builder();
  Type wide = b.getI64Type();
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, wide, value);
  };
  auto placeInPeriod = [&](Value base) -> Value {
    return arith::RemUIOp::create(b, LLVM::PtrToIntOp::create(b, wide, base),
                                  number(period * size));
  };
  // From the end of an element of `lhs` to the start of the next one of `rhs`.
  Value from = placeInPeriod(lhs.base),
        room = arith::SubIOp::create(b, placeInPeriod(rhs.base), from);
  room = arith::AddIOp::create(
      b, room,
      number(period * size +
             llvm::mod((gap - 1) * size + rhs.skew - lhs.skew, period * size)));
  room = arith::RemUIOp::create(b, room, number(period * size));
  return arith::OrIOp::create(
      b, isApart,
      arith::CmpIOp::create(b, arith::CmpIPredicate::ule, room,
                            number((period - 2) * size)));
}

void Shapes::requireApartFromErrno(function_ref<bool(Operation *)> mayBeIt) {
  ImplicitLocOpBuilder &b = guard.builder();
  Value zero = guard.compute(isl.constant(0)),
        one = guard.compute(isl.constant(1)), own;
  for (const Array &array : arrays) {
    if (llvm::none_of(array.accesses,
                      [&](const Access &access) { return mayBeIt(access.op); }))
      continue;
    if (!own)
      own = spec::ViewOp::create(
          b,
          MemRefType::get({ShapedType::kDynamic}, b.getI32Type(),
                          StridedLayoutAttr::get(b.getContext(), 0, 1)),
          spec::ErrnoOp::create(b, LLVM::LLVMPointerType::get(b.getContext())),
          zero, zero, one, /*alignment=*/4, /*opaque=*/false, /*rows=*/false);
    Value view = elementOf(array.accesses.front().op).view;
    guard.require(spec::DisjointOp::create(b, view, own),
                  quoted(view.getLoc(), "an array") + " does not hold errno");
  }
}

void Shapes::createViews() {
  ImplicitLocOpBuilder &b = guard.builder();
  SmallVector<Value> views;
  for (const Array &array : arrays) {
    views.push_back(createView(array));
    for (const Access &access : array.accesses)
      elements[access.op].view = views.back();
  }
  auto name = [&](size_t i) { return quoted(views[i].getLoc(), "an array"); };
  // A test of rows reads their table, through a pointer that the nest might
  // overwrite. So whatever could do that first is tested first.
  SmallVector<size_t> order = llvm::to_vector(llvm::seq(arrays.size()));
  auto firstStore = [&](size_t i) -> Operation * {
    const auto *store =
        llvm::find_if(arrays[i].accesses, [](const Access &access) {
          return isa<LLVM::StoreOp>(access.op);
        });
    return store == arrays[i].accesses.end() ? nullptr : store->op;
  };
  llvm::stable_sort(order, [&](size_t lhs, size_t rhs) {
    if (!arrays[lhs].hasRows || !arrays[rhs].hasRows)
      return std::pair(arrays[lhs].hasRows, arrays[lhs].offsets.has_value()) <
             std::pair(arrays[rhs].hasRows, arrays[rhs].offsets.has_value());
    return firstStore(lhs) &&
           (!firstStore(rhs) || precedes(firstStore(lhs), firstStore(rhs)));
  });
  auto testAgainst = [&](size_t i, ArrayRef<size_t> earlier) {
    for (size_t j : earlier)
      if (auto [one, other] = std::minmax(i, j);
          mayOverlap(arrays[other], arrays[one]))
        guard.require(orOtherChannel(
                          spec::DisjointOp::create(b, views[one], views[other]),
                          arrays[one], arrays[other]),
                      name(one) + " and " + name(other) + " do not overlap");
  };
  // The same goes for what counts the rows, which is never in a row itself.
  ArrayRef<size_t> flat =
      ArrayRef(order).take_until([&](size_t i) { return arrays[i].hasRows; });
  for (auto [position, i] : llvm::enumerate(order)) {
    ArrayRef<size_t> earlier = ArrayRef(order).take_front(position);
    size_t first = arrays[i].hasRows ? flat.size() : 0;
    testAgainst(i, earlier.take_front(first));
    if (arrays[i].isWritten && !arrays[i].isKnownDistinct)
      guard.require(spec::DistinctOp::create(b, views[i]),
                    "the rows of " + name(i) + " do not overlap");
    testAgainst(i, earlier.drop_front(first));
  }
}

bool Shapes::canTestWriterFirst(Operation *writer) const {
  auto overwrites = [&](const Array &array) {
    return (array.hasRows || array.offsets) &&
           llvm::any_of(array.accesses,
                        [&](const Access &one) { return one.op == writer; });
  };
  const auto *array = llvm::find_if(arrays, overwrites);
  if (array == arrays.end())
    return true;
  // The extent of a view with offsets takes a scan of its whole table.
  if (llvm::any_of(arrays,
                   [](const Array &any) { return any.offsets.has_value(); }))
    return false;
  isl::pw_aff first = array->ranges.front().dim_min(0);
  return toInteger(first.gist(first.domain()).coalesce()) &&
         llvm::count_if(arrays, [](const Array &other) {
           return other.hasRows && other.isWritten;
         }) == 1;
}

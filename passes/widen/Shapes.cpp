//===- Shapes.cpp - Arrays and subscripts from byte offsets ---------------===//
//
// Any way of splitting an offset into subscripts gives the right address, so
// the guesses here cannot be wrong. A poor guess only fails the test that
// different subscripts are different elements, and only written arrays need it.
//
//===----------------------------------------------------------------------===//

#include "passes/widen/Shapes.h"

#include <numeric>

using namespace mlir;
using namespace dspc;
using Stride = Shapes::Stride;

/// Shorter constant strides are interleaved channels, which isl handles flat.
static constexpr int64_t minRowLength = 8;
static constexpr double maxRangeWeight = 4;

static std::optional<int64_t> literalOf(const Term &term) {
  std::optional<int64_t> number =
      term.factors.empty() ? toInteger(term.index) : std::nullopt;
  int64_t product = 0;
  if (!number || llvm::MulOverflow(*number, term.scale, product) ||
      std::abs(product) > int64_t(1) << 48)
    return std::nullopt;
  return product;
}

bool Shapes::fits(Operation *access, const Address &address) {
  int64_t size = accessedBytes(access), bytes = 0;
  for (const Term &term : address.offset) {
    if (!literalOf(term) && term.scale % size != 0)
      return false;
    bytes += literalOf(term).value_or(0);
  }
  return !address.rowLoad || address.offsets || bytes % size == 0;
}

void Shapes::add(Operation *op, Address address) {
  Type element = accessedType(op);
  int64_t size = accessedBytes(op), bytes = 0;
  Access access = {op, {}, address.domain, address.row};
  for (Term &term : address.offset) {
    std::optional<int64_t> number = literalOf(term);
    if (number && !(term.isRow && term.scale % size == 0)) {
      bytes += *number;
    } else if (term.scale != 0 && toInteger(term.index) != 0) {
      term.scale /= size;
      access.offset.push_back(term);
    }
  }
  int64_t skew = llvm::mod(bytes, size);
  if (bytes != skew)
    access.offset.push_back({isl.constant((bytes - skew) / size)});

  bool hasRows = address.rowLoad && !address.offsets;
  auto *array = llvm::find_if(arrays, [&](const Array &other) {
    return other.base == address.base && other.element == element &&
           other.skew == skew && other.hasRows == hasRows &&
           other.offsets == address.offsets;
  });
  if (array == arrays.end())
    array = &arrays.emplace_back(
        Array{address.base, element, skew, hasRows, address.offsets});
  array->accesses.push_back(std::move(access));
  array->isWritten |= isa<LLVM::StoreOp>(op);
}

static auto termsOf(ArrayRef<Shapes::Access> accesses) {
  SmallVector<const Term *> terms;
  for (const Shapes::Access &access : accesses)
    llvm::append_range(terms, llvm::make_pointer_range(access.offset));
  return terms;
}

/// In `a[k * n + j]` with an invariant `k`, either of `k` and `n` could be the
/// stride. This picks the one that some counter is multiplied by.
void Shapes::regroupProducts(Array &array) {
  SmallVector<SmallVector<unsigned, 2>> real;
  for (const Term *term : termsOf(array.accesses))
    if (term->varies && !term->factors.empty())
      real.push_back(term->factors);
  for (Access &access : array.accesses)
    for (Term &term : access.offset) {
      std::optional<unsigned> own = term.varies || term.factors.empty()
                                        ? std::nullopt
                                        : formulas.findFactor(term.index);
      if (!own)
        continue;
      SmallVector<unsigned, 2> all = term.factors;
      all.insert(llvm::lower_bound(all, *own), *own);
      if (llvm::is_contained(real, all)) {
        term = {isl.constant(1), term.scale, all};
        continue;
      }
      for (size_t i = 0;
           i < all.size() && !llvm::is_contained(real, term.factors); ++i) {
        term.factors = all;
        term.factors.erase(term.factors.begin() + i);
        term.index = formulas.factor(all[i]);
      }
    }
}

/// Whether `accesses` spell out each place between two steps of `stride`, as
/// the copies of an unrolled loop do.
static bool fillGaps(ArrayRef<Shapes::Access> accesses, int64_t stride) {
  llvm::SmallDenseSet<int64_t> places;
  for (const Shapes::Access &access : accesses) {
    int64_t offset = 0;
    for (const Term &term : access.offset)
      offset += literalOf(term).value_or(0);
    places.insert(llvm::mod(offset, stride));
  }
  return std::cmp_equal(places.size(), stride);
}

static SmallVector<Stride> guessStrides(ArrayRef<Shapes::Access> accesses,
                                        Guard &guard) {
  SmallVector<const Term *> terms = termsOf(accesses);
  bool hasTypedRows =
      llvm::any_of(terms, [](const Term *term) { return term->isRow; });
  SmallVector<Stride> strides;
  for (const Term *term : terms) {
    Stride stride = {term->factors, std::abs(term->scale)};
    auto *same = llvm::find_if(strides, [&](const Stride &other) {
      return term->factors.empty() ? other == stride
                                   : other.factors == stride.factors;
    });
    if (same != strides.end())
      same->scale = std::gcd(same->scale, stride.scale);
    else if (!term->factors.empty() ||
             (stride.scale >= minRowLength &&
              (hasTypedRows ? term->isRow
                            : term->varies && !guard.followsTile(term->index) &&
                                  !fillGaps(accesses, stride.scale))))
      strides.push_back(stride);
  }

  // `a[2 * i * 64]` beside `a[i * 64]` is a step of two rows, not a plane.
  auto uses = [](const Shapes::Access &access, const Stride &stride) {
    return llvm::any_of(access.offset, [&](const Term &term) {
      return Stride{term.factors, std::abs(term.scale)} == stride;
    });
  };
  SmallVector<Stride> kept;
  for (const Stride &stride : strides)
    if (hasTypedRows || !stride.factors.empty() ||
        llvm::none_of(strides, [&](const Stride &inner) {
          return inner.factors.empty() && inner != stride &&
                 stride.scale % inner.scale == 0 &&
                 llvm::none_of(accesses, [&](const Shapes::Access &access) {
                   return uses(access, inner) && uses(access, stride);
                 });
        }))
      kept.push_back(stride);
  llvm::stable_sort(kept, [](const Stride &lhs, const Stride &rhs) {
    return std::pair(lhs.factors.size(), lhs.scale) >
           std::pair(rhs.factors.size(), rhs.scale);
  });
  kept.push_back({{}, 1});
  return kept;
}

static size_t dimensionOf(const Term &term, ArrayRef<Stride> strides) {
  // A literal goes by its scale too, which `moveWholeRows` has set.
  return llvm::find_if(strides,
                       [&](const Stride &stride) {
                         return stride.factors == term.factors &&
                                term.scale % stride.scale == 0;
                       }) -
         strides.begin();
}

/// Reads `a[at - n]` as a row up rather than `n` columns to the left, but
/// leaves `a[i * n + n - 1 - j]` in its row.
void Shapes::moveWholeRows(const Array &array, Access &access) {
  ArrayRef<Stride> strides = array.strides;
  auto isInRow = [&](const Term &term) {
    return dimensionOf(term, strides) + 1 == strides.size();
  };
  auto canSpare = [&](const isl::pw_aff &amount) {
    isl::pw_aff column = amount.neg();
    for (const Term &term : llvm::make_filter_range(access.offset, isInRow))
      column = column.add(term.index.scale(term.scale));
    isl::set negative = column.lt_set(isl.constant(0)).intersect(access.domain);
    return guard.assumptions()
        .is_subset(guard.forSomeCounters(negative))
        .is_false();
  };

  for (size_t i = 0; i < access.offset.size(); ++i) {
    Term term = access.offset[i];
    if (term.varies || term.isRow || !isInRow(term))
      continue;
    if (std::optional<int64_t> number = literalOf(term)) {
      for (const Stride &row : strides.drop_back()) {
        int64_t rows =
            (*number + (*number < 0 ? -row.scale : row.scale) / 2) / row.scale;
        if (row.factors.empty() && rows > 0 &&
            !canSpare(isl.constant(rows * row.scale)))
          --rows;
        if (!row.factors.empty() || rows == 0)
          continue;
        *number -= rows * row.scale;
        access.offset[i] = {isl.constant(*number)};
        access.offset.push_back({isl.constant(rows), row.scale});
      }
    } else if (std::optional<unsigned> factor =
                   formulas.findFactor(term.index)) {
      Term moved = {isl.constant(1), term.scale, {*factor}};
      if (dimensionOf(moved, strides) < strides.size() &&
          (term.scale < 0 || canSpare(term.index.scale(term.scale))))
        access.offset[i] = moved;
    }
  }
}

void Shapes::splitCases(const Access &access,
                        ArrayRef<isl::pw_aff> subscripts) {
  SmallVector<Case, 1> &cases = elements[access.op].cases;
  isl::set open = access.domain.intersect(guard.assumptions());
  cases = {{isl.universe(), {}}};
  for (const isl::pw_aff &subscript : subscripts) {
    auto pieces = piecesOf(subscript.coalesce());
    SmallVector<Case, 1> finer;
    for (const Case &coarse : cases)
      for (const auto &[where, value] : pieces) {
        isl::set part = pieces.size() == 1 ? coarse.condition
                                           : coarse.condition.intersect(where);
        isl::manage(isl_set_make_disjoint(part.coalesce().release()))
            .foreach_basic_set([&](const isl::basic_set &convex) {
              if (pieces.size() == 1 || open.is_disjoint(convex).is_false())
                finer.emplace_back(Case{convex, coarse.subscripts})
                    .subscripts.push_back(value);
              return isl::stat::ok();
            });
      }
    cases = finer;
  }
  // Without a case the access never happens.
  if (cases.empty())
    cases = {{isl.universe(),
              SmallVector<isl::pw_aff>(subscripts.size(), isl.constant(0))}};
  if (cases.size() > 1)
    for (Case &each : cases)
      each.condition = each.condition.gist(open);
}

namespace {
/// Subscripts from `first` to `width` above it, which share one costly image.
struct Spread {
  isl::pw_aff first;
  int width;
  isl::set domain;
};
} // namespace

static void addToSpreads(SmallVectorImpl<Spread> &spreads,
                         const isl::pw_aff &subscript, const isl::set &domain) {
  constexpr int64_t maxGap = 1 << 16;
  for (Spread &spread : spreads) {
    if (isl_set_plain_is_equal(spread.domain.get(), domain.get()) !=
        isl_bool_true)
      continue;
    std::optional<int64_t> gap = toInteger(subscript.sub(spread.first));
    if (!gap || std::abs(*gap) > maxGap)
      continue;
    auto distance = static_cast<int>(*gap);
    spread.width = distance < 0 ? spread.width - distance
                                : std::max(spread.width, distance);
    spread.first = distance < 0 ? subscript : spread.first;
    return;
  }
  spreads.push_back({subscript, 0, domain});
}

void Shapes::assignSubscripts(Array &array) {
  SmallVector<Stride> &strides = array.strides;
  // `x[i * inc]` has no dimension of stride 1.
  if (!array.hasRows && strides.size() > 1 &&
      llvm::none_of(termsOf(array.accesses), [&](const Term *term) {
        return dimensionOf(*term, strides) + 1 == strides.size();
      }))
    strides.pop_back();
  array.ranges.assign(strides.size() + (array.offsets ? 1 : 0), isl::set());
  SmallVector<SmallVector<Spread, 0>> spreads(array.ranges.size());
  for (const Access &access : array.accesses) {
    SmallVector<isl::pw_aff> subscripts(strides.size(), isl.constant(0));
    if (array.hasRows)
      subscripts.front() = access.row;
    for (const Term &term : access.offset) {
      size_t dim = array.hasRows ? 1 : dimensionOf(term, strides);
      subscripts[dim] = subscripts[dim].add(
          term.index.scale(term.scale / strides[dim].scale));
    }
    if (array.offsets)
      subscripts.insert(subscripts.begin(), access.row);
    for (auto [known, subscript] : llvm::zip_equal(spreads, subscripts))
      addToSpreads(known, subscript, access.domain);
    splitCases(access, subscripts);
  }
  bool hasTable = array.hasRows || array.offsets;
  for (auto [range, known] : llvm::zip_equal(array.ranges, spreads))
    for (const Spread &spread : known) {
      isl::set values = guard.image(spread.first, spread.domain,
                                    hasTable && &range == array.ranges.begin());
      if (spread.width != 0) {
        isl::set gaps = isl::set::universe(values.space())
                            .lower_bound_si(isl::dim::set, 0, 0);
        values = isl::manage(isl_set_sum(
            values.copy(), isl_set_upper_bound_si(gaps.release(), isl_dim_set,
                                                  0, spread.width)));
      }
      range = range.is_null() ? values : range.unite(values).coalesce();
      // Exact ends are not worth the divisions of two unrolled loops.
      if (weightOf(range) > maxRangeWeight &&
          !(hasTable && &range == array.ranges.begin()))
        range = range.remove_divs().coalesce();
      isl.weigh(range);
    }
}

/// The sizes for which each stride steps over the smaller ones, if all strides
/// are constant.
std::optional<isl::set> Shapes::whenDistinct(const Array &array) {
  isl::set result = guard.assumptions();
  isl::pw_aff covered = isl.constant(0);
  for (size_t dim = array.strides.size(); dim-- > 0;) {
    const Stride &stride = array.strides[dim];
    if (!stride.factors.empty())
      return std::nullopt;
    result = result.subtract(covered.ge_set(isl.constant(stride.scale)));
    if (dim > 0)
      covered = covered.add(array.ranges[dim]
                                .dim_max(0)
                                .sub(array.ranges[dim].dim_min(0))
                                .scale(stride.scale));
  }
  return result;
}

SmallVector<Operation *> Shapes::recover() {
  SmallVector<Operation *> dropped = dropClashes();
  for (Array &array : arrays) {
    // The guard reads the table, which is only safe where the nest does.
    if (array.hasRows || array.offsets) {
      isl::set used = array.accesses.front().domain;
      for (const Access &access : array.accesses)
        used = used.unite(access.domain).coalesce();
      guard.insistOn(used);
    }
    if (array.hasRows) {
      array.strides = {{{}, 1}, {{}, 1}};
      assignSubscripts(array);
      continue;
    }
    regroupProducts(array);
    array.strides = guessStrides(array.accesses, guard);
    bool hasTypedRows = llvm::any_of(
        termsOf(array.accesses), [](const Term *term) { return term->isRow; });
    if (array.strides.size() > 1 && !hasTypedRows)
      for (Access &access : array.accesses)
        moveWholeRows(array, access);
    assignSubscripts(array);
    if (array.offsets) {
      array.strides.insert(
          array.strides.begin(),
          {array.offsets->factors,
           array.offsets->scale / accessedBytes(array.accesses.front().op)});
      // Where it is written, none of its accesses is taken to be exact.
      array.isKnownDistinct = true;
      continue;
    }
    std::optional<isl::set> distinct =
        array.isWritten ? whenDistinct(array) : std::nullopt;
    if (!distinct)
      continue;
    // Rows that are sure to run into each other are one long row.
    bool flatten = distinct->is_empty().is_true();
    if (flatten) {
      array.strides = {{{}, 1}};
      assignSubscripts(array);
    }
    array.isKnownDistinct =
        flatten || guard.assumptions().is_subset(*distinct).is_true();
  }
  return dropped;
}

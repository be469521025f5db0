//===- Windows.cpp - Group accesses, and tell the groups apart ------------===//

#include "passes/map/find/Candidate.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace dspc::map;
using std::optional;

/// Accesses belong together if at most this many bytes, or steps, lie between.
static constexpr int64_t maxGap = 64, maxSteps = 8;

Formula Candidate::magnitude(Formula step) const {
  return constantOf(step) < 0 && constantOf(step)
             ? evolution.getNegativeSCEV(step)
             : step;
}

/// Of two slopes that a span's ends have, the one along which it stays narrow.
static Formula commonSlope(const Span &span, Spans &spans) {
  Formula low = span.low.slope, high = span.high.slope;
  if (low->isZero() || high->isZero() || !constantOf(spans.subtract(low, high)))
    return spans.number(0);
  bool falls = spans.proves(low, spans.number(0));
  return spans.proves(low, high) != falls ? low : high;
}

/// `distance` as a few `units` and a constant.
static optional<std::pair<int64_t, int64_t>>
inUnits(Formula distance, Formula unit, const Spans &spans) {
  optional<std::pair<int64_t, int64_t>> best;
  for (int64_t count = -maxSteps; count <= maxSteps; ++count) {
    optional<int64_t> rest = constantOf(
        spans.subtract(distance, spans.multiply(unit, spans.number(count))));
    if (rest && (!best || std::abs(*rest) < std::abs(best->second)))
      best = {count, *rest};
  }
  return best;
}

/// Sees one access as a column, if it strides over more than the loop does.
bool Candidate::formRows(Window &window) {
  Access &access = *window.accesses.front();
  if (!access.span->terms || !constantOf(window.step) || window.step->isZero())
    return false;
  for (const Span::Term &term : *access.span->terms) {
    Formula size = spans->subtract(
        window.size, spans->multiply(term.step, spans->add(term.count, -1)));
    Formula width =
        spans->add(size, spans->multiply(magnitude(window.step),
                                         spans->add(spans->trips, -1)));
    // Rows that overlap are a sliding window, unless their pitch is unknown.
    bool isWide =
        constantOf(term.step)
            ? *constantOf(term.step) > *constantOf(magnitude(window.step))
            : true;
    if (!isWide || !constantOf(size) ||
        spans->proves(spans->add(term.step, 1), width))
      continue;
    window.size = size;
    window.rows = term.count;
    window.pitch = term.step;
    access.rowLoop = term.loop;
    return true;
  }
  return false;
}

/// Adds `other` to `window` if they lie close.
bool Candidate::join(Window &window, const Window &other) {
  if (!window.offset || !other.offset || window.step != other.step ||
      window.pitch != other.pitch)
    return false;
  Formula distance = spans->subtract(other.offset, window.offset);
  if (window.pitch) {
    auto parts = inUnits(distance, window.pitch, *spans);
    if (!parts)
      return false;
    auto [row, column] = *parts;
    int64_t above = std::max<int64_t>(-row, 0);
    for (Access *access : window.accesses)
      access->firstRow += above;
    for (Access *access : other.accesses)
      access->firstRow += row + above;
    window.rows = spans->add(
        evolution.getSMaxExpr(window.rows, spans->add(other.rows, row)), above);
    window.offset = spans->add(
        window.offset, spans->multiply(window.pitch, spans->number(-above)));
    distance = spans->number(column);
  } else if (optional<int64_t> gap = constantOf(distance)) {
    double between = *gap > 0 ? *gap - spans->estimate(window.size, INFINITY)
                              : -*gap - spans->estimate(other.size, INFINITY);
    if (between >
        maxGap + maxSteps * spans->estimate(magnitude(window.step), 0))
      return false;
  } else if (!inUnits(distance, window.step, *spans) &&
             (window.step->isZero() || !window.isWritten() ||
              !other.isWritten())) {
    return false;
  }
  Formula start = evolution.getSMinExpr(spans->number(0), distance),
          end = evolution.getSMaxExpr(window.size,
                                      spans->add(distance, other.size));
  window.offset = spans->add(window.offset, start);
  window.size = spans->subtract(end, start);
  append_range(window.accesses, other.accesses);
  return true;
}

/// From the first byte that any iteration uses to the one behind the last.
std::pair<Formula, Formula> Candidate::extentOf(const Window &window) {
  Formula end = spans->add(window.offset, window.size);
  if (window.rows)
    end = spans->add(
        end, spans->multiply(window.pitch, spans->add(window.rows, -1)));
  return spans->hull({{window.offset, window.step}, {end, window.step}});
}

void Candidate::formWindows() {
  MapVector<Value *, std::vector<Window>> byBase;
  for (Access &access : accesses) {
    Window own = {access.base, {&access}};
    if (access.span) {
      Span span =
          spans->withSlope(*access.span, commonSlope(*access.span, *spans));
      own.offset = span.low.start;
      own.step = span.low.slope;
      own.size = spans->add(spans->subtract(span.high.start, own.offset),
                            access.bytes);
      formRows(own);
    }
    std::vector<Window> &known = byBase[access.base];
    // One that has grown may now reach others.
    erase_if(known, [&](Window &other) {
      if (!join(other, own))
        return false;
      own = other;
      return true;
    });
    known.push_back(own);
  }

  for (auto &[base, own] : byBase) {
    optional<int64_t> size =
        base ? objectSize(base, evolution.getDataLayout()) : std::nullopt;
    bool isWritten = any_of(own, std::mem_fn(&Window::isWritten));
    // No access leaves its object, whatever its bounds seem to allow.
    bool takesAll = size && any_of(own, [&](const Window &window) {
                      if (!window.offset)
                        return true;
                      auto [first, end] = extentOf(window);
                      return (!isWritten || window.step->isZero()) &&
                             (spans->proves(first, spans->number(-1)) ||
                              spans->proves(spans->number(*size + 1), end));
                    });
    if (!takesAll) {
      append_range(windows, own);
      continue;
    }
    Window &all = windows.emplace_back(base);
    all.offset = all.step = spans->number(0);
    all.size = spans->number(*size);
    for (const Window &window : own)
      append_range(all.accesses, window.accesses);
  }
}

/// Whether no two iterations share a byte of `window`.
bool Candidate::keepsApart(const Window &window) {
  if (!window.offset || window.step->isZero())
    return false;
  Formula step = magnitude(window.step);
  return spans->require(window.size, step) &&
         (!window.rows ||
          spans->require(spans->multiply(step, spans->trips), window.pitch));
}

/// The same for `ring[(start + i) % length]`, which goes round at most once.
bool Candidate::wrapsOnce(const Window &window) {
  using namespace PatternMatch;
  Access &access = *window.accesses.front();
  auto *address = dyn_cast<GetElementPtrInst>(access.pointer->get());
  if (!address || !loop.isLoopInvariant(address->getPointerOperand()) ||
      any_of(window.accesses, [&](Access *other) {
        return evolution.getSCEV(*other->pointer) !=
                   evolution.getSCEV(address) ||
               other->bytes != access.bytes;
      }))
    return false;
  unsigned bits = evolution.getDataLayout().getPointerSizeInBits();
  SmallMapVector<Value *, APInt, 4> parts;
  APInt fixed(bits, 0);
  if (!address->collectOffset(evolution.getDataLayout(), bits, parts, fixed) ||
      parts.size() != 1 ||
      !spans->proves(access.bytes,
                     spans->number(parts.front().second.getSExtValue())))
    return false;

  Value *counter = nullptr, *divisor = nullptr, *index = parts.front().first;
  const APInt *mask = nullptr;
  Formula length = nullptr;
  if (match(index,
            m_ZExtOrSExtOrSelf(m_IRem(m_Value(counter), m_Value(divisor)))) &&
      loop.isLoopInvariant(divisor))
    length = spans->widen(evolution.getSCEV(divisor));
  else if (match(index, m_ZExtOrSExtOrSelf(
                            m_And(m_Value(counter), m_LowBitMask(mask)))) &&
           mask->isIntN(30))
    length = spans->number(mask->getSExtValue() + 1);
  optional<Span> span =
      length ? spans->of(evolution.getSCEV(counter), address->getParent())
             : std::nullopt;
  if (!span || span->low.slope != span->high.slope ||
      counter->getType()->getIntegerBitWidth() < 32)
    return false;
  auto [low, high] = spans->hull(*span);
  return spans->require(
             spans->add(spans->subtract(span->high.start, span->low.start), 1),
             magnitude(span->low.slope)) &&
         spans->require(spans->add(spans->subtract(high, low), 1), length) &&
         (mask || (spans->require(spans->number(0), low) &&
                   spans->require(high, spans->number(INT32_MAX))));
}

/// Whether a copy of `window` takes bytes that the loop may never touch.
bool Candidate::hasGaps(const Window &window) const {
  return window.isStaged &&
         (!covers(window, window.accesses) ||
          !spans->proves(magnitude(window.step), window.size));
}

/// Whether objects or `restrict` keep the accesses of two windows apart.
bool Candidate::isNoAlias(const Window &one, const Window &other) {
  BatchAAResults aliases(
      fam.getResult<AAManager>(*loop.getHeader()->getParent()));
  aliases.enableCrossIterationMode();
  // What an inlined function promises holds for one call only.
  bool opensScopes = any_of(loop.blocks(), [](BasicBlock *block) {
    return any_of(*block, IsaPred<NoAliasScopeDeclInst>);
  });
  auto everything = [&](const Access *access) {
    AAMDNodes tags = access->instruction()->getAAMetadata();
    // A store may give memory a new type once it has been read.
    tags.TBAA = tags.TBAAStruct = nullptr;
    if (opensScopes)
      tags.Scope = tags.NoAlias = nullptr;
    return MemoryLocation::getBeforeOrAfter(*access->pointer, tags);
  };
  return all_of(one.accesses, [&](const Access *lhs) {
    return all_of(other.accesses, [&](const Access *rhs) {
      return aliases.isNoAlias(everything(lhs), everything(rhs));
    });
  });
}

/// Whether two windows have no byte in common, in any iterations.
bool Candidate::separate(const Window &one, const Window &other) {
  // Of two pointers into one object, each may use the gaps of the other.
  bool mayInterleave = one.offset && other.offset &&
                       !objectSize(one.base, evolution.getDataLayout()) &&
                       !objectSize(other.base, evolution.getDataLayout()) &&
                       (hasGaps(one) || hasGaps(other));
  if (one.base != other.base && !mayInterleave &&
      ((one.base && other.base && isIdentifiedObject(one.base) &&
        isIdentifiedObject(other.base)) ||
       isNoAlias(one, other)))
    return true;
  if (!one.offset || !other.offset)
    return false;
  auto addresses = [&](const Window &window) {
    Formula base =
        one.base == other.base
            ? spans->number(0)
            : evolution.getZeroExtendExpr(evolution.getLosslessPtrToIntExpr(
                                              evolution.getSCEV(window.base)),
                                          spans->wide);
    auto [first, end] = extentOf(window);
    return std::pair(spans->add(base, first), spans->add(base, end));
  };
  auto [first, end] = addresses(one);
  auto [otherFirst, otherEnd] = addresses(other);
  return spans->requireEither({end, otherFirst}, {otherEnd, first});
}

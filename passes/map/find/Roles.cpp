//===- Roles.cpp - What a loop does with each window, and which to copy ---===//
//
// A copy is written back whole. So only a window of which the loop writes every
// byte is copied at all, and no store is added where the source makes none.
//
//===----------------------------------------------------------------------===//

#include "passes/map/find/Candidate.h"

#include "machines/Banks.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::map;
using std::optional;

/// Up to this size, which bytes of a window are written is found by counting.
static constexpr int64_t maxCounted = 1 << 20;
/// The most room for a window whose size is not known.
static constexpr int64_t maxQuota = 32 << 10;
static constexpr double loneTransferCycles = 120;
/// To start an element of a reduction's copy, and to add it in at the end.
static constexpr double combineCycles = 16;

/// Marks the bytes of a store at `at` and wherever `terms` move it.
static bool mark(BitVector &written, int64_t at, int64_t bytes,
                 ArrayRef<Span::Term> terms, int64_t &budget) {
  if (terms.empty()) {
    if (--budget < 0 || at < 0 || at + bytes > written.size())
      return false;
    written.set(at, at + bytes);
    return true;
  }
  optional<int64_t> step = constantOf(terms.front().step),
                    count = constantOf(terms.front().count);
  for (int64_t i = 0; step && count && i < *count; ++i)
    if (!mark(written, at + i * std::abs(*step), bytes, terms.drop_front(),
              budget))
      return false;
  return step && count;
}

/// Whether `stores` write all of `window` in every iteration.
bool Candidate::covers(const Window &window, ArrayRef<Access *> stores) const {
  optional<int64_t> size = constantOf(window.size);
  BitVector written(size && *size <= maxCounted ? *size : 0);
  int64_t budget = 4 * maxCounted;
  for (const Access *store : stores) {
    if (!store->span || store->span->low.slope != window.step)
      continue;
    optional<int64_t> bytes = constantOf(store->bytes);
    if (probe && probe->reaches.contains(store->instruction()) &&
        !window.rows && constantOf(window.offset))
      for (int64_t at : probe->reaches.at(store->instruction()).written)
        mark(written, at - *constantOf(window.offset), *bytes, {}, budget);
    if (!store->isSure)
      continue;
    SmallVector<Span::Term> terms;
    bool hasAllRows = !window.rows;
    for (const Span::Term &term : *store->span->terms)
      if (window.rows && term.loop == store->rowLoop)
        hasAllRows = term.count == window.rows;
      else
        terms.push_back(term);
    Formula at = spans->subtract(store->span->low.start, window.offset);
    if (!hasAllRows || !constantOf(at))
      continue;
    if (bytes)
      mark(written, *constantOf(at), *bytes, terms, budget);

    Formula dense = store->bytes;
    for (size_t round = terms.size(); round != 0; --round)
      for (const Span::Term &term : terms)
        if (term.step == dense && !term.count->isOne())
          dense = spans->multiply(dense, term.count);
    if (at->isZero() && dense == window.size)
      return true;
  }
  return !written.empty() && written.all();
}

/// Whether each iteration fills `window` before it reads any of it.
bool Candidate::isPrivate(Window &window) {
  if (isa<AllocaInst>(window.base) &&
      any_of(window.base->users(),
             [&](User *user) {
               auto *start = dyn_cast<IntrinsicInst>(user);
               return start &&
                      start->getIntrinsicID() == Intrinsic::lifetime_start &&
                      loop.contains(start) &&
                      all_of(window.accesses, [&](Access *access) {
                        return dominators.dominates(start,
                                                    access->instruction());
                      });
             }) &&
      none_of(window.base->users(), [&](User *user) {
        return cast<Instruction>(user)->isLifetimeStartOrEnd() &&
               !loop.contains(cast<Instruction>(user));
      })) {
    window.role = dsp::Access::Scratch;
    return true;
  }
  auto first = filter_to_vector(window.accesses, [&](Access *store) {
    // The outermost inner loop around it has to be over.
    Loop *inner = loops.getLoopFor(store->instruction()->getParent());
    while (inner != &loop && inner->getParentLoop() != &loop)
      inner = inner->getParentLoop();
    return store->isWrite && all_of(window.accesses, [&](Access *load) {
             Instruction *at = load->instruction();
             return load->isWrite ||
                    (inner == &loop
                         ? dominators.dominates(store->instruction(), at)
                         : !inner->contains(at) &&
                               dominators.dominates(inner->getHeader(),
                                                    at->getParent()));
           });
  });
  if (!covers(window, first))
    return false;
  window.role = dsp::Access::Private;
  return true;
}

/// Whether the loop only ever does `window[x] += y`, or the like.
bool Candidate::isReduction(Window &window) {
  optional<dsp::Access> kind;
  SmallVector<Instruction *> chain;
  Type *type = nullptr;
  for (auto [load, store] : zip(window.accesses, drop_begin(window.accesses))) {
    if (load->isWrite)
      continue;
    auto *before = dyn_cast<LoadInst>(load->instruction());
    auto *after = dyn_cast<StoreInst>(store->instruction());
    if (!before || !after || before->getParent() != after->getParent() ||
        !before->comesBefore(after) || (type && type != before->getType()) ||
        evolution.getSCEV(*load->pointer) != evolution.getSCEV(*store->pointer))
      return false;
    type = before->getType();
    optional<dsp::Access> own =
        findReduction(*before, after->getOperandUse(0), loop, chain);
    if (!own || (kind && own != kind) ||
        after->getValueOperand()->getType() != type)
      return false;
    kind = own;
  }
  optional<int64_t> bytes = constantOf(window.accesses.front()->bytes);
  if (!kind || (!type->isIntegerTy() && !type->isFloatingPointTy()) ||
      !window.accesses.back()->isWrite ||
      2 * count_if(window.accesses, std::mem_fn(&Access::isWrite)) !=
          std::ssize(window.accesses) ||
      type->getPrimitiveSizeInBits() != uint64_t(*bytes) * 8 ||
      !isPowerOf2_64(*bytes) ||
      !all_of(window.accesses,
              [&](Access *access) {
                return access->alignment >= static_cast<uint64_t>(*bytes);
              }) ||
      !all_of(chain, [&](Instruction *step) {
        return all_of(step->users(), [&](User *user) {
          return loop.contains(cast<Instruction>(user));
        });
      }))
    return false;
  window.role = *kind;
  append_range(regrouped, chain);
  return true;
}

/// Whether all of `window` exists, and its accesses stay aligned in a copy.
bool Candidate::canRead(Window &window) {
  if (!window.offset || (!constantOf(window.step) &&
                         !spans->require(spans->number(1), window.step)))
    return false;
  for (Access *access : window.accesses) {
    Formula offset = spans->widen(
        evolution.removePointerBase(evolution.getSCEV(*access->pointer)));
    for (Formula part : {offset, window.offset, window.step, window.size})
      if (evolution.getMinTrailingZeros(part) < Log2(access->alignment) &&
          (part != window.size || window.rows))
        return false;
  }
  auto [first, end] = extentOf(window);
  if (optional<int64_t> size =
          objectSize(window.base, evolution.getDataLayout()))
    return spans->require(spans->number(0), first) &&
           spans->require(end, spans->number(*size));
  return all_of(window.accesses, std::mem_fn(&Access::isSure)) &&
         spans->require(spans->number(-(1 << 30)), first) &&
         spans->require(end, spans->number(1 << 30));
}

bool Candidate::isOnStack(const Window &window) const {
  // A larger variable sends the stack to external memory.
  return isa_and_present<AllocaInst>(window.base) &&
         objectSize(window.base, evolution.getDataLayout())
                 .value_or(INT64_MAX) <
             static_cast<int64_t>(bankStackBytes(options.machine) / 2);
}

/// Whether `window` lies in the banks of the core that will use it.
bool Candidate::isAtHand(const Window &window) const {
  if (auto *parameter = dyn_cast_if_present<Argument>(window.base))
    return parameter->getParent()->getAttributes().hasParamAttr(
        parameter->getArgNo(), stagedAttrName);
  return !isParallel && !options.force && isOnStack(window);
}

bool Candidate::assignRoles() {
  for (Window &window : windows) {
    size_t conditions = spans->conditions.size();
    window.isStaged =
        options.machine.local && !isAtHand(window) && canRead(window);
    if (!window.isWritten()) {
      if (!window.isStaged)
        spans->conditions.resize(conditions);
      continue;
    }

    // `join` keeps no order.
    sort(window.accesses);
    auto stores =
        filter_to_vector(window.accesses, std::mem_fn(&Access::isWrite));
    window.role = stores.size() == window.accesses.size() ? dsp::Access::Write
                                                          : dsp::Access::Update;
    bool isFixed = window.isStaged && window.step->isZero();
    if (isFixed && (isPrivate(window) || isReduction(window)))
      continue;
    window.isStaged = window.isStaged && covers(window, stores) &&
                      (isFixed ? !isParallel : keepsApart(window));
    // Leaving gaps alone takes the second dimension of a transfer.
    if (window.isStaged && window.rows)
      window.isStaged = spans->proves(magnitude(window.step), window.size);
    if (window.isStaged)
      continue;
    spans->conditions.resize(conditions);
    if (!isParallel || wrapsOnce(window))
      continue;
    spans->conditions.resize(conditions);
    if (!keepsApart(window))
      return refuse("its iterations may depend on each other through " +
                    nameOf(*stores.front()));
  }
  return true;
}

bool Candidate::stage() {
  const Machine &machine = options.machine;
  double wait = machine.external.wait, rate = transferRate(machine);
  auto bytesOf = [&](const Window &window) {
    return window.rows ? spans->multiply(window.size, window.rows)
                       : window.size;
  };
  auto runsOf = [](const Window &window) {
    return sum_of(map_range(window.accesses, std::mem_fn(&Access::runs)), 0.0);
  };
  auto isNeeded = [&](const Window &window) {
    return isParallel && window.role >= dsp::Access::Scratch;
  };
  auto sizeOf = [&](const Window &window) {
    return std::max(spans->estimate(bytesOf(window), 8 * runsOf(window)), 1.0);
  };
  // The bytes that move for each iteration.
  auto movedOf = [&](const Window &window) {
    if (window.step->isZero())
      return sizeOf(window) * (isParallel ? options.cores : 1) / trips;
    return spans->estimate(magnitude(window.step), sizeOf(window) / 2) *
           (window.rows ? spans->estimate(window.rows, runsOf(window)) : 1);
  };
  // The cycles that a copy saves for each byte of room.
  auto merit = [&](const Window &window) -> double {
    if (!window.isStaged || isNeeded(window))
      return window.isStaged ? INFINITY : 0;
    double saved =
        runsOf(window) * std::max<double>(wait, machine.local->remoteWait);
    if (window.role >= dsp::Access::Add && !options.force)
      saved -= combineCycles * sizeOf(window) / trips /
               spans->estimate(window.accesses.front()->bytes, 1);
    // Its buffer holds one iteration, so each pays for a transfer.
    if (!constantOf(window.step) && constantOf(window.size) && !options.force)
      saved -= loneTransferCycles;
    return (options.force ? saved + 1 : saved - movedOf(window) / rate) /
           sizeOf(window);
  };
  stable_sort(windows, [&](const Window &lhs, const Window &rhs) {
    return merit(lhs) > merit(rhs);
  });

  int64_t unknown = count_if(windows, [&](const Window &window) {
    return window.isStaged && !constantOf(bytesOf(window));
  });
  bytes = bankAlignment * count_if(carried, [](const Carried &one) {
            return one.role != dsp::Access::Update;
          });
  for (Window &window : windows) {
    window.isStaged = merit(window) > 0;
    if (window.isStaged) {
      // Half of an equal share leaves room for a second buffer.
      window.limit =
          constantOf(bytesOf(window))
              .value_or(alignDown(std::min(room / (2 * unknown + 1), maxQuota),
                                  bankAlignment));
      int64_t taken = alignTo(window.limit, bankAlignment);
      window.isStaged =
          bytes + taken <= room &&
          spans->require(spans->number(1), window.size) &&
          spans->require(bytesOf(window), spans->number(window.limit));
      bytes += window.isStaged ? taken : 0;
      lacksRoom |= !window.isStaged;
    }
    if (!window.isStaged && isNeeded(window))
      return refuse("each core needs its own " +
                    nameOf(*window.accesses.front()) +
                    ", which does not fit in its banks");
    direct += window.isStaged ? 0 : runsOf(window);
    transfers += window.isStaged ? movedOf(window) / rate : 0;
  }

  for (auto [position, one] : enumerate(windows))
    for (const Window &other : drop_begin(windows, position + 1))
      if ((one.isWritten() || other.isWritten()) &&
          (isParallel || one.isStaged || other.isStaged) &&
          !separate(one, other))
        return refuse(nameOf(*one.accesses.front()) + " and " +
                      nameOf(*other.accesses.front()) +
                      " may be the same memory in different iterations");
  return bytes <= room || refuse("its buffers do not fit in the banks");
}

//===- InOrderCost.cpp - Cycles of straight-line work on a scalar core ----===//
//
// The core issues one instruction a cycle. The back end unrolls a small loop
// and overlaps its iterations, so a loop takes as long as it has instructions,
// unless a recurrence or the longest path through the unrolled body is slower.
// Lanes are a second jammed loop here.
//
//===----------------------------------------------------------------------===//

#include "passes/schedule/Variance.h"
#include "passes/vectorize/Lanes.h"
#include "support/Work.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// How the back end unrolls.
static constexpr double unrolledOps = 160, maxUnrolling = 8;
/// Registers for the counter, its bound and values in passing; and the integer
/// ones that no value gets.
static constexpr double passingRegisters = 4, reservedIntegers = 4;
static constexpr int64_t offsetRange = 4096;
static constexpr double loopStartCycles = 8;

namespace {
class InOrderCounter {
public:
  InOrderCounter(ArrayRef<Operation *> ops, const Surroundings &around,
                 const Target &target)
      : ops(ops), around(around), target(target), core(*target.core),
        variances(around) {}

  double run() {
    for (Operation *op : ops)
      count(op);
    double path = longestPath({}, nullptr), size = inside + sliding + 1;
    double unrolling = std::clamp(
        std::floor(
            std::min((path > size ? 2 : 1) * unrolledOps / size, around.trips)),
        1.0, maxUnrolling);
    // A window that slides is loaded whole once, and then an element at a time.
    double issue = inside + windows + (sliding - windows) / unrolling +
                   (streams + 1 + core.branch) / unrolling + spills();
    double cycle = around.isSequential ? longestRecurrence() : 0;
    if (around.mayAlias)
      return std::max(issue + 0.5 * path, path) +
             loopStartCycles / around.trips;
    // Filling and draining the pipeline is never hidden entirely.
    return std::max(issue + 0.1 * path / unrolling,
                    cycle + (path - cycle) / unrolling) +
           (hoisted + loopStartCycles) / around.trips;
  }

private:
  double copies(const Variance &variance) const {
    return (variance.lanes ? around.lanes : 1) *
           (variance.rows ? around.rows : 1);
  }

  bool isFloat(Type type) const {
    return isa<FloatType>(type) && bitsOf(type) <= core.floatBits;
  }

  void count(Operation *op) {
    Variance variance = variances.visit(op);
    if (auto yield = dyn_cast<AffineYieldOp>(op))
      for (Type type : yield.getOperandTypes())
        changing[isFloat(type)] += copies({true, true, true});
    if (isa<AffineLoadOp, AffineStoreOp>(op))
      return countAccess(MemoryAccess(op));
    (variance.innermost ? inside : hoisted) +=
        costOf(op, target).busy * copies(variance);
  }

  /// Copies share a pointer if an instruction's offset can tell them apart.
  static double pointersFor(const MemoryAccess &access, Value counter,
                            unsigned copies) {
    std::optional<int64_t> stride = counter ? access.strideAlong(counter) : 0;
    int64_t bytes = bitsOf(access.type().getElementType()) / 8;
    return stride ? std::min<int64_t>(1 + std::abs(*stride) * bytes *
                                              (copies - 1) / offsetRange,
                                      copies)
                  : copies;
  }

  void countAccess(const MemoryAccess &access) {
    if (llvm::any_of(seen, [&](const MemoryAccess &other) {
          return other.isStore() >= access.isStore() &&
                 other.isSameElement(access);
        }))
      return;
    Variance variance = variances.of(access);
    variance.innermost |= around.mayAlias;
    double count = copies(variance);
    bool file = isFloat(access.type().getElementType());
    if (variance.innermost &&
        llvm::none_of(seen, [&](const MemoryAccess &other) {
          return other.array() == access.array();
        }))
      streams += pointersFor(access, around.vector, around.lanes) *
                 pointersFor(access, around.jammed, around.rows);
    seen.push_back(access);

    if (!variance.innermost) {
      hoisted += count;
      // An element that is written has most often been loaded and counted.
      changing[file] += access.isStore() ? count : 0;
      constant[file] += access.isStore() ? -count : count;
      return;
    }
    auto slides = [&](Value counter) {
      return counter && counter != around.innermost &&
             access.slides(around.innermost, counter);
    };
    if (!access.isStore() && (slides(around.jammed) || slides(around.vector))) {
      sliding += count;
      windows += count / (slides(around.jammed) ? around.rows : around.lanes);
      changing[file] += count;
      return;
    }
    inside += count;
    if (!access.isStore() && variance.lanes && !variance.rows &&
        around.rows > 1)
      changing[file] += count;
  }

  /// A constant that finds no register is loaded again; anything else is also
  /// stored.
  double spills() const {
    double total = 0;
    for (bool file : {false, true}) {
      double room = (file ? 32 : core.registers - reservedIntegers - streams) -
                    passingRegisters - changing[file];
      total += 3 * std::max(-room, 0.0) +
               std::max(constant[file] - std::max(room, 0.0), 0.0);
    }
    return total;
  }

  /// The cycles from `start`, or from anywhere, until `end` can be read, or
  /// everything.
  double longestPath(Value start, Value end) const {
    DenseMap<Value, double> ready;
    if (start)
      ready[start] = 0;
    double longest = 0;
    for (Operation *op : ops) {
      double issue = start ? -1 : 0;
      for (Value operand : op->getOperands())
        issue = std::max(issue, ready.lookup_or(operand, -1));
      if (issue < 0)
        continue;
      longest = std::max(longest, issue + costOf(op, target).latency);
      for (Value result : op->getResults())
        ready.try_emplace(result, issue + costOf(op, target).latency);
    }
    return end ? ready.lookup(end) : longest;
  }

  double longestRecurrence() const {
    double longest = 0;
    if (auto loop = dyn_cast<AffineForOp>(ops.back()->getParentOp()))
      for (auto [carried, next] :
           llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues()))
        longest = std::max(longest, longestPath(carried, next));
    for (const MemoryAccess &store : seen)
      for (const MemoryAccess &load : seen)
        if (store.isStore() && !load.isStore() &&
            continuesRecurrence(load, store.operation(), around.innermost))
          longest =
              std::max(longest, longestPath(load.operation()->getResult(0),
                                            store.operation()->getOperand(0)));
    return longest;
  }

  ArrayRef<Operation *> ops;
  const Surroundings &around;
  const Target &target;
  const Target::Core &core;
  Variances variances;
  SmallVector<MemoryAccess> seen;
  /// Instructions in the innermost loop, and those taken out of it.
  double inside = 0, hoisted = 0;
  /// The elements in sliding windows, and the number of windows.
  double sliding = 0, windows = 0;
  /// Pointers that move.
  double streams = 0;
  /// The values that want an integer or a float register throughout.
  std::array<double, 2> constant = {}, changing = {};
};
} // namespace

double dspc::inOrderCycles(ArrayRef<Operation *> ops,
                           const Surroundings &around, const Target &target) {
  return InOrderCounter(ops, around, target).run();
}

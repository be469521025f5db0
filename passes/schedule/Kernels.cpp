//===- Kernels.cpp - Blocks of registers, and the tiles around them -------===//
//
// One parallel loop fills the lanes of some vectors, another is unrolled into
// rows of them, and whatever is sequential runs inside, in its own order:
//
//   for tile of i              the rows' operands stay in the second level
//     for tile of k
//       for strip of j         the lanes' operands are packed, for the first
//         for i {jam}
//           for j {lanes}
//             for k            the block stays in registers
//
// A scalar core gets the same block, with both loops jammed.
//
//===----------------------------------------------------------------------===//

#include "passes/schedule/Planner.h"
#include "passes/vectorize/Lanes.h"
#include "passes/vectorize/Shuffles.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static constexpr unsigned rowCounts[] = {2, 4, 6, 8},
                          vectorCounts[] = {1, 2, 4, 8};
/// The most ops, counting each row and vector, that one block may hold.
static constexpr size_t maxBlockOps = 320;
/// Few enough rows of a matrix for the prefetcher to follow them all.
static constexpr int64_t streamTile = 8;
/// Fewer rows would not repay the copy of a strip.
static constexpr int64_t minPackedRows = 256;
static constexpr int64_t maxSequentialTile = 256, transposeTile = 64;

static SmallVector<Operation *> opsOf(const Group &group) {
  SmallVector<Operation *> ops;
  for (const Statement *statement : group.statements)
    llvm::append_range(ops, statement->ops);
  return ops;
}

/// Whether the values of `instances` along `position` are free of those of the
/// `inner` loops, as in a block that is cut from a triangle.
static bool isRectangle(const isl::set &instances, unsigned position,
                        ArrayRef<unsigned> inner) {
  auto forAny = [](const isl::set &set, unsigned dimension) {
    return isl::manage(
        isl_set_eliminate(set.copy(), isl_dim_set, dimension, 1));
  };
  isl::set lanes = instances;
  for (unsigned other : inner)
    lanes = forAny(lanes, other);
  return lanes.intersect(forAny(instances, position))
      .is_subset(instances)
      .is_true();
}

/// Whether every lane along `position` would run the same inner iterations.
static bool canFillLanes(const Group &group, const Statement &statement,
                         unsigned position, unsigned outside) {
  Value counter = statement.counters[position];
  auto inner = llvm::filter_to_vector(
      llvm::seq<unsigned>(statement.counters.size()),
      [&](unsigned other) { return (outside >> other & 1) == 0; });
  bool isTriangle = llvm::any_of(inner, [&](unsigned other) {
    Value its = statement.counters[other];
    return boundsDependOn(getForInductionVarOwner(its), counter) ||
           boundsDependOn(getForInductionVarOwner(counter), its);
  });
  return (!isTriangle ||
          isRectangle(group.domain.extract_set(statement.domain.space()),
                      position, inner)) &&
         !Varying(statement.ops, counter).obstacle();
}

/// About how many instructions one vector of `statement` is, with `lanes` along
/// `counter`.
static size_t codeSize(const Statement &statement, Value counter,
                       unsigned lanes) {
  size_t size = 0;
  for (Operation *op : statement.ops)
    op->walk([&](Operation *) { ++size; });
  if (!counter || lanes == 1)
    return size;
  for (const MemoryAccess &access : statement.accesses) {
    SmallVector<Value> around = countersAround(access.operation());
    if (!access.dependsOn(counter) || isContiguous(access, counter) ||
        isInterleavedLoad(access, counter) ||
        isWorthPacking(access, counter, around))
      continue;
    if (!crossesLanes(access, counter, around.back()))
      size += size_t{2} * lanes;
    else if (!findEarlierAccess(access, around.back()))
      size += lanes;
  }
  return size;
}

static bool isAtBorder(const Statement *statement) {
  return !statement->counters.empty() &&
         getForInductionVarOwner(statement->counters.back())
             ->hasAttr(spec::borderAttrName);
}

static Plan nest(ArrayRef<std::optional<PlannedLoop>> loops, Plan inner) {
  for (const std::optional<PlannedLoop> &loop : llvm::reverse(loops))
    if (loop)
      inner = Plan::around(*loop, std::move(inner));
  return inner;
}

static PlannedLoop tiled(PlannedLoop loop, int64_t size) {
  loop.tile = size;
  loop.lanes = loop.jam = 1;
  return loop;
}

std::optional<Planner::Choice> Planner::bestKernel(const Group &group,
                                                   const Scope &scope,
                                                   ArrayRef<Candidate> band) {
  SmallVector<const Candidate *> choices = {nullptr};
  unsigned outside = scope.fixed;
  Kernel common;
  for (const Candidate &candidate : band) {
    if (!candidate.loop.isParallel) {
      common.sequential.push_back(candidate.loop);
      continue;
    }
    choices.push_back(&candidate);
    outside |= 1U << candidate.position;
  }
  if (choices.size() == 1 || llvm::any_of(group.statements, isAtBorder))
    return std::nullopt;
  common.inner = inTextOrder(group, outside);

  std::optional<Choice> best;
  for (const Candidate *vector : llvm::reverse(choices)) {
    if (vector &&
        ((costs.target().getVectorBits() == 0 && !costs.target().getCore()) ||
         !llvm::all_of(group.statements, [&](const Statement *statement) {
           return canFillLanes(group, *statement, vector->position, outside);
         })))
      continue;
    for (const Candidate *rows : choices) {
      // On a scalar core, lanes are only a second loop that is jammed.
      if (rows == vector || (!rows && costs.target().getCore()) ||
          costs.isSpent())
        continue;
      Kernel kernel = common;
      for (const Candidate *candidate : llvm::drop_begin(choices)) {
        if (candidate == vector)
          kernel.vector = candidate->loop;
        else if (candidate == rows)
          kernel.rows = candidate->loop;
        else
          kernel.outer.push_back(candidate->loop);
      }
      keepBetter(best, tuneKernel(group, scope, std::move(kernel)));
    }
  }
  return best;
}

std::optional<Planner::Choice>
Planner::tuneKernel(const Group &group, const Scope &scope, Kernel kernel) {
  SmallVector<Operation *> ops = opsOf(group);
  unsigned lanes = naturalLanes(ops, costs.target().getTarget());
  size_t size = 0;
  for (const Statement *statement : group.statements)
    size += codeSize(
        *statement,
        kernel.vector ? kernel.vector->findAmong(statement->counters) : Value(),
        lanes);

  // The more iterations run together, the longer the others wait for the last.
  bool hasExits = llvm::any_of(ops, [](Operation *root) {
    return root
        ->walk([](Operation *op) {
          return WalkResult(failure(op->hasAttr(spec::aliveAttrName)));
        })
        .wasInterrupted();
  });
  if (hasExits && kernel.rows)
    return std::nullopt;

  // A short loop takes a narrow vector.
  if (kernel.vector && !costs.target().getCore()) {
    double longest = 2;
    for (Value counter : kernel.vector->counters)
      longest = std::max(longest, costs.fullExtents().lookup(counter));
    while (lanes >= 2 * longest)
      lanes /= 2;
  }

  std::optional<Choice> best;
  const unsigned one[] = {1};
  for (unsigned vectors : kernel.vector ? ArrayRef(vectorCounts) : one)
    for (unsigned rows : kernel.rows ? ArrayRef(rowCounts) : one) {
      if ((kernel.vector && lanes * vectors == 1) ||
          rows * vectors > (hasExits ? 2 : costs.target().getRegisters()) ||
          (rows * vectors > 1 && size * rows * vectors > maxBlockOps))
        continue;
      if (kernel.vector)
        kernel.vector->lanes = lanes * vectors;
      if (kernel.rows)
        kernel.rows->jam = rows;
      keepBetter(best, tileKernel(group, scope, kernel), 0.985);
    }
  return best;
}

/// The bytes that each iteration of the sequential loops adds to the buffers of
/// one strip.
static int64_t packedBytes(const Plan &inner, const PlannedLoop &vector,
                           ArrayRef<Value> rows, Block &block) {
  int64_t bytes = 0;
  SmallVector<Value> inside =
      llvm::to_vector(llvm::concat<const Value>(vector.counters, rows));
  inner.walk([&](const Plan &plan) {
    if (plan.loop)
      llvm::append_range(inside, plan.loop->counters);
    for (Operation *op : plan.ops) {
      if (!isa<AffineLoadOp>(op))
        continue;
      auto own = llvm::filter_to_vector(
          countersAround(op, &block),
          [&](Value counter) { return llvm::is_contained(inside, counter); });
      MemoryAccess access(op);
      if (isWorthPacking(access, vector.findAmong(own), own))
        bytes += vector.lanes * bitsOf(access.type().getElementType()) / 8;
    }
  });
  return bytes;
}

std::optional<Planner::Choice> Planner::tileKernel(const Group &group,
                                                   const Scope &scope,
                                                   const Kernel &kernel) {
  std::optional<Choice> best;
  auto build = [&](ArrayRef<std::optional<PlannedLoop>> tiles) {
    SmallVector<std::optional<PlannedLoop>> loops(kernel.outer.begin(),
                                                  kernel.outer.end());
    llvm::append_range(loops, tiles);
    loops.append({kernel.rows, kernel.vector});
    return price(nest(loops, kernel.inner), scope);
  };
  auto consider = [&](ArrayRef<std::optional<PlannedLoop>> tiles,
                      double share) { keepBetter(best, build(tiles), share); };
  auto tileIfLong = [&](const PlannedLoop &loop,
                        int64_t size) -> std::optional<PlannedLoop> {
    bool isLong = llvm::any_of(loop.counters, [&](Value counter) {
      return costs.mayExceed(counter, scope.extents, size);
    });
    return isLong ? std::optional(tiled(loop, size)) : std::nullopt;
  };
  consider({}, 1);
  if (!kernel.vector || costs.target().getCore())
    return best;
  const PlannedLoop &vector = *kernel.vector;
  const PlannedLoop *sequential =
      kernel.sequential.empty() ? nullptr : &kernel.sequential.front();
  if (sequential && !kernel.rows)
    consider({tileIfLong(*sequential, streamTile)}, 0.9);

  PlannedLoop strip = tiled(vector, vector.lanes);
  int64_t bytes = packedBytes(kernel.inner, vector,
                              kernel.rows ? ArrayRef(kernel.rows->counters)
                                          : ArrayRef<Value>(),
                              model.block);
  if (bytes == 0) {
    if (kernel.rows && !sequential && scope.tiling == 0)
      consider(
          {tileIfLong(*kernel.rows,
                      llvm::alignTo(transposeTile, kernel.rows->jam)),
           tileIfLong(vector, std::max<int64_t>(transposeTile, vector.lanes))},
          0.8);
    return best;
  }

  strip.pack = true;
  int64_t depth = std::min<int64_t>(
      llvm::bit_floor<uint64_t>(costs.target().getBufferBytes() / bytes),
      maxSequentialTile);
  // The rows that use a strip have to stay in the second level meanwhile.
  int64_t rowsRoom = costs.target().getL2() / 2 * int64_t{vector.lanes} / bytes;
  if (kernel.rows)
    depth = std::min<int64_t>(
        depth, std::max(rowsRoom / minPackedRows, transposeTile));
  if (depth < streamTile)
    return best;
  std::optional<PlannedLoop> rowTile, depthTile;
  if (sequential)
    depthTile = tileIfLong(*sequential, depth);
  if (kernel.rows) {
    int64_t rows = std::max(rowsRoom / depth, transposeTile);
    rowTile = tileIfLong(*kernel.rows, llvm::alignDown(rows, kernel.rows->jam));
  }
  // Without tiles of the inner loop, its size decides whether anything is
  // packed.
  double packedShare = 1;
  if (!sequential)
    kernel.inner.walk([&](const Plan &plan) {
      if (plan.loop && scope.extents.lookup(plan.loop->counters.front()) *
                               static_cast<double>(bytes) >
                           costs.target().getBufferBytes())
        packedShare = 0.8;
    });
  Choice packed = build({rowTile, depthTile, strip});
  packed.cost.total /= packedShare;
  keepBetter(best, std::move(packed), 1);
  return best;
}

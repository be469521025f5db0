//===- VectorizeAccesses.cpp - Loads and stores for several lanes at once -===//

#include "passes/vectorize/Vectorizer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

static Value shuffle(ImplicitLocOpBuilder &b, Value lhs, Value rhs,
                     int64_t size, function_ref<int64_t(int64_t)> pick) {
  return vector::ShuffleOp::create(b, lhs, rhs,
                                   llvm::map_to_vector(llvm::seq(size), pick));
}

static int64_t lanesOf(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

Value dspc::join(ImplicitLocOpBuilder &b, ArrayRef<Value> parts) {
  if (parts.size() == 1)
    return parts.front();
  Value low = join(b, parts.take_front(parts.size() / 2)),
        high = join(b, parts.take_back(parts.size() / 2));
  return shuffle(b, low, high, 2 * lanesOf(low), std::identity());
}

/// Takes `vectors` as the rows of some squares side by side, and transposes
/// each.
static void transposeSquares(ImplicitLocOpBuilder &b,
                             MutableArrayRef<Value> vectors) {
  int64_t lanes = lanesOf(vectors.front()), side = std::ssize(vectors);
  for (int64_t bit = side / 2; bit > 0; bit /= 2)
    for (int64_t row : llvm::seq(side)) {
      if ((row & bit) != 0)
        continue;
      Value upper = vectors[row], lower = vectors[row + bit];
      vectors[row] = shuffle(b, upper, lower, lanes, [&](int64_t lane) {
        return (lane & bit) != 0 ? lanes + lane - bit : lane;
      });
      vectors[row + bit] = shuffle(b, upper, lower, lanes, [&](int64_t lane) {
        return (lane & bit) != 0 ? lanes + lane : lane + bit;
      });
    }
}

Value Vectorizer::gather(Type type, function_ref<Value(int64_t)> element) {
  Value result = splat(type, 0);
  for (int64_t lane : llvm::seq<int64_t>(lanes))
    result = vector::InsertOp::create(b, element(lane), result, lane);
  return result;
}

Value Vectorizer::loadEachLane(spec::MayAccessOp op) {
  auto load = cast<LLVM::LoadOp>(op.getBody().front().front());
  std::function<Value(Value)> addressOf = [&](Value pointer) -> Value {
    auto step = pointer.getDefiningOp<LLVM::GEPOp>();
    if (!varying.contains(pointer))
      return copies.lookupOrDefault(pointer);
    IRMapping operands;
    operands.map(step.getBase(), addressOf(step.getBase()));
    for (Value index : step.getDynamicIndices())
      operands.map(index, copies.lookupOrDefault(index));
    Value result = b.clone(*step, operands)->getResult(0);
    result.setType(wide(pointer.getType()));
    return result;
  };
  Value addresses = addressOf(load.getAddr());
  return LLVM::masked_gather::create(
      b, wide(load.getType()), addresses, mask ? mask : splat(b.getI1Type(), 1),
      splat(load.getType(), 0),
      static_cast<uint32_t>(load.getAlignment().value_or(1)));
}

Value Vectorizer::reversed(Value value) {
  return vector::ShuffleOp::create(
      b, value, value,
      llvm::to_vector(llvm::reverse(llvm::seq<int64_t>(lanes))));
}

Value Vectorizer::loadInterleaved(const MemoryAccess &access) {
  int64_t stride = *access.strideAlong(counter),
          span = std::abs(stride) * (lanes - 1);
  SmallVector<Value> lowest =
      evaluateInLane(access.subscripts(), stride < 0 ? lanes - 1 : 0);
  Value result;
  for (int64_t next = 0; next <= span; next += lanes) {
    int64_t offset = std::min(next, span + 1 - lanes);
    SmallVector<Value> start = lowest;
    start.back() = arith::AddIOp::create(
        b, start.back(), arith::ConstantIndexOp::create(b, offset));
    Type element = access.type().getElementType();
    Value array = copies.lookupOrDefault(access.array()), part;
    if (mask) {
      Value isRead =
          shuffle(b, mask, splat(b.getI1Type(), 0), lanes, [&](int64_t at) {
            int64_t distance = at + offset - (stride < 0 ? span : 0);
            return distance % stride == 0 ? distance / stride : lanes;
          });
      part = vector::MaskedLoadOp::create(b, wide(element), array, start,
                                          isRead, splat(element, 0));
    } else {
      part = vector::LoadOp::create(b, wide(element), array, start);
    }
    auto picks = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
      int64_t position = stride * lane + (stride < 0 ? span : 0) - offset;
      return position >= 0 && position < lanes ? lanes + position : lane;
    });
    result = vector::ShuffleOp::create(b, result ? result : part, part, picks);
  }
  return result;
}

void Vectorizer::widenAccess(const MemoryAccess &access) {
  Operation *op = access.operation();
  Value array = copies.lookupOrDefault(access.array());
  AppliedMap map = access.subscripts();
  Type element = access.type().getElementType();
  if (!access.isStore() && !varying.contains(op->getResult(0))) {
    auto [uniform, operands] = scalar(map);
    copies.map(op->getResult(0),
               AffineLoadOp::create(b, array, uniform, operands).getResult());
    return;
  }
  Value stored = access.isStore() ? vectorOf(op->getOperand(0)) : Value();
  if (isContiguous(access, counter))
    prefetch(access);
  if (std::optional<Neighbours> span =
          findNeighbours(access, counter, lanes, natural);
      span && !mask)
    return copies.map(op->getResult(0), loadNeighbour(access, *span));
  if (isInterleavedLoad(access, counter) && lanes > 1)
    return copies.map(op->getResult(0), loadInterleaved(access));
  if (SmallVector<Operation *> stores = findInterleavedStores(access, counter);
      !stores.empty() && lanes > 1) {
    if (llvm::none_of(stores, [&](Operation *other) {
          return op->isBeforeInBlock(other);
        }))
      storeInterleaved(stores);
    return;
  }
  if (isStoreWithGaps(access, counter) && lanes > 1) {
    Value isWritten =
        shuffle(b, splat(b.getI1Type(), 1), splat(b.getI1Type(), 0), 2 * lanes,
                [&](int64_t at) { return at % 2 * lanes; });
    vector::MaskedStoreOp::create(b, array, evaluateInLane(map, 0), isWritten,
                                  shuffle(b, stored, stored, 2 * lanes,
                                          [](int64_t at) { return at / 2; }));
    return;
  }
  if (!isContiguous(access, counter)) {
    if (stored)
      for (int64_t lane : llvm::seq<int64_t>(lanes))
        memref::StoreOp::create(b, vector::ExtractOp::create(b, stored, lane),
                                array, evaluateInLane(map, lane));
    else
      copies.map(op->getResult(0), gather(element, [&](int64_t lane) -> Value {
                   return memref::LoadOp::create(b, array,
                                                 evaluateInLane(map, lane));
                 }));
    return;
  }

  bool isBackwards = access.strideAlong(counter) == -1;
  auto inMemoryOrder = [&](Value value) {
    return isBackwards ? reversed(value) : value;
  };
  SmallVector<Value> start = evaluateInLane(map, isBackwards ? lanes - 1 : 0);
  if (stored && mask) {
    vector::MaskedStoreOp::create(b, array, start, inMemoryOrder(mask),
                                  inMemoryOrder(stored));
  } else if (stored) {
    vector::StoreOp::create(b, inMemoryOrder(stored), array, start);
  } else if (mask) {
    Value loaded = inMemoryOrder(
        vector::MaskedLoadOp::create(b, wide(element), array, start,
                                     inMemoryOrder(mask), splat(element, 0)));
    zeroOutside[loaded] = mask;
    copies.map(op->getResult(0), loaded);
  } else {
    copies.map(op->getResult(0), inMemoryOrder(vector::LoadOp::create(
                                     b, wide(element), array, start)));
  }
}

Value Vectorizer::loadNeighbour(const MemoryAccess &access,
                                const Neighbours &span) {
  Type element = access.type().getElementType();
  auto load = [&](int64_t offset) -> Value {
    return vector::LoadOp::create(b, VectorType::get({natural}, element),
                                  copies.lookupOrDefault(access.array()),
                                  evaluateInLane(access.subscripts(), offset));
  };
  // LLVM merges these loads with the neighbours', which are the same.
  SmallVector<Value> parts;
  for (int64_t lane = 0; lane < lanes; lane += natural) {
    int64_t low = lane - span.below,
            high = lane + natural < lanes ? low + natural : lane + span.above;
    if (span.below == 0 || high == lane) {
      parts.push_back(load(lane));
      continue;
    }
    parts.push_back(shuffle(b, load(low), load(high), natural, [&](int64_t at) {
      return lane + at - low < natural ? lane + at - low
                                       : natural + lane + at - high;
    }));
  }
  return join(b, parts);
}

void Vectorizer::storeInterleaved(ArrayRef<Operation *> stores) {
  int64_t stride = std::ssize(stores);
  SmallVector<Value> parts = llvm::map_to_vector(
      stores, [&](Operation *store) { return vectorOf(store->getOperand(0)); });
  parts.resize(llvm::bit_ceil(parts.size()), parts.back());
  Value all = join(b, parts);
  MemoryAccess lowest(stores.front());
  vector::StoreOp::create(
      b,
      shuffle(b, all, all, stride * lanes,
              [&](int64_t at) { return at % stride * lanes + at / stride; }),
      copies.lookupOrDefault(lowest.array()),
      evaluateInLane(lowest.subscripts(), 0));
}

void Vectorizer::addInPairs(Operation *sum, SmallVectorImpl<Value> &pending) {
  bool isLeft = isa<BlockArgument>(sum->getOperand(0));
  Value total = copies.lookup(sum->getOperand(isLeft ? 0 : 1));
  OperandRange factors =
      sum->getOperand(isLeft ? 1 : 0).getDefiningOp()->getOperands();
  bool isFirst = pending.empty();
  SmallVector<Value> pairs;
  for (auto [position, factor] : llvm::enumerate(factors)) {
    Type half = b.getI16Type();
    Value now =
        arith::TruncIOp::create(b, varying.contains(factor) ? wide(half) : half,
                                copies.lookupOrDefault(factor));
    if (isFirst) {
      pending.push_back(now);
      continue;
    }
    Value both;
    if (varying.contains(factor)) {
      both = shuffle(b, pending[position], now, 2 * lanes,
                     [&](int64_t at) { return at % 2 * lanes + at / 2; });
    } else {
      // As one word, the pair is spread by one instruction.
      Value low =
          arith::ExtUIOp::create(b, factor.getType(), pending[position]);
      Value high = arith::ExtUIOp::create(b, factor.getType(), now);
      high = arith::ShLIOp::create(b, high,
                                   arith::ConstantIntOp::create(b, 16, 32));
      both = broadcast(arith::OrIOp::create(b, low, high));
      both = vector::BitCastOp::create(b, VectorType::get({2 * lanes}, half),
                                       both);
    }
    pairs.push_back(arith::ExtSIOp::create(
        b, VectorType::get({2 * lanes}, b.getI32Type()), both));
  }
  if (!isFirst) {
    pending.clear();
    Value products = arith::MulIOp::create(b, pairs[0], pairs[1]);
    auto every = [&](int64_t parity) {
      return shuffle(b, products, products, lanes,
                     [&](int64_t lane) { return 2 * lane + parity; });
    };
    Value even = every(0);
    total = arith::AddIOp::create(b, total,
                                  arith::AddIOp::create(b, even, every(1)));
  }
  copies.map(sum->getResult(0), total);
}

void Vectorizer::prefetch(const MemoryAccess &access) {
  auto ahead = prefetches.find(access.operation());
  if (ahead == prefetches.end())
    return;
  int64_t step = isContiguous(access, counter)
                     ? lineBytes * 8 / bitsOf(access.type().getElementType())
                     : 1;
  // Lanes that are not aligned reach into one more line.
  for (int64_t lane = 0; lane < lanes + step - 1; lane += step)
    memref::PrefetchOp::create(
        b, copies.lookupOrDefault(access.array()),
        evaluateInLane(ahead->second, std::min(lane, lanes - 1)),
        /*isWrite=*/false, /*localityHint=*/2,
        /*isDataCache=*/true);
}

SmallVector<Value> Vectorizer::pieceOf(const MemoryAccess &access, Value along,
                                       Value start, int64_t length,
                                       int64_t lane) {
  int64_t lowest = access.strideAlong(along) == 1 ? 0 : length - 1;
  return evaluateInLane(
      substitute(access.subscripts(), along, plus(start, lowest)), lane);
}

SmallVector<Value> Vectorizer::loadColumns(const MemoryAccess &access,
                                           Value along, Value start,
                                           int64_t count) {
  SmallVector<Value> vectors;
  for (int64_t row : llvm::seq(count)) {
    SmallVector<Value> pieces;
    for (int64_t lane = row; lane < lanes; lane += count)
      pieces.push_back(vector::LoadOp::create(
          b, VectorType::get({count}, access.type().getElementType()),
          copies.lookupOrDefault(access.array()),
          pieceOf(access, along, start, count, lane)));
    vectors.push_back(join(b, pieces));
  }
  transposeSquares(b, vectors);
  return vectors;
}

void Vectorizer::storeColumns(const MemoryAccess &access, Value along,
                              Value start, SmallVector<Value> vectors) {
  auto count = static_cast<int64_t>(vectors.size());
  transposeSquares(b, vectors);
  for (int64_t lane : llvm::seq(lanes)) {
    Value row = vectors[lane % count];
    Value piece = shuffle(b, row, row, count,
                          [&](int64_t at) { return lane - lane % count + at; });
    vector::StoreOp::create(b, piece, copies.lookupOrDefault(access.array()),
                            pieceOf(access, along, start, count, lane));
  }
}

SmallVector<Value> Vectorizer::widenRun(AffineForOp inner,
                                        ArrayRef<MemoryAccess> turned,
                                        Value start, int64_t count,
                                        SmallVector<Value> carried) {
  Value along = inner.getInductionVar();
  DenseMap<Operation *, SmallVector<Value>> columns;
  auto columnOf = [&](Operation *op, int64_t step) -> Value & {
    bool rises = MemoryAccess(op).strideAlong(along) == 1;
    return columns[op][rises ? step : count - 1 - step];
  };
  for (const MemoryAccess &access : turned) {
    copies.map(along, start);
    prefetch(access);
    columns[access.operation()] =
        access.isStore() ? SmallVector<Value>(count)
                         : loadColumns(access, along, start, count);
  }

  DenseMap<Operation *, SmallVector<Value>> factors;
  for (Operation *sum : findNarrowSums(inner))
    if (count > 1 && varying.contains(sum->getResult(0)))
      factors.try_emplace(sum);
  for (int64_t step : llvm::seq(count)) {
    AppliedMap value = plus(start, step);
    copies.map(along,
               AffineApplyOp::create(b, value.map, value.operands).getResult());
    copies.map(inner.getRegionIterArgs(), carried);
    for (Operation &op : inner.getBody()->without_terminator()) {
      b.setLoc(op.getLoc());
      if (factors.contains(&op))
        addInPairs(&op, factors[&op]);
      else if (!columns.contains(&op))
        widen(&op);
      else if (isa<AffineStoreOp>(op))
        columnOf(&op, step) = vectorOf(op.getOperand(0));
      else
        copies.map(op.getResult(0), columnOf(&op, step));
    }
    carried = passedTo(inner.getYieldedValues(), inner.getResults());
  }

  for (const MemoryAccess &access : turned)
    if (access.isStore())
      storeColumns(access, along, start, columns[access.operation()]);
  return carried;
}

void Vectorizer::widenInRuns(AffineForOp inner, ArrayRef<MemoryAccess> crossing,
                             int64_t length) {
  Value along = inner.getInductionVar();
  auto createLoop = [&](const AppliedMap &lower, const AppliedMap &upper,
                        int64_t step, ValueRange inits) {
    auto created = AffineForOp::create(
        b, lower.operands, lower.map, upper.operands, upper.map, step, inits,
        [](OpBuilder &, Location, Value, ValueRange) {});
    created.getInductionVar().setLoc(along.getLoc());
    b.setInsertionPointToStart(created.getBody());
    return created;
  };

  OpBuilder::InsertionGuard restore(b);
  AppliedMap upper = scalar(upperBoundOf(inner));
  AffineForOp runs = createLoop(scalar(lowerBoundOf(inner)), upper, length,
                                passedTo(inner.getInits(), inner.getResults()));
  Value start = runs.getInductionVar();
  AppliedSet isFull = nonNegative(differences(upper, plus(start, length)));
  auto branch = AffineIfOp::create(b, runs.getResultTypes(), isFull.set,
                                   isFull.operands, true);
  AffineYieldOp::create(b, branch.getResults());
  auto enter = [&](Block *block) {
    block->clear();
    b.setInsertionPointToEnd(block);
  };
  enter(branch.getThenBlock());
  AffineYieldOp::create(b, widenRun(inner, crossing, start, length,
                                    ValueRange(runs.getRegionIterArgs())));
  enter(branch.getElseBlock());
  AffineForOp rest =
      createLoop(plus(start, 0), upper, 1, runs.getRegionIterArgs());
  AffineYieldOp::create(b, widenRun(inner, {}, rest.getInductionVar(), 1,
                                    ValueRange(rest.getRegionIterArgs())));
  b.setInsertionPointAfter(rest);
  AffineYieldOp::create(b, rest.getResults());
  copies.map(inner.getResults(), runs.getResults());
}

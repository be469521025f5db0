//===- Pack.cpp - Copy reused operands into dense buffers -----------------===//
//
//   for jt {pack}                      for jt
//     for i                              for k, j: buffer[k][j - jt] = b[j][k]
//       for j {lanes}           =>       for i
//         for k                            for j {lanes}
//           ... b[j][k]                      for k
//                                              ... buffer[k][j - jt]
//
//===----------------------------------------------------------------------===//

#include "passes/polyhedral/Dependences.h"
#include "passes/polyhedral/LoopGenerator.h"
#include "passes/vectorize/Lanes.h"
#include "passes/vectorize/Passes.h"
#include "support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace dspc {
#define GEN_PASS_DEF_PACKPASS
#include "passes/vectorize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

namespace {
struct Operand {
  MemoryAccess load;
  /// The buffer's dimensions; the last is the vector loop's.
  SmallVector<Value> counters = {};
  /// The values that they take, and the least of each.
  isl::set points = {};
  SmallVector<isl::pw_aff> origins = {};
  SmallVector<int64_t> shape = {};
  /// The extent of the one dimension whose size is not a constant.
  isl::pw_aff openExtent = {};

  int64_t bytes() const {
    int64_t result = bitsOf(load.type().getElementType()) / 8;
    for (int64_t size : shape)
      result = ShapedType::isDynamic(size)
                   ? result
                   : llvm::SaturatingMultiply<uint32_t>(
                         result, std::min<int64_t>(size, UINT32_MAX));
    return result;
  }
};

class Packer {
public:
  explicit Packer(AffineForOp loop)
      : loop(loop), body(loop.getBody()),
        symbols(loop->getParentOfType<spec::VersionOp>()
                    .getCode()
                    .findAncestorOpInBlock(*loop)),
        exprs(isl, symbols, loop.getLoc()) {}

  /// Fails if it leaves the loop half rewritten.
  LogicalResult run() {
    SmallVector<Operand, 0> operands;
    for (const MemoryAccess &access : accessesIn(loop))
      if (std::optional<Operand> operand = examine(access))
        operands.push_back(std::move(*operand));
    SmallVector<isl::pw_aff> slack = fitBuffers(operands);
    if (operands.empty() || isl.failed())
      return success();

    Operation *start = &body->front();
    if (!slack.empty())
      start = keepUnpackedCopy(nonNegative(exprs.map(slack)));
    for (const Operand &operand : operands)
      pack(operand, start);
    return failure(isl.failed());
  }

private:
  void decline(const MemoryAccess &load, const Twine &why) const {
    Location location = load.operation()->getLoc();
    remarkMissed(load.operation(),
                 "did not pack " + quoted(location, "an operand") + ": " + why);
  }

  std::optional<Operand> examine(const MemoryAccess &load) {
    SmallVector<AffineForOp> around = loopsAround(load.operation(), body);
    SmallVector<Value> inner = countersAround(load.operation(), body);
    auto *vector = llvm::find_if(around, [](AffineForOp other) {
      return other->hasAttr(spec::lanesAttrName);
    });
    if (vector == around.end() ||
        !isWorthPacking(load, vector->getInductionVar(), inner))
      return std::nullopt;
    if (!isUnconditional(load.operation(), body) ||
        llvm::any_of(accessesIn(loop), [&](const MemoryAccess &other) {
          return other.isStore() && mayMeet(isl, load, other, body);
        })) {
      decline(load, "it is read under a condition, or written meanwhile");
      return std::nullopt;
    }

    Operand operand = {load};
    SmallVector<Value> unused;
    for (Value counter : inner)
      if (counter != vector->getInductionVar())
        (load.dependsOn(counter) ? operand.counters : unused)
            .push_back(counter);
    operand.counters.push_back(vector->getInductionVar());
    isl::set domain = isl.forSome(isl.domainOf(load.operation()), unused);
    operand.points =
        domain.unbind_params(isl.tuple(operand.counters, isl.id("copy")))
            .coalesce();
    for (Value counter : operand.counters)
      if (failed(addDimension(operand, isl.image(isl.index(counter), domain,
                                                 operand.counters)))) {
        decline(load, "its size has no simple bound");
        return std::nullopt;
      }
    return operand;
  }

  static LogicalResult addDimension(Operand &operand, const isl::set &values) {
    if (std::optional<Window> window = windowAround(values)) {
      operand.origins.push_back(window->first);
      operand.shape.push_back(window->size);
      return success();
    }
    auto first = piecesOf(values.dim_min(0).coalesce()),
         last = piecesOf(values.dim_max(0).coalesce());
    if (first.size() != 1 || last.size() != 1 || !operand.openExtent.is_null())
      return failure();
    operand.origins.push_back(first.front().second);
    operand.shape.push_back(ShapedType::kDynamic);
    operand.openExtent =
        last.front().second.sub(first.front().second).add_constant(1);
    return success();
  }

  /// Gives open dimensions the room that is left. Returns what must not be
  /// negative for them to fit.
  SmallVector<isl::pw_aff>
  fitBuffers(SmallVectorImpl<Operand> &operands) const {
    int64_t packBytes = spec::targetOf(loop).getBufferBytes(), used = 0,
            perStep = 0;
    llvm::erase_if(operands, [&](const Operand &operand) {
      if (used + perStep + operand.bytes() > packBytes) {
        decline(operand.load, "its buffer would be too large");
        return true;
      }
      (operand.openExtent.is_null() ? used : perStep) += operand.bytes();
      return false;
    });
    SmallVector<isl::pw_aff> slack;
    for (Operand &operand : operands) {
      if (operand.openExtent.is_null())
        continue;
      int64_t room = (packBytes - used) / perStep;
      *llvm::find(operand.shape, ShapedType::kDynamic) = room;
      slack.push_back(operand.openExtent.neg().add_constant(room));
    }
    return slack;
  }

  /// Puts the body under `fits`, and a copy under its `else`. Returns the
  /// body's first op.
  Operation *keepUnpackedCopy(const AppliedSet &fits) {
    SmallVector<Operation *> ops =
        llvm::to_vector(llvm::make_pointer_range(body->without_terminator()));
    OpBuilder b = OpBuilder::atBlockTerminator(body);
    auto branch =
        AffineIfOp::create(b, loop.getLoc(), fits.set, fits.operands, true);
    OpBuilder otherwise = branch.getElseBodyBuilder();
    IRMapping copies;
    for (Operation *op : ops) {
      otherwise.clone(*op, copies);
      op->moveBefore(branch.getThenBlock()->getTerminator());
    }
    // Strided loads make wide vectors long to write and no faster.
    branch.getElseBlock()->walk([&](AffineForOp inner) {
      if (inner->hasAttr(spec::lanesAttrName))
        inner->setAttr(spec::lanesAttrName,
                       b.getI64IntegerAttr(naturalLanes(
                           {inner}, spec::targetOf(loop).getTarget())));
    });
    return ops.front();
  }

  void pack(const Operand &operand, Operation *start) {
    Operation *load = operand.load.operation();
    Location location = load->getLoc();
    OpBuilder b(start);
    Value buffer = spec::ScratchOp::create(
        b, NameLoc::get(b.getStringAttr("packed"), location),
        MemRefType::get(operand.shape, operand.load.type().getElementType()));
    AppliedMap origins = exprs.map(operand.origins);
    auto placeOf = [&](const AppliedMap &counters) {
      return subtract(counters, origins);
    };

    // The inner loop of the copy goes along the source.
    bool isTransposed = operand.counters.size() == 2 &&
                        operand.load.strideAlong(operand.counters.front()) == 1;
    isl::multi_aff order =
        isl::multi_aff::identity_on_domain(operand.points.space());
    if (isTransposed)
      order = order.set_at(0, order.at(1)).set_at(1, order.at(0));
    isl::schedule schedule =
        isl::schedule::from_domain(operand.points)
            .insert_partial_schedule(
                order.reset_range_tuple_id().to_multi_union_pw_aff());
    auto copy = [&](OpBuilder &inside, const isl::id &,
                    const AppliedMap &counters) {
      AppliedMap from = operand.load.subscripts(), to = placeOf(counters);
      for (auto [position, counter] : llvm::enumerate(operand.counters))
        from = substitute(
            from, counter,
            {counters.map.getSubMap({unsigned(position)}), counters.operands});
      Value element = AffineLoadOp::create(
          inside, location, operand.load.array(), from.map, from.operands);
      AffineStoreOp::create(inside, location, element, buffer, to.map,
                            to.operands);
    };
    auto decorate = [&](AffineForOp created, unsigned depth,
                        ArrayRef<isl::id>) {
      AffineForOp vector = getForInductionVarOwner(operand.counters.back());
      created->setLoc(vector.getLoc());
      if (depth + 1 == operand.counters.size() &&
          operand.load.strideAlong(operand.counters.back()) == 1) {
        created->setAttr(spec::lanesAttrName,
                         vector->getAttr(spec::lanesAttrName));
        created.getInductionVar().setLoc(vector.getInductionVar().getLoc());
      }
    };
    generateLoops(isl, schedule, start, {copy, decorate});

    b.setInsertionPoint(load);
    AppliedMap place = placeOf(
        {b.getMultiDimIdentityMap(operand.counters.size()), operand.counters});
    load->replaceAllUsesWith(
        AffineLoadOp::create(b, location, buffer, place.map, place.operands));
    remarkDone(load, "packed " + quoted(location, "an operand") + " into " +
                         Twine(operand.bytes()) + " bytes of stack");
    load->erase();
  }

  AffineForOp loop;
  Block *body;
  Isl isl;
  OpBuilder symbols;
  IslExprs exprs;
};

struct Pack : dspc::impl::PackPassBase<Pack> {
  void runOnOperation() override {
    for (spec::VersionOp version : spec::versionsIn(getOperation()))
      for (AffineForOp loop :
           loopsWith(version.getCode(), spec::packAttrName)) {
        loop->removeAttr(spec::packAttrName);
        if (!isModelled(loop) || loop.getNumResults() != 0 ||
            succeeded(Packer(loop).run()))
          continue;
        remarkRejected(version, {Blocker::Unsupported,
                                 "its copies are too complex to write out"});
        version.revert();
        break;
      }
  }
};
} // namespace

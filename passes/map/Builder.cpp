//===- Builder.cpp - What the passes that write out loops have in common --===//

#include "passes/map/Builder.h"

#include "passes/map/Costs.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace dspc;
using namespace dspc::dsp;
using namespace dspc::map;

SmallVector<Value> MapBuilder::ifElse(Value condition, Code then,
                                      ValueRange otherwise) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known != 0 ? then() : SmallVector<Value>(otherwise);
  auto branch = scf::IfOp::create(*this, otherwise.getTypes(), condition,
                                  !otherwise.empty());
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  SmallVector<Value> results = then();
  if (!otherwise.empty()) {
    scf::YieldOp::create(*this, results);
    setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(*this, otherwise);
  }
  return branch.getResults();
}

void MapBuilder::forEach(Value lower, Value upper,
                         function_ref<void(Value)> body) {
  auto loop = scf::ForOp::create(*this, lower, upper, number(1));
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
}

Value MapBuilder::buffer(WindowOp window, int64_t elements, Attribute space) {
  return BufferOp::create(
      *this,
      MemRefType::get({elements}, window.getArray().getType().getElementType(),
                      AffineMap(), space),
      /*offset=*/nullptr);
}

static arith::AtomicRMWKind kindOf(WindowOp window) {
  using enum arith::AtomicRMWKind;
  static constexpr arith::AtomicRMWKind kinds[] = {addi, muli, andi, ori, xori,
                                                   mins, maxs, minu, maxu};
  if (isa<FloatType>(window.getArray().getType().getElementType()))
    return window.getAccess() == Access::Add ? addf : mulf;
  return kinds[static_cast<unsigned>(window.getAccess()) -
               static_cast<unsigned>(Access::Add)];
}

static Value identityOf(MapBuilder &b, WindowOp window) {
  Type element = window.getArray().getType().getElementType();
  // Adding +0.0 would turn a sum of -0.0 into +0.0.
  if (kindOf(window) == arith::AtomicRMWKind::addf)
    return arith::ConstantOp::create(b, b.getFloatAttr(element, -0.0));
  return arith::getIdentityValue(kindOf(window), element, b, b.getLoc());
}

void MapBuilder::startReduction(WindowOp window, Value buffer) {
  Value identity = identityOf(*this, window), zero = number(0);
  forEach(zero, window.getSize(), [&](Value at) {
    memref::StoreOp::create(*this, identity, buffer, at);
  });
}

void MapBuilder::finishReduction(WindowOp window, Value buffer, unsigned cores,
                                 Value lower, Value upper) {
  auto combine = [&](Value lhs, Value rhs) {
    return arith::getReductionOp(kindOf(window), *this, getLoc(), lhs, rhs);
  };
  SmallVector<Value> parts = {buffer};
  if (cores > 1)
    parts = llvm::map_to_vector(llvm::seq(cores), [&](unsigned core) -> Value {
      return PeerOp::create(*this,
                            inSpace(cast<MemRefType>(buffer.getType()),
                                    RemoteAttr::get(getContext())),
                            buffer, number(core));
    });
  forEach(lower, upper, [&](Value at) {
    Value total;
    for (Value part : parts) {
      Value own = memref::LoadOp::create(*this, part, at);
      total = total ? combine(total, own) : own;
    }
    // An element that the loop has not touched gets no store.
    auto bits = [&](Value value) {
      return createOrFold<arith::BitcastOp>(
          getIntegerType(value.getType().getIntOrFloatBitWidth()), value);
    };
    Value sum = bits(total), identity = bits(identityOf(*this, window));
    ifElse(
        arith::CmpIOp::create(*this, arith::CmpIPredicate::ne, sum, identity),
        [&] {
          Value offset = add(window.getOffset(), at);
          Value old = dsp::LoadOp::create(*this, window.getArray(), offset);
          dsp::StoreOp::create(*this, combine(old, total), window.getArray(),
                               offset);
          return SmallVector<Value>();
        });
  });
}

void map::replaceWindow(WindowOp window, Value address) {
  MapBuilder b(window);
  window.getAddress().replaceAllUsesWith(address);
  if (!window.getRowBytes().use_empty())
    window.getRowBytes().replaceAllUsesWith(
        b.multiply(window.getPitch() ? window.getPitch() : window.getSize(),
                   b.number(elementBytes(window))));
  window.erase();
}

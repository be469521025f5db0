//===- Occupancy.cpp - Run scalar code while few lanes have work ----------===//

#include "passes/vectorize/Occupancy.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::affine;
using namespace dspc;

/// The scalar code runs for this many times the loss, but for no more blocks
/// than this.
static constexpr int64_t patience = 32, maxPause = 1024;
/// What has been saved fades by this power of two with each block that works.
static constexpr int64_t fadeBits = 4;

static bool exitsByLane(AffineForOp inner, const Varying &varying) {
  auto flag = inner->getAttrOfType<IntegerAttr>(spec::aliveAttrName);
  return flag && varying.contains(inner.getResult(flag.getInt()));
}

static bool isSparse(AffineForOp inner, AffineForOp loop,
                     const Varying &varying) {
  for (Operation *at = inner; at != loop; at = at->getParentOp())
    if (isa<scf::IfOp>(at) && varying.anyOf(at->getOperands()))
      return true;
  return exitsByLane(inner, varying);
}

/// Whether nothing that `inner` carries keeps LLVM from vectorizing along it.
static bool mayRunInVectors(AffineForOp inner) {
  return !inner->hasAttr(spec::aliveAttrName) &&
         llvm::all_of(inner.getYieldedValues(), [](Value next) {
           return next.getType().isInteger() ||
                  (next.getDefiningOp() &&
                   mayReassociate(next.getDefiningOp()));
         });
}

bool Occupancy::varies(AffineForOp loop, const Varying &varying) {
  return loop.getBody()
      ->walk([&](AffineForOp inner) {
        return WalkResult(failure(isSparse(inner, loop, varying)));
      })
      .wasInterrupted();
}

static Value number(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIntOp::create(b, value, 64);
}

static Value read(ImplicitLocOpBuilder &b, Value variable) {
  return LLVM::LoadOp::create(b, b.getI64Type(), variable);
}

static void add(ImplicitLocOpBuilder &b, Value variable, Value more) {
  LLVM::StoreOp::create(b, arith::AddIOp::create(b, read(b, variable), more),
                        variable);
}

Occupancy::Occupancy(AffineForOp loop, const Varying &varying, unsigned lanes,
                     ImplicitLocOpBuilder &b)
    : loop(loop), varying(varying), lanes(lanes) {
  // They last over all runs of the loop.
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPoint(
      loop->getParentOfType<spec::VersionOp>().getCode().findAncestorOpInBlock(
          *loop));
  for (Value *variable : {&work, &saved, &pause}) {
    *variable = LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(),
                                       b.getI64Type(), number(b, 1));
    LLVM::StoreOp::create(b, number(b, 0), *variable);
  }
}

void Occupancy::addStep(AffineForOp inner, Value busy,
                        ImplicitLocOpBuilder &b) const {
  if (!isSparse(inner, loop, varying))
    return;
  // In scalar steps. The test of an exit is on the path from one to the next.
  unsigned vectors =
      lanes / naturalLanes({loop}, spec::targetOf(loop).getTarget());
  int64_t cost = exitsByLane(inner, varying) ? 2 + 2 * vectors
                 : mayRunInVectors(inner)    ? lanes * 3 / 4
                                             : 1 + vectors / 3;
  Value bits = vector::ExtractOp::create(
      b,
      vector::BitCastOp::create(
          b, VectorType::get({1}, b.getIntegerType(lanes)), busy),
      0);
  Value count = LLVM::CtPopOp::create(b, bits);
  count = lanes < 64   ? arith::ExtUIOp::create(b, b.getI64Type(), count)
          : lanes > 64 ? arith::TruncIOp::create(b, b.getI64Type(), count)
                       : count;
  add(b, work, count);
  add(b, saved, arith::SubIOp::create(b, count, number(b, cost)));
}

void Occupancy::settle(ImplicitLocOpBuilder &b) const {
  Value done = read(b, work), balance = read(b, saved), zero = number(b, 0);
  auto test = scf::IfOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::slt, balance, zero),
      /*withElseRegion=*/true);
  LLVM::StoreOp::create(b, zero, work);

  b.setInsertionPointToStart(test.thenBlock());
  Value blocks = arith::DivUIOp::create(
      b, arith::MulIOp::create(b, balance, number(b, -patience)),
      arith::MaxSIOp::create(b, done, number(b, 1)));
  LLVM::StoreOp::create(
      b, arith::MinUIOp::create(b, blocks, number(b, maxPause)), pause);
  LLVM::StoreOp::create(b, zero, saved);

  b.setInsertionPointToStart(test.elseBlock());
  Value faded = arith::MinSIOp::create(
      b, done, arith::ShRSIOp::create(b, balance, number(b, fadeBits)));
  add(b, saved, arith::SubIOp::create(b, zero, faded));
}

void Occupancy::makeLoop(ImplicitLocOpBuilder &b,
                         function_ref<void(Value, OpBuilder &)> widen) {
  OpBuilder::InsertionGuard restore(b);
  MLIRContext *context = b.getContext();
  AffineMap upper = loop.getUpperBoundMap();
  auto ends = llvm::map_to_vector(
      upper.getResults(), [&](AffineExpr end) { return end - (lanes - 1); });
  auto blocks = AffineForOp::create(
      b, loop.getLowerBoundOperands(), loop.getLowerBoundMap(),
      loop.getUpperBoundOperands(),
      AffineMap::get(upper.getNumDims(), upper.getNumSymbols(), ends, context),
      lanes);
  Value first = blocks.getInductionVar();
  first.setLoc(loop.getInductionVar().getLoc());
  b.setInsertionPointToStart(blocks.getBody());
  auto choice =
      scf::IfOp::create(b,
                        arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                              read(b, pause), number(b, 0)),
                        /*withElseRegion=*/true);

  b.setInsertionPointToStart(choice.elseBlock());
  add(b, pause, number(b, -1));
  auto scalar = cast<AffineForOp>(b.clone(*loop));
  scalar->removeAttr(spec::lanesAttrName);
  AffineExpr start = b.getAffineDimExpr(0);
  scalar.setLowerBound(first, AffineMap::get(1, 0, start));
  scalar.setUpperBound(first, AffineMap::get(1, 0, start + lanes));

  b.setInsertionPointToStart(choice.thenBlock());
  widen(first, b);
  b.setInsertionPoint(choice.thenYield());
  settle(b);
}

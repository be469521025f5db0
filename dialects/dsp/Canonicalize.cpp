//===- Canonicalize.cpp - Drop the forks, barriers and waits that do nothing =//

#include "dialects/dsp/Dsp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace dspc::dsp;

static bool readsCoreNumber(const MemoryEffects::EffectInstance &effect) {
  return isa<CoreNumber>(effect.getResource());
}

static bool touchesNoMemory(Operation *op) {
  auto effects = getEffectsRecursively(op);
  return effects && llvm::all_of(*effects, readsCoreNumber);
}

/// The nearest op in one direction that touches memory.
static Operation *nextEffect(Operation *op, bool isForward) {
  do
    op = isForward ? op->getNextNode() : op->getPrevNode();
  while (op && (touchesNoMemory(op) || isa<BufferOp>(op)));
  return op;
}

LogicalResult SpmdOp::canonicalize(SpmdOp op, PatternRewriter &rewriter) {
  if (op.getCores() == 1) {
    op.walk([&](BarrierOp barrier) { rewriter.eraseOp(barrier); });
    op.walk([&](CoreIdOp core) {
      rewriter.setInsertionPoint(core);
      rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(core, 0);
    });
    rewriter.inlineBlockBefore(op.getBody(), op);
    rewriter.eraseOp(op);
    return success();
  }
  // A join and a fork are one barrier.
  auto before = dyn_cast_if_present<SpmdOp>(nextEffect(op, false));
  if (!before || before.getCores() != op.getCores())
    return failure();
  rewriter.setInsertionPointToStart(op.getBody());
  Operation *barrier = BarrierOp::create(rewriter, op.getLoc());
  rewriter.inlineBlockBefore(before.getBody(), barrier);
  rewriter.eraseOp(before);
  return success();
}

/// Whether nothing from `op` to the next barrier in one direction can meet
/// another core: it touches only buffers of its own that no peer sees.
static bool isAlone(Operation *op, bool isForward) {
  auto isUnshared = [](const MemoryEffects::EffectInstance &effect) {
    auto buffer = effect.getValue()
                      ? effect.getValue().getDefiningOp<BufferOp>()
                      : nullptr;
    return readsCoreNumber(effect) ||
           (buffer && llvm::none_of(buffer->getUsers(), [](Operation *user) {
              return touchesNoMemory(user) ||
                     !isa<MemoryEffectOpInterface>(user);
            }));
  };
  bool isOutermost = isa<SpmdOp>(op->getParentOp());
  while ((op = nextEffect(op, isForward)) && !isa<BarrierOp>(op)) {
    auto effects = getEffectsRecursively(op);
    if (!effects || !llvm::all_of(*effects, isUnshared))
      return false;
  }
  return op || isOutermost;
}

LogicalResult BarrierOp::canonicalize(BarrierOp op, PatternRewriter &rewriter) {
  if (!isAlone(op, false) && !isAlone(op, true))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

template <typename Transfer>
static LogicalResult simplifyTransfer(Transfer op, PatternRewriter &rewriter) {
  if (!op.getRows())
    return failure();
  // Rows that follow each other are one run.
  bool isDense = isEqualConstantIntOrValue(op.getSize(), op.getPitch());
  if (!isDense && getConstantIntValue(op.getRows()) != 1)
    return failure();
  Value size = rewriter.createOrFold<arith::MulIOp>(op.getLoc(), op.getSize(),
                                                    op.getRows());
  rewriter.replaceOpWithNewOp<Transfer>(op, op.getArray(), op.getOffset(), size,
                                        Value(), Value(), op.getBuffer(),
                                        op.getByCore());
  return success();
}

LogicalResult DmaGetOp::canonicalize(DmaGetOp op, PatternRewriter &rewriter) {
  return simplifyTransfer(op, rewriter);
}

LogicalResult DmaPutOp::canonicalize(DmaPutOp op, PatternRewriter &rewriter) {
  return simplifyTransfer(op, rewriter);
}

LogicalResult DmaWaitOp::canonicalize(DmaWaitOp op, PatternRewriter &rewriter) {
  bool isDone = op.getToken().getDefiningOp<NoTransferOp>() ||
                llvm::any_of(op.getToken().getUsers(), [&](Operation *other) {
                  return isa<DmaWaitOp>(other) &&
                         other->getBlock() == op->getBlock() &&
                         other->isBeforeInBlock(op);
                });
  if (!isDone)
    return failure();
  rewriter.eraseOp(op);
  return success();
}

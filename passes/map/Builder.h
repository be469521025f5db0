//===- Builder.h - What the passes that write out loops have in common ----===//

#ifndef DSPC_PASSES_MAP_BUILDER_H
#define DSPC_PASSES_MAP_BUILDER_H

#include "passes/map/Passes.h"

namespace dspc::map {

/// Its arithmetic on `index` folds as it goes.
class MapBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  explicit MapBuilder(mlir::Operation *before)
      : ImplicitLocOpBuilder(before->getLoc(), before) {}

  Value number(int64_t value) {
    return mlir::arith::ConstantIndexOp::create(*this, value);
  }
  Value add(Value lhs, Value rhs) {
    return createOrFold<mlir::arith::AddIOp>(lhs, rhs);
  }
  Value subtract(Value lhs, Value rhs) {
    return createOrFold<mlir::arith::SubIOp>(lhs, rhs);
  }
  Value multiply(Value lhs, Value rhs) {
    return createOrFold<mlir::arith::MulIOp>(lhs, rhs);
  }
  Value divide(Value lhs, Value rhs) {
    return createOrFold<mlir::arith::DivUIOp>(lhs, rhs);
  }
  Value min(Value lhs, Value rhs) {
    return createOrFold<mlir::arith::MinSIOp>(lhs, rhs);
  }
  Value isLess(Value lhs, Value rhs) {
    return createOrFold<mlir::arith::CmpIOp>(mlir::arith::CmpIPredicate::slt,
                                             lhs, rhs);
  }

  using Code = llvm::function_ref<llvm::SmallVector<Value>()>;
  /// The results of `then` if `condition` holds, and else `otherwise`.
  llvm::SmallVector<Value> ifElse(Value condition, Code then,
                                  mlir::ValueRange otherwise = {});
  /// Runs `body` for each number from `lower` up to `upper`.
  void forEach(Value lower, Value upper, llvm::function_ref<void(Value)> body);

  Value buffer(dsp::WindowOp window, int64_t elements,
               mlir::Attribute space = {});
  /// Sets `buffer` to what leaves a value as it is under `window`'s reduction.
  void startReduction(dsp::WindowOp window, Value buffer);
  /// Combines the elements from `lower` up to `upper` of that buffer on each of
  /// `cores` into the array.
  void finishReduction(dsp::WindowOp window, Value buffer, unsigned cores,
                       Value lower, Value upper);
};

/// Makes the users of `window` take `address`, with rows as in the array.
void replaceWindow(dsp::WindowOp window, mlir::Value address);

} // namespace dspc::map

#endif

//===- Choices.cpp - What a guard asks the runtime ------------------------===//

#include "conversions/lower/Choices.h"

#include "machines/Levels.h"
#include "support/Markers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace mlir;
using namespace dspc;

/// Sizes that agree in their highest bit get the same key.
void dspc::lowerRace(spec::RaceOp op) {
  constexpr int64_t bitsForSize = 7, fractionBits = 6;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type word = b.getI64Type();
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, word, value);
  };
  Value key = number(0), work = number(1);
  for (Value index : op.getSizes()) {
    Value size = arith::IndexCastOp::create(b, word, index);
    key = arith::AddIOp::create(
        b, arith::ShLIOp::create(b, key, number(bitsForSize)),
        LLVM::CountLeadingZerosOp::create(b, word, size,
                                          /*is_zero_poison=*/false));
    work = arith::MulIOp::create(b, work, size);
  }
  double cycles = op.getCycles() ? op.getCycles()->convertToDouble() : 0;
  Value expected = arith::ShRUIOp::create(
      b,
      arith::MulIOp::create(
          b, work, number(std::llround(std::ldexp(cycles, fractionBits)))),
      number(fractionBits));
  FailureOr<LLVM::LLVMFuncOp> marker =
      LLVM::lookupOrCreateFn(b, op->getParentOfType<ModuleOp>(), raceMarker,
                             {word, word, word}, b.getI1Type());
  if (succeeded(marker))
    spec::RequireOp::create(
        b,
        LLVM::CallOp::create(b, *marker, ValueRange{key, work, expected})
            .getResult(),
        "it has been timed to be faster", /*profit=*/true);
}

static const VectorLevel *levelOf(spec::VersionOp version) {
  StringAttr name = spec::targetOf(version).getLevel();
  return name ? findVectorLevel(name) : nullptr;
}

/// Makes every product round on its own.
static void keepUnfused(Block &code) {
  code.walk([](LLVM::FMulAddOp op) {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Value product = LLVM::FMulOp::create(b, op.getA(), op.getB(),
                                         op.getFastmathFlagsAttr());
    op.replaceAllUsesWith(
        LLVM::FAddOp::create(b, product, op.getC(), op.getFastmathFlagsAttr())
            .getResult());
    op.erase();
  });
  code.walk([](Operation *op) {
    // A division by a power of two becomes a product.
    if (!isa<arith::MulFOp, arith::DivFOp, LLVM::FMulOp, LLVM::FDivOp>(op))
      return;
    OpBuilder b(op->getBlock(), std::next(op->getIterator()));
    Value product = op->getResult(0);
    auto fence =
        LLVM::CallIntrinsicOp::create(b, op->getLoc(), product.getType(),
                                      b.getStringAttr(fenceIntrinsic), product);
    product.replaceAllUsesExcept(fence.getResult(0), fence);
  });
}

void dspc::requireLevel(spec::VersionOp version) {
  const VectorLevel *level = levelOf(version);
  if (!level)
    return;
  Block &code = version.getCode();
  if (level->bringsFma && !spec::targetOf(version).getFma())
    keepUnfused(code);
  auto b = ImplicitLocOpBuilder::atBlockBegin(version.getLoc(), &code);
  for (auto require : code.getOps<spec::RequireOp>())
    if (require.getProfit())
      b.setInsertionPointAfter(require);
  FailureOr<LLVM::LLVMFuncOp> query =
      LLVM::lookupOrCreateFn(b, version->getParentOfType<ModuleOp>(),
                             levelFunctionName, {}, b.getI32Type());
  Value isThere =
      failed(query)
          ? Value(arith::ConstantIntOp::create(b, 0, 1))
          : Value(arith::CmpIOp::create(
                b, arith::CmpIPredicate::sge,
                LLVM::CallOp::create(b, *query, ValueRange()).getResult(),
                arith::ConstantIntOp::create(b, level - vectorLevels, 32)));
  spec::RequireOp::create(b, isThere,
                          ("the processor has " + level->name).str(),
                          /*profit=*/true);
}

void dspc::enableLevel(Operation *function, spec::VersionOp version) {
  const VectorLevel *level = levelOf(version);
  if (!level)
    return;
  constexpr StringRef name = "target_features";
  auto own = function->getAttrOfType<LLVM::TargetFeaturesAttr>(name);
  function->setAttr(name, LLVM::TargetFeaturesAttr::get(
                              function->getContext(),
                              (own ? own.getFeaturesString() + "," : "") +
                                  level->features.str()));
}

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

static Value workOf(ValueRange sizes, ImplicitLocOpBuilder &b) {
  Value work = arith::ConstantIntOp::create(b, 1, 64);
  for (Value size : sizes)
    work = arith::MulIOp::create(
        b, work, arith::IndexCastOp::create(b, b.getI64Type(), size));
  return work;
}

/// Calls the function `name`, and declares it if need be.
static Value call(StringRef name, ValueRange arguments, Type result,
                  ImplicitLocOpBuilder &b) {
  FailureOr<LLVM::LLVMFuncOp> callee = LLVM::lookupOrCreateFn(
      b, b.getBlock()->getParentOp()->getParentOfType<ModuleOp>(), name,
      llvm::to_vector(arguments.getTypes()), result);
  if (succeeded(callee))
    return LLVM::CallOp::create(b, *callee, arguments).getResult();
  return isa<IntegerType>(result) ? arith::ConstantIntOp::create(b, result, 0)
                                  : Value();
}

void dspc::profileGuard(spec::VersionOp version) {
  Block &code = version.getCode();
  auto b = ImplicitLocOpBuilder::atBlockBegin(version.getLoc(), &code);
  ValueRange sizes;
  for (Operation &op : llvm::make_early_inc_range(code)) {
    if (auto race = dyn_cast<spec::RaceOp>(op))
      sizes = race.getSizes();
    if (auto require = dyn_cast<spec::RequireOp>(op)) {
      b.setInsertionPoint(require);
      std::string text = require.getReason().str();
      if (version.getWhen())
        text += ", in the version for when " + version.getWhen()->str();
      bool isFinal = !version.getWhen() && !require.getProfit();
      call(
          testMarker.str() + text,
          {require.getCondition(), arith::ConstantIntOp::create(b, isFinal, 1)},
          b.getType<LLVM::LLVMVoidType>(), b);
    }
    if (isa<spec::RaceOp, spec::RequireOp>(op))
      b.setInsertionPointAfter(&op);
  }
  spec::RequireOp::create(
      b, call(profileChooseName, workOf(sizes, b), b.getI1Type(), b),
      "it is the turn of the optimized form");
}

/// Sizes that agree in their highest bit get the same key.
void dspc::lowerRace(spec::RaceOp op) {
  constexpr int64_t bitsForSize = 7, fractionBits = 6;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type word = b.getI64Type();
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, word, value);
  };
  Value key = number(0), work = workOf(op.getSizes(), b);
  for (Value size : op.getSizes())
    key = arith::AddIOp::create(
        b, arith::ShLIOp::create(b, key, number(bitsForSize)),
        LLVM::CountLeadingZerosOp::create(
            b, word, arith::IndexCastOp::create(b, word, size),
            /*is_zero_poison=*/false));
  double cycles = op.getCycles() ? op.getCycles()->convertToDouble() : 0;
  Value expected = arith::ShRUIOp::create(
      b,
      arith::MulIOp::create(
          b, work, number(std::llround(std::ldexp(cycles, fractionBits)))),
      number(fractionBits));
  spec::RequireOp::create(
      b, call(raceMarker, {key, work, expected}, b.getI1Type(), b),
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
  Value own = call(levelFunctionName, {}, b.getI32Type(), b);
  Value isThere = arith::CmpIOp::create(
      b, arith::CmpIPredicate::sge, own,
      arith::ConstantIntOp::create(b, level - vectorLevels, 32));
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

//===- CopyNests.cpp - Copy the nests of upstream's dialects --------------===//

#include "conversions/import/NestTranslator.h"
#include "conversions/import/Passes.h"
#include "conversions/import/Targets.h"
#include "dialects/dsp/Chip.h"
#include "support/Expand.h"
#include "support/Remarks.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"

namespace dspc {
#define GEN_PASS_DEF_COPYNESTSPASS
#include "conversions/import/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

static bool isLoop(Operation *op) {
  return isa<LoopLikeOpInterface, linalg::LinalgOp>(op);
}

/// Moves in front of `holder` the sizes and memrefs that it finds anew.
static SmallVector<Operation *> hoistMemrefs(Operation *holder) {
  SmallVector<Operation *> moved;
  holder->walk([&](Operation *op) {
    bool isTop = op->getParentOp() == holder;
    bool isHarmless =
        op->hasTrait<OpTrait::ConstantLike>() ||
        (isa_and_present<memref::MemRefDialect>(op->getDialect()) &&
         isMemoryEffectFree(op) && (isTop || isSpeculatable(op)));
    if (isHarmless && llvm::all_of(op->getOperands(), [&](Value operand) {
          return !holder->getRegion(0).isAncestor(operand.getParentRegion());
        })) {
      op->moveBefore(holder);
      moved.push_back(op);
    }
  });
  return moved;
}

/// Leaves in `nest` only `scf` loops.
static void spellOutLoops(Region &nest) {
  expandStructuredOps(nest);
  RewritePatternSet patterns(nest.getContext());
  populateAffineToStdConversionPatterns(patterns);
  rewriteOnly(nest, std::move(patterns), [](Operation *) { return true; });
  IRRewriter rewriter(nest.getContext());
  nest.walk(
      [&](scf::ForallOp op) { (void)scf::forallToForLoop(rewriter, op); });
  nest.walk([&](scf::ParallelOp op) {
    if (op.getNumResults() == 0)
      (void)scf::parallelForToNestedFors(rewriter, op);
  });
}

/// Makes the accesses of views that `nest` takes into those of whole memrefs.
static void foldViews(Region &nest) {
  RewritePatternSet patterns(nest.getContext());
  memref::populateFoldMemRefAliasOpPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  populateAffineToStdConversionPatterns(patterns);
  rewriteOnly(nest, std::move(patterns), [&](Operation *op) {
    return isa<ViewLikeOpInterface>(op) ||
           llvm::any_of(op->getOperands(), [&](Value operand) {
             return isa<MemRefType>(operand.getType()) &&
                    nest.isAncestor(operand.getParentRegion());
           });
  });
}

namespace {
class Copier {
public:
  Copier(ModuleOp module, spec::TargetAttr target)
      : symbols(module), target(target), indexBits(spec::indexBits(module)) {}

  void visit(Region &region) {
    for (Operation &op : llvm::make_early_inc_range(region.getOps()))
      if (!isa<spec::VersionOp>(op) && !(isLoop(&op) && copy(&op)))
        for (Region &inner : op.getRegions())
          visit(inner);
  }

private:
  bool copy(Operation *loop) {
    ImplicitLocOpBuilder b(loop->getLoc(), loop);
    auto holder = scf::ExecuteRegionOp::create(b, loop->getResultTypes());
    Region &nest = holder.getRegion();
    b.createBlock(&nest);
    scf::YieldOp::create(b, b.clone(*loop)->getResults());
    spellOutLoops(nest);
    SmallVector<Operation *> hoisted = hoistMemrefs(holder);
    foldViews(nest);
    llvm::append_range(hoisted, hoistMemrefs(holder));
    std::string why;
    nest.walk<WalkOrder::PreOrder>([&](Operation *op) {
      why = why.empty() ? NestTranslator::findObstacle(op, nest) : why;
    });
    if (why.empty())
      connect(loop, nest.front());
    else
      remarkRejected(loop, {Blocker::Unsupported, why});
    holder.erase();
    for (Operation *op : llvm::reverse(hoisted))
      if (op->use_empty())
        op->erase();
    return why.empty();
  }

  /// Makes `loop` the way out for when the copy of `nest` declines.
  void connect(Operation *loop, Block &nest) {
    auto parent = loop->getParentOfType<FunctionOpInterface>();
    ImplicitLocOpBuilder b(loop->getLoc(), loop);
    NestTranslator translator(b, indexBits);
    LLVM::LLVMFuncOp function =
        translator.translate(nest, (parent.getName() + ".nest").str());
    function->setAttr(spec::targetAttrName, target);
    symbols.insert(function, parent->getIterator());

    auto atEntry =
        ImplicitLocOpBuilder::atBlockBegin(b.getLoc(), &parent.front());
    SmallVector<Value> arguments = translator.arguments;
    for (Type type : loop->getResultTypes())
      arguments.push_back(LLVM::AllocaOp::create(
          atEntry, b.getType<LLVM::LLVMPointerType>(), translator.convert(type),
          arith::ConstantIntOp::create(atEntry, 1, 32)));
    auto choice = scf::IfOp::create(
        b, loop->getResultTypes(),
        LLVM::CallOp::create(b, function, arguments).getResult(),
        /*addThenBlock=*/true, /*addElseBlock=*/true);
    b.setInsertionPointToEnd(choice.thenBlock());
    SmallVector<Value> results;
    for (auto [type, slot] : llvm::zip_equal(
             loop->getResultTypes(),
             ArrayRef(arguments).take_back(loop->getNumResults()))) {
      Value value = LLVM::LoadOp::create(b, translator.convert(type), slot);
      results.push_back(
          type.isIndex() ? arith::IndexCastOp::create(b, type, value) : value);
    }
    scf::YieldOp::create(b, results);
    loop->replaceAllUsesWith(choice);
    loop->moveBefore(choice.elseBlock(), choice.elseBlock()->end());
    b.setInsertionPointAfter(loop);
    scf::YieldOp::create(b, loop->getResults());
  }

  SymbolTable symbols;
  spec::TargetAttr target;
  unsigned indexBits;
};

struct CopyNests : dspc::impl::CopyNestsPassBase<CopyNests> {
  using Base::Base;

  FailureOr<spec::TargetAttr> targetOf(ModuleOp module) {
    if (auto given =
            module->getAttrOfType<spec::TargetAttr>(spec::targetAttrName))
      return given;
    if (!module->hasAttr(dsp::machineAttrName)) {
      spec::TargetAttr host = describeProcessor(cpu, getContext());
      if (!host)
        return emitError(module.getLoc(), "unknown processor '") << cpu << "'";
      return host;
    }
    FailureOr<std::optional<Chip>> chip = Chip::of(module);
    if (failed(chip))
      return failure();
    return describeMachine((*chip)->machine, getContext());
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<spec::TargetAttr> target = targetOf(module);
    if (failed(target))
      return signalPassFailure();
    Copier copier(module, *target);
    for (auto function : llvm::to_vector(module.getOps<FunctionOpInterface>()))
      if (!function->hasAttr(spec::nestAttrName))
        copier.visit(function.getFunctionBody());
  }
};
} // namespace

//===- LowerVersions.cpp - Specialized regions to guarded functions -------===//

#include "conversions/lower/Choices.h"
#include "conversions/lower/Outline.h"
#include "conversions/lower/Passes.h"
#include "dialects/spec/Spec.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace dspc {
#define GEN_PASS_DEF_LOWERVERSIONSPASS
#include "conversions/lower/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

/// Makes each requirement in the one block of `region` a branch. On failure the
/// region ends with `false` and no meaningful results.
template <typename Terminator>
static void branchOnRequirements(Region &region, ImplicitLocOpBuilder &b) {
  Block &entry = region.front();
  SmallVector<spec::RequireOp> requirements(entry.getOps<spec::RequireOp>());
  if (requirements.empty())
    return;
  Block *refuse = b.createBlock(&region, region.end());
  SmallVector<Value> nothing = {arith::ConstantIntOp::create(b, 0, 1)};
  for (Type type : llvm::drop_begin(entry.getTerminator()->getOperandTypes()))
    nothing.push_back(ub::PoisonOp::create(b, type));
  Terminator::create(b, nothing);
  for (spec::RequireOp require : requirements) {
    Block *before = require->getBlock();
    Block *after = before->splitBlock(require);
    b.setInsertionPointToEnd(before);
    cf::CondBranchOp::create(b, require.getLoc(), require.getCondition(), after,
                             refuse);
    require.erase();
  }
}

/// Moves what follows the size test into a function that returns whether it
/// ran, and then the version's results. Returns the call that takes its place.
static func::CallOp outline(spec::VersionOp version, SymbolTable &symbols,
                            ImplicitLocOpBuilder &b) {
  Block &code = version.getCode();
  Block::iterator start = code.begin();
  for (auto require : code.getOps<spec::RequireOp>())
    if (require.getProfit())
      start = std::next(require->getIterator());

  Region body;
  Block &entry = body.emplaceBlock();
  entry.getOperations().splice(entry.end(), code.getOperations(), start,
                               code.end());
  SmallVector<Value> arguments = isolate(body, b);
  for (auto buffer :
       llvm::make_early_inc_range(entry.getOps<LLVM::AllocaOp>())) {
    Operation *size = buffer.getArraySize().getDefiningOp();
    if (size && size->hasTrait<OpTrait::ConstantLike>()) {
      buffer->moveBefore(&entry, entry.begin());
      size->moveBefore(&entry, entry.begin());
    }
  }

  Operation *yield = &entry.back();
  b.setInsertionPoint(yield);
  SmallVector<Value> results = {arith::ConstantIntOp::create(b, 1, 1)};
  llvm::append_range(results, yield->getOperands());
  func::ReturnOp::create(b, results);
  yield->erase();

  func::FuncOp function =
      createFunction(body, TypeRange(ValueRange(results)), version,
                     version.getWhen() ? ".for.fast" : ".fast", symbols);
  enableLevel(function, version);
  branchOnRequirements<func::ReturnOp>(function.getBody(), b);

  b.setInsertionPointToEnd(&code);
  return func::CallOp::create(b, function, arguments);
}

static void returnFalse(Block *block, ImplicitLocOpBuilder &b) {
  b.setInsertionPointToEnd(block);
  LLVM::ReturnOp::create(
      b, ValueRange(arith::ConstantIntOp::create(b, 0, 1).getResult()));
}

/// The versions of a nest, in the order in which they are tried, if its caller
/// can take over once all their guards have failed. Otherwise none.
static SmallVector<spec::VersionOp> chainOf(Operation *function) {
  SmallVector<spec::VersionOp> chain = spec::versionsIn(function);
  std::reverse(chain.begin(), chain.end());
  if (!function->hasAttr(spec::nestAttrName))
    return {};
  Block *block = &function->getRegion(0).front();
  for (spec::VersionOp version : chain) {
    if (version->getBlock() != block ||
        std::any_of(block->begin(), version->getIterator(),
                    [](Operation &op) { return spec::mayWrite(&op); }))
      return {};
    block = &version.getOriginal().front();
  }
  return chain;
}

static void lower(spec::VersionOp version, bool handBack,
                  SymbolTable &symbols) {
  ImplicitLocOpBuilder b(version.getLoc(), version);
  func::CallOp call = outline(version, symbols, b);
  scf::YieldOp::create(b, call.getResults());
  b.setInsertionPoint(version);
  auto attempt = scf::ExecuteRegionOp::create(b, call.getResultTypes());
  attempt.getRegion().takeBody(version.getSpecialized());
  branchOnRequirements<scf::YieldOp>(attempt.getRegion(), b);
  Value done = attempt.getResult(0);
  ValueRange results = attempt.getResults().drop_front();

  if (handBack) {
    Block *before = version->getBlock();
    Block *after = before->splitBlock(version);
    Block *refuse = b.createBlock(after);
    Block &original = version.getOriginal().front();
    if (original.getOps<spec::VersionOp>().empty()) {
      returnFalse(refuse, b);
      b.setInsertionPointToEnd(before);
      cf::CondBranchOp::create(b, done, after, refuse);
    } else {
      Operation *yield = original.getTerminator();
      refuse->getOperations().splice(refuse->end(), original.getOperations());
      cf::BranchOp::create(b, after, yield->getOperands());
      yield->erase();
      b.setInsertionPointToEnd(before);
      cf::CondBranchOp::create(b, done, after, results, refuse, ValueRange());
      for (Type type : version.getResultTypes())
        after->addArgument(type, version.getLoc());
      results = after->getArguments();
    }
  } else {
    b.setInsertionPoint(version);
    auto choice =
        scf::IfOp::create(b, version.getResultTypes(), done,
                          /*addThenBlock=*/true, /*addElseBlock=*/false);
    b.setInsertionPointToEnd(choice.thenBlock());
    scf::YieldOp::create(b, results);
    choice.getElseRegion().takeBody(version.getOriginal());
    Operation *yield = &choice.elseBlock()->back();
    b.setInsertionPoint(yield);
    scf::YieldOp::create(b, yield->getOperands());
    yield->erase();
    results = choice.getResults();
  }
  version.replaceAllUsesWith(results);
  version.erase();
}

/// Whether the nest in `function` has to be left to its caller.
static bool isUnfit(LLVM::LLVMFuncOp function) {
  SmallVector<spec::VersionOp> chain = chainOf(function);
  auto isReached = [&](spec::ExpectOp op) {
    return WalkResult(
        success(!chain.empty() &&
                chain.back().getOriginal().isAncestor(op->getParentRegion())));
  };
  return spec::versionsIn(function).empty() ||
         function.walk(isReached).wasInterrupted();
}

static bool isLowerable(spec::VersionOp version) {
  auto parent = version->getParentOfType<FunctionOpInterface>();
  return parent && isa<ModuleOp>(parent->getParentOp());
}

namespace {
struct LowerVersions : dspc::impl::LowerVersionsPassBase<LowerVersions> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (isa<spec::BoundsOp, spec::CandidateOp>(op))
        op->erase();
      else if (auto version = dyn_cast<spec::VersionOp>(op);
               version && version.getWhen() && version.isPending())
        version.revert();
    });
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>()) {
      if (!function->hasAttr(spec::nestAttrName) || !isUnfit(function))
        continue;
      Region &body = function.getBody();
      body.dropAllReferences();
      body.getBlocks().erase(std::next(body.begin()), body.end());
      body.front().clear();
      ImplicitLocOpBuilder b(function.getLoc(), &getContext());
      returnFalse(&body.front(), b);
    }

    for (spec::VersionOp version : spec::versionsIn(getOperation()))
      if (!isLowerable(version) ||
          version->getParentOfType<ModuleOp>() != getOperation()) {
        version.emitOpError("must be in a function of the outermost module");
        return signalPassFailure();
      }
    SymbolTable symbols(getOperation());
    for (Operation *function :
         llvm::to_vector(llvm::make_pointer_range(getOperation().getOps()))) {
      SmallVector<spec::VersionOp> chain = chainOf(function);
      llvm::for_each(spec::versionsIn(function), requireLevel);
      if (profile)
        llvm::for_each(spec::versionsIn(function), profileGuard);
      function->walk([&](spec::RaceOp op) {
        if (race && !profile && !chain.empty())
          lowerRace(op);
        op.erase();
      });
      for (spec::VersionOp version :
           chain.empty() ? spec::versionsIn(function) : chain)
        lower(version, /*handBack=*/!chain.empty(), symbols);
      for (StringRef name :
           {spec::nestAttrName, spec::widerAttrName, spec::declinedAttrName,
            spec::easedAttrName, spec::errnoAttrName, spec::cloneAttrName})
        function->removeAttr(name);
    }
  }
};
} // namespace

//===- CloneFunctions.cpp - Clone the functions of MLIR -------------------===//

#include "dialects/spec/Spec.h"
#include "passes/specialize/Fold.h"
#include "passes/specialize/Passes.h"
#include "passes/specialize/Rules.h"
#include "support/Cleanup.h"
#include "support/Remarks.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace dspc {
#define GEN_PASS_DEF_CLONEFUNCTIONSPASS
#include "passes/specialize/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;

static unsigned sizeOf(Operation *root) {
  unsigned size = 0;
  root->walk([&](Operation *op) {
    size += op != root && !op->hasTrait<OpTrait::ConstantLike>() ? 1 : 0;
  });
  return size;
}

static FunctionOpInterface cloneOf(const CallGroup &group) {
  return cast<FunctionOpInterface>(static_cast<Operation *>(group.clone));
}

static Constants constantsOf(CallOpInterface call) {
  Constants constants;
  for (Value argument : call.getArgOperands()) {
    Attribute constant;
    bool counts = argument.getType().isIntOrIndexOrFloat() &&
                  matchPattern(argument, m_Constant(&constant)) &&
                  isa<IntegerAttr, FloatAttr>(constant);
    constants.push_back(counts ? constant.getAsOpaquePointer() : nullptr);
  }
  return constants;
}

static void eraseParameters(FunctionOpInterface function,
                            const BitVector &positions) {
  if (succeeded(function.eraseArguments(positions)))
    return;
  // The interface cannot make the type of an `llvm.func` without a result.
  SmallVector<Type> kept;
  MLIRContext *context = function.getContext();
  function_interface_impl::eraseFunctionArguments(
      function, positions,
      LLVM::LLVMFunctionType::get(
          LLVM::LLVMVoidType::get(context),
          llvm::to_vector(
              filterTypesOut(function.getArgumentTypes(), positions, kept))));
}

static void boundLoops(FunctionOpInterface clone) {
  clone.walk([](LoopLikeOpInterface loop) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    Block &body = loop.getLoopRegions().front()->front();
    if (!trips || !body.getOps<spec::BoundsOp>().empty())
      return;
    auto b = OpBuilder::atBlockBegin(&body);
    spec::BoundsOp::create(b, loop.getLoc(), trips->getLimitedValue(),
                           trips->getLimitedValue());
  });
}

namespace {
/// What the functions of one module share.
class Program {
public:
  explicit Program(ModuleOp module) : module(module), symbols(module) {
    noteUses(module);
  }

  /// Keeps `users` true of the ops inside `root`.
  void noteUses(Operation *root, bool areThere = true) {
    for (Region &region : root->getRegions())
      for (const SymbolTable::SymbolUse &use :
           SymbolTable::getSymbolUses(&region).value_or(
               SymbolTable::UseRange({}))) {
        SetVector<Operation *> &all =
            users[use.getSymbolRef().getRootReference()];
        areThere ? all.insert(use.getUser()) : all.remove(use.getUser());
      }
  }

  void erase(FunctionOpInterface function) {
    noteUses(function, /*areThere=*/false);
    for (Value parameter : function.getArguments())
      deciding.erase(parameter);
    symbols.erase(function);
  }

  /// Whether a constant for `parameter` would settle a count, a branch, a
  /// stride or a divisor without meeting the program's data.
  bool decides(BlockArgument parameter) {
    // The first answer also ends recursion.
    if (auto [known, isNew] = deciding.try_emplace(parameter, false); !isNew)
      return known->second;
    SetVector<Value> derived;
    derived.insert(parameter);
    for (size_t done = 0; done < derived.size(); ++done)
      for (OpOperand &use : derived[done].getUses()) {
        if (settles(use))
          return deciding[parameter] = true;
        Operation *op = use.getOwner();
        if (isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
            llvm::none_of(op->getOperands(), [](Value operand) {
              return operand.getDefiningOp() &&
                     !isMemoryEffectFree(operand.getDefiningOp());
            }))
          derived.insert_range(op->getResults());
      }
    return false;
  }

  ModuleOp module;
  SymbolTable symbols;
  DenseMap<StringAttr, SetVector<Operation *>> users;

private:
  bool settles(OpOperand &use) {
    Operation *op = use.getOwner();
    if (auto call = dyn_cast<CallOpInterface>(op)) {
      auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
      auto callee =
          name ? symbols.lookup<FunctionOpInterface>(name.getRootReference())
               : nullptr;
      return callee && !callee.isExternal() &&
             use.getOperandNumber() < callee.getNumArguments() &&
             decides(callee.getArgument(use.getOperandNumber()));
    }
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      return !llvm::is_contained(
          llvm::make_pointer_range(loop.getInitsMutable()), &use);
    if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
            LLVM::SDivOp, LLVM::UDivOp, LLVM::SRemOp, LLVM::URemOp>(op))
      return use.getOperandNumber() == 1;
    if (isa<arith::MulIOp, arith::ShLIOp, affine::AffineApplyOp>(op))
      return op->getParentOfType<LoopLikeOpInterface>() &&
             op->getResult(0).getType().isIndex();
    return isa<affine::AffineIfOp, affine::AffineLoadOp, ViewLikeOpInterface>(
               op) ||
           (use.getOperandNumber() == 0 &&
            (op->getNumSuccessors() > 1 ||
             isa<scf::IfOp, scf::IndexSwitchOp, scf::ConditionOp>(op)));
  }

  DenseMap<Value, bool> deciding;
};

class MlirOrigin : public Origin {
public:
  MlirOrigin(FunctionOpInterface function, Program &program)
      : function(function), program(program) {}

  std::string name() const override {
    return SymbolTable::getSymbolName(function).str();
  }

  std::string spell(const void *constant, size_t) const override {
    Attribute value = Attribute::getFromOpaquePointer(constant);
    if (auto integer = dyn_cast<IntegerAttr>(value))
      return toString(integer.getValue(), 10,
                      /*Signed=*/!integer.getType().isInteger(1));
    return spellReal(cast<FloatAttr>(value).getValue());
  }

  std::vector<Call> findCalls() override {
    std::vector<Call> found;
    for (Operation *user : program.users.lookup(function.getNameAttr())) {
      if (!isa<func::CallOp, LLVM::CallOp>(user) || function->isAncestor(user))
        continue;
      Constants all =
          constantsOf(calls.emplace_back(cast<CallOpInterface>(user)));
      all.resize(function.getNumArguments());
      Call &call = found.emplace_back(Call{all, all, 0});
      for (auto [constant, parameter] :
           llvm::zip_equal(call.deciding, function.getArguments()))
        constant = constant && program.decides(parameter) ? constant : nullptr;
      while ((user = user->getParentOfType<LoopLikeOpInterface>()))
        ++call.loopDepth;
    }
    return found;
  }

  unsigned size() const override { return sizeOf(function); }

  bool isLocal() const override {
    auto low = dyn_cast<LLVM::LLVMFuncOp>(function.getOperation());
    return low ? llvm::is_contained(
                     {LLVM::Linkage::Internal, LLVM::Linkage::Private},
                     low.getLinkage())
               : SymbolTable::getSymbolVisibility(function) ==
                         SymbolTable::Visibility::Private &&
                     !function->hasAttr("llvm.emit_c_interface");
  }

  bool becomesUnused(size_t leaving) const override {
    return isLocal() &&
           leaving ==
               size_t(llvm::count_if(
                   program.users.lookup(SymbolTable::getSymbolName(function)),
                   [&](Operation *user) {
                     return !function->isAncestor(user);
                   }));
  }

  std::optional<std::string> findObstacle() override {
    auto low = dyn_cast<LLVM::LLVMFuncOp>(function.getOperation());
    if (!low)
      return std::nullopt;
    if (low.isVarArg() ||
        (!isLocal() && low.getLinkage() != LLVM::Linkage::External))
      return "it takes variable arguments, or the link may replace it";
    // Only on LLVM IR is it known what clang would fold, and so how it rounds.
    WalkResult found = low.walk([](Operation *op) {
      return WalkResult(failure(
          isa<LLVM::BlockTagOp>(op) ||
          (llvm::any_of(op->getResultTypes(), llvm::IsaPred<FloatType>) &&
           (isa<LLVM::CallOp>(op) ||
            op->getName().stripDialect().starts_with("intr.")))));
    });
    if (found.wasInterrupted())
      return "it has a label, or a call that constants could round otherwise";
    return std::nullopt;
  }

  std::optional<std::string> makeClone(CallGroup &group) override {
    auto clone = cast<FunctionOpInterface>(function->clone());
    clone.setName(name() + suffixFor(group.constants));
    clone->removeAttr("llvm.emit_c_interface");
    if (auto low = dyn_cast<LLVM::LLVMFuncOp>(clone.getOperation()))
      low.setLinkage(LLVM::Linkage::Internal);
    else
      clone.setPrivate();
    program.symbols.insert(clone, function->getIterator());

    auto b = OpBuilder::atBlockBegin(&clone.front());
    SmallVector<Attribute> recorded;
    for (auto [constant, parameter, argument] :
         llvm::zip_equal(group.constants, clone.getArguments(),
                         calls[group.calls.front()].getArgOperands())) {
      recorded.push_back(constant ? Attribute::getFromOpaquePointer(constant)
                                  : b.getUnitAttr());
      if (constant)
        Value(parameter).replaceAllUsesWith(
            b.clone(*argument.getDefiningOp())->getResult(0));
    }
    eraseParameters(clone, positionsOf(group));
    clone->setAttr(spec::cloneAttrName,
                   spec::CloneAttr::get(b.getContext(), function.getNameAttr(),
                                        b.getArrayAttr(recorded)));
    foldIntegers(clone.getFunctionBody());
    boundLoops(clone);
    group.clone = clone;

    // Recursion stays in the clone while the constants do.
    bool recursesElsewhere = false;
    clone.walk([&](CallOpInterface call) {
      auto callee = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
      if (!callee || callee.getRootReference() != function.getNameAttr())
        return;
      if (llvm::all_of(llvm::zip(group.constants, constantsOf(call)),
                       [](auto pair) {
                         auto [bound, given] = pair;
                         return !bound || bound == given;
                       }))
        retarget(call, group);
      else
        recursesElsewhere = true;
    });
    eraseDeadOps(clone);
    program.noteUses(clone);
    group.size = sizeOf(clone);
    ScopedDiagnosticHandler silence(b.getContext(),
                                    [](Diagnostic &) { return success(); });
    if (failed(verify(clone)))
      return "an op in it does not allow these constants";
    return recursesElsewhere ? std::optional(onlyOutermostGains.str())
                             : std::nullopt;
  }

  void eraseClone(CallGroup &group) override { program.erase(cloneOf(group)); }

  std::string nameOfClone(const CallGroup &group) const override {
    return cloneOf(group).getName().str();
  }

  void redirect(const CallGroup &group) override {
    for (size_t call : group.calls) {
      retarget(calls[call], group);
      program.users[function.getNameAttr()].remove(calls[call]);
    }
  }

  void remove() override { program.erase(function); }

  void say(Decision kind, size_t call, const std::string &text) override {
    if (kind == Decision::NotCloned)
      remarkMissed(calls[call], text);
    else
      remarkDone(kind == Decision::Cloned ? calls[call].getOperation()
                                          : function.getOperation(),
                 text);
  }

private:
  static BitVector positionsOf(const CallGroup &group) {
    BitVector bound;
    for (const void *constant : group.constants)
      bound.push_back(constant != nullptr);
    return bound;
  }

  static void retarget(CallOpInterface call, const CallGroup &group) {
    call.setCalleeFromCallable(SymbolRefAttr::get(cloneOf(group)));
    SmallVector<Attribute> kept;
    if (ArrayAttr all = call.getArgAttrsAttr()) {
      for (auto [attributes, constant] : llvm::zip(all, group.constants))
        if (!constant)
          kept.push_back(attributes);
      call.setArgAttrsAttr(ArrayAttr::get(call.getContext(), kept));
    }
    // The interface leaves the segment sizes of `llvm.call` as they were.
    auto low = dyn_cast<LLVM::CallOp>(call.getOperation());
    for (size_t position : llvm::reverse(llvm::seq(group.constants.size())))
      if (group.constants[position])
        (low ? low.getCalleeOperandsMutable() : call.getArgOperandsMutable())
            .erase(position);
  }

  mutable FunctionOpInterface function;
  Program &program;
  SmallVector<CallOpInterface> calls;
};

struct CloneFunctions : dspc::impl::CloneFunctionsPassBase<CloneFunctions> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<FunctionOpInterface> calleesFirst;
    const CallGraph graph(module);
    for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
      for (const CallGraphNode *node : *cycle)
        if (Operation *function =
                node->isExternal() ? nullptr
                                   : node->getCallableRegion()->getParentOp();
            isa_and_present<func::FuncOp, LLVM::LLVMFuncOp>(function) &&
            function->getParentOp() == module &&
            !function->hasAttr(spec::nestAttrName))
          calleesFirst.push_back(cast<FunctionOpInterface>(function));

    SpecializeOptions options = {.maxSize = maxSize, .minShare = minShare};
    Cloner cloner(options, sizeOf(module));
    Program program(module);
    for (FunctionOpInterface function : llvm::reverse(calleesFirst)) {
      MlirOrigin origin(function, program);
      cloner.specialize(origin);
    }
  }
};
} // namespace

//===- Outline.cpp - Put a guard and a dsp.loop in front of a loop --------===//

#include "passes/map/find/Body.h"
#include "passes/map/find/FindParallel.h"
#include "passes/prepare/Bypass.h"
#include "passes/prepare/Outlining.h"
#include "support/Markers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/TypeFromLLVM.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace mlir;
using namespace dspc;
using namespace dspc::map;

namespace {
class Outliner {
public:
  Outliner(Candidate &candidate, Mapping &mapping)
      : candidate(candidate), mapping(mapping), loop(candidate.loop),
        spans(*candidate.spans), parent(*loop.getHeader()->getParent()),
        before(loop.getLoopPreheader()->getTerminator()), builder(before),
        expander(spans.evolution, "map", /*PreserveLCSSA=*/false),
        b(locate(), mapping.module->getContext()), types(*b.getContext()),
        index(builder.getIntPtrTy(parent.getDataLayout())) {
    builder.SetCurrentDebugLocation(loop.getStartLoc());
  }

  Outlined run(unsigned phase, std::optional<int64_t> room) {
    llvm::Value *guard = expandGuard();
    auto code = std::make_unique<Block>();
    b.setInsertionPointToEnd(entry = code.get());
    Value lower = arith::ConstantIndexOp::create(b, 0),
          upper = number(spans.trips);
    auto op = dsp::LoopOp::create(
        b, lower, upper, candidate.isParallel, APFloat(candidate.cycles),
        APFloat(candidate.direct), static_cast<uint64_t>(candidate.trips),
        room ? b.getI64IntegerAttr(*room) : nullptr);
    Block &block = op.getRegion().emplaceBlock();
    block.addArguments({b.getIndexType(), b.getIndexType()},
                       {b.getLoc(), b.getLoc()});
    b.setInsertionPoint(op);
    ImplicitLocOpBuilder inside =
        ImplicitLocOpBuilder::atBlockEnd(b.getLoc(), &block);
    for (Value argument : block.getArguments())
      pass(inside, argument);
    for (const Window &window : candidate.windows)
      if (window.isStaged)
        addWindow(inside, window);
    for (const Carried &one : candidate.carried)
      addSlot(inside, one);
    expander.clear();

    Body body = makeBody(candidate);
    adoptFunction(*body.function, parent, loop.getStartLoc());
    body.function->addFnAttr(llvm::Attribute::NoInline);
    body.function->addFnAttr(mappedAttrName);
    for (llvm::Value *input : body.inputs)
      operands.push_back(parameter(input));
    b.setInsertionPointToEnd(entry);
    LLVM::ReturnOp::create(b, ValueRange());

    auto *driver = llvm::Function::Create(
        llvm::FunctionType::get(
            builder.getVoidTy(),
            llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType)),
            false),
        llvm::GlobalValue::ExternalLinkage,
        freeName(*parent.getParent(), parent.getName() + ".loop"),
        parent.getParent());
    driver->setDoesNotThrow();
    LLVM::CallOp::create(inside, declare(*body.function), operands);
    LLVM::LLVMFuncOp function = declare(*driver);
    function.getBody().push_back(code.release());
    function->setAttr(dsp::phaseAttrName, b.getI64IntegerAttr(phase));
    return {driver, body.function, connect(guard, driver),
            llvm::SmallVector<llvm::BasicBlock *>(loop.getBlocks())};
  }

private:
  Location locate() {
    MLIRContext *context = mapping.module->getContext();
    const llvm::DILocation *start = loop.getStartLoc();
    Location location = UnknownLoc::get(context);
    if (start)
      location = FileLineColLoc::get(context, start->getFilename(),
                                     start->getLine(), start->getColumn());
    mapping.origins[location] = {start, &parent.getEntryBlock()};
    return location;
  }

  LLVM::LLVMFuncOp declare(llvm::Function &function) {
    b.setInsertionPointToEnd(mapping.module->getBody());
    return LLVM::LLVMFuncOp::create(
        b, function.getName(), types.translateType(function.getFunctionType()));
  }

  llvm::Value *expandGuard() {
    llvm::Value *all = builder.getTrue();
    for (ArrayRef<Formula> condition : spans.conditions) {
      llvm::Value *any = builder.getFalse();
      for (Formula formula : condition)
        any = builder.CreateOr(builder.CreateIsNotNeg(expander.expandCodeFor(
                                   formula, nullptr, before)),
                               any);
      all = builder.CreateAnd(any, all);
    }
    // It may look at values that the loop itself would never use.
    return isa<llvm::Constant>(all) ? all : builder.CreateFreeze(all);
  }

  Value parameter(llvm::Value *value) {
    auto [position, isNew] = positions.try_emplace(value, arguments.size());
    if (isNew) {
      arguments.push_back(value);
      entry->addArgument(types.translateType(value->getType()), b.getLoc());
    }
    return entry->getArgument(position->second);
  }

  Value number(Formula formula, int64_t unit = 1) {
    if (!formula)
      return {};
    if (std::optional<int64_t> constant = constantOf(formula))
      return arith::ConstantIndexOp::create(b, *constant / unit);
    llvm::Value *value = expander.expandCodeFor(
        spans.evolution.getTruncateOrNoop(formula, index), index, before);
    return arith::IndexCastOp::create(
        b, b.getIndexType(),
        parameter(unit == 1 ? value
                            : builder.CreateAShr(value, llvm::Log2_64(unit))));
  }

  void pass(ImplicitLocOpBuilder &inside, Value count) {
    operands.push_back(
        arith::IndexCastOp::create(inside, types.translateType(index), count));
  }

  /// The elements to count in: those of a reduction, or of the global if the
  /// window keeps to them.
  Type elementFor(const Window &window, llvm::GlobalVariable *global) {
    if (window.role >= dsp::Access::Add)
      return types.translateType(
          llvm::getLoadStoreType(window.accesses.front()->instruction()));
    Type element = global ? elementOf(*global, *b.getContext()) : b.getI8Type();
    bool isWhole = llvm::all_of(
        std::array{window.offset, window.step, window.size, window.pitch},
        [&](Formula part) {
          return !part || spans.evolution.getMinTrailingZeros(part) >=
                              llvm::Log2_64(dsp::bytesOf(element));
        });
    return isWhole ? element : b.getI8Type();
  }

  void addWindow(ImplicitLocOpBuilder &inside, const Window &window) {
    auto *global = dyn_cast<llvm::GlobalVariable>(window.base);
    if (global &&
        (!global->hasName() || !objectSize(global, parent.getDataLayout())))
      global = nullptr;
    Type element = elementFor(window, global);
    auto type = dsp::ArrayType::get(b.getContext(), element);
    Value array;
    if (global && (element.isInteger(8) ||
                   element == elementOf(*global, *b.getContext())))
      array = dsp::DescriptorOp::create(b, type, global->getName());
    else
      array = dsp::WrapOp::create(b, type, parameter(window.base),
                                  candidate.isOnStack(window));
    int64_t unit = dsp::bytesOf(element);
    bool isFixed =
        constantOf(window.size) && (!window.rows || constantOf(window.rows));
    auto [offset, step, size, rows, pitch] =
        std::array{number(window.offset, unit), number(window.step, unit),
                   number(window.size, unit), number(window.rows),
                   number(window.pitch, unit)};
    auto op = dsp::WindowOp::create(
        inside, window.role, array, offset, step, size, rows, pitch,
        isFixed ? nullptr : b.getI64IntegerAttr(window.limit / unit));
    operands.push_back(op.getAddress());
    if (window.rows)
      pass(inside, op.getRowBytes());
  }

  void addSlot(ImplicitLocOpBuilder &inside, const Carried &one) {
    llvm::IRBuilder<> atEntry(&parent.getEntryBlock().front());
    llvm::Value *slot =
        slots.emplace_back(atEntry.CreateAlloca(one.phi->getType()));
    if (one.role == dsp::Access::Update) {
      operands.push_back(parameter(slot));
      return;
    }
    Value array = dsp::WrapOp::create(
        b,
        dsp::ArrayType::get(b.getContext(),
                            types.translateType(one.phi->getType())),
        parameter(slot), /*on_stack=*/true);
    Value zero = number(spans.number(0));
    operands.push_back(dsp::WindowOp::create(inside, one.role, array, zero,
                                             zero, number(spans.number(1)),
                                             Value(), Value(), nullptr)
                           .getAddress());
  }

  llvm::BranchInst *connect(llvm::Value *guard, llvm::Function *driver) {
    llvm::BranchInst *choice =
        Bypasses::branchAhead(loop.getBlocks(), loop.getStartLoc());
    choice->setCondition(guard);
    llvm::BasicBlock *mapped = choice->getSuccessor(0),
                     *exit = loop.getExitBlock();
    builder.SetInsertPoint(mapped);
    for (auto [one, slot] : llvm::zip(candidate.carried, slots))
      builder.CreateStore(
          one.phi->getIncomingValueForBlock(choice->getParent()), slot);
    builder.CreateCall(driver, arguments);

    Bypasses bypasses;
    for (llvm::PHINode &result : exit->phis()) {
      auto *own = dyn_cast<llvm::Instruction>(result.getIncomingValue(0));
      if (!own || !loop.contains(own))
        continue;
      llvm::Value *value = llvm::PoisonValue::get(own->getType());
      for (auto [one, slot] : llvm::zip(candidate.carried, slots))
        if (own == (candidate.testsFirst ? one.phi
                                         : one.phi->getIncomingValueForBlock(
                                               loop.getLoopLatch())))
          value = builder.CreateLoad(own->getType(), slot);
      bypasses.provide(own, mapped, value);
    }
    builder.CreateBr(exit);
    Bypasses::rejoin(mapped, loop.getExitingBlock(), exit);
    bypasses.mergeResults();
    return choice;
  }

  Candidate &candidate;
  Mapping &mapping;
  llvm::Loop &loop;
  Spans &spans;
  llvm::Function &parent;
  llvm::Instruction *before;
  llvm::IRBuilder<> builder;
  llvm::SCEVExpander expander;
  ImplicitLocOpBuilder b;
  LLVM::TypeFromLLVMIRTranslator types;
  llvm::IntegerType *index;
  /// The driver's code, and what the parent passes to it.
  Block *entry = nullptr;
  SmallVector<llvm::Value *> arguments, slots;
  DenseMap<llvm::Value *, unsigned> positions;
  /// What the driver passes to the body.
  SmallVector<Value> operands;
};
} // namespace

Outlined map::outline(Candidate &candidate, Mapping &mapping, unsigned phase,
                      std::optional<int64_t> room) {
  return Outliner(candidate, mapping).run(phase, room);
}

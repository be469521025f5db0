//===- LowerDsp.cpp - From the dsp dialect to calls of the runtime --------===//
//
// runtime/parallel.h declares the calls. Every offset in the banks is known by
// now, so a buffer's address is a constant plus a multiple of the core's
// number.
//
//===----------------------------------------------------------------------===//

#include "conversions/lower/BankRecords.h"
#include "conversions/lower/LlvmTypes.h"
#include "conversions/lower/Passes.h"
#include "dialects/dsp/Chip.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/TargetParser/Triple.h"

namespace dspc {
#define GEN_PASS_DEF_LOWERDSPPASS
#include "conversions/lower/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;
using namespace dspc::dsp;

namespace {
class Lowering {
public:
  Lowering(ModuleOp module, const Chip &chip)
      : module(module), chip(chip),
        banks(chip.machine.local.value_or(Machine::Local())), types(module),
        b(module.getLoc(), module.getContext()), word(types.getIndexType()),
        pointer(LLVM::LLVMPointerType::get(module.getContext())) {}

  LogicalResult run() {
    if (module.walk([&](Operation *op) -> WalkResult { return check(op); })
            .wasInterrupted())
      return failure();
    SmallVector<SpmdOp> regions;
    module.walk([&](SpmdOp region) { regions.push_back(region); });
    for (SpmdOp region : regions)
      outline(region);
    SmallVector<Operation *> arrays;
    module.walk([&](Operation *op) {
      if (isa<DescriptorOp, WrapOp>(op))
        arrays.push_back(op);
      else if (isa<DspDialect>(op->getDialect()) && !isa<GlobalOp>(op))
        lower(op);
    });
    llvm::for_each(arrays, std::mem_fn(&Operation::erase));
    lowerGlobals(module, banks.base, std::move(use));
    return success();
  }

private:
  LogicalResult check(Operation *op) {
    if (isa<LoopOp>(op))
      return op->emitOpError("needs dsp-transfer before it is lowered");
    auto global = dyn_cast<GlobalOp>(op);
    if ((isa<BufferOp>(op) || (global && global.getPartition())) &&
        !op->hasAttr("offset"))
      return op->emitOpError("needs dsp-assign-banks before it is lowered");
    if (auto region = dyn_cast<SpmdOp>(op);
        region && region.getCores() > chip.cores)
      return op->emitOpError("needs more than the ")
             << chip.cores << " cores in use";
    for (Value operand : op->getOperands())
      if (isa<dsp::ArrayType>(operand.getType()) &&
          (!isa_and_present<DescriptorOp, WrapOp>(operand.getDefiningOp()) ||
           !isa<DspDialect>(op->getDialect())))
        return op->emitOpError(
            "cannot pass a descriptor on, or take one that was");
    return success();
  }

  Value number(uint64_t value) {
    return arith::ConstantOp::create(
        b, b.getIntegerAttr(
               word, APInt(word.getIntOrFloatBitWidth(), value, false, true)));
  }

  Value convert(Value value, Type type) {
    if (value.getType() == type)
      return value;
    if (value.getType().isIndex() || type.isIndex())
      return arith::IndexCastOp::create(b, type, value);
    return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
  }

  Value toLlvm(Value value) {
    return convert(value, types.convertType(value.getType()));
  }

  Value times(Value value, uint64_t factor) {
    return arith::MulIOp::create(b, toLlvm(value), number(factor));
  }

  Value advance(Value address, Value bytes) {
    return LLVM::GEPOp::create(b, pointer, b.getI8Type(), address, bytes);
  }

  Value call(StringRef name, ValueRange arguments, Type result = {}) {
    auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
    if (!callee) {
      auto top = OpBuilder::atBlockBegin(module.getBody());
      callee = LLVM::LLVMFuncOp::create(
          top, module.getLoc(), name,
          LLVM::LLVMFunctionType::get(
              result ? result : LLVM::LLVMVoidType::get(b.getContext()),
              llvm::to_vector(arguments.getTypes())));
    }
    return LLVM::CallOp::create(b, callee, arguments).getResult();
  }

  /// Read once in each function.
  Value coreNumber() {
    if (chip.cores == 1)
      return number(0);
    auto function =
        b.getBlock()->getParent()->getParentOfType<FunctionOpInterface>();
    Value &known = coreNumbers[function];
    if (!known) {
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPointToStart(&function.front());
      auto read = LLVM::InlineAsmOp::create(
          b, TypeRange(word), ValueRange(),
          {b.getNamedAttr(
               "asm_string",
               b.getStringAttr(".option push\n.option arch, +zicsr\ncsrr $0, "
                               "mhartid\n.option pop")),
           b.getNamedAttr("constraints", b.getStringAttr("=r"))});
      known = read.getRes();
    }
    return known;
  }

  Value bankAddress(Value core, uint64_t offset) {
    Value start = times(core, banks.stride);
    Value address =
        arith::AddIOp::create(b, start, number(banks.base + offset));
    return LLVM::IntToPtrOp::create(b, pointer, address);
  }

  Value asMemref(Value address, MemRefType type) {
    return convert(
        MemRefDescriptor::fromStaticShape(b, b.getLoc(), types, type, address),
        type);
  }

  Value addressOf(Value memref) {
    return MemRefDescriptor(toLlvm(memref)).alignedPtr(b, b.getLoc());
  }

  /// Of a contiguous array, or of the first piece.
  Value startOf(GlobalOp global) {
    if (global.getPartition())
      return bankAddress(number(0), *global.getOffset());
    use.named.insert(global);
    return LLVM::AddressOfOp::create(b, pointer, global.getSymName());
  }

  Value startOf(Value array) {
    GlobalOp global = globalOf(array);
    return global ? startOf(global) : array.getDefiningOp<WrapOp>().getBase();
  }

  Value inBytes(Value array, Value elements) {
    return times(
        elements,
        bytesOf(cast<dsp::ArrayType>(array.getType()).getElementType()));
  }

  Value elementAddress(Value array, Value offset) {
    Value bytes = inBytes(array, offset);
    if (int64_t piece = pieceBytesOf(array)) {
      Value core = arith::DivUIOp::create(b, bytes, number(piece));
      return advance(bankAddress(core, *globalOf(array).getOffset()),
                     arith::RemUIOp::create(b, bytes, number(piece)));
    }
    return advance(startOf(array), bytes);
  }

  SmallVector<Value> lowerLocate(LocateOp op) {
    using enum arith::CmpIPredicate;
    Value array = op.getArray(), bytes = inBytes(array, op.getOffset());
    if (int64_t piece = pieceBytesOf(array)) {
      Value inside =
          arith::SubIOp::create(b, bytes, times(coreNumber(), piece));
      Value end =
          arith::AddIOp::create(b, inside, inBytes(array, op.getSize()));
      Value starts = arith::CmpIOp::create(b, ult, inside, number(piece)),
            ends = arith::CmpIOp::create(b, ule, end, number(piece));
      return {arith::AndIOp::create(b, starts, ends),
              advance(bankAddress(coreNumber(), *globalOf(array).getOffset()),
                      inside)};
    }
    // An object lies in one memory, so its start says where the range is.
    Value start = startOf(array), own = bankAddress(coreNumber(), 0);
    Value from = LLVM::PtrToIntOp::create(b, word, start),
          to = LLVM::PtrToIntOp::create(b, word, own);
    Value distance = arith::SubIOp::create(b, from, to);
    return {arith::CmpIOp::create(b, ult, distance, number(banks.size())),
            advance(start, bytes)};
  }

  /// `offset` and `size` count bytes.
  template <typename Transfer>
  Value moveRun(Transfer op, Value buffer, Value offset, Value size) {
    constexpr bool gets = std::is_same_v<Transfer, DmaGetOp>;
    Value start = startOf(op.getArray());
    int64_t piece = pieceBytesOf(op.getArray());
    if (op.getByCore()) {
      // A contiguous array is a single piece, as large as can be.
      Value first =
          piece != 0 ? start : advance(start, std::exchange(offset, number(0)));
      call(gets ? "dspc_copy_in" : "dspc_copy_out",
           {buffer, first, number(piece != 0 ? piece : INT32_MAX), offset,
            size});
      return number(0);
    }
    if (piece != 0)
      return call(gets ? "dspc_gather" : "dspc_scatter",
                  {buffer, start, number(piece), offset, size}, word);
    Value far = advance(start, offset);
    return call("dspc_port_dma_start",
                {gets ? buffer : far, gets ? far : buffer, size}, word);
  }

  template <typename Transfer> Value lowerTransfer(Transfer op) {
    constexpr bool gets = std::is_same_v<Transfer, DmaGetOp>;
    Value array = op.getArray(), buffer = addressOf(op.getBuffer()),
          offset = inBytes(array, op.getOffset()),
          size = inBytes(array, op.getSize());
    if (!op.getRows())
      return moveRun(op, buffer, offset, size);
    Value rows = toLlvm(op.getRows()), pitch = inBytes(array, op.getPitch()),
          spacing = op.getSpaced() ? pitch : size;
    if (!op.getByCore() && pieceBytesOf(array) == 0) {
      Value far = advance(startOf(array), offset);
      return call("dspc_port_dma_start_2d",
                  {gets ? buffer : far, gets ? far : buffer, size, rows,
                   gets ? spacing : pitch, gets ? pitch : spacing},
                  word);
    }
    Value zero = number(0), one = number(1);
    auto each = scf::ForOp::create(b, zero, rows, one, zero);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(each.getBody());
    Value row = each.getInductionVar();
    Value near = advance(buffer, arith::MulIOp::create(b, row, spacing));
    offset =
        arith::AddIOp::create(b, offset, arith::MulIOp::create(b, row, pitch));
    scf::YieldOp::create(b, moveRun(op, near, offset, size));
    return each.getResult(0);
  }

  Value lowerPeer(PeerOp op) {
    Value steps = arith::SubIOp::create(b, toLlvm(op.getCore()), coreNumber());
    Value address = LLVM::PtrToIntOp::create(b, word, addressOf(op.getOwn()));
    address = arith::AddIOp::create(b, address, times(steps, banks.stride));
    return asMemref(LLVM::IntToPtrOp::create(b, pointer, address),
                    op.getType());
  }

  void lower(Operation *op) {
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
    SmallVector<Value> results;
    auto give = [&](Value result) { results.push_back(result); };
    TypeSwitch<Operation *>(op)
        .Case([&](CoreIdOp) { give(coreNumber()); })
        .Case([&](BarrierOp) { call("dspc_port_barrier", {}); })
        .Case([&](BufferOp buffer) {
          use.taken.emplace_back(*buffer.getOffset(),
                                 *buffer.getOffset() +
                                     bytesOf(buffer.getType()));
          give(asMemref(bankAddress(coreNumber(), *buffer.getOffset()),
                        buffer.getType()));
        })
        .Case([&](PieceOp piece) {
          auto global = module.lookupSymbol<GlobalOp>(piece.getName());
          give(asMemref(global.getPartition()
                            ? bankAddress(coreNumber(), *global.getOffset())
                            : startOf(global),
                        piece.getType()));
        })
        .Case([&](PeerOp peer) { give(lowerPeer(peer)); })
        .Case([&](AddressOp address) {
          Value start = addressOf(address.getSource());
          give(advance(
              start,
              times(address.getOffset(),
                    bytesOf(address.getSource().getType().getElementType()))));
        })
        .Case([&](LocateOp locate) { results = lowerLocate(locate); })
        .Case([&](dsp::LoadOp load) {
          give(LLVM::LoadOp::create(
              b, load.getType(),
              elementAddress(load.getArray(), load.getOffset())));
        })
        .Case([&](dsp::StoreOp store) {
          LLVM::StoreOp::create(
              b, store.getValue(),
              elementAddress(store.getArray(), store.getOffset()));
        })
        .Case<DmaGetOp, DmaPutOp>([&](auto move) { give(lowerTransfer(move)); })
        .Case([&](DmaWaitOp wait) {
          call("dspc_port_dma_wait", toLlvm(wait.getToken()));
        })
        .Case([&](NoTransferOp) { give(number(0)); });
    for (auto [old, result] : llvm::zip_equal(op->getResults(), results))
      old.replaceAllUsesWith(convert(result, old.getType()));
    op->erase();
  }

  /// Gives `region` its own copies of what costs nothing to compute again.
  static SetVector<Value> capturesOf(Region &region) {
    while (true) {
      SetVector<Value> captured;
      getUsedValuesDefinedAbove(region, captured);
      const auto *cheap = llvm::find_if(captured, [](Value value) {
        Operation *source = value.getDefiningOp();
        return source && (isa<DescriptorOp, WrapOp>(source) ||
                          source->hasTrait<OpTrait::ConstantLike>());
      });
      if (cheap == captured.end())
        return captured;
      Operation *copy = OpBuilder::atBlockBegin(&region.front())
                            .clone(*cheap->getDefiningOp());
      replaceAllUsesInRegionWith(*cheap, copy->getResult(0), region);
    }
  }

  /// The other cores read what the region uses from the stack of core 0.
  void outline(SpmdOp op) {
    auto parent = op->getParentOfType<FunctionOpInterface>();
    SetVector<Value> captured = capturesOf(op.getRegion());
    auto fields = LLVM::LLVMStructType::getLiteral(
        b.getContext(), llvm::map_to_vector(captured, [&](Value value) {
          return types.convertType(value.getType());
        }));
    auto field = [&](Value context, size_t position) {
      return LLVM::GEPOp::create(
          b, pointer, fields, context,
          ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(position)});
    };
    b.setLoc(op.getLoc());
    b.clearInsertionPoint();
    auto function = LLVM::LLVMFuncOp::create(
        b, (parent.getName() + ".core").str(),
        LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()),
                                    pointer),
        LLVM::Linkage::Internal);
    SymbolTable(module).insert(function, std::next(parent->getIterator()));
    function.getBody().takeBody(op.getRegion());
    Value context = function.front().addArgument(pointer, op.getLoc());
    b.setInsertionPointToStart(&function.front());
    for (auto [position, value] : llvm::enumerate(captured)) {
      Value loaded = LLVM::LoadOp::create(b, fields.getBody()[position],
                                          field(context, position));
      replaceAllUsesInRegionWith(value, convert(loaded, value.getType()),
                                 function.getBody());
    }
    b.setInsertionPointToEnd(&function.front());
    LLVM::ReturnOp::create(b, ValueRange());

    b.setInsertionPointToStart(&parent.front());
    context = LLVM::AllocaOp::create(b, pointer, fields, number(1));
    b.setInsertionPoint(op);
    for (auto [position, value] : llvm::enumerate(captured)) {
      Value stored = toLlvm(value);
      LLVM::StoreOp::create(b, stored, field(context, position));
    }
    call("dspc_fork", {LLVM::AddressOfOp::create(b, function), context,
                       number(op.getCores())});
    op.erase();
  }

  ModuleOp module;
  const Chip &chip;
  Machine::Local banks;
  LlvmTypes types;
  ImplicitLocOpBuilder b;
  Type word, pointer;
  DenseMap<Operation *, Value> coreNumbers;
  BankUse use;
};

struct LowerDsp : dspc::impl::LowerDspPassBase<LowerDsp> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto chip = Chip::of(module);
    if (failed(chip))
      return signalPassFailure();
    if (!*chip)
      return;
    llvm::Triple triple("riscv" + Twine((*chip)->machine.xlen) +
                        "-unknown-unknown-elf");
    // A mapping inside its program has that one's, and MLIR cannot join two.
    if (auto outer = module->getParentOfType<ModuleOp>();
        !outer || !outer.getDataLayoutSpec())
      module->setAttr(
          DLTIDialect::kDataLayoutAttrName,
          translateDataLayout(
              llvm::DataLayout(triple.computeDataLayout((*chip)->machine.abi)),
              &getContext()));
    module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    StringAttr::get(&getContext(), triple.str()));
    if (failed(Lowering(module, **chip).run()))
      return signalPassFailure();
    module.walk([](Operation *op) {
      for (NamedAttribute attr : llvm::to_vector(op->getDiscardableAttrs()))
        if (isa_and_present<DspDialect>(attr.getNameDialect()))
          op->removeAttr(attr.getName());
    });
  }
};
} // namespace

//===- BankRecords.cpp - Arrays, and what the link must know of the banks -===//

#include "conversions/lower/BankRecords.h"

#include "conversions/lower/LlvmTypes.h"
#include "machines/Banks.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace dspc;
using namespace dspc::dsp;

namespace {
class Recorder {
public:
  Recorder(ModuleOp module, uint64_t base, BankUse use)
      : module(module), base(base), use(std::move(use)),
        b(module.getLoc(), module.getContext()),
        word(LlvmTypes(module).getIndexType()),
        pointer(LLVM::LLVMPointerType::get(module.getContext())) {}

  void lowerGlobal(GlobalOp global) {
    b.setLoc(global.getLoc());
    int64_t bytes = bytesOf(global.getStorage());
    if (PartitionedType partition = global.getPartition()) {
      use.taken.emplace_back(*global.getOffset(), *global.getOffset() + bytes);
      addRecord(
          "__dspc_pieces." + global.getSymName(), arraysSection,
          {pointer, word, word, pointer}, [&]() -> SmallVector<Value> {
            return {LLVM::IntToPtrOp::create(
                        b, pointer, literal(word, base + *global.getOffset())),
                    literal(word, bytes),
                    literal(word,
                            partition.getSize() *
                                bytesOf(partition.getPiece().getElementType())),
                    global.getImage() ? Value(LLVM::AddressOfOp::create(
                                            b, pointer, global.getSymName()))
                                      : LLVM::ZeroOp::create(b, pointer)};
          });
    }
    if (global.getPartition()
            ? global.getImage()
            : use.named.contains(global) || !global.getIsExtern()) {
      b.setInsertionPoint(global);
      auto type = LLVM::LLVMArrayType::get(b.getI8Type(), bytes);
      auto object = LLVM::GlobalOp::create(
          b, type, /*isConstant=*/false, LLVM::Linkage::External,
          global.getSymName(), Attribute(),
          bytesOf(global.getStorage().getElementType()));
      if (!global.getIsExtern()) {
        b.createBlock(&object.getInitializerRegion());
        LLVM::ReturnOp::create(b, LLVM::ZeroOp::create(b, type));
        if (isa_and_present<ExternalAttr>(global.getStorage().getMemorySpace()))
          object.setSection(farZeroSection);
      }
    }
    global.erase();
  }

  void listTaken() {
    if (use.taken.empty())
      return;
    llvm::sort(use.taken);
    SmallVector<uint64_t> bounds;
    for (auto [start, end] : use.taken)
      if (!bounds.empty() &&
          start <= llvm::alignTo(bounds.back(), bankAlignment))
        bounds.back() = std::max(bounds.back(), end);
      else
        bounds.append({start, end});
    // Two modules that both lay out the banks clash on this name.
    addRecord("__dspc_banks", takenSection,
              SmallVector<Type>(bounds.size(), b.getI32Type()), [&] {
                return llvm::map_to_vector(bounds, [&](uint64_t bound) {
                  return literal(b.getI32Type(), bound);
                });
              });
  }

private:
  /// A constant of `fields` in `section`, which only the link looks for.
  void addRecord(const Twine &name, StringRef section, ArrayRef<Type> fields,
                 function_ref<SmallVector<Value>()> values) {
    b.setInsertionPointToEnd(module.getBody());
    auto type = LLVM::LLVMStructType::getLiteral(b.getContext(), fields);
    auto record = LLVM::GlobalOp::create(b, type, /*isConstant=*/true,
                                         LLVM::Linkage::External, name.str(),
                                         Attribute());
    record.setSection(section);
    record.setVisibility_(LLVM::Visibility::Hidden);
    b.createBlock(&record.getInitializerRegion());
    Value all = LLVM::PoisonOp::create(b, type);
    for (auto [position, value] : llvm::enumerate(values()))
      all = LLVM::InsertValueOp::create(b, all, value,
                                        static_cast<int64_t>(position));
    LLVM::ReturnOp::create(b, all);
  }

  Value literal(Type type, uint64_t value) {
    return LLVM::ConstantOp::create(b, type,
                                    APInt(type.getIntOrFloatBitWidth(), value));
  }

  ModuleOp module;
  uint64_t base;
  BankUse use;
  ImplicitLocOpBuilder b;
  Type word, pointer;
};
} // namespace

void dspc::lowerGlobals(ModuleOp module, uint64_t base, BankUse use) {
  Recorder recorder(module, base, std::move(use));
  for (GlobalOp global : llvm::make_early_inc_range(module.getOps<GlobalOp>()))
    recorder.lowerGlobal(global);
  recorder.listTaken();
}

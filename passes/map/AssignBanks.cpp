//===- AssignBanks.cpp - Give each piece and each buffer its offset -------===//
//
// The last bank fills from its end and the others from their starts, which
// leaves core 0 one large gap for its whole arrays.
//
//===----------------------------------------------------------------------===//

#include "machines/Banks.h"
#include "passes/map/Costs.h"
#include "passes/map/Passes.h"

#include <map>

namespace dspc {
#define GEN_PASS_DEF_ASSIGNBANKSPASS
#include "passes/map/Passes.h.inc"
} // namespace dspc

using namespace mlir;
using namespace dspc;
using namespace dspc::dsp;
using namespace dspc::map;

namespace {
class Allocator {
public:
  explicit Allocator(const Machine &machine)
      : banks(machine.local.value_or(Machine::Local{.bankSize = 1})),
        size(static_cast<int64_t>(
            llvm::alignDown(freeBankBytes(machine), bankAlignment))) {
    if (auto reserved = static_cast<int64_t>(reservedForNull(banks.base)))
      taken[0] = used = reserved;
  }

  /// Takes room for `type`, at `offset` if that is set already, and returns the
  /// type in the bank that it got.
  FailureOr<MemRefType> allocate(Operation *op, MemRefType type,
                                 std::optional<uint64_t> &offset) {
    auto bytes =
        static_cast<int64_t>(llvm::alignTo(bytesOf(type), bankAlignment));
    auto wanted = dyn_cast_if_present<BankAttr>(type.getMemorySpace());
    if (wanted && wanted.getNumber() >= banks.banks)
      return op->emitOpError("asks for bank ")
             << wanted.getNumber() << ", but the machine has " << banks.banks;
    if (offset && (*offset % bankAlignment != 0 ||
                   !isFree(static_cast<int64_t>(*offset), bytes)))
      return op->emitOpError(
                 "has an offset that is not free, or not a multiple of ")
             << bankAlignment;
    if (!offset)
      offset = find(bytes, wanted ? wanted.getNumber() : 0);
    if (!offset)
      return op->emitOpError("needs ")
             << bytes << " bytes of each core's banks, which have " << size
             << " for buffers and pieces, with " << used << " in use";
    taken[*offset] = *offset + bytes;
    used += bytes;
    return inSpace(type,
                   BankAttr::get(op->getContext(), *offset / banks.bankSize));
  }

private:
  bool isFree(int64_t start, int64_t bytes) const {
    auto next = taken.lower_bound(start);
    return start >= 0 && start <= size - bytes &&
           (next == taken.end() || start + bytes <= next->first) &&
           (next == taken.begin() || std::prev(next)->second <= start);
  }

  std::optional<uint64_t> find(int64_t bytes, unsigned bank) const {
    auto bankStart = static_cast<int64_t>(bank * banks.bankSize);
    SmallVector<int64_t> starts = {0, bankStart, size - bytes};
    for (auto [start, end] : taken)
      starts.append({end, start - bytes});
    llvm::erase_if(starts,
                   [&](int64_t start) { return !isFree(start, bytes); });
    if (starts.empty())
      return std::nullopt;
    llvm::sort(starts);
    const int64_t *inBank = llvm::lower_bound(starts, bankStart);
    return inBank == starts.end() || (bank != 0 && bank + 1 == banks.banks)
               ? starts.back()
               : *inBank;
  }

  Machine::Local banks;
  int64_t size, used = 0;
  /// From start to end.
  std::map<int64_t, int64_t> taken;
};

struct AssignBanks : dspc::impl::AssignBanksPassBase<AssignBanks> {
  void runOnOperation() override {
    auto chip = Chip::of(getOperation());
    if (failed(chip) || (*chip && failed(assign(**chip))))
      signalPassFailure();
  }

  /// Gives `value` the bank of `type`, if its users do not mind.
  static LogicalResult retype(Value value, MemRefType type) {
    if (value.getType() != type &&
        !llvm::all_of(value.getUsers(), [](Operation *user) {
          return isa<DspDialect>(user->getDialect()) ||
                 isa<memref::MemorySpaceCastOp>(user) ||
                 (user->getNumRegions() == 0 && !isMemoryEffectFree(user) &&
                  isa<MemoryEffectOpInterface>(user));
        }))
      return isa_and_present<BankAttr>(
                 cast<MemRefType>(value.getType()).getMemorySpace())
                 ? emitError(value.getLoc(),
                             "there is no room for this in its bank")
                 : success();
    value.setType(type);
    return success();
  }

  LogicalResult assign(const Chip &chip) {
    ModuleOp module = getOperation();
    Allocator always(chip.machine);
    for (GlobalOp global : module.getOps<GlobalOp>()) {
      PartitionedType partition = global.getPartition();
      if (!partition)
        continue;
      if (partition.getCores() > chip.cores)
        return global.emitOpError("has more pieces than the ")
               << chip.cores << " cores in use";
      std::optional<uint64_t> offset = global.getOffset();
      FailureOr<MemRefType> piece =
          always.allocate(global, partition.getPiece(), offset);
      if (failed(piece))
        return failure();
      global.setOffset(offset);
      global.setType(PartitionedType::get(&getContext(), partition.getSize(),
                                          partition.getCores(), *piece));
    }
    WalkResult pieces = module.walk([&](PieceOp piece) -> WalkResult {
      auto global = module.lookupSymbol<GlobalOp>(piece.getName());
      return global.getPartition() ? retype(piece, global.getStorage())
                                   : success();
    });

    std::map<int64_t, SmallVector<BufferOp>> phases;
    module.walk(
        [&](BufferOp buffer) { phases[phaseOf(buffer)].push_back(buffer); });
    for (auto &[phase, buffers] : phases) {
      Allocator own = always;
      for (BufferOp buffer : buffers) {
        std::optional<uint64_t> offset = buffer.getOffset();
        FailureOr<MemRefType> type =
            (phase == 0 ? always : own)
                .allocate(buffer, buffer.getType(), offset);
        if (failed(type) || failed(retype(buffer, *type)))
          return failure();
        buffer.setOffset(offset);
      }
    }
    return failure(pieces.wasInterrupted());
  }
};
} // namespace

//===- Code.h - Instructions, decoded once for each address ---------------===//

#ifndef DSPC_TIMING_SIM_CODE_H
#define DSPC_TIMING_SIM_CODE_H

#include "timing/isa/Decoder.h"
#include "timing/isa/Notes.h"
#include "timing/isa/Program.h"
#include "timing/sim/Activity.h"
#include "timing/sim/Memory.h"

#include "llvm/ADT/DenseMap.h"

namespace dspc::sim {

/// What an instruction can wait for: the registers, then these. Writes to x0
/// go to `Discarded`. The units that are not pipelined count as an operand.
enum Resource : uint8_t {
  Discarded = isa::numRegisters,
  Divider,
  FloatDivider,
  NumResources
};

/// An instruction with the machine's numbers filled in. One that the machine
/// cannot run is `Illegal`; if it cannot even be fetched, its size is 0.
struct Decoded {
  /// Reasons not to just execute it.
  enum Attention : uint8_t {
    Undecoded = 1,
    /// It only stands for `target`, which is on the next page.
    PageEnd = 2,
    Watched = 4,
    /// One of its delay slots holds no NOP.
    BadSlot = 8
  };
  /// Above those bits lies the zone, so that one test also finds its end.
  static constexpr unsigned zoneShift = 4;
  static uint8_t attentionIn(Zone zone) {
    return llvm::to_underlying(zone) << zoneShift;
  }

  uint64_t address = 0;
  /// Where it last jumped to.
  Decoded *target = nullptr;
  /// For a CSR instruction, the CSR's number under the immediate.
  int32_t imm = 0;
  isa::Op op = isa::Op::Illegal;
  uint8_t rd = Discarded, rs1 = 0, rs2 = 0, rs3 = 0;
  /// Until `rd` is ready.
  uint8_t latency = 1;
  /// How much earlier than others it needs `rs1` and `rs2`.
  uint8_t operandDelay = 0;
  uint8_t size = 0, slotBytes = 0, roundingMode = 0;
  bool isNop : 1 = false;
  /// A plain load or store that stands for an atomic one.
  bool isAtomic : 1 = false;
  uint8_t attention = Undecoded;

  Zone zone() const { return static_cast<Zone>(attention >> zoneShift); }
  /// A page has an entry for every two bytes.
  Decoded *next() { return this + size / 2; }
};

/// Shared by all cores. Entries never move.
class Code {
public:
  Code(const Machine &machine, const isa::Program &program,
       const Memory &memory)
      : machine(machine), program(program), memory(memory), decoder(machine),
        notes(program, decoder) {}

  /// The entry for an even address. It may be yet to decode.
  Decoded *at(uint64_t address) {
    uint64_t number = address / pageBytes;
    Page *&recent = recentPages[number % recentPages.size()];
    if (!recent || recent->front().address != number * pageBytes) [[unlikely]]
      recent = &page(number);
    return &(*recent)[address % pageBytes / 2];
  }

  /// The entry that `entry` stands for, decoded.
  Decoded *resolve(Decoded *entry) {
    return entry->attention & (Decoded::Undecoded | Decoded::PageEnd)
               ? decode(entry)
               : entry;
  }

  /// Makes a core stop before it runs the instruction at `address`.
  void watch(uint64_t address) { at(address)->attention |= Decoded::Watched; }

  /// Every write to memory must be followed by this.
  void noteWrite(uint64_t address, uint64_t size) {
    if (address < decodedEnd && address + size > decodedBegin) [[unlikely]]
      forget(address, size);
  }

  /// What memory holds now, in full, for messages.
  isa::Instruction instructionAt(uint64_t address) const;
  std::string textAt(uint64_t address) const {
    return decoder.text(instructionAt(address));
  }
  std::optional<std::string> whyUnsupported(uint64_t address) const {
    return decoder.whyUnsupported(instructionAt(address));
  }

private:
  static constexpr uint64_t pageBytes = 4096;
  /// Execution can run off the end by two or by four bytes.
  using Page = std::array<Decoded, pageBytes / 2 + 2>;

  Page &page(uint64_t number);
  Decoded *decode(Decoded *entry);
  bool isAtomic(const isa::Instruction &access) const;
  void forget(uint64_t address, uint64_t size);

  const Machine &machine;
  const isa::Program &program;
  const Memory &memory;
  isa::Decoder decoder;
  isa::Notes notes;
  llvm::DenseMap<uint64_t, std::unique_ptr<Page>> pages;
  std::array<Page *, 256> recentPages = {};
  /// Spans every byte that an entry depends on.
  uint64_t decodedBegin = UINT64_MAX, decodedEnd = 0;
};

} // namespace dspc::sim

#endif

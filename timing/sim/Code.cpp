//===- Code.cpp - Instructions, decoded once for each address -------------===//

#include "timing/sim/Code.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

Code::Page &Code::page(uint64_t number) {
  std::unique_ptr<Page> &page = pages[number];
  if (!page) {
    page = std::make_unique<Page>();
    for (auto [index, entry] : enumerate(*page)) {
      entry.address = (number * pageBytes + index * 2) & maxUIntN(machine.xlen);
      if (index * 2 >= pageBytes)
        entry.attention = Decoded::PageEnd;
    }
  }
  return *page;
}

isa::Instruction Code::instructionAt(uint64_t address) const {
  // Zeros are an illegal instruction.
  std::array<uint8_t, 4> bytes = {};
  if (const Memory::Area *area = memory.find(address, 2))
    std::copy_n(area->at(address), area->holds(address, 4) ? 4 : 2,
                bytes.begin());
  return decoder.decode(bytes, address);
}

static void fill(Decoded &entry, const isa::Instruction &inst,
                 const Machine::Pipeline &pipeline) {
  entry.op = inst.op;
  if (inst.op == isa::Op::Other)
    return;
  entry.imm = inst.op >= isa::Op::Csrrw && inst.op <= isa::Op::Csrrci
                  ? inst.imm << 12 | inst.csr
                  : inst.imm;
  entry.rs1 = inst.rs1;
  entry.rs2 = inst.rs2;
  entry.rs3 = inst.latencyClass == LatencyClass::Div     ? +Divider
              : inst.latencyClass == LatencyClass::FpDiv ? +FloatDivider
                                                         : inst.rs3;
  if (inst.rd) {
    entry.rd = inst.rd;
    entry.latency = pipeline.latency(inst.latencyClass);
  }
  if (inst.isBranch() || inst.op == isa::Op::Jalr)
    entry.operandDelay = pipeline.branchOperandDelay;
  entry.roundingMode = inst.roundingMode;
  entry.isNop = inst.isNop();
}

/// Other compilers leave no notes. Their fences show all but relaxed atomics.
bool Code::isAtomic(const isa::Instruction &access) const {
  if (notes.isCompiled(access.address))
    return notes.isAtomic(access.address);
  bool isBefore = access.isStore();
  isa::Instruction other = access;
  do
    other = instructionAt(isBefore ? other.address - 4 : other.next());
  while (other.isNop() && other.size == 4);
  return other.op == isa::Op::Fence;
}

Decoded *Code::decode(Decoded *entry) {
  if (entry->attention & Decoded::PageEnd) {
    if (!entry->target)
      entry->target = at(entry->address);
    return resolve(entry->target);
  }

  *entry = {.address = entry->address,
            .attention =
                static_cast<uint8_t>(entry->attention & Decoded::Watched)};
  if (const isa::Symbol *function = program.functionAt(entry->address))
    entry->attention |= Decoded::attentionIn(zoneOf(function->name));
  isa::Instruction inst = instructionAt(entry->address);
  if (!memory.find(inst.address, inst.size))
    return entry;
  entry->size = inst.size;
  if (!decoder.whyUnsupported(inst))
    fill(*entry, inst, machine.pipeline);
  entry->isAtomic = (inst.isLoad() || inst.isStore()) && isAtomic(inst);

  unsigned slots = inst.hasDelaySlots() ? machine.pipeline.delaySlots : 0;
  for (unsigned i = 0; i < slots; ++i) {
    isa::Instruction slot = instructionAt(inst.next() + entry->slotBytes);
    entry->slotBytes += slot.size;
    if (!slot.isNop() || decoder.whyUnsupported(slot))
      entry->attention |= Decoded::BadSlot;
  }
  decodedBegin = std::min(decodedBegin, inst.address);
  decodedEnd = std::max(decodedEnd, inst.next() + entry->slotBytes);
  return entry;
}

void Code::forget(uint64_t address, uint64_t size) {
  // A branch depends on what its slots hold.
  uint64_t reach = 4 + 4 * machine.pipeline.delaySlots,
           begin = std::max(decodedBegin, address - std::min(address, reach)),
           end = std::min(decodedEnd, address + size);
  for (uint64_t start = alignDown(begin, 2); start < end; start += 2) {
    auto found = pages.find(start / pageBytes);
    if (found == pages.end())
      continue;
    Decoded &entry = (*found->second)[start % pageBytes / 2];
    if (start + entry.size + entry.slotBytes > address)
      entry.attention |= Decoded::Undecoded;
  }
}

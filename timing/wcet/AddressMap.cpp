//===- AddressMap.cpp - Where addresses lie, and what reaching them costs -===//

#include "timing/wcet/AddressMap.h"

#include "machines/Devices.h"

#include <cmath>

using namespace llvm;

namespace dspc::wcet {

static constexpr uint64_t maxTransferBytes = 1 << 28, maxStackOffset = 1 << 24;

Range Transfer::extent(const Value &pitch) const {
  auto below = [](const Value &count) {
    return Range::between(count.bits(), 0,
                          std::max<Wide>(count.range.bounds(false).max - 1, 0));
  };
  return below(rows) * pitch.range + below(rowBytes);
}

static Count burstCycles(const Machine &machine, uint64_t bytes) {
  return std::ceil(static_cast<double>(bytes) / machine.dma->bytesPerCycle);
}

AddressMap::AddressMap(const Machine &machine, const isa::Program &program,
                       bool switchesStacks)
    : machine(machine), program(program),
      alignment(machine.has("e") ? machine.xlen / 8 : 16) {
  unsigned bits = machine.xlen;
  auto between = [&](StringRef low, StringRef high) -> std::optional<Range> {
    auto first = program.addressOf(low), last = program.addressOf(high);
    if (!first || !last || *last < *first + alignment)
      return std::nullopt;
    return Range::between(bits, *first, *last - 1);
  };
  Range anywhere = Range::between(bits, 4096, Range::all(bits).span - 4096);
  auto own = between("__stack_limit", "__stack"),
       workers = between("__dspc_worker_stack_limit", "__dspc_worker_stack");
  if (switchesStacks)
    own.reset();
  knowsStacks = own.has_value();
  stacks.push_back(own.value_or(anywhere));
  for (unsigned core = 1; core < machine.cores; ++core)
    stacks.push_back(
        workers ? workers->plus(
                      (core - 1) *
                      program.addressOf("__dspc_worker_stride").value_or(0))
                : stacks[0]);

  // Each other user holds the bus once, and for a cycle even if it has no wait.
  unsigned hold = std::max({machine.external.wait,
                            machine.local ? machine.local->remoteWait : 0, 1U});
  rotationCycles =
      (machine.cores - 1) * Count(hold) + 1 +
      (machine.dma
           ? machine.cores * burstCycles(machine, Machine::Dma::burstBytes)
           : 0);
}

Value AddressMap::initialStackPointer(unsigned core) const {
  auto [min, max] = stacks[core].bounds(false);
  return Value::ofSymbol(core + 1,
                         Range::between(machine.xlen, min / alignment + 1,
                                        (max + 1) / alignment))
      .times(alignment);
}

std::optional<std::pair<unsigned, Range>>
AddressMap::inStack(const Value &address) const {
  ArrayRef<Term> terms = address.terms();
  if (terms.empty() || terms[0].symbol > lastStackSymbol ||
      terms[0].factor != alignment ||
      (terms.size() > 1 && terms[1].symbol <= lastStackSymbol))
    return std::nullopt;
  // An offset that may be anything may be the distance to a global.
  Range offset = address.formRange(terms[0].symbol);
  if (offset.span > maxStackOffset)
    return std::nullopt;
  return std::pair<unsigned, Range>(terms[0].symbol - 1, offset);
}

static bool overlaps(const Range &range, uint64_t base, uint64_t size) {
  return size &&
         range.meet(Range::between(range.bits, base, Wide(base) + size - 1));
}

bool AddressMap::mayBeInStack(const Range &address) const {
  if (knowsStacks)
    return any_of(stacks, [&](const Range &stack) {
      return address.meet(stack).has_value();
    });
  return none_of(program.segments(), [&](const isa::Segment &segment) {
    return address.first - segment.address < segment.size &&
           address.span < segment.address + segment.size - address.first;
  });
}

bool AddressMap::isPlainMemory(uint64_t address) const {
  if (mayBeInStack(Range::constant(machine.xlen, address)))
    return false;
  const auto &local = machine.local;
  return machine.external.contains(address) ||
         (local && address - local->base <
                       machine.cores * std::max(local->stride, local->size()));
}

Reach AddressMap::reach(const Range &address, unsigned core) const {
  Reach result;
  if (const auto &local = machine.local)
    for (unsigned owner = 0; owner < machine.cores; ++owner)
      if (overlaps(address, local->bankBase(owner, 0), local->size()))
        (owner == core ? result.isOwn : result.isRemote) = true;
  result.isExternal =
      overlaps(address, machine.external.base, machine.external.size) ||
      (machine.rom && overlaps(address, machine.rom->base, machine.rom->size));
  result.isDevice =
      machine.hasDevices() && address.isConstant() &&
      address.signedFirst() < 0 &&
      address.signedFirst() >= static_cast<int64_t>(Device::DmaSource);
  // A real board's own devices are taken to answer like its memory.
  result.isExternal |= !result.isOwn && !result.isRemote && !result.isDevice;
  return result;
}

Reach AddressMap::reach(const Value &address, unsigned core) const {
  auto stack = inStack(address);
  return reach(stack ? stacks[stack->first] : address.range, core);
}

std::optional<AddressMap::TransferTime>
AddressMap::timeOf(const Transfer &transfer, unsigned core,
                   bool isShared) const {
  Count rows = transfer.rows.range.bounds(false).max,
        bytes = transfer.rowBytes.range.bounds(false).max;
  Reach from = reach(transfer.source, core), to = reach(transfer.target, core);
  // A row lies within one memory.
  if (!from.isExternal || !to.isExternal)
    bytes = std::min(bytes, machine.local ? machine.local->size() : bytes);
  if (!machine.dma || product(rows, bytes) > maxTransferBytes)
    return std::nullopt;
  Count bursts =
      std::max<Count>(rows * divideCeil(bytes, Machine::Dma::burstBytes), 1);
  // A burst may lose a cycle to a bank, and take one from its core.
  Count each = 2 + (isShared ? rotationCycles : 0);
  bool mayLeave = transfer.rows.range.bounds(false).max > 1
                      ? reach(transfer.sourceBytes(), core).isRemote ||
                            reach(transfer.targetBytes(), core).isRemote
                      : from.isRemote || to.isRemote;
  return TransferTime{1 + machine.dma->setup +
                          burstCycles(machine, rows * bytes) + 1 +
                          bursts * each,
                      mayLeave ? 2 * bursts : 0};
}

} // namespace dspc::wcet

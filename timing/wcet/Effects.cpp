//===- Effects.cpp - What one instruction does, and what it waits for -----===//

#include "machines/Devices.h"
#include "timing/wcet/Executor.h"

using namespace llvm;
using dspc::isa::Op;

namespace dspc::wcet {

static constexpr uint16_t roundingModeCsr = 2, coreNumberCsr = 0xf14;
/// `slli x0, x0, 0x1f`, which stands before the `ebreak` of a semihosting call.
static constexpr uint64_t semihostingPrefix = 0x01f01013;

namespace {
struct Width {
  unsigned size = 0;
  bool isSigned = true, isStore = false;
};
} // namespace

/// The size is 0 for an instruction that does not touch memory.
static Width widthOf(Op op) {
  switch (op) {
  case Op::Lb:
  case Op::Lbu:
  case Op::Sb:
    return {1, op == Op::Lb, op == Op::Sb};
  case Op::Lh:
  case Op::Lhu:
  case Op::Sh:
    return {2, op == Op::Lh, op == Op::Sh};
  case Op::Lw:
  case Op::Lwu:
  case Op::Flw:
  case Op::LrW:
    return {4, op != Op::Lwu};
  case Op::Ld:
  case Op::Fld:
  case Op::LrD:
    return {8};
  case Op::Sw:
  case Op::Fsw:
  case Op::ScW:
    return {4, true, true};
  case Op::Sd:
  case Op::Fsd:
  case Op::ScD:
    return {8, true, true};
  default:
    if (op >= Op::AmoswapW && op <= Op::AmomaxuD)
      return {op < Op::AmoswapD ? 4U : 8U, true, true};
    return {};
  }
}

void Executor::delayOthers(Count cycles, const State &state) {
  addTo(ledger.sharedDelay,
        product(cycles, recursions ? endless : state.weight(region->counters)));
}

void Executor::addWait(Site site, Count cycles, const State &state) {
  ledger.addWait(site, cycles, weightOf(state));
  if (state.isPastBarrier)
    delayOthers(cycles, state);
}

/// As if the call waited for them first, and each byte were a row of its own.
void Executor::chargePending(NodeId first, const State &state) {
  const Machine &machine = subject.machine;
  uint64_t bytes = subject.annotations.pendingBytes().value_or(0);
  if (bytes == 0 || !machine.dma)
    return;
  const Value &zero = state.registers[0];
  Value anywhere = Value::unknown(machine.xlen);
  auto time =
      map.timeOf({anywhere, anywhere, zero.plus(1),
                  zero.plus(std::min<uint64_t>(bytes, INT32_MAX)), zero, zero},
                 0, /*isShared=*/false);
  if (!time)
    return report(graph.blockOf(first).address(),
                  "so many pending bytes have no bound");
  addWait({first, 0}, time->cycles + machine.dma->channels, state);
}

void Executor::fetch(NodeId node, const isa::Block &code, const State &state) {
  const Machine::Pipeline &rules = subject.machine.pipeline;
  if (state.isPastBarrier) {
    // Others may be waiting for this core. No result stalls it for longer than
    // its latency.
    Count cycles =
        rules.delaySlots + rules.takenBranchPenalty + rules.branchOperandDelay;
    for (const isa::Instruction &inst : code.instructions)
      cycles += rules.interlocks ? rules.latency(inst.latencyClass) : 1;
    delayOthers(cycles, state);
  }
  if (!icache)
    return;
  // The slots are fetched next whichever way the branch goes.
  const isa::Instruction &last = code.instructions.back();
  uint64_t end = last.next();
  for (unsigned slot = 0; last.hasDelaySlots() && slot < rules.delaySlots;
       ++slot)
    end += subject.decoder.decode(subject.program.bytesAt(end), end).size;
  unsigned index = 0, line = icache->cache.line;
  for (uint64_t at = alignDown(code.instructions[0].address, line); at < end;
       at += line) {
    Value address = state.registers[0].plus(at);
    icache->touch({node, index++}, address, map.reach(address, 0).isExternal,
                  weightOf(state));
  }
  work += index;
}

void Executor::charge(const Frame &frame, Site site, const Value &address,
                      unsigned size, bool isStore, const State &state) {
  const Machine &machine = subject.machine;
  Reach reach = map.reach(address, frame.context.core);
  Count cycles = reach.isRemote ? machine.local->remoteWait : 0;
  if (reach.isExternal && (isStore || !dcache))
    cycles = std::max<Count>(cycles, machine.external.wait);
  if (region && (reach.isExternal || reach.isRemote))
    cycles += map.rotation();
  if (region && reach.isRemote)
    delayOthers(1, state);
  addWait(site, cycles, state);
  if (!dcache || isStore)
    return;

  // Each depth of a recursion has its own frame.
  Value place = recursions && map.inStack(address)
                    ? Value::unknown(address.bits())
                    : address;
  // Of an address whose low bits are unknown, C's rules say that it is aligned.
  bool isAskew = address.range.first % size &
                 maskTrailingOnes<uint64_t>(address.range.knownLowBits());
  unsigned line = dcache->cache.line, lines = divideCeil(size, line);
  for (unsigned part = 0; part < lines + isAskew; ++part)
    dcache
        ->touch({site.node, Persistence::linesOfLoad * site.index + part},
                place.plus(std::min(part * line, size - 1)), reach.isExternal,
                weightOf(state))
        .isOptional |= part == lines;
  ++work;
}

void Executor::useDevice(const Frame &frame, Site site,
                         const isa::Instruction &inst, int64_t device,
                         State &state) {
  const Machine &machine = subject.machine;
  auto is = [&](Device some) { return device == static_cast<int64_t>(some); };
  if (is(Device::Wake)) {
    if (!region)
      report(inst.address,
             "it wakes another core, other than through dspc_fork");
    addWait(site,
            (machine.local ? machine.local->remoteWait : 0) + map.rotation(),
            state);
  }
  if (!is(Device::DmaStart) && !is(Device::DmaStart2d))
    return;
  const Value &zero = state.registers[0];
  auto read = [&](Device some) {
    return memory.load(state, zero.plus(static_cast<int64_t>(some)),
                       machine.xlen / 8, false);
  };
  Transfer transfer = {read(Device::DmaSource),
                       read(Device::DmaTarget),
                       state.registers[inst.rs2],
                       zero.plus(1),
                       zero,
                       zero};
  if (is(Device::DmaStart2d)) {
    transfer.rows = read(Device::DmaRows);
    transfer.sourcePitch = read(Device::DmaSourcePitch);
    transfer.targetPitch = read(Device::DmaTargetPitch);
  }
  memory.forget(state,
                transfer.target +
                    Value::within(transfer.extent(transfer.targetPitch)),
                1);
  // The core pays for all of it here, so a later wait finds it done.
  auto time = map.timeOf(transfer, frame.context.core, region.has_value());
  if (!time)
    return report(inst.address, "the size of this DMA transfer has no bound");
  addWait(site, time->cycles, state);
  if (region)
    delayOthers(time->landings, state);
}

Value Executor::access(const Frame &frame, Site site,
                       const isa::Instruction &inst, State &state) {
  auto [size, isSigned, isStore] = widthOf(inst.op);
  Value address = state.registers[inst.rs1].plus(inst.imm);
  state.noteAccess(address);
  if (hasWaits)
    charge(frame, site, address, size, isStore, state);
  Role role = frame.routine().role;
  // What a core waits for, another one writes.
  bool isPolled = polls(role) && !map.inStack(address);
  // Nothing has the chip at the entry, and mapped loops do not nest.
  if (outsiders.isClaim(address))
    return state.registers[0];
  ArrayRef<Exposure> exposures =
      frame.routine().blocks[site.node - frame.context.firstNode].exposures;
  Exposure exposure =
      frame.copiesVolatile && !isStore && inst.rs1 != isa::stackPointer
          ? Exposure::Volatile
      : exposures.empty() ? Exposure::None
                          : exposures[site.index];
  if (exposure != Exposure::None &&
      outsiders.mayHaveWritten(inst, exposure, address)) {
    outsiders.interfere(inst, memory, state);
    isPolled = true;
  }
  if (inst.isStore()) {
    if (!frame.routine().isLibrary && size >= 4)
      outsiders.noteStore(address, state.registers[inst.rs2]);
    memory.store(state, address, size, state.registers[inst.rs2]);
    if (address.isConstant() && map.reach(address, 0).isDevice)
      useDevice(frame, site, inst, address.range.signedFirst(), state);
  } else if (isStore) {
    memory.forget(state, address, size);
  } else if (inst.isLoad() && !isPolled) {
    return memory.load(state, address, size, isSigned);
  }
  if (!inst.rd || inst.rd >= isa::firstFloatRegister)
    return state.registers[0];
  return Value::within(Range::ofSize(address.bits(), size, isSigned));
}

void Executor::execute(const Frame &frame, Site site,
                       const isa::Instruction &inst, State &state) {
  bool writesInteger = inst.rd && inst.rd < isa::firstFloatRegister;
  const Value &zero = state.registers[0];
  if (widthOf(inst.op).size) {
    Value loaded = access(frame, site, inst, state);
    if (writesInteger)
      state.registers[inst.rd] = loaded;
  } else if (writesInteger && inst.csr == coreNumberCsr) {
    state.registers[inst.rd] = zero.plus(frame.context.core);
  } else if (writesInteger && inst.csr == roundingModeCsr) {
    state.registers[inst.rd] = Value::within(Range::between(zero.bits(), 0, 7));
  } else if (writesInteger) {
    state.registers[inst.rd] = arithmetic.compute(inst, state);
    if (inst.rd != isa::stackPointer && frame.routine().exposesFrame)
      memory.noteAddress(state.registers[inst.rd]);
  } else if (inst.op == Op::Ebreak &&
             subject.program.read(inst.address - 4, 4) == semihostingPrefix) {
    state.registers[10] = Value::unknown(zero.bits());
    memory.forgetAll(state);
  } else if (inst.op == Op::Ebreak || inst.op == Op::Ecall) {
    report(inst.address, "it traps, and trap handlers are not followed");
  } else if (inst.op == Op::Wfi &&
             !(region &&
               is_contained({Role::Waits, Role::Join}, frame.routine().role))) {
    report(inst.address, "it sleeps for an unknown time");
  }
}

} // namespace dspc::wcet

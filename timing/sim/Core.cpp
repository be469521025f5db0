//===- Core.cpp - What a core does rarely: hazards, traps, CSRs, atomics --===//

#include "timing/sim/Core.h"

#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;
using isa::Op;

Core::Core(const Machine &machine, unsigned id, const Memory &memory,
           Code &code, uint64_t entry, Stack stack, Races *races)
    : stack(stack), current(code.at(entry)), csrs(machine, id),
      pipeline(machine.pipeline), external(memory.external()),
      externalWait(machine.external.wait),
      misalignedJumpMask(machine.has("zca") ? 1 : 3), machine(machine),
      memory(memory), code(code), races(races), id(id) {
  readyAt.fill(INT32_MIN);
  if (machine.local)
    banks = *memory.find(machine.local->bankBase(id, 0), 1);
  if (machine.icache)
    icache.emplace(*machine.icache, externalWait);
  if (machine.dcache)
    dcache.emplace(*machine.dcache, externalWait);
}

Core::Access Core::accessElsewhere() {
  const Memory::Area *area = memory.find(requested.address, requested.size);
  if (!area || area->kind != Memory::Kind::Rom || requested.writes)
    return ask(requested);
  return {area->at(requested.address),
          externalCost(requested.address, requested.size, false)};
}

Core::Access Core::accessGranted(const Decoded &inst, const Request &request) {
  uint8_t *bytes = *std::exchange(granted, std::nullopt);
  // Someone may have rewritten the instruction while it waited.
  if (request.address != requested.address || request.size != requested.size ||
      request.writes != requested.writes)
    return ask(request);
  if (!bytes)
    raise(inst, request.writes ? Cause::StoreFault : Cause::LoadFault,
          request.address);
  else if (races && bytes != deviceBytes.data() && !checkAccess(inst, request))
    bytes = nullptr;
  return {bytes, 0};
}

bool Core::overflowsStack(const Decoded &inst, uint64_t value) const {
  constexpr isa::Register sp = isa::stackPointer;
  // Half of an address can lie anywhere.
  auto startsAddress = [](const Decoded *inst) {
    return inst && (inst->op == Op::Lui || inst->op == Op::Auipc);
  };
  auto loads = [](const Decoded *inst) {
    return inst->op >= Op::Lb && inst->op <= Op::Lwu;
  };
  if (values[sp] < stack.limit || values[sp] > stack.top ||
      startsAddress(writers[sp]) || startsAddress(&inst) || loads(&inst))
    return false;
  if (inst.rs1 == sp || inst.rs2 == sp)
    return true;
  // An array of variable length is set up in another register, as is a switch
  // to another stack.
  const Decoded *source = writers[inst.rs1 ? inst.rs1 : inst.rs2];
  return (source && source->rs1 == sp && !loads(source)) ||
         stack.limit - value <= stack.top - stack.limit;
}

uint64_t Core::callSite() {
  const Decoded *writer = writers[isa::returnAddress];
  if (writer && (writer->op == Op::Jal || writer->op == Op::Jalr))
    return writer->address;
  // The caller has restored `ra` for a tail call, so its own caller must do.
  uint64_t link = values[isa::returnAddress];
  for (unsigned size : {4, 2})
    if (isa::Instruction call = code.instructionAt(alignDown(link - size, 2));
        call.isJump() && call.next() == link)
      return call.address;
  return next().address;
}

std::optional<Hazard> Core::findHazard() {
  const Decoded &inst = next();
  if (!pipeline.interlocks) {
    struct {
      Hazard::Kind kind;
      uint8_t resource;
      int offset;
    } rules[] = {{Hazard::EarlyRead, inst.rs1, inst.operandDelay},
                 {Hazard::EarlyRead, inst.rs2, inst.operandDelay},
                 {inst.rs3 >= Divider ? Hazard::BusyUnit : Hazard::EarlyRead,
                  inst.rs3, 0},
                 {Hazard::EarlyWrite, inst.rd, 1 - inst.latency}};
    std::optional<Hazard> worst;
    for (auto [kind, resource, offset] : rules)
      if (int64_t missing = readyAt[resource] + offset - clock.position;
          missing > (worst ? worst->missing : 0))
        worst = {kind, writers[resource]->address, inst.address, resource,
                 static_cast<unsigned>(missing)};
    if (worst)
      return worst;
  }
  if (!(inst.attention & Decoded::BadSlot))
    return std::nullopt;
  Decoded *slot = current;
  do
    slot = code.resolve(slot->next());
  while (slot->isNop);
  return Hazard{Hazard::DelaySlot, inst.address, slot->address};
}

bool Core::wasCalledThrough(isa::Register link) const {
  const Decoded *writer = writers[link];
  return writer && (writer->op == Op::Jal || writer->op == Op::Jalr) &&
         readyAt[link] - writer->latency + 1 + pipeline.delaySlots ==
             clock.position;
}

bool Core::raise(const Decoded &inst, Cause cause, uint64_t value) {
  raised = {cause, inst.address, value};
  interruption = Event::Exception;
  return false;
}

bool Core::raiseIllegal(const Decoded &inst) {
  return raise(inst, Cause::IllegalInstruction,
               code.instructionAt(inst.address).encoding);
}

void Core::enterTrap() {
  csrs.enterTrap(raised);
  current = code.at(csrs.trapHandler());
  slotsLeft = 0;
}

bool Core::executeCsr(const Decoded &inst) {
  hasSideEffects = true;
  unsigned number = inst.imm & 0xfff, immediate = inst.imm >> 12;
  std::optional<uint64_t> old = csrs.read(number, counters());
  if (!old)
    return raiseIllegal(inst);
  *old &= maxUIntN(machine.xlen);
  // An instruction has one of the two, and the other is zero.
  uint64_t operand = values[inst.rs1] | immediate;
  bool replaces = inst.op == Op::Csrrw || inst.op == Op::Csrrwi,
       sets = inst.op == Op::Csrrs || inst.op == Op::Csrrsi;
  uint64_t updated = replaces ? operand
                     : sets   ? *old | operand
                              : *old & ~operand;
  if ((replaces || inst.rs1 || immediate) &&
      !csrs.write(number, updated, counters()))
    return raiseIllegal(inst);
  values[inst.rd] = *old;
  return true;
}

/// What an atomic, named by its 32-bit form, leaves in memory.
template <typename T> static T combine(Op op, T old, T operand) {
  using Signed = std::make_signed_t<T>;
  switch (op) {
  case Op::AmoaddW:
    return old + operand;
  case Op::AmoxorW:
    return old ^ operand;
  case Op::AmoandW:
    return old & operand;
  case Op::AmoorW:
    return old | operand;
  case Op::AmominW:
    return std::min<Signed>(old, operand);
  case Op::AmomaxW:
    return std::max<Signed>(old, operand);
  case Op::AmominuW:
    return std::min(old, operand);
  case Op::AmomaxuW:
    return std::max(old, operand);
  default:
    return operand;
  }
}

template <typename T> bool Core::executeAtomic(const Decoded &inst, Op op) {
  using namespace support::endian;
  uint64_t address = values[inst.rs1];
  bool loads = op == Op::LrW;
  if (address % sizeof(T))
    return raise(inst, loads ? Cause::MisalignedLoad : Cause::MisalignedStore,
                 address);
  T operand = values[inst.rs2];
  T changed = loads           ? 0
              : op == Op::ScW ? operand ^ T(reservedValue)
              : op == Op::AmoorW || op == Op::AmoxorW ? operand
              : op == Op::AmoandW                     ? ~operand
                                                      : ~T(0);
  Request request = {address, sizeof(T), !loads, /*atomic=*/true, changed};
  uint8_t *bytes = accessTogether(inst, request, /*banksAreFree=*/false).bytes;
  if (!bytes)
    return false;

  T old = read<T, endianness::little>(bytes);
  uint64_t result = SignExtend64<sizeof(T) * 8>(old) & maxUIntN(machine.xlen);
  bool stores = !loads;
  if (loads) {
    reservation = address;
    reservedValue = old;
  } else if (op == Op::ScW) {
    // As in QEMU, another core's store shows in the value alone.
    stores = std::exchange(reservation, std::nullopt) == address &&
             (machine.cores == 1 || old == T(reservedValue));
    result = !stores;
  }
  if (stores) {
    write<T, endianness::little>(bytes, combine<T>(op, old, operand));
    code.noteWrite(address, sizeof(T));
  }
  values[inst.rd] = result;
  return true;
}

bool Core::executeAtomic(const Decoded &inst) {
  constexpr int toDouble =
      to_underlying(Op::AmoswapD) - to_underlying(Op::AmoswapW);
  static_assert(to_underlying(Op::AmomaxuW) + toDouble ==
                to_underlying(Op::AmomaxuD));
  if (inst.op == Op::LrD || inst.op == Op::ScD)
    return executeAtomic<uint64_t>(inst,
                                   inst.op == Op::LrD ? Op::LrW : Op::ScW);
  if (inst.op >= Op::AmoswapD)
    return executeAtomic<uint64_t>(
        inst, static_cast<Op>(to_underlying(inst.op) - toDouble));
  return executeAtomic<uint32_t>(inst, inst.op);
}

//===- Messages.cpp - What went wrong, in the program's own terms ---------===//

#include "timing/sim/Messages.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

Messages::Messages(const Machine &machine, const isa::Program &program,
                   const Memory &memory, const Code &code)
    : machine(machine), program(program), memory(memory), code(code) {
  copy_if(program.symbols(), std::back_inserter(objects),
          [](const isa::Symbol &symbol) { return symbol.size != 0; });
}

std::string Messages::instruction(uint64_t address) const {
  std::string text = formatv("{0:x8}: {1}", address,
                             memory.find(address, 2) ? code.textAt(address)
                                                     : "(outside memory)");
  if (program.functionAt(address) || program.sourceLine(address).line != 0)
    text += "  in " + program.describe(address);
  return text;
}

std::string Messages::line(uint64_t address) const {
  return "\n  " + instruction(address);
}

std::string Messages::lineOnCore(unsigned core, uint64_t address) const {
  return "\n  " + onCore(core, instruction(address));
}

std::string Messages::onCore(unsigned core, const std::string &message) const {
  return machine.cores > 1 ? formatv("core {0}: {1}", core, message).str()
                           : message;
}

std::string Messages::calledFrom(Core &core) const {
  uint64_t site = core.callSite();
  if (core.zone == Zone::Program || site == core.next().address)
    return "";
  return "\n    called from " + program.describe(site);
}

std::pair<const isa::Symbol *, uint64_t>
Messages::objectAt(uint64_t address) const {
  auto after = partition_point(objects, [&](const isa::Symbol &object) {
    return object.address <= address;
  });
  if (after != objects.begin() && address - after[-1].address < after[-1].size)
    return {&after[-1], address - after[-1].address};
  // Buffers and pieces have their symbols in the banks of core 0.
  const Memory::Area *area = memory.find(address, 1);
  if (area && area->core != 0)
    return objectAt(address - area->core * machine.local->stride);
  return {nullptr, 0};
}

std::string Messages::nameOfData(uint64_t address) const {
  if (const isa::Symbol *object = objectAt(address).first)
    return object->name.str();
  const Memory::Area *area = memory.find(address, 1);
  return area ? area->name() : "no memory";
}

std::string Messages::describeData(uint64_t address) const {
  auto [object, offset] = objectAt(address);
  std::string name = nameOfData(address);
  if (offset)
    name += formatv("+{0:x}", offset);
  if (const Memory::Area *area = memory.find(address, 1); object && area)
    name += ", in " + area->name();
  return formatv("{0:x8} ({1})", address, name);
}

std::string Messages::describe(const Race &race) const {
  auto [address, earlier, later] = race;
  auto who = [](const Race::Side &side) -> std::string {
    if (side.transfer)
      return formatv("transfer {0} of core {1}", side.transfer, side.core);
    return formatv("core {0}", side.core);
  };
  auto does = [](const Race::Side &side) {
    return side.writes ? "writes" : "reads";
  };
  std::string what;
  if (earlier.core == later.core)
    what = formatv("{0} before its wait: {1} {2} {3}, but has not seen the end "
                   "of its transfer {4}, which {5} there",
                   earlier.writes ? "buffer touched" : "source written",
                   who(later), does(later), describeData(address),
                   earlier.transfer, does(earlier));
  else
    what = formatv("data race on {0}: {1} {2} it and {3} {4} it, with nothing "
                   "to order them",
                   describeData(address), who(earlier), does(earlier),
                   who(later), does(later));
  return what + lineOnCore(earlier.core, earlier.instruction) +
         lineOnCore(later.core, later.instruction);
}

std::string Messages::describeOverflow(Core &core) const {
  auto [limit, top] = core.stack;
  uint64_t pointer = core.value(isa::stackPointer);
  return locate(formatv("stack overflow: sp is {0:x8}, {1} bytes below the "
                        "stack of {2} bytes at {3:x8}",
                        pointer, limit - pointer, top - limit, limit),
                core.next().address);
}

std::string Messages::locate(const Twine &what, uint64_t address) const {
  return what.str() + line(address);
}

std::string Messages::describe(const Hazard &hazard, uint64_t cycle) const {
  std::string early = formatv("{0} instruction{1} too early", hazard.missing,
                              hazard.missing == 1 ? "" : "s");
  std::string what;
  switch (hazard.kind) {
  case Hazard::EarlyRead:
    what =
        formatv("{0} is read {1}", isa::registerName(hazard.resource), early);
    break;
  case Hazard::EarlyWrite:
    what = formatv("{0} is written again {1}",
                   isa::registerName(hazard.resource), early);
    break;
  case Hazard::BusyUnit:
    what = formatv("the {0}divider is used again {1}",
                   hazard.resource == FloatDivider ? "floating-point " : "",
                   early);
    break;
  case Hazard::DelaySlot:
    what = "a delay slot holds no NOP";
    break;
  }
  return formatv("hazard in cycle {0}: {1}{2}{3}", cycle, what,
                 line(hazard.first), line(hazard.second));
}

std::string Messages::whyIllegal(const Core &core, uint64_t address) const {
  isa::Instruction inst = code.instructionAt(address);
  if (inst.op == isa::Op::Illegal)
    return "";
  if (std::optional<std::string> why = code.whyUnsupported(address))
    return ": it " + *why;
  // The floating-point CSRs have the numbers 1 to 3.
  bool isCsr = inst.extension == "zicsr",
       isFloat = !isCsr || (machine.has("f") && inst.csr >= 1 && inst.csr <= 3);
  if (!isFloat)
    return formatv(": CSR {0:x3} is absent or read-only", inst.csr);
  return core.floatIsOn() ? ": frm holds no valid rounding mode"
                          : ": mstatus.FS has floating point switched off";
}

std::string Messages::describeException(const Core &core) const {
  auto [cause, address, value] = core.exception();
  auto outside = [&](StringRef what) -> std::string {
    return formatv("{0} {1:x8}, outside memory ({2})", what, value,
                   memory.describe());
  };
  switch (cause) {
  case Cause::IllegalInstruction:
    return locate("illegal instruction" + whyIllegal(core, address), address);
  case Cause::LoadFault:
    return locate(outside("load from"), address);
  case Cause::StoreFault:
    if (machine.rom && machine.rom->contains(value))
      return locate(formatv("store to {0:x8}, which is rom", value), address);
    return locate(outside("store to"), address);
  case Cause::FetchFault:
    if (const Decoded *jump = core.lastJump();
        jump && jump->target && jump->target->address == address)
      return locate(outside("jump to"), jump->address);
    return outside("instruction fetch from");
  case Cause::MisalignedJump:
    return locate(formatv("jump to the misaligned address {0:x8}", value),
                  address);
  case Cause::MisalignedLoad:
  case Cause::MisalignedStore:
    return locate(
        formatv("atomic access to the misaligned address {0:x8}", value),
        address);
  case Cause::Breakpoint:
    return locate("breakpoint with no trap handler", address);
  case Cause::EnvironmentCall:
    return locate("ecall with no trap handler", address);
  }
  llvm_unreachable("unknown cause");
}

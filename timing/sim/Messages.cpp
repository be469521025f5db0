//===- Messages.cpp - What went wrong, in the program's own terms ---------===//

#include "timing/sim/Messages.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

std::string Messages::line(uint64_t address) const {
  std::string text = formatv("\n  {0:x8}: {1}", address,
                             memory.find(address, 2) ? code.textAt(address)
                                                     : "(outside memory)");
  if (program.functionAt(address) || program.sourceLine(address))
    text += "  in " + program.describe(address);
  return text;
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

//===- Outsiders.cpp - What interrupts, devices and other cores may write -===//

#include "timing/wcet/Outsiders.h"

#include "machines/Banks.h"
#include "machines/Devices.h"

using namespace llvm;

namespace dspc::wcet {

Outsiders::Outsiders(const Subject &subject, const AddressMap &map)
    : subject(subject), map(map),
      claim(subject.program.addressOf(claimSymbol)) {
  copy_if(subject.program.symbols(), std::back_inserter(variables),
          [](const isa::Symbol &symbol) {
            return symbol.kind == isa::Symbol::Object && symbol.size != 0;
          });
}

const isa::Symbol *Outsiders::variableAt(uint64_t address) const {
  auto after = partition_point(variables, [&](const isa::Symbol &symbol) {
    return symbol.address <= address;
  });
  return after != variables.begin() &&
                 address - after[-1].address < after[-1].size
             ? &after[-1]
             : nullptr;
}

bool Outsiders::isStable(const isa::Instruction &inst) {
  auto [known, isNew] = stableCode.try_emplace(inst.address);
  if (isNew)
    known->second = subject.annotations.isStable(inst.address);
  return known->second;
}

/// Literals and jump tables have no names, and nobody tunes a table of code.
bool Outsiders::isTrustedConstant(const Value &address) const {
  const isa::Program &program = subject.program;
  uint64_t start =
      address.range.isUnbounded() ? address.offset : address.range.first;
  const isa::Section *section = program.sectionAt(start);
  return section && !section->writable &&
         (!variableAt(start) ||
          program.isExecutable(
              program.read(start, program.xlen() / 8).value_or(1) & ~1ULL));
}

bool Outsiders::mayHaveWritten(const isa::Instruction &inst, Exposure exposure,
                               const Value &address) {
  auto [first, last] = address.range.bounds(false);
  if (isStable(inst) ||
      any_of(subject.annotations.stableVariables(), [&](auto stable) {
        return stable.first <= first && last <= stable.second;
      }))
    return false;
  if (exposure == Exposure::Foreign) {
    if (map.inStack(address) ? !isStackOut || inst.rd == isa::returnAddress
                             : isTrustedConstant(address))
      return false;
    hasDistrusted = true;
  } else if (const isa::Symbol *variable = variableAt(first)) {
    lost.insert(variable->name);
  }
  return true;
}

void Outsiders::interfere(const isa::Instruction &inst, const Memory &memory,
                          State &state) {
  if (isStable(inst))
    return;
  uint64_t next = 0;
  for (auto [first, last] : subject.annotations.stableVariables()) {
    if (next < first)
      state.globals.erase(next, first - 1);
    next = std::max(next, last + 1);
  }
  // Each core has the registers of its devices to itself.
  state.globals.erase(
      next, subject.program.wrap(static_cast<int64_t>(Device::DmaSource) - 1));
  if (isStackOut)
    memory.forgetFrames(state);
}

void Outsiders::noteStore(const Value &address, const Value &value) {
  if (isStackOut || map.inStack(address))
    return;
  // Where paths have met, only its range may be left of a pointer.
  isStackOut = (!value.terms().empty() &&
                value.terms().front().symbol <= lastStackSymbol) ||
               (value.range.span < maxUIntN(value.bits()) / 2 &&
                map.mayBeInKnownStack(value.range));
}

} // namespace dspc::wcet

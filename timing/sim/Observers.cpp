//===- Observers.cpp - Measuring, profiling and tracing a core ------------===//

#include "timing/sim/Observers.h"

#include "llvm/Support/Format.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

void Stopwatch::visit(Core &core) {
  if (core.inDelaySlot())
    return;
  // A recursive call may have the same return address, but a deeper stack.
  uint64_t address = core.next().address;
  bool unwound = open && core.value(isa::stackPointer) >= open->stackPointer;
  if (unwound && address == open->returnAddress) {
    ++measurement.calls;
    measurement.total.addSpan(open->start, core.counters());
    measurement.usage.addSpan(open->usage, readUsage());
    if (timeline)
      timeline->addCall(open->start.cycles(), core.cycles());
    measurement.maxCycles =
        std::max(measurement.maxCycles, core.cycles() - open->start.cycles());
    open.reset();
  }
  if (address != entry)
    return;
  // A loop or a tail call that leads back here is part of the open call. A new
  // call from no deeper shows that a longjmp has left that one.
  if (open && unwound && core.wasCalledThrough(isa::returnAddress)) {
    ++measurement.unfinished;
    open.reset();
  }
  if (open)
    return;
  isa::Register link = core.wasCalledThrough(isa::alternateLink)
                           ? isa::alternateLink
                           : isa::returnAddress;
  open = {alignDown(core.value(link), 2), core.value(isa::stackPointer),
          core.counters(), readUsage()};
  // Routines that save registers return with a deeper stack, and never recur.
  if (link == isa::alternateLink)
    open->stackPointer = 0;
  code.watch(open->returnAddress);
}

Measurement Stopwatch::finish() const {
  Measurement result = measurement;
  result.unfinished += open.has_value();
  return result;
}

Profiler::Function &Profiler::functionAt(uint64_t address) {
  const isa::Symbol *symbol = program.functionAt(address);
  uint64_t entry = symbol ? symbol->address : UINT64_MAX;
  Function function = {entry, {}};
  function.profile.name = symbol ? symbol->name : "(no symbol)";
  return functions.try_emplace(entry, std::move(function)).first->second;
}

void Profiler::charge(const Core &core) {
  if (running)
    running->profile.self.addSpan(since, core.counters());
  since = core.counters();
}

void Profiler::visit(Core &core) {
  // A delay slot is its branch's, even beyond the end of the function.
  if (core.inDelaySlot())
    return;
  const Decoded &inst = core.next();
  Function *&function = owners[&inst];
  if (!function)
    function = &functionAt(inst.address);
  if (inst.address == function->entry &&
      (function != running || core.wasCalledThrough(isa::returnAddress)))
    ++function->profile.calls;
  if (function != running) {
    charge(core);
    running = function;
  }
}

void Profiler::finish(const Core &core, FunctionProfiles &sums) {
  charge(core);
  for (const auto &[entry, function] : functions) {
    FunctionProfile &sum = sums[entry];
    sum.name = function.profile.name;
    sum.calls += function.profile.calls;
    sum.self.addSpan({}, function.profile.self);
  }
}

std::vector<FunctionProfile>
sim::mostCyclesFirst(const FunctionProfiles &profiles) {
  std::vector<FunctionProfile> sorted;
  append_range(sorted, make_second_range(profiles));
  stable_sort(sorted, [](const FunctionProfile &a, const FunctionProfile &b) {
    return a.self.cycles() > b.self.cycles();
  });
  return sorted;
}

void Tracer::before(Core &core) {
  inst = core.next();
  text = inst.size ? code.textAt(inst.address) : "(outside memory)";
  start = core.counters();
}

void Tracer::after(Core &core, Event event) {
  const isa::Symbol *previous =
      std::exchange(function, program.functionAt(inst.address));
  if (function != previous)
    os << prefix << program.describe(inst.address) << ":\n";

  Counters cost;
  cost.addSpan(start, core.counters());
  std::string line;
  raw_string_ostream out(line);
  out << format_decimal(start.cycles(), 10) << "  "
      << format_hex_no_prefix(inst.address, 8) << "  "
      << left_justify(text, 30);
  if (event == Event::None && inst.rd != Discarded)
    out << "  " << isa::registerName(inst.rd) << '='
        << format_hex(core.value(inst.rd),
                      2 + (inst.rd < isa::firstFloatRegister ? xlen : 64) / 4);
  for (auto [name, cycles] : {std::pair("stall", cost.stalls),
                              {"wait", cost.waits},
                              {"penalty", cost.penalties}})
    if (cycles)
      out << "  " << name << '=' << cycles;
  os << prefix << StringRef(line).rtrim() << '\n';
}

//===- StaleValues.cpp - What an early reader gets ------------------------===//

#include "timing/sim/StaleValues.h"

using namespace llvm;
using namespace dspc::sim;

uint64_t StaleValues::History::valueAt(int64_t position) const {
  for (const Write &write : reverse(inFlight))
    if (write.arrival <= position)
      return write.value;
  return settled;
}

void StaleValues::History::settle(int64_t position) {
  settled = valueAt(position);
  erase_if(inFlight, [&](Write write) { return write.arrival <= position; });
}

Event StaleValues::step(Core &core, const Window &window) {
  const Decoded inst = core.next();
  int64_t position = core.position();
  SmallVector<std::pair<uint8_t, uint64_t>, 3> latest;
  for (uint8_t reg : {inst.rs1, inst.rs2, inst.rs3})
    if (reg < isa::numRegisters)
      latest.emplace_back(reg, core.value(reg));
  for (uint8_t reg : make_first_range(latest))
    core.value(reg) = histories[reg].valueAt(position - inst.operandDelay);

  Event event = core.step(window);
  bool wrote = event == Event::None && inst.rd != Discarded;
  for (auto [reg, value] : latest)
    if (!wrote || reg != inst.rd)
      core.value(reg) = value;
  if (!wrote)
    return event;

  History &history = histories[inst.rd];
  history.settle(position - longestOperandDelay);
  // Of two writes that arrive together, the older one stays.
  Write write = {position + inst.latency, core.value(inst.rd)};
  history.inFlight.insert(partition_point(history.inFlight,
                                          [&](Write other) {
                                            return other.arrival <
                                                   write.arrival;
                                          }),
                          write);
  return event;
}

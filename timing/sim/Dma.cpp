//===- Dma.cpp - One core's DMA engine: its registers and its queue -------===//

#include "timing/sim/Dma.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

static constexpr uint64_t rateScale = 1'000'000;

DmaEngine::DmaEngine(const Machine &machine, const Memory &memory)
    : machine(machine), memory(memory),
      rate(machine.dma ? std::llround(machine.dma->bytesPerCycle * rateScale)
                       : 0) {}

uint64_t DmaEngine::read(Device reg) const {
  switch (reg) {
  case Device::DmaSource:
    return source;
  case Device::DmaTarget:
    return target;
  case Device::DmaRows:
    return rows;
  case Device::DmaSourcePitch:
    return sourcePitch;
  case Device::DmaTargetPitch:
    return targetPitch;
  case Device::DmaStarted:
    return started;
  case Device::DmaDone:
    return completed();
  default:
    return 0;
  }
}

void DmaEngine::write(Device reg, uint64_t value) {
  switch (reg) {
  case Device::DmaSource:
    source = value;
    break;
  case Device::DmaTarget:
    target = value;
    break;
  case Device::DmaRows:
    rows = value;
    break;
  case Device::DmaSourcePitch:
    sourcePitch = value;
    break;
  case Device::DmaTargetPitch:
    targetPitch = value;
    break;
  default:
    break;
  }
}

Error DmaEngine::checkRows(Transfer &transfer) const {
  for (uint64_t row = 0; row < transfer.rows; ++row) {
    for (bool writes : {false, true}) {
      uint64_t address =
          writes ? transfer.targetRow(row) : transfer.sourceRow(row);
      const Memory::Area *area = memory.find(address, transfer.rowBytes);
      if (area && area->kind == Memory::Kind::Local)
        transfer.visited |= uint64_t(1) << area->core;
      if (area && !(writes && area->kind == Memory::Kind::Rom))
        continue;
      return createStringError(
          formatv("{0}a transfer {1} {2} bytes at {3:x8}, {4}",
                  transfer.rows > 1 ? formatv("row {0} of ", row).str() : "",
                  writes ? "writes" : "reads", transfer.rowBytes, address,
                  area ? "which is rom"
                       : "outside memory (" + memory.describe() + ")"));
    }
    // With a pitch of 0, no row of an absurd count would ever leave memory.
    if (row == 0 && transfer.rows > memory.size() / transfer.rowBytes)
      return createStringError(
          formatv("a transfer of {0} rows of {1} bytes is larger than memory",
                  transfer.rows, transfer.rowBytes));
  }
  return Error::success();
}

Error DmaEngine::start(Device reg, uint64_t rowBytes, uint64_t now) {
  if (!machine.dma)
    return createStringError("a transfer starts, but the machine has no 'dma'");
  Transfer transfer = {.number = started + 1,
                       .source = source,
                       .target = target,
                       .rowBytes = rowBytes,
                       .rows = reg == Device::DmaStart2d ? rows : 1,
                       .sourcePitch = SignExtend64(sourcePitch, machine.xlen),
                       .targetPitch = SignExtend64(targetPitch, machine.xlen),
                       .started = now,
                       .ready = now + 1 + machine.dma->setup};
  if (!transfer.rowBytes || !transfer.rows)
    transfer.rowBytes = transfer.rows = 0;
  if (Error error = checkRows(transfer))
    return error;
  ++started;
  queue.push_back(transfer);
  return Error::success();
}

uint64_t DmaEngine::cyclesFor(uint64_t bytes) const {
  return divideCeil(bytes * rateScale, rate);
}

Burst DmaEngine::nextBurst() const {
  const Transfer &transfer = queue.front();
  unsigned bytes =
      std::min(Machine::Dma::burstBytes, transfer.rowBytes - column);
  // Rounding the running total is what carries the fractions.
  unsigned cycles =
      cyclesFor(row * transfer.rowBytes + column + bytes) - cyclesUsed;
  return {transfer.sourceRow(row) + column, transfer.targetRow(row) + column,
          bytes, cycles};
}

std::optional<Transfer> DmaEngine::finishBurst(const Burst &burst) {
  cyclesUsed += burst.cycles;
  column += burst.bytes;
  if (column < queue.front().rowBytes)
    return std::nullopt;
  column = 0;
  if (++row < queue.front().rows)
    return std::nullopt;
  row = cyclesUsed = 0;
  Transfer done = queue.front();
  queue.pop_front();
  return done;
}

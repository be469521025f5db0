//===- Simulator.cpp - Run a program on a machine, cycle by cycle ---------===//

#include "timing/sim/Simulator.h"

#include "timing/sim/Chip.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

/// Checks that `size` bytes at `address` exist, and starts them with
/// `contents`. They may span memories that touch.
static Error place(const Machine &machine, const Memory &memory,
                   uint64_t address, uint64_t size,
                   ArrayRef<uint8_t> contents) {
  for (uint64_t done = 0; done < size;) {
    uint64_t at = address + done;
    const Memory::Area *area = memory.find(at, 1);
    if (!area)
      return createStringError(
          formatv("the program does not fit {0}: it needs {1} bytes at {2:x}, "
                  "and the machine has {3}",
                  machine.name, size, address, memory.describe()));
    uint64_t part = std::min(size - done, area->base + area->size - at);
    ArrayRef<uint8_t> bytes = contents.take_front(part);
    copy(bytes, area->at(at));
    contents = contents.drop_front(bytes.size());
    done += part;
  }
  return Error::success();
}

Expected<Result> sim::simulate(const Machine &machine,
                               const isa::Program &program,
                               const Options &options) {
  if (options.frequency == 0)
    return createStringError("the frequency must not be zero");
  if (options.measure) {
    std::optional<uint64_t> entry = program.addressOf(*options.measure);
    const isa::Section *section = entry ? program.sectionAt(*entry) : nullptr;
    if (!entry || *entry % 2 || !section || !section->executable)
      return createStringError("cannot measure '" + *options.measure +
                               "': the program has no such function; it may "
                               "have been inlined, or its name stripped");
  }
  if (program.entry() % (machine.has("zca") ? 2 : 4))
    return createStringError(
        formatv("the entry point {0:x} is misaligned", program.entry()));

  Expected<std::unique_ptr<Memory>> memory = Memory::create(machine);
  if (!memory)
    return memory.takeError();
  for (const isa::Segment &segment : program.segments()) {
    if (Error error =
            place(machine, **memory, segment.address, segment.size, {}))
      return error;
    if (Error error = place(machine, **memory, segment.loadAddress,
                            segment.bytes.size(), segment.bytes))
      return error;
  }
  return Chip(machine, program, options, **memory).run();
}

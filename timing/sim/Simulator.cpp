//===- Simulator.cpp - Run a program on a machine, cycle by cycle ---------===//

#include "timing/sim/Simulator.h"

#include "timing/sim/Chip.h"

#include "llvm/Support/FileSystem.h"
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

static Error load(const Machine &machine, const isa::Program &program,
                  const Memory &memory, const isa::Segment &segment) {
  if (Error error = place(machine, memory, segment.address, segment.size, {}))
    return error;
  if (!machine.rom || machine.rom->contains(segment.loadAddress))
    return place(machine, memory, segment.loadAddress, segment.bytes.size(),
                 segment.bytes);
  for (auto [offset, byte] : enumerate(segment.bytes))
    if (const isa::Section *section =
            byte == 0 ? nullptr : program.sectionAt(segment.address + offset))
      return createStringError(
          formatv("{0} boots from its rom alone, and the contents of '{1}' are "
                  "not there; load that section with 'AT> rom'",
                  machine.name, section->name));
  return Error::success();
}

Expected<Result> sim::simulate(const Machine &machine,
                               const isa::Program &program,
                               const Options &options) {
  if (options.frequency == 0)
    return createStringError("the frequency must not be zero");
  for (const std::string &folder : options.writableFolders)
    if (!sys::fs::is_directory(folder))
      return createStringError("cannot allow writes below '" + folder +
                               "': it is no folder");
  if (options.measure)
    if (Error error = program.functionCalled(*options.measure).takeError())
      return createStringError("cannot measure '" + *options.measure +
                               "': " + toString(std::move(error)));
  if (program.entry() % (machine.has("zca") ? 2 : 4))
    return createStringError(
        formatv("the entry point {0:x} is misaligned", program.entry()));

  Expected<std::unique_ptr<Memory>> memory = Memory::create(machine);
  if (!memory)
    return memory.takeError();
  if (machine.rom && !machine.rom->contains(program.entry()))
    return createStringError(formatv(
        "{0} boots from its rom, and the entry point {1:x} is not there",
        machine.name, program.entry()));
  for (const isa::Segment &segment : program.segments())
    if (Error error = load(machine, program, **memory, segment))
      return error;
  return Chip(machine, program, options, **memory).run();
}

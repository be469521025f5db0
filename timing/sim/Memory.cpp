//===- Memory.cpp - The contents of a machine's memories ------------------===//

#include "timing/sim/Memory.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <sys/mman.h>

using namespace llvm;
using namespace dspc::sim;

std::string Memory::Area::name() const {
  if (kind == Kind::Local)
    return formatv("core {0}'s banks", core);
  return kind == Kind::Rom ? "rom" : "external memory";
}

Expected<std::unique_ptr<Memory>> Memory::create(const Machine &machine) {
  std::vector<Area> wanted = {{Kind::External, 0, machine.external.base,
                               machine.external.size, nullptr}};
  if (machine.rom)
    wanted.push_back(
        {Kind::Rom, 0, machine.rom->base, machine.rom->size, nullptr});
  for (unsigned core = 0; machine.local && core < machine.cores; ++core)
    wanted.push_back({Kind::Local, core, machine.local->bankBase(core, 0),
                      machine.local->size(), nullptr});

  std::unique_ptr<Memory> memory(new Memory);
  for (Area area : wanted) {
    // LLVM's mapping reserves swap space, which fails for a large machine.
    void *bytes = mmap(nullptr, area.size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
      return createStringError(formatv("cannot map the {0} bytes of {1}: {2}",
                                       area.size, area.name(),
                                       errnoAsErrorCode().message()));
    area.bytes = static_cast<uint8_t *>(bytes);
    memory->areas.push_back(area);
  }
  return memory;
}

Memory::~Memory() {
  for (const Area &area : areas)
    munmap(area.bytes, area.size);
}

uint64_t Memory::size() const {
  uint64_t sum = 0;
  for (const Area &area : areas)
    sum += area.size;
  return sum;
}

std::string Memory::describe() const {
  std::vector<std::string> parts;
  for (const Area &area : areas)
    if (area.core == 0)
      parts.push_back(formatv("{0} at {1:x}-{2:x}", area.name(), area.base,
                              area.base + area.size - 1));
  if (unsigned others = areas.back().core)
    parts.push_back(formatv("the banks of {0} more", others));
  return join(parts, ", ");
}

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

/// Maps one filled file again and again, so that a page still costs nothing
/// until it is written. The middle of a memory above 1 GiB stays zero.
static std::error_code fillWithJunk(const Memory::Area &area) {
  constexpr uint64_t leastTile = 64 << 10, maxTiles = 256, maxBytes = 1 << 30;
  uint64_t tile =
      alignTo(divideCeil(std::min(area.size, maxBytes), maxTiles), leastTile);
  int file = memfd_create("junk", MFD_CLOEXEC);
  if (file < 0)
    return errnoAsErrorCode();
  raw_fd_ostream os(file, /*shouldClose=*/true, /*unbuffered=*/true);
  std::string junk(leastTile, static_cast<char>(Memory::junk));
  for (uint64_t done = 0; done < tile; done += leastTile)
    os << junk;
  if (std::error_code problem = os.error()) {
    os.clear_error();
    return problem;
  }
  for (uint64_t offset = 0; offset < area.size; offset += tile) {
    if (offset == maxBytes / 2 && area.size > maxBytes)
      offset = alignDown(area.size - maxBytes / 2, tile);
    if (mmap(area.bytes + offset, std::min(tile, area.size - offset),
             PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
             file, 0) == MAP_FAILED)
      return errnoAsErrorCode();
  }
  return {};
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
    if (machine.rom && area.kind != Kind::Rom)
      if (std::error_code problem = fillWithJunk(area))
        return createStringError(
            formatv("cannot fill {0}: {1}", area.name(), problem.message()));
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

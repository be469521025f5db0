//===- Memory.h - The contents of a machine's memories --------------------===//

#ifndef DSPC_TIMING_SIM_MEMORY_H
#define DSPC_TIMING_SIM_MEMORY_H

#include "machines/Machine.h"

#include <memory>

namespace dspc::sim {

/// What all cores share. It knows where an address lies, and leaves the cost of
/// reaching it to the core that asks.
class Memory {
public:
  enum class Kind : uint8_t { External, Rom, Local };

  struct Area {
    Kind kind;
    /// Whose banks these are, if they are local.
    unsigned core;
    uint64_t base, size;
    uint8_t *bytes;

    bool holds(uint64_t address, uint64_t length) const {
      return address - base < size && length <= size - (address - base);
    }
    std::string name() const;
    uint8_t *at(uint64_t address) const { return bytes + (address - base); }
  };

  /// What each byte of RAM holds when a machine with a rom is switched on.
  static constexpr uint8_t junk = 0xa5;

  /// Otherwise all zeros. The host provides a page when it is first touched.
  static llvm::Expected<std::unique_ptr<Memory>> create(const Machine &machine);

  Memory(const Memory &) = delete;
  Memory &operator=(const Memory &) = delete;
  ~Memory();

  /// The area that holds all of these bytes, or null.
  const Area *find(uint64_t address, uint64_t length) const {
    for (const Area &area : areas)
      if (area.holds(address, length))
        return &area;
    return nullptr;
  }

  const Area &external() const { return areas.front(); }
  /// Of all areas together.
  uint64_t size() const;

  /// Lists the areas with their addresses, for an error.
  std::string describe() const;

private:
  Memory() = default;

  std::vector<Area> areas;
};

} // namespace dspc::sim

#endif

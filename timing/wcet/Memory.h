//===- Memory.h - What loads and stores do to a state ---------------------===//

#ifndef DSPC_TIMING_WCET_MEMORY_H
#define DSPC_TIMING_WCET_MEMORY_H

#include "timing/wcet/AddressMap.h"
#include "timing/wcet/State.h"

#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace dspc::wcet {

class Memory {
public:
  Memory(const isa::Program &program, const AddressMap &map)
      : program(program), map(map) {}

  Value load(State &state, const Value &address, unsigned size, bool isSigned);
  void store(State &state, const Value &address, unsigned size,
             const Value &value) const;
  /// Something unknown is written to `size` bytes at `address`.
  void forget(State &state, const Value &address, unsigned size) const;
  /// The same for every place that a pointer can lead to.
  void forgetAll(State &state) const;
  /// The same for those in the stacks.
  void forgetFrames(State &state) const {
    forgetInFrames(state, 0, UINT64_MAX);
  }

  /// The values of `loaded`, if it comes from a constant table of addresses.
  std::optional<std::vector<uint64_t>> choices(const Value &loaded) const;

  /// If it comes from such a table by any index: the entry for the index 0.
  std::optional<uint64_t> firstChoice(const Value &loaded) const;

  /// A store whose address is not exactly known spares the frames that no
  /// pointer leads into.
  void enterFrame(const Value &stackPointer, uint64_t exposedBytes);
  void leaveFrame() { frames.pop_back(); }
  /// Notes an address that the current function computes from its stack
  /// pointer, since that may be one of an argument in its caller's frame.
  void noteAddress(const Value &address);
  void forgetBelow(State &state, const Value &stackPointer) const;

private:
  struct Frame {
    /// The key above its highest byte.
    uint64_t top;
    uint64_t exposedBytes;
    bool exposesCaller = false;
  };
  struct Table {
    Symbol symbol = 0;
    Range addresses;
    uint64_t start = 0;
    unsigned size = 0;
    bool isSigned = false;
  };

  /// The first and the last key under which the stack's cells may have it.
  std::optional<std::pair<uint64_t, uint64_t>>
  stackKeys(const Value &address) const;
  void forgetInFrames(State &state, uint64_t first, uint64_t last) const;
  std::optional<uint64_t> readConstant(uint64_t address, unsigned size,
                                       bool isSigned) const;
  std::optional<Range> readConstants(const Range &addresses, unsigned size,
                                     bool isSigned);
  const Table *tableOf(const Value &loaded) const;
  std::optional<Value> loadFromTable(const Value &address, unsigned size,
                                     bool isSigned);

  const isa::Program &program;
  const AddressMap &map;
  std::vector<Frame> frames;
  /// What `readConstants` has found.
  llvm::DenseMap<std::tuple<uint64_t, uint64_t, unsigned, unsigned>,
                 std::optional<Range>>
      contents;
  /// The latest ones, by their symbols' low bits.
  std::vector<Table> tables = std::vector<Table>(4096);
};

} // namespace dspc::wcet

#endif

//===- Machine.h - One chip, as its YAML file describes it ----------------===//
//
// Only numbers live here. What they mean for a program is worked out twice, by
// the compiler and by the timing tools, so that one mistake cannot hide in
// both.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_MACHINES_MACHINE_H
#define DSPC_MACHINES_MACHINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace dspc {

enum class LatencyClass : std::uint8_t { Alu, Load, Mul, Div, Fp, FpDiv };

/// The keys under `pipeline.latency`, in the order of `LatencyClass`.
constexpr llvm::StringLiteral latencyClassNames[] = {"alu", "load", "mul",
                                                     "div", "fp",   "fp-div"};

/// Why an instruction of a class that the pipeline `lacks` cannot be used.
std::string describeMissing(LatencyClass kind);

struct Machine {
  static constexpr unsigned maxCores = 64, maxLatency = 255;

  struct Pipeline {
    bool interlocks = true;
    std::array<unsigned, 6> latencies = {1, 1, 1, 1, 1, 1};
    /// Without interlocks, no latency but that of `alu` may be guessed.
    std::array<bool, 6> isMissing = {};
    unsigned branchOperandDelay = 0, delaySlots = 0, takenBranchPenalty = 0;

    unsigned latency(LatencyClass kind) const {
      return latencies[static_cast<unsigned>(kind)];
    }
    bool lacks(LatencyClass kind) const {
      return isMissing[static_cast<unsigned>(kind)];
    }
  };

  struct Region {
    uint64_t base = 0, size = 0;
    unsigned wait = 0;

    bool contains(uint64_t address) const { return address - base < size; }
  };

  struct Local {
    uint64_t base = 0, stride = 0, bankSize = 0;
    unsigned banks = 0, remoteWait = 0;

    /// Of one core's banks, which follow each other without gaps.
    uint64_t size() const { return banks * bankSize; }
    uint64_t bankBase(unsigned core, unsigned bank) const {
      return base + core * stride + bank * bankSize;
    }
  };

  struct Dma {
    /// The most that a transfer moves each time it gets the bus.
    static constexpr uint64_t burstBytes = 32;
    unsigned channels = 0, setup = 0;
    double bytesPerCycle = 0;
  };

  struct Cache {
    unsigned size = 0, ways = 0, line = 0;

    unsigned sets() const { return size / ways / line; }
  };

  /// A shipped machine's name, or the path of the file.
  std::string name;
  /// The file's text.
  std::string description;
  std::string isa, abi;
  unsigned xlen = 32;
  /// What `isa` names or implies, as in "m" and "zicsr". Several cores imply
  /// Zicsr, since each has to read its number. A rom implies Zifencei, for the
  /// code that is copied out of it.
  std::vector<std::string> extensions;
  unsigned cores = 1;
  Pipeline pipeline;
  Region external;
  /// Its `wait` is that of `external`.
  std::optional<Region> rom;
  std::optional<Local> local;
  std::optional<uint64_t> stackSize;
  std::optional<Dma> dma;
  std::optional<Cache> icache, dcache;

  bool has(llvm::StringRef extension) const {
    return llvm::is_contained(extensions, extension);
  }
  unsigned integerRegisters() const { return has("e") ? 16 : 32; }
  /// Whether the registers of machines/Devices.h exist.
  bool hasDevices() const { return cores > 1 || dma; }
};

/// Reads the shipped machine called `nameOrPath`, or else that file. An error
/// starts with the file and the line.
llvm::Expected<Machine> loadMachine(llvm::StringRef nameOrPath);

/// Reads `text`, and calls it `name` in errors.
llvm::Expected<Machine> parseMachine(llvm::StringRef name,
                                     llvm::StringRef text);

/// Prints a line on each shipped machine.
void listMachines(llvm::raw_ostream &os);

} // namespace dspc

#endif

//===- Semihost.h - The host's console, files and clock -------------------===//
//
// Arm's semihosting interface, version 2, which RISC-V shares.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_TIMING_SIM_SEMIHOST_H
#define DSPC_TIMING_SIM_SEMIHOST_H

#include "timing/sim/Code.h"
#include "timing/sim/Confinement.h"
#include "timing/sim/Simulator.h"

namespace dspc::sim {

class Semihost {
public:
  Semihost(const Machine &machine, const Options &options, const Memory &memory,
           Code &code);
  Semihost(const Semihost &) = delete;
  Semihost &operator=(const Semihost &) = delete;
  ~Semihost();

  /// Whether the `ebreak` at `address` stands between the two marker shifts.
  bool isCall(uint64_t address) const;

  /// Returns the new value of a0. What the host refuses is no error, but a
  /// result; an error is a call that makes no sense.
  llvm::Expected<uint64_t> call(uint64_t operation, uint64_t parameter,
                                uint64_t cycles);

  /// Set once the program has asked to stop.
  std::optional<int> exitStatus() const { return status; }
  llvm::ArrayRef<std::string> refusedPaths() const {
    return confinement.refused();
  }

private:
  struct File {
    enum Kind : uint8_t { Closed, Input, Output, Errors, Features, Host } kind;
    int descriptor = -1;
    /// Into the features.
    uint64_t offset = 0;
  };

  int64_t dispatch(uint64_t operation, uint64_t cycles);
  int64_t open(llvm::StringRef name, uint64_t mode);
  int64_t useFile(uint64_t operation);
  int64_t read(File &file, llvm::MutableArrayRef<uint8_t> buffer);
  int64_t write(File &file, llvm::StringRef text);
  int64_t getCommandLine();
  int64_t temporaryName();
  /// Records `number` for SYS_ERRNO, and returns -1.
  int64_t fail(int number);
  int64_t checked(int64_t result) { return result < 0 ? fail(errno) : result; }

  /// Where memory is missing, these set `problem` and yield nothing, or zero.
  llvm::MutableArrayRef<uint8_t> bytes(uint64_t address, uint64_t size,
                                       bool writes);
  llvm::StringRef text(uint64_t address, uint64_t size);
  /// A word of the parameter block.
  uint64_t field(unsigned index);
  void putWord(uint64_t address, uint64_t value);
  void putString(uint64_t address, llvm::StringRef string);

  const Options &options;
  const Memory &memory;
  Code &code;
  unsigned wordBytes;
  Confinement confinement;
  /// By handle.
  std::vector<File> files = {{File::Input}, {File::Output}, {File::Errors}};
  int lastError = 0;
  std::optional<int> status;
  /// Of the call in progress.
  uint64_t block = 0;
  std::optional<std::string> problem;
};

} // namespace dspc::sim

#endif

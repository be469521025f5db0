//===- Program.h - A linked RISC-V ELF file -------------------------------===//

#ifndef DSPC_TIMING_ISA_PROGRAM_H
#define DSPC_TIMING_ISA_PROGRAM_H

#include "machines/Machine.h"
#include "timing/isa/SourceLine.h"

#include "llvm/ADT/StringMap.h"

#include <memory>

namespace dspc::isa {

/// What a loader copies to memory.
struct Segment {
  /// They differ for data that start-up code copies out of ROM.
  uint64_t address = 0, loadAddress = 0;
  /// In memory; what `bytes` leaves is zero.
  uint64_t size = 0;
  llvm::ArrayRef<uint8_t> bytes;
  bool writable = false, executable = false;
};

/// A part of the program's memory that has contents in the file.
struct Section {
  llvm::StringRef name;
  uint64_t address = 0;
  llvm::ArrayRef<uint8_t> bytes;
  bool writable = false, executable = false;

  uint64_t end() const { return address + bytes.size(); }
  bool contains(uint64_t at) const { return at - address < bytes.size(); }
};

struct Symbol {
  llvm::StringRef name;
  uint64_t address = 0, size = 0;
  /// A label is a symbol without a type, as assembly code often leaves it.
  enum Kind : std::uint8_t { Label, Object, Function } kind = Label;
  bool global = false, weak = false;
};

/// One that the linker has applied, and kept because of `--emit-relocs`.
struct Relocation {
  /// `target` is the symbol's value plus the addend.
  uint64_t address = 0, target = 0;
  uint64_t symbol = 0;
  unsigned type = 0;
};

class Program {
public:
  /// An error starts with the path.
  static llvm::Expected<Program> load(llvm::StringRef path,
                                      const Machine &machine);
  Program(Program &&) noexcept;
  ~Program();

  unsigned xlen() const { return addressBits; }
  /// Cuts the result of address arithmetic to `xlen()` bits.
  uint64_t wrap(uint64_t value) const {
    return addressBits == 32 ? static_cast<uint32_t>(value) : value;
  }
  uint64_t entry() const { return entryAddress; }
  /// Whether the header allows for compressed instructions.
  bool mayBeCompressed() const;
  llvm::ArrayRef<Segment> segments() const { return segmentList; }
  /// By address. In a file without section headers, one for each segment.
  llvm::ArrayRef<Section> sections() const { return sectionList; }
  /// By address, without mapping symbols and the assembler's `.L` labels.
  llvm::ArrayRef<Symbol> symbols() const { return symbolList; }
  /// Those that apply to `sections()`, by address.
  llvm::ArrayRef<Relocation> relocations() const { return relocationList; }

  /// The contents of the first section of that name, loaded or not.
  llvm::StringRef contentsOf(llvm::StringRef name) const;
  const Section *sectionAt(uint64_t address) const;
  bool isExecutable(uint64_t address) const {
    const Section *section = sectionAt(address);
    return section && section->executable;
  }
  /// The initial contents from `address` to the end of its section.
  llvm::ArrayRef<uint8_t> bytesAt(uint64_t address) const;
  /// The initial value of the `size` bytes at `address`.
  std::optional<uint64_t> read(uint64_t address, unsigned size) const;
  /// Whether a symbol, such as `$d` or an object's, says that this is no code.
  bool isMarkedAsData(uint64_t address) const;

  /// The function that holds `address`, or else the last label before it in
  /// an executable section, or else null.
  const Symbol *functionAt(uint64_t address) const;
  /// A global symbol wins over a local one.
  std::optional<uint64_t> addressOf(llvm::StringRef name) const;
  /// The same for code, but it fails unless the name stands for one function.
  llvm::Expected<uint64_t> functionCalled(llvm::StringRef name) const;
  SourceLine sourceLine(uint64_t address) const;
  /// The files that the line tables name.
  std::vector<std::string> sourceFiles() const;
  /// As in "main+0x1c (prog.c:12)"; the address itself where no symbol is.
  std::string describe(uint64_t address) const;

private:
  struct File;
  Program();
  template <typename ElfFile> llvm::Error readHeaders(const ElfFile &elf);
  template <typename ElfFile> llvm::Error readSymbols(const ElfFile &elf);
  template <typename ElfFile> llvm::Error readRelocations(const ElfFile &elf);
  template <typename ElfFile> llvm::Error readAll(const ElfFile &elf);
  void splitOffConstants();
  void indexSymbols();
  void readLineTables() const;

  std::unique_ptr<File> file;
  unsigned addressBits = 0;
  uint64_t entryAddress = 0;
  std::vector<Segment> segmentList;
  std::vector<Section> sectionList;
  std::vector<Symbol> symbolList;
  std::vector<Relocation> relocationList;
  /// What `functionAt` chooses from: one symbol for each address.
  std::vector<Symbol> codeSymbols;
  llvm::StringMap<uint64_t> addresses;
  /// Where data (true) or code (false) starts, by address.
  std::vector<std::pair<uint64_t, bool>> mapping;
  std::vector<Symbol> objectsInCode;
};

} // namespace dspc::isa

#endif

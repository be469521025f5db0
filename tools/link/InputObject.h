//===- InputObject.h - An ELF object that is known to be readable ---------===//

#ifndef DSPC_TOOLS_LINK_INPUTOBJECT_H
#define DSPC_TOOLS_LINK_INPUTOBJECT_H

#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/MemoryBuffer.h"

#include <vector>

namespace dspc {

/// Names, contents and symbols' sections are checked once, so that asking
/// `elf()` for them cannot fail.
class InputObject {
public:
  /// How the linker can come by these bytes.
  enum class Origin : std::uint8_t {
    /// By its name.
    File,
    /// By searching the libraries.
    Library,
    /// Only from a file that is still to be written.
    Memory
  };

  /// A symbol that is not local.
  struct Global {
    llvm::StringRef name;
    bool isDefined, isWeak, isCommon;
  };

  /// Copies `bytes`, whose name is the one that errors give the object, as in
  /// `libc.a(printf.c.o)`.
  static llvm::Expected<InputObject> read(llvm::MemoryBufferRef bytes,
                                          Origin origin = Origin::Memory);

  llvm::StringRef name() const { return file->getBufferIdentifier(); }
  llvm::MemoryBufferRef bytes() const { return *file; }
  Origin origin() const { return from; }
  llvm::object::ELFObjectFileBase &elf() const { return *object; }
  llvm::ArrayRef<Global> globals() const { return symbols; }

  /// The contents of each section of that name.
  llvm::SmallVector<llvm::StringRef, 1> sections(llvm::StringRef name) const;

  /// A digest of all that a program gets from it. It changes when `ld -r` or
  /// `objcopy` has made what dspc keeps in the object untrue.
  std::string fingerprint() const;

private:
  llvm::Error check();

  std::unique_ptr<llvm::MemoryBuffer> file;
  std::unique_ptr<llvm::object::ELFObjectFileBase> object;
  std::vector<Global> symbols;
  Origin from = Origin::Memory;
};

} // namespace dspc

#endif

//===- Objects.h - Padded objects, and the way back to their text ---------===//

#ifndef DSPC_TOOLS_LINK_OBJECTS_H
#define DSPC_TOOLS_LINK_OBJECTS_H

#include "passes/riscv/Pad.h"
#include "tools/driver/Flags.h"
#include "tools/link/InputObject.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace dspc {

/// How `flags` want one object padded, or with `isWhole` a program.
riscv::PadOptions padOptions(const Flags &flags, bool isWhole);

/// Pads `source` as it stands alone, and writes it to `path` as assembly or as
/// an object. A bare-metal object also keeps the text, for the link to pad
/// again.
llvm::Error writePadded(const riscv::Assembler &assembler,
                        const riscv::Source &source, const Flags &flags,
                        llvm::StringRef path, bool asObject);

/// Does what `clang -cc1as ...` does, with padding.
llvm::Error assembleAndPad(llvm::ArrayRef<const char *> args,
                           const Flags &flags);

/// The text that `object` has kept, or else what its code can be lifted to.
llvm::Expected<riscv::Source> sourceOf(const riscv::Assembler &assembler,
                                       const InputObject &object);

} // namespace dspc

#endif

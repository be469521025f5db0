//===- MlirInput.h - Compile a file of MLIR as if it were LLVM IR ---------===//

#ifndef DSPC_TOOLS_DRIVER_MLIRINPUT_H
#define DSPC_TOOLS_DRIVER_MLIRINPUT_H

#include "clang/Frontend/CompilerInstance.h"

namespace dspc {

inline bool isMlirFile(llvm::StringRef path) {
  return path.ends_with_insensitive(".mlir");
}

/// Whether the input of `compiler` is such a file.
bool readsMlir(const clang::CompilerInstance &compiler);

/// Makes the input of `compiler` the bitcode that its file lowers to, with the
/// file's lines as locations. The result must outlive the compile, and is null
/// after an error.
std::unique_ptr<llvm::MemoryBuffer>
lowerMlirInput(clang::CompilerInstance &compiler);

} // namespace dspc

#endif

//===- Detour.h - Take a compile's output before the user gets it ---------===//

#ifndef DSPC_TOOLS_DRIVER_DETOUR_H
#define DSPC_TOOLS_DRIVER_DETOUR_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Signals.h"

namespace dspc {

/// Makes `output` name a temporary file, which lasts as long as this does.
struct Detour {
  Detour(std::string &output, llvm::StringRef extension)
      : destination(output.empty() ? "-" : output) {
    llvm::sys::fs::createUniquePath("dspc-%%%%%%%%%%%%." + extension, temporary,
                                    /*MakeAbsolute=*/true);
    remover.setFile(temporary);
    llvm::sys::RemoveFileOnSignal(temporary);
    output = temporary.str();
  }

  llvm::SmallString<128> temporary;
  /// What `output` has named before.
  std::string destination;
  llvm::FileRemover remover;
};

} // namespace dspc

#endif

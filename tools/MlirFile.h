//===- MlirFile.h - Read a file of MLIR as editors save it ----------------===//

#ifndef DSPC_TOOLS_MLIRFILE_H
#define DSPC_TOOLS_MLIRFILE_H

#include "llvm/Support/Error.h"

namespace dspc {

/// The text at `path`, without a byte-order mark. An error names the path.
llvm::Expected<std::string> readMlir(llvm::StringRef path);

} // namespace dspc

#endif

//===- TextFile.h - Read a file that has a limit of size ------------------===//

#ifndef DSPC_MACHINES_TEXTFILE_H
#define DSPC_MACHINES_TEXTFILE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace dspc {

/// What some editors put at the start of UTF-8.
constexpr llvm::StringLiteral byteOrderMark = "\xEF\xBB\xBF";

/// The bytes at `path`. It stops once there are more than `limit`, so that a
/// pipe or a device without an end can be refused too.
llvm::Expected<std::string> readUpTo(llvm::StringRef path, size_t limit);

} // namespace dspc

#endif

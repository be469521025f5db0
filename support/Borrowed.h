//===- Borrowed.h - Functions of other files, for the time of a compile ---===//
//
// Under -flto, the link compiles a file again with the functions that its loops
// call. Nests may inline those, and the cloner may clone them. Everything else
// stays as the file alone would have it, so the linker sees the same symbols.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_SUPPORT_BORROWED_H
#define DSPC_SUPPORT_BORROWED_H

#include "llvm/IR/Module.h"

namespace dspc {

/// Has the direct calls of `function`, which was linked in from another file,
/// go to an internal copy. Its name becomes that of a declaration again.
void borrow(llvm::Function &function);

bool isBorrowed(const llvm::Function &function);

/// Has the calls that are left go to the other files again.
void returnBorrowed(llvm::Module &module);

} // namespace dspc

#endif
